#include "encoder/bounds/record.h"

#include "encoder/assumptions.h"
#include "encoder/bounds/hazards.h"
#include "encoder/check/launch.h"
#include "encoder/search/budgets.h"
#include "encoder/search/hints.h"
#include "encoder/semantics/encoding.h"
#include "encoder/witness/violation.h"

static TvEncoding *encoding_at(TvEncoding *general, const TvLaunch *launch) {
    TvEncoding *encoding =
        tv_encode(general->arena, general->logic->smt, general->problem,
                  (TvEncodingOptions){launch, .is_overwritten = general->options.is_overwritten,
                                      .hinter = tv_find_hint});
    tv_find_accesses(encoding);
    return encoding;
}

static bool is_judged(const TvEncoding *encoding, const TvLaunch *launch) {
    return !encoding->options.only_launch || launch == encoding->options.only_launch;
}

static void try_hazards(TvFalsifier *falsifier, TvEncoding *recorded, TvHazards open) {
    TvEncoding *general = falsifier->encoding;
    falsifier->encoding = recorded;
    bool is_settled = !open.count || tv_replay_for_violations(falsifier, recorded->options.only_launch);
    TV_EACH (hazard, open)
        if (hazard->safe && !tv_violation_of(falsifier, hazard) &&
            (!is_settled || (hazard->safe->roles & TV_ROLE_CONTENTS)))
            tv_falsify_hazard(falsifier, hazard, 1);
    falsifier->encoding = general;
}

void tv_try_on_record(TvFalsifier *falsifier, const TvLaunch *launch, const bool *is_doubted) {
    TvEncoding *recorded = encoding_at(falsifier->encoding, launch);
    try_hazards(falsifier, recorded, tv_open_hazards(recorded, is_doubted));
}

const char *tv_annotation_broken_on_record(const TvFalsifier *falsifier) {
    TvFalsifier own = {falsifier->encoding, .replay = falsifier->replay};
    TV_EACH (launch, falsifier->encoding->problem->launches)
        if (is_judged(falsifier->encoding, launch)) {
            tv_set_budget(own.encoding->logic->smt, TV_BOUNDS_RECORD_WORK);
            TvEncoding *recorded = encoding_at(own.encoding, launch);
            try_hazards(&own, recorded, tv_open_annotations(recorded));
        }
    const TvViolation *broken = tv_broken_annotation(&own);
    return broken ? broken->text : NULL;
}

/* No replay would get that far, so the launch's numbers must settle it. */
const char *tv_counter_broken_on_record(const TvFalsifier *falsifier) {
    const unsigned numbers = TV_INSTANCE_ROLES | TV_ROLE_LAUNCH;
    TvEncoding *general = falsifier->encoding;
    TV_EACH (op, general->problem->entry->ops) {
        if ((*op)->code != TV_OP_FOR || tv_is_in_reduction(*op) || !general->problem->launches.count ||
            !tv_counter_doubts(general, *op).count)
            continue;
        TV_EACH (launch, general->problem->launches) {
            tv_set_budget(general->logic->smt, TV_BOUNDS_RECORD_WORK);
            TvCounterDoubts doubts = is_judged(general, launch)
                                         ? tv_counter_doubts(encoding_at(general, launch), *op)
                                         : (TvCounterDoubts){0};
            TV_EACH (doubt, doubts)
                if (!(doubt->roles & ~numbers))
                    return doubt->claim;
        }
    }
    return NULL;
}
