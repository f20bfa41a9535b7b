#include "cli/excuse.h"

#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/map.h"
#include "cli/judge.h"
#include "cli/lineage.h"
#include "cli/output.h"
#include "reader/contract/entry_name.h"
#include "reader/demangle.h"
#include "report/names.h"

typedef struct {
    TvLineage lineage;
    TvKnownKernel
        *any; /* the entries that name no kernel, or NULL; they serve the kernels with no ancestor */
} KnownFunction;

struct TvExcuses {
    TvArena *arena;
    const char *path, *folder;
    bool adopts;
    TvVerifyOptions options;
    TV_LIST(KnownFunction *) functions;
    TvMap by_name, files_read, namesakes;
    TV_LIST(TvSuccessor *) waiting;
};

/* C++ kernels go by their bare names, which is all that an older baseline has under `function`. */
static KnownFunction *function_of(TvExcuses *excuses, const TvKnownKernel *kernel) {
    TvNamePart name = kernel->name && tv_demangle(excuses->arena, kernel->name, TV_NAME_INSTANCE)
                          ? tv_find_function_name(kernel->name)
                          : (TvNamePart){kernel->function, strlen(kernel->function)};
    void **place = tv_map_place(&excuses->by_name, name.start, name.length);
    if (!*place) {
        *place = TV_NEW(excuses->arena, KnownFunction);
        TV_PUSH(excuses->arena, excuses->functions, *place);
    }
    return *place;
}

/* The file that is to be written may be missing or empty. */
static bool read_baseline(const TvExcuses *excuses, TvBaseline *baseline, TvError *error) {
    TvFile file;
    if (excuses->adopts && (!tv_is_regular_file(excuses->path) || tv_is_stream(excuses->path)))
        return true;
    return tv_read_text_file(excuses->arena, excuses->path, &file, error) &&
           ((excuses->adopts && !file.length) ||
            tv_baseline_read(excuses->arena, excuses->path, file.bytes, file.length, baseline, error));
}

static void take_baseline(TvExcuses *excuses, TvBaseline baseline) {
    TV_EACH (kernel, baseline) {
        KnownFunction *function = function_of(excuses, *kernel);
        TvAncestor ancestor = {.kernel = **kernel};
        if ((*kernel)->name)
            TV_PUSH(excuses->arena, function->lineage.ancestors,
                    tv_duplicate(excuses->arena, &ancestor, 1, sizeof ancestor));
        else
            function->any = *kernel;
    }
}

TvExcuses *tv_open_excuses(TvArena *arena, const TvArguments *arguments, TvError *error) {
    const char *rewritten = tv_option(arguments, "write-baseline");
    TvExcuses *excuses = TV_NEW(arena, TvExcuses);
    *excuses = (TvExcuses){.arena = arena,
                           .path = rewritten ? rewritten : tv_option(arguments, "baseline"),
                           .adopts = rewritten != NULL,
                           .options = tv_verify_options(arguments),
                           .by_name.arena = arena,
                           .files_read.arena = arena,
                           .namesakes.arena = arena};
    if (!excuses->path)
        return excuses;
    excuses->folder = tv_is_stream(excuses->path) ? "." : tv_folder_of(arena, excuses->path);
    TvBaseline baseline = {0};
    if ((rewritten && !tv_may_write_output(TV_OUTPUT_BASELINE, rewritten, error)) ||
        !read_baseline(excuses, &baseline, error))
        return NULL;
    if (!rewritten) {
        tv_protect_input(excuses->path);
        take_baseline(excuses, baseline);
    }
    return excuses;
}

/* The modules of one dump may each have a kernel of one name, and each has its own findings. */
static const char *numbered_name(TvExcuses *excuses, const char *file, const char *kernel) {
    const char *key = tv_format(excuses->arena, "%s\n%s", kernel, file);
    void **place = tv_map_place(&excuses->namesakes, key, strlen(key));
    size_t *count = *place = *place ? *place : TV_NEW(excuses->arena, size_t);
    return ++*count > 1 ? tv_format(excuses->arena, "%s#%zu", kernel, *count)
                        : tv_format(excuses->arena, "%s", kernel);
}

