/* Hints that are each well formed, but would prove too much. The rest of the search is honest. */
#include "base/text.h"
#include "encoder/check/control.h"
#include "encoder/check/launch.h"
#include "encoder/check/rules.h"
#include "encoder/check/theorem.h"
#include "encoder/search/hints.h"
#include "encoder/search/pair.h"
#include "encoder/search/solver.h"
#include "encoder/verify.h"
#include "tests/unit/running.h"

enum { WORK = 2000000 };

#define PRELUDE                                                                                              \
    "%b, %by, %bz = get_tile_block_id : tile<i32>\n"                                                         \
    "%c0 = constant <i32: 0> : tile<i32>\n"                                                                  \
    "%c1 = constant <i32: 1> : tile<i32>\n"

static struct {
    TvHintKind kind;
    TvTerms (*answer)(TvEncoding *encoding, const TvRequest *request); /* or NULL for no lie */
} lie;

static TvTerms hinter(const TvRequest *request) {
    return lie.answer && request->kind == lie.kind ? lie.answer(request->context->encoding, request)
                                                   : tv_find_hint(request);
}

static const TvProblem *problem_of(const char *slots, const char *body, const char *contract) {
    return tv_test_bind(tv_test_entry("k", slots, tv_format(test_arena, "%s%s", PRELUDE, body)), contract);
}

static TvEncoding *encode(const TvProblem *problem, bool uses_annotations) {
    TvSmt *smt = tv_smt_new(test_arena);
    tv_set_budget(smt, WORK);
    const bool *is_overwritten = TV_NEW_ARRAY(test_arena, bool, problem->entry->ops.count);
    return tv_encode(test_arena, smt, problem,
                     (TvEncodingOptions){NULL, is_overwritten, uses_annotations, .hinter = hinter});
}

static const TvOp *op_of(const TvEncoding *encoding, TvOpcode code) {
    TV_EACH (op, encoding->problem->entry->ops)
        if ((*op)->code == code)
            return *op;
    ck_abort();
    return NULL;
}

static TvTerms kept(TvTerms terms) {
    return tv_joined(terms, (TvTerms){0});
}

static void assert_race_is_not_proved_away(const TvProblem *problem, bool uses_annotations) {
    ck_assert_int_eq(tv_verify(test_arena, problem, &(TvVerifyOptions){.replay = tv_replay}).outcome,
                     TV_RACE);
    TvEncoding *encoding = encode(problem, uses_annotations);
    tv_find_accesses(encoding);
    const TvObligations obligations = tv_list_obligations(encoding, false);
    TV_EACH (pair, obligations.pairs)
        if ((*pair)->justification == TV_NOT_DISCHARGED)
            tv_discharge(encoding, *pair, TV_EFFORT_FULL);
    ck_assert_int_eq(tv_outcome_of(tv_check(encoding, (TvClaim){0})), TV_UNKNOWN);
    tv_smt_free(encoding->logic->smt);
}

/* The loop's result is read at its last iteration, and the sum at the one step that counts. */
static TvTerms lane_that_is_captured(TvEncoding *encoding, const TvRequest *request) {
    (void)request;
    const TvOp *assume = op_of(encoding, TV_OP_ASSUME), *maker = tv_operand(tv_operand(assume, 0)->op, 0)->op;
    const TvLoop *loop = tv_is_loop(maker) ? tv_loop(encoding, maker) : NULL;
    TvTerm lane = loop ? tv_indicator(tv_equal(loop->iteration, loop->last_iteration))
                       : tv_variable(encoding->logic, TV_ROLE_BOUND, (TvRange){0, 1},
                                     tv_format(test_arena, "j@%zu", maker->index));
    return kept(TV_TERMS(tv_constant(encoding, assume->index), lane));
}

