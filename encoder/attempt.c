#include "encoder/attempt.h"

#include "encoder/accept.h"
#include "encoder/assumptions.h"
#include "encoder/bounds/check.h"
#include "encoder/bounds/record.h"
#include "encoder/certificate/log.h"
#include "encoder/check/conflict.h"
#include "encoder/check/control.h"
#include "encoder/check/launch.h"
#include "encoder/check/rules.h"
#include "encoder/describe.h"
#include "encoder/hardware/hardware.h"
#include "encoder/library.h"
#include "encoder/postconditions.h"
#include "encoder/search/annotations.h"
#include "encoder/search/budgets.h"
#include "encoder/search/hints.h"
#include "encoder/search/state.h"
#include "encoder/search/synchronise.h"
#include "encoder/semantics/encoding.h"
#include "encoder/vacuity.h"
#include "encoder/values/convince.h"
#include "encoder/values/search.h"
#include "encoder/witness/violation.h"

typedef struct {
    const TvCase *judged;
    bool *is_overwritten;
    bool uses_annotations, rests_on_falsehood, skips_ensures;
    TvEncoding *encoding;
    TvObligations obligations;
    TvFalsifier falsifier;
    TvVerdict verdict;
} Attempt;

static void set_budget(const Attempt *attempt, uint64_t work) {
    tv_set_budget(attempt->judged->smt, work >> attempt->judged->options->budget_halvings);
}

static bool is_open(const TvPair *pair) {
    return pair->justification == TV_NOT_DISCHARGED;
}

static bool has_unaccepted_race(const TvFalsifier *falsifier) {
    bool has_one = false;
    TV_EACH (race, falsifier->races) {
        tv_mark_accepted(falsifier->encoding->problem, race);
        has_one |= !race->accepted;
    }
    return has_one;
}

static bool has_unaccepted_violation(const TvFalsifier *falsifier) {
    bool has_one = false;
    TV_EACH (violation, falsifier->violations) {
        tv_mark_violation_accepted(falsifier->encoding->problem, violation);
        has_one |= !violation->accepted;
    }
    return has_one;
}

/* One race fails the kernel, unless a baseline may excuse it. */
static bool is_decided_by(const Attempt *attempt, const TvFalsifier *falsifier) {
    return has_unaccepted_race(falsifier) && !attempt->judged->options->is_exhaustive;
}

static bool is_decided(const Attempt *attempt) {
    return is_decided_by(attempt, &attempt->falsifier);
}

/* Without the `bounds` checks a stray view index is searched for a race, and otherwise assumed away with the
 * other accesses out of bounds. */
static bool assumes_no_strays(const TvVerifyOptions *options) {
    return !(options->checks & TV_CHECK_BOUNDS) && !options->insists_on_bounds && !options->proof_only;
}

static bool is_assumed_away(const Attempt *attempt, const TvPair *pair) {
    return (pair->first->is_stray || pair->second->is_stray) && assumes_no_strays(attempt->judged->options);
}

/* An accepted race does not speak for the pair's other instances. */
static bool is_in_doubt(const Attempt *attempt, const TvPair *pair) {
    return is_open(pair) && !pair->is_excused && !is_assumed_away(attempt, pair) &&
           !tv_has_unaccepted_race(&attempt->falsifier, pair);
}

static const TvPair *first_doubt(const Attempt *attempt) {
    TV_EACH (pair, attempt->obligations.pairs)
        if (is_in_doubt(attempt, *pair))
            return *pair;
    return NULL;
}

static bool has_open_pair(const Attempt *attempt) {
    TV_EACH (pair, attempt->obligations.pairs)
        if (is_open(*pair))
            return true;
    return false;
}

static TvEncoding *new_encoding(const Attempt *attempt) {
    const TvCase *judged = attempt->judged;
    TvEncodingOptions options = {
        judged->only_launch,       attempt->is_overwritten,
        attempt->uses_annotations, judged->left_out,
        .hinter = tv_find_hint,    .keeps_contents = judged->options->keeps_recorded_contents};
    if (judged->ledger && judged->options->certify)
        options = tv_with_log(judged->arena, options);
    return tv_encode(judged->arena, judged->smt, judged->problem, options);
}

