/* The translator's tools: taking a TTIR operation apart, names, and making Tile IR. */
#include <string.h>

#include "reader/print.h"
#include "reader/triton/translator.h"

typedef TV_LIST(TvValues) Results;

void tv_ttir_expected(TvTranslator *t, const char *what) {
    tv_reject(t->builder, t->op->offset, "%s: expected %s", t->op->spelling, what);
}

void tv_ttir_give_up(TvTranslator *t, const char *why) {
    tv_give_up(t->builder, t->op->offset, "%s %s", t->op->spelling, why);
}

bool tv_ttir_has_operands(TvTranslator *t, size_t least, size_t most) {
    size_t count = t->op->operands.count;
    if (count < least || count > most)
        tv_ttir_expected(t,
                         tv_format(t->arena, "%zu operands, found %zu", count < least ? least : most, count));
    return !t->builder->failed;
}

TvValues tv_ttir_parts(TvTranslator *t, size_t position) {
    if (tv_ttir_has_operands(t, position + 1, SIZE_MAX)) {
        TvTtirName use = t->op->operands.items[position];
        const Results *results = tv_map_get(&t->frame.values, use.name.start, use.name.length);
        if (results && use.number < results->count)
            return results->items[use.number];
        tv_reject(t->builder, (size_t)(use.name.start - t->parser->scanner.text),
                  "expected a value that is defined and in scope, found %.*s", (int)use.name.length,
                  use.name.start);
    }
    TvValues harmless = {0};
    TV_PUSH(t->arena, harmless, tv_emit_bits(t, tv_scalar_tile(t, TV_I32), 0));
    return harmless;
}

TvValues tv_ttir_operands(TvTranslator *t, size_t first, size_t end) {
    TvValues all = {0};
    for (size_t i = first; i < end; i++) {
        TvValues parts = tv_ttir_parts(t, i);
        TV_EACH (part, parts)
            TV_PUSH(t->arena, all, *part);
    }
    return all;
}

const TvValue *tv_ttir_operand(TvTranslator *t, size_t position) {
    TvValues parts = tv_ttir_parts(t, position);
    if (parts.count != 1)
        tv_ttir_give_up(t, "is given a descriptor");
    return parts.items[0];
}

const TvType *tv_ttir_type(TvTranslator *t, size_t position) {
    if (position < t->op->types.count)
        return t->op->types.items[position].tile;
    tv_ttir_expected(t, "its types");
    return tv_scalar_tile(t, TV_I32);
}

const TvType *tv_ttir_result_type(TvTranslator *t) {
    return tv_ttir_type(t, t->op->types.count - 1);
}

static const TvTtirAttribute *take(TvTranslator *t, const char *key) {
    TV_EACH (attribute, t->op->attributes)
        if (tv_span_is(attribute->key, key)) {
            attribute->is_taken = true;
            return attribute;
        }
    return NULL;
}

bool tv_ttir_has(TvTranslator *t, const char *key) {
    return take(t, key) != NULL;
}

bool tv_ttir_value(TvTranslator *t, const char *key, TvScanner *value) {
    const TvTtirAttribute *attribute = take(t, key);
    *value = (TvScanner){t->builder, t->parser->scanner.text, attribute ? attribute->value : 0};
    return value->at != 0;
}

bool tv_ttir_value_is(TvTranslator *t, const char *key, const char *word) {
    TvScanner value;
    return tv_ttir_value(t, key, &value) && tv_accept(&value, word);
}

int tv_ttir_word(TvTranslator *t, TvEnumWords words) {
    TV_EACH (attribute, t->op->attributes) {
        int choice = attribute->value ? -1 : tv_find_word(words, attribute->key);
        attribute->is_taken |= choice >= 0;
        if (choice >= 0)
            return choice;
    }
    tv_ttir_give_up(t, tv_format(t->arena, "has no word that this release knows in place of `%s`", words[0]));
    return 0;
}

int tv_ttir_axis(TvTranslator *t, int rank) {
    TvScanner value;
    if (tv_ttir_value(t, "axis", &value))
        return (int)tv_scan_integer(&value, 0, rank - 1);
    tv_ttir_expected(t, "its axis");
    return 0;
}

static size_t part_count(TvTtirType type) {
    return type.is_descriptor ? 2 + 2 * (size_t)type.tile->rank : 1;
}

