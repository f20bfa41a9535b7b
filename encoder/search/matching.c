#include "encoder/search/matching.h"

#include "encoder/search/budgets.h"
#include "encoder/search/state.h"
#include "encoder/search/steps.h"
#include "encoder/search/terms.h"

enum { MAX_VARIABLES = 48 };

/* The axiom with variables that occur in no query, and with its triggers. */
typedef struct {
    const TvAxiom *axiom;
    TvTerms variables, triggers;
} Pattern;

static const Pattern *pattern_of(const TvAxiom *axiom) {
    TvLogic *logic = axiom->body->logic;
    void **known = tv_map_place(&tv_search_state(logic)->patterns, &axiom, sizeof(const TvAxiom *));
    if (*known)
        return *known;
    Pattern *pattern = TV_NEW(logic->arena, Pattern);
    pattern->axiom = axiom;
    TvSubstitution renaming = tv_substitution(logic);
    TV_EACH (variable, axiom->variables) {
        TvTerm bound = tv_fresh_variable(logic, TV_ROLE_BOUND, (*variable)->range, (*variable)->symbol->name);
        tv_bind(&renaming, *variable, bound);
        TV_PUSH(logic->arena, pattern->variables, bound);
    }
    TvTerms candidates = axiom->triggers.count ? axiom->triggers : tv_symbols_in(axiom->body, ~0U);
    TV_EACH (candidate, candidates) {
        TvTerm trigger = tv_substitute(&renaming, *candidate);
        if (trigger->kind == TV_TERM_SYMBOL && trigger->count)
            TV_PUSH(logic->arena, pattern->triggers, trigger);
    }
    return *known = pattern;
}

/* Any values give a true instance, so matching is only a guess at useful ones. */
typedef struct {
    TvTerm values[MAX_VARIABLES];
} Match;

typedef struct {
    const Pattern *axiom;
    TvTerms applications;
    TvTerms *instances;
    TvMap tried;
    size_t attempts;
} Matcher;

/* Solves pattern == value for the pattern's one free variable. */
static void match_argument(const Pattern *axiom, Match *match, TvTerm pattern, TvTerm value) {
    size_t free_count = 0, position = 0;
    TvTerm rest = pattern;
    for (size_t i = 0; i < axiom->variables.count; i++) {
        TvInt coefficient = tv_coefficient_of(pattern, axiom->variables.items[i]);
        if (!coefficient)
            continue;
        rest = tv_subtract(rest, tv_times(axiom->variables.items[i], coefficient));
        if (match->values[i]) {
            rest = tv_add(rest, tv_times(match->values[i], coefficient));
        } else {
            free_count++;
            position = i;
        }
    }
    if (free_count != 1 || (rest->roles & TV_ROLE_BOUND))
        return;
    TvTerm scale = tv_number(value->logic, tv_coefficient_of(pattern, axiom->variables.items[position]));
    match->values[position] = tv_divide(tv_subtract(value, rest), scale);
}

static void extend(Matcher *matcher, const Match *match) {
    const Pattern *axiom = matcher->axiom;
    size_t next = 0;
    while (next < axiom->variables.count && match->values[next])
        next++;
    void **tried = tv_map_place(&matcher->tried, match->values, axiom->variables.count * sizeof(TvTerm));
    if (*tried || matcher->attempts >= TV_MATCH_MAX_INSTANCES)
        return;
    *tried = matcher;
    if (next == axiom->variables.count) {
        matcher->attempts++;
        TvTerms terms = tv_terms_with_room(matcher->tried.arena, next + 1),
                values = {(TvTerm *)match->values, next, 0};
        TV_PUSH(matcher->tried.arena, terms, axiom->axiom->body);
        tv_terms_append(matcher->tried.arena, &terms, values);
        TV_PUSH(matcher->tried.arena, *matcher->instances,
                tv_note_lemma(tv_instantiate(axiom->axiom, values), TV_BY_INSTANCE, terms));
        return;
    }
    TV_EACH (trigger, axiom->triggers)
        TV_EACH (application, matcher->applications) {
            if ((*application)->symbol != (*trigger)->symbol)
                continue;
            Match extended = *match;
            for (size_t i = 0; i < (*trigger)->count; i++)
                match_argument(axiom, &extended, (*trigger)->arguments[i], (*application)->arguments[i]);
            if (extended.values[next])
                extend(matcher, &extended);
        }
}

void tv_suggest_instances(const TvAxiom *axiom, TvTerms applications, TvTerms *instances) {
    Matcher matcher = {pattern_of(axiom), applications, instances, {.arena = axiom->body->logic->arena}, 0};
    if (axiom->variables.count <= MAX_VARIABLES && applications.count)
        extend(&matcher, &(Match){0});
}