static void encode(Attempt *attempt) {
    const TvCase *judged = attempt->judged;
    attempt->encoding = attempt->falsifier.encoding = new_encoding(attempt);
    tv_search_state(attempt->encoding->logic)->is_of_races_only =
        assumes_no_strays(judged->options) && !judged->options->describe_proof;
    tv_find_accesses(attempt->encoding);
}

static bool encoding_is_wrong(Attempt *attempt) {
    const size_t count = attempt->judged->problem->entry->ops.count;
    bool *is_overwritten = TV_NEW_ARRAY(attempt->judged->arena, bool, count);
    const bool is_wrong = tv_mark_overwritten_loads(attempt->encoding, is_overwritten);
    for (size_t i = 0; i < count; i++)
        is_overwritten[i] |= attempt->is_overwritten[i];
    attempt->is_overwritten = is_overwritten;
    return is_wrong;
}

/* A pair that is easily shown to race is not worth a long attempt at a proof, nor is any pair after it. */
static void press_open_pairs(Attempt *attempt) {
    bool falsifies = !attempt->judged->options->proof_only && has_open_pair(attempt);
    bool is_hard = tv_uses_release_and_acquire(attempt->encoding);
    if (falsifies && is_hard)
        tv_sample_schedules(&attempt->falsifier, TV_PAIRS_FIRST_SAMPLES);
    int sampled = 0;
    TV_EACH (pair, attempt->obligations.pairs)
        if (falsifies && is_open(*pair) && (*pair)->answer == TV_UNDECIDED &&
            !tv_has_race(&attempt->falsifier, *pair) && sampled++ < TV_PAIRS_MAX_SAMPLED_PAIRS) {
            tv_sample_launches(&attempt->falsifier, *pair, TV_PAIRS_FIRST_SAMPLES);
            is_hard = true;
        }
    TvFalsifier recorded = {.encoding = attempt->encoding,
                            .replay = attempt->falsifier.replay,
                            .checks = attempt->falsifier.checks};
    if (falsifies && is_hard && !is_decided(attempt))
        tv_replay_recorded_launches(&recorded);
    set_budget(attempt, is_decided(attempt) || is_decided_by(attempt, &recorded) ? TV_PAIRS_WORK_AFTER_RACE
                                                                                 : TV_PAIRS_OPEN_WORK);
    TV_EACH (each, attempt->obligations.pairs) {
        TvPair *pair = *each;
        if (is_open(pair) && !tv_has_race(&recorded, pair) && !tv_has_race(&attempt->falsifier, pair))
            tv_discharge(attempt->encoding, pair, TV_EFFORT_FULL);
        pair->is_excused = is_open(pair) && tv_is_excused(attempt->encoding, pair);
        if (is_open(pair) && !pair->is_excused && attempt->judged->options->proof_only)
            return;
    }
    tv_limit_excuses(attempt->encoding, attempt->obligations.pairs);
}

/* Beside a library call of unknown effect there can be a finding, but no proof. */
static bool is_hopeless(const Attempt *attempt) {
    return attempt->encoding->unsupported &&
           (!attempt->encoding->has_accesses || attempt->judged->options->proof_only);
}

/* False if the encoding turned out to be wrong on the way. */
static bool prove(Attempt *attempt) {
    set_budget(attempt, TV_PAIRS_PROOF_WORK);
    encode(attempt);
    if (is_hopeless(attempt))
        return true;
    if (encoding_is_wrong(attempt))
        return false;
    /* Wait loops make the paths long. */
    if (tv_uses_release_and_acquire(attempt->encoding))
        set_budget(attempt, 2 * (uint64_t)TV_PAIRS_PROOF_WORK);
    tv_state_ticket_rule(attempt->encoding);
    attempt->obligations = tv_list_obligations(attempt->encoding, attempt->judged->options->describe_proof);
    press_open_pairs(attempt);
    return !encoding_is_wrong(attempt);
}

static bool needs_race(const Attempt *attempt) {
    return !is_decided(attempt) && (first_doubt(attempt) || !attempt->falsifier.races.count);
}

