/* A block that spins keeps its place on the GPU, so a wait for a block that has not started may never end.
 * For each wait, every write that could end it must come from a block that has started, or at least starts
 * sooner. */
#include "encoder/assumptions.h"
#include "encoder/check/resolve.h"
#include "encoder/describe.h"
#include "encoder/hardware/checks.h"
#include "encoder/hardware/flow.h"
#include "encoder/search/instances.h"
#include "encoder/search/simplify.h"
#include "encoder/semantics/encoding.h"

/* A few blocks on each multiprocessor of the largest GPUs. */
enum { MOST_RESIDENT_BLOCKS = 1024 };

/* No more than the smallest GPUs run at once. */
enum { NEIGHBOURS = 16 };

typedef struct {
    TvAccess *poll;
    const TvLoop *loop;
} Wait;

typedef struct {
    TvEncoding *encoding;
    TV_LIST(Wait) waits;
} Waits;

static bool is_update(const TvAccess *access, TvAtomicMode mode) {
    return access->op->code == TV_OP_ATOMIC_RMW_TKO && access->op->attributes.mode == mode;
}

static TvTerm expected_value(TvEncoding *encoding, const TvAccess *cas) {
    return tv_resolve(encoding, tv_bits_of(encoding, cas->op->roles.expected, cas->lane));
}

static bool changes_value(TvEncoding *encoding, TvAccess *access) {
    if (!tv_writes(access) || !tv_is_integer_atomic(access) || !tv_returns_value(access))
        return false;
    const TvInstance instance = tv_first_instance(encoding, access);
    TvTerm left = tv_value_left(encoding, &instance), found = tv_value_found(encoding, &instance);
    return !left || tv_may_hold(encoding, tv_not(tv_equal(left, found)));
}

static bool draws_ticket(TvEncoding *encoding, TvAccess *access) {
    return is_update(access, TV_RMW_ADD) && changes_value(encoding, access);
}

/* As a lock is taken: every block looks for the same value, and leaves another. */
static bool is_take(TvEncoding *encoding, TvAccess *access) {
    return changes_value(encoding, access) &&
           (access->op->code == TV_OP_ATOMIC_CAS_TKO
                ? !(expected_value(encoding, access)->roles & TV_INSTANCE_ROLES)
                : is_update(access, TV_RMW_XCHG) || is_update(access, TV_RMW_OR) ||
                      is_update(access, TV_RMW_AND));
}

static bool varies_in(const TvLoop *loop, TvTerm term) {
    return tv_mentions(term, loop->iteration);
}

/* Drawing from a queue, probing a table or retrying a compare-and-swap needs no other block. */
static bool makes_progress(TvEncoding *encoding, TvAccess *access, const TvLoop *loop) {
    if (access->op->code != TV_OP_ATOMIC_CAS_TKO)
        return draws_ticket(encoding, access);
    if (!tv_is_integer_atomic(access))
        return true;
    return changes_value(encoding, access) &&
           (varies_in(loop, access->offset) || varies_in(loop, expected_value(encoding, access)));
}

static bool is_wait(TvEncoding *encoding, TvAccess *poll, const TvLoop *loop) {
    TV_EACH (access, encoding->accesses)
        if ((*access == poll ||
             ((*access)->op->code == TV_OP_ATOMIC_CAS_TKO && (*access)->origin == poll->origin &&
              tv_enclosing_loop((*access)->op) == loop->op)) &&
            makes_progress(encoding, *access, loop))
            return false;
    return true;
}

static Waits find_waits(TvEncoding *encoding) {
    const TvFunction *entry = encoding->problem->entry;
    Waits found = {.encoding = encoding};
    TV_EACH (access, encoding->accesses) {
        if (!tv_is_device_wide(*access) || !tv_returns_value(*access) || (*access)->is_stray ||
            !tv_enclosing_loop((*access)->op))
            continue;
        const bool *is_dependent = tv_dependent_values(encoding->arena, entry, (*access)->op);
        const TvOp *loop = tv_enclosing_loop((*access)->op);
        while (loop && (loop->code != TV_OP_LOOP || tv_is_number(tv_loop(encoding, loop)->iteration) ||
                        !tv_decides_exit(entry, is_dependent, loop)))
            loop = tv_enclosing_loop(loop);
        if (loop && is_wait(encoding, *access, tv_loop(encoding, loop)))
            TV_PUSH(encoding->arena, found.waits, (Wait){*access, tv_loop(encoding, loop)});
    }
    return found;
}

