/* Why an access left its array. */
#include <inttypes.h>

#include "runner/cpu/operations.h"
#include "runner/safety/taint.h"

enum { MASK_DEPTH = 8 };

/* Bit k: the mask can differ between lanes along axis k. */
static uint32_t varying_axes(const TvValue *mask, int depth) {
    const TvOp *op = mask->op;
    uint32_t axes = 0;
    if (op && op->code == TV_OP_CONSTANT && op->attributes.constant.count == 1)
        return 0;
    if (op && depth > 0 && (op->code == TV_OP_BROADCAST || tv_lanewise_function(op->code))) {
        TV_EACH (operand, op->operands)
            axes |= varying_axes(*operand, depth - 1);
        return axes;
    }
    for (int axis = 0; axis < mask->type->rank; axis++)
        axes |= (uint32_t)(mask->type->shape[axis] > 1) << axis;
    return axes;
}

/* The lane is the first that is outside, so the tile crosses the edge along an axis on which it is not first.
 */
static const char *explain_mask(TvArena *arena, const TvOp *op, uint32_t lane) {
    const TvType *type = op->roles.target->type;
    if (!op->roles.mask)
        return "the access has no mask";
    const uint32_t masked = varying_axes(op->roles.mask, MASK_DEPTH);
    for (int axis = type->rank - 1; axis >= 0; lane /= (uint32_t)type->shape[axis--])
        if (lane % type->shape[axis] > 0 && !(masked >> axis & 1))
            return tv_format(arena, "its mask does not cover axis %d of the tile", axis);
    return "its mask lets that lane through";
}

static const char *explain_view(TvArena *arena, const TvThread *thread, const TvOp *op,
                                const TvStripe *place) {
    const TvMachine *machine = thread->machine;
    const uint64_t *view = tv_lanes(thread, op->roles.target);
    const size_t rank = (size_t)op->roles.target->type->tensor->rank;
    const TvArrayName array = tv_name_array(arena, machine, op, place->buffer, place->bit);
    const int64_t start =
        ((int64_t)(view[0] - place->buffer->base) * 8 - array.first_bit) / tv_access_width(op);
    return tv_format(arena,
                     "its view has the shape %s and the strides %s%s; only the view's shape masks an access",
                     tv_tuple_text(arena, (const int64_t *)view + 1, rank),
                     tv_tuple_text(arena, (const int64_t *)view + 1 + rank, rank),
                     start ? tv_format(arena, ", from offset %" PRId64 " on", start) : "");
}

static const char *name_of_wrap(const TvOp *op) {
    switch (op->code) {
    case TV_OP_ADDI: return "sum";
    case TV_OP_SUBI: return "difference";
    case TV_OP_MULI: return "product";
    case TV_OP_SHLI: return "shift";
    default: return "narrowing";
    }
}

const char *tv_explain_by_wrap(const TvThread *thread, const TvOp *op, uint32_t lane) {
    const TvMachine *machine = thread->machine;
    if (!thread->taints)
        return NULL;
    const bool is_view = op->roles.target->type->kind != TV_TYPE_TILE;
    uint64_t taint = tv_taints(thread, op->roles.target)[is_view ? 0 : lane];
    TV_EACH (index, op->roles.indices)
        taint |= *tv_taints(thread, *index);
    const char *role = taint ? "address" : "mask";
    if (!taint && op->roles.mask)
        taint = tv_taints(thread, op->roles.mask)[lane];
    if (!taint)
        return NULL;
    TvArena *arena = machine->memory.arena;
    const TvTaintSource *source = &machine->taint->sources.items[__builtin_ctzll(taint)];
    const TvSite site = tv_site(machine->problem, source->op);
    return tv_format(arena, "the %s at %s, which feeds its %s, wraps: %s", name_of_wrap(source->op),
                     tv_site_text(arena, &site), role,
                     tv_wrap_text(arena, source->op, source->operands, false));
}

const char *tv_explain_escape(const TvThread *thread, const TvOp *op, const TvStripe *place) {
    TvArena *arena = thread->machine->memory.arena;
    const char *wrap = tv_explain_by_wrap(thread, op, place->lane);
    if (wrap)
        return wrap;
    if (op->roles.target->type->kind == TV_TYPE_TILE)
        return explain_mask(arena, op, place->lane);
    return place->buffer ? explain_view(arena, thread, op, place) : NULL;
}
