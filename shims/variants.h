/* The recorder's functions, for a program that asks the driver for one by name and version. */
#ifndef TV_SHIMS_VARIANTS_H
#define TV_SHIMS_VARIANTS_H

#include <stdbool.h>

#include "shims/driver.h"

typedef struct {
    const char *name, *symbol;
    AnyFunction function;
    int since; /* the first CUDA version in which `name` means this symbol */
    bool is_per_thread;
} Variant;

/* Those of streams.c. One with no name ends them. */
extern const Variant stream_variants[];

#endif
