/* A race or a violation as one HTML page, with no script and no use of the network. */
#ifndef TV_REPORT_PAGE_H
#define TV_REPORT_PAGE_H

#include "model/replay.h"
#include "report/json.h"

typedef struct {
    const TvProblem *problem;
    const TvRace *race;
    TvSteps steps;         /* of its replay */
    const json_t *between; /* for a race between launches, as its record has it; else NULL */
} TvScene;

/* `described` is the race as its record has it. */
const char *tv_race_page(TvArena *arena, const TvScene *scene, const json_t *described);

typedef struct {
    const TvProblem *problem;
    const TvViolation *violation;
    TvSteps steps;           /* of its replay */
    TvCoordinates positions; /* row-major and rising: the undefined lanes, or the unwritten elements */
} TvFaultScene;

const char *tv_violation_page(TvArena *arena, const TvFaultScene *scene, const json_t *described);

/* The parts that a run's page shares. `signature` tells cli/output.c what kind of file it is. */
TvText tv_start_page(TvArena *arena, const char *signature, const char *title, const char *more_style);
void tv_append_sites(TvText *html, const json_t *finding);
const char *tv_html_prose(TvArena *arena, const char *text); /* escaped; `..` within it is code */

/* The pictures, in SVG. */
void tv_draw_fault(TvText *html, const TvFaultScene *scene);
void tv_draw_footprints(TvText *html, const TvScene *scene);
void tv_draw_timelines(TvText *html, const TvScene *scene);

/* Not `given` where no argument has the name, as for a global. */
TvArgument tv_argument_named(TvArena *arena, const TvProblem *problem, const TvLaunch *launch,
                             const char *name);

/* False for an offset in a gap, or outside an array that is not empty. */
bool tv_locate_offset(const TvArgument *array, int64_t offset, int64_t coordinates[TV_MAX_RANK]);

bool tv_step_is_in_block(const TvStep *step, const TvEvent *event);
bool tv_step_has_event(const TvStep *step, const TvEvent *event);

#endif
