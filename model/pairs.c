/* The `all` fails where a list of steps can be taken: a value for each variable, and a truth for each
 * condition. The variables are split into two sides, and each side takes the steps alone, as far as they are
 * its own. The two are then joined on the equalities among the conditions. */
#include "model/pairs.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_STEPS = 32, MAX_GENERATORS = 6, LEFT = 0, RIGHT = 1 };

typedef unsigned Variables; /* a bit for each */

typedef struct {
    const TvGenerator *generator; /* or else: */
    const TvExpr *condition;
    bool truth;

    Variables uses;
    const TvExpr *keys[2]; /* by side, where the step needs them equal */
    TvInt key;             /* of the row in hand */
    bool
        is_keyed; /* it sees the right side only through its keys, so one row speaks for all that have them */

    /* A range on the right that depends on the left. The right side walks the hull of all those ranges. */
    bool is_widened;
    TvInt start, stop, total;
} Step;

typedef struct {
    uint64_t hash;
    size_t first; /* in `values`, of its variables and then its keys */
} Row;

typedef struct {
    TvEvaluator *evaluator;
    TvArena *arena;
    Step steps[MAX_STEPS];
    size_t step_count, generator_count;
    Variables all, sides[2];
    TV_LIST(Row) rows[2];
    TV_LIST(TvInt) values;
    bool has_skipped;
    int blind_rows; /* that were skipped before any element was read */
} Join;

static Variables variables_of(const TvExpr *expr) {
    if (!expr)
        return 0;
    Variables used = expr->kind == TV_EXPR_VARIABLE ? 1U << expr->variable : variables_of(expr->item);
    TV_EACH (operand, expr->operands)
        used |= variables_of(*operand);
    TV_EACH (generator, expr->generators)
        used |= variables_of(generator->start) | variables_of(generator->stop) |
                variables_of(generator->step) | variables_of(generator->condition);
    return expr->generators.count > 0 ? used & ((1U << expr->generators.items[0].variable) - 1) : used;
}

static bool add_step(Join *join, Step step) {
    if (join->step_count == MAX_STEPS)
        return false;
    join->steps[join->step_count++] = step;
    return true;
}

static bool add_failure(Join *join, const TvExpr *all, size_t level);

/* Whether that branch of an `if` never has this truth. `a and b` of integers arrives as `b if a else a`. */
static bool branch_lacks(const TvExpr *choice, size_t branch, bool truth) {
    const TvExpr *value = choice->operands.items[branch];
    if (value == choice->operands.items[0])
        return truth != (branch == 1);
    return value->kind == TV_EXPR_NUMBER && (value->number != 0) != truth;
}

/* In the order in which Python evaluates them. */
static bool add_conditions(Join *join, const TvExpr *expr, bool truth, bool is_last) {
    const TvExpr *const *operands = expr->operands.items;
    if (expr->kind == TV_EXPR_NOT)
        return add_conditions(join, operands[0], !truth, is_last);
    if (expr->kind == (truth ? TV_EXPR_AND : TV_EXPR_OR))
        return add_conditions(join, operands[0], truth, false) &&
               add_conditions(join, operands[1], truth, is_last);
    for (size_t branch = 1; expr->kind == TV_EXPR_IF && branch <= 2; branch++)
        if (branch_lacks(expr, 3 - branch, truth))
            return add_conditions(join, operands[0], branch == 1, false) &&
                   add_conditions(join, operands[branch], truth, is_last);
    if (expr->kind == TV_EXPR_ALL && !truth && is_last)
        return add_failure(join, expr, 0);
    return add_step(join, (Step){.condition = expr, .truth = truth, .uses = variables_of(expr)});
}

static bool add_failure(Join *join, const TvExpr *all, size_t level) {
    for (; level < all->generators.count; level++) {
        const TvGenerator *generator = &all->generators.items[level];
        Variables uses =
            variables_of(generator->start) | variables_of(generator->stop) | variables_of(generator->step);
        join->all |= 1U << generator->variable;
        if (++join->generator_count > MAX_GENERATORS ||
            !add_step(join, (Step){.generator = generator, .uses = uses}) ||
            (generator->condition && !add_conditions(join, generator->condition, true, false)))
            return false;
    }
    return add_conditions(join, all->operands.items[0], false, true);
}

