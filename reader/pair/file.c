#include "reader/pair/file.h"

#include <string.h>

#include "base/path.h"
#include "model/allowed.h"
#include "reader/contract/binder.h"

bool tv_read_pair_file(TvYamlFile file, const void *bytes, size_t length, TvPairFile *pair_file) {
    static const char *const keys[] = {"first",   "second",   "order",    "unseen",   "same",
                                       "overlap", "launches", "requires", "explored", NULL};
    static const char *const keys_with_other[] = {"first", "other", "meeting", NULL};
    TvYamlNodes documents = {0};
    if (!tv_read_yaml(&file, bytes, length, &documents))
        return false;
    if (documents.count != 1)
        return tv_fail(file.error, "%s: expected one pair of launches", file.path);
    *pair_file = (TvPairFile){file, .document = documents.items[0]};
    const TvYaml *other = tv_yaml_get(pair_file->document, "other"),
                 *meeting = tv_yaml_get(pair_file->document, "meeting");
    if (!tv_yaml_check_keys(&file, pair_file->document, "a pair of launches", other ? keys_with_other : keys))
        return false;
    pair_file->other = other ? other->text : NULL;
    pair_file->meeting = meeting ? meeting->text : "they share memory";
    for (size_t side = 0; side < TV_SIDES; side++) {
        const TvYaml *name = tv_yaml_get(pair_file->document, tv_side_name(other ? 0 : side));
        if (!name || !*name->text)
            return tv_yaml_fail(&file, pair_file->document, "expected `%s` to name a dump",
                                tv_side_name(side));
        pair_file->dumps[side] = tv_join_path(file.arena, tv_folder_of(file.arena, file.path), name->text);
    }
    return true;
}

static TvBinder binder_of(const TvPairFile *pair_file, const TvProblem *problem) {
    TvArena *arena = pair_file->file.arena;
    return (TvBinder){
        .arena = arena, .file = pair_file->file, .problem = tv_duplicate(arena, problem, 1, sizeof *problem)};
}

static TvYamlNodes items_of(const TvPairFile *pair_file, const TvYaml *map, const char *key) {
    return tv_yaml_items(pair_file->file.arena, tv_yaml_get(map, key));
}

static bool bind_shared(const TvPairFile *pair_file, const char *key, TvLaunchPair *pair) {
    const TvYamlNodes nodes = items_of(pair_file, pair_file->document, key);
    TV_EACH (node, nodes) {
        TvSharedArgument shared = {.is_same = strcmp(key, "same") == 0};
        if ((*node)->kind != TV_YAML_SEQUENCE || (*node)->items.count != TV_SIDES)
            return tv_yaml_fail(&pair_file->file, *node,
                                "expected an argument of each launch, as in [[x, y]]");
        for (size_t side = 0; side < TV_SIDES; side++) {
            const TvBinder binder = binder_of(pair_file, pair->kernels[side]);
            if (!tv_bind_memory_name(&binder, (*node)->items.items[side], &shared.params[side]))
                return false;
        }
        TV_PUSH(pair_file->file.arena, pair->shared, shared);
    }
    return true;
}

