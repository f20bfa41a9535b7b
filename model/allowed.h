/* Holding a launch to a contract, where it matters whether every condition could be checked. */
#ifndef TV_MODEL_ALLOWED_H
#define TV_MODEL_ALLOWED_H

#include "model/storage.h"

/* From best to worst. */
typedef enum {
    TV_LAUNCH_ALLOWED,
    TV_LAUNCH_LACKS_CONTENTS, /* a condition is about contents that a recorded launch does not give */
    TV_LAUNCH_UNCHECKED,      /* a check gave up */
    TV_LAUNCH_REFUSED,
} TvLaunchCheck;

/* As tv_launch_is_allowed, which takes a witness only if it is allowed, and a recorded launch unless it is
 * refused. The error says why it is anything but allowed. */
TvLaunchCheck tv_check_launch(const TvProblem *problem, const TvLaunch *launch, bool recorded,
                              TvError *error);

/* What the problem allows of two different members of one allocation. */
TvAliasing tv_allowed_sharing(const TvProblem *problem, const TvPlacement *a, const TvPlacement *b);

#endif
