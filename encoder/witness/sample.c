#include "encoder/witness/sample.h"

#include <string.h>

#include "encoder/search/budgets.h"
#include "encoder/witness/launch.h"

enum { ROOMY = 4096 };

typedef struct {
    TvTerm variable;
    bool is_size;
    bool is_flat_size; /* of a 1-D array, which a kernel may index in any way */
    TvInt multiple, value;
    bool is_count; /* of a list's arrays, so it stays small */
} Choice;

typedef struct {
    TvEncoding *encoding;
    TV_LIST(Choice) choices;
    TV_LIST(TvInt) tile_sizes;
    TvTerms facts; /* about sizes; those that a draw last broke come first */
    uint64_t random;
    TvCandidateTest test;
    void *state;
} Sampler;

static TvInt random_below(Sampler *sampler, TvInt bound) {
    sampler->random = sampler->random * 6364136223846793005U + 1442695040888963407U;
    return (TvInt)(sampler->random >> 33) % bound;
}

static TvInt multiple_of(const TvEncoding *encoding, TvTerm variable) {
    TvInt multiple = 1;
    TV_EACH (fact, encoding->launch_facts) {
        TvTerm term = (*fact)->kind == TV_TERM_ZERO ? (*fact)->arguments[0] : variable;
        if (term->kind == TV_TERM_MODULO && term->arguments[0] == variable &&
            tv_is_number(term->arguments[1]))
            multiple = tv_max(multiple, term->arguments[1]->constant);
    }
    return multiple;
}

static void add_choices(Sampler *sampler, TvTerms terms, bool are_sizes) {
    TV_EACH (term, terms) {
        TvTerms variables = *term ? tv_variables_in(*term, TV_ROLE_LAUNCH) : (TvTerms){0};
        TV_EACH (variable, variables) {
            bool is_new = true;
            TV_EACH (choice, sampler->choices)
                is_new = is_new && choice->variable != *variable;
            if (is_new)
                TV_PUSH(sampler->encoding->arena, sampler->choices,
                        (Choice){*variable, are_sizes, are_sizes && terms.count == 1,
                                 multiple_of(sampler->encoding, *variable), .value = 0});
        }
    }
}

static void list_choices(Sampler *sampler) {
    TvEncoding *encoding = sampler->encoding;
    for (size_t i = 0; i < encoding->problem->params.count; i++) {
        const TvParameter *parameter = &encoding->parameters[i];
        TV_EACH (array, parameter->arrays)
            add_choices(sampler, array->shape, true);
        add_choices(sampler, TV_TERMS(parameter->value), false);
        add_choices(sampler, TV_TERMS(parameter->elements), true);
        if (parameter->length && tv_is_variable(parameter->length))
            TV_PUSH(encoding->arena, sampler->choices,
                    (Choice){parameter->length, .is_count = true, .multiple = 1});
    }
    add_choices(sampler, encoding->grid, false);
    TV_PUSH(encoding->arena, sampler->tile_sizes, 1);
    TV_EACH (access, encoding->accesses)
        TV_EACH (lane, (*access)->lane)
            TV_PUSH(encoding->arena, sampler->tile_sizes, (*lane)->range.high + 1);
}

static TvInt fitted(const Choice *choice, TvInt value) {
    TvRange range = choice->variable->range;
    value = tv_ceil_divide(tv_max(range.low, tv_min(value, range.high)), choice->multiple) * choice->multiple;
    return value > range.high ? value - choice->multiple : value;
}

/* A small number, a few tiles and a bit, an earlier choice, or for a size plenty. */
static void draw(Sampler *sampler, TvInt scale) {
    TV_EACH (choice, sampler->choices) {
        TvInt value = 1 + random_below(sampler, scale), kind = random_below(sampler, 4);
        TvInt tile = sampler->tile_sizes.items[random_below(sampler, (TvInt)sampler->tile_sizes.count)];
        if (choice->is_count || tv_terms_contain(sampler->encoding->grid, choice->variable))
            kind = 0;
        if (kind == 1 || (kind == 2 && choice->is_size))
            value = value * tile - random_below(sampler, tile);
        if (kind == 3 && choice != sampler->choices.items)
            value = sampler->choices.items[random_below(sampler, choice - sampler->choices.items)].value;
        choice->value = fitted(choice, choice->is_flat_size && random_below(sampler, 2) ? ROOMY : value);
    }
}