static TvRange values_of(const TvAccess *poll) {
    return tv_signed_range(tv_scalar_bits(poll->op->roles.target->type->scalar));
}

static TvTerm any_value(TvEncoding *encoding, TvRange range) {
    return tv_fresh_variable(encoding->logic, TV_ROLE_AUXILIARY, range, "polled");
}

static TvTerm with_polls_finding(TvTerm formula, const TvOp *poll, TvTerm value) {
    TvSubstitution substitution = tv_substitution(formula->logic);
    const TvTerms reads = tv_symbols_in(formula, TV_ROLE_READ);
    TV_EACH (read, reads)
        if (((const TvValue *)(*read)->symbol->owner)->op == poll)
            tv_bind(&substitution, *read, value);
    return tv_substitute(&substitution, formula);
}

/* Holds if finding the value helps the block on. In a loop that moves from flag to flag, any value may. */
static TvTerm is_awaited(TvEncoding *encoding, const Wait *wait, const TvInstance *poll, TvTerm value) {
    if (!tv_is_integer_atomic(wait->poll) || varies_in(wait->loop, wait->poll->offset) ||
        tv_enclosing_loop(wait->poll->op) != wait->loop->op)
        return encoding->logic->truth;
    TvTerm goes_on = with_polls_finding(tv_iteration_continues(encoding, wait->loop), wait->poll->op, value);
    goes_on = with_polls_finding(tv_resolve(encoding, goes_on), wait->poll->op, value);
    return tv_at(poll, tv_simplify_quickly(wait->poll->context, tv_not(goes_on)));
}

/* In the block and the iterations of `later`, and in the first iteration of any loop of its own. */
static TvInstance instance_before(TvEncoding *encoding, TvAccess *access, const TvInstance *later) {
    TvTerms place = tv_instance_of(encoding, access->op), lane = {0};
    const TvTerms theirs = tv_instance_of(encoding, later->access->op);
    for (size_t i = 0; i < place.count; i++)
        place.items[i] = i < theirs.count && place.items[i] == theirs.items[i] ? later->place.items[i]
                                                                               : tv_constant(encoding, 0);
    for (size_t axis = 0; axis < access->lane.count; axis++)
        TV_PUSH(encoding->arena, lane, tv_constant(encoding, 0));
    return tv_instance_at(encoding, access, place, lane);
}

/* One wait of one block, and a write that could end it. */
typedef struct {
    const Wait *wait;
    TvInstance poll, write;
} Need;

/* Holds if `theirs` can be over by the time that a rising value ends the wait. */
static TvTerm is_not_behind(TvEncoding *encoding, const Need *need, const Wait *wait,
                            const TvInstance *theirs) {
    const TvRange range = values_of(wait->poll);
    TvTerm least = any_value(encoding, (TvRange){range.low + 1, range.high}),
           found = any_value(encoding, range);
    TvTerm is_least = tv_and(is_awaited(encoding, need->wait, &need->poll, least),
                             tv_not(is_awaited(encoding, need->wait, &need->poll, tv_plus(least, -1))));
    return tv_or(
        is_awaited(encoding, need->wait, &need->poll, tv_constant(encoding, range.low)),
        tv_and(is_least, tv_and(is_awaited(encoding, wait, theirs, found), tv_at_most(found, least))));
}

/* A writer that first waits at the same location either holds a lock, and so is running, or may come only
 * after this wait is over. Holds unless one of these is so. */
static TvTerm is_not_queued(const Waits *waits, const Need *need) {
    TvEncoding *encoding = waits->encoding;
    TvTerm all = encoding->logic->truth;
    TV_EACH (wait, waits->waits) {
        if (wait->poll->op->index > need->write.access->op->index || !tv_is_integer_atomic(wait->poll) ||
            wait->poll->origin != need->poll.access->origin ||
            values_of(wait->poll).low != values_of(need->poll.access).low)
            continue;
        const TvInstance theirs = wait->poll == need->write.access
                                      ? need->write
                                      : instance_before(encoding, wait->poll, &need->write);
        TvTerm enters = tv_and(tv_resolve(encoding, tv_reached(encoding, wait->loop->op)),
                               tv_is_unmasked(encoding, wait->poll));
        TvTerm waits_too = tv_and(tv_at(&theirs, enters), tv_same_location(&theirs, &need->write));
        all = tv_and(all, tv_implies(waits_too, is_take(encoding, wait->poll)
                                                    ? encoding->logic->falsehood
                                                    : is_not_behind(encoding, need, wait, &theirs)));
    }
    return all;
}