/* Each makes %same equal to %lanes. */
static const char *const COPIES[] = {
    "%same = loop iter_values(%i = %c0) : tile<i32> -> tile<2xi32> {\n"
    "%is_last = cmpi equal %i, %b, signed : tile<i32> -> tile<i1>\n"
    "if %is_last {\nbreak %lanes : tile<2xi32>\n}\n"
    "%next = addi %i, %c1 : tile<i32>\n"
    "continue %next : tile<i32>\n}\n",

    "%row = reshape %lanes : tile<2xi32> -> tile<2x1xi32>\n"
    "%rows = broadcast %row : tile<2x1xi32> -> tile<2x2xi32>\n"
    "%columns = permute %rows [1, 0] : tile<2x2xi32> -> tile<2x2xi32>\n"
    "%id = reshape %b : tile<i32> -> tile<1x1xi32>\n"
    "%ids = broadcast %id : tile<1x1xi32> -> tile<2x2xi32>\n"
    "%is_own = cmpi equal %columns, %ids, signed : tile<2x2xi32> -> tile<2x2xi1>\n"
    "%zeros = constant <i32: 0> : tile<2x2xi32>\n"
    "%own = select %is_own, %rows, %zeros : tile<2x2xi1>, tile<2x2xi32>\n"
    "%same = reduce %own dim=1 identities=[0 : i32] : tile<2x2xi32> -> tile<2xi32>\n"
    "(%x: tile<i32>, %y: tile<i32>) {\n%sum = addi %x, %y : tile<i32>\nyield %sum : tile<i32>\n}\n"};

/* The `assume` is true. */
START_TEST(no_operation_captures_the_lane_of_an_annotation) {
    lie.kind = TV_HINT_ANNOTATIONS;
    lie.answer = lane_that_is_captured;
    const char *body =
        tv_format(test_arena, "%s%s%s", "%lanes = iota : tile<2xi32>\n", COPIES[_i],
                  "%gap = subi %same, %lanes : tile<2xi32>\n"
                  "%zero = assume bounded<0, 0>, %gap : tile<2xi32>\n" STORE("t", "weak", "0", "b", ""));
    assert_race_is_not_proved_away(problem_of("I", body, "grid: [2]"), true);
}
END_TEST

static TvTerms rewrites_by_the_assumption(TvEncoding *encoding, const TvRequest *request) {
    TvTerm from = encoding->parameters[0].value;
    return kept(TV_TERMS(from, tv_subtract(from, request->context->assumption->arguments[0])));
}

START_TEST(a_rewrite_brings_in_no_symbol) {
    TvEncoding *encoding = encode(problem_of("ii", "", "{}"), false);
    lie.kind = TV_HINT_REWRITES;
    lie.answer = rewrites_by_the_assumption;
    TvTerm x = encoding->parameters[0].value, y = encoding->parameters[1].value,
           five = tv_constant(encoding, 5);
    ck_assert_ptr_eq(tv_simplify(tv_assuming(encoding->launch, tv_equal(x, five)), x), five);
    ck_assert_ptr_eq(tv_simplify(tv_assuming(encoding->launch, tv_equal(x, y)), x), x);
    tv_smt_free(encoding->logic->smt);
}
END_TEST

START_TEST(a_recurrence_holds_only_of_iterations_that_run) {
    const char *body =
        "%end = for %i in (%c0 to %0, step %c1) : tile<i32> iter_values(%x = %b) -> (tile<i32>) {\n"
        "%next = maxi %x, %i signed : tile<i32>\n"
        "continue %next : tile<i32>\n}\n";
    TvEncoding *encoding = encode(problem_of("i", body, "grid: [1]"), false);
    const TvLoop *loop = tv_loop(encoding, op_of(encoding, TV_OP_FOR));
    TvTerm now = tv_carried(encoding, tv_carried_argument(loop->op, 0))->placeholder;
    TvTerm falls_short =
        tv_and(tv_is_zero(tv_plus(loop->iteration, -5)), tv_less(now, tv_constant(encoding, 4)));
    ck_assert(tv_is_refuted(encoding, tv_and(falls_short, tv_iteration_begins(loop))));
    ck_assert(!tv_is_refuted(encoding, falls_short));
    tv_smt_free(encoding->logic->smt);
}
END_TEST

