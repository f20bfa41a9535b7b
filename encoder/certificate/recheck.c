#include "encoder/certificate/recheck.h"

#include <string.h>

#include "encoder/glossary.h"
#include "encoder/search/solver.h"

TvRecheck tv_begin_recheck(const TvProblem *problem, TvCertificate *certificate) {
    TvRecheck recheck = {certificate, .smt = tv_smt_new(certificate->arena)};
    TV_PUSH(certificate->arena, recheck.problems, problem);
    return recheck;
}

void tv_end_recheck(TvRecheck *recheck) {
    tv_smt_free(recheck->smt);
}

static bool lies_in(const TvAccess *access, size_t param) {
    const TvOrigin *allocation = access->origin ? tv_allocation_of(access->origin) : NULL;
    return allocation && allocation->is_parameter && allocation->param == param;
}

static bool may_be_accepted(const TvProblem *problem, const TvOpenPair *pair) {
    TV_EACH (entry, problem->accepted)
        if (!entry->is_violation && (!entry->has_kind || entry->kind == pair->kind) &&
            (!entry->has_array || lies_in(pair->first, entry->array) || lies_in(pair->second, entry->array)))
            return true;
    return false;
}

static bool is_declared(const TvSavedSection *section, const TvOpenPair *pair) {
    TV_EACH (open, section->open)
        if (open->first == pair->first->number && open->second == pair->second->number &&
            open->kind == pair->kind)
            return true;
    return false;
}

static void note_unproved(TvRecheck *recheck, TvUnprovedPair pair) {
    TV_EACH (known, recheck->unproved)
        if (known->first.op == pair.first.op && known->second.op == pair.second.op &&
            known->kind == pair.kind)
            return;
    TV_PUSH(recheck->certificate->arena, recheck->unproved, pair);
}

static bool check_open_pairs(TvRecheck *recheck, const TvSavedSection *section, const TvTheorem *theorem,
                             TvError *error) {
    TvArena *arena = recheck->certificate->arena;
    const TvProblem *problem = theorem->encoding->problem;
    TV_EACH (open, theorem->open) {
        const TvUnprovedPair pair = {tv_site(problem, open->first->op), tv_site(problem, open->second->op),
                                     open->kind};
        if (!is_declared(section, open) || !may_be_accepted(problem, open))
            return tv_fail(error, "nothing proves that the accesses at %s and %s do not race",
                           tv_site_text(arena, &pair.first), tv_site_text(arena, &pair.second));
        note_unproved(recheck, pair);
    }
    return true;
}

static void note_unchecked(TvRecheck *recheck, const char *text) {
    TV_EACH (known, recheck->unchecked)
        if (strcmp(*known, text) == 0)
            return;
    TV_PUSH(recheck->certificate->arena, recheck->unchecked, text);
}

/* From the encoding, since a certificate could say anything. */
static void list_unchecked(TvRecheck *recheck, TvEncoding *encoding, TvClaim claim) {
    const TvOps ops = encoding->problem->entry->ops;
    TV_EACH (premise, encoding->premises) {
        if ((*premise)->is_used && (*premise)->kind == TV_PREMISE_ANNOTATION)
            note_unchecked(recheck, tv_annotation_text(encoding, ops.items[(*premise)->subject]));
        if ((*premise)->is_used && (*premise)->kind == TV_PREMISE_ALIGNED_ATOMICS)
            note_unchecked(recheck, "every atomic access is aligned to its size");
    }
    TV_EACH (op, ops) {
        const TvCounterNeeds needs = tv_counter_needs(encoding, *op);
        if (needs.step)
            note_unchecked(recheck, tv_format(encoding->arena, "the step of the %s is positive",
                                              tv_op_text(encoding, *op)));
        if (needs.counter)
            note_unchecked(recheck, tv_format(encoding->arena, "the counter of the %s does not overflow",
                                              tv_op_text(encoding, *op)));
    }
    TV_EACH (access, encoding->accesses)
        if (claim.assumes_no_strays && (*access)->is_stray)
            note_unchecked(recheck,
                           "every view index is in its index space, or is one that the assembler masks");
}

