#include "tests/unit/random/terms.h"

#include "encoder/semantics/term.h"
#include "tests/unit/meaning.h"

typedef const TvSpecimen *Specimen;

TvSpace *tv_random_space(TvArena *arena, TvSmt *smt, uint64_t seed) {
    static const TvRole roles[] = {TV_ROLE_LANE, TV_ROLE_BLOCK, TV_ROLE_LAUNCH};
    static const char *const names[] = {"lane", "block", "n"};
    TvSpace *space = TV_NEW(arena, TvSpace);
    *space = (TvSpace){.dice = tv_dice(arena, seed), .logic = tv_logic_new(arena, smt, &smt->steps)};
    for (int i = TV_VARIABLES - 1; i >= 0; i--) {
        TvInt low = i ? TV_PICK(&space->dice, int, 0, 0, 0, 1, 1, 3, -1, -3, -7) : 0;
        space->variables[i] =
            tv_fresh_variable(space->logic, roles[i], (TvRange){low, low + TV_SPAN - 1}, names[i]);
    }
    space->function = tv_fresh_symbol(space->logic, TV_ROLE_CONTENTS, (TvRange){-1, 5}, "f");
    return space;
}

TvInt tv_coordinate(const TvSpace *space, int variable, int point) {
    for (int i = 0; i < variable; i++)
        point /= TV_SPAN;
    return space->variables[variable]->range.low + point % TV_SPAN;
}

static TvInt function_value(TvInt argument) {
    return tv_meaning_of_operation(TV_TERM_MODULO, 0, 3 * argument + argument / 7, 7) - 1;
}

typedef struct {
    const TvSpace *space;
    int point;
} Point;

static TvInt symbol_value(const void *state, TvTerm symbol, TvInt argument) {
    const Point *at = state;
    for (int i = 0; i < TV_VARIABLES; i++)
        if (at->space->variables[i] == symbol)
            return tv_coordinate(at->space, i, at->point);
    return function_value(argument);
}

TvInt tv_meaning_at(const TvSpace *space, TvTerm term, int point) {
    return tv_meaning(term, symbol_value, &(Point){space, point});
}

static TvSpecimen *specimen(TvSpace *space, TvTerm term) {
    TvSpecimen *result = TV_NEW(space->dice.arena, TvSpecimen);
    result->term = term;
    return result;
}

static Specimen leaf(TvSpace *space, TvTerm term) {
    TvSpecimen *result = specimen(space, term);
    for (int point = 0; point < TV_POINTS; point++)
        result->at[point] = tv_meaning_at(space, term, point);
    return result;
}

static Specimen number(TvSpace *space) {
    return leaf(space, tv_number(space->logic, TV_PICK(&space->dice, int, 0, 1, 2, 2, 3, 4, 4, 5, 6, 6, 7, 8,
                                                       12, 16, -1, -2, -4, -5)));
}

static Specimen variable(TvSpace *space) {
    return leaf(space, space->variables[tv_roll(&space->dice, TV_VARIABLES)]);
}

/* Those before WRAP take two integers, and those from LESS on give formulas. */
typedef enum {
    ADD,
    SUBTRACT,
    MULTIPLY,
    DIVIDE,
    DIVIDE_UP,
    MODULO,
    MINIMUM,
    MAXIMUM,
    BIT_AND,
    WRAP,
    WRAP_UNSIGNED,
    APPLY,
    CHOOSE,
    USUALLY,
    LESS,
    AT_MOST,
    EQUAL,
    BELOW,
    NOT,
    AND,
    OR,
    EITHER,
    OPERATION_COUNT
} TermOperation;

static TvTerm build(TvSpace *space, TermOperation operation, int bits, TvTerm a, TvTerm b, TvTerm condition) {
    static TvTerm (*const binary[OPERATION_COUNT])(TvTerm, TvTerm) = {[ADD] = tv_add,
                                                                      [SUBTRACT] = tv_subtract,
                                                                      [MULTIPLY] = tv_multiply,
                                                                      [DIVIDE] = tv_divide,
                                                                      [DIVIDE_UP] = tv_divide_up,
                                                                      [MODULO] = tv_modulo,
                                                                      [MINIMUM] = tv_minimum,
                                                                      [MAXIMUM] = tv_maximum,
                                                                      [LESS] = tv_less,
                                                                      [AT_MOST] = tv_at_most,
                                                                      [EQUAL] = tv_equal,
                                                                      [BELOW] = tv_below,
                                                                      [AND] = tv_and,
                                                                      [OR] = tv_or};
    switch (operation) {
    case BIT_AND: return tv_bit_and(a, b, bits);
    case WRAP: return tv_wrap(a, bits);
    case WRAP_UNSIGNED: return tv_wrap_unsigned(a, bits);
    case APPLY: return tv_application(space->logic, space->function, TV_TERMS(a));
    case CHOOSE: return tv_choose(condition, a, b);
    case USUALLY: return tv_usually(condition, a, b);
    case NOT: return tv_not(a);
    case EITHER: return tv_either(condition, a, b);
    default: return binary[operation](a, b);
    }
}

