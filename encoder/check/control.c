#include "encoder/check/control.h"

#include "encoder/check/invariant.h"
#include "encoder/check/resolve.h"
#include "encoder/search/simplify.h"
#include "encoder/semantics/defaults.h"
#include "encoder/semantics/integer.h"
#include "encoder/semantics/loop.h"
#include "encoder/semantics/value.h"

static TvContext *assuming(TvEncoding *encoding, TvContext *context, TvTerm formula) {
    return tv_assuming(context, tv_resolve(encoding, formula));
}

TvContext *tv_plain_context(TvEncoding *encoding, const TvOp *op) {
    return assuming(encoding, encoding->launch, tv_reached(encoding, op));
}

bool tv_has_annotations(TvEncoding *encoding) {
    TV_EACH (op, encoding->problem->entry->ops) {
        if (!tv_is_annotated(*op) || tv_is_launch_fact(encoding, *op) || tv_is_in_reduction(*op))
            continue;
        TvTerm annotation = tv_resolve(
            encoding, tv_annotation_at(encoding, *op, tv_any_lane(encoding, tv_result(*op, 0)->type)));
        if (!tv_is_true(annotation) &&
            !tv_is_true(tv_simplify_quickly(tv_context_at(encoding, *op), annotation)))
            return true;
    }
    return false;
}

TvContext *tv_after_annotation(TvEncoding *encoding, TvContext *context, const TvOp *op, TvTerms lane) {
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

static bool is_lane_of(TvTerms lane, const TvType *type, TvTerms variables) {
    for (size_t axis = 0; axis < lane.count; axis++) {
        TvTerms used = tv_variables_in(lane.items[axis], TV_INSTANCE_ROLES | TV_ROLE_BOUND);
        TV_EACH (variable, used)
            if (!tv_terms_contain(variables, *variable))
                return false;
        if (!tv_range_within(lane.items[axis]->range, (TvRange){0, type->shape[axis] - 1}))
            return false;
    }
    return true;
}

TvContext *tv_after_lane_annotations(TvEncoding *encoding, TvContext *context, const TvOp *access,
                                     TvTerms lane) {
    TvTerms variables = tv_instance_of(encoding, access);
    tv_terms_append(encoding->arena, &variables, lane);
    for (size_t index = 0; index < access->index; index++) {
        const TvOp *op = encoding->problem->entry->ops.items[index];
        for (size_t i = 0; i < encoding->ops[index].annotated_lanes.count && tv_dominates(op, access); i++) {
            TvTerms annotated = encoding->ops[index].annotated_lanes.items[i];
            if (annotated.count && is_lane_of(annotated, tv_result(op, 0)->type, variables))
                context = tv_after_annotation(encoding, context, op, annotated);
        }
    }
    return context;
}

static TvContext *context_inside(TvEncoding *encoding, const TvRegion *region) {
    const TvOp *owner = region->owner;
    TvContext *context = assuming(encoding, owner ? tv_context_at(encoding, owner) : encoding->launch,
                                  tv_enters(encoding, region));
    return owner && tv_is_loop(owner) ? tv_assuming(context, tv_invariant(encoding, tv_loop(encoding, owner)))
                                      : context;
}

static TvContext *context_after(TvEncoding *encoding, TvContext *context, const TvOp *op) {
    if (encoding->options.uses_annotations && tv_is_annotated(op) && tv_result(op, 0)->type->rank == 0)
        return tv_after_annotation(encoding, context, op, TV_SCALAR_LANE);
    if (tv_is_loop(op) && tv_carries_integers(op)) {
        TvLoop *loop = tv_loop(encoding, op);
        TvTerm end = loop->trips ? tv_resolve(encoding, loop->trips) : loop->last_iteration;
        context = tv_assuming(context, tv_replace(tv_invariant(encoding, loop), loop->iteration, end));
    }
    return op->regions.count ? assuming(encoding, context, tv_goes_past(encoding, op)) : context;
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
