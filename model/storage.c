#include "model/storage.h"

#include <stdlib.h>

typedef struct {
    TvArena *arena;
    TvStorage *storage;
    TV_LIST(TvPlacement *) all;
    TvError *error;
} StorageBuilder;

static const char *name_of(const StorageBuilder *builder, const TvPlacement *placement) {
    return tv_place_name(builder->arena, builder->storage->problem, placement->place);
}

static bool check_geometry(const StorageBuilder *builder, const TvPlacement *placement) {
    const TvArgument *array = placement->argument;
    for (int axis = 0; axis < array->rank; axis++)
        if (array->shape[axis] < 0 || array->stride[axis] < 0)
            return tv_fail(builder->error, "`%s` has a negative size or stride", name_of(builder, placement));
    uint64_t count = (uint64_t)tv_element_count(array);
    size_t given = array->items.count > 0 ? array->items.count : array->values.count;
    if (given > 0 && given != count)
        return tv_fail(builder->error, "`%s` has %s elements, but %zu values", name_of(builder, placement),
                       tv_int_text(builder->arena, count), given);
    int64_t previous = -1;
    TV_EACH (cell, array->cells) {
        if (cell->position <= previous || (uint64_t)cell->position >= count)
            return tv_fail(builder->error, "the cells of `%s` must lie inside it, in rising order",
                           name_of(builder, placement));
        previous = cell->position;
    }
    return true;
}

static int compare_cells(const void *a, const void *b) {
    const TvCell *left = a;
    const TvCell *right = b;
    if (left->position != right->position)
        return left->position < right->position ? -1 : 1;
    return (left->value.integer > right->value.integer) - (left->value.integer < right->value.integer);
}

/* A table's cells hold the numbers of its items. */
static void scatter(TvArena *arena, TvPlacement *placement) {
    const TvArgument *array = placement->argument;
    size_t dense = array->items.count > 0 ? array->items.count : array->values.count;
    for (size_t i = 0; i < dense; i++) {
        TvNumber value = array->items.count > 0 ? (TvNumber){.integer = (int64_t)i} : array->values.items[i];
        TV_PUSH(arena, placement->scattered, (TvCell){tv_element_offset(array, (int64_t)i), value});
    }
    if (dense == 0)
        TV_EACH (cell, array->cells)
            TV_PUSH(arena, placement->scattered,
                    (TvCell){tv_element_offset(array, cell->position), cell->value});
    if (placement->scattered.count > 0)
        qsort(placement->scattered.items, placement->scattered.count, sizeof(TvCell), compare_cells);
}

static bool measure(StorageBuilder *builder, TvPlacement *placement, TvPlace place) {
    const TvParam *param = &builder->storage->problem->params.items[place.param];
    const TvArgument *array = tv_argument_at(builder->storage->launch, place);
    *placement = (TvPlacement){.place = place, .argument = array};
    placement->is_list = param->kind == TV_PARAM_LIST && !place.is_item;
    placement->scalar = param->scalar;
    if (param->kind != TV_PARAM_LIST && place.is_item)
        placement->scalar = param->pointee;
    if (placement->is_list)
        placement->scalar = TV_I64;
    else if (!check_geometry(builder, placement))
        return false;

    TvInt span =
        placement->is_list ? (TvInt)array->items.count * (1 + 2 * param->rank) : tv_element_span(array);
    TvInt size = tv_ceil_divide(span * tv_scalar_storage_bits(placement->scalar), 8);
    if (size > TV_MAX_ALLOCATION_BYTES)
        return tv_fail(builder->error, "`%s` spans more than 2**59 bytes", name_of(builder, placement));
    placement->size = (int64_t)size;
    placement->is_contiguous = placement->is_list || tv_is_contiguous(array);
    if (!placement->is_contiguous)
        scatter(builder->arena, placement);
    TV_PUSH(builder->arena, builder->all, placement);
    return true;
}

static bool measure_param(StorageBuilder *builder, size_t param) {
    TvPlacement *placement = &builder->storage->params[param];
    if (!measure(builder, placement, (TvPlace){.param = param}))
        return false;
    size_t count = placement->argument->items.count;
    placement->items = TV_NEW_ARRAY(builder->arena, TvPlacement, count);
    for (size_t item = 0; item < count; item++) {
        if (placement->argument->items.items[item].items.count > 0)
            return tv_fail(builder->error, "the entries of `%s` cannot be tables",
                           name_of(builder, placement));
        if (!measure(builder, &placement->items[item], (TvPlace){param, true, item}))
            return false;
    }
    return true;
}