static TvSuccessor *add_successor(TvExcuses *excuses, const char *file, const char *kernel,
                                  const char *function) {
    TvArena *arena = excuses->arena;
    TvSuccessor *successor = TV_NEW(arena, TvSuccessor);
    successor->kernel = (TvKnownKernel){
        .function = tv_format(arena, "%s", function),
        .name = numbered_name(excuses, file, kernel),
        .file = tv_format(
            arena, "%s",
            strcmp(file, TV_STANDARD_INPUT) == 0 ? file : tv_relative_path(arena, excuses->folder, file))};
    *tv_map_place(&excuses->files_read, successor->kernel.file, strlen(successor->kernel.file)) = successor;
    TV_PUSH(arena, function_of(excuses, &successor->kernel)->lineage.successors, successor);
    return successor;
}

void tv_note_other_shard(TvExcuses *excuses, const char *file, const char *kernel, const char *function) {
    add_successor(excuses, file, kernel, function);
}

/* A run that did not finish was excused whatever it hid, and so was an unknown with no cause. Neither stands
 * for the user's word on a clause. */
static const TvKnownFinding *entry_for(TvKnownFindings known, const TvKnownFinding *found) {
    const TvKnownFinding *same = tv_find_known(known, found->key);
    if (same || found->verdict != TV_UNKNOWN || strcmp(found->kind, TV_DOUBT_UNCONFIRMED) == 0)
        return same;
    TV_EACH (entry, known)
        if (entry->verdict == TV_UNKNOWN && (!entry->kind || strcmp(entry->kind, TV_DOUBT_UNFINISHED) == 0))
            return entry;
    return NULL;
}

static bool covers(const TvKnownFinding *entry, const TvKnownFinding *found) {
    return entry && (!entry->count || found->count <= entry->count || strcmp(entry->key, found->key) != 0);
}

/* Why a finding fails although the baseline has one like it, or NULL. */
static const char *excess_of(TvArena *arena, const KnownFunction *function, TvKnownFindings known,
                             const TvKnownFinding *found) {
    const TvKnownFinding *entry = tv_find_known(known, found->key);
    if (entry)
        return tv_format(arena, "the baseline has %zu %s in this kernel, and there are now %zu", entry->count,
                         found->verdict == TV_UNKNOWN ? "undecided" : "like this", found->count);
    TV_EACH (other, known)
        if (other->verdict == TV_UNKNOWN && found->verdict == TV_UNKNOWN)
            return "the baseline has this kernel as undecided for another cause";
    TV_EACH (ancestor, function->lineage.ancestors)
        if (tv_find_known((*ancestor)->kernel.findings, found->key))
            return tv_format(arena, "the baseline has this only for another kernel of the function, in %s",
                             (*ancestor)->kernel.file);
    return NULL;
}

static void mark_record(TvExcuses *excuses, const TvSuccessor *judged, TvKnownFindings known) {
    TvArena *arena = excuses->arena;
    json_t *record = judged->record;
    const KnownFunction *function = function_of(excuses, &judged->kernel);
    bool doubts_are_known = tv_record_is_undecided(record);
    size_t uncounted = 0;
    TV_EACH (found, judged->kernel.findings) {
        const TvKnownFinding *entry = entry_for(known, found);
        uncounted += entry && !entry->count ? found->count : 0;
        if (found->verdict == TV_UNKNOWN && !covers(entry, found)) {
            doubts_are_known = false;
            tv_json_set_text(record, "excess", excess_of(arena, function, known, found));
        }
    }
    if (doubts_are_known)
        tv_json_set_flag(record, "baselined", true);
    TV_EACH_FINDING (finding, record) {
        if (tv_json_flag(finding, "accepted"))
            continue;
        const TvKnownFinding *found = tv_find_known(judged->kernel.findings, tv_finding_key(arena, finding));
        if (covers(entry_for(known, found), found))
            tv_json_set_flag(finding, "baselined", true);
        else
            tv_json_set_text(finding, "excess", excess_of(arena, function, known, found));
    }
    if (uncounted)
        tv_record_warn(
            record, TV_WARNING_UNCOUNTED,
            tv_format(arena,
                      "entries with no count excuse %zu finding%s here, and would excuse new ones like "
                      "them; review them, and run with --write-baseline",
                      uncounted, uncounted == 1 ? "" : "s"),
            excuses->path, 0);
}

