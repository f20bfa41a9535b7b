#include "encoder/bounds/record.h"

#include "encoder/kernel/reduction.h"
#include "encoder/proof/assumptions.h"
#include "encoder/witness/violation.h"

enum { RECORD_WORK = 1000000 };

static TvEncoding *encoding_at(TvEncoding *general, const TvLaunch *launch) {
    tv_smt_allow_work(general->logic->smt, RECORD_WORK);
    TvEncoding *encoding =
        tv_encode(general->arena, general->logic->smt, general->problem,
                  (TvEncodingOptions){launch, .is_changeable = general->options.is_changeable});
    tv_find_accesses(encoding);
    return encoding;
}

static bool is_judged(const TvEncoding *encoding, const TvLaunch *launch) {
    return !encoding->options.only_launch || launch == encoding->options.only_launch;
}

void tv_try_on_record(TvHunt *hunt, const TvLaunch *launch, TvHazards (*list)(TvEncoding *encoding)) {
    TvEncoding *general = hunt->encoding;
    hunt->encoding = encoding_at(general, launch);
    TvHazards open = list(hunt->encoding);
    bool is_settled = !open.count || tv_replay_for_violations(hunt, launch);
    TV_EACH (hazard, open)
        if (hazard->safe && !tv_violation_of(hunt, hazard) &&
            (!is_settled || (hazard->safe->roles & TV_ROLE_CONTENTS)))
            tv_hunt_hazard(hunt, hazard);
    hunt->encoding = general;
}

const char *tv_promise_broken_on_record(const TvHunt *hunt) {
    TvHunt own = {hunt->encoding, .replay = hunt->replay};
    TV_EACH (launch, hunt->encoding->problem->launches)
        if (is_judged(hunt->encoding, launch))
            tv_try_on_record(&own, launch, tv_open_promises);
    const TvViolation *broken = tv_broken_promise(&own);
    return broken ? broken->text : NULL;
}

/* No replay would get that far, so the launch's numbers must settle it. */
const char *tv_counter_broken_on_record(const TvHunt *hunt) {
    const unsigned numbers = TV_INSTANCE_ROLES | TV_ROLE_LAUNCH;
    TvEncoding *general = hunt->encoding;
    TV_EACH (op, general->problem->entry->ops) {
        if ((*op)->code != TV_OP_FOR || tv_is_in_reduction(*op) || !general->problem->launches.count ||
            !tv_counter_doubts(general, *op).count)
            continue;
        TV_EACH (launch, general->problem->launches) {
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
