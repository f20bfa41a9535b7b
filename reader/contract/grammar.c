/* The operators of expressions, with Python's precedence. */
#include <string.h>

#include "reader/contract/parser.h"

enum { MAX_NESTING = 200 };

const TvExpr *tv_expr_fail(TvExprParser *parser, const TvWord *at, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (!parser->error->message)
        *parser->error = (TvSyntaxError){at->offset, tv_vformat(parser->arena, format, arguments)};
    va_end(arguments);
    return NULL;
}

bool tv_expr_accept(TvExprParser *parser, const char *text) {
    if (parser->error->message || strcmp(parser->next->text, text) != 0)
        return false;
    parser->next++;
    return true;
}

static const TvExpr *fail_expecting(TvExprParser *parser, const char *wanted) {
    if (parser->next->kind == TV_WORD_END)
        return tv_expr_fail(parser, parser->next, "expected %s at the end", wanted);
    return tv_expr_fail(parser, parser->next, "expected %s before `%.60s`", wanted, parser->next->text);
}

bool tv_expr_expect(TvExprParser *parser, const char *text) {
    return tv_expr_accept(parser, text) || fail_expecting(parser, tv_format(parser->arena, "`%s`", text));
}

static const TvExpr *nested(TvExprParser *parser, const TvExpr *(*parse)(TvExprParser *)) {
    if (parser->nesting == MAX_NESTING)
        return tv_expr_fail(parser, parser->next, "it is nested more than %d deep", MAX_NESTING);
    parser->nesting++;
    const TvExpr *expr = parse(parser);
    parser->nesting--;
    return expr;
}

/* atom = number | "True" | "False" | "(" conditional ")" | call | reference */
static const TvExpr *parse_atom(TvExprParser *parser) {
    const TvWord *word = parser->next;
    if (word->kind == TV_WORD_NUMBER)
        return tv_expr_number(parser, parser->next++->number);
    if (tv_expr_accept(parser, "True") || tv_expr_accept(parser, "False"))
        return tv_expr_number(parser, *word->text == 'T');
    if (word->kind == TV_WORD_NAME)
        return *word[1].text == '(' ? tv_expr_parse_call(parser) : tv_expr_parse_reference(parser);
    if (!tv_expr_accept(parser, "("))
        return fail_expecting(parser, "a value");
    const TvExpr *inner = tv_expr_parse_conditional(parser);
    return tv_expr_expect(parser, ")") ? inner : NULL;
}

/* factor = ("-" | "+") factor | atom ["**" factor] */
static const TvExpr *parse_factor(TvExprParser *parser) {
    if (tv_expr_accept(parser, "-"))
        return tv_expr_unary(parser, TV_EXPR_NEGATE, nested(parser, parse_factor));
    if (tv_expr_accept(parser, "+"))
        return nested(parser, parse_factor);
    const TvExpr *base = parse_atom(parser);
    return tv_expr_accept(parser, "**")
               ? tv_expr_binary(parser, TV_EXPR_POWER, base, nested(parser, parse_factor))
               : base;
}

typedef enum { SHIFT, SUM, PRODUCT, FACTOR } Level;

static const struct {
    const char *text;
    Level level;
    TvExprKind kind;
} arithmetic[] = {
    {"<<", SHIFT, TV_EXPR_MULTIPLY}, {">>", SHIFT, TV_EXPR_DIVIDE},    {"+", SUM, TV_EXPR_ADD},
    {"-", SUM, TV_EXPR_SUBTRACT},    {"*", PRODUCT, TV_EXPR_MULTIPLY}, {"//", PRODUCT, TV_EXPR_DIVIDE},
    {"%", PRODUCT, TV_EXPR_MODULO},
};

static bool accept_arithmetic(TvExprParser *parser, Level level, TvExprKind *kind) {
    for (size_t i = 0; i < TV_COUNT_OF(arithmetic); i++) {
        *kind = arithmetic[i].kind;
        if (arithmetic[i].level == level && tv_expr_accept(parser, arithmetic[i].text))
            return true;
    }
    return false;
}

