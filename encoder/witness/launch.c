#include "encoder/witness/launch.h"

#include "encoder/check/contents.h"
#include "encoder/semantics/encoding.h"
#include "encoder/witness/contents.h"

enum { MAX_ITEMS = 4096, TABLE_ENTRY_ELEMENTS = 1 << 16 };

typedef struct {
    TvEncoding *encoding;
    TvValuation *model;
    TvLaunch *launch;
} LaunchBuilder;

static int64_t value_of(const LaunchBuilder *builder, TvTerm term) {
    return (int64_t)tv_value_of(builder->model, term);
}

static TvArgument array_argument(const LaunchBuilder *builder, const TvArray *array) {
    TvArgument argument = {.given = true, .rank = (int)array->shape.count};
    for (int axis = 0; axis < argument.rank; axis++) {
        argument.shape[axis] = value_of(builder, array->shape.items[axis]);
        argument.stride[axis] = value_of(builder, array->stride.items[axis]);
    }
    return argument;
}

static TvArgument pointer_argument(int64_t elements) {
    return (TvArgument){.given = true, .rank = 1, .shape = {elements}, .stride = {1}};
}

static bool build_argument(const LaunchBuilder *builder, size_t position) {
    TvEncoding *encoding = builder->encoding;
    const TvParameter *parameter = &encoding->parameters[position];
    TvArgument *argument = &builder->launch->arguments[position];
    switch (encoding->problem->params.items[position].kind) {
    case TV_PARAM_SCALAR:
        *argument = (TvArgument){.given = parameter->value != NULL};
        argument->scalar.integer = parameter->value ? value_of(builder, parameter->value) : 0;
        return true;
    case TV_PARAM_POINTER:
        *argument = pointer_argument(parameter->elements ? value_of(builder, parameter->elements) : 1);
        return true;
    case TV_PARAM_LIST:
        argument->given = true;
        for (int64_t i = 0; i < tv_min(value_of(builder, parameter->length), MAX_ITEMS); i++) {
            TvArray item = tv_array_in_list(parameter, tv_constant(encoding, i));
            TV_PUSH(encoding->arena, argument->items, array_argument(builder, &item));
        }
        return value_of(builder, parameter->length) <= MAX_ITEMS;
    default:
        *argument = array_argument(builder, parameter->arrays.items);
        for (size_t axis = 0; axis < parameter->tile.count; axis++)
            argument->tile[axis] = value_of(builder, parameter->tile.items[axis]);
        return true;
    }
}

static bool is_table(const TvEncoding *encoding, size_t position) {
    const TvParam *param = &encoding->problem->params.items[position];
    return param->kind != TV_PARAM_LIST && param->kind != TV_PARAM_SCALAR && param->scalar == TV_I64 &&
           (param->holds_addresses || encoding->parameters[position].disjoint);
}

static void reach(TvArgument *pointer, TvInt element) {
    if (element >= pointer->shape[0] && element < tv_power_of_two(44))
        pointer->shape[0] = (int64_t)element + 1;
}

/* NULL unless it is a pointer whose size the contract leaves open. */
static TvArgument *pointer_at(const LaunchBuilder *builder, TvTerm origin) {
    const TvOrigin *allocation = origin ? tv_allocation_of(origin) : NULL;
    bool is_pointer = allocation && allocation->is_parameter && !allocation->is_item &&
                      builder->encoding->problem->params.items[allocation->param].kind == TV_PARAM_POINTER;
    return is_pointer && !builder->encoding->parameters[allocation->param].elements
               ? &builder->launch->arguments[allocation->param]
               : NULL;
}

/* Far enough for the instances, for each access of the last block at its last lane, and for what is read. */
static void size_pointers(const LaunchBuilder *builder, const TvInstance *instances, size_t count) {
    TvEncoding *encoding = builder->encoding;
    TV_EACH (access, encoding->accesses) {
        TvArgument *pointer = pointer_at(builder, (*access)->origin);
        if (!pointer)
            continue;
        TvSubstitution last = tv_substitution(encoding->logic);
        for (size_t axis = 0; axis < TV_GRID_AXES; axis++)
            tv_bind(&last, encoding->block.items[axis],
                    tv_constant(encoding, builder->launch->grid[axis] - 1));
        TV_EACH (lane, (*access)->lane)
            tv_bind(&last, *lane, tv_constant(encoding, (*lane)->range.high));
        TvTerm offset = tv_bit_offset(&(*access)->footprint.element, (*access)->origin);
        int bits = tv_allocation_of((*access)->origin)->element_bits;
        reach(pointer, tv_value_of(builder->model, tv_substitute(&last, offset)) / bits);
        for (size_t i = 0; i < count; i++)
            if (instances[i].access == *access)
                reach(pointer, tv_value_of(builder->model, tv_at(&instances[i], offset)) / bits);
    }
    TV_EACH (application, builder->model->applications)
        for (size_t i = 0; i < encoding->problem->params.count; i++)
            if ((*application)->symbol == encoding->parameters[i].contents &&
                pointer_at(builder, encoding->parameters[i].value))
                reach(&builder->launch->arguments[i],
                      tv_value_of(builder->model, (*application)->arguments[0]));
}

