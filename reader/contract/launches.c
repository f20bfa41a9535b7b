/* Recorded launches, each held to the rest of its contract. */
#include "reader/contract/launches.h"

#include <string.h>

#include "model/allowed.h"
#include "model/overlap.h"
#include "model/usage.h"

enum { MAX_ARGUMENTS = 1 << 19, MAX_COUNTED = 1 << 22 };

static bool bind_grid(const TvBinder *binder, const TvYaml *node, TvLaunch *launch) {
    const TvYaml *grid = tv_yaml_get(node, "grid");
    TvYamlNodes sizes = tv_yaml_items(binder->arena, grid);
    if (sizes.count == 0 || sizes.count > TV_GRID_AXES)
        return tv_yaml_fail(&binder->file, grid ? grid : node, "a launch needs a `grid` of 1 to %d sizes",
                            TV_GRID_AXES);
    for (size_t axis = 0; axis < TV_GRID_AXES; axis++) {
        TvInt size = 1;
        if (axis < sizes.count && !tv_bind_integer(binder, sizes.items[axis], 1, TV_MAX_GRID_SIZE, &size))
            return false;
        launch->grid[axis] = (int64_t)size;
    }
    return true;
}

/* A launch may repeat a constant, as a launcher's own list of arguments does. */
static bool check_constant(const TvBinder *binder, const TvYaml *node, const TvNamedConstant *constant) {
    TvInt limit = tv_power_of_two(120);
    TvInt value = 0;
    if (!constant->has_value)
        return true;
    return tv_bind_integer(binder, node, -limit, limit, &value) &&
           (value == constant->value ||
            tv_yaml_fail(&binder->file, node, "this dump was compiled for %s = %s", constant->name,
                         tv_int_text(binder->arena, constant->value)));
}

static bool bind_named_argument(const TvBinder *binder, const TvYaml *name, const TvYaml *node,
                                TvLaunch *launch) {
    const TvNamedConstant *constant = tv_find_constant(binder->problem, name->text);
    size_t param = 0;
    if (constant)
        return check_constant(binder, node, constant);
    return tv_bind_param_name(binder, name, &param) &&
           tv_bind_argument(binder, node, &binder->problem->params.items[param], &launch->arguments[param]);
}

/* A launch may leave out a float, and whatever the kernel never uses. */
static bool is_needed(const TvBinder *binder, const TvParam *param) {
    if (param->kind == TV_PARAM_SCALAR && !tv_scalar_is_integer(param->scalar))
        return false;
    for (size_t i = 0; i < tv_slot_count(param->kind, param->rank); i++)
        if (binder->is_live[param->slot + i])
            return true;
    return false;
}

static bool bind_arguments(const TvBinder *binder, const TvYaml *node, TvLaunch *launch) {
    const TvProblem *problem = binder->problem;
    const TvYaml *arguments = tv_yaml_get(node, "args");
    launch->arguments = TV_NEW_ARRAY(binder->arena, TvArgument, problem->params.count);
    for (size_t i = 0; arguments && i < arguments->keys.count; i++)
        if (!bind_named_argument(binder, arguments->keys.items[i], arguments->items.items[i], launch))
            return false;
    for (size_t i = 0; i < problem->params.count; i++) {
        const TvParam *param = &problem->params.items[i];
        if (launch->arguments[i].given)
            continue;
        if (is_needed(binder, param))
            return tv_yaml_fail(&binder->file, arguments ? arguments : node, "this launch does not give `%s`",
                                param->name);
        launch->arguments[i] = tv_least_argument(param);
    }
    return true;
}

static void give_contents(TvArena *arena, TvExprKind shorthand, TvArgument *array) {
    int64_t count = tv_element_count(array);
    if (shorthand == TV_EXPR_ZEROED)
        tv_give_zeros(arena, array);
    else
        for (int64_t i = 0; count <= MAX_COUNTED && i < count; i++)
            TV_PUSH(arena, array->values, (TvNumber){.integer = i});
}

/* Seeded data would break `zeroed`, `distinct` and `ascending`. Such an array gets zeros, or counts up, as
 * long as the rest of the contract agrees. */
static void honour(const TvBinder *binder, const TvExpr *clause, TvLaunch *launch) {
    if (clause->kind == TV_EXPR_AND)
        TV_EACH (part, clause->operands)
            honour(binder, *part, launch);
    if (clause->kind < TV_EXPR_DISTINCT || clause->kind > TV_EXPR_ZEROED || clause->item)
        return;
    TvArgument *array = &launch->arguments[clause->param];
    TvArgument seeded = *array;
    TvError ignored;
    if (tv_gives_contents(array) || array->is_alias)
        return;
    give_contents(binder->arena, clause->kind, array);
    if (!tv_launch_is_allowed(binder->problem, launch, true, &ignored))
        *array = seeded;
}

static bool bind_seed(const TvBinder *binder, const TvYaml *node, TvLaunch *launch) {
    const TvYaml *given = tv_yaml_get(node, "seed");
    TvInt seed = TV_DEFAULT_SEED;
    if (given && !tv_bind_integer(binder, given, 0, UINT64_MAX, &seed))
        return false;
    launch->seed = (uint64_t)seed;
    return tv_yaml_flag(&binder->file, tv_yaml_get(node, "made_up"), &launch->is_made_up) &&
           tv_yaml_flag(&binder->file, tv_yaml_get(node, "faulty"), &launch->is_faulty);
}

