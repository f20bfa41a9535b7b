/* The synchronisation rules believe no hint. First each guard is given the answer that it is there for. Then
 * a search makes up its answers, and refutes whatever it truly can, but gets no proof of a race that was
 * replayed. */
#include "base/text.h"
#include "encoder/check/launch.h"
#include "encoder/search/hints.h"
#include "encoder/search/pair.h"
#include "encoder/search/protocol.h"
#include "encoder/verify.h"
#include "tests/unit/random/dice.h"
#include "tests/unit/running.h"

enum { ROUNDS = 4, GUESSES_PER_ROUND = 60, WORK = 2000000, STORE_OF_LOCK = 2, LOAD_OF_LAST_BLOCK = 2 };

/* A kernel of tests/corpus/protocols, with one word replaced throughout if `from` is set. */
typedef struct {
    const char *stem, *from, *to;
} EditedProtocol;

static const EditedProtocol RACY[] = {{"locks/lock", "acquire", "relaxed"},
                                      {"counters/last_block", "acq_rel", "release"},
                                      {"counters/last_block", "acq_rel", "acquire"},
                                      {"locks/semaphore", "acquire", "relaxed"},
                                      {.stem = "counters/barrier_short"},
                                      {.stem = "counters/bit_mask_shared"},
                                      {.stem = "flags/chain_skipping"},
                                      {.stem = "flags/gather_short"},
                                      {.stem = "flags/gather_tile_any"},
                                      {.stem = "counters/last_block_early_reset"},
                                      {.stem = "counters/last_block_idle_arrives"},
                                      {.stem = "counters/last_block_twice"},
                                      {.stem = "locks/lock_after_unlock"},
                                      {.stem = "locks/lock_dirty"},
                                      {.stem = "locks/lock_double_unlock"},
                                      {.stem = "locks/lock_loser_unlocks"},
                                      {.stem = "locks/lock_third_value"},
                                      {.stem = "tickets/once_busy"},
                                      {.stem = "tickets/reserve_reclaimed"},
                                      {.stem = "tickets/reserve_refunded"}};

static struct {
    TvDice dice;
    TvEncoding *encoding;
    TvPair pair;
    TvHintKind kind; /* of the requests that get `answer` */
    TvTerms answer;
} liar;

static const TvProblem *problem_of(EditedProtocol kernel) {
    const char *path = tv_format(test_arena, "tests/corpus/protocols/%s", kernel.stem);
    char *dump = tv_format(test_arena, "%s", tv_test_read_file(tv_format(test_arena, "%s.tir", path), NULL));
    for (char *word; kernel.from && (word = strstr(dump, kernel.from));)
        dump = tv_format(test_arena, "%.*s%s%s", (int)(word - dump), dump, kernel.to,
                         word + strlen(kernel.from));
    return tv_test_bind(dump, tv_test_read_file(tv_format(test_arena, "%s.yaml", path), NULL));
}

static TvSmt *encode(const TvProblem *problem, const TvLaunch *launch, TvTerms (*hinter)(const TvRequest *)) {
    TvSmt *smt = tv_smt_new(test_arena);
    tv_set_budget(smt, WORK);
    bool *is_overwritten = TV_NEW_ARRAY(test_arena, bool, problem->entry->ops.count);
    memset(is_overwritten, true, problem->entry->ops.count);
    liar.encoding =
        tv_encode(test_arena, smt, problem, (TvEncodingOptions){launch, is_overwritten, .hinter = hinter});
    tv_find_accesses(liar.encoding);
    return smt;
}

static void set_pair(TvAccess *first, TvAccess *second, TvRaceKind kind) {
    const TvConflict *conflict = tv_conflict(liar.encoding, first, second, kind);
    liar.pair = (TvPair){first, second, kind, .a = conflict->a, .b = conflict->b, .race = conflict->meeting};
    liar.pair.race.formulas.capacity = 0; /* so that the conflict's own list is left as it is */
}

static TvTerm number(TvInt value) {
    return tv_constant(liar.encoding, value);
}

