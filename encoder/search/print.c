#include "encoder/search/print.h"

#include <string.h>

#include "base/text.h"
#include "encoder/semantics/term.h"

enum { MAX_LENGTH = 600 };

typedef enum { LOOSEST, DISJUNCTION, CONJUNCTION, COMPARISON, ADDITION, MULTIPLICATION, TIGHTEST } Precedence;

typedef struct {
    TvText text;
    const TvMap *names;
} Printer;

static void print(Printer *printer, TvTerm term, Precedence needed);

static void put(Printer *printer, const char *string) {
    tv_append(&printer->text, string);
}

static void print_number(Printer *printer, TvInt value) {
    if (value >= 1 << 20 && (value & (value - 1)) == 0)
        tv_appendf(&printer->text, "2**%d", tv_bit_length(value) - 1);
    else
        put(printer, tv_int_text(printer->text.arena, value));
}

static void print_list(Printer *printer, TvTerms terms, const char *separator, Precedence needed) {
    for (size_t i = 0; i < terms.count; i++) {
        put(printer, i ? separator : "");
        print(printer, terms.items[i], needed);
    }
}

static void print_call(Printer *printer, const char *name, TvTerms arguments) {
    tv_appendf(&printer->text, "%s(", name);
    print_list(printer, arguments, ", ", LOOSEST);
    put(printer, ")");
}

static void print_addend(Printer *printer, TvInt coefficient, TvTerm monomial, bool is_first) {
    put(printer, coefficient < 0 ? (is_first ? "-" : " - ") : (is_first ? "" : " + "));
    if (!monomial || tv_abs(coefficient) != 1) {
        print_number(printer, tv_abs(coefficient));
        put(printer, monomial ? "*" : "");
    }
    if (monomial)
        print(printer, monomial,
              monomial->kind == TV_TERM_PRODUCT || coefficient == 1 ? MULTIPLICATION : TIGHTEST);
}

static void print_sum(Printer *printer, TvTerm sum) {
    bool is_first = true;
    for (int sign = 1; sign >= -1; sign -= 2) {
        for (size_t i = 0; i < sum->count; i++)
            if (sign * sum->coefficients[i] > 0) {
                print_addend(printer, sum->coefficients[i], sum->arguments[i], is_first);
                is_first = false;
            }
        if (sign * sum->constant > 0 || (sign < 0 && is_first)) {
            print_addend(printer, sum->constant, NULL, is_first);
            is_first = false;
        }
    }
}

/* A name may have "[]" where its first argument goes, as "outs[].shape[0]" has. */
static void print_symbol(Printer *printer, TvTerm term) {
    const char *name = term->symbol->name, *gap = strstr(name, "[]");
    if (gap) {
        tv_append_bytes(&printer->text, name, (size_t)(gap - name) + 1);
        print_list(printer, tv_arguments(term), ", ", LOOSEST);
        put(printer, gap + 1);
    } else if (term->count) {
        print_call(printer, name, tv_arguments(term));
    } else {
        put(printer, name);
        for (int i = 0; i < term->side && i < 3; i++)
            put(printer, "'");
    }
}

static void print_comparison(Printer *printer, TvTerm literal) {
    TvTerm term = literal->arguments[0];
    bool is_strict = literal->kind == TV_TERM_NOT_NEGATIVE && term->constant < 0;
    TvSum sides[2];
    tv_sum_start(&sides[0], term->logic);
    tv_sum_start(&sides[1], term->logic);
    for (size_t i = 0; i < tv_monomial_count(term); i++)
        tv_sum_add(&sides[tv_coefficient(term, i) > 0], tv_abs(tv_coefficient(term, i)),
                   tv_monomial(term, i));
    TvInt constant = term->constant + is_strict;
    bool on_right = sides[0].count && (!sides[1].count || constant > 0);
    sides[on_right].constant = on_right ? constant : -constant;
    bool is_equation = literal->kind != TV_TERM_NOT_NEGATIVE;
    print(printer, tv_sum_finish(&sides[is_equation]), ADDITION);
    put(printer, literal->kind == TV_TERM_ZERO ? " == " : is_equation ? " != " : is_strict ? " < " : " <= ");
    print(printer, tv_sum_finish(&sides[!is_equation]), ADDITION);
}

