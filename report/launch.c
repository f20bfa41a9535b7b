#include "report/launch.h"

#include <math.h>

#include "model/argument.h"

enum { VALUES_SHOWN = 8 };

static json_t *number_to_json(const TvParam *param, TvNumber number) {
    if (tv_scalar_is_integer(param->scalar)) {
        TvInt value = tv_integer_value(number.integer, param->scalar, param->is_unsigned);
        return value > INT64_MAX ? json_sprintf("%llu", (unsigned long long)value)
                                 : json_integer((json_int_t)value);
    }
    if (isfinite(number.real))
        return json_real(number.real);
    return json_string(isnan(number.real) ? "nan" : number.real < 0 ? "-inf" : "inf");
}

static void add_contents(json_t *object, const TvParam *param, const TvArgument *argument) {
    json_t *values = argument->values.count ? tv_json_add_array(object, "values") : NULL;
    TV_EACH (value, argument->values)
        tv_json_push(values, number_to_json(param, *value));
    json_t *cells = argument->cells.count ? tv_json_add_array(object, "cells") : NULL;
    TV_EACH (cell, argument->cells)
        tv_json_push(cells,
                     json_pack("[I, o]", (json_int_t)cell->position, number_to_json(param, cell->value)));
}

static void add_alias(TvArena *arena, json_t *object, const TvProblem *problem, const TvArgument *argument) {
    tv_json_set_text(object, "same_as", tv_place_name(arena, problem, argument->same_as));
    if (argument->offset)
        tv_json_set_integer(object, "offset", argument->offset);
}

static json_t *memory_to_json(TvArena *arena, const TvProblem *problem, const TvParam *param,
                              TvParamKind kind, const TvArgument *argument) {
    json_t *object = json_object();
    size_t rank = (size_t)argument->rank;
    if (kind == TV_PARAM_POINTER && rank <= 1 && (rank == 0 || tv_is_contiguous(argument))) {
        tv_json_set_integer(object, "elements", argument->shape[0]);
    } else {
        tv_json_set(object, "shape", tv_json_new_integers(argument->shape, rank));
        tv_json_set(object, "stride", tv_json_new_integers(argument->stride, rank));
    }
    if (kind == TV_PARAM_PARTITION)
        tv_json_set(object, "tile", tv_json_new_integers(argument->tile, rank));
    add_contents(object, param, argument);
    json_t *table = argument->items.count ? tv_json_add_array(object, "values") : NULL;
    const TvParam pointee = {.scalar = param->pointee};
    TV_EACH (item, argument->items)
        tv_json_push(table, memory_to_json(arena, problem, &pointee, TV_PARAM_POINTER, item));
    if (argument->is_alias)
        add_alias(arena, object, problem, argument);
    return object;
}

static json_t *argument_to_json(TvArena *arena, const TvProblem *problem, const TvParam *param,
                                const TvArgument *argument) {
    if (param->kind == TV_PARAM_SCALAR)
        return number_to_json(param, argument->scalar);
    if (param->kind != TV_PARAM_LIST)
        return memory_to_json(arena, problem, param, param->kind, argument);
    json_t *arrays = json_array();
    TV_EACH (item, argument->items)
        tv_json_push(arrays, memory_to_json(arena, problem, param, TV_PARAM_ARRAY, item));
    return arrays;
}

json_t *tv_launch_to_json(TvArena *arena, const TvProblem *problem, const TvLaunch *launch) {
    json_t *object = json_object();
    tv_json_set(object, "grid", tv_json_new_integers(launch->grid, TV_GRID_AXES));
    json_t *arguments = tv_json_add_object(object, "args");
    for (size_t i = 0; launch->arguments && i < problem->params.count; i++) {
        const TvParam *param = &problem->params.items[i];
        if (launch->arguments[i].given)
            tv_json_set(arguments, param->name,
                        argument_to_json(arena, problem, param, &launch->arguments[i]));
    }
    if (launch->seed != TV_DEFAULT_SEED)
        tv_json_set_integer(object, "seed", (int64_t)launch->seed);
    if (launch->is_made_up)
        tv_json_set_flag(object, "made_up", true);
    if (launch->is_faulty)
        tv_json_set_flag(object, "faulty", true);
    return object;
}

static bool is_row_major(const json_t *shape, const json_t *stride) {
    TvInt expected = 1;
    for (size_t axis = json_array_size(shape); axis-- > 0;) {
        if (json_integer_value(json_array_get(stride, axis)) != expected)
            return false;
        expected *= json_integer_value(json_array_get(shape, axis));
    }
    return true;
}

static void summarise_argument(TvText *text, const json_t *argument);

static void summarise_sequence(TvText *text, const char *before, const json_t *sequence) {
    if (!sequence)
        return;
    tv_appendf(text, "%s[", before);
    for (size_t i = 0; i < json_array_size(sequence) && i < VALUES_SHOWN; i++) {
        tv_append(text, i ? ", " : "");
        summarise_argument(text, json_array_get(sequence, i));
    }
    tv_append(text, json_array_size(sequence) > VALUES_SHOWN ? ", ...]" : "]");
}

static void summarise_memory(TvText *text, const json_t *memory) {
    const json_t *shape = json_object_get(memory, "shape"), *stride = json_object_get(memory, "stride");
    if (shape)
        tv_appendf(text, "shape [%s]", tv_json_joined(text->arena, shape));
    else
        tv_appendf(text, "%lld element%s", (long long)tv_json_integer(memory, "elements"),
                   tv_json_integer(memory, "elements") == 1 ? "" : "s");
    if (!is_row_major(shape, stride))
        tv_appendf(text, " stride [%s]", tv_json_joined(text->arena, stride));
    summarise_sequence(text, " tile ", json_object_get(memory, "tile"));
    summarise_sequence(text, " holding ", json_object_get(memory, "values"));
    summarise_sequence(text, " zero but for [position, value] in ", json_object_get(memory, "cells"));
    if (tv_json_has(memory, "same_as"))
        tv_appendf(text, " at the address of %s", tv_json_text(memory, "same_as"));
    if (tv_json_has(memory, "offset"))
        tv_appendf(text, " %+lld", (long long)tv_json_integer(memory, "offset"));
}

static void summarise_argument(TvText *text, const json_t *argument) {
    if (json_is_object(argument))
        summarise_memory(text, argument);
    else if (json_is_array(argument))
        summarise_sequence(text, "", argument);
    else if (json_is_integer(argument))
        tv_appendf(text, "%lld", json_integer_value(argument));
    else if (json_is_real(argument))
        tv_appendf(text, "%g", json_real_value(argument));
    else if (json_is_string(argument))
        tv_append(text, json_string_value(argument));
}

const char *tv_launch_summary(TvArena *arena, const json_t *launch) {
    TvText text = {.arena = arena};
    tv_appendf(&text, "grid (%s)", tv_json_joined(arena, json_object_get(launch, "grid")));
    const char *name;
    json_t *argument;
    json_object_foreach(json_object_get(launch, "args"), name, argument) {
        tv_appendf(&text, "; %s%s ", name, json_is_object(argument) || json_is_array(argument) ? ":" : " =");
        summarise_argument(&text, argument);
    }
    return tv_text_string(&text);
}