/* The terms of a plain lock, and of a counter at which each block arrives once. */
static TvRuleGuess usual_guess(TvRuleKind kind) {
    TvTerm x = tv_hint_parameter(liar.encoding->logic, 0);
    return (TvRuleGuess){kind, .set = tv_below(x, number(2)), .value = number(kind != TV_RULE_LOCK),
                         .total = liar.encoding->grid.items[0], .numbering = liar.encoding->block.items[0]};
}

static TvTerms scripted(const TvRequest *request) {
    return liar.answer.count && request->kind == liar.kind ? liar.answer : tv_find_hint(request);
}

static TvSmt *pose(EditedProtocol kernel, size_t first, size_t second) {
    liar.answer.count = 0;
    TvSmt *smt = encode(problem_of(kernel), NULL, scripted);
    set_pair(liar.encoding->accesses.items[first], liar.encoding->accesses.items[second], TV_BETWEEN_BLOCKS);
    return smt;
}

static TvTerm applies(TvRuleGuess guess) {
    TvRuleScope scope = tv_scope_after(liar.encoding, liar.encoding->logic->truth);
    return tv_rule_instance(&scope, &liar.pair.a, &liar.pair.b, guess).applies;
}

/* Block 0 waits for a tile of eight flags, which is access 2, here with no mask, and then loads the data. */
START_TEST(only_reads_that_exist_are_observed) {
    TvSmt *smt =
        pose((EditedProtocol){"flags/gather_tile_any", ", %12 token=%t13 : tile<8xptr<i32>>, tile<8xi1>",
                              " token=%t13 : tile<8xptr<i32>>"},
             0, 3);
    TvTerm later_side = tv_copy_on_side(liar.encoding->block.items[0], 2);
    const TvTerms answers[] = {TV_TERMS(number(2), number(0), number(7)),
                               TV_TERMS(number(2), number(0), number(8)),
                               TV_TERMS(number(2), number(-1), number(7)),
                               TV_TERMS(number(2), number(0), later_side),
                               TV_TERMS(number(2), number(0), liar.encoding->logic->truth),
                               TV_TERMS(number(3), number(0)),
                               TV_TERMS(number(99))};
    liar.kind = TV_HINT_READS;
    liar.answer = answers[_i];
    const TvObservations reads =
        tv_observe(&(TvRuleScope){liar.encoding, 1}, TV_HINT_READS, &liar.pair.b, NULL);
    ck_assert_uint_eq(reads.count, _i < 3);
    if (reads.count)
        ck_assert_int_eq(tv_is_false(reads.items[0].happened), _i != 0);
    tv_smt_free(smt);
}
END_TEST

/* Access 0 stores to the element of `data` that has its block's id. */
START_TEST(coordinates_count_only_where_they_give_the_address) {
    TvSmt *smt = pose((EditedProtocol){.stem = "counters/last_block"}, 0, LOAD_OF_LAST_BLOCK);
    const TvAccess *store = liar.pair.first;
    TvTerm id = liar.encoding->block.items[0];
    const TvArray array = {
        .shape = TV_TERMS(number(4096)), .stride = TV_TERMS(number(1)), .element_bits = 32};
    const TvTerms answers[] = {TV_TERMS(id, number(1)), TV_TERMS(number(5), number(1)),
                               TV_TERMS(number(1), id), TV_TERMS(id)};
    const TvTerm expected[] = {id->logic->truth, tv_equal(id, number(5)), id->logic->falsehood,
                               id->logic->falsehood};
    TvTerms coordinates = {0};
    liar.kind = TV_HINT_COORDINATES;
    liar.answer = answers[_i];
    const TvPlaceInArray place = {&array, &store->footprint.element, store->origin, true};
    ck_assert_ptr_eq(tv_coordinates_in(liar.encoding, place, &coordinates), expected[_i]);
    tv_smt_free(smt);
}
END_TEST

/* Right for every value of its variables, but with a choice of origin that the other side's lane decides. */
static TvTerms plants_a_choice(const TvRequest *request) {
    if (request->kind != TV_HINT_COORDINATES)
        return tv_find_hint(request);
    TvTerm lane = tv_variable(liar.encoding->logic, TV_ROLE_LANE, (TvRange){0, 3}, "lane0@4");
    TvTerm address = tv_maximum(liar.encoding->parameters[0].value, number(1));
    TvTerms answer = {0};
    TV_PUSH(test_arena, answer, tv_choose(tv_equal(lane, tv_copy_on_side(lane, 1)), number(0), address));
    TV_PUSH(test_arena, answer, number(1));
    return answer;
}

