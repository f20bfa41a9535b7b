/* The functions of expressions, and the generators that some of them take. */
#include <string.h>

#include "base/spelling.h"
#include "reader/contract/parser.h"

static bool parse_range(TvExprParser *parser, TvGenerator *generator) {
    const TvExpr *arguments[3] = {0};
    size_t count = 0;
    if (!tv_expr_expect(parser, "in") || !tv_expr_expect(parser, "range") || !tv_expr_expect(parser, "("))
        return false;
    do
        arguments[count++] = tv_expr_parse_conditional(parser);
    while (count < TV_COUNT_OF(arguments) && tv_expr_accept(parser, ","));
    generator->start = count > 1 ? arguments[0] : tv_expr_number(parser, 0);
    generator->stop = arguments[count > 1];
    generator->step = count > 2 ? arguments[2] : tv_expr_number(parser, 1);
    if (generator->step && generator->step->kind == TV_EXPR_NUMBER && generator->step->number == 0)
        return tv_expr_fail(parser, parser->next - 1, "a range cannot have a step of zero");
    return tv_expr_expect(parser, ")");
}

/* generator = "for" name "in" "range" "(" arguments ")" {"if" disjunction} */
static bool parse_generator(TvExprParser *parser, TvExpr *node) {
    const TvWord *name = parser->next;
    if (name->kind != TV_WORD_NAME)
        return tv_expr_fail(parser, name, "expected a name after `for`");
    if (parser->variable_count == TV_MAX_VARIABLES)
        return tv_expr_fail(parser, name, "more than %d `for` are nested", TV_MAX_VARIABLES);
    parser->next++;
    TvGenerator generator = {.variable = parser->variable_count, .name = name->text};
    if (!parse_range(parser, &generator))
        return false;
    parser->variables[parser->variable_count++] = name->text;
    while (tv_expr_accept(parser, "if")) {
        const TvExpr *condition = tv_expr_parse_disjunction(parser);
        generator.condition = generator.condition
                                  ? tv_expr_binary(parser, TV_EXPR_AND, generator.condition, condition)
                                  : condition;
    }
    TV_PUSH(parser->arena, node->generators, generator);
    return true;
}

typedef struct {
    const char *name;
    TvExprKind of_values;    /* TV_EXPR_NUMBER where it has no such form */
    TvExprKind of_generator; /* likewise */
    TvExprKind mirror;       /* `any` is `not all(not ...)`, and `min` is `-max(-...)` */
} Function;

static const Function functions[] = {
    {"cdiv", .of_values = TV_EXPR_CDIV},
    {"abs", .of_values = TV_EXPR_ABS},
    {"min", TV_EXPR_MIN, TV_EXPR_MAX_OVER, TV_EXPR_NEGATE},
    {"max", TV_EXPR_MAX, .of_generator = TV_EXPR_MAX_OVER},
    {"all", .of_generator = TV_EXPR_ALL},
    {"any", .of_generator = TV_EXPR_ALL, TV_EXPR_NOT},
    {"sum", .of_generator = TV_EXPR_SUM},
    {"len", .of_values = TV_EXPR_LENGTH},
    {"contiguous", .of_values = TV_EXPR_CONTIGUOUS},
    {"distinct", .of_values = TV_EXPR_DISTINCT},
    {"ascending", .of_values = TV_EXPR_ASCENDING},
    {"zeroed", .of_values = TV_EXPR_ZEROED},
    {"disjoint", .of_values = TV_EXPR_DISJOINT},
};

static const TvExpr *mirrored(TvExprParser *parser, const Function *function, const TvExpr *expr) {
    return function->mirror == TV_EXPR_NUMBER ? expr : tv_expr_unary(parser, function->mirror, expr);
}

/* The generators are read first, since they bind the names in the term that stands before them. */
static const TvExpr *parse_reduction(TvExprParser *parser, const Function *function) {
    const TvWord *term = parser->next;
    const TvWord *first_for = parser->words.items + term[-1].first_for;
    size_t outer_variables = parser->variable_count;
    TvExpr node = {.kind = function->of_generator};
    parser->next = first_for;
    while (tv_expr_accept(parser, "for"))
        if (!parse_generator(parser, &node))
            return NULL;
    const TvWord *end = parser->next;
    parser->next = term;
    TV_PUSH(parser->arena, node.operands, mirrored(parser, function, tv_expr_parse_conditional(parser)));
    if (!tv_expr_expect(parser, "for"))
        return NULL;
    parser->next = end;
    parser->variable_count = outer_variables;
    return mirrored(parser, function, tv_expr_finish(parser, node));
}

static const TvExpr *parse_values(TvExprParser *parser, TvExprKind kind) {
    if (kind <= TV_EXPR_DISJOINT)
        return tv_expr_parse_subject(parser, kind);
    const TvExpr *result = tv_expr_parse_conditional(parser);
    if (kind == TV_EXPR_ABS)
        return tv_expr_unary(parser, kind, result);
    if (!tv_expr_expect(parser, ","))
        return NULL;
    do
        result = tv_expr_binary(parser, kind, result, tv_expr_parse_conditional(parser));
    while (kind != TV_EXPR_CDIV && tv_expr_accept(parser, ","));
    return result;
}

static const TvExpr *parse_arguments(TvExprParser *parser, const Function *function) {
    bool can_reduce = function->of_generator != TV_EXPR_NUMBER;
    if (can_reduce && parser->next[-1].first_for != 0)
        return parse_reduction(parser, function);
    if (can_reduce && parser->next->first_for != 0) {
        const char *closing = *parser->next++->text == '[' ? "]" : ")";
        const TvExpr *reduction = parse_reduction(parser, function);
        return tv_expr_expect(parser, closing) ? reduction : NULL;
    }
    if (function->of_values == TV_EXPR_NUMBER)
        return tv_expr_fail(parser, parser->next, "`%s` takes `... for i in range(...)`", function->name);
    return parse_values(parser, function->of_values);
}

/* call = name "(" (arguments | conditional generator {generator}) ")" */
const TvExpr *tv_expr_parse_call(TvExprParser *parser) {
    const TvWord *name = parser->next;
    TvSpelling spelling = {.word = name->text};
    parser->next += 2;
    for (size_t i = 0; i < TV_COUNT_OF(functions); i++) {
        if (strcmp(functions[i].name, name->text) == 0) {
            const TvExpr *result = parse_arguments(parser, &functions[i]);
            return tv_expr_expect(parser, ")") ? result : NULL;
        }
        tv_consider_spelling(&spelling, functions[i].name);
    }
    return tv_expr_fail(parser, name, "there is no function `%.60s`%s", name->text,
                        tv_spelling_hint(parser->arena, &spelling));
}