/* Holds unless the writer drew an earlier ticket than the waiter, or won a claim that the waiter has tried.
 */
static TvTerm has_not_shown_itself(TvEncoding *encoding, const Need *need) {
    TvTerm all = encoding->logic->truth;
    TV_EACH (access, encoding->accesses) {
        const size_t index = (*access)->op->index;
        if (index >= need->wait->loop->op->index || index >= need->write.access->op->index ||
            tv_type_lanes((*access)->op->roles.target->type) > 1 ||
            !(draws_ticket(encoding, *access) || is_take(encoding, *access)))
            continue;
        const TvInstance ours = instance_before(encoding, *access, &need->poll);
        const TvInstance theirs = instance_before(encoding, *access, &need->write);
        TvTerm both = tv_and(tv_does_run(encoding, &ours),
                             tv_and(tv_does_run(encoding, &theirs), tv_same_location(&theirs, &ours)));
        TvTerm found = tv_value_found(encoding, &theirs), own = tv_value_found(encoding, &ours);
        if (draws_ticket(encoding, *access)) {
            /* A counter that starts small does not come near wrapping. */
            const TvRange unwrapped = {0, values_of(*access).high / 2};
            TvTerm starts_small =
                tv_in_range(tv_initial_value_at(encoding, &ours), (TvRange){0, unwrapped.high / 2});
            both = tv_and(both, tv_positive(tv_operand_value(encoding, &theirs)));
            TvTerm stay_small = tv_and(tv_in_range(own, unwrapped), tv_in_range(found, unwrapped));
            all = tv_and(all,
                         tv_implies(both, tv_and(tv_less(own, found), tv_implies(starts_small, stay_small))));
        } else if ((*access)->origin == need->poll.access->origin || !tv_enclosing_loop((*access)->op)) {
            all = tv_and(all, tv_implies(both, tv_equal(found, tv_value_left(encoding, &theirs))));
        }
    }
    return all;
}

/* Blocks start in order of their ids, with axis 0 the fastest. */
static TvTerm starts_later(const TvInstance *block, const TvInstance *than) {
    TvTerm is_later = block->place.items[0]->logic->falsehood;
    for (size_t axis = 0; axis < TV_GRID_AXES; axis++) {
        TvTerm a = block->place.items[axis], b = than->place.items[axis];
        is_later = tv_or(tv_less(b, a), tv_and(tv_equal(a, b), is_later));
    }
    return is_later;
}

static TvTerm is_neighbour(const TvInstance *later, const TvInstance *block) {
    const TvTerm *a = later->place.items, *b = block->place.items;
    return tv_and(tv_less(a[0], tv_plus(b[0], NEIGHBOURS)),
                  tv_and(tv_equal(a[1], b[1]), tv_equal(a[2], b[2])));
}

static bool comes_before_all_waits(const Waits *waits, const TvOp *write) {
    TV_EACH (wait, waits->waits) {
        const TvOp *first = wait->loop->op;
        while (tv_enclosing_loop(first))
            first = tv_enclosing_loop(first);
        if (first->index < write->index)
            return false;
    }
    return true;
}

typedef enum { NEEDS_NOTHING, NEEDS_DISPATCH_ORDER, NEEDS_NEIGHBOURS, NEEDS_ALL_RESIDENT } Progress;

