/* What docs/findings.md says of the effect of each race between blocks. */
#include "runner/reference.h"
#include "tests/unit/harness.h"
#include "tests/unit/running.h"

static const struct {
    const char *stem;
    bool order_matters;
} FINDINGS[] = {
    {"counterexamples/rust050_read_next_strip", true},    {"counterexamples/rust050_num_tiles", true},
    {"counterexamples/python150_acquire_wait", true},     {"counterexamples/python170_relaxed_wait", true},
    {"counterexamples/python150_release_in_loop", false}, {"counterexamples/expert_gradient_overhang", true},
    {"counterexamples/gated_product_zero_pitch", false},
};

static const TvImage *run_in_order(const TvStorage *storage, TvBlockOrder order) {
    TvError error;
    TvImage *image = tv_launch_image(test_arena, storage, &error);
    ck_assert_msg(image && tv_run_reference(test_arena, image,
                                            &(TvReferenceOptions){.order = order, .threads = 1}, &error),
                  "%s", error.message);
    return image;
}

START_TEST(the_order_of_blocks_decides_the_result) {
    TvError error;
    const TvProblem *problem = tv_test_load(FINDINGS[_i].stem);
    const TvStorage *storage = tv_lay_out(test_arena, problem, &problem->launches.items[0], &error);
    const TvImage *rising = run_in_order(storage, TV_ORDER_RISING);
    const TvImage *falling = run_in_order(storage, TV_ORDER_FALLING);
    bool differs = false;
    for (size_t i = 0; i < storage->allocations.count; i++)
        differs |= memcmp(rising->allocations[i].bytes, falling->allocations[i].bytes,
                          (size_t)storage->allocations.items[i].size) != 0;
    ck_assert_int_eq(differs, FINDINGS[_i].order_matters);
}
END_TEST

int main(void) {
    TCase *tests = tv_tests_new();
    tcase_add_loop_test(tests, the_order_of_blocks_decides_the_result, 0, TV_COUNT_OF(FINDINGS));
    return tv_run_tests(__FILE__, tests);
}
