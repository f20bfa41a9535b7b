/* The values that the interpreter computes, against formulas in plain C. */
#include <math.h>

#include "model/real.h"
#include "runner/reference.h"
#include "tests/unit/running.h"

static TvImage *image_of(const TvProblem *problem) {
    TvError error;
    return tv_launch_image(test_arena, tv_lay_out(test_arena, problem, problem->launches.items, &error),
                           &error);
}

static void run(TvImage *image, unsigned threads) {
    TvError error;
    ck_assert_msg(tv_run_reference(test_arena, image, &(TvReferenceOptions){.threads = threads}, &error),
                  "%s", error.message);
}

/* The lanes of %r, a tile of rank 1. */
static const uint64_t *compute(const char *body, const char *type, int lanes) {
    const char *view = tv_format(test_arena, "tensor_view<%dx%s, strides=[1]>", lanes, type);
    const char *dump =
        tv_format(test_arena,
                  "entry @k(%%out: tile<ptr<%s>>) {\n%s\n%%zero = constant <i32: 0> : tile<i32>\n"
                  "%%view = make_tensor_view %%out, shape = [%d], strides = [1] : %s\n"
                  "%%part = make_partition_view %%view : partition_view<tile=(%d), %s>\n"
                  "%%s = store_view_tko weak %%r, %%part[%%zero] : tile<%dx%s>, partition_view<tile=(%d), "
                  "%s>, tile<i32> -> token\nreturn\n}\n",
                  type, body, lanes, view, lanes, view, lanes, type, lanes, view);
    TvImage *image = image_of(tv_test_bind(
        dump, tv_format(test_arena, "launches: [{grid: [1, 1, 1], args: {arg0: {elements: %d}}}]", lanes)));
    run(image, 1);
    uint64_t *bits = TV_NEW_ARRAY(test_arena, uint64_t, (size_t)lanes);
    for (int lane = 0; lane < lanes; lane++)
        bits[lane] = tv_image_element(image, image->storage->params, lane);
    return bits;
}

static void assert_lanes(const char *body, const char *type, int lanes, const int64_t *expected) {
    const uint64_t *bits = compute(body, type, lanes);
    for (int lane = 0; lane < lanes; lane++)
        ck_assert_msg(bits[lane] == (uint32_t)expected[lane], "lane %d is %llx in %s", lane,
                      (unsigned long long)bits[lane], body);
}

static int signed_byte(int bits) {
    return bits < 128 ? bits : bits - 256;
}

/* NAN where the result is undefined. */
static double by_formula(size_t which, int a, int b) {
    const double x = signed_byte(a);
    const double y = signed_byte(b);
    const double quotient = b == 0 || (x == -128 && y == -1) ? NAN : x / y;
    const double unsigned_quotient = b == 0 ? NAN : (double)a / b;
    const double power = b < 8 ? ldexp(1, b) : NAN;
    const double results[] = {a + b,
                              a - b,
                              a * b,
                              floor(a * b / 256.0),
                              a & b,
                              a | b,
                              a ^ b,
                              trunc(quotient),
                              floor(quotient),
                              ceil(quotient),
                              floor(unsigned_quotient),
                              ceil(unsigned_quotient),
                              x - y * trunc(quotient),
                              a - b * floor(unsigned_quotient),
                              a * power,
                              floor(x / power),
                              floor(a / power),
                              fmin(x, y),
                              fmax(a, b)};
    return results[which];
}

START_TEST(integer_operations_on_every_pair_of_bytes) {
    static const char *const OPERATIONS[][2] = {{"addi", ""},
                                                {"subi", ""},
                                                {"muli", ""},
                                                {"mulhii", ""},
                                                {"andi", ""},
                                                {"ori", ""},
                                                {"xori", ""},
                                                {"divi", "signed"},
                                                {"divi", "signed rounding<negative_inf>"},
                                                {"divi", "signed rounding<positive_inf>"},
                                                {"divi", "unsigned"},
                                                {"divi", "unsigned rounding<positive_inf>"},
                                                {"remi", "signed"},
                                                {"remi", "unsigned"},
                                                {"shli", ""},
                                                {"shri", "signed"},
                                                {"shri", "unsigned"},
                                                {"mini", "signed"},
                                                {"maxi", "unsigned"}};
    for (size_t which = 0; which < TV_COUNT_OF(OPERATIONS); which++) {
        const uint64_t *bits =
            compute(tv_format(test_arena,
                              "%%i = iota : tile<65536xi32>\n%%n = constant <i32: 8> : tile<65536xi32>\n%%h "
                              "= shri %%i, %%n unsigned : tile<65536xi32>\n"
                              "%%a = trunci %%h : tile<65536xi32> -> tile<65536xi8>\n%%b = trunci %%i : "
                              "tile<65536xi32> -> tile<65536xi8>\n"
                              "%%r = %s %%a, %%b %s : tile<65536xi8>",
                              OPERATIONS[which][0], OPERATIONS[which][1]),
                    "i8", 65536);
        for (int lane = 0; lane < 65536; lane++) {
            const double expected = by_formula(which, lane / 256, lane % 256);
            if (!isnan(expected) && bits[lane] != (uint8_t)(int)expected)
                ck_abort_msg("%s %s of %d and %d", OPERATIONS[which][0], OPERATIONS[which][1], lane / 256,
                             lane % 256);
        }
    }
}

