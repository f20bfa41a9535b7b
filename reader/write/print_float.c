/* A float with the very digits that NVIDIA's printer gives it, so that the two texts can be compared. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "model/real.h"
#include "reader/builder.h"
#include "reader/write/printer.h"

enum { SHORT_DIGITS = 6, EXACT_DIGITS = 767, MOST_PADDING = 3 };

/* d.ddd times ten to the exponent, with no zero at the end but a lone one. */
typedef struct {
    char digits[EXACT_DIGITS + 16];
    int count, exponent;
} Decimal;

static void drop_zeros(Decimal *decimal) {
    while (decimal->count > 1 && decimal->digits[decimal->count - 1] == '0')
        decimal->count--;
}

static Decimal exact_decimal(double magnitude) {
    Decimal decimal = {.count = EXACT_DIGITS};
    (void)snprintf(decimal.digits, sizeof decimal.digits, "%.*e", EXACT_DIGITS - 1, magnitude);
    decimal.exponent = (int)strtol(decimal.digits + EXACT_DIGITS + 2, NULL, 10);
    memmove(decimal.digits + 1, decimal.digits + 2, EXACT_DIGITS - 1);
    drop_zeros(&decimal);
    return decimal;
}

/* LLVM first cuts off as many digits as the number's length in bits says that it can spare. That may leave
 * none to round by; if one is left, halves go up. */
static Decimal shorten(Decimal decimal, double magnitude, int precision) {
    if (decimal.count <= precision)
        return decimal;
    int places = decimal.count > decimal.exponent ? decimal.count - 1 - decimal.exponent : 0;
    int bits = (int)(log2l(magnitude) + places * log2l(10)) + 1;
    int spare = (bits - (precision * 196 + 58) / 59) * 59 / 196;
    bool rounds_up = decimal.exponent + 1 + places - spare > precision && decimal.digits[precision] >= '5';
    decimal.count = precision;
    while (rounds_up && decimal.count && decimal.digits[decimal.count - 1] == '9')
        decimal.count--;
    if (!decimal.count)
        return (Decimal){"1", 1, decimal.exponent + 1};
    if (rounds_up)
        decimal.digits[decimal.count - 1]++;
    drop_zeros(&decimal);
    return decimal;
}

/* Empty for a whole number, which would not read as a float. */
static void spell_in_full(char *to, size_t size, const Decimal *decimal, int precision) {
    const char *digits = decimal->digits;
    int whole = decimal->exponent + 1;
    int count = decimal->count;
    if (whole - count > MOST_PADDING || whole > precision || -decimal->exponent > MOST_PADDING)
        (void)snprintf(to, size, "%c.%.*sE%+d", *digits, count > 1 ? count - 1 : 1,
                       count > 1 ? digits + 1 : "0", decimal->exponent);
    else if (whole <= 0)
        (void)snprintf(to, size, "0.%.*s%.*s", -whole, "000", count, digits);
    else if (whole < count)
        (void)snprintf(to, size, "%.*s.%.*s", whole, digits, count - whole, digits + whole);
    else
        *to = '\0';
}

static bool print_if_exact(TvText *text, const char *spelt, TvScalar scalar, uint64_t bits) {
    bool is_exact =
        spelt[*spelt == '-'] && tv_encode_real(scalar, strtod(spelt, NULL), TV_ROUND_NEAREST_EVEN) == bits;
    tv_append(text, is_exact ? spelt : "");
    return is_exact;
}

static bool print_decimal(TvText *text, TvScalar scalar, uint64_t bits, double value) {
    char spelt[EXACT_DIGITS] = "-";
    char *digits = spelt + (signbit(value) != 0);
    Decimal exact = exact_decimal(fabs(value));
    Decimal decimal = shorten(exact, fabs(value), SHORT_DIGITS);
    (void)snprintf(digits, sizeof spelt - 1, "%c.%.*s%.*se%+03d", *decimal.digits, decimal.count - 1,
                   decimal.digits + 1, SHORT_DIGITS + 1 - decimal.count, "000000", decimal.exponent);
    if (print_if_exact(text, spelt, scalar, bits))
        return true;
    int precision = scalar == TV_F64 ? 17 : 9;
    decimal = shorten(exact, fabs(value), precision);
    spell_in_full(digits, sizeof spelt - 1, &decimal, precision);
    return print_if_exact(text, spelt, scalar, bits);
}

/* Six digits if they read back, else enough for any value of the type, else the bits. */
void tv_print_float(TvText *text, TvScalar scalar, uint64_t bits) {
    double value = tv_decode_real(scalar, bits);
    if (!isfinite(value) || !print_decimal(text, scalar, bits, value))
        tv_appendf(text, "0x%" PRIX64, tv_to_dump_bits(scalar, bits));
}
