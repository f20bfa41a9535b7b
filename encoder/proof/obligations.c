#include "encoder/proof/obligations.h"

#include "encoder/proof/overlap.h"

TvObligations tv_list_obligations(TvEncoding *encoding, bool lists_all) {
    (void)lists_all;
    TvObligations obligations = {0};
    for (size_t j = 0; j < encoding->accesses.count; j++)
        for (size_t i = 0; i <= j; i++) {
            TvAccess *first = encoding->accesses.items[i], *second = encoding->accesses.items[j];
            if (!tv_writes(first) && !tv_writes(second)) {
                obligations.read_only++;
                continue;
            }
            if (!tv_may_share_allocation(encoding, first, second)) {
                obligations.separate++;
                continue;
            }
            for (TvRaceKind kind = 0; kind < TV_RACE_KIND_COUNT; kind++) {
                if (!tv_kind_applies(encoding, first, second, kind))
                    continue;
                TvPair *pair = TV_NEW(encoding->arena, TvPair);
                *pair = (TvPair){.first = first, .second = second, .kind = kind};
                tv_discharge(encoding, pair, TV_EFFORT_BRIEF);
                TV_PUSH(encoding->arena, obligations.pairs, pair);
            }
        }
    return obligations;
}