#define GRID_2X4                                                                                             \
    "%i = iota : tile<8xi32>\n%m = reshape %i : tile<8xi32> -> tile<2x4xi32>\n"                              \
    "%o = constant <i32: 0> : tile<i32>\n%l = constant <i32: 1> : tile<i32>\n"
#define FLAT(shape, lanes) "%r = reshape %t : tile<" shape "xi32> -> tile<" lanes "xi32>"

START_TEST(lanes_move_as_specified) {
    assert_lanes(GRID_2X4 "%t = permute %m [1, 0] : tile<2x4xi32> -> tile<4x2xi32>\n" FLAT("4x2", "8"), "i32",
                 8, (int64_t[]){0, 4, 1, 5, 2, 6, 3, 7});
    assert_lanes(GRID_2X4
                 "%a = extract %m[%o, %l] : tile<2x4xi32> -> tile<2x2xi32>\n%b = extract %m[%o, %o] : "
                 "tile<2x4xi32> -> tile<2x2xi32>\n"
                 "%t = cat %a, %b dim = 1 : tile<2x2xi32>, tile<2x2xi32> -> tile<2x4xi32>\n" FLAT("2x4", "8"),
                 "i32", 8, (int64_t[]){2, 3, 0, 1, 6, 7, 4, 5});
    assert_lanes(GRID_2X4 "%a = constant <i32: 9> : tile<1x2xi32>\n%t = insert %a, %m[%l, %o] : "
                          "tile<1x2xi32>, tile<2x4xi32>\n" FLAT("2x4", "8"),
                 "i32", 8, (int64_t[]){0, 1, 2, 3, 9, 9, 6, 7});
    assert_lanes("%i = iota : tile<8xi8>\n%r = unpack %i : tile<8xi8> -> tile<2xi32>", "i32", 2,
                 (int64_t[]){0x03020100, 0x07060504});
    assert_lanes("%b = constant <i8: [1, 2, 3, 4]> : tile<4xi8>\n%i = trunci %b : tile<4xi8> -> "
                 "tile<4xi4>\n%r = pack %i : tile<4xi4> -> tile<2xi8>",
                 "i8", 2, (int64_t[]){0x21, 0x43});
}

#define FOLD(name, attributes, result, body)                                                                 \
    GRID_2X4 "%t = " name " %m " attributes " identities=[0 : i32] : tile<2x4xi32> -> tile<" result          \
             "xi32>\n"                                                                                       \
             "(%a: tile<i32>, %b: tile<i32>) {\n" body "yield %y : tile<i32>\n}\n"
#define SUM "%y = addi %a, %b : tile<i32>\n"
#define FIRST_NOT_ZERO                                                                                       \
    "%c = cmpi equal %a, %o, signed : tile<i32> -> tile<i1>\n%y = select %c, %b, %a : tile<i1>, tile<i32>\n"

START_TEST(reductions_and_scans) {
    assert_lanes(FOLD("reduce", "dim=0", "4", SUM) FLAT("4", "4"), "i32", 4, (int64_t[]){4, 6, 8, 10});
    assert_lanes(FOLD("reduce", "dim=1", "2", SUM) FLAT("2", "2"), "i32", 2, (int64_t[]){6, 22});
    assert_lanes(FOLD("reduce", "dim=1", "2", FIRST_NOT_ZERO) FLAT("2", "2"), "i32", 2, (int64_t[]){1, 4});
    assert_lanes(FOLD("scan", "dim=1 reverse=true", "2x4", SUM) FLAT("2x4", "8"), "i32", 8,
                 (int64_t[]){6, 6, 5, 3, 22, 18, 13, 7});
    assert_lanes(FOLD("scan", "dim=0 reverse=false", "2x4", FIRST_NOT_ZERO) FLAT("2x4", "8"), "i32", 8,
                 (int64_t[]){0, 1, 2, 3, 4, 1, 2, 3});
}

