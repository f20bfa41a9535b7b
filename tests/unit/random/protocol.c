/* The protocols of docs/synchronisation.md. Every decision in one may slip, and any part may stand in a loop
 * that runs once or not at all. */
#include <string.h>

#include "tests/unit/random/access.h"
#include "tests/unit/random/expression.h"
#include "tests/unit/random/families.h"
#include "tests/unit/random/vector.h"

enum { ODDS_OF_A_SLIP = 24, SECOND_FLAG = 7 };

typedef struct {
    TvKernelDraft *draft;
    const char *flags;
    TvOperand first_token, token; /* the latter is what the next step waits for */
} Protocol;

static bool slips(const Protocol *protocol) {
    if (!tv_one_in(protocol->draft->dice, ODDS_OF_A_SLIP))
        return false;
    tv_mark_feature(protocol->draft, TV_WITH_SLIP);
    return true;
}

static TvOperand number(const Protocol *protocol, int64_t value) {
    return tv_splat(protocol->draft, TV_INDEX, value);
}

static TvOperand plus(const Protocol *protocol, TvOperand value, int64_t amount) {
    return tv_with_number(protocol->draft, "addi", value, amount);
}

static TvOperand or_off_by_one(const Protocol *protocol, TvOperand value) {
    return slips(protocol) ? plus(protocol, value, TV_PICK(protocol->draft->dice, int, -1, -1, 1)) : value;
}

static TvOperand holds(const Protocol *protocol, TvOperand a, const char *relation, TvOperand b) {
    return tv_compare(protocol->draft, relation, "signed", a, b);
}

static TvOperand negation(const Protocol *protocol, TvOperand truth) {
    return tv_with_number(protocol->draft, "xori", truth, 1);
}

typedef enum { INLINE, BRANCH, LOOP } RegionKind;

typedef struct {
    RegionKind kind;
    TvOperand before;
    TvOpenRegion frame;
} Region;

static Region enter_loop(Protocol *protocol, TvOpenRegion frame) {
    Region region = {LOOP, protocol->token, frame};
    protocol->token = frame.carried.items[0];
    return region;
}

static Region maybe_open_loop(Protocol *protocol, int odds) {
    return tv_one_in(protocol->draft->dice, odds)
               ? enter_loop(protocol, tv_open_degenerate_loop(protocol->draft, tv_just(protocol->token)))
               : (Region){.kind = INLINE};
}

/* Now and then the whole protocol is repeated. `round` counts from 0. */
static Region open_rounds(Protocol *protocol, TvOperand *round) {
    TvKernelDraft *draft = protocol->draft;
    *round = number(protocol, 0);
    if (!tv_one_in(draft->dice, 5))
        return maybe_open_loop(protocol, 2);
    TvOperand count = tv_one_in(draft->dice, 2) ? tv_with_number(draft, "mini signed", tv_named("%n"), 3)
                                                : number(protocol, 2);
    TvOpenRegion frame = tv_open_loop(draft, *round, count, number(protocol, 1), tv_just(protocol->token));
    *round = frame.counter;
    return enter_loop(protocol, frame);
}

/* What follows runs only if the condition holds: by a branch, a `break`, a trip count or a `return`. */
static Region open_guard(Protocol *protocol, TvOperand condition, bool is_last) {
    TvKernelDraft *draft = protocol->draft;
    TvOperands token = tv_just(protocol->token);
    int kind = tv_roll(draft->dice, 8);
    if (kind == 7 && is_last) {
        tv_return_if(draft, negation(protocol, condition));
        return (Region){.kind = INLINE};
    }
    if (kind == 6) {
        TvOperand zero = number(protocol, 0), one = number(protocol, 1);
        tv_mark_feature(draft, TV_WITH_SHORT_LOOP);
        return enter_loop(protocol,
                          tv_open_loop(draft, zero, tv_select(draft, condition, one, zero), one, token));
    }
    if (kind < 4)
        return (Region){BRANCH, protocol->token, tv_open_if(draft, condition, token)};
    tv_mark_feature(draft, TV_WITH_SINGLE_LOOP);
    Region region = enter_loop(protocol, tv_open_bare_loop(draft, token, "break"));
    tv_leave_if(draft, negation(protocol, condition), "break", tv_just(protocol->token));
    return region;
}

