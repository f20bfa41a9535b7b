/* How an entry's slots make up its parameters. */
#ifndef TV_CLI_CAPTURE_LAYOUT_H
#define TV_CLI_CAPTURE_LAYOUT_H

#include "model/problem.h"
#include "report/json.h"
#include "shims/protocol.h"

typedef struct {
    const char *heading;  /* the start of a contract: `kernel` and `params` */
    const char *identity; /* the function and its specialisation, which an edit of its body leaves alone */
    const char *compiler; /* the heading's line that says so, for TTIR; else NULL */
    const TvProblem *problem;
} TvLayout;

static inline const char *tv_dump_extension(const TvLayout *layout) {
    return layout->compiler ? ".ttir" : ".tileirbc";
}

/* `about` is what a Python hook says of the entry. Where it is NULL, the layout is a guess. */
bool tv_find_layout(TvArena *arena, const TvModule *module, const TvFunction *entry, const json_t *about,
                    TvLayout *layout, TvError *error);

/* What the recorder is to read at each launch. */
TvSlotPlan tv_plan_slot(const TvFunction *entry, size_t slot);

#endif
