#include "encoder/describe.h"

#include <string.h>

#include "base/text.h"
#include "encoder/argument.h"
#include "encoder/check/contents.h"
#include "encoder/search/print.h"
#include "encoder/search/synchronise.h"
#include "encoder/semantics/encoding.h"

/* Coordinates that are not known to be inside the array still give the address. */
static TvTerms index_of(const TvAccess *access) {
    if (access->array)
        return access->coordinates;
    TvTerms index = {0};
    TvLogic *logic = access->offset->logic;
    TV_PUSH(logic->arena, index,
            tv_divide(access->offset, tv_number(logic, access->origin ? access->footprint.element.bits : 8)));
    return index;
}

static const char *footprint_text(const TvAccess *access, const TvMap *names) {
    TvLogic *logic = access->offset->logic;
    const char *array = !access->origin ? "byte"
                        : access->base->count && !tv_allocation_of(access->origin)->is_private
                            ? tv_term_text(access->base)
                            : tv_array_name(access);
    return tv_format(logic->arena, "%s[%s]", array + (*array == '&'),
                     tv_terms_text(logic, index_of(access), names));
}

static TvTerm guard_of(TvEncoding *encoding, const TvAccess *access) {
    TvTerms facts = tv_facts_in(access->context, TV_HINT_FACTS, NULL), guard = {0}, of_block = {0};
    tv_add_conjuncts(&of_block, tv_block_exists(encoding));
    TV_EACH (fact, facts)
        if (!tv_terms_contain(of_block, *fact))
            TV_PUSH(encoding->arena, guard, *fact);
    return tv_all(encoding->logic, guard);
}

static void add_symbol(TvArena *arena, TvProof *proof, const char *name, const char *meaning) {
    TV_EACH (known, proof->symbols)
        if (!strcmp(known->name, name))
            return;
    TV_PUSH(arena, proof->symbols, (TvGlossaryEntry){name, meaning});
}

/* Explains each symbol, and gives a name to each long quotient, minimum or choice. */
static void explain_symbols(const TvEncoding *encoding, TvTerm term, TvMap *names, TvProof *proof) {
    enum { LONG_TEXT = 28 };
    TvArena *arena = names->arena;
    TvTerms parts = tv_subterms(term);
    TV_EACH (part, parts) {
        const char *meaning = (*part)->symbol ? tv_symbol_text(encoding, (*part)->symbol) : NULL;
        if (meaning)
            add_symbol(arena, proof, (*part)->symbol->name, meaning);
        if ((*part)->kind == TV_TERM_WRAP)
            add_symbol(arena, proof, tv_format(arena, "wrap%d", (*part)->bits),
                       tv_format(arena, "the low %d bits, read as signed", (*part)->bits));
        if ((*part)->kind == TV_TERM_BIT_AND)
            add_symbol(arena, proof, tv_format(arena, "and%d", (*part)->bits),
                       tv_format(arena, "the low %d bits of the bitwise and", (*part)->bits));
        const char *text = tv_is_atom(*part) && !(*part)->symbol && !tv_lookup(names, *part)
                               ? tv_terms_text(term->logic, TV_TERMS(*part), names)
                               : "";
        if (strlen(text) > LONG_TEXT) {
            tv_store(names, *part, tv_format(arena, "t%zu", names->count + 1));
            add_symbol(arena, proof, tv_lookup(names, *part), tv_format(arena, "`%s`", text));
        }
    }
}

