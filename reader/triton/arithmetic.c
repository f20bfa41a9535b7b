/* Constants, and the operations that compute numbers. */
#include <string.h>

#include "reader/triton/translator.h"

enum { UNSIGNED = 1, PROPAGATES_NAN = 2, ROUNDS_UP = 4, ROUNDS_DOWN = 8 };

/* Those that are one operation of ours, on the same operands. */
static const struct {
    const char *name;
    TvOpcode code;
    unsigned flags;
} TWINS[] = {
    {"arith.addf", TV_OP_ADDF, 0},
    {"arith.addi", TV_OP_ADDI, 0},
    {"arith.andi", TV_OP_ANDI, 0},
    {"arith.ceildivsi", TV_OP_DIVI, ROUNDS_UP},
    {"arith.ceildivui", TV_OP_DIVI, ROUNDS_UP | UNSIGNED},
    {"arith.divf", TV_OP_DIVF, 0},
    {"arith.divsi", TV_OP_DIVI, 0},
    {"arith.divui", TV_OP_DIVI, UNSIGNED},
    {"arith.extf", TV_OP_FTOF, 0},
    {"arith.extsi", TV_OP_EXTI, 0},
    {"arith.extui", TV_OP_EXTI, UNSIGNED},
    {"arith.floordivsi", TV_OP_DIVI, ROUNDS_DOWN},
    {"arith.fptosi", TV_OP_FTOI, 0},
    {"arith.fptoui", TV_OP_FTOI, UNSIGNED},
    {"arith.maximumf", TV_OP_MAXF, PROPAGATES_NAN},
    {"arith.maxnumf", TV_OP_MAXF, 0},
    {"arith.maxsi", TV_OP_MAXI, 0},
    {"arith.maxui", TV_OP_MAXI, UNSIGNED},
    {"arith.minimumf", TV_OP_MINF, PROPAGATES_NAN},
    {"arith.minnumf", TV_OP_MINF, 0},
    {"arith.minsi", TV_OP_MINI, 0},
    {"arith.minui", TV_OP_MINI, UNSIGNED},
    {"arith.mulf", TV_OP_MULF, 0},
    {"arith.muli", TV_OP_MULI, 0},
    {"arith.negf", TV_OP_NEGF, 0},
    {"arith.ori", TV_OP_ORI, 0},
    {"arith.remf", TV_OP_REMF, 0},
    {"arith.remsi", TV_OP_REMI, 0},
    {"arith.remui", TV_OP_REMI, UNSIGNED},
    {"arith.shli", TV_OP_SHLI, 0},
    {"arith.shrsi", TV_OP_SHRI, 0},
    {"arith.shrui", TV_OP_SHRI, UNSIGNED},
    {"arith.sitofp", TV_OP_ITOF, 0},
    {"arith.subf", TV_OP_SUBF, 0},
    {"arith.subi", TV_OP_SUBI, 0},
    {"arith.truncf", TV_OP_FTOF, 0},
    {"arith.trunci", TV_OP_TRUNCI, 0},
    {"arith.uitofp", TV_OP_ITOF, UNSIGNED},
    {"arith.xori", TV_OP_XORI, 0},
    {"math.absi", TV_OP_ABSI, 0},
    {"math.ceil", TV_OP_CEIL, 0},
    {"math.cos", TV_OP_COS, 0},
    {"math.erf", TV_OP_ERF, 0},
    {"math.exp", TV_OP_EXP, 0},
    {"math.exp2", TV_OP_EXP2, 0},
    {"math.floor", TV_OP_FLOOR, 0},
    {"math.fma", TV_OP_FMA, 0},
    {"math.log", TV_OP_LOG, 0},
    {"math.log2", TV_OP_LOG2, 0},
    {"math.rsqrt", TV_OP_RSQRT, 0},
    {"math.sin", TV_OP_SIN, 0},
    {"math.sqrt", TV_OP_SQRT, 0},
    {"math.tanh", TV_OP_TANH, 0},
    {"tt.int_to_ptr", TV_OP_INT_TO_PTR, 0},
    {"tt.mulhiui", TV_OP_MULHII, 0},
    {"tt.precise_divf", TV_OP_DIVF, 0},
    {"tt.precise_sqrt", TV_OP_SQRT, 0},
    {"tt.ptr_to_int", TV_OP_PTR_TO_INT, 0},
};

