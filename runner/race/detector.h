/* Tracks happens-before through one run, as model/ defines it, and notes each race as its second access runs.
 */
#ifndef TV_RUNNER_RACE_DETECTOR_H
#define TV_RUNNER_RACE_DETECTOR_H

#include "model/replay.h"
#include "runner/cpu/machine.h"

typedef struct TvSortedStripe TvSortedStripe;

/* One execution of an access. Its lanes are one event, except that a release has one for each lane, because
 * whoever sees one lane learns nothing of the others. */
typedef struct {
    const TvOp *op;
    TvBlock block;
    int64_t ordinal;
    TvCoordinates iterations;
    uint32_t first_event;
    bool has_lane_events;
    TvHistory before, after;          /* its input token and its result token */
    const TvAtomicRead *observations; /* its block's, when it began */

    TvStripes stripes;
    const TvSortedStripe *sorted; /* by address, once a lane order has needed that */
    const int64_t *origin;        /* a view's: the coordinates of its first lane, by tile axis */
    const uint64_t *values;       /* by lane, where they are kept */
    size_t step;                  /* its place among the recorded steps, counted from 1; or 0 */
} TvExecution;

static inline uint32_t tv_lane_event(const TvExecution *instance, uint32_t lane) {
    return instance->first_event + (instance->has_lane_events ? lane : 0);
}

typedef struct TvRelease TvRelease;
typedef struct TvReader TvReader;

/* What one lane of an access that is not weak wrote. */
struct TvMessage {
    const TvExecution *writer;
    uint32_t event;
    int64_t bit;
    TvMessage *previous;  /* NULL after a weak write, one of another width, or none */
    uint64_t overwritten; /* the value that was there */
    uint64_t identity;    /* the same in every schedule that leads to this write in the same way */
    const TvReader *readers;

    /* The releases that a read of it observes: its own and, for an update, those that the update observed. */
    TvHistory released_to_device;
    const TvRelease *releases; /* by block, where the kernel has block scope */
};

/* What a block's atomic reads saw, the latest first. Only explanations use it. */
struct TvAtomicRead {
    const TvExecution *reader;
    uint32_t event;
    const TvMessage *message; /* NULL if no atomic wrote it */
    bool is_masked;
    const TvAtomicRead *earlier;
};

/* A schedule is a TvFill, then choices. A choice that is not negative is a block's ordinal: that block takes
 * its next step. Any negative ones after it make lanes of that step read an older write than the latest. */
enum { TV_MAX_STALENESS = 15 };

static inline int64_t tv_stale_choice(uint32_t lane, int age) {
    return -((int64_t)lane * (TV_MAX_STALENESS + 1) + age);
}

/* A step is one execution of an access through which blocks can communicate. */
typedef struct {
    size_t first_choice;         /* in the trace's `choices` */
    uint64_t reads, writes;      /* one bit for each location, by its hash */
    TvCoordinates stale_choices; /* that it could have made */
} TvTraceStep;

typedef struct {
    TvCoordinates choices;
    TV_LIST(TvTraceStep) steps;
    uint64_t signature; /* of which write each access followed, whatever the order and however long a spin */
    TvMap signed_parts;
} TvTrace;

/* What the runs of one replay have found, in the caller's arena. */
typedef struct {
    TvArena *arena;
    const TvReplayRequest *request;
    TvRaces races;
    TvViolations violations;
    TvPositions positions;
    TvBlocks suspects; /* a few in which lanes were undefined */
    TvBlock last_suspect;
    bool has_open_order;
    TvMap seen;
} TvFindings;

/* What the latest access made of a cell's shadow. The next cell most likely has the same past. */
typedef struct {
    const TvShadow *from, *to;
    const TvExecution *loads[4]; /* it holds only for a lane that is ordered after these */
    size_t load_count;
} TvTransition;

struct TvDetector {
    TvFindings *findings;
    TvHistories *histories;
    size_t history_bytes;
    uint32_t events;
    TvTransition recent;
    TvHistory fenced; /* what some alias fence has waited for */

    TvCoordinates schedule;      /* that this run follows */
    TvCoordinates stale_choices; /* for the step in hand */
    TvTrace *trace;              /* NULL unless schedules are being explored */
    TvTraceStep *trace_step;     /* NULL too once the trace is full */
    bool keeps_values;
    TV_LIST(const TvExecution *) writes; /* with `keeps_values` */

    TvSteps *steps; /* NULL unless they are recorded */
    TV_LIST(const TvExecution *) stepped;
    TvMap step_counts;
};

