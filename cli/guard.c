/* `tileverify guard`, which tileverify.guard starts. It calls no solver. Questions and answers are lines of
 * JSON; see cli/guard/message.h. Any answer may be an `error`.
 * - Unasked, it first gives the `library` of shims/guard/.
 * - To a `kernel`: its `number`, its `function`, whether it `has_key`, and its `slots`.
 * - To a `number` and a `launch`: the `check`, with its `reason`, the launch as `text`, and the assumptions
 *   that go `unchecked`. Where contents lack, the clauses that are `lacking` them, and the spans `needed`. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/capture/code.h"
#include "cli/capture/contract.h"
#include "cli/capture/embedded.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/guard/cover.h"
#include "cli/guard/key.h"
#include "cli/guard/message.h"
#include "cli/guard/seal.h"
#include "reader/dump.h"

typedef struct {
    TvProved proved;
    const json_t *sealed;
} GuardProof;

typedef struct {
    const TvProblem *own; /* under no contract */
    TV_LIST(GuardProof) proofs;
    TvError why_none;
} GuardedKernel;

typedef struct {
    TvArena *arena;
    const char *folder;
    json_t *seal;
    TV_LIST(GuardedKernel) kernels;
} Guard;

static const TvProblem *read_kernel(TvArena *arena, const json_t *kernel, TvDigest *fingerprint,
                                    TvError *error) {
    const char *name = tv_format(arena, "%s", tv_json_text(kernel, "entry"));
    TvText code = {.arena = arena};
    if (!tv_from_hexadecimal(&code, json_object_get(kernel, "code"), error))
        return NULL;
    const TvFile file = {name, tv_text_string(&code), code.length};
    const TvModule *module = tv_read_dump(arena, name, file.bytes, file.length, error);
    const char *text = module ? tv_code_of(arena, &file, error) : NULL;
    if (!text)
        return NULL;
    *fingerprint = tv_digest(text, strlen(text));
    TvLayout layout;
    TV_EACH (entry, module->functions)
        if ((*entry)->is_entry && !(*entry)->unreadable && strcmp((*entry)->name, name) == 0)
            return tv_find_layout(arena, module, *entry, json_object_get(kernel, "about"), &layout, error)
                       ? layout.problem
                       : NULL;
    tv_fail(error, "its code has no entry `%s` that can be read", name);
    return NULL;
}

/* Dumps with one code may differ in their contracts, and so in the compiler. */
static void find_proofs(const Guard *guard, const TvDigest *fingerprint, GuardedKernel *kernel) {
    bool has_namesake = false, has_dump = false;
    TV_EACH_JSON (sealed, json_object_get(guard->seal, "kernels")) {
        has_namesake |= tv_json_is(sealed, "function", kernel->own->function_name);
        if (!tv_json_is(sealed, "fingerprint", fingerprint->hex) ||
            !tv_json_is(sealed, "kernel", kernel->own->entry->name))
            continue;
        const TvProblem *problem = tv_sealed_problem(guard->arena, guard->folder, sealed, &kernel->why_none);
        if (problem && !tv_names_other_compiler(problem->compiler, kernel->own->compiler))
            TV_PUSH(guard->arena, kernel->proofs,
                    (GuardProof){tv_what_was_proved(guard->arena, problem), sealed});
        else if (problem && !has_dump)
            tv_fail(
                &kernel->why_none,
                "%s is proved for another `compiler` than Triton %d.%d with num_warps=%d and these options",
                problem->module->path, kernel->own->compiler.major, kernel->own->compiler.minor,
                kernel->own->compiler.num_warps);
        has_dump = true;
    }
    if (!has_dump)
        tv_fail(&kernel->why_none, "%s has no sealed dump of %s", guard->folder,
                has_namesake ? "this specialisation: its source, constants, types or alignments differ"
                             : "it");
}

/* Each is a TvKeySlot of shims/guard/plan.h. With no proof, each different launch is still to be reported. */
static void describe_slots(TvArena *arena, const GuardedKernel *kernel, json_t *answer) {
    const TvProblem *own = kernel->own;
    const TvValues *values = &own->entry->body->arguments;
    uint64_t *masks = TV_NEW_ARRAY(arena, uint64_t, values->count);
    bool has_key = tv_has_key(own);
    tv_add_key_bits(own, masks);
    TV_EACH (proof, kernel->proofs) {
        tv_add_key_bits(proof->proved.whole, masks);
        has_key &= tv_has_key(proof->proved.whole);
    }
    tv_json_set_flag(answer, "has_key", has_key);
    json_t *slots = tv_json_add_array(answer, "slots");
    for (size_t slot = 0; slot < values->count; slot++) {
        const TvParam *param = &own->params.items[tv_slot(own, slot).param];
        const TvSlotPlan plan = tv_plan_slot(own->entry, slot);
        const bool is_whole = kernel->proofs.count == 0 && tv_type_is_integer(values->items[slot]->type);
        json_t *described = tv_json_push_object(slots);
        tv_json_set_integer(described, "mask", is_whole ? -1 : (int64_t)masks[slot]);
        tv_json_set_integer(described, "bytes", plan.bytes);
        tv_json_set_integer(described, "rank", param->rank);
        tv_json_set_integer(described, "element_bytes",
                            plan.wants_allocation ? (tv_scalar_storage_bits(param->scalar) + 7) / 8 : 0);
    }
}

