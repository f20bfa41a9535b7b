#include "cli/evidence.h"

#include <string.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/map.h"
#include "base/version.h"
#include "cli/output.h"
#include "cli/sources.h"
#include "encoder/verify.h"
#include "model/allowed.h"
#include "model/launch_pair.h"
#include "report/baseline.h"
#include "report/certificate.h"
#include "report/groups.h"
#include "report/names.h"
#include "report/page.h"
#include "report/proof.h"
#include "report/trace.h"
#include "runner/replay.h"

/* An unrolled kernel can have thousands of races alike, and a page costs a replay. */
enum { MOST_PAGES = 20 };

/* Labels have no dots, so no two of these paths meet. */
static const char *finding_path(TvArena *arena, const char *folder, const char *label, const char *noun,
                                size_t number, const char *extension) {
    return tv_join_path(arena, folder, tv_format(arena, "%s.%s%zu.%s", label, noun, number, extension));
}

static const char *proof_path(TvArena *arena, const char *folder, const char *label, const char *extension) {
    return tv_join_path(arena, folder, tv_format(arena, "%s.%s", label, extension));
}

const char *tv_evidence_label(TvArena *arena, const TvInput *input, size_t entry, size_t entry_count) {
    return entry_count > 1 ? tv_format(arena, "%s.entry%zu", input->label, entry + 1) : input->label;
}

typedef struct {
    TvArena *arena;
    const TvJob *job;
    const TvProblem *problem;
    const char *label;
    json_t *files;
} Composer;

static const char *add_file(const Composer *composer, const char *path, const char *text) {
    json_t *file = tv_json_push_object(composer->files);
    tv_json_set_text(file, "name", tv_base_name(path));
    tv_json_set_text(file, "text", text);
    return path;
}

static TvTracedFile traced(TvArena *arena, const char *folder, const char *path) {
    bool is_file = path && strcmp(path, TV_STANDARD_INPUT) != 0;
    return (TvTracedFile){path, is_file ? tv_relative_path(arena, folder, path) : NULL};
}

static const char *digest_of(TvArena *arena, const TvFile *file) {
    return file ? tv_format(arena, "%s", tv_digest(file->bytes, file->length).hex) : NULL;
}

static TvTraceOrigin files_of(TvArena *arena, const TvDump *dump, const char *folder) {
    TvTraceOrigin *halves = dump->halves ? TV_NEW_ARRAY(arena, TvTraceOrigin, TV_SIDES) : NULL;
    for (size_t side = 0; halves && side < TV_SIDES; side++)
        halves[side] = files_of(arena, &dump->halves[side], folder);
    return (TvTraceOrigin){traced(arena, folder, dump->file.path),
                           traced(arena, folder, dump->contract_file ? dump->contract_file->path : NULL),
                           digest_of(arena, &dump->file),
                           .contract_digest = digest_of(arena, dump->contract_file), .halves = halves};
}

static TvTraceOrigin files_seen_from(const Composer *composer, const char *folder) {
    TvTraceOrigin origin = files_of(composer->arena, composer->job->dump, folder);
    origin.entry = composer->job->entry;
    return origin;
}

static const char *draw_race(const Composer *composer, const TvRace *race, const json_t *described) {
    TvReplayRequest request = {
        .launch = &race->launch, .blocks = race->blocks, .schedule = race->schedule, .record_steps = true};
    TvScene scene = {composer->problem, race, tv_replay(composer->arena, composer->problem, &request).steps,
                     composer->job->input->is_pair ? described : NULL};
    return tv_race_page(composer->arena, &scene, described);
}

static bool is_same_violation(const TvViolation *a, const TvViolation *b) {
    return a->kind == b->kind && (a->kind == TV_UNWRITTEN ? strcmp(a->access.array, b->access.array) == 0
                                                          : a->access.site.op == b->access.site.op);
}

static const char *draw_violation(const Composer *composer, const TvViolation *violation,
                                  const json_t *described) {
    TvReplayRequest request = {.launch = &violation->launch,
                               .blocks = violation->blocks,
                               .schedule = violation->schedule,
                               .record_steps = true,
                               .checks = tv_check_of(violation->kind),
                               .omit_races = true};
    TvReplayResult result = tv_replay(composer->arena, composer->problem, &request);
    TvFaultScene scene = {composer->problem, violation, result.steps, {0}};
    for (size_t i = 0; i < result.violations.count && i < result.positions.count; i++)
        if (is_same_violation(&result.violations.items[i], violation))
            scene.positions = result.positions.items[i];
    return tv_violation_page(composer->arena, &scene, described);
}

