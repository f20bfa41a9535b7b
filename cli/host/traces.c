#include "cli/host/traces.h"

#include <stdlib.h>
#include <string.h>

#include "cli/capture/concurrent.h"
#include "cli/capture/filling.h"
#include "cli/capture/launch.h"
#include "cli/capture/paths.h"
#include "cli/host/rehearsal.h"
#include "cli/host/section.h"
#include "reader/contract.h"

enum { LISTED_KERNELS = 10 };

typedef struct {
    TvCatch *catch;
    TvArena *arena;
    json_t *specialisations; /* of all the command's processes */
    json_t *rehearsals;      /* likewise: for each wrapper, its calls */
    json_t *holes, *lapses;  /* that those showed; see tv_rehearse */
    TvMap fillings;          /* by kernel function and parameter */
    TvNames remarks, defined;
    TvMap used;
    json_t *tails;    /* see tails.py */
    json_t *overlaps; /* launches that run at once on paths that no test took */
} Traces;

static int compare_texts(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void sort_uniquely(TvNames *names) {
    size_t kept = 0;
    if (names->count > 0)
        qsort(names->items, names->count, sizeof names->items[0], compare_texts);
    TV_EACH (name, *names)
        if (kept == 0 || strcmp(names->items[kept - 1], *name) != 0)
            names->items[kept++] = *name;
    names->count = kept;
}

static void remark(Traces *traces, const char *word, const char *subject, const char *detail) {
    TV_PUSH(traces->arena, traces->remarks, tv_format(traces->arena, "%-9s %s: %s", word, subject, detail));
}

static const char *text_at(const json_t *list, size_t index) {
    const char *text = json_string_value(json_array_get(list, index));
    return text ? text : "";
}

static void note_rounding(TvCatch *catch, const char *function, json_int_t axis) {
    TV_EACH (kernel, catch->kernels)
        if (axis < TV_GRID_AXES && strcmp((*kernel)->layout.problem->function_name, function) == 0)
            (*kernel)->rounds_down[axis] = true;
}

static void read_process(Traces *traces, const char *path) {
    TvFile file;
    TvError error;
    json_t *result =
        tv_read_file(traces->arena, path, &file, &error) ? json_loads(file.bytes, 0, NULL) : NULL;
    if (!result || tv_json_has(result, "failure"))
        tv_add_fault(traces->catch,
                     tv_format(traces->arena, "%s; --no-trace goes without it",
                               result ? tv_json_text(result, "failure") : "the tracer did not finish"));
    json_array_extend(traces->specialisations, json_object_get(result, "specialisations"));
    json_array_extend(traces->rehearsals, json_object_get(result, "rehearsals"));
    json_array_extend(traces->tails, json_object_get(result, "tails"));
    json_array_extend(traces->overlaps, json_object_get(result, "overlaps"));
    TV_EACH_JSON (each, json_object_get(result, "remarks"))
        remark(traces, text_at(each, 0), text_at(each, 1), text_at(each, 2));
    TV_EACH_JSON (each, json_object_get(result, "rounded_down"))
        note_rounding(traces->catch, text_at(each, 0), json_integer_value(json_array_get(each, 1)));
    TV_EACH_JSON (name, json_object_get(result, "defined"))
        TV_PUSH(traces->arena, traces->defined, tv_format(traces->arena, "%s", json_string_value(name)));
    TV_EACH_JSON (name, json_object_get(result, "used"))
        *tv_map_place(&traces->used, json_string_value(name), json_string_length(name)) = traces;
    json_decref(result);
}

static TvSlotUse use_of(const TvCaughtKernel *kernel, const char *name) {
    size_t param = 0;
    if (!tv_find_param(kernel->layout.problem, name, &param))
        return (TvSlotUse){.is_written = true};
    return kernel->uses[kernel->layout.problem->params.items[param].slot];
}

/* In every specialisation of the family: Triton drops a branch that an argument of 1 decides. */
static bool is_only_read(const Traces *traces, const char *family, const char *name) {
    bool is_known = false;
    TV_EACH_JSON (each, traces->specialisations) {
        if (!tv_json_is(each, "family", family))
            continue;
        TV_EACH (kernel, traces->catch->kernels)
            if (tv_json_is(each, "identity", (*kernel)->layout.identity)) {
                if (use_of(*kernel, name).is_written)
                    return false;
                is_known = true;
            }
    }
    return is_known;
}

static bool are_only_read(const Traces *traces, const json_t *parameters) {
    TV_EACH_JSON (each, parameters)
        if (!is_only_read(traces, text_at(each, 0), text_at(each, 1)))
            return false;
    return true;
}

static bool is_of_function(const char *family, const char *function) {
    const size_t length = strlen(function);
    return strncmp(family, function, length) == 0 && (!family[length] || family[length] == ';');
}

/* A family that was never compiled is judged by its function's others. */
static bool is_likely_written(const Traces *traces, const char *family, const char *name) {
    bool is_known = false, is_written = false;
    TV_EACH_JSON (each, traces->specialisations) {
        if (!is_of_function(family, tv_json_text(each, "function")))
            continue;
        TV_EACH (kernel, traces->catch->kernels) {
            if (!tv_json_is(each, "identity", (*kernel)->layout.identity))
                continue;
            if (tv_json_is(each, "family", family))
                return use_of(*kernel, name).is_written;
            is_known = true;
            is_written |= use_of(*kernel, name).is_written;
        }
    }
    return is_written || !is_known;
}

static bool is_filled(const Traces *traces, const json_t *sources) {
    TV_EACH_JSON (each, sources)
        if (is_likely_written(traces, text_at(each, 0), text_at(each, 1)))
            return true;
    return false;
}

static bool has_member(const json_t *list, const json_t *value) {
    TV_EACH_JSON (each, list)
        if (json_equal(each, value))
            return true;
    return false;
}

/* At the recorded launches of all the function's specialisations, or at the output's `example`. */
static TvFilling filling_of(Traces *traces, const char *function, const json_t *output) {
    const json_t *step = json_object_get(output, "example");
    const char *name = tv_json_text(output, "array");
    const char *key = tv_format(traces->arena, "%s\n%s", function, name);
    void **known = tv_map_place(&traces->fillings, key, strlen(key));
    if (*known)
        return *(TvFilling *)*known;
    TvFilling *filling = *known = TV_NEW(traces->arena, TvFilling);
    TV_EACH_JSON (each, traces->specialisations) {
        if (!tv_json_is(each, "function", function))
            continue;
        TV_EACH (kernel, traces->catch->kernels) {
            const TvProblem *problem = (*kernel)->layout.problem;
            size_t param = 0;
            if (*filling == TV_NOT_FILLED || !tv_json_is(each, "identity", (*kernel)->layout.identity) ||
                !tv_find_param(problem, name, &param))
                continue;
            const bool serves =
                has_member(json_object_get(step, "kernels"), json_object_get(each, "identity"));
            const TvStorage *example = serves ? tv_lay_out_step(traces->arena, problem, step) : NULL;
            if (example || (*kernel)->launches.count > 0)
                *filling = (TvFilling)tv_max(*filling, tv_filling(*kernel, param, example));
        }
    }
    return *filling;
}

static bool is_steered_by(const TvCaughtKernel *kernel, const json_t *names, bool counts_reads) {
    size_t param = 0;
    TV_EACH_JSON (name, names)
        if (tv_find_param(kernel->layout.problem, json_string_value(name), &param) &&
            tv_steers_accesses(kernel, param, counts_reads))
            return true;
    return false;
}

/* What the traces of all processes say of one kernel, each item as a line of JSON. */
typedef struct {
    const char *function, *family;
    TvNames cases, uncovered, holes, doubts;
} Lines;

/* Takes over the value. */
static void add_line(TvArena *arena, TvNames *lines, json_t *value) {
    TV_PUSH(arena, *lines, tv_json_line(arena, value));
    json_decref(value);
}

/* In an order that does not depend on the processes. */
static json_t *list_of(TvNames *lines) {
    json_t *list = json_array();
    sort_uniquely(lines);
    TV_EACH (line, *lines)
        tv_json_push(list, json_loads(*line, JSON_DECODE_ANY, NULL));
    return list;
}

/* A buffer of the caller's that has no telling name must be filled if the recorded launches fill it. Padding
 * that they leave unwritten need not be. */
static bool is_owed(Traces *traces, const TvCaughtKernel *kernel, const json_t *output, Lines *lines) {
    const json_t *scalars = json_object_get(output, "unless_steered_by");
    const char *name = tv_json_text(output, "array");
    if (is_steered_by(kernel, json_object_get(output, "unless_picked_by"), false) ||
        is_steered_by(kernel, scalars, false))
        return false;
    if (!scalars)
        return !tv_json_flag(output, "is_padded") ||
               filling_of(traces, lines->function, output) != TV_NOT_FILLED;
    const TvFilling filling = filling_of(traces, lines->function, output);
    if (filling == TV_TOO_BIG_TO_TELL)
        add_line(
            traces->arena, &lines->uncovered,
            json_sprintf("whether `%s` is meant to be filled, since its launches are too big to run", name));
    return filling == TV_FILLED;
}

/* Each of a tensor's free strides has the scalars that carry it. One that the dump lacks is compiled in. */
static bool ignores_stride(const TvCaughtKernel *kernel, const json_t *strides) {
    TV_EACH_JSON (scalars, strides) {
        bool is_heeded = is_steered_by(kernel, scalars, true);
        TV_EACH_JSON (name, scalars)
            is_heeded |= !tv_find_param(kernel->layout.problem, json_string_value(name), &(size_t){0});
        if (!is_heeded)
            return true;
    }
    return false;
}

static void add_doubt(TvArena *arena, Lines *lines, const char *checks, const char *text,
                      const char *advice) {
    add_line(arena, &lines->doubts,
             json_pack("{s:s, s:s, s:s}", "checks", checks, "text", text, "advice", advice));
}

/* In place of a rehearsal that gave up, a kernel must heed all of an input's strides, and the first to get an
 * empty array must fill it. `fitted` is the case. */
static void make_up_for(Traces *traces, const TvCaughtKernel *kernel, const json_t *lapse, json_t *fitted,
                        Lines *lines) {
    TvArena *arena = traces->arena;
    const json_t *uses = json_object_get(lapse, "uses");
    json_t *unrehearsed = json_object_get(fitted, "unrehearsed");
    TV_EACH_JSON (each, uses) {
        json_t *array = json_object_get(each, "array");
        const char *name = json_string_value(array);
        const TvSlotUse use = use_of(kernel, name);
        if (!tv_json_is(each, "family", lines->family) ||
            !tv_find_param(kernel->layout.problem, name, &(size_t){0}))
            continue;
        const bool is_first = has_member(json_object_get(fitted, "empty"), array);
        if (is_first && use.is_written && !has_member(json_object_get(fitted, "outputs"), array) &&
            !has_member(unrehearsed, array))
            json_array_append(unrehearsed, array);
        if ((use.is_read || use.is_written) && ignores_stride(kernel, json_object_get(each, "strides")))
            add_doubt(arena, lines, "bounds",
                      tv_format(arena,
                                "the kernel uses no stride for an axis of `%s`, which may be strided, and no "
                                "rehearsal could tell what it then touches",
                                name),
                      "pass the kernel its strides, or make it contiguous, or refuse such a tensor");
        if ((is_first && !use.is_written &&
             (use.is_read || is_filled(traces, json_object_get(each, "others")))) ||
            (tv_json_flag(each, "sees_more") && (use.is_read || use.is_written)))
            add_doubt(
                arena, lines, "values",
                tv_format(arena,
                          "`%s` starts empty, no single launch must fill it, and no rehearsal could tell "
                          "whether the call reads what nothing wrote",
                          name),
                "allocate it with `zeros`");
    }
}

/* The tracer cannot see what kernels read and write. Contents are stated only where they matter and no
 * earlier launch may have changed them. An array that the kernel never writes is no output, nor is one that
 * another launch writes too, nor one of the caller's that it reads. */
static void add_case(Traces *traces, const TvCaughtKernel *kernel, const json_t *traced, Lines *lines) {
    json_t *fitted = json_deep_copy(traced), *outputs = tv_json_add_array(fitted, "outputs");
    TV_EACH_JSON (output, json_object_get(traced, "outputs")) {
        TvSlotUse use = use_of(kernel, tv_json_text(output, "array"));
        if (use.is_written && !(use.is_read && tv_json_flag(output, "is_callers")) &&
            tv_find_param(kernel->layout.problem, tv_json_text(output, "array"), &(size_t){0}) &&
            !has_member(outputs, json_object_get(output, "array")) &&
            are_only_read(traces, json_object_get(output, "unwritten")) &&
            is_owed(traces, kernel, output, lines))
            json_array_append(outputs, json_object_get(output, "array"));
    }
    TV_EACH_JSON (name, json_object_get(traced, "empty")) {
        if (use_of(kernel, json_string_value(name)).is_written && !has_member(outputs, name))
            add_line(traces->arena, &lines->uncovered,
                     json_sprintf("whether `%s`, which starts empty, is written wherever it is read later",
                                  json_string_value(name)));
    }
    TV_EACH_JSON (statement, json_object_get(traced, "contents"))
        if (use_of(kernel, tv_json_text(statement, "array")).steers &&
            are_only_read(traces, json_object_get(statement, "unwritten")))
            json_array_append(json_object_get(fitted, "requires"), json_object_get(statement, "clause"));
    json_t *filled = tv_json_add_array(fitted, "filled");
    TV_EACH_JSON (each, json_object_get(traced, "filled"))
        if (use_of(kernel, tv_json_text(each, "array")).steers &&
            is_filled(traces, json_object_get(each, "sources")))
            json_array_append(filled, json_object_get(each, "array"));
    json_object_del(fitted, "handovers");
    tv_json_add_array(fitted, "unrehearsed");
    TV_EACH_JSON (lapse, traces->lapses) {
        if (!has_member(json_object_get(traced, "wrappers"), json_object_get(lapse, "wrapper")))
            continue;
        if (tv_json_is(lapse, "function", lines->function))
            add_line(traces->arena, &lines->uncovered, json_incref(json_object_get(lapse, "text")));
        make_up_for(traces, kernel, lapse, fitted, lines);
    }
    json_object_del(fitted, "contents");
    json_object_del(fitted, "empty");
    add_line(traces->arena, &lines->cases, fitted);
}

static bool is_hole(const TvCaughtKernel *kernel, const json_t *traced) {
    TvSlotUse use = use_of(kernel, tv_json_text(traced, "array"));
    return use.is_written && !(use.is_read && tv_json_flag(traced, "unless_read"));
}

static void add_hole(TvArena *arena, const json_t *traced, Lines *lines) {
    json_t *hole = json_deep_copy(traced);
    tv_json_set_text(hole, "file", tv_relative_source(arena, tv_json_text(traced, "file")));
    json_object_del(hole, "unless_read");
    if (*tv_json_text(traced, "lacks"))
        tv_json_set(hole, "fix",
                    json_sprintf("check %s, which every recorded call meets; or %s",
                                 tv_json_text(traced, "lacks"), tv_json_text(traced, "fix")));
    add_line(arena, &lines->holes, hole);
}

/* TV_NO_LAUNCH if the kernel does not serve that step. */
static TvFilling filling_at(const TvCaughtKernel *kernel, const json_t *step, const char *name) {
    size_t param = 0;
    TV_EACH_JSON (identity, json_object_get(step, "kernels"))
        if (strcmp(json_string_value(identity), kernel->layout.identity) == 0 &&
            tv_find_param(kernel->layout.problem, name, &param))
            return tv_filling_at_step(kernel, param, step);
    return TV_NO_LAUNCH;
}

static TvFilling filling_by_any(const Traces *traces, const json_t *step, const char *name) {
    TvFilling filling = TV_NO_LAUNCH;
    TV_EACH (each, traces->catch->kernels)
        if (filling == TV_NO_LAUNCH)
            filling = filling_at(*each, step, name);
    return filling;
}

/* If so, it is the grid that leaves a part out, and not the kernel. */
static bool is_filled_by_more_blocks(const TvCaughtKernel *kernel, const json_t *tail) {
    enum { GROWTH = 16 };
    bool is_filled = false;
    TV_EACH_JSON (axis, json_object_get(tail, "axes")) {
        json_t *step = json_deep_copy(json_object_get(tail, "other"));
        json_t *size = json_array_get(json_object_get(step, "grid"), (size_t)json_integer_value(axis));
        json_integer_set(size, GROWTH * json_integer_value(size));
        is_filled = is_filled || filling_at(kernel, step, tv_json_text(tail, "array")) == TV_FILLED;
        json_decref(step);
    }
    return is_filled;
}

static void add_short_grid(const Traces *traces, const TvCaughtKernel *kernel, const json_t *tail,
                           Lines *lines) {
    const char *name = tv_json_text(tail, "array");
    if (lines->holes.count > 0 || /* one call shows it */
        filling_at(kernel, json_object_get(tail, "other"), name) != TV_NOT_FILLED ||
        !is_filled_by_more_blocks(kernel, tail))
        return;
    bool has_filled = false, is_too_big = false;
    TV_EACH_JSON (step, json_object_get(tail, "tested")) {
        const TvFilling filling = filling_by_any(traces, step, name);
        if (filling == TV_NOT_FILLED)
            return;
        has_filled |= filling == TV_FILLED;
        is_too_big |= filling == TV_TOO_BIG_TO_TELL;
    }
    if (has_filled)
        add_hole(traces->arena, tail, lines);
    else if (is_too_big)
        add_doubt(
            traces->arena, lines, "values",
            tv_format(traces->arena,
                      "at some sizes the grid has too few blocks to write all of `%s`, and the tests are "
                      "too big to tell whether that is meant",
                      name),
            "mend the grid, or add a small test that leaves a part out");
}

/* A buffer of the caller's that is only written is an output, or is not meant to be filled. */
static void add_tail(const Traces *traces, const TvCaughtKernel *kernel, const json_t *tail, Lines *lines) {
    const char *name = tv_json_text(tail, "array");
    const TvSlotUse use = use_of(kernel, name);
    if (!use.is_written || (!use.is_read && tv_json_flag(tail, "is_callers")) ||
        !are_only_read(traces, json_object_get(tail, "others")))
        return;
    if (tv_json_has(tail, "other")) {
        add_short_grid(traces, kernel, tail, lines);
        return;
    }
    const TvFilling ragged = filling_at(kernel, json_object_get(tail, "ragged"), name);
    if (ragged != TV_NOT_FILLED && ragged != TV_TOO_BIG_TO_TELL)
        return;
    const TvFilling round = filling_by_any(traces, json_object_get(tail, "round"), name);
    if (round == TV_FILLED && ragged == TV_NOT_FILLED)
        add_hole(traces->arena, tail, lines);
    else if (round == TV_FILLED || round == TV_TOO_BIG_TO_TELL)
        add_doubt(traces->arena, lines, "values",
                  tv_format(traces->arena,
                            "a count of tiles rounds down, and the launch is too big to tell whether "
                            "it skips the tail of `%s`",
                            name),
                  "round it up, or refuse such sizes, or test one");
}

/* NULL if some process launched it without a trace. */
static const char *host_of(Traces *traces, const TvCaughtKernel *kernel) {
    Lines lines = {0};
    TV_EACH_JSON (each, traces->specialisations) {
        if (!tv_json_is(each, "identity", kernel->layout.identity))
            continue;
        if (json_array_size(json_object_get(each, "cases")) == 0)
            return NULL;
        lines.function = tv_json_text(each, "function");
        lines.family = tv_json_text(each, "family");
        TV_EACH_JSON (traced, json_object_get(each, "cases"))
            add_case(traces, kernel, traced, &lines);
        TV_EACH_JSON (traced, json_object_get(each, "holes"))
            if (is_hole(kernel, traced))
                add_hole(traces->arena, traced, &lines);
        TV_EACH_JSON (text, json_object_get(each, "uncovered"))
            add_line(traces->arena, &lines.uncovered, json_incref(text));
        TV_EACH_JSON (place, json_object_get(each, "stuck"))
            add_doubt(traces->arena, &lines, "races",
                      tv_format(traces->arena,
                                "only the tests' sizes are covered: one becomes a plain number at %s, "
                                "and no other was found that the wrapper accepts",
                                json_string_value(place)),
                      "compute it with the operations that tracing follows, or pass it in; or assert the "
                      "size before that");
    }
    if (lines.cases.count == 0)
        return NULL;
    TV_EACH_JSON (hole, traces->holes)
        if (tv_json_is(hole, "identity", kernel->layout.identity))
            add_hole(traces->arena, hole, &lines);
    TV_EACH_JSON (tail, traces->tails)
        add_tail(traces, kernel, tail, &lines);
    json_t *cases = list_of(&lines.cases), *uncovered = list_of(&lines.uncovered),
           *holes = list_of(&lines.holes), *doubts = list_of(&lines.doubts);
    const char *host = tv_host_section(traces->arena, cases, uncovered, holes, doubts);
    json_decref(doubts);
    json_decref(cases);
    json_decref(uncovered);
    json_decref(holes);
    return host;
}

static bool allows_launches(const TvCaughtKernel *kernel, const char *host, TvError *error) {
    TvArena *arena = tv_arena_new();
    const TvProblem *own = kernel->layout.problem;
    const char *text = tv_format(arena, "%s%s", kernel->layout.heading, host);
    const TvContractFile *file = tv_read_contract(arena, "its trace", text, strlen(text), error);
    const TvProblem *problem = file ? tv_bind_problem(arena, own->module, own->entry, file, error) : NULL;
    bool allows = problem != NULL;
    for (size_t i = 0; allows && i < kernel->launches.count; i++) {
        TvArena *scratch = tv_arena_new();
        TvLaunch launch;
        allows = tv_read_raw_launch(scratch, problem, kernel->launches.items[i].raw, &launch, error) &&
                 tv_launch_is_allowed(problem, &launch, true, error);
        tv_arena_free(scratch);
    }
    tv_arena_free(arena);
    return allows;
}

/* Whether its dumps and their contracts cover every traced launch. */
static bool is_whole(const Traces *traces, const char *family) {
    TV_EACH_JSON (each, traces->specialisations)
        if (tv_json_is(each, "family", family) && !tv_json_flag(each, "is_whole"))
            return false;
    return true;
}

/* The first of the uses that writes, with the `kernels` that it may launch; or NULL. */
static json_t *last_writer(const Traces *traces, const json_t *uses) {
    TV_EACH_JSON (use, uses) {
        if (!is_whole(traces, tv_json_text(use, "family")))
            return NULL;
        if (is_only_read(traces, tv_json_text(use, "family"), tv_json_text(use, "param")))
            continue;
        json_t *writer = json_deep_copy(use), *kernels = tv_json_add_array(writer, "kernels");
        TV_EACH_JSON (each, traces->specialisations)
            if (tv_json_is(each, "family", tv_json_text(use, "family")))
                json_array_append(kernels, json_object_get(each, "identity"));
        return writer;
    }
    return NULL;
}

static const char *handovers_of(const Traces *traces, const TvCaughtKernel *kernel) {
    TvNames lines = {0};
    bool has_writer = false;
    TV_EACH_JSON (each, traces->specialisations)
        TV_EACH_JSON (traced, tv_json_is(each, "identity", kernel->layout.identity)
                                  ? json_object_get(each, "cases")
                                  : NULL)
            TV_EACH_JSON (handover, json_object_get(traced, "handovers")) {
                json_t *writers = json_object();
                TV_EACH (param, kernel->layout.problem->params) {
                    json_t *writer = last_writer(traces, json_object_get(handover, param->name));
                    if (writer)
                        tv_json_set(writers, param->name, writer);
                }
                has_writer |= json_object_size(writers) > 0;
                add_line(traces->arena, &lines, writers);
            }
    json_t *list = list_of(&lines);
    const char *text = has_writer ? tv_json_line(traces->arena, list) : NULL;
    json_decref(list);
    return text;
}

static void attach(Traces *traces, TvCaughtKernel *kernel) {
    const char *host = host_of(traces, kernel);
    if (!host)
        return;
    TvError why;
    if (allows_launches(kernel, host, &why))
        kernel->host = host;
    else
        remark(traces, "untraced", kernel->stem,
               tv_format(traces->arena, "a recorded launch is not as traced: %.300s", why.message));
}

static bool has_news(const Traces *traces, const TvCaughtKernel *kernel) {
    TV_EACH_JSON (hole, traces->holes)
        if (tv_json_is(hole, "identity", kernel->layout.identity))
            return true;
    TV_EACH_JSON (lapse, traces->lapses)
        TV_EACH_JSON (use, json_object_get(lapse, "uses"))
            if (strstr(kernel->layout.identity, tv_json_text(use, "function")))
                return true;
    return false;
}

static void rehearse(Traces *traces) {
    TV_EACH_JSON (wrapper, traces->rehearsals)
        tv_rehearse(traces->catch, wrapper, traces->holes, traces->lapses);
    TV_EACH (kernel, traces->catch->kernels)
        if ((*kernel)->host && has_news(traces, *kernel))
            (*kernel)->host = host_of(traces, *kernel);
}

static void list_unused(Traces *traces) {
    TvText list = {.arena = traces->arena};
    size_t count = 0;
    sort_uniquely(&traces->defined);
    TV_EACH (name, traces->defined)
        if (!tv_map_get(&traces->used, *name, strlen(*name)) && ++count <= LISTED_KERNELS)
            tv_appendf(&list, "%s%s", count > 1 ? ", " : "", *name);
    if (count > LISTED_KERNELS)
        tv_appendf(&list, " and %zu more", count - LISTED_KERNELS);
    if (count > 0)
        remark(traces, "unused", tv_text_string(&list), "defined, and never launched");
}

TvNames tv_read_traces(TvCatch *catch) {
    TvArena *arena = catch->arena;
    const char *folder = tv_join_path(arena, catch->folder, "traces");
    Traces traces = {catch,
                     arena,
                     json_array(),
                     json_array(),
                     json_array(),
                     json_array(),
                     .fillings.arena = arena,
                     .used.arena = arena,
                     .tails = json_array(),
                     .overlaps = json_array()};
    TvNames processes = {0};
    TvError error;
    if (tv_is_folder(folder) && !tv_list_folder(arena, folder, &processes, &error))
        tv_add_fault(catch, error.message);
    TV_EACH (name, processes)
        read_process(&traces, tv_join_path(arena, folder, *name));
    TV_EACH_JSON (each, traces.specialisations)
        if (tv_json_has(each, "module"))
            tv_catch_entry(catch, tv_json_text(each, "module"), tv_json_text(each, "entry"));
    TV_EACH (kernel, catch->kernels)
        attach(&traces, *kernel);
    TV_EACH (kernel, catch->kernels)
        (*kernel)->handovers = (*kernel)->host ? handovers_of(&traces, *kernel) : NULL;
    TV_EACH_JSON (each, traces.overlaps)
        tv_take_traced_pair(catch, each);
    rehearse(&traces);
    list_unused(&traces);
    sort_uniquely(&traces.remarks);
    json_decref(traces.specialisations);
    json_decref(traces.rehearsals);
    json_decref(traces.tails);
    json_decref(traces.overlaps);
    json_decref(traces.holes);
    json_decref(traces.lapses);
    return traces.remarks;
}
