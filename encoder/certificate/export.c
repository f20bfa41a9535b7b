#include "encoder/certificate/export.h"

#include <string.h>

#include "base/text.h"
#include "encoder/check/smt.h"

/* Names are numbered within the question, so two that differ only in their symbols read the same. */
typedef struct {
    TvArena *arena;
    TvText text;
    TvMap names;
    bool has_functions; /* else an application is a name, as any other atom or product is */
} SmtQuestion;

static const char *numeral(TvArena *arena, TvInt value) {
    return value < 0 ? tv_format(arena, "(- %s)", tv_int_text(arena, -value)) : tv_int_text(arena, value);
}

static const char *expression(SmtQuestion *question, TvTerm term);

static const char *arguments_of(SmtQuestion *question, TvTerm term) {
    TvText text = {.arena = question->arena};
    for (size_t i = 0; i < term->count; i++) {
        const char *part = expression(question, term->arguments[i]);
        if (term->kind == TV_TERM_SUM && term->coefficients[i] != 1)
            part = tv_format(question->arena, "(* %s %s)", numeral(question->arena, term->coefficients[i]),
                             part);
        tv_appendf(&text, " %s", part);
    }
    return tv_text_string(&text);
}

static const char *declare(SmtQuestion *question, const void *owner, size_t arity) {
    void **name = tv_map_place(&question->names, &owner, sizeof owner);
    if (!*name) {
        *name = tv_format(question->arena, "x%zu", question->names.count);
        tv_appendf(&question->text, "(declare-fun %s (", (const char *)*name);
        for (size_t i = 0; i < arity; i++)
            tv_append(&question->text, i ? " Int" : "Int");
        tv_append(&question->text, ") Int)\n");
    }
    return *name;
}

/* Literals were simplified by these, so they are part of every question. */
static const char *with_range(SmtQuestion *question, const char *name, TvRange range) {
    if (tv_is_finite(range.low))
        tv_appendf(&question->text, "(assert (>= %s %s))\n", name, numeral(question->arena, range.low));
    if (tv_is_finite(range.high))
        tv_appendf(&question->text, "(assert (<= %s %s))\n", name, numeral(question->arena, range.high));
    return name;
}

static const char *define(SmtQuestion *question, TvTerm term, const char *head, const char *tail) {
    const char *arguments = arguments_of(question, term);
    void **name = tv_map_place(&question->names, &term, sizeof(TvTerm));
    *name = tv_format(question->arena, "x%zu", question->names.count);
    tv_appendf(&question->text, "(define-fun %s () %s (%s%s%s))\n", (const char *)*name,
               tv_is_formula(term) ? "Bool" : "Int", head, arguments, tail);
    return *name;
}

static const char *expression(SmtQuestion *question, TvTerm term) {
    const char *known = tv_map_get(&question->names, &term, sizeof(TvTerm));
    if (known || tv_is_number(term))
        return known ? known : numeral(question->arena, term->constant);
    if (tv_is_true(term) || tv_is_false(term))
        return tv_is_true(term) ? "true" : "false";
    switch (term->kind) {
    case TV_TERM_SUM:
        return define(question, term, "+",
                      tv_format(question->arena, " %s", numeral(question->arena, term->constant)));
    case TV_TERM_NOT_NEGATIVE: return define(question, term, ">=", " 0");
    case TV_TERM_ZERO: return define(question, term, "=", " 0");
    case TV_TERM_NOT_ZERO: return define(question, term, "distinct", " 0");
    case TV_TERM_AND: return define(question, term, "and", "");
    case TV_TERM_OR: return define(question, term, "or", "");
    default: break;
    }
    if (tv_is_choice_of_numbers(term))
        return define(question, term, "ite", "");
    if (term->symbol && term->count && question->has_functions)
        return with_range(question, define(question, term, declare(question, term->symbol, term->count), ""),
                          term->range);
    return with_range(question, declare(question, term, 0), term->range);
}

/* The sign of a product follows from those of its factors; proofs/lemmas/multiplication.smt2. */
static void state_products(SmtQuestion *question, TvTerms pairs, bool are_equations) {
    for (size_t i = 0; i + 1 < pairs.count; i += 2) {
        const char *a = expression(question, pairs.items[i]);
        const char *b = are_equations ? NULL : expression(question, pairs.items[i + 1]);
        const char *product = expression(question, tv_multiply(pairs.items[i], pairs.items[i + 1]));
        if (are_equations)
            tv_appendf(&question->text, "(assert (=> (= %s 0) (= %s 0)))\n", a, product);
        else
            tv_appendf(&question->text, "(assert (=> (and (>= %s 0) (>= %s 0)) (>= %s 0)))\n", a, b, product);
    }
}

