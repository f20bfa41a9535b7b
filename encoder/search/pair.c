#include "encoder/search/pair.h"

#include "encoder/search/synchronise.h"

TvAnswer tv_refute_with(TvEncoding *encoding, const TvPair *pair, TvTerm formula, TvEffort effort) {
    TvQuestion question = pair->race;
    question.formulas.capacity = 0; /* so that the pair's own list is left as it is */
    tv_add_conjuncts(&question.formulas, formula);
    return tv_refute(encoding->launch, question, effort);
}

void tv_discharge(TvEncoding *encoding, TvPair *pair, TvEffort effort) {
    if (pair->answer == TV_UNDECIDED) {
        /* Where the two do meet, and synchronise, showing that they meet must not use up the budget. */
        bool may_synchronise = effort == TV_EFFORT_FULL && tv_uses_release_and_acquire(encoding);
        uint64_t aside = tv_smt_set_aside(encoding->logic->smt, may_synchronise ? 4 : 1);
        pair->answer = tv_refute(encoding->launch, pair->race, effort);
        tv_smt_give_back(encoding->logic->smt, aside);
    }
    if (pair->answer == TV_UNSATISFIABLE) {
        pair->justification = pair->leans_on_tokens ? TV_BY_TOKEN_ORDER : TV_BY_DISJOINT_FOOTPRINTS;
        pair->argument = pair->leans_on_tokens
                             ? "Wherever the two can touch one element, one waits for the other's token."
                             : NULL;
    } else if (effort == TV_EFFORT_FULL && tv_prove_synchronised(encoding, pair)) {
        pair->justification = TV_BY_SYNCHRONISATION;
    }
}

/* Without the overlap, and so without any arithmetic on addresses. */
static bool is_always_ordered(TvEncoding *encoding, const TvPair *pair, TvTerm overlap) {
    TvQuestion question = {.consequences = pair->race.consequences};
    TvTerms left_out = {0};
    tv_add_conjuncts(&left_out, overlap);
    TV_EACH (formula, pair->race.formulas)
        if (!tv_terms_contain(left_out, *formula))
            TV_PUSH(encoding->arena, question.formulas, *formula);
    TvContext *context = tv_context_of_question(encoding, pair->race, encoding->logic->truth);
    return tv_refute_in(context, question, TV_EFFORT_NO_SOLVER) == TV_UNSATISFIABLE;
}

static void attempt_briefly(TvEncoding *encoding, TvPair *pair) {
    const TvConflict *conflict = tv_conflict(encoding, pair->first, pair->second, pair->kind);
    TvTerm ordered = tv_are_ordered(encoding, conflict, pair->kind);
    pair->a = conflict->a;
    pair->b = conflict->b;
    pair->race = conflict->meeting;
    tv_add_conjuncts(&pair->race.formulas, tv_not(ordered));
    if (!tv_is_false(ordered) && is_always_ordered(encoding, pair, conflict->overlap)) {
        pair->justification = TV_BY_TOKEN_ORDER;
        return;
    }
    pair->leans_on_tokens = !tv_is_false(ordered);
    pair->answer = TV_UNDECIDED;
    tv_discharge(encoding, pair, TV_EFFORT_BRIEF);
}

static void add_pair(TvEncoding *encoding, TvPairs *pairs, TvPair pair, bool lists_all) {
    pair.justification = tv_justify_at_sight(encoding, pair.first, pair.second, pair.kind);
    if (pair.justification != TV_NOT_DISCHARGED && !lists_all)
        return;
    TV_PUSH(encoding->arena, *pairs, tv_duplicate(encoding->arena, &pair, 1, sizeof pair));
    if (pair.justification == TV_NOT_DISCHARGED)
        attempt_briefly(encoding, pairs->items[pairs->count - 1]);
}

TvObligations tv_list_obligations(TvEncoding *encoding, bool lists_all) {
    TvObligations obligations = {0};
    for (size_t j = 0; j < encoding->accesses.count; j++)
        for (size_t i = 0; i <= j; i++) {
            TvAccess *first = encoding->accesses.items[i], *second = encoding->accesses.items[j];
            bool writes = tv_writes(first) || tv_writes(second),
                 may_meet = writes && tv_may_share_allocation(encoding, first, second);
            obligations.read_only += !writes;
            obligations.separate += writes && !may_meet;
            for (TvRaceKind kind = 0; may_meet && kind < TV_RACE_KIND_COUNT; kind++)
                if (tv_kind_applies(encoding, first, second, kind))
                    add_pair(encoding, &obligations.pairs, (TvPair){first, second, kind, .argument = NULL},
                             lists_all);
        }
    return obligations;
}
