#include "encoder/logic/certificate.h"

#include "encoder/logic/chain.h"
#include "encoder/logic/print.h"
#include "encoder/logic/search.h"
#include "model/text.h"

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
    else if (term->kind == TV_TERM_UNKNOWN && term->count)
        write_list(text, tv_format(text->arena, "f%zu", term->unknown->id), term, "");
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
        const TvUnknown *function = (*name)->count ? (*name)->unknown : NULL;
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

static const char *script_of(TvArena *arena, const TvSearch *search, const char *claim) {
    TvText text = {.arena = arena};
    write_comment(&text, claim);
    tv_append(&text, "(set-logic QF_UFLIA)\n(set-info :status unsat)\n");
    write_declarations(&text, tv_search_names(search));
    TvTerms assertions = tv_search_assertions(search);
    TV_EACH (assertion, assertions) {
        tv_append(&text, "(assert ");
        write_term(&text, *assertion);
        tv_append(&text, ")\n");
    }
    tv_append(&text, "(check-sat)\n");
    return tv_text_string(&text);
}

static const char *or_unnamed(const char *claim) {
    return claim ? claim : "a side condition";
}

void tv_add_certificate(TvLogic *logic, const char *claim, const char *script) {
    TV_PUSH(logic->arena, logic->certifier->certificates, (TvCertificate){or_unnamed(claim), script});
}

static bool certify(const TvContext *context, TvTerms formulas, const char *claim) {
    TvLogic *logic = context->logic;
    TvSearch *search = tv_search_open(context);
    TV_EACH (formula, formulas)
        tv_search_assert(search, *formula);
    bool is_refuted = tv_search_solve(search, (TvTerms){0}, ROUNDS) == TV_UNSATISFIABLE;
    if (is_refuted)
        tv_add_certificate(logic, claim, script_of(logic->arena, search, claim));
    tv_search_close(search);
    return is_refuted;
}

static bool is_stated(const TvContext *context, TvTerm formula) {
    TV_EACH (fact, context->facts)
        if (fact->formula == formula)
            return true;
    return tv_is_true(formula);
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
    const char *claim = tv_format(context->logic->arena, "step: %s", tv_term_text(formula));
    TvTerms formulas = tv_facts_of_kind(context, TV_FACT_GIVEN);
    TV_PUSH(context->logic->arena, formulas, tv_not(formula));
    tv_terms_append(context->logic->arena, &formulas, tv_lemmas_of_chain(tv_context_child(context), formula));
    certifier->missing += !certify(context, formulas, claim);
}

const char *tv_claim_after_steps(TvLogic *logic, const char *claim) {
    return tv_format(logic->arena, "%s (after the steps before)", or_unnamed(claim));
}

void tv_certify_refutation(const TvContext *background, TvQuestion question, const TvContext *last,
                           size_t mark) {
    TvCertifier *certifier = background->logic->certifier;
    if (!certifier)
        return;
    const char *claim = or_unnamed(question.claim);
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
    certifier->missing += !certify(last, tv_facts_of_kind(last, TV_FACT_GIVEN), claim);
}

size_t tv_certificate_mark(const TvLogic *logic) {
    return logic->certifier ? logic->certifier->certificates.count : 0;
}

void tv_discard_certificates(TvLogic *logic, size_t mark) {
    if (logic->certifier)
        logic->certifier->certificates.count = mark;
}