START_TEST(no_other_instance_decides_the_cases_of_an_access) {
    const char *body =
        "%v, %l = load_ptr_tko weak %1 : tile<ptr<i32>> -> tile<i32>, token\n" OFFSET("own", "0", "v")
            STORE("stored", "weak", "own", "v", "");
    const TvProblem *problem =
        tv_test_bind(tv_test_entry("k", "IIii", body),
                     "params: [out: pointer, index: array(1)]\nrequires: ['index.stride[0] == 1']\n");
    TvSmt *smt = tv_smt_new(test_arena);
    tv_set_budget(smt, WORK);
    const bool *is_overwritten = TV_NEW_ARRAY(test_arena, bool, problem->entry->ops.count);
    liar.encoding = tv_encode(test_arena, smt, problem,
                              (TvEncodingOptions){NULL, is_overwritten, .hinter = plants_a_choice});
    tv_find_accesses(liar.encoding);
    ck_assert_int_eq(liar.encoding->accesses.items[1]->footprint.element.address->last_side, 1);
    ck_assert_uint_eq(liar.encoding->accesses.count, 2);
    tv_smt_free(smt);
}
END_TEST

START_TEST(a_step_is_a_number) {
    TvSmt *smt = pose((EditedProtocol){.stem = "counters/last_block"}, 0, LOAD_OF_LAST_BLOCK);
    TvRuleGuess guess = usual_guess(TV_RULE_COUNT);
    ck_assert(!tv_is_false(applies(guess)));
    guess.value = tv_plus(liar.encoding->block.items[0], 1);
    ck_assert(tv_is_false(applies(guess)));
    tv_smt_free(smt);
}
END_TEST

/* A step of 0 stands for arrivals that set bits, and an add is none. */
START_TEST(an_add_sets_no_bits) {
    TvSmt *smt = pose((EditedProtocol){.stem = "counters/last_block"}, 0, LOAD_OF_LAST_BLOCK);
    TvRuleGuess guess = usual_guess(TV_RULE_COUNT);
    guess.value = number(0);
    guess.total = guess.numbering = number(1);
    TvRuleScope scope = tv_scope_after(liar.encoding, liar.encoding->logic->truth);
    const TvRuleInstance instance = tv_rule_instance(&scope, &liar.pair.a, &liar.pair.b, guess);
    liar.encoding->logic->side_count = scope.sides;
    TvTerm fails = tv_and(instance.applies, instance.faults.items[0]);
    ck_assert_int_eq(tv_refute_with(liar.encoding, &liar.pair, fails, TV_EFFORT_FULL), TV_SATISFIABLE);
    tv_smt_free(smt);
}
END_TEST

/* No arrival would have to publish an access whose number none of them has. */
START_TEST(the_earlier_access_has_a_number) {
    TvSmt *smt = pose((EditedProtocol){.stem = "counters/last_block"}, 0, LOAD_OF_LAST_BLOCK);
    TvRuleGuess guess = usual_guess(TV_RULE_COUNT);
    ck_assert_int_eq(tv_refute_with(liar.encoding, &liar.pair, applies(guess), TV_EFFORT_FULL),
                     TV_SATISFIABLE);
    guess.numbering = guess.total;
    ck_assert_int_eq(tv_refute_with(liar.encoding, &liar.pair, applies(guess), TV_EFFORT_FULL),
                     TV_UNSATISFIABLE);
    tv_smt_free(smt);
}
END_TEST

