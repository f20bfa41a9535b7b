#include "encoder/semantics/footprint.h"

#include "encoder/semantics/integer.h"
#include "encoder/semantics/value.h"

enum { COORDINATE_BITS = 32 }; /* TMA keeps that many of index * tile, and reads them as signed */

typedef struct {
    TvTerm base;
    TvTerms shape, strides;
} Tensor;

static TvTerms extents_of(TvEncoding *encoding, const TvOp *op, const int64_t *extents, int rank,
                          size_t *operand) {
    TvTerms terms = tv_terms_with_room(encoding->arena, (size_t)rank);
    for (int axis = 0; axis < rank; axis++)
        TV_PUSH(encoding->arena, terms,
                extents[axis] == TV_DYNAMIC
                    ? tv_integer_of(encoding, tv_operand(op, (*operand)++), TV_SCALAR_LANE, true)
                    : tv_constant(encoding, extents[axis]));
    return terms;
}

/* tv_find_accesses has made sure that every view comes straight from its tensor view. */
static Tensor tensor_of(TvEncoding *encoding, const TvValue *view) {
    while (view->op->code != TV_OP_MAKE_TENSOR_VIEW)
        view = tv_operand(view->op, 0);
    size_t operand = 1;
    Tensor tensor = {.base = tv_bits_of(encoding, tv_operand(view->op, 0), TV_SCALAR_LANE)};
    tensor.shape = extents_of(encoding, view->op, view->type->shape, view->type->rank, &operand);
    tensor.strides = extents_of(encoding, view->op, view->type->strides, view->type->rank, &operand);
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

static TvTerm exact_size(TvEncoding *encoding, const TvValue *result) {
    const TvValue *view = tv_operand(result->op, 0);
    TvTerms shape = tensor_of(encoding, view).shape;
    int axis = (int)result->position;
    if (result->op->code == TV_OP_GET_TENSOR_SHAPE || view->type->kind == TV_TYPE_TENSOR_VIEW)
        return shape.items[axis];
    return tv_divide_up(shape.items[view->type->dim_map[axis]],
                        tv_constant(encoding, step_of(view->type, axis)));
}

/* A size that the result's type cannot hold is undefined. */
TvTerm tv_view_size(TvEncoding *encoding, const TvValue *result) {
    TvTerm size = exact_size(encoding, result), fits = tv_in_range(size, tv_unsigned_range(tv_width(result)));
    return tv_is_true(fits) ? size : tv_usually(fits, size, tv_unmodelled(encoding, result, TV_SCALAR_LANE));
}

/* The tensor axis along which two 4-bit elements share a byte: the one whose stride is the constant 1, or -1.
 */
static int packing_axis(const TvType *tensor) {
    int found = -1, count = 0;
    for (int axis = 0; axis < tensor->rank; axis++)
        if (tensor->strides[axis] == 1) {
            found = axis;
            count++;
        }
    return count == 1 ? found : -1;
}

/* The specification's conditions on an access of 4-bit elements: every run of them starts and ends with a
 * byte. */
static TvTerm covers_whole_bytes(TvEncoding *encoding, const TvOp *access, const Tensor *tensor) {
    const TvType *view = access->roles.target->type;
    int packed = packing_axis(view->tensor);
    if (packed < 0 || (view->kind == TV_TYPE_GATHER_VIEW && view->sparse_dim == packed))
        return encoding->logic->falsehood;
    TvTerm covers = encoding->logic->truth;
    for (int axis = 0; axis < view->rank; axis++) {
        if (view->dim_map[axis] != packed) {
            covers = tv_and(covers, tv_is_even(tensor->strides.items[view->dim_map[axis]]));
            continue;
        }
        TvTerm index = tv_integer_of(encoding, access->roles.indices.items[axis], TV_SCALAR_LANE, true);
        TvTerm start = tv_times(index, step_of(view, axis)), size = tensor->shape.items[packed];
        TvTerm ends_evenly = tv_or(tv_is_even(size), tv_at_most(tv_plus(start, view->shape[axis]), size));
        covers = tv_and(covers, view->shape[axis] % 2 ? encoding->logic->falsehood
                                                      : tv_and(tv_is_even(start), ends_evenly));
    }
    return covers;
}

/* A write of half a byte is undefined, so it may land anywhere. While all writes cover whole bytes, a read
 * that shares a byte with one shares an element too, and needs no such condition. */
static TvTerm base_for(TvEncoding *encoding, const TvOp *access, const Tensor *tensor, TvTerms lane) {
    if (tv_scalar_storage_bits(access->roles.target->type->scalar) >= 8 ||
        tv_op_effect(access->code) == TV_EFFECT_READ)
        return tensor->base;
    TvSymbol *anywhere = tv_symbol(encoding->logic, TV_ROLE_UNMODELLED, tv_signed_range(64),
                                   tv_format(encoding->arena, "anywhere%zu", access->index));
    anywhere->meaning = tv_format(encoding->arena, "the undefined address of %s, where it writes half a byte",
                                  tv_op_text(encoding, access));
    TvTerms arguments = tv_instance_of(encoding, access);
    tv_terms_append(encoding->arena, &arguments, lane);
    return tv_usually(covers_whole_bytes(encoding, access, tensor), tensor->base,
                      tv_application(encoding->logic, anywhere, arguments));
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

/* docs/assembler.md has what was seen of each kind of axis. */
static Axis axis_of(TvEncoding *encoding, const TvOp *access, const Tensor *tensor, TvTerms lane,
                    int number) {
    const TvType *view = access->roles.target->type;
    const TvValue *index = access->roles.indices.items[number];
    const int64_t extent = view->tensor->shape[view->dim_map[number]], step = step_of(view, number);
    const bool is_gather = view->kind == TV_TYPE_GATHER_VIEW;
    Axis axis = {.size = tensor->shape.items[view->dim_map[number]],
                 .is_inbounds = access->attributes.inbounds >> number & 1,
                 .is_sparse = is_gather && number == view->sparse_dim};
    TvTerms index_lane = axis.is_sparse ? TV_TERMS(lane.items[number]) : TV_SCALAR_LANE;
    axis.start = tv_times(tv_integer_of(encoding, index, index_lane, true), step);
    axis.lane = axis.is_sparse ? tv_constant(encoding, 0) : lane.items[number];
    axis.is_valid = tv_less(axis.start, axis.size);
    axis.likely = tv_wrap_unsigned(axis.start, COORDINATE_BITS);
    TvTerm is_masked =
        tv_in_range(axis.start, (TvRange){-TV_INFINITY, tv_signed_range(COORDINATE_BITS).high});
    if (tv_width(index) < COORDINATE_BITS || axis.is_sparse)
        is_masked = tv_in_range(tv_times(tv_integer_of(encoding, index, index_lane, false), step),
                                axis.is_sparse ? tv_signed_range(COORDINATE_BITS)
                                               : tv_unsigned_range(COORDINATE_BITS - 1));
    bool is_unchecked =
        extent != TV_DYNAMIC && (is_gather ? axis.is_sparse && extent == 1 : extent % step == 0);
    if (is_unchecked || (access->code == TV_OP_ATOMIC_RED_VIEW_TKO && view->shape[number] == 1)) {
        is_masked = encoding->logic->falsehood;
        axis.likely = extent == step ? tv_constant(encoding, 0) : axis.start;
    }
    axis.only_wraps = !is_unchecked && access->code != TV_OP_ATOMIC_RED_VIEW_TKO && view->shape[number] > 1 &&
                      tv_width(index) >= COORDINATE_BITS &&
                      axis.size->range.high <= tv_power_of_two(COORDINATE_BITS);
    bool covers_valid = !tv_is_false(is_masked) && tv_width(index) >= COORDINATE_BITS &&
                        axis.size->range.high <= tv_power_of_two(COORDINATE_BITS - 1);
    axis.is_regular = axis.is_inbounds ? encoding->logic->truth
                      : covers_valid   ? is_masked
                                       : tv_or(is_masked, axis.is_valid);
    return axis;
}

static const TvValue ASSEMBLER; /* stands for the owner of its choices */

bool tv_is_assemblers_choice(TvTerm application) {
    return application->symbol->owner == &ASSEMBLER;
}

/* Some value, which may differ for each block, iteration and lane. */
static TvTerm assemblers_choice(TvEncoding *encoding, const TvOp *access, TvTerms lane, int which,
                                TvRange range) {
    TvSymbol *symbol = tv_symbol(encoding->logic, TV_ROLE_UNMODELLED, range,
                                 tv_format(encoding->arena, "stray%zu_%d", access->index, which));
    symbol->meaning =
        tv_format(encoding->arena, "what the %s touches at an index that the assembler does not mask",
                  tv_op_text(encoding, access));
    symbol->owner = &ASSEMBLER;
    TvTerms arguments = tv_instance_of(encoding, access);
    tv_terms_append(encoding->arena, &arguments, lane);
    return tv_application(encoding->logic, symbol, arguments);
}

static TvFootprint view_footprint(TvEncoding *encoding, const TvOp *access, TvTerms lane, bool strays) {
    const TvType *view = access->roles.target->type;
    Tensor tensor = tensor_of(encoding, access->roles.target);
    TvTerm truth = encoding->logic->truth;
    TvFootprint footprint = {{base_for(encoding, access, &tensor, lane),
                              {0},
                              tensor.strides,
                              tv_scalar_storage_bits(view->scalar)},
                             truth,
                             truth,
                             truth,
                             truth};
    footprint.element.coordinates =
        (TvTerms){TV_NEW_ARRAY(encoding->arena, TvTerm, (size_t)view->rank), (size_t)view->rank, 0};
    for (int number = 0; number < view->rank; number++) {
        Axis axis = axis_of(encoding, access, &tensor, lane, number);
        footprint.is_regular = tv_and(footprint.is_regular, axis.is_regular);
        if (!axis.is_inbounds && !axis.is_sparse)
            footprint.index_is_valid = tv_and(footprint.index_is_valid, axis.is_valid);
        TvTerm coordinate = tv_add(axis.start, axis.lane), is_inside = tv_less(coordinate, axis.size);
        if (axis.is_inbounds) {
            footprint.keeps_inbounds = tv_and(footprint.keeps_inbounds, is_inside);
        } else if (strays && !tv_is_true(axis.is_regular) && axis.only_wraps) {
            coordinate = view->kind == TV_TYPE_PARTITION_VIEW ? tv_add(axis.likely, axis.lane)
                                                              : tv_wrap_unsigned(coordinate, COORDINATE_BITS);
            footprint.mask = tv_and(footprint.mask, tv_less(coordinate, axis.size));
        } else if (strays && !tv_is_true(axis.is_regular)) {
            TvTerm shift = assemblers_choice(encoding, access, lane, 1 + number, tv_signed_range(64));
            footprint.mask = tv_and(footprint.mask, tv_implies(axis.is_regular, is_inside));
            coordinate =
                tv_choose(axis.is_regular, coordinate, tv_add(tv_add(axis.likely, axis.lane), shift));
        } else {
            footprint.mask = tv_and(footprint.mask, is_inside);
            coordinate = tv_is_value(axis.size, 1) ? tv_constant(encoding, 0) : coordinate;
        }
        footprint.element.coordinates.items[view->dim_map[number]] = coordinate;
    }
    return footprint;
}

/* Unless it only wraps, it may land anywhere along such an axis. It may also be masked after all. With each
 * choice 0 it does as the interpreter. */
TvFootprint tv_stray_footprint(TvEncoding *encoding, const TvOp *access, TvTerms lane) {
    TvFootprint footprint = view_footprint(encoding, access, lane, true);
    footprint.mask =
        tv_and(footprint.mask, tv_is_zero(assemblers_choice(encoding, access, lane, 0, (TvRange){0, 1})));
    return footprint;
}

TvFootprint tv_footprint(TvEncoding *encoding, const TvOp *access, TvTerms lane) {
    const TvRoles *roles = &access->roles;
    if (roles->target->type->kind != TV_TYPE_TILE)
        return view_footprint(encoding, access, lane, false);
    TvTerm truth = encoding->logic->truth,
           mask = roles->mask ? tv_truth_of(encoding, roles->mask, lane) : truth;
    TvElement element = {.address = tv_bits_of(encoding, roles->target, lane),
                         .bits = tv_scalar_storage_bits(roles->target->type->scalar)};
    return (TvFootprint){element, mask, truth, truth, truth};
}

TvElement tv_map_element(TvElement element, TvRewriter rewrite, void *state) {
    TvArena *arena = element.address->logic->arena;
    TvElement image = {.address = rewrite(state, element.address), .bits = element.bits};
    for (size_t axis = 0; axis < element.coordinates.count; axis++) {
        TV_PUSH(arena, image.coordinates, rewrite(state, element.coordinates.items[axis]));
        TV_PUSH(arena, image.strides, rewrite(state, element.strides.items[axis]));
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
    TvFootprint footprint = tv_footprint(encoding, access, lane);
    TvTerm mask = footprint.mask, found = tv_found_in_memory(encoding, access, lane);
    if (tv_is_true(mask))
        return found;
    const TvValue *padding = access->roles.padding ? access->roles.padding : access->roles.expected;
    const TvType *target = access->roles.target->type;
    if (padding)
        return tv_usually(mask, found, tv_bits_of(encoding, padding, lane));
    bool pads_with_zero = target->kind != TV_TYPE_TILE && target->padding == TV_PAD_ZERO;
    TvTerm undefined = tv_unmodelled(encoding, tv_result(access, 0), lane);
    return tv_usually(mask, found,
                      pads_with_zero ? tv_usually(footprint.is_regular, tv_constant(encoding, 0), undefined)
                                     : undefined);
}
