/* Each move takes a requirement that is broken, works back from it to the values of single symbols that would
 * mend it, and takes the best of them. A requirement gains weight whenever that brings no progress. */
#include "encoder/search/local.h"

#include "encoder/search/budgets.h"

enum { COST_OF_LITERAL = 16, LARGEST_COST = 1 << 20, TABU_MOVES = 3 };

typedef struct Node Node;
typedef TV_LIST(Node *) Nodes;

struct Node {
    TvInt value; /* of a formula: how far it is from holding */
    TvInt saved;
    TvTerm term;
    Node **parts;
    int64_t weight; /* of a requirement */
    size_t mark;
    /* Of a symbol. */
    TvInt own, multiple;
    Node *previous; /* application of the same function */
    Nodes cone;     /* all that depends on it, in order */
    int moved_at, direction;
};

typedef struct {
    Node *symbol;
    TvInt value;
} Move;

struct TvLocalSearch {
    TvArena *arena;
    TvLogic *logic;
    const TvValuation *start;
    TvMap known, last_application;
    Nodes nodes, symbols, required;
    Move moves[TV_LOCAL_MAX_CHOICES];
    size_t move_count, marks, evaluated;
    int visits_left, now;
    uint64_t random;
    bool has_overflowed, is_void;
};

TvLocalSearch *tv_local_search(TvArena *scratch, TvLogic *logic, const TvValuation *start) {
    TvLocalSearch *search = TV_NEW(scratch, TvLocalSearch);
    *search =
        (TvLocalSearch){scratch, logic, start, {.arena = scratch}, {.arena = scratch}, .now = TABU_MOVES};
    return search;
}

static size_t random_below(TvLocalSearch *search, size_t bound) {
    search->random = search->random * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(search->random >> 33) % (uint32_t)bound;
}

/* The first application with the same arguments, whose value they share. */
static Node *representative(Node *symbol) {
    Node *first = symbol;
    for (Node *other = symbol->previous; other; other = other->previous) {
        size_t same = 0;
        while (same < symbol->term->count && symbol->parts[same]->value == other->parts[same]->value)
            same++;
        first = same == symbol->term->count ? other : first;
    }
    return first;
}

static TvInt distance(TvInt gap) {
    return COST_OF_LITERAL + tv_bit_length(tv_abs(gap));
}

static TvInt checked(TvLocalSearch *search, TvInt value) {
    search->has_overflowed |= !tv_is_finite(value);
    return tv_is_finite(value) ? value : 0;
}

static TvInt evaluate(TvLocalSearch *search, Node *node) {
    TvTerm term = node->term;
    Node *const *parts = node->parts;
    TvInt total = term->kind == TV_TERM_PRODUCT ? 1
                  : term->kind == TV_TERM_OR    ? LARGEST_COST
                                                : term->constant;
    switch (term->kind) {
    case TV_TERM_SUM:
        for (size_t i = 0; i < term->count; i++)
            total = checked(search, total + checked(search, tv_saturating_product(term->coefficients[i],
                                                                                  parts[i]->value)));
        return total;
    case TV_TERM_PRODUCT:
        for (size_t i = 0; i < term->count; i++)
            total = checked(search, tv_saturating_product(total, parts[i]->value));
        return total;
    case TV_TERM_AND:
    case TV_TERM_OR:
        for (size_t i = 0; i < term->count; i++)
            total = term->kind == TV_TERM_OR ? tv_min(total, parts[i]->value) : total + parts[i]->value;
        return tv_min(total, LARGEST_COST);
    case TV_TERM_SYMBOL: return representative(node)->own;
    case TV_TERM_CHOICE: return parts[parts[0]->value ? 2 : 1]->value;
    case TV_TERM_NOT_NEGATIVE: return parts[0]->value < 0 ? distance(parts[0]->value) : 0;
    case TV_TERM_ZERO: return parts[0]->value ? distance(parts[0]->value) : 0;
    case TV_TERM_NOT_ZERO: return parts[0]->value ? 0 : distance(1);
    default: return tv_apply_operation(term, (TvInt[]){parts[0]->value, parts[term->count - 1]->value, 0});
    }
}

static TvInt within_range(TvTerm term, TvInt value) {
    return tv_max(term->range.low, tv_min(value, term->range.high));
}

/* A new application starts as an earlier one of its function, which suits most axioms. */
static void add_symbol(TvLocalSearch *search, Node *node) {
    TvTerm term = node->term;
    if (term->count) {
        void **last = tv_map_place(&search->last_application, &term->symbol->id, sizeof term->symbol->id);
        node->previous = *last;
        *last = node;
    }
    node->multiple = 1;
    node->own = node->previous ? node->previous->value : term->symbol->role == TV_ROLE_LAUNCH;
    if (search->start)
        tv_chosen_value(search->start, term, &node->own);
    node->own = within_range(term, node->own);
    TV_PUSH(search->arena, search->symbols, node);
}