/* libdevice's functions, less `__nv_`, any `fast_`, and the `f` of single precision. */
static const struct {
    const char *name;
    TvOpcode code;
} LIBRARY[] = {
    {"atan2", TV_OP_ATAN2}, {"ceil", TV_OP_CEIL},    {"cos", TV_OP_COS},     {"cosh", TV_OP_COSH},
    {"erf", TV_OP_ERF},     {"erfc", TV_OP_ERFC},    {"exp", TV_OP_EXP},     {"exp2", TV_OP_EXP2},
    {"fabs", TV_OP_ABSF},   {"fdivide", TV_OP_DIVF}, {"floor", TV_OP_FLOOR}, {"fma", TV_OP_FMA},
    {"fmod", TV_OP_REMF},   {"log", TV_OP_LOG},      {"log2", TV_OP_LOG2},   {"pow", TV_OP_FPOWF},
    {"powi", TV_OP_FPOWI},  {"rsqrt", TV_OP_RSQRT},  {"sin", TV_OP_SIN},     {"sinh", TV_OP_SINH},
    {"sqrt", TV_OP_SQRT},   {"tan", TV_OP_TAN},      {"tanh", TV_OP_TANH},
};

static const TvValue *converted(TvTranslator *t, TvOpcode code, const TvValue *value, const TvType *type) {
    return value->type == type ? value : tv_emit_value(t, code, type, TV_VALUES(value));
}

/* Tile IR does no arithmetic on floats of 8 bits. */
static void translate_magnitude(TvTranslator *t, TvValues *results) {
    tv_ttir_has_operands(t, 1, 1);
    const TvValue *value = tv_ttir_operand(t, 0);
    const TvType *wide =
        tv_scalar_bits(value->type->scalar) == 8 ? tv_tile_like(t, TV_F32, value->type) : value->type;
    const TvValue *magnitude =
        tv_emit_value(t, TV_OP_ABSF, wide, TV_VALUES(converted(t, TV_OP_FTOF, value, wide)));
    TV_PUSH(t->arena, *results, converted(t, TV_OP_FTOF, magnitude, value->type));
}

static const TvValue *emit_twin(TvTranslator *t, TvOpcode code) {
    size_t count = tv_form(code)->operands.count;
    tv_ttir_has_operands(t, count, count);
    TvValues operands = {0};
    while (operands.count < count)
        TV_PUSH(t->arena, operands, tv_ttir_operand(t, operands.count));
    return tv_emit_value(t, code, tv_ttir_result_type(t), operands);
}

static TvOverflow take_overflow(TvTranslator *t) {
    TvScanner flags;
    unsigned overflow = TV_WRAPS;
    if (tv_ttir_value(t, "overflow", &flags))
        for (size_t i = 0; tv_more(&flags, i, ">"); i++)
            overflow |= (unsigned)tv_scan_choice(&flags, (const char *const[]){"none", "nsw", "nuw", NULL});
    return overflow;
}

static const TvValue *translate_twin(TvTranslator *t, TvOpcode code, unsigned flags) {
    const TvValue *result = emit_twin(t, code);
    TvAttributes *attributes = tv_attributes_of(result);
    attributes->is_unsigned = flags & UNSIGNED;
    attributes->propagate_nan = flags & PROPAGATES_NAN;
    if (flags & (ROUNDS_UP | ROUNDS_DOWN))
        attributes->rounding = flags & ROUNDS_UP ? TV_ROUND_POSITIVE_INF : TV_ROUND_NEGATIVE_INF;
    if (tv_find_field(&tv_form(code)->attributes, (TvSubstring){"overflow", strlen("overflow")}))
        attributes->overflow = take_overflow(t);
    return result;
}

static void translate_constant(TvTranslator *t, TvValues *results) {
    const TvType *type = t->op->types.count ? tv_ttir_result_type(t) : tv_scalar_tile(t, TV_I1);
    if (!tv_ttir_has_operands(t, 0, 0) || !t->op->literal) {
        tv_ttir_expected(t, "a value");
        return;
    }
    TvScanner *scanner = &t->parser->scanner;
    size_t resume = scanner->at;
    scanner->at = t->op->literal;
    const TvValue *constant =
        tv_emit_bits(t, type, type->rank ? 0 : tv_parse_element(t->parser, type->scalar));
    if (type->rank)
        tv_attributes_of(constant)->constant = tv_parse_constant(t->parser, type);
    else if (!strchr(" \t\n:", scanner->text[scanner->at]))
        tv_expected(scanner, "the number to end");
    scanner->at = resume;
    TV_PUSH(t->arena, *results, constant);
}

