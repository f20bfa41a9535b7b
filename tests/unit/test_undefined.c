/* Where Tile IR leaves a result undefined, no proof may rest on one choice of it. The interpreter makes such
 * a choice too, so comparing the two cannot show this. Each kernel is proved under one condition, and not
 * under a weaker one that reaches the undefined case. */
#include "base/text.h"
#include "encoder/verify.h"
#include "runner/replay.h"
#include "tests/unit/binding.h"

/* Four blocks %id run the body, with the pointer %0, the i32 %1 named `n`, and %zero. */
static TvOutcome outcome_of(const char *body, const char *condition) {
    const char *prelude =
        "%id, %y, %z = get_tile_block_id : tile<i32>\n%zero = constant <i32: 0> : tile<i32>\n";
    const TvProblem *problem =
        tv_test_bind(tv_test_entry("k", "Ii", tv_format(test_arena, "%s%s", prelude, body)),
                     tv_format(test_arena, "params: [out, n]\ngrid: [4]\nrequires: ['%s']", condition));
    return tv_verify(test_arena, problem, &(TvVerifyOptions){tv_replay, .proof_only = true}).outcome;
}

static void assert_proved_only_if(const char *body, const char *condition, const char *weaker) {
    ck_assert_msg(outcome_of(body, condition) == TV_RACE_FREE, "no proof for %s of\n%s", condition, body);
    ck_assert_msg(outcome_of(body, weaker) != TV_RACE_FREE, "a proof for %s of\n%s", weaker, body);
}

typedef struct {
    const char *extents, *tensor; /* of make_tensor_view: the operands, and the type */
    const char *tile, *indices;
    const char *traversal; /* NULL for a partition view */
    const char *offset;    /* of the base */
} Nibbles;

static const char *store_of(Nibbles nibbles) {
    const char *kind = nibbles.traversal ? "strided" : "partition";
    const char *view = tv_format(test_arena, "%s_view<tile=(%s), %s%s>", kind, nibbles.tile,
                                 nibbles.traversal ? nibbles.traversal : "", nibbles.tensor);
    TvText text = {.arena = test_arena};
    tv_appendf(&text,
               "%%start = ptr_to_ptr %%0 : tile<ptr<i32>> -> tile<ptr<f4E2M1FN>>\n"
               "%%scaled = muli %%id, %%1 : tile<i32>\n"
               "%%base = offset %%start, %s : tile<ptr<f4E2M1FN>>, tile<i32> -> tile<ptr<f4E2M1FN>>\n",
               nibbles.offset ? nibbles.offset : "%zero");
    tv_appendf(&text, "%%tensor = make_tensor_view %%base, %s : %s%s\n", nibbles.extents,
               strchr(nibbles.tensor, '?') ? "tile<i32> -> " : "", nibbles.tensor);
    tv_appendf(&text, "%%view = make_%s_view %%tensor : %s\n", kind, view);
    tv_appendf(&text, "%%ones = constant <f4E2M1FN: 1.0> : tile<%sxf4E2M1FN>\n", nibbles.tile);
    tv_appendf(&text, "store_view_tko weak %%ones, %%view[%s] : tile<%sxf4E2M1FN>, %s, tile<i32> -> token\n",
               nibbles.indices, nibbles.tile, view);
    return tv_text_string(&text);
}

START_TEST(a_tile_of_4_bit_elements_must_fill_its_bytes) {
    Nibbles nibbles = {"shape = [2, 16], strides = [16, 1]", "tensor_view<2x16xf4E2M1FN, strides=[16,1]>",
                       .tile = "1x2", .indices = "%zero, %id"};
    ck_assert_int_eq(outcome_of(store_of(nibbles), "n > 0"), TV_RACE_FREE);
    nibbles.traversal = "traversal_strides=[1,4], ";
    ck_assert_int_eq(outcome_of(store_of(nibbles), "n > 0"), TV_RACE_FREE);
    nibbles.traversal = "traversal_strides=[1,3], ";
    ck_assert_int_ne(outcome_of(store_of(nibbles), "n > 0"), TV_RACE_FREE);
    nibbles.traversal = NULL;
    nibbles.tile = "2x1";
    ck_assert_int_ne(outcome_of(store_of(nibbles), "n > 0"), TV_RACE_FREE);
}

START_TEST(strides_sizes_and_offsets_of_4_bit_elements_must_be_even) {
    const Nibbles cases[] = {
        {"shape = [4, 2], strides = [%1, 1]", "tensor_view<4x2xf4E2M1FN, strides=[?,1]>", .tile = "1x2",
         .indices = "%id, %zero"},
        {"shape = [%1], strides = [1]", "tensor_view<?xf4E2M1FN, strides=[1]>", .tile = "2",
         .indices = "%id"},
        {"shape = [2], strides = [1]", "tensor_view<2xf4E2M1FN, strides=[1]>", .tile = "2",
         .indices = "%zero", .offset = "%scaled"},
    };
    for (size_t i = 0; i < TV_COUNT_OF(cases); i++)
        assert_proved_only_if(store_of(cases[i]), "2 <= n <= 100 and n % 2 == 0", "2 <= n <= 100");
}

#define STORE_AT(index)                                                                                      \
    "%p = offset %0, " index " : tile<ptr<i32>>, tile<i32> -> tile<ptr<i32>>\n"                              \
    "store_ptr_tko weak %p, %id : tile<ptr<i32>>, tile<i32> -> token\n"

START_TEST(a_size_must_fit_the_type_that_it_is_asked_in) {
    assert_proved_only_if("%tensor = make_tensor_view %0, shape = [%1], strides = [1] : tile<i32> -> "
                          "tensor_view<?xi32, strides=[1]>\n"
                          "%size = get_tensor_shape %tensor : tensor_view<?xi32, strides=[1]> -> tile<i8>\n"
                          "%wide = exti %size unsigned : tile<i8> -> tile<i32>\n"
                          "%at = addi %wide, %id : tile<i32>\n" STORE_AT("%at"),
                          "1 <= n <= 255", "1 <= n <= 256");
}

START_TEST(a_negation_without_wrap_may_have_any_operand) {
    assert_proved_only_if("%scaled = muli %id, %1 : tile<i32>\n"
                          "%minus = negi %scaled overflow<no_wrap> : tile<i32>\n"
                          "%at = addi %minus, %id : tile<i32>\n" STORE_AT("%at"),
                          "n == 0", "0 <= n <= 1");
}

TV_TEST_MAIN(a_tile_of_4_bit_elements_must_fill_its_bytes,
             strides_sizes_and_offsets_of_4_bit_elements_must_be_even,
             a_size_must_fit_the_type_that_it_is_asked_in, a_negation_without_wrap_may_have_any_operand)
