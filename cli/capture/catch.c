#include "cli/capture/catch.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/capture/code.h"
#include "cli/capture/concurrent.h"
#include "cli/capture/intake.h"
#include "cli/capture/paths.h"
#include "cli/host/traces.h"
#include "reader/binary.h"
#include "reader/contract/entry_name.h"
#include "reader/demangle.h"
#include "reader/dump.h"
#include "reader/fatbin.h"
#include "reader/write.h"

enum { LONGEST_NAME = 100, DIGEST_DIGITS = 8 };

struct TvCaughtModule {
    TvFile bytecode, image, about; /* the last only from cuTile Python */
    const char *lack;              /* why a fatbin gives no bytecode, or NULL */
    bool is_loaded;
};

void tv_add_fault(TvCatch *catch, const char *fault) {
    TV_EACH (known, catch->faults)
        if (strcmp(*known, fault) == 0)
            return;
    TV_PUSH(catch->arena, catch->faults, tv_format(catch->arena, "%s", fault));
}

static bool read_part(TvCatch *catch, const char *module, const char *part, TvFile *file) {
    TvError ignored;
    return tv_read_file(catch->arena,
                        tv_format(catch->arena, "%s/modules/%s/%s", catch->folder, module, part), file,
                        &ignored);
}

/* A module's image appears last. */
static void find_new_modules(TvCatch *catch) {
    TvArena *scratch = tv_arena_new();
    TvNames names = {0};
    TvError error;
    if (!tv_list_folder(scratch, tv_join_path(scratch, catch->folder, "modules"), &names, &error))
        tv_add_fault(catch, error.message);
    TV_EACH (name, names) {
        void **place = tv_map_place(&catch->module_names, *name, strlen(*name));
        TvCaughtModule module = {0};
        if (*place || !read_part(catch, *name, "image", &module.image) ||
            !read_part(catch, *name, "bytecode", &module.bytecode))
            continue;
        if (!read_part(catch, *name, "about", &module.about))
            module.about = (TvFile){.bytes = ""};
        *place = tv_duplicate(catch->arena, &module, 1, sizeof module);
        TV_PUSH(catch->arena, catch->modules, *place);
    }
    tv_arena_free(scratch);
}

/* Where several modules gave one image, Python's has the most to say, and then one that still waits. */
static int preference(const TvCaughtModule *module) {
    return 1 + 2 * (module->about.length > 0) + !module->is_loaded;
}

/* A module that cannot be read is a fault only if it is launched. */
static void name_entries(const TvCaughtModule *source, uint32_t number, TvText *answer) {
    TvError ignored;
    TvModuleAnswer head = {.number = number};
    TvText names = {.arena = answer->arena};
    const TvModule *module =
        tv_read_dump(answer->arena, "", source->bytecode.bytes, source->bytecode.length, &ignored);
    for (size_t i = 0; module && i < module->functions.count; i++) {
        const TvFunction *function = module->functions.items[i];
        head.entry_count += function->is_entry;
        if (function->is_entry)
            tv_append_bytes(&names, function->name, strlen(function->name) + 1);
    }
    tv_append_bytes(answer, &head, sizeof head);
    tv_append_bytes(answer, tv_text_string(&names), names.length);
}

static TvFile kept_copy(TvArena *arena, const void *bytes, size_t length) {
    return (TvFile){.bytes = memcpy(tv_allocate(arena, length + 1, 1), bytes, length), length};
}

/* False for one without tile kernels. */
static bool open_fatbin(TvArena *arena, const TvText *image, TvCaughtModule *module) {
    TvBinary binary;
    TvError error;
    if (!tv_open_binary(image->arena, "its module", image->bytes, image->length, &binary, &error))
        module->lack = tv_format(arena, "%s", error.message);
    else if (binary.modules.count == 1)
        module->bytecode = kept_copy(arena, binary.modules.items->bytes, binary.modules.items->length);
    else if (binary.modules.count > 1)
        module->lack = "its fatbin has different Tile IR for several architectures; build for one";
    else if (binary.assembled.count > 0)
        module->lack = "its fatbin has no Tile IR; " TV_KEEP_TILE_IR;
    return module->lack || binary.modules.count > 0;
}

/* Where shims/tileiras.sh left it in an earlier capture. */
static bool find_cached_bytecode(TvArena *arena, const TvText *cubin, TvFile *bytecode) {
    const char *cache = getenv("TILEVERIFY_CACHE");
    return cache && tv_read_file(arena,
                                 tv_format(cubin->arena, "%s/cubins/%s.tilebc", cache,
                                           tv_digest(cubin->bytes, cubin->length).hex),
                                 bytecode, &(TvError){0});
}

