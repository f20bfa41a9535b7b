#include "encoder/semantics/encoding.h"

TvTerm tv_constant(const TvEncoding *encoding, TvInt value) {
    return tv_number(encoding->logic, value);
}

TvPremise *tv_premise(TvEncoding *encoding, TvPremiseKind kind, size_t subject) {
    TV_EACH (left_out, encoding->options.left_out)
        if ((*left_out)->kind == kind && (*left_out)->subject == subject)
            return NULL;
    TV_EACH (known, encoding->premises)
        if ((*known)->kind == kind && (*known)->subject == subject)
            return *known;
    TvPremise *premise = TV_NEW(encoding->arena, TvPremise);
    *premise = (TvPremise){.kind = kind, .subject = subject};
    TV_PUSH(encoding->arena, encoding->premises, premise);
    return premise;
}

void tv_assume(TvEncoding *encoding, TvPremise *premise, TvTerm fact) {
    TV_REQUIRE(tv_is_formula(fact) && !(fact->roles & TV_INSTANCE_ROLES));
    if (!premise || tv_is_true(fact))
        return;
    tv_push(&premise->facts, fact);
    if (fact->roles & TV_ROLE_BOUND)
        tv_add_axiom(tv_variables_in(fact, TV_ROLE_BOUND), (TvTerms){0}, fact);
    else
        tv_add_conjuncts(&encoding->launch_facts, fact);
}

/* The launch is encoded in the same order in every run, and no other key has such a suffix. */
TvSymbol *tv_launch_symbol(TvEncoding *encoding, TvRole role, TvRange range, const char *name) {
    const char *key = tv_format(encoding->arena, "%s@launch%zu", name, encoding->launch_symbols++);
    return tv_symbol(encoding->logic, role, range, key);
}

TvTerm tv_declare(TvEncoding *encoding, TvRole role, TvRange range, TvTerms arguments, const char *name) {
    return tv_application(encoding->logic, tv_launch_symbol(encoding, role, range, name), arguments);
}

int tv_width(const TvValue *value) {
    return value->type->is_pointer ? 64 : tv_scalar_bits(value->type->scalar);
}

TvTerms tv_any_lane(TvEncoding *encoding, const TvType *type) {
    TvTerms lane = {0};
    for (int axis = 0; axis < type->rank; axis++) {
        const char *key = tv_format(encoding->arena, "lane%d@%lld", axis, (long long)type->shape[axis]);
        tv_push(&lane, tv_variable(encoding->logic, TV_ROLE_LANE, (TvRange){0, type->shape[axis] - 1}, key));
    }
    return lane;
}

TvTerm tv_bits_of(TvEncoding *encoding, const TvValue *value, TvTerms lane) {
    TV_REQUIRE(value->type->kind == TV_TYPE_TILE && lane.count == (size_t)value->type->rank);
    size_t key[1 + TV_MAX_RANK] = {value->id};
    for (size_t axis = 0; axis < lane.count; axis++)
        key[1 + axis] = lane.items[axis]->id;
    void **known = tv_map_place(&encoding->values, key, (1 + lane.count) * sizeof *key);
    if (!*known)
        *known = (void *)encoding->define(encoding, value, tv_joined(lane, TV_SCALAR_LANE));
    TV_REQUIRE(*known && !tv_is_formula(*known));
    return *known;
}

TvTerm tv_integer_of(TvEncoding *encoding, const TvValue *value, TvTerms lane, bool is_unsigned) {
    if (tv_width(value) == 1)
        return tv_times(tv_indicator(tv_truth_of(encoding, value, lane)), is_unsigned ? 1 : -1);
    return (is_unsigned ? tv_wrap_unsigned : tv_wrap)(tv_bits_of(encoding, value, lane), tv_width(value));
}

/* Taken inside a choice, so that a choice of truths stays a formula. */
static TvTerm low_bit(TvTerm term) {
    if (term->kind != TV_TERM_CHOICE)
        return tv_positive(tv_modulo(term, tv_number(term->logic, 2)));
    TvTerm then = low_bit(term->arguments[1]);
    return tv_either(term->arguments[0], then, low_bit(term->arguments[2]));
}

TvTerm tv_truth_of(TvEncoding *encoding, const TvValue *value, TvTerms lane) {
    TV_REQUIRE(tv_width(value) == 1);
    return low_bit(tv_bits_of(encoding, value, lane));
}

TvTerm tv_placeholder(TvEncoding *encoding, const TvValue *value, TvRole role, TvTerms instance,
                      TvTerms lane) {
    const char *stem = role == TV_ROLE_READ ? "read" : role == TV_ROLE_CARRIED ? "carried" : "value";
    const TvRange range = tv_width(value) == 1 ? tv_unsigned_range(1) : tv_signed_range(tv_width(value));
    TvSymbol *symbol =
        tv_symbol(encoding->logic, role, range, tv_format(encoding->arena, "%s%zu", stem, value->id));
    symbol->owner = value;
    return tv_application(encoding->logic, symbol, tv_joined(instance, lane));
}
