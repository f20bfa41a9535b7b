/* Puts ordinary operations in the place of each library call; see model/library.h. */
#ifndef TV_READER_LIBRARY_LOWER_H
#define TV_READER_LIBRARY_LOWER_H

#include "reader/builder.h"
#include "reader/contract/binder.h"

/* The `calls` key, and with it the problem's own copy of an entry that has calls. */
bool tv_bind_calls(const TvBinder *binder);

/* One call, on its way into that copy. */
typedef struct {
    const TvBinder *binder;
    TvBuilder *builder;
    const TvOp *call;
    TvValues operands; /* their copies, without the tokens */
} TvCallSite;

/* Adds an operation with one result, at the call's place in the source. */
TvOp *tv_emit_for_call(const TvCallSite *site, TvOpcode code, const TvType *type, TvValues operands);

/* Adds the accesses of one entry under `calls`, in a chain from `token`. Gives the chain's end, or NULL. */
const TvValue *tv_emit_footprint(const TvCallSite *site, const TvYaml *entry, const TvValue *token);

#endif
