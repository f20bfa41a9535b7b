#include "reader/draft.h"

#include <string.h>

#include "reader/amend.h"
#include "reader/contract.h"
#include "reader/contract/editor.h"

const TvProblem *tv_bind_draft(const TvDraft *draft, bool checks_launches) {
    TvArena *arena = draft->text.arena;
    const TvContractFile *contract =
        tv_read_contract(arena, draft->path, tv_text_string(&draft->text), draft->text.length, draft->error);
    return contract ? (checks_launches ? tv_bind_problem : tv_bind_unchecked)(
                          arena, draft->module, draft->entry, contract, draft->error)
                    : NULL;
}

bool tv_amend_draft(TvDraft *draft, TvAmendments amendments) {
    return tv_amend_contract(&draft->text, draft->path, draft->entry, amendments, draft->error);
}

static bool open_draft(const TvDraft *draft, TvEditor *editor) {
    *editor = tv_open_editor(&draft->text, draft->path, draft->error);
    return tv_find_edited_document(editor, draft->entry);
}

bool tv_draft_has_key(const TvDraft *draft, const char *key) {
    TvEditor editor;
    size_t at = 0;
    return open_draft(draft, &editor) && tv_find_key(&editor, key, &at);
}

/* Of the line before `end`; or NULL. Neither an expression nor a launch has a `#` of its own. */
static const char *comment_before(const TvEditor *editor, const char *end) {
    const char *line = end - 1;
    while (line > editor->text.bytes && line[-1] != '\n')
        line--;
    const char *comment = memchr(line, '#', (size_t)(end - line));
    if (!comment)
        return NULL;
    comment += 1 + strspn(comment + 1, " ");
    return tv_copy_text(editor->file.arena, comment, strcspn(comment, "\n"));
}

/* A name, a group of names, or an expression, on one line. */
static const char *item_text(TvArena *arena, const TvYaml *item, TvAmendmentKind kind) {
    if (item->kind == TV_YAML_SEQUENCE) {
        TvText names = {.arena = arena};
        TV_EACH (name, item->items)
            tv_appendf(&names, "%s%s", names.length > 0 ? ", " : "", item_text(arena, *name, kind));
        return tv_format(arena, "[%s]", tv_text_string(&names));
    }
    char *text =
        tv_format(arena, kind == TV_ADD_ITEM && strchr(item->text, '[') ? "\"%s\"" : "%s", item->text);
    for (size_t length = strlen(text); length > 0 && text[length - 1] == '\n'; length--)
        text[length - 1] = '\0';
    for (char *newline = strchr(text, '\n'); newline; newline = strchr(newline, '\n'))
        *newline = ' ';
    return text;
}

TvAmendments tv_draft_items(const TvDraft *draft, const char *key, TvAmendmentKind kind, const char *into) {
    TvArena *arena = draft->text.arena;
    TvAmendments items = {0};
    TvEditor editor;
    if (!open_draft(draft, &editor))
        return items;
    TvYamlNodes nodes = tv_yaml_items(arena, tv_yaml_get(editor.document, key));
    TV_EACH (node, nodes)
        TV_PUSH(arena, items,
                (TvAmendment){kind, into, item_text(arena, *node, kind),
                              comment_before(&editor, tv_line_start(&editor, (*node)->line + 1))});
    return items;
}

static TvYamlNodes wrappers_of(const TvDraft *draft) {
    TvEditor editor;
    const TvYaml *host = open_draft(draft, &editor) ? tv_yaml_get(editor.document, "host") : NULL;
    return tv_yaml_items(draft->text.arena, tv_yaml_get(host, "wrappers"));
}

const char *tv_lost_wrapper(const TvDraft *earlier, const TvDraft *later) {
    TvYamlNodes before = wrappers_of(earlier), after = wrappers_of(later);
    TV_EACH (wrapper, before) {
        bool is_kept = false;
        TV_EACH (other, after)
            is_kept |= strcmp((*other)->text, (*wrapper)->text) == 0;
        if (!is_kept)
            return (*wrapper)->text;
    }
    return NULL;
}

static const char *indented(TvArena *arena, const char *lines, const char *indent) {
    TvText text = {.arena = arena};
    for (const char *line = lines; line && *line; line = tv_next_line(line))
        tv_appendf(&text, "%s%.*s\n", indent, (int)strcspn(line, "\n"), line);
    return tv_text_string(&text);
}

bool tv_set_key(TvDraft *draft, const char *key, const char *lines) {
    TvEditor editor;
    size_t at = 0;
    if (!open_draft(draft, &editor))
        return false;
    bool exists = tv_find_key(&editor, key, &at);
    if (!exists && !lines)
        return true;
    if (editor.document->is_flow || (exists && tv_key_is_borrowed(&editor, at)))
        return tv_yaml_fail(&editor.file, exists ? editor.document->keys.items[at] : editor.document,
                            "`%s` cannot be rewritten inside braces, or through an anchor", key);
    at = exists ? at : tv_key_before_new_one(&editor);
    const TvYaml *name = editor.document->keys.items[at];
    const char *end = tv_end_of_key(&editor, at);
    tv_replace_span(&editor, exists ? tv_line_start(&editor, name->line) : end, end,
                    indented(draft->text.arena, lines, tv_indentation(&editor, name)));
    tv_close_editor(&editor, &draft->text);
    return true;
}

