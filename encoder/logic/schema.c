#include "encoder/logic/schema.h"

enum { MAX_INSTANCES = 200, MAX_VARIABLES = 48 };

static const TvSchema *new_schema(TvTerms variables, TvTerms triggers, TvTerm body) {
    TvLogic *logic = body->logic;
    TvSchema *schema = TV_NEW(logic->arena, TvSchema);
    TvSubstitution renaming = tv_substitution(logic);
    TV_EACH (variable, variables) {
        if (tv_is_number(*variable))
            continue;
        TvTerm bound = tv_variable(logic, TV_ROLE_BOUND, (*variable)->range, (*variable)->unknown->name);
        tv_bind(&renaming, *variable, bound);
        TV_PUSH(logic->arena, schema->variables, bound);
    }
    schema->body = tv_substitute(&renaming, body);
    TvTerms candidates =
        triggers.count ? tv_substitute_all(&renaming, triggers) : tv_unknowns_in(schema->body, ~0U);
    TV_EACH (candidate, candidates)
        if ((*candidate)->kind == TV_TERM_UNKNOWN && (*candidate)->count)
            TV_PUSH(logic->arena, schema->triggers, *candidate);
    return schema;
}

void tv_add_schema(TvTerms variables, TvTerms triggers, TvTerm body) {
    if (!tv_is_true(body))
        TV_PUSH(body->logic->arena, body->logic->schemas, new_schema(variables, triggers, body));
}

static TvTerm instantiate(const TvSchema *schema, TvTerms values) {
    TvLogic *logic = schema->body->logic;
    TvSubstitution substitution = tv_substitution(logic);
    tv_bind_all(&substitution, schema->variables, values);
    TvTerm in_range = logic->truth;
    for (size_t i = 0; i < values.count; i++)
        in_range = tv_and(in_range, tv_in_range(values.items[i], schema->variables.items[i]->range));
    return tv_implies(in_range, tv_substitute(&substitution, schema->body));
}

/* Any values give a true instance, so matching is only a guess at useful ones. */
typedef struct {
    TvTerm values[MAX_VARIABLES];
} Match;

typedef struct {
    const TvSchema *schema;
    TvTerms applications;
    TvTerms *instances;
    TvMap tried;
    size_t attempts;
} Matcher;

/* Solves pattern == value for the pattern's one free variable. */
static void match_argument(const TvSchema *schema, Match *match, TvTerm pattern, TvTerm value) {
    size_t free_count = 0, position = 0;
    TvTerm rest = pattern;
    for (size_t i = 0; i < schema->variables.count; i++) {
        TvInt coefficient = tv_coefficient_of(pattern, schema->variables.items[i]);
        if (!coefficient)
            continue;
        rest = tv_subtract(rest, tv_times(schema->variables.items[i], coefficient));
        if (match->values[i]) {
            rest = tv_add(rest, tv_times(match->values[i], coefficient));
        } else {
            free_count++;
            position = i;
        }
    }
    if (free_count != 1 || (rest->roles & TV_ROLE_BOUND))
        return;
    TvTerm scale = tv_number(value->logic, tv_coefficient_of(pattern, schema->variables.items[position]));
    match->values[position] = tv_divide(tv_subtract(value, rest), scale);
}

static void extend(Matcher *matcher, const Match *match) {
    const TvSchema *schema = matcher->schema;
    size_t next = 0;
    while (next < schema->variables.count && match->values[next])
        next++;
    void **tried = tv_map_place(&matcher->tried, match->values, schema->variables.count * sizeof(TvTerm));
    if (*tried || matcher->attempts >= MAX_INSTANCES)
        return;
    *tried = matcher;
    if (next == schema->variables.count) {
        matcher->attempts++;
        TV_PUSH(matcher->tried.arena, *matcher->instances,
                instantiate(schema, (TvTerms){(TvTerm *)match->values, next, 0}));
        return;
    }
    TV_EACH (trigger, schema->triggers)
        TV_EACH (application, matcher->applications) {
            if ((*application)->unknown != (*trigger)->unknown)
                continue;
            Match extended = *match;
            for (size_t i = 0; i < (*trigger)->count; i++)
                match_argument(schema, &extended, (*trigger)->arguments[i], (*application)->arguments[i]);
            if (extended.values[next])
                extend(matcher, &extended);
        }
}

void tv_suggest_instances(const TvSchema *schema, TvTerms applications, TvTerms *instances) {
    Matcher matcher = {schema, applications, instances, {.arena = schema->body->logic->arena}, 0};
    if (schema->variables.count <= MAX_VARIABLES && applications.count)
        extend(&matcher, &(Match){0});
}

const TvSchema *tv_substitute_in_schema(TvSubstitution *substitution, const TvSchema *schema) {
    TvSchema *image = tv_duplicate(substitution->images.arena, schema, 1, sizeof *schema);
    image->body = tv_substitute(substitution, schema->body);
    image->triggers = tv_substitute_all(substitution, schema->triggers);
    return image;
}
