/* What only `host` has: its cases, of which each launch meets one, and the calls that they stand for. */
#include "model/host.h"

#include <limits.h>
#include <string.h>

#include "base/text.h"
#include "reader/contract/binder.h"

static const char *const case_keys[] = {"requires", "call",      "aliased", "given",       "test", "outputs",
                                        "separate", "unchecked", "inexact", "unrehearsed", NULL};
static const char *const doubt_keys[] = {"checks", "text", "advice", NULL};
static const char *const hole_keys[] = {"array", "file", "line", "text", "fix", "call", "test", NULL};

static bool bind_placeholder(const TvBinder *binder, const TvYaml *node, char *text, TvTemplatePart *part) {
    TvSyntaxError error;
    size_t length = strlen(text);
    part->lists_elements = length > 3 && strcmp(text + length - 3, "[:]") == 0;
    if (part->lists_elements) {
        text[length - 3] = '\0';
        const TvParam *params = binder->problem->params.items;
        return (tv_find_param(binder->problem, text, &part->param) &&
                (params[part->param].kind == TV_PARAM_ARRAY ||
                 params[part->param].kind == TV_PARAM_POINTER)) ||
               tv_yaml_fail(&binder->file, node, "no array is named `%.60s`", text);
    }
    part->number = tv_parse_expression(binder->arena, binder->problem, text, &error);
    return part->number || tv_yaml_fail(&binder->file, node, "in `${%.60s}`: %s", text, error.message);
}

static bool bind_template(const TvBinder *binder, const TvYaml *node, TvTemplate *template) {
    if (!tv_yaml_expect(&binder->file, node, TV_YAML_SCALAR, "text"))
        return false;
    const char *rest = node->text;
    for (const char *start; (start = strstr(rest, "${"));) {
        const char *end = strchr(start, '}');
        if (!end)
            return tv_yaml_fail(&binder->file, node, "a `${` is not closed");
        TvTemplatePart part = {.text = tv_copy_text(binder->arena, rest, (size_t)(start - rest))};
        char *inside = tv_copy_text(binder->arena, start + 2, (size_t)(end - start - 2));
        if (!bind_placeholder(binder, node, inside, &part))
            return false;
        TV_PUSH(binder->arena, *template, part);
        rest = end + 1;
    }
    TV_PUSH(binder->arena, *template, (TvTemplatePart){.text = rest});
    return true;
}

static bool bind_conditions(const TvBinder *binder, const TvYaml *list, TvHostCall *call) {
    TvYamlNodes nodes = tv_yaml_items(binder->arena, list);
    TV_EACH (node, nodes) {
        const TvExpr *condition = tv_bind_expression(binder, *node);
        if (!condition)
            return false;
        TV_PUSH(binder->arena, call->conditions, condition);
    }
    return true;
}

static bool bind_unchecked(const TvBinder *binder, const TvYaml *list, TvHostCall *call) {
    TvYamlNodes nodes = tv_yaml_items(binder->arena, list);
    TV_EACH (node, nodes) {
        if ((*node)->kind != TV_YAML_SEQUENCE || (*node)->items.count != 3)
            return tv_yaml_fail(&binder->file, *node, "expected an array, a condition and its text");
        TvYamlNodes parts = (*node)->items;
        TvHostCheck check = {parts.items[0]->text, tv_bind_expression(binder, parts.items[1]),
                             parts.items[2]->text};
        if (!check.condition)
            return false;
        TV_PUSH(binder->arena, call->unchecked, check);
    }
    return true;
}

static const char *text_at(const TvYaml *map, const char *key) {
    const TvYaml *node = tv_yaml_get(map, key);
    return node ? node->text : NULL;
}

