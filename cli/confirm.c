#include "cli/confirm.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/capture/embedded.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/evidence.h"
#include "cli/gate.h"
#include "cli/launches.h"
#include "cli/output.h"
#include "cli/pair/confirm.h"
#include "model/allowed.h"
#include "model/library.h"
#include "reader/write.h"
#include "report/launch.h"
#include "runner/gpu/assembler.h"
#include "runner/gpu/driver.h"

const TvOption tv_gpu_options[] = {
    {"bundle", 0, "DIR",
     "use no GPU here; write a folder whose `run` does the rest on a machine that has one"},
    {"gpu-name", 0, "ARCH", "assemble for this architecture, such as sm_90 (default: the GPU's)"},
    {"tileiras", 0, "FILE", "NVIDIA's assembler (default: TILEVERIFY_TILEIRAS, PATH, or its wheel)"},
    {"tilelib", 0, "FILE",
     "a library that the kernels call; may be repeated (default: the dump's stem with .tilelib)"},
    {"python", 0, "FILE", "the Python whose Triton compiles TTIR (default: python3)"},
    {"all-blocks", 0, NULL, "interpret every block of a large launch, not a sample"},
    {"gpu-timeout", 0, "SECONDS", "for one launch on the GPU (default: 10)"},
    {0},
};

typedef struct {
    TvArena *arena;
    const TvArguments *arguments;
    const TvConfirmation *confirmation;
    json_t *report;
    TvGpu gpu;
    TvTrial trial;
} Confirmer;

static bool copy_runner(TvArena *arena, const char *folder, TvError *error) {
    char self[4096] = "";
    if (readlink("/proc/self/exe", self, sizeof self - 1) < 0)
        return tv_fail(error, "cannot find where this program is installed: %s", strerror(errno));
    const char *path = tv_join_path(arena, folder, "run");
    TvFile runner;
    if (!tv_read_file(arena, tv_join_path(arena, tv_folder_of(arena, self), "tileverify-bundle"), &runner,
                      error) ||
        !tv_write_output(TV_OUTPUT_RUNNER, path, runner.bytes, runner.length, error))
        return false;
    return chmod(path, 0755) == 0 || tv_fail(error, "%s: %s", path, strerror(errno));
}

bool tv_prepare_for_gpu(TvArena *arena, const TvArguments *arguments, TvError *error) {
    const char *folder = tv_option(arguments, "bundle");
    const char *architecture = tv_option(arguments, "gpu-name");
    if (architecture && (strncmp(architecture, "sm_", 3) != 0 || strspn(architecture + 3, "0123456789") == 0))
        return tv_fail(error, "--gpu-name takes an architecture such as sm_90, not `%s`", architecture);
    if (folder && !architecture)
        return tv_fail(error, "--bundle needs --gpu-name, such as sm_90, as there is no GPU to ask");
    return !folder || (tv_make_folder(folder, error) && copy_runner(arena, folder, error));
}

static bool conclude(const Confirmer *confirmer, const char *result, TvStatus status, const char *text) {
    tv_json_set_text(confirmer->report, "result", result);
    tv_json_set_integer(confirmer->report, "status", status);
    tv_json_set_text(confirmer->report, "text", text);
    return status == TV_STATUS_PASS;
}

static bool give_up(const Confirmer *confirmer, TvTrialOutcome outcome, const char *text) {
    return conclude(confirmer, tv_trial_word(outcome), (TvStatus)tv_trial_status(outcome), text);
}

static bool find_gpu(Confirmer *confirmer) {
    TvError error;
    const char *architecture = tv_option(confirmer->arguments, "gpu-name");
    if (!tv_flag(confirmer->arguments, "bundle")) {
        if (!tv_open_gpu(confirmer->arena, &confirmer->gpu, &error))
            return give_up(confirmer, TV_TRIAL_UNAVAILABLE, error.message);
        tv_json_set_text(confirmer->report, "device", confirmer->gpu.name);
        tv_json_set_text(confirmer->report, "driver", confirmer->gpu.driver_version);
        architecture = architecture ? architecture : confirmer->gpu.architecture;
    }
    tv_json_set_text(confirmer->report, "architecture", architecture);
    confirmer->trial = tv_new_trial(confirmer->confirmation->problem, architecture);
    return true;
}

