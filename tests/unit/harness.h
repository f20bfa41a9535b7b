/* What every Check suite shares. Suites run from the repository's root. A suite ends with
 *
 *     TV_TEST_MAIN(first_test, second_test)
 *
 * or, where it has loop tests, with a `main` that adds them to tv_tests_new() and returns tv_run_tests(). */
#ifndef TV_TESTS_HARNESS_H
#define TV_TESTS_HARNESS_H

#include <check.h>
#include <string.h>

#include "base/arena.h"

/* Made before each test and freed after it. */
extern TvArena *test_arena;

TCase *tv_tests_new(void);
int tv_run_tests(const char *suite_name, TCase *tests);

/* The file's bytes with a NUL after them. `length` may be NULL. Fails the test if it cannot be read. */
const char *tv_test_read_file(const char *path, size_t *length);

#define TV_ASSERT_CONTAINS(text, part)                                                                       \
    ck_assert_msg(strstr(text, part) != NULL, "\"%s\" is not in \"%.2000s\"", part, text)

#define TV_TEST_MAIN(...)                                                                                    \
    int main(void) {                                                                                         \
        const TTest *const listed[] = {__VA_ARGS__, NULL};                                                   \
        TCase *tests = tv_tests_new();                                                                       \
        for (size_t i = 0; listed[i]; i++)                                                                   \
            tcase_add_test(tests, listed[i]);                                                                \
        return tv_run_tests(__FILE__, tests);                                                                \
    }

#endif
