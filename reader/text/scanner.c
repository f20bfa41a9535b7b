#include "reader/text/scanner.h"

#include <string.h>

#include "base/text.h"
#include "reader/encoding.h"

#define NO_BREAK_SPACE "\xC2\xA0"

static bool is_letter(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static bool continues_word(char c) {
    return is_letter(c) || is_digit(c) || c == '$' || c == '.';
}

int tv_hex_digit(char c) {
    int lower = c | ' ';
    return is_digit(c) ? c - '0' : lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : -1;
}

char tv_peek(TvScanner *scanner) {
    while (!scanner->builder->failed) {
        const char *next = scanner->text + scanner->at;
        if (*next == ' ' || *next == '\n' || *next == '\t' || *next == '\f')
            scanner->at++;
        else if (next[0] == '/' && next[1] == '/')
            scanner->at += strcspn(next, "\n");
        else if (next[0] == NO_BREAK_SPACE[0] && next[1] == NO_BREAK_SPACE[1])
            scanner->at += 2;
        else
            return *next;
    }
    return '\0';
}

size_t tv_here(TvScanner *scanner) {
    tv_peek(scanner);
    return scanner->at;
}

void tv_expected(TvScanner *scanner, const char *what) {
    enum { LONGEST_QUOTE = 40 };
    TvBuilder *builder = scanner->builder;
    unsigned char first = (unsigned char)tv_peek(scanner);
    const char *next = scanner->text + scanner->at;
    int length = 1;
    while (first && length < LONGEST_QUOTE && continues_word(next[length]))
        length++;
    if (!first)
        tv_reject(builder, scanner->at, "expected %s, but the text ends", what);
    else if (first < ' ' || first > '~')
        tv_reject(builder, scanner->at, "expected %s, found the byte 0x%02X", what, first);
    else
        tv_reject(builder, scanner->at, "expected %s, found `%.*s`", what, length, next);
}

bool tv_accept(TvScanner *scanner, const char *text) {
    if (tv_peek(scanner) != *text)
        return false;
    const char *next = scanner->text + scanner->at;
    size_t length = strlen(text);
    if (strncmp(next, text, length) || (is_letter(*text) && continues_word(next[length])))
        return false;
    scanner->at += length;
    return true;
}

void tv_expect(TvScanner *scanner, const char *text) {
    if (!tv_accept(scanner, text) && !scanner->builder->failed)
        tv_expected(scanner, tv_format(scanner->builder->arena, "`%s`", text));
}

bool tv_more(TvScanner *scanner, size_t taken, const char *close) {
    if (tv_accept(scanner, close) || scanner->builder->failed)
        return false;
    if (taken && !tv_accept(scanner, ","))
        tv_expected(scanner, tv_format(scanner->builder->arena, "`,` or `%s`", close));
    return !scanner->builder->failed;
}

TvSubstring tv_peek_word(TvScanner *scanner) {
    bool is_word = is_letter(tv_peek(scanner));
    TvSubstring word = {scanner->text + scanner->at, 0};
    while (is_word && continues_word(word.start[word.length]))
        word.length++;
    return word;
}

TvSubstring tv_scan_word(TvScanner *scanner) {
    TvSubstring word = tv_peek_word(scanner);
    scanner->at += word.length;
    return word;
}

static TvSubstring without_dialect(TvSubstring word) {
    static const char DIALECT[] = "cuda_tile.";
    size_t length = sizeof DIALECT - 1;
    bool has_dialect = word.length > length && !memcmp(word.start, DIALECT, length);
    return has_dialect ? (TvSubstring){word.start + length, word.length - length} : word;
}

TvSubstring tv_scan_dialect_word(TvScanner *scanner) {
    return without_dialect(tv_scan_word(scanner));
}

TvSubstring tv_scan_name(TvScanner *scanner, char sigil) {
    bool is_name = tv_peek(scanner) == sigil;
    const char *start = scanner->text + scanner->at;
    size_t length = 1;
    while (is_name && (continues_word(start[length]) || (start[length] == '-' && start[length + 1] != '>')))
        length++;
    length = length > 1 ? length : 0;
    scanner->at += length;
    return (TvSubstring){start, length};
}

int tv_scan_choice(TvScanner *scanner, TvEnumWords words) {
    int choice = tv_find_word(words, tv_peek_word(scanner));
    if (choice >= 0) {
        tv_scan_word(scanner);
        return choice;
    }
    TvText wanted = {.arena = scanner->builder->arena};
    for (size_t i = 0; words[i]; i++)
        tv_appendf(&wanted, "%s`%s`", !i ? "" : words[i + 1] ? ", " : " or ", words[i]);
    tv_expected(scanner, tv_text_string(&wanted));
    return 0;
}

/* A magnitude beyond 2^64 stays there, for the caller's range check to refuse. */
static TvInt scan_digits(TvScanner *scanner, int base) {
    TvInt value = 0;
    size_t start = scanner->at;
    for (int digit; (digit = tv_hex_digit(scanner->text[scanner->at])) >= 0 && digit < base; scanner->at++)
        value = tv_min(value * base + digit, tv_power_of_two(65));
    if (scanner->at == start)
        tv_expected(scanner, "an integer");
    return value;
}

TvInt tv_scan_integer(TvScanner *scanner, TvInt least, TvInt most) {
    TvArena *arena = scanner->builder->arena;
    size_t start = tv_here(scanner);
    int sign = tv_accept(scanner, "-") ? -1 : 1;
    TvInt value = sign * scan_digits(scanner, tv_accept(scanner, "0x") ? 16 : 10);
    if (value < least || value > most)
        tv_reject(scanner->builder, start, "expected an integer from %s to %s", tv_int_text(arena, least),
                  tv_int_text(arena, most));
    return scanner->builder->failed ? least : value;
}

int64_t tv_scan_size(TvScanner *scanner) {
    if (tv_accept(scanner, "?"))
        return TV_DYNAMIC;
    size_t start = scanner->at;
    TvInt size = scan_digits(scanner, 10);
    if (size > INT64_MAX)
        tv_reject(scanner->builder, start, "expected a number below 2^63");
    return (int64_t)tv_min(size, INT64_MAX);
}

void tv_add_number(TvScanner *scanner, TvAxes *numbers, int64_t number) {
    if (numbers->count == TV_MAX_RANK)
        tv_reject(scanner->builder, scanner->at, "the dump is over the limit of %d axes", TV_MAX_RANK);
    else
        numbers->items[numbers->count++] = number;
}

/* Just past the backslash. */
static void scan_escape(TvScanner *scanner, TvText *string) {
    static const char ESCAPES[] = "ntr0\\\"'";
    static const char MEANINGS[] = "\n\t\r\0\\\"'";
    const char *next = scanner->text + scanner->at;
    const char *simple = *next ? strchr(ESCAPES, *next) : NULL;
    if (tv_hex_digit(next[0]) >= 0 && tv_hex_digit(next[1]) >= 0) {
        tv_append_bytes(string, &(char){(char)(tv_hex_digit(next[0]) * 16 + tv_hex_digit(next[1]))}, 1);
        scanner->at += 2;
    } else if (next[0] == 'u' && next[1] == '{') {
        scanner->at += 2;
        tv_append_code_point(string, (uint32_t)tv_min(scan_digits(scanner, 16), 0x10FFFF));
        tv_expect(scanner, "}");
    } else if (simple) {
        tv_append_bytes(string, &MEANINGS[simple - ESCAPES], 1);
        scanner->at++;
    } else {
        tv_expected(scanner, "an escape such as \\n or \\0A");
    }
}

const char *tv_scan_string(TvScanner *scanner) {
    TvText string = {.arena = scanner->builder->arena};
    if (!tv_accept(scanner, "\""))
        tv_expected(scanner, "a string");
    while (!scanner->builder->failed) {
        size_t plain = strcspn(scanner->text + scanner->at, "\"\\\n");
        tv_append_bytes(&string, scanner->text + scanner->at, plain);
        scanner->at += plain;
        char stop = scanner->text[scanner->at];
        if (stop == '\n' || !stop) {
            tv_reject(scanner->builder, scanner->at, "expected the string's closing quote");
            break;
        }
        scanner->at++;
        if (stop == '"')
            break;
        scan_escape(scanner, &string);
    }
    return tv_text_string(&string);
}

const char *tv_scan_symbol(TvScanner *scanner) {
    TvSubstring name = tv_scan_name(scanner, '@');
    if (name.length)
        return tv_copy_text(scanner->builder->arena, name.start + 1, name.length - 1);
    if (!tv_accept(scanner, "@"))
        tv_expected(scanner, "a name that starts with `@`");
    return tv_scan_string(scanner);
}

void tv_skip_until(TvScanner *scanner, const char *stops) {
    size_t depth = 0;
    while (!scanner->builder->failed) {
        const char *next = scanner->text + scanner->at;
        bool closes = *next && strchr(")]}>", *next);
        if (!depth && strchr(stops, *next) && (*next || *stops == '\n'))
            return;
        if (!*next || (closes && !depth)) {
            tv_expected(scanner, "brackets that match");
        } else if (*next == '"') {
            tv_scan_string(scanner);
        } else if (next[0] == '/' && next[1] == '/') {
            scanner->at += strcspn(next, "\n");
        } else {
            depth += (strchr("([{<", *next) != NULL) - closes;
            scanner->at += next[0] == '-' && next[1] == '>' ? 2 : 1;
        }
    }
}
