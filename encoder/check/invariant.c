#include "encoder/check/invariant.h"

#include "encoder/check/carried.h"
#include "encoder/check/control.h"
#include "encoder/check/resolve.h"
#include "encoder/search/certificate.h"
#include "encoder/search/combination.h"
#include "encoder/search/simplify.h"
#include "encoder/semantics/loop.h"
#include "encoder/semantics/value.h"

enum { MAX_RELATED = 4 };

/* One guess, at the first iteration, at an arbitrary one, and at the one after that. The last may say more.
 */
typedef struct {
    TvTerm first, now, next;
    bool is_dropped;
} InvariantGuess;

typedef TV_LIST(InvariantGuess) Guesses;

static bool is_scalar_integer(const TvValue *value) {
    return tv_type_is_integer(value->type) && tv_type_lanes(value->type) == 1 && tv_width(value) > 1;
}

bool tv_carries_integers(const TvOp *loop) {
    for (size_t i = 0; i < tv_carried_count(loop); i++)
        if (is_scalar_integer(tv_carried_argument(loop, i)))
            return true;
    return false;
}

/* That sign * value + offset is not negative. */
static void guess_bound(Guesses *guesses, const TvCarried *carried, TvInt sign, TvTerm offset) {
    InvariantGuess guess = {0};
    guess.first = tv_not_negative(tv_add(tv_times(carried->initial, sign), offset));
    guess.now = tv_not_negative(tv_add(tv_times(carried->now, sign), offset));
    guess.next = tv_not_negative(tv_add(tv_times(carried->next, sign), offset));
    if (!tv_is_true(guess.now) && !tv_is_false(guess.first))
        TV_PUSH(offset->logic->arena, *guesses, guess);
}

static void guess_about(TvEncoding *encoding, Guesses *guesses, const TvValue *argument,
                        const TvCarried *carried) {
    TvRange range = tv_signed_range(tv_width(argument));
    guess_bound(guesses, carried, 1, tv_constant(encoding, -range.low));
    guess_bound(guesses, carried, -1, tv_constant(encoding, range.high));
    guess_bound(guesses, carried, 1, tv_constant(encoding, 0));
    if (carried->kind == TV_CARRIED_CLOSED)
        return;
    guess_bound(guesses, carried, 1, tv_constant(encoding, -1));
    guess_bound(guesses, carried, 1, tv_times(carried->initial, -1));
    if (carried->kind == TV_CARRIED_OPAQUE)
        guess_bound(guesses, carried, -1, carried->initial);
}

/* That b is ahead of a, and by less than one of its own steps: a tile number that chases a group's end. */
static void guess_relations(TvEncoding *encoding, Guesses *guesses, const TvCarried *a, const TvCarried *b) {
    TvCarried gap = {.initial = tv_subtract(b->initial, a->initial)};
    gap.now = tv_subtract(b->now, a->now);
    gap.next = tv_subtract(b->next, a->next);
    guess_bound(guesses, &gap, 1, tv_constant(encoding, 0));
    if (b->unit && (b->now->roles & TV_ROLE_BLOCK))
        guess_bound(guesses, &gap, -1, tv_plus(b->unit, -1));
}

/* The divisor of a division of the carried value in the term, if that is the same in every iteration; else
 * NULL.
 */
static TvTerm divisor_of(const TvCarried *carried, TvTerm term) {
    TvTerms parts = tv_subterms(term);
    TV_EACH (part, parts)
        if (((*part)->kind == TV_TERM_DIVIDE || (*part)->kind == TV_TERM_MODULO) &&
            (*part)->arguments[0] == carried->now &&
            !((*part)->arguments[1]->roles & ~(unsigned)TV_ROLE_LAUNCH))
            return (*part)->arguments[1];
    return NULL;
}

/* Stream-K steps to the next tile's start or to the end of its share, whichever is nearer. A minimum is one
 * of its arguments, so the next value is `aligned` or `end`. */
static void guess_alignment(Guesses *guesses, const TvCarried *carried, TvTerm iteration) {
    TvTerms parts = tv_subterms(carried->next);
    TV_EACH (part, parts)
        for (size_t i = 0; (*part)->kind == TV_TERM_MINIMUM && tv_mentions(*part, carried->now) && i < 2;
             i++) {
            TvTerm aligned = tv_replace(carried->next, *part, (*part)->arguments[i]);
            TvTerm end = tv_replace(carried->next, *part, (*part)->arguments[1 - i]);
            TvTerm divisor = tv_mentions(end, iteration) ? NULL : divisor_of(carried, aligned);
            if (!divisor)
                continue;
            TvTerm is_aligned = tv_is_zero(tv_modulo(carried->now, divisor));
            InvariantGuess guess = {.first = iteration->logic->truth,
                                    .next = tv_is_zero(tv_modulo(aligned, divisor))};
            guess.now = tv_or(tv_or(tv_is_zero(iteration), is_aligned), tv_equal(carried->now, end));
            TV_PUSH(iteration->logic->arena, *guesses, guess);
        }
}

