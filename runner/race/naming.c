/* From a bit in a buffer to an array, an element and a lane. */
#include <inttypes.h>

#include "runner/cpu/operations.h"
#include "runner/element.h"
#include "runner/race/detector.h"

const char *tv_block_text(TvArena *arena, TvBlock block) {
    return tv_format(arena, "block (%" PRId64 ", %" PRId64 ", %" PRId64 ")", block.id[0], block.id[1],
                     block.id[2]);
}

/* The parameter that a pointer or view is plainly derived from, or NULL. */
static const TvPlacement *source_of(const TvStorage *storage, const TvValue *value) {
    for (;;) {
        const TvOp *owner = value->op ? value->op : value->region->owner;
        if (!owner) {
            TvSlot slot = tv_slot(storage->problem, value->position);
            return slot.role == TV_SLOT_BASE ? &storage->params[slot.param] : NULL;
        }
        if (tv_is_loop(owner) && !value->op && value->position >= tv_first_carried(owner))
            value = tv_operand(owner, tv_first_initial(owner) + value->position - tv_first_carried(owner));
        else if (value->op && owner->operands.count > 0 && tv_op_effect(owner->code) == TV_EFFECT_PURE &&
                 owner->code != TV_OP_SELECT)
            value = tv_operand(owner, 0);
        else
            return NULL;
    }
}

static const TvPlacement *placement_of(const TvStorage *storage, const TvOp *op, size_t allocation,
                                       int64_t bit) {
    const TvPlacement *source = source_of(storage, op->roles.target);
    if (source && source->allocation == allocation)
        return source;
    TV_EACH (member, storage->allocations.items[allocation].members)
        if (bit >= 8 * (*member)->offset && bit < 8 * ((*member)->offset + (*member)->size))
            return *member;
    return storage->allocations.items[allocation].members.items[0];
}

TvArrayName tv_name_array(TvArena *arena, const TvMachine *machine, const TvOp *op, const TvBuffer *buffer,
                          int64_t bit) {
    if (buffer->kind == TV_BUFFER_ARGUMENT) {
        const TvPlacement *placement = placement_of(machine->memory.storage, op, buffer->allocation, bit);
        return (TvArrayName){tv_place_name(arena, machine->problem, placement->place), 8 * placement->offset,
                             placement};
    }
    if (buffer->kind == TV_BUFFER_GLOBAL)
        return (TvArrayName){.name = tv_format(arena, "@%s", buffer->global->name)};
    if (buffer->kind == TV_BUFFER_ALLOCA)
        return (TvArrayName){.name = "alloca"};
    uint64_t window = buffer->base >> TV_WINDOW_BITS << TV_WINDOW_BITS;
    return (TvArrayName){tv_format(arena, "memory at 0x%" PRIx64, window), -TV_FARTHEST_BIT, NULL};
}

static TvCoordinates new_coordinates(TvArena *arena, int rank) {
    return (TvCoordinates){TV_NEW_ARRAY(arena, int64_t, (size_t)rank), (size_t)rank, (size_t)rank};
}

static TvCoordinates lane_coordinates(TvArena *arena, const TvType *type, int64_t lane) {
    TvCoordinates coordinates = new_coordinates(arena, type->rank);
    for (int axis = type->rank - 1; axis >= 0; axis--) {
        coordinates.items[axis] = lane % type->shape[axis];
        lane /= type->shape[axis];
    }
    return coordinates;
}

/* Where an array overlaps itself, only the view knows which of several elements was meant. */
static bool take_view_coordinates(const TvArgument *array, const TvInstance *instance, TvCoordinates lane,
                                  int64_t offset, int64_t *element) {
    const TvType *view = instance->op->roles.target->type;
    if (!instance->origin || view->rank != array->rank)
        return false;
    TvInt rest = offset;
    for (int axis = 0; axis < view->rank; axis++) {
        int64_t target = view->dim_map[axis];
        element[target] = instance->origin[axis] + lane.items[axis];
        rest -= (TvInt)element[target] * array->stride[target];
        if (element[target] >= array->shape[target] || rest < 0)
            return false;
    }
    return rest == 0;
}

static TvCoordinates element_coordinates(TvArena *arena, const TvInstance *instance, TvCoordinates lane,
                                         const TvPlacement *placement, int64_t bit) {
    const TvArgument *array = placement->argument;
    const int64_t offset = (int64_t)tv_floor_divide(bit, tv_scalar_storage_bits(placement->scalar));
    TvCoordinates element = new_coordinates(arena, array->rank);
    bool is_inside = offset >= 0 && !placement->is_list &&
                     (take_view_coordinates(array, instance, lane, offset, element.items) ||
                      tv_locate_element(array, offset, element.items));
    return is_inside ? element : (TvCoordinates){0};
}

static TvStripe find_lane(const TvInstance *instance, const TvBuffer *buffer, int64_t bit, int skip) {
    const int width = tv_access_width(instance->op);
    TV_EACH (stripe, instance->stripes)
        for (uint32_t i = 0; stripe->buffer == buffer && i < stripe->count; i++) {
            int64_t start = stripe->bit + i * stripe->step;
            if (bit >= start && bit < start + width && skip-- == 0)
                return (TvStripe){.bit = start, .lane = stripe->lane + i};
        }
    TV_UNREACHABLE();
}

TvEvent tv_describe_event(TvArena *arena, const TvMachine *machine, const TvInstance *instance,
                          const TvBuffer *buffer, int64_t bit, int skip) {
    const TvOp *op = instance->op;
    const TvStripe place = find_lane(instance, buffer, bit, skip);
    const TvArrayName array = tv_name_array(arena, machine, op, buffer, place.bit);
    TvEvent event = {tv_site(machine->problem, op), tv_op_effect(op->code), op->attributes.ordering,
                     op->attributes.scope,          instance->block,        .array = array.name};
    TV_EACH (pass, instance->iterations)
        TV_PUSH(arena, event.iterations, *pass);
    event.lane = lane_coordinates(arena, op->roles.target->type, place.lane);
    event.offset = (int64_t)tv_floor_divide(place.bit - array.first_bit, tv_access_width(op));
    if (array.placement)
        event.element =
            element_coordinates(arena, instance, event.lane, array.placement, bit - array.first_bit);
    else if (bit >= 0 && bit < 8 * buffer->size)
        TV_PUSH(arena, event.element, bit / tv_scalar_storage_bits(buffer->scalar));
    if (instance->values && event.effect == TV_EFFECT_WRITE)
        event.value = tv_element_text(arena, op->roles.target->type->scalar, instance->values[place.lane]);
    return event;
}
