/* Which threads make each access, and where Triton's compiler adds barriers. The numbers are those of the
 * choices in docs/triton.md. */
#include "model/usage.h"
#include "reader/triton/kernel.h"

enum { WARP = 32, MOST_THREADS = 1024, MAX_STEPS = 20000000 };

typedef struct {
    const TvOp *op;
    size_t position;
} Use;

typedef TV_LIST(Use) Uses;

typedef struct {
    TvArena *arena;
    const TvTritonSource *source;
    TvCompiler compiler;
    TvOpThreads *threads;
    const bool *is_live;
    const TvLayouts *layouts;
    Uses *uses;      /* by value */
    size_t *visitor; /* by value: the walk that last came by */
    size_t walks, steps;
    TvValues pending;
} ThreadSurvey;

static void visit(ThreadSurvey *survey, const TvValue *value) {
    if (survey->visitor[value->id] == survey->walks || !survey->is_live[value->id])
        return;
    survey->visitor[value->id] = survey->walks;
    TV_PUSH(survey->arena, survey->pending, value);
}

static void visit_carried(ThreadSurvey *survey, const TvOp *loop, size_t position) {
    visit(survey, loop->regions.items[0]->arguments.items[tv_first_carried(loop) + position]);
    if (loop->code == TV_OP_FOR)
        visit(survey, tv_result(loop, position));
}

/* The values that may be computed from this use. */
static void follow(ThreadSurvey *survey, Use use) {
    const TvOp *exited = tv_exited_op(use.op);
    if (use.op->code == TV_OP_CONTINUE)
        visit_carried(survey, exited, use.position);
    else if (exited)
        visit(survey, tv_result(exited, use.position));
    else if (tv_is_loop(use.op) && use.position >= tv_first_initial(use.op))
        visit_carried(survey, use.op, use.position - tv_first_initial(use.op));
    else if (!tv_op_is_access(use.op) || !tv_writes(use.op))
        TV_EACH (result, use.op->results)
            visit(survey, *result);
}

static int long_axes(const TvType *type) {
    int count = 0;
    for (int axis = 0; axis < type->rank; axis++)
        count += type->shape[axis] > 1;
    return count;
}

/* Every thread branches, asserts and loads for itself, while only one copy of a lane is written. */
static bool all_copies_act(Use use) {
    TvOpcode code = use.op->code;
    return code == TV_OP_IF || code == TV_OP_ASSERT || code == TV_OP_MMAF || code == TV_OP_MMAI ||
           (code == TV_OP_FOR && use.position < tv_first_initial(use.op)) ||
           (code == TV_OP_LOAD_PTR_TKO && use.position < 2);
}

/* Which copies of a load's lanes are used. */
typedef enum { THE_STORED_COPY, ONE_COPY, SEVERAL_COPIES } Copies;

/* Choice 7. Beyond one warp, two writes may have different layouts, and so take different copies. */
static Copies copies_used(ThreadSurvey *survey, const TvValue *loaded) {
    int64_t lanes = tv_type_lanes(loaded->type);
    const TvOp *write = NULL;
    bool has_two_writes = false, has_layouts = false;
    survey->walks++;
    survey->pending.count = 0;
    visit(survey, loaded);
    while (survey->pending.count) {
        const TvValue *value = survey->pending.items[--survey->pending.count];
        if (tv_type_lanes(value->type) > lanes)
            return SEVERAL_COPIES;
        has_layouts |= long_axes(value->type) > 1;
        TV_EACH (use, survey->uses[value->id]) {
            if (all_copies_act(*use) || ++survey->steps > MAX_STEPS)
                return SEVERAL_COPIES;
            has_layouts |= tv_is_fold(use->op);
            if (tv_op_is_access(use->op) && tv_writes(use->op)) {
                has_two_writes |= write && write != use->op;
                write = use->op;
            }
            follow(survey, *use);
        }
    }
    return lanes <= WARP || !has_layouts ? THE_STORED_COPY : has_two_writes ? SEVERAL_COPIES : ONE_COPY;
}

static bool is_one_cta(const ThreadSurvey *survey) {
    return survey->compiler.num_ctas <= 1;
}

static bool has_own_barriers(const ThreadSurvey *survey) {
    return is_one_cta(survey) && !survey->source->specialises_warps;
}

static void survey_load(ThreadSurvey *survey, const TvOp *load, TvOpThreads *threads) {
    int warps = survey->compiler.num_warps;
    int64_t lanes = tv_type_lanes(load->roles.target->type);
    int64_t count =
        (int64_t)(warps ? warps * WARP : MOST_THREADS) * (is_one_cta(survey) ? 1 : survey->compiler.num_ctas);
    bool is_one_warp = count == WARP && has_own_barriers(survey);
    Copies copies = lanes < count ? copies_used(survey, tv_result(load, 0)) : THE_STORED_COPY;
    bool is_shared = copies == SEVERAL_COPIES;
    survey->steps += survey->source->function->ops.count;
    threads->is_like_store = copies == THE_STORED_COPY && has_own_barriers(survey) &&
                             survey->steps < MAX_STEPS &&
                             tv_keeps_layout(survey->layouts, load->roles.target, warps ? count : WARP);
    threads->has_live_copies = is_shared && !is_one_warp;
    threads->is_first_threads = lanes == 1 && !is_shared && has_own_barriers(survey);
    threads->is_awaited = lanes == 1 && is_shared && is_one_warp;
}

