/* A contract's keys, one after the other, into a problem. */
#include <string.h>

#include "base/spelling.h"
#include "base/text.h"
#include "model/usage.h"
#include "reader/contract/binder.h"
#include "reader/library/lower.h"

static bool bind_defaults(TvBinder *binder) {
    int64_t max_elements = 0;
    if (!tv_bind_max_elements(binder, &max_elements))
        return false;
    TV_EACH (param, binder->problem->params)
        for (int axis = 0; axis < param->rank; axis++)
            if (param->shape[axis].value < 0 || param->stride[axis].value < 0)
                return tv_fail(binder->file.error,
                               "%s: the entry name gives `%s` a negative size or stride, which Tile IR's "
                               "views cannot have",
                               binder->problem->module->path, param->name);
    binder->problem->max_elements = max_elements ? max_elements : INT64_C(1) << 31;
    tv_bind_dump_facts(binder, max_elements);
    return true;
}

static bool bind_finding_kind(const TvBinder *binder, const TvYaml *node, TvAcceptance *acceptance) {
    static const char *const races[TV_RACE_KIND_COUNT] = {[TV_BETWEEN_BLOCKS] = "between-blocks",
                                                          [TV_WITHIN_BLOCK] = "within-block",
                                                          [TV_WITHIN_OP] = "within-op"};
    static const char *const violations[TV_VIOLATION_KIND_COUNT] = {[TV_OUT_OF_BOUNDS] = "out-of-bounds",
                                                                    [TV_BROKEN_ASSUMPTION] =
                                                                        "broken-assumption",
                                                                    [TV_UNDEFINED_VALUE] = "undefined-value",
                                                                    [TV_UNWRITTEN] = "unwritten",
                                                                    [TV_LAUNCH_LIMIT] = "launch-limit"};
    TvSpelling spelling = {.word = node->text};
    TvText known = {.arena = binder->arena};
    for (int i = 0; i < TV_RACE_KIND_COUNT + TV_BROKEN_ENSURES; i++) { /* that one is never accepted */
        acceptance->is_violation = i >= TV_RACE_KIND_COUNT;
        acceptance->kind = acceptance->is_violation ? TV_RACE_KIND_COUNT : (TvRaceKind)i;
        acceptance->violation = acceptance->is_violation ? (TvViolationKind)(i - TV_RACE_KIND_COUNT) : 0;
        const char *name = acceptance->is_violation ? violations[acceptance->violation] : races[i];
        if (strcmp(node->text, name) == 0)
            return true;
        tv_consider_spelling(&spelling, name);
        tv_appendf(&known, "%s%s", i ? ", " : "", name);
    }
    return tv_yaml_fail(&binder->file, node, "expected one of %s%s", tv_text_string(&known),
                        tv_spelling_hint(binder->arena, &spelling));
}

static bool bind_acceptance(const TvBinder *binder, const TvYaml *node) {
    const TvYaml *kind = tv_yaml_get(node, "kind");
    const TvYaml *array = tv_yaml_get(node, "array");
    const TvYaml *dependent = tv_yaml_get(node, "data_dependent");
    const TvYaml *count = tv_yaml_get(node, "count");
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
    TvInt most = 0;
    if ((kind && !bind_finding_kind(binder, kind, &acceptance)) ||
        (array && !tv_bind_memory_name(binder, array, &acceptance.array)) ||
        (count && !tv_bind_integer(binder, count, 1, INT32_MAX, &most)))
        return false;
    acceptance.count = (size_t)most;
    if (dependent && acceptance.is_violation)
        return tv_yaml_fail(&binder->file, dependent, "only a race can be `data_dependent`");
    if (!tv_yaml_flag(&binder->file, dependent, &acceptance.data_dependent))
        return false;
    /* In Triton, a dependence that orders two accesses leaves no race, and any other excuses none. */
    if (!acceptance.data_dependent || !binder->problem->entry->triton)
        TV_PUSH(binder->arena, binder->problem->accepted, acceptance);
    return true;
}

static bool bind_accepted(const TvBinder *binder) {
    TvYamlNodes nodes = tv_yaml_items(binder->arena, tv_yaml_get(binder->document, "accept"));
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

static bool bind_row_axes(const TvBinder *binder) {
    TvYamlNodes axes =
        tv_yaml_items(binder->arena, tv_yaml_get(tv_yaml_get(binder->document, "host"), "row_axes"));
    TV_EACH (node, axes) {
        TvInt axis = 0;
        if (!tv_bind_integer(binder, *node, 0, TV_GRID_AXES - 1, &axis))
            return false;
        binder->problem->axis_counts_rows[axis] = true;
    }
    return true;
}

static const TvProblem *bind_problem(TvArena *arena, const TvModule *module, const TvFunction *entry,
                                     const TvContractFile *contract, bool checks_launches, TvError *error) {
    if (entry->body->arguments.count > TV_MAX_PARAMS) {
        tv_fail(error, "%s: the entry has more than %d parameters", module->path, TV_MAX_PARAMS);
        return NULL;
    }
    TvBinder binder = {
        .arena = arena, .problem = TV_NEW(arena, TvProblem), .checks_launches = checks_launches};
    /* Machine code shows no parameters for a contract to name. */
    const bool is_only_a_name = entry->unreadable && !entry->body->arguments.count;
    binder.document = contract && !is_only_a_name ? tv_find_document(contract, entry) : NULL;
    binder.file = (TvYamlFile){arena, binder.document ? contract->path : NULL, error};
    *binder.problem = (TvProblem){.module = module, .entry = entry, .contract_path = binder.file.path};
    binder.problem->function_name = tv_function_name(arena, entry);
    if (!tv_bind_compiler(&binder) || !tv_bind_params(&binder) || !tv_bind_calls(&binder))
        return NULL;
    binder.is_live = tv_live_values(arena, binder.problem->entry);
    bool is_bound = tv_bind_memory_keys(&binder) && bind_defaults(&binder) && tv_bind_clauses(&binder) &&
                    tv_bind_ensured(&binder) && bind_accepted(&binder) && bind_tolerance(&binder) &&
                    bind_row_axes(&binder) && tv_bind_launches(&binder);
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
