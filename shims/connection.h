/* The recorder's two neighbours: the driver behind it, and `tileverify capture`. */
#ifndef TV_SHIMS_CONNECTION_H
#define TV_SHIMS_CONNECTION_H

#include "shims/driver.h"
#include "shims/protocol.h"

/* A function of the driver behind the recorder, or NULL. */
AnyFunction next_function(const char *name);

#define CALL_DRIVER(name, Types, ...)                                                                        \
    (next_function(name) ? ((int(*) Types)next_function(name))(__VA_ARGS__) : NOT_SUPPORTED)

/* Whether that driver is the stub of --no-gpu. */
bool is_posing(void);

/* The caller frees them. */
typedef struct {
    char *bytes;
    size_t length;
} Bytes;

/* Returns the new part, which is zero. Running out of memory aborts. */
void *extend(Bytes *bytes, size_t more);

/* The answer may be empty. A request that gets lost is a fault. */
Bytes request(TvMessageHeader header, const void *body, size_t length);

/* Makes the capture fail. The program goes on. */
__attribute__((format(printf, 1, 2))) void report_fault(const char *format, ...);

#endif