static bool compile_with_triton(Confirmer *confirmer, TvError *error) {
    const TvProblem *problem = confirmer->confirmation->problem;
    const char *python = tv_option(confirmer->arguments, "python");
    const TvEmbeddedFile *script = tv_embedded_files;
    while (strcmp(script->path, "hooks/compile_ttir.py") != 0)
        script++;
    const TvTritonJob job = {python ? python : "python3",
                             tv_copy_text(confirmer->arena, (const char *)script->bytes, script->length),
                             problem->module->ttir, problem->compiler};
    return tv_compile_triton(confirmer->arena, &job, &confirmer->trial, error);
}

static bool find_libraries(const Confirmer *confirmer, const TvOp *call, TvAssembly *assembly,
                           TvError *error) {
    TV_EACH (given, confirmer->arguments->options)
        if (!strcmp(given->option->name, "tilelib"))
            TV_PUSH(confirmer->arena, assembly->libraries, given->value);
    const char *dump = confirmer->confirmation->problem->module->path;
    if (assembly->libraries.count == 0)
        TV_PUSH(confirmer->arena, assembly->libraries,
                tv_format(confirmer->arena, "%s.tilelib", tv_without_extension(confirmer->arena, dump)));
    TV_EACH (library, assembly->libraries)
        if (access(*library, R_OK) != 0)
            return tv_fail(error, "no library for `%s`: %s: %s; name one with --tilelib",
                           call->attributes.text, *library, strerror(errno));
    return true;
}

/* Even bytecode is written anew, so that what runs is the very IR that was proved. The module's own entry has
 * the calls, of which the problem's has only the effects. */
static bool assemble_tile_ir(Confirmer *confirmer, TvError *error) {
    const TvProblem *problem = confirmer->confirmation->problem;
    const TvFunction *entry = problem->entry;
    TV_EACH (function, problem->module->functions)
        if ((*function)->name == problem->entry->name && (*function)->offset == problem->entry->offset)
            entry = *function;
    TvText bytecode = {.arena = confirmer->arena};
    TvAssembly assembly = {
        .assembler = tv_find_assembler(confirmer->arena, tv_option(confirmer->arguments, "tileiras"), error)};
    if (!assembly.assembler || !tv_write_bytecode(&bytecode, problem->module, entry, false, error))
        return false;
    TV_EACH (op, entry->ops)
        if ((*op)->code == TV_OP_CALL && !assembly.libraries.count &&
            !find_libraries(confirmer, *op, &assembly, error))
            return false;
    assembly.bytecode = bytecode.bytes;
    assembly.size = bytecode.length;
    return tv_assemble(confirmer->arena, &assembly, &confirmer->trial, error);
}

/* Hopper has no multicast in Tile IR, and on later GPUs such memory takes several of them and an NVSwitch. */
static bool needs_one_gpu(const Confirmer *confirmer) {
    TV_EACH (op, confirmer->confirmation->problem->entry->ops)
        if (tv_op_is_access(*op) && tv_is_multicast(*op))
            return give_up(
                confirmer, TV_TRIAL_UNAVAILABLE,
                "it uses multicast memory, which confirm does not set up: that takes several GPUs of "
                "sm_100 or later, and Hopper cannot run it");
    return true;
}

static bool assemble(Confirmer *confirmer);

static bool assemble_halves(Confirmer *confirmer) {
    const TvLaunchPair *pair = confirmer->confirmation->pair;
    TvTrial *trial = &confirmer->trial;
    trial->halves = TV_NEW_ARRAY(confirmer->arena, TvTrial, TV_SIDES);
    trial->is_dependent = pair->is_dependent;
    for (size_t side = 0; side < TV_SIDES; side++) {
        Confirmer own = *confirmer;
        own.confirmation = &(TvConfirmation){.problem = pair->kernels[side]};
        own.trial = tv_new_trial(pair->kernels[side], trial->architecture);
        if (!assemble(&own))
            return false;
        if (own.trial.scratch_bytes)
            return give_up(confirmer, TV_TRIAL_UNAVAILABLE,
                           "a kernel that makes descriptors is not run in a pair");
        own.trial.slot_count = (unsigned)pair->kernels[side]->entry->body->arguments.count;
        trial->halves[side] = own.trial;
        trial->assembler = own.trial.assembler;
    }
    return true;
}

