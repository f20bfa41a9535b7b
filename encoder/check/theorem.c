#include "encoder/check/theorem.h"

#include "encoder/check/conflict.h"
#include "encoder/check/control.h"
#include "encoder/check/ensures.h"
#include "encoder/check/rules.h"

#include "base/error.h"
#include "model/geometry.h"

static TvTerm unless_proved(TvEncoding *encoding, const TvOp *loop, TvTerm formula) {
    if (tv_is_true(formula))
        return NULL;
    TvContext *body = tv_context_at(encoding, loop->regions.items[0]->ops.items[0]);
    formula = tv_simplify(body, tv_resolve(encoding, formula));
    return tv_entails(body, formula) ? NULL : formula;
}

/* The specification wants a step that is positive when read as signed, even in an unsigned loop. It says
 * nothing of a last increment that overflows. */
TvCounterNeeds tv_counter_needs(TvEncoding *encoding, const TvOp *op) {
    if (op->code != TV_OP_FOR || tv_is_in_reduction(op))
        return (TvCounterNeeds){0};
    const TvLoop *loop = tv_loop(encoding, op);
    TvTerm step = tv_integer_of(encoding, tv_operand(op, 2), TV_SCALAR_LANE, false);
    const TvInt greatest =
        (op->attributes.is_unsigned ? tv_unsigned_range : tv_signed_range)(tv_width(tv_operand(op, 0))).high;
    TvTerm fits = tv_is_value(step, 1)
                      ? encoding->logic->truth
                      : tv_at_most(tv_add(loop->counter, loop->step), tv_constant(encoding, greatest));
    return (TvCounterNeeds){unless_proved(encoding, op, tv_positive(step)),
                            unless_proved(encoding, op, fits)};
}

static bool never_race(TvEncoding *encoding, TvAccess *first, TvAccess *second, TvRaceKind kind) {
    if (!tv_kind_applies(encoding, first, second, kind) ||
        tv_justify_at_sight(encoding, first, second, kind) != TV_NOT_DISCHARGED)
        return true;
    const TvConflict *conflict = tv_conflict(encoding, first, second, kind);
    TvQuestion race = conflict->meeting;
    tv_add_conjuncts(&race.formulas, tv_not(tv_are_ordered(encoding, conflict, kind)));
    return tv_has_refutation(encoding, race, encoding->logic->truth) ||
           tv_is_synchronised(encoding, &conflict->a, &conflict->b, kind, race);
}

/* Two accesses can race only if one writes and they may share an allocation. */
static void check_pair(TvEncoding *encoding, TvTheorem *theorem, TvAccess *first, TvAccess *second) {
    if ((!tv_writes(first) && !tv_writes(second)) || !tv_may_share_allocation(encoding, first, second))
        return;
    for (TvRaceKind kind = 0; kind < TV_RACE_KIND_COUNT; kind++) {
        if (never_race(encoding, first, second, kind))
            continue;
        if (theorem->claim.assumes_no_strays && (first->is_stray || second->is_stray))
            theorem->assumes_of_execution = true;
        else
            TV_PUSH(encoding->arena, theorem->open, (TvOpenPair){first, second, kind});
    }
}

static bool has_bounds(TvEncoding *encoding, TvClaim claim) {
    if (!claim.of_bounds)
        return tv_masks_keep_bounds(encoding);
    TvHazards hazards = tv_open_annotations(encoding);
    TV_EACH (access, encoding->accesses)
        tv_add_hazards_of(encoding, &hazards, *access);
    TV_EACH (hazard, hazards)
        if (!tv_is_ruled_out(encoding, hazard))
            return false;
    return true;
}

/* Writes that race have no last one. */
static bool is_ensured(TvEncoding *encoding, const TvTheorem *theorem, size_t clause) {
    TvPostcondition postcondition = tv_check_ensures(encoding, clause);
    TV_EACH (open, theorem->open)
        TV_EACH (write, postcondition.writes)
            postcondition.holds &= *write != open->first && *write != open->second;
    return postcondition.holds;
}

