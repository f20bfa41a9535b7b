#include "encoder/semantics/term.h"

#include <stdlib.h>
#include <string.h>

#include "encoder/check/smt.h"

#include "base/error.h"

TvLogic *tv_logic_new(TvArena *arena, TvSmt *smt) {
    TvLogic *logic = TV_NEW(arena, TvLogic);
    *logic = (TvLogic){.arena = arena, .smt = smt, .side_count = 1};
    logic->interned = logic->symbols = logic->patterns = logic->answers = logic->covers = logic->refuted =
        logic->names_in = logic->undecided = logic->undecided_twice = (TvMap){.arena = arena};
    logic->truth = tv_intern(logic, (struct TvTermNode){.kind = TV_TERM_AND});
    logic->falsehood = tv_intern(logic, (struct TvTermNode){.kind = TV_TERM_OR});
    return logic;
}

static TvRange range_of_product(TvTerm product, const TvRange *factors) {
    TvRange range = tv_point(1);
    for (size_t i = 0; i < product->count; i++) {
        TvRange factor = factors[i];
        if (i + 1 < product->count && product->arguments[i] == product->arguments[i + 1])
            factor = tv_range_meet(tv_range_multiply(factor, factors[++i]), TV_NATURALS);
        range = tv_range_multiply(range, factor);
    }
    return range;
}

static TvRange range_from(TvTerm term, const TvRange *arguments) {
    switch (term->kind) {
    case TV_TERM_SUM: {
        TvRange range = tv_point(term->constant);
        for (size_t i = 0; i < term->count; i++)
            range = tv_range_add(range, tv_range_multiply(tv_point(term->coefficients[i]), arguments[i]));
        return range;
    }
    case TV_TERM_PRODUCT: return range_of_product(term, arguments);
    case TV_TERM_SYMBOL: return term->symbol->range;
    case TV_TERM_DIVIDE: return tv_range_divide(arguments[0], arguments[1]);
    case TV_TERM_MODULO: return tv_range_modulo(arguments[0], arguments[1]);
    case TV_TERM_MINIMUM:
        return (TvRange){tv_min(arguments[0].low, arguments[1].low),
                         tv_min(arguments[0].high, arguments[1].high)};
    case TV_TERM_CHOICE: return tv_range_hull(arguments[1], arguments[2]);
    case TV_TERM_WRAP: return tv_signed_range(term->bits);
    case TV_TERM_BIT_AND: return tv_unsigned_range(term->bits);
    default: return (TvRange){0, 1};
    }
}

enum { SMALL_COUNT = 32 };

static void derive_range(struct TvTermNode *node) {
    TvRange small[SMALL_COUNT] = {0};
    TvRange *ranges =
        node->count <= SMALL_COUNT ? small : TV_NEW_ARRAY(node->logic->arena, TvRange, node->count);
    for (size_t i = 0; i < node->count; i++)
        ranges[i] = node->arguments[i]->range;
    node->range = range_from(node, ranges);
}

static uint64_t tag_of(TvTerm term) {
    return (uint64_t)term->kind | (uint64_t)term->is_expected << 8 | (uint64_t)term->bits << 16 |
           (uint64_t)term->side << 32;
}

static void **place_of(TvLogic *logic, const struct TvTermNode *node) {
    enum { HEADER_WORDS = 4, WORDS_PER_ARGUMENT = 3 };
    uint64_t small[HEADER_WORDS + WORDS_PER_ARGUMENT * SMALL_COUNT];
    uint64_t *key =
        node->count <= SMALL_COUNT
            ? small
            : TV_NEW_ARRAY(logic->arena, uint64_t, HEADER_WORDS + WORDS_PER_ARGUMENT * node->count);
    key[0] = tag_of(node);
    key[1] = node->symbol ? node->symbol->id : 0;
    memcpy(&key[2], &node->constant, sizeof node->constant);
    size_t length = HEADER_WORDS;
    for (size_t i = 0; i < node->count; i++) {
        key[length++] = node->arguments[i]->id;
        if (node->coefficients) {
            memcpy(&key[length], &node->coefficients[i], sizeof(TvInt));
            length += 2;
        }
    }
    return tv_map_place(&logic->interned, key, length * sizeof *key);
}

static uint64_t mix(uint64_t hash, uint64_t word) {
    hash = (hash + word + 1) * 0x9E3779B97F4A7C15U;
    hash = (hash ^ hash >> 32) * 0x9E3779B97F4A7C15U;
    return hash ^ hash >> 29;
}

/* Negating the number negates this, and so the digest of a sum. */
static uint64_t odd_digest(TvInt number) {
    const uint64_t size = mix(mix(0, (uint64_t)(tv_abs(number) >> 64)), (uint64_t)tv_abs(number));
    return number < 0 ? -size : number ? size : 0;
}

static uint64_t digest_of(TvTerm term) {
    const bool is_ordered = term->kind == TV_TERM_SYMBOL || term->kind == TV_TERM_CHOICE ||
                            term->kind == TV_TERM_DIVIDE || term->kind == TV_TERM_MODULO;
    uint64_t digest = odd_digest(term->constant);
    for (size_t i = 0; i < term->count; i++) {
        uint64_t part = term->arguments[i]->digest;
        if (term->kind == TV_TERM_ZERO || term->kind == TV_TERM_NOT_ZERO)
            part = (uint64_t)tv_min(part, -part);
        digest +=
            mix(part, is_ordered ? i : 0) * (term->coefficients ? odd_digest(term->coefficients[i]) : 1);
    }
    for (const char *letter = term->symbol ? term->symbol->key : ""; *letter; letter++)
        digest = mix(digest, (unsigned char)*letter);
    return term->kind == TV_TERM_SUM ? digest : mix(digest, tag_of(term));
}

