/* Telling `tileverify capture` what a program launches. No failure here reaches the program. */
#ifndef TV_SHIMS_RECORDING_H
#define TV_SHIMS_RECORDING_H

#include "shims/connection.h"

/* As the program gives it to the driver. */
typedef struct {
    Handle function;
    unsigned grid[3];
    bool has_threads; /* more than one in a block */
    void **parameters, **extra;
    bool is_dependent; /* it may start while the previous kernel of its stream runs */
} Launch;

typedef struct {
    const TvPlan *plan; /* NULL where the launch is not one to record */
    Bytes raw;          /* a TvRawLaunch with no spans */
} Record;

/* The caller frees its bytes. */
Record start_record(const Launch *launch);

/* Whether memory holds now what it will hold when the launch runs. */
typedef bool SpanFilter(const void *context, TvSpan span);

/* Reads the contents that capture wants, and tells it. `is_ready` may be NULL for all of them. */
void send_record(const Record *record, TvRoute route, Handle stream, SpanFilter *is_ready,
                 const void *context);

/* Tells capture of a copy, or with no `from` of a fill. */
void note_copy(Handle to, Handle from, size_t bytes, Handle stream);

/* Tells where a launch in a graph stands among all that is outside the graph. */
void send_place(const Record *record, TvRawOrder order);

/* Before the launch, since it may change the contents. */
void note_launch(const Launch *launch, Handle stream);

#endif
