#include "base/digest.h"
#include "report/escape.h"
#include "report/record.h"
#include "tests/unit/harness.h"

START_TEST(digests_agree_with_sha256sum) {
    static const struct {
        size_t length; /* of a run of `a`; around the padding's edges */
        const char *digest;
    } cases[] = {
        {0, "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"},
        {55, "9f4390f8d30c2dd92ec9f095b65e2b9ae9b0a925a5258e241c9f1e910f734318"},
        {56, "b35439a4ac6f0948b6d6f9e3c6af0f5f590ce20f1bde7090ef7970686ec6738a"},
        {64, "ffe054fe7ae0cb6dc65c3af9b61d5209f439851db43d0ba5997337df154668eb"},
        {1000, "41edece42d63e8d9bf515a9ba6932e1c20cbc9f5a5d134645adb5db1b9737ea3"},
    };
    char letters[1000];
    memset(letters, 'a', sizeof letters);
    for (size_t i = 0; i < TV_COUNT_OF(cases); i++) {
        TvDigest digest = tv_digest(letters, cases[i].length);
        ck_assert_str_eq(digest.hex, cases[i].digest);
    }
}
END_TEST

START_TEST(text_stays_text) {
    static const struct {
        TvMedium medium;
        const char *text, *escaped;
    } cases[] = {
        {TV_FOR_JSON, "é\n\xFF\xC0\x80\xE2\x82", "é\n\uFFFD\uFFFD\uFFFD\uFFFD\uFFFD"},
        {TV_FOR_JSON, "\xED\xA0\x80", "\uFFFD\uFFFD\uFFFD"},
        {TV_FOR_TERMINAL, "a\033[2J\r\xC2\x9B\xE2\x80\xA8", "a\\u001B[2J\\u000D\\u009B\\u2028"},
        {TV_FOR_TERMINAL, " ::error a::b ##[x]", " \\::error a::b ##\\[x]"},
        {TV_FOR_XML, "<a b=\"&'\x01", "&#60;a b=&#34;&#38;&#39;\\u0001"},
        {TV_FOR_MARKDOWN, "a_b _c_ [x](y)|<i>", "a_b \\_c\\_ \\[x\\](y)\\|&lt;i\\>"},
        {TV_FOR_LATEX, "\\x{%}^^é",
         "\\textbackslash{}x\\{\\%\\}\\textasciicircum{}\\textasciicircum{}\\textbackslash{}u00E9"},
        {TV_FOR_WORKFLOW_MESSAGE, "5%\n::a,\r", "5%25%0A::a,\\u000D"},
        {TV_FOR_WORKFLOW_PROPERTY, "a,b::c\n", "a%2Cb%3A%3Ac\\u000A"},
        {TV_FOR_URI, "a b/é#?.py", "a%20b/%C3%A9%23%3F.py"},
    };
    for (size_t i = 0; i < TV_COUNT_OF(cases); i++)
        ck_assert_str_eq(tv_escape(test_arena, cases[i].medium, cases[i].text), cases[i].escaped);
}
END_TEST

START_TEST(a_file_name_cannot_leave_its_folder) {
    ck_assert_str_eq(tv_safe_file_name(test_arena, "../a-b"), "___a-b");
    ck_assert_str_eq(tv_safe_file_name(test_arena, "-rf"), "_rf");
    ck_assert_str_eq(tv_safe_file_name(test_arena, ""), "kernel");
    ck_assert_uint_eq(strlen(tv_safe_file_name(test_arena, tv_format(test_arena, "%5000s", ""))), 100);
}
END_TEST

START_TEST(statuses_have_their_order) {
    static const int order[] = {1, 4, 2, 3, 5, 0};
    for (size_t i = 0; i < TV_COUNT_OF(order); i++)
        for (size_t j = 0; j < TV_COUNT_OF(order); j++)
            ck_assert_int_eq(tv_worse_status(order[i], order[j]), order[i < j ? i : j]);
}
END_TEST

static TvStatus status_of_accepted_race(bool rest_is_proved) {
    TvProblem problem = {.module = &(TvModule){.path = "a.tir"}, .entry = &(TvFunction){.name = "a"}};
    TvVerdict verdict = {.outcome = TV_RACE, .rest_is_proved = rest_is_proved};
    TvEvent event = {.site.file = "a.tir"};
    TV_PUSH(test_arena, verdict.races, (TvRace){.first = event, .second = event, .accepted = true});
    json_t *record = tv_record_verdict(test_arena, &problem, &verdict);
    TvStatus status = tv_record_status(record);
    json_decref(record);
    return status;
}

START_TEST(an_accepted_race_passes_only_when_the_rest_is_proved) {
    ck_assert_int_eq(status_of_accepted_race(true), TV_STATUS_PASS);
    ck_assert_int_eq(status_of_accepted_race(false), TV_STATUS_UNKNOWN);
}
END_TEST

START_TEST(readable_json_keeps_every_value) {
    json_t *value = json_pack("{s:[f, f, I], s:[{}, s, [], {s:b}]}", "a\"", 0.1, 1.0 / 3,
                              (json_int_t)INT64_MIN, "b", "\n", "c", 1);
    const char *text = tv_json_readable(test_arena, value);
    json_t *again = json_loads(text, 0, NULL);
    ck_assert(json_equal(value, again));
    TV_ASSERT_CONTAINS(text, "[0.1, 0.333");
    json_decref(value);
    json_decref(again);
}
END_TEST

TV_TEST_MAIN(digests_agree_with_sha256sum, text_stays_text, a_file_name_cannot_leave_its_folder,
             statuses_have_their_order, an_accepted_race_passes_only_when_the_rest_is_proved,
             readable_json_keeps_every_value)
