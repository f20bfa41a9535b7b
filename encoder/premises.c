#include "encoder/premises.h"

#include <string.h>

#include "encoder/search/print.h"

typedef struct {
    TvPremise premise;
    TvAssumption assumption;
} Reported;

void tv_take_for_granted(TvEncoding *encoding, TvSource source, const char *text, bool unchecked) {
    Reported *reported = TV_NEW(encoding->arena, Reported);
    *reported = (Reported){{.kind = TV_PREMISE_REPORTED}, {text, source, unchecked}};
    TV_PUSH(encoding->arena, encoding->premises, &reported->premise);
}

static int64_t max_elements_of(const TvProblem *problem, size_t array) {
    return array < problem->params.count
               ? problem->params.items[array].max_elements
               : problem->view_arrays.items[array - problem->params.count].max_elements;
}

/* The words before the array's name, or NULL for a premise that is not about one. */
static const char *claim_about_array(const TvEncoding *encoding, const TvPremise *premise) {
    switch (premise->kind) {
    case TV_PREMISE_SEPARATION: return "no two elements share an address in";
    case TV_PREMISE_SIGNS: return "no stride is negative in";
    case TV_PREMISE_GAPS: return "accesses within the span hit no gap in";
    case TV_PREMISE_SPAN:
        return tv_format(
            encoding->arena, "the span is below %s elements in",
            tv_term_text(tv_constant(encoding, max_elements_of(encoding->problem, premise->subject))));
    default: return NULL;
    }
}

TvAssumption tv_assumption_of(const TvEncoding *encoding, const TvPremise *premise) {
    const TvProblem *problem = encoding->problem;
    TvArena *arena = encoding->arena;
    const size_t at = premise->subject;
    switch (premise->kind) {
    case TV_PREMISE_GRID:
        return (TvAssumption){tv_format(arena, "grid[%zu] == %s", at, problem->grid[at].text),
                              problem->grid[at].source, false};
    case TV_PREMISE_CLAUSE:
        return (TvAssumption){problem->requires.items[at].text, problem->requires.items[at].source, false};
    case TV_PREMISE_UNUSED_AXIS:
        return (TvAssumption){tv_format(arena, "grid[%zu] == 1", at), TV_FROM_DEFAULT, false};
    case TV_PREMISE_GRID_LANES:
        return (TvAssumption){
            tv_format(arena, "grid[0] * grid[1] * grid[2] * %lld < 2**31", (long long)problem->largest_tile),
            TV_FROM_DEFAULT, false};
    case TV_PREMISE_SEPARATION:
    case TV_PREMISE_SPAN:
    case TV_PREMISE_SIGNS:
    case TV_PREMISE_GAPS: {
        const bool is_stated = premise->kind == TV_PREMISE_SPAN && max_elements_of(problem, at) != INT64_C(1)
                                                                                                       << 31;
        return (TvAssumption){
            tv_format(arena, "%s %s", claim_about_array(encoding, premise), tv_array_text(encoding, at)),
            is_stated ? TV_FROM_CONTRACT : TV_FROM_DEFAULT, premise->kind == TV_PREMISE_GAPS};
    }
    case TV_PREMISE_PARAMETERS:
        return (TvAssumption){
            problem->name_states_facts
                ? "the parameters are as the entry name and the dump's assume operations state"
                : "the parameters are as the dump's assume operations and its views' constants state",
            TV_FROM_DUMP, false};
    case TV_PREMISE_RECORDED_LAUNCH:
        return (TvAssumption){"the grid, sizes, scalars and aliasing are those of a recorded launch",
                              TV_FROM_CONTRACT, false};
    case TV_PREMISE_RECORDED_CONTENTS:
        return (TvAssumption){"integer arrays hold what the launch records", TV_FROM_CONTRACT, false};
    case TV_PREMISE_ANNOTATION:
        return (TvAssumption){tv_annotation_text(encoding, problem->entry->ops.items[at]), TV_FROM_DUMP,
                              true};
    case TV_PREMISE_ALIGNED_ATOMICS:
        return (TvAssumption){"every atomic access is aligned to its size", TV_FROM_DEFAULT, true};
    case TV_PREMISE_REPORTED: return ((const Reported *)premise)->assumption;
    }
    TV_UNREACHABLE();
}

static bool touches(const bool *is_linked, TvTerm term) {
    TvTerms symbols = tv_symbols_in(term, ~(unsigned)TV_ROLE_BOUND);
    TV_EACH (symbol, symbols)
        if (is_linked[(*symbol)->symbol->id])
            return true;
    return false;
}

static void link(bool *is_linked, TvTerm term) {
    TvTerms symbols = tv_symbols_in(term, ~(unsigned)TV_ROLE_BOUND);
    TV_EACH (found, symbols) {
        const TvSymbol *symbol = (*found)->symbol;
        bool is_new = !is_linked[symbol->id];
        is_linked[symbol->id] = true;
        if (is_new && symbol->defined_by)
            link(is_linked, symbol->defined_by);
    }
}

