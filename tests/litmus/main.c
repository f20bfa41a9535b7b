/* Holds the prover and the interpreter against the memory model; see docs/memory-model.md. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/files.h"
#include "encoder/verify.h"
#include "tests/litmus/opinion.h"
#include "tests/litmus/program.h"

static const char USAGE[] =
    "usage: litmus check FIRST COUNT      judge the programs of these seeds, and enumerate them\n"
    "       litmus sweep FIRST COUNT      the same, with a sixteenth of the solver's allowance\n"
    "       litmus weaken [KERNEL.tir]... weaken each proved shape, or else these kernels, in every single "
    "way\n"
    "       litmus herd FIRST COUNT DIR   write DIR/{racy,free}-SEED.litmus for herd7\n"
    "       litmus write SEED DIR         write DIR/SEED.tir and its contract\n";

enum { SWEEP_HALVINGS = 4 };

static const TvVerifyOptions PROOF_ONLY = {.proof_only = true};

typedef struct {
    size_t race_free, proved, racy, seen, failed;
} Tally;

static const char *fault_in(TvOpinion opinion, bool races) {
    if (opinion.outcome == TV_ERROR)
        return "an error or a crash";
    if (races)
        return opinion.outcome == TV_RACE_FREE ? "a false proof" : NULL;
    return opinion.outcome == TV_RACE || opinion.is_race_seen ? "a false race" : NULL;
}

static void record(Tally *tally, const char *name, bool races, TvOpinion opinion) {
    tally->race_free += !races;
    tally->proved += !races && opinion.outcome == TV_RACE_FREE;
    tally->racy += races;
    tally->seen += races && opinion.is_race_seen;
    const char *fault = fault_in(opinion, races);
    if (fault) {
        tally->failed++;
        printf("%s: %s\n", name, fault);
        (void)fflush(stdout);
    }
}

static int conclude(const Tally *tally) {
    size_t all = tally->race_free + tally->racy;
    printf("%zu without a race, of which the prover proved %zu\n", tally->race_free, tally->proved);
    printf("%zu with a race, of which the interpreter found %zu\n", tally->racy, tally->seen);
    printf("%zu passed, %zu failed\n", all - tally->failed, tally->failed);
    return tally->failed || !all;
}

static TvOutcome compare(TvArena *arena, Tally *tally, const char *name, const TvLitmus *program,
                         int budget_halvings) {
    bool races = tv_some_execution_races(program);
    TvOpinion opinion =
        tv_opinion_of(tv_litmus_kernel(arena, program), tv_litmus_contract(arena, program),
                      (TvVerifyOptions){.proof_only = races, .budget_halvings = budget_halvings});
    record(tally, name, races, opinion);
    return opinion.outcome;
}

static int check(uint64_t first, uint64_t count, int budget_halvings) {
    Tally tally = {0};
    for (uint64_t seed = first; seed - first < count; seed++) {
        TvArena *arena = tv_arena_new();
        TvLitmus program = tv_generate_litmus(seed);
        compare(arena, &tally, tv_format(arena, "seed %" PRIu64, seed), &program, budget_halvings);
        tv_arena_free(arena);
    }
    return conclude(&tally);
}

static int weaken_shapes(TvArena *arena) {
    Tally tally = {0};
    TvLitmus shape;
    for (size_t number = 0; tv_litmus_shape(number, &shape); number++) {
        if (compare(arena, &tally, tv_format(arena, "shape %zu", number), &shape, 0) != TV_RACE_FREE) {
            printf("shape %zu is not proved\n", number);
            tally.failed++;
        }
        TvLitmusList weaker = tv_litmus_weakenings(arena, &shape);
        for (size_t i = 0; i < weaker.count; i++)
            compare(arena, &tally, tv_format(arena, "shape %zu, weakening %zu", number, i), &weaker.items[i],
                    0);
    }
    return conclude(&tally);
}

static int complain(const TvError *error) {
    (void)fprintf(stderr, "litmus: %s\n", error->message);
    return 2;
}

/* A real kernel is too large to enumerate, so the interpreter's search of its launches says what races. */
static int weaken_kernels(TvArena *arena, char **paths) {
    Tally tally = {0};
    for (; *paths; paths++) {
        TvFile dump, contract;
        TvError error;
        if (!tv_read_text_file(arena, *paths, &dump, &error) ||
            !tv_read_text_file(arena, tv_format(arena, "%s.yaml", tv_without_extension(arena, *paths)),
                               &contract, &error))
            return complain(&error);
        if (!strstr(contract.bytes, "launches:")) /* the interpreter would have nothing to judge it by */
            continue;
        TvOpinion original = tv_opinion_of(dump.bytes, contract.bytes, PROOF_ONLY);
        record(&tally, *paths, original.is_race_seen, original);
        TvDumps weaker =
            original.outcome == TV_RACE_FREE ? tv_dump_weakenings(arena, dump.bytes) : (TvDumps){0};
        for (size_t i = 0; i < weaker.count; i++) {
            TvOpinion opinion = tv_opinion_of(weaker.items[i], contract.bytes, PROOF_ONLY);
            record(&tally, tv_format(arena, "%s, weakening %zu", *paths, i), opinion.is_race_seen, opinion);
        }
    }
    return conclude(&tally);
}

