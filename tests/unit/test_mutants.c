/* Real kernels, changed. One that the interpreter shows to race is never proved, and one that means the same
 * is proved or not as before. With EVERY_MUTANT in the environment, it is all mutants and the whole library.
 */
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "encoder/verify.h"
#include "reader/dump.h"
#include "reader/print.h"
#include "reader/write.h"
#include "tests/unit/random/dice.h"
#include "tests/unit/running.h"

enum { SAMPLED_MUTANTS = 12, WORK_PER_RUN = 2000000, SCHEDULES = 20, SHUFFLES = 8 };

typedef TV_LIST(const char *) SourceTexts;

typedef struct {
    TvArena *arena;
    const char *path;
    const TvContractFile *contract;
    const char *text; /* as printed, with one operation to a line */
} Kernel;

static bool is_thorough(void) {
    return getenv("EVERY_MUTANT") != NULL;
}

/* NULL where a change has made the dump invalid, or at odds with its contract. */
static const TvProblem *problem_of(const Kernel *kernel, TvArena *arena, const char *dump, size_t length) {
    TvError error;
    const TvModule *module = tv_read_dump(arena, kernel->path, dump, length, &error);
    return module ? tv_bind_problem(arena, module, module->functions.items[0], kernel->contract, &error)
                  : NULL;
}

static Kernel load(TvArena *arena, const char *path) {
    Kernel kernel = {.arena = arena, .path = path};
    TvError error;
    size_t length = 0;
    const char *contract = tv_format(arena, "%.*s.yaml", (int)(strlen(path) - strlen(".tir")), path);
    const char *text = access(contract, F_OK) == 0 ? tv_test_read_file(contract, NULL) : "{}";
    kernel.contract = tv_read_contract(arena, contract, text, strlen(text), &error);
    text = tv_test_read_file(path, &length);
    const TvProblem *problem = problem_of(&kernel, arena, text, length);
    ck_assert_msg(problem, "cannot read %s", path);
    kernel.text = tv_print_module(arena, problem->module, false, &error);
    return kernel;
}

static bool is_proved(TvArena *arena, const TvProblem *problem) {
    return tv_verify(arena, problem, &(TvVerifyOptions){tv_replay, .proof_only = true}).outcome ==
           TV_RACE_FREE;
}

