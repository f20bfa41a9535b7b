#include "encoder/semantics/term.h"

#include <stdlib.h>
#include <string.h>

TvLogic *tv_logic_new(TvArena *arena, TvSmt *smt, uint64_t *steps) {
    TvLogic *logic = TV_NEW(arena, TvLogic);
    *logic = (TvLogic){.arena = arena, .smt = smt, .side_count = 1};
    logic->steps = steps;
    logic->interned = logic->symbols = (TvMap){.arena = arena};
    logic->truth = tv_intern(logic, (struct TvTermNode){.kind = TV_TERM_AND});
    logic->falsehood = tv_intern(logic, (struct TvTermNode){.kind = TV_TERM_OR});
    return logic;
}

static TvRange range_of_polynomial(TvTerm term) {
    TvRange range = tv_point(term->kind == TV_TERM_SUM ? term->constant : 1);
    for (size_t i = 0; i < term->count; i++) {
        TvRange part = term->arguments[i]->range;
        if (i + 1 < term->count && term->arguments[i] == term->arguments[i + 1]) { /* a square */
            part = tv_range_multiply(part, term->arguments[++i]->range);
            part.low = tv_max(part.low, 0);
        }
        range = term->coefficients
                    ? tv_range_add(range, tv_range_multiply(tv_point(term->coefficients[i]), part))
                    : tv_range_multiply(range, part);
    }
    return range;
}

static TvRange range_of(TvTerm term) {
    const TvRange a = term->count > 1 ? term->arguments[term->count - 2]->range : TV_ANY_INTEGER;
    const TvRange b = term->count > 1 ? term->arguments[term->count - 1]->range : TV_ANY_INTEGER;
    switch (term->kind) {
    case TV_TERM_SUM:
    case TV_TERM_PRODUCT: return range_of_polynomial(term);
    case TV_TERM_SYMBOL: return term->symbol->range;
    case TV_TERM_DIVIDE: return tv_range_divide(a, b);
    case TV_TERM_MODULO: return tv_range_modulo(a, b);
    case TV_TERM_MINIMUM: return (TvRange){tv_min(a.low, b.low), tv_min(a.high, b.high)};
    case TV_TERM_CHOICE: return tv_range_hull(a, b);
    case TV_TERM_WRAP: return tv_signed_range(term->bits);
    case TV_TERM_BIT_AND: return tv_unsigned_range(term->bits);
    default: return (TvRange){0, 1};
    }
}

static uint64_t tag_of(TvTerm term) {
    return term->kind | term->is_expected << 8 | (uint64_t)term->bits << 16 | (uint64_t)term->side << 32;
}

static uint64_t mix(uint64_t hash, uint64_t word) {
    hash = (hash + word + 1) * 0x9E3779B97F4A7C15U;
    hash = (hash ^ hash >> 32) * 0x9E3779B97F4A7C15U;
    return hash ^ hash >> 29;
}

static bool are_same(TvTerm a, TvTerm b) {
    bool same = tag_of(a) == tag_of(b) && a->symbol == b->symbol && a->constant == b->constant &&
                a->count == b->count;
    for (size_t i = 0; same && i < a->count; i++)
        same = a->arguments[i] == b->arguments[i] &&
               (a->kind != TV_TERM_SUM || a->coefficients[i] == b->coefficients[i]);
    return same;
}

/* Nodes with one hash take the numbers after it. */
static void **place_of(TvLogic *logic, TvTerm node) {
    uint64_t hash = mix(tag_of(node) + ((uintptr_t)node->symbol << 8),
                        (uint64_t)(node->constant + (node->constant >> 61)));
    for (size_t i = 0; i < node->count; i++)
        hash = mix(hash + (uintptr_t)node->arguments[i],
                   node->coefficients ? (uint64_t)node->coefficients[i] << 20 : 0);
    void **place = tv_map_place_number(&logic->interned, hash >>= 2);
    while (*place && !are_same(*place, node))
        place = tv_map_place_number(&logic->interned, ++hash);
    return place;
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
    ++*logic->steps;
    void **place = place_of(logic, &node);
    if (*place)
        return *place;
    TV_REQUIRE(tv_is_finite(node.constant) && 0 <= node.bits && node.bits < 120);
    TV_REQUIRE(node.kind != TV_TERM_SYMBOL || node.symbol);
    node.logic = logic;
    node.id = logic->terms.count;
    node.arguments = tv_duplicate(logic->arena, node.arguments, node.count, sizeof(TvTerm));
    if (node.coefficients)
        node.coefficients = tv_duplicate(logic->arena, node.coefficients, node.count, sizeof(TvInt));
    node.roles = node.symbol ? node.symbol->role : 0;
    node.last_side = node.side;
    for (size_t i = 0; i < node.count; i++) {
        const bool wants_formula = node.kind >= TV_TERM_AND || (node.kind == TV_TERM_CHOICE && i == 0);
        TV_REQUIRE(node.arguments[i]->logic == logic && tv_is_formula(node.arguments[i]) == wants_formula);
        node.roles |= node.arguments[i]->roles;
        node.last_side = (int)tv_max(node.last_side, node.arguments[i]->last_side);
    }
    node.digest = digest_of(&node);
    node.range = range_of(&node);
    *place = tv_duplicate(logic->arena, &node, 1, sizeof node);
    TV_PUSH(logic->arena, logic->terms, *place);
    return *place;
}

