/* model/tileir.cat by brute force: every choice of reads-from, and then of coherence order. An update is one
 * event here, since nothing can come between its read and its write in happens-before. */
#include "tests/litmus/program.h"

enum { INITIAL = -1 };

/* Row a has a bit for each b that a is related to. */
typedef unsigned Relation[TV_MAX_INSTRUCTIONS];

typedef struct {
    int count;
    const TvInstruction *code[TV_MAX_INSTRUCTIONS];
    int first[TV_MAX_INSTRUCTIONS]; /* of the same block */
    Relation tok, ms;

    /* The candidate. */
    int source[TV_MAX_INSTRUCTIONS], found[TV_MAX_INSTRUCTIONS];
    unsigned runs, reads, writes;
    Relation hb;
} Execution;

#define TV_EACH_BIT(event, set)                                                                              \
    for (int event = 0; (set) >> event; event++)                                                             \
        if (has(set, event))

static bool has(unsigned set, int event) {
    return event != INITIAL && (set >> event & 1);
}

static bool holds(const Relation relation, int a, int b) {
    return a != INITIAL && has(relation[a], b);
}

static bool holds_either_way(const Relation relation, int a, int b) {
    return holds(relation, a, b) || holds(relation, b, a);
}

static void close_transitively(Relation relation, int count) {
    for (int middle = 0; middle < count; middle++)
        for (int a = 0; a < count; a++)
            if (holds(relation, a, middle))
                relation[a] |= relation[middle];
}

static bool is_morally_strong(const Execution *x, int a, int b) {
    const TvInstruction *first = x->code[a], *second = x->code[b];
    bool are_strong = first->ordering != TV_WEAK && second->ordering != TV_WEAK;
    bool are_wide = first->scope != TV_SCOPE_BLOCK && second->scope != TV_SCOPE_BLOCK;
    return first->cell == second->cell &&
           (holds_either_way(x->tok, a, b) || (are_strong && (are_wide || x->first[a] == x->first[b])));
}

static Execution events_of(const TvLitmus *program) {
    Execution x = {0};
    for (const TvLitmusBlock *block = program->blocks; block < program->blocks + program->count; block++)
        for (int position = 0, first = x.count; position < block->length; position++, x.count++) {
            x.code[x.count] = &block->code[position];
            x.first[x.count] = first;
            unsigned history = tv_token_history(block, position) << first;
            TV_EACH_BIT (earlier, history)
                x.tok[earlier] |= 1U << x.count;
        }
    for (int a = 0; a < x.count; a++)
        for (int b = 0; b < x.count; b++)
            x.ms[a] |= (unsigned)is_morally_strong(&x, a, b) << b;
    return x;
}

/* False where updates read from each other in a circle, which coherence forbids. */
static bool find_values(Execution *x) {
    for (int event = 0; event < x->count; event++) {
        int steps = 0;
        bool is_summing = true;
        x->found[event] = 0;
        for (int write = x->source[event]; write != INITIAL; write = x->source[write]) {
            if (++steps > x->count)
                return false;
            x->found[event] += is_summing ? x->code[write]->operand : 0;
            is_summing = is_summing && x->code[write]->action == TV_ADD;
        }
    }
    return true;
}

static bool passes_guard(const Execution *x, int event) {
    const TvInstruction *instruction = x->code[event];
    int tested = x->first[event] + instruction->tested;
    return instruction->test == TV_ALWAYS ||
           (has(x->runs, tested) &&
            (x->found[tested] == instruction->against) == (instruction->test == TV_IF_EQUAL));
}

/* A spin is its last pass: one that finds another value stands for a block that has got no further. False
 * unless every read that runs has a source that writes. */
static bool find_events(Execution *x) {
    x->runs = x->reads = x->writes = 0;
    bool is_stalled = false;
    for (int event = 0; event < x->count; event++) {
        const TvInstruction *instruction = x->code[event];
        is_stalled = is_stalled && x->first[event] != event;
        if (is_stalled || !passes_guard(x, event))
            continue;
        bool is_expected = x->found[event] == instruction->expected;
        bool writes = instruction->action == TV_CAS ? is_expected : instruction->action != TV_LOAD;
        x->runs |= 1U << event;
        x->reads |= (unsigned)tv_action_reads(instruction->action) << event;
        x->writes |= (unsigned)writes << event;
        is_stalled = instruction->spins && !is_expected;
    }
    for (int event = 0; event < x->count; event++)
        if (x->source[event] != INITIAL && !(has(x->runs, event) && has(x->writes, x->source[event])))
            return false;
    return true;
}

static bool sees(const Execution *x, int read) {
    return holds(x->ms, x->source[read], read);
}

static bool is_ordered_as(const TvInstruction *instruction, TvOrdering ordering) {
    return instruction->ordering == ordering || instruction->ordering == TV_ACQ_REL;
}

