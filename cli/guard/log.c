#include "cli/guard/log.h"

#include <string.h>

#include "cli/capture/intake.h"
#include "cli/guard/message.h"

static const TvStoredFormat log_format = {"tileverify-guard-log", 1};

/* As the Python hooks leave a module. No driver loaded it, so its name does for an image. */
static bool save_module(TvArena *arena, const char *folder, const json_t *kernel, TvError *error) {
    TvText code = {.arena = arena};
    json_t *about = json_object();
    json_object_set(tv_json_add_object(about, "entries"), tv_json_text(kernel, "entry"),
                    json_object_get(kernel, "about"));
    const char *described = tv_json_line(arena, about);
    json_decref(about);
    return tv_from_hexadecimal(&code, json_object_get(kernel, "code"), error) &&
           tv_make_folder(folder, error) &&
           tv_write_file(tv_join_path(arena, folder, "bytecode"), tv_text_string(&code), code.length,
                         error) &&
           tv_write_text(tv_join_path(arena, folder, "about"), described, error) &&
           tv_write_text(tv_join_path(arena, folder, "image"), folder, error);
}

static bool catch_line(TvCatch *catch, TvArena *arena, TvMap *kernels, const json_t *line, TvError *error) {
    if (!tv_json_has(line, "launch"))
        return tv_fail(error, "this launch was not recorded: %s", tv_json_text(line, "reason"));
    const char *id = tv_json_text(line, "id");
    const json_t *source = json_object_get(line, "kernel");
    void **kernel = tv_map_place(kernels, id, strlen(id));
    if (!*kernel && source) {
        const char *module = tv_format(arena, "logged-%s", tv_digest(id, strlen(id)).hex);
        if (!save_module(arena, tv_format(arena, "%s/modules/%s", catch->folder, module), source, error))
            return false;
        *kernel = tv_catch_entry(catch, module, tv_json_text(source, "entry"));
    }
    if (!*kernel)
        return tv_fail(error, "neither this line nor an earlier one has a kernel that can be read");
    TvCaughtKernel *caught = *kernel;
    TvText raw = {.arena = arena}, ignored = {.arena = arena};
    /* Like a launch in a captured graph, it does not run now, and may lack its contents. */
    if (!tv_raw_launch_from_json(&raw, caught->layout.problem, json_object_get(line, "launch"),
                                 TV_ROUTE_CAPTURED, error))
        return false;
    tv_take_launch(catch, caught, &raw, &ignored);
    return true;
}

void tv_catch_guard_log(TvCatch *catch, const TvFile *log) {
    TvMap kernels = {.arena = catch->arena};
    bool is_log = true;
    for (size_t at = 0, number = 1, length = 0; is_log && at < log->length; at += length + 1, number++) {
        length = strcspn(log->bytes + at, "\n");
        if (strspn(log->bytes + at, " \t") == length)
            continue;
        TvArena *scratch = tv_arena_new();
        const char *place = tv_format(scratch, "%s, line %zu", log->path, number);
        TvError error;
        json_t *line = tv_json_read_stored(log_format, place, log->bytes + at, length, &error);
        is_log = line != NULL;
        if (!line)
            tv_add_fault(catch, error.message);
        else if (!catch_line(catch, scratch, &kernels, line, &error))
            tv_add_fault(catch, tv_format(scratch, "%s: %s", place, error.message));
        json_decref(line);
        tv_arena_free(scratch);
    }
}
