#include "cli/capture/intake.h"
#include "model/producer.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cli/capture/concurrent.h"
#include "cli/capture/execute.h"
#include "model/argument.h"

/* Past the first, contents are read only if they matter. Past the second they are unknown. */
enum { SMALL_SPAN = 1 << 14, MAX_READ_BYTES = 1 << 29 };

struct TvIntake {
    int spool; /* a file with every launch that is kept, since there may be any number */
    size_t spooled;
    bool is_full;
    TvMap kept;           /* by the digest of a launch's kernel, geometry and contents */
    TvMap have_run;       /* by the digest of its kernel, grid and slots */
    TvExecutor *executor; /* NULL where a GPU runs the kernels */
};

bool tv_open_intake(TvCatch *catch, bool runs_kernels, TvError *error) {
    TvArena *arena = catch->arena;
    const char *path = tv_join_path(arena, catch->folder, "launches");
    TvIntake intake = {.spool = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600),
                       .kept.arena = arena,
                       .have_run.arena = arena};
    if (intake.spool < 0)
        return tv_fail(error, "%s: %s", path, strerror(errno));
    intake.executor = runs_kernels ? tv_new_executor(arena) : NULL;
    catch->intake = tv_duplicate(arena, &intake, 1, sizeof intake);
    return true;
}

static bool start_launch(TvCatch *catch, TvCaughtKernel *kernel, const TvText *body, TvLiveLaunch *live) {
    *live = (TvLiveLaunch){body->arena, kernel, (const TvRawLaunch *)body->bytes, .length = body->length};
    if (!tv_raw_launch_is_whole(kernel->layout.problem, live->raw, body->length)) {
        tv_add_fault(catch, "the recorder sent a launch that cannot be read");
        return false;
    }
    return live->raw->grid[0] && live->raw->grid[1] && live->raw->grid[2];
}

static bool read_geometry(TvLiveLaunch *live, TvError *error) {
    return tv_read_raw_geometry(live->arena, live->kernel->layout.problem, live->raw, &live->launch,
                                &live->arrays, error);
}

/* An output's first contents are noise, and so may be the far end of what a bare pointer reaches, but C++ has
 * no other kind of index array. Each read adds a node to a captured graph. */
static bool wants_contents(const TvLiveLaunch *live, const TvDeviceArray *array) {
    const TvSlotUse *use = tv_use_of(live, array);
    const TvParamKind kind = live->kernel->layout.problem->params.items[array->place.param].kind;
    if (array->span.length == 0 || array->span.length > MAX_READ_BYTES)
        return false;
    if (use->is_needed)
        return true;
    const bool is_cpp_index = use->steers && tv_is_cpp(live->kernel->layout.problem->entry);
    if (!tv_scalar_is_integer(array->scalar) || !(array->is_exact || is_cpp_index) || kind == TV_PARAM_LIST)
        return false;
    return use->steers || (use->is_read && live->raw->route != TV_ROUTE_CAPTURED &&
                           tv_element_span(array->argument) <= SMALL_SPAN);
}

static TvSpans list_spans(const TvLiveLaunch *live) {
    TvSpans spans = {0};
    TV_EACH (param, live->kernel->layout.problem->params)
        if (param->kind == TV_PARAM_LIST && tv_list_span(param, live->raw).length <= MAX_READ_BYTES)
            TV_PUSH(live->arena, spans, tv_list_span(param, live->raw));
    return spans;
}

/* Where the lists are not known yet, the other arguments are. */
static void read_all_but_lists(TvLiveLaunch *live) {
    TvError ignored;
    TvRawLaunch *emptied = tv_duplicate(live->arena, live->raw, 1, live->length);
    TV_EACH (param, live->kernel->layout.problem->params)
        if (param->kind == TV_PARAM_LIST)
            emptied->slots[param->slot + 1].bits = 0;
    live->raw = emptied;
    TV_REQUIRE(read_geometry(live, &ignored));
}

void tv_choose_reads(TvCatch *catch, TvCaughtKernel *kernel, const TvText *body, TvText *answer) {
    TvLiveLaunch live;
    TvError ignored;
    if (!start_launch(catch, kernel, body, &live))
        return;
    TvSpans reads = list_spans(&live);
    const bool has_one_round = live.raw->route == TV_ROUTE_CAPTURED;
    if (has_one_round)
        read_all_but_lists(&live);
    if (has_one_round || read_geometry(&live, &ignored)) {
        if (catch->intake->executor && !has_one_round)
            tv_add_execution_reads(catch->intake->executor, &live, &reads);
        TV_EACH (array, live.arrays)
            if (wants_contents(&live, array))
                TV_PUSH(live.arena, reads, array->span);
    }
    TvMap asked = {.arena = live.arena};
    TV_EACH (span, reads) {
        void **place = tv_map_place(&asked, span, sizeof *span);
        if (!*place && span->length > 0 && !tv_raw_bytes(live.raw, *span))
            tv_append_bytes(answer, span, sizeof *span);
        *place = span;
    }
}

static TvDigest slots_digest(const TvLiveLaunch *live) {
    TvText text = {.arena = live->arena};
    tv_append_bytes(&text, &live->kernel, sizeof live->kernel);
    tv_append_bytes(&text, live->raw->grid, sizeof live->raw->grid);
    for (size_t slot = 0; slot < live->raw->slot_count; slot++)
        tv_append_bytes(&text, &live->raw->slots[slot].bits, sizeof(uint64_t));
    return tv_digest(text.bytes, text.length);
}

