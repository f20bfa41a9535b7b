#include "reader/triton/syntax.h"

#include <ctype.h>
#include <string.h>

static TvTtirRegion parse_region(TvParser *parser, TvTtirBlock first);

/* An operation ends with its line. */
static bool at_line_end(const TvScanner *scanner) {
    TvScanner ahead = *scanner;
    return !tv_peek(&ahead) || memchr(scanner->text + scanner->at, '\n', ahead.at - scanner->at);
}

static void skip_bracketed(TvScanner *scanner, const char *open, const char *close) {
    tv_expect(scanner, open);
    tv_skip_until(scanner, close);
    tv_expect(scanner, close);
}

static bool accept_scalar(TvScanner *scanner, TvScalar *scalar) {
    for (*scalar = 0; *scalar < TV_SCALAR_COUNT; ++*scalar)
        if (*scalar != TV_I4 && *scalar != TV_TF32 && *scalar != TV_F4E2M1FN &&
            tv_accept(scanner, tv_scalar_name(*scalar)))
            return true;
    return false;
}

/* (size `x`)* (scalar | !tt.ptr<scalar [, 1]>). False for an element of any other kind. */
static bool accept_shaped(TvScanner *scanner, TvTypeDraft *draft) {
    while (isdigit((unsigned char)tv_peek(scanner))) {
        tv_add_number(scanner, &draft->shape, tv_scan_size(scanner));
        if (tv_peek(scanner) != 'x')
            tv_expected(scanner, "`x` and an element type");
        scanner->at += tv_peek(scanner) == 'x';
    }
    draft->type.is_pointer = tv_accept(scanner, "!tt.ptr<");
    if (!accept_scalar(scanner, &draft->type.scalar))
        return false;
    return !draft->type.is_pointer ||
           ((!tv_accept(scanner, ",") || tv_accept(scanner, "1")) && tv_accept(scanner, ">"));
}

static bool accept_tensor(TvScanner *scanner, TvTypeDraft *draft) {
    if (!tv_accept(scanner, "tensor"))
        return accept_shaped(scanner, draft);
    return tv_accept(scanner, "<") && accept_shaped(scanner, draft) && tv_accept(scanner, ">");
}

/* A descriptor's block has the signedness that TMA wants: `ui8`, `si32`. */
static bool accept_block(TvScanner *scanner, TvTypeDraft *draft, bool *is_unsigned) {
    bool is_wrapped = tv_accept(scanner, "tensor") && tv_accept(scanner, "<");
    if (!accept_shaped(scanner, draft)) {
        char sign = tv_peek(scanner);
        *is_unsigned = sign == 'u';
        scanner->at += sign == 'u' || sign == 's';
        if (!accept_scalar(scanner, &draft->type.scalar))
            return false;
    }
    return (!is_wrapped || tv_accept(scanner, ">")) && tv_accept(scanner, ">") && draft->shape.count &&
           !draft->type.is_pointer;
}

static TvTtirType parse_type(TvParser *parser) {
    TvScanner *scanner = &parser->scanner;
    size_t start = tv_here(scanner);
    TvTypeDraft draft = {0};
    TvTtirType type = {.is_descriptor = tv_accept(scanner, "!tt.tensordesc<") || tv_accept(scanner, "<")};
    if (!(type.is_descriptor ? accept_block(scanner, &draft, &type.is_unsigned)
                             : accept_tensor(scanner, &draft))) {
        scanner->at = start;
        draft = (TvTypeDraft){.type = {.scalar = TV_I8, .is_pointer = tv_accept(scanner, "!")}};
        if (!tv_scan_word(scanner).length)
            tv_expected(scanner, "a type");
        if (scanner->text[scanner->at] == '<')
            skip_bracketed(scanner, "<", ">");
        type = (TvTtirType){
            .unsupported = tv_copy_text(parser->builder->arena, scanner->text + start, scanner->at - start)};
    }
    type.tile = tv_intern_type(parser->builder, start, &draft);
    return type;
}

