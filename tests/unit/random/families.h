/* The statements that random kernels are built around. Each waits for a token and returns its own. */
#ifndef TV_TESTS_RANDOM_FAMILIES_H
#define TV_TESTS_RANDOM_FAMILIES_H

#include "tests/unit/random/draft.h"

/* protocol.c: blocks share elements of `p`, under a protocol that is right or has a slip. */
TvOperand tv_family_locks(TvDraft *draft, TvOperand token);
TvOperand tv_family_flags(TvDraft *draft, TvOperand token);
TvOperand tv_family_counters(TvDraft *draft, TvOperand token);
TvOperand tv_family_tickets(TvDraft *draft, TvOperand token);

/* layout.c */
TvOperand tv_family_views(TvDraft *draft, TvOperand token);
TvOperand tv_family_slices(TvDraft *draft, TvOperand token);
TvOperand tv_family_holders(TvDraft *draft, TvOperand token);

/* safety.c: these have violations where the others have races. */
TvOperand tv_family_edges(TvDraft *draft, TvOperand token);
TvOperand tv_family_traps(TvDraft *draft, TvOperand token);
TvOperand tv_family_promises(TvDraft *draft, TvOperand token);
TvOperand tv_family_grouped(TvDraft *draft, TvOperand token); /* its grid is n * m */

#endif