START_TEST(only_an_acquire_orders) {
    for (int is_relaxed = 0; is_relaxed < 2; is_relaxed++) {
        const bool is_lock = _i == TV_RULE_LOCK;
        const EditedProtocol lock = {"locks/lock", is_relaxed ? "acquire" : NULL, "relaxed"};
        const EditedProtocol counter = {"counters/last_block", is_relaxed ? "acq_rel" : NULL, "release"};
        TvSmt *smt =
            is_lock ? pose(lock, STORE_OF_LOCK, STORE_OF_LOCK) : pose(counter, 0, LOAD_OF_LAST_BLOCK);
        TvRuleGuess guess = usual_guess((TvRuleKind)_i);
        guess.first = _i == TV_RULE_FLAG_INDUCTION;
        ck_assert_int_eq(tv_is_false(applies(guess)), is_relaxed);
        tv_smt_free(smt);
    }
}
END_TEST

/* Each `nesting` makes a request of its own. A lock, or a flag turned round, may order the wrong way. */
START_TEST(a_relay_keeps_its_direction) {
    TvSmt *smt = pose((EditedProtocol){.stem = "locks/lock"}, STORE_OF_LOCK, STORE_OF_LOCK);
    const TvRuleGuess nested[] = {{TV_RULE_COUNT, .first = 99},
                                  usual_guess(TV_RULE_LOCK),
                                  {TV_RULE_FLAG, .is_reversed = true},
                                  {TV_RULE_FLAG, .nesting = 4},
                                  {.kind = TV_RULE_FLAG}};
    TvTerm results[TV_COUNT_OF(nested)];
    liar.kind = TV_HINT_NESTED_RULES;
    for (size_t i = 0; i < TV_COUNT_OF(nested); i++) {
        liar.answer = tv_guesses_as_hint(liar.encoding, (TvRuleGuesses){(TvRuleGuess *)&nested[i], 1, 0});
        results[i] = applies((TvRuleGuess){TV_RULE_FLAG, .nesting = i + 1});
        ck_assert_int_eq(results[i] == results[0], i + 1 < TV_COUNT_OF(nested));
    }
    tv_smt_free(smt);
}
END_TEST

/* Were the writes of two flag instances the same variables, the two would contradict each other too soon. */
START_TEST(flag_instances_share_no_write) {
    TvSmt *smt = pose((EditedProtocol){.stem = "locks/lock"}, STORE_OF_LOCK, STORE_OF_LOCK);
    TvTerm first = applies((TvRuleGuess){.kind = TV_RULE_FLAG});
    TvRuleScope scope = tv_scope_after(liar.encoding, tv_not(first));
    TvTerm second =
        tv_rule_instance(&scope, &liar.pair.a, &liar.pair.b, (TvRuleGuess){.kind = TV_RULE_FLAG}).applies;
    const TvTerms variables = tv_variables_in(second, TV_INSTANCE_ROLES);
    ck_assert_int_gt(second->last_side, 1);
    TV_EACH (variable, variables)
        ck_assert((*variable)->side <= 1 || !tv_mentions(first, *variable));
    tv_smt_free(smt);
}
END_TEST

/* Any side is fair game, those that are yet to be used too. */
static TvTerm any_term(void) {
    TvEncoding *encoding = liar.encoding;
    TvAccess *access = encoding->accesses.items[tv_roll(&liar.dice, encoding->accesses.count)];
    const TvInstance instance = tv_instance_on_side(
        encoding, access, tv_one_in(&liar.dice, 6) ? 2 : tv_roll(&liar.dice, 2), (TvTerms){0});
    TvTerm term = tv_constant(encoding, tv_between(&liar.dice, -1, 3));
    switch (tv_roll(&liar.dice, 8)) {
    case 0: return tv_add(term, instance.place.items[0]);
    case 1: return tv_add(term, instance.place.items[instance.place.count - 1]);
    case 2: return tv_add(term, tv_hint_parameter(encoding->logic, (size_t)tv_roll(&liar.dice, 2)));
    case 3:
        return tv_is_integer_atomic(access) && tv_returns_value(access) ? tv_value_found(encoding, &instance)
                                                                        : term;
    default: return term;
    }
}

