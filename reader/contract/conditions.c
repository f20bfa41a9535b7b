/* The keys that say which launches a contract allows. They stand in the document itself, where they are the
 * user's, and in the sections that `capture` writes. Clauses and lists add up. Where only one section can
 * decide, as on the grid or on a pair of arrays, the first that speaks does. */
#include <stdio.h>
#include <string.h>

#include "model/globals.h"
#include "reader/contract/binder.h"

typedef struct {
    const TvYaml *node; /* or NULL */
    TvSource source;
} Section;

enum { SECTION_COUNT = 3 };

static Section section_at(const TvBinder *binder, int index) {
    const Section sections[SECTION_COUNT] = {
        {binder->document, TV_FROM_CONTRACT},
        {tv_yaml_get(binder->document, "host"), TV_FROM_HOST},
        {tv_yaml_get(binder->document, "observed"), TV_FROM_OBSERVATION}};
    return sections[index];
}

static Section first_with(const TvBinder *binder, const char *key) {
    int index = 0;
    while (index < SECTION_COUNT - 1 && !tv_yaml_get(section_at(binder, index).node, key))
        index++;
    return section_at(binder, index);
}

static TvYamlNodes items_of(const TvBinder *binder, Section section, const char *key) {
    return tv_yaml_items(binder->arena, tv_yaml_get(section.node, key));
}