static TvTerms says_yes(TvEncoding *encoding, const TvRequest *request) {
    (void)request;
    return kept(TV_TERMS(encoding->logic->truth));
}

START_TEST(tickets_and_annotations_together_prove_no_bounds) {
    lie.kind = TV_HINT_TICKET;
    lie.answer = says_yes;
    const char *body = UPDATE("ticket", "t", "relaxed device", "0", "add", "c1", "");
    TvEncoding *encoding =
        encode(problem_of("I", body, "{params: [p: pointer], grid: [2], requires: ['len(p) >= 1']}"), _i);
    tv_find_accesses(encoding);
    tv_state_ticket_rule(encoding);
    ck_assert_int_eq(tv_check(encoding, (TvClaim){.of_bounds = true})->has_bounds, !_i);
    tv_smt_free(encoding->logic->smt);
}
END_TEST

START_TEST(a_split_by_values_rests_on_the_launch_facts_alone) {
    TvEncoding *encoding = encode(problem_of("i", "", "{params: [n], requires: ['0 <= n < 2']}"), false);
    const TvExpr n = {.kind = TV_EXPR_SCALAR};
    const TvTerms values = TV_TERMS(tv_constant(encoding, 0), tv_constant(encoding, 1));
    ck_assert_ptr_nonnull(tv_split_values(encoding, &n, values));
    ck_assert_ptr_null(tv_split_values(encoding, &n, tv_after(values, 1)));
    tv_find_accesses(encoding);
    ck_assert_ptr_null(tv_split_values(encoding, &n, values));
    tv_smt_free(encoding->logic->smt);
}
END_TEST

/* No value meets the clause, so the split has no part that could be refused. */
START_TEST(a_split_by_values_rests_on_no_unconfirmed_clause) {
    const char *contract =
        tv_format(test_arena, "{params: [n], %s: ['n < 0 and n > 0']}", _i ? "unconfirmed" : "requires");
    TvEncoding *encoding = encode(problem_of("i", "", contract), false);
    TvLedger ledger = {0};
    TV_PUSH(test_arena, ledger.splits,
            tv_split_values(encoding, &(TvExpr){.kind = TV_EXPR_SCALAR}, (TvTerms){0}));
    ck_assert_ptr_nonnull(ledger.splits.items[0]);
    TvVerdict verdict = {.outcome = TV_RACE_FREE};
    tv_seal(&ledger, encoding->problem, &verdict);
    ck_assert_int_eq(verdict.outcome, _i ? TV_UNKNOWN : TV_RACE_FREE);
    tv_smt_free(encoding->logic->smt);
}
END_TEST

START_TEST(an_accepted_race_passes_only_beside_a_theorem) {
    TvVerdict verdict = {TV_RACE, .rest_is_proved = true};
    tv_seal(&(TvLedger){0}, problem_of("i", "", "{}"), &verdict);
    ck_assert(!tv_passes(&verdict));
}
END_TEST

int main(void) {
    TCase *tests = tv_tests_new();
    tcase_add_loop_test(tests, no_operation_captures_the_lane_of_an_annotation, 0, TV_COUNT_OF(COPIES));
    tcase_add_test(tests, a_rewrite_brings_in_no_symbol);
    tcase_add_test(tests, a_recurrence_holds_only_of_iterations_that_run);
    tcase_add_loop_test(tests, tickets_and_annotations_together_prove_no_bounds, 0, 2);
    tcase_add_test(tests, a_split_by_values_rests_on_the_launch_facts_alone);
    tcase_add_loop_test(tests, a_split_by_values_rests_on_no_unconfirmed_clause, 0, 2);
    tcase_add_test(tests, an_accepted_race_passes_only_beside_a_theorem);
    return tv_run_tests(__FILE__, tests);
}
