/* The names in expressions, and what may follow each kind of parameter. */
#include <string.h>

#include "base/spelling.h"
#include "base/text.h"
#include "reader/contract/binder.h"
#include "reader/contract/parser.h"

const char *tv_unknown_name(TvArena *arena, const TvProblem *problem, const char *name) {
    if (tv_find_constant(problem, name))
        return tv_format(arena, "`%s` is a compile-time constant", name);
    if (strcmp(name, "globals") == 0)
        return "all that can be said of a global is `zeroed(globals.NAME)`, as a whole clause of `requires`";
    TvSpelling spelling = {.word = name};
    TvText names = {.arena = arena};
    TV_EACH (param, problem->params) {
        tv_consider_spelling(&spelling, param->name);
        tv_appendf(&names, "%s%s", names.length > 0 ? ", " : "; there are ", param->name);
    }
    if (problem->params.count && !strcmp(problem->params.items[0].name, "arg0"))
        tv_append(&names, " until `params` names them");
    TV_EACH (constant, problem->constants)
        tv_consider_spelling(&spelling, constant->name);
    return tv_format(arena, "no parameter is named `%.60s`%.300s", name,
                     spelling.nearest ? tv_spelling_hint(arena, &spelling) : tv_text_string(&names));
}

static bool is_known(const TvProblem *problem, const char *name) {
    size_t param = 0;
    return tv_find_param(problem, name, &param) || tv_find_constant(problem, name);
}

/* A member of a tuple or dataclass is named `pair[0]` or `config.out`. */
static const char *parse_name(TvExprParser *parser) {
    const char *first = parser->next++->text;
    const char *name = first;
    for (const TvWord *word = parser->next; !is_known(parser->problem, name);) {
        if (*word->text == '.' && word[1].kind == TV_WORD_NAME) {
            name = tv_format(parser->arena, "%s.%s", name, word[1].text);
            word += 2;
        } else if (*word->text == '[' && word[1].kind == TV_WORD_NUMBER && *word[2].text == ']') {
            name = tv_format(parser->arena, "%s[%s]", name, word[1].text);
            word += 3;
        } else {
            return first;
        }
        if (strlen(name) > 256)
            return first;
        if (is_known(parser->problem, name))
            parser->next = word;
    }
    return name;
}

static bool parse_axis(TvExprParser *parser, const char *what, int rank, int *axis) {
    bool is_call = tv_expr_accept(parser, "("); /* as PyTorch writes strides */
    if (!is_call && !tv_expr_expect(parser, "["))
        return false;
    const TvWord *at = parser->next;
    const TvExpr *index = tv_expr_parse_conditional(parser);
    if (!index)
        return false;
    if (index->kind != TV_EXPR_NUMBER)
        return tv_expr_fail(parser, at, "an axis must be a constant");
    if (index->number >= rank || index->number < -rank)
        return tv_expr_fail(parser, at, "`%s` has %d %s, so none is number %s", what, rank,
                            rank == 1 ? "axis" : "axes", tv_int_text(parser->arena, index->number));
    *axis = (int)tv_floor_modulo(index->number, rank);
    return tv_expr_expect(parser, is_call ? ")" : "]");
}

/* A constant below zero counts from the end. */
static const TvExpr *parse_index(TvExprParser *parser, TvExpr size) {
    const TvExpr *index = tv_expr_parse_conditional(parser);
    bool has_end = parser->problem->params.items[size.param].kind != TV_PARAM_POINTER;
    if (!index || index->kind != TV_EXPR_NUMBER || index->number >= 0)
        return index;
    if (!has_end)
        return tv_expr_fail(parser, parser->next - 1, "a pointer has no end to count from");
    TvExpr sum = {.kind = TV_EXPR_ADD, .is_from_end = true};
    TV_PUSH(parser->arena, sum.operands, tv_expr_finish(parser, size));
    TV_PUSH(parser->arena, sum.operands, index);
    return tv_expr_finish(parser, sum);
}

/* A parameter, or one array of a list. */
static bool parse_place(TvExprParser *parser, const TvWord *at, const char *name, TvExpr *node) {
    if (!tv_find_param(parser->problem, name, &node->param))
        return tv_expr_fail(parser, at, "%s", tv_unknown_name(parser->arena, parser->problem, name));
    if (parser->problem->params.items[node->param].kind != TV_PARAM_LIST || !tv_expr_accept(parser, "["))
        return true;
    node->item = parse_index(parser, (TvExpr){.kind = TV_EXPR_LENGTH, .param = node->param});
    return tv_expr_expect(parser, "]");
}