static bool is_first_of_its_key(TvAmendments parts, const TvAmendment *part) {
    const TvAmendment *first = parts.items;
    while (strcmp(first->key, part->key) != 0)
        first++;
    return first == part;
}

static void append_part(TvText *text, TvAmendments parts, const TvAmendment *first, bool is_flow) {
    bool is_sequence = first->kind != TV_ADD_VALUE;
    tv_appendf(text, is_flow ? "%s: %s" : "  %s:%s", first->key, !is_sequence ? "" : is_flow ? "[" : "\n");
    TV_EACH (part, parts) {
        if (strcmp(part->key, first->key) != 0)
            continue;
        if (is_flow)
            tv_appendf(text, part->kind == TV_ADD_CLAUSE ? "\"%s\", " : "%s, ", part->text);
        else
            tv_appendf(text, "%s%s%s%s\n", is_sequence ? "    - " : " ", part->text,
                       part->comment ? "  # " : "", part->comment ? part->comment : "");
    }
    tv_append(text, is_flow && is_sequence ? "], " : "");
}

bool tv_set_section(TvDraft *draft, const char *key, const char *comment, TvAmendments parts) {
    TvArena *arena = draft->text.arena;
    TvEditor editor;
    size_t at = 0;
    if (!open_draft(draft, &editor))
        return false;
    bool is_flow = editor.document->is_flow && !tv_find_key(&editor, key, &at);
    TvText text = {.arena = arena};
    TV_EACH (part, parts)
        if (is_first_of_its_key(parts, part))
            append_part(&text, parts, part, is_flow);
    if (!is_flow)
        return tv_set_key(draft, key,
                          tv_format(arena, "%s:%s  # %s\n%s", key, parts.count > 0 ? "" : " {}", comment,
                                    tv_text_string(&text)));
    TvAmendments whole = {0};
    TV_PUSH(arena, whole,
            (TvAmendment){TV_ADD_VALUE, key, tv_format(arena, "{%s}", tv_text_string(&text)), comment});
    return tv_amend_draft(draft, whole);
}

/* From the last to the first, so that the lines of those to come stay where they are. */
bool tv_remove_marked_items(TvDraft *draft, const char *key, const char *mark) {
    TvEditor editor;
    size_t at = 0;
    if (!open_draft(draft, &editor))
        return false;
    const TvYaml *sequence = tv_yaml_get(editor.document, key);
    if (!sequence || sequence->kind != TV_YAML_SEQUENCE || sequence->is_flow ||
        !tv_find_key(&editor, key, &at) || tv_key_is_borrowed(&editor, at))
        return true;
    int next = at + 1 < editor.document->keys.count ? editor.document->keys.items[at + 1]->line : INT32_MAX;
    for (size_t i = sequence->items.count; i-- > 0;) {
        int first = sequence->items.items[i]->line;
        const char *start = tv_line_start(&editor, first), *end = tv_end_of_lines(&editor, first, next);
        const char *comment = comment_before(&editor, end);
        if (comment && strncmp(comment, mark, strlen(mark)) == 0 && start[strspn(start, " \t")] == '-')
            tv_replace_span(&editor, start, end, "");
        next = first;
    }
    tv_close_editor(&editor, &draft->text);
    return true;
}

static const TvClause *clause_with_text(const TvProblem *problem, const char *text) {
    TV_EACH (clause, problem->requires)
        if (strcmp(clause->text, text) == 0)
            return clause;
    return NULL;
}

bool tv_confirm_clauses(TvDraft *draft, const TvProblem *problem, TvAmendments *confirmed) {
    TvAmendments listed = tv_draft_items(draft, "unconfirmed", TV_ADD_CLAUSE, "unconfirmed"), kept = {0};
    *confirmed = (TvAmendments){0};
    TV_EACH (item, listed) {
        const TvClause *clause = clause_with_text(problem, item->text);
        if (clause && clause->source == TV_FROM_HOST)
            TV_PUSH(draft->text.arena, kept, *item);
        else if (!clause || clause->source != TV_FROM_CONTRACT)
            TV_PUSH(draft->text.arena, *confirmed,
                    (TvAmendment){TV_ADD_CLAUSE, "requires", item->text, item->comment});
    }
    return (kept.count && kept.count == listed.count) ||
           (tv_amend_draft(draft, *confirmed) && tv_set_key(draft, "unconfirmed", NULL) &&
            tv_amend_draft(draft, kept));
}
