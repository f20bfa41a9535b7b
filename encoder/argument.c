#include "encoder/argument.h"

#include <string.h>

#include "base/text.h"
#include "encoder/premises.h"
#include "encoder/search/print.h"
#include "encoder/search/steps.h"

enum { LONGEST_TERM = 110, MOST_LINKS = 5, MOST_CONDITIONS = 3, MOST_CLAUSES = 2 };

/* What the refutation of "two instances meet" uses. */
typedef struct {
    TvEncoding *encoding;
    const TvConflict *conflict;
    const TvMap *names;
    TvContext *question;
    TvTerms hypotheses; /* of the question */
    TvTerms derived;    /* equations, each after those that it follows from */
    TvTerms facts;      /* of the launch; for an axiom, a variable that no other clause has */
} Outline;

static TvTerms conjuncts_of(TvTerm formula) {
    TvTerms conjuncts = {0};
    tv_add_conjuncts(&conjuncts, formula);
    return conjuncts;
}

static bool is_assumed_in(const TvContext *context, TvTerm formula) {
    TvTerm all = context->assumption;
    return all == formula || (all->kind == TV_TERM_AND && tv_terms_contain(tv_arguments(all), formula));
}

static void follow(Outline *outline, TvContext *context, TvTerm formula, TvMap *seen, bool is_for_solver);

/* The solver is handed all the launch's facts, needed or not, so those are no part of the argument. */
static void follow_step(Outline *outline, TvContext *owner, TvTerm formula, TvMap *seen) {
    const TvTerms step = tv_step_for(owner, formula);
    const TvSequent inference = tv_infer(step);
    const TvInt rule = step.items[0]->constant;
    TV_EACH (premise, inference.premises)
        follow(outline, owner, *premise, seen, rule == TV_BY_SOLVER || rule == TV_BY_BITS);
    if (rule == TV_BY_CONTRADICTION && inference.conclusion)
        follow(outline, tv_assuming(owner, tv_not(inference.conclusion)), formula->logic->falsehood,
               &(TvMap){.arena = seen->arena}, false);
    TV_EACH (axiom, formula->logic->axioms)
        if (rule == TV_BY_INSTANCE && (*axiom)->body == step.items[1] && (*axiom)->variables.count)
            tv_push(&outline->facts, (*axiom)->variables.items[0]);
    if (owner == outline->question && formula->kind == TV_TERM_ZERO)
        tv_push(&outline->derived, formula);
}

/* Goes the way of tv_holds. */
static void follow(Outline *outline, TvContext *context, TvTerm formula, TvMap *seen, bool is_for_solver) {
    if (formula->kind == TV_TERM_AND)
        TV_EACH (part, tv_arguments(formula))
            follow(outline, context, *part, seen, is_for_solver);
    for (const TvContext *owner = context; owner; owner = owner->parent)
        if (is_assumed_in(owner, formula)) {
            if (owner == outline->question && !tv_terms_contain(outline->hypotheses, formula))
                tv_push(&outline->hypotheses, formula);
            else if (!owner->parent && !is_for_solver)
                tv_push(&outline->facts, formula);
            return;
        }
    while (context && !tv_step_for(context, formula).count)
        context = context->parent;
    if (context && tv_insert(seen, formula))
        follow_step(outline, context, formula, seen);
}

/* With the first instance's variables in the place of the second's. */
static TvTerm unprimed(TvTerm term) {
    TvSubstitution originals = tv_substitution(term->logic);
    const TvTerms variables = tv_variables_in(term, TV_INSTANCE_ROLES);
    TV_EACH (variable, variables)
        if ((*variable)->side)
            tv_bind(&originals, *variable, tv_application(term->logic, (*variable)->symbol, (TvTerms){0}));
    return tv_substitute(&originals, term);
}

/* The x of an equation x == x', which says that the two instances agree in x; else NULL. */
static TvTerm agreed_term(TvTerm equation) {
    TvTerm difference = equation->kind == TV_TERM_ZERO ? equation->arguments[0] : NULL;
    if (!difference || !tv_is_value(unprimed(difference), 0))
        return NULL;
    TvSum own;
    tv_sum_start(&own, difference->logic);
    for (size_t i = 0; i < tv_monomial_count(difference); i++)
        if (!tv_monomial(difference, i)->last_side)
            tv_sum_add(&own, tv_coefficient(difference, i), tv_monomial(difference, i));
    TvTerm term = tv_sum_finish(&own);
    return tv_is_number(term) ? NULL : tv_coefficient(term, 0) < 0 ? tv_times(term, -1) : term;
}