static void translate_poison(TvTranslator *t, TvValues *results) {
    TvTypes types = tv_ttir_part_types(t, t->op->types);
    TV_EACH (type, types) {
        const TvValue *zero =
            tv_emit_bits(t, (*type)->is_pointer ? tv_tile_like(t, TV_I64, *type) : *type, 0);
        const TvValue *any = tv_emit_value(t, TV_OP_ARBITRARY, zero->type, TV_VALUES(zero));
        TV_PUSH(t->arena, *results,
                (*type)->is_pointer ? tv_emit_value(t, TV_OP_INT_TO_PTR, *type, TV_VALUES(any)) : any);
    }
}

/* The words are in the order of TvComparison. */
static void translate_cmpi(TvTranslator *t, TvValues *results) {
    static const char *const WORDS[] = {"eq",  "ne",  "slt", "sle", "sgt", "sge",
                                        "ult", "ule", "ugt", "uge", NULL};
    int word = tv_ttir_word(t, WORDS);
    bool is_unsigned = word > TV_GREATER_EQUAL;
    tv_ttir_has_operands(t, 2, 2);
    const TvValue *a = tv_ttir_operand(t, 0), *b = tv_ttir_operand(t, 1);
    const TvValue *result =
        tv_emit_value(t, TV_OP_CMPI, tv_tile_like(t, TV_I1, tv_ttir_result_type(t)), TV_VALUES(a, b));
    tv_attributes_of(result)->comparison = is_unsigned ? word - TV_GREATER_EQUAL - 1 + TV_LESS : word;
    tv_attributes_of(result)->is_unsigned = is_unsigned;
    TV_PUSH(t->arena, *results, result);
}

static const TvValue *compare_floats(TvTranslator *t, TvComparison how, bool ordered, size_t left,
                                     size_t right) {
    const TvValue *a = tv_ttir_operand(t, left), *b = tv_ttir_operand(t, right);
    const TvValue *result =
        tv_emit_value(t, TV_OP_CMPF, tv_tile_like(t, TV_I1, tv_ttir_result_type(t)), TV_VALUES(a, b));
    tv_attributes_of(result)->comparison = how;
    tv_attributes_of(result)->ordered = ordered;
    return result;
}

static void translate_cmpf(TvTranslator *t, TvValues *results) {
    static const char *const WORDS[] = {"oeq", "one", "olt", "ole", "ogt", "oge", "ueq", "une",
                                        "ult", "ule", "ugt", "uge", "ord", "uno", NULL};
    enum { COMPARISONS = TV_GREATER_EQUAL + 1, ORD = 2 * COMPARISONS };
    int word = tv_ttir_word(t, WORDS);
    tv_ttir_has_operands(t, 2, 2);
    if (word < ORD) {
        TV_PUSH(t->arena, *results, compare_floats(t, word % COMPARISONS, word < COMPARISONS, 0, 1));
        return;
    }
    TvComparison how = word == ORD ? TV_EQUAL : TV_NOT_EQUAL;
    const TvValue *a = compare_floats(t, how, word == ORD, 0, 0),
                  *b = compare_floats(t, how, word == ORD, 1, 1);
    TV_PUSH(t->arena, *results,
            tv_emit_value(t, word == ORD ? TV_OP_ANDI : TV_OP_ORI, a->type, TV_VALUES(a, b)));
}

static void translate_select(TvTranslator *t, TvValues *results) {
    tv_ttir_has_operands(t, 3, 3);
    TvValues chosen = tv_ttir_parts(t, 1), other = tv_ttir_parts(t, 2);
    if (chosen.count != other.count)
        tv_ttir_expected(t, "two values of one type");
    for (size_t i = 0; i < chosen.count && i < other.count; i++) {
        const TvType *type = chosen.items[i]->type;
        const TvValue *condition = tv_ttir_operand(t, 0);
        if (!condition->type->rank)
            condition = tv_emit_broadcast(t, condition, tv_shape_of(type));
        TV_PUSH(t->arena, *results,
                tv_emit_value(t, TV_OP_SELECT, type, TV_VALUES(condition, chosen.items[i], other.items[i])));
    }
}

static void translate_bitcast(TvTranslator *t, TvValues *results) {
    const TvType *type = tv_ttir_result_type(t);
    tv_ttir_has_operands(t, 1, 1);
    TV_PUSH(t->arena, *results,
            converted(t, type->is_pointer ? TV_OP_PTR_TO_PTR : TV_OP_BITCAST, tv_ttir_operand(t, 0), type));
}

