/* `tileverify seal`. It has none of the gate's options that narrow a verdict or excuse a finding, so a
 * project's settings cannot bring those in. */
#include <string.h>

#include "base/map.h"
#include "cli/cache.h"
#include "cli/capture/code.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/guard/seal.h"
#include "cli/incomplete.h"
#include "cli/judge.h"
#include "cli/output.h"
#include "cli/pair/open.h"
#include "cli/run.h"
#include "report/escape.h"
#include "report/terminal.h"

static const TvOption seal_options[] = {
    {"strict", 0, NULL, "leave out a proof that assumes accesses stay in bounds"},
    {"no-cache", 0, NULL, "neither read nor write the cache"},
    {"cache-dir", 0, "DIR", "where the cache is (default: ~/.cache/tileverify)"},
    {0},
};

typedef struct {
    TvArena *arena;
    const TvArguments *arguments;
    const char *folder;
    TvMap digests; /* by path, from before the run */
    const TvSettings *settings;
    json_t *kernels;
    size_t pairs, proved_pairs;
    TvStatus status;
} Sealer;

static void note_digest(Sealer *sealer, const char *path) {
    TvArena *scratch = tv_arena_new();
    TvFile file;
    if (path && tv_read_file(scratch, path, &file, &(TvError){0}))
        *tv_map_place(&sealer->digests, path, strlen(path)) =
            tv_format(sealer->arena, "%s", tv_digest(file.bytes, file.length).hex);
    tv_arena_free(scratch);
}

/* The verdict is of these bytes only if they were there before it and after it. */
static bool add_file(const Sealer *sealer, TvArena *arena, json_t *sealed, const char *key, TvFile *file,
                     TvError *error) {
    const char *path = file->path, *before = tv_map_get(&sealer->digests, path, strlen(path));
    if (!tv_read_file(arena, path, file, error))
        return false;
    tv_json_set_text(sealed, key, tv_relative_path(arena, sealer->folder, path));
    tv_json_set_text(sealed, tv_format(arena, "%s_digest", key), before);
    return (before && strcmp(before, tv_digest(file->bytes, file->length).hex) == 0) ||
           tv_fail(error, "%s changed while it was judged", path);
}

static const char *fingerprint_of(TvArena *arena, const TvFile *dump, TvError *error) {
    const char *code = tv_code_of(arena, dump, error);
    return code ? tv_format(arena, "%s", tv_digest(code, strlen(code)).hex) : NULL;
}

static bool describe(const Sealer *sealer, TvArena *arena, const json_t *record, json_t *sealed,
                     TvError *error) {
    static const char *const copied[] = {"kernel", "function", "verdict", "reason"};
    TvFile dump = {.path = tv_json_text(record, "file")},
           contract = {.path = tv_json_text(record, "contract")};
    if (!add_file(sealer, arena, sealed, "dump", &dump, error) ||
        (*contract.path && !add_file(sealer, arena, sealed, "contract", &contract, error)))
        return false;
    const char *fingerprint = fingerprint_of(arena, &dump, error);
    if (!fingerprint)
        return false;
    tv_json_set_text(sealed, "fingerprint", fingerprint);
    for (size_t i = 0; i < TV_COUNT_OF(copied); i++)
        if (tv_json_has(record, copied[i]))
            tv_json_set_text(sealed, copied[i], tv_json_text(record, copied[i]));
    json_t *unchecked = tv_json_add_array(sealed, "unchecked");
    TV_EACH_JSON (assumption, json_object_get(record, "assumptions"))
        if (tv_json_flag(assumption, "unchecked"))
            tv_json_push(unchecked, tv_json_new_text(tv_json_text(assumption, "text")));
    return true;
}

static TvStatus status_of(TvOutcome outcome) {
    static const TvStatus statuses[] = {[TV_UNKNOWN] = TV_STATUS_UNKNOWN,
                                        [TV_RACE_FREE] = TV_STATUS_PASS,
                                        [TV_RACE] = TV_STATUS_RACE,
                                        [TV_ERROR] = TV_STATUS_ERROR,
                                        [TV_UNSAFE] = TV_STATUS_RACE};
    return statuses[outcome];
}

/* The guard knows a kernel by its code, and the seal has bytecode in place of the text beside it. */
static void mark_half(const Sealer *sealer, TvArena *arena, const TvFile *half, bool *is_in_pair) {
    const char *fingerprint = fingerprint_of(arena, half, &(TvError){0});
    const char *stem = tv_without_extension(arena, tv_relative_path(arena, sealer->folder, half->path));
    TV_EACH_JSON (sealed, sealer->kernels)
        is_in_pair[sealed_index] |=
            (fingerprint && tv_json_is(sealed, "fingerprint", fingerprint)) ||
            strcmp(tv_without_extension(arena, tv_json_text(sealed, "dump")), stem) == 0;
}

/* Pairs come after all kernels. The guard sees no streams, so a kernel's proof stands only with its pairs'.
 * One that cannot be read may be any kernel's. */
