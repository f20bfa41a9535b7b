#include "reader/contract/tokens.h"

#include <ctype.h>
#include <string.h>

#include "reader/contract/binder.h"

enum { MAX_EXPRESSION_BYTES = 1 << 16 };

/* Bytes above ASCII count as letters, since Python's names may have accents. */
static size_t name_length(const char *text) {
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_' || (unsigned char)text[length] >= 0x80)
        length++;
    return length;
}

static bool is_keyword(const char *text, size_t length) {
    static const char *const keywords[] = {"and", "or", "not", "if", "else", "for", "True", "False"};
    for (size_t i = 0; i < TV_COUNT_OF(keywords); i++)
        if (strlen(keywords[i]) == length && strncmp(keywords[i], text, length) == 0)
            return true;
    return false;
}

bool tv_is_name(const char *text) {
    size_t length = name_length(text);
    if (length == 0 || isdigit((unsigned char)*text) || is_keyword(text, length))
        return false;
    for (text += length; *text; text += length) {
        bool is_index = *text == '[';
        length = 1 + (is_index ? strspn(text + 1, "0123456789") : name_length(text + 1));
        if (length == 1 || (is_index ? text[length++] != ']' : *text != '.'))
            return false;
    }
    return true;
}

/* NULL, or what is wrong with it. */
static const char *read_number(const char *text, TvInt *number) {
    static const char digits[] = "0123456789abcdef";
    int mark = text[0] == '0' ? tolower((unsigned char)text[1]) : 0;
    int base = mark == 'x' ? 16 : mark == 'o' ? 8 : mark == 'b' ? 2 : 10;
    const char *at = base == 10 ? text : text + 2;
    *number = 0;
    do {
        at += *at == '_';
        const char *digit = memchr(digits, tolower((unsigned char)*at++), (size_t)base);
        if (!digit)
            return "this is not an integer";
        if (*number >= tv_power_of_two(122))
            return "this number is too large";
        *number = *number * base + (digit - digits);
    } while (*at);
    return base == 10 && text[0] == '0' && *number != 0 ? "a decimal number cannot start with 0" : NULL;
}

static const char *read_symbol(const char *text, size_t *length) {
    static const char *const symbols[] = {"**", "//", "<=", ">=", "==", "!=", "<<", ">>", "+", "-",
                                          "*",  "%",  "<",  ">",  "(",  ")",  "[",  "]",  ",", "."};
    static const char *const mistakes[][2] = {{"/", "division is `//`, or `cdiv(a, b)` to round up"},
                                              {"=", "equality is `==`"},
                                              {"&", "there is no `&`; write `and`, or use `%`"},
                                              {"|", "there is no `|`; write `or`"},
                                              {"!", "there is no `!`; write `not`"},
                                              {"^", "there is no `^`; a power is `**`"}};
    for (size_t i = 0; i < TV_COUNT_OF(symbols); i++) {
        *length = strlen(symbols[i]);
        if (strncmp(text, symbols[i], *length) == 0)
            return NULL;
    }
    for (size_t i = 0; i < TV_COUNT_OF(mistakes); i++)
        if (*text == *mistakes[i][0])
            return mistakes[i][1];
    return "this character has no meaning in an expression";
}

static const char *read_word(TvArena *arena, const char *text, TvWord *word) {
    size_t length = name_length(text);
    const char *problem = length == 0 ? read_symbol(text, &length) : NULL;
    if (problem)
        return problem;
    word->text = tv_copy_text(arena, text, length);
    word->kind = name_length(text) > 0 && !is_keyword(text, length) ? TV_WORD_NAME : TV_WORD_SYMBOL;
    if (!isdigit((unsigned char)*text))
        return NULL;
    word->kind = TV_WORD_NUMBER;
    return text[length] == '.' ? "expressions have integers only" : read_number(word->text, &word->number);
}

static void find_generators(TvArena *arena, TvWords words) {
    TV_LIST(TvWord *) open = {0};
    TV_EACH (word, words) {
        TvWord *innermost = open.count > 0 ? open.items[open.count - 1] : NULL;
        if (*word->text == '(' || *word->text == '[')
            TV_PUSH(arena, open, word);
        else if (innermost && (*word->text == ')' || *word->text == ']'))
            open.count--;
        else if (innermost && innermost->first_for == 0 && strcmp(word->text, "for") == 0)
            innermost->first_for = (size_t)(word - words.items);
    }
}

bool tv_split_expression(TvArena *arena, const char *text, TvWords *words, TvSyntaxError *error) {
    if (strlen(text) > MAX_EXPRESSION_BYTES) {
        *error = (TvSyntaxError){0, tv_format(arena, "it is longer than %d bytes", MAX_EXPRESSION_BYTES)};
        return false;
    }
    for (size_t offset = 0;; offset += strlen(words->items[words->count - 1].text)) {
        offset += strspn(text + offset, " \t\r\n");
        TvWord word = {.text = "", .offset = offset};
        const char *problem = text[offset] ? read_word(arena, text + offset, &word) : NULL;
        if (problem) {
            *error = (TvSyntaxError){offset, problem};
            return false;
        }
        TV_PUSH(arena, *words, word);
        if (word.kind == TV_WORD_END)
            break;
    }
    find_generators(arena, *words);
    return true;
}
