/* Types in text. */
#include <string.h>
#include <strings.h>

#include "reader/text/parser.h"

/* cuTile Rust writes the names in lower case, and NVIDIA one of them with `fnv` for its `f`. */
static TvScalar find_scalar(TvSubstring word) {
    if (tv_span_is(word, "fnv8E5M3FNU"))
        return TV_F8E5M3FNU;
    TvScalar scalar = 0;
    while (scalar < TV_SCALAR_COUNT && (strlen(tv_scalar_name(scalar)) != word.length ||
                                        strncasecmp(tv_scalar_name(scalar), word.start, word.length)))
        scalar++;
    return scalar;
}

TvScalar tv_parse_scalar(TvParser *parser) {
    TvScalar scalar = find_scalar(tv_peek_word(&parser->scanner));
    if (scalar == TV_SCALAR_COUNT) {
        tv_expected(&parser->scanner, "an element type such as i32 or f16");
        return TV_I1;
    }
    tv_scan_word(&parser->scanner);
    return scalar;
}

static TvPointerAttribute parse_pointer_attribute(TvParser *parser) {
    return TV_POINTER_NONE + tv_parse_enumeration(parser, TV_POINTER_WORDS);
}

/* element: scalar | ptr<scalar [, attribute]> */
static void parse_element(TvParser *parser, TvType *type) {
    TvScanner *scanner = &parser->scanner;
    size_t resume = tv_enter_alias(parser);
    if (resume) {
        parse_element(parser, type);
        tv_leave_alias(parser, resume);
        return;
    }
    tv_accept(scanner, "!");
    type->is_pointer = tv_accept(scanner, "ptr") || tv_accept(scanner, "cuda_tile.ptr");
    if (type->is_pointer)
        tv_expect(scanner, "<");
    type->scalar = tv_parse_scalar(parser);
    if (type->is_pointer && tv_accept(scanner, ","))
        type->pointer_attribute = parse_pointer_attribute(parser);
    if (type->is_pointer)
        tv_expect(scanner, ">");
}

static bool accept_times(TvScanner *scanner) {
    bool is_there = tv_peek(scanner) == 'x';
    scanner->at += is_there;
    return is_there;
}

/* shaped: (size `x`)* element. cuTile Rust leaves an `x` before the element of a view with no axes. */
static void parse_shaped(TvParser *parser, TvTypeDraft *draft) {
    TvScanner *scanner = &parser->scanner;
    accept_times(scanner);
    for (char next; (next = tv_peek(scanner)) == '?' || (next >= '0' && next <= '9');) {
        tv_add_number(scanner, &draft->shape, tv_scan_size(scanner));
        if (!accept_times(scanner))
            tv_expected(scanner, "`x` and an element type");
    }
    parse_element(parser, &draft->type);
}

static TvAxes parse_sizes(TvScanner *scanner) {
    TvAxes numbers = {0};
    tv_expect(scanner, "[");
    for (size_t i = 0; tv_more(scanner, i, "]"); i++)
        tv_add_number(scanner, &numbers, tv_scan_size(scanner));
    return numbers;
}

static bool accept_key(TvScanner *scanner, const char *key) {
    if (!tv_accept(scanner, key))
        return false;
    tv_expect(scanner, "=");
    return true;
}

static void parse_tensor_view(TvParser *parser, TvTypeDraft *draft) {
    TvScanner *scanner = &parser->scanner;
    size_t start = tv_here(scanner);
    parse_shaped(parser, draft);
    if (draft->type.is_pointer)
        tv_reject(parser->builder, start, "expected a tensor_view of numbers, not of pointers");
    while (tv_accept(scanner, ","))
        if (accept_key(scanner, "strides"))
            draft->strides = parse_sizes(scanner);
        else
            draft->type.pointer_attribute = parse_pointer_attribute(parser);
}

/* The dialects put the parts after the tile in different orders. */
static void parse_tile_view(TvParser *parser, TvTypeDraft *draft) {
    TvScanner *scanner = &parser->scanner;
    TvType *type = &draft->type;
    tv_expect(scanner, "tile");
    tv_expect(scanner, "=");
    tv_expect(scanner, "(");
    if (tv_peek(scanner) != ')')
        do
            tv_add_number(scanner, &draft->shape, tv_scan_size(scanner));
        while (accept_times(scanner));
    tv_expect(scanner, ")");
    type->sparse_dim = type->kind == TV_TYPE_GATHER_VIEW ? -1 : 0;
    while (tv_accept(scanner, ",")) {
        if (accept_key(scanner, "padding_value")) {
            type->padding = TV_PAD_ZERO + tv_parse_enumeration(parser, TV_PADDING_WORDS);
        } else if (type->kind == TV_TYPE_STRIDED_VIEW && accept_key(scanner, "traversal_strides")) {
            draft->strides = parse_sizes(scanner);
        } else if (type->kind == TV_TYPE_GATHER_VIEW && accept_key(scanner, "sparse_dim")) {
            type->sparse_dim = (int)tv_scan_integer(scanner, 0, TV_MAX_RANK);
        } else if (type->kind != TV_TYPE_GATHER_VIEW && accept_key(scanner, "dim_map")) {
            draft->dim_map = parse_sizes(scanner);
            draft->has_dim_map = true;
        } else if (!type->tensor) {
            type->tensor = tv_parse_type(parser);
        } else {
            tv_expected(scanner, "a part of the view's type");
        }
    }
}

static void parse_spelt_type(TvParser *parser, TvTypeDraft *draft) {
    /* In the order of TvTypeKind. */
    static const char *const KINDS[] = {
        "tile", "token", "tensor_view", "partition_view", "strided_view", "gather_scatter_view", NULL};
    TvScanner *scanner = &parser->scanner;
    size_t start = tv_here(scanner);
    tv_accept(scanner, "!");
    TvSubstring word = tv_scan_dialect_word(scanner);
    int kind = tv_find_word(KINDS, word);
    if (kind < 0) {
        scanner->at = start;
        if (tv_span_is(word, "ptr")) /* bare only as a parameter of a test function; it counts as a tile */
            parse_element(parser, &draft->type);
        else
            tv_expected(scanner, "a type");
        return;
    }
    draft->type.kind = (TvTypeKind)kind;
    if (kind == TV_TYPE_TOKEN)
        return;
    tv_expect(scanner, "<");
    if (kind == TV_TYPE_TILE)
        parse_shaped(parser, draft);
    else if (kind == TV_TYPE_TENSOR_VIEW)
        parse_tensor_view(parser, draft);
    else
        parse_tile_view(parser, draft);
    tv_expect(scanner, ">");
}

const TvType *tv_parse_type(TvParser *parser) {
    size_t start = tv_here(&parser->scanner);
    size_t resume = tv_enter_alias(parser);
    if (resume) {
        const TvType *type = tv_parse_type(parser);
        tv_leave_alias(parser, resume);
        return type;
    }
    TvTypeDraft draft = {.type.kind = TV_TYPE_TILE};
    tv_descend(parser);
    parse_spelt_type(parser, &draft);
    parser->depth--;
    return tv_intern_type(parser->builder, start, &draft);
}

TvTypes tv_parse_types(TvParser *parser) {
    TvTypes types = {0};
    if (tv_accept(&parser->scanner, "("))
        while (tv_more(&parser->scanner, types.count, ")"))
            TV_PUSH(parser->builder->arena, types, tv_parse_type(parser));
    else
        do
            TV_PUSH(parser->builder->arena, types, tv_parse_type(parser));
        while (tv_accept(&parser->scanner, ","));
    return types;
}