/* Slices in a contract's own launch need no key. This only ever adds to what a proof must cover. */
static void admit_slices(const TvBinder *binder, const TvLaunch *launch) {
    TvArena *scratch = tv_arena_new();
    TvError ignored; /* the check reports it */
    const TvStorage *storage = tv_lay_out(scratch, binder->problem, launch, &ignored);
    size_t count = binder->problem->params.count;
    for (size_t i = 0; storage && i < storage->allocations.count; i++) {
        const TvAllocation *allocation = &storage->allocations.items[i];
        TV_EACH (a, allocation->members)
            for (const TvPlacement **b = allocation->members.items; b < a; b++)
                if (tv_allowed_sharing(binder->problem, *a, *b) == TV_ALIAS_NEVER && !(*a)->is_list &&
                    !(*b)->is_list && tv_overlap(*a, *b) == TV_APART)
                    binder->aliasing[(*a)->place.param * count + (*b)->place.param] =
                        binder->aliasing[(*b)->place.param * count + (*a)->place.param] = TV_ALIAS_SLICES;
    }
    tv_arena_free(scratch);
}

/* Contents that the launch leaves out stand for any that meet the contract. */
static bool hold_to_contract(const TvBinder *binder, const TvYaml *node, TvLaunch *launch) {
    TvError why;
    admit_slices(binder, launch);
    TvLaunchCheck check = tv_check_launch(binder->problem, launch, true, &why);
    if (check == TV_LAUNCH_UNCHECKED)
        launch->unchecked = tv_format(binder->arena, "at the launch of %s:%d, %s", binder->file.path,
                                      node->line, why.message);
    return check != TV_LAUNCH_REFUSED ||
           tv_yaml_fail(&binder->file, node, "this launch breaks the contract: %s", why.message);
}

static bool bind_launch(const TvBinder *binder, const TvYaml *node, TvLaunch *launch) {
    if (!bind_grid(binder, node, launch) || !bind_arguments(binder, node, launch) ||
        !bind_seed(binder, node, launch) ||
        (binder->checks_launches && !hold_to_contract(binder, node, launch)))
        return false;
    TV_EACH (clause, binder->problem->requires)
        honour(binder, clause->expr, launch);
    return true;
}

bool tv_bind_launches(TvBinder *binder) {
    TvProblem *problem = binder->problem;
    TvYamlNodes nodes = tv_yaml_items(binder->arena, tv_yaml_get(binder->document, "launches"));
    size_t arguments = 0;
    TV_EACH (node, nodes) {
        TvLaunch launch = {0};
        if (!bind_launch(binder, *node, &launch))
            return false;
        for (size_t i = 0; i < problem->params.count; i++)
            arguments += 1 + launch.arguments[i].items.count;
        if (arguments > MAX_ARGUMENTS)
            return tv_yaml_fail(&binder->file, *node, "the launches have more than %d arguments in all",
                                MAX_ARGUMENTS);
        TV_PUSH(binder->arena, problem->launches, launch);
    }
    return true;
}

bool tv_bind_free_launch(const TvYamlFile *file, const TvProblem *problem, const TvYaml *node,
                         const TvYaml *arguments, TvLaunch *launch) {
    TvProblem unchanged = *problem;
    TvBinder binder = {.arena = file->arena, .file = *file, .problem = &unchanged};
    *launch = (TvLaunch){.arguments = TV_NEW_ARRAY(file->arena, TvArgument, problem->params.count)};
    for (size_t i = 0; arguments && i < arguments->keys.count; i++)
        if (!bind_named_argument(&binder, arguments->keys.items[i], arguments->items.items[i], launch))
            return false;
    return bind_grid(&binder, node, launch) && bind_seed(&binder, node, launch);
}

bool tv_bind_whole_launch(const TvYamlFile *file, const TvProblem *problem, const TvYaml *node,
                          TvLaunch *launch) {
    TvProblem unchanged = *problem;
    TvBinder binder = {file->arena, *file, .problem = &unchanged,
                       .is_live = tv_live_values(file->arena, problem->entry)};
    const TvYaml *arguments = tv_yaml_get(node, "args");
    if (arguments && !tv_yaml_expect(file, arguments, TV_YAML_MAP, "arguments by name"))
        return false;
    for (size_t i = 0; arguments && i < arguments->items.count; i++)
        if (!tv_check_argument(file, arguments->items.items[i], &(TvPaths){0}))
            return false;
    *launch = (TvLaunch){0};
    return bind_grid(&binder, node, launch) && bind_arguments(&binder, node, launch) &&
           bind_seed(&binder, node, launch);
}

bool tv_read_witness(TvArena *arena, const TvProblem *problem, const char *path, const char *text,
                     TvLaunch *launch, TvError *error) {
    const TvYamlFile file = {arena, path, error};
    TvYamlNodes documents = {0};
    if (!tv_read_yaml(&file, text, strlen(text), &documents))
        return false;
    if (documents.count != 1 || documents.items[0]->kind != TV_YAML_MAP)
        return tv_fail(error, "%s: expected a launch", path);
    const TvYaml *node = documents.items[0];
    return tv_bind_free_launch(&file, problem, node, tv_yaml_get(node, "args"), launch);
}
