#include "encoder/check/control.h"

bool tv_is_scalar_integer(const TvValue *value) {
    return tv_type_is_integer(value->type) && tv_type_lanes(value->type) == 1 && tv_width(value) > 1;
}

static bool carries_integers(const TvOp *loop) {
    for (size_t i = 0; i < tv_carried_count(loop); i++)
        if (tv_is_scalar_integer(tv_carried_argument(loop, i)))
            return true;
    return false;
}

TvTerm tv_at_iteration(TvEncoding *encoding, const TvLoop *loop, TvTerm term, bool is_next) {
    TvSubstitution substitution = tv_substitution(encoding->logic);
    tv_bind(&substitution, loop->iteration, is_next ? tv_plus(loop->iteration, 1) : tv_constant(encoding, 0));
    for (size_t i = 0; i < tv_carried_count(loop->op); i++) {
        const TvValue *argument = tv_carried_argument(loop->op, i);
        const TvCarried *carried = tv_is_scalar_integer(argument) ? tv_carried(encoding, argument) : NULL;
        if (carried && carried->part && carried->part->kind == TV_TERM_SYMBOL && carried->part->count)
            tv_bind(&substitution, carried->part,
                    tv_resolve(encoding, is_next ? carried->next_part : carried->first_part));
    }
    return tv_substitute(&substitution, term);
}

static TvTerm invariant_in(TvEncoding *encoding, const TvLoop *loop, TvContext *before);

/* The inner loops' own invariants will rest on this loop's, so here they are found under its hypothesis. */
TvContext *tv_induction_step(TvEncoding *encoding, const TvLoop *loop, TvContext *before, TvTerm hypothesis) {
    TvContext *context =
        tv_assuming(tv_assuming_resolved(encoding, before, tv_iteration_begins(loop)), hypothesis);
    TV_EACH (op, loop->op->regions.items[0]->ops) {
        bool dominates = (*op)->code == TV_OP_LOOP;
        TV_EACH (exit, loop->continues)
            dominates = dominates && tv_dominates(*op, *exit);
        const TvLoop *inner = dominates ? tv_loop(encoding, *op) : NULL;
        if (inner)
            context = tv_assuming(context, tv_replace(invariant_in(encoding, inner, context),
                                                      inner->iteration, inner->last_iteration));
    }
    return tv_assuming_resolved(encoding, context, tv_iteration_continues(encoding, loop));
}

/* By induction. It holds at the start of each iteration, and for a `for` that finishes also at its trip
 * count. */
static TvTerm invariant_in(TvEncoding *encoding, const TvLoop *loop, TvContext *before) {
    if (!carries_integers(loop->op) || tv_is_number(loop->iteration))
        return encoding->logic->truth;
    TvTerms hint = tv_ask(encoding, (TvRequest){before, TV_HINT_INVARIANT, TV_TERMS(loop->iteration), loop});
    TvTerm invariant = tv_has_sorts(hint, "", "f") ? tv_all(encoding->logic, hint) : encoding->logic->truth;
    for (size_t i = 0; i < 2 * hint.count && !tv_is_true(invariant); i++) {
        TvContext *context = i % 2 ? tv_induction_step(encoding, loop, before, invariant) : before;
        if (!tv_entails(context,
                        tv_simplify(context, tv_at_iteration(encoding, loop, hint.items[i / 2], i % 2))))
            invariant = encoding->logic->truth;
    }
    if (loop->counter)
        return invariant;
    TvTerm continued = tv_and(invariant, tv_resolve(encoding, tv_iteration_continues(encoding, loop)));
    return tv_and(invariant, tv_or(tv_is_zero(loop->iteration),
                                   tv_replace(continued, loop->iteration, tv_plus(loop->iteration, -1))));
}

static TvTerm invariant_of(TvEncoding *encoding, TvLoop *loop) {
    if (!loop->invariant)
        loop->invariant = invariant_in(encoding, loop, tv_context_at(encoding, loop->op));
    return loop->invariant;
}

