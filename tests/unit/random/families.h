/* The statements that random kernels are built around. Each waits for a token and returns its own. */
#ifndef TV_TESTS_RANDOM_FAMILIES_H
#define TV_TESTS_RANDOM_FAMILIES_H

#include "tests/unit/random/draft.h"

/* protocol.c: blocks share elements of `p`, under a protocol that is right or has a slip. */
TvOperand tv_family_locks(TvKernelDraft *draft, TvOperand token);
TvOperand tv_family_flags(TvKernelDraft *draft, TvOperand token);
TvOperand tv_family_counters(TvKernelDraft *draft, TvOperand token);
TvOperand tv_family_tickets(TvKernelDraft *draft, TvOperand token);

/* layout.c */
TvOperand tv_family_views(TvKernelDraft *draft, TvOperand token);
TvOperand tv_family_slices(TvKernelDraft *draft, TvOperand token);
TvOperand tv_family_holders(TvKernelDraft *draft, TvOperand token);

/* safety.c: these have violations where the others have races. */
TvOperand tv_family_edges(TvKernelDraft *draft, TvOperand token);
TvOperand tv_family_traps(TvKernelDraft *draft, TvOperand token);
TvOperand tv_family_promises(TvKernelDraft *draft, TvOperand token);
TvOperand tv_family_grouped(TvKernelDraft *draft, TvOperand token); /* its grid is n * m */

#endif
