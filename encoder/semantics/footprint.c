#include "encoder/semantics/encoding.h"
#include "model/library.h"

enum { COORDINATE_BITS = 32 }; /* TMA keeps that many of index * tile, and reads them as signed */

typedef struct {
    TvTerm base;
    TvTerms shape, strides;
} Tensor;

/* `make_tensor_view` reads its dynamic sizes and strides as unsigned. The checker has made sure that every
 * view comes straight from one. */
static Tensor tensor_of(TvEncoding *encoding, const TvValue *view) {
    while (view->op->code != TV_OP_MAKE_TENSOR_VIEW)
        view = tv_operand(view->op, 0);
    const TvValue *const *operand = view->op->operands.items;
    Tensor tensor = {tv_bits_of(encoding, *operand++, TV_SCALAR_LANE),
                     tv_terms_with_room(encoding->arena, view->type->rank),
                     tv_terms_with_room(encoding->arena, view->type->rank)};
    for (int i = 0, rank = view->type->rank; i < 2 * rank; i++) {
        const int64_t extent = i < rank ? view->type->shape[i] : view->type->strides[i - rank];
        TvTerm term = extent == TV_DYNAMIC ? tv_integer_of(encoding, *operand++, TV_SCALAR_LANE, true)
                                           : tv_constant(encoding, extent);
        tv_push(i < rank ? &tensor.shape : &tensor.strides, term);
    }
    return tensor;
}

TvTerm tv_view_base(TvEncoding *encoding, const TvValue *view) {
    return tensor_of(encoding, view).base;
}

/* How far one step of an index moves, in elements. */
static int64_t step_of(const TvType *view, int axis) {
    if (view->kind == TV_TYPE_PARTITION_VIEW)
        return view->shape[axis];
    return view->kind == TV_TYPE_STRIDED_VIEW ? view->strides[axis] : 1;
}

/* A size that the result's type cannot hold is undefined. */
TvTerm tv_view_size(TvEncoding *encoding, const TvValue *result) {
    const TvValue *view = tv_operand(result->op, 0);
    const int axis = (int)result->position;
    const bool is_tiled =
        result->op->code != TV_OP_GET_TENSOR_SHAPE && view->type->kind != TV_TYPE_TENSOR_VIEW;
    TvTerm size = tensor_of(encoding, view).shape.items[is_tiled ? view->type->dim_map[axis] : axis];
    size = is_tiled ? tv_divide_up(size, tv_constant(encoding, step_of(view->type, axis))) : size;
    TvTerm fits = tv_in_range(size, tv_unsigned_range(tv_width(result)));
    return tv_is_true(fits) ? size : tv_usually(fits, size, tv_unmodelled(encoding, result, TV_SCALAR_LANE));
}

/* The specification's conditions on an access of 4-bit elements: two share a byte along the one axis whose
 * stride is the constant 1, and every run of them starts and ends with a byte. */
static TvTerm covers_whole_bytes(TvEncoding *encoding, const TvOp *access, const Tensor *tensor) {
    const TvType *view = access->roles.target->type;
    TvTerm covers = encoding->logic->truth;
    int packed_axes = 0;
    for (int axis = 0; axis < view->rank; axis++) {
        if (view->tensor->strides[view->dim_map[axis]] != 1) {
            covers = tv_and(covers, tv_is_multiple(tensor->strides.items[view->dim_map[axis]], 2));
            continue;
        }
        if (packed_axes++ || view->shape[axis] % 2 ||
            (view->kind == TV_TYPE_GATHER_VIEW && view->sparse_dim == axis))
            return encoding->logic->falsehood;
        TvTerm index = tv_integer_of(encoding, access->roles.indices.items[axis], TV_SCALAR_LANE, true);
        TvTerm start = tv_times(index, step_of(view, axis)), size = tensor->shape.items[view->dim_map[axis]];
        TvTerm ends_evenly =
            tv_or(tv_is_multiple(size, 2), tv_at_most(tv_plus(start, view->shape[axis]), size));
        covers = tv_and(covers, tv_and(tv_is_multiple(start, 2), ends_evenly));
    }
    return packed_axes ? covers : encoding->logic->falsehood;
}

/* Some value, which may differ for each block, iteration and lane. */
static TvTerm any_value(TvEncoding *encoding, const TvOp *access, TvTerms lane, TvRange range,
                        const char *key) {
    TvSymbol *symbol = tv_symbol(encoding->logic, TV_ROLE_UNMODELLED, range, key);
    symbol->owner = access;
    return tv_application(encoding->logic, symbol, tv_joined(tv_instance_of(encoding, access), lane));
}

/* A write of half a byte is undefined, so it may land anywhere. While all writes cover whole bytes, a read
 * that shares a byte with one shares an element too, and needs no such condition. */