/* An annotation holds only where its operation runs. One that is not proved is listed. */
static TvContext *after_annotation(TvEncoding *encoding, TvContext *context, const TvOp *op, TvTerms lane) {
    if (tv_is_launch_fact(encoding, op))
        return context;
    TvTerm annotation = tv_simplify(context, tv_resolve(encoding, tv_annotation_at(encoding, op, lane)));
    if (tv_entails(context, annotation))
        return context;
    TvPremise *premise = tv_premise(encoding, TV_PREMISE_ANNOTATION, op->index);
    if (!premise)
        return context;
    premise->is_used = true;
    return tv_assuming(context, annotation);
}

bool tv_has_only_own_variables(TvEncoding *encoding, const TvOp *access, TvTerm term) {
    const TvTerms own =
        tv_joined(tv_instance_of(encoding, access), tv_any_lane(encoding, access->roles.target->type));
    const TvTerms variables = tv_variables_in(term, ~0U);
    TV_EACH (variable, variables)
        if (((*variable)->side || ((*variable)->roles & ~(unsigned)(TV_ROLE_LAUNCH | TV_ROLE_ORIGIN))) &&
            !tv_terms_contain(own, *variable))
            return false;
    return true;
}

/* A loop's result or a reduction would capture its own variable in a lane. */
TvContext *tv_after_lane_annotations(TvEncoding *encoding, TvContext *context, const TvOp *access) {
    const TvOps ops = encoding->problem->entry->ops;
    TvTerms hint = tv_ask(encoding, (TvRequest){context, TV_HINT_ANNOTATIONS,
                                                TV_TERMS(tv_constant(encoding, access->index)), access});
    while (hint.count && tv_has_sorts(hint, "n", "i") &&
           tv_range_within(hint.items[0]->range, (TvRange){0, access->index})) {
        const TvOp *op = ops.items[hint.items[0]->constant];
        const TvType *type = tv_is_annotated(op) && tv_dominates(op, access) ? tv_result(op, 0)->type : NULL;
        bool is_lane = type && (size_t)type->rank < hint.count;
        for (int axis = 0; is_lane && axis < type->rank; axis++)
            is_lane = tv_has_only_own_variables(encoding, access, hint.items[1 + axis]) &&
                      tv_range_within(hint.items[1 + axis]->range, (TvRange){0, type->shape[axis] - 1});
        if (!is_lane)
            break;
        context = after_annotation(encoding, context, op, (TvTerms){hint.items + 1, (size_t)type->rank, 0});
        hint = tv_after(hint, 1 + (size_t)type->rank);
    }
    return context;
}

static TvContext *context_inside(TvEncoding *encoding, const TvRegion *region) {
    const TvOp *owner = region->owner;
    TvContext *context = tv_assuming_resolved(
        encoding, owner ? tv_context_at(encoding, owner) : encoding->launch, tv_enters(encoding, region));
    return owner && tv_is_loop(owner) ? tv_assuming(context, invariant_of(encoding, tv_loop(encoding, owner)))
                                      : context;
}

static TvContext *context_after(TvEncoding *encoding, TvContext *context, const TvOp *op) {
    if (encoding->options.uses_annotations && tv_is_annotated(op) && tv_result(op, 0)->type->rank == 0)
        return after_annotation(encoding, context, op, TV_SCALAR_LANE);
    if (tv_is_loop(op) && carries_integers(op)) {
        TvLoop *loop = tv_loop(encoding, op);
        TvTerm end = loop->trips ? tv_resolve(encoding, loop->trips) : loop->last_iteration;
        context = tv_assuming(context, tv_replace(invariant_of(encoding, loop), loop->iteration, end));
    }
    return op->regions.count ? tv_assuming_resolved(encoding, context, tv_goes_past(encoding, op)) : context;
}

TvContext *tv_context_at(TvEncoding *encoding, const TvOp *op) {
    if (tv_op_state(encoding, op)->context)
        return tv_op_state(encoding, op)->context;
    const TvOp *const *ops = op->parent->ops.items;
    size_t at = 0;
    while (tv_op_state(encoding, ops[at])->context)
        at++;
    for (; !tv_op_state(encoding, op)->context; at++) {
        TvContext *context =
            at ? context_after(encoding, tv_op_state(encoding, ops[at - 1])->context, ops[at - 1])
               : context_inside(encoding, op->parent);
        tv_op_state(encoding, ops[at])->context = context;
    }
    return tv_op_state(encoding, op)->context;
}
