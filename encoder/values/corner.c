#include "encoder/values/corner.h"

#include "encoder/check/resolve.h"
#include "encoder/semantics/encoding.h"

enum { MOST_BLOCKS = 1024, MOST_SIZE = 1 << 21 };

/* Only a `for` has a last iteration that the launch alone decides. */
static TvTerm last_iteration(TvEncoding *encoding, const TvAccess *access, TvTerm iteration) {
    for (const TvOp *op = tv_enclosing_loop(access->op); op; op = tv_enclosing_loop(op)) {
        const TvLoop *loop = tv_loop(encoding, op);
        TvTerm trips =
            op->code == TV_OP_FOR && loop->iteration == iteration ? tv_resolve(encoding, loop->trips) : NULL;
        if (trips && !(trips->roles & ~(unsigned)TV_ROLE_LAUNCH))
            return tv_maximum(tv_plus(trips, -1), tv_constant(encoding, 0));
    }
    return tv_constant(encoding, 0);
}

TvInstance tv_corner_instance(TvEncoding *encoding, TvAccess *access, unsigned corner) {
    TvTerm zero = tv_constant(encoding, 0);
    TvTerms place = {0}, lane = {0};
    TV_EACH (size, encoding->grid)
        TV_PUSH(encoding->arena, place, corner & TV_LAST_BLOCK ? tv_plus(*size, -1) : zero);
    TV_EACH (iteration, access->iterations)
        TV_PUSH(encoding->arena, place,
                corner & TV_LAST_PASS ? last_iteration(encoding, access, *iteration) : zero);
    TV_EACH (axis, access->lane)
        TV_PUSH(encoding->arena, lane,
                corner & TV_LAST_LANE ? tv_constant(encoding, (*axis)->range.high) : zero);
    return tv_instance_at(encoding, access, place, lane);
}

TvTerm tv_is_small_launch(TvEncoding *encoding) {
    TvTerm is_small = encoding->logic->truth;
    TV_EACH (size, encoding->grid)
        is_small = tv_and(is_small, tv_in_range(*size, (TvRange){1, MOST_BLOCKS}));
    for (size_t i = 0; i < encoding->problem->params.count; i++)
        TV_EACH (array, encoding->parameters[i].arrays)
            TV_EACH (size, array->shape)
                is_small = tv_and(is_small, tv_in_range(*size, (TvRange){0, MOST_SIZE}));
    return is_small;
}
