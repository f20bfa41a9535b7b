/* The kernel's memory accesses, each at one arbitrary block, iteration and lane. */
#ifndef TV_ENCODER_CHECK_ACCESS_H
#define TV_ENCODER_CHECK_ACCESS_H

#include "encoder/check/contents.h"
#include "encoder/semantics/encoding.h"
#include "model/verdict.h"

/* An operation whose pointer is a choice between allocations is one access for each. One whose view index the
 * assembler may not mask is one more, for where it then strays. */
struct TvAccess {
    const TvOp *op;
    size_t number; /* in the encoding's list */
    TvTerms iterations, lane;
    TvFootprint footprint; /* resolved */
    TvTerm condition;      /* under which this is the operation's allocation */
    TvTerm origin;         /* NULL where it is not known */
    bool is_stray;
    TvAccess *family, *outline; /* see conflict.c */
    const void *member;         /* the same for two of a family that have the same values */
    size_t outlined;            /* of an outline: how many accesses have it */

    /* From tv_locate on. These are right wherever the context's facts hold, and those hold whenever the lane
     * runs. */
    TvContext *context;
    TvTerm base;          /* the origin, or 0 */
    TvTerm offset;        /* in bits from the base */
    const TvArray *array; /* or NULL; where `is_inside` holds, `coordinates` name the element */
    TvTerms coordinates;
    TvTerm is_inside;
    TvTerm stays_inside; /* see tv_stays_inside */
};

/* Why no proof can cover the operation, or NULL. */
const char *tv_obstacle_in(const TvOp *op);

/* Fills in the encoding's accesses, or `unsupported`. */
void tv_find_accesses(TvEncoding *encoding);
void tv_locate(TvEncoding *encoding, TvAccess *access);

/* Holds only if the lane touches nothing but elements of its own array, or its own allocation where only that
 * is known. NULL where nothing tells how far either reaches. */
TvTerm tv_stays_inside(TvEncoding *encoding, TvAccess *access);

/* Given that the operation runs, exactly when this lane of this access does. */
TvTerm tv_is_unmasked(TvEncoding *encoding, const TvAccess *access);

/* Two offsets may then be one place. Bounds go by the offset as it is, and so count a wrap as leaving. */
static inline bool tv_offset_may_wrap(const TvAccess *access) {
    return access->array && access->array->may_wrap;
}

static inline bool tv_writes(const TvAccess *access) {
    return tv_op_effect(access->op->code) != TV_EFFECT_READ;
}

static inline bool tv_is_weak(const TvAccess *access) {
    return access->op->attributes.ordering == TV_WEAK;
}

/* Its scope takes in every block of the launch. */
static inline bool tv_is_device_wide(const TvAccess *access) {
    return !tv_is_weak(access) && access->op->attributes.scope != TV_SCOPE_BLOCK;
}

/* The arrays that may lie at an origin, or none. */
typedef TV_LIST(TvArray) TvArrays;
TvArrays tv_arrays_at(TvEncoding *encoding, TvTerm origin);

#endif
