/* Attributes and constants as text. */
#include <inttypes.h>
#include <string.h>

#include "reader/write/printer.h"

void tv_print_symbol(TvText *text, const char *name) {
    static const char PLAIN[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789$.";
    bool is_plain = !name[strspn(name, PLAIN)] && !strchr("0123456789$.", *name);
    (is_plain ? tv_append : tv_print_string)(text, name);
}

static void print_element(TvText *text, TvScalar scalar, uint64_t bits) {
    uint64_t sign = (uint64_t)1 << (tv_scalar_bits(scalar) - 1);
    if (scalar == TV_I1)
        tv_append(text, bits ? "true" : "false");
    else if (tv_scalar_is_integer(scalar))
        tv_appendf(text, "%" PRId64, (int64_t)((bits ^ sign) - sign));
    else
        tv_print_float(text, scalar, bits);
}

static void print_lanes(TvText *text, const TvType *type, int axis, const uint64_t *bits, size_t count) {
    if (axis == type->rank) {
        print_element(text, type->scalar, *bits);
        return;
    }
    size_t step = count / (size_t)type->shape[axis];
    for (size_t first = 0; first < count; first += step) {
        tv_append(text, first ? ", " : "[");
        print_lanes(text, type, axis + 1, bits + first, step);
    }
    tv_append(text, "]");
}

void tv_print_constant(TvText *text, const TvType *type, TvConstant constant) {
    tv_appendf(text, "<%s: ", tv_scalar_text(type->scalar));
    print_lanes(text, type, constant.count == 1 ? type->rank : 0, constant.bits, constant.count);
    tv_append(text, ">");
}

static void print_identities(TvText *text, const TvOp *op) {
    for (size_t i = 0; i < op->results.count; i++) {
        TvScalar scalar = tv_result(op, i)->type->scalar;
        tv_append(text, i ? ", " : "[");
        print_element(text, scalar, op->attributes.constant.bits[i]);
        if (scalar != TV_I1)
            tv_appendf(text, " : %s", tv_scalar_text(scalar));
    }
    tv_append(text, "]");
}

static void print_bound(TvText *text, bool is_there, int64_t bound) {
    if (is_there)
        tv_appendf(text, "%" PRId64, bound);
    else
        tv_append(text, "?");
}

static void print_axes(TvText *text, const int64_t *numbers, const TvOp *op) {
    tv_append(text, "[");
    tv_print_numbers(text, numbers, tv_result(op, 0)->type->rank, ", ");
    tv_append(text, "]");
}

static void print_predicate(TvText *text, const TvOp *op) {
    const TvPredicate *predicate = &op->attributes.predicate;
    if (predicate->kind == TV_ASSUME_BOUNDED) {
        tv_append(text, "bounded<");
        print_bound(text, predicate->has_lower, predicate->lower);
        tv_append(text, ", ");
        print_bound(text, predicate->has_upper, predicate->upper);
    } else if (predicate->kind == TV_ASSUME_DIV_BY) {
        tv_appendf(text, "div_by<%" PRId64, predicate->divisor);
        if (predicate->every)
            tv_appendf(text, ", every %" PRId64 " along %d", predicate->every, predicate->along);
    } else {
        tv_append(text, "same_elements<");
        print_axes(text, predicate->groups, op);
    }
    tv_append(text, ">");
}

static void print_inbounds(TvText *text, const TvOp *op) {
    for (size_t i = 0; i < op->roles.indices.count; i++)
        tv_appendf(text, "%s%s", i ? ", " : "[", op->attributes.inbounds >> i & 1 ? "true" : "false");
    tv_append(text, "]");
}

void tv_print_hints(TvText *text, const TvHints *hints) {
    for (size_t first = 0, end; first < hints->count; first = end) {
        end = tv_end_of_architecture(hints, first);
        tv_append(text, first ? ", " : "<");
        tv_print_symbol(text, hints->items[first].architecture);
        tv_append(text, " = {");
        for (size_t i = first; i < end && hints->items[i].name; i++) {
            const TvHint *hint = &hints->items[i];
            tv_append(text, i > first ? ", " : "");
            tv_print_symbol(text, hint->name);
            tv_append(text, " = ");
            print_element(text, hint->is_flag ? TV_I1 : TV_I64, (uint64_t)hint->value);
        }
        tv_append(text, "}");
    }
    tv_append(text, ">");
}

void tv_print_attribute(TvText *text, const TvOp *op, const TvAttribute *attribute) {
    const TvAttributes *from = &op->attributes;
    switch (attribute->kind) {
    case TV_ATTRIBUTE_WORD:
    case TV_ATTRIBUTE_CHOICE: tv_append(text, attribute->words[attribute->get(from)]); break;
    case TV_ATTRIBUTE_UNIT: tv_append(text, attribute->name); break;
    case TV_ATTRIBUTE_BOOLEAN: print_element(text, TV_I1, (uint64_t)attribute->get(from)); break;
    case TV_ATTRIBUTE_NUMBER: print_element(text, TV_I64, (uint64_t)attribute->get(from)); break;
    case TV_ATTRIBUTE_STRING: tv_print_string(text, from->text); break;
    case TV_ATTRIBUTE_SYMBOL:
        tv_append(text, "@");
        tv_print_symbol(text, from->text);
        break;
    case TV_ATTRIBUTE_CONSTANT: tv_print_constant(text, tv_result(op, 0)->type, from->constant); break;
    case TV_ATTRIBUTE_IDENTITIES: print_identities(text, op); break;
    case TV_ATTRIBUTE_PREDICATE: print_predicate(text, op); break;
    case TV_ATTRIBUTE_PERMUTATION: print_axes(text, from->permutation, op); break;
    case TV_ATTRIBUTE_INBOUNDS: print_inbounds(text, op); break;
    case TV_ATTRIBUTE_HINTS: tv_print_hints(text, &from->hints); break;
    case TV_ATTRIBUTE_CONST_ARGS: tv_append(text, from->const_args); break;
    case TV_ATTRIBUTE_IGNORED: break;
    }
}