static bool fill_table(const LaunchBuilder *builder, size_t position) {
    TvEncoding *encoding = builder->encoding;
    TvArgument *table = &builder->launch->arguments[position];
    const TvSymbol *elements = encoding->parameters[position].entry_elements;
    int64_t count = tv_element_count(table);
    for (int64_t i = 0; i < tv_min(count, MAX_ITEMS); i++)
        TV_PUSH(encoding->arena, table->items, pointer_argument(TABLE_ENTRY_ELEMENTS));
    TV_EACH (length, builder->model->applications) {
        int64_t entry =
            elements && (*length)->symbol == elements ? value_of(builder, (*length)->arguments[0]) : -1;
        if (entry >= 0 && entry < (int64_t)table->items.count)
            table->items.items[entry].shape[0] = value_of(builder, *length);
    }
    return count <= MAX_ITEMS;
}

static bool place_of(const LaunchBuilder *builder, const TvInstance *instance, TvPlace *place) {
    const TvOrigin *origin = instance->access->origin ? tv_allocation_of(instance->access->origin) : NULL;
    if (!origin || !origin->is_parameter ||
        (origin->is_item && !builder->encoding->parameters[origin->param].length))
        return false;
    *place = (TvPlace){origin->param, origin->is_item, 0};
    if (origin->is_item)
        place->item = (size_t)value_of(builder, tv_at(instance, instance->access->base->arguments[0]));
    return !place->is_item || place->item < builder->launch->arguments[place->param].items.count;
}

/* Puts the later of the two instances' arrays in the allocation of the other. */
static void share_storage(const LaunchBuilder *builder, const TvInstance *instances) {
    TvPlace places[2];
    if (!place_of(builder, &instances[0], &places[0]) || !place_of(builder, &instances[1], &places[1]) ||
        (places[0].param == places[1].param && places[0].item == places[1].item))
        return;
    TvTerm second_base = tv_at(&instances[1], instances[1].access->base);
    int64_t apart =
        value_of(builder, tv_subtract(second_base, tv_at(&instances[0], instances[0].access->base)));
    size_t later = apart >= 0;
    TvArgument *alias = (TvArgument *)tv_argument_at(builder->launch, places[later]);
    alias->is_alias = true;
    alias->same_as = places[!later];
    alias->offset =
        (int64_t)(tv_abs(apart) * 8 / tv_allocation_of(instances[later].access->origin)->element_bits);
}

static bool build_geometry(const LaunchBuilder *builder, const TvInstance *instances, size_t count) {
    const TvProblem *problem = builder->encoding->problem;
    for (size_t axis = 0; axis < TV_GRID_AXES; axis++)
        builder->launch->grid[axis] = value_of(builder, builder->encoding->grid.items[axis]);
    for (size_t i = 0; i < problem->params.count; i++)
        if (!build_argument(builder, i))
            return false;
    size_pointers(builder, instances, count);
    for (size_t i = 0; i < problem->params.count; i++)
        if (is_table(builder->encoding, i) && !fill_table(builder, i))
            return false;
    if (count == 2)
        share_storage(builder, instances);
    return true;
}

bool tv_launch_from_model(TvEncoding *encoding, TvValuation *model, const TvInstance *instances, size_t count,
                          TvLaunch *launch) {
    size_t param_count = encoding->problem->params.count;
    const TvLaunch *only = encoding->options.only_launch;
    *launch = only ? *only : (TvLaunch){0};
    launch->seed = 0;
    launch->arguments = only ? tv_duplicate(encoding->arena, only->arguments, param_count, sizeof(TvArgument))
                             : TV_NEW_ARRAY(encoding->arena, TvArgument, param_count);
    if (!only && !build_geometry(&(LaunchBuilder){encoding, model, launch}, instances, count))
        return false;
    tv_choose_contents(encoding, model, launch);
    return true;
}

bool tv_merge_tables(const TvEncoding *encoding, TvLaunch *launch) {
    bool merged = false;
    launch->arguments =
        tv_duplicate(encoding->arena, launch->arguments, encoding->problem->params.count, sizeof(TvArgument));
    for (size_t i = 0; i < encoding->problem->params.count && !encoding->options.only_launch; i++) {
        TvArgument *table = &launch->arguments[i];
        if (!is_table(encoding, i) || encoding->parameters[i].disjoint)
            continue;
        table->items.items =
            tv_duplicate(encoding->arena, table->items.items, table->items.count, sizeof(TvArgument));
        for (size_t entry = 1; entry < table->items.count; entry++) {
            table->items.items[entry].is_alias = merged = true;
            table->items.items[entry].same_as = (TvPlace){i, true, 0};
        }
    }
    return merged;
}
