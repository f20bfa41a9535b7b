/* Names the link that is missing between two racing accesses. */
#include "base/text.h"
#include "model/library.h"
#include "runner/cpu/operations.h"
#include "runner/race/detector.h"

enum { MAX_OBSERVATIONS = 256, MAX_CHAIN = 256 };

typedef struct {
    TvArena *arena; /* lasts for the run */
    const TvMachine *machine;
} Explainer;

typedef enum {
    NARROW_SCOPE = 1,
    NOT_RELEASED = 2,
    NOT_ACQUIRED = 4,
    SIGNAL_OVERTAKES = 8,
    SIGNAL_COMES_FIRST = 16,
    WAIT_IS_OVERTAKEN = 32,
} Fault;

/* from -> signal -> wait -> to: how one block nearly handed a location to another. */
typedef struct {
    const TvExecution *from, *signal, *wait, *to;
    unsigned faults;
} Handoff;

static const char *noun(const TvOp *op) {
    if (op->code == TV_OP_ATOMIC_CAS_TKO)
        return "compare-and-swap";
    if (tv_op_effect(op->code) != TV_EFFECT_UPDATE)
        return tv_writes(op) ? "store" : "load";
    return op->attributes.mode == TV_RMW_XCHG ? "exchange" : "atomic update";
}

static const char *name(const Explainer *explainer, const TvExecution *instance) {
    const TvSite site = tv_site(explainer->machine->problem, instance->op);
    return tv_format(explainer->arena, "the %s at %s", noun(instance->op),
                     tv_site_text(explainer->arena, &site));
}

static const char *ordering_name(const TvExecution *instance) {
    static const char *const NAMES[] = {"weak", "relaxed", "acquire", "release", "acq_rel"};
    return NAMES[instance->op->attributes.ordering];
}

static bool has_block_scope(const TvExecution *instance) {
    return instance->op->attributes.scope == TV_SCOPE_BLOCK;
}

static bool waits_for(const Explainer *explainer, const TvExecution *instance, uint32_t event) {
    return tv_history_has(explainer->machine->detector->histories, instance->before, event);
}

static unsigned find_faults(const Explainer *explainer, const Handoff *handoff) {
    unsigned faults = 0;
    if (has_block_scope(handoff->signal) || has_block_scope(handoff->wait))
        faults |= NARROW_SCOPE;
    if (!tv_releases(handoff->signal->op))
        faults |= NOT_RELEASED;
    if (!tv_acquires(handoff->wait->op))
        faults |= NOT_ACQUIRED;
    if (handoff->signal->first_event < handoff->from->first_event)
        faults |= SIGNAL_COMES_FIRST;
    else if (handoff->signal != handoff->from &&
             !waits_for(explainer, handoff->signal, handoff->from->first_event))
        faults |= SIGNAL_OVERTAKES;
    if (!waits_for(explainer, handoff->to, handoff->wait->first_event))
        faults |= WAIT_IS_OVERTAKEN;
    return faults;
}

/* The fewer faults, the likelier that the author meant it. An early write that is no release is no signal. */
static void consider(const Explainer *explainer, Handoff handoff, Handoff *best) {
    handoff.faults = find_faults(explainer, &handoff);
    const bool is_early = handoff.faults & SIGNAL_COMES_FIRST;
    if (handoff.faults == 0 || (is_early && (handoff.faults & NOT_RELEASED)))
        return;
    const int best_weight = __builtin_popcount(best->faults) + !!(best->faults & SIGNAL_COMES_FIRST);
    if (best->faults == 0 || __builtin_popcount(handoff.faults) + is_early < best_weight)
        *best = handoff;
}

static void find_handoff(const Explainer *explainer, const TvExecution *from, const TvExecution *to,
                         Handoff *best) {
    const TvAtomicRead *seen = to->observations;
    for (int i = 0; seen && i < MAX_OBSERVATIONS; i++, seen = seen->earlier) {
        const TvMessage *message = seen->message;
        for (int hops = 0; message && hops < MAX_CHAIN; hops++) {
            if (message->writer->ordinal == from->ordinal)
                consider(explainer, (Handoff){from, message->writer, seen->reader, to, 0}, best);
            message = tv_op_effect(message->writer->op->code) == TV_EFFECT_UPDATE ? message->previous : NULL;
        }
    }
}