/* Further races are a courtesy, which a costly kernel does without. */
static size_t pairs_to_search(const Attempt *attempt) {
    if (!is_decided(attempt))
        return TV_PAIRS_MAX_FALSIFIED_PAIRS;
    return tv_smt_effort(attempt->judged->smt) < TV_PAIRS_EFFORT_FOR_MORE_RACES ? TV_PAIRS_MAX_SAMPLED_PAIRS
                                                                                : 0;
}

static void falsify(Attempt *attempt) {
    TvFalsifier *falsifier = &attempt->falsifier;
    const TvObligations obligations = attempt->obligations;
    size_t searched = 0;
    TV_EACH (pair, obligations.pairs)
        if (is_open(*pair) && !tv_has_race(falsifier, *pair) && searched++ < pairs_to_search(attempt)) {
            set_budget(attempt,
                       (is_decided(attempt) ? TV_PAIRS_WORK_AFTER_RACE : TV_PAIRS_WITNESS_SEARCH_WORK) /
                           searched);
            tv_falsify_pair(falsifier, *pair);
            searched -= attempt->judged->options->is_exhaustive && tv_has_race(falsifier, *pair);
        }
    const char *obstacle = falsifier->obstacle;
    if (needs_race(attempt))
        tv_replay_recorded_launches(falsifier);
    searched = 0;
    TV_EACH (pair, obligations.pairs)
        if (is_open(*pair) && !tv_has_unaccepted_race(falsifier, *pair) && needs_race(attempt) &&
            searched++ < TV_PAIRS_MAX_SAMPLED_PAIRS) {
            for (int fixing = 0; fixing < TV_FIXING_ATTEMPTS && needs_race(attempt); fixing++) {
                set_budget(attempt, TV_PAIRS_EXTRA_WORK);
                tv_falsify_with_factors_fixed(falsifier, *pair, fixing);
            }
            if (needs_race(attempt))
                tv_sample_launches(falsifier, *pair, TV_PAIRS_LAST_SAMPLES);
        }

    set_budget(attempt, TV_PAIRS_EXTRA_WORK);
    if (needs_race(attempt))
        tv_replay_small_launches(falsifier);
    falsifier->obstacle = obstacle;
}

static void prove_or_falsify(Attempt *attempt) {
    while (!prove(attempt)) {
    }
    if (!is_hopeless(attempt) && has_open_pair(attempt) && !attempt->judged->options->proof_only)
        falsify(attempt);
}

static void report_findings(Attempt *attempt) {
    TvVerdict *verdict = &attempt->verdict;
    verdict->races = attempt->falsifier.races;
    verdict->violations = attempt->falsifier.violations;
    verdict->outcome = verdict->races.count ? TV_RACE : TV_UNSAFE;
    TvRacingPair *racing = attempt->judged->only_launch ? NULL : attempt->judged->racing;
    TV_EACH (pair, attempt->obligations.pairs)
        if (racing && !racing->pair && is_open(*pair) && tv_has_unaccepted_race(&attempt->falsifier, *pair))
            *racing = (TvRacingPair){attempt->falsifier, *pair};
    tv_make_convincing(&attempt->falsifier, verdict->races);
    TV_EACH (race, verdict->races)
        tv_describe_race(attempt->encoding, race);
}

static void check_safety(Attempt *attempt) {
    const TvVerifyOptions *options = attempt->judged->options;
    TvVerdict *verdict = &attempt->verdict;
    if (!options->proof_only || (options->checks & TV_CHECK_BOUNDS))
        tv_check_bounds(&attempt->falsifier, options, is_decided(attempt), verdict);
    else
        verdict->bounds_assumed = true;
    if (options->proof_only)
        return;
    if ((options->checks & TV_CHECK_HARDWARE) && !is_decided(attempt))
        tv_check_hardware(&attempt->falsifier, verdict);
    tv_check_values(&attempt->falsifier, options);
}

