/* Kernels that tileiras 13.5 is known to get wrong. */
#include "encoder/describe.h"
#include "encoder/hardware/checks.h"
#include "encoder/hardware/flow.h"
#include "encoder/hardware/tma.h"
#include "encoder/search/instances.h"
#include "encoder/semantics/encoding.h"

/* With fewer lanes than the block has threads, several threads load each lane. */
enum { MOST_THREADS = 1024 };

static bool is_load(const TvAccess *access) {
    return !tv_writes(access) && !access->is_stray;
}

/* Whether threads that disagree on the operand would act apart. Element by element they do not: only one
 * thread's copy of a lane is ever written. */
static bool needs_one_value(const TvOp *op, size_t position) {
    const TvValue *operand = tv_operand(op, position);
    if (op->code == TV_OP_IF || op->code == TV_OP_FOR)
        return position < 3;
    if (tv_op_is_access(op))
        return tv_type_lanes(op->roles.target->type) > 1 && operand != op->roles.value &&
               op->roles.target->type->kind != TV_TYPE_TILE;
    return op->code == TV_OP_BROADCAST &&
           tv_type_lanes(tv_result(op, 0)->type) > tv_type_lanes(operand->type);
}

static bool is_shared_by_threads(const TvEncoding *encoding, const TvOp *load) {
    const TvFunction *entry = encoding->problem->entry;
    const bool *is_dependent = tv_dependent_values(encoding->arena, entry, load);
    TV_EACH (op, entry->ops)
        for (size_t i = 0; i < (*op)->operands.count; i++)
            if (is_dependent[tv_operand(*op, i)->id] && needs_one_value(*op, i))
                return true;
    return false;
}

static bool other_block_may_write(TvEncoding *encoding, TvAccess *load) {
    const TvInstance read = tv_first_instance(encoding, load);
    const TvAccesses writes = tv_writes_near(encoding, load);
    TV_EACH (access, writes) {
        if (tv_is_weak(*access)) /* it is ordered with the load, or that is a race */
            continue;
        const TvInstance write = tv_new_instance(encoding, *access);
        if (tv_may_hold(encoding, tv_and(tv_and(tv_may_run(&read), tv_may_touch(encoding, &write, &read)),
                                         tv_not(tv_same_block(&read, &write)))))
            return true;
    }
    return false;
}

static bool gives_several_values(TvEncoding *encoding, TvAccess *load) {
    return !tv_is_weak(load) && tv_type_lanes(load->op->roles.target->type) < MOST_THREADS &&
           is_shared_by_threads(encoding, load->op) && other_block_may_write(encoding, load);
}

static bool can_use_tma(const TvEncoding *encoding, const TvAccess *access) {
    return tv_can_use_tma(encoding->problem->entry, access->op);
}

/* An acquire empties the cache. */
static bool has_acquire_between(const TvEncoding *encoding, const TvOp *write, const TvOp *load) {
    TV_EACH (access, encoding->accesses) {
        const TvOp *op = (*access)->op, *loop = tv_enclosing_loop(load);
        if (tv_acquires(*access) && op->index < load->index &&
            (write->index < load->index ? write->index < op->index : loop && tv_is_within(op, loop)))
            return true;
    }
    return false;
}

static bool was_cached_before(TvEncoding *encoding, const TvInstance *write, TvTerm given) {
    TV_EACH (access, encoding->accesses) {
        if (!tv_is_weak(*access) || can_use_tma(encoding, *access) ||
            !tv_may_share_allocation(encoding, write->access, *access))
            continue;
        const TvInstance earlier = tv_new_instance_in_block(encoding, *access, write);
        if (tv_may_hold(encoding, tv_and(given, tv_and(tv_precedes(encoding, &earlier, write),
                                                       tv_may_touch(encoding, &earlier, write)))))
            return true;
    }
    return false;
}

/* TMA writes past the L1 cache, and nothing drops the line that an earlier plain access left there. */
static const TvOp *write_missed_by(TvEncoding *encoding, TvAccess *load) {
    if (!tv_is_weak(load) || can_use_tma(encoding, load))
        return NULL;
    const TvAccesses writes = tv_writes_near(encoding, load);
    TV_EACH (access, writes) {
        if (!can_use_tma(encoding, *access) || has_acquire_between(encoding, (*access)->op, load->op))
            continue;
        const TvInstance read = tv_first_instance(encoding, load);
        const TvInstance write = tv_new_instance_in_block(encoding, *access, &read);
        TvTerm reads_back = tv_and(tv_precedes(encoding, &write, &read),
                                   tv_and(tv_may_run(&read), tv_may_touch(encoding, &write, &read)));
        if (!tv_is_false(reads_back) && was_cached_before(encoding, &write, reads_back))
            return (*access)->op;
    }
    return NULL;
}

bool tv_check_miscompiles(TvEncoding *encoding, TvVerdict *verdict) {
    TV_EACH (access, encoding->accesses) {
        if (!is_load(*access))
            continue;
        const char *line = tv_line_of(encoding, (*access)->op), *array = tv_array_name(*access);
        if (encoding->problem->entry->triton && !(*access)->op->remark)
            continue;
        if (encoding->problem->entry->triton && gives_several_values(encoding, *access)) {
            verdict->reason = tv_format(encoding->arena,
                                        "each warp makes the volatile load of %s (%s) for itself, so they "
                                        "can see different values while another program writes",
                                        array, line);
            verdict->advice = "read it with tl.atomic_add(pointer, 0), whose result all warps share";
            return false;
        }
        if (gives_several_values(encoding, *access)) {
            verdict->reason =
                tv_format(encoding->arena,
                          "tileiras 13.5 miscompiles the atomic load of %s (%s): each warp loads for "
                          "itself, so they can see different values while another block writes",
                          array, line);
            verdict->advice = "read it with an atomic add of 0 of the same ordering; or, if no block can be "
                              "writing it by then, with a plain load";
            return false;
        }
        const TvOp *write = write_missed_by(encoding, *access);
        if (write) {
            verdict->reason =
                tv_format(encoding->arena,
                          "tileiras 13.5 may miscompile the load of %s (%s): if the block's own write "
                          "(%s) uses TMA, the load finds the old values in the L1 cache",
                          array, line, tv_line_of(encoding, write));
            verdict->advice = write->code == TV_OP_ATOMIC_RED_VIEW_TKO
                                  ? "make the load a relaxed atomic one, which passes the cache"
                                  : "give that store allow_tma=False";
            return false;
        }
    }
    return true;
}