static TvRuleGuess any_guess(TvTopic topic) {
    static TvRuleGuesses (*const guessers[])(TvTopic) = {tv_guess_locks, tv_guess_inductions, tv_guess_claims,
                                                         tv_guess_counts, tv_guess_turns};
    TvDice *dice = &liar.dice;
    const TvRuleGuesses likely = guessers[tv_roll(dice, TV_COUNT_OF(guessers))](topic);
    TvRuleGuess guess = usual_guess((TvRuleKind)tv_roll(dice, TV_RULE_KIND_COUNT));
    guess.first = (size_t)tv_roll(dice, 3);
    if (likely.count && tv_one_in(dice, 2))
        guess = likely.items[tv_roll(dice, likely.count)];
    guess.nesting = tv_one_in(dice, 8) ? (size_t)tv_roll(dice, 4) : guess.nesting;
    guess.set = !guess.set || tv_one_in(dice, 6) ? tv_positive(any_term()) : guess.set;
    guess.value = !guess.value || tv_one_in(dice, 6) ? any_term() : guess.value;
    guess.total = !guess.total || tv_one_in(dice, 3) ? any_term() : guess.total;
    guess.numbering = !guess.numbering || tv_one_in(dice, 6) ? any_term() : guess.numbering;
    return guess;
}

static bool refutes(TvTerm formula) {
    return tv_refute_with(liar.encoding, &liar.pair, formula, TV_EFFORT_BRIEF) == TV_UNSATISFIABLE;
}

/* Keeps the guesses whose faults can be refuted, since no others have a chance. */
static TvTerms any_cover(TvTopic topic) {
    TvRuleGuesses kept = {0};
    TvTerm uncovered = liar.encoding->logic->truth;
    for (int i = 0; i < GUESSES_PER_ROUND; i++) {
        const bool is_reversed = tv_roll(&liar.dice, 2);
        TvRuleGuess guess = any_guess(is_reversed ? (TvTopic){topic.scope, topic.b, topic.a} : topic);
        guess.is_reversed = is_reversed;
        guess.set = tv_positive(tv_indicator(guess.set));
        TvRuleScope scope = tv_scope_after(liar.encoding, uncovered);
        const TvRuleInstance instance = tv_rule_instance(&scope, topic.a, topic.b, guess);
        bool is_kept = !tv_is_false(instance.applies);
        const TvTerms terms = tv_guesses_as_hint(liar.encoding, (TvRuleGuesses){&guess, 1, 0});
        TV_EACH (term, terms)
            is_kept = is_kept && (*term)->last_side <= topic.scope.sides;
        TV_EACH (fault, instance.faults)
            is_kept = is_kept && refutes(tv_and(uncovered, tv_and(instance.applies, *fault)));
        if (is_kept) {
            TV_PUSH(test_arena, kept, guess);
            uncovered = tv_and(uncovered, tv_not(instance.applies));
        }
    }
    refutes(uncovered);
    return tv_guesses_as_hint(liar.encoding, kept);
}

static TvTerms any_observations(TvTerms honest) {
    TvTerms answer = {honest.items, honest.count, 0};
    for (int i = tv_roll(&liar.dice, 4); i > 0; i--) {
        const TvAccess *access =
            liar.encoding->accesses.items[tv_roll(&liar.dice, liar.encoding->accesses.count)];
        if (!tv_is_integer_atomic(access) && !tv_one_in(&liar.dice, 4))
            continue;
        TV_PUSH(test_arena, answer, tv_constant(liar.encoding, access->number));
        for (size_t k = 0; k < access->iterations.count + access->lane.count; k++)
            TV_PUSH(test_arena, answer, any_term());
    }
    return answer;
}

static TvTerms lie(const TvRequest *request) {
    const TvTopic *topic = request->subject;
    TvTerms answer = {0};
    switch (request->kind) {
    case TV_HINT_RULES: return any_cover(*topic);
    case TV_HINT_READS:
    case TV_HINT_UPDATES: return any_observations(tv_find_hint(request));
    case TV_HINT_NESTED_RULES:
        return tv_guesses_as_hint(liar.encoding, (TvRuleGuesses){(TvRuleGuess[]){any_guess(*topic)}, 1, 0});
    case TV_HINT_TAKER:
        if (!tv_one_in(&liar.dice, 3))
            return tv_find_hint(request);
        TV_PUSH(test_arena, answer,
                tv_constant(liar.encoding,
                            liar.encoding->accesses.items[tv_roll(&liar.dice, liar.encoding->accesses.count)]
                                ->op->index));
        return answer;
    case TV_HINT_TICKET: TV_PUSH(test_arena, answer, any_term()); return answer;
    default: return tv_find_hint(request);
    }
}

