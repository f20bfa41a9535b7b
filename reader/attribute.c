#include "reader/attribute.h"

#include <limits.h>
#include <string.h>

const char *const TV_PADDING_WORDS[] = {"zero", "neg_zero", "nan", "pos_inf", "neg_inf", NULL};
const char *const TV_POINTER_WORDS[] = {"none", "unicast", "multicast", NULL};

static const char *const ORDERINGS[] = {"weak", "relaxed", "acquire", "release", "acq_rel", NULL};
static const char *const SCOPES[] = {"tl_blk", "device", "sys", NULL};
static const char *const MODES[] = {"and", "or",   "xor",  "add",  "addf", "max",
                                    "min", "umax", "umin", "xchg", NULL};
static const char *const REDUCTIONS[] = {"add", "min", "max", "and", "or", "xor", "umin", "umax", NULL};
static const char *const SIGNS[] = {"unsigned", "signed", NULL};
static const char *const NAN_ORDERS[] = {"unordered", "ordered", NULL};
static const char *const OVERFLOWS[] = {"none", "no_signed_wrap", "no_unsigned_wrap", "no_wrap", NULL};
static const char *const COMPARISONS[] = {
    "equal", "not_equal", "less_than", "less_than_or_equal", "greater_than", "greater_than_or_equal", NULL};
static const char *const ROUNDINGS[] = {"nearest_even",        "zero",         "negative_inf",
                                        "positive_inf",        "approx",       "full",
                                        "nearest_int_to_zero", "nearest_away", NULL};

#define ACCESSORS(name, member, conversion)                                                                  \
    static int64_t get_##name(const TvAttributes *attributes) {                                              \
        return conversion(attributes->member);                                                               \
    }                                                                                                        \
    static void set_##name(TvAttributes *attributes, int64_t value) {                                        \
        attributes->member = (__typeof__(attributes->member))conversion(value);                              \
    }
#define PLAIN(member) ACCESSORS(member, member, +)

PLAIN(ordering)
PLAIN(scope)
PLAIN(mode)
PLAIN(reduction)
PLAIN(comparison)
PLAIN(ordered)
PLAIN(overflow)
PLAIN(rounding)
PLAIN(flush_to_zero)
PLAIN(propagate_nan)
PLAIN(fast_accumulation)
PLAIN(saturating)
PLAIN(is_unsigned)
PLAIN(is_shared)
PLAIN(reverse)
PLAIN(dim)
PLAIN(elements)
PLAIN(alignment)
ACCESSORS(is_signed, is_unsigned, !)
ACCESSORS(rhs_is_signed, rhs_is_unsigned, !)

#define ENUMERATION(kind, words, name)                                                                       \
    TV_ATTRIBUTE_##kind, words, get_##name, set_##name, TV_COUNT_OF(words) - 2
#define NUMERIC(kind, name, largest) TV_ATTRIBUTE_##kind, NULL, get_##name, set_##name, largest
#define COMPOUND(kind) TV_ATTRIBUTE_##kind, NULL, NULL, NULL, 0

static const TvAttribute ATTRIBUTES[] = {
    {"ordering", "memory_ordering_semantics", ENUMERATION(WORD, ORDERINGS, ordering)},
    {"scope", "memory_scope", ENUMERATION(WORD, SCOPES, scope)},
    {"mode", "mode", ENUMERATION(WORD, MODES, mode)},
    {"signedness", "signedness_lhs", ENUMERATION(WORD, SIGNS, is_signed)},
    {"signedness_rhs", "signedness_rhs", ENUMERATION(WORD, SIGNS, rhs_is_signed)},
    {"comparison", "comparison_predicate", ENUMERATION(WORD, COMPARISONS, comparison)},
    {"comparison_ordering", "comparison_ordering", ENUMERATION(WORD, NAN_ORDERS, ordered)},
    {"reduction", "reduction", ENUMERATION(CHOICE, REDUCTIONS, reduction)},
    {"overflow", "overflow", ENUMERATION(CHOICE, OVERFLOWS, overflow)},
    {"rounding", "rounding_mode", ENUMERATION(CHOICE, ROUNDINGS, rounding)},
    {"flush_to_zero", "flush_to_zero", NUMERIC(UNIT, flush_to_zero, 1)},
    {"propagate_nan", "propagate_nan", NUMERIC(UNIT, propagate_nan, 1)},
    {"fast_acc", "fast_acc", NUMERIC(UNIT, fast_accumulation, 1)},
    {"saturating", "saturating", NUMERIC(UNIT, saturating, 1)},
    {"unsigned", "unsignedCmp", NUMERIC(UNIT, is_unsigned, 1)},
    {"global", "global", NUMERIC(UNIT, is_shared, 1)},
    {"reverse", "reverse", NUMERIC(BOOLEAN, reverse, 1)},
    {"dim", "dim", NUMERIC(NUMBER, dim, INT_MAX)},
    {"num_elem", "num_elem", NUMERIC(NUMBER, elements, INT64_MAX)},
    {"alignment", "alignment", NUMERIC(NUMBER, alignment, INT64_MAX)},
    {"message", "str", COMPOUND(STRING)},
    {"name", "callee", COMPOUND(SYMBOL)},
    {"value", "value", COMPOUND(CONSTANT)},
    {"identities", "identities", COMPOUND(IDENTITIES)},
    {"predicate", "predicate", COMPOUND(PREDICATE)},
    {"permutation", "permutation", COMPOUND(PERMUTATION)},
    {"inbounds", "inbounds", COMPOUND(INBOUNDS)},
    {"optimization_hints", "optimization_hints", COMPOUND(HINTS)},
    {"const_args", "const_args", COMPOUND(CONST_ARGS)},
    {"arg_attrs", "arg_attrs", COMPOUND(IGNORED)},
    {"res_attrs", "res_attrs", COMPOUND(IGNORED)},
};

bool tv_span_is(TvSubstring span, const char *text) {
    return strlen(text) == span.length && !memcmp(text, span.start, span.length);
}

int tv_find_word(TvEnumWords words, TvSubstring word) {
    for (int i = 0; words[i]; i++)
        if (tv_span_is(word, words[i]))
            return i;
    return -1;
}

const TvAttribute *tv_find_attribute(TvSubstring name) {
    for (size_t i = 0; i < TV_COUNT_OF(ATTRIBUTES); i++)
        if (tv_span_is(name, ATTRIBUTES[i].name) || tv_span_is(name, ATTRIBUTES[i].generic_name))
            return &ATTRIBUTES[i];
    return NULL;
}
