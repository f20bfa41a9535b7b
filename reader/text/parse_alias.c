/* Aliases, and the source locations that are mostly written with them. */
#include <limits.h>
#include <string.h>

#include "reader/text/parser.h"

typedef struct {
    size_t offset;
    bool is_ambiguous; /* dumps were joined, and each has its own */
    bool has_location;
    TvLocation location;
} Alias;

void tv_descend(TvParser *parser) {
    if (++parser->depth > TV_MAX_NESTING)
        tv_reject(parser->builder, parser->scanner.at, "the dump is over the limit of %d levels of nesting",
                  TV_MAX_NESTING);
}

/* A name with a dot belongs to a dialect. */
static TvSubstring scan_alias_name(TvScanner *scanner) {
    size_t start = tv_here(scanner);
    TvSubstring name = tv_scan_name(scanner, tv_peek(scanner) == '!' ? '!' : '#');
    if (name.length && !memchr(name.start, '.', name.length) && name.start[name.length] != '<')
        return name;
    scanner->at = start;
    return (TvSubstring){0};
}

/* Leaves the scanner after the `=`. */
static TvSubstring scan_definition(TvScanner *scanner) {
    TvSubstring name = scan_alias_name(scanner);
    scanner->at += strspn(scanner->text + scanner->at, " \t");
    if (!name.length || scanner->text[scanner->at] != '=')
        return (TvSubstring){0};
    scanner->at++;
    return name;
}

bool tv_at_alias_definition(TvScanner *scanner) {
    TvScanner ahead = *scanner;
    return scan_definition(&ahead).length;
}

void tv_find_aliases(TvParser *parser, size_t start) {
    const char *text = parser->scanner.text;
    parser->aliases = (TvMap){.arena = parser->builder->arena};
    for (size_t at = start; text[at += strspn(text + at, " \t\n")]; at += strcspn(text + at, "\n")) {
        TvScanner line = {parser->builder, text, at};
        TvSubstring name = text[at] == '#' || text[at] == '!' ? scan_definition(&line) : (TvSubstring){0};
        if (!name.length)
            continue;
        void **place = tv_map_place(&parser->aliases, name.start, name.length);
        Alias alias = {.offset = line.at, .is_ambiguous = *place != NULL};
        *place = tv_duplicate(parser->builder->arena, &alias, 1, sizeof alias);
    }
}

static Alias *scan_alias(TvParser *parser) {
    size_t start = tv_here(&parser->scanner);
    TvSubstring name = scan_alias_name(&parser->scanner);
    Alias *alias = name.length ? tv_map_get(&parser->aliases, name.start, name.length) : NULL;
    if (name.length && !alias)
        tv_reject(parser->builder, start, "expected a line that defines %.*s" TV_CUT_OFF, (int)name.length,
                  name.start);
    return alias;
}

static size_t go_to(TvParser *parser, const Alias *alias) {
    size_t resume = parser->scanner.at;
    tv_descend(parser);
    parser->scanner.at = alias->offset;
    return resume;
}

size_t tv_enter_alias(TvParser *parser) {
    size_t start = tv_here(&parser->scanner);
    const Alias *alias = scan_alias(parser);
    if (!alias)
        return 0;
    if (alias->is_ambiguous)
        tv_reject(parser->builder, start, "expected an alias that is defined once");
    size_t resume = go_to(parser, alias);
    TvScanner end = parser->scanner;
    tv_peek(&end);
    tv_skip_until(&end, "\n");
    tv_spend(parser->builder, start, &parser->alias_bytes, end.at - alias->offset, TV_MAX_DUMP_BYTES,
             "bytes of expanded aliases");
    return resume;
}

void tv_leave_alias(TvParser *parser, size_t resume) {
    if (!resume)
        return;
    parser->depth--;
    parser->scanner.at = resume;
}

static TvLocation parse_place(TvParser *parser);

static TvLocation parse_place_until(TvParser *parser, const char *close) {
    TvLocation location = parse_place(parser);
    tv_expect(&parser->scanner, close);
    return location;
}

/* "file":line:column, perhaps with an end; or a name, perhaps with a place in parentheses. */
static TvLocation parse_named_place(TvParser *parser) {
    TvScanner *scanner = &parser->scanner;
    TvLocation location = {.file = tv_scan_string(scanner)};
    if (tv_accept(scanner, "("))
        return parse_place_until(parser, ")");
    if (!tv_accept(scanner, ":"))
        return (TvLocation){0};
    location.line = (int)(tv_scan_integer(scanner, 0, UINT_MAX) & INT_MAX);
    if (tv_accept(scanner, ":"))
        location.column = (int)(tv_scan_integer(scanner, 0, UINT_MAX) & INT_MAX);
    if (tv_accept(scanner, "to")) {
        if (tv_peek(scanner) != ':')
            tv_scan_size(scanner);
        tv_expect(scanner, ":");
        tv_scan_size(scanner);
    }
    return location;
}

/* The first of them that says anything. */
static TvLocation parse_fused_places(TvParser *parser) {
    TvLocation first = {0};
    tv_skip_until(&parser->scanner, "[");
    tv_expect(&parser->scanner, "[");
    for (size_t i = 0; tv_more(&parser->scanner, i, "]"); i++) {
        TvLocation location = parse_place(parser);
        first = first.file ? first : location;
    }
    return first;
}

static TvLocation parse_aliased_place(TvParser *parser, Alias *alias) {
    if (!alias->has_location && !alias->is_ambiguous) {
        size_t resume = go_to(parser, alias);
        alias->location = parse_place(parser);
        alias->has_location = true;
        tv_leave_alias(parser, resume);
    }
    return alias->location;
}

static TvLocation parse_place(TvParser *parser) {
    TvScanner *scanner = &parser->scanner;
    TvLocation location = {0};
    Alias *alias = scan_alias(parser);
    tv_descend(parser);
    if (alias) {
        location = parse_aliased_place(parser, alias);
    } else if (tv_peek(scanner) == '"') {
        location = parse_named_place(parser);
    } else if (tv_accept(scanner, "#cuda_tile.di_loc<")) {
        location = parse_place_until(parser, "in");
        tv_skip_until(scanner, ">");
        tv_expect(scanner, ">");
    } else if (tv_accept(scanner, "callsite")) {
        tv_expect(scanner, "(");
        TvLocation callee = parse_place_until(parser, "at");
        TvLocation caller = parse_place_until(parser, ")");
        location = tv_inlined_location(parser->builder, scanner->at, callee, caller);
    } else if (tv_accept(scanner, "fused")) {
        location = parse_fused_places(parser);
    } else if (tv_span_is(tv_peek_word(scanner), "loc")) {
        location = tv_parse_location(parser);
    } else if (!tv_accept(scanner, "unknown")) {
        tv_expected(scanner, "a location");
    }
    parser->depth--;
    return location;
}

TvLocation tv_parse_location(TvParser *parser) {
    size_t start = parser->scanner.at;
    if (tv_accept(&parser->scanner, "loc") && tv_accept(&parser->scanner, "("))
        return parse_place_until(parser, ")");
    parser->scanner.at = start;
    return (TvLocation){0};
}