static const TvExpr *parse_arithmetic(TvExprParser *parser, Level level) {
    if (level == FACTOR)
        return parse_factor(parser);
    const TvExpr *left = parse_arithmetic(parser, level + 1);
    TvExprKind kind;
    while (accept_arithmetic(parser, level, &kind)) {
        const TvExpr *right = parse_arithmetic(parser, level + 1);
        if (level == SHIFT)
            right = tv_expr_binary(parser, TV_EXPR_POWER, tv_expr_number(parser, 2), right);
        left = tv_expr_binary(parser, kind, left, right);
    }
    return left;
}

static const struct {
    const char *text;
    TvExprKind kind;
    bool is_swapped;
} comparisons[] = {
    {"<", TV_EXPR_LESS, false}, {"<=", TV_EXPR_LESS_EQUAL, false}, {"==", TV_EXPR_EQUAL, false},
    {">", TV_EXPR_LESS, true},  {">=", TV_EXPR_LESS_EQUAL, true},  {"!=", TV_EXPR_NOT_EQUAL, false},
};

static bool accept_comparison(TvExprParser *parser, size_t *which) {
    for (*which = 0; *which < TV_COUNT_OF(comparisons); ++*which)
        if (tv_expr_accept(parser, comparisons[*which].text))
            return true;
    return false;
}

/* comparison = arithmetic {("<" | "<=" | "==" | "!=" | ">" | ">=") arithmetic} */
static const TvExpr *parse_comparison(TvExprParser *parser) {
    const TvExpr *left = parse_arithmetic(parser, SHIFT);
    const TvExpr *chain = left;
    size_t which = 0;
    for (bool is_first = true; accept_comparison(parser, &which); is_first = false) {
        const TvExpr *right = parse_arithmetic(parser, SHIFT);
        bool is_swapped = comparisons[which].is_swapped;
        const TvExpr *link = tv_expr_binary(parser, comparisons[which].kind, is_swapped ? right : left,
                                            is_swapped ? left : right);
        chain = is_first ? link : tv_expr_binary(parser, TV_EXPR_AND, chain, link);
        left = right;
    }
    return chain;
}

/* negation = "not" negation | comparison */
static const TvExpr *parse_negation(TvExprParser *parser) {
    if (tv_expr_accept(parser, "not"))
        return tv_expr_unary(parser, TV_EXPR_NOT, nested(parser, parse_negation));
    return parse_comparison(parser);
}

/* conjunction = negation ["and" conjunction] */
static const TvExpr *parse_conjunction(TvExprParser *parser) {
    const TvExpr *left = parse_negation(parser);
    return tv_expr_accept(parser, "and")
               ? tv_expr_binary(parser, TV_EXPR_AND, left, nested(parser, parse_conjunction))
               : left;
}

/* disjunction = conjunction ["or" disjunction] */
static const TvExpr *parse_disjunction(TvExprParser *parser) {
    const TvExpr *left = parse_conjunction(parser);
    return tv_expr_accept(parser, "or")
               ? tv_expr_binary(parser, TV_EXPR_OR, left, tv_expr_parse_disjunction(parser))
               : left;
}

const TvExpr *tv_expr_parse_disjunction(TvExprParser *parser) {
    return nested(parser, parse_disjunction);
}

/* conditional = disjunction ["if" disjunction "else" conditional] */
const TvExpr *tv_expr_parse_conditional(TvExprParser *parser) {
    const TvExpr *then = tv_expr_parse_disjunction(parser);
    if (!tv_expr_accept(parser, "if"))
        return then;
    const TvExpr *condition = tv_expr_parse_disjunction(parser);
    if (!tv_expr_expect(parser, "else"))
        return NULL;
    return tv_expr_if(parser, condition, then, nested(parser, tv_expr_parse_conditional));
}

const TvExpr *tv_parse_expression(TvArena *arena, const TvProblem *problem, const char *text,
                                  TvSyntaxError *error) {
    *error = (TvSyntaxError){0};
    TvExprParser parser = {.arena = arena, .problem = problem, .error = error};
    if (!tv_split_expression(arena, text, &parser.words, error))
        return NULL;
    parser.next = parser.words.items;
    const TvExpr *expr = tv_expr_parse_conditional(&parser);
    if (parser.next->kind != TV_WORD_END)
        fail_expecting(&parser, "an operator");
    return error->message ? NULL : expr;
}
