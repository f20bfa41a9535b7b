/* An operation in bytecode: its number, result types, flags, attributes, operands and regions. */
#include <inttypes.h>

#include "reader/bytecode/decoder.h"

/* Each optional attribute, then each optional group of operands, has the next bit of the flags. */
static int count_flags(const TvFields *fields, int minor) {
    int count = 0;
    for (size_t i = 0; i < fields->count; i++)
        count += fields->items[i].is_optional && fields->items[i].since <= minor;
    return count;
}

static uint64_t take_flags(TvDecoder *decoder, TvCursor *cursor, const TvOp *op) {
    const TvForm *form = tv_form(op->code);
    int count = count_flags(&form->attributes, decoder->minor) + count_flags(&form->operands, decoder->minor);
    uint64_t flags = count ? tv_take_varint(cursor, "flags") : 0;
    if (flags >> count)
        tv_give_up(decoder->builder, op->offset, "%s has unknown flags (%#" PRIx64 ")", tv_op_name(op->code),
                   flags);
    return flags;
}

static bool is_present(const TvDecoder *decoder, const TvField *field, uint64_t *flags) {
    if (field->since > decoder->minor || !field->is_optional)
        return field->since <= decoder->minor;
    bool is_set = *flags & 1;
    *flags >>= 1;
    return is_set;
}

static void take_operand(TvDecoder *decoder, TvCursor *cursor, TvOp *op) {
    size_t offset = cursor->at;
    uint64_t number = tv_take_varint(cursor, "an operand");
    if (number < decoder->visible.count)
        tv_add_operand(decoder->builder, op, decoder->visible.items[number]);
    else
        tv_reject(decoder->builder, offset, "expected one of the %zu values in scope, found value %" PRIu64,
                  decoder->visible.count, number);
}

static TvGroups take_operands(TvDecoder *decoder, TvCursor *cursor, TvOp *op, uint64_t flags) {
    const TvForm *form = tv_form(op->code);
    size_t total = form->counts_operands ? tv_take_count(cursor, "a count of operands") : 0;
    if (form->counts_operands && total < form->operands.count - 1)
        tv_reject(decoder->builder, op->offset, "%s: expected more than %zu operands", tv_op_name(op->code),
                  total);
    TvGroups groups = {0};
    for (size_t i = 0; i < form->operands.count && !decoder->builder->failed; i++) {
        const TvField *field = &form->operands.items[i];
        groups.sizes[i] = !field->is_variadic   ? is_present(decoder, field, &flags)
                          : form->counts_groups ? tv_take_count(cursor, "a count of operands")
                                                : total - op->operands.count;
        for (size_t left = groups.sizes[i]; left && !decoder->builder->failed; left--)
            take_operand(decoder, cursor, op);
    }
    return groups;
}

static void take_region(TvDecoder *decoder, TvCursor *cursor, TvOp *op) {
    TvBuilder *builder = decoder->builder;
    size_t visible = decoder->visible.count;
    TvRegion *outer = tv_begin_region(builder, op);
    if (tv_take_at_most(cursor, 1, "a count of blocks")) {
        for (size_t left = tv_take_count(cursor, "a count of arguments"); left && !builder->failed; left--)
            TV_PUSH(builder->arena, decoder->visible,
                    tv_add_argument(builder, op->offset, tv_take_type(decoder, cursor)));
        for (size_t left = tv_take_count(cursor, "a count of operations"); left && !builder->failed; left--)
            tv_take_op(decoder, cursor);
    }
    tv_end_region(builder, cursor->at, outer);
    decoder->visible.count = visible;
}

static TvResultTypes take_result_types(TvDecoder *decoder, TvCursor *cursor, const TvForm *form) {
    TvResultTypes types = {0};
    size_t count = form->counts_results ? tv_take_at_most(cursor, TV_MAX_VALUES, "a count of results")
                                        : (size_t)form->results;
    while (types.count < count && !decoder->builder->failed)
        TV_PUSH(decoder->builder->arena, types, tv_take_type(decoder, cursor));
    return types;
}

void tv_take_op(TvDecoder *decoder, TvCursor *cursor) {
    TvBuilder *builder = decoder->builder;
    size_t offset = cursor->at;
    uint64_t number = tv_take_varint(cursor, "an operation");
    const TvForm *form = tv_form_numbered(number);
    if (!form || form->since > decoder->minor) {
        tv_give_up(builder, offset, "unknown opcode %#" PRIx64 " in bytecode 13.%d", number, decoder->minor);
        return;
    }
    TvOp *op = tv_begin_op(builder, offset, form->code);
    op->source = tv_next_location(decoder);
    TvResultTypes results = take_result_types(decoder, cursor, form);
    uint64_t flags = take_flags(decoder, cursor, op);
    unsigned given = 0;
    for (size_t i = 0; i < form->attributes.count; i++)
        if (is_present(decoder, &form->attributes.items[i], &flags)) {
            tv_take_attribute(decoder, cursor, form->attributes.items[i].attribute, op, &results);
            given |= 1U << i;
        }
    TvGroups groups = take_operands(decoder, cursor, op, flags);
    if (form->regions)
        for (size_t left = tv_take_at_most(cursor, (uint64_t)form->regions, "a count of regions"); left;
             left--)
            take_region(decoder, cursor, op);
    TV_EACH (type, results)
        TV_PUSH(builder->arena, decoder->visible, tv_add_result(builder, op, *type));
    if (op->code == TV_OP_PRINT_TKO && decoder->minor == 1 && !results.count)
        tv_add_result(builder, op, tv_token_type(builder)); /* it had none then, so nothing refers to it */
    tv_end_op(builder, op, &groups, given);
}
