/* Values that the interpreter cannot know: a library function's, and what other GPUs add to. No finding may
 * rest on one, so a run leaves out whatever they steer. */
#ifndef TV_RUNNER_CPU_UNKNOWN_H
#define TV_RUNNER_CPU_UNKNOWN_H

#include "runner/cpu/machine.h"

/* Fills in every `unknown` of the plan, and what it says of unstated calls. */
void tv_find_unknowns(const TvFunction *entry, TvRunPlan *plan);

/* Halts the machine for want of that operation's value. */
void tv_halt_at_unknown(TvMachine *machine, const TvOp *source);

/* Passes over an access, branch or loop that an unknown value steers. False where the block cannot go on, and
 * what it has done so far is all that the run can show of it. */
bool tv_skip(TvThread *thread, const TvOp *op);

/* In a run for values alone, for the access in hand: marks what it leaves unknown, and halts if it needs
 * that.
 */
void tv_track_unknown_memory(TvMachine *machine, const TvOp *op);

/* Whether library code may order an execution of one access before that of the other in another block. */
bool tv_call_may_order(const TvRunPlan *plan, const TvOp *a, const TvOp *b);

#endif
