#include "encoder/search/steps.h"

#include "encoder/search/state.h"

TvSearchNotes *tv_notes_of(TvContext *context) {
    if (!context->notes)
        context->notes = tv_duplicate(context->encoding->arena,
                                      &(TvSearchNotes){.steps = {.arena = context->encoding->arena}}, 1,
                                      sizeof(TvSearchNotes));
    return context->notes;
}

static const TvTerms *new_step(TvLogic *logic, TvRule rule, TvTerms terms) {
    TvTerms *step = TV_NEW(logic->arena, TvTerms);
    *step = tv_terms_with_room(logic->arena, terms.count + 1);
    TV_PUSH(logic->arena, *step, tv_number(logic, rule));
    tv_terms_append(logic->arena, step, terms);
    return step;
}

static bool needs_step(const TvContext *context, TvTerm formula) {
    for (; context; context = context->parent)
        if (tv_lookup(&context->known, formula) ||
            (context->notes && tv_lookup(&((const TvSearchNotes *)context->notes)->steps, formula)))
            return false;
    return true;
}

static TvTerms conjuncts_of(const TvTerm *formula) {
    return (*formula)->kind == TV_TERM_AND ? tv_arguments(*formula) : (TvTerms){(TvTerm *)formula, 1, 0};
}

TvTerm tv_note(TvContext *context, TvTerm conclusion, TvRule rule, TvTerms terms) {
    const TvTerms *step = NULL, parts = conjuncts_of(&conclusion);
    TV_EACH (part, parts)
        if (needs_step(context, *part)) {
            step = step ? step : new_step(conclusion->logic, rule, terms);
            tv_store(&tv_notes_of(context)->steps, *part, step);
        }
    return conclusion;
}

TvTerm tv_derive(TvContext *context, TvRule rule, TvTerms terms) {
    TvLogic *logic = context->encoding->logic;
    TvTerm conclusion = tv_infer(*new_step(logic, rule, terms)).conclusion;
    return conclusion ? tv_note(context, conclusion, rule, terms) : logic->truth;
}

TvTerm tv_note_lemma(TvTerm conclusion, TvRule rule, TvTerms terms) {
    TvMap *lemmas = &tv_search_state(conclusion->logic)->lemmas;
    const TvTerms *step = NULL, parts = conjuncts_of(&conclusion);
    TV_EACH (part, parts)
        if (!tv_lookup(lemmas, *part)) {
            step = step ? step : new_step(conclusion->logic, rule, terms);
            tv_store(lemmas, *part, step);
        }
    return conclusion;
}

TvTerms tv_step_for(TvContext *context, TvTerm formula) {
    const TvTerms *step = context->notes ? tv_lookup(&tv_notes_of(context)->steps, formula) : NULL;
    if (!context->parent && tv_lookup(&tv_search_state(formula->logic)->lemmas, formula))
        step = tv_lookup(&tv_search_state(formula->logic)->lemmas, formula);
    return step ? *step : (TvTerms){0};
}

void tv_note_combination(TvContext *context, TvTerm p, TvTerm scale, TvTerms products) {
    TvTerm room[8] = {p, scale};
    TvTerms terms = {room, 2, TV_COUNT_OF(room)};
    tv_terms_append(p->logic->arena, &terms, products);
    tv_note(context, tv_not_negative(p), TV_BY_COMBINATION, terms);
}

void tv_note_weaker(TvContext *context, TvTerm p, TvTerm stronger) {
    TvTerm one = tv_number(p->logic, 1);
    tv_note_combination(context, p, one, TV_TERMS(stronger, one));
}

void tv_note_clash(TvContext *context, TvTerm formula) {
    if (!tv_is_false(formula) && !tv_is_true(formula))
        tv_note(context, formula->logic->falsehood, TV_BY_RESOLUTION,
                TV_TERMS(formula->logic->falsehood, formula));
}

static TvTerms with_pairs(TvTerm formula, TvTerms pairs) {
    TvTerms terms = tv_terms_with_room(formula->logic->arena, pairs.count + 1);
    TV_PUSH(formula->logic->arena, terms, formula);
    tv_terms_append(formula->logic->arena, &terms, pairs);
    return terms;
}

TvTerm tv_note_image(TvContext *context, TvTerm formula, TvTerm image, TvTerms pairs) {
    return image == formula ? image : tv_note(context, image, TV_BY_REWRITING, with_pairs(formula, pairs));
}

void tv_note_preimage(TvContext *context, TvTerm formula, TvTerms pairs) {
    if (pairs.count)
        tv_note(context, formula, TV_BY_UNREWRITING, with_pairs(formula, pairs));
}

void tv_note_all_cases(TvContext *context, TvTerm term, TvRange range) {
    TvArena *arena = term->logic->arena;
    TvTerms terms = {0};
    TV_PUSH(arena, terms, term->logic->falsehood);
    TV_PUSH(arena, terms, tv_literal(TV_TERM_NOT_NEGATIVE, tv_plus(term, -range.low)));
    TV_PUSH(arena, terms, tv_literal(TV_TERM_NOT_NEGATIVE, tv_plus(tv_times(term, -1), range.high)));
    for (TvInt value = range.low; value <= range.high; value++) {
        TvTerm other = tv_not(tv_is_zero(tv_plus(term, -value)));
        TV_PUSH(arena, terms, tv_note(context, other, TV_BY_CONTRADICTION, TV_TERMS(other)));
    }
    tv_note(context, term->logic->falsehood, TV_BY_SOLVER, terms);
}