static int export_for_herd(TvArena *arena, uint64_t first, uint64_t count, const char *folder) {
    TvError error;
    for (uint64_t seed = first; seed - first < count; seed++) {
        TvLitmus program = tv_generate_litmus(seed);
        const char *name =
            tv_format(arena, "%s-%" PRIu64, tv_some_execution_races(&program) ? "racy" : "free", seed);
        if (!tv_write_text(tv_format(arena, "%s/%s.litmus", folder, name),
                           tv_litmus_for_herd(arena, &program, name), &error))
            return complain(&error);
    }
    return 0;
}

static int write_kernel(TvArena *arena, uint64_t seed, const char *folder) {
    TvLitmus program = tv_generate_litmus(seed);
    const char *stem = tv_format(arena, "%s/%" PRIu64, folder, seed);
    TvError error;
    bool is_written =
        tv_write_text(tv_format(arena, "%s.tir", stem), tv_litmus_kernel(arena, &program), &error) &&
        tv_write_text(tv_format(arena, "%s.yaml", stem), tv_litmus_contract(arena, &program), &error);
    return is_written ? 0 : complain(&error);
}

static bool read_number(const char *text, uint64_t *number) {
    char *end;
    *number = strtoull(text, &end, 10);
    return end != text && !*end && *text != '-';
}

static int run(TvArena *arena, int count, char **words) {
    uint64_t first = 0, amount = 0;
    bool has_first = count > 2 && read_number(words[2], &first);
    bool has_range = has_first && count > 3 && read_number(words[3], &amount);
    if (count > 1 && strcmp(words[1], "weaken") == 0)
        return count == 2 ? weaken_shapes(arena) : weaken_kernels(arena, words + 2);
    if (count == 4 && has_range && strcmp(words[1], "check") == 0)
        return check(first, amount, 0);
    if (count == 4 && has_range && strcmp(words[1], "sweep") == 0)
        return check(first, amount, SWEEP_HALVINGS);
    if (count == 5 && has_range && strcmp(words[1], "herd") == 0)
        return export_for_herd(arena, first, amount, words[4]);
    if (count == 4 && has_first && strcmp(words[1], "write") == 0)
        return write_kernel(arena, first, words[3]);
    (void)fputs(USAGE, stderr);
    return 2;
}

int main(int count, char **words) {
    tv_verify_prepare();
    TvArena *arena = tv_arena_new();
    int status = run(arena, count, words);
    tv_arena_free(arena);
    return status;
}
