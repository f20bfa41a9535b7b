/* Names, expressions and numbers in a contract; see reader/contract/binder.h. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "reader/contract/binder.h"

bool tv_bind_param_name(const TvBinder *binder, const TvYaml *node, size_t *param) {
    const TvProblem *problem = binder->problem;
    if (!tv_yaml_expect(&binder->file, node, TV_YAML_SCALAR, "a parameter's name"))
        return false;
    if (tv_find_param(problem, node->text, param))
        return true;
    return tv_yaml_fail(&binder->file, node, "%s", tv_unknown_name(binder->arena, problem, node->text));
}

const TvExpr *tv_bind_expression(const TvBinder *binder, const TvYaml *node) {
    if (!tv_yaml_expect(&binder->file, node, TV_YAML_SCALAR, "an expression"))
        return NULL;
    TvSyntaxError error;
    const TvExpr *expr = tv_parse_expression(binder->arena, binder->problem, node->text, &error);
    if (expr)
        return expr;
    TvYaml at = *node;
    if (node->text_column > 0)
        at.column = node->text_column + (int)error.offset;
    const char *hint = strstr(error.message, "; did you mean");
    int length = (int)(hint ? (size_t)(hint - error.message) : strlen(error.message));
    tv_yaml_fail(&binder->file, &at, "%.*s, in `%.200s`%s", length, error.message, node->text,
                 hint ? hint : "");
    return NULL;
}

static bool is_short_decimal(const char *text) {
    const char *digits = text + (*text == '-');
    size_t length = strspn(digits, "0123456789");
    return length > 0 && length < 19 && digits[length] == '\0' && (length == 1 || *digits != '0');
}

bool tv_bind_integer(const TvBinder *binder, const TvYaml *node, TvInt low, TvInt high, TvInt *value) {
    bool truth = false;
    if (!tv_yaml_expect(&binder->file, node, TV_YAML_SCALAR, "an integer"))
        return false;
    if (is_short_decimal(node->text)) {
        *value = strtoll(node->text, NULL, 10);
    } else if (tv_yaml_truth(node, &truth)) {
        *value = truth;
    } else {
        const TvExpr *expr = tv_bind_expression(binder, node);
        if (!expr)
            return false;
        if (expr->kind != TV_EXPR_NUMBER)
            return tv_yaml_fail(&binder->file, node, "expected an integer, but `%.200s` is not constant",
                                node->text);
        *value = expr->number;
    }
    return (low <= *value && *value <= high) ||
           tv_yaml_fail(&binder->file, node, "expected an integer from %s to %s, but found %s",
                        tv_int_text(binder->arena, low), tv_int_text(binder->arena, high),
                        tv_int_text(binder->arena, *value));
}

bool tv_bind_real(const TvBinder *binder, const TvYaml *node, double *value) {
    if (!tv_yaml_expect(&binder->file, node, TV_YAML_SCALAR, "a number"))
        return false;
    /* YAML writes `.inf` and `.nan`. */
    const char *text = node->text;
    const char *magnitude = text + (*text == '-' || *text == '+');
    bool is_special = strcasecmp(magnitude, ".inf") == 0 || strcasecmp(magnitude, ".nan") == 0;
    char *end = NULL;
    *value = strtod(is_special ? magnitude + 1 : text, &end);
    if (is_special && *text == '-')
        *value = -*value;
    return (end != text && *end == '\0') ||
           tv_yaml_fail(&binder->file, node, "expected a number, but found `%.60s`", text);
}
