#include "encoder/search/annotations.h"

#include "encoder/semantics/encoding.h"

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

TvTerms tv_guess_annotations(TvEncoding *encoding, const TvOp *access) {
    TvTerms variables = tv_instance_of(encoding, access), hint = {0};
    tv_terms_append(encoding->arena, &variables, tv_any_lane(encoding, access->roles.target->type));
    for (size_t index = 0; index < access->index; index++) {
        const TvOp *op = encoding->problem->entry->ops.items[index];
        TV_EACH (lane, encoding->ops[index].annotated_lanes)
            if (lane->count && tv_dominates(op, access) &&
                is_lane_of(*lane, tv_result(op, 0)->type, variables)) {
                TV_PUSH(encoding->arena, hint, tv_constant(encoding, index));
                tv_terms_append(encoding->arena, &hint, *lane);
            }
    }
    return hint;
}