/* In backticks, or NULL where it is too long to help. */
static const char *quoted(const Outline *outline, TvTerm term) {
    TvArena *arena = outline->encoding->arena;
    TvMap names = {.arena = arena};
    const TvTerms parts = tv_subterms(term);
    TV_EACH (part, parts) {
        const char *name = tv_is_atom(*part) ? tv_lookup(outline->names, unprimed(*part)) : NULL;
        if (name && !(*part)->last_side)
            tv_store(&names, *part, name);
        else if (name && tv_at(&outline->conflict->b, unprimed(*part)) == *part)
            tv_store(&names, *part, tv_format(arena, "%s'", name));
    }
    const char *text = tv_terms_text(term->logic, TV_TERMS(term), &names);
    return strlen(text) > LONGEST_TERM ? NULL : tv_format(arena, "`%s`", text);
}

/* "`a`, `b` and `c`"; NULL for none, or for too many or too long ones. */
static const char *listed(const Outline *outline, TvTerms terms, size_t most) {
    TvText text = {.arena = outline->encoding->arena};
    for (size_t i = 0; i < terms.count; i++) {
        const char *item = quoted(outline, terms.items[i]);
        if (!item || terms.count > most)
            return NULL;
        tv_appendf(&text, "%s%s", !i ? "" : i + 1 < terms.count ? ", " : " and ", item);
    }
    return terms.count ? tv_text_string(&text) : NULL;
}

static void add_once(TvTerms *terms, TvTerm term) {
    if (term && !tv_terms_contain(*terms, term))
        tv_push(terms, term);
}

static bool any_mentions(TvTerms terms, TvTerm part) {
    TV_EACH (term, terms)
        if (tv_mentions(*term, part))
            return true;
    return false;
}

/* ", where `lane0 < n`": the guards that the proof uses, and the range of any other lane that is a last
 * digit. */
static const char *bounds_used(const Outline *outline, TvTerms indices) {
    TvTerms guards = {0}, bounds = {0};
    TV_EACH (guard, outline->hypotheses)
        if (!(*guard)->last_side)
            tv_push(&guards, *guard);
    TV_EACH (guard, guards)
        if (guards.count <= MOST_CONDITIONS || (*guard)->roles & TV_ROLE_LANE)
            tv_push(&bounds, *guard);
    TV_EACH (index, indices)
        for (size_t i = 0; tv_monomial_count(*index) > 1 && i < tv_monomial_count(*index); i++) {
            TvTerm lane = tv_monomial(*index, i);
            if (tv_is_variable(lane) && lane->roles == TV_ROLE_LANE && tv_coefficient(*index, i) == 1 &&
                !any_mentions(bounds, lane))
                tv_push(&bounds,
                        tv_literal(TV_TERM_NOT_NEGATIVE, tv_plus(tv_times(lane, -1), lane->range.high)));
        }
    const char *text = listed(outline, bounds, MOST_CONDITIONS + 1);
    return text ? tv_format(outline->encoding->arena, ", where %s", text) : "";
}

/* A sum with a quotient or a remainder in it is a step of arithmetic, and tells a reader nothing. */
static bool is_telling(TvTerm term) {
    bool is = !(term->roles & TV_ROLE_LANE);
    for (size_t i = 0; tv_monomial_count(term) > 1 && i < tv_monomial_count(term); i++)
        is &= tv_monomial(term, i)->kind == TV_TERM_SYMBOL || tv_monomial(term, i)->kind == TV_TERM_PRODUCT;
    return is;
}

typedef struct {
    TvTerms given;   /* what two instances agree in if they meet */
    TvTerms links;   /* what they then agree in */
    TvTerms decided; /* the variables that tell two instances apart, unless they are given */
    bool has_gap;    /* the proof does not pass through the equality of each */
} Chain;

