/* Attributes in bytecode. */
#include <inttypes.h>
#include <limits.h>

#include "base/text.h"
#include "reader/bytecode/decoder.h"
#include "reader/print.h"

/* An integer, a float or a bool. */
typedef struct {
    TvScalar scalar;
    uint64_t bits;
} Number;

static Number take_number(TvDecoder *decoder, TvCursor *cursor, uint64_t tag) {
    if (tag == TV_TAG_BOOL)
        return (Number){TV_I1, tv_take_at_most(cursor, 1, "a bool")};
    TvScalar scalar = tv_take_scalar(decoder, cursor);
    uint64_t bits = tag == TV_TAG_INTEGER       ? tv_take_varint(cursor, "an integer")
                    : tv_dump_bits(scalar) <= 8 ? tv_take_fixed(cursor, 1, "a float")
                                                : (uint64_t)tv_take_signed(cursor, "a float");
    return (Number){scalar, tv_from_dump_bits(scalar, bits)};
}

static bool is_number(uint64_t tag) {
    return tag == TV_TAG_INTEGER || tag == TV_TAG_FLOAT || tag == TV_TAG_BOOL;
}

static TvPredicate take_predicate(TvDecoder *decoder, TvCursor *cursor, uint64_t tag, int *group_count) {
    TvPredicate predicate = {0};
    if (tag == TV_TAG_BOUNDED) {
        uint64_t flags = tv_take_at_most(cursor, 3, "flags");
        predicate.has_lower = flags & 1;
        predicate.has_upper = flags & 2;
        predicate.lower = predicate.has_lower ? tv_take_signed(cursor, "a lower bound") : 0;
        predicate.upper = predicate.has_upper ? tv_take_signed(cursor, "an upper bound") : 0;
    } else if (tag == TV_TAG_DIV_BY) {
        predicate.kind = TV_ASSUME_DIV_BY;
        predicate.divisor = (int64_t)tv_take_at_most(cursor, INT64_MAX, "a divisor");
        uint64_t flags = tv_take_at_most(cursor, 3, "flags");
        predicate.every = flags & 1 ? tv_take_signed(cursor, "`every`") : 0;
        int64_t along = flags & 2 ? tv_take_signed(cursor, "`along`") : 0;
        if (flags == 1 || flags == 2 || along < 0 || along >= TV_MAX_RANK)
            tv_reject(decoder->builder, cursor->at, "expected `every` together with an axis for `along`");
        predicate.along = (int)along;
    } else if (tag == TV_TAG_SAME_ELEMENTS) {
        TvAxes groups = tv_take_numbers(cursor, 8, "the sizes of groups");
        predicate.kind = TV_ASSUME_SAME_ELEMENTS;
        predicate.groups =
            tv_duplicate(decoder->builder->arena, groups.items, (size_t)groups.count, sizeof(int64_t));
        *group_count = groups.count;
    } else {
        tv_give_up(decoder->builder, cursor->at, "unknown attribute tag %" PRIu64, tag);
    }
    return predicate;
}

static void skip_after_tag(TvDecoder *decoder, TvCursor *cursor, uint64_t tag, int depth) {
    if (depth > TV_MAX_NESTING)
        tv_reject(decoder->builder, cursor->at, "the dump is over the limit of %d nested attributes",
                  TV_MAX_NESTING);
    if (is_number(tag)) {
        take_number(decoder, cursor, tag);
    } else if (tag == TV_TAG_TYPE || tag == TV_TAG_STRING) {
        tv_take_varint(cursor, "a reference");
    } else if (tag == TV_TAG_ARRAY || tag == TV_TAG_DICTIONARY || tag == TV_TAG_HINTS) {
        for (size_t left = tv_take_count(cursor, "a count"); left && !decoder->builder->failed; left--) {
            if (tag != TV_TAG_ARRAY)
                tv_take_string(decoder, cursor);
            tv_skip_tagged(decoder, cursor, depth + 1);
        }
    } else {
        take_predicate(decoder, cursor, tag, &(int){0});
    }
}

void tv_skip_tagged(TvDecoder *decoder, TvCursor *cursor, int depth) {
    skip_after_tag(decoder, cursor, tv_take_varint(cursor, "an attribute"), depth);
}

static void take_architecture_hints(TvDecoder *decoder, TvCursor *cursor, TvHints *hints) {
    TvBuilder *builder = decoder->builder;
    const char *architecture = tv_take_string(decoder, cursor);
    size_t earlier = hints->count;
    if (tv_take_varint(cursor, "an attribute") != TV_TAG_DICTIONARY)
        tv_reject(builder, cursor->at - 1, "expected a dictionary of hints");
    for (size_t left = tv_take_count(cursor, "a count of hints"); left && !builder->failed; left--) {
        const char *name = tv_take_string(decoder, cursor);
        uint64_t tag = tv_take_varint(cursor, "an attribute");
        if (tag == TV_TAG_INTEGER || tag == TV_TAG_BOOL)
            TV_PUSH(builder->arena, *hints,
                    (TvHint){architecture, name, (int32_t)take_number(decoder, cursor, tag).bits,
                             tag == TV_TAG_BOOL});
        else
            skip_after_tag(decoder, cursor, tag, 0);
    }
    if (hints->count == earlier)
        TV_PUSH(builder->arena, *hints, (TvHint){.architecture = architecture});
}

