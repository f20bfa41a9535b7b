/* What the recorder, inside the user's program, says to `tileverify capture`. Each request has a connection
 * of its own, so threads and forks need no care. Both ends come from one build, so the format has no version.
 */
#ifndef TV_SHIMS_PROTOCOL_H
#define TV_SHIMS_PROTOCOL_H

#include <stdbool.h>
#include <stdint.h>

/* In the environment: a private folder with the socket. */
#define TV_CAPTURE_FOLDER "TILEVERIFY_CAPTURE"
#define TV_CAPTURE_SOCKET "socket"

/* In the environment, for --no-gpu: the architecture to pose as, such as "sm_90". */
#define TV_CAPTURE_NO_GPU "TILEVERIFY_NO_GPU"

/* The recorder's name for the library behind it: the real driver, or the stand-in. */
#define TV_NEXT_DRIVER "libtileverify-driver.so"

#define TV_BYTECODE_MAGIC "\x7FTileIR"

typedef enum {
    TV_ASK_MODULE,  /* a cubin or bytecode follows; the answer is a uint32_t, and there is none for other code
                     */
    TV_ASK_PLAN,    /* about a module; an entry's name follows; the answer, if any, is a TvPlan */
    TV_TELL_LAUNCH, /* of a plan's kernel; a TvRawLaunch follows, and then the bytes copied for each slot */
} TvRequestKind;

typedef struct {
    uint32_t kind, subject;
} TvRequest;

/* An array's sizes and then its strides follow its pointer; a list's length follows its pointer. */
typedef struct {
    uint32_t bytes;
    uint32_t element_bytes; /* of an array or list whose contents are wanted; else 0 */
    uint32_t rank;
    bool is_list;
    bool wants_allocation; /* a pointer that comes without a size */
} TvSlotPlan;

typedef struct {
    uint32_t kernel, slot_count;
    TvSlotPlan slots[];
} TvPlan;

/* The longest span of an array, or list, whose contents are copied. */
enum { TV_MAX_COPIED_ELEMENTS = 1 << 14 };

typedef struct {
    uint64_t bits;
    uint64_t allocation_end; /* or 0 */
    uint64_t copied_bytes;
} TvRawSlot;

typedef struct {
    uint64_t grid[3];
    TvRawSlot slots[];
} TvRawLaunch;

#endif
