/* `tileverify run`: launches on the CPU alone, for their values. */
#include "cli/interpret.h"

#include <time.h>

#include "cli/commands.h"
#include "cli/console.h"
#include "cli/evidence.h"
#include "cli/launches.h"
#include "cli/output.h"
#include "report/escape.h"
#include "runner/gpu/prepare.h"
#include "runner/npy.h"

static const TvOption run_options[] = {
    {"save", 0, "DIR", "write each array before and after launch N as DIR/N/NAME.in.npy and NAME.out.npy"},
    {0},
};

static bool save_array(const TvInterpretation *run, const TvImage *image, const TvPlacement *array,
                       const char *moment, TvError *error) {
    const char *name = tv_safe_file_name(run->arena, run->problem->params.items[array->place.param].name);
    if (array->place.is_item)
        name = tv_format(run->arena, "%s.%zu", name, array->place.item);
    const TvText file = tv_array_as_npy(run->arena, image, array);
    return tv_write_output(
        TV_OUTPUT_ARRAY,
        tv_join_path(run->arena, run->folder, tv_format(run->arena, "%s.%s.npy", name, moment)), file.bytes,
        file.length, error);
}

static bool save_arrays(const TvInterpretation *run, const TvImage *image, const char *moment,
                        TvError *error) {
    if (!run->folder)
        return true;
    if (!tv_make_folder(run->folder, error))
        return false;
    TV_EACH (allocation, image->storage->allocations)
        TV_EACH (member, allocation->members)
            if (!(*member)->is_list && (*member)->argument->items.count == 0 &&
                !save_array(run, image, *member, moment, error))
                return false;
    return true;
}

static bool has_expectations(const TvStorage *storage) {
    TV_EACH (allocation, storage->allocations)
        TV_EACH (member, allocation->members)
            if ((*member)->argument->expected.count > 0)
                return true;
    return false;
}

/* The interpreter stands where the GPU would. */
static TvStatus check_expectations(const TvInterpretation *run, const TvImage *image, const char *name,
                                   TvError *error) {
    TvTrial trial = tv_new_trial(run->problem, "");
    if (!tv_add_trial_launch(run->arena, &trial, run->problem, &run->launch, name,
                             &(TvPreparation){TV_RACES_NONE, .threads = 1}, error))
        return TV_STATUS_UNKNOWN;
    TV_LIST(uint8_t *) found = {0};
    for (size_t i = 0; i < image->storage->allocations.count; i++)
        TV_PUSH(run->arena, found, image->allocations[i].bytes);
    TvTrialResult result = {0};
    tv_compare_launch(run->arena, &trial.launches.items[trial.launches.count - 1], found.items, &result);
    if (result.outcome == TV_TRIAL_MATCHES)
        return TV_STATUS_PASS;
    tv_fail(error, "%s", result.reason);
    return TV_STATUS_MISMATCH;
}

/* At most once a second, as there may be millions of blocks. */
static void show_blocks(const void *context, int64_t started) {
    static time_t shown;
    const TvInterpretation *run = context;
    const int64_t *grid = run->launch.grid;
    if (time(NULL) != shown)
        tv_show_progress((size_t)started, (size_t)grid[0] * (size_t)grid[1] * (size_t)grid[2],
                         tv_format(run->arena, "blocks of %s", run->problem->function_name));
    shown = time(NULL);
}

TvStatus tv_interpret(TvInterpretation *run, const char *name, TvError *note) {
    TvError why;
    show_blocks(run, 0);
    const TvStorage *storage = tv_honour_requires(run->arena, run->problem, &run->launch, &why)
                                   ? tv_lay_out(run->arena, run->problem, &run->launch, &why)
                                   : NULL;
    TvImage *image = storage ? tv_launch_image(run->arena, storage, &why) : NULL;
    if (image && !save_arrays(run, image, "in", note))
        return TV_STATUS_ERROR;
    const TvReferenceOptions options = {.threads = 1, .on_start = show_blocks, .context = run};
    if (!image || !tv_run_reference(run->arena, image, &options, &why)) {
        tv_fail(note, "%s did not finish: %s", name, why.message);
        return TV_STATUS_UNKNOWN;
    }
    run->after = image;
    if (!save_arrays(run, image, "out", note))
        return TV_STATUS_ERROR;
    const bool is_checked = has_expectations(storage);
    tv_fail(note, "%s ran%s", name, is_checked ? ", and matches its `expect` files" : "");
    return is_checked ? check_expectations(run, image, name, note) : TV_STATUS_PASS;
}

static TvStatus run_entry(TvArena *arena, const TvProblem *problem, const char *folder) {
    const TvLaunchList launches = tv_launches_to_run(arena, problem);
    if (launches.count == 0)
        return tv_complain("%s: no launch of `%s` was found; record one under `launches`",
                           problem->module->path, problem->function_name);
    TvStatus status = TV_STATUS_PASS;
    for (size_t i = 0; i < launches.count; i++) {
        TvInterpretation run = {tv_arena_new(), problem, launches.items[i],
                                .folder = folder ? tv_join_path(arena, folder, tv_format(arena, "%zu", i + 1))
                                                 : NULL};
        TvError note;
        status = tv_worse_status(status, tv_interpret(&run, tv_format(arena, "launch %zu", i + 1), &note));
        const char *line =
            tv_format(arena, "%s: %s: %s", problem->module->path, problem->function_name, note.message);
        tv_show(tv_format(arena, "%s\n", tv_escape(arena, TV_FOR_TERMINAL, line)));
        tv_arena_free(run.arena);
    }
    return status;
}

static TvStatus run_input(TvArena *arena, const TvInput *input, const char *folder, bool is_alone) {
    TvDump dump;
    TvError error;
    if (input->error || !tv_load_input(arena, input, &dump, &error))
        return tv_complain("%s", input->error ? input->error : error.message);
    TvStatus status = TV_STATUS_PASS;
    for (size_t entry = 0; entry < dump.entries.count; entry++) {
        const TvProblem *problem =
            tv_bind_problem(arena, dump.module, dump.entries.items[entry], dump.contract, &error);
        const char *own = folder;
        if (folder && (!is_alone || dump.entries.count > 1))
            own = tv_join_path(arena, folder, tv_evidence_label(arena, input, entry, dump.entries.count));
        status = tv_worse_status(status, problem ? run_entry(arena, problem, own)
                                                 : (TvStatus)tv_complain("%s", error.message));
    }
    return status;
}

static int run_inputs(TvArena *arena, TvArguments *arguments) {
    TvError error;
    TvSettings settings;
    TvInputs inputs;
    if (!tv_load_settings(arena, arguments, &settings, &error) ||
        !tv_find_inputs(arena, arguments, &settings, &inputs, &error))
        return tv_complain("%s", error.message);
    TvStatus status = TV_STATUS_PASS;
    TV_EACH (input, inputs)
        status =
            tv_worse_status(status, run_input(arena, input, tv_option(arguments, "save"), inputs.count == 1));
    return (int)status;
}

const TvCommand tv_run_command = {"run",
                                  "PATH...",
                                  "Run each kernel's launches on the CPU interpreter, for their values",
                                  {tv_input_options, run_options},
                                  run_inputs};
