/* Adding to a contract's text. */
#include "reader/amend.h"
#include "tests/unit/binding.h"

static const char *amended(const char *text) {
    TvAmendment additions[] = {{TV_ADD_VALUE, "grid", "[any]", NULL},
                               {TV_ADD_CLAUSE, "requires", "min(arg0, 1) > 0", "why\nnot"}};
    const char *dump = tv_test_entry("k_entry", "i", "");
    TvText contract = {.arena = test_arena};
    TvError *error = TV_NEW(test_arena, TvError);
    tv_append(&contract, text);
    if (!tv_amend_contract(&contract, "c.yaml", tv_test_bind(dump, text)->entry,
                           (TvAmendments){additions, 2, 2}, error))
        return error->message;
    const TvProblem *problem = tv_test_bind(dump, tv_text_string(&contract));
    ck_assert(problem->has_grid && problem->requires.count == tv_test_bind(dump, text)->requires.count + 1);
    return tv_text_string(&contract);
}

#define CLAUSE "min(arg0, 1) > 0  # why?not"
#define ADDED "grid: [any]\nrequires:\n  - " CLAUSE "\n"

START_TEST(what_is_there_stays) {
    static const char *const cases[][2] = {
        {"", "kernel: k\n" ADDED},
        {"# mine", "# mine\nkernel: k\n" ADDED},
        {"kernel: k # this\n\n# seen\nlaunches: []\n", "kernel: k # this\n" ADDED "\n# seen\nlaunches: []\n"},
        {"kernel: other\n", "kernel: other\n---\nkernel: k\n" ADDED},
        {"kernel: k\n---\nkernel: other\n", "kernel: k\n" ADDED "---\nkernel: other\n"},
        {"requires:\n# first\n- arg0 >\n  1\n\n# name\nkernel: k\n",
         "requires:\n# first\n- arg0 >\n  1\n- " CLAUSE "\n\n# name\nkernel: k\ngrid: [any]\n"},
        {"requires: # none\ngrid:\n", "requires: # none\n  - " CLAUSE "\ngrid:\n  [any]\n"},
        {"requires: [arg0 > 1] # mine\n",
         "requires: [\n  \"min(arg0, 1) > 0\",  # why?not\n  arg0 > 1] # mine\ngrid: [any]\n"},
        {"\xEF\xBB\xBFrequires:\r\n\t- arg0\r\n",
         "\xEF\xBB\xBFrequires:\r\n\t- arg0\r\n\t- " CLAUSE "\r\ngrid: [any]\r\n"},
        {"accept:\n\t- kind: within-op\n\t\treason: r\n",
         "accept:\n\t- kind: within-op\n\t\treason: r\ngrid: [any]\nrequires:\n\t- " CLAUSE "\n"},
        {"{\"kernel\": \"k\"}", "{\n  requires: [\n    \"min(arg0, 1) > 0\",  # why?not\n  ],\n  \n  grid: "
                                "[any],\n  \"kernel\": \"k\"}\n"},
        {"requires: arg0 > 1\n",
         "c.yaml:1:1: `requires` needs `min(arg0, 1) > 0`, which cannot be added to it as it is written"},
    };
    for (size_t i = 0; i < TV_COUNT_OF(cases); i++)
        ck_assert_str_eq(amended(cases[i][0]), cases[i][1]);
}
END_TEST

START_TEST(another_documents_clauses_are_left_alone) {
    const char *message =
        amended("kernel: other\nrequires: &shared [arg0]\n---\nkernel: k\nrequires: *shared\n");
    TV_ASSERT_CONTAINS(message, "cannot be added");
}
END_TEST

TV_TEST_MAIN(what_is_there_stays, another_documents_clauses_are_left_alone)
