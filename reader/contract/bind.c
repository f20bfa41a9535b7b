/* A contract's keys, one after the other, into a problem. */
#include <string.h>

#include "model/spelling.h"
#include "model/usage.h"
#include "reader/contract/binder.h"

static TvYamlNodes items_of(const TvBinder *binder, const char *key) {
    return tv_yaml_items(binder->arena, tv_yaml_get(binder->document, key));
}

static bool bind_memory_name(const TvBinder *binder, const TvYaml *node, size_t *param) {
    return tv_bind_param_name(binder, node, param) &&
           (binder->problem->params.items[*param].kind != TV_PARAM_SCALAR ||
            tv_yaml_fail(&binder->file, node, "`%s` is a scalar, not an array or a pointer", node->text));
}

static bool bind_alias_group(const TvBinder *binder, const TvYaml *group, TvAliasing aliasing) {
    TvProblem *problem = binder->problem;
    if (!tv_yaml_expect(&binder->file, group, TV_YAML_SEQUENCE, "a pair such as [x, out]"))
        return false;
    if (group->items.count < 2 || group->items.count > problem->params.count + 1)
        return tv_yaml_fail(&binder->file, group, "expected two or more different parameters");
    size_t *members = TV_NEW_ARRAY(binder->arena, size_t, group->items.count);
    for (size_t i = 0; i < group->items.count; i++) {
        if (!bind_memory_name(binder, group->items.items[i], &members[i]))
            return false;
        TvParam *param = &problem->params.items[members[i]];
        for (size_t j = 0; j < i; j++) {
            if (members[i] == members[j] && param->kind != TV_PARAM_LIST)
                return tv_yaml_fail(&binder->file, group->items.items[i],
                                    "`%s` is paired with itself; did you mean `self_overlap`?", param->name);
            param->items_may_alias |= members[i] == members[j];
            binder->aliasing[members[i] * problem->params.count + members[j]] = aliasing;
            binder->aliasing[members[j] * problem->params.count + members[i]] = aliasing;
        }
    }
    return true;
}

static bool bind_aliasing(const TvBinder *binder, const char *key, TvAliasing aliasing) {
    TvYamlNodes groups = items_of(binder, key);
    if (groups.count > 0 && groups.items[0]->kind == TV_YAML_SCALAR)
        return bind_alias_group(binder, tv_yaml_get(binder->document, key), aliasing);
    TV_EACH (group, groups)
        if (!bind_alias_group(binder, *group, aliasing))
            return false;
    return true;
}

static bool bind_self_overlap(const TvBinder *binder) {
    TvYamlNodes names = items_of(binder, "self_overlap");
    TV_EACH (name, names) {
        size_t param = 0;
        if (!bind_memory_name(binder, *name, &param))
            return false;
        binder->problem->params.items[param].may_overlap_self = true;
    }
    return true;
}

static bool bind_defaults(TvBinder *binder) {
    const TvYaml *limit = tv_yaml_get(binder->document, "max_elements");
    TvInt max_elements = 0;
    if (limit && !tv_bind_integer(binder, limit, 1, tv_power_of_two(64), &max_elements))
        return false;
    TV_EACH (param, binder->problem->params)
        for (int axis = 0; axis < param->rank; axis++)
            if (param->shape[axis].value < 0 || param->stride[axis].value < 0)
                return tv_fail(binder->file.error,
                               "%s: the entry name gives `%s` a negative size or stride, which Tile IR's "
                               "views cannot have",
                               binder->problem->module->path, param->name);
    tv_bind_dump_facts(binder, (int64_t)tv_min(max_elements, INT64_MAX));
    return true;
}

static bool is_unclosed(const char *text) {
    int depth = 0;
    for (; *text; text++)
        depth += (*text == '(') - (*text == ')');
    return depth > 0;
}

static bool bind_clause(const TvBinder *binder, const TvYaml *sequence, const TvYaml *node,
                        TvClause *clause) {
    if (sequence->is_flow && is_unclosed(node->text) && node->text_column == node->column)
        return tv_yaml_fail(&binder->file, node,
                            "YAML ends `%.60s` at its comma; put the expression in quotes", node->text);
    size_t length = strlen(node->text);
    while (length > 0 && node->text[length - 1] == '\n')
        length--;
    char *text = tv_copy_text(binder->arena, node->text, length);
    for (char *newline = strchr(text, '\n'); newline; newline = strchr(newline, '\n'))
        *newline = ' ';
    *clause = (TvClause){text, tv_bind_expression(binder, node), node->line, TV_FROM_CONTRACT};
    return clause->expr != NULL;
}

/* `grid: any` frees all three axes. */
static bool bind_grid(const TvBinder *binder) {
    static const TvExpr one = {.kind = TV_EXPR_NUMBER, .number = 1};
    TvProblem *problem = binder->problem;
    const TvYaml *grid = tv_yaml_get(binder->document, "grid");
    TvYamlNodes axes = items_of(binder, "grid");
    if (!grid)
        return true;
    problem->has_grid = true;
    for (size_t axis = 0; axis < TV_GRID_AXES; axis++) {
        const TvYaml *node = axis < axes.count ? axes.items[axis] : grid;
        TvClause *clause = &problem->grid[axis];
        if (strcmp(node->text, "any") == 0)
            *clause = (TvClause){"any", NULL, node->line, TV_FROM_CONTRACT};
        else if (axis >= axes.count)
            *clause = (TvClause){"1", &one, grid->line, TV_FROM_CONTRACT};
        else if (!bind_clause(binder, grid, node, clause))
            return false;
    }
    return axes.count <= TV_GRID_AXES ||
           tv_yaml_fail(&binder->file, axes.items[TV_GRID_AXES], "a grid has at most %d axes", TV_GRID_AXES);
}

