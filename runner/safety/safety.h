/* The faults other than races that a replay can show. A run for values alone notes none. */
#ifndef TV_RUNNER_SAFETY_SAFETY_H
#define TV_RUNNER_SAFETY_SAFETY_H

#include "runner/race/detector.h"

/* violation.c */
unsigned tv_group_of(TvViolationKind kind);

/* An operation has at most one violation of a kind. */
bool tv_wants_violation(const TvMachine *machine, const TvOp *op, TvViolationKind kind);

/* The texts are copied. The result lasts until the next one is noted. */
TvViolation *tv_note_violation(const TvMachine *machine, TvViolationKind kind, TvEvent event,
                               const char *text, const char *explanation);

/* Adds to the latest violation's, as in TvReplayResult. */
void tv_note_position(const TvMachine *machine, int64_t position);

/* So many lanes of the operation in hand are undefined. Whether that matters is found out later. */
void tv_note_suspect(const TvThread *thread, const TvOp *op, uint64_t lanes);
unsigned tv_groups_of_undefined(const TvOp *op); /* in which its undefined lanes can be a violation */
void tv_add_block_once(TvArena *arena, TvBlocks *blocks, TvBlock block);

/* A lane of the operation in hand, in the findings' arena. For an access, `place` says where that lane goes,
 * and is NULL if nowhere. */
TvEvent tv_event_in_hand(const TvThread *thread, const TvOp *op, uint32_t lane, const TvStripe *place);
TvEvent tv_event_of(const TvMachine *machine, const TvExecution *instance, uint32_t lane,
                    const TvStripe *place);

/* Halts the machine. The deed follows the operation's name, as in "does not hold". */
void tv_break_promise(TvThread *thread, const TvOp *op, uint32_t lane, const char *deed);

/* bounds.c */
bool tv_holds_lane(const TvPlacement *array, int64_t bit, int width);

/* A run for values alone stands for a launch on real hardware, where nothing would contain the damage, so it
 * halts before it leaves an allocation. `buffer` is NULL for an address that belongs to none. */
void tv_halt_outside(TvThread *thread, const TvOp *op, const TvBuffer *buffer, int64_t bit);

/* Each is for the access in hand, once its footprint is known. */
void tv_check_elements(TvThread *thread, const TvOp *op);
void tv_note_lost_lane(TvThread *thread, const TvOp *op, uint32_t lane);

/* The graver come later. */
typedef enum {
    TV_INDEX_VALID,
    TV_INDEX_MASKED, /* outside the index space, and harmless */
    TV_INDEX_DROPPED,
    TV_INDEX_UNCHECKED,
    TV_INDEX_WRAPS,
    TV_INDEX_BREAKS_PROMISE,
} TvIndexFate;

/* One axis of a view access. `lane` is a gather view's place on its sparse axis. */
typedef struct {
    TvIndexFate fate;
    int axis;
    uint32_t lane;
    uint64_t size;
} TvIndexFault;

/* A run for values alone halts here, since a GPU may take the access anywhere. */
void tv_note_index_fault(TvThread *thread, const TvOp *op, const TvIndexFault *fault);

/* cause.c: why a lane of the access in hand left its array, as far as the run shows; or NULL. */
const char *tv_explain_escape(const TvThread *thread, const TvOp *op, const TvStripe *place);

/* The sum or product that wrapped on the way to that lane's address or mask, where the run follows wraps; or
 * NULL. */
const char *tv_explain_by_wrap(const TvThread *thread, const TvOp *op, uint32_t lane);

/* empty.c. The first is for the access in hand, once it is done; the second for the end of a run. */
void tv_track_empty_memory(TvThread *thread, const TvOp *op);
void tv_check_outputs(TvMachine *machine);

#endif
