#include "encoder/trial.h"

#include "encoder/bounds/check.h"
#include "encoder/bounds/record.h"
#include "encoder/describe.h"
#include "encoder/hardware/hardware.h"
#include "encoder/kernel/promise.h"
#include "encoder/logic/certificate.h"
#include "encoder/proof/accept.h"
#include "encoder/proof/assumptions.h"
#include "encoder/proof/changeable.h"
#include "encoder/proof/rules.h"
#include "encoder/proof/synchronise.h"
#include "encoder/vacuity.h"
#include "encoder/values/convince.h"
#include "encoder/values/search.h"
#include "encoder/witness/violation.h"

/* In Z3's units of work. Each phase has its own allowance, so that a hard proof leaves some for the hunt. */
enum {
    PROOF_WORK = 5000000,
    OPEN_PAIRS_WORK = 9000000,
    HUNT_WORK = 1500000,
    EXTRA_WORK = 500000,
    WORK_AFTER_RACE = 200000
};
enum { MAX_HUNTED_PAIRS = 12, MAX_SAMPLED_PAIRS = 3, FIRST_SAMPLES = 24, LAST_SAMPLES = 120 };

typedef struct {
    const TvCase *judged;
    bool *is_changeable;
    bool uses_promises, rests_on_falsehood;
    TvEncoding *encoding;
    TvObligations obligations;
    TvHunt hunt;
    TvVerdict verdict;
} Trial;

static void allow_work(const Trial *trial, uint64_t work) {
    work >>= trial->judged->options->haste;
    tv_smt_allow_work(trial->judged->smt, trial->judged->options->certify ? 10 * work : work);
}

static bool is_open(const TvPair *pair) {
    return pair->justification == TV_NOT_DISCHARGED;
}

static bool has_unaccepted_race(const TvHunt *hunt) {
    bool has_one = false;
    TV_EACH (race, hunt->races) {
        tv_mark_accepted(hunt->encoding->problem, race);
        has_one |= !race->accepted;
    }
    return has_one;
}

static bool has_unaccepted_violation(const TvHunt *hunt) {
    bool has_one = false;
    TV_EACH (violation, hunt->violations) {
        tv_mark_violation_accepted(hunt->encoding->problem, violation);
        has_one |= !violation->accepted;
    }
    return has_one;
}

/* One race fails the kernel, unless a baseline may excuse it. */
static bool is_decided_by(const Trial *trial, const TvHunt *hunt) {
    return has_unaccepted_race(hunt) && !trial->judged->options->is_exhaustive;
}

static bool is_decided(const Trial *trial) {
    return is_decided_by(trial, &trial->hunt);
}

/* Without the `bounds` checks a stray view index is searched for a race, and otherwise assumed away with the
 * other accesses out of bounds. */
static bool is_assumed_away(const Trial *trial, const TvPair *pair) {
    const TvVerifyOptions *options = trial->judged->options;
    return (pair->first->is_stray || pair->second->is_stray) && !(options->checks & TV_CHECK_BOUNDS) &&
           !options->insists_on_bounds && !options->proof_only;
}

/* An accepted race does not speak for the pair's other instances. */
static bool is_in_doubt(const Trial *trial, const TvPair *pair) {
    return is_open(pair) && !pair->is_excused && !is_assumed_away(trial, pair) &&
           !tv_has_unaccepted_race(&trial->hunt, pair);
}

static const TvPair *first_doubt(const Trial *trial) {
    TV_EACH (pair, trial->obligations.pairs)
        if (is_in_doubt(trial, *pair))
            return *pair;
    return NULL;
}

static bool has_open_pair(const Trial *trial) {
    TV_EACH (pair, trial->obligations.pairs)
        if (is_open(*pair))
            return true;
    return false;
}

