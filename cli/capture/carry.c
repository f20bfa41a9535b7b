#include "cli/capture/carry.h"

#include <string.h>

#include "cli/files.h"
#include "cli/inference.h"
#include "model/evaluate.h"
#include "reader/contract.h"
#include "reader/dump.h"

static const char *params_of(const TvDraft *draft) {
    TvAmendments names = tv_draft_items(draft, "params", TV_ADD_ITEM, "params");
    TvText text = {.arena = draft->text.arena};
    TV_EACH (name, names)
        tv_appendf(&text, "%s,", name->text);
    return tv_text_string(&text);
}

static bool is_met(TvArena *arena, const TvProblem *launched, const char *clause) {
    TvSyntaxError ignored;
    const TvExpr *expr = tv_parse_expression(arena, launched, clause, &ignored);
    for (size_t i = 0; expr && i < launched->launches.count; i++) {
        const TvStorage *storage = tv_lay_out(arena, launched, &launched->launches.items[i], &(TvError){0});
        TvEvaluation result = storage ? tv_evaluate(arena, storage, expr, true) : tv_evaluated(0);
        if (result.status == TV_UNDEFINED || (result.status == TV_EVALUATED && result.value == 0))
            return false;
    }
    return expr != NULL;
}

static bool has_item(const TvDraft *draft, const TvAmendment *item) {
    TvAmendments known = tv_draft_items(draft, item->key, item->kind, item->key);
    TV_EACH (other, known)
        if (strcmp(other->text, item->text) == 0)
            return true;
    return false;
}

static void carry_key(TvDraft *draft, const TvDraft *sibling, const TvProblem *launched, const char *key,
                      TvAmendmentKind kind) {
    TvAmendments items = tv_draft_items(sibling, key, kind, key), fresh = {0};
    TvInferOptions options = tv_infer_options(false);
    if (kind == TV_ADD_CLAUSE)
        items = tv_adapt_clauses(draft->text.arena, launched, &options, items);
    TV_EACH (item, items)
        if (!has_item(draft, item) &&
            (kind != TV_ADD_CLAUSE || is_met(draft->text.arena, launched, item->text)))
            TV_PUSH(draft->text.arena, fresh, *item);
    TvDraft attempt = *draft;
    if (fresh.count > 0 && tv_amend_draft(&attempt, fresh) && tv_bind_draft(&attempt, false))
        *draft = attempt;
}

/* Modules reuse such names as `_kernel`. The dump beside the contract says which file its function is in. */
static bool is_same_function(const TvDraft *draft, const char *contract, const char *extension) {
    TvArena *arena = draft->text.arena;
    const int stem = (int)(strlen(contract) - strlen(tv_extension(contract)));
    TvFile file;
    TvError ignored;
    const TvModule *module =
        tv_read_file(arena, tv_format(arena, "%.*s%s", stem, contract, extension), &file, &ignored)
            ? tv_read_dump(arena, file.path, file.bytes, file.length, &ignored)
            : NULL;
    const char *own = draft->entry->source.file;
    for (size_t i = 0; module && i < module->functions.count; i++) {
        const char *theirs = module->functions.items[i]->source.file;
        if (own && theirs ? strcmp(own, theirs) == 0 : own == theirs)
            return true;
    }
    return false;
}

typedef TV_LIST(TvDraft) Drafts;

/* The captured contracts of the function's other specialisations. The gate reports a bad one. */
static Drafts find_siblings(const TvDraft *draft, const char *extension) {
    TvArena *arena = draft->text.arena;
    const char *folder = tv_folder_of(arena, draft->path);
    const char *own = tv_base_name(draft->path), *hash = strchr(own, '-');
    TvError *ignored = TV_NEW(arena, TvError);
    TvNames names = {0};
    Drafts siblings = {0};
    if (!hash || !tv_list_folder(arena, folder, &names, ignored))
        return siblings;
    TV_EACH (name, names) {
        TvFile file;
        if (strncmp(*name, own, (size_t)(hash + 1 - own)) != 0 || strcmp(*name, own) == 0 ||
            strcmp(tv_extension(*name), ".yaml") != 0 ||
            !tv_read_file(arena, tv_join_path(arena, folder, *name), &file, ignored))
            continue;
        TvDraft sibling = {{.arena = arena}, file.path, draft->module, draft->entry, ignored};
        tv_append_bytes(&sibling.text, file.bytes, file.length);
        if ((tv_draft_has_key(&sibling, "observed") || tv_draft_has_key(&sibling, "host")) &&
            is_same_function(draft, file.path, extension))
            TV_PUSH(arena, siblings, sibling);
    }
    return siblings;
}

void tv_carry_over(TvDraft *draft, const TvProblem *launched, const char *extension) {
    static const char *const memory_keys[] = {"may_alias", "in_place", "slices", "self_overlap", "outputs"};
    const char *params = params_of(draft);
    Drafts siblings = find_siblings(draft, extension);
    TV_EACH (sibling, siblings) {
        /* Triton drops a parameter that is 1 or None. A clause that then names nothing is left out. */
        if (!draft->entry->triton && strcmp(params_of(sibling), params) != 0)
            continue;
        for (size_t i = 0; i < TV_COUNT_OF(memory_keys); i++)
            carry_key(draft, sibling, launched, memory_keys[i], TV_ADD_ITEM);
        carry_key(draft, sibling, launched, "requires", TV_ADD_CLAUSE);
        if (launched->launches.count == 0 && tv_draft_has_key(sibling, "host")) {
            carry_key(draft, sibling, launched, "unconfirmed", TV_ADD_CLAUSE);
            carry_key(draft, sibling, launched, "likely", TV_ADD_CLAUSE);
        }
    }
}

TvAmendments tv_unconfirmed_of_siblings(const TvDraft *draft, const char *extension) {
    Drafts siblings = find_siblings(draft, extension);
    TvAmendments all = {0};
    TV_EACH (sibling, siblings) {
        TvAmendments clauses = tv_draft_items(sibling, "unconfirmed", TV_ADD_CLAUSE, "requires");
        TV_EACH (clause, clauses)
            if (tv_draft_has_key(sibling, "host"))
                TV_PUSH(draft->text.arena, all, *clause);
    }
    return all;
}
