/* Attributes in text: among an operation's operands, or in a dictionary. */
#include <string.h>

#include "reader/text/parser.h"

static const char *const BOOLEANS[] = {"false", "true", NULL};

int64_t tv_parse_number(TvParser *parser, int64_t most) {
    TvScanner *scanner = &parser->scanner;
    int64_t value = (int64_t)tv_scan_integer(scanner, 0, most);
    TvScanner ahead = *scanner;
    if (tv_accept(&ahead, ":") && (tv_accept(&ahead, "i32") || tv_accept(&ahead, "i64")))
        *scanner = ahead;
    return value;
}

/* word | <word> | #cuda_tile.kind<word> | #cuda_tile<kind word> | its number, in cuTile Rust's text */
int tv_parse_enumeration(TvParser *parser, TvEnumWords words) {
    TvScanner *scanner = &parser->scanner;
    size_t resume = tv_enter_alias(parser);
    bool kind_is_inside = tv_span_is(tv_scan_name(scanner, '#'), "#cuda_tile");
    bool is_bracketed = tv_accept(scanner, "<");
    if (kind_is_inside)
        tv_scan_word(scanner);
    int count = 0;
    while (words[count])
        count++;
    char next = tv_peek(scanner);
    int choice =
        next >= '0' && next <= '9' ? (int)tv_parse_number(parser, count - 1) : tv_scan_choice(scanner, words);
    if (is_bracketed)
        tv_expect(scanner, ">");
    tv_leave_alias(parser, resume);
    return choice;
}

/* [1, 0] | array<i32: 1, 0> */
static TvAxes parse_numbers(TvParser *parser) {
    TvScanner *scanner = &parser->scanner;
    TvAxes numbers = {0};
    bool is_generic = tv_accept(scanner, "array");
    tv_expect(scanner, is_generic ? "<" : "[");
    if (is_generic) {
        tv_parse_scalar(parser);
        tv_accept(scanner, ":");
    }
    for (size_t i = 0; tv_more(scanner, i, is_generic ? ">" : "]"); i++)
        tv_add_number(scanner, &numbers,
                      tv_peek_word(scanner).length ? tv_scan_choice(scanner, BOOLEANS)
                                                   : tv_parse_number(parser, INT64_MAX));
    return numbers;
}

static const int64_t *parse_axes(TvParser *parser, TvStatement *statement) {
    statement->axes = parse_numbers(parser);
    statement->has_axes = true;
    return tv_duplicate(parser->builder->arena, statement->axes.items, (size_t)statement->axes.count,
                        sizeof(int64_t));
}

static bool parse_bound(TvScanner *scanner, int64_t *bound) {
    if (tv_accept(scanner, "?"))
        return false;
    *bound = (int64_t)tv_scan_integer(scanner, INT64_MIN, INT64_MAX);
    return true;
}

static TvPredicate parse_predicate(TvParser *parser, TvStatement *statement) {
    static const char *const KINDS[] = {"bounded", "div_by", "same_elements", NULL}; /* as TvPredicateKind */
    TvScanner *scanner = &parser->scanner;
    size_t resume = tv_enter_alias(parser);
    size_t start = tv_here(scanner);
    tv_accept(scanner, "#");
    TvSubstring word = tv_scan_dialect_word(scanner);
    int kind = tv_find_word(KINDS, word);
    if (kind < 0 && word.length && tv_peek(scanner) == '<')
        tv_give_up(parser->builder, start, "unknown predicate `%.*s`", (int)word.length, word.start);
    else if (kind < 0)
        tv_reject(parser->builder, start, "expected `bounded`, `div_by` or `same_elements`");
    TvPredicate predicate = {.kind = kind < 0 ? TV_ASSUME_BOUNDED : (TvPredicateKind)kind};
    tv_expect(scanner, "<");
    if (predicate.kind == TV_ASSUME_BOUNDED) {
        predicate.has_lower = parse_bound(scanner, &predicate.lower);
        tv_expect(scanner, ",");
        predicate.has_upper = parse_bound(scanner, &predicate.upper);
    } else if (predicate.kind == TV_ASSUME_SAME_ELEMENTS) {
        predicate.groups = parse_axes(parser, statement);
    } else {
        predicate.divisor = (int64_t)tv_scan_integer(scanner, 0, INT64_MAX);
        if (tv_accept(scanner, ",")) {
            tv_expect(scanner, "every");
            predicate.every = (int64_t)tv_scan_integer(scanner, 0, INT64_MAX);
            tv_expect(scanner, "along");
            predicate.along = (int)tv_scan_integer(scanner, 0, TV_MAX_RANK - 1);
        }
    }
    tv_expect(scanner, ">");
    tv_leave_alias(parser, resume);
    return predicate;
}

