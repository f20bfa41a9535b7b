/* Operations on floats, lane by lane. Each is done in double precision and rounded to its type, which for
 * + - * / and the square root of an f32 or a narrower type gives the correctly rounded result. */
#include <fenv.h>
#include <math.h>

#include "model/real.h"
#include "runner/cpu/operations.h"

enum { BATCH = 128, TRANSCENDENTAL_WORK = 8 };

typedef struct {
    const TvOp *op;
    double in[TV_MAX_LANE_OPERANDS][BATCH], out[BATCH];
    size_t count;
} Batch;

#define EACH_REAL(batch, expression)                                                                         \
    for (size_t i = 0; i < (batch)->count; i++)                                                              \
    (batch)->out[i] = (expression)

static double reciprocal_root(double x) {
    return 1 / sqrt(x);
}

static double (*const UNARY[TV_OP_COUNT])(double) = {
    [TV_OP_CEIL] = ceil, [TV_OP_COS] = cos,   [TV_OP_COSH] = cosh, [TV_OP_ERF] = erf,
    [TV_OP_ERFC] = erfc, [TV_OP_EXP] = exp,   [TV_OP_EXP2] = exp2, [TV_OP_FLOOR] = floor,
    [TV_OP_LOG] = log,   [TV_OP_LOG2] = log2, [TV_OP_SIN] = sin,   [TV_OP_SINH] = sinh,
    [TV_OP_SQRT] = sqrt, [TV_OP_TAN] = tan,   [TV_OP_TANH] = tanh, [TV_OP_RSQRT] = reciprocal_root,
};

static TvScalar scalar_of(const TvValue *value) {
    return value->type->scalar;
}

static double extreme(double a, double b, bool is_max, bool propagate_nan) {
    if (isnan(a) || isnan(b))
        return propagate_nan ? NAN : isnan(a) ? b : a;
    bool a_is_less = a < b || (a == b && signbit(a));
    return a_is_less == is_max ? b : a;
}

static void flush_subnormals(double *values, size_t count, TvScalar scalar) {
    const double least = tv_real_smallest_normal(scalar);
    for (size_t i = 0; i < count; i++)
        values[i] = fabs(values[i]) < least ? copysign(0, values[i]) : values[i];
}

// NOLINTBEGIN(clang-analyzer-core.*): validation gives each operation the operands that it reads.
static void calculate(Batch *batch) {
    const TvOp *op = batch->op;
    const double *a = batch->in[0];
    const double *b = batch->in[1];
    const double *c = batch->in[2];
    const bool is_single = scalar_of(tv_result(op, 0)) == TV_F32;
    switch (op->code) {
    case TV_OP_ADDF: EACH_REAL(batch, a[i] + b[i]); break;
    case TV_OP_SUBF: EACH_REAL(batch, a[i] - b[i]); break;
    case TV_OP_MULF: EACH_REAL(batch, a[i] * b[i]); break;
    case TV_OP_DIVF: EACH_REAL(batch, a[i] / b[i]); break;
    case TV_OP_REMF: EACH_REAL(batch, fmod(a[i], b[i])); break;
    case TV_OP_ATAN2: EACH_REAL(batch, atan2(a[i], b[i])); break;
    case TV_OP_FPOWF:
    case TV_OP_FPOWI: EACH_REAL(batch, pow(a[i], b[i])); break;
    case TV_OP_FMA:
        EACH_REAL(batch, is_single ? fmaf((float)a[i], (float)b[i], (float)c[i]) : fma(a[i], b[i], c[i]));
        break;
    case TV_OP_MAXF:
    case TV_OP_MINF:
        EACH_REAL(batch, extreme(a[i], b[i], op->code == TV_OP_MAXF, op->attributes.propagate_nan));
        break;
    case TV_OP_FTOF:
    case TV_OP_ITOF: EACH_REAL(batch, a[i]); break;
    default: EACH_REAL(batch, UNARY[op->code](a[i])); break;
    }
}
// NOLINTEND(clang-analyzer-core.*)

/* Bits that a double cannot hold are folded into its last one, so that rounding it again is exact. */
static double real_of_integer(uint64_t lane, int bits, bool is_unsigned, TvScalar target) {
    bool negative = !is_unsigned && tv_sign_extend(lane, bits) < 0;
    uint64_t magnitude = negative ? -lane & tv_low_bits(bits) : lane;
    const uint64_t excess = tv_low_bits(11);
    if (target != TV_F64 && magnitude >> 53 && (magnitude & excess))
        magnitude = (magnitude & ~excess) | (excess + 1);
    return negative ? (double)tv_sign_extend(-magnitude, 64) : (double)magnitude;
}

static void read_batch(const TvLanewise *call, size_t first, Batch *batch) {
    const TvOp *op = call->op;
    batch->op = op;
    batch->count = (size_t)tv_min(call->count - first, BATCH);
    for (size_t position = 0; position < op->operands.count; position++) {
        TvScalar scalar = scalar_of(tv_operand(op, position));
        const uint64_t *lanes = call->in[position] + first;
        double *values = batch->in[position];
        if (tv_scalar_is_integer(scalar)) {
            for (size_t i = 0; i < batch->count; i++)
                values[i] = real_of_integer(lanes[i], tv_scalar_bits(scalar), op->attributes.is_unsigned,
                                            scalar_of(tv_result(op, 0)));
            continue;
        }
        tv_decode_reals(scalar, lanes, values, batch->count);
        if (op->attributes.flush_to_zero)
            flush_subnormals(values, batch->count, scalar);
    }
}