static TvInt compute(TermOperation operation, int bits, TvInt a, TvInt b, TvInt condition) {
    switch (operation) {
    case ADD: return a + b;
    case SUBTRACT: return a - b;
    case MULTIPLY: return a * b;
    case DIVIDE: return tv_meaning_of_operation(TV_TERM_DIVIDE, 0, a, b);
    case DIVIDE_UP: return -tv_meaning_of_operation(TV_TERM_DIVIDE, 0, -a, b);
    case MODULO: return tv_meaning_of_operation(TV_TERM_MODULO, 0, a, b);
    case MINIMUM: return a < b ? a : b;
    case MAXIMUM: return a < b ? b : a;
    case BIT_AND: return a & b & ((1 << bits) - 1);
    case WRAP: return tv_meaning_of_operation(TV_TERM_WRAP, bits, a, 0);
    case WRAP_UNSIGNED: return a & ((1 << bits) - 1);
    case APPLY: return function_value(a);
    case LESS: return a < b;
    case AT_MOST: return a <= b;
    case EQUAL: return a == b;
    case BELOW: return 0 <= a && a < b;
    case NOT: return !a;
    case AND: return a && b;
    case OR: return a || b;
    default: return condition ? a : b;
    }
}

static Specimen apply(TvSpace *space, TermOperation operation, Specimen a, Specimen b) {
    int bits = (int)tv_between(&space->dice, 1, 5);
    bool chooses = operation == CHOOSE || operation == USUALLY || operation == EITHER;
    Specimen condition = chooses ? tv_random_formula(space, 0) : a;
    TvSpecimen *result = specimen(space, build(space, operation, bits, a->term, b->term, condition->term));
    for (int point = 0; point < TV_POINTS; point++)
        result->at[point] = compute(operation, bits, a->at[point], b->at[point], condition->at[point]);
    return result;
}

static Specimen term_or_number(TvSpace *space, int depth) {
    return tv_one_in(&space->dice, 2) ? number(space) : tv_random_term(space, depth);
}

Specimen tv_random_term(TvSpace *space, int depth) {
    if (depth <= 0)
        return variable(space);
    TermOperation operation = tv_roll(&space->dice, tv_one_in(&space->dice, 3) ? DIVIDE : LESS);
    Specimen a = tv_one_in(&space->dice, 8) ? number(space) : tv_random_term(space, depth - 1);
    return apply(space, operation, a, term_or_number(space, tv_roll(&space->dice, (size_t)depth)));
}

Specimen tv_random_formula(TvSpace *space, int depth) {
    if (depth > 0 && tv_one_in(&space->dice, 3)) {
        Specimen a = tv_random_formula(space, depth - 1), b = tv_random_formula(space, depth - 1);
        return apply(space, tv_between(&space->dice, NOT, EITHER), a, b);
    }
    Specimen a = tv_random_term(space, depth), b = term_or_number(space, depth - 1);
    return tv_one_in(&space->dice, 2) ? apply(space, tv_between(&space->dice, LESS, BELOW), a, b)
                                      : apply(space, AT_MOST, b, a);
}

static Specimen radix(TvSpace *space) {
    return tv_one_in(&space->dice, 2) ? leaf(space, space->variables[2]) : number(space);
}

static Specimen digits(TvSpace *space, Specimen high, Specimen low) {
    return apply(space, ADD, apply(space, MULTIPLY, high, radix(space)), low);
}

/* x ^ c, as the encoder writes it. */
static Specimen flipped(TvSpace *space, Specimen x, Specimen c) {
    Specimen both = apply(space, BIT_AND, x, c);
    return apply(space, SUBTRACT, apply(space, ADD, x, c), apply(space, ADD, both, both));
}

Specimen tv_random_index(TvSpace *space) {
    Specimen lane = leaf(space, space->variables[0]), block = leaf(space, space->variables[1]);
    Specimen index = tv_one_in(&space->dice, 3) ? digits(space, lane, block) : digits(space, block, lane);
    for (int count = tv_roll(&space->dice, 3); count > 0; count--) {
        Specimen by = radix(space);
        TermOperation operation =
            TV_PICK(&space->dice, TermOperation, DIVIDE, DIVIDE, BIT_AND, MODULO, MULTIPLY, WRAP, ADD);
        if (operation == DIVIDE) {
            Specimen quotient = apply(space, DIVIDE, index, by);
            index = digits(space, quotient, apply(space, MODULO, index, by));
        } else {
            index = operation == BIT_AND ? flipped(space, index, by) : apply(space, operation, index, by);
        }
    }
    return index;
}
