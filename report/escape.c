#include "report/escape.h"

#include <ctype.h>
#include <string.h>
#include <utf8proc.h>

#include "base/text.h"

enum { REPLACEMENT = 0xFFFD, LONGEST_FILE_NAME = 100 };

typedef struct {
    uint32_t code;
    const char *bytes;
    size_t length;
} Character;

/* Consumes one character, or one byte that is not UTF-8. */
static Character next_character(const char **cursor) {
    const char *bytes = *cursor;
    utf8proc_int32_t code;
    utf8proc_ssize_t length =
        utf8proc_iterate((const utf8proc_uint8_t *)bytes, (utf8proc_ssize_t)strnlen(bytes, 4), &code);
    *cursor += length > 0 ? length : 1;
    return length > 0 ? (Character){(uint32_t)code, bytes, (size_t)length}
                      : (Character){REPLACEMENT, "\xEF\xBF\xBD", 3};
}

/* Controls, line separators, marks that turn the direction of text, and what XML forbids. */
static bool is_control(uint32_t code) {
    return code < 0x20 || (code >= 0x7F && code < 0xA0) || (code >= 0x2028 && code <= 0x202E) ||
           (code >= 0x2066 && code <= 0x2069) || code == 0xFFFE || code == 0xFFFF;
}

static bool is_one_of(char character, const char *set) {
    return character && strchr(set, character);
}

static bool is_word(char character) {
    return isalnum((unsigned char)character);
}

static void append_for_xml(TvText *out, const char *at) {
    if (is_one_of(*at, "<>&\"'"))
        tv_appendf(out, "&#%d;", *at);
    else
        tv_append_bytes(out, at, 1);
}

static void append_for_markdown(TvText *out, const char *at, bool follows_word) {
    bool is_inner_underscore = *at == '_' && follows_word && is_word(at[1]);
    if (*at == '<' || *at == '&')
        tv_append(out, *at == '<' ? "&lt;" : "&amp;");
    else
        tv_appendf(out, "%s%c", is_one_of(*at, "\\`*_[]>|~#$") && !is_inner_underscore ? "\\" : "", *at);
}

static void append_for_latex(TvText *out, const char *at) {
    static const char *const commands[128] = {['\\'] = "\\textbackslash{}",
                                              ['^'] = "\\textasciicircum{}",
                                              ['~'] = "\\textasciitilde{}",
                                              ['<'] = "\\textless{}",
                                              ['>'] = "\\textgreater{}",
                                              ['|'] = "\\textbar{}",
                                              ['"'] = "\\texttt{\\char34}",
                                              ['`'] = "{`}",
                                              ['['] = "{[}",
                                              [']'] = "{]}"};
    if (commands[(int)*at])
        tv_append(out, commands[(int)*at]);
    else if (*at == '-' && at[1] == '-')
        tv_append(out, "-{}");
    else
        tv_appendf(out, "%s%c", is_one_of(*at, "{}$&#_%") ? "\\" : "", *at);
}

static void append_percent_encoded(TvText *out, const char *at, bool encode) {
    if (encode)
        tv_appendf(out, "%%%02X", (unsigned char)*at);
    else
        tv_append_bytes(out, at, 1);
}

/* CI services read `::` at the start of a line, and `##[` anywhere, as commands. */
static void append_for_terminal(TvText *out, const char *at) {
    const char *before = tv_text_string(out);
    bool opens_line = at[0] == ':' && at[1] == ':' && strspn(before, " ") == out->length;
    bool opens_command = *at == '[' && out->length >= 2 && strcmp(before + out->length - 2, "##") == 0;
    tv_appendf(out, "%s%c", opens_line || opens_command ? "\\" : "", *at);
}

static void append_ascii(TvText *out, TvMedium medium, const char *at, bool follows_word) {
    if (is_word(*at)) {
        tv_append_bytes(out, at, 1);
        return;
    }
    switch (medium) {
    case TV_FOR_JSON: tv_append_bytes(out, at, 1); break;
    case TV_FOR_TERMINAL: append_for_terminal(out, at); break;
    case TV_FOR_XML: append_for_xml(out, at); break;
    case TV_FOR_MARKDOWN: append_for_markdown(out, at, follows_word); break;
    case TV_FOR_LATEX: append_for_latex(out, at); break;
    case TV_FOR_WORKFLOW_MESSAGE: append_percent_encoded(out, at, is_one_of(*at, "%\n")); break;
    case TV_FOR_WORKFLOW_PROPERTY: append_percent_encoded(out, at, is_one_of(*at, "%:,")); break;
    case TV_FOR_URI: append_percent_encoded(out, at, !is_one_of(*at, "/-._~")); break;
    }
}

static bool must_be_spelt_out(TvMedium medium, uint32_t code) {
    if (medium == TV_FOR_JSON || medium == TV_FOR_URI || (medium == TV_FOR_WORKFLOW_MESSAGE && code == '\n'))
        return false;
    return is_control(code) || (medium == TV_FOR_LATEX && code >= 0x80);
}

const char *tv_escape(TvArena *arena, TvMedium medium, const char *text) {
    TvText out = {.arena = arena};
    for (const char *cursor = text; *cursor;) {
        bool follows_word = cursor > text && is_word(cursor[-1]);
        Character next = next_character(&cursor);
        if (must_be_spelt_out(medium, next.code)) {
            for (const char *at = tv_format(arena, "\\u%04X", (unsigned)next.code); *at; at++)
                append_ascii(&out, medium, at, false);
        } else if (next.code < 0x80) {
            append_ascii(&out, medium, next.bytes, follows_word);
        } else {
            for (size_t i = 0; i < next.length; i++)
                append_percent_encoded(&out, next.bytes + i, medium == TV_FOR_URI);
        }
    }
    return tv_text_string(&out);
}

const char *tv_safe_file_name(TvArena *arena, const char *text) {
    char *name = tv_copy_text(arena, text, strnlen(text, LONGEST_FILE_NAME));
    for (char *at = name; *at; at++)
        if (!is_word(*at) && (*at != '-' || at == name))
            *at = '_';
    return *name ? name : "kernel";
}