static TvKnownFindings known_of(const KnownFunction *function, const TvSuccessor *successor) {
    return successor->ancestor ? successor->ancestor->kernel.findings
           : function->any     ? function->any->findings
                               : (TvKnownFindings){0};
}

bool tv_excuse(TvExcuses *excuses, json_t *record) {
    const char *name = tv_json_text(record, "function");
    if (!excuses->path || !*name)
        return true;
    TvSuccessor *judged =
        add_successor(excuses, tv_json_text(record, "file"), tv_json_text(record, "kernel"), name);
    judged->record = record;
    judged->kernel.findings = tv_count_findings(excuses->arena, record);
    const KnownFunction *function = function_of(excuses, &judged->kernel);
    judged->ancestor = tv_same_kernel(&function->lineage, &judged->kernel);
    if (judged->kernel.findings.count && function->lineage.ancestors.count && !judged->ancestor) {
        TV_PUSH(excuses->arena, excuses->waiting, judged);
        return false;
    }
    mark_record(excuses, judged, excuses->adopts ? judged->kernel.findings : known_of(function, judged));
    return true;
}

static bool was_judged(const TvSuccessor *successor) {
    return successor->record && tv_record_outcome(successor->record) != TV_ERROR;
}

/* Whether the run would have come upon the finding. */
static bool was_sought(const TvExcuses *excuses, const TvSuccessor *successor,
                       const TvKnownFinding *finding) {
    if (!was_judged(successor) || excuses->options.recorded_launches_only)
        return false;
    if (finding->verdict == TV_UNKNOWN)
        return excuses->options.insists_on_bounds || !finding->kind ||
               strcmp(finding->kind, TV_DOUBT_BOUNDS) != 0;
    for (TvViolationKind kind = 0; kind < TV_VIOLATION_KIND_COUNT; kind++)
        if (strcmp(finding->kind, tv_violation_kind_word(kind)) == 0 &&
            !((excuses->options.checks | TV_CHECK_ENSURES) & tv_check_of(kind)))
            return false;
    return !tv_record_is_undecided(successor->record);
}

static void note_fixed(json_t *fixed, const TvKnownKernel *kernel, TvKnownFinding finding, size_t remaining) {
    finding.count -= remaining;
    tv_json_push(fixed, tv_known_to_json(kernel, &finding));
}

static TvKnownKernel *copy_kernel(TvArena *arena, const TvKnownKernel *kernel) {
    TvKnownKernel *copy = tv_duplicate(arena, kernel, 1, sizeof *kernel);
    copy->findings = (TvKnownFindings){0};
    TV_EACH (finding, kernel->findings)
        TV_PUSH(arena, copy->findings, *finding);
    return copy;
}

/* What was found, and of the ancestor's findings those that this run can say nothing of. */
static TvKnownKernel *renewed_kernel(const TvExcuses *excuses, const TvSuccessor *successor, json_t *fixed) {
    TvKnownKernel *renewed = copy_kernel(excuses->arena, &successor->kernel);
    const TvAncestor *ancestor = successor->ancestor;
    if (!ancestor || (ancestor->is_elsewhere && was_judged(successor)))
        return renewed;
    TV_EACH (old, ancestor->kernel.findings) {
        TvKnownFinding *now = tv_find_known(renewed->findings, old->key);
        if (now && now->count >= old->count)
            continue;
        if (was_sought(excuses, successor, old)) {
            if (!tv_record_is_undecided(successor->record))
                note_fixed(fixed, &ancestor->kernel, *old, now ? now->count : 0);
        } else if (now) {
            now->count = old->count;
        } else {
            TV_PUSH(excuses->arena, renewed->findings, *old);
        }
    }
    return renewed;
}

/* An entry that names no kernel stays while a kernel that may need it has no entries of its own. */
static TvKnownKernel *renewed_any(const TvExcuses *excuses, const KnownFunction *function, json_t *fixed) {
    TvKnownKernel *renewed = copy_kernel(excuses->arena, function->any);
    renewed->findings.count = 0;
    TV_EACH (old, function->any->findings) {
        bool is_found = false, is_sought = true, is_needed = false;
        TV_EACH (each, function->lineage.successors) {
            const TvSuccessor *successor = *each;
            is_found |= tv_find_known(successor->kernel.findings, old->key) ||
                        (old->verdict == TV_UNKNOWN && was_judged(successor) &&
                         tv_record_is_undecided(successor->record));
            is_sought &= was_sought(excuses, successor, old);
            is_needed |= !was_judged(successor) && !successor->ancestor;
        }
        if (is_needed || !function->lineage.successors.count || excuses->options.recorded_launches_only)
            TV_PUSH(excuses->arena, renewed->findings, *old);
        else if (is_sought && !is_found)
            note_fixed(fixed, function->any, *old, 0);
    }
    return renewed;
}

