#include "encoder/trial.h"

#include "encoder/bounds.h"
#include "encoder/describe.h"
#include "encoder/kernel/promise.h"
#include "encoder/logic/certificate.h"
#include "encoder/proof/accept.h"
#include "encoder/proof/assumptions.h"
#include "encoder/proof/changeable.h"
#include "encoder/proof/rules.h"
#include "encoder/proof/synchronise.h"
#include "encoder/vacuity.h"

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
    bool uses_promises;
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
    TV_EACH (race, hunt->races) {
        tv_mark_accepted(hunt->encoding->problem, race);
        if (!race->accepted)
            return true;
    }
    return false;
}

/* The first pair that is neither discharged nor excused, or NULL. */
static const TvPair *first_doubt(const Trial *trial) {
    TV_EACH (pair, trial->obligations.pairs)
        if (is_open(*pair) && !(*pair)->is_excused)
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
                                 judged->left_out, NULL};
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
    TvHunt recorded = {.encoding = trial->encoding, .replay = trial->hunt.replay};
    if (hunts && is_hard && !has_unaccepted_race(&trial->hunt))
        tv_replay_recorded_launches(&recorded);
    allow_work(trial, has_unaccepted_race(&trial->hunt) || has_unaccepted_race(&recorded) ? WORK_AFTER_RACE
                                                                                          : OPEN_PAIRS_WORK);
    TV_EACH (each, trial->obligations.pairs) {
        TvPair *pair = *each;
        if (is_open(pair) && !tv_has_race(&recorded, pair) && !tv_has_race(&trial->hunt, pair))
            tv_discharge(trial->encoding, pair, TV_EFFORT_FULL);
        pair->is_excused = is_open(pair) && tv_is_excused(trial->encoding, pair);
        if (is_open(pair) && !pair->is_excused && trial->judged->options->proof_only)
            return;
    }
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
    return !has_unaccepted_race(&trial->hunt) && (first_doubt(trial) || !trial->hunt.races.count);
}

static void hunt(Trial *trial) {
    TvHunt *hunt = &trial->hunt;
    size_t hunted = 0;
    TV_EACH (pair, trial->obligations.pairs)
        if (is_open(*pair) && !tv_has_race(hunt, *pair) &&
            hunted++ < (has_unaccepted_race(hunt) ? MAX_SAMPLED_PAIRS : MAX_HUNTED_PAIRS)) {
            allow_work(trial, (has_unaccepted_race(hunt) ? WORK_AFTER_RACE : HUNT_WORK) / hunted);
            tv_hunt_pair(hunt, *pair);
        }
    const char *obstacle = hunt->obstacle;
    hunted = 0;
    TV_EACH (pair, trial->obligations.pairs)
        if (is_open(*pair) && needs_race(trial) && hunted++ < MAX_SAMPLED_PAIRS) {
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

static void report_races(Trial *trial) {
    trial->verdict.outcome = TV_RACE;
    trial->verdict.races = trial->hunt.races;
    TV_EACH (race, trial->verdict.races) {
        tv_mark_accepted(trial->judged->problem, race);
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
    if (certifier->missing)
        TV_PUSH(encoding->arena, trial->verdict.proof.remarks,
                tv_format(encoding->arena,
                          "%zu of the steps have no certificate: the linear search did not find them again.",
                          certifier->missing));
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
    const TvPair *doubt = first_doubt(trial);
    if (!doubt && !options->proof_only)
        tv_check_bounds(&trial->hunt, options->insists_on_bounds || options->describe_proof, verdict);
    allow_work(trial, EXTRA_WORK);
    tv_find_used_premises(encoding, &trial->obligations);
    if (options->describe_proof)
        report_proof(trial);
    if (!doubt && encoding_is_wrong(trial))
        return false;
    tv_list_assumptions(encoding, verdict);
    TV_EACH (pair, trial->obligations.pairs)
        doubt = !doubt && is_open(*pair) && !trial->hunt.races.count ? *pair : doubt;
    if (trial->hunt.races.count)
        report_races(trial);
    if (doubt && !has_unaccepted_race(&trial->hunt)) {
        tv_describe_doubt(encoding, doubt, trial->hunt.obstacle, verdict);
    } else if (!doubt && encoding->logic->overflowed) {
        verdict->reason = "an index expression is too large to be encoded";
        verdict->advice = "judge the recorded launches with --launches";
    } else if (trial->hunt.races.count) {
        verdict->rest_is_proved = !doubt && !has_unaccepted_race(&trial->hunt);
    } else if (trial->judged->has_launch) {
        verdict->outcome = TV_RACE_FREE;
    } else {
        allow_work(trial, HUNT_WORK);
        tv_check_vacuity(encoding, !options->proof_only && !trial->judged->is_part, verdict);
    }
    return true;
}

TvFinding tv_try_case(const TvCase *judged) {
    Trial trial = {judged, TV_NEW_ARRAY(judged->arena, bool, judged->problem->entry->ops.count),
                   .hunt = {.replay = judged->options->replay}};
    do {
        attempt(&trial);
        if (first_doubt(&trial) && !has_unaccepted_race(&trial.hunt) && !trial.uses_promises &&
            tv_has_promises(trial.encoding)) {
            trial.uses_promises = true;
            attempt(&trial);
        }
    } while (!conclude(&trial));
    TvFinding finding = {.verdict = trial.verdict};
    if (trial.verdict.outcome == TV_UNKNOWN && !judged->options->proof_only && !judged->is_part &&
        !judged->only_launch && first_doubt(&trial))
        finding.scarce = tv_scarce_value(trial.encoding, first_doubt(&trial));
    TV_EACH (premise, trial.encoding->premises)
        if ((*premise)->is_used && !(*premise)->is_essential)
            TV_PUSH(judged->arena, finding.optional, (*premise)->assumption);
    return finding;
}
