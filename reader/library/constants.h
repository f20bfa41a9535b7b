/* A call's compile-time arguments, which the IR keeps as text. */
#ifndef TV_READER_LIBRARY_CONSTANTS_H
#define TV_READER_LIBRARY_CONSTANTS_H

#include "model/ir.h"

typedef struct {
    enum { TV_CONST_INTEGER, TV_CONST_STRING, TV_CONST_TYPE } kind;
    int64_t integer;
    const char *string;
    TvScalar type;
} TvConstArgument;

typedef TV_LIST(TvConstArgument) TvConstArguments;

/* False at one of another kind, with those before it in the list. */
bool tv_const_arguments(TvArena *arena, const TvOp *call, TvConstArguments *arguments);

#endif