/* Its own entries take the place of those that name no kernel, which a run of some launches cannot count. */
static bool needs_own_entries(const TvExcuses *excuses, const KnownFunction *function,
                              const TvSuccessor *successor) {
    if (successor->ancestor || !function->any)
        return true;
    bool has_more = !excuses->options.recorded_launches_only;
    TV_EACH (found, successor->kernel.findings)
        has_more |= !entry_for(function->any->findings, found);
    return was_judged(successor) && has_more;
}

static void renew_function(const TvExcuses *excuses, const KnownFunction *function, TvBaseline *renewed,
                           json_t *fixed) {
    TvArena *arena = excuses->arena;
    TvMap listed = {.arena = arena}; /* two paths may lead to one dump */
    bool is_judged = false;
    TV_EACH (each, function->lineage.successors) {
        const TvSuccessor *successor = *each;
        is_judged |= was_judged(successor);
        const char *identity = tv_format(arena, "%s\n%s", successor->kernel.name, successor->kernel.file);
        void **place = tv_map_place(&listed, identity, strlen(identity));
        if (!*place && needs_own_entries(excuses, function, successor))
            TV_PUSH(arena, *renewed, *place = renewed_kernel(excuses, successor, fixed));
    }
    TV_EACH (ancestor, function->lineage.ancestors)
        if ((*ancestor)->is_elsewhere || (!(*ancestor)->has_successor && !is_judged))
            TV_PUSH(arena, *renewed, &(*ancestor)->kernel);
        else if (!(*ancestor)->has_successor)
            TV_EACH (finding, (*ancestor)->kernel.findings)
                note_fixed(fixed, &(*ancestor)->kernel, *finding, 0);
    TvKnownKernel *any = function->any ? renewed_any(excuses, function, fixed) : NULL;
    if (any && any->findings.count)
        TV_PUSH(arena, *renewed, any);
}

static TvBaseline renew(const TvExcuses *excuses, json_t *fixed) {
    TvBaseline renewed = {0};
    TV_EACH (function, excuses->functions) {
        TV_EACH (ancestor, (*function)->lineage.ancestors) {
            const char *file = (*ancestor)->kernel.file;
            (*ancestor)->is_elsewhere = !tv_map_get(&excuses->files_read, file, strlen(file)) &&
                                        tv_path_exists(tv_join_path(excuses->arena, excuses->folder, file));
        }
        tv_pair_off(excuses->arena, &(*function)->lineage);
        renew_function(excuses, *function, &renewed, fixed);
    }
    return renewed;
}

/* Shards may end at the same time, so the file is read afresh under a lock. That is on its folder, since the
 * file is replaced. */
static bool rewrite(TvExcuses *excuses, json_t *fixed, TvError *error) {
    TvArena *arena = excuses->arena;
    int folder = open(tv_folder_of(arena, tv_link_target(arena, excuses->path)), O_RDONLY | O_CLOEXEC);
    if (folder >= 0)
        (void)flock(folder, LOCK_EX);
    TvBaseline baseline = {0};
    bool ok = read_baseline(excuses, &baseline, error);
    if (ok) {
        take_baseline(excuses, baseline);
        const char *text = tv_baseline_text(arena, renew(excuses, fixed));
        ok = tv_write_output(TV_OUTPUT_BASELINE, excuses->path, text, strlen(text), error);
    }
    if (folder >= 0)
        close(folder);
    return ok;
}

bool tv_close_excuses(TvExcuses *excuses, json_t *fixed, TvError *error) {
    if (excuses->adopts)
        return rewrite(excuses, fixed, error);
    renew(excuses, fixed);
    TV_EACH (judged, excuses->waiting)
        mark_record(excuses, *judged, known_of(function_of(excuses, &(*judged)->kernel), *judged));
    return true;
}
