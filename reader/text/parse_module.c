/* Modules, functions and globals in text, and the log that may stand around them. */
#include <string.h>

#include "reader/print.h"
#include "reader/text/parser.h"

typedef enum { MODULE, ENTRY, TEST_FUNCTION, GLOBAL, LIBRARY_ITEM, NO_ITEM } ItemKind;

/* What the attributes of any of them can say. */
typedef struct {
    const char *name;
    TvHints hints;
    TvGlobal global;
    size_t literal;
} ModuleItem;

static void parse_item(TvParser *parser);

static void parse_item_attribute(TvParser *parser, ModuleItem *item, const char *stops) {
    static const char *const VISIBILITIES[] = {"public", "private", NULL};
    TvScanner *scanner = &parser->scanner;
    TvSubstring key;
    bool has_value = tv_parse_key(parser, &key);
    if (tv_span_is(key, "sym_name")) {
        item->name = tv_scan_string(scanner);
    } else if (tv_span_is(key, "optimization_hints")) {
        item->hints = tv_parse_hints(parser);
    } else if (tv_span_is(key, "alignment")) {
        item->global.alignment = tv_parse_number(parser, INT64_MAX);
    } else if (tv_span_is(key, "constant") && !has_value) {
        item->global.is_constant = true;
    } else if (tv_span_is(key, "symbol_visibility")) {
        item->global.is_private = tv_parse_enumeration(parser, VISIBILITIES);
    } else if (tv_span_is(key, "value")) {
        item->literal = tv_skip_constant(parser);
        tv_expect(scanner, ":");
        item->global.type = tv_parse_type(parser);
    } else if (tv_span_is(key, "di_name") ||
               (tv_span_is(key, "producer") && tv_accept(scanner, "\"" TV_RUST_TEXT_PRODUCER "\""))) {
        parser->builder->module->dialect = TV_DIALECT_RUST_TEXT;
        if (tv_peek(scanner) == '"')
            tv_scan_string(scanner);
    } else if (has_value) {
        tv_peek(scanner);
        tv_skip_until(scanner, stops);
    }
}

static void parse_item_dictionary(TvParser *parser, ModuleItem *item) {
    tv_expect(&parser->scanner, "{");
    for (size_t i = 0; tv_more(&parser->scanner, i, "}"); i++)
        parse_item_attribute(parser, item, ",}");
}

static void parse_module_body(TvParser *parser) {
    tv_end_module(parser->builder);
    tv_descend(parser);
    tv_expect(&parser->scanner, "{");
    if (tv_scan_name(&parser->scanner, '^').length)
        tv_expect(&parser->scanner, ":");
    while (!tv_accept(&parser->scanner, "}") && !parser->builder->failed)
        parse_item(parser);
    parser->depth--;
    tv_end_module(parser->builder);
}

static void parse_function_body(TvParser *parser, const TvValueNames *parameters) {
    TvScanner *scanner = &parser->scanner;
    size_t start = tv_here(scanner);
    tv_parse_block(parser, parameters);
    if (!parser->builder->gave_up)
        return;
    tv_recover(parser->builder, start);
    scanner->at = start + 1;
    tv_skip_until(scanner, "}");
    tv_expect(scanner, "}");
}

/* () [<{properties}>] [({..})] [{attributes}] : () -> () */
static void parse_generic(TvParser *parser, ItemKind kind, ModuleItem *item) {
    TvScanner *scanner = &parser->scanner;
    tv_expect(scanner, "(");
    tv_expect(scanner, ")");
    if (tv_accept(scanner, "<")) {
        parse_item_dictionary(parser, item);
        tv_expect(scanner, ">");
    }
    if (kind != GLOBAL) {
        tv_expect(scanner, "(");
        if (kind == MODULE)
            parse_module_body(parser);
        else
            parse_function_body(parser, &(TvValueNames){0});
        tv_expect(scanner, ")");
    }
    if (tv_peek(scanner) == '{')
        parse_item_dictionary(parser, item);
    tv_expect(scanner, ":");
    tv_parse_types(parser);
    tv_expect(scanner, "->");
    tv_parse_types(parser);
}

/* [@name] [attributes {..}] {..} */
static void parse_module(TvParser *parser, ModuleItem *item) {
    if (tv_peek(&parser->scanner) == '@')
        item->name = tv_scan_symbol(&parser->scanner);
    if (tv_accept(&parser->scanner, "attributes"))
        parse_item_dictionary(parser, item);
    parse_module_body(parser);
}

