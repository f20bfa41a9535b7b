/* A litmus program as Tile IR. Instruction n of a block gives the value %vn and the token %tn. */
#include "base/text.h"
#include "report/names.h"
#include "tests/litmus/program.h"

#define SCALAR "tile<i32>"
#define POINTER "tile<ptr<i32>>"
#define TRUTH "tile<i1>"

static void write_constant(TvText *text, const char *name, int position, int value) {
    tv_appendf(text, "%%%s%d = constant <i32: %d> : " SCALAR "\n", name, position, value);
}

static void write_input_token(TvText *text, unsigned tokens, int position) {
    tv_appendf(text, "%%none%d = make_token : token\n", position);
    if (!tokens)
        return;
    tv_appendf(text, "%%in%d = join_tokens %%none%d", position, position);
    for (int earlier = 0; earlier < position; earlier++)
        if (tokens >> earlier & 1)
            tv_appendf(text, ", %%t%d", earlier);
    tv_append(text, " : token\n");
}

static void write_guard(TvText *text, const TvLitmusBlock *block, int position) {
    const TvInstruction *instruction = &block->code[position];
    bool is_nested = block->code[instruction->tested].test != TV_ALWAYS;
    write_constant(text, "against", position, instruction->against);
    tv_appendf(text, "%%%s%d = cmpi %s %%v%d, %%against%d, signed : " SCALAR " -> " TRUTH "\n",
               is_nested ? "test" : "guard", position,
               instruction->test == TV_IF_EQUAL ? "equal" : "not_equal", instruction->tested, position);
    if (is_nested)
        tv_appendf(text, "%%guard%d = andi %%test%d, %%guard%d : " TRUTH "\n", position, position,
                   instruction->tested);
}

/* `names` goes before the results' names. `token` may be NULL. */
static void write_access(TvText *text, const TvInstruction *instruction, int position, const char *names,
                         const char *token) {
    static const char *const OPS[] = {"load_ptr", "store_ptr", "atomic_rmw", "atomic_rmw", "atomic_cas"};
    TvAction action = instruction->action;
    bool has_mask = instruction->test != TV_ALWAYS && instruction->is_masked;
    if (tv_action_reads(action))
        tv_appendf(text, "%%%sv%d, ", names, position);
    tv_appendf(text, "%%%st%d = %s_tko %s %s %%cell%d", names, position, OPS[action],
               tv_ordering_word(instruction->ordering),
               instruction->ordering == TV_WEAK ? "" : tv_scope_word(instruction->scope), instruction->cell);
    tv_append(text, action == TV_ADD ? ", add" : action == TV_EXCHANGE ? ", xchg" : "");
    if (action == TV_CAS)
        tv_appendf(text, ", %%expected%d", position);
    if (action != TV_LOAD)
        tv_appendf(text, ", %%operand%d", position);
    if (has_mask)
        tv_appendf(text, ", %%guard%d", position);
    if (token)
        tv_appendf(text, " token=%%%s%d", token, position);
    tv_appendf(text, " : " POINTER "%s%s -> %stoken\n", action == TV_LOAD ? "" : ", " SCALAR,
               has_mask ? ", " TRUTH : "", tv_action_reads(action) ? SCALAR ", " : "");
}

static const char *input_of(const TvInstruction *instruction) {
    return instruction->tokens ? "in" : "none";
}

static void write_body(TvText *text, const TvInstruction *instruction, int n, const char *names) {
    if (!instruction->spins) {
        write_access(text, instruction, n, names, instruction->tokens ? "in" : NULL);
        return;
    }
    tv_appendf(text,
               "%%%sv%d, %%%st%d = loop iter_values(%%last%d = %%%s%d) : token -> " SCALAR ", token {\n",
               names, n, names, n, n, input_of(instruction), n);
    write_access(text, instruction, n, "poll_", "last");
    tv_appendf(text, "%%done = cmpi equal %%poll_v%d, %%expected%d, signed : " SCALAR " -> " TRUTH "\n", n,
               n);
    tv_appendf(text, "if %%done {\nbreak %%poll_v%d, %%poll_t%d : " SCALAR ", token\n}\n", n, n);
    tv_appendf(text, "continue %%poll_t%d : token\n}\n", n);
}

/* A branch that skips the access passes its token on, as a mask does. */
static void write_branch(TvText *text, const TvInstruction *instruction, int n) {
    bool reads = tv_action_reads(instruction->action);
    tv_appendf(text, "%%v%d, %%t%d = if %%guard%d -> (" SCALAR ", token) {\n", n, n, n);
    write_body(text, instruction, n, "then_");
    tv_appendf(text, "yield %%%s%d, %%then_t%d : " SCALAR ", token\n} else {\n",
               reads ? "then_v" : "expected", n, n);
    tv_appendf(text, "yield %%expected%d, %%%s%d : " SCALAR ", token\n}\n", n, input_of(instruction), n);
}

static void write_block(TvText *text, const TvLitmusBlock *block) {
    for (int position = 0; position < block->length; position++) {
        const TvInstruction *instruction = &block->code[position];
        write_constant(text, "operand", position, instruction->operand);
        write_constant(text, "expected", position, instruction->expected);
        write_input_token(text, instruction->tokens, position);
        if (instruction->test != TV_ALWAYS)
            write_guard(text, block, position);
        if (instruction->test != TV_ALWAYS && !instruction->is_masked)
            write_branch(text, instruction, position);
        else
            write_body(text, instruction, position, "");
    }
}

const char *tv_litmus_kernel(TvArena *arena, const TvLitmus *program) {
    TvText text = {.arena = arena};
    tv_append(&text, "entry @litmus(%memory: " POINTER ") {\n%x, %y, %z = get_tile_block_id : " SCALAR "\n");
    for (int cell = 0; cell < TV_CELLS; cell++) {
        write_constant(&text, "index", cell, cell);
        tv_appendf(&text, "%%cell%d = offset %%memory, %%index%d : " POINTER ", " SCALAR " -> " POINTER "\n",
                   cell, cell);
    }
    for (int block = 0; block < program->count; block++) {
        write_constant(&text, "block", block, block);
        tv_appendf(&text,
                   "%%is%d = cmpi equal %%x, %%block%d, signed : " SCALAR " -> " TRUTH "\nif %%is%d {\n",
                   block, block, block);
        write_block(&text, &program->blocks[block]);
        tv_append(&text, "}\n");
    }
    tv_append(&text, "return\n}\n");
    return tv_text_string(&text);
}

const char *tv_litmus_contract(TvArena *arena, const TvLitmus *program) {
    return tv_format(arena,
                     "params: [memory: pointer]\ngrid: [%d]\nrequires: [zeroed(memory)]\n"
                     "launches: [{grid: [%d], args: {memory: {elements: %d}}}]\n",
                     program->count, program->count, TV_CELLS);
}
