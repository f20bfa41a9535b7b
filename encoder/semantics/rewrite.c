#include "encoder/semantics/rewrite.h"

#include "base/error.h"

static TvTerm rebuild_sum(TvTerm term, TvTerms images) {
    TvSum sum;
    tv_sum_start(&sum, term->logic);
    sum.constant = term->constant;
    for (size_t i = 0; i < images.count; i++)
        tv_sum_add(&sum, term->coefficients[i], images.items[i]);
    return tv_sum_finish(&sum);
}

static TvTerm rebuild(TvTerm term, TvTerms images) {
    const TvTerm *image = images.items;
    switch (term->kind) {
    case TV_TERM_SUM: return rebuild_sum(term, images);
    case TV_TERM_PRODUCT: {
        TvTerm product = image[0];
        for (size_t i = 1; i < images.count; i++)
            product = tv_multiply(product, image[i]);
        return product;
    }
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
        TV_PUSH(term->logic->arena, images, rewrite(state, term->arguments[i]));
        changed |= images.items[i] != term->arguments[i];
    }
    return changed ? rebuild(term, images) : term;
}

void tv_bind(TvSubstitution *substitution, TvTerm from, TvTerm to) {
    if (!from->roles)
        return;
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
        TV_PUSH(substitution->images.arena, images, tv_substituter(substitution, *term));
    return images;
}

TvTerm tv_replace(TvTerm term, TvTerm from, TvTerm to) {
    TvSubstitution substitution = tv_substitution(term->logic);
    tv_bind(&substitution, from, to);
    return tv_substituter(&substitution, term);
}

static void collect(TvMap *seen, TvTerms *found, TvTerm term, unsigned roles) {
    if (!(term->roles & roles) || !tv_insert(seen, term))
        return;
    for (size_t i = 0; i < term->count; i++)
        collect(seen, found, term->arguments[i], roles);
    TV_PUSH(seen->arena, *found, term);
}

static TvTerms subterms_with(TvTerm term, unsigned roles) {
    TvMap seen = {.arena = term->logic->arena};
    TvTerms found = {0};
    collect(&seen, &found, term, roles);
    return found;
}

TvTerms tv_subterms(TvTerm term) {
    return subterms_with(term, ~0U);
}

static TvTerms symbols_in(TvTerm term, unsigned roles, size_t most_arguments) {
    TvTerms found = subterms_with(term, roles);
    size_t count = 0;
    TV_EACH (part, found)
        if ((*part)->symbol && ((*part)->symbol->role & roles) && (*part)->count <= most_arguments)
            found.items[count++] = *part;
    found.count = count;
    return found;
}

TvTerms tv_symbols_in(TvTerm term, unsigned roles) {
    return symbols_in(term, roles, SIZE_MAX);
}

TvTerms tv_variables_in(TvTerm term, unsigned roles) {
    return symbols_in(term, roles, 0);
}

bool tv_mentions(TvTerm term, TvTerm part) {
    return part->roles && part->id <= term->id && (term->roles & part->roles) == part->roles &&
           tv_terms_contain(subterms_with(term, part->roles), part);
}

void tv_add_axiom(TvTerms variables, TvTerms triggers, TvTerm body) {
    if (tv_is_true(body))
        return;
    TvArena *arena = body->logic->arena;
    TvAxiom *axiom = tv_duplicate(arena, &(TvAxiom){.body = body}, 1, sizeof *axiom);
    TV_EACH (variable, variables)
        if (!tv_is_number(*variable))
            TV_PUSH(arena, axiom->variables, *variable);
    tv_terms_append(arena, &axiom->triggers, triggers);
    TV_PUSH(arena, body->logic->axioms, axiom);
}

TvTerm tv_instantiate(const TvAxiom *axiom, TvTerms values) {
    TvSubstitution substitution = tv_substitution(axiom->body->logic);
    tv_bind_all(&substitution, axiom->variables, values);
    TvTerm in_range = axiom->body->logic->truth;
    for (size_t i = 0; i < values.count; i++)
        in_range = tv_and(in_range, tv_in_range(values.items[i], axiom->variables.items[i]->range));
    return tv_implies(in_range, tv_substitute(&substitution, axiom->body));
}
