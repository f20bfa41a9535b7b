/* The claim rule. An update that finds a value and leaves another uses that value up: a second update can
 * find it only if some write has left it again. */
#include "encoder/check/rules.h"

static TvTerm changes_value(TvEncoding *encoding, const TvObservation *update) {
    TvTerm left = tv_value_left(encoding, &update->instance);
    return left ? tv_not(tv_equal(left, update->value)) : encoding->logic->falsehood;
}

static TvTerms writes_of_value(TvEncoding *encoding, const TvObservation *claim) {
    TvTerms faults = {0};
    TvAccesses writes = tv_writes_near(encoding, claim->instance.access);
    TV_EACH (access, writes) {
        TvInstance write = tv_new_instance(encoding, *access);
        TvTerm touches = tv_may_touch(encoding, &write, &claim->instance);
        TvTerm leaves = tv_may_produce(encoding, &write, claim->value);
        TV_PUSH(encoding->arena, faults,
                tv_and(touches, tv_implies(tv_same_location(&claim->instance, &write), leaves)));
    }
    return faults;
}

TvWays tv_ways_by_claim(TvEncoding *encoding, const TvInstance *a, const TvInstance *b) {
    TvWays ways = {0};
    TvObservations firsts = tv_updates_on_the_way(encoding, a), seconds = tv_updates_on_the_way(encoding, b);
    TV_EACH (first, firsts) {
        TvTerm has_rival = encoding->logic->falsehood;
        if (tv_is_atomic_add(first->instance.access))
            continue;
        TV_EACH (second, seconds) {
            TvTerm are_rivals = tv_are_rivals(first, second);
            has_rival = tv_or(has_rival, tv_and(are_rivals, changes_value(encoding, second)));
        }
        TvTerm both_claim = tv_and(has_rival, changes_value(encoding, first));
        if (!tv_is_false(both_claim))
            TV_PUSH(encoding->arena, ways, (TvWay){both_claim, .faults = writes_of_value(encoding, first)});
    }
    return ways;
}