static void encode(Trial *trial) {
    const TvCase *judged = trial->judged;
    TvEncodingOptions options = {judged->only_launch, trial->is_changeable, trial->uses_promises,
                                 judged->left_out,
                                 .keeps_contents = judged->options->keeps_recorded_contents};
    if (judged->options->certify) {
        options.certifier = TV_NEW(judged->arena, TvCertifier);
        options.certifier->done.arena = judged->arena;
    }
    trial->encoding = trial->hunt.encoding = tv_encode(judged->arena, judged->smt, judged->problem, options);
    tv_find_accesses(trial->encoding);
}

static bool encoding_is_wrong(Trial *trial) {
    return tv_mark_changeable_loads(trial->encoding, trial->is_changeable);
}

/* A pair that is easily shown to race is not worth a long attempt at a proof, nor is any pair after it. */
static void press_open_pairs(Trial *trial) {
    bool hunts = !trial->judged->options->proof_only && has_open_pair(trial);
    bool is_hard = tv_uses_release_and_acquire(trial->encoding);
    if (hunts && is_hard)
        tv_sample_schedules(&trial->hunt, FIRST_SAMPLES);
    int sampled = 0;
    TV_EACH (pair, trial->obligations.pairs)
        if (hunts && is_open(*pair) && (*pair)->answer == TV_UNDECIDED && !tv_has_race(&trial->hunt, *pair) &&
            sampled++ < MAX_SAMPLED_PAIRS) {
            tv_sample_launches(&trial->hunt, *pair, FIRST_SAMPLES);
            is_hard = true;
        }
    TvHunt recorded = {
        .encoding = trial->encoding, .replay = trial->hunt.replay, .checks = trial->hunt.checks};
    if (hunts && is_hard && !is_decided(trial))
        tv_replay_recorded_launches(&recorded);
    allow_work(trial,
               is_decided(trial) || is_decided_by(trial, &recorded) ? WORK_AFTER_RACE : OPEN_PAIRS_WORK);
    TV_EACH (each, trial->obligations.pairs) {
        TvPair *pair = *each;
        if (is_open(pair) && !tv_has_race(&recorded, pair) && !tv_has_race(&trial->hunt, pair))
            tv_discharge(trial->encoding, pair, TV_EFFORT_FULL);
        pair->is_excused = is_open(pair) && tv_is_excused(trial->encoding, pair);
        if (is_open(pair) && !pair->is_excused && trial->judged->options->proof_only)
            return;
    }
    tv_limit_excuses(trial->encoding, trial->obligations.pairs);
}

/* False if the encoding turned out to be wrong on the way. */
static bool prove(Trial *trial) {
    allow_work(trial, PROOF_WORK);
    encode(trial);
    if (trial->encoding->unsupported)
        return true;
    if (encoding_is_wrong(trial))
        return false;
    /* Wait loops make the paths long. */
    if (tv_uses_release_and_acquire(trial->encoding))
        allow_work(trial, 2 * (uint64_t)PROOF_WORK);
    tv_state_ticket_rule(trial->encoding);
    trial->obligations = tv_list_obligations(trial->encoding, trial->judged->options->describe_proof);
    press_open_pairs(trial);
    return !encoding_is_wrong(trial);
}

static bool needs_race(const Trial *trial) {
    return !is_decided(trial) && (first_doubt(trial) || !trial->hunt.races.count);
}

static void hunt(Trial *trial) {
    TvHunt *hunt = &trial->hunt;
    size_t hunted = 0;
    TV_EACH (pair, trial->obligations.pairs)
        if (is_open(*pair) && !tv_has_race(hunt, *pair) &&
            hunted++ < (is_decided(trial) ? MAX_SAMPLED_PAIRS : MAX_HUNTED_PAIRS)) {
            allow_work(trial, (is_decided(trial) ? WORK_AFTER_RACE : HUNT_WORK) / hunted);
            tv_hunt_pair(hunt, *pair);
            hunted -= trial->judged->options->is_exhaustive && tv_has_race(hunt, *pair);
        }
    const char *obstacle = hunt->obstacle;
    hunted = 0;
    TV_EACH (pair, trial->obligations.pairs)
        if (is_open(*pair) && !tv_has_unaccepted_race(hunt, *pair) && needs_race(trial) &&
            hunted++ < MAX_SAMPLED_PAIRS) {
            for (int fixing = 0; fixing < TV_FIXING_ATTEMPTS && needs_race(trial); fixing++) {
                allow_work(trial, EXTRA_WORK);
                tv_hunt_with_factors_fixed(hunt, *pair, fixing);
            }
            if (needs_race(trial))
                tv_sample_launches(hunt, *pair, LAST_SAMPLES);
        }
    if (needs_race(trial))
        tv_replay_recorded_launches(hunt);
    allow_work(trial, EXTRA_WORK);
    if (needs_race(trial))
        tv_replay_small_launches(hunt);
    hunt->obstacle = obstacle;
}