static bool answer_kernel(Guard *guard, const json_t *question, json_t *answer, TvError *error) {
    TvDigest fingerprint;
    GuardedKernel kernel = {.own = read_kernel(guard->arena, question, &fingerprint, error)};
    if (!kernel.own)
        return false;
    find_proofs(guard, &fingerprint, &kernel);
    tv_json_set_integer(answer, "number", (int64_t)guard->kernels.count);
    tv_json_set_text(answer, "function", kernel.own->function_name);
    describe_slots(guard->arena, &kernel, answer);
    TV_PUSH(guard->arena, guard->kernels, kernel);
    return true;
}

static void describe_cover(TvArena *arena, const GuardProof *proof, const TvCover *cover, json_t *answer) {
    static const char *const checks[] = {[TV_LAUNCH_ALLOWED] = "allowed",
                                         [TV_LAUNCH_LACKS_CONTENTS] = "lacks contents",
                                         [TV_LAUNCH_UNCHECKED] = "unchecked",
                                         [TV_LAUNCH_REFUSED] = "refused"};
    const TvProblem *problem = proof->proved.whole;
    tv_json_set_text(answer, "check", checks[cover->check]);
    if (cover->check != TV_LAUNCH_ALLOWED)
        tv_json_set_text(answer, "reason",
                         tv_format(arena, "%s: %s",
                                   problem->contract_path ? problem->contract_path : problem->module->path,
                                   cover->why.message));
    tv_json_set(answer, "unchecked", json_incref(json_object_get(proof->sealed, "unchecked")));
    json_t *lacking = tv_json_add_array(answer, "lacking"), *needed = tv_json_add_array(answer, "needed");
    TV_EACH (clause, cover->lacking)
        tv_json_push(lacking, tv_json_new_text(*clause));
    TV_EACH (span, cover->needed)
        tv_json_push(needed,
                     tv_json_new_integers((int64_t[]){(int64_t)span->address, (int64_t)span->length}, 2));
}

static bool answer_launch(TvArena *arena, const GuardedKernel *kernel, const json_t *question, json_t *answer,
                          TvError *error) {
    TvText message = {.arena = arena};
    if (!tv_raw_launch_from_json(&message, kernel->own, question, TV_ROUTE_STREAM, error))
        return false;
    const TvRawLaunch *raw = (const TvRawLaunch *)message.bytes;
    const GuardProof *nearest = NULL;
    TvCover best = {.check = TV_LAUNCH_REFUSED};
    TV_EACH (proof, kernel->proofs) {
        const TvCover cover = tv_cover_of(arena, &proof->proved, raw);
        if (!nearest || cover.check < best.check) {
            nearest = proof;
            best = cover;
        }
    }
    if (nearest) {
        describe_cover(arena, nearest, &best, answer);
    } else {
        tv_json_set_text(answer, "check", "refused");
        tv_json_set_text(answer, "reason", kernel->why_none.message);
    }
    TvLaunch launch;
    TvDeviceArrays arrays;
    if (best.check != TV_LAUNCH_ALLOWED &&
        tv_read_raw_geometry(arena, kernel->own, raw, &launch, &arrays, error))
        tv_json_set_text(answer, "text", tv_launch_text(arena, kernel->own, &launch));
    return true;
}

static bool answer_question(Guard *guard, TvArena *arena, const json_t *question, json_t *answer,
                            TvError *error) {
    const size_t number = (size_t)tv_json_integer(question, "number");
    if (tv_json_has(question, "kernel"))
        return answer_kernel(guard, json_object_get(question, "kernel"), answer, error);
    if (!tv_json_has(question, "launch") || number >= guard->kernels.count)
        return tv_fail(error, "expected a question from tileverify.guard");
    return answer_launch(arena, &guard->kernels.items[number], json_object_get(question, "launch"), answer,
                         error);
}

/* Takes over the answer. */
static void send_answer(TvArena *arena, json_t *answer, const TvError *error) {
    if (error)
        tv_json_set_text(answer, "error", error->message);
    tv_show(tv_json_line(arena, answer));
    json_decref(answer);
}

static void serve(Guard *guard) {
    char *line = NULL;
    for (size_t room = 0; !tv_output_is_lost() && getline(&line, &room, stdin) > 0;) {
        TvArena *scratch = tv_arena_new();
        json_t *question = json_loads(line, 0, NULL), *answer = json_object();
        TvError error;
        const bool is_answered = answer_question(guard, scratch, question, answer, &error);
        send_answer(scratch, answer, is_answered ? NULL : &error);
        json_decref(question);
        tv_arena_free(scratch);
    }
    free(line);
}

static int run_guard(TvArena *arena, TvArguments *arguments) {
    if (arguments->operands.count != 1)
        return tv_complain("`guard` needs one folder; in Python, call tileverify.guard(folder)");
    Guard guard = {.arena = arena, .folder = arguments->operands.items[0]};
    TvError error;
    guard.seal = tv_read_seal(arena, guard.folder, &error);
    json_t *greeting = json_object();
    for (const TvEmbeddedFile *file = tv_embedded_files; guard.seal && file->path; file++)
        if (strcmp(file->path, "lib/guard.so") == 0)
            tv_json_set_text(greeting, "library", tv_to_hexadecimal(arena, file->bytes, file->length));
    send_answer(arena, greeting, guard.seal ? NULL : &error);
    if (!guard.seal)
        return TV_STATUS_ERROR;
    serve(&guard);
    json_decref(guard.seal);
    return TV_STATUS_PASS;
}

const TvCommand tv_guard_command = {
    "guard", "DIR", "Answer the questions of tileverify.guard, which starts this itself", {NULL}, run_guard};
