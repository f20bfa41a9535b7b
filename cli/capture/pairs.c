#include "cli/capture/pairs.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "cli/capture/concurrent.h"
#include "cli/output.h"
#include "cli/pair/open.h"
#include "model/argument.h"
#include "model/dependent.h"
#include "reader/pair/file.h"

enum { LAUNCHES_LISTED = 8 };

typedef struct {
    TvArena *arena;
    const TvCaughtPair *pair;
    const TvProblem *kernels[TV_SIDES]; /* under their contracts, whose names the file has */
} PairWriter;

static void append_shared(const PairWriter *writer, TvText *text, const char *key, bool is_same) {
    bool is_first = true;
    TV_EACH (shared, writer->pair->shared) {
        if (shared->is_same != is_same)
            continue;
        tv_append(text, is_first ? tv_format(writer->arena, "%s: [", key) : ", ");
        for (size_t side = 0; side < TV_SIDES; side++) {
            const TvProblem *kernel = writer->kernels[side];
            const char *name = kernel->params.items[tv_slot(kernel, shared->slots[side]).param].name;
            const char *quote = strchr(name, '[') ? "\"" : "";
            tv_appendf(text, "%s%s%s%s%s", side ? ", " : "[", quote, name, quote, side ? "]" : "");
        }
        is_first = false;
    }
    tv_append(text, is_first ? "" : "]\n");
}

static const char *meeting_of(const PairWriter *writer) {
    const TvCaughtPair *pair = writer->pair;
    const TvProblem *kernel = writer->kernels[0];
    const size_t slot = pair->shared.items->slots[0];
    return tv_format(
        writer->arena, "meeting: \"the kernel may %s `%s`, which `%s`%s%s %s on another stream\"\n",
        pair->kernels[0]->uses[slot].is_written ? "write" : "read",
        kernel->params.items[tv_slot(kernel, slot).param].name, pair->other, *pair->other_site ? " at " : "",
        pair->other_site, pair->other_writes ? "writes" : "reads");
}

static const char *head_of(const PairWriter *writer) {
    const TvCaughtPair *pair = writer->pair;
    if (pair->other)
        return tv_format(writer->arena, "# Written by tileverify capture.\nfirst: %s\nother: %s\n",
                         tv_base_name(pair->kernels[0]->dump), pair->other);
    TvText text = {.arena = writer->arena};
    tv_append(&text, "# Written by tileverify capture, which rewrites all but `requires`.\n");
    for (size_t side = 0; side < TV_SIDES; side++)
        tv_appendf(&text, "%s: %s\n", tv_side_name(side), tv_base_name(pair->kernels[side]->dump));
    tv_appendf(&text, "order: %s\n", pair->is_dependent ? "dependent" : "none");
    if (pair->unseen)
        tv_appendf(&text, "unseen: %s\n", pair->unseen);
    if (pair->is_explored)
        tv_append(&text, "explored: true\n");
    append_shared(writer, &text, "same", true);
    append_shared(writer, &text, "overlap", false);
    tv_append(&text, pair->is_explored ? "" : "launches:\n");
    return tv_text_string(&text);
}

/* Of the program's contents it tells only that an array is all zero. */
static const char *entry_of(const PairWriter *writer, const TvSeenPair *seen, TvError *error) {
    TvText text = {.arena = writer->arena};
    for (size_t side = 0; side < TV_SIDES; side++) {
        const TvProblem *kernel = writer->kernels[side];
        TvLaunch launch;
        TvDeviceArrays arrays;
        if (!tv_read_raw_geometry(writer->arena, kernel, seen->launches[side].raw, &launch, &arrays, error))
            return NULL;
        TV_EACH (array, arrays)
            if (seen->launches[side].is_zeroed[kernel->params.items[array->place.param].slot])
                TV_PUSH(writer->arena, array->argument->cells, (TvCell){0});
        tv_appendf(&text, "  %c %s: %s\n", side ? ' ' : '-', tv_side_name(side),
                   tv_launch_text(writer->arena, kernel, &launch));
    }
    size_t listed = 0;
    for (size_t i = 0; i < writer->pair->shared.count; i++)
        if (!writer->pair->shared.items[i].is_same)
            tv_appendf(&text, "%s%lld", listed++ ? ", " : "    offsets: [", (long long)seen->offsets[i]);
    tv_append(&text, listed ? "]\n" : "");
    return tv_text_string(&text);
}

/* Short ones first, which have small sizes. */
static int compare_entries(const void *a, const void *b) {
    const char *left = *(const char *const *)a, *right = *(const char *const *)b;
    const size_t lengths[] = {strlen(left), strlen(right)};
    return lengths[0] == lengths[1] ? strcmp(left, right) : lengths[0] < lengths[1] ? -1 : 1;
}

