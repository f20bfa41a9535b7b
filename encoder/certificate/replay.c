#include "encoder/certificate/replay.h"

#include "encoder/check/bits.h"
#include "encoder/check/conflict.h"
#include "encoder/check/launch.h"
#include "encoder/check/rules.h"
#include "encoder/search/budgets.h"
#include "encoder/search/solver.h"

/* The others have an owner or a definition, which only the encoding can give them. */
enum { DECLARABLE_ROLES = ~(TV_ROLE_ORIGIN | TV_ROLE_READ | TV_ROLE_CARRIED | TV_ROLE_UNMODELLED) };

static void note_fault(TvSectionReplay *replay, const char *line, const char *fault) {
    replay->faulty_line = replay->fault ? replay->faulty_line : line;
    replay->fault = replay->fault ? replay->fault : fault;
}

static const TvSymbol *symbol_of(TvSectionReplay *replay, TvLogic *logic, const TvSavedSymbol *saved) {
    const TvSymbol *symbol = tv_find_symbol(logic, saved->key);
    if (!symbol && (saved->role & DECLARABLE_ROLES))
        symbol = tv_symbol(logic, saved->role, saved->range, saved->key);
    if (symbol && symbol->role == saved->role && symbol->declared.low == saved->range.low &&
        symbol->declared.high == saved->range.high && (!symbol->arity || symbol->arity == saved->arity + 1))
        return symbol;
    note_fault(replay, saved->line, "the kernel has no such symbol");
    return NULL;
}

static TvTerm sum_of(TvLogic *logic, const TvSavedTerm *saved, TvTerms monomials) {
    TvSum sum;
    tv_sum_start(&sum, logic);
    tv_sum_add_constant(&sum, saved->constant);
    for (size_t i = 0; i < monomials.count; i++)
        tv_sum_add(&sum, saved->coefficients.items[i], monomials.items[i]);
    return tv_sum_finish(&sum);
}

/* No simplification, since the term is to be the very one that the checker has, or will have. */
static TvTerm assemble(TvSectionReplay *replay, TvLogic *logic, const TvSavedTerm *saved, TvTerms parts) {
    TvTerm *part = parts.items;
    switch (saved->kind) {
    case TV_TERM_SUM: return sum_of(logic, saved, parts);
    case TV_TERM_PRODUCT:
        for (size_t i = 1; i < parts.count; i++)
            part[0] = tv_monomial_product(part[0], part[i]);
        return part[0];
    case TV_TERM_SYMBOL: {
        const TvSymbol *symbol = symbol_of(replay, logic, saved->symbol);
        TvTerm application = symbol ? tv_application(logic, symbol, parts) : NULL;
        return application && saved->side ? tv_copy_on_side(application, saved->side) : application;
    }
    case TV_TERM_NOT_NEGATIVE:
    case TV_TERM_ZERO:
    case TV_TERM_NOT_ZERO: return tv_literal(saved->kind, part[0]);
    case TV_TERM_AND: return tv_all(logic, parts);
    case TV_TERM_OR: return tv_any(logic, parts);
    default:
        return tv_intern(logic, (struct TvTermNode){.kind = saved->kind,
                                                    .count = parts.count,
                                                    .arguments = part,
                                                    .bits = saved->bits,
                                                    .is_expected = saved->is_expected});
    }
}

/* Empty if one of them names a symbol that the kernel does not have. */
static TvTerms build_all(TvSectionReplay *replay, TvLogic *logic, TvSavedTerms saved) {
    TvTerms terms = tv_terms_with_room(logic->arena, saved.count);
    for (size_t i = 0; i < saved.count; i++) {
        void **known = tv_map_place(&replay->built, &saved.items[i], sizeof(TvSavedTerm *));
        const TvTerms parts = *known ? (TvTerms){0} : build_all(replay, logic, saved.items[i]->arguments);
        if (!*known && parts.count == saved.items[i]->arguments.count)
            *known = (void *)assemble(replay, logic, saved.items[i], parts);
        if (!*known)
            return (TvTerms){0};
        terms.items[terms.count++] = *known;
    }
    return terms;
}

static bool is_narrow(TvTerm term, TvMap *seen) {
    if (!tv_insert(seen, term))
        return true;
    bool is_so = tv_width_of(term) <= TV_MAX_WIDTH;
    for (size_t i = 0; i < term->count; i++)
        is_so = is_so && is_narrow(term->arguments[i], seen);
    return is_so;
}

/* The checker takes it for granted that these fit its bit-vectors. */
static bool are_narrow(TvTerms formulas) {
    TvMap seen = {.arena = formulas.items[0]->logic->arena};
    TV_EACH (formula, formulas)
        if (!is_narrow(*formula, &seen) || (tv_is_formula(*formula) && !is_narrow(tv_not(*formula), &seen)))
            return false;
    return true;
}

/* The door to Z3 remembers a refutation. Left to itself it uses Z3's defaults, which need not finish. */
static TvAnswer solve_ahead(TvTerms step) {
    const TvSequent sequent = tv_infer(step);
    if (!sequent.conclusion)
        return TV_SATISFIABLE;
    TvSolver solver = tv_solver_open(step.items[0]->logic, tv_is_value(step.items[0], TV_BY_BITS));
    Z3_context z3 = solver.query.logic->smt->z3;
    Z3_params limit = Z3_mk_params(z3);
    Z3_params_inc_ref(z3, limit);
    Z3_params_set_uint(z3, limit, Z3_mk_string_symbol(z3, "rlimit"), TV_CERTIFICATE_STEP_WORK);
    Z3_solver_set_params(z3, solver.query.solver, limit);
    Z3_params_dec_ref(z3, limit);
    TV_EACH (premise, sequent.premises)
        tv_query_assert(&solver.query, *premise);
    tv_query_assert(&solver.query, tv_not(sequent.conclusion));
    const TvAnswer answer = tv_query_check(&solver.query, (TvTerms){0});
    tv_solver_close(&solver);
    return answer;
}

