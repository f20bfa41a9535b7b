#include "encoder/check/instance.h"

#include "encoder/check/resolve.h"
#include "encoder/check/token.h"
#include "encoder/semantics/loop.h"
#include "encoder/semantics/value.h"

/* A variable with one value is a number in every term, as the iteration of a loop that never continues is.
 * Any other value would give a second name to the one instance that there is. */
static TvTerms with_fixed_values(TvArena *arena, TvTerms values, TvTerms variables) {
    TvTerms fixed = tv_terms_with_room(arena, values.count);
    for (size_t i = 0; i < values.count; i++)
        TV_PUSH(arena, fixed, tv_is_number(variables.items[i]) ? variables.items[i] : values.items[i]);
    return fixed;
}

TvInstance tv_instance_at(TvEncoding *encoding, TvAccess *access, TvTerms place, TvTerms lane) {
    tv_locate(encoding, access);
    TvTerms variables = tv_instance_of(encoding, access->op);
    place = with_fixed_values(encoding->arena, place, variables);
    lane = with_fixed_values(encoding->arena, lane, access->lane);
    TvInstance instance = {access, place, lane, TV_NEW(encoding->arena, TvSubstitution)};
    *instance.renaming = tv_substitution(encoding->logic);
    for (size_t i = 0; i < variables.count + lane.count; i++) {
        TvTerm from = i < variables.count ? variables.items[i] : access->lane.items[i - variables.count];
        TvTerm to = i < variables.count ? place.items[i] : lane.items[i - variables.count];
        if (from != to)
            tv_bind(instance.renaming, from, to);
    }
    return instance;
}

TvInstance tv_first_instance(TvEncoding *encoding, TvAccess *access) {
    return tv_instance_at(encoding, access, tv_instance_of(encoding, access->op), access->lane);
}

TvInstance tv_instance_on_side(TvEncoding *encoding, TvAccess *access, int side, TvTerms like,
                               size_t shared) {
    TvTerms place = tv_instance_of(encoding, access->op), lane = {0};
    for (size_t i = 0; i < place.count; i++)
        place.items[i] = i < shared ? like.items[i] : tv_copy_on_side(place.items[i], side);
    TV_EACH (coordinate, access->lane)
        TV_PUSH(encoding->arena, lane, tv_copy_on_side(*coordinate, side));
    return tv_instance_at(encoding, access, place, lane);
}

TvInstance tv_new_instance(TvEncoding *encoding, TvAccess *access) {
    return tv_instance_on_side(encoding, access, ++encoding->logic->side_count, (TvTerms){0}, 0);
}

TvTerm tv_may_run(const TvInstance *instance) {
    const TvContext *context = instance->access->context;
    return tv_at(instance, tv_all(context->logic, tv_facts_of_kind(context, TV_FACT_GIVEN)));
}

TvTerm tv_does_run(TvEncoding *encoding, const TvInstance *instance) {
    const TvAccess *access = instance->access;
    TvTerm reached = tv_resolve(encoding, tv_reached(encoding, access->op));
    return tv_at(instance, tv_and(reached, tv_and(access->condition, access->footprint.mask)));
}

TvTerm tv_same_block(const TvInstance *a, const TvInstance *b) {
    return tv_all_equal(a->place.items[0]->logic, tv_block_of(a), tv_block_of(b));
}

TvTerm tv_same_instance(const TvInstance *a, const TvInstance *b) {
    TvLogic *logic = a->place.items[0]->logic;
    if (a->access->op != b->access->op)
        return logic->falsehood;
    TvTerm same_place = tv_all_equal(logic, a->place, b->place);
    return tv_and(same_place, tv_all_equal(logic, a->lane, b->lane));
}

TvTerm tv_precedes(TvEncoding *encoding, const TvInstance *earlier, const TvInstance *later) {
    TvTerm ordered = tv_token_precedes(encoding, earlier->access->op, tv_iterations_of(earlier),
                                       later->access->op, later->place);
    return tv_is_false(ordered) ? ordered : tv_and(tv_same_block(earlier, later), ordered);
}