static Chain chain_of(const Outline *outline, TvTerms overlap, TvTerms varying) {
    Chain chain = {0};
    TvTerms derived = {0};
    TV_EACH (equation, overlap)
        add_once(&chain.given, agreed_term(*equation));
    TV_EACH (equation, outline->derived)
        add_once(&derived, agreed_term(*equation));
    TV_EACH (term, derived)
        if (!tv_terms_contain(varying, *term) && !tv_terms_contain(chain.given, *term) && is_telling(*term) &&
            chain.links.count < MOST_LINKS && quoted(outline, *term))
            tv_push(&chain.links, *term);
    TV_EACH (variable, varying)
        if (!tv_terms_contain(chain.given, *variable)) {
            tv_push(&chain.decided, *variable);
            chain.has_gap |= !tv_terms_contain(derived, *variable);
        }
    return chain;
}

static const char *one_to_one(const Outline *outline, TvTerms overlap, TvTerms varying, TvRaceKind kind) {
    static const struct {
        const char *map, *plural;
    } words[] = {[TV_BETWEEN_BLOCKS] = {"Block to tile", "blocks"},
                 [TV_WITHIN_BLOCK] = {"Iteration to tile", "iterations"},
                 [TV_WITHIN_OP] = {"Lane to element", "lanes"}};
    TvArena *arena = outline->encoding->arena;
    const Chain chain = chain_of(outline, overlap, varying);
    const char *start = tv_format(arena, "%s is one-to-one, since", words[kind].map);
    if (!chain.decided.count)
        return tv_format(arena, "%s two events on one element have the same %s.", start,
                         listed(outline, varying, SIZE_MAX));
    const char *given = chain.given.count == overlap.count ? listed(outline, chain.given, MOST_LINKS) : NULL;
    const char *equations = listed(outline, overlap, MOST_CONDITIONS);
    const char *premise = given       ? tv_format(arena, "equal %s", given)
                          : equations ? equations
                                      : "an equal address";
    const char *links = listed(outline, chain.links, MOST_LINKS), *bounds = bounds_used(outline, chain.given);
    if (chain.has_gap)
        return tv_format(arena, "%s no two %s have %s%s.", start, words[kind].plural, premise, bounds);
    return tv_format(arena, "%s %s impl%s equal %s%s%s%s.", start, premise,
                     overlap.count > 1 && (given || equations) ? "y" : "ies", links ? links : "",
                     links ? ", and so equal " : "", listed(outline, chain.decided, SIZE_MAX), bounds);
}

static const char *never_meet(const Outline *outline, TvTerms overlap, TvTerms conditions) {
    TvArena *arena = outline->encoding->arena;
    const char *equations = listed(outline, overlap, MOST_CONDITIONS);
    const char *guards = listed(outline, conditions, MOST_CONDITIONS);
    if (!overlap.count)
        return tv_format(arena, "No two such events both run%s%s.", guards ? ", since they would need " : "",
                         guards ? guards : "");
    return tv_format(arena, "They touch different elements, since %s has no solution%s%s.",
                     equations ? equations : "the equation of their addresses",
                     conditions.count ? " where " : "",
                     guards             ? guards
                     : conditions.count ? "both run"
                                        : "");
}

static bool states(const TvPremise *premise, TvTerms facts) {
    TV_EACH (own, premise->facts)
        TV_EACH (fact, facts)
            if (tv_is_variable(*fact) ? tv_mentions(*own, *fact)
                                      : tv_terms_contain(conjuncts_of(*own), *fact))
                return true;
    return false;
}

static const char *clauses_used(const Outline *outline) {
    TvText text = {.arena = outline->encoding->arena};
    size_t count = 0;
    TV_EACH (premise, outline->encoding->premises) {
        if ((*premise)->kind != TV_PREMISE_CLAUSE || !states(*premise, outline->facts))
            continue;
        const char *clause = tv_assumption_of(outline->encoding, *premise).text;
        if (strlen(clause) <= LONGEST_TERM && count++ < MOST_CLAUSES)
            tv_appendf(&text, "%s`%s`", text.length ? " and " : " The proof draws on ", clause);
    }
    tv_append(&text, !count ? "" : count > MOST_CLAUSES ? ", among others." : ".");
    return tv_text_string(&text);
}

