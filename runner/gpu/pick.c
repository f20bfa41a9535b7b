/* A random walk that repairs one broken clause at a time, judged by the contract's own evaluator. */
#include "runner/gpu/pick.h"

#include "model/evaluate.h"
#include "runner/reference.h"
#include "runner/replay.h"

enum {
    ATTEMPTS = 64,
    RAGGED_ATTEMPTS = 12, /* the first ones; later ones also try round sizes */
    SEVERAL_BLOCK_ATTEMPTS = 48,
    MOVES = 400,
    MOST_BLOCKS = 1024,
    MOST_ELEMENTS = 1 << 21,
    POINTER_ELEMENTS = 1 << 18,
    LIST_LENGTH = 2,
    TRIAL_WORK = 1 << 25,
};

static const double FLOAT_SCALAR = 0.5;

typedef enum { CONTENTS_SEEDED, CONTENTS_ZERO, CONTENTS_COUNTING, CONTENTS_COUNT } Contents;

typedef TV_LIST(int64_t) Numbers;
typedef TV_LIST(const TvExpr *) Expressions;

typedef struct {
    TvArena *arena; /* lasts for one attempt */
    const TvProblem *problem;
    TvLaunch launch;
    Numbers tile_sizes;
    uint64_t noise;
    int attempt;
} Picker;

static int64_t below(Picker *picker, size_t count) {
    picker->noise = picker->noise * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (int64_t)((picker->noise >> 33) % count);
}

static int64_t any_of(Picker *picker, Numbers numbers) {
    return numbers.items[below(picker, numbers.count)];
}

static int64_t fit(const TvExtentFacts *facts, int64_t value) {
    return facts->is_fixed
               ? facts->value
               : (int64_t)(tv_ceil_divide(tv_max(value, facts->minimum), facts->multiple) * facts->multiple);
}

/* Fixed strides come first, and the others follow them as in a row-major array. */
static void set_strides(const TvParam *param, TvArgument *array) {
    TvInt span = 1;
    for (int axis = 0; axis < array->rank; axis++)
        if (param->stride[axis].is_fixed)
            span = tv_max(span, (TvInt)param->stride[axis].value * array->shape[axis]);
    for (int axis = array->rank - 1; axis >= 0; axis--) {
        array->stride[axis] = fit(&param->stride[axis], (int64_t)tv_min(span, INT32_MAX));
        span = tv_max(span, (TvInt)array->stride[axis] * array->shape[axis]);
    }
}

static void set_contents(TvArena *arena, TvArgument *array, Contents contents) {
    array->values.count = array->cells.count = 0;
    if (contents == CONTENTS_ZERO && tv_element_count(array) > 0)
        TV_PUSH(arena, array->cells, (TvCell){0});
    for (int64_t i = 0; contents == CONTENTS_COUNTING && i < tv_min(tv_element_count(array), MOST_ELEMENTS);
         i++)
        TV_PUSH(arena, array->values, (TvNumber){.integer = i});
}

static void gather(TvArena *arena, const TvExpr *expr, Expressions *parts) {
    TV_PUSH(arena, *parts, expr);
    TV_EACH (operand, expr->operands)
        gather(arena, *operand, parts);
    TV_EACH (generator, expr->generators)
        gather(arena, generator->stop, parts);
}

static bool holds(const TvProblem *problem, const TvLaunch *launch, const TvExpr *clause) {
    TvArena *arena = tv_arena_new();
    TvError ignored;
    const TvStorage *storage = tv_lay_out(arena, problem, launch, &ignored);
    const TvEvaluation result = storage ? tv_evaluate(arena, storage, clause, false) : tv_evaluated(0);
    tv_arena_free(arena);
    return result.status == TV_EVALUATED && result.value != 0;
}

static void fill_for(TvArena *arena, const TvProblem *problem, TvLaunch *launch, const TvLaunch *given,
                     const TvExpr *clause) {
    Expressions parts = {0};
    gather(arena, clause, &parts);
    for (Contents contents = CONTENTS_ZERO; contents < CONTENTS_COUNT && !holds(problem, launch, clause);
         contents++) {
        TV_EACH (part, parts) {
            const size_t param = (*part)->param;
            if (tv_reads_contents(*part) && !tv_gives_contents(&given->arguments[param]) &&
                (contents == CONTENTS_ZERO || tv_scalar_is_integer(problem->params.items[param].scalar)))
                set_contents(arena, &launch->arguments[param], contents);
        }
    }
}