/* An access that one thread makes for each lane. Choices 2, 3 and 5. */
static void survey_single(const ThreadSurvey *survey, const TvOp *op, TvOpThreads *threads) {
    const TvCompiler *compiler = &survey->compiler;
    const TvValue *result = tv_loaded_value(op);
    bool fences = compiler->major > 3 || (compiler->major == 3 && compiler->minor >= 9);
    bool is_broadcast = result && !result->type->rank && survey->is_live[result->id];
    threads->is_first_threads = tv_type_lanes(op->roles.target->type) == 1;
    threads->barrier_before = fences && tv_releases(op);
    threads->barrier_after = is_broadcast || (fences && tv_acquires(op));
}

/* The vectors that are left of a larger tile's reduction: each warp may hold the whole of one. */
static void visit_slices(ThreadSurvey *survey) {
    survey->walks++;
    survey->pending.count = 0;
    TV_EACH (op, survey->source->function->ops)
        for (size_t i = 0; (*op)->code == TV_OP_REDUCE && i < (*op)->results.count; i++)
            if (tv_result(*op, i)->type->rank)
                visit(survey, tv_result(*op, i));
    while (survey->pending.count) {
        const TvValue *value = survey->pending.items[--survey->pending.count];
        if (value->type->rank)
            TV_EACH (use, survey->uses[value->id])
                follow(survey, *use);
    }
}

/* Choice 4, once the slices have been visited. */
static bool crosses_warps(const ThreadSurvey *survey, const TvOp *reduce) {
    bool is_live = false, is_slice = false;
    TV_EACH (operand, reduce->operands)
        is_slice |= survey->visitor[(*operand)->id] == survey->walks;
    TV_EACH (result, reduce->results)
        is_live |= survey->is_live[(*result)->id];
    return is_live && !is_slice && !tv_result(reduce, 0)->type->rank &&
           tv_type_lanes(tv_operand(reduce, 0)->type) >= 2 * (int64_t)WARP;
}

enum { HAS_PRODUCT = 1, HAS_LOOP = 2, HAS_BARRIER = 4 };

/* Choice 8. Returns what the region holds. */
static unsigned find_pipelines(ThreadSurvey *survey, const TvRegion *region) {
    unsigned holds = 0;
    TV_EACH (at, region->ops) {
        const TvOp *op = *at;
        unsigned inner = 0;
        TV_EACH (body, op->regions)
            inner |= find_pipelines(survey, *body);
        if (op->code == TV_OP_FOR && !(inner & HAS_BARRIER))
            survey->threads[op->index].is_pipelined =
                tv_has_mark(survey->source, op, TV_MARK_STAGED) ||
                (inner == HAS_PRODUCT && survey->compiler.num_stages != 1);
        bool is_product = op->code == TV_OP_MMAF || op->code == TV_OP_MMAI ||
                          (op->code == TV_OP_OPAQUE && !tv_has_mark(survey->source, op, TV_MARK_ELEMENTWISE));
        holds |= inner | (is_product ? HAS_PRODUCT : 0) | (tv_is_loop(op) ? HAS_LOOP : 0) |
                 (tv_has_mark(survey->source, op, TV_MARK_BARRIER) ? HAS_BARRIER : 0);
    }
    return holds;
}

const TvOpThreads *tv_assign_threads(TvArena *arena, const TvTritonSource *source, TvCompiler compiler) {
    const TvFunction *function = source->function;
    ThreadSurvey survey = {arena,
                           source,
                           compiler,
                           TV_NEW_ARRAY(arena, TvOpThreads, function->ops.count),
                           tv_live_values(arena, function),
                           tv_find_layouts(arena, source),
                           TV_NEW_ARRAY(arena, Uses, function->value_count),
                           .visitor = TV_NEW_ARRAY(arena, size_t, function->value_count)};
    TV_EACH (op, function->ops)
        for (size_t i = 0; i < (*op)->operands.count; i++)
            TV_PUSH(arena, survey.uses[tv_operand(*op, i)->id], (Use){*op, i});
    TV_EACH (op, function->ops) {
        TvOpThreads *threads = &survey.threads[(*op)->index];
        threads->barrier_after = tv_has_mark(source, *op, TV_MARK_BARRIER) && is_one_cta(&survey);
        if (!tv_op_is_access(*op))
            continue;
        if (tv_has_mark(source, *op, TV_MARK_DESCRIPTOR))
            threads->is_awaited = !tv_writes(*op) && has_own_barriers(&survey);
        else if (!tv_writes(*op) && !tv_has_mark(source, *op, TV_MARK_ATOMIC))
            survey_load(&survey, *op, threads);
        else if (has_own_barriers(&survey))
            survey_single(&survey, *op, threads);
    }
    if (compiler.num_warps > 1 && has_own_barriers(&survey)) {
        visit_slices(&survey);
        const bool *stays = tv_find_fixed_ops(arena, function);
        TV_EACH (op, function->ops)
            if ((*op)->code == TV_OP_REDUCE)
                survey.threads[(*op)->index].barrier_after =
                    stays[(*op)->index] && crosses_warps(&survey, *op);
    }
    find_pipelines(&survey, function->body);
    return survey.threads;
}
