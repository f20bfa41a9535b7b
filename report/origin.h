/* The files that a trace or a certificate is about. */
#ifndef TV_REPORT_ORIGIN_H
#define TV_REPORT_ORIGIN_H

#include "report/json.h"

/* A file, as it was named and as seen from the folder of the trace or certificate. */
typedef struct {
    const char *path, *from_trace;
} TvTracedFile;

typedef struct TvTraceOrigin TvTraceOrigin;
struct TvTraceOrigin {
    TvTracedFile dump, contract; /* the contract's paths are NULL where there was none */
    const char *dump_digest, *contract_digest;
    size_t entry;  /* counted among the dump's entries */
    bool recorded; /* the launch is one of the contract's, which the defaults on the grid do not bind */
    const TvTraceOrigin *halves; /* where `dump` is a pair of launches, its two kernels */
};

typedef struct {
    const char *relative_key;
    bool has_contract_digest; /* a trace has none, as it holds under any contract that allows its launch */
} TvOriginFormat;

/* Only the files. Reading returns what is missing or malformed, or NULL. */
void tv_add_origin(json_t *stored, TvOriginFormat format, const TvTraceOrigin *origin);
const char *tv_read_origin(TvArena *arena, const json_t *stored, TvOriginFormat format,
                           TvTraceOrigin *origin);

#endif