/* What uses neither side counts as the left's. */
static bool is_of_side(const Join *join, Variables uses, int side) {
    return !(uses & join->sides[!side]) && (side == LEFT || (uses & join->sides[RIGHT]));
}

static bool is_mixed(const Join *join, Variables uses) {
    return (uses & join->sides[LEFT]) && (uses & join->sides[RIGHT]);
}

/* Whether only its parts that are of one side can raise an exception. */
static bool mixes_safely(const Join *join, const TvExpr *expr) {
    if (!is_mixed(join, variables_of(expr)))
        return true;
    if (expr->kind < TV_EXPR_NEGATE || expr->kind > TV_EXPR_IF ||
        (expr->kind >= TV_EXPR_DIVIDE && expr->kind <= TV_EXPR_CDIV))
        return false;
    TV_EACH (operand, expr->operands)
        if (!mixes_safely(join, *operand))
            return false;
    return true;
}

static bool find_keys(const Join *join, Step *step) {
    step->keys[LEFT] = step->keys[RIGHT] = NULL;
    if (step->condition->kind != (step->truth ? TV_EXPR_EQUAL : TV_EXPR_NOT_EQUAL) ||
        !is_mixed(join, step->uses))
        return false;
    const TvExpr *const *operands = step->condition->operands.items;
    for (int left = 0; left < 2; left++)
        if (is_of_side(join, variables_of(operands[left]), LEFT) &&
            is_of_side(join, variables_of(operands[!left]), RIGHT)) {
            step->keys[LEFT] = operands[left];
            step->keys[RIGHT] = operands[!left];
        }
    return step->keys[LEFT] != NULL;
}

static int side_of(const Join *join, const TvGenerator *generator) {
    return join->sides[RIGHT] >> generator->variable & 1 ? RIGHT : LEFT;
}

static bool fits_range(const Join *join, Step *step) {
    const TvExpr *stride = step->generator->step;
    int side = side_of(join, step->generator);
    step->is_widened = (step->uses & join->sides[!side]) != 0;
    return !step->is_widened || (side == RIGHT && !is_mixed(join, step->uses) &&
                                 stride->kind == TV_EXPR_NUMBER && stride->number == 1);
}

static bool split(Join *join, Variables right) {
    join->sides[LEFT] = join->all & ~right;
    join->sides[RIGHT] = right;
    bool has_key = false;
    for (Step *step = join->steps; step < join->steps + join->step_count; step++) {
        if (!(step->generator ? fits_range(join, step) : mixes_safely(join, step->condition)))
            return false;
        has_key |= step->condition && find_keys(join, step);
    }
    return has_key;
}

/* The first variable is the left's. */
static bool find_split(Join *join) {
    Variables others = join->all & (join->all - 1);
    for (Variables right = others; right; right = (right - 1) & others)
        if (split(join, right))
            return true;
    return false;
}

static bool is_same(const TvExpr *a, const TvExpr *b) {
    if (!a || !b)
        return a == b;
    bool same = a->kind == b->kind && a->number == b->number && a->variable == b->variable &&
                a->param == b->param && a->axis == b->axis && a->is_from_end == b->is_from_end &&
                a->operands.count == b->operands.count && a->generators.count == 0 &&
                is_same(a->item, b->item);
    for (size_t i = 0; same && i < a->operands.count; i++)
        same = is_same(a->operands.items[i], b->operands.items[i]);
    return same;
}

static bool follows_from_keys(const Join *join, const TvExpr *expr) {
    if (!(variables_of(expr) & join->sides[RIGHT]))
        return true;
    for (const Step *step = join->steps; step < join->steps + join->step_count; step++)
        if (is_same(expr, step->keys[RIGHT]))
            return true;
    bool follows = expr->kind >= TV_EXPR_NEGATE && expr->kind <= TV_EXPR_IF;
    TV_EACH (operand, expr->operands)
        follows = follows && follows_from_keys(join, *operand);
    return follows;
}

/* A reduction inside it may reuse the place of one of our later variables. */
static TvEvaluation evaluate(const Join *join, const TvExpr *expr) {
    TvInt kept[TV_MAX_VARIABLES];
    memcpy(kept, join->evaluator->variables, sizeof kept);
    TvEvaluation result = tv_evaluate_in(join->evaluator, expr);
    memcpy(join->evaluator->variables, kept, sizeof kept);
    return result;
}

