#include "encoder/check/inference.h"

#include <string.h>

TvRewriting tv_rewriting(TvLogic *logic, TvTerms pairs) {
    TvRewriting rewriting = {{.arena = logic->arena}, ++logic->walks, 0};
    for (size_t i = 0; i + 1 < pairs.count; i += 2) {
        if (tv_is_formula(pairs.items[i]) == tv_is_formula(pairs.items[i + 1]))
            tv_store(&rewriting.pairs, pairs.items[i], pairs.items[i + 1]);
        rewriting.roles |= pairs.items[i]->roles;
    }
    return rewriting;
}

static TvTerm rewrite_once(void *state, TvTerm term) {
    const TvRewriting *rewriting = state;
    if (!(term->roles & rewriting->roles))
        return term;
    if (term->last_walk != rewriting->walk) {
        TvTerm image = tv_map_arguments(term, rewrite_once, state), to = tv_lookup(&rewriting->pairs, image);
        ((struct TvTermNode *)term)->image = to ? to : image;
        ((struct TvTermNode *)term)->last_walk = rewriting->walk;
    }
    return term->image;
}

TvTerm tv_rewrite(TvRewriting *rewriting, TvTerm term) {
    TvTerm before = NULL;
    for (int round = 0; round < TV_MAX_REWRITES && term != before; round++)
        term = rewrite_once(rewriting, before = term);
    return term;
}

TvTerms tv_equalities(TvLogic *logic, TvTerms pairs) {
    TvTerms equalities = {0};
    for (size_t i = 0; i + 1 < pairs.count; i += 2) {
        TvTerm from = pairs.items[i], to = pairs.items[i + 1];
        TV_PUSH(logic->arena, equalities,
                tv_is_formula(from) != tv_is_formula(to) ? logic->falsehood
                : tv_is_formula(from)                    ? tv_either(to, from, tv_not(from))
                                                         : tv_equal(from, to));
    }
    return equalities;
}

/* a / 0 is 0 and a % 0 is a; otherwise the remainder has the divisor's sign. */
static TvTerm define_division(TvTerm term) {
    TvTerm a = term->arguments[0], d = term->arguments[1], negated = tv_times(d, -1);
    TvTerm q = tv_atom(TV_TERM_DIVIDE, tv_arguments(term), 0),
           r = tv_atom(TV_TERM_MODULO, tv_arguments(term), 0);
    TvTerm facts = tv_equal(a, tv_add(tv_multiply(q, d), r));
    facts = tv_and(facts, tv_implies(tv_positive(d), tv_below(r, d)));
    if (!tv_is_number(d))
        facts = tv_and(facts, tv_implies(tv_and(tv_not_negative(a), tv_positive(d)), tv_not_negative(q)));
    if (d->range.low <= 0)
        facts = tv_and(facts, tv_implies(tv_is_zero(d), tv_is_zero(q)));
    return d->range.low < 0
               ? tv_and(facts, tv_implies(tv_positive(negated), tv_below(tv_times(r, -1), negated)))
               : facts;
}

/* Halves both operands bit by bit, so that each digit rests on the quotient before it. */
static TvTerm define_bit_and(TvTerm term) {
    TvTerm a = term->arguments[0], b = term->arguments[1];
    TvTerm two = tv_number(term->logic, 2), value = tv_number(term->logic, 0);
    for (int bit = 0; bit < term->bits; bit++) {
        TvTerm left = tv_divide(a, two), right = tv_divide(b, two);
        TvTerm both = tv_minimum(tv_subtract(a, tv_times(left, 2)), tv_subtract(b, tv_times(right, 2)));
        value = tv_add(value, tv_times(both, tv_power_of_two(bit)));
        a = left;
        b = right;
    }
    return tv_equal(term, value);
}

static TvTerm define_by_cases(TvTerm term, TvTerm condition, TvTerm then, TvTerm otherwise) {
    TvTerm taken = tv_implies(condition, tv_literal(TV_TERM_ZERO, tv_subtract(term, then)));
    return tv_and(taken, tv_or(condition, tv_literal(TV_TERM_ZERO, tv_subtract(term, otherwise))));
}

static TvTerm definition_of(TvTerm term) {
    const TvTerm *arguments = term->arguments;
    switch (term->kind) {
    case TV_TERM_DIVIDE:
    case TV_TERM_MODULO: return define_division(term);
    case TV_TERM_MINIMUM:
        return define_by_cases(term, tv_at_most(arguments[0], arguments[1]), arguments[0], arguments[1]);
    case TV_TERM_CHOICE: return define_by_cases(term, arguments[0], arguments[1], arguments[2]);
    case TV_TERM_WRAP: {
        TvInt half = tv_power_of_two(term->bits - 1);
        TvTerm laps = tv_divide(tv_plus(arguments[0], half), tv_number(term->logic, 2 * half));
        return tv_equal(term, tv_subtract(arguments[0], tv_times(laps, 2 * half)));
    }
    case TV_TERM_BIT_AND: return define_bit_and(term);
    default: return term->logic->truth;
    }
}

