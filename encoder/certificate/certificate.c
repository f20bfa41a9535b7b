#include "encoder/certificate/certificate.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "encoder/certificate/names.h"

enum { MAX_DEPTH = 5000, MAX_BITS = 118, MAX_INDEX = 1 << 24, QUOTED_LENGTH = 70 };

/* After a complaint there are no more words, and what is read is harmless but meaningless. */
typedef struct {
    TvCertificate *certificate;
    TvArena *arena;
    const char *line, *rest, *complaint;
} LineReader;

static void expect(LineReader *reader, bool holds, const char *complaint) {
    if (holds || reader->complaint)
        return;
    reader->complaint = complaint;
    reader->rest = "";
}

static const char *next_word(LineReader *reader) {
    const size_t length = strcspn(reader->rest, " ");
    const char *word = tv_copy_text(reader->arena, reader->rest, length);
    reader->rest += length + (reader->rest[length] == ' ');
    expect(reader, length > 0, "a word is missing");
    return word;
}

static bool takes(LineReader *reader, const char *word) {
    const bool is_next =
        strcspn(reader->rest, " ") == strlen(word) && !strncmp(reader->rest, word, strlen(word));
    if (is_next)
        next_word(reader);
    return is_next;
}

static int next_name(LineReader *reader, TvWordList list) {
    int value = 0;
    expect(reader, tv_value_of_word(list, next_word(reader), &value), "this release does not know a word");
    return value;
}

static TvInt number_in(LineReader *reader, const char *word, TvRange range) {
    const char *digit = word + (*word == '-');
    TvInt size = 0;
    expect(reader, *digit, "expected a number");
    for (; isdigit((unsigned char)*digit) && size <= TV_INFINITY; digit++)
        size = 10 * size + (*digit - '0');
    const TvInt value = *word == '-' ? -size : size;
    expect(reader, !*digit || size > TV_INFINITY, "expected a number");
    expect(reader, tv_range_within(tv_point(value), range), "a number is out of range");
    return reader->complaint ? range.low : value;
}

static TvInt next_number(LineReader *reader) {
    return number_in(reader, next_word(reader), (TvRange){1 - TV_INFINITY, TV_INFINITY - 1});
}

static size_t next_index(LineReader *reader) {
    return (size_t)number_in(reader, next_word(reader), (TvRange){0, MAX_INDEX});
}

static bool is_formula(const TvSavedTerm *term) {
    return term->kind >= TV_TERM_NOT_NEGATIVE;
}

static const TvSavedTerm *saved_number(LineReader *reader, TvInt value) {
    return tv_duplicate(reader->arena, &(TvSavedTerm){TV_TERM_SUM, .constant = value}, 1,
                        sizeof(TvSavedTerm));
}

static const TvSavedTerm *next_term(LineReader *reader) {
    if (*reader->rest != 't')
        return saved_number(reader, next_number(reader));
    const TvSavedTerms terms = reader->certificate->terms;
    const size_t number = (size_t)number_in(reader, next_word(reader) + 1, TV_NATURALS);
    expect(reader, number < terms.count, "a term is not defined above");
    return reader->complaint ? saved_number(reader, 0) : terms.items[number];
}

/* "%20" is a space. */
static const char *next_key(LineReader *reader) {
    const char *word = next_word(reader);
    char *key = tv_allocate(reader->arena, strlen(word) + 1, 1);
    for (size_t length = 0; *word; length++) {
        const bool is_escape =
            *word == '%' && isxdigit((unsigned char)word[1]) && isxdigit((unsigned char)word[2]);
        key[length] = (char)(is_escape ? strtol((char[]){word[1], word[2], '\0'}, NULL, 16) : *word);
        word += is_escape ? 3 : 1;
    }
    return key;
}

static void read_symbol(LineReader *reader) {
    TvSavedSymbol *symbol = TV_NEW(reader->arena, TvSavedSymbol);
    symbol->line = reader->line;
    symbol->key = next_key(reader);
    symbol->role = (TvRole)next_name(reader, TV_WORDS_ROLE);
    symbol->arity = next_index(reader);
    symbol->range.low = takes(reader, "-inf") ? -TV_INFINITY : next_number(reader);
    symbol->range.high = takes(reader, "inf") ? TV_INFINITY : next_number(reader);
    expect(reader, symbol->range.low < symbol->range.high, "a symbol needs two values at least");
    TV_PUSH(reader->arena, reader->certificate->symbols, symbol);
}