/* A proof must not rest on what some launch is known to break. */
static void doubt_what_is_broken(Attempt *attempt) {
    TvVerdict *verdict = &attempt->verdict;
    TvArena *arena = attempt->judged->arena;
    const TvViolation *shown = attempt->uses_annotations ? tv_broken_annotation(&attempt->falsifier) : NULL;
    const bool asks_records =
        attempt->uses_annotations && !(attempt->judged->options->checks & TV_CHECK_BOUNDS);
    const char *annotation = asks_records ? tv_annotation_broken_on_record(&attempt->falsifier) : NULL;
    const char *counter = tv_counter_broken_on_record(&attempt->falsifier);
    if (shown) {
        verdict->reason = tv_format(arena, "the race proof rests on the %s at %s, which does not hold",
                                    shown->access.site.name, tv_site_text(arena, &shown->access.site));
        verdict->advice = "mend that violation";
    } else if (annotation) {
        verdict->reason =
            tv_format(arena, "the proof believes the dump, but in a recorded launch %s", annotation);
        verdict->advice = "add `bounds` to --checks for the trace";
    } else if (counter) {
        verdict->reason =
            tv_format(arena, "the proof assumes that %s, which is not so in a recorded launch", counter);
        verdict->advice = "give the loop a positive step, and a counter of 64 bits";
    }
    attempt->rests_on_falsehood = shown || annotation || counter;
}

/* A pair that an `accept` entry covers passes only beside a race that was shown. */
static void note_doubts(Attempt *attempt, bool fails) {
    TvVerdict *verdict = &attempt->verdict;
    const TvPair *doubt = NULL;
    verdict->has_other_doubt = verdict->reason != NULL;
    TV_EACH (pair, attempt->obligations.pairs)
        if (is_in_doubt(attempt, *pair) ||
            (is_open(*pair) && (*pair)->is_excused && !attempt->falsifier.races.count)) {
            doubt = !doubt || (doubt->is_excused && !(*pair)->is_excused) ? *pair : doubt;
            verdict->open_pairs++;
        }
    verdict->is_complete = !fails || attempt->judged->options->is_exhaustive;
    if (!verdict->is_complete)
        return;
    if (doubt) {
        tv_describe_doubt(attempt->encoding, doubt, attempt->falsifier.obstacle, verdict);
    } else if (attempt->encoding->logic->overflowed) {
        verdict->reason = "an index expression is too large to be encoded";
        verdict->advice = "judge the recorded launches with --launches";
    }
}

static bool is_open_to_the_search(const Attempt *attempt, const TvOpenPair *open) {
    TV_EACH (pair, attempt->obligations.pairs)
        if ((*pair)->first == open->first && (*pair)->second == open->second && (*pair)->kind == open->kind)
            return is_open(*pair);
    return false;
}

/* Up to here every proof is only the search's belief. */
static const TvTheorem *check(Attempt *attempt) {
    const TvCase *judged = attempt->judged;
    TvVerdict *verdict = &attempt->verdict;
    const TvTheorem *theorem =
        tv_check(attempt->encoding, (TvClaim){verdict->bounds_proved, assumes_no_strays(judged->options),
                                              attempt->skips_ensures});
    bool is_followed = theorem->is_sound && (theorem->has_bounds || verdict->bounds_assumed ||
                                             attempt->falsifier.violations.count);
    TV_EACH (open, theorem->open)
        is_followed = is_followed && is_open_to_the_search(attempt, open);
    if (!is_followed && !verdict->reason && verdict->is_complete) {
        verdict->reason = TV_PROOF_REFUSED;
        verdict->has_other_doubt = true;
    }
    if (judged->ledger)
        TV_PUSH(judged->arena, judged->ledger->theorems, theorem);
    return theorem;
}

