#include "encoder/check/overwritten.h"

#include "encoder/check/overlap.h"
#include "encoder/check/pair.h"

static bool may_reach_as(TvEncoding *encoding, TvAccess *load, TvAccess *write, TvRaceKind kind) {
    if (!tv_kind_applies(encoding, load, write, kind))
        return false;
    TvPair pair = {.first = load, .second = write, .kind = kind};
    tv_pose_conflict(encoding, &pair);
    TvTerm comes_later =
        kind == TV_WITHIN_BLOCK ? tv_precedes(encoding, &pair.a, &pair.b) : encoding->logic->falsehood;
    return tv_refute_with(encoding, &pair, tv_not(comes_later), TV_EFFORT_BRIEF) != TV_UNSATISFIABLE;
}

static bool may_be_reached(TvEncoding *encoding, TvAccess *load) {
    TV_EACH (write, encoding->accesses)
        if (tv_writes(*write) && tv_may_share_allocation(encoding, load, *write) &&
            (!tv_is_weak(load) || may_reach_as(encoding, load, *write, TV_WITHIN_BLOCK) ||
             may_reach_as(encoding, load, *write, TV_BETWEEN_BLOCKS)))
            return true;
    return false;
}

/* Checking one load may resolve another, so this goes on until nothing is new. */
bool tv_mark_overwritten_loads(TvEncoding *encoding, bool *is_overwritten) {
    bool *reached = TV_NEW_ARRAY(encoding->arena, bool, encoding->problem->entry->ops.count), found = false;
    for (bool checked = true; checked;) {
        checked = false;
        TV_EACH (load, encoding->accesses) {
            if (!tv_op_state(encoding, (*load)->op)->reads_contents || (*load)->is_checked_unchanged)
                continue;
            checked = (*load)->is_checked_unchanged = true;
            reached[(*load)->op->index] |= may_be_reached(encoding, *load);
        }
    }
    for (size_t i = 0; i < encoding->problem->entry->ops.count; i++) {
        is_overwritten[i] |= reached[i];
        found |= reached[i];
    }
    return found;
}