static Progress progress_of(const Waits *waits, const Wait *wait) {
    TvEncoding *encoding = waits->encoding;
    Progress progress = NEEDS_NOTHING;
    const TvAccesses writes = tv_writes_near(encoding, wait->poll);
    TV_EACH (access, writes) {
        if (tv_is_weak(*access))
            continue;
        const Need need = {wait, tv_first_instance(encoding, wait->poll), tv_new_instance(encoding, *access)};
        TvTerm value = any_value(encoding, values_of(wait->poll));
        const bool is_alike =
            tv_is_integer_atomic(*access) && values_of(*access).low == values_of(wait->poll).low;
        TvTerm may_be_absent =
            tv_all(encoding->logic,
                   TV_TERMS(tv_may_run(&need.poll), tv_may_touch(encoding, &need.write, &need.poll),
                            is_alike ? tv_may_produce(encoding, &need.write, value) : encoding->logic->truth,
                            is_awaited(encoding, wait, &need.poll, value), is_not_queued(waits, &need),
                            has_not_shown_itself(encoding, &need)));
        TvTerm is_later = tv_and(may_be_absent, starts_later(&need.write, &need.poll));
        if (tv_may_hold(encoding, is_later)) {
            if (!comes_before_all_waits(waits, (*access)->op) ||
                tv_may_hold(encoding, tv_and(is_later, tv_not(is_neighbour(&need.write, &need.poll)))))
                return NEEDS_ALL_RESIDENT;
            progress = NEEDS_NEIGHBOURS;
        } else if (progress == NEEDS_NOTHING &&
                   tv_may_hold(encoding, tv_and(may_be_absent, starts_later(&need.poll, &need.write)))) {
            progress = NEEDS_DISPATCH_ORDER;
        }
    }
    return progress;
}

/* The most blocks that a launch can have; over MOST_RESIDENT_BLOCKS where no such bound is proved. */
static int most_blocks(TvEncoding *encoding) {
    const TvTerm *grid = encoding->grid.items;
    TvTerm blocks = tv_multiply(tv_multiply(grid[0], grid[1]), grid[2]);
    int low = 1, high = MOST_RESIDENT_BLOCKS + 1;
    for (int bound = MOST_RESIDENT_BLOCKS; low < high; bound = (low + high) / 2)
        if (tv_may_hold(encoding, tv_positive(tv_plus(blocks, -bound))))
            low = bound + 1;
        else
            high = bound;
    return high;
}

static bool two_blocks_may_wait(const Waits *waits) {
    TV_EACH (wait, waits->waits) {
        const TvInstance a = tv_first_instance(waits->encoding, waits->waits.items[0].poll);
        const TvInstance b = tv_new_instance(waits->encoding, wait->poll);
        TvTerm differs = tv_and(tv_may_run(&b), tv_not(tv_same_block(&a, &b)));
        if (tv_may_hold(waits->encoding, tv_and(tv_may_run(&a), differs)))
            return true;
    }
    return false;
}

/* What the GPU must do for the waits to end, or NULL where no GPU does enough. */
static const char *demand(const Waits *waits, Progress progress) {
    static const char IN_ORDER[] = "blocks start in the order of their ids, axis 0 fastest";
    TvEncoding *encoding = waits->encoding;
    if (progress == NEEDS_DISPATCH_ORDER)
        return IN_ORDER;
    if (progress == NEEDS_NEIGHBOURS)
        return tv_format(encoding->arena, "%s, and %d run at once", IN_ORDER, NEIGHBOURS);
    const int blocks = most_blocks(encoding);
    if (blocks <= MOST_RESIDENT_BLOCKS)
        return tv_format(encoding->arena, "the GPU runs all blocks at once, up to %d", blocks);
    return two_blocks_may_wait(waits) ? NULL : "the GPU runs two blocks at once";
}

bool tv_check_waits(TvEncoding *encoding, TvVerdict *verdict) {
    const Waits waits = find_waits(encoding);
    const TvAccess *worst = NULL;
    Progress most = NEEDS_NOTHING;
    TV_EACH (wait, waits.waits) {
        const Progress progress = most == NEEDS_ALL_RESIDENT ? most : progress_of(&waits, wait);
        if (progress > most) {
            most = progress;
            worst = wait->poll;
        }
    }
    if (!worst)
        return true;
    const char *needed = demand(&waits, most), *line = tv_line_of(encoding, worst->op);
    if (needed) {
        tv_use_premises_about(encoding, encoding->grid);
        tv_take_for_granted(encoding, TV_FROM_DEFAULT,
                            tv_format(encoding->arena, "%s, for the wait at %s", needed, line), true);
        return true;
    }
    verdict->reason =
        tv_format(encoding->arena,
                  "the wait on %s (%s) may be for a block that starts later, so it hangs if the grid is "
                  "larger than the GPU runs at once, and nothing bounds the grid by that",
                  tv_array_name(worst), line);
    verdict->advice =
        "launch no more blocks than the GPU runs at once, and say so in the contract, as in `grid[0] <= "
        "132`; or wait only for blocks with lower ids, or with earlier tickets";
    return false;
}