/* The key `requires`, up to the next one; or "". */
static const char *users_part(TvArena *arena, const char *saved) {
    const char *start = strstr(saved, "\nrequires:"), *end = start;
    if (!start)
        return "";
    do
        end = strchr(end + 1, '\n');
    while (end && end[1] && !isalpha((unsigned char)end[1]));
    return tv_format(arena, "%.*s\n", (int)(end ? (size_t)(end - start) : strlen(start)) - 1, start + 1);
}

/* The gate holds the user's conditions to the launches in the file, which must then have them all. */
static const char *text_of(const PairWriter *writer, const char *head, const char *clauses, TvError *error) {
    TvNames entries = {0};
    TV_EACH (seen, writer->pair->seen) {
        const char *entry = entry_of(writer, seen, error);
        if (!entry)
            return NULL;
        TV_PUSH(writer->arena, entries, entry);
    }
    if (entries.count > 0)
        qsort(entries.items, entries.count, sizeof *entries.items, compare_entries);
    TvText text = {.arena = writer->arena};
    tv_append(&text, head);
    tv_append(&text, writer->pair->other ? meeting_of(writer) : "");
    for (size_t i = 0; i < entries.count && (*clauses || i < LAUNCHES_LISTED); i++)
        tv_append(&text, entries.items[i]);
    tv_append(&text, clauses);
    return tv_text_string(&text);
}

static const char *name_of(TvArena *arena, const TvCaughtPair *pair) {
    const char *first = tv_base_name(pair->kernels[0]->dump),
               *second = pair->other ? pair->other : tv_base_name(pair->kernels[1]->dump);
    TvText kind = {.arena = arena};
    tv_appendf(&kind, "%s %s %d %s", first, second, pair->is_dependent, pair->unseen ? pair->unseen : "");
    tv_append(&kind, pair->other_writes ? " writes" : pair->is_guess ? " guess" : "");
    TV_EACH (shared, pair->shared)
        tv_appendf(&kind, " %zu %zu %d", shared->slots[0], shared->slots[1], shared->is_same);
    return tv_format(arena, "%.*s+%.*s-%.8s" TV_PAIR_EXTENSION, (int)strcspn(first, "-"), first,
                     (int)strcspn(second, "-"), second, tv_digest(kind.bytes, kind.length).hex);
}

static PairWriter writer_of(TvCapture *capture, TvArena *arena, const TvCaughtPair *pair) {
    PairWriter writer = {arena, .pair = pair};
    for (size_t side = 0; side < TV_SIDES; side++) {
        const TvCaughtKernel *kernel = pair->kernels[side];
        const TvProblem *contract = tv_saved_contract(capture, arena, kernel, kernel->dump);
        writer.kernels[side] = contract ? contract : kernel->layout.problem;
    }
    return writer;
}

/* Whether the interpreter shows the launches to race, with no made-up contents that matter. */
static bool is_seen_to_race(TvCapture *capture, const TvCaughtPair *pair) {
    TvArena *arena = tv_arena_new();
    TvError error;
    const PairWriter writer = writer_of(capture, arena, pair);
    const char *text = text_of(&writer, head_of(&writer), "", &error);
    TvLoadedPair open = {arena, &error,
                         .pair = {"pair", "pair", .kernels = {writer.kernels[0], writer.kernels[1]}},
                         .replayer = {arena, .pair = &open.pair}};
    bool races = false;
    if (text && tv_read_pair_file((TvYamlFile){arena, "", &error}, text, strlen(text), &open.file) &&
        tv_bind_pair(&open.file, &open.pair) && tv_compose_whole(&open) && tv_join_recorded(&open))
        for (size_t i = 0; i < open.joined.count && !races; i++) {
            const TvRaces found = tv_replay_pair(&open.replayer, open.joined.items[i], NULL);
            TV_EACH (race, found)
                races |= !tv_invented_array(&open.replayer, race);
        }
    tv_arena_free(arena);
    return races;
}

