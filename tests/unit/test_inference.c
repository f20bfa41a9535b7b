/* The rules of inference against brute force, on terms that no search would offer. */
#include "encoder/check/context.h"
#include "encoder/search/print.h"
#include "tests/unit/harness.h"
#include "tests/unit/random/terms.h"

enum { SEEDS = 1500, MOST_TERMS = 6 };

/* Often a part of an earlier term, or a quotient of two, since unrelated terms fit few rules. */
static TvTerm any_term(TvSpace *space, TvTerms earlier) {
    const int form = tv_roll(&space->dice, 8);
    if (form < 2 && earlier.count > 2 && tv_has_sorts((TvTerms){earlier.items + 1, 2, 0}, "ii", NULL))
        return (earlier.count % 2 ? tv_divide : tv_modulo)(earlier.items[1], earlier.items[2]);
    TvTerms parts = tv_subterms(earlier.items[earlier.count - 1]);
    if (form < 3 && parts.count)
        return parts.items[tv_roll(&space->dice, (int)parts.count)];
    if (form < 5)
        return tv_number(space->logic, tv_between(&space->dice, -1, 3));
    return (form == 5 ? tv_random_formula : tv_random_term)(space, 1 + tv_roll(&space->dice, 2))->term;
}

static TvTerms random_step(TvSpace *space, TvRule rule) {
    TvTerms step = {0};
    TV_PUSH(test_arena, step, tv_number(space->logic, rule));
    while (step.count <= MOST_TERMS &&
           (step.count == 1 || !tv_infer(step).conclusion || tv_one_in(&space->dice, 4)))
        TV_PUSH(test_arena, step, any_term(space, step));
    return step;
}

START_TEST(premises_give_the_conclusion) {
    for (TvRule rule = 0; rule < TV_BY_CONTRADICTION; rule++) {
        int applied = 0;
        for (uint64_t seed = 0; seed < SEEDS; seed++) {
            TvSpace *space = tv_random_space(test_arena, tv_smt_new(test_arena), seed);
            const TvTerms step = random_step(space, rule);
            const TvSequent inference = tv_infer(step);
            if (!inference.conclusion || space->logic->overflowed)
                continue;
            applied++;
            TvTerm premise = tv_all(space->logic, inference.premises);
            for (int point = 0; point < TV_POINTS; point++)
                if (tv_meaning_at(space, premise, point) &&
                    !tv_meaning_at(space, inference.conclusion, point))
                    ck_abort_msg("seed %llu: %.1000s", (unsigned long long)seed,
                                 tv_terms_text(space->logic, step, NULL));
        }
        ck_assert_msg(applied > 0 || rule == TV_BY_INSTANCE, "rule %d was never applied", rule);
    }
}
END_TEST

/* Claims that each formula follows from itself, by the rule that the state names. */
static TvTerms argue_in_a_circle(const TvRequest *request) {
    TvEncoding *encoding = request->context->encoding;
    const TvRule rule = *(const TvRule *)encoding->options.hinter_state;
    TvTerms step = {0};
    tv_terms_append(test_arena, &step,
                    TV_TERMS(tv_constant(encoding, rule), request->key.items[0], request->key.items[0]));
    step.count -= rule == TV_BY_CONTRADICTION || rule == TV_BY_REWRITING || rule == TV_BY_UNREWRITING;
    return step;
}

START_TEST(a_circular_proof_is_refused) {
    for (TvRule rule = 0; rule < TV_INFERENCE_COUNT; rule++) {
        TvSmt *smt = tv_smt_new(test_arena);
        TvSpace *space = tv_random_space(test_arena, smt, 0);
        TvEncoding encoding = {test_arena, space->logic,
                               .options = {.hinter = argue_in_a_circle, .hinter_state = &rule},
                               .answers.arena = test_arena};
        TvContext *context = tv_new_context(&encoding, NULL, space->logic->truth);
        ck_assert(!tv_entails(context, tv_positive(space->variables[0])));
        ck_assert_uint_gt(encoding.rejected_steps, 0);
        tv_smt_free(smt);
    }
}
END_TEST

TV_TEST_MAIN(premises_give_the_conclusion, a_circular_proof_is_refused)