static bool assemble(Confirmer *confirmer) {
    TvError error;
    if (confirmer->confirmation->pair)
        return assemble_halves(confirmer);
    const bool is_triton = confirmer->confirmation->problem->entry->triton;
    if (!(is_triton ? compile_with_triton : assemble_tile_ir)(confirmer, &error))
        return give_up(confirmer, TV_TRIAL_UNAVAILABLE, error.message);
    tv_json_set_text(confirmer->report, "assembler", confirmer->trial.assembler);
    return true;
}

/* The proof stands in for the blocks that are not interpreted, so it must cover the launch. A recorded one
 * need not meet the defaults. */
static bool add_launch(Confirmer *confirmer, const TvLaunch *launch, const char *name, TvError *error) {
    const TvConfirmation *confirmation = confirmer->confirmation;
    const bool may_sample = confirmation->is_proved_safe && !tv_flag(confirmer->arguments, "all-blocks") &&
                            tv_check_launch(confirmation->problem, launch, false, error) == TV_LAUNCH_ALLOWED;
    const TvPreparation preparation = {confirmation->stance, (unsigned)tv_processor_count(), may_sample};
    return tv_add_trial_launch(confirmer->arena, &confirmer->trial, confirmation->problem, launch, name,
                               &preparation, error);
}

static bool interpret(Confirmer *confirmer) {
    TvArena *arena = confirmer->arena;
    const TvConfirmation *confirmation = confirmer->confirmation;
    if (confirmation->launches.count == 0)
        return give_up(confirmer, TV_TRIAL_INCONCLUSIVE,
                       "no launch was found that meets the contract and stays inside its arrays; record one "
                       "under `launches`");

    json_t *launches = tv_json_add_array(confirmer->report, "launches");
    for (size_t i = 0; i < confirmation->launches.count; i++) {
        TvLaunch launch = confirmation->launches.items[i];
        const char *name = tv_format(arena, "launch %zu", i + 1);
        json_t *described = tv_launch_to_json(arena, confirmation->problem, &launch);
        tv_json_push(launches, tv_json_new_text(tv_launch_summary(arena, described)));
        json_decref(described);
        TvError error;
        if (!tv_honour_requires(arena, confirmation->problem, &launch, &error) ||
            !add_launch(confirmer, &launch, name, &error))
            return give_up(confirmer, TV_TRIAL_INCONCLUSIVE,
                           tv_format(arena, "%s was not run: %s", name, error.message));
    }
    tv_json_set_text(confirmer->report, "sampled", tv_trial_sampling(arena, &confirmer->trial));
    return true;
}

static const char *trial_path(TvArena *arena, const TvArguments *arguments, const char *label) {
    return tv_join_path(arena, tv_option(arguments, "bundle"), tv_format(arena, "%s.trial", label));
}

static void save(const Confirmer *confirmer) {
    TvError error;
    size_t size = 0;
    const uint8_t *bytes = tv_encode_trial(confirmer->arena, &confirmer->trial, &size);
    const char *path = trial_path(confirmer->arena, confirmer->arguments, confirmer->confirmation->label);
    const char *sampling = tv_json_text(confirmer->report, "sampled");
    if (tv_write_output(TV_OUTPUT_TRIAL, path, bytes, size, &error))
        conclude(confirmer, "bundled", TV_STATUS_PASS,
                 tv_format(confirmer->arena, "not run yet; it is in %s%s%s", path, *sampling ? "; " : "",
                           sampling));
    else
        conclude(confirmer, "error", TV_STATUS_ERROR, error.message);
}

