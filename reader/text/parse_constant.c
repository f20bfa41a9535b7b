/* The elements of constants in text. */
#include <stdlib.h>
#include <string.h>

#include "model/real.h"
#include "reader/text/parser.h"

static uint64_t parse_bits(TvScanner *scanner, TvScalar scalar, bool may_be_negative) {
    TvInt limit = tv_power_of_two(tv_dump_bits(scalar));
    return tv_from_dump_bits(scalar,
                             (uint64_t)tv_scan_integer(scanner, may_be_negative ? -limit / 2 : 0, limit - 1));
}

/* A float in hexadecimal is its bits. So is a narrow float of cuTile Rust that has no point. */
static uint64_t parse_element(TvParser *parser, TvScalar scalar, bool is_identity) {
    TvScanner *scanner = &parser->scanner;
    if (scalar == TV_I1 && tv_peek_word(scanner).length)
        return (uint64_t)tv_scan_choice(scanner, (const char *const[]){"false", "true", NULL});
    if (tv_scalar_is_integer(scalar))
        return parse_bits(scanner, scalar, true);
    const char *start = scanner->text + tv_here(scanner);
    bool is_raw_byte = parser->builder->module->dialect == TV_DIALECT_RUST_TEXT && !is_identity &&
                       tv_scalar_bits(scalar) <= 8 && start[strspn(start, "-0123456789")] != '.';
    if (is_raw_byte || !strncmp(start + (*start == '-'), "0x", 2))
        return parse_bits(scanner, scalar, false);
    char *end;
    double value = strtod(start, &end);
    if (end == start)
        tv_expected(scanner, "a number");
    scanner->at += (size_t)(end - start);
    return tv_encode_real(scalar, value, TV_ROUND_NEAREST_EVEN);
}

uint64_t tv_parse_element(TvParser *parser, TvScalar scalar) {
    return parse_element(parser, scalar, false);
}

static void parse_lanes(TvParser *parser, const TvType *type, int axis, uint64_t *bits, size_t count);

static void parse_list(TvParser *parser, const TvType *type, int axis, uint64_t *bits, size_t count) {
    size_t size = (size_t)type->shape[axis];
    for (size_t i = 0; i < size && !parser->builder->failed; i++) {
        if (i && !tv_accept(&parser->scanner, ","))
            tv_expected(&parser->scanner,
                        tv_format(parser->builder->arena, "%zu elements on axis %d", size, axis));
        parse_lanes(parser, type, axis + 1, bits + i * (count / size), count / size);
    }
}

/* A list for each axis from this one on, or one element for them all. */
static void parse_lanes(TvParser *parser, const TvType *type, int axis, uint64_t *bits, size_t count) {
    if (axis < type->rank && tv_accept(&parser->scanner, "[")) {
        parse_list(parser, type, axis, bits, count);
        tv_expect(&parser->scanner, "]");
        return;
    }
    uint64_t element = parse_element(parser, type->scalar, false);
    for (size_t i = 0; i < count; i++)
        bits[i] = element;
}

/* "0x..", which MLIR prints for more than a hundred elements. */
static TvConstant parse_hexadecimal(TvParser *parser, const TvType *type) {
    size_t start = tv_here(&parser->scanner);
    const char *digits = tv_scan_string(&parser->scanner);
    size_t length = strlen(digits) / 2;
    bool is_well_formed = !strncmp(digits, "0x", 2) && !digits[2 * length];
    uint8_t *bytes = TV_NEW_ARRAY(parser->builder->arena, uint8_t, length);
    for (size_t i = 1; i < length; i++) {
        int high = tv_hex_digit(digits[2 * i]);
        int low = tv_hex_digit(digits[2 * i + 1]);
        is_well_formed &= high >= 0 && low >= 0;
        bytes[i - 1] = (uint8_t)(high * 16 + low);
    }
    if (!is_well_formed) {
        tv_reject(parser->builder, start, "expected \"0x\" and pairs of hexadecimal digits");
        return (TvConstant){0};
    }
    size_t lanes = (size_t)tv_type_lanes(type);
    if (type->scalar != TV_I1 || length - 1 != lanes)
        return tv_unpack_constant(parser->builder, start, type, bytes, length - 1);
    TvType as_bytes = *type; /* newer MLIR gives each i1 a byte */
    as_bytes.scalar = TV_I8;
    for (size_t i = 0; i < lanes; i++)
        bytes[i] = bytes[i] != 0;
    return tv_unpack_constant(parser->builder, start, &as_bytes, bytes, lanes);
}

/* cuTile Rust writes a single axis without its brackets. */
static TvConstant parse_elements(TvParser *parser, const TvType *type) {
    TvScanner *scanner = &parser->scanner;
    if (tv_peek(scanner) == '"')
        return parse_hexadecimal(parser, type);
    TvScanner ahead = *scanner;
    tv_skip_until(&ahead, ",>");
    bool is_bare_list = tv_peek(&ahead) == ',' && type->rank == 1;
    size_t count = is_bare_list || tv_peek(scanner) == '[' ? (size_t)tv_type_lanes(type) : 1;
    if (!tv_spend_on_constant(parser->builder, scanner->at, type, count))
        return (TvConstant){0};
    uint64_t *bits = TV_NEW_ARRAY(parser->builder->arena, uint64_t, count);
    (is_bare_list ? parse_list : parse_lanes)(parser, type, 0, bits, count);
    return tv_shorten_constant((TvConstant){bits, count});
}

TvConstant tv_parse_constant(TvParser *parser, const TvType *type) {
    TvScanner *scanner = &parser->scanner;
    if (!tv_spend_on_constant(parser->builder, tv_here(scanner), type, 0))
        return (TvConstant){0};
    size_t resume = tv_enter_alias(parser);
    bool is_generic = tv_accept(scanner, "dense");
    tv_expect(scanner, "<");
    size_t start = tv_here(scanner);
    if (!is_generic) {
        if (tv_parse_scalar(parser) != type->scalar)
            tv_reject(parser->builder, start, "expected the tile's element type, %s",
                      tv_scalar_name(type->scalar));
        tv_expect(scanner, ":");
    }
    TvConstant constant = parse_elements(parser, type);
    tv_expect(scanner, ">");
    tv_leave_alias(parser, resume);
    return constant;
}

size_t tv_skip_constant(TvParser *parser) {
    TvScanner *scanner = &parser->scanner;
    size_t start = tv_here(scanner);
    if (tv_scan_name(scanner, '#').length)
        return start;
    tv_accept(scanner, "dense");
    tv_expect(scanner, "<");
    tv_skip_until(scanner, ">");
    tv_expect(scanner, ">");
    return start;
}

TvConstant tv_parse_identities(TvParser *parser, const TvTypes *types) {
    TvScanner *scanner = &parser->scanner;
    uint64_t *bits = TV_NEW_ARRAY(parser->builder->arena, uint64_t, types->count);
    tv_expect(scanner, "[");
    for (size_t i = 0; i < types->count && !parser->builder->failed; i++) {
        TvScalar scalar = types->items[i]->scalar;
        if (i && !tv_accept(scanner, ","))
            tv_expected(scanner, "an identity for each result");
        size_t start = tv_here(scanner);
        bits[i] = parse_element(parser, scalar, true);
        if (tv_accept(scanner, ":") && tv_parse_scalar(parser) != scalar)
            tv_reject(parser->builder, start, "expected an identity of type %s", tv_scalar_name(scalar));
    }
    tv_expect(scanner, "]");
    return (TvConstant){bits, types->count};
}