TvTypes tv_ttir_part_types(TvTranslator *t, TvTtirTypes types) {
    TvTypes parts = {0};
    TV_EACH (type, types) {
        TvType pointer = {.scalar = type->tile->scalar, .is_pointer = true};
        TV_PUSH(t->arena, parts, type->is_descriptor ? tv_tile_of(t, &pointer, (TvAxes){0}) : type->tile);
        for (size_t i = 1; i < part_count(*type); i++)
            TV_PUSH(t->arena, parts,
                    tv_scalar_tile(t, i == 1                             ? pointer.scalar
                                      : i < 2 + (size_t)type->tile->rank ? TV_I32
                                                                         : TV_I64));
    }
    return parts;
}

/* What the text says of a value's type must be what it has. */
static bool have_types(TvTranslator *t, TvValues parts, TvTypes types) {
    if (parts.count != types.count)
        tv_ttir_expected(t, tv_format(t->arena, "%zu values, found %zu", types.count, parts.count));
    for (size_t i = 0; i < types.count && !t->builder->failed; i++)
        if (!tv_type_equal(parts.items[i]->type, types.items[i]))
            tv_ttir_expected(t, tv_format(t->arena, "%s, found %s", tv_type_text(t->arena, types.items[i]),
                                          tv_type_text(t->arena, parts.items[i]->type)));
    return !t->builder->failed;
}

void tv_ttir_define(TvTranslator *t, TvTtirNames names, TvTtirTypes types, TvValues parts) {
    size_t named = 0;
    TV_EACH (name, names)
        named += name->number;
    if (named != types.count)
        tv_ttir_expected(t, tv_format(t->arena, "%zu names, found %zu", types.count, named));
    if (!have_types(t, parts, tv_ttir_part_types(t, types)))
        return;
    size_t type = 0, part = 0;
    TV_EACH (name, names) {
        Results *results = TV_NEW(t->arena, Results);
        while (results->count < name->number) {
            size_t count = part_count(types.items[type++]);
            TV_PUSH(
                t->arena, *results,
                (TvValues){tv_duplicate(t->arena, parts.items + part, count, sizeof *parts.items), count, 0});
            part += count;
        }
        void **place = tv_map_place(&t->frame.values, name->name.start, name->name.length);
        if (*place)
            tv_reject(t->builder, (size_t)(name->name.start - t->parser->scanner.text),
                      "expected a new name, but %.*s is already defined", (int)name->name.length,
                      name->name.start);
        *place = results;
        TV_PUSH(t->arena, t->frame.in_scope, place);
    }
}

void tv_ttir_leave_scope(TvTranslator *t, size_t in_scope) {
    while (t->frame.in_scope.count > in_scope)
        *t->frame.in_scope.items[--t->frame.in_scope.count] = NULL;
}

const TvType *tv_tile_of(TvTranslator *t, const TvType *element, TvAxes shape) {
    TvTypeDraft draft = {.type = {.scalar = element->scalar, .is_pointer = element->is_pointer},
                         .shape = shape};
    return tv_intern_type(t->builder, t->op->offset, &draft);
}

const TvType *tv_tile_like(TvTranslator *t, TvScalar scalar, const TvType *shape) {
    return tv_tile_of(t, &(TvType){.scalar = scalar}, tv_shape_of(shape));
}

const TvType *tv_scalar_tile(TvTranslator *t, TvScalar scalar) {
    return tv_tile_of(t, &(TvType){.scalar = scalar}, (TvAxes){0});
}

TvAxes tv_shape_of(const TvType *type) {
    TvAxes shape = {.count = type->rank};
    for (int axis = 0; axis < type->rank; axis++)
        shape.items[axis] = type->shape[axis];
    return shape;
}

TvOp *tv_emit_op(TvTranslator *t, TvOpcode code, TvValues operands) {
    TvOp *op = tv_begin_op(t->builder, t->op->offset, code);
    op->source = t->location;
    op->spelling = t->op->spelling;
    TV_EACH (operand, operands)
        if (*operand)
            tv_add_operand(t->builder, op, *operand);
    return op;
}

const TvValue *tv_emit_value(TvTranslator *t, TvOpcode code, const TvType *type, TvValues operands) {
    return tv_add_result(t->builder, tv_emit_op(t, code, operands), type);
}