static void close_region(Protocol *protocol, const Region *region) {
    if (region->kind == INLINE)
        return;
    TvOperands handed = tv_just(slips(protocol) ? region->before : protocol->token);
    if (region->kind == BRANCH)
        tv_open_else(protocol->draft, &region->frame, handed);
    protocol->token =
        (region->kind == BRANCH ? tv_close_if(protocol->draft, &region->frame, tv_just(region->before))
                                : tv_close_loop(protocol->draft, &region->frame, handed))
            .items[0];
}

typedef struct {
    const char *mode; /* "load", "store", "cas", or that of an atomic_rmw_tko */
    const char *ordering;
    TvOperand operand, expected;
} Atomic;

/* Through a view of the first flags, whose end the cell may be past. */
static TvOperand through_view(Protocol *protocol, TvOperand cell, Atomic atomic, const char *scope) {
    TvKernelDraft *draft = protocol->draft;
    int extent = TV_PICK(draft->dice, int, 16, 16, 1, 2);
    const char *tensor = tv_format(draft->arena, "tensor_view<%dxi32, strides=[1]>", extent);
    const char *type = tv_format(draft->arena, "partition_view<tile=(1), %s>", tensor);
    TvOperandType line = {32, 1, {1}};
    TvOperand view = tv_emit(draft, line, "make_tensor_view %s, shape = [%d], strides = [1] : %s",
                             protocol->flags, extent, tensor);
    view = tv_emit(draft, line, "make_partition_view %s : %s", view.name, type);
    const char *at = tv_format(draft->arena, "%s[%s] token=%s", view.name, cell.name, protocol->token.name);
    if (!strcmp(atomic.mode, "store")) {
        const char *operand = tv_fit(draft, atomic.operand, line).name;
        protocol->token =
            tv_emit(draft, TV_TOKEN, "store_view_tko %s %s %s, %s : tile<1xi32>, %s, tile<i32> -> token",
                    atomic.ordering, scope, operand, at, type);
        return atomic.operand;
    }
    TvOperand found = tv_lead_result(draft, line);
    protocol->token = tv_emit(draft, TV_TOKEN, "load_view_tko %s %s %s : %s, tile<i32> -> tile<1xi32>, token",
                              atomic.ordering, scope, at, type);
    return tv_fit(draft, found, TV_INDEX);
}

/* True in every block, or else in some. */
static TvOperand likely_truth(const Protocol *protocol) {
    return tv_one_in(protocol->draft->dice, 2) ? tv_random_truth(protocol->draft, TV_INDEX, 0)
                                               : holds(protocol, TV_BLOCK, "less_than", number(protocol, 6));
}

typedef enum { PLAINLY, MASKED, SELECTED, VIEWED } Route;

static TvOperand write_atomic(Protocol *protocol, TvOperand cell, Atomic atomic, const char *scope) {
    TvKernelDraft *draft = protocol->draft;
    bool is_load = !strcmp(atomic.mode, "load"), is_store = !strcmp(atomic.mode, "store");
    Route route = tv_one_in(draft->dice, 8)
                      ? (Route)tv_between(draft->dice, MASKED, is_load || is_store ? VIEWED : SELECTED)
                      : PLAINLY;
    if (route != PLAINLY)
        tv_mark_feature(draft, TV_WITH_ODD_ATOMIC);
    if (route == VIEWED)
        return through_view(protocol, cell, atomic, scope);
    const char *pointer = tv_point_at(draft, protocol->flags, cell, 32).name;
    if (route == SELECTED)
        pointer = tv_emit(draft, TV_INDEX, "select %s, %s, %%b : tile<i1>, tile<ptr<i32>>",
                          likely_truth(protocol).name, pointer)
                      .name;
    const char *mask = route == MASKED ? tv_format(draft->arena, ", %s", likely_truth(protocol).name) : "";
    const char *head = tv_format(draft->arena, "%s %s %s", atomic.ordering, scope, pointer);
    const char *operand = atomic.operand.name;
    const char *text =
        is_load    ? tv_format(draft->arena, "load_ptr_tko %s", head)
        : is_store ? tv_format(draft->arena, "store_ptr_tko %s, %s", head, operand)
        : !strcmp(atomic.mode, "cas")
            ? tv_format(draft->arena, "atomic_cas_tko %s, %s, %s", head, atomic.expected.name, operand)
            : tv_format(draft->arena, "atomic_rmw_tko %s, %s, %s", head, atomic.mode, operand);
    TvOperand found = is_store ? atomic.operand : tv_lead_result(draft, TV_INDEX);
    protocol->token = tv_emit(draft, TV_TOKEN, "%s%s token=%s : tile<ptr<i32>>%s%s -> %stoken", text, mask,
                              protocol->token.name, is_load ? "" : ", tile<i32>", *mask ? ", tile<i1>" : "",
                              is_store ? "" : "tile<i32>, ");
    return found;
}