static bool bind_requires(const TvBinder *binder) {
    TvYamlNodes nodes = items_of(binder, "requires");
    TV_EACH (node, nodes) {
        TvClause clause;
        if (!bind_clause(binder, tv_yaml_get(binder->document, "requires"), *node, &clause))
            return false;
        TV_PUSH(binder->arena, binder->problem->requires, clause);
    }
    return true;
}

static bool bind_race_kind(const TvBinder *binder, const TvYaml *node, TvRaceKind *kind) {
    static const char *const names[TV_RACE_KIND_COUNT] = {"between-blocks", "within-block", "within-op"};
    TvSpelling spelling = {.word = node->text};
    for (*kind = 0; *kind < TV_RACE_KIND_COUNT; ++*kind) {
        if (strcmp(node->text, names[*kind]) == 0)
            return true;
        tv_consider_spelling(&spelling, names[*kind]);
    }
    return tv_yaml_fail(&binder->file, node, "expected between-blocks, within-block or within-op%s",
                        tv_spelling_hint(binder->arena, &spelling));
}

static bool bind_acceptance(const TvBinder *binder, const TvYaml *node) {
    const TvYaml *kind = tv_yaml_get(node, "kind");
    const TvYaml *array = tv_yaml_get(node, "array");
    const TvYaml *dependent = tv_yaml_get(node, "data_dependent");
    const TvYaml *reason = tv_yaml_get(node, "reason");
    if (!reason || reason->text[strspn(reason->text, " \t\n")] == '\0')
        return tv_yaml_fail(&binder->file, node, "an `accept` entry needs a `reason`");
    if (!kind && !array && !dependent)
        return tv_yaml_fail(&binder->file, node,
                            "an `accept` entry needs `kind`, `array` or `data_dependent`");
    TvAcceptance acceptance = {.has_kind = kind,
                               .has_array = array,
                               .has_data_dependent = dependent,
                               .reason = reason->text,
                               .line = node->line};
    if ((kind && !bind_race_kind(binder, kind, &acceptance.kind)) ||
        (array && !bind_memory_name(binder, array, &acceptance.array)))
        return false;
    if (dependent && !tv_yaml_truth(dependent, &acceptance.data_dependent))
        return tv_yaml_fail(&binder->file, dependent, "expected true or false");
    TV_PUSH(binder->arena, binder->problem->accepted, acceptance);
    return true;
}

static bool bind_accepted(const TvBinder *binder) {
    TvYamlNodes nodes = items_of(binder, "accept");
    TV_EACH (node, nodes)
        if (!bind_acceptance(binder, *node))
            return false;
    return true;
}

static bool bind_tolerance_part(const TvBinder *binder, const char *key, bool *is_given, double *value) {
    const TvYaml *node = tv_yaml_get(tv_yaml_get(binder->document, "tolerance"), key);
    *is_given = node != NULL;
    return !node || (tv_bind_real(binder, node, value) &&
                     (*value >= 0 || tv_yaml_fail(&binder->file, node, "a tolerance is zero or more")));
}

static bool bind_tolerance(const TvBinder *binder) {
    TvTolerance *tolerance = &binder->problem->tolerance;
    return bind_tolerance_part(binder, "relative", &tolerance->has_relative, &tolerance->relative) &&
           bind_tolerance_part(binder, "absolute", &tolerance->has_absolute, &tolerance->absolute);
}

static const TvProblem *bind_problem(TvArena *arena, const TvModule *module, const TvFunction *entry,
                                     const TvContractFile *contract, bool checks_launches, TvError *error) {
    if (entry->body->arguments.count > TV_MAX_PARAMS) {
        tv_fail(error, "%s: the entry has more than %d parameters", module->path, TV_MAX_PARAMS);
        return NULL;
    }
    TvBinder binder = {
        .arena = arena, .problem = TV_NEW(arena, TvProblem), .checks_launches = checks_launches};
    binder.document = contract ? tv_find_document(contract, entry) : NULL;
    binder.file = (TvYamlFile){arena, binder.document ? contract->path : NULL, error};
    binder.is_live = tv_live_values(arena, entry);
    *binder.problem = (TvProblem){.module = module, .entry = entry, .contract_path = binder.file.path};
    binder.problem->function_name = tv_function_name(arena, entry);
    /* A pair under both keys may overlap in any way, so `may_alias` comes second. */
    bool is_bound = tv_bind_params(&binder) && bind_aliasing(&binder, "in_place", TV_ALIAS_IN_PLACE) &&
                    bind_aliasing(&binder, "may_alias", TV_ALIAS_ANY) && bind_self_overlap(&binder) &&
                    bind_defaults(&binder) && bind_grid(&binder) && bind_requires(&binder) &&
                    bind_accepted(&binder) && bind_tolerance(&binder) && tv_bind_launches(&binder);
    return is_bound ? binder.problem : NULL;
}

const TvProblem *tv_bind_problem(TvArena *arena, const TvModule *module, const TvFunction *entry,
                                 const TvContractFile *contract, TvError *error) {
    return bind_problem(arena, module, entry, contract, true, error);
}

const TvProblem *tv_bind_unchecked(TvArena *arena, const TvModule *module, const TvFunction *entry,
                                   const TvContractFile *contract, TvError *error) {
    return bind_problem(arena, module, entry, contract, false, error);
}