/* A `for` has its counter's bound to show that a closed form does not wrap, and needs no induction for it. */
static Guesses make_guesses(TvEncoding *encoding, const TvLoop *loop) {
    Guesses guesses = {0};
    TV_LIST(const TvCarried *) related = {0};
    for (size_t i = 0; i < tv_carried_count(loop->op); i++) {
        const TvValue *argument = tv_carried_argument(loop->op, i);
        const TvCarried *carried = is_scalar_integer(argument) ? tv_carried(encoding, argument) : NULL;
        if (!carried || !carried->now || (loop->counter && carried->kind == TV_CARRIED_CLOSED))
            continue;
        guess_about(encoding, &guesses, argument, carried);
        if (carried->kind == TV_CARRIED_OPAQUE)
            guess_alignment(&guesses, carried, loop->iteration);
        if (carried->kind != TV_CARRIED_CLOSED && related.count < MAX_RELATED)
            TV_PUSH(encoding->arena, related, carried);
    }
    TV_EACH (a, related)
        TV_EACH (b, related)
            if (a != b)
                guess_relations(encoding, &guesses, *a, *b);
    return guesses;
}

static TvTerm kept(TvEncoding *encoding, Guesses guesses) {
    TvTerm all = encoding->logic->truth;
    TV_EACH (guess, guesses)
        if (!guess->is_dropped)
            all = tv_and(all, tv_resolve(encoding, guess->now));
    return all;
}

static bool follows(TvEncoding *encoding, TvContext *context, TvTerm formula) {
    return tv_entails(context, tv_simplify(context, tv_resolve(encoding, formula)));
}

static TvTerm find_invariant(TvEncoding *encoding, const TvLoop *loop, TvContext *before);

/* The inner loops' own invariants will rest on this loop's, so here they are found under its guesses. */
static TvContext *after_inner_loops(TvEncoding *encoding, const TvLoop *loop, TvContext *context) {
    TV_EACH (op, loop->op->regions.items[0]->ops) {
        bool dominates = (*op)->code == TV_OP_LOOP;
        TV_EACH (exit, loop->continues)
            dominates = dominates && tv_dominates(*op, *exit);
        if (!dominates)
            continue;
        const TvLoop *inner = tv_loop(encoding, *op);
        context = tv_assuming(context, tv_replace(find_invariant(encoding, inner, context), inner->iteration,
                                                  inner->last_iteration));
    }
    return context;
}

/* Drops guesses until those that are left, together, are carried over by every iteration that continues. */
static TvTerm keep_inductive(TvEncoding *encoding, const TvLoop *loop, TvContext *before, Guesses guesses) {
    TV_EACH (guess, guesses) {
        TvTerm first = tv_simplify(before, tv_resolve(encoding, guess->first));
        guess->is_dropped = !tv_is_obvious(before, first);
        if (!guess->is_dropped)
            tv_certify_step(before, first);
    }
    TvContext *begun = tv_assuming(before, tv_resolve(encoding, tv_iteration_begins(loop)));
    TvTerm continues = tv_resolve(encoding, tv_iteration_continues(encoding, loop));
    for (bool dropped = true; dropped;) {
        dropped = false;
        TvContext *context = after_inner_loops(encoding, loop, tv_assuming(begun, kept(encoding, guesses)));
        context = tv_assuming(context, continues);
        TV_EACH (guess, guesses)
            if (!guess->is_dropped && !follows(encoding, context, guess->next))
                dropped = guess->is_dropped = true;
    }
    return kept(encoding, guesses);
}

static TvTerm find_invariant(TvEncoding *encoding, const TvLoop *loop, TvContext *before) {
    if (!tv_carries_integers(loop->op) || tv_is_number(loop->iteration))
        return encoding->logic->truth;
    Guesses guesses = make_guesses(encoding, loop);
    TvTerm invariant =
        guesses.count ? keep_inductive(encoding, loop, before, guesses) : encoding->logic->truth;
    if (loop->counter)
        return invariant;
    TvTerm continued = tv_and(invariant, tv_resolve(encoding, tv_iteration_continues(encoding, loop)));
    return tv_and(invariant, tv_or(tv_is_zero(loop->iteration),
                                   tv_replace(continued, loop->iteration, tv_plus(loop->iteration, -1))));
}

TvTerm tv_invariant(TvEncoding *encoding, TvLoop *loop) {
    if (!loop->invariant)
        loop->invariant = find_invariant(encoding, loop, tv_context_at(encoding, loop->op));
    return loop->invariant;
}
