/* The rules of pointers, views, tokens and accesses. */
#include "reader/validate/validate.h"

void tv_check_alloca(const TvValidation *check) {
    tv_demand_scalar(check, tv_result_type(check, 0), TV_POINTERS);
    tv_demand(check, tv_is_power_of_two(check->op->attributes.alignment),
              "an alignment that is a power of two");
    tv_demand(check,
              check->op->attributes.alignment >= tv_scalar_storage_bits(tv_result_type(check, 0)->scalar) / 8,
              "an alignment of at least an element's size");
}

static void demand_pointer_to(const TvValidation *check, const TvType *pointer, const TvType *pointee) {
    tv_demand_scalar(check, pointer, TV_POINTERS);
    if (pointer->scalar != pointee->scalar)
        tv_demand_of(check, pointer, false,
                     tv_format(check->builder->arena, "a pointer to %s", tv_scalar_name(pointee->scalar)));
}

void tv_check_get_global(const TvValidation *check) {
    const TvAttributes *attributes = &check->op->attributes;
    if (attributes->global)
        demand_pointer_to(check, tv_result_type(check, 0), attributes->global->type);
    else
        tv_demand(
            check, false,
            tv_format(check->builder->arena, "the module to have a global named @%s", attributes->text));
}

void tv_check_offset(const TvValidation *check) {
    const TvType *pointers = tv_operand_type(check, 0);
    tv_demand_class(check, pointers, TV_POINTERS);
    tv_demand_class(check, tv_operand_type(check, 1), TV_INTEGERS);
    tv_demand_shape(check, tv_operand_type(check, 1), pointers);
    tv_demand_type(check, tv_result_type(check, 0), pointers);
}

/* The builder has matched the operands to the view's dynamic sizes and strides. */
void tv_check_tensor_view(const TvValidation *check) {
    tv_demand_class(check, tv_result_type(check, 0), TV_TENSOR_VIEW);
    demand_pointer_to(check, tv_operand_type(check, 0), tv_result_type(check, 0));
    tv_demand(check,
              tv_operand_type(check, 0)->pointer_attribute == tv_result_type(check, 0)->pointer_attribute,
              "the view to keep its pointer's ptr_attr");
    for (size_t i = 1; i < check->op->operands.count; i++) {
        tv_demand_scalar(check, tv_operand_type(check, i), TV_INTEGERS);
        tv_demand_type(check, tv_operand_type(check, i), tv_operand_type(check, 1));
    }
}

void tv_check_tile_view(const TvValidation *check) {
    const TvType *view = tv_result_type(check, 0);
    TvTypeKind kind = check->op->code == TV_OP_MAKE_PARTITION_VIEW ? TV_TYPE_PARTITION_VIEW
                      : check->op->code == TV_OP_MAKE_STRIDED_VIEW ? TV_TYPE_STRIDED_VIEW
                                                                   : TV_TYPE_GATHER_VIEW;
    if (tv_demand_of(check, view, view->kind == kind, "the kind of view that it makes"))
        tv_demand_type(check, tv_operand_type(check, 0), view->tensor);
}

void tv_check_view_shape(const TvValidation *check) {
    const TvType *view = tv_operand_type(check, 0);
    tv_demand_class(check, view, check->op->code == TV_OP_GET_TENSOR_SHAPE ? TV_TENSOR_VIEW : TV_TILE_VIEW);
    tv_demand_count(check, check->op->results.count, (size_t)view->rank, "results");
    TV_EACH (result, check->op->results)
        tv_demand_scalar(check, (*result)->type, TV_INTEGERS);
}

void tv_check_tokens(const TvValidation *check) {
    TV_EACH (operand, check->op->operands)
        tv_demand_class(check, (*operand)->type, TV_TOKEN);
    tv_demand_class(check, tv_result_type(check, 0), TV_TOKEN);
    tv_demand(check, check->op->code != TV_OP_JOIN_TOKENS || check->op->operands.count >= 2,
              "two tokens or more");
}

/* An update that returns nothing has no read to acquire with. */
static void check_ordering(const TvValidation *check) {
    const TvOp *op = check->op;
    TvOrdering ordering = op->attributes.ordering;
    bool acquires = ordering == TV_ACQUIRE || ordering == TV_ACQ_REL;
    bool releases = ordering == TV_RELEASE || ordering == TV_ACQ_REL;
    if (tv_op_effect(op->code) == TV_EFFECT_READ)
        tv_demand(check, !releases, "weak, relaxed or acquire");
    else if (tv_op_effect(op->code) == TV_EFFECT_WRITE)
        tv_demand(check, !acquires, "weak, relaxed or release");
    else if (op->code == TV_OP_ATOMIC_RED_VIEW_TKO)
        tv_demand(check, ordering == TV_RELAXED, "relaxed");
    else if (op->results.count == 1)
        tv_demand(check, ordering != TV_WEAK && !acquires, "relaxed or release");
    else
        tv_demand(check, ordering != TV_WEAK, "relaxed, acquire, release or acq_rel");
}

