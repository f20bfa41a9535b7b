/* Random code nearly always races, and says little about a prover. So most programs are a race-free protocol
 * with a few mutations. */
#include "tests/litmus/program.h"

enum { DATA, FLAG, OTHER };

#define ACCESS(action_, cell_, how, ...)                                                                     \
    { .action = action_, .cell = cell_, .ordering = how, .scope = TV_SCOPE_DEVICE, __VA_ARGS__ }
#define AFTER(position) .tokens = 1U << (position)
#define IF_FOUND(position, value) .test = TV_IF_EQUAL, .tested = position, .against = value
#define BLOCK(...)                                                                                           \
    { {__VA_ARGS__}, TV_COUNT_OF(((TvInstruction[]){__VA_ARGS__})) }

#define WRITE(...) ACCESS(TV_STORE, DATA, TV_WEAK, .operand = 1, __VA_ARGS__)
#define READ(...) ACCESS(TV_LOAD, DATA, TV_WEAK, __VA_ARGS__)
#define SIGNAL(cell, value, ...) ACCESS(TV_STORE, cell, TV_RELEASE, .operand = value, __VA_ARGS__)
#define AWAIT(cell, value, ...)                                                                              \
    ACCESS(TV_LOAD, cell, TV_ACQUIRE, .expected = value, .spins = true, __VA_ARGS__)
#define COUNT(how, ...) ACCESS(TV_ADD, FLAG, how, .operand = 1, __VA_ARGS__)
#define FIRST .tokens = 0

#define PRODUCER BLOCK(WRITE(FIRST), SIGNAL(FLAG, 1, AFTER(0)))
#define CONSUMER(cell, value) BLOCK(AWAIT(cell, value, FIRST), WRITE(AFTER(0)))
#define PEEKER BLOCK(ACCESS(TV_LOAD, FLAG, TV_ACQUIRE, FIRST), READ(AFTER(0), IF_FOUND(0, 1)))
#define RELAY(cell, value) BLOCK(AWAIT(FLAG, 1, FIRST), SIGNAL(cell, value, AFTER(0)))
#define ARRIVER BLOCK(READ(FIRST), COUNT(TV_RELEASE, AFTER(0)))
#define FINISHER(last) BLOCK(READ(FIRST), COUNT(TV_ACQ_REL, AFTER(0)), WRITE(AFTER(1), IF_FOUND(1, last)))
#define ELECTED BLOCK(COUNT(TV_RELAXED, FIRST), WRITE(IF_FOUND(0, 1)))
#define LOCKER                                                                                               \
    BLOCK(ACCESS(TV_CAS, FLAG, TV_ACQUIRE, .operand = 1, .spins = true), WRITE(AFTER(0)),                    \
          SIGNAL(FLAG, 0, AFTER(1)))
#define TRIER                                                                                                \
    BLOCK(ACCESS(TV_EXCHANGE, FLAG, TV_ACQUIRE, .operand = 1), WRITE(AFTER(0), IF_FOUND(0, 0)),              \
          ACCESS(TV_EXCHANGE, FLAG, TV_RELEASE, AFTER(1), IF_FOUND(0, 0)))

static const TvLitmus SHAPES[] = {
    {{PRODUCER, CONSUMER(FLAG, 1)}, 2},
    {{PRODUCER, PEEKER, PEEKER}, 3},
    {{PRODUCER, RELAY(OTHER, 1), CONSUMER(OTHER, 1)}, 3},
    {{PRODUCER, RELAY(FLAG, 2), CONSUMER(FLAG, 2)}, 3},
    {{PRODUCER, BLOCK(ACCESS(TV_CAS, FLAG, TV_RELAXED, .expected = 1, .operand = 2)), CONSUMER(FLAG, 2)}, 3},
    {{PRODUCER, BLOCK(ACCESS(TV_ADD, FLAG, TV_RELAXED, FIRST)), CONSUMER(FLAG, 1)}, 3},
    {{BLOCK(WRITE(FIRST), SIGNAL(FLAG, 1, AFTER(0)), AWAIT(FLAG, 0, AFTER(1)), WRITE(AFTER(2))),
      BLOCK(AWAIT(FLAG, 1, FIRST), READ(AFTER(0)), SIGNAL(FLAG, 0, AFTER(1)))},
     2},
    {{BLOCK(WRITE(FIRST), SIGNAL(FLAG, 1, AFTER(0)), AWAIT(FLAG, 1, FIRST), READ(AFTER(2))), PEEKER}, 2},
    {{ARRIVER, ARRIVER, CONSUMER(FLAG, 2)}, 3},
    {{FINISHER(1), FINISHER(1)}, 2},
    {{FINISHER(2), FINISHER(2), FINISHER(2)}, 3},
    {{ELECTED, ELECTED, ELECTED}, 3},
    {{LOCKER, LOCKER}, 2},
    {{TRIER, TRIER}, 2},
    {{LOCKER, TRIER, LOCKER}, 3},
};

static bool may_have(TvAction action, TvOrdering ordering) {
    if (action == TV_LOAD || action == TV_STORE)
        return ordering == TV_WEAK || ordering == TV_RELAXED ||
               ordering == (action == TV_LOAD ? TV_ACQUIRE : TV_RELEASE);
    return ordering != TV_WEAK;
}

unsigned tv_token_history(const TvLitmusBlock *block, int position) {
    unsigned history = block->code[position].tokens;
    for (int earlier = position; earlier-- > 0;)
        history |= history >> earlier & 1 ? block->code[earlier].tokens : 0;
    return history;
}

