#include "encoder/search/certificate.h"

#include "base/text.h"
#include "encoder/check/bits.h"
#include "encoder/search/combination.h"
#include "encoder/search/print.h"

enum { ROUNDS = 80 };

static void write_number(TvText *text, TvInt value) {
    tv_appendf(text, value < 0 ? "(- %s)" : "%s", tv_int_text(text->arena, tv_abs(value)));
}

static void write_term(TvText *text, TvTerm term);

static void write_list(TvText *text, const char *head, TvTerm term, const char *tail) {
    tv_appendf(text, "(%s", head);
    TV_EACH (argument, tv_arguments(term)) {
        tv_append(text, " ");
        write_term(text, *argument);
    }
    tv_appendf(text, "%s)", tail);
}

static void write_sum(TvText *text, TvTerm sum) {
    tv_append(text, sum->count ? "(+ " : "");
    for (size_t i = 0; i < sum->count; i++) {
        tv_append(text, "(* ");
        write_number(text, sum->coefficients[i]);
        tv_append(text, " ");
        write_term(text, sum->arguments[i]);
        tv_append(text, ") ");
    }
    write_number(text, sum->constant);
    tv_append(text, sum->count ? ")" : "");
}

static void write_term(TvText *text, TvTerm term) {
    if (term->kind == TV_TERM_SUM)
        write_sum(text, term);
    else if (term->kind == TV_TERM_SYMBOL && term->count)
        write_list(text, tv_format(text->arena, "f%zu", term->symbol->id), term, "");
    else if (tv_is_literal(term))
        write_list(text,
                   term->kind == TV_TERM_NOT_NEGATIVE ? ">="
                   : term->kind == TV_TERM_ZERO       ? "="
                                                      : "distinct",
                   term, " 0");
    else if (tv_is_formula(term) && term->count)
        write_list(text, term->kind == TV_TERM_AND ? "and" : "or", term, "");
    else if (tv_is_formula(term))
        tv_append(text, tv_is_true(term) ? "true" : "false");
    else
        tv_appendf(text, "x%zu", term->id);
}

/* Names come from users, so nothing in them may end the comment. */
static void write_comment(TvText *text, const char *comment) {
    tv_append(text, "; ");
    for (const char *at = comment; *at; at++)
        tv_append_bytes(text, *at >= ' ' && *at <= '~' ? at : "?", 1);
    tv_append(text, "\n");
}

static void write_declarations(TvText *text, TvTerms names) {
    TvMap functions = {.arena = text->arena};
    TV_EACH (name, names) {
        const TvSymbol *function = (*name)->count ? (*name)->symbol : NULL;
        if (!function) {
            tv_appendf(text, "(declare-const x%zu Int) ", (*name)->id);
            write_comment(text, tv_term_text(*name));
            continue;
        }
        void **declared = tv_map_place(&functions, &function->id, sizeof function->id);
        if (*declared)
            continue;
        *declared = text;
        tv_appendf(text, "(declare-fun f%zu (Int", function->id);
        for (size_t i = 1; i < (*name)->count; i++)
            tv_append(text, " Int");
        tv_append(text, ") Int) ");
        write_comment(text, function->name);
    }
}

/* `denied` is a formula whose negation the search was asked to assume, or NULL. */
static const char *script_of(TvArena *arena, const TvRefinement *search, TvTerm denied) {
    TvText text = {.arena = arena};
    tv_append(&text, "(set-logic QF_UFLIA)\n(set-info :status unsat)\n");
    write_declarations(&text, tv_refinement_names(search));
    TvTerms assertions = {0};
    tv_terms_append(arena, &assertions, tv_refinement_assertions(search));
    if (denied)
        TV_PUSH(arena, assertions, tv_not(denied));
    TV_EACH (assertion, assertions) {
        tv_append(&text, "(assert ");
        write_term(&text, *assertion);
        tv_append(&text, ")\n");
    }
    tv_append(&text, "(check-sat)\n");
    return tv_text_string(&text);
}

void tv_note_contradiction(TvLogic *logic, const TvRefinement *search) {
    if (logic->certifier)
        logic->certifier->contradiction = script_of(logic->arena, search, NULL);
}

static const char *or_unnamed(const char *claim) {
    return claim ? claim : "a side condition";
}

void tv_add_certificate(TvLogic *logic, const char *claim, const char *script) {
    TV_PUSH(logic->arena, logic->certifier->certificates, (TvCertificate){or_unnamed(claim), script});
}

