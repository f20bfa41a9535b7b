#include "encoder/semantics/annotation.h"

#include "encoder/semantics/footprint.h"
#include "encoder/semantics/integer.h"
#include "encoder/semantics/rewrite.h"
#include "encoder/semantics/value.h"

bool tv_is_annotated(const TvOp *op) {
    if (op->code == TV_OP_ASSUME)
        return tv_result(op, 0)->type->kind == TV_TYPE_TILE;
    return op->attributes.overflow != TV_WRAPS;
}

TvTerm tv_predicate_holds(const TvOp *assume, TvTerm bits) {
    const TvPredicate *predicate = &assume->attributes.predicate;
    int width = tv_width(tv_result(assume, 0));
    if (predicate->kind == TV_ASSUME_BOUNDED && width > 1)
        return tv_in_range(tv_wrap(bits, width),
                           (TvRange){predicate->has_lower ? predicate->lower : -TV_INFINITY,
                                     predicate->has_upper ? predicate->upper : TV_INFINITY});
    if (predicate->kind == TV_ASSUME_DIV_BY && predicate->every <= 1)
        return tv_is_zero(tv_modulo(tv_wrap(bits, width), tv_number(bits->logic, predicate->divisor)));
    return bits->logic->truth;
}

/* The operand of `negi` is always signed, so its `no_wrap` is not taken to say that the operand is 0. */
static bool rules_out_wrap(const TvOp *op, bool is_unsigned) {
    if (!is_unsigned)
        return op->attributes.overflow & TV_NO_SIGNED_WRAP;
    return (op->attributes.overflow & TV_NO_UNSIGNED_WRAP) && op->code != TV_OP_NEGI;
}

TvTerm tv_annotation_at(TvEncoding *encoding, const TvOp *op, TvTerms lane) {
    const TvValue *result = tv_result(op, 0);
    TvTerm annotation = encoding->logic->truth;
    if (!result->type->is_pointer && !tv_type_is_integer(result->type))
        return annotation;
    if (op->code == TV_OP_ASSUME)
        return tv_predicate_holds(op, tv_bits_of(encoding, tv_operand(op, 0), lane));
    if (op->code == TV_OP_SHLI)
        annotation = tv_less(tv_integer_of(encoding, tv_operand(op, 1), lane, true),
                             tv_constant(encoding, tv_width(result)));
    for (int is_unsigned = 0; is_unsigned <= 1; is_unsigned++) {
        TvTerm exact =
            rules_out_wrap(op, is_unsigned) ? tv_exact_result(encoding, op, lane, is_unsigned) : NULL;
        if (exact)
            annotation = tv_and(
                annotation,
                tv_in_range(exact, (is_unsigned ? tv_unsigned_range : tv_signed_range)(tv_width(result))));
    }
    return annotation;
}

/* The lane at which this one's group starts, with groups of these sizes. */
static TvTerms group_start(TvEncoding *encoding, TvTerms lane, const int64_t *groups) {
    TvTerms start = {0};
    for (size_t axis = 0; axis < lane.count; axis++) {
        TvTerm place = tv_modulo(lane.items[axis], tv_constant(encoding, tv_max(groups[axis], 1)));
        TV_PUSH(encoding->arena, start, tv_subtract(lane.items[axis], place));
    }
    return start;
}

static TvTerm relates_lanes(TvEncoding *encoding, const TvOp *assume, TvTerms lane) {
    const TvPredicate *predicate = &assume->attributes.predicate;
    const TvValue *value = tv_operand(assume, 0);
    bool counts_up = predicate->kind == TV_ASSUME_DIV_BY;
    int64_t along[TV_MAX_RANK] = {0};
    along[predicate->along] = predicate->every;
    TvTerms start = group_start(encoding, lane, counts_up ? along : predicate->groups);
    TvTerm first = tv_bits_of(encoding, value, start),
           gap = tv_subtract(tv_bits_of(encoding, value, lane), first);
    if (!counts_up)
        return tv_is_zero(tv_wrap(gap, tv_width(value)));
    TV_REQUIRE(start.count && lane.count);
    TvTerm steps = tv_subtract(lane.items[predicate->along], start.items[predicate->along]);
    steps = tv_times(steps, value->type->is_pointer ? tv_scalar_storage_bits(value->type->scalar) / 8 : 1);
    TvTerm starts_well = tv_is_zero(tv_modulo(first, tv_constant(encoding, predicate->divisor)));
    return tv_and(starts_well, tv_is_zero(tv_wrap(tv_subtract(gap, steps), tv_width(value))));
}

TvTerm tv_whole_annotation(TvEncoding *encoding, const TvOp *op) {
    const TvPredicate *predicate = &op->attributes.predicate;
    const TvValue *value = tv_result(op, 0);
    if (value->type->kind != TV_TYPE_TILE) {
        TvTerm base = tv_view_base(encoding, value);
        return tv_is_zero(tv_modulo(base, tv_constant(encoding, tv_max(predicate->divisor, 1))));
    }
    TvTerms lane = tv_any_lane(encoding, value->type);
    for (int is_unsigned = 0; op->code != TV_OP_ASSUME && is_unsigned <= 1; is_unsigned++)
        if (rules_out_wrap(op, is_unsigned) && !tv_exact_result(encoding, op, lane, is_unsigned))
            return NULL;
    if (op->code != TV_OP_ASSUME)
        return tv_annotation_at(encoding, op, lane);
    if (tv_width(value) == 1 || (!value->type->is_pointer && !tv_type_is_integer(value->type)))
        return NULL;
    bool is_about_lanes = predicate->kind == TV_ASSUME_SAME_ELEMENTS || predicate->every > 1;
    return is_about_lanes ? relates_lanes(encoding, op, lane) : tv_annotation_at(encoding, op, lane);
}

const char *tv_annotation_text(const TvEncoding *encoding, const TvOp *op) {
    return tv_format(encoding->arena,
                     op->code == TV_OP_ASSUME ? "the %s holds" : "the %s does not wrap, as its flag says",
                     tv_op_text(encoding, op));
}