static void read_application(LineReader *reader, TvSavedTerm *term) {
    const char *name = next_word(reader);
    const size_t number = (size_t)number_in(reader, name + (*name == 's'), TV_NATURALS);
    expect(reader, number < reader->certificate->symbols.count, "a symbol is not defined above");
    term->symbol = reader->complaint ? NULL : reader->certificate->symbols.items[number];
    if (term->symbol && !term->symbol->arity && takes(reader, "side"))
        term->side = (int)number_in(reader, next_word(reader), (TvRange){-MAX_INDEX, MAX_INDEX});
}

static bool has_arity(const TvSavedTerm *term) {
    const size_t count = term->arguments.count;
    switch (term->kind) {
    case TV_TERM_SUM: return count <= TV_MAX_MONOMIALS;
    case TV_TERM_PRODUCT: return 2 <= count && count <= TV_MAX_DEGREE;
    case TV_TERM_SYMBOL: return term->symbol && count == term->symbol->arity;
    case TV_TERM_DIVIDE:
    case TV_TERM_MODULO:
    case TV_TERM_MINIMUM:
    case TV_TERM_BIT_AND: return count == 2;
    case TV_TERM_CHOICE: return count == 3;
    case TV_TERM_WRAP:
    case TV_TERM_NOT_NEGATIVE:
    case TV_TERM_ZERO:
    case TV_TERM_NOT_ZERO: return count == 1;
    case TV_TERM_AND:
    case TV_TERM_OR: return true;
    }
    return false;
}

static bool fits_next(const TvSavedTerm *term, const TvSavedTerm *argument) {
    if (term->kind >= TV_TERM_AND || (term->kind == TV_TERM_CHOICE && !term->arguments.count))
        return is_formula(argument);
    /* A sum is of products and atoms, and a product of atoms. */
    return !is_formula(argument) && (term->kind > TV_TERM_PRODUCT || argument->kind > term->kind);
}

static void read_term(LineReader *reader) {
    TvSavedTerm *term = TV_NEW(reader->arena, TvSavedTerm);
    term->kind = (TvTermKind)next_name(reader, TV_WORDS_TERM);
    if (term->kind == TV_TERM_SUM)
        term->constant = next_number(reader);
    if (term->kind == TV_TERM_SYMBOL)
        read_application(reader, term);
    if (term->kind == TV_TERM_WRAP || term->kind == TV_TERM_BIT_AND)
        term->bits = (int)number_in(reader, next_word(reader), (TvRange){1, MAX_BITS});
    term->is_expected = term->kind == TV_TERM_CHOICE && takes(reader, "expected");
    while (*reader->rest) {
        if (term->kind == TV_TERM_SUM)
            TV_PUSH(reader->arena, term->coefficients, next_number(reader));
        const TvSavedTerm *argument = next_term(reader);
        expect(reader, fits_next(term, argument), "an argument is of the wrong sort");
        TV_PUSH(reader->arena, term->arguments, argument);
        term->depth = (int)tv_max(term->depth, argument->depth + 1);
    }
    expect(reader, has_arity(term), "the number of arguments is wrong");
    expect(reader, term->depth <= MAX_DEPTH, "the term is nested too deeply");
    TV_PUSH(reader->arena, reader->certificate->terms, term);
}

static void read_answer(LineReader *reader, TvSavedSection *section) {
    TvAddress address = {.kind = (uint64_t)next_name(reader, TV_WORDS_HINT)};
    const char *digest = next_word(reader);
    expect(reader, strlen(digest) == 16 && strspn(digest, "0123456789abcdef") == 16, "expected an address");
    address.digest = strtoull(digest, NULL, 16);
    TvSavedAnswer *answer = TV_NEW(reader->arena, TvSavedAnswer);
    answer->line = reader->line;
    for (bool wants_rule = address.kind == TV_HINT_STEP; wants_rule;) {
        const int rule = next_name(reader, TV_WORDS_RULE);
        TV_PUSH(reader->arena, answer->terms, saved_number(reader, rule));
        wants_rule = rule == TV_BY_IMPLICATION;
    }
    while (*reader->rest)
        TV_PUSH(reader->arena, answer->terms, next_term(reader));
    void **place = tv_map_place(&section->filed, &address, sizeof address);
    expect(reader, !*place, "this request has an answer already");
    *place = answer;
    TV_PUSH(reader->arena, section->answers, answer);
}

static TvSavedSection *new_section(LineReader *reader, TvSectionKind kind) {
    TvSavedSection *section = TV_NEW(reader->arena, TvSavedSection);
    *section = (TvSavedSection){reader->line, kind, next_index(reader), .filed.arena = reader->arena};
    TV_PUSH(reader->arena, reader->certificate->sections, section);
    return section;
}

