/* What the two files that call Z3, smt.c and bits.c, share. */
#ifndef TV_ENCODER_CHECK_Z3_STATE_H
#define TV_ENCODER_CHECK_Z3_STATE_H

#include <z3.h>

#include "encoder/check/smt.h"

/* Starts Z3 if need be. */
Z3_context tv_z3_context(TvSmt *smt);
Z3_symbol tv_z3_new_name(TvSmt *smt);

uint64_t tv_z3_work_left(const TvSmt *smt);

/* Charges the work of the solver's last check. */
void tv_z3_count_work(TvSmt *smt, Z3_solver solver);

#endif