static void attempt(Trial *trial) {
    while (!prove(trial)) {
    }
    if (!trial->encoding->unsupported && has_open_pair(trial) && !trial->judged->options->proof_only)
        hunt(trial);
}

static void report_findings(Trial *trial) {
    TvVerdict *verdict = &trial->verdict;
    verdict->races = trial->hunt.races;
    verdict->violations = trial->hunt.violations;
    verdict->outcome = verdict->races.count ? TV_RACE : TV_UNSAFE;
    TV_EACH (race, verdict->races) {
        tv_make_convincing(&trial->hunt, race);
        tv_describe_race(trial->encoding, race);
    }
}

static void report_proof(Trial *trial) {
    TvEncoding *encoding = trial->encoding;
    tv_describe_proof(encoding, &trial->obligations, &trial->verdict.proof);
    const TvCertifier *certifier = encoding->logic->certifier;
    if (!certifier)
        return;
    TV_EACH (certificate, certifier->certificates)
        TV_PUSH(encoding->arena, trial->verdict.proof.certificates, *certificate);
}

static void check_safety(Trial *trial) {
    const TvVerifyOptions *options = trial->judged->options;
    TvVerdict *verdict = &trial->verdict;
    if (!options->proof_only || (options->checks & TV_CHECK_BOUNDS))
        tv_check_bounds(&trial->hunt, options, verdict);
    if (options->proof_only)
        return;
    if ((options->checks & TV_CHECK_HARDWARE) && !is_decided(trial))
        tv_check_hardware(&trial->hunt, verdict);
    tv_check_values(&trial->hunt, options);
}

/* A proof must not rest on what some launch is known to break. */
static void doubt_what_is_broken(Trial *trial) {
    TvVerdict *verdict = &trial->verdict;
    TvArena *arena = trial->judged->arena;
    const TvViolation *shown = trial->uses_promises ? tv_broken_promise(&trial->hunt) : NULL;
    const bool asks_records = trial->uses_promises && !(trial->judged->options->checks & TV_CHECK_BOUNDS);
    const char *promise = asks_records ? tv_promise_broken_on_record(&trial->hunt) : NULL;
    const char *counter = tv_counter_broken_on_record(&trial->hunt);
    if (shown) {
        verdict->reason = tv_format(arena, "the race proof rests on the %s at %s, which does not hold",
                                    shown->access.site.name, tv_site_text(arena, &shown->access.site));
        verdict->advice = "mend that violation";
    } else if (promise) {
        verdict->reason =
            tv_format(arena, "the proof believes the dump, but in a recorded launch %s", promise);
        verdict->advice = "add `bounds` to --checks for the trace";
    } else if (counter) {
        verdict->reason =
            tv_format(arena, "the proof assumes that %s, which is not so in a recorded launch", counter);
        verdict->advice = "give the loop a positive step, and a counter of 64 bits";
    }
    trial->rests_on_falsehood = shown || promise || counter;
}