static TvSequent inference(TvTerms premises, TvTerm conclusion) {
    TvSequent result = {.conclusion = conclusion};
    tv_terms_append(conclusion->logic->arena, &result.premises, premises);
    return result;
}

/* Adds scale * p * q for each pair, and gives what must hold of its factors. */
static TvTerms add_products(TvSum *sum, TvInt scale, TvTerms pairs, bool are_equations) {
    TvTerms premises = {0};
    for (size_t i = 0; i < pairs.count; i++) {
        if (i % 2 == 0)
            tv_sum_add_product(sum, scale, pairs.items[i], pairs.items[i + 1]);
        if (i % 2 == 0 || !are_equations)
            TV_PUSH(sum->logic->arena, premises,
                    (are_equations ? tv_is_zero : tv_not_negative)(pairs.items[i]));
    }
    return premises;
}

/* s * (p + 1) > 0 and s >= 0 leave p + 1 > 0. */
static TvSequent by_combination(TvTerm p, TvTerm scale, TvTerms pairs) {
    TvSum rest;
    tv_sum_start(&rest, p->logic);
    tv_sum_add(&rest, 1, scale);
    tv_sum_add_product(&rest, 1, scale, p);
    TvTerms premises = add_products(&rest, -1, pairs, false);
    TV_PUSH(p->logic->arena, premises, tv_not_negative(scale));
    return (TvSequent){premises,
                       !rest.overflowed && tv_sum_finish(&rest)->range.low > 0 ? tv_not_negative(p) : NULL};
}

static TvSequent by_equations(TvLogic *logic, TvTerms pairs) {
    TvSum sum;
    tv_sum_start(&sum, logic);
    TvTerms premises = add_products(&sum, 1, pairs, true);
    return (TvSequent){premises, sum.overflowed ? NULL : tv_is_zero(tv_sum_finish(&sum))};
}

static bool is_result(TvTerm result, TvTermKind kind, TvTerm a, TvTerm d) {
    return (result->kind == kind && result->arguments[0] == a && result->arguments[1] == d) ||
           result == (kind == TV_TERM_DIVIDE ? tv_divide : tv_modulo)(a, d);
}

/* `n` picks the argument of a minimum or a choice, or the bits to which an argument of an `and` keeps. */
static TvSequent by_collapse(TvTerm atom, TvInt n) {
    const TvTerm *parts = atom->arguments;
    if (atom->kind == TV_TERM_WRAP)
        return inference(TV_TERMS(tv_in_range(parts[0], tv_signed_range(atom->bits))),
                         tv_equal(atom, parts[0]));
    if (atom->kind == TV_TERM_DIVIDE || atom->kind == TV_TERM_MODULO)
        return inference(TV_TERMS(tv_below(parts[0], parts[1])),
                         atom->kind == TV_TERM_DIVIDE ? tv_is_zero(atom) : tv_equal(atom, parts[0]));
    if (atom->kind == TV_TERM_MINIMUM && (n == 0 || n == 1))
        return inference(TV_TERMS(tv_at_most(parts[n], parts[1 - n])), tv_equal(atom, parts[n]));
    if (atom->kind == TV_TERM_CHOICE && (n == 1 || n == 2))
        return inference(TV_TERMS(n == 1 ? parts[0] : tv_not(parts[0])), tv_equal(atom, parts[n]));
    if (atom->kind != TV_TERM_BIT_AND || n < 0 || n >= atom->bits)
        return (TvSequent){0};
    const TvRange range = tv_unsigned_range((int)n);
    return inference(TV_TERMS(tv_or(tv_in_range(parts[0], range), tv_in_range(parts[1], range))),
                     tv_equal(atom, tv_bit_and(parts[0], parts[1], (int)n)));
}

/* A minimum or a choice is one of its last two arguments. */
static TvSequent by_branches(TvTerm p, TvTerm atom, TvTerm q) {
    if (atom->kind != TV_TERM_MINIMUM && atom->kind != TV_TERM_CHOICE)
        return (TvSequent){0};
    TvTerm first = tv_add(p, tv_multiply(q, tv_subtract(atom->arguments[atom->count - 2], atom)));
    TvTerm second = tv_add(p, tv_multiply(q, tv_subtract(atom->arguments[atom->count - 1], atom)));
    return inference(TV_TERMS(tv_not_negative(first), tv_not_negative(second)), tv_not_negative(p));
}

static TvSequent by_rewriting(TvTerm term, TvTerms pairs, bool is_forwards) {
    TvRewriting rewriting = tv_rewriting(term->logic, pairs);
    TvTerm image = tv_rewrite(&rewriting, term);
    TvTerms premises = tv_equalities(term->logic, pairs);
    if (!tv_is_formula(term))
        return (TvSequent){premises, tv_equal(term, image)};
    TV_PUSH(term->logic->arena, premises, is_forwards ? term : image);
    return (TvSequent){premises, is_forwards ? image : term};
}

