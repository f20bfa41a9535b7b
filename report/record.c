#include "report/record.h"

#include <string.h>

#include "base/path.h"
#include "model/acceptance.h"
#include "model/host.h"
#include "report/call.h"
#include "report/launch.h"
#include "report/names.h"

TvStatus tv_worse_status(TvStatus a, TvStatus b) {
    static const int rank[] = {[TV_STATUS_PASS] = 0,  [TV_STATUS_NO_GPU] = 1,   [TV_STATUS_UNKNOWN] = 2,
                               [TV_STATUS_ERROR] = 3, [TV_STATUS_MISMATCH] = 4, [TV_STATUS_RACE] = 5};
    return rank[a] >= rank[b] ? a : b;
}

static json_t *coordinates_to_json(TvCoordinates coordinates) {
    return tv_json_new_integers(coordinates.items, coordinates.count);
}

/* cuTile Python and cuTile Rust count columns from 0, and editors from 1. */
static void add_place(json_t *object, const char *file, int line, int column) {
    bool counts_from_zero = tv_has_extension(file, (const char *[]){".py", ".rs", NULL});
    tv_json_set_text(object, "file", file);
    if (line) {
        tv_json_set_integer(object, "line", line);
        tv_json_set_integer(object, "column", (int64_t)column + counts_from_zero);
    }
}

/* cuTile Rust calls each kernel from a wrapper that it puts on the kernel's own first line. */
static void add_callers(json_t *object, const TvFunction *entry, size_t op) {
    json_t *callers = NULL;
    const TvLocation *caller = op < entry->ops.count ? entry->ops.items[op]->source.caller : NULL;
    for (; caller; caller = caller->caller) {
        if (!caller->file || (!caller->caller && strcmp(tv_extension(caller->file), ".rs") == 0 &&
                              caller->line == entry->source.line))
            continue;
        callers = callers ? callers : tv_json_add_array(object, "callers");
        add_place(tv_json_push_object(callers), caller->file, caller->line, caller->column);
    }
}

static void add_site(json_t *object, const TvProblem *problem, const TvSite *site) {
    if (!site->name && site->line) { /* a line of the wrapper */
        tv_json_set_text(object, "file", site->file);
        tv_json_set_integer(object, "line", site->line);
        return;
    }
    if (!site->name) { /* the launch as a whole */
        const TvLocation *kernel = &problem->entry->source;
        add_place(object, kernel->file ? kernel->file : problem->module->path, kernel->line, kernel->column);
        return;
    }
    tv_json_set_text(object, "op", site->name);
    tv_json_set_integer(object, "op_index", (int64_t)site->op);
    add_place(object, site->file, site->line, site->column);
    if (site->dump_line)
        tv_json_set_integer(object, "dump_line", site->dump_line);
    add_callers(object, problem->entry, site->op);
}

static json_t *event_to_json(const TvProblem *problem, const TvEvent *event) {
    json_t *object = json_object();
    add_site(object, problem, &event->site);
    if (event->effect == TV_EFFECT_READ || event->effect == TV_EFFECT_WRITE ||
        event->effect == TV_EFFECT_UPDATE) {
        tv_json_set_text(object, "effect", tv_effect_word(event->effect));
        tv_json_set_text(object, "ordering", tv_ordering_word(event->ordering));
    }
    if (event->ordering != TV_WEAK)
        tv_json_set_text(object, "scope", tv_scope_word(event->scope));
    tv_json_set(object, "block", tv_json_new_integers(event->block.id, TV_GRID_AXES));
    tv_json_set(object, "iterations", coordinates_to_json(event->iterations));
    tv_json_set(object, "lane", coordinates_to_json(event->lane));
    tv_json_set_text(object, "array", event->array);
    tv_json_set(object, "element", coordinates_to_json(event->element));
    tv_json_set_integer(object, "offset", event->offset);
    tv_json_set_text(object, "value", event->value);
    tv_json_set_text(object, "derivation", event->derivation);
    return object;
}

