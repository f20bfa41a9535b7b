/* A litmus program in herd7's LISA, for tileir.bell. Instruction n reads into register n, and sets register
 * RAN + n if it runs. A spin is one pass, after which the block goes on or ends. */
#include "base/text.h"
#include "report/names.h"
#include "tests/litmus/program.h"

enum { RAN = 10, SCRATCH = 20, WRONG_GUESSES = 21 };

#define GUESS_TAGS "plain,relaxed,device,at5,no,no,no,no,no"

typedef struct {
    TvArena *arena;
    TV_LIST(const char *) lines;
} ThreadColumn;

__attribute__((format(printf, 2, 3))) static void add_line(ThreadColumn *column, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    TV_PUSH(column->arena, column->lines, tv_vformat(column->arena, format, arguments));
    va_end(arguments);
}

static const char *tags_of(TvArena *arena, const TvLitmusBlock *block, int position) {
    const TvInstruction *instruction = &block->code[position];
    TvText tags = {.arena = arena};
    tv_appendf(&tags, "%s,%s,at%d", tv_ordering_word(instruction->ordering),
               tv_scope_word(instruction->scope), position);
    for (int earlier = 0; earlier < TV_MAX_PER_BLOCK - 1; earlier++)
        tv_append(&tags, tv_token_history(block, position) >> earlier & 1
                             ? tv_format(arena, ",after%d", earlier)
                             : ",no");
    return tv_text_string(&tags);
}

static void jump_if(ThreadColumn *column, const char *relation, int reg, int value, const char *label) {
    add_line(column, "mov r%d (%s r%d %d)", SCRATCH, relation, reg, value);
    add_line(column, "b[] r%d %s", SCRATCH, label);
}

/* LISA has no compare-and-swap. The outcome is guessed by reading a cell that one more thread sets, and the
 * test's filter drops the wrong guesses. */
static void add_cas(ThreadColumn *column, const TvInstruction *instruction, int n, const char *tags,
                    const char *label) {
    add_line(column, "r[" GUESS_TAGS "] r%d guess", SCRATCH);
    add_line(column, "b[] r%d %sFails", SCRATCH, label);
    add_line(column, "rmw[plain,%s] r%d %d c%d", tags, n, instruction->operand, instruction->cell);
    add_line(column, "mov r%d (neq r%d %d)", SCRATCH, n, instruction->expected);
    add_line(column, "b[] %sDone", label);
    add_line(column, "%sFails:", label);
    add_line(column, "r[cas,%s] r%d c%d", tags, n, instruction->cell);
    add_line(column, "mov r%d (eq r%d %d)", SCRATCH, n, instruction->expected);
    add_line(column, "%sDone:", label);
    add_line(column, "mov r%d (add r%d r%d)", WRONG_GUESSES, WRONG_GUESSES, SCRATCH);
}

static void add_instruction(ThreadColumn *column, const TvLitmusBlock *block, int n, const char *end) {
    const TvInstruction *instruction = &block->code[n];
    const char *tags = tags_of(column->arena, block, n), *skip = tv_format(column->arena, "%sOf%d", end, n);
    int cell = instruction->cell, operand = instruction->operand;
    if (instruction->test != TV_ALWAYS) {
        jump_if(column, "eq", RAN + instruction->tested, 0, skip);
        jump_if(column, instruction->test == TV_IF_EQUAL ? "neq" : "eq", instruction->tested,
                instruction->against, skip);
    }
    switch (instruction->action) {
    case TV_LOAD: add_line(column, "r[plain,%s] r%d c%d", tags, n, cell); break;
    case TV_STORE: add_line(column, "w[plain,%s] c%d %d", tags, cell, operand); break;
    case TV_ADD: add_line(column, "rmw[plain,%s] r%d (add r%d %d) c%d", tags, n, n, operand, cell); break;
    case TV_EXCHANGE: add_line(column, "rmw[plain,%s] r%d %d c%d", tags, n, operand, cell); break;
    default: add_cas(column, instruction, n, tags, skip);
    }
    add_line(column, "mov r%d 1", RAN + n);
    if (instruction->spins)
        jump_if(column, "neq", n, instruction->expected, end);
    add_line(column, "%s:", skip);
}

static ThreadColumn column_of(TvArena *arena, const TvLitmus *program, int number) {
    ThreadColumn column = {.arena = arena};
    add_line(&column, "P%d", number);
    if (number == program->count) {
        add_line(&column, "w[" GUESS_TAGS "] guess 1");
        return column;
    }
    const char *end = tv_format(arena, "End%d", number);
    for (int position = 0; position < program->blocks[number].length; position++)
        add_instruction(&column, &program->blocks[number], position, end);
    add_line(&column, "%s:", end);
    return column;
}

const char *tv_litmus_for_herd(TvArena *arena, const TvLitmus *program, const char *name) {
    ThreadColumn columns[TV_MAX_BLOCKS + 1];
    size_t rows = 0;
    for (int number = 0; number <= program->count; number++) {
        columns[number] = column_of(arena, program, number);
        rows = columns[number].lines.count > rows ? columns[number].lines.count : rows;
    }
    TvText text = {.arena = arena};
    tv_appendf(&text, "LISA %s\n{ }\n", name);
    for (size_t row = 0; row < rows; row++)
        for (int number = 0; number <= program->count; number++)
            tv_appendf(&text, "%-84s%s",
                       row < columns[number].lines.count ? columns[number].lines.items[row] : "",
                       number < program->count ? " | " : " ;\n");
    for (int number = 0; number < program->count; number++)
        tv_appendf(&text, "%s%d:r%d=0", number ? " /\\ " : "filter (", number, WRONG_GUESSES);
    tv_append(&text, ")\nexists (true)\n");
    return tv_text_string(&text);
}