/* Returns what it found. */
static TvOperand perform(Protocol *protocol, TvOperand cell, Atomic atomic) {
    TvKernelDraft *draft = protocol->draft;
    const char *scope = "device";
    int slip = slips(protocol) ? tv_roll(draft->dice, 4) : -1;
    atomic.ordering = slip == 0 ? "relaxed" : atomic.ordering;
    scope = slip == 1 ? "tl_blk" : scope;
    TvOperand before = protocol->token, found;
    protocol->token = slip == 2 ? protocol->first_token : before;
    if (tv_one_in(draft->dice, 10)) {
        TvOperand unread = number(protocol, tv_roll(draft->dice, 2));
        TvOpenRegion frame = tv_open_degenerate_loop(draft, (TvOperands){{protocol->token, unread}, 2});
        protocol->token = frame.carried.items[0];
        found = write_atomic(protocol, cell, atomic, scope);
        TvOperands results = tv_close_loop(draft, &frame, (TvOperands){{protocol->token, found}, 2});
        protocol->token = results.items[0];
        found = results.items[1];
    } else {
        found = write_atomic(protocol, cell, atomic, scope);
    }
    protocol->token = slip == 3 ? before : protocol->token;
    return found;
}

static Atomic poll(const Protocol *protocol) {
    const char *mode = TV_PICK_WORD(protocol->draft->dice, "load", "add", "or", "cas");
    TvOperand zero = number(protocol, 0);
    return (Atomic){mode, "acquire", zero, zero};
}

static void await(Protocol *protocol, TvOperand cell, Atomic atomic, const char *relation, TvOperand target) {
    TvKernelDraft *draft = protocol->draft;
    bool ends_in_break = tv_one_in(draft->dice, 3);
    Region region = enter_loop(
        protocol, tv_open_bare_loop(draft, tv_just(protocol->token), ends_in_break ? "break" : "continue"));
    TvOperand is_done = holds(protocol, perform(protocol, cell, atomic), relation, target);
    if (slips(protocol))
        is_done = tv_binary(draft, "ori", is_done, tv_random_truth(draft, TV_INDEX, 0));
    if (ends_in_break)
        tv_leave_if(draft, negation(protocol, is_done), "continue", tv_just(protocol->token));
    else
        tv_leave_if(draft, is_done, "break", tv_just(protocol->token));
    close_region(protocol, &region);
}

/* An atomic that has no part in the protocol. Some do no harm. */
static void maybe_stray(Protocol *protocol, TvOperand cell) {
    TvKernelDraft *draft = protocol->draft;
    if (!tv_one_in(draft->dice, 12))
        return;
    tv_mark_feature(draft, TV_WITH_STRAY_ATOMIC);
    Region region = tv_one_in(draft->dice, 2)
                        ? open_guard(protocol, tv_random_truth(draft, TV_INDEX, 0), false)
                        : (Region){.kind = INLINE};
    Atomic atomic = {.mode = TV_PICK_WORD(draft->dice, "load", "store", "add", "xchg", "cas", "max", "min",
                                          "umax", "umin", "and", "or", "xor")};
    atomic.ordering = *atomic.mode == 'l' ? "relaxed" : TV_PICK_WORD(draft->dice, "relaxed", "release");
    atomic.operand = number(protocol, TV_PICK(draft->dice, int, 0, 0, 1, -1, 2));
    atomic.expected = number(protocol, tv_roll(draft->dice, 3));
    perform(protocol, cell, atomic);
    close_region(protocol, &region);
}