static void find_happens_before(Execution *x) {
    for (int event = 0; event < x->count; event++)
        x->hb[event] = has(x->runs, event) ? x->tok[event] & x->runs : 0;
    TV_EACH_BIT (read, x->reads)
        for (int hop = read; is_ordered_as(x->code[read], TV_ACQUIRE) && sees(x, hop); hop = x->source[hop])
            if (is_ordered_as(x->code[x->source[hop]], TV_RELEASE) && holds(x->ms, x->source[hop], read))
                x->hb[x->source[hop]] |= 1U << read;
    close_transitively(x->hb, x->count);
}

static bool was_seen_before(const Execution *x, int write, int event) {
    TV_EACH_BIT (read, x->reads)
        if (x->source[read] == write && sees(x, read) && holds(x->hb, read, event))
            return true;
    return false;
}

static bool is_known_to(const Execution *x, int write, int event) {
    return holds(x->hb, write, event) || was_seen_before(x, write, event);
}

/* The axioms that do not speak of coherence order. */
static bool is_causal(const Execution *x) {
    TV_EACH_BIT (event, x->runs) {
        int source = x->source[event];
        bool is_visible = source == INITIAL || sees(x, event) || is_known_to(x, source, event);
        if (holds(x->hb, event, event) || holds(x->hb, event, source) || !is_visible)
            return false;
    }
    return true;
}

static bool has_race(const Execution *x) {
    TV_EACH_BIT (a, x->runs)
        TV_EACH_BIT (b, x->runs)
            if (a != b && x->code[a]->action != TV_LOAD && x->code[a]->cell == x->code[b]->cell &&
                !holds(x->ms, a, b) && !holds_either_way(x->hb, a, b))
                return true;
    return false;
}

/* Atomicity, coherence and read-coherence, for an event and another write to its cell. */
static bool is_coherent_pair(const Execution *x, const Relation coh, int event, int write) {
    bool reads = has(x->reads, event), writes = has(x->writes, event);
    bool is_from_read = reads && (x->source[event] == INITIAL || holds(coh, x->source[event], write));
    if (writes && is_from_read && holds(coh, write, event) && holds(x->ms, write, event))
        return false;
    if (holds(coh, event, write) && x->source[event] == write && sees(x, event))
        return false;
    return !((is_from_read || holds(coh, event, write)) && is_known_to(x, write, event));
}

/* Spares the search the orders that coherence, read-coherence or atomicity would refuse for this write alone.
 */
static bool may_come_next(const Execution *x, int next, unsigned left) {
    TV_EACH_BIT (other, left) {
        bool is_source = x->source[next] == other && sees(x, next);
        bool is_rival = other != next && has(x->reads, other) && holds(x->ms, next, other) &&
                        !has(left, x->source[other]) &&
                        (x->source[other] == INITIAL || holds(x->ms, x->source[other], next));
        if (holds(x->hb, other, next) || is_source || is_rival)
            return false;
    }
    return true;
}

/* Tries every order of the writes that are `left`, after those that `total` has placed. */
static bool has_coherent_order(const Execution *x, unsigned here, unsigned left, Relation total) {
    TV_EACH_BIT (next, left) {
        total[next] = left & ~(1U << next);
        if (may_come_next(x, next, left) && has_coherent_order(x, here, total[next], total))
            return true;
    }
    if (left)
        return false;
    Relation coh = {0};
    unsigned writes = here & x->writes;
    TV_EACH_BIT (a, writes)
        TV_EACH_BIT (b, total[a])
            coh[a] |= (unsigned)(holds(x->ms, a, b) || holds_either_way(x->hb, a, b)) << b;
    close_transitively(coh, x->count);
    TV_EACH_BIT (event, here)
        TV_EACH_BIT (write, writes)
            if (write != event && !is_coherent_pair(x, coh, event, write))
                return false;
    return true;
}

static bool is_coherent(const Execution *x) {
    for (int cell = 0; cell < TV_CELLS; cell++) {
        unsigned here = 0;
        TV_EACH_BIT (event, x->runs)
            here |= (unsigned)(x->code[event]->cell == cell) << event;
        if (!has_coherent_order(x, here, here & x->writes, (Relation){0}))
            return false;
    }
    return true;
}

static bool is_allowed_and_races(Execution *x) {
    if (!find_values(x) || !find_events(x))
        return false;
    find_happens_before(x);
    return is_causal(x) && has_race(x) && is_coherent(x);
}

static bool races_with_some_sources(Execution *x, int event) {
    if (event == x->count)
        return is_allowed_and_races(x);
    for (int source = INITIAL; source < x->count; source++) {
        bool fits =
            source == INITIAL ||
            (source != event && !holds(x->tok, event, source) && tv_action_reads(x->code[event]->action) &&
             x->code[source]->action != TV_LOAD && x->code[source]->cell == x->code[event]->cell);
        x->source[event] = source;
        if (fits && races_with_some_sources(x, event + 1))
            return true;
    }
    return false;
}

bool tv_some_execution_races(const TvLitmus *program) {
    Execution execution = events_of(program);
    return races_with_some_sources(&execution, 0);
}