static TvTtirName parse_name(TvScanner *scanner, char mark, size_t otherwise) {
    TvTtirName name = {tv_scan_name(scanner, '%'), otherwise};
    if (!name.name.length)
        tv_expected(scanner, "a value such as %0");
    const char *next = scanner->text + scanner->at;
    if (*next == mark && isdigit((unsigned char)next[1])) {
        scanner->at++;
        name.number = (size_t)tv_scan_integer(scanner, otherwise, TV_MAX_VALUES);
    }
    return name;
}

static void parse_dictionary(TvParser *parser, TvTtirAttributes *attributes) {
    TvScanner *scanner = &parser->scanner;
    tv_expect(scanner, "{");
    for (size_t i = 0; tv_more(scanner, i, "}"); i++) {
        TvTtirAttribute attribute = {0};
        if (tv_parse_key(parser, &attribute.key)) {
            attribute.value = tv_here(scanner);
            tv_skip_until(scanner, ",}");
        }
        TV_PUSH(parser->builder->arena, *attributes, attribute);
    }
}

/* (%name: type [{attributes}] [loc], ..) */
static void parse_arguments(TvParser *parser, TvTtirBlock *block) {
    TvScanner *scanner = &parser->scanner;
    TvArena *arena = parser->builder->arena;
    tv_expect(scanner, "(");
    while (tv_more(scanner, block->arguments.count, ")")) {
        TV_PUSH(arena, block->arguments, parse_name(scanner, '#', 1));
        tv_expect(scanner, ":");
        TV_PUSH(arena, block->types, parse_type(parser));
        TvTtirAttributes attributes = {0};
        if (tv_peek(scanner) == '{')
            parse_dictionary(parser, &attributes);
        int64_t divisor = 1;
        TV_EACH (attribute, attributes)
            if (attribute->value && tv_span_is(attribute->key, "tt.divisibility"))
                divisor = (int64_t)tv_scan_integer(
                    &(TvScanner){parser->builder, scanner->text, attribute->value}, 0, INT64_MAX);
        TV_PUSH(arena, block->divisors, divisor);
        tv_parse_location(parser);
    }
}

/* A bare word, `word<..>`, or `word = value`. */
static void parse_word(TvParser *parser, TvTtirOp *op) {
    TvScanner *scanner = &parser->scanner;
    TvTtirAttribute attribute = {.key = tv_scan_word(scanner)};
    if (scanner->text[scanner->at] == '<') {
        attribute.value = scanner->at + 1;
        skip_bracketed(scanner, "<", ">");
    } else if (!at_line_end(scanner) && tv_accept(scanner, "=")) {
        attribute.value = tv_here(scanner);
        tv_skip_until(scanner, "\n ,:");
    }
    TV_PUSH(parser->builder->arena, op->attributes, attribute);
}

static void parse_braces(TvParser *parser, TvTtirOp *op) {
    TvScanner inside = parser->scanner;
    inside.at++;
    if (at_line_end(&inside))
        TV_PUSH(parser->builder->arena, op->regions, parse_region(parser, (TvTtirBlock){0}));
    else
        parse_dictionary(parser, &op->attributes);
}

/* What is known of an operation's line so far. */
typedef struct {
    bool wants_type;
    int depth; /* of brackets */
} Line;

static void parse_mark(TvScanner *scanner, TvTtirOp *op, Line *line) {
    char mark = tv_peek(scanner);
    if (tv_accept(scanner, "->")) {
        op->first_result_type = op->types.count;
        line->wants_type = true;
    } else if (strchr("([<)]>,:*", mark) && (line->depth || !strchr(")]>", mark))) {
        scanner->at++;
        line->depth += (strchr("([<", mark) != NULL) - (strchr(")]>", mark) != NULL);
        line->wants_type |= mark == ':';
    } else {
        tv_expected(scanner, "an operand, an attribute or a type");
    }
}