static bool bind_holes(const TvBinder *binder, const TvYaml *list, TvViolationKind kind, TvHost *host) {
    TvYamlNodes nodes = tv_yaml_items(binder->arena, list);
    TV_EACH (node, nodes) {
        if (!tv_yaml_check_keys(&binder->file, *node, "an entry of `unwritten` or `gaps`", hole_keys))
            return false;
        TvHostHole hole = {text_at(*node, "array"),
                           text_at(*node, "file"),
                           0,
                           text_at(*node, "text"),
                           text_at(*node, "fix"),
                           text_at(*node, "call"),
                           text_at(*node, "test"),
                           kind};
        TvInt line = 0;
        if (!hole.array || !hole.file || !hole.text || !hole.call || !text_at(*node, "line"))
            return tv_yaml_fail(&binder->file, *node, "expected `array`, `file`, `line`, `text` and `call`");
        if (!tv_bind_integer(binder, tv_yaml_get(*node, "line"), 0, INT_MAX, &line))
            return false;
        hole.line = (int)line;
        TV_PUSH(binder->arena, host->holes, hole);
    }
    return true;
}

static bool bind_doubts(const TvBinder *binder, const TvYaml *list, TvHost *host) {
    TvYamlNodes nodes = tv_yaml_items(binder->arena, list);
    TV_EACH (node, nodes) {
        if (!tv_yaml_check_keys(&binder->file, *node, "an entry of `doubts`", doubt_keys))
            return false;
        const char *group = text_at(*node, "checks");
        TvHostDoubt doubt = {0, text_at(*node, "text"), text_at(*node, "advice")};
        if (!group || !doubt.text)
            return tv_yaml_fail(&binder->file, *node, "expected `checks` and `text`");
        doubt.checks = strcmp(group, "bounds") == 0   ? TV_CHECK_BOUNDS
                       : strcmp(group, "values") == 0 ? TV_CHECK_VALUES
                                                      : 0;
        TV_PUSH(binder->arena, host->doubts, doubt);
    }
    return true;
}

static const TvExpr *connect(TvArena *arena, TvExprKind kind, const TvExpr *const *operands, size_t count) {
    if (count == 1)
        return operands[0];
    TvExpr *both = TV_NEW(arena, TvExpr);
    both->kind = kind;
    TV_PUSH(arena, both->operands, connect(arena, kind, operands, count / 2));
    TV_PUSH(arena, both->operands, connect(arena, kind, operands + count / 2, count - count / 2));
    return both;
}

static void append_case(TvText *text, TvYamlNodes clauses) {
    tv_append(text, text->length ? " or (" : "(");
    TV_EACH (clause, clauses)
        tv_appendf(text, strstr((*clause)->text, " or ") ? "%s(%s)" : "%s%s",
                   clause > clauses.items ? " and " : "", (*clause)->text);
    tv_append(text, clauses.count ? ")" : "True)");
}

static bool bind_own_memory(const TvBinder *binder, const TvYaml *node, TvHostCase *own) {
    TvYamlNodes outputs = tv_yaml_items(binder->arena, tv_yaml_get(node, "outputs"));
    TvYamlNodes unrehearsed = tv_yaml_items(binder->arena, tv_yaml_get(node, "unrehearsed"));
    TvYamlNodes pairs = tv_yaml_items(binder->arena, tv_yaml_get(node, "separate"));
    size_t param = 0;
    TV_EACH (name, outputs) {
        if (!tv_bind_memory_name(binder, *name, &param))
            return false;
        TV_PUSH(binder->arena, own->outputs, param);
    }
    TV_EACH (name, unrehearsed) {
        if (!tv_bind_memory_name(binder, *name, &param))
            return false;
        TV_PUSH(binder->arena, own->unrehearsed, param);
    }
    TV_EACH (pair, pairs) {
        if ((*pair)->kind != TV_YAML_SEQUENCE || (*pair)->items.count != 2)
            return tv_yaml_fail(&binder->file, *pair, "expected a pair such as [x, out]");
        TV_EACH (name, (*pair)->items) {
            if (!tv_bind_memory_name(binder, *name, &param))
                return false;
            TV_PUSH(binder->arena, own->separate, param);
        }
    }
    /* What the user says of aliasing holds in every case. */
    if (tv_yaml_get(binder->document, "in_place") || tv_yaml_get(binder->document, "slices") ||
        tv_yaml_get(binder->document, "may_alias"))
        own->separate.count = 0;
    return true;
}

