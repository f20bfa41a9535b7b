/* Which loads a launch's own writes may change. It reads only the text, so it holds for all blocks at once.
 */
#ifndef TV_READER_PAIR_CHANGES_H
#define TV_READER_PAIR_CHANGES_H

#include "model/problem.h"

/* By operation: whether some write of the kernel may go to the same parameter, or to one that may alias it.
 */
const bool *tv_find_changing_accesses(TvArena *arena, const TvProblem *kernel);

#endif
