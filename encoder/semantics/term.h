/* Terms over the unbounded integers. Equal terms are one node, so pointers can be compared. Every term is a
 * total function of its symbols, and a constructor simplifies by the symbols' own ranges alone, so a term
 * means the same wherever it is put. A number or sum too large to keep sets the logic's `overflowed`. Each
 * file named below calls only those before it. */
#ifndef TV_ENCODER_SEMANTICS_TERM_H
#define TV_ENCODER_SEMANTICS_TERM_H

#include "base/error.h"
#include "base/integer.h"
#include "base/map.h"

/* range.c. Intervals of integers. A bound that grows too large becomes infinite, so a range is always an
 * enclosure. */
typedef struct {
    TvInt low, high;
} TvRange;

#define TV_INFINITY ((TvInt)1 << 120) /* so that the sum of two bounds fits a TvInt */
#define TV_ANY_INTEGER ((TvRange){-TV_INFINITY, TV_INFINITY})
#define TV_NATURALS ((TvRange){0, TV_INFINITY})

static inline TvRange tv_point(TvInt value) {
    return (TvRange){value, value};
}

static inline TvRange tv_signed_range(int bits) {
    return (TvRange){-tv_power_of_two(bits - 1), tv_power_of_two(bits - 1) - 1};
}

static inline TvRange tv_unsigned_range(int bits) {
    return (TvRange){0, tv_power_of_two(bits) - 1};
}

static inline bool tv_range_within(TvRange inner, TvRange outer) {
    return outer.low <= inner.low && inner.high <= outer.high;
}

static inline TvRange tv_range_hull(TvRange a, TvRange b) {
    return (TvRange){tv_min(a.low, b.low), tv_max(a.high, b.high)};
}

static inline bool tv_is_finite(TvInt bound) {
    return -TV_INFINITY < bound && bound < TV_INFINITY;
}

/* Infinite where it is too large. */
static inline TvInt tv_saturating_product(TvInt a, TvInt b) {
    TvInt product = 0;
    if (__builtin_mul_overflow(a, b, &product) || !tv_is_finite(product))
        return (a < 0) == (b < 0) ? TV_INFINITY : -TV_INFINITY;
    return product;
}

TvRange tv_range_add(TvRange a, TvRange b);
TvRange tv_range_multiply(TvRange a, TvRange b);

/* Of the floor quotient and remainder, where a / 0 is 0 and a % 0 is a. */
TvRange tv_range_divide(TvRange dividend, TvRange divisor);
TvRange tv_range_modulo(TvRange dividend, TvRange divisor);

/* term.c. Nodes and symbols. */
typedef struct TvLogic TvLogic;
typedef const struct TvTermNode *TvTerm;
typedef TV_LIST(TvTerm) TvTerms;

typedef enum {
    TV_TERM_SUM,     /* constant + coefficients * monomials; a number has no monomials */
    TV_TERM_PRODUCT, /* a monomial of two or more atoms */

    /* Atoms. */
    TV_TERM_SYMBOL, /* a variable, or an uninterpreted function of the arguments */
    TV_TERM_DIVIDE, /* floors; a / 0 is 0 */
    TV_TERM_MODULO, /* has the divisor's sign; a % 0 is a */
    TV_TERM_MINIMUM,
    TV_TERM_CHOICE,  /* condition, then, otherwise */
    TV_TERM_WRAP,    /* the signed value of the argument's low `bits` bits */
    TV_TERM_BIT_AND, /* the unsigned value of the low `bits` bits of a & b */

    /* Formulas, in negation normal form. True is the empty AND, false the empty OR. */
    TV_TERM_NOT_NEGATIVE,
    TV_TERM_ZERO,
    TV_TERM_NOT_ZERO,
    TV_TERM_AND,
    TV_TERM_OR,
} TvTermKind;

/* What a symbol stands for. A term's `roles` has the bit of each symbol in it. */
typedef enum {
    TV_ROLE_LAUNCH = 1 << 0, /* a size, stride or scalar */
    TV_ROLE_ORIGIN = 1 << 1, /* the address of an allocation */
    TV_ROLE_CONTENTS = 1 << 2,
    TV_ROLE_BLOCK = 1 << 3,
    TV_ROLE_ITERATION = 1 << 4,
    TV_ROLE_LANE = 1 << 5,
    TV_ROLE_BOUND = 1 << 6,     /* an axiom's variable, or a placeholder */
    TV_ROLE_READ = 1 << 7,      /* what an access reads */
    TV_ROLE_CARRIED = 1 << 8,   /* what a loop carries */
    TV_ROLE_AUXILIARY = 1 << 9, /* defined by axioms: a prefix sum, a loop's last iteration */
    TV_ROLE_UNMODELLED = 1 << 10,
} TvRole;