static void parse_part(TvParser *parser, TvTtirOp *op, Line *line) {
    TvScanner *scanner = &parser->scanner;
    TvArena *arena = parser->builder->arena;
    char next = tv_peek(scanner);
    TvSubstring word = tv_peek_word(scanner);
    if (next == '%') {
        TvTtirName name = parse_name(scanner, '#', 0);
        bool is_bound = !at_line_end(scanner) && tv_accept(scanner, "=");
        TvTtirNames *names = is_bound ? &op->bound : &op->operands;
        TV_PUSH(arena, *names, (TvTtirName){name.name, is_bound ? 1 : name.number});
        line->wants_type = false;
    } else if (next == '^') {
        TV_PUSH(arena, op->successors, (TvTtirSuccessor){tv_scan_name(scanner, '^'), op->operands.count});
        if (!op->successors.items[op->successors.count - 1].label.length)
            tv_expected(scanner, "a label such as ^bb1");
    } else if (next == '"' || next == '@') {
        op->text = next == '"' ? tv_scan_string(scanner) : tv_scan_symbol(scanner);
    } else if (next == '{') {
        parse_braces(parser, op);
        line->wants_type = false;
    } else if (tv_span_is(word, "loc")) {
        op->source = tv_parse_location(parser);
        if (!at_line_end(scanner) && tv_peek(scanner) != '}')
            tv_expected(scanner, "the line to end after its location");
    } else if (line->wants_type && tv_accept(scanner, "to")) {
        op->first_result_type = op->types.count;
    } else if (line->wants_type && next == '<' && !op->types.count) { /* a pointer, without its `!tt.ptr` */
        skip_bracketed(scanner, "<", ">");
        TV_PUSH(arena, op->types, (TvTtirType){.tile = tv_token_type(parser->builder)});
    } else if (line->wants_type && (word.length || next == '!' || next == '<')) {
        TV_PUSH(arena, op->types, parse_type(parser));
    } else if (isdigit((unsigned char)next) || tv_span_is(word, "dense") ||
               (next == '-' && scanner->text[scanner->at + 1] != '>') ||
               (word.length && tv_span_is(op->name, "arith.constant"))) {
        op->literal = scanner->at++;
        tv_skip_until(scanner, "\n ,:");
    } else if (word.length) {
        parse_word(parser, op);
    } else {
        parse_mark(scanner, op, line);
    }
}

static TvTtirOp *parse_op(TvParser *parser) {
    TvScanner *scanner = &parser->scanner;
    TvBuilder *builder = parser->builder;
    TvTtirOp *op = TV_NEW(builder->arena, TvTtirOp);
    op->offset = tv_here(scanner);
    tv_spend(builder, op->offset, &builder->ops, 1, TV_MAX_OPS, "operations");
    if (tv_peek(scanner) == '%')
        while (tv_more(scanner, op->results.count, "="))
            TV_PUSH(builder->arena, op->results, parse_name(scanner, ':', 1));
    bool is_generic = tv_accept(scanner, "\"");
    op->name = tv_peek_word(scanner);
    if (!memchr(op->name.start, '.', op->name.length))
        tv_expected(scanner, "an operation or `}`");
    tv_scan_word(scanner);
    op->spelling = tv_copy_text(builder->arena, op->name.start, op->name.length);
    if (is_generic)
        tv_expect(scanner, "\"");
    Line line = {0};
    for (size_t parts = 0; !at_line_end(scanner) && tv_peek(scanner) != '}';)
        if (tv_spend(builder, scanner->at, &parts, 1, TV_MAX_OPS, "parts of one operation"))
            parse_part(parser, op, &line);
    if (line.depth)
        tv_reject(builder, op->offset, "expected brackets that match");
    return op;
}