/* A loop's recurrence ties a carried value to all that it is made from. */
static bool is_about_linked_value(const bool *is_linked, const TvAxiom *axiom) {
    TvTerm subject = axiom->triggers.count == 1 ? axiom->triggers.items[0] : NULL;
    return subject && subject->kind == TV_TERM_SYMBOL && subject->symbol->role == TV_ROLE_CARRIED &&
           is_linked[subject->symbol->id];
}

/* A fact that fixes a variable leaves no trace in later terms, so it is taken to be used. */
static bool fixes_a_variable(TvTerm fact) {
    TvTerms variables = tv_variables_in(fact, TV_ROLE_LAUNCH);
    TV_EACH (variable, variables)
        if ((*variable)->symbol->defined_by && !(*variable)->symbol->defined_by->roles)
            return true;
    return false;
}

void tv_use_premises_about(TvEncoding *encoding, TvTerms terms) {
    bool *is_linked = TV_NEW_ARRAY(encoding->arena, bool, encoding->logic->symbols.count + 1);
    TvMap followed = {.arena = encoding->arena};
    TV_EACH (term, terms)
        link(is_linked, *term);
    for (size_t count = SIZE_MAX; count != followed.count;) {
        count = followed.count;
        TV_EACH (axiom, encoding->logic->axioms)
            if (is_about_linked_value(is_linked, *axiom) && tv_insert(&followed, (*axiom)->body))
                link(is_linked, (*axiom)->body);
        TV_EACH (premise, encoding->premises)
            TV_EACH (fact, (*premise)->facts) {
                bool is_followed = tv_lookup(&followed, *fact) != NULL;
                if (!is_followed && touches(is_linked, *fact)) {
                    is_followed = tv_insert(&followed, *fact);
                    link(is_linked, *fact);
                }
                (*premise)->is_used |= is_followed || fixes_a_variable(*fact);
            }
    }
}

static bool fixes_an_extent(const TvProblem *problem) {
    TV_EACH (param, problem->params)
        for (int axis = 0; axis < param->rank; axis++)
            if (param->shape[axis].is_fixed || param->stride[axis].is_fixed)
                return true;
    return false;
}

/* The encoding has no way to do without it. */
static bool is_essential(const TvEncoding *encoding, const TvPremise *premise) {
    switch (premise->kind) {
    case TV_PREMISE_SIGNS:
    case TV_PREMISE_GAPS:
    case TV_PREMISE_RECORDED_LAUNCH:
    case TV_PREMISE_REPORTED: return true;
    case TV_PREMISE_PARAMETERS: return fixes_an_extent(encoding->problem);
    default: return false;
    }
}

static bool is_listed(const TvEncoding *encoding, const TvPremise *premise) {
    return premise->is_used || is_essential(encoding, premise) ||
           (premise->kind == TV_PREMISE_PARAMETERS && encoding->problem->name_states_facts);
}

TvPremises tv_optional_premises(const TvEncoding *encoding) {
    TvPremises optional = {0};
    TV_EACH (premise, encoding->premises)
        if (is_listed(encoding, *premise) && !is_essential(encoding, *premise))
            TV_PUSH(encoding->arena, optional, *premise);
    return optional;
}

/* One line for a claim about several arrays. NULL for any but the first of them. */
static const char *text_for(const TvEncoding *encoding, TvPremise *const *premise) {
    const char *claim = claim_about_array(encoding, *premise),
               *text = tv_assumption_of(encoding, *premise).text;
    TvMap named = {.arena = encoding->arena};
    TV_EACH (other, encoding->premises) {
        if (!claim || (*other)->kind != (*premise)->kind || !is_listed(encoding, *other) ||
            strcmp(claim, claim_about_array(encoding, *other)) != 0)
            continue;
        if (other < premise)
            return NULL;
        const char *name = tv_array_text(encoding, (*other)->subject);
        void **is_named = tv_map_place(&named, name, strlen(name));
        if (other > premise && !*is_named)
            text = tv_format(encoding->arena, "%s, %s", text, name);
        *is_named = *other;
    }
    return text;
}

void tv_list_assumption(TvArena *arena, TvVerdict *verdict, TvAssumption assumption) {
    TV_EACH (listed, verdict->assumptions)
        if (!strcmp(listed->text, assumption.text))
            return;
    TV_PUSH(arena, verdict->assumptions, assumption);
}

void tv_list_assumptions(const TvEncoding *encoding, TvVerdict *verdict) {
    TV_EACH (premise, encoding->premises) {
        if (!is_listed(encoding, *premise))
            continue;
        TvAssumption assumption = tv_assumption_of(encoding, *premise);
        assumption.text = text_for(encoding, premise);
        if (assumption.text)
            tv_list_assumption(encoding->arena, verdict, assumption);
    }
}
