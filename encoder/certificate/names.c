#include "encoder/certificate/names.h"

#include <string.h>

#include "encoder/check/context.h"

typedef struct {
    int value;
    const char *word;
} NamedValue;

static const NamedValue HINTS[] = {
    {TV_HINT_STEP, "step"},
    {TV_HINT_REWRITES, "rewrites"},
    {TV_HINT_QUICK_REWRITES, "quick-rewrites"},
    {TV_HINT_FACTS, "facts"},
    {TV_HINT_CONSEQUENCES, "consequences"},
    {TV_HINT_BOUND, "upper-bound"},
    {TV_HINT_ENTAILMENT, "entailment"},
    {TV_HINT_REGULAR_INDEX, "regular-index"},
    {TV_HINT_INSIDE, "inside"},
    {TV_HINT_MULTIPLE, "multiple"},
    {TV_HINT_REFUTATION, "refutation"},
    {TV_HINT_BRIEF_REFUTATION, "brief-refutation"},
    {TV_HINT_RANGE, "range"},
    {TV_HINT_INVARIANT, "invariant"},
    {TV_HINT_ANNOTATIONS, "annotations"},
    {TV_HINT_COORDINATES, "coordinates"},
    {TV_HINT_FAMILY, "family"},
    {TV_HINT_RULES, "rules"},
    {TV_HINT_NESTED_RULES, "nested-rules"},
    {TV_HINT_READS, "reads"},
    {TV_HINT_UPDATES, "updates"},
    {TV_HINT_TAKER, "taker"},
    {TV_HINT_TICKET, "ticket"},
    {TV_HINT_LATER_WRITES, "later-writes"},
    {TV_HINT_VALUES, "values"},
    {TV_HINT_ARRIVALS, "arrivals"},
    {TV_HINT_LEMMAS, "lemmas"},
};
_Static_assert(TV_COUNT_OF(HINTS) == TV_HINT_KIND_COUNT, "every kind of hint needs a word");

static const NamedValue RULES[] = {
    {TV_BY_COMBINATION, "combination"},
    {TV_BY_EQUATIONS, "equations"},
    {TV_BY_BOUND, "bound"},
    {TV_BY_SQUEEZE, "squeeze"},
    {TV_BY_STRICTNESS, "strictness"},
    {TV_BY_WEAKENING, "weakening"},
    {TV_BY_RESOLUTION, "resolution"},
    {TV_BY_DEFINITION, "definition"},
    {TV_BY_QUOTIENT, "quotient"},
    {TV_BY_REMAINDER, "remainder"},
    {TV_BY_COLLAPSE, "collapse"},
    {TV_BY_MINIMUM, "minimum"},
    {TV_BY_BRANCHES, "branches"},
    {TV_BY_REWRITING, "rewriting"},
    {TV_BY_UNREWRITING, "unrewriting"},
    {TV_BY_INSTANCE, "instance"},
    {TV_BY_IMPLICATION, "implication"},
    {TV_BY_CONTRADICTION, "contradiction"},
    {TV_BY_SOLVER, "solver"},
    {TV_BY_BITS, "bits"},
};
_Static_assert(TV_COUNT_OF(RULES) == TV_INFERENCE_COUNT, "every rule needs a word");

static const NamedValue TERMS[] = {
    {TV_TERM_SUM, "sum"},          {TV_TERM_PRODUCT, "product"}, {TV_TERM_SYMBOL, "apply"},
    {TV_TERM_DIVIDE, "div"},       {TV_TERM_MODULO, "mod"},      {TV_TERM_MINIMUM, "min"},
    {TV_TERM_CHOICE, "choice"},    {TV_TERM_WRAP, "wrap"},       {TV_TERM_BIT_AND, "bit-and"},
    {TV_TERM_NOT_NEGATIVE, ">=0"}, {TV_TERM_ZERO, "==0"},        {TV_TERM_NOT_ZERO, "!=0"},
    {TV_TERM_AND, "and"},          {TV_TERM_OR, "or"},
};
_Static_assert(TV_COUNT_OF(TERMS) == TV_TERM_OR + 1, "every kind of term needs a word");

