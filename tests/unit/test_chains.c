/* check/chain.c against runs of random token programs, in which every branch and trip count is drawn at
 * random. */
#include "encoder/check/chain.h"
#include "tests/unit/dumps.h"
#include "tests/unit/random/dice.h"

enum { PROGRAMS = 1500, RUNS = 12, MOST_EXECUTIONS = 64, MOST_TRIPS = 3, MOST_TOKENS = 256 };

typedef struct {
    TvDice dice;
    TvText text;
    int names;
} ChainWriter;

/* The tokens that may be used, by number. */
typedef struct {
    int items[MOST_TOKENS];
    int count;
} ChainScope;

static int some_token(ChainWriter *writer, const ChainScope *scope) {
    return scope->items[tv_one_in(&writer->dice, 6) ? tv_roll(&writer->dice, (size_t)scope->count)
                                                    : scope->count - 1];
}

static void write_exit(ChainWriter *writer, const ChainScope *scope, const char *word) {
    const int first = some_token(writer, scope);
    tv_appendf(&writer->text, "%s %%t%d, %%t%d : token, token\n}\n", word, first, some_token(writer, scope));
}

static void write_statements(ChainWriter *writer, ChainScope *scope, int depth, const char *early_exit);

static void write_branch(ChainWriter *writer, ChainScope scope, int depth, const char *early_exit,
                         const char *word) {
    write_statements(writer, &scope, depth, early_exit);
    write_exit(writer, &scope, word);
}

static void write_loop(ChainWriter *writer, ChainScope scope, int depth, bool is_for) {
    const int first = some_token(writer, &scope), second = some_token(writer, &scope), name = writer->names;
    writer->names += 2;
    if (is_for)
        tv_appendf(&writer->text, "for %%i%d in (%%n to %%n, step %%n) : tile<i32>", name);
    tv_appendf(&writer->text, "%s iter_values(%%t%d = %%t%d, %%t%d = %%t%d) %s {\n", is_for ? "" : "loop",
               name, first, name + 1, second,
               is_for ? "-> (token, token)" : ": token, token -> token, token");
    scope.items[scope.count++] = name;
    scope.items[scope.count++] = name + 1;
    if (!is_for) {
        tv_append(&writer->text, "if %go {\n");
        write_branch(writer, scope, 0, NULL, "break");
    }
    write_branch(writer, scope, depth, is_for ? "continue" : "break", "continue");
}

static void write_statements(ChainWriter *writer, ChainScope *scope, int depth, const char *early_exit) {
    for (int left = tv_roll(&writer->dice, 3) + (depth > 1); left > 0; left--) {
        const int kind = tv_roll(&writer->dice, depth ? 7 : 3), token = some_token(writer, scope),
                  name = writer->names;
        writer->names += 2;
        if (kind < 2) {
            tv_appendf(
                &writer->text,
                "%%t%d = store_ptr_tko weak %%p, %%x token=%%t%d : tile<ptr<f32>>, tile<f32> -> token\n",
                name + 1, token);
        } else if (kind == 2 || (kind == 3 && !early_exit)) {
            tv_appendf(&writer->text, "%%t%d = join_tokens %%t%d, %%t%d : token\n", name + 1, token,
                       scope->items[tv_roll(&writer->dice, (size_t)scope->count)]);
        } else if (kind == 3) {
            tv_append(&writer->text, "if %go {\n");
            write_branch(writer, *scope, depth - 1, early_exit,
                         tv_one_in(&writer->dice, 2) ? early_exit : "continue");
            continue;
        } else if (kind == 4) {
            tv_appendf(&writer->text, "%%t%d, %%t%d = if %%go -> (token, token) {\n", name, name + 1);
            write_branch(writer, *scope, depth - 1, early_exit, "yield");
            tv_append(&writer->text, "else {\n");
            write_branch(writer, *scope, depth - 1, early_exit, "yield");
        } else {
            tv_appendf(&writer->text, "%%t%d, %%t%d = ", name, name + 1);
            write_loop(writer, *scope, depth - 1, kind == 5);
        }
        if (kind > 3)
            scope->items[scope->count++] = name;
        scope->items[scope->count++] = name + 1;
    }
}