static inline bool tv_checks(const TvMachine *machine, unsigned groups) {
    return machine->detector && machine->detector->findings->request->checks & groups;
}

/* instance.c: tokens, and the life of an instance. tv_begin_instance gives NULL where none is called for. */
void tv_pass_histories(TvThread *thread, const TvOp *op);
void tv_note_fence(TvThread *thread, TvHistory before);
TvExecution *tv_begin_instance(TvThread *thread, const TvOp *op);
void tv_end_instance(TvThread *thread, const TvOp *op, TvExecution *instance);
TvCoordinates tv_current_iterations(const TvThread *thread);
const int64_t *tv_view_origins(const TvThread *thread, const TvOp *op); /* as in TvExecution */

/* shadow.c: conflicts. tv_watch_lane takes a stripe of one lane. */
void tv_watch_stripe(TvThread *thread, const TvExecution *instance, const TvStripe *stripe);
void tv_watch_lane(TvThread *thread, const TvExecution *instance, const TvStripe *place, TvHistory before);
bool tv_are_morally_strong(const TvExecution *a, const TvExecution *b);

/* The latest write to exactly these bits, if it is a message. */
TvMessage *tv_latest_message(TvMemory *memory, const TvStripe *place, int width);
void tv_post_message(TvMemory *memory, const TvStripe *place, int width, TvMessage *message);

/* lanes.c: Triton's lane orders. Of the load's lanes that cover the bit, how many come before the first that
 * this lane of the write does not wait for; TV_ALL_ORDERED if it waits for them all. */
enum { TV_ALL_ORDERED = -1 };

bool tv_has_lane_order(const TvExecution *load, const TvExecution *write);
int tv_first_unordered_lane(TvMachine *machine, const TvExecution *load, const TvExecution *write,
                            uint32_t lane, const TvBuffer *buffer, int64_t bit);

/* message.c: what a step's lane observes and releases. */
typedef struct {
    const TvStripe *place;
    uint64_t value; /* in memory before it; replaced where it reads an older one */
    bool writes, changes;
} TvLaneAccess;

void tv_communicate(TvThread *thread, TvExecution *instance, TvLaneAccess *access);

/* finding.c: races, in people's terms. */
typedef struct {
    const TvExecution *first, *second; /* in the order in which they ran */
    const TvBuffer *buffer;
    int64_t bit;
    TvRaceKind kind;
    bool data_dependent;
    int skip; /* among the first's lanes that cover the bit */
} TvSeenConflict;

void tv_note_race(TvThread *thread, const TvSeenConflict *conflict);

/* What a finding needs to replay this run. */
void tv_copy_replay(const TvDetector *detector, TvBlocks *blocks, TvCoordinates *schedule);

/* naming.c: the array and element that a bit belongs to, for an access by this operation. */
typedef struct {
    const char *name;
    int64_t first_bit;
    const TvPlacement *placement; /* an argument's */
} TvArrayName;

TvArrayName tv_name_array(TvArena *arena, const TvMachine *machine, const TvOp *op, const TvBuffer *buffer,
                          int64_t bit);

/* The parameter that an access's pointer comes from on every path, or NULL. */
const TvPlacement *tv_source_of(const TvMachine *machine, const TvOp *op);

/* An event that names no memory, of any operation; and that of a stripe's first lane. */
TvEvent tv_describe_lane(TvArena *arena, const TvMachine *machine, const TvExecution *instance,
                         uint32_t lane);
TvEvent tv_describe_place(TvArena *arena, const TvMachine *machine, const TvExecution *instance,
                          const TvStripe *place);

/* Of the lanes that cover the bit, the one after `skip` others. */
TvEvent tv_describe_event(TvArena *arena, const TvMachine *machine, const TvExecution *instance,
                          const TvBuffer *buffer, int64_t bit, int skip);
const char *tv_block_text(TvArena *arena, TvBlock block);
TvCoordinates tv_row_major_coordinates(TvArena *arena, const int64_t *shape, int rank, int64_t position);
const char *tv_element_name(TvArena *arena, const TvEvent *event); /* `out[3, 4]`, with the quotes */
const char *tv_tuple_text(TvArena *arena, const int64_t *items, size_t count);

/* explain.c */
const char *tv_explain_race(TvArena *arena, const TvMachine *machine, const TvSeenConflict *conflict);

/* steps.c */
void tv_record_step(TvThread *thread, TvExecution *instance);
void tv_record_observation(TvDetector *detector, const TvExecution *reader, const TvMessage *message);

#endif
