/* A step that cannot be proved again is recorded as such, and never passed over. */
#include <string.h>

#include "encoder/search/certificate.h"
#include "report/proof.h"
#include "tests/unit/harness.h"

/* The certificates for `x < bound`, given 0 <= x < 10. */
static TvCertifier certify_below(TvInt bound) {
    TvSmt *smt = tv_smt_new(test_arena);
    TvLogic *logic = tv_logic_new(test_arena, smt, tv_smt_steps(smt));
    TvCertifier certifier = {.done.arena = test_arena};
    logic->certifier = &certifier;
    TvTerm x = tv_fresh_variable(logic, TV_ROLE_LAUNCH, (TvRange){0, 1000}, "x");
    TvContext *context = tv_context_new(logic);
    tv_add_fact(context, tv_less(x, tv_number(logic, 10)), TV_FACT_GIVEN);
    tv_certify_step(context, tv_less(x, tv_number(logic, bound)));
    logic->certifier = NULL;
    tv_smt_free(smt);
    ck_assert_uint_eq(certifier.certificates.count, 1);
    return certifier;
}

START_TEST(a_true_step_gets_a_script) {
    const char *text = tv_certificate_text(test_arena, certify_below(20).certificates.items);
    ck_assert_ptr_nonnull(strstr(text, "(set-info :status unsat)"));
}
END_TEST

START_TEST(a_false_step_gets_a_file_that_no_solver_can_confirm) {
    ck_assert_str_eq(tv_certificate_text(test_arena, certify_below(5).certificates.items),
                     "; Written by tileverify. This step has no certificate: step: x <= 4\n");
}
END_TEST

TV_TEST_MAIN(a_true_step_gets_a_script, a_false_step_gets_a_file_that_no_solver_can_confirm)
