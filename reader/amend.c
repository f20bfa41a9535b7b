#include "reader/amend.h"

#include <string.h>

#include "reader/contract/editor.h"

/* With its comment, and the end of the line. */
static const char *rendered(const TvEditor *editor, const TvAmendment *amendment, bool is_flow) {
    TvArena *arena = editor->file.arena;
    const char *quote = is_flow && amendment->kind == TV_ADD_CLAUSE ? "\"" : "";
    const char *comment = amendment->comment
                              ? tv_format(arena, "  # %s", tv_printable(arena, amendment->comment, "", false))
                              : "";
    return tv_format(arena, "%s%s%s%s%s\n", quote, amendment->text, quote, is_flow ? "," : "", comment);
}

/* Just inside the bracket that opens a flow collection, which an anchor may precede. */
static const char *inside_bracket(const TvEditor *editor, const TvYaml *node) {
    const char *at = tv_line_start(editor, node->line);
    for (int column = 1; column < node->column && *at != '\n' && *at != '\0'; column++)
        do
            at++;
        while ((*at & 0xC0) == 0x80);
    at += strcspn(at, "[{");
    return at + (*at != '\0');
}

static void add_key(TvEditor *editor, const TvAmendment *amendment) {
    const TvYaml *document = editor->document;
    TvArena *arena = editor->file.arena;
    bool is_value = amendment->kind == TV_ADD_VALUE;
    if (document->is_flow) {
        const char *value = rendered(editor, amendment, true);
        tv_insert(
            editor, inside_bracket(editor, document),
            tv_format(arena, is_value ? "\n  %s: %s  " : "\n  %s: [\n    %s  ],\n  ", amendment->key, value));
        return;
    }
    size_t previous = tv_key_before_new_one(editor);
    const char *indent = tv_indentation(editor, document->keys.items[previous]);
    const char *lead = is_value ? " " : tv_format(arena, "\n%s  - ", indent);
    tv_insert(
        editor, tv_end_of_key(editor, previous),
        tv_format(arena, "%s%s:%s%s", indent, amendment->key, lead, rendered(editor, amendment, false)));
}

static bool add_to_key(TvEditor *editor, size_t key, const TvAmendment *amendment) {
    TvArena *arena = editor->file.arena;
    const TvYaml *name = editor->document->keys.items[key];
    const TvYaml *value = editor->document->items.items[key];
    const char *indent = tv_indentation(editor, name);
    bool is_alias = tv_key_is_borrowed(editor, key);
    bool is_sequence = value->kind == TV_YAML_SEQUENCE && !is_alias && amendment->kind != TV_ADD_VALUE;
    if (value->kind == TV_YAML_NULL && !is_alias && !editor->document->is_flow) {
        tv_insert(editor, tv_end_of_key(editor, key),
                  tv_format(arena, "%s  %s%s", indent, amendment->kind == TV_ADD_VALUE ? "" : "- ",
                            rendered(editor, amendment, false)));
    } else if (is_sequence && value->is_flow) {
        tv_insert(editor, inside_bracket(editor, value),
                  tv_format(arena, "\n%s  %s%s  ", indent, rendered(editor, amendment, true), indent));
    } else if (is_sequence) {
        tv_insert(editor, tv_end_of_key(editor, key),
                  tv_format(arena, "%s- %s", tv_indentation(editor, value->items.items[0]),
                            rendered(editor, amendment, false)));
    } else {
        return tv_yaml_fail(&editor->file, name,
                            "`%s` needs `%s`, which cannot be added to it as it is written", amendment->key,
                            amendment->text);
    }
    return true;
}

bool tv_amend_contract(TvText *contract, const char *path, const TvFunction *entry, TvAmendments amendments,
                       TvError *error) {
    if (amendments.count == 0)
        return true;
    TvEditor editor = tv_open_editor(contract, path, error);
    TV_EACH (amendment, amendments) {
        size_t key = 0;
        if (!tv_find_edited_document(&editor, entry))
            return false;
        if (!tv_find_key(&editor, amendment->key, &key))
            add_key(&editor, amendment);
        else if (!add_to_key(&editor, key, amendment))
            return false;
    }
    tv_close_editor(&editor, contract);
    return true;
}
