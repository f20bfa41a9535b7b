#include "encoder/fix/bounds.h"

#include <string.h>

#include "base/text.h"
#include "encoder/check/resolve.h"
#include "encoder/search/budgets.h"
#include "encoder/search/combination.h"
#include "encoder/search/print.h"
#include "encoder/search/refute.h"
#include "encoder/search/simplify.h"
#include "encoder/search/valuation.h"
#include "encoder/semantics/encoding.h"
#include "encoder/vacuity.h"
#include "model/argument.h"

enum { LONGEST_TEXT = 140, LARGEST_PLAIN_SIZE = 1 << 20, SAMPLED_ELEMENTS = 64 };

typedef struct {
    TvTerm formula;
    const char *text; /* as a clause of a contract */
} Clause;

typedef TV_LIST(Clause) Clauses;

typedef struct {
    TvEncoding *encoding;
    const TvHazard *hazard;
    int candidates;
} BoundsMender;

static bool is_refuted(TvEncoding *encoding, TvQuestion question, TvTerm more) {
    tv_add_conjuncts(&question.formulas, more);
    tv_set_budget(encoding->logic->smt, TV_MEND_CANDIDATE_WORK);
    return tv_refute(encoding->launch, question, TV_EFFORT_BRIEF) == TV_UNSATISFIABLE;
}

static bool can_be_written(TvTerm formula) {
    TvTerms parts = tv_subterms(formula);
    TV_EACH (part, parts)
        if ((*part)->kind == TV_TERM_WRAP || (*part)->kind == TV_TERM_BIT_AND ||
            ((*part)->symbol && (*part)->count))
            return false;
    return formula->roles == TV_ROLE_LAUNCH && strlen(tv_term_text(formula)) <= LONGEST_TEXT;
}

static bool holds_on_record(TvEncoding *encoding, TvTerm formula) {
    TV_EACH (launch, encoding->problem->launches)
        if (!tv_holds_in_launch(encoding, launch, formula))
            return false;
    return true;
}

/* Stands for any element of an array. */
typedef struct {
    TvTerm proxy;
    size_t param;
    const char *loops; /* over all of them, as a contract writes it; or NULL */
} AnyElement;

/* The first few, which show a broken alignment, and the least and the greatest, which show a broken limit. */
static TvTerms telling_values(TvEncoding *encoding, const TvLaunch *launch, size_t index) {
    const TvParam *param = &encoding->problem->params.items[index];
    const TvArgument *array = &launch->arguments[index];
    const size_t count = array->values.count + array->cells.count;
    const bool has_zeros = array->cells.count && (int64_t)count < tv_element_count(array);
    TvTerms values = {0};
    TvInt least = 0, greatest = 0;
    for (size_t i = 0; i < count + has_zeros; i++) {
        const int64_t bits = i == count            ? 0
                             : array->values.count ? array->values.items[i].integer
                                                   : array->cells.items[i].value.integer;
        const TvInt value = tv_integer_value(bits, param->scalar, param->is_unsigned);
        least = !i || value < least ? value : least;
        greatest = !i || value > greatest ? value : greatest;
        if (i < SAMPLED_ELEMENTS)
            TV_PUSH(encoding->arena, values, tv_constant(encoding, value));
    }
    if (count) {
        TV_PUSH(encoding->arena, values, tv_constant(encoding, least));
        TV_PUSH(encoding->arena, values, tv_constant(encoding, greatest));
    }
    return values;
}

static bool holds_of_recorded_contents(TvEncoding *encoding, TvTerm formula, AnyElement any) {
    TV_EACH (launch, encoding->problem->launches) {
        TvTerms values = telling_values(encoding, launch, any.param);
        TV_EACH (value, values)
            if (!tv_holds_in_launch(encoding, launch, tv_replace(formula, any.proxy, *value)))
                return false;
    }
    return true;
}