START_TEST(floats_round_as_they_are_told) {
#define TINY_SUM(rounding)                                                                                   \
    "%a = constant <f32: [1.0, -1.0]> : tile<2xf32>\n%b = constant <f32: 1.0e-30> : tile<2xf32>\n"           \
    "%r = addf %a, %b rounding<" rounding "> : tile<2xf32>"
    assert_lanes(TINY_SUM("nearest_even"), "f32", 2, (int64_t[]){0x3F800000, 0xBF800000});
    assert_lanes(TINY_SUM("positive_inf"), "f32", 2, (int64_t[]){0x3F800001, 0xBF7FFFFF});
    assert_lanes(TINY_SUM("zero"), "f32", 2, (int64_t[]){0x3F800000, 0xBF7FFFFF});
    assert_lanes("%a = constant <f32: [1.0e-20, -1.0e-20]> : tile<2xf32>\n%b = absf %a : tile<2xf32>\n%r = "
                 "mulf %a, %b flush_to_zero : tile<2xf32>",
                 "f32", 2, (int64_t[]){0, 0x80000000});
    /* 2^60 + 2^36 is a tie, which the last bit breaks although a double cannot hold it. */
    assert_lanes("%a = constant <i64: [1152921573326323712, 1152921573326323713]> : tile<2xi64>\n%r = itof "
                 "%a signed : tile<2xi64> -> tile<2xf32>",
                 "f32", 2, (int64_t[]){0x5D800000, 0x5D800001});
    assert_lanes("%a = constant <f32: [-1.9, 300.0]> : tile<2xf32>\n%r = ftoi %a signed saturating : "
                 "tile<2xf32> -> tile<2xi8>",
                 "i8", 2, (int64_t[]){0xFF, 127});
}

START_TEST(each_scale_serves_its_own_run_of_the_sum) {
    const uint64_t *bits =
        compute("%a = constant <f4E2M1FN: 1.5> : tile<2x64xf4E2M1FN>\n%b = constant <f4E2M1FN: 2.0> : "
                "tile<64x2xf4E2M1FN>\n"
                "%c = constant <f32: 1.0> : tile<2x2xf32>\n%x = constant <f8E8M0FNU: [[1.0, 2.0], [4.0, "
                "8.0]]> : tile<2x2xf8E8M0FNU>\n"
                "%m = mmaf_scaled %a, %b, %c, %x, %x : tile<2x64xf4E2M1FN>, tile<64x2xf4E2M1FN>, "
                "tile<2x2xf32>, tile<2x2xf8E8M0FNU>, tile<2x2xf8E8M0FNU>\n"
                "%r = reshape %m : tile<2x2xf32> -> tile<4xf32>",
                "f32", 4);
    const double squared_scales[] = {9, 18, 36, 72};
    for (int lane = 0; lane < 4; lane++)
        ck_assert_double_eq(tv_decode_real(TV_F32, bits[lane]), 1 + 32 * 3 * squared_scales[lane]);
}

static double real_at(const TvImage *image, size_t param, int64_t row, int64_t column) {
    const TvPlacement *array = &image->storage->params[param];
    return tv_decode_real(array->scalar,
                          tv_image_element(image, array, row * array->argument->shape[1] + column));
}

START_TEST(a_compiled_gemm_multiplies_on_several_threads) {
    TvImage *image = image_of(tv_test_load("tests/corpus/rust/gemm"));
    run(image, 3);
    const int64_t *shape = image->storage->params[0].argument->shape;
    double worst = 0;
    for (int64_t cell = 0; cell < shape[0] * shape[1]; cell++) {
        double sum = 0;
        for (int64_t k = 0; k < image->storage->params[1].argument->shape[1]; k++)
            sum += real_at(image, 1, cell / shape[1], k) * real_at(image, 2, k, cell % shape[1]);
        worst = fmax(worst, fabs(sum - real_at(image, 0, cell / shape[1], cell % shape[1])));
    }
    ck_assert_double_lt(worst, 1e-5);
}

START_TEST(a_launch_with_no_defined_result_fails) {
    const char *const cases[][2] = {
        {OFFSET("p", "data", "b") STORE("s", "weak", "p", "b", ""), "outside its allocation"},
        {SPIN("seen", "acquire device", "flag"), "spins for ever"},
        {"assert %is0, \"only block 0\" : tile<i1>\n", "only block 0"},
    };
    for (size_t i = 0; i < TV_COUNT_OF(cases); i++) {
        TvError error;
        ck_assert(!tv_run_reference(test_arena, image_of(tv_test_kernel(cases[i][0], 65)),
                                    &(TvReferenceOptions){.threads = 2}, &error));
        TV_ASSERT_CONTAINS(error.message, cases[i][1]);
    }
}

TV_TEST_MAIN(integer_operations_on_every_pair_of_bytes, lanes_move_as_specified, reductions_and_scans,
             floats_round_as_they_are_told, each_scale_serves_its_own_run_of_the_sum,
             a_compiled_gemm_multiplies_on_several_threads, a_launch_with_no_defined_result_fails)