static TvLaunch with_contents(TvArena *arena, const TvProblem *problem, const TvLaunch *given) {
    TvLaunch launch = *given;
    launch.arguments = tv_duplicate(arena, given->arguments, problem->params.count, sizeof(TvArgument));
    TV_EACH (clause, problem->requires)
        fill_for(arena, problem, &launch, given, clause->expr);
    return launch;
}

bool tv_honour_requires(TvArena *arena, const TvProblem *problem, TvLaunch *launch, TvError *error) {
    *launch = with_contents(arena, problem, launch);
    TV_EACH (clause, problem->requires)
        if (!holds(problem, launch, clause->expr))
            return tv_fail(error, "no seeded contents meet `%s`; give the launch `values` or a `file`",
                           clause->text);
    return true;
}

/* A little over one or two tiles, or small. */
static int64_t ragged_size(Picker *picker) {
    const int64_t tile = any_of(picker, picker->tile_sizes);
    return tile * (1 + below(picker, 2)) + 1 + below(picker, (size_t)tv_max(tile / 2, 2));
}

static void start_array(Picker *picker, const TvParam *param, TvArgument *array, const int64_t *sizes) {
    *array = (TvArgument){.given = true, .rank = param->rank};
    for (int axis = 0; axis < param->rank; axis++) {
        array->shape[axis] = fit(&param->shape[axis], sizes[tv_min(param->rank - 1 - axis, 2)]);
        array->tile[axis] = any_of(picker, picker->tile_sizes);
    }
    set_strides(param, array);
}

/* A kernel that is specialised on a width has it in its contract. */
static int64_t largest_literal(Picker *picker) {
    Expressions parts = {0};
    TvInt largest = 1;
    TV_EACH (clause, picker->problem->requires)
        gather(picker->arena, clause->expr, &parts);
    TV_EACH (part, parts)
        if ((*part)->kind == TV_EXPR_NUMBER && (*part)->number < MOST_ELEMENTS)
            largest = tv_max(largest, (*part)->number);
    return (int64_t)largest;
}

/* For the last axis, the one before it, and the others. Sizes start out equal, as most contracts want them.
 */
static void choose_sizes(Picker *picker, int64_t *sizes) {
    const int64_t round = 16;
    const int64_t style = picker->attempt < RAGGED_ATTEMPTS ? 0 : below(picker, 3);
    sizes[0] = sizes[1] = ragged_size(picker);
    sizes[2] = 2 + below(picker, 2);
    if (style == 1)
        sizes[0] = sizes[1] = (sizes[0] + round - 1) / round * round;
    if (style == 2) {
        sizes[0] = largest_literal(picker);
        sizes[1] = sizes[2];
    }
}

static void start_launch(Picker *picker) {
    const TvProblem *problem = picker->problem;
    int64_t sizes[3];
    choose_sizes(picker, sizes);
    picker->launch =
        (TvLaunch){.arguments = TV_NEW_ARRAY(picker->arena, TvArgument, problem->params.count), .seed = 1};
    for (int axis = 0; axis < TV_GRID_AXES; axis++)
        picker->launch.grid[axis] = problem->axis_is_used[axis] ? 2 + below(picker, 2) : 1;
    for (size_t i = 0; i < problem->params.count; i++) {
        const TvParam *param = &problem->params.items[i];
        TvArgument *argument = &picker->launch.arguments[i];
        *argument = (TvArgument){.given = true};
        if (param->kind == TV_PARAM_SCALAR && tv_scalar_is_integer(param->scalar))
            argument->scalar.integer = param->scalar == TV_I1 ? 1 : sizes[below(picker, 4) == 0 ? 2 : 0];
        else if (param->kind == TV_PARAM_SCALAR)
            argument->scalar.real = FLOAT_SCALAR;
        else if (param->kind == TV_PARAM_POINTER)
            *argument = (TvArgument){.given = true, .rank = 1, .shape = {POINTER_ELEMENTS}, .stride = {1}};
        else if (param->kind != TV_PARAM_LIST)
            start_array(picker, param, argument, sizes);
        for (int item = 0; param->kind == TV_PARAM_LIST && item < LIST_LENGTH; item++) {
            TvArgument array;
            start_array(picker, param, &array, sizes);
            TV_PUSH(picker->arena, argument->items, array);
        }
    }
}

