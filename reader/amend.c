#include "reader/amend.h"

#include <string.h>

#include "reader/contract/binder.h"
#include "reader/encoding.h"

/* The text has "\n" for its line ends and ends with one. Lines count from 1. */
typedef struct {
    TvYamlFile file;
    TvText text;
    const TvYaml *document;
} Editor;

static const char *next_line(const char *line) {
    return line + strcspn(line, "\n") + (*line != '\0');
}

static const char *line_start(const Editor *editor, int line) {
    const char *at = tv_text_string(&editor->text);
    while (--line > 0)
        at = next_line(at);
    return at;
}

static void insert(Editor *editor, const char *at, const char *addition) {
    const char *start = tv_text_string(&editor->text);
    TvText changed = {.arena = editor->file.arena};
    tv_append_bytes(&changed, start, (size_t)(at - start));
    tv_appendf(&changed, "%s%s", addition, at);
    editor->text = changed;
}

/* Names and paths from a dump must not end the line, or the quotes. */
static const char *printable(TvArena *arena, const char *text, const char *unsafe, bool may_have_accents) {
    char *copy = tv_format(arena, "%s", text);
    for (unsigned char *letter = (unsigned char *)copy; *letter; letter++)
        if (*letter < ' ' || *letter == 0x7F || strchr(unsafe, *letter) ||
            (*letter > 0x7F && !may_have_accents))
            *letter = '?';
    return copy;
}

/* With its comment, and the end of the line. */
static const char *rendered(const Editor *editor, const TvAmendment *amendment, bool is_flow) {
    TvArena *arena = editor->file.arena;
    const char *quote = is_flow && amendment->kind == TV_ADD_CLAUSE ? "\"" : "";
    const char *comment =
        amendment->comment ? tv_format(arena, "  # %s", printable(arena, amendment->comment, "", false)) : "";
    return tv_format(arena, "%s%s%s%s%s\n", quote, amendment->text, quote, is_flow ? "," : "", comment);
}

/* Just inside the bracket that opens a flow collection, which an anchor may precede. */
static const char *inside_bracket(const Editor *editor, const TvYaml *node) {
    const char *at = line_start(editor, node->line);
    for (int column = 1; column < node->column && *at != '\n' && *at != '\0'; column++)
        do
            at++;
        while ((*at & 0xC0) == 0x80);
    at += strcspn(at, "[{");
    return at + (*at != '\0');
}

static bool is_document_marker(const char *line) {
    return (strncmp(line, "---", 3) == 0 || strncmp(line, "...", 3) == 0) && strchr(" \n", line[3]);
}

/* After the last line that belongs to a key; comments and blank lines below it belong to the next. */
static const char *end_of_key(const Editor *editor, size_t key) {
    int first = editor->document->keys.items[key]->line;
    int next = INT32_MAX;
    TV_EACH (other, editor->document->keys)
        if ((*other)->line > first && (*other)->line < next)
            next = (*other)->line;
    const char *end = next_line(line_start(editor, first));
    const char *line = end;
    for (int number = first + 1; number < next && *line && !is_document_marker(line); number++) {
        bool has_content = !strchr("#\n", line[strspn(line, " \t")]);
        line = next_line(line);
        end = has_content ? line : end;
    }
    return end;
}

static const char *indentation(const Editor *editor, const TvYaml *node) {
    const char *line = line_start(editor, node->line);
    return tv_copy_text(editor->file.arena, line, strspn(line, " \t"));
}

/* A new key goes before `launches`, which are long. */
static void add_key(Editor *editor, const TvAmendment *amendment) {
    const TvYaml *document = editor->document;
    TvArena *arena = editor->file.arena;
    bool is_value = amendment->kind == TV_ADD_VALUE;
    if (document->is_flow) {
        const char *value = rendered(editor, amendment, true);
        insert(
            editor, inside_bracket(editor, document),
            tv_format(arena, is_value ? "\n  %s: %s  " : "\n  %s: [\n    %s  ],\n  ", amendment->key, value));
        return;
    }
    size_t previous = document->keys.count - 1;
    if (previous > 0 && strcmp(document->keys.items[previous]->text, "launches") == 0)
        previous--;
    const char *indent = indentation(editor, document->keys.items[previous]);
    const char *lead = is_value ? " " : tv_format(arena, "\n%s  - ", indent);
    insert(editor, end_of_key(editor, previous),
           tv_format(arena, "%s%s:%s%s", indent, amendment->key, lead, rendered(editor, amendment, false)));
}