/* A finding at a recorded launch may lie outside the defaults on the grid, with or without --launches. */
static TvTraceOrigin origin_of(const Composer *composer, TvTraceOrigin origin, const TvLaunch *launch) {
    TvError ignored;
    origin.recorded = tv_judges_launches_only(composer->job, composer->problem) ||
                      tv_check_launch(composer->problem, launch, false, &ignored) == TV_LAUNCH_REFUSED;
    return origin;
}

/* `page` may be NULL. */
static void add_finding(const Composer *composer, const char *noun, size_t number, json_t *described,
                        const char *page, const char *trace) {
    TvArena *arena = composer->arena;
    const char *folder = tv_option(composer->job->arguments, "counterexamples");
    if (page)
        tv_json_set_text(
            described, "page",
            add_file(composer, finding_path(arena, folder, composer->label, noun, number, "html"), page));
    tv_json_set_text(
        described, "trace",
        add_file(composer, finding_path(arena, folder, composer->label, noun, number, "json"), trace));
}

static bool is_among(TvDistinctFindings findings, const json_t *finding) {
    TV_EACH (distinct, findings)
        if ((*distinct)->finding == finding)
            return true;
    return false;
}

/* Past the first few, a race that is not shown by itself shares the trace of the first that is like it. */
static void compose_traces(const Composer *composer, const char *folder, const TvVerdict *verdict,
                           json_t *record) {
    TvArena *arena = composer->arena;
    const TvProblem *problem = composer->problem;
    const TvFile *dump = &composer->job->dump->file;
    const TvTraceOrigin files = files_seen_from(composer, folder);
    if (!files.halves)
        tv_attach_sources(arena, record, dump);
    const TvDistinctFindings shown = tv_distinct_findings_of(arena, record);
    TvMap traced_alike = {.arena = arena};
    size_t count = 0;
    TV_EACH_JSON (described, json_object_get(record, "races")) {
        const TvRace *race = &verdict->races.items[described_index];
        const char *key = tv_finding_key(arena, described);
        void **alike = tv_map_place(&traced_alike, key, strlen(key));
        if (*alike && count >= MOST_PAGES && !is_among(shown, described)) {
            tv_json_set_text(described, "trace", tv_json_text(*alike, "trace"));
            continue;
        }
        *alike = *alike ? *alike : described;
        TvTraceOrigin origin = origin_of(composer, files, &race->launch);
        count++;
        add_finding(composer, "race", count, described,
                    count <= MOST_PAGES ? draw_race(composer, race, described) : NULL,
                    tv_race_trace(arena, &origin, problem, race));
    }
    TV_EACH_JSON (described, json_object_get(record, "violations")) {
        const TvViolation *violation = &verdict->violations.items[described_index];
        if (violation->hole)
            continue;
        TvTraceOrigin origin = origin_of(composer, files, &violation->launch);
        add_finding(composer, "violation", described_index + 1, described,
                    described_index < MOST_PAGES ? draw_violation(composer, violation, described) : NULL,
                    tv_violation_trace(arena, &origin, problem, violation));
    }
}

static void compose_proof(const Composer *composer, const char *folder, const TvVerdict *verdict,
                          json_t *record) {
    TvArena *arena = composer->arena;
    TvProofReport report = {
        composer->problem,
        verdict,
        !composer->job->input->is_pair && tv_judges_launches_only(composer->job, composer->problem),
        verdict->bounds_proved,
        verdict->proof.certificate.count ? proof_path(arena, ".", composer->label, "certificate") : NULL,
        tv_format(arena, "tileverify %s, Z3 %s", TV_VERSION, tv_solver_version()),
        composer->job->input->is_pair};
    const TvCertificateFile certificate = {files_seen_from(composer, folder), composer->problem->entry->name,
                                           verdict->proof.certificate};
    if (report.certificate)
        tv_json_set_text(record, "certificate",
                         add_file(composer, tv_join_path(arena, folder, report.certificate),
                                  tv_certificate_text(arena, &certificate)));
    add_file(composer, proof_path(arena, folder, composer->label, "tex"),
             tv_proof_text(arena, &report, TV_LATEX));
    tv_json_set_text(record, "proof",
                     add_file(composer, proof_path(arena, folder, composer->label, "md"),
                              tv_proof_text(arena, &report, TV_MARKDOWN)));
}

bool tv_evidence_is_due(const TvArguments *arguments, const json_t *record) {
    return (tv_flag(arguments, "proofs") && tv_record_status(record) == TV_STATUS_PASS) ||
           (tv_flag(arguments, "counterexamples") && tv_record_has_findings(record));
}

json_t *tv_compose_evidence(TvArena *arena, const TvJob *job, const TvProblem *problem,
                            const TvVerdict *verdict, json_t *record) {
    Composer composer = {arena, job, problem,
                         tv_evidence_label(arena, job->input, job->entry, job->dump->entries.count),
                         json_array()};
    const char *traces = tv_option(job->arguments, "counterexamples"),
               *proofs = tv_option(job->arguments, "proofs");
    if (traces && tv_finding_count(record))
        compose_traces(&composer, traces, verdict, record);
    if (proofs && tv_passes(verdict) && tv_record_status(record) == TV_STATUS_PASS)
        compose_proof(&composer, proofs, verdict, record);
    return composer.files;
}

