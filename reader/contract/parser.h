/* What the parts of the expression parser share. A function that gives NULL or false has set the error, and
 * the builders pass a NULL operand on. */
#ifndef TV_READER_CONTRACT_PARSER_H
#define TV_READER_CONTRACT_PARSER_H

#include "reader/contract/tokens.h"

typedef struct {
    TvArena *arena;
    const TvProblem *problem;
    TvWords words;
    const TvWord *next;
    const char *variables[TV_MAX_VARIABLES];
    size_t variable_count;
    int nesting;
    TvSyntaxError *error;
} TvExprParser;

/* Keeps the first error. */
__attribute__((format(printf, 3, 4))) const TvExpr *tv_expr_fail(TvExprParser *parser, const TvWord *at,
                                                                 const char *format, ...);
bool tv_expr_accept(TvExprParser *parser, const char *text);
bool tv_expr_expect(TvExprParser *parser, const char *text);

/* Copies the node, once it is known not to make the tree too deep or too large. */
const TvExpr *tv_expr_finish(TvExprParser *parser, TvExpr node);
const TvExpr *tv_expr_number(TvExprParser *parser, TvInt number);

/* These fold constants. `and` and `or` of other values than truths become conditionals, as in Python. */
const TvExpr *tv_expr_unary(TvExprParser *parser, TvExprKind kind, const TvExpr *operand);
const TvExpr *tv_expr_binary(TvExprParser *parser, TvExprKind kind, const TvExpr *left, const TvExpr *right);
const TvExpr *tv_expr_if(TvExprParser *parser, const TvExpr *condition, const TvExpr *then,
                         const TvExpr *otherwise);

const TvExpr *tv_expr_parse_conditional(TvExprParser *parser);
const TvExpr *tv_expr_parse_disjunction(TvExprParser *parser);

/* A name with all that follows it: `n`, `x.shape[0]`, `l[i][j]`, `grid[1]`. */
const TvExpr *tv_expr_parse_reference(TvExprParser *parser);

/* The argument of `len` or of a shorthand; `kind` says which. */
const TvExpr *tv_expr_parse_subject(TvExprParser *parser, TvExprKind kind);

const TvExpr *tv_expr_parse_call(TvExprParser *parser);

#endif