static const NamedValue ROLES[] = {
    {TV_ROLE_LAUNCH, "launch"},         {TV_ROLE_ORIGIN, "origin"},
    {TV_ROLE_CONTENTS, "contents"},     {TV_ROLE_BLOCK, "block"},
    {TV_ROLE_ITERATION, "iteration"},   {TV_ROLE_LANE, "lane"},
    {TV_ROLE_BOUND, "bound"},           {TV_ROLE_READ, "read"},
    {TV_ROLE_CARRIED, "carried"},       {TV_ROLE_AUXILIARY, "auxiliary"},
    {TV_ROLE_UNMODELLED, "unmodelled"},
};
_Static_assert(1 << (TV_COUNT_OF(ROLES) - 1) == TV_ROLE_UNMODELLED, "every role needs a word");

static const NamedValue PREMISES[] = {
    {TV_PREMISE_GRID, "grid"},
    {TV_PREMISE_CLAUSE, "clause"},
    {TV_PREMISE_UNUSED_AXIS, "unused-axis"},
    {TV_PREMISE_GRID_LANES, "grid-lanes"},
    {TV_PREMISE_SEPARATION, "separation"},
    {TV_PREMISE_SPAN, "span"},
    {TV_PREMISE_SIGNS, "signs"},
    {TV_PREMISE_GAPS, "gaps"},
    {TV_PREMISE_PARAMETERS, "parameters"},
    {TV_PREMISE_RECORDED_LAUNCH, "recorded-launch"},
    {TV_PREMISE_RECORDED_CONTENTS, "recorded-contents"},
    {TV_PREMISE_ANNOTATION, "annotation"},
    {TV_PREMISE_ALIGNED_ATOMICS, "aligned-atomics"},
};
_Static_assert(TV_COUNT_OF(PREMISES) == TV_PREMISE_REPORTED, "every kind of premise needs a word");

static const NamedValue QUANTITIES[] = {
    {TV_EXPR_GRID, "grid"}, {TV_EXPR_SCALAR, "scalar"}, {TV_EXPR_SHAPE, "shape"}};

static const NamedValue PAIRS[] = {
    {TV_BETWEEN_BLOCKS, "between-blocks"}, {TV_WITHIN_BLOCK, "within-block"}, {TV_WITHIN_OP, "within-op"}};
_Static_assert(TV_COUNT_OF(PAIRS) == TV_RACE_KIND_COUNT, "every kind of race needs a word");

static const struct {
    const NamedValue *items;
    size_t count;
} WORD_LISTS[] = {
    [TV_WORDS_HINT] = {HINTS, TV_COUNT_OF(HINTS)},
    [TV_WORDS_RULE] = {RULES, TV_COUNT_OF(RULES)},
    [TV_WORDS_TERM] = {TERMS, TV_COUNT_OF(TERMS)},
    [TV_WORDS_ROLE] = {ROLES, TV_COUNT_OF(ROLES)},
    [TV_WORDS_PREMISE] = {PREMISES, TV_COUNT_OF(PREMISES)},
    [TV_WORDS_QUANTITY] = {QUANTITIES, TV_COUNT_OF(QUANTITIES)},
    [TV_WORDS_PAIR] = {PAIRS, TV_COUNT_OF(PAIRS)},
};

const char *tv_word_for(TvWordList list, int value) {
    TV_EACH (named, WORD_LISTS[list])
        if (named->value == value)
            return named->word;
    return "?";
}

bool tv_value_of_word(TvWordList list, const char *word, int *value) {
    TV_EACH (named, WORD_LISTS[list])
        if (strcmp(named->word, word) == 0) {
            *value = named->value;
            return true;
        }
    return false;
}