/* Each step may encode more, so what the whole encoding rests on comes last. */
const TvTheorem *tv_check(TvEncoding *encoding, TvClaim claim) {
    TV_REQUIRE(encoding->has_accesses || encoding->unsupported);
    TvTheorem *theorem =
        tv_duplicate(encoding->arena, &(TvTheorem){encoding, .claim = claim}, 1, sizeof *theorem);
    if (encoding->unsupported)
        return theorem;
    for (size_t j = 0; j < encoding->accesses.count; j++)
        for (size_t i = 0; i <= j; i++)
            check_pair(encoding, theorem, encoding->accesses.items[i], encoding->accesses.items[j]);
    for (size_t clause = 0; !claim.skips_ensures && clause < encoding->problem->ensures.count; clause++)
        theorem->ensured |= (uint64_t)is_ensured(encoding, theorem, clause) << clause;
    /* The ticket rule may rest on an annotation, which it must not then prove. */
    theorem->has_bounds =
        !(encoding->has_tickets && encoding->options.uses_annotations) && has_bounds(encoding, claim);
    TV_EACH (op, encoding->problem->entry->ops) {
        const TvCounterNeeds needs = tv_counter_needs(encoding, *op);
        theorem->assumes_of_execution |= needs.step || needs.counter;
    }
    bool *is_overwritten = TV_NEW_ARRAY(encoding->arena, bool, encoding->problem->entry->ops.count);
    theorem->is_sound = !tv_mark_overwritten_loads(encoding, is_overwritten) && !encoding->logic->overflowed;
    TV_EACH (premise, encoding->premises)
        theorem->assumes_of_execution |=
            (*premise)->is_used &&
            ((*premise)->kind == TV_PREMISE_ANNOTATION || (*premise)->kind == TV_PREMISE_ALIGNED_ATOMICS);
    return theorem;
}

TvOutcome tv_outcome_of(const TvTheorem *theorem) {
    return theorem->is_sound && !theorem->open.count ? TV_RACE_FREE : TV_UNKNOWN;
}

typedef struct {
    const TvLedger *ledger;
    bool of_races, of_bounds, of_any_execution;
    uint64_t of_ensures;
} Demand;

/* At one launch's sizes a theorem holds for all memory contents, unless it keeps the recorded ones. */
static bool meets(Demand demand, const TvTheorem *theorem, const TvLaunch *launch) {
    const TvProblem *problem = theorem->encoding->problem;
    const TvEncodingOptions *options = &theorem->encoding->options;
    const bool covers = !options->only_launch ? !launch || tv_grid_is_allowed(problem, launch)
                        : options->keeps_contents
                            ? demand.ledger->keeps_contents && options->only_launch == launch
                            : launch && tv_are_alike_launches(problem, options->only_launch, launch);
    return covers && theorem->is_sound && !(demand.of_ensures & ~theorem->ensured) &&
           !(demand.of_races && theorem->open.count) &&
           (!demand.of_bounds || (theorem->has_bounds && (demand.of_races || theorem->claim.of_bounds))) &&
           !(demand.of_any_execution && theorem->assumes_of_execution);
}

/* `launch` is NULL for all that the contract and the default grid allow. */
static bool is_covered(Demand demand, const TvProblem *problem, const TvLaunch *launch) {
    bool is_confirmed = true;
    TV_EACH (clause, problem->requires)
        is_confirmed &= !(demand.of_races || demand.of_ensures) || clause->source != TV_FROM_UNCONFIRMED;
    TV_EACH (theorem, demand.ledger->theorems)
        if (is_confirmed && (*theorem)->encoding->problem == problem && meets(demand, *theorem, launch))
            return true;
    TV_EACH (split, demand.ledger->splits) {
        bool covers =
            (*split)->whole == problem &&
            (!(*split)->quantity || (is_confirmed && (!launch || tv_grid_is_allowed(problem, launch))));
        TV_EACH (part, (*split)->parts)
            covers = covers && is_covered(demand, *part, launch);
        if (covers)
            return true;
    }
    return false;
}

/* The default grid never excludes a recorded launch. */
static bool is_met(Demand demand, const TvProblem *problem) {
    bool holds = demand.ledger->is_of_recorded_launches ? problem->launches.count > 0
                                                        : is_covered(demand, problem, NULL);
    TV_EACH (launch, problem->launches)
        holds = holds && is_covered(demand, problem, launch);
    return holds;
}

void tv_seal(const TvLedger *ledger, const TvProblem *problem, TvVerdict *verdict) {
    Demand demand = {ledger, .of_races = true, .of_bounds = !verdict->bounds_assumed,
                     .of_any_execution = true};
    TV_EACH (assumption, verdict->assumptions)
        demand.of_any_execution &= !assumption->unchecked;
    verdict->ensured = 0;
    for (size_t clause = 0; clause < problem->ensures.count; clause++) {
        const uint64_t bit = UINT64_C(1) << clause;
        demand.of_ensures |= bit;
        if ((tv_passes(verdict) || !(verdict->races.count || verdict->violations.count)) &&
            is_met((Demand){ledger, .of_races = !tv_passes(verdict), .of_ensures = bit}, problem))
            verdict->ensured |= bit;
    }
    if (tv_passes(verdict) &&
        !is_met(verdict->outcome == TV_RACE_FREE ? demand : (Demand){ledger, .of_ensures = demand.of_ensures},
                problem)) {
        verdict->outcome = verdict->outcome == TV_RACE_FREE ? TV_UNKNOWN : verdict->outcome;
        verdict->rest_is_proved = false;
        verdict->reason = TV_PROOF_REFUSED;
    }
    verdict->bounds_proved = verdict->bounds_proved && is_met((Demand){ledger, .of_bounds = true}, problem);
}