/* For a kernel that was let through without the `hardware` checks; see docs/assembler.md. */
static const char *likely_cause(const TvConfirmation *confirmation, TvTrialOutcome outcome) {
    if (outcome != TV_TRIAL_DIFFERS || confirmation->stance >= TV_RACES_SOUGHT ||
        confirmation->problem->entry->triton)
        return "";
    TV_EACH (op, confirmation->problem->entry->ops)
        if (tv_op_is_access(*op) && tv_op_effect((*op)->code) == TV_EFFECT_READ &&
            (*op)->attributes.ordering != TV_WEAK)
            return "; tileiras 13.5 lets warps see different values of one atomic load, so try an atomic add "
                   "of 0 in its place";
    return "";
}

static void run(const Confirmer *confirmer) {
    static const char *const CHECKS[TV_CHECK_COUNT] = {"untouched", "exact",   "close",    "undefined",
                                                       "scheduled", "library", "unsampled"};
    const double timeout = tv_option_number(confirmer->arguments, "gpu-timeout", TV_GPU_TIMEOUT_SECONDS);
    const TvTrialResult result = tv_run_trial(confirmer->arena, &confirmer->gpu, &confirmer->trial, timeout);
    conclude(confirmer, tv_trial_word(result.outcome), (TvStatus)tv_trial_status(result.outcome),
             tv_format(confirmer->arena, "%s%s", tv_trial_summary(confirmer->arena, &result),
                       likely_cause(confirmer->confirmation, result.outcome)));
    json_t *elements = tv_json_add_object(confirmer->report, "elements");
    for (size_t check = 0; check < TV_CHECK_COUNT; check++)
        tv_json_set_integer(elements, CHECKS[check], (int64_t)result.elements[check]);
}

json_t *tv_confirm(TvArena *arena, const TvArguments *arguments, const TvConfirmation *confirmation) {
    Confirmer confirmer = {arena, arguments, confirmation, .report = json_object()};
    if (needs_one_gpu(&confirmer) && find_gpu(&confirmer) && assemble(&confirmer) && interpret(&confirmer))
        (tv_flag(arguments, "bundle") ? save : run)(&confirmer);
    return confirmer.report;
}

static TvRaceStance stance_of(const TvVerdict *verdict) {
    TV_EACH (race, verdict->races)
        if (!race->data_dependent)
            return TV_RACES_ACCEPTED;
    return TV_RACES_NONE;
}

static bool is_proved_safe(const TvVerdict *verdict) {
    TV_EACH (race, verdict->races)
        if (race->kind == TV_BETWEEN_BLOCKS)
            return false;
    return tv_passes(verdict) && verdict->bounds_proved && stance_of(verdict) == TV_RACES_NONE;
}

/* An earlier trial of the kernel goes first, lest it stand in the bundle for one that now races. */
void tv_confirm_if_proved(TvArena *arena, const TvJob *job, const TvProblem *problem,
                          const TvVerdict *verdict, json_t *record) {
    const char *label = tv_evidence_label(arena, job->input, job->entry, job->dump->entries.count);
    if (tv_flag(job->arguments, "bundle"))
        tv_remove_output(TV_OUTPUT_TRIAL, trial_path(arena, job->arguments, label));
    if (tv_record_status(record) != TV_STATUS_PASS)
        return;
    if (job->input->is_pair) {
        json_t *report = tv_confirm_proved_pair(arena, job, label);
        if (report)
            tv_json_set(record, "gpu", report);
        return;
    }
    const TvConfirmation confirmation = {problem, tv_launches_to_run(arena, problem), stance_of(verdict),
                                         label, .is_proved_safe = is_proved_safe(verdict)};
    tv_json_set(record, "gpu", tv_confirm(arena, job->arguments, &confirmation));
}

static void judge_and_confirm(void *task, int channel) {
    tv_judge_then(task, channel, tv_confirm_if_proved);
}

static int run_confirm(TvArena *arena, TvArguments *arguments) {
    TvError error;
    if (!tv_prepare_for_gpu(arena, arguments, &error))
        return tv_complain("%s", error.message);
    return tv_run_gate(arena, arguments, judge_and_confirm);
}

const TvCommand tv_confirm_command = {"confirm",
                                      "PATH...",
                                      "Prove each kernel, then run it on the GPU and compare with the CPU",
                                      {tv_input_options, tv_gpu_options, tv_gate_options, tv_run_options},
                                      run_confirm};
