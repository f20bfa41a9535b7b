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
    const bool *is_slice, *is_turned, *is_rearranged; /* by value: from what reduces, turns or rearranges */
    const bool *is_pinned; /* and from what Triton cannot do again in another layout */
    Uses *uses;            /* by value */
    size_t *visitor;       /* by value: the walk that last came by */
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

/* By value: the tiles that are computed from the results of such operations, and not by way of a scalar. */
static const bool *tiles_from(ThreadSurvey *survey, bool (*is_source)(const ThreadSurvey *, const TvOp *)) {
    const TvFunction *function = survey->source->function;
    bool *is_reached = TV_NEW_ARRAY(survey->arena, bool, function->value_count);
    survey->walks++;
    survey->pending.count = 0;
    TV_EACH (op, function->ops)
        for (size_t i = 0; i < (*op)->results.count && is_source(survey, *op); i++)
            visit(survey, tv_result(*op, i));
    while (survey->pending.count) {
        const TvValue *value = survey->pending.items[--survey->pending.count];
        is_reached[value->id] = value->type->rank > 0;
        if (value->type->rank)
            TV_EACH (use, survey->uses[value->id])
                follow(survey, *use);
    }
    return is_reached;
}

static bool spans_warps(const TvOp *op) {
    bool is_large = false;
    TV_EACH (operand, op->operands)
        is_large |= tv_type_lanes((*operand)->type) > WARP;
    TV_EACH (result, op->results)
        is_large |= tv_type_lanes((*result)->type) > WARP;
    return is_large;
}

static bool reduces(const ThreadSurvey *survey, const TvOp *op) {
    (void)survey;
    return op->code == TV_OP_REDUCE;
}

/* Its result stays with the warps that had the operand. */
static bool turns(const ThreadSurvey *survey, const TvOp *op) {
    return (reduces(survey, op) || op->code == TV_OP_PERMUTE) && spans_warps(op);
}

/* Its result keeps its layout, and hands it on to any larger tile that is made of it. */
static bool pins(const ThreadSurvey *survey, const TvOp *op) {
    return (tv_op_is_access(op) && tv_writes(op)) || tv_has_mark(survey->source, op, TV_MARK_ATOMIC) ||
           tv_has_mark(survey->source, op, TV_MARK_REORDERS);
}

/* Its result may have any layout. */
static bool rearranges(const ThreadSurvey *survey, const TvOp *op) {
    if (tv_has_mark(survey->source, op, TV_MARK_DESCRIPTOR))
        return true;
    TV_EACH (operand, op->operands)
        if ((op->code == TV_OP_BROADCAST || op->code == TV_OP_CAT) && survey->is_pinned[(*operand)->id])
            return true;
    switch (op->code) {
    case TV_OP_OPAQUE: return !tv_has_mark(survey->source, op, TV_MARK_ELEMENTWISE);
    case TV_OP_RESHAPE: return tv_has_mark(survey->source, op, TV_MARK_RESHAPE) && spans_warps(op);
    case TV_OP_ARBITRARY: return tv_has_mark(survey->source, op, TV_MARK_REORDERS) && spans_warps(op);
    case TV_OP_MMAF:
    case TV_OP_MMAI:
    case TV_OP_CAT:
    case TV_OP_EXTRACT: return spans_warps(op);
    default:
        return tv_op_is_access(op) && tv_writes(op) && spans_warps(op) &&
               tv_direction_of(survey->layouts, op->roles.target) != TV_ALONG_ROWS;
    }
}

/* Every thread branches, asserts and loads for itself, while only one copy of a lane is written. */
static bool all_copies_act(Use use) {
    TvOpcode code = use.op->code;
    return code == TV_OP_IF || code == TV_OP_ASSERT || code == TV_OP_MMAF || code == TV_OP_MMAI ||
           (code == TV_OP_FOR && use.position < tv_first_initial(use.op)) ||
           (code == TV_OP_LOAD_PTR_TKO && use.position < 2);
}

/* Which copies of a load's lanes are used. */
typedef enum { THE_STORED_COPY, ONE_COPY, PERHAPS_SEVERAL_COPIES, SEVERAL_COPIES } Copies;

/* The layouts in which a load's lanes are wanted. In the usual one, thread i has lane i. */
enum { USUAL = 1, OTHER = 2, UNSURE = 4 };

