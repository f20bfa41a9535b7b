#include "cli/lineage.h"

#include <stdlib.h>
#include <string.h>

#include "base/path.h"
#include "reader/demangle.h"

/* What a pair differs in. A lower sum is the closer pair. */
enum { OTHER_STEM = 1, OTHER_FILE = 2, OTHER_NAME = 4, NOTHING_ALIKE = 7 };

enum { LONGEST_COMPARED = 512 };

typedef struct {
    TvAncestor *ancestor;
    TvSuccessor *successor;
    size_t cost[4]; /* the first counts most */
} Candidate;

static int differences(TvArena *arena, const TvKnownKernel *a, const TvKnownKernel *b) {
    int name = strcmp(a->name, b->name) != 0 ? OTHER_NAME : 0;
    if (strcmp(a->file, b->file) == 0)
        return name;
    bool share_stem = strcmp(tv_without_extension(arena, tv_base_name(a->file)),
                             tv_without_extension(arena, tv_base_name(b->file))) == 0;
    return name + OTHER_FILE + (share_stem ? 0 : OTHER_STEM);
}

/* Levenshtein's. An upgrade changes the names of all specialisations alike, so each stays nearest its own. */
static size_t distance(const char *a, const char *b) {
    while (*a && *a == *b)
        a++, b++;
    size_t row[LONGEST_COMPARED + 1], width = strnlen(b, LONGEST_COMPARED);
    for (size_t j = 0; j <= width; j++)
        row[j] = j;
    for (size_t i = 0; i < LONGEST_COMPARED && a[i]; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= width; j++) {
            size_t changed = diagonal + (a[i] != b[j - 1]),
                   gap = 1 + (row[j] < row[j - 1] ? row[j] : row[j - 1]);
            diagonal = row[j];
            row[j] = changed < gap ? changed : gap;
        }
    }
    return row[width];
}

static size_t count_lacking(TvKnownFindings wanted, TvKnownFindings present) {
    size_t lacking = 0;
    TV_EACH (finding, wanted) {
        const TvKnownFinding *own = tv_find_known(present, finding->key);
        lacking += !own || own->count < finding->count;
    }
    return lacking;
}

static int compare_candidates(const void *left, const void *right) {
    const Candidate *a = left, *b = right;
    for (size_t i = 0; i < TV_COUNT_OF(a->cost); i++)
        if (a->cost[i] != b->cost[i])
            return a->cost[i] < b->cost[i] ? -1 : 1;
    return 0;
}

/* Another specialisation, which still lies beside this one. */
static bool is_sibling(TvArena *arena, const TvAncestor *ancestor, const TvKnownKernel *kernel) {
    return ancestor->is_elsewhere && strcmp(ancestor->kernel.name, kernel->name) != 0 &&
           strcmp(tv_folder_of(arena, ancestor->kernel.file), tv_folder_of(arena, kernel->file)) == 0;
}

/* No compiler moves a C++ kernel to another namespace, or gives it other template arguments. */
static bool is_other_instance(TvArena *arena, const TvKnownKernel *old, const TvKnownKernel *new) {
    const char *before = tv_demangle(arena, old->name, TV_NAME_INSTANCE),
               *now = tv_demangle(arena, new->name, TV_NAME_INSTANCE);
    return before && now && strcmp(before, now) != 0;
}

/* Findings settle a tie between names only where no other shard, which cannot see them, has a stake. */
static void pair_those_with(TvArena *arena, const TvLineage *lineage, int difference) {
    bool is_shared = false;
    TV_EACH (successor, lineage->successors)
        is_shared |= !(*successor)->ancestor && !(*successor)->record;
    TV_LIST(Candidate) candidates = {0};
    TV_EACH (successor, lineage->successors)
        TV_EACH (ancestor, lineage->ancestors) {
            const TvKnownKernel *old = &(*ancestor)->kernel, *new = &(*successor)->kernel;
            if ((*successor)->ancestor || (*ancestor)->has_successor ||
                differences(arena, old, new) != difference || is_sibling(arena, *ancestor, new) ||
                is_other_instance(arena, old, new))
                continue;
            size_t misfit =
                count_lacking(old->findings, new->findings) + count_lacking(new->findings, old->findings);
            TV_PUSH(arena, candidates,
                    (Candidate){*ancestor,
                                *successor,
                                {distance(old->name, new->name), is_shared ? 0 : misfit,
                                 distance(old->file, new->file), candidates.count}});
        }
    if (candidates.count)
        qsort(candidates.items, candidates.count, sizeof *candidates.items, compare_candidates);
    TV_EACH (candidate, candidates)
        if (!candidate->successor->ancestor && !candidate->ancestor->has_successor) {
            candidate->successor->ancestor = candidate->ancestor;
            candidate->ancestor->has_successor = true;
        }
}

TvAncestor *tv_same_kernel(const TvLineage *lineage, const TvKnownKernel *kernel) {
    TV_EACH (ancestor, lineage->ancestors)
        if (strcmp((*ancestor)->kernel.name, kernel->name) == 0 &&
            strcmp((*ancestor)->kernel.file, kernel->file) == 0)
            return *ancestor;
    return NULL;
}

void tv_pair_off(TvArena *arena, const TvLineage *lineage) {
    TV_EACH (successor, lineage->successors) {
        (*successor)->ancestor = tv_same_kernel(lineage, &(*successor)->kernel);
        if ((*successor)->ancestor)
            (*successor)->ancestor->has_successor = true;
    }
    for (int difference = OTHER_FILE; difference <= NOTHING_ALIKE; difference++)
        pair_those_with(arena, lineage, difference);
}
