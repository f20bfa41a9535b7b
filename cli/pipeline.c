/* `tileverify pipeline`: runs the stages on the CPU, then has the gate judge their kernels. */
#include "reader/pipeline.h"

#include <string.h>

#include "cli/commands.h"
#include "cli/confirm.h"
#include "cli/console.h"
#include "cli/gate.h"
#include "cli/handover.h"
#include "cli/interpret.h"
#include "cli/output.h"
#include "model/real.h"
#include "report/escape.h"

static const TvOption pipeline_options[] = {
    {"gpu", 0, NULL, "also run each stage on the GPU, and compare with the CPU"},
    {"save", 0, "DIR", "write each array before and after stage N as DIR/N/NAME.in.npy and NAME.out.npy"},
    {0},
};

typedef struct {
    TvArguments gate; /* first, so that a worker finds the rest from its job; its operands are the dumps */
    TvArena *arena;
    TvSettings settings;
    TvPipeline pipeline;
    TvFinishedStages finished;
    TvHandover *handover;
    TvError error;
} Driver;

static const TvFunction *find_entry(const Driver *driver, const TvStage *stage, const TvDump *dump) {
    const TvFunction *found = NULL;
    size_t matches = 0;
    TV_EACH (entry, dump->entries)
        if (!stage->kernel || tv_name_closeness(stage->kernel, *entry) > 0) {
            found = *entry;
            matches++;
        }
    if (matches == 1)
        return found;
    tv_yaml_fail(&driver->pipeline.file, stage->node, "%s has %s; `kernel` must name exactly one",
                 stage->dump, matches ? "several entries that fit" : "no such entry");
    return NULL;
}

/* The contract is found as the gate will find it, so that the one that is checked is the one proved. */
static const TvProblem *load_problem(Driver *driver, const TvStage *stage) {
    TvArguments alone = {.command = driver->gate.command, .options = driver->gate.options};
    TV_PUSH(driver->arena, alone.operands, stage->dump);
    TvInputs inputs;
    if (!tv_is_regular_file(stage->dump)) {
        tv_yaml_fail(&driver->pipeline.file, stage->node, "there is no file %s", stage->dump);
        return NULL;
    }
    if (!tv_find_inputs(driver->arena, &alone, &driver->settings, &inputs, &driver->error))
        return NULL;
    const TvInput *input = &inputs.items[0];
    if (input->error) {
        tv_fail(&driver->error, "%s", input->error);
        return NULL;
    }
    TvDump dump;
    const TvFunction *entry = tv_load_dump(driver->arena, input->path, input->contract, &dump, &driver->error)
                                  ? find_entry(driver, stage, &dump)
                                  : NULL;
    return entry ? tv_bind_problem(driver->arena, dump.module, entry, dump.contract, &driver->error) : NULL;
}

static void keep_contents(TvArena *arena, TvSharedBuffer *buffer, const TvImage *image,
                          const TvPlacement *array) {
    *buffer = (TvSharedBuffer){
        .name = buffer->name, .node = buffer->node, .is_used = true, .scalar = array->scalar};
    const int64_t count = tv_element_count(array->argument);
    for (int64_t position = 0; position < count; position++) {
        const uint64_t bits = tv_image_element(image, array, position);
        TV_PUSH(arena, buffer->values,
                tv_scalar_is_integer(array->scalar)
                    ? (TvNumber){.integer = (int64_t)bits}
                    : (TvNumber){.real = tv_decode_real(array->scalar, bits)});
    }
}

