#include "encoder/bounds/hazards.h"

#include "encoder/check/resolve.h"
#include "encoder/semantics/encoding.h"
#include "model/usage.h"

typedef struct {
    const TvOp *division;
    TvMap known;
    bool is_seen;
} Taint;

/* Holds where the term's value rests on the division's having none. */
static TvTerm rests_on(Taint *taint, TvTerm term) {
    const bool is_it = term->symbol && term->symbol->owner == tv_result(taint->division, 0);
    taint->is_seen |= is_it;
    if (!(term->roles & TV_ROLE_UNMODELLED) || is_it)
        return tv_boolean(term->logic, is_it);
    TvTerm rests = tv_lookup(&taint->known, term);
    if (rests)
        return rests;
    rests = term->logic->falsehood;
    for (size_t i = 0; i < term->count; i++) {
        TvTerm own = rests_on(taint, term->arguments[i]);
        if (term->kind == TV_TERM_CHOICE && i > 0)
            own = tv_and(i == 1 ? term->arguments[0] : tv_not(term->arguments[0]), own);
        rests = tv_or(rests, own);
    }
    tv_store(&taint->known, term, rests);
    return rests;
}

/* A tile's padding lanes often divide by zero, and a mask then keeps them from memory. */
static bool reaches_only_masked_lanes(TvEncoding *encoding, const TvOp *division) {
    Taint taint = {division, .known = {.arena = encoding->arena}};
    TV_EACH (access, encoding->accesses) {
        const TvElement *element = &(*access)->footprint.element;
        TvTerm steers = rests_on(&taint, tv_resolve(encoding, tv_reached(encoding, (*access)->op)));
        if (!tv_is_false(tv_or(steers, rests_on(&taint, (*access)->footprint.mask))))
            return false;
        TvTerm rests = rests_on(&taint, element->address);
        for (size_t axis = 0; axis < element->coordinates.count; axis++)
            rests = tv_or(rests, tv_or(rests_on(&taint, element->coordinates.items[axis]),
                                       rests_on(&taint, element->strides.items[axis])));
        if (tv_is_false(rests))
            continue;
        tv_locate(encoding, *access);
        if (!tv_entails((*access)->context, tv_simplify((*access)->context, tv_not(rests))))
            return false;
    }
    return taint.is_seen;
}

static void add_divisions(TvEncoding *encoding, TvHazards *hazards) {
    const TvFunction *entry = encoding->problem->entry;
    TvOps accesses = {0};
    TV_EACH (access, encoding->accesses)
        TV_PUSH(encoding->arena, accesses, (*access)->op);
    const bool *steers = tv_address_values(encoding->arena, entry, accesses);
    TV_EACH (op, entry->ops) {
        if (((*op)->code != TV_OP_DIVI && (*op)->code != TV_OP_REMI) || !steers[tv_result(*op, 0)->id])
            continue;
        const size_t count = hazards->count;
        if (tv_is_in_reduction(*op)) {
            TV_PUSH(encoding->arena, *hazards, (TvHazard){TV_DIVIDES_BY_ZERO, .op = *op});
            continue;
        }
        TvTerm divisor = tv_integer_of(encoding, tv_operand(*op, 1),
                                       tv_any_lane(encoding, tv_result(*op, 0)->type), false);
        if (divisor->range.low <= 0)
            tv_add_unless_proved(encoding, hazards, TV_DIVIDES_BY_ZERO, *op, tv_not(tv_is_zero(divisor)));
        if (hazards->count > count && reaches_only_masked_lanes(encoding, *op))
            hazards->count--;
    }
}

TvHazards tv_open_hazards(TvEncoding *encoding, const bool *is_doubted) {
    TvHazards hazards = tv_open_annotations(encoding);
    add_divisions(encoding, &hazards);
    for (int writes = 1; writes >= 0; writes--)
        TV_EACH (access, encoding->accesses)
            if (tv_writes(*access) == writes && (!is_doubted || is_doubted[(*access)->op->index]))
                tv_add_hazards_of(encoding, &hazards, *access);
    return hazards;
}
