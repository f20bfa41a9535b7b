/* Operations on integers and pointers, lane by lane. */
#include "runner/cpu/operations.h"
#include "runner/safety/safety.h"

/* Sets each lane of the result from `a` and `b`, the operands' lanes, which have `bits` bits. */
#define EACH_LANE(call, expression)                                                                          \
    do {                                                                                                     \
        const int bits = operand_bits(call, 0);                                                              \
        const uint64_t mask = tv_low_bits(bits_of(tv_result((call)->op, 0)));                                \
        const uint64_t *left = (call)->in[0];                                                                \
        const uint64_t *right = (call)->in[1] ? (call)->in[1] : left;                                        \
        uint64_t *out = (call)->out;                                                                         \
        for (size_t i = 0, count = (call)->count; i < count; i++) {                                          \
            const uint64_t a = left[i];                                                                      \
            const uint64_t b = right[i];                                                                     \
            (void)b, (void)bits;                                                                             \
            out[i] = (uint64_t)(expression)&mask;                                                            \
        }                                                                                                    \
    } while (0)

__extension__ typedef unsigned __int128 Wide;

static int bits_of(const TvValue *value) {
    return value->type->is_pointer ? 64 : tv_scalar_bits(value->type->scalar);
}

static int operand_bits(const TvLanewise *call, size_t position) {
    return bits_of(tv_operand(call->op, position));
}

static uint64_t undefined(const TvLanewise *call) {
    return tv_open_value(&call->thread->machine->memory, tv_result(call->op, 0)->type->scalar);
}

static TvInt as_number(uint64_t lane, int bits, bool is_unsigned) {
    return is_unsigned ? (TvInt)lane : tv_sign_extend(lane, bits);
}

bool tv_wraps(const TvOp *op, uint64_t left, uint64_t right, bool is_unsigned) {
    int bits = bits_of(tv_operand(op, 0));
    TvInt a = as_number(left, bits, is_unsigned);
    TvInt b = as_number(right, bits, is_unsigned);
    TvInt exact = a;
    switch (op->code) {
    case TV_OP_ADDI: exact = a + b; break;
    case TV_OP_SUBI: exact = a - b; break;
    case TV_OP_NEGI: exact = -a; break;
    case TV_OP_MULI:
        if (__builtin_mul_overflow(a, b, &exact))
            return true;
        break;
    case TV_OP_SHLI:
        if (right >= (uint64_t)bits)
            return true;
        exact = a * tv_power_of_two((int)right);
        break;
    default: break;
    }
    int result_bits = bits_of(tv_result(op, 0));
    return exact != as_number((uint64_t)exact & tv_low_bits(result_bits), result_bits, is_unsigned);
}

bool tv_is_undefined(const TvOp *op, uint64_t left, uint64_t right) {
    const int bits = bits_of(tv_operand(op, 0));
    if (op->code == TV_OP_SHLI || op->code == TV_OP_SHRI)
        return right >= (uint64_t)bits;
    return right == 0 ||
           (!op->attributes.is_unsigned && left == UINT64_C(1) << (bits - 1) && right == tv_low_bits(bits));
}

const char *tv_wrap_text(TvArena *arena, const TvOp *op, const uint64_t operands[2], bool is_unsigned) {
    static const char *const SIGNS[TV_OP_COUNT] = {
        [TV_OP_ADDI] = "+", [TV_OP_SUBI] = "-", [TV_OP_MULI] = "*", [TV_OP_SHLI] = "<<"};
    const int bits = bits_of(tv_operand(op, 0));
    const char *text = tv_int_text(arena, as_number(operands[0], bits, is_unsigned));
    if (SIGNS[op->code])
        text = tv_format(arena, "%s %s %s", text, SIGNS[op->code],
                         tv_int_text(arena, as_number(operands[1], bits, is_unsigned)));
    else if (op->code == TV_OP_NEGI)
        text = tv_format(arena, "-(%s)", text);
    return tv_format(arena, "%s does not fit %d %ssigned bits", text, bits_of(tv_result(op, 0)),
                     is_unsigned ? "un" : "");
}