static Node *node_of(TvLocalSearch *search, TvTerm term) {
    Node *node = (Node *)tv_lookup(&search->known, term);
    if (node)
        return node;
    node = TV_NEW(search->arena, Node);
    node->term = term;
    node->parts = TV_NEW_ARRAY(search->arena, Node *, term->count);
    for (size_t i = 0; i < term->count; i++)
        node->parts[i] = node_of(search, term->arguments[i]);
    if (term->kind == TV_TERM_SYMBOL)
        add_symbol(search, node);
    search->has_overflowed = false;
    node->value = evaluate(search, node);
    search->is_void |= search->has_overflowed;
    TV_PUSH(search->arena, search->nodes, node);
    tv_store(&search->known, term, node);
    return node;
}

void tv_local_require(TvLocalSearch *search, TvTerm formula) {
    if (formula->kind == TV_TERM_AND) {
        TV_EACH (part, tv_arguments(formula))
            tv_local_require(search, *part);
        return;
    }
    Node *node = node_of(search, formula);
    if (node->weight)
        return;
    node->weight = 1;
    TV_PUSH(search->arena, search->required, node);
    TvTerm zero = formula->kind == TV_TERM_ZERO ? formula->arguments[0] : formula;
    if (zero->kind == TV_TERM_MODULO && tv_is_variable(zero->arguments[0]) &&
        tv_is_number(zero->arguments[1])) {
        Node *variable = node_of(search, zero->arguments[0]);
        variable->multiple = tv_max(variable->multiple, zero->arguments[1]->constant);
    }
}

static Nodes cone_of(TvLocalSearch *search, Node *symbol) {
    if (symbol->cone.count)
        return symbol->cone;
    const size_t mark = ++search->marks;
    TV_EACH (each, search->nodes) {
        Node *node = *each;
        if (node != symbol && !symbol->cone.count)
            continue;
        bool depends = node == symbol || (node->previous && node->previous->mark == mark);
        for (size_t i = 0; i < node->term->count && !depends; i++)
            depends = node->parts[i]->mark == mark;
        if (depends) {
            node->mark = mark;
            TV_PUSH(search->arena, symbol->cone, node);
        }
    }
    return symbol->cone;
}

/* Returns the change in the weighted cost, which is infinite where a value grows too large. */
static TvInt make_move(TvLocalSearch *search, Move move, bool is_trial) {
    const Nodes cone = cone_of(search, move.symbol);
    const TvInt before = move.symbol->own;
    TvInt change = 0;
    search->evaluated += cone.count;
    move.symbol->own = move.value;
    search->has_overflowed = false;
    TV_EACH (node, cone) {
        (*node)->saved = (*node)->value;
        (*node)->value = evaluate(search, *node);
        if ((*node)->weight)
            change += (*node)->weight * (int64_t)((*node)->value - (*node)->saved);
    }
    if (is_trial) {
        move.symbol->own = before;
        TV_EACH (node, cone)
            (*node)->value = (*node)->saved;
    }
    return search->has_overflowed ? TV_INFINITY : change;
}

/* The quotient, rounded so that its product with the divisor goes at least as far in the direction. */
static TvInt divide_towards(TvInt dividend, TvInt divisor, bool rises) {
    return (rises == (divisor > 0) ? tv_ceil_divide : tv_floor_divide)(dividend, divisor);
}

static void offer(TvLocalSearch *search, Node *symbol, TvInt value) {
    const bool rises = value > symbol->own;
    value = within_range(symbol->term, value);
    value = divide_towards(value, symbol->multiple, rises) * symbol->multiple;
    if (value != within_range(symbol->term, value))
        value += rises ? -symbol->multiple : symbol->multiple;
    bool is_new = value != symbol->own && value == within_range(symbol->term, value);
    for (size_t i = 0; i < search->move_count && is_new; i++)
        is_new = search->moves[i].symbol != symbol || search->moves[i].value != value;
    if (is_new && search->move_count < TV_LOCAL_MAX_CHOICES)
        search->moves[search->move_count++] = (Move){symbol, value};
}

static bool may_visit(TvLocalSearch *search) {
    return search->visits_left-- > 0 && search->move_count < TV_LOCAL_MAX_CHOICES;
}

static void aim(TvLocalSearch *search, Node *node, TvInt target);

static void flip(TvLocalSearch *search, Node *formula) {
    const size_t count = formula->term->count;
    const bool holds = !formula->value;
    if (!count || !may_visit(search))
        return;
    if (!tv_is_literal(formula->term)) {
        for (size_t i = 0, first = random_below(search, count); i < count; i++)
            if (!formula->parts[(first + i) % count]->value == holds)
                flip(search, formula->parts[(first + i) % count]);
    } else if (formula->term->kind == TV_TERM_NOT_NEGATIVE) {
        aim(search, formula->parts[0], holds ? -1 : 0);
    } else if (formula->parts[0]->value) {
        aim(search, formula->parts[0], 0);
    } else {
        aim(search, formula->parts[0], 1);
        aim(search, formula->parts[0], -1);
    }
}

