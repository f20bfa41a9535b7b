#include "encoder/check/obligations.h"

#include "encoder/check/family.h"
#include "encoder/check/overlap.h"

typedef struct {
    TvEncoding *encoding;
    bool lists_all;
    TvAccesses standing; /* see tv_find_families */
    TvMap judged_families;
    TvObligations obligations;
} Lister;

static bool never_overlap(TvEncoding *encoding, TvAccess *first, TvAccess *second, TvRaceKind kind) {
    TvPair pair = {.first = first, .second = second, .kind = kind};
    tv_pose_conflict(encoding, &pair);
    return tv_refute(encoding->launch, pair.race, TV_EFFORT_BRIEF) == TV_UNSATISFIABLE;
}

/* Two members of one family differ in an iteration, or else in a lane variable of the family. */
static bool families_are_disjoint(Lister *lister, const TvAccess *a, const TvAccess *b, TvRaceKind kind) {
    TvAccess *first = lister->standing.items[a->number], *second = lister->standing.items[b->number];
    if ((first == a && second == b) || (first != second && first->op == second->op))
        return false;
    uintptr_t key[] = {(uintptr_t)first, (uintptr_t)second, kind == TV_BETWEEN_BLOCKS};
    void **answer = tv_map_place(&lister->judged_families, key, sizeof key);
    if (!*answer) {
        bool is_within_family = first == second && kind != TV_BETWEEN_BLOCKS;
        bool are_disjoint =
            never_overlap(lister->encoding, first, second,
                          kind == TV_BETWEEN_BLOCKS ? kind : TV_WITHIN_BLOCK) &&
            (!is_within_family || never_overlap(lister->encoding, first, second, TV_WITHIN_OP));
        *answer = (void *)tv_boolean(lister->encoding->logic, are_disjoint);
    }
    return tv_is_true(*answer);
}

static void add_pair(Lister *lister, TvAccess *first, TvAccess *second, TvRaceKind kind) {
    bool is_settled = families_are_disjoint(lister, first, second, kind);
    if (is_settled && !lister->lists_all)
        return;
    TvPair *pair = TV_NEW(lister->encoding->arena, TvPair);
    *pair =
        (TvPair){.first = first, .second = second, .kind = kind, .justification = TV_BY_DISJOINT_FOOTPRINTS};
    if (!is_settled)
        tv_discharge(lister->encoding, pair, TV_EFFORT_BRIEF);
    TV_PUSH(lister->encoding->arena, lister->obligations.pairs, pair);
}

TvObligations tv_list_obligations(TvEncoding *encoding, bool lists_all) {
    Lister lister = {encoding, lists_all, tv_find_families(encoding),
                     .judged_families = {.arena = encoding->arena}};
    for (size_t j = 0; j < encoding->accesses.count; j++)
        for (size_t i = 0; i <= j; i++) {
            TvAccess *first = encoding->accesses.items[i], *second = encoding->accesses.items[j];
            bool writes = tv_writes(first) || tv_writes(second),
                 may_meet = writes && tv_may_share_allocation(encoding, first, second);
            lister.obligations.read_only += !writes;
            lister.obligations.separate += writes && !may_meet;
            for (TvRaceKind kind = 0; may_meet && kind < TV_RACE_KIND_COUNT; kind++)
                if (tv_kind_applies(encoding, first, second, kind))
                    add_pair(&lister, first, second, kind);
        }
    return lister.obligations;
}