/* A clause under which the operation never runs mends nothing. */
static bool mends(BoundsMender *mender, TvTerm condition, TvTerm clause) {
    TvEncoding *encoding = mender->encoding;
    return mender->candidates++ < TV_MEND_MAX_CANDIDATES &&
           is_refuted(encoding, tv_breach_of(mender->hazard, condition), clause) &&
           !is_refuted(encoding, tv_breach_of(mender->hazard, encoding->logic->falsehood), clause);
}

static TvTerm without_wraps(void *state, TvTerm term) {
    TvTerm image = term->count ? tv_lookup(state, term) : term;
    if (!image) {
        bool is_narrow = term->kind == TV_TERM_WRAP && term->bits < 64;
        image = is_narrow ? without_wraps(state, term->arguments[0])
                          : tv_map_arguments(term, without_wraps, state);
        tv_store(state, term, image);
    }
    return image;
}

/* At the first or last block, iteration and lane, where an index is usually least or greatest. */
static TvTerm at_corner(const BoundsMender *mender, TvTerm formula, bool is_last) {
    TvEncoding *encoding = mender->encoding;
    TvTerm zero = tv_constant(encoding, 0);
    for (const TvOp *op = tv_enclosing_loop(mender->hazard->op); op; op = tv_enclosing_loop(op)) {
        const TvLoop *loop = tv_loop(encoding, op);
        if (loop->trips)
            formula = tv_replace(formula, loop->iteration,
                                 is_last ? tv_plus(tv_simplify_quickly(mender->hazard->context,
                                                                       tv_resolve(encoding, loop->trips)),
                                                   -1)
                                         : zero);
    }
    TvSubstitution corner = tv_substitution(encoding->logic);
    for (size_t axis = 0; axis < TV_GRID_AXES; axis++)
        tv_bind(&corner, encoding->block.items[axis],
                is_last ? tv_plus(encoding->grid.items[axis], -1) : zero);
    TvTerms lanes = tv_variables_in(formula, TV_ROLE_LANE);
    TV_EACH (lane, lanes)
        tv_bind(&corner, *lane, is_last ? tv_constant(encoding, (*lane)->range.high) : zero);
    return tv_substitute(&corner, formula);
}

/* People write `n >= 256`, not `255 < n`. */
static const char *clause_text(TvTerm formula) {
    TvTerm row = formula->kind == TV_TERM_NOT_NEGATIVE ? formula->arguments[0] : NULL;
    if (!row || tv_monomial_count(row) != 1 || tv_coefficient(row, 0) != 1)
        return tv_term_text(formula);
    TvArena *arena = formula->logic->arena;
    return tv_format(arena, "%s >= %s", tv_term_text(tv_monomial(row, 0)),
                     tv_int_text(arena, -row->constant));
}

/* A clause that a recorded launch breaks is no answer. */
static void propose(TvEncoding *encoding, Clauses *clauses, TvTerm formula) {
    if (can_be_written(formula) && holds_on_record(encoding, formula))
        TV_PUSH(formula->logic->arena, *clauses, (Clause){formula, clause_text(formula)});
}

static AnyElement any_element_like(const TvEncoding *encoding, TvTerm element) {
    static const char indices[] = "ijkl";
    for (size_t i = 0; i < encoding->problem->params.count; i++) {
        const TvParam *param = &encoding->problem->params.items[i];
        if (encoding->parameters[i].contents != element->symbol || param->kind == TV_PARAM_POINTER ||
            param->rank >= (int)sizeof indices)
            continue;
        TvText name = {.arena = encoding->arena}, loops = {.arena = encoding->arena};
        for (int axis = 0; axis < param->rank; axis++) {
            tv_appendf(&name, "%s%c", axis ? ", " : "", indices[axis]);
            tv_appendf(&loops, " for %c in range(%s.shape[%d])", indices[axis], param->name, axis);
        }
        TvTerm proxy =
            tv_fresh_variable(encoding->logic, TV_ROLE_LAUNCH, element->range,
                              tv_format(encoding->arena, "%s[%s]", param->name, tv_text_string(&name)));
        return (AnyElement){proxy, i, tv_text_string(&loops)};
    }
    return (AnyElement){0};
}