/* One or two weak accesses. The two may be unordered, which no protocol makes up for. */
static void touch(Protocol *protocol, const char *mnemonic, TvOperand slots) {
    TvKernelDraft *draft = protocol->draft;
    bool is_unordered = tv_one_in(draft->dice, draft->loop_depth ? 3 : 12);
    Region region = maybe_open_loop(protocol, 5);
    TvOperand pointers = tv_point_at(draft, "%p", slots, 32), before = protocol->token;
    TvManner manner = {mnemonic, "weak", before.name};
    protocol->token = tv_access_pointers(draft, manner, pointers, TV_NO_MASK);
    if (is_unordered) {
        tv_mark_feature(draft, TV_WITH_SLIP);
        TvOperand other = tv_access_pointers(draft, manner, pointers, TV_NO_MASK);
        protocol->token =
            tv_emit(draft, TV_TOKEN, "join_tokens %s, %s : token", protocol->token.name, other.name);
    } else if (tv_one_in(draft->dice, 8)) {
        manner.after = protocol->token.name;
        protocol->token = tv_access_pointers(draft, manner, pointers, TV_NO_MASK);
    }
    close_region(protocol, &region);
}

static Protocol begin(TvKernelDraft *draft, TvOperand token, TvFeature feature) {
    tv_mark_feature(draft, feature);
    if (tv_one_in(draft->dice, feature == TV_WITH_LOCK ? 4 : 16))
        return (Protocol){draft, tv_random_vector(draft, TV_IN_GLOBAL, TV_BLOCK).base, token, token};
    if (!tv_one_in(draft->dice, 10))
        tv_demand_clause(draft, "zeroed(f)");
    return (Protocol){draft, "%f", token, token};
}

static TvOperand random_bin(const Protocol *protocol) {
    TvKernelDraft *draft = protocol->draft;
    return tv_one_in(draft->dice, 3)
               ? tv_with_number(draft, "andi", tv_named(TV_PICK_WORD(draft->dice, "%id", "%id", "%n")), 1)
               : number(protocol, 0);
}

static void unlock(Protocol *protocol, TvOperand lock) {
    const char *mode = TV_PICK_WORD(protocol->draft->dice, "store", "store", "xchg", "cas", "and", "add");
    TvOperand operand = number(protocol, strcmp(mode, "add") ? 0 : -1);
    perform(protocol, lock, (Atomic){mode, "release", operand, number(protocol, 1)});
}

TvOperand tv_family_locks(TvKernelDraft *draft, TvOperand token) {
    Protocol *protocol = (Protocol[]){begin(draft, token, TV_WITH_LOCK)};
    TvOperand round;
    Region rounds = open_rounds(protocol, &round), attempt = {.kind = INLINE};
    TvOperand lock = random_bin(protocol), zero = number(protocol, 0), one = number(protocol, 1);
    Atomic take = {TV_PICK_WORD(draft->dice, "cas", "cas", "cas", "xchg", "xchg", "or"), NULL, one, zero};
    take.ordering = TV_PICK_WORD(draft->dice, "acquire", "acq_rel");
    take.operand = or_off_by_one(protocol, one);
    bool asks_if_taken = tv_one_in(draft->dice, 4);
    const char *relation = asks_if_taken ? "not_equal" : "equal";
    maybe_stray(protocol, lock);
    if (tv_one_in(draft->dice, 3))
        await(protocol, lock, take, relation, asks_if_taken ? one : zero);
    else
        attempt = open_guard(
            protocol, holds(protocol, perform(protocol, lock, take), relation, asks_if_taken ? one : zero),
            true);
    TvOperand slot = slips(protocol) ? random_bin(protocol) : lock;
    touch(protocol, "store", slot);
    maybe_stray(protocol, lock);
    Region around = maybe_open_loop(protocol, 5);
    unlock(protocol, lock);
    close_region(protocol, &around);
    if (slips(protocol))
        touch(protocol, "load", slot);
    close_region(protocol, &attempt);
    if (slips(protocol))
        unlock(protocol, lock);
    close_region(protocol, &rounds);
    return protocol->token;
}

static void publish(Protocol *protocol, TvOperand cell, TvOperand value) {
    const char *mode = TV_PICK_WORD(protocol->draft->dice, "store", "store", "xchg", "max");
    perform(protocol, cell, (Atomic){mode, "release", .operand = or_off_by_one(protocol, value)});
}

static void await_value(Protocol *protocol, TvOperand cell, TvOperand value) {
    const char *relation = TV_PICK_WORD(protocol->draft->dice, "equal", "greater_than_or_equal");
    value = or_off_by_one(protocol, value);
    await(protocol, cell, poll(protocol), relation, value);
}