static TvTtirRegion parse_region(TvParser *parser, TvTtirBlock first) {
    TvScanner *scanner = &parser->scanner;
    TvArena *arena = parser->builder->arena;
    TvTtirRegion region = {0};
    TvTtirBlock block = first;
    tv_descend(parser);
    tv_expect(scanner, "{");
    while (!tv_accept(scanner, "}") && !parser->builder->failed) {
        TvSubstring label = tv_scan_name(scanner, '^');
        if (!label.length) {
            TV_PUSH(arena, block.ops, parse_op(parser));
            continue;
        }
        if (block.ops.count || block.label.length || block.arguments.count)
            TV_PUSH(arena, region, block);
        block = (TvTtirBlock){.label = label};
        if (tv_peek(scanner) == '(')
            parse_arguments(parser, &block);
        tv_expect(scanner, ":");
    }
    TV_PUSH(arena, region, block);
    parser->depth--;
    return region;
}

/* tt.func [public | private] @name(arguments) [-> types] [attributes {..}] {..} */
static TvTtirFunction parse_function(TvParser *parser) {
    TvScanner *scanner = &parser->scanner;
    TvTtirFunction function = {.offset = tv_here(scanner)};
    tv_expect(scanner, "tt.func");
    function.is_public = tv_accept(scanner, "public") || !tv_accept(scanner, "private");
    function.name = tv_scan_symbol(scanner);
    TvTtirBlock first = {0};
    parse_arguments(parser, &first);
    if (tv_accept(scanner, "->")) {
        bool is_list = tv_accept(scanner, "(");
        while (is_list ? tv_more(scanner, function.results.count, ")") : !function.results.count)
            TV_PUSH(parser->builder->arena, function.results, parse_type(parser));
    }
    if (tv_accept(scanner, "attributes"))
        skip_bracketed(scanner, "{", "}");
    function.body = parse_region(parser, first);
    function.source = tv_parse_location(parser);
    return function;
}

static bool accept_module(TvScanner *scanner) {
    TvScanner ahead = *scanner;
    if (!tv_accept(&ahead, "module") && !tv_accept(&ahead, "builtin.module"))
        return false;
    tv_scan_name(&ahead, '@');
    if (tv_accept(&ahead, "attributes"))
        skip_bracketed(&ahead, "{", "}");
    if (!tv_accept(&ahead, "{"))
        return false;
    *scanner = ahead;
    return true;
}

/* A line that could be part of a kernel is never skipped: that might lose one. */
static void skip_log_line(TvScanner *scanner) {
    size_t length = strcspn(scanner->text + scanner->at, "\n");
    const char *line = tv_copy_text(scanner->builder->arena, scanner->text + scanner->at, length);
    if (strstr(line, "tt.func ") || strstr(line, "\"tt.func\"") || strstr(line, "!tt.ptr<") ||
        !strncmp(line, "tt.", strlen("tt.")))
        tv_expected(scanner, "`module` or `tt.func` at the start of the line");
    scanner->at += length;
}

bool tv_parse_ttir_module(TvParser *parser, TvTtirModule *module) {
    TvScanner *scanner = &parser->scanner;
    TvArena *arena = parser->builder->arena;
    *module = (TvTtirModule){0};
    while (tv_peek(scanner)) {
        if (tv_at_alias_definition(scanner)) {
            tv_skip_until(scanner, "\n");
        } else if (tv_span_is(tv_peek_word(scanner), "tt.func")) {
            while (tv_span_is(tv_peek_word(scanner), "tt.func"))
                TV_PUSH(arena, *module, parse_function(parser));
            return !parser->builder->failed;
        } else if (accept_module(scanner)) {
            while (!tv_accept(scanner, "}") && !parser->builder->failed)
                TV_PUSH(arena, *module, parse_function(parser));
            tv_parse_location(parser);
            return !parser->builder->failed;
        } else {
            skip_log_line(scanner);
        }
    }
    return false;
}
