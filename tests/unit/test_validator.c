/* Each case of tests/dumps/invalid.txt is refused, with the message and at the place that it names. */
#include "tests/unit/dumps.h"

START_TEST(every_invalid_case_is_refused) {
    const char *text = tv_test_read_file("tests/dumps/invalid.txt", NULL);
    const char *start = strstr(text, "\n\n") + 2;
    const char *first_case = strstr(start, "\n\n") + 2;
    const char *prelude = tv_copy_text(test_arena, start, (size_t)(first_case - 1 - start));
    const char *valid = tv_entry_around(tv_format(test_arena, "%sreturn", prelude));
    int line = tv_first_op(tv_dump_from_text(valid), TV_OP_RETURN)->line;
    size_t count = 0;
    for (const char *body = first_case; *body; count++) {
        const char *wanted = strstr(body, "\n  ! ") + strlen("\n  ! ");
        size_t length = strcspn(wanted, "\n");
        const char *dump =
            tv_entry_around(tv_format(test_arena, "%s%.*s", prelude, (int)strcspn(body, "\n"), body));
        const char *message = tv_text_refusal(dump);
        TV_ASSERT_CONTAINS(message, tv_copy_text(test_arena, wanted, length));
        TV_ASSERT_CONTAINS(message, tv_format(test_arena, "a.tir:%d:", line));
        body = wanted + length + strspn(wanted + length, "\n");
    }
    ck_assert_uint_gt(count, 100);
}

START_TEST(a_message_has_its_place_and_what_was_expected) {
    ck_assert_str_eq(tv_text_refusal(tv_entry_around("  %r = addi %n, %x : tile<i32>")),
                     "a.tir:2:3: addi: expected tile<i32>, found tile<f32>");
    ck_assert_str_eq(tv_text_refusal(tv_entry_around("  %r = absi %n : tile<i33>")),
                     "a.tir:2:23: expected an element type such as i32 or f16, found `i33`");
}

START_TEST(faults_of_a_module_are_refused) {
    static const char *const CASES[][2] = {
        {"entry @k(%t: tile<4xi32>) {}", "parameter 0 of @k to be a scalar or a pointer"},
        {"entry @k() -> tile<i32> {}", "an entry to have no results"},
        {"entry @k() {} entry @k() {}", "1:15: expected a new name"},
        {"global @g <i8: 0> : tile<1xi8> global @g <i8: 0> : tile<1xi8>", "already a global @g"},
        {"global @g alignment = 3 <i8: 0> : tile<1xi8>", "a power of two"},
        {"global @g <i8: 0> : tile<2x2xi8>", "@g to have one axis"},
        {"global @g <i8: 0> : tile<1xptr<i8>>", "a tile of numbers"},
        {"global @g <i8: 0> : tile<1xi8> entry @k() { get_global @g : tile<ptr<i32>> }", "a pointer to i8"},
        {"module { global @g <i8: 0> : tile<1xi8> } module { entry @k() { get_global @g : tile<ptr<i8>> } }",
         "a global named @g"},
        {"module { func.func @f() {} }", "`entry`, `global` or `}`"},
        {"!t = tile<i8>\n!t = tile<i32>\nentry @k(%a: !t) {}", "defined once"},
    };
    for (size_t i = 0; i < TV_COUNT_OF(CASES); i++)
        TV_ASSERT_CONTAINS(tv_text_refusal(CASES[i][0]), CASES[i][1]);
}

TV_TEST_MAIN(every_invalid_case_is_refused, a_message_has_its_place_and_what_was_expected,
             faults_of_a_module_are_refused)
