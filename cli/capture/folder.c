#include "cli/capture/folder.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "cli/capture/ensured.h"
#include "cli/capture/pairs.h"
#include "cli/console.h"
#include "cli/output.h"
#include "cli/workers.h"
#include "reader/pair/file.h"

/* Kernels of one stem are numbered. */
static const char *dump_name(TvArena *arena, const TvCaughtKernel *kernel, size_t number) {
    const char *extension = tv_dump_extension(&kernel->layout);
    return number == 1 ? tv_format(arena, "%s%s", kernel->stem, extension)
                       : tv_format(arena, "%s-%zu%s", kernel->stem, number, extension);
}

/* Which dump will be the kernel's is not settled while the command runs. */
void tv_find_needs(void *context, TvCaughtKernel *kernel) {
    const TvCapture *capture = context;
    TvArena *arena = tv_arena_new();
    bool exists = true;
    for (size_t number = 1; exists; number++) {
        const char *dump = tv_join_path(arena, capture->folder, dump_name(arena, kernel, number));
        const TvProblem *contract = tv_saved_contract(capture, arena, kernel, dump);
        if (contract)
            tv_mark_needed(contract, kernel->uses);
        exists = tv_path_exists(dump);
    }
    tv_arena_free(arena);
}

/* `claimed` has the file names that this run's kernels have. With `wants_own`, only a file that has this
 * kernel's code will do. */
static const char *claim_dump(const TvCapture *capture, TvMap *claimed, TvCaughtKernel *kernel,
                              bool wants_own) {
    TvArena *arena = capture->arena;
    for (size_t number = 1;; number++) {
        const char *name = dump_name(arena, kernel, number);
        const char *path = tv_join_path(arena, capture->folder, name);
        void **owner = tv_map_place(claimed, name, strlen(name));
        if (wants_own && !tv_path_exists(path))
            return NULL;
        if (!*owner && (!wants_own || tv_is_dump_of(arena, path, kernel))) {
            *owner = kernel;
            return path;
        }
    }
}

/* The kernels of one function. A new contract takes clauses from those beside it, so they go in turn. */
typedef struct {
    TvCapture *capture;
    const char *name;
    TV_LIST(TvCaughtKernel *) members;
    const char *lines; /* once it is settled */
} FunctionKernels;

typedef TV_LIST(FunctionKernels *) Families;

static Families find_families(TvCapture *capture, const TvCatch *catch, TvMap *claimed) {
    TvArena *arena = capture->arena;
    Families families = {0};
    TvMap by_name = {.arena = arena};
    const char **dumps = TV_NEW_ARRAY(arena, const char *, catch->kernels.count);
    for (size_t i = 0; i < catch->kernels.count; i++)
        dumps[i] = claim_dump(capture, claimed, catch->kernels.items[i], true);
    for (size_t i = 0; i < catch->kernels.count; i++) {
        TvCaughtKernel *kernel = catch->kernels.items[i];
        const char *name = tv_copy_text(arena, kernel->stem, strcspn(kernel->stem, "-"));
        void **place = tv_map_place(&by_name, name, strlen(name));
        if (!*place) {
            *place =
                tv_duplicate(arena, &(FunctionKernels){capture, .name = name}, 1, sizeof(FunctionKernels));
            TV_PUSH(arena, families, *place);
        }
        kernel->keeps_values = capture->keeps_values;
        kernel->dump = dumps[i] ? dumps[i] : claim_dump(capture, claimed, kernel, false);
        TV_PUSH(arena, ((FunctionKernels *)*place)->members, kernel);
    }
    return families;
}

