/* An operation in text. Its operands' types are known from their definitions, so those written are only
 * compared; which operand has which role follows from their order and types. */
#include <string.h>

#include "base/spelling.h"
#include "reader/print.h"
#include "reader/text/parser.h"

static bool is_token(const TvValue *value) {
    return value->type->kind == TV_TYPE_TOKEN;
}

static void parse_operands_until(TvParser *parser, TvOp *op, const char *close) {
    for (size_t i = 0; tv_more(&parser->scanner, i, close); i++)
        tv_parse_operand(parser, op);
}

static bool parse_named_token(TvParser *parser, TvOp *op) {
    if (!tv_accept(&parser->scanner, "token"))
        return false;
    tv_expect(&parser->scanner, "=");
    size_t start = tv_here(&parser->scanner);
    const TvValue *token = tv_parse_operand(parser, op);
    if (token && !is_token(token))
        tv_reject(parser->builder, start, "expected a token");
    return true;
}

static bool parse_dictionary(TvParser *parser, TvStatement *statement) {
    if (!tv_accept(&parser->scanner, "attributes") && tv_peek(&parser->scanner) != '{')
        return false;
    tv_parse_attribute_dictionary(parser, statement, false);
    return true;
}

/* The operands and attributes before the types. Some operations have no types, so an operand must come first
 * or after a comma: otherwise it is the result of the next one. */
static void parse_head(TvParser *parser, TvStatement *statement) {
    TvScanner *scanner = &parser->scanner;
    TvOp *op = statement->op;
    for (bool after_comma = false;; after_comma = tv_accept(scanner, ",")) {
        bool is_first = !op->operands.count && !op->attributes.text;
        if (tv_peek(scanner) == '%' && (is_first || after_comma))
            tv_parse_operand(parser, op);
        else if (statement->form->counts_results && op->operands.count && tv_accept(scanner, "["))
            parse_operands_until(parser, op, "]");
        else if (op->code == TV_OP_CALL && tv_accept(scanner, "("))
            parse_operands_until(parser, op, ")");
        else if (!parse_named_token(parser, op) && !tv_parse_inline_attribute(parser, statement) &&
                 !parse_dictionary(parser, statement)) {
            if (after_comma)
                tv_expected(scanner, "an operand");
            return;
        }
    }
}

/* The dialects leave out different operands' types, so a shorter list need only name types that occur. */
static void compare_types(TvParser *parser, const TvOp *op, const TvTypes *types, size_t offset) {
    bool is_complete = types->count == op->operands.count && op->code != TV_OP_ATOMIC_RED_VIEW_TKO;
    bool may_be_short = !tv_is_terminator(op->code) && types->count < TV_MAX_RANK + TV_MAX_FIELDS;
    if (types->count > op->operands.count || (!is_complete && !may_be_short)) {
        tv_reject(parser->builder, offset, "expected the types of %zu operands, found %zu",
                  op->operands.count, types->count);
        return;
    }
    for (size_t i = 0; i < types->count; i++) {
        bool is_found = types->items[i] == tv_operand(op, i)->type;
        for (size_t other = 0; !is_complete && other < op->operands.count; other++)
            is_found |= types->items[i] == tv_operand(op, other)->type;
        if (!is_found)
            tv_reject(parser->builder, offset, "expected the operand's type, %s, found %s",
                      tv_type_text(parser->builder->arena, tv_operand(op, i)->type),
                      tv_type_text(parser->builder->arena, types->items[i]));
    }
}

/* Where the result's type stands among the operands' in a syntax that has no arrow; or -1. */
static int result_position(const TvForm *form) {
    const char *result = form->syntax && !strstr(form->syntax, "->") ? strstr(form->syntax, "!result") : NULL;
    int position = 0;
    for (const char *at = form->syntax; result && at < result; at++)
        position += *at == '!';
    return result ? position : -1;
}

/* One type written stands for all the results of these. */
static size_t count_alike_results(const TvStatement *statement) {
    const TvOp *op = statement->op;
    if (op->code == TV_OP_GET_TENSOR_SHAPE || op->code == TV_OP_GET_INDEX_SPACE_SHAPE)
        return op->operands.count ? (size_t)tv_operand(op, 0)->type->rank : 0;
    return statement->form->results == 3 ? 3 : 1;
}