/* Returns the names that it gave to terms. */
static TvMap describe_accesses(TvEncoding *encoding, TvProof *proof) {
    TvMap names = {.arena = encoding->arena};
    TV_EACH (each, encoding->accesses) {
        TvAccess *access = *each;
        tv_locate(encoding, access);
        TvTerm guard = guard_of(encoding, access);
        TvTerms index = index_of(access);
        TV_EACH (term, index)
            explain_symbols(encoding, *term, &names, proof);
        explain_symbols(encoding, guard, &names, proof);
        const TvAttributes *attributes = &access->op->attributes;
        TV_PUSH(encoding->arena, proof->accesses,
                (TvAccessSummary){
                    tv_site(encoding->problem, access->op), tv_op_effect(access->op->code),
                    attributes->ordering, attributes->scope, tv_array_name(access),
                    footprint_text(access, &names),
                    tv_is_true(guard) ? NULL : tv_terms_text(encoding->logic, TV_TERMS(guard), &names)});
    }
    return names;
}

void tv_describe_proof(TvEncoding *encoding, const TvObligations *obligations, TvProof *proof) {
    size_t start = proof->accesses.count;
    const TvMap names = describe_accesses(encoding, proof);
    proof->read_only_pairs += obligations->read_only;
    proof->separate_pairs += obligations->separate;
    TV_EACH (each, obligations->pairs) {
        const TvPair *pair = *each;
        TvJustification justification = pair->is_excused ? TV_BY_ACCEPTANCE : pair->justification;
        TV_PUSH(encoding->arena, proof->obligations,
                (TvObligation){start + pair->first->number, start + pair->second->number, pair->kind,
                               justification,
                               pair->argument || pair->is_excused ? pair->argument
                                                                  : tv_argument_for(encoding, pair, &names)});
    }
    TV_EACH (remark, encoding->remarks)
        if (!start)
            TV_PUSH(encoding->arena, proof->remarks, *remark);
}

static void append_values(TvText *text, TvTerms index, TvTerms variables, const int64_t *values) {
    for (size_t i = 0; i < variables.count; i++) {
        bool is_used = false;
        TV_EACH (term, index)
            is_used = is_used || tv_mentions(*term, variables.items[i]);
        if (is_used)
            tv_appendf(text, "%s%s = %lld", text->length ? ", " : "", variables.items[i]->symbol->name,
                       (long long)values[i]);
    }
}

static void describe_event(TvEncoding *encoding, TvEvent *event, unsigned *ignored_axes) {
    TvAccess *access = NULL;
    TV_EACH (candidate, encoding->accesses)
        if ((*candidate)->op->index == event->site.op) {
            if (access)
                return;
            access = *candidate;
        }
    if (!access || event->iterations.count != access->iterations.count ||
        event->lane.count != access->lane.count)
        return;
    tv_locate(encoding, access);
    for (size_t axis = 0; axis < TV_GRID_AXES; axis++)
        if (tv_mentions(access->offset, encoding->block.items[axis]) ||
            tv_mentions(access->base, encoding->block.items[axis]))
            *ignored_axes &= ~(1U << axis);
    TvText values = {.arena = encoding->arena};
    append_values(&values, index_of(access), encoding->block, event->block.id);
    append_values(&values, index_of(access), access->iterations, event->iterations.items);
    append_values(&values, index_of(access), access->lane, event->lane.items);
    event->derivation = tv_format(encoding->arena, "%s%s%s", footprint_text(access, NULL),
                                  values.length ? " with " : "", tv_text_string(&values));
}

void tv_describe_race(TvEncoding *encoding, TvRace *race) {
    race->ignored_axes = (1U << TV_GRID_AXES) - 1;
    describe_event(encoding, &race->first, &race->ignored_axes);
    describe_event(encoding, &race->second, &race->ignored_axes);
}

void tv_describe_violation(TvEncoding *encoding, TvViolation *violation) {
    describe_event(encoding, &violation->access, &(unsigned){0});
}

static const TvSymbol *first_symbol(TvTerm term, TvRole role) {
    TvTerms symbols = tv_symbols_in(term, role);
    return symbols.count ? symbols.items[0]->symbol : NULL;
}

static bool speaks_of_contents(const TvEncoding *encoding) {
    TV_EACH (premise, encoding->premises)
        TV_EACH (fact, (*premise)->facts)
            if ((*fact)->roles & TV_ROLE_CONTENTS)
                return true;
    return false;
}