typedef struct {
    TvDice *dice;
    const TvChains *chains;
    uint64_t *histories; /* by token: a bit for each execution */
    const TvOp *executions[MOST_EXECUTIONS];
    size_t count, *chained;
} ChainRun;

static void store(ChainRun *run, const TvOp *op) {
    const uint64_t history = run->histories[op->roles.token->id];
    for (size_t i = 0; i < run->count; i++)
        if (tv_are_chained(run->chains, run->executions[i], op)) {
            ++*run->chained;
            if (!(history >> i & 1))
                ck_abort_msg("line %d does not wait for line %d", op->line, run->executions[i]->line);
        }
    run->histories[tv_result(op, 0)->id] = history | UINT64_C(1) << run->count;
    run->executions[run->count++] = op;
}

static void assign(ChainRun *run, const TvValue *first, const TvValue *second, const TvOp *from) {
    const uint64_t histories[] = {run->histories[tv_operand(from, from->operands.count - 2)->id],
                                  run->histories[tv_operand(from, from->operands.count - 1)->id]};
    run->histories[first->id] = histories[0];
    run->histories[second->id] = histories[1];
}

static const TvOp *run_region(ChainRun *run, const TvRegion *region);

/* The operation that gives the loop's results. */
static const TvOp *run_loop(ChainRun *run, const TvOp *loop) {
    const TvOp *from = loop;
    for (int trips = loop->code == TV_OP_FOR ? tv_roll(run->dice, MOST_TRIPS + 1) : INT32_MAX;
         trips > 0 && from && from->code != TV_OP_BREAK; trips--) {
        assign(run, tv_carried_argument(loop, 0), tv_carried_argument(loop, 1), from);
        from = run_region(run, loop->regions.items[0]);
    }
    return from;
}

/* The terminator that ends it, or NULL once the run has grown too long. */
static const TvOp *run_region(ChainRun *run, const TvRegion *region) {
    TV_EACH (each, region->ops) {
        const TvOp *op = *each, *from = NULL;
        if (run->count == MOST_EXECUTIONS)
            return NULL;
        if (op->code == TV_OP_STORE_PTR_TKO)
            store(run, op);
        if (op->code == TV_OP_JOIN_TOKENS)
            run->histories[tv_result(op, 0)->id] =
                run->histories[tv_operand(op, 0)->id] | run->histories[tv_operand(op, 1)->id];
        if (!op->regions.count)
            continue;
        from = tv_is_loop(op) ? run_loop(run, op) : run_region(run, op->regions.items[tv_roll(run->dice, 2)]);
        if (!from || (op->code == TV_OP_IF && from->code != TV_OP_YIELD))
            return from;
        if (op->results.count)
            assign(run, tv_result(op, 0), tv_result(op, 1), from);
    }
    return tv_terminator(region);
}

START_TEST(of_two_chained_executions_the_later_waits) {
    size_t chained = 0;
    for (uint64_t seed = 0; seed < PROGRAMS; seed++) {
        ChainWriter writer = {tv_dice(test_arena, seed), {.arena = test_arena}, 1};
        tv_append(&writer.text, "%t0 = make_token : token\n");
        write_statements(&writer, &(ChainScope){.count = 1}, 3, NULL);
        const TvFunction *entry =
            tv_dump_from_text(tv_entry_around(tv_text_string(&writer.text)))->functions.items[0];
        const TvChains *chains = tv_find_chains(test_arena, entry);
        uint64_t *histories = TV_NEW_ARRAY(test_arena, uint64_t, entry->value_count);
        for (int i = 0; i < RUNS; i++)
            run_region(&(ChainRun){&writer.dice, chains, histories, .chained = &chained}, entry->body);
    }
    ck_assert_uint_gt(chained, (size_t)PROGRAMS * RUNS);
}
END_TEST

TV_TEST_MAIN(of_two_chained_executions_the_later_waits)
