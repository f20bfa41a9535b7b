/* Which of the driver's handles stand for Tile IR. */
#ifndef TV_SHIMS_MODULES_H
#define TV_SHIMS_MODULES_H

#include "shims/connection.h"

void note_module(Handle module, const void *image);
void note_module_file(Handle module, const char *path);

/* `name` is NULL where the driver does not tell it. */
void note_function(Handle function, Handle module, const char *name);

/* The driver has several handles for one module or function, and leads from a function to its module. */
void note_alias(Handle alias, Handle original);

/* For a function that is about to be launched. NULL for other code, and for Tile IR that cannot be recorded,
 * which is a fault. A Tile IR kernel is launched with blocks of one thread. */
const TvPlan *plan_of(Handle function, bool has_threads);

/* On this thread, under the Python hooks, which have recorded the launch. */
bool triton_is_launching(void);

#endif