/* [: types] [-> types] */
static void parse_signature(TvParser *parser, TvStatement *statement) {
    TvScanner *scanner = &parser->scanner;
    TvArena *arena = parser->builder->arena;
    const TvOp *op = statement->op;
    bool has_types = tv_accept(scanner, ":");
    size_t start = tv_here(scanner);
    TvTypes types = has_types ? tv_parse_types(parser) : (TvTypes){0};
    int position = result_position(statement->form);
    if (position >= 0 && (size_t)position < types.count) {
        TV_PUSH(arena, statement->results, types.items[position]);
        types.count -= types.count == 1;
    } else if (tv_accept(scanner, "->")) {
        statement->results = tv_parse_types(parser);
    } else if (tv_op_effect(op->code) == TV_EFFECT_RELAY) {
        TV_PUSH(arena, statement->results, tv_token_type(parser->builder));
    } else if (statement->form->results > 0 || (!has_types && op->operands.count)) {
        tv_expected(scanner, !has_types      ? "`:` and a type"
                             : position >= 0 ? "`,` and the result's type"
                                             : "`->` and the result's type");
    }
    if (has_types)
        compare_types(parser, op, &types, start);
    if (statement->results.count == 1)
        while (statement->results.count < count_alike_results(statement))
            TV_PUSH(arena, statement->results, statement->results.items[0]);
}

/* , key = [%dynamic or constant, ..] */
static TvAxes parse_extents(TvParser *parser, TvOp *op, const char *key) {
    TvScanner *scanner = &parser->scanner;
    TvAxes numbers = {0};
    tv_expect(scanner, ",");
    tv_expect(scanner, key);
    tv_expect(scanner, "=");
    tv_expect(scanner, "[");
    for (size_t i = 0; tv_more(scanner, i, "]"); i++) {
        bool is_dynamic = tv_peek(scanner) == '%';
        if (is_dynamic)
            tv_parse_operand(parser, op);
        tv_add_number(scanner, &numbers,
                      is_dynamic ? TV_DYNAMIC : (int64_t)tv_scan_integer(scanner, 1, INT64_MAX));
    }
    return numbers;
}

static bool are_extents(const TvAxes *written, const int64_t *typed, int rank) {
    return typed && written->count == rank && !memcmp(written->items, typed, (size_t)rank * sizeof *typed);
}

/* %base, shape = [..], strides = [..] : [types ->] type */
static void parse_tensor_view(TvParser *parser, TvStatement *statement) {
    TvScanner *scanner = &parser->scanner;
    tv_parse_operand(parser, statement->op);
    TvAxes shape = parse_extents(parser, statement->op, "shape");
    TvAxes strides = parse_extents(parser, statement->op, "strides");
    parse_dictionary(parser, statement);
    tv_expect(scanner, ":");
    size_t start = tv_here(scanner);
    statement->results = tv_parse_types(parser);
    if (tv_accept(scanner, "->")) {
        compare_types(parser, statement->op, &statement->results, start);
        statement->results = tv_parse_types(parser);
    }
    TV_EACH (type, statement->results)
        if (!are_extents(&shape, (*type)->shape, (*type)->rank) ||
            !are_extents(&strides, (*type)->strides, (*type)->rank))
            tv_reject(parser->builder, start, "expected a tensor_view with the shape and strides given");
}

static void parse_custom(TvParser *parser, TvStatement *statement) {
    switch (statement->op->code) {
    case TV_OP_FOR: tv_parse_for(parser, statement); break;
    case TV_OP_LOOP: tv_parse_loop(parser, statement); break;
    case TV_OP_IF: tv_parse_if(parser, statement); break;
    case TV_OP_MAKE_TENSOR_VIEW: parse_tensor_view(parser, statement); break;
    default:
        parse_head(parser, statement);
        parse_signature(parser, statement);
        if (statement->form->regions) {
            TvValueNames arguments =
                tv_peek(&parser->scanner) == '(' ? tv_parse_arguments(parser) : (TvValueNames){0};
            tv_parse_region(parser, statement->op, &arguments);
        }
    }
    parse_dictionary(parser, statement);
}