enum { TV_INSTANCE_ROLES = TV_ROLE_BLOCK | TV_ROLE_ITERATION | TV_ROLE_LANE };

typedef struct {
    size_t id;
    TvRole role;
    TvRange range, declared; /* now, and before any narrowing */
    const char *key;         /* unique, and the same in every run */
    const char *name;        /* for display: the key up to its last '@' */
    size_t arity;            /* plus one, once it has been applied */
    TvTerm defined_by;       /* a term that its axioms speak of, or NULL */
    const void *owner;       /* what it was made for */
} TvSymbol;

struct TvTermNode {
    TvLogic *logic;
    size_t id;       /* dense, and above those of the arguments */
    uint64_t digest; /* the same in every run: blind to ids, to their order, and to an equation's sign */
    TvTermKind kind;
    unsigned roles;
    TvRange range;
    size_t count;
    const TvTerm *arguments;
    const TvInt *coefficients;
    TvInt constant;
    const TvSymbol *symbol;
    int side;           /* tells the copies of a variable apart; 0 is the original */
    int last_side;      /* the highest side of any variable in it */
    int bits;           /* of a wrap or a bitwise and */
    bool is_expected;   /* a choice whose condition is worth an attempt at a proof */
    TvTerm negation;    /* of a formula, once it has been asked for */
    uint64_t last_walk; /* the latest of the logic's `walks` to pass here */
    TvTerm image;       /* under that walk, if it is a rewriting */
};

/* The body holds for all values of the variables in their ranges. */
typedef struct {
    TvTerms variables;
    TvTerms triggers; /* for the search: applications that suggest values; by default all in the body */
    TvTerm body;
} TvAxiom;

typedef struct TvSeries TvSeries;
typedef struct TvSmt TvSmt;

/* The owner of all terms about one kernel. */
struct TvLogic {
    TvArena *arena;
    TvMap interned, symbols;
    TV_LIST(struct TvTermNode *) terms;
    uint64_t *steps; /* counts the calls of tv_intern, for the search's budget */
    uint64_t walks;  /* over the subterms of a term */
    int side_count;
    TvTerm truth, falsehood;
    TV_LIST(const TvAxiom *) axioms;
    TV_LIST(const TvSeries *) series;
    TvSmt *smt;
    struct TvSearchState *search;
    bool overflowed; /* some term was too large to build, so nothing proved here counts */
};

TvLogic *tv_logic_new(TvArena *arena, TvSmt *smt, uint64_t *steps);

/* The node with these fields, from `kind` on, but for those that follow from them. For the constructors. */
TvTerm tv_intern(TvLogic *logic, struct TvTermNode node);
TvTerm tv_atom(TvTermKind kind, TvTerms arguments, int bits); /* exactly as given */

/* After a variable's range was narrowed for good: narrows each term that has been built. */
void tv_refresh_ranges(TvLogic *logic);

/* The same key gives the same symbol. A key is a name, and then perhaps "@suffix" to make it unique. */
TvSymbol *tv_symbol(TvLogic *logic, TvRole role, TvRange range, const char *key);
TvSymbol *tv_find_symbol(const TvLogic *logic, const char *key);
TvTerm tv_application(TvLogic *logic, const TvSymbol *function, TvTerms arguments);
TvTerm tv_variable(TvLogic *logic, TvRole role, TvRange range, const char *key);
TvTerm tv_copy_on_side(TvTerm variable, int side);
TvTerm tv_number(TvLogic *logic, TvInt value);

static inline bool tv_is_number(TvTerm term) {
    return term->kind == TV_TERM_SUM && term->count == 0;
}

static inline bool tv_is_value(TvTerm term, TvInt value) {
    return tv_is_number(term) && term->constant == value;
}

static inline bool tv_is_variable(TvTerm term) {
    return term->kind == TV_TERM_SYMBOL && term->count == 0;
}

static inline bool tv_is_atom(TvTerm term) {
    return TV_TERM_SYMBOL <= term->kind && term->kind <= TV_TERM_BIT_AND;
}

static inline bool tv_is_formula(TvTerm term) {
    return term->kind >= TV_TERM_NOT_NEGATIVE;
}

static inline bool tv_is_literal(TvTerm term) {
    return tv_is_formula(term) && term->kind < TV_TERM_AND;
}

static inline bool tv_is_true(TvTerm term) {
    return term == term->logic->truth;
}

static inline bool tv_is_false(TvTerm term) {
    return term == term->logic->falsehood;
}

/* A list of the terms given, valid to the end of the enclosing block. */
#define TV_TERMS(...) ((TvTerms){(TvTerm[]){__VA_ARGS__}, TV_COUNT_OF(((TvTerm[]){__VA_ARGS__})), 0})

