/* From a bit in a buffer to an array, an element and a lane. */
#include <inttypes.h>

#include "base/text.h"
#include "runner/cpu/operations.h"
#include "runner/element.h"
#include "runner/race/detector.h"

const char *tv_block_text(TvArena *arena, TvBlock block) {
    return tv_format(arena, "block (%" PRId64 ", %" PRId64 ", %" PRId64 ")", block.id[0], block.id[1],
                     block.id[2]);
}

static const char *joined(TvArena *arena, const int64_t *items, size_t count) {
    TvText text = {.arena = arena};
    for (size_t i = 0; i < count; i++)
        tv_appendf(&text, "%s%" PRId64, i > 0 ? ", " : "", items[i]);
    return tv_text_string(&text);
}

const char *tv_tuple_text(TvArena *arena, const int64_t *items, size_t count) {
    return tv_format(arena, "(%s)", joined(arena, items, count));
}

const char *tv_element_name(TvArena *arena, const TvEvent *event) {
    if (event->element.count == 0)
        return tv_format(arena, "`%s` at offset %" PRId64, event->array, event->offset);
    return tv_format(arena, "`%s[%s]`", event->array,
                     joined(arena, event->element.items, event->element.count));
}

const TvPlacement *tv_source_of(const TvMachine *machine, const TvOp *op) {
    const size_t source = machine->plan->values[op->roles.target->id].source;
    if (source == TV_NO_SOURCE || source == TV_ANY_SOURCE)
        return NULL;
    const TvSlot slot = tv_slot(machine->problem, source - 1);
    return slot.role == TV_SLOT_BASE ? &machine->memory.storage->params[slot.param] : NULL;
}

static const TvPlacement *placement_of(const TvMachine *machine, const TvOp *op, size_t allocation,
                                       int64_t bit) {
    const TvStorage *storage = machine->memory.storage;
    const TvPlacement *source = tv_source_of(machine, op);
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
        const TvPlacement *placement = placement_of(machine, op, buffer->allocation, bit);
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

TvCoordinates tv_row_major_coordinates(TvArena *arena, const int64_t *shape, int rank, int64_t position) {
    TvCoordinates coordinates = new_coordinates(arena, rank);
    for (int axis = rank - 1; axis >= 0; axis--) {
        coordinates.items[axis] = position % shape[axis];
        position /= shape[axis];
    }
    return coordinates;
}

/* Where an array overlaps itself, only the view knows which of several elements was meant. */
static bool take_view_coordinates(const TvArgument *array, const TvExecution *instance, TvCoordinates lane,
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

static TvCoordinates element_coordinates(TvArena *arena, const TvExecution *instance, TvCoordinates lane,
                                         const TvPlacement *placement, int64_t bit) {
    const TvArgument *array = placement->argument;
    const int64_t offset = (int64_t)tv_floor_divide(bit, tv_scalar_storage_bits(placement->scalar));
    TvCoordinates element = new_coordinates(arena, array->rank);
    bool is_inside = offset >= 0 && !placement->is_list &&
                     (take_view_coordinates(array, instance, lane, offset, element.items) ||
                      tv_locate_element(array, offset, element.items));
    return is_inside ? element : (TvCoordinates){0};
}

static TvStripe find_lane(const TvExecution *instance, const TvBuffer *buffer, int64_t bit, int skip) {
    const int width = tv_access_width(instance->op);
    TV_EACH (stripe, instance->stripes)
        for (uint32_t i = 0; stripe->buffer == buffer && i < stripe->count; i++) {
            int64_t start = stripe->bit + i * stripe->step;
            if (bit >= start && bit < start + width && skip-- == 0)
                return tv_stripe_lane(stripe, i);
        }
    TV_UNREACHABLE();
}

TvEvent tv_describe_lane(TvArena *arena, const TvMachine *machine, const TvExecution *instance,
                         uint32_t lane) {
    const TvOp *op = instance->op;
    TvEvent event = {tv_site(machine->problem, op), tv_op_effect(op->code), op->attributes.ordering,
                     op->attributes.scope, .block = instance->block};
    TV_EACH (pass, instance->iterations)
        TV_PUSH(arena, event.iterations, *pass);
    const TvType *type = (tv_op_is_access(op) ? op->roles.target : tv_result(op, 0))->type;
    if (type->kind == TV_TYPE_TILE || tv_op_is_access(op))
        event.lane = tv_row_major_coordinates(arena, type->shape, type->rank, lane);
    return event;
}

/* The element is the one that has `bit`, which may lie further into a wide lane. */
static TvEvent describe(TvArena *arena, const TvMachine *machine, const TvExecution *instance,
                        const TvStripe *place, int64_t bit) {
    const TvOp *op = instance->op;
    const TvBuffer *buffer = place->buffer;
    const TvArrayName array = tv_name_array(arena, machine, op, buffer, place->bit);
    TvEvent event = tv_describe_lane(arena, machine, instance, place->lane);
    event.array = array.name;
    event.offset = (int64_t)tv_floor_divide(place->bit - array.first_bit, tv_access_width(op));
    if (array.placement)
        event.element =
            element_coordinates(arena, instance, event.lane, array.placement, bit - array.first_bit);
    else if (bit >= 0 && bit < 8 * buffer->size)
        TV_PUSH(arena, event.element, bit / tv_scalar_storage_bits(buffer->scalar));
    if (instance->values && event.effect == TV_EFFECT_WRITE)
        event.value = tv_element_text(arena, op->roles.target->type->scalar, instance->values[place->lane]);
    return event;
}

TvEvent tv_describe_place(TvArena *arena, const TvMachine *machine, const TvExecution *instance,
                          const TvStripe *place) {
    return describe(arena, machine, instance, place, place->bit);
}

TvEvent tv_describe_event(TvArena *arena, const TvMachine *machine, const TvExecution *instance,
                          const TvBuffer *buffer, int64_t bit, int skip) {
    const TvStripe place = find_lane(instance, buffer, bit, skip);
    return describe(arena, machine, instance, &place, bit);
}