static TvTerm base_for(TvEncoding *encoding, const TvOp *access, const Tensor *tensor, TvTerms lane) {
    if (tv_scalar_storage_bits(access->roles.target->type->scalar) >= 8 ||
        tv_op_effect(access->code) == TV_EFFECT_READ)
        return tensor->base;
    const char *key = tv_format(encoding->arena, "anywhere%zu", access->index);
    TvTerm anywhere = any_value(encoding, access, lane, tv_signed_range(64), key);
    return tv_usually(covers_whole_bytes(encoding, access, tensor), tensor->base, anywhere);
}

/* One axis of a view's tile. */
typedef struct {
    TvTerm start, lane, size;
    TvTerm is_valid;   /* the index lies in the index space */
    TvTerm is_regular; /* or the assembler masks it */
    TvTerm likely;     /* the start that the interpreter gives any other index */
    bool is_inbounds, is_sparse;
    bool only_wraps; /* any other index is cut to 32 bits and then masked, or is masked at once */
} Axis;

/* Indices are unsigned. Default 7 rests on what docs/assembler.md saw of each kind of axis. */
static Axis axis_of(TvEncoding *encoding, const TvOp *access, const Tensor *tensor, TvTerms lane,
                    int number) {
    const TvType *view = access->roles.target->type;
    const TvValue *index = access->roles.indices.items[number];
    const int64_t extent = view->tensor->shape[view->dim_map[number]], step = step_of(view, number);
    const bool is_gather = view->kind == TV_TYPE_GATHER_VIEW, is_wide = tv_width(index) >= COORDINATE_BITS;
    const bool is_reduction = tv_is_view_reduction(access), is_thin = view->shape[number] == 1;
    Axis axis = {.size = tensor->shape.items[view->dim_map[number]],
                 .is_inbounds = access->attributes.inbounds >> number & 1,
                 .is_sparse = is_gather && number == view->sparse_dim};
    TvTerms index_lane = axis.is_sparse ? TV_TERMS(lane.items[number]) : TV_SCALAR_LANE;
    axis.start = tv_times(tv_integer_of(encoding, index, index_lane, true), step);
    axis.lane = axis.is_sparse ? tv_constant(encoding, 0) : lane.items[number];
    axis.is_valid = tv_less(axis.start, axis.size);
    axis.likely = tv_wrap_unsigned(axis.start, COORDINATE_BITS);
    TvTerm is_masked = tv_in_range(axis.start, (TvRange){-TV_INFINITY, INT32_MAX});
    if (!is_wide || axis.is_sparse)
        is_masked = tv_in_range(tv_times(tv_integer_of(encoding, index, index_lane, false), step),
                                (TvRange){axis.is_sparse ? INT32_MIN : 0, INT32_MAX});
    const bool is_unchecked =
        extent != TV_DYNAMIC && (is_gather ? axis.is_sparse && extent == 1 : extent % step == 0);
    if (is_unchecked || (is_reduction && is_thin)) {
        is_masked = encoding->logic->falsehood;
        axis.likely = extent == step ? tv_constant(encoding, 0) : axis.start;
    }
    const TvInt most = axis.size->range.high;
    axis.only_wraps =
        !is_unchecked && !is_reduction && !is_thin && is_wide && most <= tv_power_of_two(COORDINATE_BITS);
    const bool covers_valid =
        !tv_is_false(is_masked) && is_wide && most <= tv_power_of_two(COORDINATE_BITS - 1);
    axis.is_regular = covers_valid ? is_masked : tv_or(is_masked, axis.is_valid);
    axis.is_regular = axis.is_inbounds ? encoding->logic->truth : axis.is_regular;
    return axis;
}

/* With `strays`, an irregular index wraps, or may land anywhere along its axis; it may also be masked after
 * all. With each choice 0 it does as the interpreter. */