static inline TvTerms tv_arguments(TvTerm term) {
    return (TvTerms){(TvTerm *)term->arguments, term->count, 0};
}

static inline TvTerms tv_terms_with_room(TvArena *arena, size_t count) {
    return (TvTerms){TV_NEW_ARRAY(arena, TvTerm, count), 0, count};
}

bool tv_terms_contain(TvTerms terms, TvTerm term);
void tv_push(TvTerms *terms, TvTerm term);
void tv_terms_append(TvArena *arena, TvTerms *terms, TvTerms more);
TvTerms tv_joined(TvTerms first, TvTerms second);          /* a new list */
TvTerms tv_in_stable_order(TvArena *arena, TvTerms terms); /* a copy, sorted by digest */

/* Maps and sets whose keys are terms. tv_insert gives false if the term was there. */
const void *tv_lookup(const TvMap *map, TvTerm key);
void tv_store(TvMap *map, TvTerm key, const void *value);
bool tv_insert(TvMap *set, TvTerm term);

/* polynomial.c. Sums and products, kept fully expanded. */
enum { TV_MAX_MONOMIALS = 160, TV_MAX_DEGREE = 10 };

/* Any integer term seen as constant + sum of coefficient * monomial, by rising id of the monomials. */
static inline size_t tv_monomial_count(TvTerm term) {
    return term->kind == TV_TERM_SUM ? term->count : 1;
}

static inline TvTerm tv_monomial(TvTerm term, size_t position) {
    return term->kind == TV_TERM_SUM ? term->arguments[position] : term;
}

static inline TvInt tv_coefficient(TvTerm term, size_t position) {
    return term->kind == TV_TERM_SUM ? term->coefficients[position] : 1;
}

TvInt tv_coefficient_of(TvTerm term, TvTerm monomial);
TvInt tv_content(TvTerm term); /* the greatest common divisor of the coefficients; 0 for a number */

/* A monomial's atoms, in rising order of their ids. The number 1 has none. */
static inline size_t tv_degree(TvTerm monomial) {
    return tv_is_atom(monomial) ? 1 : monomial->count;
}

static inline TvTerm tv_factor(TvTerm monomial, size_t position) {
    return tv_is_atom(monomial) ? monomial : monomial->arguments[position];
}

/* NULL where the divisor does not divide it, or the degree is too high. */
TvTerm tv_monomial_quotient(TvTerm monomial, TvTerm divisor);
TvTerm tv_monomial_product(TvTerm a, TvTerm b);

/* A polynomial being built. Start one with tv_sum_start. */
typedef struct {
    TvLogic *logic;
    size_t count;
    bool overflowed;
    TvInt constant;
    TvTerm monomials[TV_MAX_MONOMIALS];
    TvInt coefficients[TV_MAX_MONOMIALS];
} TvSum;

void tv_sum_start(TvSum *sum, TvLogic *logic);
void tv_sum_add_constant(TvSum *sum, TvInt constant);
void tv_sum_add(TvSum *sum, TvInt scale, TvTerm term);
void tv_sum_add_product(TvSum *sum, TvInt scale, TvTerm a, TvTerm b);
TvTerm tv_sum_finish(const TvSum *sum);

TvTerm tv_add(TvTerm a, TvTerm b);
TvTerm tv_subtract(TvTerm a, TvTerm b);
TvTerm tv_multiply(TvTerm a, TvTerm b);
TvTerm tv_try_multiply(TvTerm a, TvTerm b); /* NULL where it is too large, which then does no harm */
TvTerm tv_plus(TvTerm term, TvInt constant);
TvTerm tv_times(TvTerm term, TvInt scale);

/* term == quotient * scale * monomial + remainder, where the quotient takes all that divides exactly. */
typedef struct {
    TvTerm quotient, remainder;
} TvSplit;

TvSplit tv_split(TvTerm term, TvInt scale, TvTerm monomial);
TvSplit tv_split_by_number(TvTerm term, TvInt scale);

/* formula.c. Comparisons and connectives. */
static inline TvTerm tv_boolean(TvLogic *logic, bool value) {
    return value ? logic->truth : logic->falsehood;
}

bool tv_is_choice_of_numbers(TvTerm term);

TvTerm tv_literal(TvTermKind kind, TvTerm term); /* as given, but for an equation's sign */
TvTerm tv_not_negative(TvTerm term);
TvTerm tv_is_zero(TvTerm term);
TvTerm tv_positive(TvTerm term);
TvTerm tv_equal(TvTerm a, TvTerm b);
TvTerm tv_less(TvTerm a, TvTerm b);
TvTerm tv_at_most(TvTerm a, TvTerm b);
TvTerm tv_in_range(TvTerm term, TvRange range);
TvTerm tv_below(TvTerm index, TvTerm size); /* 0 <= index < size */
TvTerm tv_all_equal(TvLogic *logic, TvTerms a, TvTerms b);

