/* The names of C++ kernels, as their authors write them. */
#ifndef TV_READER_DEMANGLE_H
#define TV_READER_DEMANGLE_H

#include "model/ir.h"

typedef enum {
    TV_NAME_TEMPLATE,  /* ops::fill */
    TV_NAME_INSTANCE,  /* ops::fill<float, 32> */
    TV_NAME_SIGNATURE, /* ops::fill<float, 32>(float*, int) */
} TvNameDetail;

/* NULL for a name that is not C++'s. One that would be too long to read stays mangled. */
const char *tv_demangle(TvArena *arena, const char *name, TvNameDetail detail);

/* Sets `is_overloaded`. */
void tv_mark_overloads(TvArena *arena, TvModule *module);

#endif