static bool bind_recorded(const TvPairFile *pair_file, const TvYaml *node, TvLaunchPair *pair) {
    const TvYamlFile *file = &pair_file->file;
    if (!tv_yaml_check_keys(file, node, "two launches", (const char *[]){"first", "second", "offsets", NULL}))
        return false;
    int64_t *offsets = TV_NEW_ARRAY(file->arena, int64_t, pair->shared.count);
    TvRecordedPair recorded = {.offsets = offsets};
    for (size_t side = 0; side < TV_SIDES; side++) {
        const TvYaml *launch = tv_yaml_get(node, tv_side_name(side));
        TvError why;
        if (!launch)
            return tv_yaml_fail(file, node, "expected the `%s` launch", tv_side_name(side));
        if (!tv_yaml_check_keys(file, launch, "a launch", (const char *[]){"grid", "args", "seed", NULL}) ||
            !tv_bind_whole_launch(file, pair->kernels[side], launch, &recorded.launches[side]))
            return false;
        if (tv_check_launch(pair->kernels[side], &recorded.launches[side], true, &why) == TV_LAUNCH_REFUSED)
            return tv_yaml_fail(file, launch, "%s", why.message);
    }
    const TvYamlNodes given = items_of(pair_file, node, "offsets");
    const TvBinder binder = binder_of(pair_file, pair->kernels[0]);
    size_t taken = 0;
    TV_EACH (shared, pair->shared) {
        TvInt offset = 0;
        if (!shared->is_same && taken == given.count)
            return tv_yaml_fail(file, node, "expected `offsets` to have a number for each `overlap`");
        if (!shared->is_same &&
            !tv_bind_integer(&binder, given.items[taken++], -TV_MAX_ALLOCATION_BYTES >> 16,
                             TV_MAX_ALLOCATION_BYTES >> 16, &offset))
            return false;
        offsets[shared - pair->shared.items] = (int64_t)offset;
    }
    TV_PUSH(file->arena, pair->recorded, recorded);
    return true;
}

bool tv_bind_pair(const TvPairFile *pair_file, TvLaunchPair *pair) {
    const TvYaml *document = pair_file->document, *order = tv_yaml_get(document, "order"),
                 *unseen = tv_yaml_get(document, "unseen");
    pair->is_dependent = order && strcmp(order->text, "dependent") == 0;
    pair->unseen = unseen ? unseen->text : NULL;
    if (!tv_yaml_flag(&pair_file->file, tv_yaml_get(document, "explored"), &pair->is_explored) ||
        (unseen && !tv_yaml_expect(&pair_file->file, unseen, TV_YAML_SCALAR, "text")))
        return false;
    if (order && !pair->is_dependent && strcmp(order->text, "none") != 0)
        return tv_yaml_fail(&pair_file->file, order, "expected `dependent` or `none`");
    if (!bind_shared(pair_file, "same", pair) || !bind_shared(pair_file, "overlap", pair))
        return false;
    if (!pair->shared.count)
        return tv_yaml_fail(&pair_file->file, document, "expected `same` or `overlap` to say what is shared");
    const TvYamlNodes launches = items_of(pair_file, document, "launches");
    TV_EACH (node, launches)
        if (!bind_recorded(pair_file, *node, pair))
            return false;
    return true;
}

TvPaths tv_pair_files(const TvPairFile *pair_file) {
    TvPaths files = {0};
    const TvYamlNodes launches = items_of(pair_file, pair_file->document, "launches");
    TV_EACH (node, launches)
        for (size_t side = 0; side < TV_SIDES; side++) {
            const TvYaml *arguments = tv_yaml_get(tv_yaml_get(*node, tv_side_name(side)), "args");
            for (size_t i = 0; arguments && i < arguments->items.count; i++)
                (void)tv_check_argument(&pair_file->file, arguments->items.items[i], &files);
        }
    return files;
}

static bool mentions_grid(TvArena *arena, const TvExpr *expr) {
    TvExprParts parts = {0};
    tv_add_expr_parts(arena, expr, &parts);
    TV_EACH (part, parts)
        if ((*part)->kind == TV_EXPR_GRID)
            return true;
    return false;
}

bool tv_bind_pair_clauses(const TvPairFile *pair_file, const TvProblem *names, TvProblem *to) {
    const TvBinder binder = binder_of(pair_file, names);
    const TvYamlNodes nodes = items_of(pair_file, pair_file->document, "requires");
    TV_EACH (node, nodes) {
        const TvExpr *expr = tv_bind_expression(&binder, *node);
        if (!expr)
            return false;
        if (mentions_grid(binder.arena, expr))
            return tv_yaml_fail(&binder.file, *node, "say `first.grid` or `second.grid`");
        TV_PUSH(binder.arena, to->requires, (TvClause){(*node)->text, expr, (*node)->line, TV_FROM_CONTRACT});
    }
    return true;
}
