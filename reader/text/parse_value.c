/* The names of values, and the regions that scope them. A name can be used only after its definition and
 * within its region, so every definition dominates its uses. */
#include "reader/text/parser.h"

static size_t offset_of(const TvParser *parser, TvSubstring span) {
    return (size_t)(span.start - parser->scanner.text);
}

TvValueName tv_parse_name(TvParser *parser) {
    TvValueName name = {.name = tv_scan_name(&parser->scanner, '%'), .count = 1};
    if (!name.name.length)
        tv_expected(&parser->scanner, "a value such as %0");
    return name;
}

void tv_define(TvParser *parser, TvValueName name, TvValues values) {
    void **place = tv_map_place(&parser->values, name.name.start, name.name.length);
    if (*place)
        tv_reject(parser->builder, offset_of(parser, name.name),
                  "expected a new name, but %.*s is already defined", (int)name.name.length, name.name.start);
    *place = tv_duplicate(parser->builder->arena, &values, 1, sizeof values);
    TV_PUSH(parser->builder->arena, parser->in_scope, place);
}

const TvValue *tv_parse_operand(TvParser *parser, TvOp *op) {
    TvScanner *scanner = &parser->scanner;
    TvSubstring name = tv_parse_name(parser).name;
    const TvValues *values = tv_map_get(&parser->values, name.start, name.length);
    if (!values || parser->builder->failed) {
        tv_reject(parser->builder, offset_of(parser, name),
                  "expected a value that is defined and in scope, found %.*s", (int)name.length, name.start);
        return NULL;
    }
    size_t position = 0;
    if (scanner->text[scanner->at] == '#') {
        scanner->at++;
        position = (size_t)tv_scan_integer(scanner, 0, values->count - 1);
    }
    tv_add_operand(parser->builder, op, values->items[position]);
    return values->items[position];
}

TvValueNames tv_parse_arguments(TvParser *parser) {
    TvScanner *scanner = &parser->scanner;
    TvValueNames names = {0};
    tv_expect(scanner, "(");
    while (tv_more(scanner, names.count, ")")) {
        TvValueName name = tv_parse_name(parser);
        tv_expect(scanner, ":");
        name.type = tv_parse_type(parser);
        if (tv_accept(scanner, "{")) {
            tv_skip_until(scanner, "}");
            tv_expect(scanner, "}");
        }
        tv_parse_location(parser);
        TV_PUSH(parser->builder->arena, names, name);
    }
    return names;
}

static void define_arguments(TvParser *parser, const TvValueNames *arguments) {
    TV_EACH (name, *arguments) {
        const TvValue *value = tv_add_argument(parser->builder, offset_of(parser, name->name), name->type);
        tv_define(parser, *name,
                  (TvValues){tv_duplicate(parser->builder->arena, &value, 1, sizeof value), 1, 1});
    }
}

void tv_parse_block(TvParser *parser, const TvValueNames *arguments) {
    TvScanner *scanner = &parser->scanner;
    size_t in_scope = parser->in_scope.count;
    TvValueNames labelled = {0};
    tv_expect(scanner, "{");
    if (!arguments->count && tv_scan_name(scanner, '^').length) {
        if (tv_peek(scanner) == '(')
            labelled = tv_parse_arguments(parser);
        tv_expect(scanner, ":");
    }
    define_arguments(parser, labelled.count ? &labelled : arguments);
    while (!tv_accept(scanner, "}") && !parser->builder->failed)
        tv_parse_op(parser);
    while (parser->in_scope.count > in_scope)
        *parser->in_scope.items[--parser->in_scope.count] = NULL;
}

void tv_parse_region(TvParser *parser, TvOp *owner, const TvValueNames *arguments) {
    TvRegion *outer = tv_begin_region(parser->builder, owner);
    tv_parse_block(parser, arguments);
    tv_end_region(parser->builder, parser->scanner.at - 1, outer);
}