TvTerm tv_intern(TvLogic *logic, struct TvTermNode node) {
    tv_smt_count_step(logic->smt);
    if (!node.count)
        node.coefficients = NULL;
    void **place = place_of(logic, &node);
    if (*place)
        return *place;
    node.logic = logic;
    node.id = logic->terms.count;
    node.negation = NULL;
    node.arguments = tv_duplicate(logic->arena, node.arguments, node.count, sizeof(TvTerm));
    if (node.coefficients)
        node.coefficients = tv_duplicate(logic->arena, node.coefficients, node.count, sizeof(TvInt));
    node.roles = node.symbol ? node.symbol->role : 0;
    node.last_side = node.side;
    for (size_t i = 0; i < node.count; i++) {
        node.roles |= node.arguments[i]->roles;
        node.last_side = (int)tv_max(node.last_side, node.arguments[i]->last_side);
    }
    node.digest = digest_of(&node);
    derive_range(&node);
    struct TvTermNode *kept = tv_duplicate(logic->arena, &node, 1, sizeof node);
    TV_PUSH(logic->arena, logic->terms, kept);
    *place = kept;
    return kept;
}

void tv_narrow(TvTerm variable, TvRange range) {
    TV_REQUIRE(tv_is_variable(variable));
    ((TvSymbol *)variable->symbol)->range = tv_range_meet(variable->symbol->range, range);
}

void tv_refresh_ranges(TvLogic *logic) {
    TV_EACH (node, logic->terms) {
        derive_range(*node);
        (*node)->negation = NULL;
    }
}

TvSymbol *tv_find_symbol(const TvLogic *logic, const char *key) {
    return tv_map_get(&logic->symbols, key, strlen(key));
}

TvSymbol *tv_symbol(TvLogic *logic, TvRole role, TvRange range, const char *key) {
    TvSymbol *symbol = tv_find_symbol(logic, key);
    if (!symbol) {
        const char *suffix = strrchr(key, '@');
        symbol = TV_NEW(logic->arena, TvSymbol);
        *symbol = (TvSymbol){.id = ++logic->symbol_count,
                             .role = role,
                             .range = range,
                             .declared = range,
                             .key = key,
                             .name = suffix ? tv_copy_text(logic->arena, key, (size_t)(suffix - key)) : key};
        *tv_map_place(&logic->symbols, key, strlen(key)) = symbol;
    }
    TV_REQUIRE(symbol->role == role && symbol->declared.low == range.low &&
               symbol->declared.high == range.high);
    return symbol;
}

TvSymbol *tv_fresh_symbol(TvLogic *logic, TvRole role, TvRange range, const char *name) {
    const char *key = tv_format(logic->arena, "%s@fresh%zu", name, logic->symbol_count);
    TV_REQUIRE(!tv_find_symbol(logic, key));
    return tv_symbol(logic, role, range, key);
}

TvTerm tv_application(TvLogic *logic, const TvSymbol *function, TvTerms arguments) {
    if (function->range.low == function->range.high)
        return tv_number(logic, function->range.low);
    return tv_intern(logic, (struct TvTermNode){.kind = TV_TERM_SYMBOL,
                                                .symbol = function,
                                                .count = arguments.count,
                                                .arguments = arguments.items});
}

TvTerm tv_variable(TvLogic *logic, TvRole role, TvRange range, const char *key) {
    return tv_application(logic, tv_symbol(logic, role, range, key), (TvTerms){0});
}

TvTerm tv_fresh_variable(TvLogic *logic, TvRole role, TvRange range, const char *name) {
    return tv_application(logic, tv_fresh_symbol(logic, role, range, name), (TvTerms){0});
}

TvTerm tv_copy_on_side(TvTerm variable, int side) {
    if (tv_is_number(variable))
        return variable;
    TV_REQUIRE(tv_is_variable(variable));
    return tv_intern(variable->logic,
                     (struct TvTermNode){.kind = TV_TERM_SYMBOL, .symbol = variable->symbol, .side = side});
}

TvTerm tv_number(TvLogic *logic, TvInt value) {
    if (!tv_is_finite(value)) {
        logic->overflowed = true;
        value = 0;
    }
    return tv_intern(logic, (struct TvTermNode){.kind = TV_TERM_SUM, .constant = value});
}

static int by_digest(const void *a, const void *b) {
    const uint64_t left = (*(const TvTerm *)a)->digest, right = (*(const TvTerm *)b)->digest;
    return (left > right) - (left < right);
}

TvTerms tv_in_stable_order(TvArena *arena, TvTerms terms) {
    TvTerms sorted = {tv_duplicate(arena, terms.items, terms.count, sizeof(TvTerm)), terms.count, 0};
    qsort(sorted.items, sorted.count, sizeof(TvTerm), by_digest);
    return sorted;
}

bool tv_terms_contain(TvTerms terms, TvTerm term) {
    TV_EACH (member, terms)
        if (*member == term)
            return true;
    return false;
}

void tv_terms_append(TvArena *arena, TvTerms *terms, TvTerms more) {
    TV_EACH (term, more)
        TV_PUSH(arena, *terms, *term);
}

bool tv_insert(TvMap *set, TvTerm term) {
    void **place = tv_map_place(set, &term->id, sizeof term->id);
    bool is_new = !*place;
    *place = (void *)term;
    return is_new;
}