static bool find_value(const Join *join, const TvExpr *expr, TvInt *value) {
    TvEvaluation result = evaluate(join, expr);
    *value = result.value;
    return result.status == TV_EVALUATED;
}

/* Where an array is given in part, the rows that can be told are still matched. */
static bool skips_row(Join *join, TvEvaluation result) {
    enum { MAX_BLIND_ROWS = 1 << 14 };
    join->has_skipped = true;
    return result.status == TV_NOT_GIVEN &&
           (join->evaluator->has_read || ++join->blind_rows < MAX_BLIND_ROWS);
}

static bool own_parts_have_values(const Join *join, const TvExpr *expr, int side) {
    Variables uses = variables_of(expr);
    TvInt ignored = 0;
    if (!is_mixed(join, uses))
        return !is_of_side(join, uses, side) || find_value(join, expr, &ignored);
    TV_EACH (operand, expr->operands)
        if (!own_parts_have_values(join, *operand, side))
            return false;
    return true;
}

static bool find_bounds(const Join *join, const TvGenerator *generator, TvInt *start, TvInt *stop) {
    return find_value(join, generator->start, start) && find_value(join, generator->stop, stop);
}

static bool widen(const Join *join, Step *step) {
    TvInt start = 0, stop = 0;
    if (!find_bounds(join, step->generator, &start, &stop))
        return false;
    if (start < stop) {
        step->start = step->total ? tv_min(step->start, start) : start;
        step->stop = step->total ? tv_max(step->stop, stop) : stop;
        step->total = tv_min(step->total + tv_min(stop - start, INT64_MAX), INT64_MAX);
    }
    return true;
}

static bool walk(Join *join, int side, size_t at, uint64_t hash);

static bool walk_range(Join *join, int side, size_t at, uint64_t hash) {
    const Step *step = &join->steps[at];
    TvInt start = step->start, stop = step->stop, stride = 1;
    if (step->is_widened ? stop - start > step->total
                         : !find_bounds(join, step->generator, &start, &stop) ||
                               !find_value(join, step->generator->step, &stride) || stride == 0)
        return false;
    for (TvInt i = start; stride > 0 ? i < stop : i > stop; i += stride) {
        join->evaluator->variables[step->generator->variable] = i;
        if (++join->evaluator->work > join->evaluator->max_work || !walk(join, side, at + 1, hash))
            return false;
    }
    return true;
}

/* Adds a row for each way in which one side can take its steps. False where something has no value. */
static bool walk(Join *join, int side, size_t at, uint64_t hash) {
    enum { ROW_WORK = 16 };
    if (at == join->step_count) {
        TV_PUSH(join->arena, join->rows[side], (Row){hash, join->values.count});
        for (Variables rest = join->sides[side]; rest; rest &= rest - 1)
            TV_PUSH(join->arena, join->values, join->evaluator->variables[__builtin_ctz(rest)]);
        for (const Step *step = join->steps; side == RIGHT && step < join->steps + join->step_count; step++)
            if (step->keys[RIGHT])
                TV_PUSH(join->arena, join->values, step->key);
        join->evaluator->work += ROW_WORK;
        return true;
    }
    Step *step = &join->steps[at];
    if (step->generator && side_of(join, step->generator) == side)
        return walk_range(join, side, at, hash);
    if (step->generator)
        return (!step->is_widened || widen(join, step)) && walk(join, side, at + 1, hash);
    if (!step->keys[side] && !is_of_side(join, step->uses, side))
        return own_parts_have_values(join, step->condition, side) && walk(join, side, at + 1, hash);
    TvEvaluation result = evaluate(join, step->keys[side] ? step->keys[side] : step->condition);
    if (result.status != TV_EVALUATED)
        return skips_row(join, result);
    if (!step->keys[side])
        return (result.value != 0) != step->truth || walk(join, side, at + 1, hash);
    step->key = result.value;
    return walk(join, side, at + 1,
                ((hash ^ hash >> 29) + (uint64_t)step->key) * UINT64_C(0x9E3779B97F4A7C15));
}

static void bind_row(const Join *join, int side, const Row *row) {
    const TvInt *value = &join->values.items[row->first];
    for (Variables rest = join->sides[side]; rest; rest &= rest - 1)
        join->evaluator->variables[__builtin_ctz(rest)] = *value++;
}