static bool recheck_theorem(TvRecheck *recheck, TvSectionReplay *replay, TvError *error) {
    const TvSavedSection *section = replay->section;
    const TvTheorem *theorem = tv_check(replay->encoding, section->claim);
    if (theorem->assumes_of_execution)
        list_unchecked(recheck, replay->encoding, section->claim);
    TV_PUSH(recheck->certificate->arena, recheck->ledger.theorems, theorem);
    return tv_end_replay(replay, error) && check_open_pairs(recheck, section, theorem, error) &&
           (theorem->is_sound ||
            tv_refuse_line(error, section->line,
                           "a load may not read what the proof takes it to, or a term is too large")) &&
           (theorem->has_bounds || !section->claim.of_bounds ||
            tv_refuse_line(error, section->line, "nothing proves the bounds"));
}

static bool enter_split(TvRecheck *recheck, const TvCaseSplit *split) {
    TV_PUSH(recheck->certificate->arena, recheck->ledger.splits, split);
    TV_EACH (part, split->parts)
        TV_PUSH(recheck->certificate->arena, recheck->problems, *part);
    return true;
}

static bool recheck_values(TvRecheck *recheck, TvSectionReplay *replay, TvError *error) {
    const TvSavedSection *section = replay->section;
    TvTerms values = {0};
    TV_EACH (value, section->values)
        tv_push(&values, tv_constant(replay->encoding, *value));
    const TvCaseSplit *split = tv_split_values(replay->encoding, &section->quantity, values);
    return tv_end_replay(replay, error) &&
           (split ? enter_split(recheck, split)
                  : tv_refuse_line(error, section->line, "nothing proves that there is no other value"));
}

bool tv_recheck_section(TvRecheck *recheck, TvSectionReplay *replay, TvError *error) {
    TvArena *arena = recheck->certificate->arena;
    const TvSavedSection *section = replay->section;
    if (section->problem >= recheck->problems.count)
        return tv_refuse_line(error, section->line, "no split has made that case");
    const TvProblem *problem = recheck->problems.items[section->problem];
    if (section->kind == TV_SECTION_UNCONFIRMED)
        return enter_split(recheck, tv_drop_unconfirmed(arena, problem));
    if (section->kind == TV_SECTION_DISJUNCTION) {
        if (section->clause >= problem->requires.count)
            return tv_refuse_line(error, section->line, "the contract has no such clause");
        const TvClause *clause = &problem->requires.items[section->clause];
        return enter_split(recheck, tv_split_disjunction(arena, problem, clause, section->separates));
    }
    const bool holds =
        tv_begin_replay(arena, recheck->smt, problem, replay, error) &&
        (section->kind == TV_SECTION_THEOREM ? recheck_theorem : recheck_values)(recheck, replay, error);
    TV_EACH (step, replay->steps)
        TV_PUSH(arena, recheck->steps, *step);
    return holds;
}

bool tv_covers_claim(TvLedger ledger, const TvProblem *problem, const TvCertificate *certificate) {
    TvArena *scratch = tv_arena_new();
    ledger.is_of_recorded_launches = certificate->is_of_recorded_launches;
    ledger.keeps_contents = certificate->keeps_contents;
    ledger.theorems.items =
        tv_duplicate(scratch, ledger.theorems.items, ledger.theorems.count, sizeof(TvTheorem *));
    TV_EACH (theorem, ledger.theorems) {
        TvTheorem *of_the_rest = tv_duplicate(scratch, *theorem, 1, sizeof **theorem);
        of_the_rest->open.count = 0;
        *theorem = of_the_rest;
    }
    TvVerdict verdict = {TV_RACE_FREE, .bounds_assumed = !certificate->claims_bounds};
    TV_PUSH(scratch, verdict.assumptions, (TvAssumption){.unchecked = certificate->assumes_of_execution});
    tv_seal(&ledger, problem, &verdict);
    tv_arena_free(scratch);
    return verdict.outcome == TV_RACE_FREE;
}

bool tv_recheck(const TvProblem *problem, TvCertificate *certificate, TvRecheck *recheck, TvError *error) {
    *recheck = tv_begin_recheck(problem, certificate);
    TV_EACH (section, certificate->sections) {
        TvSectionReplay *replay = TV_NEW(certificate->arena, TvSectionReplay);
        replay->section = *section;
        if (!tv_recheck_section(recheck, replay, error))
            return false;
    }
    return tv_covers_claim(recheck->ledger, problem, certificate) ||
           tv_fail(error, "its theorems do not cover what it claims");
}