static bool certify(const TvContext *context, TvTerms formulas, const char *claim) {
    TvLogic *logic = context->logic;
    TvRefinement *search = tv_refinement_open(context);
    TV_EACH (formula, formulas)
        tv_refinement_assert(search, *formula);
    bool is_refuted = tv_refinement_solve(search, (TvTerms){0}, ROUNDS) == TV_UNSATISFIABLE;
    if (is_refuted)
        tv_add_certificate(logic, claim, script_of(logic->arena, search, NULL));
    tv_refinement_close(search);
    return is_refuted;
}

static bool is_stated(const TvContext *context, TvTerm formula) {
    TV_EACH (fact, context->facts)
        if (fact->formula == formula)
            return true;
    return tv_is_true(formula);
}

static const char *claim_of_step(TvTerm formula) {
    return tv_format(formula->logic->arena, "step: %s", tv_term_text(formula));
}

void tv_certify_by_search(const TvRefinement *search, TvTerm formula) {
    TvLogic *logic = formula->logic;
    if (!logic->certifier)
        return;
    tv_add_certificate(logic, claim_of_step(formula), script_of(logic->arena, search, formula));
}

static TvTerms with_negation(const TvContext *context, TvTerm formula) {
    TvTerms formulas = tv_facts_of_kind(context, TV_FACT_GIVEN);
    TV_PUSH(context->logic->arena, formulas, tv_not(formula));
    return formulas;
}

static bool certify_implied(const TvContext *context, TvTerm formula) {
    TvTerms formulas = with_negation(context, formula);
    tv_terms_append(context->logic->arena, &formulas, tv_lemmas_of_chain(tv_context_child(context), formula));
    return certify(context, formulas, claim_of_step(formula));
}

/* Each conjunct, and each side of an equation, with those before it as facts. */
static bool certify_in_parts(const TvContext *context, TvTerm formula) {
    TvLogic *logic = context->logic;
    TvTerms conjuncts = {0}, parts = {0};
    tv_add_conjuncts(&conjuncts, formula);
    TV_EACH (conjunct, conjuncts) {
        bool is_equation = (*conjunct)->kind == TV_TERM_ZERO;
        for (int sign = 1; is_equation && sign >= -1; sign -= 2)
            TV_PUSH(logic->arena, parts,
                    tv_literal(TV_TERM_NOT_NEGATIVE, tv_times((*conjunct)->arguments[0], sign)));
        if (!is_equation)
            TV_PUSH(logic->arena, parts, *conjunct);
    }
    const size_t mark = tv_certificate_mark(logic);
    TvContext *growing = tv_context_child(context);
    TV_EACH (part, parts) {
        if (parts.count == 1 || !certify_implied(growing, *part)) {
            tv_discard_certificates(logic, mark);
            return false;
        }
        tv_add_fact(growing, *part, TV_FACT_GIVEN);
    }
    return true;
}

void tv_certify_step(const TvContext *context, TvTerm formula) {
    TvCertifier *certifier = context->logic->certifier;
    if (!certifier || is_stated(context, formula))
        return;
    const void *key[] = {context, formula};
    void **done = tv_map_place(&certifier->done, key, sizeof key);
    if (*done)
        return;
    *done = certifier;
    if (!certify_implied(context, formula) && !certify_in_parts(context, formula))
        tv_add_certificate(
            context->logic, claim_of_step(formula),
            tv_solve_by_bits(context->logic, tv_facts_about(context, with_negation(context, formula)))
                .script);
}

const char *tv_claim_after_steps(TvLogic *logic, const char *claim) {
    return tv_format(logic->arena, "%s (after the steps before)", or_unnamed(claim));
}

void tv_certify_refutation(const TvContext *background, TvQuestion question, const TvContext *last,
                           size_t mark) {
    TvCertifier *certifier = background->logic->certifier;
    if (!certifier)
        return;
    const char *claim = or_unnamed(question.claim), *last_script = certifier->contradiction;
    certifier->contradiction = NULL;
    TvContext *original = tv_context_child(background);
    TV_EACH (consequence, question.consequences)
        tv_add_fact(original, *consequence, TV_FACT_DERIVED);
    if (certify(original, question.formulas, claim)) {
        certifier->certificates.items[mark] =
            certifier->certificates.items[certifier->certificates.count - 1];
        certifier->certificates.count = mark + 1;
        return;
    }
    claim = tv_claim_after_steps(background->logic, claim);
    if (last_script || !certify(last, tv_facts_of_kind(last, TV_FACT_GIVEN), claim))
        tv_add_certificate(background->logic, claim, last_script);
}

size_t tv_certificate_mark(const TvLogic *logic) {
    return logic->certifier ? logic->certifier->certificates.count : 0;
}

void tv_discard_certificates(TvLogic *logic, size_t mark) {
    if (logic->certifier)
        logic->certifier->certificates.count = mark;
}