/* A condition on a loaded index is asked of every element of its array. */
static void propose_corners(const BoundsMender *mender, Clauses *clauses, TvTerm condition) {
    TvEncoding *encoding = mender->encoding;
    TvTerms elements = tv_symbols_in(condition, TV_ROLE_CONTENTS);
    TvTerm element = elements.count ? elements.items[elements.count - 1] : NULL;
    const AnyElement any = element ? any_element_like(encoding, element) : (AnyElement){0};
    for (int is_last = 0; is_last <= 1; is_last++) {
        TvTerm corner =
            at_corner(mender, any.loops ? tv_replace(condition, element, any.proxy) : condition, is_last);
        if (!any.loops)
            propose(encoding, clauses, corner);
        else if (can_be_written(corner) && holds_of_recorded_contents(encoding, corner, any))
            TV_PUSH(encoding->arena, *clauses,
                    (Clause){tv_replace(corner, any.proxy, element),
                             tv_format(encoding->arena, "all(%s%s)", clause_text(corner), any.loops)});
    }
}

typedef struct {
    TvMap images;
    TvTerm conditions;
} Straightener;

static TvTerm straighten(void *state, TvTerm term) {
    Straightener *straightener = state;
    TvTerm image = term->count ? tv_lookup(&straightener->images, term) : term;
    if (image)
        return image;
    if (term->kind == TV_TERM_WRAP) {
        image = straighten(state, term->arguments[0]);
        straightener->conditions =
            tv_and(straightener->conditions, tv_in_range(image, tv_signed_range(term->bits)));
    } else if (term->kind == TV_TERM_CHOICE && term->is_expected) {
        TvTerm condition = straighten(state, term->arguments[0]);
        straightener->conditions = tv_and(straightener->conditions, condition);
        image = straighten(state, term->arguments[1]);
    } else {
        image = tv_map_arguments(term, straighten, state);
    }
    tv_store(&straightener->images, term, image);
    return image;
}

/* Implies the condition: nothing wraps, no load is masked, no divisor is zero, and the condition then holds.
 */
static TvTerm in_the_usual_case(TvTerm condition) {
    Straightener straightener = {{.arena = condition->logic->arena}, condition->logic->truth};
    TvTerm straight = straighten(&straightener, condition);
    return tv_and(straightener.conditions, straight);
}

/* Where constants alone bound the index. */
static void propose_greatest_index(const BoundsMender *mender, Clauses *clauses, TvTerm condition,
                                   TvTerm size) {
    if (condition->kind != TV_TERM_NOT_NEGATIVE || tv_coefficient_of(condition->arguments[0], size) != 1)
        return;
    TvInt needed =
        tv_range_in(tv_facts_of(mender->hazard->context), tv_subtract(size, condition->arguments[0])).high;
    if (needed < LARGEST_PLAIN_SIZE)
        propose(mender->encoding, clauses, tv_not_negative(tv_plus(size, -needed)));
}

/* The plainest first: a size at least another, whole tiles, and then the extreme index itself. */
static Clauses candidates_for(const BoundsMender *mender, TvTerm condition) {
    TvEncoding *encoding = mender->encoding;
    TvTerm breach = tv_all(encoding->logic, tv_breach_of(mender->hazard, condition).formulas);
    TvTerms own = tv_variables_in(condition, TV_ROLE_LAUNCH), all = tv_variables_in(breach, TV_ROLE_LAUNCH);
    TvTerms lanes = tv_variables_in(condition, TV_ROLE_LANE);
    Clauses clauses = {0};
    TV_EACH (size, own)
        TV_EACH (other, all)
            if (size != other && condition->kind == TV_TERM_NOT_NEGATIVE &&
                tv_coefficient_of(condition->arguments[0], *size) > 0)
                propose(encoding, &clauses, tv_at_most(*other, *size));
    TV_EACH (size, own)
        propose_greatest_index(mender, &clauses, condition, *size);
    TV_EACH (size, all)
        TV_EACH (lane, lanes)
            propose(encoding, &clauses,
                    tv_is_zero(tv_modulo(*size, tv_constant(encoding, (*lane)->range.high + 1))));
    propose_corners(mender, &clauses, condition);
    return clauses;
}

