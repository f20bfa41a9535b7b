/* Every limit on effort. None is a time, so a verdict is the same on every run, and none can make a proof
 * wrong. */
#ifndef TV_ENCODER_SEARCH_BUDGETS_H
#define TV_ENCODER_SEARCH_BUDGETS_H

/* In Z3's units of work. The costs stand for what Z3 does not count: a model, our reading of it, our own
 * steps. */
enum {
    TV_COST_OF_CHECK = 500,
    TV_COST_OF_ASSERTION = 40,
    TV_COST_OF_STEP = 2,
    TV_BUDGET_PER_CHECK = 150000,
    TV_BUDGET_BITS = 1000000,
};

#endif