/* (operands) [<{properties}>] [({..}, ..)] [{attributes}] : (types) -> types */
static void parse_generic(TvParser *parser, TvStatement *statement) {
    TvScanner *scanner = &parser->scanner;
    tv_expect(scanner, "(");
    parse_operands_until(parser, statement->op, ")");
    if (tv_accept(scanner, "<")) {
        tv_parse_attribute_dictionary(parser, statement, true);
        tv_expect(scanner, ">");
    }
    if (tv_accept(scanner, "("))
        for (size_t i = 0; tv_more(scanner, i, ")"); i++)
            tv_parse_region(parser, statement->op, &(TvValueNames){0});
    parse_dictionary(parser, statement);
    tv_expect(scanner, ":");
    size_t start = tv_here(scanner);
    TvTypes types = tv_parse_types(parser);
    compare_types(parser, statement->op, &types, start);
    tv_expect(scanner, "->");
    statement->results = tv_parse_types(parser);
}

/* A load without a mask may print its padding where the mask would be. Only on i1 do their types agree, and
 * there one repeated constant is taken for the padding: as a mask it would mean every lane or none. */
static bool is_padding(const TvOp *load) {
    const TvValue *value = tv_operand(load, 1);
    if (value->type->scalar != TV_I1 || tv_operand(load, 0)->type->scalar != TV_I1)
        return value->type->scalar != TV_I1;
    const TvOp *source = value->op;
    for (int steps = 0;
         steps < TV_MAX_RANK && source && (source->code == TV_OP_BROADCAST || source->code == TV_OP_RESHAPE);
         steps++)
        source = tv_operand(source, 0)->op;
    return source && source->code == TV_OP_CONSTANT && source->attributes.constant.count == 1;
}

static TvGroups infer_groups(const TvStatement *statement) {
    const TvOp *op = statement->op;
    const TvFields *fields = &statement->form->operands;
    TvGroups groups = {0};
    size_t spare = op->operands.count;
    for (size_t i = 0; i < fields->count; i++) {
        const TvField *field = &fields->items[i];
        if (field->is_optional)
            groups.sizes[i] =
                tv_span_is(field->name, "token") && spare && is_token(tv_operand(op, op->operands.count - 1));
        else
            groups.sizes[i] = !field->is_variadic;
        spare -= spare && groups.sizes[i];
    }
    bool lacks_mask = op->code == TV_OP_LOAD_PTR_TKO && spare == 1 && is_padding(op);
    for (size_t i = 0; i < fields->count; i++) {
        const TvField *field = &fields->items[i];
        if (field->is_variadic && op->code == TV_OP_MAKE_TENSOR_VIEW)
            groups.sizes[i] = op->results.count ? tv_group_size(op, field) : 0;
        else if (field->is_variadic)
            groups.sizes[i] = spare;
        else if (field->is_optional && !tv_span_is(field->name, "token"))
            groups.sizes[i] = spare && !(lacks_mask && tv_span_is(field->name, "mask"));
        else
            continue;
        spare -= groups.sizes[i] <= spare ? groups.sizes[i] : spare;
    }
    return groups;
}

static TvGroups stated_groups(const TvStatement *statement) {
    TvGroups groups = {0};
    for (int i = 0; i < statement->groups.count && i < TV_MAX_FIELDS; i++)
        groups.sizes[i] = (size_t)tv_min(statement->groups.items[i], TV_MAX_OPERANDS);
    return groups;
}

static void parse_literal(TvParser *parser, TvStatement *statement) {
    TvOp *op = statement->op;
    size_t resume = parser->scanner.at;
    parser->scanner.at = statement->literal;
    op->attributes.constant = op->code == TV_OP_CONSTANT
                                  ? tv_parse_constant(parser, statement->results.items[0])
                                  : tv_parse_identities(parser, &statement->results);
    parser->scanner.at = resume;
}