static void check_flags(const TvLanewise *call) {
    const TvOp *op = call->op;
    const TvOverflow flags = op->attributes.overflow;
    TvArena *arena = call->thread->machine->memory.arena;
    for (uint32_t lane = 0; flags != TV_WRAPS && lane < call->count; lane++) {
        const uint64_t in[] = {call->in[0][lane], call->in[1] ? call->in[1][lane] : 0};
        const bool as_signed = flags != TV_NO_UNSIGNED_WRAP && tv_wraps(op, in[0], in[1], false);
        if (as_signed || (flags != TV_NO_SIGNED_WRAP && tv_wraps(op, in[0], in[1], true))) {
            tv_break_promise(call->thread, op, lane,
                             tv_format(arena, "wraps, though its flag says that it does not: %s",
                                       tv_wrap_text(arena, op, in, !as_signed)));
            return;
        }
    }
}

static void wrapping(const TvLanewise *call) {
    check_flags(call);
    switch (call->op->code) {
    case TV_OP_ADDI: EACH_LANE(call, a + b); break;
    case TV_OP_SUBI: EACH_LANE(call, a - b); break;
    case TV_OP_MULI: EACH_LANE(call, a * b); break;
    case TV_OP_NEGI: EACH_LANE(call, -a); break;
    case TV_OP_SHLI: EACH_LANE(call, b < (uint64_t)bits ? a << b : undefined(call)); break;
    default: EACH_LANE(call, a); break;
    }
}

static void bitwise(const TvLanewise *call) {
    switch (call->op->code) {
    case TV_OP_ANDI: EACH_LANE(call, a & b); break;
    case TV_OP_ORI: EACH_LANE(call, a | b); break;
    case TV_OP_XORI: EACH_LANE(call, a ^ b); break;
    case TV_OP_ABSI: EACH_LANE(call, tv_sign_extend(a, bits) < 0 ? -a : a); break;
    case TV_OP_MULHII: EACH_LANE(call, (Wide)a * b >> bits); break;
    default: TV_UNREACHABLE();
    }
}

/* Flipping the sign bit makes unsigned order of signed order. */
static uint64_t sign_flip(const TvLanewise *call) {
    return call->op->attributes.is_unsigned ? 0 : UINT64_C(1) << (operand_bits(call, 0) - 1);
}

static void by_sign(const TvLanewise *call) {
    const uint64_t flip = sign_flip(call);
    switch (call->op->code) {
    case TV_OP_EXTI: EACH_LANE(call, (a ^ flip) - flip); break;
    case TV_OP_MINI: EACH_LANE(call, (a ^ flip) < (b ^ flip) ? a : b); break;
    case TV_OP_MAXI: EACH_LANE(call, (a ^ flip) > (b ^ flip) ? a : b); break;
    case TV_OP_SHRI:
        EACH_LANE(call, b < (uint64_t)bits ? ((a ^ flip) >> b) - (flip >> b) : undefined(call));
        break;
    default: TV_UNREACHABLE();
    }
}

static void compare(const TvLanewise *call) {
    const uint64_t flip = sign_flip(call);
    switch (call->op->attributes.comparison) {
    case TV_EQUAL: EACH_LANE(call, a == b); break;
    case TV_NOT_EQUAL: EACH_LANE(call, a != b); break;
    case TV_LESS: EACH_LANE(call, (a ^ flip) < (b ^ flip)); break;
    case TV_LESS_EQUAL: EACH_LANE(call, (a ^ flip) <= (b ^ flip)); break;
    case TV_GREATER: EACH_LANE(call, (a ^ flip) > (b ^ flip)); break;
    case TV_GREATER_EQUAL: EACH_LANE(call, (a ^ flip) >= (b ^ flip)); break;
    }
}