static void read_split(LineReader *reader) {
    if (takes(reader, "unconfirmed")) {
        new_section(reader, TV_SECTION_UNCONFIRMED);
    } else if (takes(reader, "disjunction")) {
        TvSavedSection *section = new_section(reader, TV_SECTION_DISJUNCTION);
        section->clause = next_index(reader);
        section->separates = takes(reader, "separates");
    } else {
        expect(reader, takes(reader, "values"), "expected a kind of split");
        TvSavedSection *section = new_section(reader, TV_SECTION_VALUES);
        section->quantity.kind = (TvExprKind)next_name(reader, TV_WORDS_QUANTITY);
        section->quantity.param = next_index(reader);
        section->quantity.axis = (int)next_index(reader);
        while (*reader->rest)
            TV_PUSH(reader->arena, section->values, next_number(reader));
    }
}

static void read_in_section(LineReader *reader, TvSavedSection *section) {
    if (takes(reader, "launch")) {
        section->has_launch = true;
        section->launch = next_index(reader);
        section->keeps_contents = takes(reader, "with-contents");
    } else if (takes(reader, "with-annotations")) {
        section->uses_annotations = true;
    } else if (takes(reader, "overwritten")) {
        TV_PUSH(reader->arena, section->overwritten, next_index(reader));
    } else if (takes(reader, "without")) {
        TvPremise *premise = TV_NEW(reader->arena, TvPremise);
        premise->kind = (TvPremiseKind)next_name(reader, TV_WORDS_PREMISE);
        premise->subject = next_index(reader);
        TV_PUSH(reader->arena, section->left_out, premise);
    } else if (section->kind == TV_SECTION_THEOREM && takes(reader, "open")) {
        TvSavedPair pair = {.first = next_index(reader)};
        pair.second = next_index(reader);
        pair.kind = (TvRaceKind)next_name(reader, TV_WORDS_PAIR);
        TV_PUSH(reader->arena, section->open, pair);
    } else {
        read_answer(reader, section);
    }
}

static void read_claim(LineReader *reader) {
    TvCertificate *certificate = reader->certificate;
    expect(reader, takes(reader, "claim") && takes(reader, "races"), "expected `claim races`");
    certificate->claims_bounds = takes(reader, "bounds");
    certificate->is_of_recorded_launches = takes(reader, "recorded-launches");
    expect(reader, certificate->is_of_recorded_launches || takes(reader, "all-launches"), "expected a scope");
    certificate->keeps_contents = certificate->is_of_recorded_launches && takes(reader, "with-contents");
    certificate->assumes_of_execution = takes(reader, "unchecked-assumptions");
}

static void read_line(LineReader *reader) {
    TvCertificate *certificate = reader->certificate;
    TvSavedSection *last =
        certificate->sections.count ? certificate->sections.items[certificate->sections.count - 1] : NULL;
    const bool is_numbered = *reader->rest && isdigit((unsigned char)reader->rest[1]);
    if (!certificate->lines.count) {
        read_claim(reader);
    } else if (is_numbered && (*reader->rest == 's' || *reader->rest == 't')) {
        const bool is_symbol = *reader->rest == 's';
        const size_t count = is_symbol ? certificate->symbols.count : certificate->terms.count;
        expect(reader, number_in(reader, next_word(reader) + 1, TV_NATURALS) == count, "it is out of order");
        (is_symbol ? read_symbol : read_term)(reader);
    } else if (takes(reader, "theorem")) {
        TvSavedSection *section = new_section(reader, TV_SECTION_THEOREM);
        section->claim.of_bounds = takes(reader, "bounds");
        section->claim.assumes_no_strays = takes(reader, "no-strays");
    } else if (takes(reader, "split")) {
        read_split(reader);
    } else if (last && (last->kind == TV_SECTION_THEOREM || last->kind == TV_SECTION_VALUES)) {
        read_in_section(reader, last);
    } else {
        expect(reader, false, "it belongs to no theorem");
    }
    expect(reader, !*reader->rest, "there are words left over");
}

bool tv_refuse_line(TvError *error, const char *line, const char *complaint) {
    return tv_fail(error, "at `%.*s%s`: %s", QUOTED_LENGTH, line, strlen(line) > QUOTED_LENGTH ? "..." : "",
                   complaint);
}

bool tv_add_certificate_line(TvCertificate *certificate, const char *line, TvError *error) {
    LineReader reader = {certificate, certificate->arena, line, line, NULL};
    read_line(&reader);
    TV_PUSH(certificate->arena, certificate->lines, line);
    return !reader.complaint || tv_refuse_line(error, line, reader.complaint);
}
