/* Whether a saved contract that allows all of this run's launches should still be replaced. Tests draw their
 * contents and some scalars at random, so a mere difference in the launches is no reason. */
#ifndef TV_CLI_CAPTURE_RENEWAL_H
#define TV_CLI_CAPTURE_RENEWAL_H

#include "cli/capture/catch.h"
#include "encoder/infer/infer.h"
#include "reader/draft.h"

/* How far a contract gets its kernel. */
typedef enum { TV_HAS_FINDING, TV_IS_UNDECIDED, TV_NEEDS_CONFIRMING, TV_IS_PROVED } TvStanding;

TvStanding tv_standing_of(TvArena *arena, const TvProblem *problem, const TvInferOptions *options);

/* Whether the inference gets further than the saved contract, or has a faulty launch to decide it with. */
bool tv_improves_on(const TvInference *inference, TvStanding saved);

/* Of all that inference depends on but the contents themselves. `problem` has this run's launches, and `bare`
 * is its contract. */
TvDigest tv_digest_evidence(const TvCaughtKernel *kernel, const TvDraft *bare, const TvProblem *problem,
                            const TvInferOptions *options);

/* Of all that the run says of a kernel. Empty if a launch has contents, which must be held to the contract.
 */
TvDigest tv_digest_kernel(TvArena *arena, const TvCaughtKernel *kernel);

/* The cache remembers that this evidence gave this contract, or nothing better. */
bool tv_is_up_to_date(const TvDraft *contract, const TvDigest *evidence);
void tv_note_up_to_date(const TvDraft *contract, const TvDigest *evidence);

#endif