/* The variables in which the kind of race has two instances differ; none for two operations of one block. */
static TvTerms varying_in(const TvConflict *conflict, TvRaceKind kind) {
    const TvInstance *a = &conflict->a;
    const TvTerms all = kind == TV_BETWEEN_BLOCKS                 ? tv_block_of(a)
                        : kind == TV_WITHIN_OP                    ? a->lane
                        : a->access->op == conflict->b.access->op ? tv_iterations_of(a)
                                                                  : (TvTerms){0};
    TvTerms varying = {0};
    TV_EACH (variable, all)
        if (!tv_is_number(*variable))
            tv_push(&varying, *variable);
    return varying;
}

static const char *why_disjoint(Outline *outline, TvQuestion question, TvRaceKind kind) {
    TvEncoding *encoding = outline->encoding;
    TvLogic *logic = encoding->logic;
    const TvConflict *conflict = outline->conflict;
    if (tv_is_false(conflict->overlap))
        return "They touch different elements, since the ranges or remainders of their indices differ.";
    const TvTerms varying = varying_in(conflict, kind), meeting = conjuncts_of(conflict->overlap);
    TvTerm same = tv_all_equal(logic, varying, tv_substitute_all(conflict->b.renaming, varying));
    TvTerm differ = varying.count ? tv_not(same) : logic->truth;
    outline->question = tv_context_of_question(encoding, question, logic->truth);
    if (tv_is_false(outline->question->assumption)) /* at sight */
        return varying.count && tv_is_false(tv_and(differ, conflict->overlap))
                   ? one_to_one(outline, conjuncts_of(same), varying, kind)
                   : "The conditions under which the two would run and meet contradict each other outright.";
    follow(outline, outline->question, logic->falsehood, &(TvMap){.arena = encoding->arena}, false);
    TvTerms overlap = {0}, conditions = {0};
    TV_EACH (hypothesis, outline->hypotheses)
        tv_push(tv_terms_contain(meeting, *hypothesis) ? &overlap : &conditions, *hypothesis);
    if (!outline->hypotheses.count)
        return NULL;
    return tv_format(encoding->arena, "%s%s",
                     overlap.count && tv_terms_contain(conditions, differ)
                         ? one_to_one(outline, overlap, varying, kind)
                         : never_meet(outline, overlap, conditions),
                     clauses_used(outline));
}

/* See families_are_disjoint. */
static const char *why_families_are_disjoint(TvEncoding *encoding, const TvPair *pair, const TvMap *names) {
    TvAccess *a = pair->first->family, *b = pair->second->family;
    const TvRaceKind kind = pair->kind == TV_BETWEEN_BLOCKS ? pair->kind
                            : a == b                        ? TV_WITHIN_OP
                                                            : TV_WITHIN_BLOCK;
    Outline outline = {encoding, tv_conflict(encoding, a, b, kind), .names = names};
    const TvAccess *general = a != pair->first ? a : b,
                   *member = a != pair->first ? pair->first : pair->second;
    const char *constants = listed(&outline, tv_after(general->lane, member->lane.count), SIZE_MAX);
    const char *argument = why_disjoint(&outline, outline.conflict->meeting, kind);
    return tv_format(encoding->arena,
                     "Accesses that differ only in constants are taken as one, with %s as a further lane. %s",
                     constants ? constants : "each constant", argument ? argument : "");
}

const char *tv_argument_for(TvEncoding *encoding, const TvPair *pair, const TvMap *names) {
    switch (pair->justification) {
    case TV_BY_DISJOINT_FOOTPRINTS:
        if (!pair->a.access)
            return why_families_are_disjoint(encoding, pair, names);
        return why_disjoint(&(Outline){encoding, tv_conflict(encoding, pair->first, pair->second, pair->kind),
                                       .names = names},
                            pair->race, pair->kind);
    case TV_BY_TOKEN_ORDER:
        return !pair->a.access ? "The second always waits for the first's token, whatever they touch."
                               : "Whenever both run, one waits for the other's token, whatever they touch.";
    case TV_BY_MORAL_STRENGTH:
        return "Both are atomic, on elements of one size, with scopes that take in each other.";
    default: return NULL;
    }
}