/* Block 0 fills a slot in each round, and the others read it. */
static TvOperand hand_off(Protocol *protocol) {
    TvOperand round, cell = number(protocol, 0);
    Region rounds = open_rounds(protocol, &round);
    TvOperand value = plus(protocol, round, 1), slot = slips(protocol) ? cell : round;
    TvOperand producers = or_off_by_one(protocol, number(protocol, 1));
    Region region = open_guard(protocol, holds(protocol, TV_BLOCK, "less_than", producers), false);
    touch(protocol, "store", slot);
    publish(protocol, cell, value);
    if (slips(protocol))
        touch(protocol, "store", slot);
    close_region(protocol, &region);
    maybe_stray(protocol, cell);
    region = open_guard(protocol, holds(protocol, TV_BLOCK, "greater_than", cell), true);
    Region attempt = {.kind = INLINE};
    if (tv_one_in(protocol->draft->dice, 3)) {
        TvOperand found = perform(protocol, cell, poll(protocol));
        attempt = open_guard(protocol, holds(protocol, found, "equal", or_off_by_one(protocol, value)), true);
    } else {
        await_value(protocol, cell, value);
    }
    touch(protocol, "load", slot);
    close_region(protocol, &attempt);
    close_region(protocol, &region);
    close_region(protocol, &rounds);
    return protocol->token;
}

/* Each block waits for the one before: on one rising flag, or on a flag for each. */
static TvOperand chain(Protocol *protocol) {
    Region whole = maybe_open_loop(protocol, 2);
    TvOperand zero = number(protocol, 0), one = number(protocol, 1), next = plus(protocol, TV_BLOCK, 1);
    bool is_shared = tv_one_in(protocol->draft->dice, 2);
    Region region =
        open_guard(protocol, holds(protocol, TV_BLOCK, "greater_than", slips(protocol) ? one : zero), false);
    await_value(protocol, is_shared ? zero : or_off_by_one(protocol, TV_BLOCK), is_shared ? TV_BLOCK : one);
    close_region(protocol, &region);
    maybe_stray(protocol, is_shared ? zero : next);
    touch(protocol, "store", zero);
    publish(protocol, is_shared ? zero : next, is_shared ? next : one);
    close_region(protocol, &whole);
    return protocol->token;
}

TvOperand tv_family_flags(TvKernelDraft *draft, TvOperand token) {
    bool is_chain = tv_one_in(draft->dice, 2);
    Protocol protocol = begin(draft, token, is_chain ? TV_WITH_CHAIN : TV_WITH_FLAG);
    return is_chain ? chain(&protocol) : hand_off(&protocol);
}

static TvOperand bit_of(const Protocol *protocol, TvOperand position) {
    return tv_binary(protocol->draft, "shli", number(protocol, 1), position);
}

/* Each block fills its slot and sets its bit. Then the one that completes the mask, or each after a wait for
 * one bit, reads another's. */
static TvOperand arrive_by_bits(Protocol *protocol) {
    TvKernelDraft *draft = protocol->draft;
    TvOperand cell = number(protocol, 0), blocks = tv_named("%blocks"), zero = cell;
    tv_demand_clause(draft, "grid[0] <= 4");
    touch(protocol, "store", TV_BLOCK);
    maybe_stray(protocol, cell);
    TvOperand bit = or_off_by_one(protocol, bit_of(protocol, TV_BLOCK));
    TvOperand found = perform(protocol, cell, (Atomic){"or", "acq_rel", .operand = bit});
    if (tv_one_in(draft->dice, 3)) {
        await(protocol, cell, poll(protocol), "equal",
              plus(protocol, bit_of(protocol, or_off_by_one(protocol, blocks)), -1));
        touch(protocol, "load", zero);
        return protocol->token;
    }
    const bool wants_one = tv_one_in(draft->dice, 3);
    TvOperand wanted = or_off_by_one(protocol, wants_one ? number(protocol, 1)
                                                         : plus(protocol, bit_of(protocol, blocks), -1));
    TvOperand is_done = wants_one
                            ? holds(protocol, tv_binary(draft, "andi", found, wanted), "not_equal", zero)
                            : holds(protocol, tv_binary(draft, "ori", found, bit), "equal", wanted);
    Region last = open_guard(protocol, is_done, true);
    touch(protocol, (wants_one ? slips(protocol) : tv_one_in(draft->dice, 2)) ? "store" : "load", zero);
    if (tv_one_in(draft->dice, 3))
        perform(protocol, cell, (Atomic){"store", "relaxed", .operand = zero});
    close_region(protocol, &last);
    return protocol->token;
}