bool tv_litmus_shape(size_t number, TvLitmus *program) {
    if (number < TV_COUNT_OF(SHAPES))
        *program = SHAPES[number];
    return number < TV_COUNT_OF(SHAPES);
}

static int below(uint64_t *state, int limit) {
    uint64_t mixed = *state += UINT64_C(0x9E3779B97F4A7C15);
    mixed = (mixed ^ mixed >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    mixed = (mixed ^ mixed >> 27) * UINT64_C(0x94D049BB133111EB);
    return (int)((mixed >> 32) % (uint64_t)limit);
}

typedef enum { ACTION, CELL, VALUES, ORDERING, SCOPE, TOKENS, GUARD, FIELD_COUNT } Field;

static void redraw(uint64_t *state, TvInstruction *instruction, int position, Field field) {
    switch (field) {
    case ACTION:
        instruction->action = (TvAction)below(state, TV_ACTION_COUNT);
        instruction->spins = below(state, 3) == 0;
        break;
    case CELL: instruction->cell = below(state, TV_CELLS); break;
    case VALUES:
        instruction->operand = below(state, 4) - 1;
        instruction->expected = below(state, 3);
        break;
    case ORDERING: instruction->ordering = (TvOrdering)below(state, TV_ACQ_REL + 1); break;
    case SCOPE: instruction->scope = (TvScope)below(state, TV_SCOPE_SYSTEM + 1); break;
    case TOKENS: instruction->tokens = (unsigned)below(state, 1 << position); break;
    default:
        instruction->test = position ? (TvTest)below(state, TV_TEST_COUNT) : TV_ALWAYS;
        instruction->tested = position ? below(state, position) : 0;
        instruction->against = below(state, 3);
    }
}

static int length_of(const TvLitmus *program) {
    int length = 0;
    for (int block = 0; block < program->count; block++)
        length += program->blocks[block].length;
    return length;
}

/* A new instruction, or a copy of the last, which makes a second unlock or arrival. */
static void append(uint64_t *state, TvLitmus *program, TvLitmusBlock *block) {
    if (block->length == TV_MAX_PER_BLOCK || length_of(program) == TV_MAX_INSTRUCTIONS)
        return;
    TvInstruction *instruction = &block->code[block->length];
    if (block->length && below(state, 4) == 0)
        *instruction = instruction[-1];
    else
        for (Field field = 0; field < FIELD_COUNT; field++)
            redraw(state, instruction, block->length, field);
    block->length++;
}

static void mutate(uint64_t *state, TvLitmus *program) {
    int chosen = below(state, 8) ? below(state, program->count) : TV_MAX_BLOCKS - 1;
    program->count += chosen == program->count;
    TvLitmusBlock *block = &program->blocks[chosen];
    if (!block->length || below(state, 6) == 0) {
        append(state, program, block);
        return;
    }
    int position = below(state, block->length);
    redraw(state, &block->code[position], position, (Field)below(state, FIELD_COUNT));
}

static void make_valid(uint64_t *state, TvLitmusBlock *block) {
    for (int position = 0; position < block->length; position++) {
        TvInstruction *instruction = &block->code[position];
        while (!may_have(instruction->action, instruction->ordering))
            redraw(state, instruction, position, ORDERING);
        if (!tv_action_reads(block->code[instruction->tested].action))
            instruction->test = TV_ALWAYS;
        instruction->spins &= instruction->action == TV_LOAD || instruction->action == TV_CAS;
        instruction->is_masked = below(state, 2) && !instruction->spins;
    }
}

TvLitmus tv_generate_litmus(uint64_t seed) {
    uint64_t state = seed * UINT64_C(0xD1342543DE82EF95);
    TvLitmus program = {.count = 2 + below(&state, 2)};
    if (below(&state, 5) == 0) {
        for (int block = 0; block < program.count; block++)
            for (int more = 1 + below(&state, 3); more > 0; more--)
                append(&state, &program, &program.blocks[block]);
    } else {
        program = SHAPES[below(&state, TV_COUNT_OF(SHAPES))];
        for (int more = 1 + below(&state, 4); more > 0; more--)
            mutate(&state, &program);
    }
    for (int block = 0; block < program.count; block++)
        make_valid(&state, &program.blocks[block]);
    return program;
}

static bool is_weaker(TvOrdering ordering, TvOrdering than) {
    return ordering < than && (ordering != TV_ACQUIRE || than != TV_RELEASE);
}

static void weaken(TvArena *arena, const TvLitmus *program, int block, int position, TvLitmusList *list) {
    const TvInstruction *original = &program->blocks[block].code[position];
    TvLitmus copy = *program;
    TvInstruction *changed = &copy.blocks[block].code[position];
    for (changed->ordering = TV_WEAK; changed->ordering < TV_ACQ_REL; changed->ordering++)
        if (is_weaker(changed->ordering, original->ordering) && may_have(original->action, changed->ordering))
            TV_PUSH(arena, *list, copy);
    *changed = *original;
    for (changed->scope = TV_SCOPE_BLOCK; changed->scope < original->scope; changed->scope++)
        if (original->ordering != TV_WEAK)
            TV_PUSH(arena, *list, copy);
    for (int earlier = 0; earlier < position; earlier++) {
        changed->tokens = original->tokens & ~(1U << earlier);
        if (changed->tokens != original->tokens)
            TV_PUSH(arena, *list, copy);
    }
}

TvLitmusList tv_litmus_weakenings(TvArena *arena, const TvLitmus *program) {
    TvLitmusList list = {0};
    for (int block = 0; block < program->count; block++)
        for (int position = 0; position < program->blocks[block].length; position++)
            weaken(arena, program, block, position, &list);
    return list;
}