TvTerm tv_not(TvTerm formula);
TvTerm tv_all(TvLogic *logic, TvTerms formulas);
TvTerm tv_any(TvLogic *logic, TvTerms formulas);
TvTerm tv_and(TvTerm a, TvTerm b);
TvTerm tv_or(TvTerm a, TvTerm b);
TvTerm tv_implies(TvTerm premise, TvTerm conclusion);
TvTerm tv_either(TvTerm condition, TvTerm then, TvTerm otherwise);
void tv_add_conjuncts(TvTerms *conjuncts, TvTerm formula); /* those that the list does not have */

/* atom.c. The integer operations that are not polynomial. term.h says what each atom means. */
TvTerm tv_divide(TvTerm dividend, TvTerm divisor);
TvTerm tv_modulo(TvTerm dividend, TvTerm divisor);
TvTerm tv_is_multiple(TvTerm term, TvInt divisor); /* true for a divisor below 2 */
TvTerm tv_divide_up(TvTerm dividend, TvTerm divisor);
TvTerm tv_minimum(TvTerm a, TvTerm b);
TvTerm tv_maximum(TvTerm a, TvTerm b);

TvTerm tv_choose(TvTerm condition, TvTerm then, TvTerm otherwise);
TvTerm tv_usually(TvTerm condition, TvTerm then, TvTerm otherwise); /* where sensible launches take `then` */
TvTerm tv_indicator(TvTerm formula);                                /* 1 where it holds, else 0 */

/* apply(term, 2^amount), by cases. Right where 0 <= amount < limit, and NULL if that cannot be. */
TvTerm tv_shift(TvTerm term, TvTerm amount, int limit, TvTerm (*apply)(TvTerm, TvTerm));

TvTerm tv_reduce(TvTerm term, int bits); /* a simpler term with the same low bits */
TvTerm tv_wrap(TvTerm term, int bits);   /* the low bits, read as signed */
TvTerm tv_wrap_unsigned(TvTerm term, int bits);
TvTerm tv_bit_and(TvTerm a, TvTerm b, int bits);

/* rewrite.c. Walking and substituting. */
/* The same operation on each argument's image. */
typedef TvTerm (*TvRewriter)(void *state, TvTerm term);
TvTerm tv_map_arguments(TvTerm term, TvRewriter rewrite, void *state);

/* Replaces atoms or formulas, all at once. A variable's image must lie in the variable's range wherever the
 * result is relied on, since terms were simplified by that range. Bind everything before the first use. */
typedef struct {
    TvMap images;
    unsigned roles; /* of what is replaced */
} TvSubstitution;

static inline TvSubstitution tv_substitution(TvLogic *logic) {
    return (TvSubstitution){.images = {.arena = logic->arena}};
}

/* Binding a number, which is what a variable with one value is, does nothing. */
void tv_bind(TvSubstitution *substitution, TvTerm from, TvTerm to);
void tv_bind_all(TvSubstitution *substitution, TvTerms from, TvTerms to);
TvTerm tv_substitute(TvSubstitution *substitution, TvTerm term);
TvTerm tv_substituter(void *state, TvTerm term); /* the same, as a TvRewriter */
TvTerms tv_substitute_all(TvSubstitution *substitution, TvTerms terms);
TvTerm tv_replace(TvTerm term, TvTerm from, TvTerm to);

TvTerms tv_subterms(TvTerm term); /* those that have a symbol, each once and after its arguments */
TvTerms tv_symbols_in(TvTerm term, unsigned roles); /* variables and applications with one of the roles */
TvTerms tv_variables_in(TvTerm term, unsigned roles);
bool tv_mentions(TvTerm term, TvTerm part);

void tv_add_axiom(TvTerms variables, TvTerms triggers, TvTerm body);
TvTerm tv_instantiate(const TvAxiom *axiom, TvTerms values);

/* series.c. Prefix sums as uninterpreted functions, with the theorems about sums that proofs need. */
/* The sum of `addend` for `index`, a variable, from 0 up to but not including `count`, which is at most one
 * more than the variable's greatest value. Equal addends give one function, so blocks share it. */
TvTerm tv_prefix_sum(TvTerm addend, TvTerm index, TvTerm count);

/* The fact holds for all integer values of the variables that meet the condition. If it is about x[i] and
 * x[i+1], for the last variable i, this lets the solver use it at any distance. */
void tv_add_induction_on_steps(TvTerms variables, TvTerm condition, TvTerm fact);

#endif