static TvSequent by_instance(TvTerm body, TvTerms values) {
    TV_EACH (axiom, body->logic->axioms)
        if ((*axiom)->body == body && (*axiom)->variables.count == values.count)
            return (TvSequent){.conclusion = tv_instantiate(*axiom, values)};
    return (TvSequent){0};
}

/* The sorts of each rule's terms, then those of its repeated group. */
static const char *const SORTS[TV_INFERENCE_COUNT][2] = {
    {"ii", "ii"}, {"", "ii"}, {"i"},      {"i"},  {"i"},      {"ff"},    {"ff"},
    {"i"},        {"iii"},    {"iiii"},   {"in"}, {"i"},      {"iii"},   {"?", "??"},
    {"f", "??"},  {"f", "i"}, {"n", "?"}, {"f"},  {"f", "f"}, {"f", "f"}};

TvSequent tv_infer(TvTerms step) {
    const TvInt rule = step.count && tv_is_number(step.items[0]) ? step.items[0]->constant : -1;
    if (rule < 0 || rule >= TV_INFERENCE_COUNT ||
        !tv_has_sorts(tv_after(step, 1), SORTS[rule][0], SORTS[rule][1]))
        return (TvSequent){0};
    TvLogic *logic = step.items[0]->logic;
    const TvTerm *t = step.items + 1;
    const TvTerms rest = tv_after(step, 1 + strlen(SORTS[rule][0]));
    switch ((TvRule)rule) {
    case TV_BY_COMBINATION: return by_combination(t[0], t[1], rest);
    case TV_BY_EQUATIONS: return by_equations(logic, rest);
    case TV_BY_BOUND: return inference(TV_TERMS(tv_is_zero(t[0])), tv_not_negative(t[0]));
    case TV_BY_SQUEEZE:
        return inference(TV_TERMS(tv_not_negative(t[0]), tv_not_negative(tv_times(t[0], -1))),
                         tv_is_zero(t[0]));
    case TV_BY_STRICTNESS: return inference(TV_TERMS(tv_positive(t[0])), tv_not(tv_is_zero(t[0])));
    case TV_BY_WEAKENING: return inference(TV_TERMS(t[0]), tv_or(t[0], t[1]));
    case TV_BY_RESOLUTION: return inference(TV_TERMS(tv_or(t[0], t[1]), tv_not(t[1])), t[0]);
    case TV_BY_DEFINITION: return (TvSequent){.conclusion = definition_of(t[0])};
    case TV_BY_QUOTIENT:
        if (!is_result(t[2], TV_TERM_DIVIDE, t[0], t[1]))
            break;
        return inference(TV_TERMS(tv_positive(t[1])),
                         tv_below(tv_subtract(t[0], tv_multiply(t[1], t[2])), t[1]));
    case TV_BY_REMAINDER:
        if (!is_result(t[2], TV_TERM_DIVIDE, t[0], t[1]) || !is_result(t[3], TV_TERM_MODULO, t[0], t[1]))
            break;
        return (TvSequent){.conclusion = tv_equal(t[3], tv_subtract(t[0], tv_multiply(t[1], t[2])))};
    case TV_BY_COLLAPSE: return by_collapse(t[0], t[1]->constant);
    case TV_BY_MINIMUM:
        if (t[0]->kind != TV_TERM_MINIMUM)
            break;
        return (TvSequent){
            .conclusion = tv_and(tv_at_most(t[0], t[0]->arguments[0]), tv_at_most(t[0], t[0]->arguments[1]))};
    case TV_BY_BRANCHES: return by_branches(t[0], t[1], t[2]);
    case TV_BY_REWRITING:
    case TV_BY_UNREWRITING: return by_rewriting(t[0], rest, rule == TV_BY_REWRITING);
    case TV_BY_INSTANCE: return by_instance(t[0], rest);
    case TV_BY_IMPLICATION: {
        const TvSequent inner =
            t[0]->constant < TV_BY_IMPLICATION ? tv_infer(tv_after(step, 1)) : (TvSequent){0};
        return (TvSequent){.conclusion = inner.conclusion
                                             ? tv_implies(tv_all(logic, inner.premises), inner.conclusion)
                                             : NULL};
    }
    default: return (TvSequent){rest, t[0]}; /* with a further condition; see context.c */
    }
    return (TvSequent){0};
}

bool tv_has_sorts(TvTerms terms, const char *first, const char *repeated) {
    const size_t fixed = strlen(first), period = repeated ? strlen(repeated) : 0;
    bool fit = terms.count == fixed || (terms.count > fixed && period && (terms.count - fixed) % period == 0);
    for (size_t i = 0; fit && i < (period ? terms.count : fixed); i++) {
        const int sort = i < fixed ? first[i] : repeated[(i - fixed) % period];
        fit = sort == '?' ||
              (sort == 'n' ? tv_is_number(terms.items[i]) : tv_is_formula(terms.items[i]) == (sort == 'f'));
    }
    return fit;
}
