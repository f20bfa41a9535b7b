/* Terms as bit-vectors, each wide enough for its whole range, so that nothing wraps unless the term says so.
 */
#ifndef TV_ENCODER_CHECK_BITS_H
#define TV_ENCODER_CHECK_BITS_H

#include "encoder/semantics/term.h"

#include <z3.h>

typedef struct {
    Z3_context z3;
    Z3_solver solver; /* is told each name's range */
    TvMap *known;
} TvBlaster;

enum { TV_MAX_WIDTH = 100 };

/* Enough for every value of the term, with a sign. */
static inline unsigned tv_width_of(TvTerm term) {
    return 1 + (unsigned)tv_bit_length(tv_max(term->range.high, -(term->range.low + 1)));
}

/* A formula, or an integer at its own width. Products and applications are mere names. No term may be too
 * wide. */
Z3_ast tv_blast(TvBlaster *blaster, TvTerm term);

#endif
