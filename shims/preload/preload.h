/* The library that `capture` has every process load, before any other is initialised. It reaches what no
 * search path does: the assembler that nvcc runs, and the CUDA runtime, which nvcc links into the program. */
#ifndef TV_SHIMS_PRELOAD_PRELOAD_H
#define TV_SHIMS_PRELOAD_PRELOAD_H

#include <stdbool.h>

#include "shims/driver.h"

/* runtime.c. What takes the place of the runtime's function, or NULL. */
AnyFunction replacement_for(const char *name);

/* patch.c. Does nothing to a program until it has Tile IR kernels, at its start or in a library that it
 * opens. */
void replace_runtime(void);
extern bool has_tile_kernels;

/* start.c. */
extern const char *capture_folder;

#endif