TvTerm tv_atom(TvTermKind kind, TvTerms arguments, int bits) {
    struct TvTermNode node = {
        .kind = kind, .count = arguments.count, .arguments = arguments.items, .bits = bits};
    return tv_intern(arguments.items[0]->logic, node);
}

void tv_refresh_ranges(TvLogic *logic) {
    TV_EACH (node, logic->terms) {
        (*node)->range = range_of(*node);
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
        *tv_map_place(&logic->symbols, key, strlen(key)) = symbol = TV_NEW(logic->arena, TvSymbol);
        *symbol = (TvSymbol){logic->symbols.count, role, range, .declared = range, .key = key};
        symbol->name = suffix ? tv_copy_text(logic->arena, key, (size_t)(suffix - key)) : key;
    }
    TV_REQUIRE(symbol->role == role && range.low <= range.high);
    TV_REQUIRE(symbol->declared.low == range.low && symbol->declared.high == range.high);
    return symbol;
}

TvTerm tv_application(TvLogic *logic, const TvSymbol *function, TvTerms arguments) {
    if (function->range.low == function->range.high)
        return tv_number(logic, function->range.low);
    TV_REQUIRE(!function->arity || function->arity == arguments.count + 1);
    ((TvSymbol *)function)->arity = arguments.count + 1;
    struct TvTermNode node = {
        .kind = TV_TERM_SYMBOL, .count = arguments.count, .arguments = arguments.items, .symbol = function};
    return tv_intern(logic, node);
}

TvTerm tv_variable(TvLogic *logic, TvRole role, TvRange range, const char *key) {
    return tv_application(logic, tv_symbol(logic, role, range, key), (TvTerms){0});
}

TvTerm tv_copy_on_side(TvTerm variable, int side) {
    if (tv_is_number(variable))
        return variable;
    TV_REQUIRE(tv_is_variable(variable));
    return tv_intern(variable->logic,
                     (struct TvTermNode){.kind = TV_TERM_SYMBOL, .symbol = variable->symbol, .side = side});
}

TvTerm tv_number(TvLogic *logic, TvInt value) {
    logic->overflowed |= !tv_is_finite(value);
    return tv_intern(logic,
                     (struct TvTermNode){.kind = TV_TERM_SUM, .constant = tv_is_finite(value) ? value : 0});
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

void tv_push(TvTerms *terms, TvTerm term) {
    TV_PUSH(term->logic->arena, *terms, term);
}

void tv_terms_append(TvArena *arena, TvTerms *terms, TvTerms more) {
    TV_EACH (term, more)
        TV_PUSH(arena, *terms, *term);
}

TvTerms tv_joined(TvTerms first, TvTerms second) {
    TvTerms both = {0};
    for (size_t i = 0; i < first.count + second.count; i++)
        tv_push(&both, i < first.count ? first.items[i] : second.items[i - first.count]);
    return both;
}

const void *tv_lookup(const TvMap *map, TvTerm key) {
    return tv_map_get_number(map, key->id);
}

void tv_store(TvMap *map, TvTerm key, const void *value) {
    *tv_map_place_number(map, key->id) = (void *)value;
}

bool tv_insert(TvMap *set, TvTerm term) {
    void **place = tv_map_place_number(set, term->id);
    const bool is_new = !*place;
    *place = (void *)term;
    return is_new;
}
