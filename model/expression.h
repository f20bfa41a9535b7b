/* The contracts' expression language, with names resolved and constants substituted.
 * Values are unbounded integers with Python's meaning; a truth is 0 or 1. */
#ifndef TV_MODEL_EXPRESSION_H
#define TV_MODEL_EXPRESSION_H

#include "base/integer.h"

typedef enum {
    TV_EXPR_NUMBER,
    TV_EXPR_VARIABLE, /* of an enclosing generator */
    TV_EXPR_GRID,     /* axis */

    /* About `param`; for a list, `item` says which of its arrays. */
    TV_EXPR_SCALAR,
    TV_EXPR_SHAPE,   /* axis */
    TV_EXPR_STRIDE,  /* axis */
    TV_EXPR_TILE,    /* axis */
    TV_EXPR_LENGTH,  /* of a list */
    TV_EXPR_ELEMENT, /* the operands are the coordinates; a pointer takes one */
    TV_EXPR_CONTIGUOUS,
    TV_EXPR_DISTINCT,
    TV_EXPR_ASCENDING,
    TV_EXPR_ZEROED,
    TV_EXPR_DISJOINT,

    /* One operand. */
    TV_EXPR_NEGATE,
    TV_EXPR_ABS,
    TV_EXPR_NOT,

    /* Two operands. `a < b < c` arrives as `a < b and b < c`, and `a > b` as `b < a`. */
    TV_EXPR_ADD,
    TV_EXPR_SUBTRACT,
    TV_EXPR_MULTIPLY,
    TV_EXPR_DIVIDE,
    TV_EXPR_MODULO,
    TV_EXPR_POWER,
    TV_EXPR_CDIV,
    TV_EXPR_MIN,
    TV_EXPR_MAX,
    TV_EXPR_LESS,
    TV_EXPR_LESS_EQUAL,
    TV_EXPR_EQUAL,
    TV_EXPR_NOT_EQUAL,
    TV_EXPR_AND,
    TV_EXPR_OR,

    TV_EXPR_IF, /* condition, then, otherwise */

    /* One operand, evaluated under `generators`. */
    TV_EXPR_ALL,
    TV_EXPR_SUM,
    TV_EXPR_MAX_OVER,
} TvExprKind;

typedef struct TvExpr TvExpr;

/* `for variable in range(start, stop, step) if condition` */
typedef struct {
    size_t variable; /* the number of generators around this one, so below TV_MAX_VARIABLES */
    const TvExpr *start, *stop, *step;
    const TvExpr *condition; /* or NULL */
    const char *name;
} TvGenerator;

enum { TV_MAX_VARIABLES = 16 };

struct TvExpr {
    TvExprKind kind;
    TvInt number;
    size_t variable;
    size_t param;
    const TvExpr *item;
    int axis;
    const char
        *global; /* the clause `zeroed(globals.NAME)` is the number 1 with that name; see model/globals.h */
    bool is_from_end; /* the index `-1` arrives as `size + -1`, and is out of range where that is negative */
    TV_LIST(const TvExpr *) operands;
    TV_LIST(TvGenerator) generators;
};

typedef struct {
    size_t offset; /* in the text */
    const char *message;
} TvSyntaxError;

typedef TV_LIST(const TvExpr *) TvExprParts;

/* Appends the expression, which may be NULL, and every one inside it. */
void tv_add_expr_parts(TvArena *arena, const TvExpr *expr, TvExprParts *parts);

static inline bool tv_reads_contents(const TvExpr *expr) {
    return expr->kind == TV_EXPR_ELEMENT || (TV_EXPR_DISTINCT <= expr->kind && expr->kind <= TV_EXPR_ZEROED);
}

const TvExpr *tv_expr_with_number(TvArena *arena, TvExprKind kind, const TvExpr *left, TvInt right);

#endif