static const char *fault_text(const Explainer *explainer, const Handoff *handoff, Fault fault) {
    TvArena *arena = explainer->arena;
    const char *signal = name(explainer, handoff->signal);
    const char *wait = name(explainer, handoff->wait);
    const char *role = handoff->wait->op->code == TV_OP_ATOMIC_CAS_TKO ? "unlock" : "signal";
    switch (fault) {
    case NARROW_SCOPE:
        return tv_format(arena,
                         "%s has `tl_blk` scope, which leaves out the other block, where `device` is needed",
                         has_block_scope(handoff->signal) ? signal : wait);
    case NOT_RELEASED:
        return tv_format(arena, "%s is `%s` where a release is needed", signal,
                         ordering_name(handoff->signal));
    case NOT_ACQUIRED:
        return tv_format(arena, "%s is `%s` where an acquire is needed", wait, ordering_name(handoff->wait));
    case SIGNAL_OVERTAKES:
        if (explainer->machine->problem->entry->triton)
            return tv_format(arena,
                             "no tl.debug_barrier() lies between %s and %s, so the %s can overtake other "
                             "threads' part of it",
                             name(explainer, handoff->from), signal, role);
        return tv_format(arena, "no token leads from %s to %s, so the %s can overtake it",
                         name(explainer, handoff->from), signal, role);
    case SIGNAL_COMES_FIRST:
        return tv_format(arena, "that %s comes before %s, and so does not cover it", role,
                         name(explainer, handoff->from));
    default:
        if (explainer->machine->problem->entry->triton)
            return tv_format(arena,
                             "no tl.debug_barrier() lies between %s and %s, so other threads need not wait",
                             wait, name(explainer, handoff->to));
        return tv_format(arena, "no token leads from %s to %s, which therefore need not wait", wait,
                         name(explainer, handoff->to));
    }
}

static const char *explain_handoff(const Explainer *explainer, const Handoff *handoff) {
    TvText text = {.arena = explainer->arena};
    tv_appendf(&text, "%s sees what %s wrote with %s", tv_block_text(text.arena, handoff->to->block),
               tv_block_text(text.arena, handoff->from->block), name(explainer, handoff->signal));
    const char *joint = ", but ";
    for (unsigned fault = 1; fault <= handoff->faults; fault *= 2) {
        if (handoff->faults & fault) {
            tv_appendf(&text, "%s%s", joint, fault_text(explainer, handoff, fault));
            joint = "; and ";
        }
    }
    return tv_text_string(&text);
}

/* For a block whose last wait had nothing to do with the other block. NULL if it never waited. */
static const char *explain_wrong_wait(const Explainer *explainer, const TvExecution *waiter,
                                      const TvExecution *other) {
    TvArena *arena = explainer->arena;
    const TvAtomicRead *seen = waiter->observations;
    while (seen && !tv_acquires(seen->reader->op) && !seen->reader->op->roles.expected &&
           tv_writes(seen->reader->op))
        seen = seen->earlier;
    if (!seen)
        return NULL;
    const char *block = tv_block_text(arena, waiter->block);
    const char *wait = name(explainer, seen->reader);
    if (seen->is_masked)
        return tv_format(arena, "%s is masked off in %s, so it waits for nothing%s", wait, block,
                         seen->reader->op->roles.expected ? "; a masked compare-and-swap looks like success"
                                                          : "");
    const char *source = "was there at launch or came from a weak store";
    if (seen->message)
        source = tv_format(arena, "%s wrote with %s", tv_block_text(arena, seen->message->writer->block),
                           name(explainer, seen->message->writer));
    return tv_format(
        arena, "%s goes ahead when %s reads a value that %s, which does not show that %s is done with %s",
        block, wait, source, tv_block_text(arena, other->block), name(explainer, other));
}

static bool waits_in_vain(const TvExecution *instance) {
    return instance->observations && instance->observations->is_masked;
}