/* Takes those of the steps that neither side could take alone that are keyed, or those that are not. */
static TvPairsOutcome judge_pair(const Join *join, bool keyed) {
    for (const Step *step = join->steps; step < join->steps + join->step_count; step++) {
        TvInt value = 0, start = 0, stop = 0;
        if (step->is_keyed != keyed)
            continue;
        if (step->is_widened) {
            value = join->evaluator->variables[step->generator->variable];
            if (!find_bounds(join, step->generator, &start, &stop))
                return TV_PAIRS_UNDECIDED;
            if (value < start || value >= stop)
                return TV_PAIRS_HOLD;
        } else if (step->condition && is_mixed(join, step->uses)) {
            if (!find_value(join, step->condition, &value))
                return TV_PAIRS_UNDECIDED;
            if ((value != 0) != step->truth)
                return TV_PAIRS_HOLD;
        }
    }
    return TV_PAIRS_FAIL;
}

static int compare_rows(const void *a, const void *b) {
    const Row *left = a, *right = b;
    if (left->hash != right->hash)
        return left->hash < right->hash ? -1 : 1;
    return (left->first > right->first) - (left->first < right->first);
}

static size_t first_match(const Row *rows, size_t count, uint64_t hash) {
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (rows[middle].hash < hash)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* For the sorted rows of the right side. */
static bool hashes_tell_keys(const Join *join) {
    const Row *rows = join->rows[RIGHT].items;
    const TvInt *keys = join->values.items + __builtin_popcount(join->sides[RIGHT]);
    size_t bytes = 0;
    for (const Step *step = join->steps; step < join->steps + join->step_count; step++)
        bytes += step->keys[RIGHT] ? sizeof *keys : 0;
    for (size_t i = 1; i < join->rows[RIGHT].count; i++)
        if (rows[i].hash == rows[i - 1].hash &&
            memcmp(keys + rows[i].first, keys + rows[i - 1].first, bytes) != 0)
            return false;
    return true;
}

static TvPairsOutcome judge_row(const Join *join, const Row *left) {
    const Row *rows = join->rows[RIGHT].items, *end = rows + join->rows[RIGHT].count;
    const Row *right = rows + first_match(rows, join->rows[RIGHT].count, left->hash);
    if (right == end || right->hash != left->hash)
        return TV_PAIRS_HOLD;
    bind_row(join, LEFT, left);
    bind_row(join, RIGHT, right);
    TvPairsOutcome outcome = judge_pair(join, true);
    if (outcome != TV_PAIRS_FAIL)
        return outcome;
    for (outcome = TV_PAIRS_HOLD; outcome == TV_PAIRS_HOLD && right < end && right->hash == left->hash;
         right++) {
        bind_row(join, RIGHT, right);
        outcome = ++join->evaluator->work > join->evaluator->max_work ? TV_PAIRS_UNDECIDED
                                                                      : judge_pair(join, false);
    }
    return outcome;
}

static TvPairsOutcome match(const Join *join) {
    if (join->rows[RIGHT].count == 0)
        return TV_PAIRS_HOLD;
    qsort(join->rows[RIGHT].items, join->rows[RIGHT].count, sizeof(Row), compare_rows);
    TvPairsOutcome outcome = hashes_tell_keys(join) ? TV_PAIRS_HOLD : TV_PAIRS_UNDECIDED;
    for (size_t i = 0; outcome == TV_PAIRS_HOLD && i < join->rows[LEFT].count; i++)
        outcome = judge_row(join, &join->rows[LEFT].items[i]);
    return outcome;
}

TvPairsOutcome tv_judge_pairs(TvEvaluator *evaluator, const TvExpr *all, size_t level) {
    Join join = {.evaluator = evaluator};
    if (!add_failure(&join, all, level) || !find_split(&join))
        return TV_PAIRS_UNDECIDED;
    for (Step *step = join.steps; step < join.steps + join.step_count; step++)
        step->is_keyed = step->condition && follows_from_keys(&join, step->condition);
    join.arena = tv_arena_new();
    TvPairsOutcome outcome =
        walk(&join, LEFT, 0, 0) && walk(&join, RIGHT, 0, 0) ? match(&join) : TV_PAIRS_UNDECIDED;
    tv_arena_free(join.arena);
    return outcome == TV_PAIRS_HOLD && join.has_skipped ? TV_PAIRS_HOLD_WHERE_GIVEN : outcome;
}