/* Each block fills its slot and arrives. Then the last to arrive, or all after a wait, read another's. */
TvOperand tv_family_counters(TvKernelDraft *draft, TvOperand token) {
    if (tv_one_in(draft->dice, 5))
        return arrive_by_bits((Protocol[]){begin(draft, token, TV_WITH_BIT_ARRIVALS)});
    bool is_barrier = tv_one_in(draft->dice, 2);
    Protocol *protocol =
        (Protocol[]){begin(draft, token, is_barrier ? TV_WITH_BARRIER : TV_WITH_LAST_ARRIVER)};
    TvOperand round, blocks = tv_named("%blocks");
    Region rounds = open_rounds(protocol, &round), last = {.kind = INLINE};
    TvOperand counter = slips(protocol) ? number(protocol, 0) : round;
    TvOperand start = tv_with_number(draft, "muli", round, 8);
    int step = TV_PICK(draft->dice, int, 1, 1, 1, 2, -1);
    touch(protocol, "store", tv_binary(draft, "addi", start, TV_BLOCK));
    Atomic arrival = {"add", is_barrier ? "release" : "acq_rel", .operand = number(protocol, step)};
    if (slips(protocol))
        perform(protocol, counter, arrival);
    maybe_stray(protocol, counter);
    TvOperand found = perform(protocol, counter, arrival);
    TvOperand total = or_off_by_one(protocol, plus(protocol, blocks, is_barrier ? 0 : -1));
    total = tv_with_number(draft, "muli", total, step);
    const char *relation = tv_one_in(draft->dice, 2) ? "equal"
                           : step < 0                ? "less_than_or_equal"
                                                     : "greater_than_or_equal";
    if (is_barrier)
        await(protocol, counter, poll(protocol), relation, total);
    else if (step == 1 && tv_one_in(draft->dice, 3))
        last = open_guard(
            protocol,
            holds(protocol,
                  tv_binary(draft, "remi signed", plus(protocol, found, 1), plus(protocol, total, 1)),
                  "equal", number(protocol, 0)),
            true);
    else
        last = open_guard(protocol, holds(protocol, found, relation, total), true);
    TvOperand other = tv_one_in(draft->dice, 2)
                          ? tv_binary(draft, "remi signed", plus(protocol, TV_BLOCK, 1), blocks)
                          : number(protocol, 0);
    touch(protocol, !is_barrier && tv_one_in(draft->dice, 2) ? "store" : "load",
          tv_binary(draft, "addi", start, other));
    if (is_barrier ? slips(protocol) : tv_one_in(draft->dice, 3))
        perform(protocol, counter, (Atomic){"store", "relaxed", .operand = number(protocol, 0)});
    close_region(protocol, &last);
    close_region(protocol, &rounds);
    return protocol->token;
}

static void reserve(Protocol *protocol, TvOperand counter) {
    TvKernelDraft *draft = protocol->draft;
    TvOperandType form = tv_random_form(draft, 32, TV_PICK(draft->dice, int, 1, 1, 2, 4));
    TvOperand amount = or_off_by_one(protocol, number(protocol, tv_lanes(form)));
    TvOperand start = perform(protocol, counter, (Atomic){"add", "relaxed", .operand = amount});
    touch(protocol, "store", tv_binary(draft, "addi", tv_lane_numbers(draft, form), start));
    if (slips(protocol))
        perform(protocol, counter, (Atomic){"add", "relaxed", .operand = number(protocol, -1)});
}