static size_t sum_over(const char *pattern, size_t (*visit)(const Kernel *kernel)) {
    glob_t found;
    size_t total = 0;
    ck_assert_int_eq(glob(pattern, 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        Kernel kernel = load(tv_arena_new(), found.gl_pathv[i]);
        total += visit(&kernel);
        tv_arena_free(kernel.arena);
    }
    globfree(&found);
    return total;
}

typedef struct {
    size_t at, length;
    const char *replacement;
} Mutation;

typedef TV_LIST(Mutation) Mutations;

static void find_mutations_at(const Kernel *kernel, size_t at, Mutations *mutations) {
    static const char *const swaps[][2] = {{" release ", " relaxed "},
                                           {" acquire ", " relaxed "},
                                           {" acq_rel ", " release "},
                                           {" acq_rel ", " acquire "},
                                           {" device ", " tl_blk "},
                                           {" relaxed device ", " weak "},
                                           {" less_than ", " less_than_or_equal "},
                                           {" equal ", " not_equal "},
                                           {" = andi ", " = ori "},
                                           {" = muli ", " = addi "},
                                           {" = addi ", " = subi "},
                                           {" = mini ", " = maxi "},
                                           {" = divi ", " = remi "}};
    static const char *const dropped[] = {" token=", " token = "};
    static const char *const numbered[] = {"constant <i32: ", "constant <i64: "};
    const char *here = kernel->text + at;
    for (size_t i = 0; i < TV_COUNT_OF(swaps); i++)
        if (!strncmp(here, swaps[i][0], strlen(swaps[i][0])))
            TV_PUSH(kernel->arena, *mutations, (Mutation){at, strlen(swaps[i][0]), swaps[i][1]});
    for (size_t i = 0; i < 2; i++) {
        size_t length = strlen(dropped[i]);
        if (!strncmp(here, dropped[i], length))
            TV_PUSH(kernel->arena, *mutations, (Mutation){at, length + strcspn(here + length, " "), ""});
        length = strlen(numbered[i]);
        if (strncmp(here, numbered[i], length) != 0)
            continue;
        long long value = strtoll(here + length, NULL, 10);
        TV_PUSH(kernel->arena, *mutations,
                (Mutation){at + length, strcspn(here + length, ">"),
                           tv_format(kernel->arena, "%lld", value > 0 ? value - 1 : value + 1)});
    }
}

/* A view's first stride becomes its first size, where both are values. */
static void find_stride_mutation(const Kernel *kernel, size_t at, Mutations *mutations) {
    static const char shape[] = "shape = [%", strides[] = "strides = [%";
    const char *size = kernel->text + at,
               *stride = strncmp(size, shape, strlen(shape)) ? NULL : strstr(size, "strides = [");
    if (!stride || strncmp(stride, strides, strlen(strides)) != 0)
        return;
    size += strlen(shape);
    stride += strlen(strides);
    TV_PUSH(kernel->arena, *mutations,
            (Mutation){(size_t)(stride - kernel->text), strcspn(stride, ",]"),
                       tv_copy_text(kernel->arena, size, strcspn(size, ",]"))});
}

static bool is_seen_to_race(TvArena *arena, const TvProblem *problem) {
    TV_EACH (launch, problem->launches) {
        TvReplayRequest request = {launch, .max_work = WORK_PER_RUN, .max_schedules = SCHEDULES,
                                   .stop_at_race = true, .omit_values = true};
        if (tv_replay(arena, problem, &request).races.count)
            return true;
    }
    return false;
}

static size_t count_racy_mutants(const Kernel *kernel) {
    Mutations mutations = {0};
    for (size_t at = 0; kernel->text[at]; at++) {
        find_mutations_at(kernel, at, &mutations);
        find_stride_mutation(kernel, at, &mutations);
    }
    size_t racy = 0;
    for (size_t i = 0; i < mutations.count; i += is_thorough() ? 1 : 1 + mutations.count / SAMPLED_MUTANTS) {
        const Mutation *mutation = &mutations.items[i];
        TvArena *arena = tv_arena_new();
        const char *text = tv_format(arena, "%.*s%s%s", (int)mutation->at, kernel->text,
                                     mutation->replacement, kernel->text + mutation->at + mutation->length);
        const TvProblem *problem = problem_of(kernel, arena, text, strlen(text));
        if (problem && is_seen_to_race(arena, problem)) {
            racy++;
            ck_assert_msg(!is_proved(arena, problem), "%s is proved with \"%s\" in place of \"%.60s\"",
                          kernel->path, mutation->replacement, kernel->text + mutation->at);
        }
        tv_arena_free(arena);
    }
    return racy;
}

START_TEST(a_mutant_that_races_is_not_proved) {
    size_t racy = sum_over("kernels/*.tir", count_racy_mutants);
    ck_assert_uint_ge(racy, 10);
    if (is_thorough())
        printf("%zu mutants race\n", racy);
}
END_TEST

static bool can_swap(const TvOp *first, const TvOp *second) {
    TV_EACH (operand, second->operands)
        if ((*operand)->op == first)
            return false;
    return tv_op_effect(first->code) == TV_EFFECT_PURE && tv_op_effect(second->code) == TV_EFFECT_PURE &&
           !first->regions.count && !second->regions.count && second->line == first->line + 1;
}

static const char *shuffled(const Kernel *kernel, const char *text, TvDice *dice) {
    SourceTexts lines = {0};
    for (const char *line = text; *line; line += strcspn(line, "\n") + 1)
        TV_PUSH(kernel->arena, lines, tv_copy_text(kernel->arena, line, strcspn(line, "\n") + 1));
    TvOps ops = problem_of(kernel, kernel->arena, text, strlen(text))->entry->ops;
    for (size_t i = 1; i < ops.count && lines.items; i++)
        if (can_swap(ops.items[i - 1], ops.items[i]) && tv_one_in(dice, 2)) {
            const char **pair = &lines.items[ops.items[i++]->line - 2], *first = pair[0];
            pair[0] = pair[1];
            pair[1] = first;
        }
    TvText result = {.arena = kernel->arena};
    TV_EACH (line, lines)
        tv_append(&result, *line);
    return tv_text_string(&result);
}

/* Bytecode has no names, so the values are also renamed. */
static size_t count_proved_either_way(const Kernel *kernel) {
    TvDice dice = tv_dice(kernel->arena, 1);
    const char *text = kernel->text;
    bool was_proved = is_proved(kernel->arena, problem_of(kernel, kernel->arena, text, strlen(text)));
    for (int i = 0; i < SHUFFLES; i++)
        text = shuffled(kernel, text, &dice);
    TvText bytecode = {.arena = kernel->arena};
    TvError error;
    ck_assert(tv_write_bytecode(&bytecode, problem_of(kernel, kernel->arena, text, strlen(text))->module,
                                NULL, false, &error));
    ck_assert_msg(is_proved(kernel->arena,
                            problem_of(kernel, kernel->arena, bytecode.bytes, bytecode.length)) == was_proved,
                  "the verdict on %s changed", kernel->path);
    return was_proved && strcmp(text, kernel->text) != 0;
}

START_TEST(order_names_and_format_change_no_verdict) {
    ck_assert_uint_ge(
        sum_over(is_thorough() ? "kernels/*.tir" : "tests/corpus/labelled/t*/*.tir", count_proved_either_way),
        20);
}
END_TEST

TV_TEST_MAIN(a_mutant_that_races_is_not_proved, order_names_and_format_change_no_verdict)