/* A step that Z3 has not refuted goes no further, so a replay's effort is bounded. */
static void prepare_step(TvSectionReplay *replay, const TvTakenStep *step) {
    const bool is_bits = tv_is_value(step->terms.items[0], TV_BY_BITS);
    if (is_bits && !are_narrow(step->terms)) {
        note_fault(replay, step->answer->line, "a term is too wide for bit-vectors");
    } else if (is_bits || tv_is_value(step->terms.items[0], TV_BY_SOLVER)) {
        const TvAnswer answer = solve_ahead(step->terms);
        if (answer != TV_UNSATISFIABLE)
            note_fault(replay, step->answer->line,
                       answer == TV_SATISFIABLE ? "the step does not hold" : "Z3 gave up on the step");
    }
}

bool tv_step_held(const TvTakenStep *step) {
    TvTerm conclusion = tv_infer(step->terms).conclusion;
    return conclusion && tv_lookup(&step->context->known, conclusion);
}

/* A step fails before those that rest on it, so this is the latest that did not hold. */
static void note_rejection(TvSectionReplay *replay) {
    if (replay->first_rejected || !replay->encoding->rejected_steps)
        return;
    for (size_t i = replay->steps.count; i-- > 0 && !replay->first_rejected;)
        if (!tv_step_held(&replay->steps.items[i]))
            replay->first_rejected = replay->steps.items[i].answer;
}

static TvTerms answer_from_section(const TvRequest *request) {
    TvEncoding *encoding = request->context->encoding;
    TvSectionReplay *replay = encoding->options.hinter_state;
    replay->encoding = encoding;
    note_rejection(replay);
    const TvAddress address = tv_address_of(&replay->addresser, request);
    if (replay->supply && !tv_map_get(&replay->section->filed, &address, sizeof address))
        replay->supply(replay, request);
    TvSavedAnswer *answer = tv_map_get(&replay->section->filed, &address, sizeof address);
    const TvTerms terms = answer ? build_all(replay, encoding->logic, answer->terms) : (TvTerms){0};
    if (!terms.count || replay->fault)
        return (TvTerms){0};
    if (request->kind == TV_HINT_STEP && !answer->is_used) {
        const TvTakenStep step = {answer, request->context, terms};
        prepare_step(replay, &step);
        TV_PUSH(encoding->arena, replay->steps, step);
    }
    answer->is_used = true;
    return replay->fault ? (TvTerms){0} : terms;
}

bool tv_begin_replay(TvArena *arena, TvSmt *smt, const TvProblem *problem, TvSectionReplay *replay,
                     TvError *error) {
    const TvSavedSection *section = replay->section;
    const size_t op_count = problem->entry->ops.count;
    bool *is_overwritten = TV_NEW_ARRAY(arena, bool, op_count);
    TV_EACH (op, section->overwritten) {
        if (*op >= op_count)
            return tv_refuse_line(error, section->line, "the kernel has no such load");
        is_overwritten[*op] = true;
    }
    if (section->has_launch && section->launch >= problem->launches.count)
        return tv_refuse_line(error, section->line, "the contract records no such launch");
    replay->built = replay->addresser.digests = (TvMap){.arena = arena};
    const TvEncodingOptions options = {
        .only_launch = section->has_launch ? &problem->launches.items[section->launch] : NULL,
        .is_overwritten = is_overwritten,
        .uses_annotations = section->uses_annotations,
        .left_out = section->left_out,
        .hinter = answer_from_section,
        .hinter_state = replay,
        .keeps_contents = section->keeps_contents};
    TvEncoding *encoding = replay->encoding = tv_encode(arena, smt, problem, options);
    for (size_t position = 0; position < 2; position++) /* before an answer can declare them otherwise */
        tv_hint_parameter(encoding->logic, position);
    if (section->values.count) /* a split by values rests on the launch facts alone */
        return true;
    tv_find_accesses(encoding);
    if (encoding->unsupported)
        return tv_refuse_line(error, section->line, "the kernel has an operation that no proof can cover");
    /* As the search does, since each of these may declare symbols that later answers name. */
    tv_mark_overwritten_loads(encoding, TV_NEW_ARRAY(arena, bool, op_count));
    tv_state_ticket_rule(encoding);
    return true;
}

bool tv_end_replay(TvSectionReplay *replay, TvError *error) {
    note_rejection(replay);
    if (replay->fault)
        return tv_refuse_line(error, replay->faulty_line, replay->fault);
    if (replay->encoding->rejected_steps)
        return tv_refuse_line(error,
                              replay->first_rejected ? replay->first_rejected->line : replay->section->line,
                              "the step does not hold");
    TV_EACH (answer, replay->section->answers)
        if (!(*answer)->is_used)
            return tv_refuse_line(
                error, (*answer)->line,
                "the checker does not ask for that; if another release wrote it, use --proofs again");
    return true;
}