static void take_pair(Sealer *sealer, TvArena *arena, const json_t *record) {
    const char *path = tv_json_text(record, "file"), *name = tv_base_name(path);
    const bool is_proved = tv_record_outcome(record) == TV_RACE_FREE;
    TvDump pair = {0};
    TvError ignored;
    const bool is_read = tv_read_file(arena, path, &pair.file, &ignored) &&
                         tv_read_pair_halves(arena, sealer->arguments, sealer->settings, &pair, &ignored);
    bool *is_in_pair = TV_NEW_ARRAY(arena, bool, json_array_size(sealer->kernels));
    for (size_t side = 0; is_read && side < TV_SIDES; side++)
        mark_half(sealer, arena, &pair.halves[side].file, is_in_pair);
    TV_EACH_JSON (sealed, sealer->kernels) {
        if (!tv_json_is(sealed, "verdict", "race-free") || (is_read && !is_in_pair[sealed_index]))
            continue;
        if (is_proved) {
            tv_json_push(
                json_object_get(sealed, "unchecked"),
                tv_json_new_text(tv_format(arena, "launches that run at once are as %s says", name)));
        } else {
            tv_json_set_text(sealed, "verdict", tv_json_text(record, "verdict"));
            tv_json_set_text(sealed, "reason", tv_format(arena, "not by itself, but in %s", name));
        }
    }
    sealer->pairs++;
    sealer->proved_pairs += is_proved;
}

static const char *summary_of(const Sealer *sealer, const char *path) {
    TvText text = {.arena = sealer->arena};
    size_t proved = 0;
    TV_EACH_JSON (sealed, sealer->kernels)
        proved += tv_json_is(sealed, "verdict", "race-free");
    tv_appendf(&text, "%s: %zu of %zu kernels proved", path, proved, json_array_size(sealer->kernels));
    if (sealer->pairs)
        tv_appendf(&text, ", and %zu of %zu pairs of launches", sealer->proved_pairs, sealer->pairs);
    return tv_text_string(&text);
}

static void take_record(void *context, TvArena *arena, json_t *record) {
    Sealer *sealer = context;
    TvStatus status = status_of(tv_record_outcome(record));
    json_t *sealed = json_object();
    TvError error;
    if (status != TV_STATUS_PASS)
        tv_show(tv_record_text(arena, record, tv_wants_colour(sealer->arguments)));
    const bool was_read = *tv_json_text(record, "kernel") != '\0';
    if (strcmp(tv_extension(tv_json_text(record, "file")), TV_PAIR_EXTENSION) == 0)
        take_pair(sealer, arena, record);
    else if (was_read && describe(sealer, arena, record, sealed, &error))
        tv_json_push(sealer->kernels, json_incref(sealed));
    else if (was_read)
        status = (TvStatus)tv_complain("%s", error.message);
    sealer->status = tv_worse_status(sealer->status, status);
    json_decref(sealed);
}

static int run_seal(TvArena *arena, TvArguments *arguments) {
    if (arguments->operands.count != 1 || !tv_is_folder(arguments->operands.items[0]))
        return tv_complain("`seal` needs one folder: tileverify seal DIR");
    Sealer sealer = {arena, arguments, arguments->operands.items[0], .digests.arena = arena};
    const char *path = tv_seal_path(arena, sealer.folder);
    TvSettings settings;
    sealer.settings = &settings;
    TvInputs inputs;
    TvError error;
    if (!tv_may_write_output(TV_OUTPUT_SEAL, path, &error) ||
        !tv_load_settings(arena, arguments, &settings, &error) ||
        !tv_find_inputs(arena, arguments, &settings, &inputs, &error))
        return tv_complain("%s", error.message);
    tv_add_incomplete_folders(arena, &inputs);
    TV_EACH (input, inputs) {
        note_digest(&sealer, input->path);
        note_digest(&sealer, input->contract);
    }
    json_t *seal = tv_json_new_stored(TV_SEAL_FORMAT);
    tv_json_set_text(seal, "build", tv_build_id(arena));
    sealer.kernels = tv_json_add_array(seal, "kernels");
    tv_run(arena, &(TvRunRequest){arguments, &settings, tv_judge, take_record, NULL, &sealer}, inputs);
    const char *text = tv_json_readable(arena, seal), *summary = summary_of(&sealer, path);
    json_decref(seal);
    /* With its output lost the run has stopped early, perhaps before a pair that takes a proof back. */
    if (tv_output_is_lost())
        return TV_STATUS_ERROR;
    if (!tv_write_output(TV_OUTPUT_SEAL, path, text, strlen(text), &error))
        return tv_complain("%s", error.message);
    tv_show(tv_format(arena, "%s\n", tv_escape(arena, TV_FOR_TERMINAL, summary)));
    return (int)sealer.status;
}

const TvCommand tv_seal_command = {"seal",
                                   "DIR",
                                   "Judge a folder, and record in it what is proved, for tileverify.guard",
                                   {seal_options, tv_run_options},
                                   run_seal};
