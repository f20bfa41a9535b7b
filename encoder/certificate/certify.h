/* Makes a certificate by checking each theorem again, and writing down what the checker asks the log for. */
#ifndef TV_ENCODER_CERTIFICATE_CERTIFY_H
#define TV_ENCODER_CERTIFICATE_CERTIFY_H

#include "encoder/check/theorem.h"

/* For a verdict that passes, from a ledger whose encodings have logs. Fills in the proof's `certificate` or
 * `uncertified`, and changes nothing else. */
void tv_certify(TvArena *arena, const TvLedger *ledger, const TvProblem *problem, TvVerdict *verdict);

#endif