/* The conditions that the launch's facts leave open; none if there are too many. */
static TvTerms open_conditions(const BoundsMender *mender, TvTerm safe) {
    TvTerms conditions = {0}, open = {0};
    tv_add_conjuncts(&conditions, safe);
    TV_EACH (condition, conditions)
        if (!is_refuted(mender->encoding, tv_breach_of(mender->hazard, *condition), safe->logic->truth))
            TV_PUSH(safe->logic->arena, open, *condition);
    return open.count <= TV_MEND_MAX_CONDITIONS ? open : (TvTerms){0};
}

/* Each in backquotes, but for those that the others imply. */
static const char *text_of_needed(const BoundsMender *mender, Clauses clauses) {
    TvEncoding *encoding = mender->encoding;
    TvText text = {.arena = encoding->arena};
    TV_EACH (clause, clauses) {
        TvTerm others = encoding->logic->truth;
        TV_EACH (other, clauses)
            others = other == clause ? others : tv_and(others, other->formula);
        if (others != encoding->logic->truth &&
            is_refuted(encoding, tv_breach_of(mender->hazard, clause->formula), others))
            clause->formula = encoding->logic->truth;
        else
            tv_appendf(&text, "%s`%s`", text.length ? " and " : "", clause->text);
    }
    return text.length ? tv_text_string(&text) : NULL;
}

/* NULL unless together they prove the hazard absent. */
static const char *clauses_for(BoundsMender *mender, TvTerms conditions) {
    TvEncoding *encoding = mender->encoding;
    Clauses chosen = {0};
    TvTerm all = encoding->logic->truth;
    TV_EACH (condition, conditions) {
        if (chosen.count && is_refuted(encoding, tv_breach_of(mender->hazard, *condition), all))
            continue;
        Clauses candidates = candidates_for(mender, *condition);
        const Clause *found = NULL;
        TV_EACH (clause, candidates)
            found = !found && mends(mender, *condition, tv_and(all, clause->formula)) ? clause : found;
        if (!found)
            return NULL;
        all = tv_and(all, found->formula);
        TV_PUSH(encoding->arena, chosen, *found);
    }
    return text_of_needed(mender, chosen);
}

static bool is_mended_by_wide_indices(TvEncoding *encoding, const TvHazard *hazard) {
    if (hazard->kind != TV_LEAVES_ARRAY)
        return false;
    TvAccess wide = *hazard->instance.access;
    wide.footprint = tv_map_footprint(wide.footprint, without_wraps, &(TvMap){.arena = encoding->arena});
    wide.context = NULL;
    wide.array = NULL;
    wide.stays_inside = NULL;
    tv_set_budget(encoding->logic->smt, TV_MEND_CANDIDATE_WORK);
    TvTerm inside = tv_stays_inside(encoding, &wide);
    return inside && is_refuted(encoding, tv_breach_of(&(TvHazard){.context = wide.context}, inside),
                                encoding->logic->truth);
}

/* With coordinates, or with none the offset in an array that may have gaps. */
static TvTerm plainest_form(const TvEncoding *encoding, const TvHazard *hazard) {
    const TvAccess *access = hazard->instance.access;
    bool has_coordinates =
        hazard->kind == TV_LEAVES_ARRAY && access->array && !tv_elements_at(encoding, access->origin);
    return in_the_usual_case(has_coordinates ? access->is_inside : hazard->safe);
}