/* For an image that no shim has seen made. */
static bool add_module(TvCatch *catch, const TvText *image) {
    TvCaughtModule module = {.about.bytes = ""};
    if (tv_is_bytecode(image->bytes, image->length))
        module.bytecode = kept_copy(catch->arena, image->bytes, image->length);
    else if (!(strncmp(image->bytes, TV_FATBIN_MAGIC, strlen(TV_FATBIN_MAGIC)) == 0
                   ? open_fatbin(catch->arena, image, &module)
                   : find_cached_bytecode(catch->arena, image, &module.bytecode)))
        return false;
    module.image = kept_copy(catch->arena, image->bytes, image->length);
    TV_PUSH(catch->arena, catch->modules, tv_duplicate(catch->arena, &module, 1, sizeof module));
    return true;
}

static void answer_module(TvCatch *catch, const TvText *image, TvText *answer) {
    find_new_modules(catch);
    uint32_t number = 0;
    int best = 0;
    for (uint32_t i = 0; i < catch->modules.count; i++) {
        const TvCaughtModule *module = catch->modules.items[i];
        if (preference(module) >= best && module->image.length >= image->length &&
            memcmp(module->image.bytes, tv_text_string(image), image->length) == 0) {
            best = preference(module);
            number = i;
        }
    }
    if (!best && !add_module(catch, image))
        return;
    number = best ? number : (uint32_t) catch->modules.count - 1;
    catch->modules.items[number]->is_loaded = true;
    name_entries(catch->modules.items[number], number, answer);
}

static const char *stem_of(TvArena *arena, const TvLayout *layout) {
    TvNamePart bare = tv_find_function_name(layout->problem->entry->name);
    char *name = tv_copy_text(arena, bare.start, bare.length < LONGEST_NAME ? bare.length : LONGEST_NAME);
    for (char *letter = name; *letter; letter++)
        *letter = isalnum((unsigned char)*letter) ? *letter : '_';
    TvDigest digest = tv_digest(layout->identity, strlen(layout->identity));
    return tv_format(arena, "%s-%.*s", name, DIGEST_DIGITS, digest.hex);
}

/* A dump is judged whole, so it must not hold entries that its contract is not for. */
static bool isolate(TvArena *arena, const TvModule *module, const TvFunction *entry, TvFile *bytecode,
                    TvError *error) {
    TvText alone = {.arena = arena};
    if (module->functions.count == 1)
        return true;
    if (!tv_write_bytecode(&alone, module, entry, true, error))
        return false;
    *bytecode = (TvFile){bytecode->path, alone.bytes, alone.length};
    return true;
}

static const TvFunction *find_entry(const TvModule *module, const char *name, TvError *error) {
    const TvFunction *entry = NULL;
    TV_EACH (function, module->functions)
        if ((*function)->is_entry && strcmp((*function)->name, name) == 0)
            entry = *function;
    if (entry && !entry->unreadable)
        return entry;
    tv_fail(error, "%s: %s", name, entry ? entry->unreadable : "its bytecode has no such entry");
    return NULL;
}

static bool describe_kernel(TvArena *arena, const TvCaughtModule *source, const char *name,
                            TvCaughtKernel *kernel, TvError *error) {
    TvFile bytecode = {tv_format(arena, "%s", name), source->bytecode.bytes, source->bytecode.length};
    const char *demangled = tv_demangle(arena, name, TV_NAME_INSTANCE);
    if (source->lack) {
        tv_fail(error, "%s was launched, but %s", demangled ? demangled : name, source->lack);
        return false;
    }
    if (!tv_make_paths_relative(arena, &bytecode, error))
        return false;
    const TvModule *module = tv_read_dump(arena, bytecode.path, bytecode.bytes, bytecode.length, error);
    const TvFunction *entry = module ? find_entry(module, name, error) : NULL;
    if (!entry || (!entry->triton && !isolate(arena, module, entry, &bytecode, error)))
        return false;
    TvLayout layout;
    json_t *about = json_loads(source->about.bytes, 0, NULL);
    bool has_layout = tv_find_layout(
        arena, module, entry, json_object_get(json_object_get(about, "entries"), name), &layout, error);
    json_decref(about);
    if (!has_layout)
        return false;
    *kernel = (TvCaughtKernel){bytecode, layout, stem_of(arena, &layout), tv_code_of(arena, &bytecode, error),
                               .uses = tv_slot_uses(arena, layout.problem)};
    return kernel->code != NULL;
}

static uint32_t number_kernel(TvCatch *catch, const TvCaughtKernel *kernel) {
    for (uint32_t i = 0; i < catch->kernels.count; i++)
        if (strcmp(catch->kernels.items[i]->stem, kernel->stem) == 0 &&
            strcmp(catch->kernels.items[i]->code, kernel->code) == 0)
            return i;
    TV_PUSH(catch->arena, catch->kernels, tv_duplicate(catch->arena, kernel, 1, sizeof *kernel));
    if (catch->find_needs)
        catch->find_needs(catch->context, catch->kernels.items[catch->kernels.count - 1]);
    return (uint32_t) catch->kernels.count - 1;
}