static void reserve_by_swap(Protocol *protocol, TvOperand counter) {
    TvKernelDraft *draft = protocol->draft;
    TvOperandType form = tv_random_form(draft, 32, TV_PICK(draft->dice, int, 1, 2, 4));
    TvOperand amount = or_off_by_one(protocol, number(protocol, tv_lanes(form)));
    TvOperand seen = perform(protocol, counter, (Atomic){"load", .ordering = "relaxed"});
    TvOpenRegion frame = tv_open_bare_loop(draft, (TvOperands){{protocol->token, seen}, 2}, "continue");
    protocol->token = frame.carried.items[0];
    TvOperand expected = frame.carried.items[1];
    TvOperand end = tv_binary(draft, "addi", slips(protocol) ? seen : expected, amount);
    TvOperand found = perform(protocol, counter, (Atomic){"cas", "relaxed", end, expected});
    TvOperands handed = {{protocol->token, found}, 2};
    const char *relation = slips(protocol) ? "greater_than_or_equal" : "equal";
    tv_leave_if(draft, holds(protocol, found, relation, expected), "break", handed);
    handed = tv_close_loop(draft, &frame, handed);
    protocol->token = handed.items[0];
    touch(protocol, "store", tv_binary(draft, "addi", tv_lane_numbers(draft, form), handed.items[1]));
}

/* One draw before the loop, and one in it. */
static void drain(Protocol *protocol, TvOperand counter) {
    TvKernelDraft *draft = protocol->draft;
    TvOperand one = number(protocol, 1);
    tv_demand_clause(draft, "grid[0] <= 4096");
    TvOperand first =
        perform(protocol, counter, (Atomic){"add", "relaxed", .operand = or_off_by_one(protocol, one)});
    TvOpenRegion frame = tv_open_bare_loop(draft, (TvOperands){{protocol->token, first}, 2}, "continue");
    protocol->token = frame.carried.items[0];
    TvOperand task = frame.carried.items[1];
    tv_leave_if(draft, holds(protocol, task, "greater_than", number(protocol, 5)), "break", frame.carried);
    touch(protocol, "store", tv_with_number(draft, "maxi signed", task, slips(protocol)));
    task = or_off_by_one(protocol, perform(protocol, counter, (Atomic){"add", "relaxed", .operand = one}));
    protocol->token = tv_close_loop(draft, &frame, (TvOperands){{protocol->token, task}, 2}).items[0];
}

static void claim(Protocol *protocol, TvOperand cell) {
    TvOperand zero = number(protocol, 0);
    const char *mode = TV_PICK_WORD(protocol->draft->dice, "cas", "xchg", "or", "max", "add");
    TvOperand mark = *mode == 'c' ? plus(protocol, TV_BLOCK, 1) : number(protocol, 1);
    TvOperand found = perform(protocol, cell, (Atomic){mode, "relaxed", or_off_by_one(protocol, mark), zero});
    Region winner =
        open_guard(protocol, holds(protocol, found, "equal", or_off_by_one(protocol, zero)), true);
    touch(protocol, "store", slips(protocol) ? zero : cell);
    if (slips(protocol))
        perform(protocol, cell, (Atomic){"store", "relaxed", .operand = zero});
    close_region(protocol, &winner);
}

static void take_turns(Protocol *protocol, TvOperand counter) {
    TvOperand one = number(protocol, 1), serving = plus(protocol, counter, SECOND_FLAG);
    TvOperand ticket = perform(protocol, counter, (Atomic){"add", "relaxed", .operand = one});
    await_value(protocol, serving, ticket);
    touch(protocol, "store", counter);
    maybe_stray(protocol, serving);
    if (tv_one_in(protocol->draft->dice, 2))
        publish(protocol, serving, plus(protocol, ticket, 1));
    else
        perform(protocol, serving, (Atomic){"add", "release", .operand = or_off_by_one(protocol, one)});
}

TvOperand tv_family_tickets(TvKernelDraft *draft, TvOperand token) {
    TvFeature kind = TV_PICK(draft->dice, TvFeature, TV_WITH_TICKET, TV_WITH_CLAIM, TV_WITH_TICKET_LOCK,
                             TV_WITH_SWAPPED_TICKET, TV_WITH_QUEUE);
    Protocol *protocol = (Protocol[]){begin(draft, token, kind)};
    TvOperand round;
    Region rounds = open_rounds(protocol, &round);
    TvOperand cell = kind == TV_WITH_CLAIM || slips(protocol) ? random_bin(protocol) : number(protocol, 0);
    maybe_stray(protocol, cell);
    (kind == TV_WITH_TICKET           ? reserve
     : kind == TV_WITH_SWAPPED_TICKET ? reserve_by_swap
     : kind == TV_WITH_QUEUE          ? drain
     : kind == TV_WITH_CLAIM          ? claim
                                      : take_turns)(protocol, cell);
    close_region(protocol, &rounds);
    return protocol->token;
}