TvAttributes *tv_attributes_of(const TvValue *result) {
    return (TvAttributes *)&result->op->attributes;
}

void tv_mark(TvTranslator *t, const TvOp *op, unsigned mark) {
    while (t->source->marks.count <= op->index)
        TV_PUSH(t->arena, t->source->marks, 0);
    t->source->marks.items[op->index] |= (uint8_t)mark;
}

const TvValue *tv_emit_bits(TvTranslator *t, const TvType *type, uint64_t bits) {
    const TvValue *constant = tv_emit_value(t, TV_OP_CONSTANT, type, (TvValues){0});
    bits &= UINT64_MAX >> (64 - tv_scalar_bits(type->scalar));
    tv_attributes_of(constant)->constant = (TvConstant){tv_duplicate(t->arena, &bits, 1, sizeof bits), 1};
    return constant;
}

static const TvValue *with_shape(TvTranslator *t, TvOpcode code, const TvValue *value, TvAxes shape) {
    const TvType *type = tv_tile_of(t, value->type, shape);
    return type == value->type ? value : tv_emit_value(t, code, type, TV_VALUES(value));
}

const TvValue *tv_emit_reshape(TvTranslator *t, const TvValue *value, TvAxes shape) {
    return with_shape(t, TV_OP_RESHAPE, value, shape);
}

const TvValue *tv_emit_broadcast(TvTranslator *t, const TvValue *value, TvAxes shape) {
    return value->type->rank ? with_shape(t, TV_OP_BROADCAST, value, shape)
                             : tv_emit_along(t, value, 0, shape);
}

const TvValue *tv_emit_along(TvTranslator *t, const TvValue *vector, int axis, TvAxes shape) {
    TvAxes thin = shape;
    for (int other = 0; other < shape.count; other++)
        thin.items[other] = other == axis ? tv_type_lanes(vector->type) : 1;
    return with_shape(t, TV_OP_BROADCAST, tv_emit_reshape(t, vector, thin), shape);
}

const TvValue *tv_emit_iota(TvTranslator *t, TvScalar scalar, int64_t count) {
    return tv_emit_value(t, TV_OP_IOTA, tv_tile_of(t, &(TvType){.scalar = scalar}, (TvAxes){{count}, 1}),
                         (TvValues){0});
}

const TvValue *tv_emit_comparison(TvTranslator *t, TvComparison how, const TvValue *a, const TvValue *b) {
    TvOpcode code = tv_scalar_is_integer(a->type->scalar) ? TV_OP_CMPI : TV_OP_CMPF;
    const TvValue *result = tv_emit_value(t, code, tv_tile_like(t, TV_I1, a->type), TV_VALUES(a, b));
    tv_attributes_of(result)->comparison = how;
    return result;
}

/* Triton uses only the power of two in a divisor. */
const TvValue *tv_emit_multiple(TvTranslator *t, const TvValue *value, int64_t divisor) {
    divisor &= -divisor;
    if (divisor <= 1 || !(value->type->is_pointer || tv_type_is_integer(value->type)))
        return value;
    const TvValue *multiple = tv_emit_value(t, TV_OP_ASSUME, value->type, TV_VALUES(value));
    tv_attributes_of(multiple)->predicate = (TvPredicate){.kind = TV_ASSUME_DIV_BY, .divisor = divisor};
    return multiple;
}

const TvValue *tv_emit_opaque(TvTranslator *t, const char *name, const TvType *type) {
    TvValues operands = tv_ttir_operands(t, 0, t->op->operands.count);
    bool has_pointer = type->is_pointer;
    TV_EACH (operand, operands)
        has_pointer |= (*operand)->type->is_pointer;
    if (has_pointer)
        tv_ttir_give_up(t, "takes or gives a pointer, so it may touch memory");
    const TvValue *result = tv_emit_value(t, TV_OP_OPAQUE, type, operands);
    tv_attributes_of(result)->text = name;
    return result;
}

bool tv_apply_rule(TvTranslator *t, const TvTtirRule *rules, size_t count, TvValues *results) {
    for (size_t i = 0; i < count; i++)
        if (tv_span_is(t->op->name, rules[i].name)) {
            rules[i].translate(t, results);
            return true;
        }
    return false;
}
