/* What cuTile Python spells out in an entry's name: `<function>_K<convention>_<parameter>_<parameter>...` */
#ifndef TV_READER_CONTRACT_ENTRY_NAME_H
#define TV_READER_CONTRACT_ENTRY_NAME_H

#include "model/problem.h"

/* A parameter of the Python function, or a member of one that is a tuple or dataclass. */
typedef struct {
    size_t owner;     /* which of the function's parameters */
    const char *path; /* within the owner: "[1][0]", or "" */

    bool is_constant;
    TvNamedConstant constant;

    TvParam param;
    bool has_scalar; /* its type is one that Tile IR has */
    TV_LIST(int64_t) alias_groups;
} TvLeaf;

typedef TV_LIST(TvLeaf) TvLeaves;

typedef struct {
    const char *start;
    size_t length;
} TvNamePart;

/* The name without the signature of cuTile Python, the `_entry` of cuTile Rust or the mangling of C++. */
TvNamePart tv_find_function_name(const char *entry_name);

/* Likewise, but C++ keeps its namespaces and template arguments, and an overload its parameters. */
const char *tv_function_name(TvArena *arena, const TvFunction *entry);

/* False unless the name is cuTile Python's and describes exactly the entry's slots. */
bool tv_read_entry_name(TvArena *arena, const TvFunction *entry, TvLeaves *leaves);

/* Whether the entry's slots from `param->slot` on have the types that a parameter of its kind and rank needs.
 * If they do, the parameter takes its types from them, except for those that a list keeps in memory. */
bool tv_fit_slots(const TvFunction *entry, TvParam *param);

#endif
