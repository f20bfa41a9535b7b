#include "encoder/semantics/term.h"

static TvTerm rebuild(TvTerm term, TvTerms images) {
    TvTerm *image = images.items;
    TvSum sum;
    switch (term->kind) {
    case TV_TERM_SUM:
        tv_sum_start(&sum, term->logic);
        sum.constant = term->constant;
        for (size_t i = 0; i < images.count; i++)
            tv_sum_add(&sum, term->coefficients[i], image[i]);
        return tv_sum_finish(&sum);
    case TV_TERM_PRODUCT:
        for (size_t i = 1; i < images.count; i++)
            image[0] = tv_multiply(image[0], image[i]);
        return image[0];
    case TV_TERM_SYMBOL: return tv_application(term->logic, term->symbol, images);
    case TV_TERM_DIVIDE: return tv_divide(image[0], image[1]);
    case TV_TERM_MODULO: return tv_modulo(image[0], image[1]);
    case TV_TERM_MINIMUM: return tv_minimum(image[0], image[1]);
    case TV_TERM_CHOICE: return (term->is_expected ? tv_usually : tv_choose)(image[0], image[1], image[2]);
    case TV_TERM_WRAP: return tv_wrap(image[0], term->bits);
    case TV_TERM_BIT_AND: return tv_bit_and(image[0], image[1], term->bits);
    case TV_TERM_NOT_NEGATIVE: return tv_not_negative(image[0]);
    case TV_TERM_ZERO: return tv_is_zero(image[0]);
    case TV_TERM_NOT_ZERO: return tv_not(tv_is_zero(image[0]));
    case TV_TERM_AND: return tv_all(term->logic, images);
    case TV_TERM_OR: return tv_any(term->logic, images);
    }
    TV_UNREACHABLE();
}

TvTerm tv_map_arguments(TvTerm term, TvRewriter rewrite, void *state) {
    if (term->kind == TV_TERM_CHOICE) {
        TvTerm condition = rewrite(state, term->arguments[0]);
        if (tv_is_true(condition) || tv_is_false(condition))
            return rewrite(state, term->arguments[tv_is_true(condition) ? 1 : 2]);
    }
    TvTerm small[8];
    TvTerms images = {small, 0, TV_COUNT_OF(small)};
    bool changed = false;
    for (size_t i = 0; i < term->count; i++) {
        tv_push(&images, rewrite(state, term->arguments[i]));
        changed |= images.items[i] != term->arguments[i];
    }
    return changed ? rebuild(term, images) : term;
}

void tv_bind(TvSubstitution *substitution, TvTerm from, TvTerm to) {
    TV_REQUIRE(tv_is_formula(from) == tv_is_formula(to));
    if (from->roles)
        tv_store(&substitution->images, from, to);
    substitution->roles |= from->roles;
}

void tv_bind_all(TvSubstitution *substitution, TvTerms from, TvTerms to) {
    TV_REQUIRE(from.count == to.count);
    for (size_t i = 0; i < from.count; i++)
        tv_bind(substitution, from.items[i], to.items[i]);
}

TvTerm tv_substituter(void *state, TvTerm term) {
    TvSubstitution *substitution = state;
    if (!(term->roles & substitution->roles))
        return term;
    TvTerm image = tv_lookup(&substitution->images, term);
    if (!image) {
        image = tv_map_arguments(term, tv_substituter, state);
        tv_store(&substitution->images, term, image);
    }
    return image;
}

TvTerm tv_substitute(TvSubstitution *substitution, TvTerm term) {
    return tv_substituter(substitution, term);
}

TvTerms tv_substitute_all(TvSubstitution *substitution, TvTerms terms) {
    TvTerms images = {0};
    TV_EACH (term, terms)
        tv_push(&images, tv_substituter(substitution, *term));
    return images;
}

TvTerm tv_replace(TvTerm term, TvTerm from, TvTerm to) {
    TvSubstitution substitution = tv_substitution(term->logic);
    tv_bind(&substitution, from, to);
    return tv_substituter(&substitution, term);
}

/* Of the subterms that have one of the roles: all, or only the symbols with fewer arguments than a limit. */
static void visit(TvTerms *found, TvTerm term, unsigned roles, size_t limit) {
    if (!(term->roles & roles) || term->last_walk == term->logic->walks)
        return;
    ((struct TvTermNode *)term)->last_walk = term->logic->walks;
    for (size_t i = 0; i < term->count; i++)
        visit(found, term->arguments[i], roles, limit);
    if (!limit || (term->symbol && (term->symbol->role & roles) && term->count < limit))
        tv_push(found, term);
}

static TvTerms collect(TvTerm term, unsigned roles, size_t limit) {
    TvTerms found = {0};
    term->logic->walks++;
    visit(&found, term, roles, limit);
    return found;
}

TvTerms tv_subterms(TvTerm term) {
    return collect(term, ~0U, 0);
}

TvTerms tv_symbols_in(TvTerm term, unsigned roles) {
    return collect(term, roles, SIZE_MAX);
}

TvTerms tv_variables_in(TvTerm term, unsigned roles) {
    return collect(term, roles, 1);
}

bool tv_mentions(TvTerm term, TvTerm part) {
    if (part->id > term->id || (term->roles & part->roles) != part->roles)
        return false;
    collect(term, part->roles, 1);
    return part->last_walk == term->logic->walks;
}

void tv_add_axiom(TvTerms variables, TvTerms triggers, TvTerm body) {
    TvLogic *logic = body->logic;
    TvAxiom axiom = {.triggers = tv_joined(triggers, (TvTerms){0}), .body = body};
    TV_EACH (variable, variables) {
        TV_REQUIRE(tv_is_number(*variable) || tv_is_variable(*variable));
        if (!tv_is_number(*variable))
            tv_push(&axiom.variables, *variable);
    }
    if (!tv_is_true(body))
        TV_PUSH(logic->arena, logic->axioms, tv_duplicate(logic->arena, &axiom, 1, sizeof axiom));
}

TvTerm tv_instantiate(const TvAxiom *axiom, TvTerms values) {
    TvSubstitution substitution = tv_substitution(axiom->body->logic);
    tv_bind_all(&substitution, axiom->variables, values);
    TvTerm in_range = axiom->body->logic->truth;
    for (size_t i = 0; i < values.count; i++)
        in_range = tv_and(in_range, tv_in_range(values.items[i], axiom->variables.items[i]->range));
    return tv_implies(in_range, tv_substitute(&substitution, axiom->body));
}