static void settle_family(void *task, int channel) {
    const FunctionKernels *family = task;
    TvCapture *capture = family->capture;
    const TvCaptureTally *tally = &capture->tally;
    capture->tally = (TvCaptureTally){0};
    bool is_launched = false;
    TV_EACH (member, family->members)
        is_launched |= (*member)->launches.count > 0;
    TV_EACH (member, family->members) {
        (*member)->has_launched_sibling = is_launched;
        tv_settle_kernel(capture, *member, (*member)->dump);
        tv_send(channel, "settled",
                json_pack("{s:o, s:I, s:I, s:I, s:I, s:I}", "lines",
                          tv_json_new_text(tv_text_string(&capture->lines)), "written",
                          (json_int_t)tally->written, "findings", (json_int_t)tally->findings, "unchecked",
                          (json_int_t)tally->unchecked, "errors", (json_int_t)tally->errors, "unsaved",
                          (json_int_t)tally->unsaved));
    }
}

/* Returns how many kernels that was. */
static size_t collect(TvCapture *capture, TvFinished finished) {
    FunctionKernels *family = finished.task;
    const json_t *settled = json_object_get(finished.results, "settled");
    capture->tally.written += (size_t)tv_json_integer(settled, "written");
    capture->tally.findings += (size_t)tv_json_integer(settled, "findings");
    capture->tally.unchecked += (size_t)tv_json_integer(settled, "unchecked");
    capture->tally.unsaved += (size_t)tv_json_integer(settled, "unsaved");
    capture->tally.errors += (size_t)tv_json_integer(settled, "errors") + (finished.failure != NULL);
    family->lines = tv_format(capture->arena, "%s", tv_json_text(settled, "lines"));
    json_decref(finished.results);
    if (finished.failure)
        tv_complain("%s: %s", family->name, finished.failure);
    return family->members.count;
}

static void show(const char *lines) {
    tv_clear_progress();
    (void)fputs(lines, stderr);
}

static void settle_families(TvCapture *capture, Families families, size_t kernels) {
    TvPool *pool = tv_pool_new(capture->arena, capture->jobs, (TvLimits){.seconds = INFINITY});
    for (size_t started = 0, shown = 0, settled = 0; shown < families.count;) {
        while (started < families.count && tv_pool_has_room(pool))
            tv_pool_start(pool, settle_family, families.items[started++]);
        tv_show_progress(settled, kernels, families.items[shown]->name);
        settled += collect(capture, tv_pool_wait(pool));
        while (shown < families.count && families.items[shown]->lines)
            show(families.items[shown++]->lines);
    }
}

/* Nothing is ever deleted: the command may have been only some of the tests. */
static void find_orphans(TvCapture *capture, const TvMap *claimed) {
    TvNames names = {0};
    TvError error;
    if (tv_is_folder(capture->folder) && !tv_list_folder(capture->arena, capture->folder, &names, &error)) {
        tv_complain("%s", error.message);
        capture->tally.errors++;
    }
    TV_EACH (name, names) {
        const char *extension = tv_extension(*name);
        const char *path = tv_join_path(capture->arena, capture->folder, *name);
        const bool is_pair = strcmp(extension, TV_PAIR_EXTENSION) == 0 && tv_is_output(TV_OUTPUT_PAIR, path);
        if ((!is_pair && strcmp(extension, ".tileirbc") != 0 && strcmp(extension, ".ttir") != 0) ||
            tv_map_get(claimed, *name, strlen(*name)))
            continue;
        tv_capture_say(capture, "orphaned", path,
                       is_pair ? "no two launches ran like this; if they are ordered now, delete it"
                               : "no launch used it; if its kernel is gone, delete it and its contract");
        capture->tally.findings += capture->only_checks;
    }
}

void tv_settle_folder(TvCapture *capture, const TvCatch *catch, bool is_whole) {
    TvMap claimed = {.arena = capture->arena};
    settle_families(capture, find_families(capture, catch, &claimed), catch->kernels.count);
    tv_settle_ensured(capture, catch);
    tv_settle_pairs(capture, catch, &claimed);
    if (is_whole)
        find_orphans(capture, &claimed);
    show(tv_text_string(&capture->lines));
}