static void check_atomic_value(const TvValidation *check, const TvType *value) {
    TvAtomicMode mode = check->op->code == TV_OP_ATOMIC_CAS_TKO ? TV_RMW_XCHG : check->op->attributes.mode;
    if (mode == TV_RMW_ADDF) {
        tv_demand_class(check, value, TV_FLOATS);
        tv_demand_class(check, value, TV_WIDE_FLOATS);
    } else {
        tv_demand_class(check, value, mode == TV_RMW_XCHG ? TV_NUMBERS : TV_INTEGERS);
        tv_demand_of(check, value, tv_dump_bits(value->scalar) >= 32, "elements of 32 or 64 bits");
    }
}

static void demand_data(const TvValidation *check, const TvValue *data) {
    const TvType *target = check->op->roles.target->type;
    if (data && tv_demand_class(check, data->type, TV_NUMBERS) &&
        tv_demand_shape(check, data->type, target) && data->type->scalar != target->scalar)
        tv_demand_of(check, data->type, false,
                     tv_format(check->builder->arena, "a tile of %s", tv_scalar_name(target->scalar)));
}

static void check_access(const TvValidation *check) {
    const TvOp *op = check->op;
    const TvRoles *roles = &op->roles;
    demand_data(check, roles->value);
    demand_data(check, roles->expected);
    demand_data(check, roles->padding);
    demand_data(check, op->results.count == 2 ? tv_result(op, 0) : NULL);
    if (roles->mask && tv_demand_class(check, roles->mask->type, TV_BOOLEANS))
        tv_demand_shape(check, roles->mask->type, roles->target->type);
    if (roles->token)
        tv_demand_class(check, roles->token->type, TV_TOKEN);
    tv_demand_class(check, tv_result_type(check, op->results.count - 1), TV_TOKEN);
    check_ordering(check);
    if (tv_op_effect(op->code) == TV_EFFECT_UPDATE || roles->target->type->is_pointer)
        tv_demand_of(check, roles->target->type, tv_scalar_storage_bits(roles->target->type->scalar) >= 8,
                     "elements of whole bytes");
}

/* Only the multimem operations, which are never proved, may reach several GPUs. */
static void check_plain_access(const TvValidation *check) {
    const TvRoles *roles = &check->op->roles;
    check_access(check);
    if (tv_op_effect(check->op->code) == TV_EFFECT_UPDATE)
        check_atomic_value(check, roles->value->type);
    tv_demand(check, roles->target->type->pointer_attribute != TV_POINTER_MULTICAST,
              "memory that is not multicast");
}

void tv_check_pointer_access(const TvValidation *check) {
    if (tv_demand_class(check, check->op->roles.target->type, TV_POINTERS))
        check_plain_access(check);
}

static bool check_indices(const TvValidation *check) {
    const TvValues *indices = &check->op->roles.indices;
    const TvType *view = check->op->roles.target->type;
    if (!tv_demand_class(check, view, TV_TILE_VIEW) ||
        !tv_demand_count(check, indices->count, (size_t)view->rank, "indices"))
        return false;
    const TvType *first_scalar = NULL;
    for (int axis = 0; axis < view->rank; axis++) {
        const TvType *index = indices->items[axis]->type;
        if (view->kind == TV_TYPE_GATHER_VIEW && axis == view->sparse_dim) {
            tv_demand_of(check, index,
                         tv_type_is_integer(index) && index->rank == 1 &&
                             index->shape[0] == view->shape[axis],
                         "an integer index for each of the tile's positions along sparse_dim");
        } else if (tv_demand_scalar(check, index, TV_INTEGERS)) {
            first_scalar = first_scalar ? first_scalar : index;
            tv_demand_type(check, index, first_scalar);
        }
    }
    return tv_demand(check, !(check->op->attributes.inbounds >> view->rank),
                     "no more of `inbounds` than indices");
}

void tv_check_view_access(const TvValidation *check) {
    const TvType *view = check->op->roles.target->type;
    if (!check_indices(check))
        return;
    if (check->op->code == TV_OP_ATOMIC_RED_VIEW_TKO) {
        tv_demand(check, check->op->attributes.mode != TV_RMW_XCHG, "another mode than xchg");
        tv_demand_of(check, view, view->kind != TV_TYPE_GATHER_VIEW, "a partition or strided view");
        tv_demand(check, check->op->attributes.scope != TV_SCOPE_SYSTEM, "the scope tl_blk or device");
    }
    check_plain_access(check);
}

void tv_check_multimem(const TvValidation *check) {
    const TvType *view = check->op->roles.target->type;
    tv_demand_of(check, view,
                 view->kind == TV_TYPE_PARTITION_VIEW && view->pointer_attribute == TV_POINTER_MULTICAST,
                 "a partition_view of multicast memory");
    tv_demand_of(check, view,
                 tv_scalar_is_integer(view->scalar) || check->op->attributes.reduction <= TV_MULTIMEM_MAX,
                 "integers for this reduction");
    if (check_indices(check))
        check_access(check);
}