static bool add_to_key(Editor *editor, size_t key, const TvAmendment *amendment) {
    TvArena *arena = editor->file.arena;
    const TvYaml *name = editor->document->keys.items[key];
    const TvYaml *value = editor->document->items.items[key];
    const char *indent = indentation(editor, name);
    bool is_alias = value->line < name->line || name->line < editor->document->line;
    bool is_sequence = value->kind == TV_YAML_SEQUENCE && !is_alias && amendment->kind != TV_ADD_VALUE;
    if (value->kind == TV_YAML_NULL && !is_alias && !editor->document->is_flow) {
        insert(editor, end_of_key(editor, key),
               tv_format(arena, "%s  %s%s", indent, amendment->kind == TV_ADD_VALUE ? "" : "- ",
                         rendered(editor, amendment, false)));
    } else if (is_sequence && value->is_flow) {
        insert(editor, inside_bracket(editor, value),
               tv_format(arena, "\n%s  %s%s  ", indent, rendered(editor, amendment, true), indent));
    } else if (is_sequence) {
        insert(editor, end_of_key(editor, key),
               tv_format(arena, "%s- %s", indentation(editor, value->items.items[0]),
                         rendered(editor, amendment, false)));
    } else {
        return tv_yaml_fail(&editor->file, name,
                            "`%s` needs `%s`, which cannot be added to it as it is written", amendment->key,
                            amendment->text);
    }
    return true;
}

static bool has_keys(const TvContractFile *contract) {
    return contract->documents.count > 1 || contract->documents.items[0]->keys.count > 0 ||
           contract->documents.items[0]->is_flow;
}

static bool find_document(Editor *editor, const TvFunction *entry) {
    TvArena *arena = editor->file.arena;
    for (int attempt = 0; attempt < 2; attempt++) {
        const TvContractFile *contract = tv_read_contract(
            arena, editor->file.path, tv_text_string(&editor->text), editor->text.length, editor->file.error);
        if (!contract)
            return false;
        editor->document = has_keys(contract) ? tv_find_document(contract, entry) : NULL;
        if (editor->document)
            return true;
        const char *name = printable(arena, tv_function_name(arena, entry), "\"\\", true);
        const char *quote = tv_is_name(name) ? "" : "\"";
        tv_appendf(&editor->text, "%skernel: %s%s%s\n", has_keys(contract) ? "---\n" : "", quote, name,
                   quote);
    }
    return tv_fail(editor->file.error, "%s: the entry's name cannot be written in a contract",
                   editor->file.path);
}

static bool amend(Editor *editor, const TvAmendment *amendment) {
    for (size_t key = 0; key < editor->document->keys.count; key++)
        if (strcmp(editor->document->keys.items[key]->text, amendment->key) == 0)
            return add_to_key(editor, key, amendment);
    add_key(editor, amendment);
    return true;
}

static TvText saved_like(const TvText *original, const TvText *text) {
    const char *bytes = tv_text_string(original);
    bool has_returns = memchr(bytes, '\r', original->length) != NULL;
    TvText saved = {.arena = original->arena};
    tv_append(&saved, strncmp(bytes, "\xEF\xBB\xBF", 3) == 0 ? "\xEF\xBB\xBF" : "");
    for (const char *line = tv_text_string(text); *line; line = next_line(line))
        tv_appendf(&saved, "%.*s%s", (int)strcspn(line, "\n"), line, has_returns ? "\r\n" : "\n");
    return saved;
}

bool tv_amend_contract(TvText *contract, const char *path, const TvFunction *entry, TvAmendments amendments,
                       TvError *error) {
    if (amendments.count == 0)
        return true;
    TvArena *arena = contract->arena;
    Editor editor = {{arena, path, error},
                     .text = tv_decode_text(arena, tv_text_string(contract), contract->length)};
    if (editor.text.length > 0 && editor.text.bytes[editor.text.length - 1] != '\n')
        tv_append(&editor.text, "\n");
    TV_EACH (amendment, amendments)
        if (!find_document(&editor, entry) || !amend(&editor, amendment))
            return false;
    *contract = saved_like(contract, &editor.text);
    return true;
}
