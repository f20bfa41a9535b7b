#include "encoder/kernel/footprint.h"

#include "encoder/kernel/integer.h"
#include "encoder/kernel/value.h"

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
    TvUnknown *anywhere = tv_unknown(encoding->logic, TV_ROLE_UNMODELLED, tv_signed_range(64),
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
    enum { MASKED, PROMISED, UNCHECKED, DROPPED } treatment; /* of an index outside the index space */
    TvTerm is_valid;
} Axis;

/* docs/assembler.md has what was seen. */
static Axis axis_of(TvEncoding *encoding, const TvOp *access, const Tensor *tensor, TvTerms lane,
                    int number) {
    const TvType *view = access->roles.target->type;
    bool is_sparse = view->kind == TV_TYPE_GATHER_VIEW && number == view->sparse_dim;
    TvTerm index = tv_integer_of(encoding, access->roles.indices.items[number],
                                 is_sparse ? TV_TERMS(lane.items[number]) : TV_SCALAR_LANE, true);
    Axis axis = {tv_times(index, step_of(view, number)),
                 is_sparse ? tv_constant(encoding, 0) : lane.items[number],
                 .size = tensor->shape.items[view->dim_map[number]]};
    axis.is_valid = tv_less(axis.start, axis.size);
    int64_t extent = view->tensor->shape[view->dim_map[number]];
    if (access->attributes.inbounds >> number & 1)
        axis.treatment = PROMISED;
    else if (extent != TV_DYNAMIC && view->kind != TV_TYPE_GATHER_VIEW && extent % step_of(view, number) == 0)
        axis.treatment = extent == step_of(view, number) ? DROPPED : UNCHECKED;
    return axis;
}

/* That the index is one which the assembler treats as the specification's coordinates and mask would. */
static TvTerm is_regular(const Axis *axis, int bits) {
    if (axis->treatment != MASKED)
        return axis->treatment == PROMISED ? axis->start->logic->truth : axis->is_valid;
    TvTerm fits = tv_in_range(axis->start, (TvRange){-TV_INFINITY, tv_power_of_two(bits) - 1});
    return axis->size->range.high <= tv_power_of_two(bits) ? fits : tv_or(fits, axis->is_valid);
}

/* The dump does not say which code the assembler chooses for an access, so that is an unknown. */
static TvTerm assembler_chooses(TvEncoding *encoding, const TvOp *access, const char *choice) {
    const void *key[] = {access, choice};
    void **known = tv_map_place(&encoding->functions, (const void *)key, sizeof key);
    if (!*known) {
        TvUnknown *unknown = tv_unknown(encoding->logic, TV_ROLE_AUXILIARY, (TvRange){0, 1},
                                        tv_format(encoding->arena, "%s%zu", choice, access->index));
        unknown->meaning = tv_format(
            encoding->arena, "1 if the assembler's code for %s %s with an index that it does not mask",
            tv_op_text(encoding, access), choice);
        *known = (void *)tv_positive(tv_application(encoding->logic, unknown, (TvTerms){0}));
    }
    return *known;
}

static TvTerm stray_start(TvEncoding *encoding, const TvOp *access, const Axis *axis) {
    if (axis->treatment == DROPPED)
        return tv_constant(encoding, 0);
    TvTerm wrapped = tv_wrap_unsigned(axis->start, COORDINATE_BITS);
    if (axis->treatment == MASKED && axis->size->range.high <= tv_power_of_two(COORDINATE_BITS))
        return wrapped;
    return tv_choose(assembler_chooses(encoding, access, "wraps"), wrapped, axis->start);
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
        footprint.is_regular = tv_and(footprint.is_regular, is_regular(&axis, COORDINATE_BITS));
        footprint.index_is_safe = tv_and(footprint.index_is_safe, is_regular(&axis, COORDINATE_BITS - 1));
        TvTerm coordinate = tv_add(strays ? stray_start(encoding, access, &axis) : axis.start, axis.lane);
        TvTerm is_inside = tv_less(coordinate, axis.size);
        if (axis.treatment == PROMISED) {
            footprint.keeps_promise = tv_and(footprint.keeps_promise, is_inside);
        } else if (!strays || axis.treatment == MASKED) {
            footprint.mask = tv_and(footprint.mask, is_inside);
            coordinate = tv_is_value(axis.size, 1) ? tv_constant(encoding, 0) : coordinate;
        }
        footprint.element.coordinates.items[view->dim_map[number]] = coordinate;
    }
    return footprint;
}

TvFootprint tv_stray_footprint(TvEncoding *encoding, const TvOp *access, TvTerms lane) {
    TvFootprint footprint = view_footprint(encoding, access, lane, true);
    footprint.mask = tv_and(footprint.mask, assembler_chooses(encoding, access, "strays"));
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
