/* Matrix multiplies. Sums are kept in double precision and rounded once. That is exact for `mmai`, whose
 * 8-bit products cannot add up to 2^53 within one tile. */
#include "model/real.h"
#include "runner/cpu/operations.h"

enum { STRIP = 8, PRODUCTS_PER_WORK = 2 };

typedef struct {
    size_t rows, columns, depth;
} Sizes;

static void read_matrix(const TvThread *thread, const TvValue *value, bool is_unsigned, double *reals) {
    const TvScalar scalar = value->type->scalar;
    const uint64_t *lanes = tv_lanes(thread, value);
    const size_t count = tv_lane_count(thread, value);
    if (!tv_scalar_is_integer(scalar)) {
        tv_decode_reals(scalar, lanes, reals, count);
        return;
    }
    const int bits = tv_scalar_bits(scalar);
    for (size_t i = 0; i < count; i++)
        reals[i] = is_unsigned ? (double)lanes[i] : (double)tv_sign_extend(lanes[i], bits);
}

/* Each scale serves consecutive elements of the summed axis, which has `inner` lanes after it. */
static void apply_scales(const TvThread *thread, const TvValue *scales, double *reals, size_t count,
                         size_t inner) {
    const size_t group = count / tv_lane_count(thread, scales);
    for (size_t i = 0; i < count; i++)
        reals[i] *= tv_decode_real(scales->type->scalar,
                                   tv_lanes(thread, scales)[i / inner / group * inner + i % inner]);
}

/* With a constant `width`, the sums stay in vector registers. */
static inline void multiply_strip(Sizes sizes, const double *row, const double *columns, double *out,
                                  size_t width) {
    double sums[STRIP] = {0};
    for (size_t k = 0; k < sizes.depth; k++)
#pragma GCC unroll 8
        for (size_t j = 0; j < width; j++)
            sums[j] += row[k] * columns[k * sizes.columns + j];
    for (size_t j = 0; j < width; j++)
        out[j] += sums[j];
}

static void multiply(Sizes sizes, const double *left, const double *right, double *sums) {
    for (size_t j = 0; j < sizes.columns; j += STRIP) {
        for (size_t i = 0; i < sizes.rows; i++) {
            double *out = sums + i * sizes.columns + j;
            if (sizes.columns - j >= STRIP)
                multiply_strip(sizes, left + i * sizes.depth, right + j, out, STRIP);
            else
                multiply_strip(sizes, left + i * sizes.depth, right + j, out, sizes.columns - j);
        }
    }
}

static void write_sums(TvThread *thread, const TvValue *result, const double *sums) {
    const TvScalar scalar = result->type->scalar;
    uint64_t *out = tv_lanes(thread, result);
    if (!tv_scalar_is_integer(scalar))
        tv_encode_reals(scalar, sums, out, tv_lane_count(thread, result), TV_ROUND_NEAREST_EVEN);
    else
        for (size_t i = 0; i < tv_lane_count(thread, result); i++)
            out[i] = (uint64_t)(int64_t)sums[i] & tv_low_bits(tv_scalar_bits(scalar));
}

void tv_multiply_matrices(TvThread *thread, const TvOp *op) {
    const TvType *type = tv_result(op, 0)->type;
    const Sizes sizes = {(size_t)type->shape[type->rank - 2], (size_t)type->shape[type->rank - 1],
                         (size_t)tv_operand(op, 0)->type->shape[type->rank - 1]};
    const size_t left_count = tv_lane_count(thread, tv_operand(op, 0));
    const size_t right_count = tv_lane_count(thread, tv_operand(op, 1));
    const size_t count = tv_lane_count(thread, tv_result(op, 0));
    if (!tv_charge(thread->machine, count * sizes.depth / PRODUCTS_PER_WORK))
        return;
    tv_count_terms(thread, sizes.depth);
    double *left = tv_scratch(thread->machine, (left_count + right_count + count) * sizeof(double));
    double *right = left + left_count;
    double *sums = right + right_count;
    read_matrix(thread, tv_operand(op, 0), op->attributes.is_unsigned, left);
    read_matrix(thread, tv_operand(op, 1), op->attributes.rhs_is_unsigned, right);
    read_matrix(thread, tv_operand(op, 2), false, sums);
    if (op->code == TV_OP_MMAF_SCALED) {
        apply_scales(thread, tv_operand(op, 3), left, left_count, 1);
        apply_scales(thread, tv_operand(op, 4), right, right_count, sizes.columns);
    }
    for (size_t batch = 0; batch * sizes.rows * sizes.columns < count; batch++)
        multiply(sizes, left + batch * sizes.rows * sizes.depth, right + batch * sizes.depth * sizes.columns,
                 sums + batch * sizes.rows * sizes.columns);
    write_sums(thread, tv_result(op, 0), sums);
}
