/* What streams, events and synchronisation order, as a clock for each stream. Where a call may or may not
 * order, it is taken to: that can hide a pair of launches, but never invents one. */
#ifndef TV_SHIMS_ORDERING_H
#define TV_SHIMS_ORDERING_H

#include "shims/connection.h"

#define PER_THREAD_STREAM ((Handle)2)

/* The place of a recorded launch. */
TvRawOrder order_launch(Handle handle, bool is_dependent, bool is_captured);

/* Anything else on the stream. It starts after all before it, which ends a chain of dependent launches. */
void order_work(Handle stream);

/* `event` is NULL for the host, which then knows that the stream's work is done. */
void order_signal(Handle stream, Handle event);

/* The stream waits for the event, or the host does. */
void order_wait(Handle stream, Handle event);
void order_host_wait(Handle event);

/* The driver says that the event, or else the stream, is done. A program may ignore that, so the first few
 * queries about a launch are answered NOT_READY and order nothing. Only one that keeps asking has waited. */
int order_query(Handle handle, Handle event);

void order_everything(void);

/* The program orders streams in some way that no clock follows. */
void doubt_order(void);

void forget_stream(Handle stream);
void forget_event(Handle handle);
void end_stream_capture(void);

#endif