static void translate_fp_to_fp(TvTranslator *t, TvValues *results) {
    const TvValue *result = emit_twin(t, TV_OP_FTOF);
    if (tv_ttir_value_is(t, "rounding", "rtz"))
        tv_attributes_of(result)->rounding = TV_ROUND_ZERO;
    TV_PUSH(t->arena, *results, result);
}

static void translate_clamp(TvTranslator *t, TvValues *results) {
    tv_ttir_has_operands(t, 3, 3);
    const TvValue *value = tv_ttir_operand(t, 0);
    for (size_t bound = 1; bound <= 2; bound++) {
        value = tv_emit_value(t, bound == 1 ? TV_OP_MAXF : TV_OP_MINF, value->type,
                              TV_VALUES(value, tv_ttir_operand(t, bound)));
        tv_attributes_of(value)->propagate_nan = tv_ttir_value_is(t, "propagateNan", "all");
    }
    TV_PUSH(t->arena, *results, value);
}

/* Factors that Tile IR would not multiply as they are get widened, which loses nothing. Tensor cores drop
 * the low bits of an f32. */
static void translate_dot(TvTranslator *t, TvValues *results) {
    tv_ttir_has_operands(t, 3, 3);
    const TvValue *factors[] = {tv_ttir_operand(t, 0), tv_ttir_operand(t, 1)}, *sum = tv_ttir_operand(t, 2);
    TvScalar element = factors[0]->type->scalar, total = sum->type->scalar;
    bool is_integer = tv_scalar_is_integer(total), is_tf32 = tv_ttir_value_is(t, "inputPrecision", "tf32");
    bool is_mixed = element != factors[1]->type->scalar;
    if (is_integer ? is_mixed || element != TV_I8 || total != TV_I32
                   : total == TV_BF16 || tv_scalar_is_integer(element) ||
                         tv_scalar_bits(element) > tv_scalar_bits(total)) {
        TV_PUSH(t->arena, *results, tv_emit_opaque(t, "tt.dot", sum->type));
        return;
    }
    if (is_mixed || total == TV_F64 || (total == TV_F16 && element == TV_BF16))
        element = total;
    else if (is_tf32 && element == TV_F32)
        element = TV_TF32;
    for (size_t i = 0; i < TV_COUNT_OF(factors); i++) {
        factors[i] = converted(t, TV_OP_FTOF, factors[i], tv_tile_like(t, element, factors[i]->type));
        if (element == TV_TF32)
            tv_attributes_of(factors[i])->rounding = TV_ROUND_ZERO;
    }
    TV_PUSH(t->arena, *results,
            tv_emit_value(t, is_integer ? TV_OP_MMAI : TV_OP_MMAF, sum->type,
                          TV_VALUES(factors[0], factors[1], sum)));
}

static void translate_scaled_dot(TvTranslator *t, TvValues *results) {
    TV_EACH (attribute, t->op->attributes)
        attribute->is_taken = true;
    TV_PUSH(t->arena, *results, tv_emit_opaque(t, "tt.dot_scaled", tv_ttir_result_type(t)));
}

static void add_opaque_results(TvTranslator *t, const char *name, TvValues *results) {
    for (size_t i = t->op->first_result_type; i < t->op->types.count; i++) {
        const TvValue *result = tv_emit_opaque(t, name, tv_ttir_type(t, i));
        tv_mark(t, result->op, TV_MARK_ELEMENTWISE);
        TV_PUSH(t->arena, *results, result);
    }
}

static bool skip_prefix(const char **text, const char *prefix) {
    bool is_there = !strncmp(*text, prefix, strlen(prefix));
    *text += is_there ? strlen(prefix) : 0;
    return is_there;
}

/* Another library's function may say that it is pure and still read memory, or the thread's number. */
static void translate_extern(TvTranslator *t, TvValues *results) {
    TvScanner value;
    const char *symbol = tv_ttir_value(t, "symbol", &value) ? tv_scan_string(&value) : "", *name = symbol;
    if (!tv_ttir_value_is(t, "pure", "true") || !skip_prefix(&name, "__nv_")) {
        tv_ttir_give_up(t, tv_format(t->arena, "calls `%s`, whose effects are not in the dump", symbol));
        return;
    }
    skip_prefix(&name, "fast_");
    for (size_t i = 0; i < TV_COUNT_OF(LIBRARY); i++) {
        const char *rest = name;
        if (skip_prefix(&rest, LIBRARY[i].name) &&
            !strcmp(rest, tv_ttir_result_type(t)->scalar == TV_F32 ? "f" : "")) {
            TV_PUSH(t->arena, *results, emit_twin(t, LIBRARY[i].code));
            return;
        }
    }
    add_opaque_results(t, symbol, results);
}