/* By parameter: whether the list names it. */
static bool bind_marks(const TvBinder *binder, const TvYaml *list, bool **marks) {
    TvYamlNodes names = tv_yaml_items(binder->arena, list);
    *marks = TV_NEW_ARRAY(binder->arena, bool, binder->problem->params.count);
    TV_EACH (name, names) {
        size_t param = 0;
        if (!tv_bind_memory_name(binder, *name, &param))
            return false;
        (*marks)[param] = true;
    }
    return true;
}

bool tv_bind_host_cases(const TvBinder *binder) {
    TvArena *arena = binder->arena;
    const TvYaml *section = tv_yaml_get(binder->document, "host");
    if (!section)
        return true;
    TvHost *host = TV_NEW(arena, TvHost);
    const TvYaml *filled = tv_yaml_get(section, "filled");
    if (!bind_marks(binder, tv_yaml_get(section, "computed"), &host->is_computed) ||
        (filled && !bind_marks(binder, filled, &host->is_filled)))
        return false;
    TvYamlNodes uncovered = tv_yaml_items(arena, tv_yaml_get(section, "uncovered"));
    TV_EACH (node, uncovered) {
        if (!tv_yaml_expect(&binder->file, *node, TV_YAML_SCALAR, "text"))
            return false;
        TV_PUSH(arena, host->uncovered, (*node)->text);
    }
    if (!bind_holes(binder, tv_yaml_get(section, "unwritten"), TV_UNWRITTEN, host) ||
        !bind_holes(binder, tv_yaml_get(section, "gaps"), TV_OUT_OF_BOUNDS, host) ||
        !bind_doubts(binder, tv_yaml_get(section, "doubts"), host))
        return false;
    TvYamlNodes cases = tv_yaml_items(arena, tv_yaml_get(section, "cases"));
    TV_LIST(const TvExpr *) alternatives = {0};
    TvText text = {.arena = arena};
    bool has_free_case = false, has_own_memory = false;
    TV_EACH (node, cases) {
        TvHostCall call = {0};
        if (!tv_yaml_check_keys(&binder->file, *node, "a case", case_keys) ||
            !bind_conditions(binder, tv_yaml_get(*node, "requires"), &call))
            return false;
        TvHostCase own = {
            .condition =
                call.conditions.count
                    ? connect(arena, TV_EXPR_AND, call.conditions.items, call.conditions.count)
                    : tv_duplicate(arena, &(TvExpr){.kind = TV_EXPR_NUMBER, .number = 1}, 1, sizeof(TvExpr))};
        if (!bind_own_memory(binder, *node, &own) ||
            !tv_yaml_flag(&binder->file, tv_yaml_get(*node, "inexact"), &own.is_inexact) ||
            !tv_yaml_flag(&binder->file, tv_yaml_get(*node, "aliased"), &call.is_aliased))
            return false;
        call.is_of_inexact_case = own.is_inexact;
        has_free_case |= !call.conditions.count;
        has_own_memory |=
            own.outputs.count || own.separate.count || (own.unrehearsed.count && cases.count > 1);
        TV_PUSH(arena, host->cases, own);
        TV_PUSH(arena, alternatives, own.condition);
        append_case(&text, tv_yaml_items(arena, tv_yaml_get(*node, "requires")));
        const TvYaml *summary = tv_yaml_get(*node, "call"), *test = tv_yaml_get(*node, "test");
        if (!bind_conditions(binder, tv_yaml_get(*node, "given"), &call) ||
            !bind_unchecked(binder, tv_yaml_get(*node, "unchecked"), &call) ||
            (summary && !bind_template(binder, summary, &call.summary)) ||
            (test && !bind_template(binder, test, &call.test)))
            return false;
        if (summary)
            TV_PUSH(arena, host->calls, call);
    }
    binder->problem->host = host;
    if (cases.count > 0 && (!has_free_case || has_own_memory))
        TV_PUSH(arena, binder->problem->requires,
                (TvClause){tv_text_string(&text),
                           connect(arena, TV_EXPR_OR, alternatives.items, alternatives.count),
                           cases.items[0]->line, TV_FROM_HOST});
    return true;
}