static void add_call(json_t *finding, TvCall call) {
    json_t *described = tv_json_add_object(finding, "call");
    tv_json_set_text(described, "summary", call.summary);
    tv_json_set_text(described, "test", call.test);
    tv_json_set_text(described, "lacks", call.lacks);
}

static void add_launch(TvArena *arena, json_t *finding, const TvProblem *problem, const TvLaunch *launch,
                       const char *culprit) {
    tv_json_set(finding, "launch", tv_launch_to_json(arena, problem, launch));
    TvCall call;
    if (tv_find_call(arena, problem, launch, culprit, &call))
        add_call(finding, call);
}

static void add_blocks(json_t *finding, TvBlocks replayed) {
    json_t *blocks = tv_json_add_array(finding, "blocks");
    TV_EACH (block, replayed)
        tv_json_push(blocks, tv_json_new_integers(block->id, TV_GRID_AXES));
}

json_t *tv_record_race(TvArena *arena, const TvProblem *problem, const TvRace *race) {
    json_t *object = json_object();
    tv_json_set_text(object, "kind", tv_race_kind_word(race->kind));
    add_launch(arena, object, problem, &race->launch, NULL);
    tv_json_set(object, "first", event_to_json(problem, &race->first));
    tv_json_set(object, "second", event_to_json(problem, &race->second));
    tv_json_set_text(object, "explanation", race->explanation);
    tv_json_set_text(object, "damage", race->damage);
    tv_json_set_text(object, "fix", race->fix);
    tv_json_set_flag(object, "data_dependent", race->data_dependent);
    tv_json_set_flag(object, "accepted", race->accepted);
    tv_json_set_text(object, "accepted_reason", race->accepted_reason);
    tv_json_set_text(object, "excess", race->excess);
    tv_json_set_flag(object, "recorded", race->is_recorded);
    add_blocks(object, race->blocks);
    return object;
}

json_t *tv_record_violation(TvArena *arena, const TvProblem *problem, const TvViolation *violation) {
    json_t *object = json_object();
    tv_json_set_text(object, "kind", tv_violation_kind_word(violation->kind));
    tv_json_set_text(object, "text", violation->text);
    if (violation->hole)
        add_call(object, (TvCall){.summary = violation->hole->call, .test = violation->hole->test});
    else
        add_launch(arena, object, problem, &violation->launch,
                   violation->kind == TV_LAUNCH_LIMIT ? "" : violation->access.array);
    tv_json_set(object, "access", event_to_json(problem, &violation->access));
    tv_json_set_text(object, "explanation", violation->explanation);
    tv_json_set_text(object, "fix", violation->fix);
    tv_json_set_flag(object, "accepted", violation->accepted);
    tv_json_set_text(object, "accepted_reason", violation->accepted_reason);
    tv_json_set_text(object, "excess", violation->excess);
    tv_json_set_flag(object, "recorded", violation->is_recorded);
    add_blocks(object, violation->blocks);
    return object;
}

static void add_warning(TvArena *arena, json_t *warnings, const TvProblem *problem,
                        const TvWarning *warning) {
    json_t *object = tv_json_push_object(warnings);
    tv_json_set_text(object, "kind", "other");
    tv_json_set_text(object, "text", warning->text);
    if (warning->has_site)
        add_site(object, problem, &warning->site);
    if (warning->has_launch)
        tv_json_set(object, "launch", tv_launch_to_json(arena, problem, &warning->launch));
}

void tv_record_warn(json_t *record, const char *kind, const char *text, const char *file, int line) {
    json_t *object = tv_json_push_object(json_object_get(record, "warnings"));
    tv_json_set_text(object, "kind", kind);
    tv_json_set_text(object, "text", text);
    tv_json_set_text(object, "file", file);
    if (line)
        tv_json_set_integer(object, "line", line);
}

void tv_record_doubt(json_t *record, const char *cause, size_t count) {
    json_t *doubts = json_object_get(record, "doubts");
    if (count)
        tv_json_set_integer(doubts ? doubts : tv_json_add_object(record, "doubts"), cause, (int64_t)count);
}