/* Works on magnitudes, so that one division serves both signednesses. */
static uint64_t divide_lane(const TvLanewise *call, uint64_t a, uint64_t b, uint64_t sign, uint64_t mask) {
    if (b == 0 || (sign && a == sign && b == mask))
        return undefined(call);
    uint64_t dividend = a & sign ? -a & mask : a;
    uint64_t divisor = b & sign ? -b & mask : b;
    uint64_t remainder = dividend % divisor;
    if (call->op->code == TV_OP_REMI)
        return a & sign ? -remainder : remainder;
    bool negative = (a ^ b) & sign;
    bool rounds_outward =
        call->op->attributes.rounding == (negative ? TV_ROUND_NEGATIVE_INF : TV_ROUND_POSITIVE_INF);
    uint64_t quotient = dividend / divisor + (remainder != 0 && rounds_outward);
    return negative ? -quotient : quotient;
}

static void divide(const TvLanewise *call) {
    const uint64_t sign = sign_flip(call);
    EACH_LANE(call, divide_lane(call, a, b, sign, mask));
}

static void choose(const TvLanewise *call) {
    for (size_t i = 0; i < call->count; i++)
        call->out[i] = call->in[0][i] ? call->in[1][i] : call->in[2][i];
}

static inline uint64_t displace(uint64_t address, int64_t elements, int width) {
    const int64_t reach = INT64_C(1) << TV_WINDOW_BITS;
    if (elements > reach || elements < -reach || elements * width % 8 != 0)
        return TV_LOST_ADDRESS;
    uint64_t moved = address + (uint64_t)(elements * width >> 3);
    return (moved ^ address) >> TV_WINDOW_BITS ? TV_LOST_ADDRESS : moved;
}

static void offset(const TvLanewise *call) {
    const int width = tv_scalar_storage_bits(tv_operand(call->op, 0)->type->scalar);
    const int offset_bits = operand_bits(call, 1);
    EACH_LANE(call, displace(a, tv_sign_extend(b, offset_bits), width));
}

static void to_pointer(const TvLanewise *call) {
    for (size_t i = 0; i < call->count; i++)
        call->thread->machine->has_made_null |= call->in[0][i] == 0;
    EACH_LANE(call, a == 0 ? TV_LOST_ADDRESS : a);
}

/* A lost pointer has no address to give, so a run that asks for one cannot be trusted further. */
static void to_integer(const TvLanewise *call) {
    for (size_t i = 0; i < call->count; i++)
        if (call->in[0][i] >> TV_WINDOW_BITS == TV_LOST_WINDOW)
            tv_halt(call->thread->machine, TV_HALT_LIMIT, call->op,
                    "takes a pointer that is far from any allocation");
    EACH_LANE(call, a);
}

TvLanewiseFunction tv_integer_function(TvOpcode code) {
    static const TvLanewiseFunction FUNCTIONS[TV_OP_COUNT] = {
        [TV_OP_ADDI] = wrapping,         [TV_OP_SUBI] = wrapping,  [TV_OP_MULI] = wrapping,
        [TV_OP_NEGI] = wrapping,         [TV_OP_SHLI] = wrapping,  [TV_OP_TRUNCI] = wrapping,
        [TV_OP_ANDI] = bitwise,          [TV_OP_ORI] = bitwise,    [TV_OP_XORI] = bitwise,
        [TV_OP_ABSI] = bitwise,          [TV_OP_MULHII] = bitwise, [TV_OP_EXTI] = by_sign,
        [TV_OP_MINI] = by_sign,          [TV_OP_MAXI] = by_sign,   [TV_OP_SHRI] = by_sign,
        [TV_OP_CMPI] = compare,          [TV_OP_DIVI] = divide,    [TV_OP_REMI] = divide,
        [TV_OP_SELECT] = choose,         [TV_OP_OFFSET] = offset,  [TV_OP_INT_TO_PTR] = to_pointer,
        [TV_OP_PTR_TO_INT] = to_integer,
    };
    return FUNCTIONS[code];
}