static bool catch_kernel(TvCatch *catch, const TvCaughtModule *module, const char *name, uint32_t *number) {
    TvCaughtKernel kernel;
    TvError error;
    bool is_described = describe_kernel(catch->arena, module, name, &kernel, &error);
    if (is_described)
        *number = number_kernel(catch, &kernel);
    else
        tv_add_fault(catch, error.message);
    return is_described;
}

TvCaughtKernel *tv_catch_entry(TvCatch *catch, const char *module, const char *entry) {
    if (!tv_map_get(&catch->module_names, module, strlen(module)))
        find_new_modules(catch);
    const TvCaughtModule *source = tv_map_get(&catch->module_names, module, strlen(module));
    uint32_t number = 0;
    if (!source)
        tv_add_fault(catch, tv_format(catch->arena, "%s: its bytecode was not saved", entry));
    return source && catch_kernel(catch, source, entry, &number) ? catch->kernels.items[number] : NULL;
}

static void answer_plan(TvCatch *catch, const TvCaughtModule *module, const char *name, TvText *answer) {
    TvPlan plan = {0};
    if (!catch_kernel(catch, module, name, &plan.kernel))
        return;
    const TvProblem *problem = catch->kernels.items[plan.kernel]->layout.problem;
    plan.slot_count = (uint32_t)problem->entry->body->arguments.count;
    TV_EACH (param, problem->params)
        plan.has_lists |= param->kind == TV_PARAM_LIST;
    tv_append_bytes(answer, &plan, sizeof plan);
    for (size_t slot = 0; slot < plan.slot_count; slot++) {
        TvSlotPlan slot_plan = tv_plan_slot(problem->entry, slot);
        tv_append_bytes(answer, &slot_plan, sizeof slot_plan);
    }
}

void tv_answer_request(TvCatch *catch, TvMessageHeader request, const TvText *body, TvText *answer) {
    if (request.kind == TV_ASK_MODULE && body->length > 0)
        answer_module(catch, body, answer);
    else if (request.kind == TV_ASK_PLAN && request.subject < catch->modules.count)
        answer_plan(catch, catch->modules.items[request.subject], tv_text_string(body), answer);
    else if (request.kind == TV_ASK_READS && request.subject < catch->kernels.count)
        tv_choose_reads(catch, catch->kernels.items[request.subject], body, answer);
    else if (request.kind == TV_TELL_LAUNCH && request.subject < catch->kernels.count)
        tv_take_launch(catch, catch->kernels.items[request.subject], body, answer);
    else if (request.kind == TV_TELL_PLACE && request.subject < catch->kernels.count)
        tv_take_place(catch, catch->kernels.items[request.subject], body);
    else if (request.kind == TV_TELL_ACCESS)
        tv_take_work(catch, body);
}

/* The hooks leave files, and the recorder leaves links, whose text is the message. */
static void add_misfits(TvCatch *catch) {
    const char *folder = tv_join_path(catch->arena, catch->folder, TV_CAPTURE_FAULTS);
    TvNames names = {0};
    TvFile file;
    TvError error;
    if (!tv_list_folder(catch->arena, folder, &names, &error))
        tv_add_fault(catch, error.message);
    TV_EACH (name, names) {
        const char *path = tv_join_path(catch->arena, folder, *name);
        TvError link = {0};
        if (readlink(path, link.message, sizeof link.message - 1) > 0)
            tv_add_fault(catch, link.message);
        else
            tv_add_fault(catch, tv_read_file(catch->arena, path, &file, &error) ? file.bytes : error.message);
    }
}

static bool was_compiled_for_launch(const TvCaughtModule *module) {
    json_t *about = json_loads(module->about.bytes, 0, NULL);
    bool answer = tv_json_flag(about, "for_launch");
    json_decref(about);
    return answer;
}

void tv_close_catch(TvCatch *catch) {
    tv_close_intake(catch);
    add_misfits(catch);
    find_new_modules(catch);
    bool is_any_compiled = false, is_any_loaded = false;
    TV_EACH (module, catch->modules) {
        is_any_compiled |= was_compiled_for_launch(*module);
        is_any_loaded |= (*module)->is_loaded;
    }
    if (is_any_compiled && !is_any_loaded)
        tv_add_fault(catch,
                     "cuTile Python compiled a kernel, but capture did not see the driver load it; does the "
                     "command replace LD_LIBRARY_PATH?");
    catch->find_needs = NULL; /* no launch will come */
    catch->remarks = tv_read_traces(catch);
    size_t kept = 0;
    TV_EACH (kernel, catch->kernels)
        if ((*kernel)->launches.count > 0 || (*kernel)->host)
            catch->kernels.items[kept++] = *kernel;
    catch->kernels.count = kept;
}