static void assign(Picker *picker, const TvExpr *variable, int64_t value) {
    if (variable->kind == TV_EXPR_GRID) {
        picker->launch.grid[variable->axis] = value;
        return;
    }
    const TvParam *param = &picker->problem->params.items[variable->param];
    TvArgument *argument = &picker->launch.arguments[variable->param];
    if (variable->kind == TV_EXPR_SCALAR)
        argument->scalar.integer = value;
    else if (variable->kind == TV_EXPR_TILE)
        argument->tile[variable->axis] = value;
    for (size_t i = 0; variable->kind == TV_EXPR_SHAPE && i < tv_max(argument->items.count, 1); i++) {
        TvArgument *array = argument->items.count > 0 ? &argument->items.items[i] : argument;
        array->shape[variable->axis] = fit(&param->shape[variable->axis], value);
        set_strides(param, array);
    }
}

static bool is_variable(const TvExpr *expr) {
    return expr->kind == TV_EXPR_SCALAR || expr->kind == TV_EXPR_SHAPE || expr->kind == TV_EXPR_TILE ||
           expr->kind == TV_EXPR_GRID;
}

/* Sets one of the clause's variables to the value of one of its parts, which is what an equality asks for. */
static void repair(Picker *picker, const TvStorage *storage, const TvExpr *clause) {
    while (clause->kind == TV_EXPR_AND)
        clause = clause->operands
                     .items[tv_evaluate(picker->arena, storage, clause->operands.items[0], true).value != 0];
    Expressions parts = {0};
    Expressions variables = {0};
    Numbers values = {0};
    gather(picker->arena, clause, &parts);
    TV_PUSH(picker->arena, values, 1 + below(picker, 4));
    TV_EACH (part, parts) {
        if (is_variable(*part))
            TV_PUSH(picker->arena, variables, *part);
        const TvEvaluation result = tv_evaluate(picker->arena, storage, *part, true);
        if (result.status == TV_EVALUATED && result.value > 0 && result.value < MOST_ELEMENTS)
            TV_PUSH(picker->arena, values, (int64_t)result.value);
    }
    if (variables.count > 0)
        assign(picker, variables.items[below(picker, variables.count)],
               any_of(picker, values) << (below(picker, 8) == 0));
}

/* The clauses that are false whatever the contents, and the grid's if it is too large or too small. */
static Expressions broken_clauses(Picker *picker, const TvStorage *storage) {
    const TvProblem *problem = picker->problem;
    Expressions broken = {0};
    TvInt blocks = 1;
    for (int axis = 0; axis < TV_GRID_AXES; axis++) {
        if (problem->has_grid && problem->grid[axis].expr)
            picker->launch.grid[axis] = (int64_t)tv_min(
                tv_max(tv_evaluate(picker->arena, storage, problem->grid[axis].expr, true).value, 0),
                INT32_MAX);
        blocks *= picker->launch.grid[axis];
    }
    for (int axis = 0; axis < TV_GRID_AXES &&
                       (blocks < (picker->attempt < SEVERAL_BLOCK_ATTEMPTS ? 2 : 1) || blocks > MOST_BLOCKS);
         axis++)
        if (problem->has_grid && problem->grid[axis].expr)
            TV_PUSH(picker->arena, broken, problem->grid[axis].expr);
    TV_EACH (clause, problem->requires) {
        const TvEvaluation result = tv_evaluate(picker->arena, storage, clause->expr, true);
        if (result.status == TV_UNDEFINED || (result.status == TV_EVALUATED && result.value == 0))
            TV_PUSH(picker->arena, broken, clause->expr);
    }
    return broken;
}

static bool is_small(const TvStorage *storage) {
    TV_EACH (allocation, storage->allocations)
        if (allocation->size > 4 * MOST_ELEMENTS)
            return false;
    return true;
}

static bool stays_inside(TvArena *arena, const TvProblem *problem, const TvLaunch *launch) {
    const TvReplayRequest request = {
        .launch = launch, .max_work = TRIAL_WORK, .checks = TV_CHECK_BOUNDS, .omit_values = true};
    const TvReplayResult result = tv_replay(arena, problem, &request);
    return result.finished && result.violations.count == 0;
}