/* False if the encoding turned out to be wrong on the way. */
static bool conclude(Attempt *attempt) {
    const TvVerifyOptions *options = attempt->judged->options;
    TvEncoding *encoding = attempt->encoding;
    TvVerdict *verdict = &attempt->verdict;
    *verdict = (TvVerdict){.outcome = TV_UNKNOWN};
    if (encoding->unsupported) {
        if (!is_hopeless(attempt))
            check_safety(attempt);
        *verdict = tv_unsupported_verdict(encoding);
        if (attempt->falsifier.races.count || attempt->falsifier.violations.count) {
            (void)has_unaccepted_violation(&attempt->falsifier);
            (void)has_unaccepted_race(&attempt->falsifier);
            report_findings(attempt);
        }
        return true;
    }
    bool is_lost =
        options->proof_only ? first_doubt(attempt) != NULL : is_decided(attempt) && !options->checks;
    if (!is_lost)
        check_safety(attempt);
    TV_EACH (pair, attempt->obligations.pairs)
        if (is_open(*pair) && is_assumed_away(attempt, *pair) && !(*pair)->is_excused &&
            !tv_has_unaccepted_race(&attempt->falsifier, *pair)) {
            (*pair)->justification = TV_BY_ASSUMPTION;
            tv_take_for_granted(encoding, TV_FROM_DEFAULT,
                                "every view index is in its index space, or is one that the assembler masks",
                                true);
        }
    attempt->skips_ensures = is_lost || (options->proof_only && !options->keeps_ensures) ||
                             first_doubt(attempt) || is_decided(attempt) ||
                             (has_unaccepted_violation(&attempt->falsifier) && !options->is_exhaustive);
    if (!attempt->skips_ensures)
        tv_try_postconditions(&attempt->falsifier, &attempt->obligations, options, verdict);
    set_budget(attempt, TV_PAIRS_EXTRA_WORK);
    tv_find_used_premises(encoding, &attempt->obligations);
    if (options->describe_proof)
        tv_describe_proof(encoding, &attempt->obligations, &verdict->proof);
    bool fails = has_unaccepted_violation(&attempt->falsifier);
    fails |= has_unaccepted_race(&attempt->falsifier);
    if (!options->proof_only && (!fails || options->is_exhaustive))
        doubt_what_is_broken(attempt);
    if (!is_lost && encoding_is_wrong(attempt)) {
        attempt->falsifier.violations = (TvViolations){0}; /* their fixes were proved of a wrong encoding */
        return false;
    }
    tv_list_assumptions(encoding, verdict);
    note_doubts(attempt, fails);
    const bool claims_proof = verdict->bounds_proved || (verdict->is_complete && !is_lost);
    const TvTheorem *theorem = claims_proof ? check(attempt) : NULL;
    if (attempt->falsifier.races.count || attempt->falsifier.violations.count) {
        report_findings(attempt);
        verdict->rest_is_proved = theorem && !fails && !verdict->reason;
    } else if (theorem && !verdict->reason) {
        set_budget(attempt, TV_PAIRS_WITNESS_SEARCH_WORK);
        const bool warns =
            !options->proof_only && !attempt->judged->is_part && !attempt->judged->may_lack_launch;
        if (attempt->judged->has_launch || tv_has_launch(encoding, warns, verdict))
            verdict->outcome = tv_outcome_of(theorem);
    }
    return true;
}

/* The checker takes a split only from an encoding that holds nothing but the launch facts. */
static const TvSmallDomain *split_small_domain(const Attempt *attempt) {
    TvSmallDomain *domain = tv_find_small_domain(attempt->encoding, first_doubt(attempt));
    if (!domain)
        return NULL;
    set_budget(attempt, TV_PAIRS_EXTRA_WORK);
    TvEncoding *encoding = new_encoding(attempt);
    TvTerms values = {0};
    TV_EACH (value, domain->values)
        TV_PUSH(encoding->arena, values, tv_constant(encoding, *value));
    domain->split = tv_split_values(encoding, &domain->expr, values);
    return domain->split ? domain : NULL;
}

TvFinding tv_try_case(const TvCase *judged) {
    Attempt attempt = {judged, TV_NEW_ARRAY(judged->arena, bool, judged->problem->entry->ops.count),
                       .falsifier = {.replay = judged->options->replay, .checks = judged->options->checks}};
    do {
        prove_or_falsify(&attempt);
        if (first_doubt(&attempt) && !is_decided(&attempt) && !attempt.uses_annotations &&
            tv_has_annotations(attempt.encoding)) {
            attempt.uses_annotations = true;
            prove_or_falsify(&attempt);
        }
    } while (!conclude(&attempt));
    TvFinding finding = {.verdict = attempt.verdict, .encoding = attempt.encoding};
    if (attempt.verdict.outcome == TV_UNKNOWN && !judged->options->proof_only && !judged->is_part &&
        !judged->only_launch && !attempt.rests_on_falsehood && !attempt.encoding->unsupported &&
        first_doubt(&attempt))
        finding.domain = split_small_domain(&attempt);
    return finding;
}
