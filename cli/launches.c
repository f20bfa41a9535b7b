#include "cli/launches.h"

#include "encoder/witness/ordinary.h"

TvLaunchList tv_launches_to_run(TvArena *arena, const TvProblem *problem) {
    if (problem->launches.count > 0)
        return (TvLaunchList){problem->launches.items, problem->launches.count, 0};
    TvLaunchList launches = tv_search_for_launches(arena, problem);
    for (int variant = (int)launches.count; variant < TV_WANTED_LAUNCHES; variant++) {
        TvLaunch launch;
        if (tv_solve_for_launch(arena, problem, variant, tv_make_runnable, &launch))
            TV_PUSH(arena, launches, launch);
    }
    return launches;
}