bool tv_has_evidence(const json_t *record) {
    return tv_json_has(record, "proof") ||
           (tv_finding_count(record) && tv_json_has(tv_finding_at(record, 0), "trace"));
}

void tv_disown_evidence(json_t *record) {
    json_object_del(record, "proof");
    json_object_del(record, "certificate");
    TV_EACH_FINDING (finding, record) {
        json_object_del(finding, "trace");
        json_object_del(finding, "page");
    }
}

/* Returns whether there was such a file. */
static bool remove_if_stale(const TvMap *written, const char *path) {
    return tv_map_get(written, path, strlen(path)) || tv_remove_output(TV_OUTPUT_EVIDENCE, path);
}

static void remove_stale_proof(TvArena *arena, const char *proofs, const char *label, const TvMap *written) {
    remove_if_stale(written, proof_path(arena, proofs, label, "md"));
    remove_if_stale(written, proof_path(arena, proofs, label, "tex"));
    remove_if_stale(written, proof_path(arena, proofs, label, "certificate"));
    /* Earlier releases wrote a script for each step. */
    const char *folder = proof_path(arena, proofs, label, "certificates");
    TvNames names;
    TvError ignored;
    if (!tv_list_folder(arena, folder, &names, &ignored))
        return;
    TV_EACH (name, names)
        if (strcmp(*name + strspn(*name, "0123456789"), ".smt2") == 0)
            remove_if_stale(written, tv_join_path(arena, folder, *name));
    rmdir(folder);
}

static void remove_stale(TvArena *arena, const TvArguments *arguments, const char *label,
                         const TvMap *written) {
    static const char *const nouns[] = {"race", "violation"};
    const char *traces = tv_option(arguments, "counterexamples"), *proofs = tv_option(arguments, "proofs");
    for (size_t i = 0; traces && i < TV_COUNT_OF(nouns); i++)
        for (size_t number = 1;
             remove_if_stale(written, finding_path(arena, traces, label, nouns[i], number, "json")); number++)
            remove_if_stale(written, finding_path(arena, traces, label, nouns[i], number, "html"));
    if (proofs)
        remove_stale_proof(arena, proofs, label, written);
}

void tv_remove_proofs(TvArena *arena, const TvArguments *arguments, TvInputs inputs) {
    const char *proofs = tv_option(arguments, "proofs");
    TvMap labels = {.arena = arena}, none = {.arena = arena};
    TvNames names;
    TvError ignored;
    if (!proofs || !tv_list_folder(arena, proofs, &names, &ignored))
        return;
    TV_EACH (input, inputs)
        if (input->label && !input->in_other_shard)
            *tv_map_place(&labels, input->label, strlen(input->label)) = input;
    TV_EACH (name, names) {
        const char *label = tv_without_extension(arena, *name), *entry = label + strcspn(label, ".");
        bool is_label =
            !*entry || (strncmp(entry, ".entry", 6) == 0 && !entry[6 + strspn(entry + 6, "0123456789")]);
        if (is_label && tv_map_get(&labels, label, (size_t)(entry - label)))
            remove_stale_proof(arena, proofs, label, &none);
    }
}

/* A worker sends only the name, since JSON cannot carry a folder whose name is not UTF-8. */
static const char *path_of(TvArena *arena, const TvArguments *arguments, const json_t *file) {
    const char *name = tv_json_text(file, "name");
    const bool is_trace = tv_has_extension(name, (const char *const[]){".json", ".html", NULL});
    return tv_join_path(arena, tv_option(arguments, is_trace ? "counterexamples" : "proofs"), name);
}

bool tv_write_evidence(TvArena *arena, const TvArguments *arguments, const char *label, const json_t *files,
                       TvError *error) {
    TvMap written = {.arena = arena};
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(files); i++)
        ok = tv_may_write_output(TV_OUTPUT_EVIDENCE, path_of(arena, arguments, json_array_get(files, i)),
                                 error);
    for (size_t i = 0; ok && i < json_array_size(files); i++) {
        json_t *file = json_array_get(files, i);
        const char *path = path_of(arena, arguments, file), *text = tv_json_text(file, "text");
        ok = tv_make_folder(tv_folder_of(arena, path), error) &&
             tv_write_output(TV_OUTPUT_EVIDENCE, path, text, strlen(text), error);
        *tv_map_place(&written, path, strlen(path)) = ok ? file : NULL;
    }
    remove_stale(arena, arguments, label, &written);
    return ok;
}
