#include "tests/unit/binding.h"

#include <ctype.h>

#include "base/text.h"
#include "reader/dump.h"

const char *tv_test_entry(const char *name, const char *slots, const char *body) {
    TvText text = {.arena = test_arena};
    tv_appendf(&text, "entry @%s(", name);
    for (size_t i = 0; slots[i]; i++) {
        int letter = tolower(slots[i]);
        const char *scalar = letter == 'i' ? "i32" : letter == 'l' ? "i64" : "f32";
        tv_appendf(&text, isupper(slots[i]) ? "%s%%%zu: tile<ptr<%s>>" : "%s%%%zu: tile<%s>", i ? ", " : "",
                   i, scalar);
    }
    tv_appendf(&text, ") {\n%s\nreturn\n}\n", body);
    return tv_text_string(&text);
}

static const TvProblem *try_to_bind(const char *dump, const char *text, TvError *error) {
    const TvModule *module = tv_read_dump(test_arena, "k.tir", dump, strlen(dump), error);
    ck_assert_msg(module, "%s", error->message);
    const TvContractFile *contract = tv_read_contract(test_arena, "c.yaml", text, strlen(text), error);
    return contract ? tv_bind_problem(test_arena, module, module->functions.items[0], contract, error) : NULL;
}

const TvProblem *tv_test_bind(const char *dump, const char *contract) {
    TvError error;
    const TvProblem *problem = try_to_bind(dump, contract, &error);
    ck_assert_msg(problem, "%s", error.message);
    return problem;
}

const char *tv_test_bind_error(const char *dump, const char *contract) {
    TvError *error = TV_NEW(test_arena, TvError);
    ck_assert_msg(!try_to_bind(dump, contract, error), "this was accepted: %.1000s", contract);
    return error->message;
}
