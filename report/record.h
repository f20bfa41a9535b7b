/* A record is one kernel's verdict as a JSON object: what a worker sends, the cache keeps, `--format json`
 * prints and every other format is drawn from. docs/commands.md lists its keys. */
#ifndef TV_REPORT_RECORD_H
#define TV_REPORT_RECORD_H

#include "model/verdict.h"
#include "report/json.h"

/* These are the exit statuses. */
typedef enum {
    TV_STATUS_PASS,
    TV_STATUS_RACE,
    TV_STATUS_ERROR,
    TV_STATUS_UNKNOWN,
    TV_STATUS_MISMATCH,
    TV_STATUS_NO_GPU,
} TvStatus;

/* The keys of a record's `doubts`, which counts what is undecided. */
#define TV_DOUBT_PAIRS "pairs"
#define TV_DOUBT_UNCONFIRMED "unconfirmed"
#define TV_DOUBT_BOUNDS "bounds"
#define TV_DOUBT_UNFINISHED "unfinished"
#define TV_DOUBT_UNSUPPORTED "unsupported"
#define TV_DOUBT_OTHER "other"

/* The kind of a warning that an excuse would cover a new finding too. */
#define TV_WARNING_UNCOUNTED "uncounted"

/* The one that a run with both ends with. */
TvStatus tv_worse_status(TvStatus a, TvStatus b);

json_t *tv_record_verdict(TvArena *arena, const TvProblem *problem, const TvVerdict *verdict);

/* For a kernel that the prover never judged. Its names are "" where the dump could not be read. */
json_t *tv_record_failure(const char *file, const char *kernel, const char *function, TvOutcome outcome,
                          const char *reason);

json_t *tv_record_race(TvArena *arena, const TvProblem *problem, const TvRace *race);
json_t *tv_record_violation(TvArena *arena, const TvProblem *problem, const TvViolation *violation);

void tv_record_doubt(json_t *record, const char *cause, size_t count);

/* `line` may be 0. */
void tv_record_warn(json_t *record, const char *kind, const char *text, const char *file, int line);

TvOutcome tv_record_outcome(const json_t *record);

/* Race-free, or all is proved but the races that its contract accepts. */
bool tv_record_is_proved(const json_t *record);

/* A finding is a race or a violation. */
bool tv_record_has_findings(const json_t *record);
size_t tv_finding_count(const json_t *record);
json_t *tv_finding_at(const json_t *record, size_t index); /* the races come first */
bool tv_is_violation(const json_t *finding);

/* An unwritten element and a refused grid are the fault of no one block or lane. */
bool tv_violation_has_lane(const json_t *violation);

/* `break` does not leave this loop. */
#define TV_EACH_FINDING(item, record)                                                                        \
    for (size_t item##_index = 0; item##_index < tv_finding_count(record); item##_index++)                   \
        for (json_t *item = tv_finding_at(record, item##_index); item; item = NULL)

/* Whether some pair of accesses is neither proved nor shown to race. */
bool tv_record_is_undecided(const json_t *record);

/* Accepted by the contract, or known to the baseline. */
bool tv_finding_is_excused(const json_t *finding);

TvStatus tv_record_status(const json_t *record);

#endif
