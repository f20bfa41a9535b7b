/* The validator. The prover and the interpreter trust whatever passes it.
 *
 * The builder has already seen to well-formed types, to scoping, and to the number of results, regions and
 * fixed operands. Each operation's other rules are one function, which model/ops.def names. */
#ifndef TV_READER_VALIDATE_VALIDATE_H
#define TV_READER_VALIDATE_VALIDATE_H

#include "reader/builder.h"

void tv_validate(TvBuilder *builder);

typedef struct {
    TvBuilder *builder;
    const TvFunction *function;
    const TvOp *op;
} TvValidation;

typedef void TvOpCheck(const TvValidation *check);

TvOpCheck tv_check_integers, tv_check_floats, tv_check_division, tv_check_comparison, tv_check_integer_power,
    tv_check_conversion, tv_check_bitcast, tv_check_select, tv_check_matrix, tv_check_scaled_matrix;
TvOpCheck tv_check_constant, tv_check_arbitrary, tv_check_opaque, tv_check_iota, tv_check_grid,
    tv_check_broadcast, tv_check_reshape, tv_check_packing, tv_check_cat, tv_check_slice, tv_check_permute,
    tv_check_assume;
TvOpCheck tv_check_alloca, tv_check_get_global, tv_check_offset, tv_check_tensor_view, tv_check_tile_view,
    tv_check_view_shape, tv_check_tokens, tv_check_pointer_access, tv_check_view_access, tv_check_multimem;
TvOpCheck tv_check_for, tv_check_loop, tv_check_if, tv_check_reduction, tv_check_terminator,
    tv_check_assertion, tv_check_print, tv_check_anything;

typedef enum {
    TV_ANY_TILE,
    TV_ANY_NUMBERS, /* with i4, which can only be moved about, packed and resized */
    TV_ANY_INTEGERS,
    TV_NUMBERS,
    TV_INTEGERS,
    TV_FLOATS,
    TV_WIDE_FLOATS, /* those that have arithmetic */
    TV_BOOLEANS,
    TV_POINTERS,
    TV_TOKEN,
    TV_TENSOR_VIEW,
    TV_TILE_VIEW,
    TV_TILE_OR_TOKEN,
} TvClass;

/* Each says whether the demand is met, and rejects the operation if not. `what` follows "expected". */
bool tv_demand(const TvValidation *check, bool is_met, const char *what);
bool tv_demand_of(const TvValidation *check, const TvType *found, bool is_met, const char *what);
bool tv_demand_class(const TvValidation *check, const TvType *found, TvClass class);
bool tv_demand_scalar(const TvValidation *check, const TvType *found, TvClass class); /* of rank 0 as well */
bool tv_demand_type(const TvValidation *check, const TvType *found, const TvType *wanted);
bool tv_demand_shape(const TvValidation *check, const TvType *found, const TvType *like);
bool tv_demand_element(const TvValidation *check, const TvType *found, const TvType *like); /* two tiles */
bool tv_demand_count(const TvValidation *check, size_t found, size_t wanted, const char *what);

static inline const TvType *tv_operand_type(const TvValidation *check, size_t position) {
    return tv_operand(check->op, position)->type;
}

static inline const TvType *tv_result_type(const TvValidation *check, size_t position) {
    return tv_result(check->op, position)->type;
}

#endif