static const char *explain_between_blocks(const Explainer *explainer, const TvExecution *first,
                                          const TvExecution *second) {
    if (!tv_is_weak(first->op) && !tv_is_weak(second->op))
        return tv_format(explainer->arena,
                         "%s has `tl_blk` scope, which leaves out the other block; both need `device` scope",
                         name(explainer, has_block_scope(first) ? first : second));
    Handoff best = {0};
    find_handoff(explainer, first, second, &best);
    find_handoff(explainer, second, first, &best);
    if (best.faults)
        return explain_handoff(explainer, &best);
    const char *wrong_wait = waits_in_vain(first) ? NULL : explain_wrong_wait(explainer, second, first);
    wrong_wait = wrong_wait ? wrong_wait : explain_wrong_wait(explainer, first, second);
    if (wrong_wait)
        return wrong_wait;
    if (tv_is_weak(first->op) != tv_is_weak(second->op))
        return tv_format(
            explainer->arena,
            "nothing synchronises the two blocks, and %s is weak: an atomic is safe only among atomics",
            name(explainer, tv_is_weak(first->op) ? first : second));
    return "two blocks may run at the same time, and nothing synchronises them";
}

static const char *explain_within_program(const Explainer *explainer, const TvSeenConflict *conflict) {
    const TvOp *earlier = conflict->first->op, *later = conflict->second->op;
    const char *first = name(explainer, conflict->first);
    const char *second = earlier == later
                             ? tv_format(explainer->arena, "the same %s in a later iteration", noun(later))
                             : name(explainer, conflict->second);
    const char *rule = "Triton may give the element to one thread in the first and to another in the second";
    if (tv_has_lane_order(conflict->first, conflict->second))
        rule = "one lane writes what another lane loads, and each waits only for the loads that it uses";
    else if (earlier->remark || later->remark)
        rule = earlier->remark ? earlier->remark : later->remark;
    return tv_format(explainer->arena, "%s orders %s before %s; %s",
                     earlier->escapes_barriers || later->escapes_barriers ? "nothing"
                                                                          : "no tl.debug_barrier()",
                     first, second, rule);
}

static const char *explain_within_block(const Explainer *explainer, const TvSeenConflict *conflict) {
    if (explainer->machine->problem->entry->triton)
        return explain_within_program(explainer, conflict);
    const char *first = name(explainer, conflict->first);
    const char *second = name(explainer, conflict->second);
    const char *rule = conflict->data_dependent ? "using the loaded value orders nothing in Tile IR"
                                                : "program order alone orders nothing in Tile IR";
    if (conflict->first->op == conflict->second->op)
        return tv_format(explainer->arena,
                         "no token leads from %s in one pass of the loop to the same %s in a later one; %s",
                         first, noun(conflict->first->op), rule);
    if (!conflict->second->op->roles.token)
        return tv_format(explainer->arena, "%s takes no token, so it does not wait for %s; %s", second, first,
                         rule);
    return tv_format(explainer->arena, "no token leads from %s to %s; %s", first, second, rule);
}

static const char *explain(const Explainer *explainer, const TvSeenConflict *conflict) {
    const TvOp *first = conflict->first->op;
    const TvOp *second = conflict->second->op;
    if (conflict->kind == TV_WITHIN_OP)
        return "two lanes of one weak store write the same address, and lanes have no order among themselves";
    if (!tv_is_weak(first) && !tv_is_weak(second) && tv_access_width(first) != tv_access_width(second))
        return tv_format(
            explainer->arena,
            "the two accesses are %d and %d bits wide; atomics are safe together only on the very same bytes",
            tv_access_width(first), tv_access_width(second));
    if (tv_is_multicast(first) != tv_is_multicast(second) &&
        tv_history_has(explainer->machine->detector->histories, conflict->second->before,
                       conflict->first->first_event))
        return "one goes through a multicast address and the other through an ordinary one, and no "
               "memory_fence_alias_tko lies between them";
    if (conflict->kind == TV_WITHIN_BLOCK)
        return explain_within_block(explainer, conflict);
    return explain_between_blocks(explainer, conflict->first, conflict->second);
}

const char *tv_explain_race(TvArena *arena, const TvMachine *machine, const TvSeenConflict *conflict) {
    const Explainer explainer = {machine->memory.arena, machine};
    return tv_format(arena, "%s", explain(&explainer, conflict));
}
