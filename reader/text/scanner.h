/* The words and marks of a text. There is no token stream, because `4x8xf32` is no run of tokens.
 * Every function first passes over space and comments. After a fault the text seems to have ended. */
#ifndef TV_READER_TEXT_SCANNER_H
#define TV_READER_TEXT_SCANNER_H

#include "base/integer.h"
#include "reader/builder.h"

typedef struct {
    TvBuilder *builder;
    const char *text;
    size_t at;
} TvScanner;

char tv_peek(TvScanner *scanner);
size_t tv_here(TvScanner *scanner);

/* Rejects what comes next. */
void tv_expected(TvScanner *scanner, const char *what);

/* A mark, or a whole word. */
bool tv_accept(TvScanner *scanner, const char *text);
void tv_expect(TvScanner *scanner, const char *text);

/* Goes through a list with commas: `for (size_t i = 0; tv_more(scanner, i, "]"); i++)`. */
bool tv_more(TvScanner *scanner, size_t taken, const char *close);

/* Empty where no word comes next. */
TvSubstring tv_peek_word(TvScanner *scanner);
TvSubstring tv_scan_word(TvScanner *scanner);

/* The same, less any `cuda_tile.` before it. */
TvSubstring tv_scan_dialect_word(TvScanner *scanner);

/* A name with its sigil: `%x`, `#loc`, `^bb0`. Empty where another character comes next. */
TvSubstring tv_scan_name(TvScanner *scanner, char sigil);

/* Its number among the words. */
int tv_scan_choice(TvScanner *scanner, TvEnumWords words);

/* -1 for another character. */
int tv_hex_digit(char c);
TvInt tv_scan_integer(TvScanner *scanner, TvInt least, TvInt most);

/* A number of a shape, which may be `?`. */
int64_t tv_scan_size(TvScanner *scanner);
void tv_add_number(TvScanner *scanner, TvAxes *numbers, int64_t number);

/* With MLIR's escapes or Rust's. */
const char *tv_scan_string(TvScanner *scanner);
const char *tv_scan_symbol(TvScanner *scanner);

/* Up to the first of the `stops` that is outside all brackets and strings. */
void tv_skip_until(TvScanner *scanner, const char *stops);

#endif