static bool is_perhaps_before(const TvOp *load, const TvOp *write) {
    TV_EACH (order, write->lane_orders)
        if (order->load == load && order->is_unsure)
            return true;
    return false;
}

/* The first thing that stands between the pair and a verdict, with what to do about it. */
static const char *cause_of(TvEncoding *encoding, const TvPair *pair, const char **advice) {
    TvArena *arena = encoding->arena;
    TvTerm race = tv_all(encoding->logic, pair->race.formulas);
    const TvSymbol *symbol = NULL;
    if (!pair->first->origin || !pair->second->origin) {
        *advice = "if the pointer comes from a table, require `disjoint` of the table";
        return "it is not known which allocation a pointer comes from";
    }
    if (pair->kind == TV_WITHIN_BLOCK && (is_perhaps_before(pair->first->op, pair->second->op) ||
                                          is_perhaps_before(pair->second->op, pair->first->op))) {
        *advice = "put tl.debug_barrier() between the load and the store";
        return "several warps load the small tile, and it is not known whose copies Triton uses";
    }
    if (tv_uses_release_and_acquire(encoding) && pair->kind != TV_WITHIN_OP) {
        *advice =
            speaks_of_contents(encoding)
                ? "docs/synchronisation.md has the protocols that are proved; or judge the recorded launches "
                  "with --launches"
                : "state the flags' initial values in `requires`, as with `zeroed`; docs/synchronisation.md "
                  "has the protocols that are proved";
        return pair->answer == TV_UNDECIDED ? "within the solver's limit on work they were neither told "
                                              "apart nor ordered by a synchronisation rule"
                                            : "no synchronisation rule orders them";
    }
    *advice = "bound the value with `assume` or a mask where it is used, or judge the recorded launches with "
              "--launches";
    if ((symbol = first_symbol(race, TV_ROLE_UNMODELLED)) != NULL)
        return tv_format(arena, "%s is not modelled, or may be undefined", tv_symbol_text(encoding, symbol));
    if ((symbol = first_symbol(race, TV_ROLE_READ)) != NULL)
        return tv_format(arena, "%s is not known, since the kernel may write what it reads",
                         tv_symbol_text(encoding, symbol));
    if ((symbol = first_symbol(race, TV_ROLE_CARRIED)) != NULL)
        return tv_format(arena, "no closed form was found for %s", tv_symbol_text(encoding, symbol));
    *advice = "bound the sizes in `requires`, or judge the recorded launches with --launches";
    if (pair->answer == TV_UNDECIDED || tv_smt_is_exhausted(encoding->logic->smt))
        return "the solver's limit on work was reached";
    return "the solver found that they may meet, but no launch shows it";
}

void tv_describe_doubt(TvEncoding *encoding, const TvPair *pair, const char *obstacle, TvVerdict *verdict) {
    static const char *const subjects[] = {"two blocks keep to", "one block's unordered accesses keep to",
                                           "the lanes keep to"};
    TvArena *arena = encoding->arena;
    const TvSite first = tv_site(encoding->problem, pair->first->op),
                 second = tv_site(encoding->problem, pair->second->op);
    const char *places = tv_site_text(arena, &first), *cause = cause_of(encoding, pair, &verdict->advice);
    if (pair->first->op != pair->second->op)
        places = tv_format(arena, "%s and %s", places, tv_site_text(arena, &second));
    verdict->reason =
        tv_format(arena, "could not prove that %s different parts of %s (%s): %s%s%s", subjects[pair->kind],
                  tv_array_name(pair->first), places, cause, obstacle ? "; " : "", obstacle ? obstacle : "");
}

const char *tv_array_name(const TvAccess *access) {
    return access->origin ? tv_allocation_of(access->origin)->name : "memory of unknown origin";
}