/* A launch that writes nothing leaves nothing to compare. */
static bool does_work(TvArena *arena, const TvStorage *storage) {
    bool can_write = false;
    TV_EACH (op, storage->problem->entry->ops)
        can_write = can_write || (tv_op_is_access(*op) && tv_op_effect((*op)->code) != TV_EFFECT_READ);
    TvError ignored;
    TvImage *image = tv_launch_image(arena, storage, &ignored);
    if (!image ||
        !tv_run_reference(arena, image, &(TvReferenceOptions){.threads = 1, .marks_unknown = true}, &ignored))
        return false;
    for (size_t i = 0; i < storage->allocations.count; i++)
        for (int64_t byte = 0; byte < storage->allocations.items[i].size; byte++)
            if (image->allocations[i].written[byte])
                return true;
    return !can_write;
}

static bool is_runnable(TvArena *arena, const TvProblem *problem, TvLaunch *launch) {
    TvError ignored;
    TvArena *scratch = tv_arena_new();
    const TvStorage *storage = tv_lay_out(scratch, problem, launch, &ignored);
    const bool is_good =
        storage && is_small(storage) && tv_honour_requires(arena, problem, launch, &ignored) &&
        tv_launch_is_allowed(problem, launch, false, &ignored) && stays_inside(scratch, problem, launch) &&
        does_work(scratch, tv_lay_out(scratch, problem, launch, &ignored));
    tv_arena_free(scratch);
    return is_good;
}

bool tv_make_runnable(TvArena *arena, const TvProblem *problem, TvLaunch *launch) {
    launch->seed = TV_DEFAULT_SEED;
    launch->arguments = tv_duplicate(arena, launch->arguments, problem->params.count, sizeof(TvArgument));
    for (size_t i = 0; i < problem->params.count; i++) {
        const TvParam *param = &problem->params.items[i];
        TvArgument *argument = &launch->arguments[i];
        if (param->kind == TV_PARAM_SCALAR && !tv_scalar_is_integer(param->scalar))
            *argument = (TvArgument){.given = true, .scalar.real = FLOAT_SCALAR};
        if (param->kind == TV_PARAM_POINTER && !tv_gives_contents(argument))
            argument->shape[0] = (int64_t)tv_max(argument->shape[0], POINTER_ELEMENTS);
    }
    return is_runnable(arena, problem, launch);
}

static bool attempt(Picker *picker) {
    TvError ignored;
    start_launch(picker);
    for (int move = 0; move < MOVES; move++) {
        const TvStorage *storage = tv_lay_out(picker->arena, picker->problem, &picker->launch, &ignored);
        if (!storage)
            return false;
        const Expressions broken = broken_clauses(picker, storage);
        if (broken.count == 0)
            return is_runnable(picker->arena, picker->problem, &picker->launch);
        repair(picker, storage, broken.items[below(picker, broken.count)]);
    }
    return false;
}

static Numbers tile_sizes(TvArena *arena, const TvFunction *entry) {
    Numbers sizes = {0};
    TV_EACH (op, entry->ops)
        for (int axis = 0; tv_op_is_access(*op) && axis < (*op)->roles.target->type->rank; axis++)
            TV_PUSH(arena, sizes, (*op)->roles.target->type->shape[axis]);
    TV_PUSH(arena, sizes, 4);
    return sizes;
}

TvLaunchList tv_search_for_launches(TvArena *arena, const TvProblem *problem) {
    TvLaunchList launches = {0};
    const Numbers sizes = tile_sizes(arena, problem->entry);
    for (int seed = 0; seed < ATTEMPTS && launches.count < TV_WANTED_LAUNCHES; seed++) {
        Picker picker = {tv_arena_new(), problem, .tile_sizes = sizes, .noise = (uint64_t)seed,
                         .attempt = seed};
        const bool is_found = attempt(&picker);
        tv_arena_free(picker.arena);
        /* Failures take much memory, so only a success is repeated in the caller's arena. */
        picker.arena = arena;
        picker.noise = (uint64_t)seed;
        if (is_found && attempt(&picker))
            TV_PUSH(arena, launches, picker.launch);
    }
    return launches;
}
