#include "base/integer.h"
#include "base/map.h"
#include "base/text.h"
#include "tests/unit/harness.h"

START_TEST(a_list_keeps_its_items_as_it_grows) {
    TV_LIST(int) list = {0};
    for (int i = 0; i < 1000; i++)
        TV_PUSH(test_arena, list, i);
    int expected = 0;
    TV_EACH (item, list)
        ck_assert_int_eq(*item, expected++);
    ck_assert_int_eq(expected, 1000);
}
END_TEST

START_TEST(a_map_finds_exactly_its_keys) {
    static int values[1000];
    TvMap map = {.arena = test_arena};
    for (int key = 0; key < 1000; key += 2)
        *tv_map_place(&map, &key, sizeof key) = &values[key];
    for (int key = 0; key < 1000; key++)
        ck_assert_ptr_eq(tv_map_get(&map, &key, sizeof key), key % 2 ? NULL : &values[key]);
    for (uint64_t number = 0; number < 1000; number += 3)
        *tv_map_place_number(&map, number) = &values[number];
    for (uint64_t number = 0; number < 1000; number++)
        ck_assert_ptr_eq(tv_map_get_number(&map, number), number % 3 ? NULL : &values[number]);
}
END_TEST

START_TEST(a_text_joins_its_pieces) {
    TvText text = {.arena = test_arena};
    ck_assert_str_eq(tv_text_string(&text), "");
    tv_append(&text, "tile");
    tv_appendf(&text, "%100d", 7);
    ck_assert_uint_eq(text.length, 104);
    ck_assert_str_eq(tv_text_string(&text) + 102, " 7");
}
END_TEST

START_TEST(division_rounds_as_in_python) {
    ck_assert_str_eq(tv_int_text(test_arena, tv_floor_divide(-7, 2)), "-4");
    ck_assert_str_eq(tv_int_text(test_arena, tv_floor_modulo(7, -2)), "-1");
    ck_assert_str_eq(tv_int_text(test_arena, tv_ceil_divide(-7, 2)), "-3");
    ck_assert_str_eq(tv_int_text(test_arena, -tv_power_of_two(70)), "-1180591620717411303424");
    const TvInt values[] = {1, 2, 7, INT64_MAX, -(TvInt)INT64_MIN, tv_power_of_two(100) + 3};
    for (size_t i = 0; i < 4 * TV_COUNT_OF(values) * TV_COUNT_OF(values); i++) {
        const TvInt a = (i & 1 ? -1 : 1) * values[i / 4 % TV_COUNT_OF(values)];
        const TvInt d = (i & 2 ? -1 : 1) * values[i / 4 / TV_COUNT_OF(values)], r = tv_floor_modulo(a, d);
        ck_assert(tv_floor_divide(a, d) * d + r == a && (d > 0 ? 0 <= r && r < d : d < r && r <= 0));
        ck_assert(tv_ceil_divide(a, d) == -tv_floor_divide(-a, d));
    }
}
END_TEST

TV_TEST_MAIN(a_list_keeps_its_items_as_it_grows, a_map_finds_exactly_its_keys, a_text_joins_its_pieces,
             division_rounds_as_in_python)
