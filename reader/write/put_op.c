/* An operation as bytecode. */
#include "reader/builder.h"
#include "reader/library/constants.h"
#include "reader/write/writer.h"

static void put_number(TvWriter *writer, TvText *bytes, TvScalar scalar, uint64_t bits) {
    bool is_integer = tv_scalar_is_integer(scalar);
    tv_put_varint(bytes, is_integer ? TV_TAG_INTEGER : TV_TAG_FLOAT);
    tv_put_scalar(writer, bytes, scalar);
    if (is_integer)
        tv_put_varint(bytes, bits);
    else if (tv_dump_bits(scalar) <= 8)
        tv_put_fixed(bytes, bits, 1);
    else
        tv_put_signed(bytes, (int64_t)tv_to_dump_bits(scalar, bits));
}

static void put_hint(TvWriter *writer, TvText *bytes, const TvHint *hint) {
    tv_put_string(writer, bytes, hint->name);
    if (hint->is_flag) {
        tv_put_varint(bytes, TV_TAG_BOOL);
        tv_put_varint(bytes, hint->value != 0);
    } else {
        put_number(writer, bytes, TV_I32, (uint32_t)hint->value);
    }
}

void tv_put_hints(TvWriter *writer, TvText *bytes, const TvHints *hints) {
    size_t architectures = 0;
    for (size_t first = 0; first < hints->count; first = tv_end_of_architecture(hints, first))
        architectures++;
    tv_put_varint(bytes, architectures);
    for (size_t first = 0; first < hints->count; first = tv_end_of_architecture(hints, first)) {
        size_t count = hints->items[first].name ? tv_end_of_architecture(hints, first) - first : 0;
        tv_put_string(writer, bytes, hints->items[first].architecture);
        tv_put_varint(bytes, TV_TAG_DICTIONARY);
        tv_put_varint(bytes, count);
        for (size_t i = 0; i < count; i++)
            put_hint(writer, bytes, &hints->items[first + i]);
    }
}

static void put_predicate(TvText *bytes, const TvPredicate *predicate, int rank) {
    if (predicate->kind == TV_ASSUME_BOUNDED) {
        tv_put_varint(bytes, TV_TAG_BOUNDED);
        tv_put_varint(bytes, predicate->has_lower + 2U * predicate->has_upper);
        if (predicate->has_lower)
            tv_put_signed(bytes, predicate->lower);
        if (predicate->has_upper)
            tv_put_signed(bytes, predicate->upper);
    } else if (predicate->kind == TV_ASSUME_DIV_BY) {
        tv_put_varint(bytes, TV_TAG_DIV_BY);
        tv_put_varint(bytes, (uint64_t)predicate->divisor);
        tv_put_varint(bytes, predicate->every ? 3 : 0);
        if (predicate->every) {
            tv_put_signed(bytes, predicate->every);
            tv_put_signed(bytes, predicate->along);
        }
    } else {
        tv_put_varint(bytes, TV_TAG_SAME_ELEMENTS);
        tv_put_numbers(bytes, predicate->groups, rank, 8);
    }
}

static void put_const_arguments(TvWriter *writer, TvText *bytes, const TvOp *call) {
    TvConstArguments arguments = {0};
    TV_REQUIRE(tv_const_arguments(writer->arena, call, &arguments));
    tv_put_varint(bytes, arguments.count);
    TV_EACH (argument, arguments) {
        if (argument->kind == TV_CONST_INTEGER) {
            tv_put_varint(bytes, TV_TAG_CONST_INTEGER);
            tv_put_signed(bytes, argument->integer);
        } else if (argument->kind == TV_CONST_STRING) {
            tv_put_varint(bytes, TV_TAG_CONST_STRING);
            tv_put_string(writer, bytes, argument->string);
        } else {
            tv_put_varint(bytes, TV_TAG_CONST_TYPE);
            tv_put_scalar(writer, bytes, argument->type);
        }
    }
}