static int host_rounding(TvRounding rounding) {
    switch (rounding) {
    case TV_ROUND_ZERO: return FE_TOWARDZERO;
    case TV_ROUND_NEGATIVE_INF: return FE_DOWNWARD;
    case TV_ROUND_POSITIVE_INF: return FE_UPWARD;
    default: return FE_TONEAREST;
    }
}

static void arithmetic(const TvLanewise *call) {
    const TvAttributes *attributes = &call->op->attributes;
    const TvScalar scalar = scalar_of(tv_result(call->op, 0));
    const bool is_approximate =
        attributes->rounding == TV_ROUND_APPROX || attributes->rounding == TV_ROUND_FULL;
    const TvRounding rounding = is_approximate ? TV_ROUND_NEAREST_EVEN : attributes->rounding;
    const bool is_directed = host_rounding(rounding) != FE_TONEAREST;
    if (is_directed)
        (void)fesetround(host_rounding(rounding));
    Batch batch;
    for (size_t first = 0; first < call->count; first += BATCH) {
        read_batch(call, first, &batch);
        calculate(&batch);
        if (attributes->flush_to_zero)
            flush_subnormals(batch.out, batch.count, scalar);
        tv_encode_reals(scalar, batch.out, call->out + first, batch.count, rounding);
    }
    if (is_directed)
        (void)fesetround(FE_TONEAREST);
    call->thread->machine->work += call->count * (UNARY[call->op->code] ? TRANSCENDENTAL_WORK : 2);
}

static void change_sign(const TvLanewise *call) {
    const uint64_t sign = UINT64_C(1) << (tv_scalar_bits(scalar_of(tv_result(call->op, 0))) - 1);
    for (size_t i = 0; i < call->count; i++)
        call->out[i] = call->op->code == TV_OP_NEGF ? call->in[0][i] ^ sign : call->in[0][i] & ~sign;
}

static bool holds(const TvAttributes *attributes, double a, double b) {
    if (isnan(a) || isnan(b))
        return !attributes->ordered;
    switch (attributes->comparison) {
    case TV_EQUAL: return a == b;
    case TV_NOT_EQUAL: return a != b;
    case TV_LESS: return a < b;
    case TV_LESS_EQUAL: return a <= b;
    case TV_GREATER: return a > b;
    default: return a >= b;
    }
}

static uint64_t truncate_lane(const TvLanewise *call, double value) {
    const TvAttributes *attributes = &call->op->attributes;
    const TvScalar scalar = scalar_of(tv_result(call->op, 0));
    const int bits = tv_scalar_bits(scalar);
    const TvInt least = attributes->is_unsigned ? 0 : -tv_power_of_two(bits - 1);
    const TvInt past = least + tv_power_of_two(bits);
    double whole = trunc(value);
    if (whole >= (double)least && whole < (double)past)
        return (uint64_t)(TvInt)whole & tv_low_bits(bits);
    if (!attributes->saturating)
        return tv_open_value(&call->thread->machine->memory, scalar);
    return isnan(value) ? 0 : (uint64_t)(value < 0 ? least : past - 1) & tv_low_bits(bits);
}

static void to_integers(const TvLanewise *call) {
    Batch batch = {0};
    for (size_t first = 0; first < call->count; first += BATCH) {
        read_batch(call, first, &batch);
        for (size_t i = 0; i < batch.count; i++)
            call->out[first + i] = call->op->code == TV_OP_FTOI
                                       ? truncate_lane(call, batch.in[0][i])
                                       : holds(&call->op->attributes, batch.in[0][i], batch.in[1][i]);
    }
}

TvLanewiseFunction tv_float_function(TvOpcode code) {
    static const TvLanewiseFunction FUNCTIONS[TV_OP_COUNT] = {
        [TV_OP_ADDF] = arithmetic,  [TV_OP_SUBF] = arithmetic,  [TV_OP_MULF] = arithmetic,
        [TV_OP_DIVF] = arithmetic,  [TV_OP_REMF] = arithmetic,  [TV_OP_ATAN2] = arithmetic,
        [TV_OP_FPOWF] = arithmetic, [TV_OP_FPOWI] = arithmetic, [TV_OP_FMA] = arithmetic,
        [TV_OP_MAXF] = arithmetic,  [TV_OP_MINF] = arithmetic,  [TV_OP_FTOF] = arithmetic,
        [TV_OP_ITOF] = arithmetic,  [TV_OP_NEGF] = change_sign, [TV_OP_ABSF] = change_sign,
        [TV_OP_CMPF] = to_integers, [TV_OP_FTOI] = to_integers,
    };
    return UNARY[code] ? arithmetic : FUNCTIONS[code];
}