/* A contract's equations leave one name for equal sizes. The array's own is the one to show. */
static const char *in_own_names(const TvEncoding *encoding, const TvHazard *hazard, TvTerm formula) {
    const TvArray *array = hazard->instance.access ? hazard->instance.access->array : NULL;
    TvMap names = {.arena = formula->logic->arena};
    for (size_t axis = 0; array && !array->is_view && axis < array->shape.count; axis++)
        if (tv_is_variable(array->shape.items[axis]) && !tv_lookup(&names, array->shape.items[axis]))
            tv_store(&names, array->shape.items[axis],
                     tv_format(names.arena, "%s.shape[%zu]", tv_array_text(encoding, array->number), axis));
    return tv_terms_text(formula->logic, TV_TERMS(formula), &names);
}

static bool holds_with_all(TvTerm formula, TvTerms variables, TvInt value) {
    TvValuation *valuation = tv_valuation_new(formula->logic);
    TV_EACH (variable, variables)
        tv_choose_value(valuation, *variable, value);
    return tv_value_of(valuation, formula);
}

/* The least value, the same for each size that goes into it, at which the last lane's arithmetic wraps; or
 * NULL. */
static const char *onset_of_wrap(const BoundsMender *mender) {
    TvArena *arena = mender->encoding->arena;
    TvTerms parts = tv_subterms(mender->hazard->safe);
    TV_EACH (part, parts) {
        if ((*part)->kind != TV_TERM_WRAP || (*part)->bits >= 64)
            continue;
        TvTerm fits =
            at_corner(mender, tv_in_range((*part)->arguments[0], tv_signed_range((*part)->bits)), true);
        TvTerms sizes = tv_variables_in(fits, TV_ROLE_LAUNCH);
        TvInt low = 1, high = tv_signed_range(32).high;
        if (fits->roles != TV_ROLE_LAUNCH || !holds_with_all(fits, sizes, low) ||
            holds_with_all(fits, sizes, high))
            continue;
        while (low + 1 < high)
            *(holds_with_all(fits, sizes, (low + high) / 2) ? &low : &high) = (low + high) / 2;
        TvText names = {.arena = arena};
        TV_EACH (size, sizes)
            tv_appendf(&names, "%s == ", tv_term_text(*size));
        return tv_format(arena, "the last lane's index wraps from `%s%s` on", tv_text_string(&names),
                         tv_int_text(arena, high));
    }
    return NULL;
}

void tv_suggest_for_hazard(TvEncoding *encoding, const TvHazard *hazard, TvViolation *violation) {
    BoundsMender mender = {.encoding = encoding, .hazard = hazard};
    TvTerms conditions = open_conditions(&mender, plainest_form(encoding, hazard));
    const char *needed =
        conditions.count ? in_own_names(encoding, hazard, tv_all(encoding->logic, conditions)) : NULL;
    needed = needed && strlen(needed) <= LONGEST_TEXT && tv_all(encoding->logic, conditions)->roles ? needed
                                                                                                    : NULL;
    const char *clauses = violation->is_recorded ? NULL : clauses_for(&mender, conditions);
    const char *change = NULL;
    const bool wraps = is_mended_by_wide_indices(encoding, hazard);
    const char *onset = wraps && violation->explanation ? onset_of_wrap(&mender) : NULL;
    if (onset)
        violation->explanation = tv_format(encoding->arena, "%s; %s", violation->explanation, onset);
    if (wraps)
        change = "compute the index in 64 bits";
    else if (needed && hazard->kind == TV_LEAVES_ARRAY)
        change = tv_format(encoding->arena, "mask the access by `%s`", needed);
    else if (hazard->kind == TV_STRAY_INDEX)
        change = "clamp the index to the index space, or skip the access where it is outside";
    if (needed && !violation->explanation)
        violation->explanation = tv_format(encoding->arena, "no mask, branch or clause ensures `%s`", needed);
    if (clauses)
        violation->fix = tv_format(encoding->arena, "%s%sif every caller keeps to it, require %s",
                                   change ? change : "", change ? "; or " : "", clauses);
    else
        violation->fix = change;
}