/* A pair that an `accept` entry covers passes only beside a race that was shown. */
static void note_doubts(Trial *trial, bool fails) {
    TvVerdict *verdict = &trial->verdict;
    const TvPair *doubt = NULL;
    verdict->has_other_doubt = verdict->reason != NULL;
    TV_EACH (pair, trial->obligations.pairs)
        if (is_in_doubt(trial, *pair) ||
            (is_open(*pair) && (*pair)->is_excused && !trial->hunt.races.count)) {
            doubt = !doubt || (doubt->is_excused && !(*pair)->is_excused) ? *pair : doubt;
            verdict->open_pairs++;
        }
    verdict->is_complete = !fails || trial->judged->options->is_exhaustive;
    if (!verdict->is_complete)
        return;
    if (doubt) {
        tv_describe_doubt(trial->encoding, doubt, trial->hunt.obstacle, verdict);
    } else if (trial->encoding->logic->overflowed) {
        verdict->reason = "an index expression is too large to be encoded";
        verdict->advice = "judge the recorded launches with --launches";
    }
}

/* False if the encoding turned out to be wrong on the way. */
static bool conclude(Trial *trial) {
    const TvVerifyOptions *options = trial->judged->options;
    TvEncoding *encoding = trial->encoding;
    TvVerdict *verdict = &trial->verdict;
    *verdict = (TvVerdict){.outcome = TV_UNKNOWN};
    if (encoding->unsupported) {
        verdict->reason = encoding->unsupported;
        verdict->advice = "judge a version of the kernel without that operation";
        return true;
    }
    bool is_lost = options->proof_only ? first_doubt(trial) != NULL : is_decided(trial) && !options->checks;
    if (!is_lost)
        check_safety(trial);
    TV_EACH (pair, trial->obligations.pairs)
        if (is_open(*pair) && is_assumed_away(trial, *pair) && !(*pair)->is_excused &&
            !tv_has_unaccepted_race(&trial->hunt, *pair)) {
            (*pair)->justification = TV_BY_ASSUMPTION;
            tv_take_for_granted(encoding, TV_FROM_DEFAULT,
                                "every view index is in its index space, or is one that the assembler masks",
                                true);
        }
    allow_work(trial, EXTRA_WORK);
    tv_find_used_premises(encoding, &trial->obligations);
    if (options->describe_proof)
        report_proof(trial);
    bool fails = has_unaccepted_violation(&trial->hunt);
    fails |= has_unaccepted_race(&trial->hunt);
    if (!options->proof_only && (!fails || options->is_exhaustive))
        doubt_what_is_broken(trial);
    if (!is_lost && encoding_is_wrong(trial)) {
        trial->hunt.violations = (TvViolations){0}; /* their fixes were proved of a wrong encoding */
        return false;
    }
    tv_list_assumptions(encoding, verdict);
    note_doubts(trial, fails);
    if (trial->hunt.races.count || trial->hunt.violations.count) {
        report_findings(trial);
        verdict->rest_is_proved = !fails && !verdict->reason;
    } else if (!verdict->reason && trial->judged->has_launch) {
        verdict->outcome = TV_RACE_FREE;
    } else if (!verdict->reason) {
        allow_work(trial, HUNT_WORK);
        tv_check_vacuity(encoding, !options->proof_only && !trial->judged->is_part, verdict);
    }
    return true;
}

TvFinding tv_try_case(const TvCase *judged) {
    Trial trial = {judged, TV_NEW_ARRAY(judged->arena, bool, judged->problem->entry->ops.count),
                   .hunt = {.replay = judged->options->replay, .checks = judged->options->checks}};
    do {
        attempt(&trial);
        if (first_doubt(&trial) && !is_decided(&trial) && !trial.uses_promises &&
            tv_has_promises(trial.encoding)) {
            trial.uses_promises = true;
            attempt(&trial);
        }
    } while (!conclude(&trial));
    TvFinding finding = {.verdict = trial.verdict};
    if (trial.verdict.outcome == TV_UNKNOWN && !judged->options->proof_only && !judged->is_part &&
        !judged->only_launch && !trial.rests_on_falsehood && first_doubt(&trial))
        finding.scarce = tv_scarce_value(trial.encoding, first_doubt(&trial));
    TV_EACH (premise, trial.encoding->premises)
        if ((*premise)->is_used && !(*premise)->is_essential)
            TV_PUSH(judged->arena, finding.optional, (*premise)->assumption);
    return finding;
}
