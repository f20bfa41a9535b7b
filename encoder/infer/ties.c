/* Which of the sizes and scalars that were equal in every launch are meant to be. All of them are, unless
 * that would tie two axes of one tensor, or they are all 1. Then each goes with those that the same index
 * runs over, or else with those in the same position. */
#include <string.h>

#include "encoder/infer/observe.h"

enum {
    APART = -1,
    UNRELATED,
    SAME_FROM_END,
    SAME_POSITION,
    SHARED_SOURCE = 4,
    SAME_SOURCES = 8,
    SAME_INDEX = 16
};

static bool can_be_tied(const TvQuantity *quantity) {
    if (quantity->kind == TV_QUANTITY_SCALAR) /* or it is a flag, or an offset */
        return quantity->least >= 0 &&
               (quantity->greatest > 1 || (quantity->greatest == 1 && quantity->sources));
    return quantity->kind == TV_QUANTITY_SIZE || quantity->kind == TV_QUANTITY_CONSTANT;
}

static bool share_no_source(const TvQuantity *a, const TvQuantity *b) {
    return a->sources && b->sources && !(a->sources & b->sources);
}

static bool is_extent_of(const TvViewArray *view, const TvQuantity *scalar, int *axis) {
    for (*axis = 0; *axis < view->rank; ++*axis)
        if (!view->shape[*axis].is_constant && view->shape[*axis].param == scalar->param)
            return true;
    return false;
}

/* Two scalars may be the sizes of a tensor that is passed flat. */
static bool are_axes_of_one_tensor(const TvSurvey *survey, const TvQuantity *a, const TvQuantity *b) {
    if (a->kind != b->kind || a->kind == TV_QUANTITY_CONSTANT)
        return a->kind == b->kind;
    if (a->kind == TV_QUANTITY_SIZE)
        return a->param == b->param && a->axis != b->axis;
    int first = 0, second = 0;
    TV_EACH (view, survey->problem->view_arrays)
        if (is_extent_of(view, a, &first) && is_extent_of(view, b, &second))
            return true;
    return share_no_source(a, b);
}

/* A kernel that takes its block id modulo a size expects more blocks than that. */
static bool must_stay_apart(const TvSurvey *survey, const TvQuantity *a, const TvQuantity *b) {
    return (a != b && ((a->wraps & b->undivided) || (b->wraps & a->undivided))) ||
           are_axes_of_one_tensor(survey, a, b);
}

static bool share_an_index(const TvSurvey *survey, const TvQuantity *a, const TvQuantity *b) {
    TV_EACH (first, survey->clues.all) {
        if (!first->index || strcmp(first->text, a->text) != 0)
            continue;
        TV_EACH (second, survey->clues.all)
            if (second->index == first->index && strcmp(second->text, b->text) == 0)
                return true;
    }
    return false;
}

/* A scalar that no index runs over is most likely a pitch, and so the size of a last axis. */
static int axes_after(const TvSurvey *survey, const TvQuantity *quantity) {
    return quantity->kind == TV_QUANTITY_SIZE
               ? tv_indexed_rank(&survey->problem->params.items[quantity->param]) - 1 - quantity->axis
               : 0;
}

static int affinity(const TvSurvey *survey, const TvQuantity *a, const TvQuantity *b) {
    if (share_no_source(a, b))
        return APART;
    int score = UNRELATED;
    if (axes_after(survey, a) == axes_after(survey, b))
        score = a->axis == b->axis ? SAME_POSITION : SAME_FROM_END;
    if (a->sources & b->sources)
        score += a->sources == b->sources ? SAME_SOURCES : SHARED_SOURCE;
    return score + (share_an_index(survey, a, b) ? SAME_INDEX : 0);
}

static bool is_peer(const TvSurvey *survey, const TvQuantity *a, const TvQuantity *b) {
    return a != b && can_be_tied(b) && tv_same_values(survey, a->values, b->values);
}

static bool is_ambiguous(const TvSurvey *survey, const TvQuantity *quantity) {
    TV_EACH (a, survey->quantities) {
        if (a != quantity && !is_peer(survey, quantity, a))
            continue;
        TV_EACH (b, survey->quantities)
            if (is_peer(survey, a, b) && must_stay_apart(survey, a, b))
                return true;
    }
    return quantity->greatest <= 1;
}

/* To the group of a leader, as far as it is formed. */
static int affinity_to_group(const TvObserver *observer, const TvQuantity *quantity,
                             const TvQuantity *leader) {
    int best = APART;
    for (const TvQuantity *member = leader; member < quantity; member++) {
        if (tv_leader(observer, member) != leader)
            continue;
        if (must_stay_apart(observer->survey, member, quantity))
            return APART;
        best = (int)tv_max(best, affinity(observer->survey, member, quantity));
    }
    return best;
}

static const TvQuantity *find_leader(const TvObserver *observer, const TvQuantity *quantity) {
    const TvSurvey *survey = observer->survey;
    bool needs_reason = is_ambiguous(survey, quantity);
    const TvQuantity *chosen = quantity;
    int best = UNRELATED;
    for (const TvQuantity *leader = survey->quantities.items; leader < quantity; leader++) {
        if (tv_leader(observer, leader) != leader || !is_peer(survey, quantity, leader))
            continue;
        if (!needs_reason)
            return leader;
        int score = affinity_to_group(observer, quantity, leader);
        chosen = score > best ? leader : chosen;
        best = (int)tv_max(best, score);
    }
    return chosen;
}

void tv_tie_sizes(TvObserver *observer) {
    const TvSurvey *survey = observer->survey;
    observer->leaders = TV_NEW_ARRAY(survey->arena, const TvQuantity *, survey->quantities.count);
    for (size_t i = 0; i < survey->quantities.count; i++) {
        const TvQuantity *quantity = &survey->quantities.items[i];
        observer->leaders[i] = can_be_tied(quantity) ? find_leader(observer, quantity) : quantity;
    }
}

bool tv_share_a_tensor(const TvObserver *observer, const TvQuantity *a, const TvQuantity *b) {
    TV_EACH (first, observer->survey->quantities)
        TV_EACH (second, observer->survey->quantities)
            if (tv_leader(observer, first) == a && tv_leader(observer, second) == b &&
                must_stay_apart(observer->survey, first, second))
                return true;
    return false;
}

bool tv_wraps_axis(const TvObserver *observer, const TvQuantity *quantity, const TvQuantity *axis) {
    TV_EACH (member, observer->survey->quantities)
        if (tv_leader(observer, member) == tv_leader(observer, quantity) && (member->wraps & axis->sources))
            return true;
    return false;
}
