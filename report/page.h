/* A race as one HTML page, with no script and no use of the network. */
#ifndef TV_REPORT_PAGE_H
#define TV_REPORT_PAGE_H

#include "model/replay.h"
#include "report/json.h"

typedef struct {
    const TvProblem *problem;
    const TvRace *race;
    TvSteps steps; /* of its replay */
} TvScene;

/* `described` is the race as its record has it. */
const char *tv_race_page(TvArena *arena, const TvScene *scene, const json_t *described);

/* The page's two pictures, in SVG. */
void tv_draw_footprints(TvText *html, const TvScene *scene);
void tv_draw_timelines(TvText *html, const TvScene *scene);

bool tv_step_is_in_block(const TvStep *step, const TvEvent *event);
bool tv_step_has_event(const TvStep *step, const TvEvent *event);

#endif
