#include "reader/validate/validate.h"

#include <string.h>

#include "reader/print.h"

static TvOpCheck *const RULES[TV_OP_COUNT] = {
#define TV_OP(name, mnemonic, number, effect, since, rule, ...) tv_check_##rule,
#include "model/ops.def"
#undef TV_OP
};

bool tv_demand(const TvValidation *check, bool is_met, const char *what) {
    return is_met || tv_reject(check->builder, check->op->offset, "%s: expected %s",
                               check->op->spelling ? check->op->spelling : tv_op_name(check->op->code), what);
}

static bool refuse(const TvValidation *check, const TvType *found, const char *what, const TvType *like) {
    TvArena *arena = check->builder->arena;
    return !check->builder->failed &&
           tv_demand(check, false,
                     tv_format(arena, "%s%s, found %s", what, like ? tv_type_text(arena, like) : "",
                               tv_type_text(arena, found)));
}

bool tv_demand_of(const TvValidation *check, const TvType *found, bool is_met, const char *what) {
    return is_met || refuse(check, found, what, NULL);
}

bool tv_demand_class(const TvValidation *check, const TvType *found, TvClass class) {
    TvScalar scalar = found->scalar;
    bool is_tile = found->kind == TV_TYPE_TILE;
    bool is_token = found->kind == TV_TYPE_TOKEN;
    bool is_number = is_tile && !found->is_pointer;
    bool is_wide = scalar == TV_F16 || scalar == TV_BF16 || scalar == TV_F32 || scalar == TV_F64;
    switch (class) {
    case TV_ANY_TILE: return tv_demand_of(check, found, is_tile, "a tile");
    case TV_ANY_NUMBERS: return tv_demand_of(check, found, is_number, "a tile of numbers");
    case TV_ANY_INTEGERS: return tv_demand_of(check, found, tv_type_is_integer(found), "a tile of integers");
    case TV_NUMBERS:
    case TV_INTEGERS:
        return tv_demand_class(check, found, class == TV_NUMBERS ? TV_ANY_NUMBERS : TV_ANY_INTEGERS) &&
               tv_demand_of(check, found, scalar != TV_I4, "another type than i4");
    case TV_FLOATS:
        return tv_demand_of(check, found, is_number && !tv_scalar_is_integer(scalar), "a tile of floats");
    case TV_WIDE_FLOATS:
        return tv_demand_of(check, found, is_number && is_wide, "a tile of f16, bf16, f32 or f64");
    case TV_BOOLEANS: return tv_demand_of(check, found, is_number && scalar == TV_I1, "a tile of i1");
    case TV_POINTERS: return tv_demand_of(check, found, found->is_pointer, "a tile of pointers");
    case TV_TOKEN: return tv_demand_of(check, found, is_token, "a token");
    case TV_TENSOR_VIEW:
        return tv_demand_of(check, found, found->kind == TV_TYPE_TENSOR_VIEW, "a tensor_view");
    case TV_TILE_VIEW:
        return tv_demand_of(check, found, found->tensor, "a partition, strided or gather view");
    case TV_TILE_OR_TOKEN: return tv_demand_of(check, found, is_tile || is_token, "a tile or a token");
    }
    TV_UNREACHABLE();
}

bool tv_demand_scalar(const TvValidation *check, const TvType *found, TvClass class) {
    return tv_demand_class(check, found, class) && tv_demand_of(check, found, found->rank == 0, "a scalar");
}

bool tv_demand_type(const TvValidation *check, const TvType *found, const TvType *wanted) {
    return tv_type_equal(found, wanted) || refuse(check, found, "", wanted);
}

bool tv_demand_shape(const TvValidation *check, const TvType *found, const TvType *like) {
    bool is_met =
        found->rank == like->rank && !memcmp(found->shape, like->shape, (size_t)like->rank * sizeof(int64_t));
    return is_met || refuse(check, found, "the shape of ", like);
}

bool tv_demand_element(const TvValidation *check, const TvType *found, const TvType *like) {
    bool is_met = found->scalar == like->scalar && found->is_pointer == like->is_pointer &&
                  found->pointer_attribute == like->pointer_attribute;
    return tv_demand_class(check, like, TV_ANY_TILE) && tv_demand_class(check, found, TV_ANY_TILE) &&
           (is_met || refuse(check, found, "the element type of ", like));
}

bool tv_demand_count(const TvValidation *check, size_t found, size_t wanted, const char *what) {
    return found == wanted ||
           tv_demand(check, false,
                     tv_format(check->builder->arena, "%zu %s, found %zu", wanted, what, found));
}

/* NVIDIA lets an entry take a token or a view, though no launch can supply one. It is read, but not judged.
 */
static void check_parameters(TvBuilder *builder, TvFunction *entry) {
    TV_EACH (parameter, entry->body->arguments) {
        const TvType *type = (*parameter)->type;
        if (builder->failed || (type->kind == TV_TYPE_TILE ? !type->rank : entry->unreadable != NULL))
            continue;
        const char *fault =
            tv_format(builder->arena, "expected parameter %zu of @%s to be a scalar or a pointer, found %s",
                      (*parameter)->position, entry->name, tv_type_text(builder->arena, type));
        if (type->kind == TV_TYPE_TILE)
            tv_reject(builder, entry->offset, "%s", fault);
        else
            entry->unreadable = tv_format(builder->arena, "%s: %s", builder->module->path, fault);
    }
}

void tv_validate(TvBuilder *builder) {
    TV_EACH (function, builder->module->functions) {
        if ((*function)->is_entry)
            check_parameters(builder, (TvFunction *)*function);
        for (size_t i = 0; i < (*function)->ops.count && !builder->failed; i++) {
            const TvOp *op = (*function)->ops.items[i];
            RULES[op->code](&(TvValidation){builder, *function, op});
        }
    }
}