static void finish(TvParser *parser, TvStatement *statement) {
    TvOp *op = statement->op;
    if (parser->builder->failed)
        return;
    TV_EACH (type, statement->results)
        tv_add_result(parser->builder, op, *type);
    if (statement->literal && op->results.count)
        parse_literal(parser, statement);
    if (statement->has_axes && op->results.count)
        tv_expect_one_per_axis(parser->builder, op, statement->axes.count, tv_result(op, 0)->type);
    TvGroups groups = statement->has_groups ? stated_groups(statement) : infer_groups(statement);
    tv_end_op(parser->builder, op, &groups, statement->given);
}

/* %a, %b:2 = */
static TvValueNames parse_result_names(TvParser *parser) {
    TvScanner *scanner = &parser->scanner;
    TvValueNames names = {0};
    if (tv_peek(scanner) != '%')
        return names;
    while (tv_more(scanner, names.count, "=")) {
        TvValueName name = tv_parse_name(parser);
        if (tv_accept(scanner, ":"))
            name.count = (size_t)tv_scan_integer(scanner, 1, TV_MAX_VALUES);
        TV_PUSH(parser->builder->arena, names, name);
    }
    return names;
}

static void name_results(TvParser *parser, const TvOp *op, const TvValueNames *names) {
    size_t total = 0;
    TV_EACH (name, *names)
        total += name->count;
    if (total && total != op->results.count)
        tv_reject(parser->builder, op->offset, "expected names for %zu results, found %zu", op->results.count,
                  total);
    for (size_t i = 0, first = 0; i < names->count && !parser->builder->failed;
         first += names->items[i++].count)
        tv_define(parser, names->items[i], (TvValues){op->results.items + first, names->items[i].count, 0});
}

/* Two operations have had other names. */
static const TvForm *find_form(TvSubstring mnemonic) {
    if (tv_span_is(mnemonic, "print"))
        return tv_form(TV_OP_PRINT_TKO);
    return tv_span_is(mnemonic, "pow") ? tv_form(TV_OP_FPOWF) : tv_form_named(mnemonic);
}

/* It may be newer than this reader, or misspelt. */
static void give_up_on(TvBuilder *builder, size_t offset, TvSubstring mnemonic) {
    TvSpelling spelling = {.word = tv_copy_text(builder->arena, mnemonic.start, mnemonic.length)};
    for (TvOpcode code = 0; code < TV_OP_COUNT; code++)
        tv_consider_spelling(&spelling, tv_op_name(code));
    tv_give_up(builder, offset, "unknown operation `%s`%s", spelling.word,
               tv_spelling_hint(builder->arena, &spelling));
}

static const TvForm *parse_mnemonic(TvParser *parser, bool is_generic) {
    TvScanner *scanner = &parser->scanner;
    size_t start = tv_here(scanner);
    scanner->at += is_generic;
    TvSubstring mnemonic = tv_scan_dialect_word(scanner);
    if (!mnemonic.length)
        tv_expected(scanner, "an operation or `}`");
    if (is_generic)
        tv_expect(scanner, "\"");
    if (tv_accept(scanner, "<structural-op>"))
        tv_reject(parser->builder, start,
                  "cuTile Rust's text has <structural-op> in place of the operands of %.*s; give its "
                  "bytecode instead",
                  (int)mnemonic.length, mnemonic.start);
    const TvForm *form = find_form(mnemonic);
    if (!form)
        give_up_on(parser->builder, start, mnemonic);
    return form;
}

void tv_parse_op(TvParser *parser) {
    size_t start = tv_here(&parser->scanner);
    TvValueNames names = parse_result_names(parser);
    bool is_generic = tv_peek(&parser->scanner) == '"';
    TvStatement statement = {.form = parse_mnemonic(parser, is_generic)};
    if (!statement.form)
        return;
    statement.op = tv_begin_op(parser->builder, start, statement.form->code);
    (is_generic ? parse_generic : parse_custom)(parser, &statement);
    statement.op->source = tv_parse_location(parser);
    finish(parser, &statement);
    name_results(parser, statement.op, &names);
}