static TvAccess *access_of(const TvEvent *event) {
    TV_EACH (access, liar.encoding->accesses)
        if ((*access)->op->index == event->site.op)
            return *access;
    return NULL;
}

static void pin(TvTerms terms, const int64_t *values) {
    for (size_t i = 0; values && i < terms.count; i++)
        tv_add_conjuncts(&liar.pair.race.formulas, tv_equal(terms.items[i], number(values[i])));
}

/* Only the race's own launch and lanes need be covered, so one wrong rule instance may be enough. */
static bool is_proved(const TvProblem *problem, const TvRace *race, const TvLaunch *launch, int seed) {
    liar.dice = tv_dice(test_arena, (uint64_t)seed);
    TvSmt *smt = encode(problem, launch, lie);
    tv_state_ticket_rule(liar.encoding);
    set_pair(access_of(&race->first), access_of(&race->second), race->kind);
    for (int side = 0; side < 2; side++) {
        const TvInstance *instance = side ? &liar.pair.b : &liar.pair.a;
        const TvEvent *event = side ? &race->second : &race->first;
        pin(tv_block_of(instance), event->block.id);
        pin(tv_iterations_of(instance), event->iterations.items);
        pin(instance->lane, event->lane.items);
    }
    const bool holds =
        tv_is_synchronised(liar.encoding, &liar.pair.a, &liar.pair.b, race->kind, liar.pair.race);
    tv_smt_free(smt);
    return holds;
}

START_TEST(no_guess_proves_a_race_away) {
    const TvProblem *problem = problem_of(RACY[_i]);
    const TvVerdict verdict = tv_verify(test_arena, problem, &(TvVerifyOptions){.replay = tv_replay});
    ck_assert_int_eq(verdict.outcome, TV_RACE);
    const TvRace *race = verdict.races.items;
    for (int seed = 0; seed < ROUNDS; seed++)
        ck_assert_msg(!is_proved(problem, race, &race->launch, seed), "%s is proved with seed %d",
                      RACY[_i].stem, seed);
}
END_TEST

/* So the test above does not pass merely because the liar can prove nothing. */
START_TEST(some_guess_proves_a_true_lock) {
    const TvProblem *problem = problem_of((EditedProtocol){.stem = "locks/lock"});
    TvRace pair = {.kind = TV_BETWEEN_BLOCKS, .second.block.id = {1}};
    TV_EACH (op, problem->entry->ops)
        if ((*op)->code == TV_OP_STORE_PTR_TKO && (*op)->attributes.ordering == TV_WEAK)
            pair.first.site.op = pair.second.site.op = (*op)->index;
    int proofs = 0;
    for (int seed = 0; seed < ROUNDS; seed++)
        proofs += is_proved(problem, &pair, NULL, seed);
    ck_assert_int_gt(proofs, 0);
}
END_TEST

int main(void) {
    TCase *tests = tv_tests_new();
    tcase_add_loop_test(tests, no_guess_proves_a_race_away, 0, TV_COUNT_OF(RACY));
    tcase_add_test(tests, some_guess_proves_a_true_lock);
    tcase_add_loop_test(tests, only_reads_that_exist_are_observed, 0, 7);
    tcase_add_loop_test(tests, coordinates_count_only_where_they_give_the_address, 0, 4);
    tcase_add_test(tests, no_other_instance_decides_the_cases_of_an_access);
    tcase_add_test(tests, a_step_is_a_number);
    tcase_add_test(tests, an_add_sets_no_bits);
    tcase_add_loop_test(tests, only_an_acquire_orders, TV_RULE_LOCK, TV_RULE_COUNT + 1);
    tcase_add_test(tests, the_earlier_access_has_a_number);
    tcase_add_test(tests, a_relay_keeps_its_direction);
    tcase_add_test(tests, flag_instances_share_no_write);
    return tv_run_tests(__FILE__, tests);
}