bool tv_parse_key(TvParser *parser, TvSubstring *key) {
    TvScanner *scanner = &parser->scanner;
    *key = tv_scan_word(scanner);
    if (!key->length && tv_peek(scanner) != '"')
        tv_expected(scanner, "the name of an attribute");
    if (!key->length) {
        key->start = tv_scan_string(scanner);
        key->length = strlen(key->start);
    }
    return tv_accept(scanner, "=");
}

static const char *parse_hint_key(TvParser *parser) {
    TvSubstring key;
    if (!tv_parse_key(parser, &key))
        tv_expected(&parser->scanner, "`=`");
    return tv_copy_text(parser->builder->arena, key.start, key.length);
}

static void parse_architecture_hints(TvParser *parser, TvHints *hints) {
    TvScanner *scanner = &parser->scanner;
    const char *architecture = parse_hint_key(parser);
    size_t earlier = hints->count;
    tv_expect(scanner, "{");
    for (size_t i = 0; tv_more(scanner, i, "}"); i++) {
        TvHint hint = {architecture, parse_hint_key(parser), 0, false};
        hint.value = tv_find_word(BOOLEANS, tv_peek_word(scanner));
        hint.is_flag = hint.value >= 0;
        char next = tv_peek(scanner);
        bool is_number = next == '-' || (next >= '0' && next <= '9');
        if (is_number)
            hint.value = (int32_t)tv_scan_integer(scanner, INT64_MIN, INT64_MAX);
        if (is_number || hint.is_flag)
            TV_PUSH(parser->builder->arena, *hints, hint);
        tv_skip_until(scanner, ",}");
    }
    if (hints->count == earlier)
        TV_PUSH(parser->builder->arena, *hints, (TvHint){.architecture = architecture});
}

TvHints tv_parse_hints(TvParser *parser) {
    TvHints hints = {0};
    size_t resume = tv_enter_alias(parser);
    tv_scan_name(&parser->scanner, '#');
    tv_expect(&parser->scanner, "<");
    for (size_t i = 0; tv_more(&parser->scanner, i, ">"); i++)
        parse_architecture_hints(parser, &hints);
    tv_leave_alias(parser, resume);
    return tv_sort_hints(hints);
}

/* Returns what stands between the brackets. */
static TvSubstring skip_list(TvScanner *scanner) {
    tv_expect(scanner, "[");
    size_t start = scanner->at;
    tv_skip_until(scanner, "]");
    TvSubstring inside = {scanner->text + start, scanner->at - start};
    tv_expect(scanner, "]");
    return inside;
}

static const char *parse_const_args(TvParser *parser) {
    bool is_bracketed = tv_accept(&parser->scanner, "<");
    TvSubstring inside = skip_list(&parser->scanner);
    if (is_bracketed)
        tv_expect(&parser->scanner, ">");
    return inside.length ? tv_copy_text(parser->builder->arena, inside.start, inside.length) : NULL;
}

static uint32_t parse_inbounds(TvParser *parser) {
    TvAxes flags = parse_numbers(parser);
    return tv_numbers_as_bits(&flags);
}

/* cuTile Rust has its own words for these. */
static bool accept_short_overflow(TvScanner *scanner, TvAttributes *to) {
    static const char *const WORDS[] = {"nsw", "nuw", "nw", NULL};
    if (tv_find_word(WORDS, tv_peek_word(scanner)) < 0)
        return false;
    to->overflow = TV_NO_SIGNED_WRAP + tv_scan_choice(scanner, WORDS);
    return true;
}

static void parse_value(TvParser *parser, TvStatement *statement, const TvAttribute *attribute) {
    TvScanner *scanner = &parser->scanner;
    TvAttributes *to = &statement->op->attributes;
    switch (attribute->kind) {
    case TV_ATTRIBUTE_WORD:
    case TV_ATTRIBUTE_CHOICE:
        if (strcmp(attribute->name, "overflow") || !accept_short_overflow(scanner, to))
            attribute->set(to, tv_parse_enumeration(parser, attribute->words));
        break;
    case TV_ATTRIBUTE_UNIT:
    case TV_ATTRIBUTE_BOOLEAN:
        attribute->set(to, tv_accept(scanner, "unit") || tv_parse_enumeration(parser, BOOLEANS));
        break;
    case TV_ATTRIBUTE_NUMBER: attribute->set(to, tv_parse_number(parser, attribute->largest)); break;
    case TV_ATTRIBUTE_STRING: to->text = tv_scan_string(scanner); break;
    case TV_ATTRIBUTE_SYMBOL: to->text = tv_scan_symbol(scanner); break;
    case TV_ATTRIBUTE_PREDICATE: to->predicate = parse_predicate(parser, statement); break;
    case TV_ATTRIBUTE_PERMUTATION: to->permutation = parse_axes(parser, statement); break;
    case TV_ATTRIBUTE_INBOUNDS: to->inbounds = parse_inbounds(parser); break;
    case TV_ATTRIBUTE_HINTS: to->hints = tv_parse_hints(parser); break;
    case TV_ATTRIBUTE_CONST_ARGS: to->const_args = parse_const_args(parser); break;
    case TV_ATTRIBUTE_IGNORED: skip_list(scanner); break;
    case TV_ATTRIBUTE_CONSTANT: statement->literal = tv_skip_constant(parser); break;
    case TV_ATTRIBUTE_IDENTITIES:
        statement->literal = tv_here(scanner);
        skip_list(scanner);
        break;
    }
}