static void aim_polynomial(TvLocalSearch *search, const Node *node, TvInt target) {
    TvTerm term = node->term;
    for (size_t i = 0, first = random_below(search, term->count); i < term->count; i++) {
        const size_t at = (first + i) % term->count;
        TvInt slope = term->kind == TV_TERM_SUM ? term->coefficients[at] : 1;
        for (size_t j = 0; term->kind == TV_TERM_PRODUCT && j < term->count; j++)
            slope = j == at ? slope : tv_saturating_product(slope, node->parts[j]->value);
        const TvInt now = node->parts[at]->value;
        if (slope || !now)
            aim(search, node->parts[at],
                slope ? now + divide_towards(target - node->value, slope, target > node->value) : 1);
    }
}

static void aim_division(TvLocalSearch *search, const Node *node, TvInt target) {
    Node *dividend = node->parts[0], *divisor = node->parts[1];
    const TvInt a = dividend->value, d = divisor->value;
    const bool rises = target > node->value;
    if (d <= 0) {
        aim(search, divisor, 1);
    } else if (node->term->kind == TV_TERM_DIVIDE) {
        aim(search, dividend, tv_saturating_product(target, d) + (rises ? 0 : d - 1));
        if (a > 0 && target >= 0)
            aim(search, divisor, rises ? tv_max(a / tv_max(target, 1), 1) : a / (target + 1) + 1);
    } else {
        const TvInt nearest = a - node->value + tv_max(0, tv_min(target, d - 1));
        aim(search, dividend, nearest);
        aim(search, dividend, nearest + (rises ? -d : d));
        aim(search, divisor, target >= d || !target ? target + 1 : a + 1);
    }
}

/* Offers moves that would take the node to the target, or beyond it. */
static void aim(TvLocalSearch *search, Node *node, TvInt target) {
    TvTerm term = node->term;
    Node *const *parts = node->parts;
    target = within_range(term, target);
    if (target == node->value || !tv_is_finite(target) || tv_is_number(term) || !may_visit(search))
        return;
    switch (term->kind) {
    case TV_TERM_SUM:
    case TV_TERM_PRODUCT: aim_polynomial(search, node, target); break;
    case TV_TERM_DIVIDE:
    case TV_TERM_MODULO: aim_division(search, node, target); break;
    case TV_TERM_SYMBOL:
        offer(search, representative(node), target);
        if (term->count && !random_below(search, 2)) {
            Node *index = parts[random_below(search, term->count)];
            aim(search, index, index->value + (random_below(search, 2) ? 1 : -1));
        }
        break;
    case TV_TERM_CHOICE:
        aim(search, parts[parts[0]->value ? 2 : 1], target);
        flip(search, parts[0]);
        break;
    case TV_TERM_WRAP:
        aim(search, parts[0], target);
        aim(search, parts[0],
            parts[0]->value - node->value + (target < node->value ? term->range.high + 1 : target));
        break;
    default:
        for (size_t i = 0; i < term->count; i++)
            if (target < node->value || parts[i]->value < target)
                aim(search, parts[i], target);
    }
}

static Node *some_broken(TvLocalSearch *search, size_t *count) {
    Node *broken = NULL;
    *count = 0;
    TV_EACH (node, search->required)
        if ((*node)->value && !random_below(search, ++*count))
            broken = *node;
    return broken;
}

/* No move is taken back at once. */
static void mend(TvLocalSearch *search, Node *broken) {
    search->move_count = 0;
    search->visits_left = TV_LOCAL_MAX_VISITS;
    search->now++;
    flip(search, broken);
    const Move *best = NULL;
    TvInt least = TV_INFINITY;
    for (const Move *move = search->moves; move < search->moves + search->move_count; move++) {
        const Node *symbol = move->symbol;
        if (search->now - symbol->moved_at <= TABU_MOVES && (move->value > symbol->own) != symbol->direction)
            continue;
        const TvInt change = make_move(search, *move, true);
        if (change < least || (best && change == least && tv_abs(move->value) < tv_abs(best->value))) {
            best = move;
            least = change;
        }
    }
    broken->weight += least >= 0;
    if (!best)
        return;
    best->symbol->moved_at = search->now;
    best->symbol->direction = best->value > best->symbol->own;
    make_move(search, *best, false);
}

bool tv_local_solve(TvLocalSearch *search, int *moves) {
    TV_EACH (symbol, search->symbols)
        (*symbol)->cone.count = 0;
    size_t count = 0;
    Node *broken = some_broken(search, &count);
    for (size_t fewest = count; broken && *moves > 0 && !search->is_void;) {
        mend(search, broken);
        broken = some_broken(search, &count);
        *moves -= (count >= fewest) + (int)(search->evaluated / TV_LOCAL_TERMS_PER_MOVE);
        search->evaluated %= TV_LOCAL_TERMS_PER_MOVE;
        fewest = count < fewest ? count : fewest;
    }
    return !broken && !search->is_void;
}

TvValuation *tv_local_model(const TvLocalSearch *search) {
    TvValuation *model = tv_valuation_new(search->logic);
    TV_EACH (symbol, search->symbols)
        tv_choose_value(model, (*symbol)->term, (*symbol)->value);
    return model;
}
