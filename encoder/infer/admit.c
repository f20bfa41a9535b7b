/* Lifting the defaults that recorded launches break. */
#include "encoder/infer/infer.h"

#include <string.h>

#include "model/overlap.h"

typedef struct {
    const TvProblem *problem;
    TvAliasing *aliasing;
    bool *overlaps_self;
    int64_t excessive_span;
} Needs;

static void note_sharing(Needs *needs, const TvStorage *storage, const TvPlacement *a, const TvPlacement *b) {
    const TvParam *params = needs->problem->params.items;
    if ((a->place.is_item && params[a->place.param].kind != TV_PARAM_LIST) ||
        (b->place.is_item && params[b->place.param].kind != TV_PARAM_LIST))
        return;
    TvAliasing *needed = &needs->aliasing[a->place.param * needs->problem->params.count + b->place.param];
    TvAliasing seen = tv_is_same_array(storage, a, b) ? TV_ALIAS_IN_PLACE
                      : tv_overlap(a, b) == TV_APART  ? TV_ALIAS_SLICES
                                                      : TV_ALIAS_ANY;
    *needed = seen > *needed ? seen : *needed;
}

static void note_geometry(Needs *needs, size_t param, const TvArgument *array, bool may_overlap,
                          int64_t max_elements) {
    needs->overlaps_self[param] |= !may_overlap && tv_self_overlap(array) == TV_OVERLAPPING;
    if (max_elements > 0 && tv_element_span(array) >= max_elements)
        needs->excessive_span = (int64_t)tv_max(needs->excessive_span, tv_element_span(array));
}

static void note_launch(Needs *needs, const TvStorage *storage) {
    TV_EACH (allocation, storage->allocations) {
        TV_EACH (member, allocation->members) {
            const TvParam *param = &needs->problem->params.items[(*member)->place.param];
            if (!(*member)->is_list)
                note_geometry(needs, (*member)->place.param, (*member)->argument, param->may_overlap_self,
                              param->max_elements);
            TV_EACH (other, allocation->members)
                if (other != member)
                    note_sharing(needs, storage, *member, *other);
        }
    }
    TV_EACH (view, needs->problem->view_arrays) {
        TvArgument array = tv_view_geometry(needs->problem, storage->launch, view);
        note_geometry(needs, view->param, &array, view->may_overlap_self, view->max_elements);
    }
}

/* A tuple's member has brackets in its name. */
static const char *yaml_name(TvArena *arena, const TvParam *param) {
    return tv_format(arena, strchr(param->name, '[') ? "\"%s\"" : "%s", param->name);
}

static void admit_pair(TvArena *arena, const Needs *needs, size_t a, size_t b, TvAmendments *amendments) {
    static const char *const keys[] = {
        [TV_ALIAS_SLICES] = "slices", [TV_ALIAS_IN_PLACE] = "in_place", [TV_ALIAS_ANY] = "may_alias"};
    const TvProblem *problem = needs->problem;
    TvAliasing needed = needs->aliasing[a * problem->params.count + b];
    TvAliasing allowed =
        a == b && problem->params.items[a].items_may_alias && tv_aliasing(problem, a, b) == TV_ALIAS_NEVER
            ? TV_ALIAS_ANY
            : tv_aliasing(problem, a, b);
    /* An entry name can only say that two arrays may overlap. The launches show how. */
    bool is_sharper = a != b && problem->name_states_facts && allowed == TV_ALIAS_ANY && needed < allowed;
    if (needed == TV_ALIAS_NEVER || (allowed != TV_ALIAS_NEVER && !is_sharper))
        return;
    const char *pair = tv_format(arena, "[%s, %s]", yaml_name(arena, &problem->params.items[a]),
                                 yaml_name(arena, &problem->params.items[b]));
    TV_PUSH(arena, *amendments,
            (TvAmendment){TV_ADD_ITEM, keys[needed], pair, "a recorded launch has them in one allocation"});
}

TvAmendments tv_admit_launches(TvArena *arena, const TvProblem *problem) {
    size_t count = problem->params.count;
    Needs needs = {problem, TV_NEW_ARRAY(arena, TvAliasing, count * count), TV_NEW_ARRAY(arena, bool, count),
                   0};
    TvAmendments amendments = {0};
    TV_EACH (launch, problem->launches) {
        TvError ignored; /* binding reports it */
        const TvStorage *storage = tv_lay_out(arena, problem, launch, &ignored);
        if (storage)
            note_launch(&needs, storage);
    }
    for (size_t a = 0; a < count; a++) {
        for (size_t b = a; b < count; b++)
            admit_pair(arena, &needs, a, b, &amendments);
        if (needs.overlaps_self[a])
            TV_PUSH(arena, amendments,
                    (TvAmendment){TV_ADD_ITEM, "self_overlap", yaml_name(arena, &problem->params.items[a]),
                                  "it overlaps itself in a recorded launch"});
    }
    if (needs.excessive_span > 0) {
        int exponent = 40;
        while (needs.excessive_span >= tv_power_of_two(exponent))
            exponent++;
        TV_PUSH(arena, amendments,
                (TvAmendment){TV_ADD_VALUE, "max_elements", tv_format(arena, "2**%d", exponent),
                              "a recorded array spans 2**31 elements or more"});
    }
    return amendments;
}