static void count_doubts(json_t *record, const TvVerdict *verdict) {
    size_t unconfirmed = 0;
    TV_EACH (assumption, verdict->assumptions)
        unconfirmed += assumption->source == TV_FROM_UNCONFIRMED;
    tv_record_doubt(record, TV_DOUBT_PAIRS, verdict->open_pairs);
    tv_record_doubt(record, TV_DOUBT_UNCONFIRMED, unconfirmed);
    /* A kernel that could not be encoded has been examined under no assumption. */
    bool was_examined = verdict->outcome != TV_UNKNOWN || verdict->assumptions.count;
    tv_record_doubt(record, was_examined ? TV_DOUBT_OTHER : TV_DOUBT_UNSUPPORTED,
                    verdict->has_other_doubt || (!verdict->open_pairs && !unconfirmed));
}

static json_t *new_record(const char *file, const char *kernel, const char *function, TvOutcome outcome) {
    json_t *record = json_object();
    tv_json_set_text(record, "file", file);
    tv_json_set_text(record, "kernel", kernel);
    tv_json_set_text(record, "function", function);
    tv_json_set_text(record, "verdict", tv_outcome_word(outcome));
    tv_json_set(record, "seconds", json_real(0));
    tv_json_add_array(record, "assumptions");
    tv_json_add_array(record, "races");
    tv_json_add_array(record, "violations");
    tv_json_add_array(record, "warnings");
    return record;
}

json_t *tv_record_failure(const char *file, const char *kernel, const char *function, TvOutcome outcome,
                          const char *reason) {
    json_t *record = new_record(file, kernel, function, outcome);
    tv_json_set_text(record, "reason", reason);
    return record;
}

static bool has_written_clause(const TvProblem *problem) {
    bool has = false;
    TV_EACH (clause, problem->requires)
        has |= clause->source == TV_FROM_CONTRACT;
    for (size_t axis = 0; axis < TV_GRID_AXES; axis++)
        has |= problem->grid[axis].expr && problem->grid[axis].source == TV_FROM_CONTRACT;
    return has;
}

/* The least certain kind of condition that the verdict uses. What `capture` writes of a kernel's arguments
 * and compiler counts as the contract's, so beside a trace only a clause is somebody's own word. */
static const char *basis_of(const TvProblem *problem, const TvVerdict *verdict) {
    bool is_stated = false;
    TV_EACH (assumption, verdict->assumptions) {
        if (assumption->source == TV_FROM_OBSERVATION || assumption->source == TV_FROM_UNCONFIRMED)
            return "observed";
        is_stated |= assumption->source == TV_FROM_CONTRACT;
    }
    if (problem->host)
        return is_stated && has_written_clause(problem) ? "written" : "traced";
    return is_stated ? "written" : "none";
}

json_t *tv_record_verdict(TvArena *arena, const TvProblem *problem, const TvVerdict *verdict) {
    TV_REQUIRE(verdict->outcome != TV_RACE || verdict->races.count > 0);
    TV_REQUIRE(verdict->outcome != TV_UNSAFE || verdict->violations.count > 0);
    json_t *record =
        new_record(problem->module->path, problem->entry->name, problem->function_name, verdict->outcome);
    tv_json_set_text(record, "source_file", problem->entry->source.file);
    tv_json_set_text(record, "contract", problem->contract_path);
    tv_json_set_text(record, "basis", basis_of(problem, verdict));
    tv_json_set_text(record, "reason", tv_open_reason(verdict));
    tv_json_set_text(record, "advice", verdict->advice);
    tv_json_set_flag(record, "bounds_assumed", verdict->bounds_assumed);
    tv_json_set_flag(record, "bounds_proved", verdict->bounds_proved);
    TV_EACH (assumption, verdict->assumptions) {
        json_t *object = tv_json_push_object(json_object_get(record, "assumptions"));
        tv_json_set_text(object, "text", assumption->text);
        tv_json_set_text(object, "source", tv_source_word(assumption->source));
        tv_json_set_flag(object, "unchecked", assumption->unchecked);
    }
    json_t *ensures = problem->ensures.count ? tv_json_add_array(record, "ensures") : NULL;
    TV_EACH (clause, problem->ensures) {
        json_t *object = tv_json_push_object(ensures);
        tv_json_set_text(object, "text", clause->text);
        tv_json_set_text(object, "source", tv_source_word(clause->source));
        tv_json_set_flag(object, "proved", verdict->ensured >> (clause - problem->ensures.items) & 1);
    }
    if (problem->host && problem->host->uncovered.count > 0) {
        json_t *uncovered = tv_json_add_array(record, "uncovered");
        TV_EACH (text, problem->host->uncovered)
            tv_json_push(uncovered, tv_json_new_text(*text));
    }
    TV_EACH (race, verdict->races)
        tv_json_push(json_object_get(record, "races"), tv_record_race(arena, problem, race));
    TV_EACH (violation, verdict->violations)
        tv_json_push(json_object_get(record, "violations"), tv_record_violation(arena, problem, violation));
    json_t *warnings = json_object_get(record, "warnings");
    TV_EACH (warning, verdict->warnings)
        add_warning(arena, warnings, problem, warning);
    if (tv_record_is_undecided(record) && !verdict->only_bounds_in_doubt)
        count_doubts(record, verdict);
    return record;
}

