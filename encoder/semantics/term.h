/* Terms over the unbounded integers. Equal terms are one node, so pointers can be compared. Every term is a
 * total function of its symbols, and a constructor simplifies by the symbols' own ranges alone, so a term
 * means the same wherever it is put. A number or sum too large to keep sets the logic's `overflowed`. */
#ifndef TV_ENCODER_SEMANTICS_TERM_H
#define TV_ENCODER_SEMANTICS_TERM_H

#include "base/error.h"
#include "base/map.h"
#include "encoder/semantics/range.h"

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
    int side;         /* tells the copies of a variable apart; 0 is the original */
    int last_side;    /* the highest side of any variable in it */
    int bits;         /* of a wrap or a bitwise and */
    bool is_expected; /* a choice whose condition is worth an attempt at a proof */
    TvTerm negation;  /* of a formula, once it has been asked for */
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

#endif
