/* Making the nodes of an expression; see reader/contract/parser.h. */
#include "model/evaluate.h"
#include "reader/contract/parser.h"

/* Of the tree that a walk sees; `a < b < c` shares `b`. */
enum { MAX_NODES = 100000, MAX_HEIGHT = 1000 };

typedef struct {
    TvExpr expr;
    size_t nodes, height;
} Measured;

static void include(Measured *whole, const TvExpr *part) {
    const Measured *measured = (const Measured *)part;
    if (!part)
        return;
    whole->nodes += measured->nodes;
    if (whole->height <= measured->height)
        whole->height = measured->height + 1;
}

const TvExpr *tv_expr_finish(TvExprParser *parser, TvExpr node) {
    if (parser->error->message)
        return NULL;
    Measured *whole = TV_NEW(parser->arena, Measured);
    *whole = (Measured){node, 1, 1};
    include(whole, node.item);
    TV_EACH (operand, node.operands)
        include(whole, *operand);
    TV_EACH (generator, node.generators) {
        include(whole, generator->start);
        include(whole, generator->stop);
        include(whole, generator->step);
        include(whole, generator->condition);
    }
    if (whole->nodes > MAX_NODES || whole->height > MAX_HEIGHT)
        return tv_expr_fail(parser, parser->next, "it has more than %d parts, or %d levels", MAX_NODES,
                            MAX_HEIGHT);
    return &whole->expr;
}

const TvExpr *tv_expr_number(TvExprParser *parser, TvInt number) {
    return tv_expr_finish(parser, (TvExpr){.kind = TV_EXPR_NUMBER, .number = number});
}

static const TvExpr *operation(TvExprParser *parser, TvExprKind kind, const TvExpr *const *operands,
                               size_t count) {
    TvExpr node = {.kind = kind};
    node.operands.items = tv_duplicate(parser->arena, operands, count, sizeof *operands);
    node.operands.count = node.operands.capacity = count;
    return tv_expr_finish(parser, node);
}

const TvExpr *tv_expr_unary(TvExprParser *parser, TvExprKind kind, const TvExpr *operand) {
    if (!operand)
        return NULL;
    if (operand->kind == TV_EXPR_NUMBER)
        return tv_expr_number(parser, tv_apply(kind, operand->number, 0).value);
    return operation(parser, kind, &operand, 1);
}

const TvExpr *tv_expr_if(TvExprParser *parser, const TvExpr *condition, const TvExpr *then,
                         const TvExpr *otherwise) {
    if (!condition || !then || !otherwise)
        return NULL;
    if (condition->kind == TV_EXPR_NUMBER)
        return condition->number != 0 ? then : otherwise;
    return operation(parser, TV_EXPR_IF, (const TvExpr *[]){condition, then, otherwise}, 3);
}

static bool is_truth(const TvExpr *expr) {
    TvExprKind kind = expr->kind;
    return (kind == TV_EXPR_NUMBER && (expr->number == 0 || expr->number == 1)) || kind == TV_EXPR_NOT ||
           kind == TV_EXPR_ALL || (kind >= TV_EXPR_CONTIGUOUS && kind <= TV_EXPR_DISJOINT) ||
           (kind >= TV_EXPR_LESS && kind <= TV_EXPR_OR);
}

const TvExpr *tv_expr_binary(TvExprParser *parser, TvExprKind kind, const TvExpr *left, const TvExpr *right) {
    if (!left || !right)
        return NULL;
    if (kind == TV_EXPR_AND || kind == TV_EXPR_OR) {
        if (left->kind == TV_EXPR_NUMBER || !is_truth(left) || !is_truth(right))
            return kind == TV_EXPR_AND ? tv_expr_if(parser, left, right, left)
                                       : tv_expr_if(parser, left, left, right);
    } else if (left->kind == TV_EXPR_NUMBER && right->kind == TV_EXPR_NUMBER) {
        TvEvaluation folded = tv_apply(kind, left->number, right->number);
        if (folded.status == TV_EVALUATED)
            return tv_expr_number(parser, folded.value);
        if (folded.status ==
            TV_UNDETERMINED) /* one that is undefined may lie on a path that is never taken */
            return tv_expr_fail(parser, parser->next - 1, "%s", folded.note);
    }
    return operation(parser, kind, (const TvExpr *[]){left, right}, 2);
}
