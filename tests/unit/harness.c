#include "tests/unit/harness.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"

/* Only a guard against hangs: no test judges speed. */
enum { TIMEOUT_SECONDS = 600 };

TvArena *test_arena;

static void open_arena(void) {
    test_arena = tv_arena_new();
}

static void close_arena(void) {
    tv_arena_free(test_arena);
}

TCase *tv_tests_new(void) {
    TCase *tests = tcase_create("all");
    tcase_set_timeout(tests, TIMEOUT_SECONDS);
    tcase_add_checked_fixture(tests, open_arena, close_arena);
    return tests;
}

int tv_run_tests(const char *suite_name, TCase *tests) {
    Suite *suite = suite_create(suite_name);
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner);
    printf("%d passed, %d failed\n", srunner_ntests_run(runner) - failed, failed);
    srunner_free(runner);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

const char *tv_test_read_file(const char *path, size_t *length) {
    FILE *file = fopen(path, "rb");
    ck_assert_msg(file != NULL, "cannot open %s", path);
    TvText text = {.arena = test_arena};
    char buffer[BUFSIZ];
    for (size_t count; (count = fread(buffer, 1, sizeof buffer, file)) > 0;)
        tv_append_bytes(&text, buffer, count);
    ck_assert(!ferror(file));
    (void)fclose(file);
    if (length)
        *length = text.length;
    return tv_text_string(&text);
}