/* The dividend of a quotient that rounds up, or NULL. */
static TvTerm rounded_up(TvTerm quotient) {
    TvTerm dividend = quotient->arguments[0], divisor = quotient->arguments[1];
    TvTerm plain = tv_plus(tv_subtract(dividend, divisor), 1);
    return plain->constant == 0 &&
                   tv_monomial_count(plain) + tv_monomial_count(divisor) == tv_monomial_count(dividend) &&
                   !tv_is_value(divisor, 2)
               ? plain
               : NULL;
}

static Precedence precedence_of(TvTerm term) {
    switch (term->kind) {
    case TV_TERM_SUM: return term->count || term->constant < 0 ? ADDITION : TIGHTEST;
    case TV_TERM_DIVIDE: return rounded_up(term) ? TIGHTEST : MULTIPLICATION;
    case TV_TERM_PRODUCT:
    case TV_TERM_MODULO: return MULTIPLICATION;
    case TV_TERM_CHOICE: return LOOSEST;
    case TV_TERM_AND: return CONJUNCTION;
    case TV_TERM_OR: return DISJUNCTION;
    default: return tv_is_literal(term) ? COMPARISON : TIGHTEST;
    }
}

static void print_bare(Printer *printer, TvTerm term) {
    TvTerms arguments = tv_arguments(term);
    TvArena *arena = printer->text.arena;
    switch (term->kind) {
    case TV_TERM_SUM: print_sum(printer, term); break;
    case TV_TERM_PRODUCT: print_list(printer, arguments, "*", TIGHTEST); break;
    case TV_TERM_SYMBOL: print_symbol(printer, term); break;
    case TV_TERM_DIVIDE:
        if (rounded_up(term))
            print_call(printer, "cdiv", TV_TERMS(rounded_up(term), arguments.items[1]));
        else
            print_list(printer, arguments, " // ", TIGHTEST);
        break;
    case TV_TERM_MODULO: print_list(printer, arguments, " % ", TIGHTEST); break;
    case TV_TERM_MINIMUM: print_call(printer, "min", arguments); break;
    case TV_TERM_CHOICE:
        print_list(printer, TV_TERMS(arguments.items[1], arguments.items[0]), " if ", DISJUNCTION);
        put(printer, " else ");
        print(printer, arguments.items[2], LOOSEST);
        break;
    case TV_TERM_WRAP: print_call(printer, tv_format(arena, "wrap%d", term->bits), arguments); break;
    case TV_TERM_BIT_AND: print_call(printer, tv_format(arena, "and%d", term->bits), arguments); break;
    case TV_TERM_AND:
        term->count ? print_list(printer, arguments, " and ", CONJUNCTION) : put(printer, "True");
        break;
    case TV_TERM_OR:
        term->count ? print_list(printer, arguments, " or ", CONJUNCTION) : put(printer, "False");
        break;
    default: print_comparison(printer, term); break;
    }
}

static void print(Printer *printer, TvTerm term, Precedence needed) {
    const char *name = printer->names ? tv_lookup(printer->names, term) : NULL;
    if (name || printer->text.length > MAX_LENGTH) {
        put(printer, name ? name : "...");
        return;
    }
    bool is_enclosed = precedence_of(term) < needed;
    put(printer, is_enclosed ? "(" : "");
    print_bare(printer, term);
    put(printer, is_enclosed ? ")" : "");
}

const char *tv_terms_text(TvLogic *logic, TvTerms terms, const TvMap *names) {
    Printer printer = {{.arena = logic->arena}, names};
    print_list(&printer, terms, ", ", LOOSEST);
    return tv_text_string(&printer.text);
}

const char *tv_term_text(TvTerm term) {
    return tv_terms_text(term->logic, TV_TERMS(term), NULL);
}