bool tv_bind_memory_name(const TvBinder *binder, const TvYaml *node, size_t *param) {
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
        if (!tv_bind_memory_name(binder, group->items.items[i], &members[i]))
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

static bool bind_aliasing(const TvBinder *binder, Section section, const char *key, TvAliasing aliasing) {
    TvYamlNodes groups = items_of(binder, section, key);
    if (groups.count > 0 && groups.items[0]->kind == TV_YAML_SCALAR)
        return bind_alias_group(binder, tv_yaml_get(section.node, key), aliasing);
    TV_EACH (group, groups)
        if (!bind_alias_group(binder, *group, aliasing))
            return false;
    return true;
}

/* The keys that only list parameters. */
static bool bind_properties(const TvBinder *binder, Section section) {
    static const char *const keys[] = {"self_overlap", "strided", "outputs"};
    for (size_t key = 0; key < TV_COUNT_OF(keys); key++) {
        TvYamlNodes names = items_of(binder, section, keys[key]);
        TV_EACH (name, names) {
            size_t index = 0;
            if (!tv_bind_memory_name(binder, *name, &index))
                return false;
            TvParam *param = &binder->problem->params.items[index];
            bool *properties[] = {&param->may_overlap_self, &param->is_strided, &param->is_output};
            *properties[key] = true;
        }
    }
    return true;
}

/* What is bound later prevails: the user's section, and within a section the key that allows most. */
bool tv_bind_memory_keys(const TvBinder *binder) {
    for (int index = SECTION_COUNT - 1; index >= 0; index--) {
        Section section = section_at(binder, index);
        if (!bind_aliasing(binder, section, "slices", TV_ALIAS_SLICES) ||
            !bind_aliasing(binder, section, "in_place", TV_ALIAS_IN_PLACE) ||
            !bind_aliasing(binder, section, "may_alias", TV_ALIAS_ANY) || !bind_properties(binder, section))
            return false;
    }
    return true;
}

bool tv_bind_max_elements(const TvBinder *binder, int64_t *max_elements) {
    const TvYaml *node = tv_yaml_get(first_with(binder, "max_elements").node, "max_elements");
    TvInt limit = 0;
    bool is_bound = !node || tv_bind_integer(binder, node, 1, tv_power_of_two(64), &limit);
    *max_elements = (int64_t)tv_min(limit, INT64_MAX);
    return is_bound;
}

static bool is_unclosed(const char *text) {
    int depth = 0;
    for (; *text; text++)
        depth += (*text == '(') - (*text == ')');
    return depth > 0;
}

static bool bind_clause(const TvBinder *binder, const TvYaml *sequence, const TvYaml *node, TvSource source,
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
    *clause = (TvClause){text, tv_bind_expression(binder, node), node->line, source};
    return clause->expr != NULL;
}

/* `grid: any` frees all three axes. */
static bool bind_grid(const TvBinder *binder, Section section) {
    static const TvExpr one = {.kind = TV_EXPR_NUMBER, .number = 1};
    TvProblem *problem = binder->problem;
    const TvYaml *grid = tv_yaml_get(section.node, "grid");
    TvYamlNodes axes = items_of(binder, section, "grid");
    if (!grid)
        return true;
    problem->has_grid = true;
    for (size_t axis = 0; axis < TV_GRID_AXES; axis++) {
        const TvYaml *node = axis < axes.count ? axes.items[axis] : grid;
        TvClause *clause = &problem->grid[axis];
        if (strcmp(node->text, "any") == 0)
            *clause = (TvClause){"any", NULL, node->line, section.source};
        else if (axis >= axes.count)
            *clause = (TvClause){"1", &one, grid->line, section.source};
        else if (!bind_clause(binder, grid, node, section.source, clause))
            return false;
    }
    return axes.count <= TV_GRID_AXES ||
           tv_yaml_fail(&binder->file, axes.items[TV_GRID_AXES], "a grid has at most %d axes", TV_GRID_AXES);
}

/* The global in `zeroed(globals.NAME)`, or NULL. A member of a parameter named `globals` goes first. */
static const char *zeroed_global(const TvBinder *binder, const char *text) {
    char name[256];
    int end = 0;
    size_t param = 0;
    const bool matches =
        sscanf(text, " zeroed ( globals . %255[^) ] ) %n", name, &end) == 1 && end && !text[end];
    return matches && !tv_find_param(binder->problem, tv_format(binder->arena, "globals.%s", name), &param)
               ? tv_format(binder->arena, "%s", name)
               : NULL;
}

static bool bind_zeroed_global(const TvBinder *binder, const TvYaml *node, TvSource source,
                               TvClause *clause) {
    const char *name = zeroed_global(binder, node->text);
    const TvGlobal *global = tv_find_used_global(binder->problem->entry, name);
    if (!global)
        return tv_yaml_fail(&binder->file, node, "the kernel uses no global named `%.60s`", name);
    for (size_t i = 0; i < global->initial.count; i++)
        if (global->initial.bits[i])
            return tv_yaml_fail(&binder->file, node,
                                "`%.60s` does not start at zero, so the first launch breaks this", name);
    const TvExpr expr = {.kind = TV_EXPR_NUMBER, .number = 1, .global = name};
    *clause = (TvClause){tv_format(binder->arena, "zeroed(globals.%s)", name),
                         tv_duplicate(binder->arena, &expr, 1, sizeof expr), node->line, source};
    return true;
}

static bool bind_requires(const TvBinder *binder, Section section, const char *key) {
    TvYamlNodes nodes = items_of(binder, section, key);
    TV_EACH (node, nodes) {
        TvClause clause;
        if (zeroed_global(binder, (*node)->text)
                ? !bind_zeroed_global(binder, *node, section.source, &clause)
                : !bind_clause(binder, tv_yaml_get(section.node, key), *node, section.source, &clause))
            return false;
        TV_PUSH(binder->arena, binder->problem->requires, clause);
    }
    return true;
}

/* A clause that the user has copied into `requires` is confirmed, though it may still be listed. */
static void drop_confirmed(TvProblem *problem) {
    size_t kept = 0;
    TV_EACH (clause, problem->requires) {
        bool is_owned = false;
        for (size_t i = 0; clause->source == TV_FROM_UNCONFIRMED && i < kept; i++)
            is_owned |= strcmp(problem->requires.items[i].text, clause->text) == 0;
        if (!is_owned)
        problem->requires.items[kept++] = *clause;
    }
    problem->requires.count = kept;
}

static bool bind_ensures(const TvBinder *binder, Section section) {
    TvYamlNodes nodes = items_of(binder, section, "ensures");
    TV_EACH (node, nodes) {
        TvClause clause;
        if (!bind_clause(binder, tv_yaml_get(section.node, "ensures"), *node, section.source, &clause))
            return false;
        if (binder->problem->ensures.count == TV_MAX_ENSURES)
            return tv_yaml_fail(&binder->file, *node, "`ensures` has at most %d clauses", TV_MAX_ENSURES);
        TV_PUSH(binder->arena, binder->problem->ensures, clause);
    }
    return true;
}

static bool bind_likely(const TvBinder *binder) {
    Section section = {binder->document, TV_FROM_UNCONFIRMED};
    TvYamlNodes nodes = items_of(binder, section, "likely");
    TV_EACH (node, nodes) {
        TvClause clause;
        if (!bind_clause(binder, tv_yaml_get(section.node, "likely"), *node, section.source, &clause))
            return false;
        TV_PUSH(binder->arena, binder->problem->likely, clause);
    }
    return true;
}

bool tv_bind_clauses(const TvBinder *binder) {
    if (!bind_grid(binder, first_with(binder, "grid")))
        return false;
    for (int index = 0; index < SECTION_COUNT; index++)
        if (!bind_requires(binder, section_at(binder, index), "requires"))
            return false;
    Section seen_by_tracer = {tv_yaml_get(binder->document, "host"), TV_FROM_OBSERVATION};
    if (!bind_requires(binder, seen_by_tracer, "observed") || !tv_bind_host_cases(binder) ||
        !bind_requires(binder, (Section){binder->document, TV_FROM_UNCONFIRMED}, "unconfirmed"))
        return false;
    drop_confirmed(binder->problem);
    return bind_likely(binder) && bind_ensures(binder, section_at(binder, 0));
}