static bool check_integers(TvExprParser *parser, const TvWord *at, const TvParam *param) {
    return tv_scalar_is_integer(param->scalar) ||
           tv_expr_fail(parser, at, "`%s` holds %s, and expressions have integers only", param->name,
                        tv_scalar_name(param->scalar));
}

static const TvExpr *parse_attribute(TvExprParser *parser, const TvParam *param, TvExpr node) {
    static const char *const attributes[] = {"shape", "stride", "tile"};
    const TvWord *at = parser->next;
    TvSpelling spelling = {.word = at->text};
    if (param->kind == TV_PARAM_POINTER)
        return tv_expr_fail(parser, at, "`%s` is a pointer, which has no sizes or strides", param->name);
    for (size_t i = 0; i < (param->kind == TV_PARAM_PARTITION ? 3U : 2U); i++) {
        node.kind = (TvExprKind)(TV_EXPR_SHAPE + i);
        if (tv_expr_accept(parser, attributes[i]))
            return parse_axis(parser, param->name, param->rank, &node.axis) ? tv_expr_finish(parser, node)
                                                                            : NULL;
        tv_consider_spelling(&spelling, attributes[i]);
    }
    return tv_expr_fail(parser, at, "`%s` has no `%.60s`%s", param->name, at->text,
                        spelling.nearest ? tv_spelling_hint(parser->arena, &spelling)
                                         : "; it has `shape` and `stride`");
}

static const TvExpr *parse_element(TvExprParser *parser, const TvWord *at, const TvParam *param,
                                   TvExpr node) {
    int rank = param->kind == TV_PARAM_POINTER ? 1 : param->rank;
    TvExpr size = {.kind = TV_EXPR_SHAPE, .param = node.param, .item = node.item};
    node.kind = TV_EXPR_ELEMENT;
    do {
        TV_PUSH(parser->arena, node.operands, parse_index(parser, size));
        size.axis++;
    } while (tv_expr_accept(parser, ","));
    if (size.axis != rank)
        return tv_expr_fail(parser, at, "`%s` takes %d %s, not %d", param->name, rank,
                            rank == 1 ? "index" : "indices", size.axis);
    return tv_expr_expect(parser, "]") && check_integers(parser, at, param) ? tv_expr_finish(parser, node)
                                                                            : NULL;
}

static const TvExpr *parse_parameter(TvExprParser *parser, const TvWord *at, const char *name) {
    TvExpr node = {.kind = TV_EXPR_SCALAR};
    if (!parse_place(parser, at, name, &node))
        return NULL;
    const TvParam *param = &parser->problem->params.items[node.param];
    if (param->kind == TV_PARAM_SCALAR && (*parser->next->text == '.' || *parser->next->text == '['))
        return tv_expr_fail(parser, at, "`%s` is a scalar", name);
    if (param->kind == TV_PARAM_SCALAR)
        return check_integers(parser, at, param) ? tv_expr_finish(parser, node) : NULL;
    if (param->kind == TV_PARAM_LIST && !node.item)
        return tv_expr_fail(parser, at, "`%s` is a list; write `len(%s)` or `%s[i].shape[k]`", name, name,
                            name);
    if (tv_expr_accept(parser, "."))
        return parse_attribute(parser, param, node);
    if (tv_expr_accept(parser, "["))
        return parse_element(parser, at, param, node);
    return tv_expr_fail(
        parser, at, "`%s` is not a number; write `%s[i]` for an element, or `.shape[k]` for an array's size",
        name, name);
}

/* A scalar parameter may be named `grid` too; the bracket tells them apart. */
static bool is_grid(const TvExprParser *parser) {
    size_t param = 0;
    if (strcmp(parser->next->text, "grid") != 0)
        return false;
    if (!tv_find_param(parser->problem, "grid", &param))
        return *parser->next[1].text == '[' || !tv_find_constant(parser->problem, "grid");
    const TvParam *rival = &parser->problem->params.items[param];
    return *parser->next[1].text == '[' &&
           (rival->kind == TV_PARAM_SCALAR || !tv_scalar_is_integer(rival->scalar));
}