TvHints tv_take_hints(TvDecoder *decoder, TvCursor *cursor) {
    TvHints hints = {0};
    for (size_t left = tv_take_count(cursor, "a count of hints"); left && !decoder->builder->failed; left--)
        take_architecture_hints(decoder, cursor, &hints);
    return tv_sort_hints(hints);
}

static TvConstant take_identities(TvDecoder *decoder, TvCursor *cursor, const TvResultTypes *results) {
    if (tv_take_varint(cursor, "a count of identities") != results->count)
        tv_reject(decoder->builder, cursor->at - 1, "expected an identity for each result");
    uint64_t *bits = TV_NEW_ARRAY(decoder->builder->arena, uint64_t, results->count);
    for (size_t i = 0; i < results->count && !decoder->builder->failed; i++) {
        size_t offset = cursor->at;
        uint64_t tag = tv_take_varint(cursor, "an identity");
        Number number = take_number(decoder, cursor, tag);
        if (!is_number(tag) || number.scalar != results->items[i]->scalar)
            tv_reject(decoder->builder, offset, "expected an identity of type %s",
                      tv_scalar_name(results->items[i]->scalar));
        bits[i] = number.bits;
    }
    return (TvConstant){bits, results->count};
}

static const char *take_const_args(TvDecoder *decoder, TvCursor *cursor) {
    TvText text = {.arena = decoder->builder->arena};
    for (size_t left = tv_take_count(cursor, "a count of arguments"); left && !decoder->builder->failed;
         left--) {
        uint64_t tag = tv_take_varint(cursor, "an attribute");
        if (tag == TV_TAG_CONST_INTEGER)
            tv_appendf(&text, "%" PRId64, tv_take_signed(cursor, "an integer"));
        else if (tag == TV_TAG_CONST_STRING)
            tv_print_string(&text, tv_take_string(decoder, cursor));
        else if (tag == TV_TAG_CONST_TYPE)
            tv_append(&text, tv_scalar_name(tv_take_scalar(decoder, cursor)));
        else
            tv_give_up(decoder->builder, cursor->at,
                       "a library call, with an argument of unknown tag %" PRIu64, tag);
        tv_append(&text, left > 1 ? ", " : "");
    }
    return text.bytes;
}

static uint32_t take_inbounds(TvCursor *cursor) {
    TvAxes flags = tv_take_numbers(cursor, 1, "`inbounds`");
    return tv_numbers_as_bits(&flags);
}

void tv_take_attribute(TvDecoder *decoder, TvCursor *cursor, const TvAttribute *attribute, TvOp *op,
                       const TvResultTypes *results) {
    TvBuilder *builder = decoder->builder;
    TvAttributes *to = &op->attributes;
    const TvType *result = results->count ? results->items[0] : tv_token_type(builder);
    TvAxes numbers = {.count = result->rank};
    switch (attribute->kind) {
    case TV_ATTRIBUTE_UNIT: attribute->set(to, true); break;
    case TV_ATTRIBUTE_WORD:
    case TV_ATTRIBUTE_CHOICE:
    case TV_ATTRIBUTE_BOOLEAN:
    case TV_ATTRIBUTE_NUMBER:
        attribute->set(to, (int64_t)tv_take_at_most(cursor, (uint64_t)attribute->largest, attribute->name));
        break;
    case TV_ATTRIBUTE_STRING:
    case TV_ATTRIBUTE_SYMBOL: to->text = tv_take_string(decoder, cursor); break;
    case TV_ATTRIBUTE_CONSTANT: to->constant = tv_take_constant(decoder, cursor, result); break;
    case TV_ATTRIBUTE_IDENTITIES: to->constant = take_identities(decoder, cursor, results); break;
    case TV_ATTRIBUTE_INBOUNDS: to->inbounds = take_inbounds(cursor); break;
    case TV_ATTRIBUTE_HINTS: to->hints = tv_take_hints(decoder, cursor); break;
    case TV_ATTRIBUTE_CONST_ARGS: to->const_args = take_const_args(decoder, cursor); break;
    case TV_ATTRIBUTE_IGNORED: skip_after_tag(decoder, cursor, TV_TAG_ARRAY, 0); break;
    case TV_ATTRIBUTE_PREDICATE:
        to->predicate =
            take_predicate(decoder, cursor, tv_take_varint(cursor, "a predicate"), &numbers.count);
        break;
    case TV_ATTRIBUTE_PERMUTATION:
        numbers = tv_take_numbers(cursor, 4, "a permutation");
        to->permutation = tv_duplicate(builder->arena, numbers.items, (size_t)numbers.count, sizeof(int64_t));
        break;
    }
    tv_expect_one_per_axis(builder, op, numbers.count, result);
}