/* NVIDIA's printer names parameters %arg0 and so on; cuTile Rust's only numbers them. */
static bool looks_like_rust(const TvValueNames *parameters) {
    TvSubstring first = parameters->count ? parameters->items[0].name : (TvSubstring){0};
    return first.length > 1 && first.start[1] >= '0' && first.start[1] <= '9';
}

/* @name(parameters) [-> types] [key = value ..] [attributes {..}] {..} */
static void parse_function(TvParser *parser, ItemKind kind, ModuleItem *item) {
    TvScanner *scanner = &parser->scanner;
    item->name = tv_scan_symbol(scanner);
    TvValueNames parameters = tv_parse_arguments(parser);
    if (looks_like_rust(&parameters))
        parser->builder->module->dialect = TV_DIALECT_RUST_TEXT;
    size_t start = tv_here(scanner);
    if (tv_accept(scanner, "->") && tv_parse_types(parser).count && kind == ENTRY)
        tv_reject(parser->builder, start, "expected an entry to have no results");
    while (tv_peek_word(scanner).length)
        if (tv_accept(scanner, "attributes"))
            parse_item_dictionary(parser, item);
        else
            parse_item_attribute(parser, item, " \t\n");
    parse_function_body(parser, &parameters);
    if (parser->depth && tv_peek(scanner) == '{') /* outside a module it may be a line of the log */
        parse_item_dictionary(parser, item);
}

/* [public | private] [constant] @name [alignment = n] [{..}] <value> : type. cuTile Rust leaves out the
 * value. */
static void parse_global(TvParser *parser, ModuleItem *item) {
    TvScanner *scanner = &parser->scanner;
    item->global.is_private = !tv_accept(scanner, "public") && tv_accept(scanner, "private");
    item->global.is_constant = tv_accept(scanner, "constant");
    item->name = tv_scan_symbol(scanner);
    bool has_alignment = tv_accept(scanner, "alignment");
    if (has_alignment) {
        tv_expect(scanner, "=");
        item->global.alignment = (int64_t)tv_scan_integer(scanner, 0, INT64_MAX);
    }
    if (tv_peek(scanner) == '{')
        parse_item_dictionary(parser, item);
    if (has_alignment && !item->global.is_constant && tv_peek(scanner) == ':')
        parser->builder->module->dialect = TV_DIALECT_RUST_TEXT;
    else
        item->literal = tv_skip_constant(parser);
    tv_expect(scanner, ":");
    item->global.type = tv_parse_type(parser);
}

static void add_global(TvParser *parser, size_t offset, ModuleItem *item) {
    static const uint64_t ZERO = 0;
    TvGlobal *global = &item->global;
    if (!item->name || !global->type) {
        tv_reject(parser->builder, offset, "expected a global to have a name and a value");
        return;
    }
    size_t resume = parser->scanner.at;
    parser->scanner.at = item->literal;
    global->name = item->name;
    global->initial = item->literal ? tv_parse_constant(parser, global->type) : (TvConstant){&ZERO, 1};
    parser->scanner.at = resume;
    if (tv_spend_on_constant(parser->builder, offset, global->type, 0))
        tv_add_global(parser->builder, offset, *global);
}

static ItemKind scan_item_kind(TvScanner *scanner, bool *is_generic) {
    static const char *const KINDS[] = {"module", "entry", "testing$func", "global", NULL};
    *is_generic = tv_accept(scanner, "\"");
    TvSubstring word = tv_scan_dialect_word(scanner);
    int kind = tv_span_is(word, "builtin.module") ? MODULE : tv_find_word(KINDS, word);
    if (*is_generic && !tv_accept(scanner, "\""))
        return NO_ITEM;
    if (tv_span_is(word, "preview$func") || tv_span_is(word, "preview$extern_impl"))
        return LIBRARY_ITEM;
    return kind < 0 ? NO_ITEM : (ItemKind)kind;
}

