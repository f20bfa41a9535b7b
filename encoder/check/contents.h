/* Which allocation an address comes from, and what lay there at launch. */
#ifndef TV_ENCODER_CHECK_CONTENTS_H
#define TV_ENCODER_CHECK_CONTENTS_H

#include "encoder/check/context.h"
#include "encoder/semantics/encoding.h"

/* The one origin that the address is an offset from, or NULL. */
TvTerm tv_origin_of(TvTerm address);

/* A choice between origins that is added into the address, or NULL. */
TvTerm tv_choice_of_origin(TvTerm address);

/* For putting a choice's branch, 1 or 2, in its place, and likewise for choices with the same condition. */
TvSubstitution tv_taking_branch(TvTerm choice, size_t branch);

static inline const TvOrigin *tv_allocation_of(TvTerm origin) {
    return origin->symbol->owner;
}

static inline bool tv_is_constant_global(TvTerm origin) {
    return origin && tv_allocation_of(origin)->constant;
}

typedef struct {
    const TvArray *array;
    const TvElement *element;
    TvTerm origin;
    bool may_wrap; /* coordinates that are right only where an offset does not wrap will do */
} TvPlaceInArray;

/* Appends coordinates. Where the result holds and they are inside the array, they name the element. */
TvTerm tv_coordinates_in(TvEncoding *encoding, TvPlaceInArray place, TvTerms *coordinates);

/* The integer of this type at the element when the launch began; `otherwise` where that has no name. */
TvTerm tv_contents_at(TvEncoding *encoding, TvElement where, TvScalar scalar, TvTerm otherwise);

#endif
