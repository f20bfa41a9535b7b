#include "encoder/check/alias.h"

#include "encoder/check/control.h"
#include "model/library.h"

bool tv_may_differ_in_address(const TvEncoding *encoding, const TvAccess *a, const TvAccess *b) {
    if (tv_is_multicast(a->op) != tv_is_multicast(b->op))
        return true;
    if (a == b || (a->origin && a->origin == b->origin))
        return false;
    TV_EACH (op, encoding->problem->entry->ops)
        if ((*op)->code == TV_OP_MEMORY_FENCE_ALIAS_TKO)
            return true;
    return tv_is_multicast(a->op);
}

/* The fence's instance is the one in the same iterations as `beside`. */
static TvTerm by_fence(TvEncoding *encoding, const TvInstance *earlier, const TvOp *fence,
                       const TvInstance *later, const TvInstance *beside) {
    const TvOp *loop = tv_enclosing_loop(fence);
    if (loop && !tv_is_within(beside->access->op, loop))
        return encoding->logic->falsehood;
    const TvTerms place = {beside->place.items, tv_instance_of(encoding, fence).count, 0};
    return tv_and(
        tv_token_precedes(encoding, earlier->access->op, tv_iterations_of(earlier), fence, place),
        tv_token_precedes(encoding, fence, tv_after(place, TV_GRID_AXES), later->access->op, later->place));
}

TvTerm tv_precedes_by_fence(TvEncoding *encoding, const TvInstance *earlier, const TvInstance *later) {
    TvTerm any = encoding->logic->falsehood;
    TV_EACH (op, encoding->problem->entry->ops)
        if ((*op)->code == TV_OP_MEMORY_FENCE_ALIAS_TKO)
            any = tv_or(any, tv_or(by_fence(encoding, earlier, *op, later, earlier),
                                   by_fence(encoding, earlier, *op, later, later)));
    return any;
}