static void put_attribute(TvWriter *writer, TvText *bytes, const TvOp *op, const TvAttribute *attribute) {
    const TvAttributes *from = &op->attributes;
    switch (attribute->kind) {
    case TV_ATTRIBUTE_UNIT: break; /* its flag says it all */
    case TV_ATTRIBUTE_WORD:
    case TV_ATTRIBUTE_CHOICE:
    case TV_ATTRIBUTE_BOOLEAN:
    case TV_ATTRIBUTE_NUMBER: tv_put_varint(bytes, (uint64_t)attribute->get(from)); break;
    case TV_ATTRIBUTE_STRING:
    case TV_ATTRIBUTE_SYMBOL: tv_put_string(writer, bytes, from->text); break;
    case TV_ATTRIBUTE_CONSTANT:
        tv_put_constant(writer, bytes, tv_result(op, 0)->type->scalar, from->constant);
        break;
    case TV_ATTRIBUTE_PREDICATE: put_predicate(bytes, &from->predicate, tv_result(op, 0)->type->rank); break;
    case TV_ATTRIBUTE_PERMUTATION:
        tv_put_numbers(bytes, from->permutation, tv_result(op, 0)->type->rank, 4);
        break;
    case TV_ATTRIBUTE_HINTS: tv_put_hints(writer, bytes, &from->hints); break;
    case TV_ATTRIBUTE_IDENTITIES:
        tv_put_varint(bytes, op->results.count);
        for (size_t i = 0; i < op->results.count; i++)
            put_number(writer, bytes, tv_result(op, i)->type->scalar, from->constant.bits[i]);
        break;
    case TV_ATTRIBUTE_INBOUNDS:
        tv_put_varint(bytes, op->roles.indices.count);
        for (size_t i = 0; i < op->roles.indices.count; i++)
            tv_put_fixed(bytes, from->inbounds >> i & 1, 1);
        break;
    case TV_ATTRIBUTE_CONST_ARGS: put_const_arguments(writer, bytes, op); break;
    case TV_ATTRIBUTE_IGNORED: TV_UNREACHABLE(); /* it is never stated */
    }
}

static void put_flags(TvText *bytes, const TvOp *op, const TvForm *form) {
    uint64_t flags = 0;
    int count = 0;
    for (size_t i = 0; i < form->attributes.count; i++)
        if (form->attributes.items[i].is_optional)
            flags |= (uint64_t)tv_is_stated(op, &form->attributes.items[i]) << count++;
    for (size_t i = 0; i < form->operands.count; i++)
        if (form->operands.items[i].is_optional)
            flags |= (uint64_t)tv_group_size(op, &form->operands.items[i]) << count++;
    if (count)
        tv_put_varint(bytes, flags);
}

static void put_operands(TvWriter *writer, TvText *bytes, const TvOp *op, const TvForm *form) {
    if (form->counts_operands)
        tv_put_varint(bytes, op->operands.count);
    for (size_t i = 0; i < form->operands.count; i++) {
        TvValues group = tv_operand_group(op, &form->operands.items[i]);
        if (form->counts_groups && form->operands.items[i].is_variadic)
            tv_put_varint(bytes, group.count);
        TV_EACH (value, group)
            tv_put_varint(bytes, writer->numbers[(*value)->id]);
    }
}

void tv_number_values(TvWriter *writer, const TvValues *values) {
    TV_EACH (value, *values)
        writer->numbers[(*value)->id] = writer->next_number++;
}

static void put_region(TvWriter *writer, TvText *bytes, const TvRegion *region) {
    uint64_t next_number = writer->next_number;
    tv_put_varint(bytes, 1); /* blocks */
    tv_put_types_of(writer, bytes, &region->arguments);
    tv_number_values(writer, &region->arguments);
    tv_put_varint(bytes, region->ops.count);
    TV_EACH (op, region->ops)
        tv_put_op(writer, bytes, *op);
    writer->next_number = next_number;
}

void tv_put_op(TvWriter *writer, TvText *bytes, const TvOp *op) {
    const TvForm *form = tv_form(op->code);
    tv_add_location(writer, &op->source);
    tv_put_varint(bytes, form->number);
    if (form->counts_results)
        tv_put_varint(bytes, op->results.count);
    TV_EACH (result, op->results)
        tv_put_type(writer, bytes, (*result)->type);
    put_flags(bytes, op, form);
    for (size_t i = 0; i < form->attributes.count; i++) {
        const TvField *field = &form->attributes.items[i];
        if (!field->is_optional || tv_is_stated(op, field))
            put_attribute(writer, bytes, op, field->attribute);
    }
    put_operands(writer, bytes, op, form);
    if (form->regions)
        tv_put_varint(bytes, op->regions.count);
    TV_EACH (region, op->regions)
        put_region(writer, bytes, *region);
    tv_number_values(writer, &op->results);
}
