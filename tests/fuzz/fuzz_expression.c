/* Any text as an expression, evaluated at a launch; and as an entry's name. */
#include <string.h>

#include "model/evaluate.h"
#include "reader/contract.h"
#include "reader/dump.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

static const char dump[] =
    "entry @k(%0: tile<ptr<i32>>, %1: tile<i32>, %2: tile<i32>, %3: tile<i32>, %4: tile<i32>,"
    " %5: tile<i32>, %6: tile<ptr<i64>>, %7: tile<i32>, %8: tile<ptr<i64>>) {\nreturn\n}\n";
static const char contract[] =
    "params: [x: array(2), n, l: list(1), p]\nconstants: {T: 64}\n"
    "launches: {grid: [3], args: {x: {shape: [2, 2], values: [1, 0, -1, 9]}, n: -7,\n"
    "  l: [{values: [4]}, {shape: [0]}], p: {values: [{elements: 1}]}}}";

static const TvStorage *example(void) {
    static TvArena *arena;
    static const TvStorage *storage;
    if (!storage) {
        TvError error;
        arena = tv_arena_new();
        const TvModule *module = tv_read_dump(arena, "k.tir", dump, strlen(dump), &error);
        const TvContractFile *file = tv_read_contract(arena, "c.yaml", contract, strlen(contract), &error);
        TV_REQUIRE(module && file);
        const TvProblem *problem = tv_bind_problem(arena, module, module->functions.items[0], file, &error);
        TV_REQUIRE(problem);
        storage = tv_lay_out(arena, problem, problem->launches.items, &error);
    }
    return storage;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    const TvStorage *storage = example();
    TvArena *arena = tv_arena_new();
    TvFunction renamed = *storage->problem->entry;
    TvSyntaxError syntax;
    TvError error;
    renamed.name = tv_copy_text(arena, (const char *)bytes, length);
    (void)tv_bind_problem(arena, storage->problem->module, &renamed, NULL, &error);
    const TvExpr *expr = tv_parse_expression(arena, storage->problem, renamed.name, &syntax);
    TV_REQUIRE(expr || syntax.offset <= length);
    if (expr)
        (void)tv_evaluate(arena, storage, expr, false);
    tv_arena_free(arena);
    return 0;
}
