/* Instances for queries that the checker does not follow. */
#ifndef TV_ENCODER_SEARCH_INSTANCES_H
#define TV_ENCODER_SEARCH_INSTANCES_H

#include "encoder/check/instance.h"

/* An arbitrary one whose variables nothing else has. */
static inline TvInstance tv_new_instance(TvEncoding *encoding, TvAccess *access) {
    return tv_instance_on_side(encoding, access, ++encoding->logic->side_count, (TvTerms){0});
}

/* Likewise, but in the block of `other`. */
static inline TvInstance tv_new_instance_in_block(TvEncoding *encoding, TvAccess *access,
                                                  const TvInstance *other) {
    return tv_instance_on_side(encoding, access, ++encoding->logic->side_count, tv_block_of(other));
}

#endif