TvOutcome tv_record_outcome(const json_t *record) {
    static const TvOutcome outcomes[] = {TV_RACE_FREE, TV_RACE, TV_UNSAFE, TV_ERROR};
    for (size_t i = 0; i < TV_COUNT_OF(outcomes); i++)
        if (tv_json_is(record, "verdict", tv_outcome_word(outcomes[i])))
            return outcomes[i];
    return TV_UNKNOWN;
}

bool tv_record_is_proved(const json_t *record) {
    bool is_proved = tv_record_outcome(record) == TV_RACE && !tv_record_is_undecided(record);
    TV_EACH_FINDING (finding, record)
        is_proved = is_proved && !tv_is_violation(finding) && tv_json_flag(finding, "accepted");
    return is_proved || tv_record_outcome(record) == TV_RACE_FREE;
}

bool tv_record_has_findings(const json_t *record) {
    TvOutcome outcome = tv_record_outcome(record);
    return outcome == TV_RACE || outcome == TV_UNSAFE;
}

size_t tv_finding_count(const json_t *record) {
    return json_array_size(json_object_get(record, "races")) +
           json_array_size(json_object_get(record, "violations"));
}

json_t *tv_finding_at(const json_t *record, size_t index) {
    const json_t *races = json_object_get(record, "races");
    return index < json_array_size(races)
               ? json_array_get(races, index)
               : json_array_get(json_object_get(record, "violations"), index - json_array_size(races));
}

bool tv_is_violation(const json_t *finding) {
    return tv_json_has(finding, "access");
}

bool tv_violation_has_lane(const json_t *violation) {
    return tv_json_has(violation, "launch") &&
           !tv_json_is(violation, "kind", tv_violation_kind_word(TV_UNWRITTEN)) &&
           !tv_json_is(violation, "kind", tv_violation_kind_word(TV_BROKEN_ENSURES)) &&
           !tv_json_is(violation, "kind", tv_violation_kind_word(TV_LAUNCH_LIMIT));
}

bool tv_record_is_undecided(const json_t *record) {
    return tv_record_outcome(record) == TV_UNKNOWN ||
           (tv_record_has_findings(record) && tv_json_has(record, "reason"));
}

bool tv_finding_is_excused(const json_t *finding) {
    return tv_json_flag(finding, "accepted") || tv_json_flag(finding, "baselined");
}

TvStatus tv_record_status(const json_t *record) {
    if (tv_record_outcome(record) == TV_ERROR)
        return TV_STATUS_ERROR;
    TV_EACH_FINDING (finding, record)
        if (!tv_finding_is_excused(finding))
            return TV_STATUS_RACE;
    if (tv_record_is_undecided(record) && !tv_json_flag(record, "baselined"))
        return TV_STATUS_UNKNOWN;
    return (TvStatus)tv_json_integer(json_object_get(record, "gpu"), "status");
}
