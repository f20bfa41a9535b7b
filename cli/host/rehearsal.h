/* Runs a wrapper's launches in turn on the interpreter, with different contents in the memory that must not
 * matter: scratch arrays that start empty, and the gaps of a strided tensor. It is a search at a few sizes.
 */
#ifndef TV_CLI_HOST_REHEARSAL_H
#define TV_CLI_HOST_REHEARSAL_H

#include "cli/capture/filling.h"
#include "model/storage.h"

/* `wrapper` is as rehearsals.py writes it. Each fault is appended to `holes` once, as an entry of a
 * contract's `host` with the `identity` of the kernel to blame. Where the search gave up, `lapses` gets the
 * `wrapper`, the kernel `function`, a `text` for the verdict to list, and the memory's `uses`. */
void tv_rehearse(const TvCatch *catch, const json_t *wrapper, json_t *holes, json_t *lapses);

/* One launch of such a call. NULL if this specialisation cannot serve it. */
const TvStorage *tv_lay_out_step(TvArena *arena, const TvProblem *problem, const json_t *step);

/* Whether such a launch writes all of an array. Like a rehearsal, it is cached. */
TvFilling tv_filling_at_step(const TvCaughtKernel *kernel, size_t param, const json_t *step);

#endif