static bool place_exists(const TvStorage *storage, TvPlace place) {
    return place.param < storage->problem->params.count &&
           storage->problem->params.items[place.param].kind != TV_PARAM_SCALAR &&
           (!place.is_item || place.item < storage->launch->arguments[place.param].items.count);
}

/* Leaves the offset relative to the end of the `same_as` chain. */
static bool follow_alias(const StorageBuilder *builder, TvPlacement *placement) {
    const TvPlacement *step = placement;
    TvInt bits = 0;
    for (size_t steps = 0; step->argument->is_alias; steps++) {
        if (steps == builder->all.count)
            return tv_fail(builder->error, "`same_as` leads from `%s` in a circle",
                           name_of(builder, placement));
        if (!place_exists(builder->storage, step->argument->same_as))
            return tv_fail(builder->error, "the `same_as` of `%s` names no array", name_of(builder, step));
        bits += (TvInt)step->argument->offset * tv_scalar_storage_bits(step->scalar);
        step = tv_placement(builder->storage, step->argument->same_as);
    }
    if (bits % 8 != 0)
        return tv_fail(builder->error, "`%s` starts inside a byte", name_of(builder, placement));
    if (tv_abs(bits / 8) > TV_MAX_ALLOCATION_BYTES)
        return tv_fail(builder->error, "the offset of `%s` is over 2**59 bytes", name_of(builder, placement));
    placement->allocation = step->allocation;
    placement->offset = (int64_t)(bits / 8);
    return true;
}

int64_t tv_required_alignment(const TvStorage *storage, const TvPlacement *placement) {
    const TvParam *param = &storage->problem->params.items[placement->place.param];
    bool is_described = placement->place.is_item == (param->kind == TV_PARAM_LIST);
    int64_t element = (tv_scalar_storage_bits(placement->scalar) + 7) / 8;
    return is_described ? (int64_t)tv_max(param->alignment, element) : element;
}

/* Moves the members up until none starts before the allocation and the most demanding one is aligned. */
static bool settle(const StorageBuilder *builder, TvAllocation *allocation) {
    TvStorage *storage = builder->storage;
    const TvPlacement *strictest = allocation->members.items[0];
    TvInt shift = 0;
    TvInt end = 0;
    allocation->is_seeded = storage->launch->seed != 0 && strictest->argument->given;
    TV_EACH (member, allocation->members) {
        shift = tv_max(shift, -(*member)->offset);
        end = tv_max(end, (*member)->offset + (*member)->size);
        if (tv_required_alignment(storage, *member) > tv_required_alignment(storage, strictest))
            strictest = *member;
        allocation->is_seeded &= !tv_gives_contents((*member)->argument);
    }
    shift += tv_floor_modulo(-(strictest->offset + shift), tv_required_alignment(storage, strictest));
    if (end + shift > TV_MAX_ALLOCATION_BYTES)
        return tv_fail(builder->error, "the allocation of `%s` is over 2**59 bytes",
                       name_of(builder, strictest));
    allocation->size = (int64_t)(end + shift);
    TV_EACH (member, allocation->members) {
        TvPlace place = (*member)->place;
        TvPlacement *param = &storage->params[place.param];
        (place.is_item ? &param->items[place.item] : param)->offset += (int64_t)shift;
    }
    return true;
}

static bool allocate(StorageBuilder *builder) {
    TvStorage *storage = builder->storage;
    TV_EACH (placement, builder->all) {
        if ((*placement)->argument->is_alias)
            continue;
        TvAllocation allocation = {0};
        TV_PUSH(builder->arena, allocation.members, *placement);
        (*placement)->allocation = storage->allocations.count;
        TV_PUSH(builder->arena, storage->allocations, allocation);
    }
    TV_EACH (placement, builder->all) {
        if (!(*placement)->argument->is_alias)
            continue;
        if (!follow_alias(builder, *placement))
            return false;
        TV_PUSH(builder->arena, storage->allocations.items[(*placement)->allocation].members, *placement);
    }
    TV_EACH (allocation, storage->allocations)
        if (!settle(builder, allocation))
            return false;
    return true;
}

const TvStorage *tv_lay_out(TvArena *arena, const TvProblem *problem, const TvLaunch *launch,
                            TvError *error) {
    TvStorage *storage = TV_NEW(arena, TvStorage);
    *storage = (TvStorage){.problem = problem, .launch = launch};
    storage->params = TV_NEW_ARRAY(arena, TvPlacement, problem->params.count);
    StorageBuilder builder = {.arena = arena, .storage = storage, .error = error};
    for (size_t param = 0; param < problem->params.count; param++)
        if (problem->params.items[param].kind != TV_PARAM_SCALAR && !measure_param(&builder, param))
            return NULL;
    return allocate(&builder) ? storage : NULL;
}