static TvFootprint footprint_of(TvEncoding *encoding, const TvOp *access, TvTerms lane, bool strays) {
    const TvType *view = access->roles.target->type;
    TvTerm truth = encoding->logic->truth;
    TvFootprint own = {{.bits = tv_scalar_storage_bits(view->scalar)}, truth, truth, truth, truth};
    if (view->kind == TV_TYPE_TILE) {
        own.mask = access->roles.mask ? tv_truth_of(encoding, access->roles.mask, lane) : truth;
        own.element.address = tv_bits_of(encoding, access->roles.target, lane);
        return own;
    }
    const Tensor tensor = tensor_of(encoding, access->roles.target);
    TV_REQUIRE(lane.count == tensor.shape.count && lane.count == access->roles.indices.count);
    own.element.address = base_for(encoding, access, &tensor, lane);
    own.element.strides = tensor.strides;
    own.element.coordinates = tv_joined(lane, TV_SCALAR_LANE);
    for (int number = 0; number < view->rank; number++) {
        const Axis axis = axis_of(encoding, access, &tensor, lane, number);
        own.is_regular = tv_and(own.is_regular, axis.is_regular);
        if (!axis.is_inbounds && !axis.is_sparse)
            own.index_is_valid = tv_and(own.index_is_valid, axis.is_valid);
        TvTerm coordinate = tv_add(axis.start, axis.lane), is_inside = tv_less(coordinate, axis.size);
        if (axis.is_inbounds) {
            own.keeps_inbounds = tv_and(own.keeps_inbounds, is_inside);
        } else if (!strays || tv_is_true(axis.is_regular)) {
            own.mask = tv_and(own.mask, is_inside);
            coordinate = tv_is_value(axis.size, 1) ? tv_constant(encoding, 0) : coordinate;
        } else if (axis.only_wraps) {
            coordinate = view->kind == TV_TYPE_PARTITION_VIEW ? tv_add(axis.likely, axis.lane)
                                                              : tv_wrap_unsigned(coordinate, COORDINATE_BITS);
            own.mask = tv_and(own.mask, tv_less(coordinate, axis.size));
        } else {
            const char *key = tv_format(encoding->arena, "stray%zu_%d", access->index, 1 + number);
            TvTerm shift = any_value(encoding, access, lane, tv_signed_range(64), key);
            own.mask = tv_and(own.mask, tv_implies(axis.is_regular, is_inside));
            coordinate =
                tv_choose(axis.is_regular, coordinate, tv_add(tv_add(axis.likely, axis.lane), shift));
        }
        own.element.coordinates.items[view->dim_map[number]] = coordinate;
    }
    return own;
}

TvFootprint tv_footprint(TvEncoding *encoding, const TvOp *access, TvTerms lane) {
    return footprint_of(encoding, access, lane, false);
}

TvFootprint tv_stray_footprint(TvEncoding *encoding, const TvOp *access, TvTerms lane) {
    TvFootprint own = footprint_of(encoding, access, lane, true);
    const char *key = tv_format(encoding->arena, "stray%zu_0", access->index);
    own.mask = tv_and(own.mask, tv_is_zero(any_value(encoding, access, lane, (TvRange){0, 1}, key)));
    return own;
}

TvTerm tv_bit_offset(const TvElement *element, TvTerm origin) {
    TvSum sum;
    tv_sum_start(&sum, origin->logic);
    tv_sum_add(&sum, 8, tv_subtract(element->address, origin));
    for (size_t axis = 0; axis < element->coordinates.count; axis++)
        tv_sum_add_product(&sum, element->bits, element->coordinates.items[axis],
                           element->strides.items[axis]);
    return tv_sum_finish(&sum);
}

TvElement tv_map_element(TvElement element, TvRewriter rewrite, void *state) {
    TvElement image = {.address = rewrite(state, element.address), .bits = element.bits};
    for (size_t axis = 0; axis < element.coordinates.count; axis++) {
        tv_push(&image.coordinates, rewrite(state, element.coordinates.items[axis]));
        tv_push(&image.strides, rewrite(state, element.strides.items[axis]));
    }
    return image;
}

TvFootprint tv_map_footprint(TvFootprint footprint, TvRewriter rewrite, void *state) {
    footprint.element = tv_map_element(footprint.element, rewrite, state);
    footprint.mask = rewrite(state, footprint.mask);
    return footprint;
}

TvTerm tv_found_in_memory(TvEncoding *encoding, const TvOp *access, TvTerms lane) {
    return tv_placeholder(encoding, tv_result(access, 0), TV_ROLE_READ, tv_instance_of(encoding, access),
                          lane);
}

/* A masked compare-and-swap returns what it expected, and so looks like a success. */
TvTerm tv_value_read(TvEncoding *encoding, const TvOp *access, TvTerms lane) {
    const TvFootprint footprint = tv_footprint(encoding, access, lane);
    TvTerm found = tv_found_in_memory(encoding, access, lane);
    if (tv_is_true(footprint.mask))
        return found;
    const TvValue *padding = access->roles.padding ? access->roles.padding : access->roles.expected;
    const TvType *target = access->roles.target->type;
    TvTerm other =
        padding ? tv_bits_of(encoding, padding, lane) : tv_unmodelled(encoding, tv_result(access, 0), lane);
    if (!padding && target->kind != TV_TYPE_TILE && target->padding == TV_PAD_ZERO)
        other = tv_usually(footprint.is_regular, tv_constant(encoding, 0), other);
    return tv_usually(footprint.mask, found, other);
}