/* The launch with only the contents that are wanted and known. `identity` gets those, without addresses. */
static TvText condense(const TvLiveLaunch *live, TvText *identity) {
    TvText kept = {.arena = live->arena};
    TvSpans lists = list_spans(live);
    uint64_t count = 0;
    tv_append_bytes(&kept, live->raw, tv_raw_head_length(live->raw));
    TV_EACH (span, lists) {
        const uint8_t *bytes = tv_raw_bytes(live->raw, *span);
        count += bytes != NULL;
        if (bytes)
            tv_append_span(&kept, *span, bytes);
    }
    TV_EACH (array, live->arrays) {
        const uint8_t *bytes = tv_raw_bytes(live->raw, array->span);
        bool is_kept = bytes && wants_contents(live, array) && !live->is_unknown[array - live->arrays.items];
        tv_appendf(identity, " %s", is_kept ? tv_digest(bytes, array->span.length).hex : "-");
        count += is_kept;
        if (is_kept)
            tv_append_span(&kept, array->span, bytes);
    }
    ((TvRawLaunch *)kept.bytes)->span_count = count;
    return kept;
}

static void keep(TvCatch *catch, const TvLiveLaunch *live, const char *text, TvCaughtLaunch caught) {
    TvIntake *intake = catch->intake;
    TvText identity = {.arena = live->arena};
    tv_appendf(&identity, "%p %s %s", (void *)live->kernel, text ? text : "",
               live->raw->route == TV_ROUTE_NODE || !text ? caught.slots.hex
               : caught.awaits_contents                   ? "captured"
                                                          : "");
    const TvText kept = condense(live, &identity);
    void **place =
        tv_map_place(&intake->kept, tv_digest(identity.bytes, identity.length).hex, TV_DIGEST_LENGTH);
    if (*place || intake->is_full)
        return;
    *place = intake;
    intake->is_full = !tv_write_all(intake->spool, kept.bytes, kept.length);
    if (intake->is_full) {
        tv_add_fault(catch, tv_format(live->arena, "cannot keep the launches in %s: %s", catch->folder,
                                      strerror(errno)));
        return;
    }
    caught.text = text ? tv_format(catch->arena, "%s", text) : NULL;
    caught.place = intake->spooled;
    intake->spooled += kept.length;
    TV_PUSH(catch->arena, live->kernel->launches, caught);
}

void tv_take_launch(TvCatch *catch, TvCaughtKernel *kernel, const TvText *body, TvText *answer) {
    const TvProblem *problem = kernel->layout.problem;
    TvLiveLaunch live;
    TvError error;
    if (!start_launch(catch, kernel, body, &live))
        return;
    const bool runs_now = live.raw->route <= TV_ROUTE_GRAPH, is_read = read_geometry(&live, &error);
    TvCaughtLaunch caught = {.awaits_contents = live.raw->route == TV_ROUTE_CAPTURED,
                             .slots = slots_digest(&live)};
    live.is_unknown = TV_NEW_ARRAY(live.arena, bool, live.arrays.count);
    if (runs_now && !is_read) {
        tv_add_fault(catch, tv_format(live.arena, "%s: %s", problem->function_name, error.message));
        return;
    }
    if (runs_now && catch->intake->executor)
        tv_execute(catch->intake->executor, &live, answer);
    if (is_read)
        tv_find_concurrent(catch, &live);
    if (runs_now && catch->intake->have_run.count > 0) {
        bool *has_run = tv_map_get(&catch->intake->have_run, caught.slots.hex, TV_DIGEST_LENGTH);
        if (has_run)
            *has_run = true;
    } else if (!runs_now) {
        *tv_map_place(&catch->intake->have_run, caught.slots.hex, TV_DIGEST_LENGTH) =
            TV_NEW(catch->arena, bool);
    }
    if (is_read || !caught.awaits_contents)
        keep(catch, &live, is_read ? tv_launch_text(live.arena, problem, &live.launch) : NULL, caught);
}

void tv_take_place(TvCatch *catch, TvCaughtKernel *kernel, const TvText *body) {
    TvLiveLaunch live;
    if (!start_launch(catch, kernel, body, &live) || !read_geometry(&live, &(TvError){0}))
        return;
    live.is_unknown = TV_NEW_ARRAY(live.arena, bool, live.arrays.count);
    tv_find_concurrent(catch, &live);
}

/* A graph's node gives way to the launch that it became. */
static void find_raw_launches(TvCatch *catch, TvCaughtKernel *kernel, const char *spool) {
    size_t kept = 0;
    TV_EACH (launch, kernel->launches) {
        launch->raw = (const TvRawLaunch *)(spool + launch->place);
        const bool *has_run = tv_map_get(&catch->intake->have_run, launch->slots.hex, TV_DIGEST_LENGTH);
        if (launch->raw->route > TV_ROUTE_GRAPH && *has_run)
            continue;
        if (launch->text)
            kernel->launches.items[kept++] = *launch;
        else
            tv_add_fault(
                catch,
                tv_format(
                    catch->arena,
                    "%s: it was put in a graph that capture did not see run, so its lists could not be read",
                    kernel->layout.problem->function_name));
    }
    kernel->launches.count = kept;
}

void tv_close_intake(TvCatch *catch) {
    const TvIntake *intake = catch->intake;
    const char *spool =
        intake->spooled ? mmap(NULL, intake->spooled, PROT_READ, MAP_PRIVATE, intake->spool, 0) : "";
    if (spool == MAP_FAILED)
        tv_add_fault(catch, tv_format(catch->arena, "cannot read the launches back: %s", strerror(errno)));
    close(intake->spool);
    TV_EACH (kernel, catch->kernels) {
        if (spool == MAP_FAILED)
            (*kernel)->launches.count = 0;
        find_raw_launches(catch, *kernel, spool);
    }
}
