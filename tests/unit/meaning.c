#include "tests/unit/meaning.h"

__extension__ typedef unsigned __int128 Bits;

static TvInt floored(TvInt a, TvInt b) {
    return b ? a / b - (a % b != 0 && (a < 0) != (b < 0)) : 0;
}

TvInt tv_meaning_of_operation(TvTermKind kind, int bits, TvInt a, TvInt b) {
    switch (kind) {
    case TV_TERM_DIVIDE: return floored(a, b);
    case TV_TERM_MODULO: return a - floored(a, b) * b;
    case TV_TERM_MINIMUM: return a < b ? a : b;
    case TV_TERM_WRAP: return (TvInt)((Bits)a << (128 - bits)) >> (128 - bits);
    case TV_TERM_BIT_AND: return a & b & (((TvInt)1 << bits) - 1);
    case TV_TERM_NOT_NEGATIVE: return a >= 0;
    default: return (a == 0) == (kind == TV_TERM_ZERO);
    }
}

TvInt tv_meaning(TvTerm term, TvSymbolValue interpret, const void *state) {
    const TvTerm *arguments = term->arguments;
    Bits total = term->kind == TV_TERM_SUM ? (Bits)term->constant : 1;
    switch (term->kind) {
    case TV_TERM_SUM:
        for (size_t i = 0; i < term->count; i++)
            total += (Bits)term->coefficients[i] * (Bits)tv_meaning(arguments[i], interpret, state);
        return (TvInt)total;
    case TV_TERM_PRODUCT:
        for (size_t i = 0; i < term->count; i++)
            total *= (Bits)tv_meaning(arguments[i], interpret, state);
        return (TvInt)total;
    case TV_TERM_AND:
    case TV_TERM_OR:
        for (size_t i = 0; i < term->count; i++)
            if (tv_meaning(arguments[i], interpret, state) == (term->kind == TV_TERM_OR))
                return term->kind == TV_TERM_OR;
        return term->kind == TV_TERM_AND;
    default: break;
    }
    TvInt first = term->count ? tv_meaning(arguments[0], interpret, state) : 0;
    if (term->kind == TV_TERM_SYMBOL)
        return interpret(state, term, first);
    if (term->kind == TV_TERM_CHOICE)
        return tv_meaning(arguments[first ? 1 : 2], interpret, state);
    return tv_meaning_of_operation(term->kind, term->bits, first,
                                   term->count > 1 ? tv_meaning(arguments[1], interpret, state) : 0);
}