static TvStatus run_stage(Driver *driver, const TvStage *stage) {
    TvArena *arena = driver->arena;
    TvStageLaunch bound = {0};
    const TvProblem *problem = load_problem(driver, stage);
    if (!problem || !tv_bind_stage(&driver->pipeline, stage, problem, &bound)) {
        tv_complain("%s", driver->error.message);
        return bound.is_unchecked ? TV_STATUS_UNKNOWN : TV_STATUS_ERROR;
    }

    const size_t number = driver->finished.count + 1;
    const char *save = tv_option(&driver->gate, "save");
    TvInterpretation run = {arena, problem, bound.launch,
                            .folder =
                                save ? tv_join_path(arena, save, tv_format(arena, "%zu", number)) : NULL};
    TvError note;
    const TvStatus status = tv_interpret(&run, tv_format(arena, "stage %zu", number), &note);
    const char *line =
        tv_format(arena, "%s: %s: %s", driver->pipeline.file.path, problem->function_name, note.message);
    if (status != TV_STATUS_PASS) {
        tv_complain("%s", line);
        return status;
    }
    if (tv_gate_shows_text(&driver->gate) && !tv_flag(&driver->gate, "quiet"))
        tv_show(tv_format(arena, "%s\n", tv_escape(arena, TV_FOR_TERMINAL, line)));

    for (size_t param = 0; param < problem->params.count; param++)
        if (bound.buffers[param])
            keep_contents(arena, bound.buffers[param], run.after, &run.after->storage->params[param]);
    TV_PUSH(arena, driver->finished, (TvFinishedStage){stage->dump, problem, bound});
    TV_PUSH(arena, driver->gate.operands, stage->dump);
    return TV_STATUS_PASS;
}

/* The kernel's stages take the place of its recorded launches, under a label of their own. */
static void confirm_stages(TvArena *arena, const TvJob *job, const TvProblem *problem,
                           const TvVerdict *verdict, json_t *record) {
    const Driver *driver = (const Driver *)job->arguments;
    TvProblem staged = *problem;
    memset(&staged.launches, 0, sizeof staged.launches);
    const char *dump = tv_absolute_path(arena, job->input->path);
    TV_EACH (stage, driver->finished)
        if (strcmp(tv_absolute_path(arena, stage->dump), dump) == 0 &&
            strcmp(stage->problem->entry->name, problem->entry->name) == 0)
            TV_PUSH(arena, staged.launches, stage->bound.launch);

    const char *name = tv_without_extension(arena, tv_base_name(driver->pipeline.file.path));
    TvInput input = *job->input;
    input.label = tv_format(arena, "%s.%s", name, input.label);
    if (staged.launches.count > 0)
        tv_confirm_if_proved(arena, &(TvJob){job->arguments, &input, job->dump, job->entry}, &staged, verdict,
                             record);
}

static void judge_and_confirm_stages(void *task, int channel) {
    tv_judge_then(task, channel, confirm_stages);
}

static json_t *judge_conditions(const TvArguments *arguments, const json_t *records) {
    const Driver *driver = (const Driver *)arguments;
    json_t *conditions =
        tv_judge_conditions(driver->handover, tv_flag(arguments, "launches") ? NULL : records);
    if (tv_gate_shows_text(arguments) && !tv_flag(arguments, "quiet"))
        tv_show(tv_conditions_text(driver->arena, conditions));
    return json_pack("{s:o}", "conditions", conditions);
}

static int run_pipeline(TvArena *arena, TvArguments *arguments) {
    if (arguments->operands.count != 1)
        return tv_complain("name one pipeline file (see `tileverify pipeline --help`)");
    Driver driver = {.gate = {.command = arguments->command, .options = arguments->options}, .arena = arena};
    TvFile file;
    if (!tv_load_settings(arena, &driver.gate, &driver.settings, &driver.error) ||
        !tv_read_file(arena, arguments->operands.items[0], &file, &driver.error) ||
        !tv_read_pipeline(arena, file.path, file.bytes, file.length, &driver.pipeline, &driver.error) ||
        !tv_prepare_for_gpu(arena, &driver.gate, &driver.error))
        return tv_complain("%s", driver.error.message);
    TV_EACH (path, driver.pipeline.files)
        tv_protect_input(*path);
    TV_EACH (stage, driver.pipeline.stages) {
        const TvStatus status = run_stage(&driver, stage);
        if (status != TV_STATUS_PASS)
            return (int)status;
    }
    driver.handover = tv_begin_handover(&driver.pipeline, driver.finished);
    if (!driver.handover)
        return tv_complain("%s", driver.error.message);
    const bool uses_gpu = tv_flag(&driver.gate, "gpu") || tv_flag(&driver.gate, "bundle");
    return tv_run_gate_then(arena, &driver.gate, uses_gpu ? judge_and_confirm_stages : tv_judge,
                            judge_conditions);
}

const TvCommand tv_pipeline_command = {
    "pipeline",
    "FILE",
    "Run launches in order on shared buffers, hold each to its contract, and prove their kernels",
    {pipeline_options, tv_input_options, tv_gpu_options, tv_gate_options, tv_run_options},
    run_pipeline};