/* A pair that was launched hands its `requires` on to the explored ones that have none. */
static bool settle_pair(TvCapture *capture, const TvCaughtPair *pair, const char *path,
                        const char **inherited, TvError *error) {
    TvArena *arena = capture->arena;
    const PairWriter writer = writer_of(capture, arena, pair);
    TvFile saved = {.bytes = ""};
    const bool exists = tv_path_exists(path);
    if (exists && !tv_read_file(arena, path, &saved, error))
        return false;
    const char *head = head_of(&writer), *clauses = users_part(arena, saved.bytes);
    if (!pair->is_explored)
        *inherited = clauses;
    clauses = *clauses ? clauses : *inherited;
    const char *remark = pair->other         ? "nothing orders the launch and that operation"
                         : pair->is_explored ? "they may run at once at other sizes"
                                             : "these two launches may run at once";
    const char *text = text_of(&writer, head, clauses, error);
    if (*clauses && pair->has_more) {
        tv_capture_say(capture, "unchecked", path,
                       tv_format(arena,
                                 "its `requires` cannot be held to more than %d different pairs of launches",
                                 TV_MAX_CAUGHT_PAIRS));
        capture->tally.unchecked++;
    }
    if (!text || strcmp(text, saved.bytes) == 0)
        return text != NULL;
    if (!capture->only_checks) {
        if (!tv_write_output(TV_OUTPUT_PAIR, path, text, strlen(text), error))
            return false;
        tv_capture_say(capture, exists ? "updated" : "new", path, remark);
        capture->tally.written++;
    } else if (*clauses || strncmp(saved.bytes, head, strlen(head)) != 0) {
        tv_capture_say(capture, exists ? "stale" : "missing", path, remark);
        capture->tally.findings++;
    }
    return true;
}

static void save(TvCapture *capture, const TvCaughtPair *pair, const char **inherited, TvMap *claimed) {
    TvError error;
    if (!pair->kernels[0]->dump || !pair->kernels[1]->dump) /* capture has failed */
        return;
    if (pair->is_dependent &&
        !tv_early_accesses(capture->arena, pair->kernels[1]->layout.problem->entry).count)
        return;
    if (pair->is_guess && !is_seen_to_race(capture, pair))
        return;
    const char *name = name_of(capture->arena, pair);
    void **place = tv_map_place(claimed, name, strlen(name));
    const bool is_new = !*place;
    *place = claimed;
    if (is_new &&
        !settle_pair(capture, pair, tv_join_path(capture->arena, capture->folder, name), inherited, &error)) {
        tv_capture_say(capture, "tileverify:", error.message, "");
        capture->tally.errors++;
    }
}

/* A Python kernel's identity starts with its module and its qualified name. */
static bool has_same_function(const char *identity, const char *other) {
    size_t length = strcspn(identity, ";");
    length += identity[length] ? 1 + strcspn(identity + length + 1, ";") : 0;
    return strncmp(identity, other, length + 1) == 0;
}

/* One that gains or loses a wait is most likely launched in another way. */
static bool may_stand_in(const TvCaughtKernel *other, const TvCaughtKernel *launched) {
    const char *own = launched->layout.identity, *its = other->layout.identity;
    return other == launched ||
           (!other->launches.count && own && its && has_same_function(own, its) &&
            tv_has_wait(other->layout.problem->entry) == tv_has_wait(launched->layout.problem->entry));
}

/* The arguments of the same names share memory in the same way. */
static TvCaughtPair with_kernels(TvArena *arena, const TvCaughtPair *seen, const TvCaughtKernel *first,
                                 const TvCaughtKernel *second) {
    TvCaughtPair pair = {{first, second}, seen->is_dependent, true, .unseen = seen->unseen};
    TV_EACH (link, seen->shared) {
        TvSharedSlots shared = *link;
        const TvParam *params[TV_SIDES] = {0};
        for (size_t side = 0, own = 0; side < TV_SIDES; side++) {
            const TvProblem *was = seen->kernels[side]->layout.problem,
                            *is = pair.kernels[side]->layout.problem;
            if (tv_find_param(is, was->params.items[tv_slot(was, link->slots[side]).param].name, &own) &&
                is->params.items[own].kind != TV_PARAM_SCALAR) {
                params[side] = &is->params.items[own];
                shared.slots[side] = params[side]->slot;
            }
        }
        if (params[0] && params[1] &&
            (!shared.is_same || (params[0]->scalar == params[1]->scalar &&
                                 (params[0]->kind != params[1]->kind || params[0]->rank == params[1]->rank))))
            TV_PUSH(arena, pair.shared, shared);
    }
    return pair;
}

void tv_settle_pairs(TvCapture *capture, const TvCatch *catch, TvMap *claimed) {
    const TvCaughtPairs pairs = tv_caught_pairs(catch);
    TV_EACH (seen, pairs) {
        const char *clauses = "";
        save(capture, *seen, &clauses, claimed);
        if ((*seen)->other || (*seen)->is_guess || (*seen)->is_explored)
            continue;
        TV_EACH (first, catch->kernels) {
            if (!may_stand_in(*first, (*seen)->kernels[0]))
                continue;
            TV_EACH (second, catch->kernels) {
                if (!may_stand_in(*second, (*seen)->kernels[1]) ||
                    ((*first)->launches.count && (*second)->launches.count))
                    continue;
                const TvCaughtPair pair = with_kernels(capture->arena, *seen, *first, *second);
                if (pair.shared.count)
                    save(capture, &pair, &clauses, claimed);
            }
        }
    }
}