/* Row-major, as far as the strides are still free. */
static void choose_strides(Sampler *sampler, TvValuation *valuation, const TvArray *array) {
    TvInt inner = 1;
    for (size_t axis = array->shape.count; axis-- > 0;) {
        TvTerm stride = array->stride.items[axis];
        if (tv_is_variable(stride) && !tv_lookup(&valuation->chosen, stride))
            tv_choose_value(
                valuation, stride,
                fitted(&(Choice){stride, .multiple = multiple_of(sampler->encoding, stride)}, inner));
        inner = tv_max(inner, tv_saturating_product(tv_value_of(valuation, stride),
                                                    tv_value_of(valuation, array->shape.items[axis])));
    }
}

/* NULL where the choices break a fact about sizes, or make too large a grid. */
static TvValuation *valuation_of(Sampler *sampler) {
    TvEncoding *encoding = sampler->encoding;
    TvValuation *valuation = tv_valuation_new(encoding->logic);
    TV_EACH (choice, sampler->choices)
        tv_choose_value(valuation, choice->variable, choice->value);
    for (size_t i = 0; i < encoding->problem->params.count; i++)
        TV_EACH (array, encoding->parameters[i].arrays)
            choose_strides(sampler, valuation, array);
    TvInt blocks = 1;
    TV_EACH (size, encoding->grid)
        blocks = tv_saturating_product(blocks, tv_value_of(valuation, *size));
    if (blocks > TV_SAMPLE_MAX_BLOCKS)
        return NULL;
    TV_EACH (fact, sampler->facts)
        if (!tv_value_of(valuation, *fact)) {
            TvTerm broken = *fact;
            memmove(sampler->facts.items + 1, sampler->facts.items,
                    (size_t)(fact - sampler->facts.items) * sizeof broken);
            sampler->facts.items[0] = broken;
            return NULL;
        }
    return valuation;
}

static bool is_accepted(Sampler *sampler, TvValuation *valuation) {
    TvLaunch launch;
    return valuation && tv_launch_from_model(sampler->encoding, valuation, NULL, 0, &launch) &&
           sampler->test(sampler->state, &launch, valuation);
}

static void shrink(Sampler *sampler) {
    int tests = 0;
    TV_EACH (choice, sampler->choices)
        for (TvInt low = 1, high = choice->value; low < high && tests++ < TV_SAMPLE_SHRINK_TESTS;) {
            TvInt goal = low == 1 ? 1 : tv_min((low + high) / 2, 8 * low);
            choice->value = fitted(choice, goal);
            if (choice->value < high && is_accepted(sampler, valuation_of(sampler)))
                high = choice->value;
            else
                low = goal + 1;
            choice->value = high;
        }
}

bool tv_try_samples(TvEncoding *encoding, int count, TvCandidateTest test, void *state) {
    Sampler sampler = {.encoding = encoding, .random = 1, .test = test, .state = state};
    list_choices(&sampler);
    TV_EACH (fact, encoding->launch_facts)
        if ((*fact)->roles == TV_ROLE_LAUNCH)
            tv_push(&sampler.facts, *fact);
    count = sampler.choices.count ? count : 1;
    for (int tested = 0, draws = 0; tested < count && draws < count * TV_SAMPLE_DRAWS; draws++) {
        draw(&sampler, 3 + tested / 4);
        TvValuation *valuation = valuation_of(&sampler);
        tested += valuation != NULL;
        if (is_accepted(&sampler, valuation)) {
            shrink(&sampler);
            return true;
        }
    }
    return false;
}