static void state_branches(SmtQuestion *question, TvTerm atom, TvTerm factor) {
    TvText cases = {.arena = question->arena};
    for (size_t i = atom->count - 2; i < atom->count; i++) {
        TvTerm gap = tv_subtract(atom->arguments[i], atom);
        state_products(question, TV_TERMS(gap, factor), true);
        tv_appendf(&cases, " (= %s 0)", expression(question, gap));
    }
    tv_appendf(&question->text, "(assert (or%s))\n", tv_text_string(&cases));
}

/* False for a rule that is no arithmetic: it states a definition or an axiom, or replaces equals. */
static bool state_hypotheses(SmtQuestion *question, TvInt rule, TvTerms terms) {
    const TvTerm *t = terms.items;
    if (rule == TV_BY_COMBINATION) {
        state_products(question, TV_TERMS(t[1], tv_plus(tv_times(t[0], -1), -1)), false);
        state_products(question, tv_after(terms, 2), false);
    } else if (rule == TV_BY_EQUATIONS) {
        state_products(question, terms, true);
    } else if (rule == TV_BY_BRANCHES) {
        state_branches(question, t[1], t[2]);
    } else {
        return rule == TV_BY_BOUND || rule == TV_BY_SQUEEZE || rule == TV_BY_STRICTNESS ||
               rule == TV_BY_SOLVER;
    }
    return true;
}

static const char *bits_question(TvLogic *logic, TvSequent inference) {
    TvSmt *smt = logic->smt;
    smt->z3 = smt->z3 ? smt->z3 : tv_start_z3();
    Z3_solver solver = Z3_mk_simple_solver(smt->z3);
    Z3_solver_inc_ref(smt->z3, solver);
    TvQuery query = tv_open_query(logic, solver, true);
    tv_query_assert(&query, tv_and(tv_all(logic, inference.premises), tv_not(inference.conclusion)));
    const char *text = tv_format(logic->arena, "%s", Z3_solver_to_string(smt->z3, solver));
    Z3_solver_dec_ref(smt->z3, solver);
    return text;
}

/* NULL for a step that has none. An implication is as true as its inner step. */
static const char *question_for(TvTerms step) {
    TvLogic *logic = step.items[0]->logic;
    step = tv_after(step, tv_is_value(step.items[0], TV_BY_IMPLICATION));
    const TvInt rule = step.items[0]->constant;
    const TvSequent inference = tv_infer(step);
    if (rule == TV_BY_BITS)
        return bits_question(logic, inference);
    SmtQuestion question = {
        logic->arena, {.arena = logic->arena}, {.arena = logic->arena}, rule == TV_BY_SOLVER};
    if (!state_hypotheses(&question, rule, tv_after(step, 1)))
        return NULL;
    TV_EACH (premise, inference.premises) {
        const char *name = expression(&question, *premise);
        tv_appendf(&question.text, "(assert %s)\n", name);
    }
    const char *conclusion = expression(&question, inference.conclusion);
    tv_appendf(&question.text, "(assert (not %s))\n", conclusion);
    return tv_text_string(&question.text);
}

TvExportedSteps tv_export_steps(const TvRecheck *recheck) {
    TvArena *arena = recheck->certificate->arena;
    TvText script = {.arena = arena};
    TvMap asked = {.arena = arena};
    tv_append(&script,
              "; Written by tileverify. Each question denies one step of a proof, and is unsatisfiable.\n"
              "(set-logic QF_UFBVLIA)\n");
    TV_EACH (step, recheck->steps) {
        const char *question = question_for(step->terms);
        void **place = question ? tv_map_place(&asked, question, strlen(question)) : NULL;
        if (!place || *place)
            continue;
        *place = step;
        tv_appendf(&script, "\n; %s\n(push 1)\n%s(set-info :status unsat)\n(check-sat)\n(pop 1)\n",
                   step->answer->line, question);
    }
    return (TvExportedSteps){tv_text_string(&script), asked.count};
}