static unsigned layout_of_access(const ThreadSurvey *survey, const TvOp *access) {
    if (tv_has_mark(survey->source, access, TV_MARK_DESCRIPTOR))
        return UNSURE;
    TvDirection direction = tv_direction_of(survey->layouts, access->roles.target);
    bool is_one_warp = tv_type_lanes(access->roles.target->type) <= WARP;
    return is_one_warp || direction == TV_ALONG_ROWS ? USUAL : direction == TV_ALONG_COLUMNS ? OTHER : UNSURE;
}

static unsigned layout_of_value(const ThreadSurvey *survey, const TvValue *value) {
    if (tv_type_lanes(value->type) == 1)
        return USUAL;
    return survey->is_rearranged[value->id] ? UNSURE : survey->is_turned[value->id] ? OTHER : USUAL;
}

static unsigned layout_of_write(const ThreadSurvey *survey, const TvOp *write, const TvValue *operand) {
    unsigned own = layout_of_access(survey, write), given = layout_of_value(survey, operand);
    return own == USUAL ? given : given == USUAL ? own : UNSURE;
}

/* Choice 7. Triton loads a small tile once for each layout that it is wanted in. One write waits for all that
 * it takes, but of two, one may be done before the other's copy is loaded. */
static Copies copies_used(ThreadSurvey *survey, const TvOp *load) {
    const TvValue *loaded = tv_result(load, 0);
    int64_t lanes = tv_type_lanes(loaded->type);
    const TvOp *write = NULL;
    bool has_two_writes = false;
    unsigned on_the_way = layout_of_access(survey, load), of_writes = 0;
    survey->walks++;
    survey->pending.count = 0;
    visit(survey, loaded);
    while (survey->pending.count) {
        const TvValue *value = survey->pending.items[--survey->pending.count];
        if (tv_type_lanes(value->type) > lanes)
            return SEVERAL_COPIES;
        on_the_way |= layout_of_value(survey, value);
        TV_EACH (use, survey->uses[value->id]) {
            if (all_copies_act(*use) || ++survey->steps > MAX_STEPS)
                return SEVERAL_COPIES;
            on_the_way |= tv_is_fold(use->op) && lanes > WARP ? UNSURE : 0;
            if (tv_op_is_access(use->op) && tv_writes(use->op)) {
                has_two_writes |= write && write != use->op;
                write = use->op;
                of_writes |= layout_of_write(survey, write, value);
            }
            follow(survey, *use);
        }
    }
    if ((on_the_way | of_writes) == USUAL)
        return THE_STORED_COPY;
    if (!has_two_writes)
        return ONE_COPY;
    bool differ = (of_writes & USUAL) && (of_writes & OTHER) && !(on_the_way & UNSURE);
    return differ ? SEVERAL_COPIES : PERHAPS_SEVERAL_COPIES;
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
    Copies copies = lanes < count ? copies_used(survey, load) : THE_STORED_COPY;
    bool is_shared = copies >= PERHAPS_SEVERAL_COPIES;
    survey->steps += survey->source->function->ops.count;
    threads->is_like_store = copies == THE_STORED_COPY && has_own_barriers(survey) &&
                             survey->steps < MAX_STEPS &&
                             tv_keeps_layout(survey->layouts, load->roles.target, warps ? count : WARP);
    threads->has_live_copies = copies == SEVERAL_COPIES && !is_one_warp;
    threads->may_use_copies = copies == PERHAPS_SEVERAL_COPIES && !is_one_warp;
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

/* Choice 4. Each warp may hold the whole of a vector that is left of a larger tile's reduction. */
static bool crosses_warps(const ThreadSurvey *survey, const TvOp *reduce) {
    bool is_live = false, is_slice = false;
    TV_EACH (operand, reduce->operands)
        is_slice |= survey->is_slice[(*operand)->id];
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
                           .uses = TV_NEW_ARRAY(arena, Uses, function->value_count),
                           .visitor = TV_NEW_ARRAY(arena, size_t, function->value_count)};
    TV_EACH (op, function->ops)
        for (size_t i = 0; i < (*op)->operands.count; i++)
            TV_PUSH(arena, survey.uses[tv_operand(*op, i)->id], (Use){*op, i});
    survey.is_slice = tiles_from(&survey, reduces);
    survey.is_turned = tiles_from(&survey, turns);
    survey.is_pinned = tiles_from(&survey, pins);
    survey.is_rearranged = tiles_from(&survey, rearranges);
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
        const bool *stays = tv_find_fixed_ops(arena, function);
        TV_EACH (op, function->ops)
            if ((*op)->code == TV_OP_REDUCE)
                survey.threads[(*op)->index].barrier_after =
                    stays[(*op)->index] && crosses_warps(&survey, *op);
    }
    find_pipelines(&survey, function->body);
    return survey.threads;
}
