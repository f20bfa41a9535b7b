/* One lane of one execution of an access, and when two such lanes touch the same memory. */
#ifndef TV_ENCODER_CHECK_INSTANCE_H
#define TV_ENCODER_CHECK_INSTANCE_H

#include "encoder/check/access.h"

typedef struct {
    TvAccess *access;
    TvTerms place; /* the block, then the iterations */
    TvTerms lane;
    TvSubstitution *renaming;
} TvInstance;

/* Each locates the access. The second is an arbitrary one, whose place begins with `shared` and whose other
 * variables are of the given side; the third has the access's own variables. */
TvInstance tv_instance_at(TvEncoding *encoding, TvAccess *access, TvTerms place, TvTerms lane);
TvInstance tv_instance_on_side(TvEncoding *encoding, TvAccess *access, int side, TvTerms shared);
static inline TvInstance tv_first_instance(TvEncoding *encoding, TvAccess *access) {
    return tv_instance_on_side(encoding, access, 0, (TvTerms){0});
}

static inline TvTerm tv_at(const TvInstance *instance, TvTerm term) {
    return tv_substitute(instance->renaming, term);
}

static inline TvTerms tv_block_of(const TvInstance *instance) {
    return (TvTerms){instance->place.items, TV_GRID_AXES, 0};
}

static inline TvTerms tv_iterations_of(const TvInstance *instance) {
    return (TvTerms){instance->place.items + TV_GRID_AXES, instance->place.count - TV_GRID_AXES, 0};
}

TvTerm tv_may_run(const TvInstance *instance);                        /* holds if the lane runs */
TvTerm tv_does_run(TvEncoding *encoding, const TvInstance *instance); /* holds only if it does */

TvTerm tv_same_instance(const TvInstance *a, const TvInstance *b);
static inline TvTerm tv_same_block(const TvInstance *a, const TvInstance *b) {
    return tv_all_equal(a->place.items[0]->logic, tv_block_of(a), tv_block_of(b));
}

/* In token.c. Given that `later` runs, these hold only if the operation of `earlier` ran, in the same block
 * and before it in token order. */
TvTerm tv_precedes(TvEncoding *encoding, const TvInstance *earlier, const TvInstance *later);
TvTerm tv_token_precedes(TvEncoding *encoding, const TvOp *earlier, TvTerms iterations, const TvOp *later,
                         TvTerms later_instance);

/* False where default 3 keeps the two apart. Needs neither to be located. */
bool tv_may_share_allocation(TvEncoding *encoding, TvAccess *a, TvAccess *b);

/* Holds if two lanes that run have a byte in common. */
TvTerm tv_overlap_of(TvEncoding *encoding, const TvInstance *a, const TvInstance *b);

/* Holds only if two lanes that run touch the very same bytes. */
TvTerm tv_same_location(const TvInstance *a, const TvInstance *b);

#endif
