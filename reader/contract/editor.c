#include "reader/contract/editor.h"

#include <string.h>

#include "reader/contract/binder.h"
#include "reader/encoding.h"
#include "reader/indentation.h"

const char *tv_next_line(const char *line) {
    return line + strcspn(line, "\n") + (*line != '\0');
}

const char *tv_line_start(const TvEditor *editor, int line) {
    const char *at = tv_text_string(&editor->text);
    while (--line > 0)
        at = tv_next_line(at);
    return at;
}

void tv_replace_span(TvEditor *editor, const char *start, const char *end, const char *replacement) {
    const char *text = tv_text_string(&editor->text);
    TvText changed = {.arena = editor->file.arena};
    tv_append_bytes(&changed, text, (size_t)(start - text));
    tv_appendf(&changed, "%s%s", replacement, end);
    editor->text = tv_indented_like(&editor->text, &changed);
}

const char *tv_printable(TvArena *arena, const char *text, const char *unsafe, bool may_have_accents) {
    char *copy = tv_format(arena, "%s", text);
    for (unsigned char *letter = (unsigned char *)copy; *letter; letter++)
        if (*letter < ' ' || *letter == 0x7F || strchr(unsafe, *letter) ||
            (*letter > 0x7F && !may_have_accents))
            *letter = '?';
    return copy;
}

static bool is_document_marker(const char *line) {
    return (strncmp(line, "---", 3) == 0 || strncmp(line, "...", 3) == 0) && strchr(" \n", line[3]);
}

const char *tv_end_of_lines(const TvEditor *editor, int first, int next) {
    const char *end = tv_next_line(tv_line_start(editor, first));
    const char *line = end;
    for (int number = first + 1; number < next && *line && !is_document_marker(line); number++) {
        bool has_content = !strchr("#\n", line[strspn(line, " \t")]);
        line = tv_next_line(line);
        end = has_content ? line : end;
    }
    return end;
}

const char *tv_end_of_key(const TvEditor *editor, size_t key) {
    int first = editor->document->keys.items[key]->line;
    int next = INT32_MAX;
    TV_EACH (other, editor->document->keys)
        if ((*other)->line > first && (*other)->line < next)
            next = (*other)->line;
    return tv_end_of_lines(editor, first, next);
}

const char *tv_indentation(const TvEditor *editor, const TvYaml *node) {
    const char *line = tv_line_start(editor, node->line);
    return tv_copy_text(editor->file.arena, line, strspn(line, " \t"));
}

bool tv_find_key(const TvEditor *editor, const char *name, size_t *key) {
    for (*key = 0; *key < editor->document->keys.count; ++*key)
        if (strcmp(editor->document->keys.items[*key]->text, name) == 0)
            return true;
    return false;
}

/* A new key goes before `launches`, which are long. */
size_t tv_key_before_new_one(const TvEditor *editor) {
    size_t last = editor->document->keys.count - 1;
    return last - (last > 0 && strcmp(editor->document->keys.items[last]->text, "launches") == 0);
}

bool tv_key_is_borrowed(const TvEditor *editor, size_t key) {
    int line = editor->document->keys.items[key]->line;
    return editor->document->items.items[key]->line < line || line < editor->document->line;
}

static bool has_keys(const TvContractFile *contract) {
    return contract->documents.count > 1 || contract->documents.items[0]->keys.count > 0 ||
           contract->documents.items[0]->is_flow;
}

bool tv_find_edited_document(TvEditor *editor, const TvFunction *entry) {
    TvArena *arena = editor->file.arena;
    for (int attempt = 0; attempt < 2; attempt++) {
        const TvContractFile *contract = tv_read_contract(
            arena, editor->file.path, tv_text_string(&editor->text), editor->text.length, editor->file.error);
        if (!contract)
            return false;
        editor->document = has_keys(contract) ? tv_find_document(contract, entry) : NULL;
        if (editor->document)
            return true;
        const char *name = tv_printable(arena, tv_function_name(arena, entry), "\"\\", true);
        const char *quote = tv_is_name(name) ? "" : "\"";
        tv_appendf(&editor->text, "%skernel: %s%s%s\n", has_keys(contract) ? "---\n" : "", quote, name,
                   quote);
    }
    return tv_fail(editor->file.error, "%s: the entry's name cannot be written in a contract",
                   editor->file.path);
}

TvEditor tv_open_editor(const TvText *contract, const char *path, TvError *error) {
    TvEditor editor = {{contract->arena, path, error},
                       .text = tv_decode_text(contract->arena, tv_text_string(contract), contract->length)};
    if (editor.text.length > 0 && editor.text.bytes[editor.text.length - 1] != '\n')
        tv_append(&editor.text, "\n");
    return editor;
}

void tv_close_editor(const TvEditor *editor, TvText *contract) {
    const char *bytes = tv_text_string(contract);
    bool has_returns = memchr(bytes, '\r', contract->length) != NULL;
    TvText saved = {.arena = contract->arena};
    tv_append(&saved, strncmp(bytes, "\xEF\xBB\xBF", 3) == 0 ? "\xEF\xBB\xBF" : "");
    for (const char *line = tv_text_string(&editor->text); *line; line = tv_next_line(line))
        tv_appendf(&saved, "%.*s%s", (int)strcspn(line, "\n"), line, has_returns ? "\r\n" : "\n");
    *contract = saved;
}