static void parse_item(TvParser *parser) {
    TvScanner *scanner = &parser->scanner;
    TvBuilder *builder = parser->builder;
    size_t start = tv_here(scanner);
    bool is_generic;
    ItemKind kind = scan_item_kind(scanner, &is_generic);
    if (kind == NO_ITEM) {
        scanner->at = start;
        tv_expected(scanner, "`entry`, `global` or `}`");
        return;
    }
    ModuleItem item = {0};
    TvFunction *function = kind == ENTRY || kind == TEST_FUNCTION ? tv_begin_function(builder, start) : NULL;
    if (kind == LIBRARY_ITEM) /* reached only through calls, whose effect is unknown anyway */
        tv_skip_until(scanner, "\n");
    else if (is_generic)
        parse_generic(parser, kind, &item);
    else if (kind == MODULE)
        parse_module(parser, &item);
    else if (kind == GLOBAL)
        parse_global(parser, &item);
    else
        parse_function(parser, kind, &item);
    size_t end = scanner->at - 1;
    TvLocation source = tv_parse_location(parser);
    if (kind == GLOBAL)
        add_global(parser, start, &item);
    if (kind == MODULE && !builder->module->name)
        builder->module->name = item.name;
    if (function) {
        function->name = item.name;
        function->is_entry = kind == ENTRY;
        function->hints = item.hints;
        function->source = source;
        tv_end_function(builder, end);
    }
}

static bool span_contains(TvSubstring span, const char *text) {
    size_t length = strlen(text);
    for (size_t at = 0; at + length <= span.length; at++)
        if (span.start[at] == *text && !memcmp(span.start + at, text, length))
            return true;
    return false;
}

/* A log may say "module loaded", so the word alone is not enough. */
static bool at_item(const TvScanner *scanner) {
    TvScanner ahead = *scanner;
    bool is_generic;
    ItemKind kind = scan_item_kind(&ahead, &is_generic);
    if (kind == GLOBAL && !tv_accept(&ahead, "public"))
        tv_accept(&ahead, "private");
    if (kind == GLOBAL)
        tv_accept(&ahead, "constant");
    char next = tv_peek(&ahead);
    if (kind == NO_ITEM || is_generic)
        return kind != NO_ITEM && next == '(';
    return next == '@' || !next || (kind == MODULE && (next == '{' || tv_accept(&ahead, "attributes")));
}

/* A line that could be part of a dump is never skipped: that might lose a kernel. */
static void skip_log_line(TvScanner *scanner) {
    static const char STAGE[] = "=== CUTILE DUMP: ";
    const char *start = scanner->text + scanner->at;
    TvSubstring line = {start, strcspn(start, "\n")};
    if (!strncmp(start, STAGE, strlen(STAGE)) && strncmp(start + strlen(STAGE), "ir ", 3)) {
        const char *end = strstr(start, "\n=== END ");
        if (!end)
            tv_reject(scanner->builder, scanner->at,
                      "expected this stage to have its `=== END` line" TV_CUT_OFF);
        scanner->at += end ? (size_t)(end - start) : 0;
    } else if (span_contains(line, "entry @") || span_contains(line, "tile<") ||
               span_contains(line, "_tko ") || span_contains(line, "cuda_tile.entry") ||
               !strncmp(start, "cuda_tile.", strlen("cuda_tile."))) {
        tv_expected(scanner, "`cuda_tile.module` or `entry` at the start of the line");
    } else {
        scanner->at += line.length;
    }
}

/* Returns whether it held a module or part of one. */
static bool parse_case(TvParser *parser) {
    TvScanner *scanner = &parser->scanner;
    bool has_items = false;
    tv_find_aliases(parser, scanner->at);
    while (tv_peek(scanner))
        if (tv_at_alias_definition(scanner)) {
            tv_skip_until(scanner, "\n");
        } else if (at_item(scanner)) {
            parse_item(parser);
            has_items = true;
        } else {
            skip_log_line(scanner);
        }
    tv_end_module(parser->builder);
    return has_items;
}

/* A line `// -----` starts a case with names and aliases of its own. */
void tv_read_text(TvBuilder *builder, char *text) {
    builder->text = text;
    builder->module->dialect = TV_DIALECT_NVIDIA_TEXT;
    TvParser parser = {.scanner = {builder, text, 0}, .builder = builder, .values.arena = builder->arena};
    bool has_items = false;
    for (char *start = text; start && !builder->failed;) {
        char *end = *start ? strstr(start + 1, "\n// -----\n") : NULL;
        if (end)
            end[1] = '\0';
        parser.scanner.at = (size_t)(start - text);
        has_items |= parse_case(&parser);
        if (end)
            end[1] = '/';
        start = end;
    }
    if (!has_items)
        tv_reject(builder, 0, "expected Tile IR, but found no `cuda_tile.module` or `entry`");
}