/* Whether the attribute comes next with no name before it. */
static bool starts_unnamed(const TvAttribute *attribute, char next, TvSubstring word) {
    switch (attribute->kind) {
    case TV_ATTRIBUTE_WORD: return tv_find_word(attribute->words, word) >= 0;
    case TV_ATTRIBUTE_STRING: return next == '"';
    case TV_ATTRIBUTE_SYMBOL: return next == '@';
    case TV_ATTRIBUTE_CONSTANT: return next == '<' || next == '#' || tv_span_is(word, "dense");
    case TV_ATTRIBUTE_CONST_ARGS: return next == '<';
    case TV_ATTRIBUTE_PERMUTATION: return next == '[';
    case TV_ATTRIBUTE_PREDICATE: return next == '#' || word.length;
    default: return false;
    }
}

bool tv_parse_inline_attribute(TvParser *parser, TvStatement *statement) {
    TvScanner *scanner = &parser->scanner;
    const TvFields *fields = &statement->form->attributes;
    char next = tv_peek(scanner);
    TvSubstring word = tv_peek_word(scanner);
    for (size_t i = 0; i < fields->count; i++) {
        const TvAttribute *attribute = fields->items[i].attribute;
        if (statement->given >> i & 1)
            continue;
        bool is_unnamed = starts_unnamed(attribute, next, word);
        if (!is_unnamed && !tv_accept(scanner, attribute->name))
            continue;
        statement->given |= 1U << i;
        if (attribute->kind == TV_ATTRIBUTE_UNIT) {
            attribute->set(&statement->op->attributes, true);
            return true;
        }
        tv_accept(scanner, "=");
        parse_value(parser, statement, attribute);
        return true;
    }
    return false;
}

/* MLIR lets any operation carry attributes that mean nothing to it, but never as properties. On an access
 * even that is too much to take on trust, unless a dot says that the name belongs to another dialect. */
static bool may_ignore(const TvOp *op, TvSubstring key, bool is_property) {
    return memchr(key.start, '.', key.length) || (!is_property && !tv_op_is_access(op));
}

/* NULL for a name that means nothing to this operation: divi alone has `rounding` for `rounding_mode`. */
static const TvField *find_keyed_field(const TvForm *form, TvSubstring key) {
    const TvAttribute *attribute = tv_find_attribute(key);
    if (!attribute || (form->code == TV_OP_DIVI && tv_span_is(key, "rounding_mode")))
        return NULL;
    return tv_find_field(&form->attributes, (TvSubstring){attribute->name, strlen(attribute->name)});
}

static void parse_entry(TvParser *parser, TvStatement *statement, bool is_property) {
    TvScanner *scanner = &parser->scanner;
    size_t start = tv_here(scanner);
    TvSubstring key;
    bool has_value = tv_parse_key(parser, &key);
    const TvField *field = find_keyed_field(statement->form, key);
    const TvAttribute *attribute = field ? field->attribute : NULL;
    unsigned bit = field ? 1U << (field - statement->form->attributes.items) : 0;
    if (field && statement->given & bit)
        tv_reject(parser->builder, start, "expected its %s only once", attribute->name);
    if (field && (has_value || attribute->kind == TV_ATTRIBUTE_UNIT)) {
        statement->given |= bit;
        if (has_value)
            parse_value(parser, statement, attribute);
        else
            attribute->set(&statement->op->attributes, true);
        if (tv_peek(scanner) == ':')
            tv_skip_until(scanner, ",}");
    } else if (tv_span_is(key, "operandSegmentSizes") || tv_span_is(key, "operand_segment_sizes")) {
        statement->groups = parse_numbers(parser);
        statement->has_groups = true;
    } else if (!field && may_ignore(statement->op, key, is_property)) {
        tv_skip_until(scanner, ",}");
    } else {
        tv_give_up(parser->builder, start, "%s has an unknown attribute `%.*s`",
                   tv_op_name(statement->op->code), (int)key.length, key.start);
    }
}

void tv_parse_attribute_dictionary(TvParser *parser, TvStatement *statement, bool are_properties) {
    tv_expect(&parser->scanner, "{");
    for (size_t i = 0; tv_more(&parser->scanner, i, "}"); i++)
        parse_entry(parser, statement, are_properties);
}
