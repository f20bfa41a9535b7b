/* Small kernels for the suites about the interpreter, written one access to a line. */
#ifndef TV_TESTS_RUNNING_H
#define TV_TESTS_RUNNING_H

#include "runner/replay.h"
#include "tests/unit/binding.h"

/* The parameters are %data, %flag and %other, all pointers to i32. There are the block id %b, the constants
 * %c0 to %c3, and %is0 to %is2, which say whether the block is that one. A launch has 64 zeros in each. */
const TvProblem *tv_test_kernel(const char *body, int blocks);

/* Tokens and values are named without their `%`. A `token` is "" or AFTER("name"). */
#define AFTER(token) " token=%" token
#define STORE(done, how, pointer, value, token)                                                              \
    "%" done " = store_ptr_tko " how " %" pointer ", %" value token " : tile<ptr<i32>>, tile<i32> -> "       \
    "token\n"
#define LOAD(value, done, how, pointer, token)                                                               \
    "%" value ", %" done " = load_ptr_tko " how " %" pointer token " : tile<ptr<i32>> -> tile<i32>, token\n"
#define UPDATE(value, done, how, pointer, mode, argument, token)                                             \
    "%" value ", %" done " = atomic_rmw_tko " how " %" pointer ", " mode ", %" argument token                \
    " : tile<ptr<i32>>, tile<i32> -> tile<i32>, token\n"
#define OFFSET(result, pointer, by)                                                                          \
    "%" result " = offset %" pointer ", %" by " : tile<ptr<i32>>, tile<i32> -> tile<ptr<i32>>\n"
#define WHEN(condition, body) "if %" condition " {\n" body "}\n"
#define WHEN_EQUAL(a, b, body)                                                                               \
    "%" a "_is_" b " = cmpi equal %" a ", %" b ", signed : tile<i32> -> tile<i1>\n" WHEN(a "_is_" b, body)

/* Polls until the value is not zero. */
#define SPIN(done, how, pointer)                                                                             \
    "%" done                                                                                                 \
    " = loop : token {\n" LOAD("polled", "poll", how, pointer,                                               \
                               "") "%set = cmpi not_equal %polled, %c0, signed : tile<i32> -> "              \
                                   "tile<i1>\n" WHEN("set", "break %poll : token\n") "continue\n}\n"

/* %pointer_all: `lanes` pointers to neighbouring elements, and %pointer_lane, which counts them. */
#define SPREAD(pointer, lanes)                                                                               \
    "%" pointer "_one = reshape %" pointer " : tile<ptr<i32>> -> tile<1xptr<i32>>\n"                         \
    "%" pointer "_same = broadcast %" pointer "_one : tile<1xptr<i32>> -> tile<" lanes "xptr<i32>>\n"        \
    "%" pointer "_lane = iota : tile<" lanes "xi32>\n"                                                       \
    "%" pointer "_all = offset %" pointer "_same, %" pointer "_lane : tile<" lanes "xptr<i32>>, tile<" lanes \
    "xi32> -> tile<" lanes "xptr<i32>>\n"

#define VIEW(type, size) "tensor_view<" size "x" type ", strides=[1]>"
#define PARTITION(type, size, tile) "partition_view<tile=(" tile "), " VIEW(type, size) ">"
#define VIEW_STORE(base, type, size, tile, index, flags)                                                     \
    "%view = make_tensor_view %" base ", shape = [" size "], strides = [1] : " VIEW(                         \
        type, size) "\n"                                                                                     \
                    "%parts = make_partition_view %view : " PARTITION(                                       \
                        type, size, tile) "\n"                                                               \
                                          "%zeros = constant <" type ": 0> : tile<" tile "x" type ">\n"      \
                                          "%s = store_view_tko weak %zeros, %parts[%" index "]" flags        \
                                          " : tile<" tile "x" type                                           \
                                          ">, " PARTITION(type, size, tile) ", tile<i32> -> token\n"

TvReplayResult tv_test_replay(const TvProblem *problem, unsigned schedules);

const TvViolation *tv_test_sole_violation(TvReplayResult result, TvViolationKind kind);
void tv_test_assert_safe(TvReplayResult result);

/* STEM.tir with STEM.yaml, if there is one. */
const TvProblem *tv_test_load(const char *stem);

#endif