const TvExpr *tv_expr_parse_reference(TvExprParser *parser) {
    const TvWord *at = parser->next;
    for (size_t variable = parser->variable_count; variable-- > 0;)
        if (tv_expr_accept(parser, parser->variables[variable]))
            return tv_expr_finish(parser, (TvExpr){.kind = TV_EXPR_VARIABLE, .variable = variable});
    if (is_grid(parser)) {
        TvExpr node = {.kind = TV_EXPR_GRID};
        parser->next++;
        return parse_axis(parser, "grid", TV_GRID_AXES, &node.axis) ? tv_expr_finish(parser, node) : NULL;
    }
    const char *name = parse_name(parser);
    const TvNamedConstant *constant = tv_find_constant(parser->problem, name);
    if (!is_known(parser->problem, name) && strcmp(name, "max_elements") == 0 &&
        parser->problem->max_elements)
        return tv_expr_number(parser, parser->problem->max_elements);
    if (!constant)
        return parse_parameter(parser, at, name);
    if (!constant->has_value)
        return tv_expr_fail(parser, at,
                            "the dump gives `%s` no integer value; give it one with `constants: {%s: ...}`",
                            name, name);
    return tv_expr_number(parser, constant->value);
}

/* Said of a list, a shorthand is said of each of its arrays. */
static const TvExpr *for_each_item(TvExprParser *parser, const TvWord *at, TvExpr node) {
    if (parser->variable_count == TV_MAX_VARIABLES)
        return tv_expr_fail(parser, at, "more than %d `for` are nested", TV_MAX_VARIABLES);
    TvGenerator each = {.variable = parser->variable_count, .name = "item"};
    each.start = tv_expr_number(parser, 0);
    each.stop = tv_expr_finish(parser, (TvExpr){.kind = TV_EXPR_LENGTH, .param = node.param});
    each.step = tv_expr_number(parser, 1);
    node.item = tv_expr_finish(parser, (TvExpr){.kind = TV_EXPR_VARIABLE, .variable = each.variable});
    TvExpr all = {.kind = TV_EXPR_ALL};
    TV_PUSH(parser->arena, all.generators, each);
    TV_PUSH(parser->arena, all.operands, tv_expr_finish(parser, node));
    return tv_expr_finish(parser, all);
}

/* NULL, or what the function takes instead. */
static const char *misfit(const TvParam *param, TvExprKind kind, bool is_whole_list) {
    bool is_pointer = param->kind == TV_PARAM_POINTER;
    if (kind == TV_EXPR_DISJOINT) {
        bool is_table =
            param->kind != TV_PARAM_SCALAR && param->kind != TV_PARAM_LIST && param->scalar == TV_I64;
        return is_whole_list || is_table ? NULL : "a list, or a table of pointers (an array of i64)";
    }
    if (param->kind == TV_PARAM_SCALAR)
        return "an array";
    if (kind == TV_EXPR_LENGTH)
        return is_whole_list || is_pointer || param->rank > 0 ? NULL : "a list, an array or a pointer";
    if (kind == TV_EXPR_CONTIGUOUS)
        return is_pointer ? "an array" : NULL;
    if (kind == TV_EXPR_ASCENDING && !is_pointer && param->rank != 1)
        return "an array of one axis";
    return kind == TV_EXPR_ZEROED || tv_scalar_is_integer(param->scalar) ? NULL : "an array of integers";
}

const TvExpr *tv_expr_parse_subject(TvExprParser *parser, TvExprKind kind) {
    const TvWord *at = parser->next;
    TvExpr node = {.kind = kind};
    if (at->kind != TV_WORD_NAME)
        return tv_expr_fail(parser, at, "`%s` takes a parameter's name", at[-2].text);
    if (!parse_place(parser, at, parse_name(parser), &node))
        return NULL;
    const TvParam *param = &parser->problem->params.items[node.param];
    bool is_whole_list = param->kind == TV_PARAM_LIST && !node.item;
    const char *wanted = misfit(param, kind, is_whole_list);
    if (wanted)
        return tv_expr_fail(parser, at, "`%s` takes %s", at[-2].text, wanted);
    bool is_table = param->kind != TV_PARAM_LIST && param->scalar == TV_I64 && param->rank <= 1;
    if (kind == TV_EXPR_LENGTH && is_table && tv_expr_accept(parser, "[")) {
        node.item = parse_index(parser, (TvExpr){.kind = TV_EXPR_SHAPE, .param = node.param});
        return tv_expr_expect(parser, "]") ? tv_expr_finish(parser, node) : NULL;
    }
    if (kind == TV_EXPR_LENGTH && !is_whole_list && param->kind != TV_PARAM_POINTER)
        node.kind = TV_EXPR_SHAPE;
    if (is_whole_list && kind != TV_EXPR_LENGTH && kind != TV_EXPR_DISJOINT)
        return for_each_item(parser, at, node);
    return tv_expr_finish(parser, node);
}