/* The text of Triton's own gdc_wait() and gdc_launch_dependents(), whose result nothing writes. */
static bool translate_dependency(TvTranslator *t, const char *text, TvValues *results) {
    const bool waits = skip_prefix(&text, "griddepcontrol.wait;");
    if ((!waits && !skip_prefix(&text, "griddepcontrol.launch_dependents;")) ||
        (*text && strcmp(text, " // dummy $0") != 0) || t->folds)
        return false;
    tv_emit_value(t, waits ? TV_OP_GDC_WAIT_TKO : TV_OP_GDC_LAUNCH_DEPENDENTS_TKO, tv_token_type(t->builder),
                  (TvValues){0});
    add_opaque_results(t, "inline assembly", results);
    return true;
}

/* `is_pure` is only the author's word. Brackets are an address; the rest tell threads apart, or leave. */
static void translate_assembly(TvTranslator *t, TvValues *results) {
    static const char *const SIGNS[] = {"[",          "%tid",  "%lane",    "%warp",  "%clock", "%globaltimer",
                                        "%pm",        "shfl.", "vote.",    "match.", "redux.", "elect.",
                                        "activemask", "bar.",  "barrier",  "call",   "exit",   "ret;",
                                        "trap",       "mma",   "movmatrix"};
    const char *text = t->op->text ? t->op->text : "";
    const bool is_pure = tv_ttir_value_is(t, "pure", "true");
    if (!is_pure && translate_dependency(t, text, results))
        return;
    if (!is_pure)
        tv_ttir_give_up(t, "is not pure, so its effects are not in the dump");
    for (size_t i = 0; i < TV_COUNT_OF(SIGNS); i++)
        if (strstr(text, SIGNS[i]))
            tv_ttir_give_up(
                t, tv_format(t->arena, "has `%s`, so it does more than compute from its operands", SIGNS[i]));
    add_opaque_results(t, "inline assembly", results);
}

static bool only_computes(const TvTtirOp *op) {
    static const char *const FAMILIES[] = {"arith.", "math.",     "cf.",
                                           "scf.if", "scf.yield", "tt.map_elementwise"};
    bool is_known = false;
    for (size_t i = 0; i < TV_COUNT_OF(FAMILIES); i++)
        is_known |= !strncmp(op->name.start, FAMILIES[i], strlen(FAMILIES[i]));
    TV_EACH (region, op->regions)
        TV_EACH (block, *region)
            TV_EACH (inner, block->ops)
                is_known = is_known && only_computes(*inner);
    return is_known;
}

static void translate_map(TvTranslator *t, TvValues *results) {
    if (!only_computes(t->op))
        tv_ttir_give_up(t, "maps a function that does more than arithmetic");
    tv_ttir_has(t, "pack");
    add_opaque_results(t, "tl.map_elementwise", results);
}

bool tv_translate_arithmetic(TvTranslator *t, TvValues *results) {
    static const TvTtirRule RULES[] = {
        {"arith.bitcast", translate_bitcast},
        {"arith.cmpf", translate_cmpf},
        {"arith.cmpi", translate_cmpi},
        {"arith.constant", translate_constant},
        {"arith.select", translate_select},
        {"math.absf", translate_magnitude},
        {"tt.bitcast", translate_bitcast},
        {"tt.clampf", translate_clamp},
        {"tt.dot", translate_dot},
        {"tt.dot_scaled", translate_scaled_dot},
        {"tt.elementwise_inline_asm", translate_assembly},
        {"tt.extern_elementwise", translate_extern},
        {"tt.fp_to_fp", translate_fp_to_fp},
        {"tt.map_elementwise", translate_map},
        {"ub.poison", translate_poison},
    };
    for (size_t i = 0; i < TV_COUNT_OF(TWINS); i++)
        if (tv_span_is(t->op->name, TWINS[i].name)) {
            TV_PUSH(t->arena, *results, translate_twin(t, TWINS[i].code, TWINS[i].flags));
            return true;
        }
    return tv_apply_rule(t, RULES, TV_COUNT_OF(RULES), results);
}
