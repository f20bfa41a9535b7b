/* `for`, `loop` and `if` in text. */
#include "reader/text/parser.h"

/* iter_values(%name = %initial, ..) */
static void parse_carried(TvParser *parser, TvOp *op, TvValueNames *arguments) {
    TvScanner *scanner = &parser->scanner;
    if (!tv_accept(scanner, "iter_values"))
        return;
    tv_expect(scanner, "(");
    for (size_t i = 0; tv_more(scanner, i, ")"); i++) {
        TV_PUSH(parser->builder->arena, *arguments, tv_parse_name(parser));
        tv_expect(scanner, "=");
        tv_parse_operand(parser, op);
    }
}

/* Gives the types that come next to the arguments from `first` on. */
static TvTypes parse_carried_types(TvParser *parser, TvValueNames *arguments, size_t first) {
    size_t start = tv_here(&parser->scanner);
    TvTypes types = tv_parse_types(parser);
    if (first + types.count != arguments->count)
        tv_reject(parser->builder, start, "expected %zu types, one for each of the iter_values",
                  arguments->count - first);
    for (size_t i = first; i < arguments->count; i++)
        arguments->items[i].type =
            i - first < types.count ? types.items[i - first] : tv_token_type(parser->builder);
    return types;
}

static void parse_body(TvParser *parser, TvStatement *statement, const TvValueNames *arguments) {
    if (tv_accept(&parser->scanner, "attributes"))
        tv_parse_attribute_dictionary(parser, statement, false);
    tv_parse_region(parser, statement->op, arguments);
}

/* [unsigned] %i in (%lower to %upper, step %step) : type [iter_values(..) -> (types)] {..} */
void tv_parse_for(TvParser *parser, TvStatement *statement) {
    TvScanner *scanner = &parser->scanner;
    TvOp *op = statement->op;
    tv_parse_inline_attribute(parser, statement);
    TvValueName induction = tv_parse_name(parser);
    tv_expect(scanner, "in");
    tv_expect(scanner, "(");
    tv_parse_operand(parser, op);
    tv_expect(scanner, "to");
    tv_parse_operand(parser, op);
    tv_expect(scanner, ",");
    tv_expect(scanner, "step");
    tv_parse_operand(parser, op);
    tv_expect(scanner, ")");
    tv_expect(scanner, ":");
    induction.type = tv_parse_type(parser);
    TvValueNames arguments = {0};
    TV_PUSH(parser->builder->arena, arguments, induction);
    parse_carried(parser, op, &arguments);
    if (arguments.count > 1 || tv_peek(scanner) == '-') {
        tv_expect(scanner, "->");
        statement->results = parse_carried_types(parser, &arguments, 1);
    }
    parse_body(parser, statement, &arguments);
}

/* [iter_values(..) : types [-> types] | : types] {..} */
void tv_parse_loop(TvParser *parser, TvStatement *statement) {
    TvScanner *scanner = &parser->scanner;
    TvValueNames arguments = {0};
    parse_carried(parser, statement->op, &arguments);
    if (arguments.count) {
        tv_expect(scanner, ":");
        parse_carried_types(parser, &arguments, 0);
    }
    if (tv_accept(scanner, arguments.count ? "->" : ":"))
        statement->results = tv_parse_types(parser);
    parse_body(parser, statement, &arguments);
}

/* %condition [-> (types)] {..} [else {..}] */
void tv_parse_if(TvParser *parser, TvStatement *statement) {
    TvScanner *scanner = &parser->scanner;
    TvValueNames none = {0};
    tv_parse_operand(parser, statement->op);
    if (tv_accept(scanner, "->"))
        statement->results = tv_parse_types(parser);
    tv_parse_region(parser, statement->op, &none);
    size_t end = scanner->at - 1;
    if (tv_accept(scanner, "else"))
        tv_parse_region(parser, statement->op, &none);
    else
        tv_end_region(parser->builder, end, tv_begin_region(parser->builder, statement->op));
}
