/* The parts and their order follow Appendix A of "Fearless Concurrency on the GPU" (arXiv 2606.15991). */
#include "report/proof.h"

#include <stdlib.h>
#include <string.h>

#include "base/map.h"
#include "report/names.h"

enum { PAIRS_SHOWN = 24 };

typedef struct {
    TvDocument *document;
    TvArena *arena;
    const TvProofReport *report;
    const TvProof *proof;
    int lemma_of[TV_NOT_DISCHARGED + 1]; /* 0 where no obligation needs it */
} Writer;

static const struct {
    const char *name, *statement, *consequence;
} lemmas[] = {
    [TV_BY_SEPARATE_ALLOCATIONS] = {"separate allocations",
                                    "The two accesses of each pair below lie in different allocations.",
                                    "lie in different allocations"},
    [TV_BY_READ_ONLY] = {"reads", "Neither access of a pair below writes.", "both only read"},
    [TV_BY_DISJOINT_FOOTPRINTS] = {"disjoint partitions",
                                   "No two events of a pair below touch the same memory.",
                                   "do not overlap, so do not conflict"},
    [TV_BY_TOKEN_ORDER] =
        {"token order",
         "Wherever two events of a pair below overlap, a chain of tokens leads from one to the other.",
         "are ordered by tokens"},
    [TV_BY_MORAL_STRENGTH] = {"atomics",
                              "Wherever two events of a pair below overlap, they are morally strong.",
                              "are morally strong"},
    [TV_BY_SYNCHRONISATION] =
        {"synchronisation",
         "Synchronisation keeps the events of each pair below apart, or makes one happen before the other.",
         "are kept apart or ordered by synchronisation"},
    [TV_BY_ACCEPTANCE] = {"accepted races",
                          "Each pair below races only in instances that the contract accepts.",
                          "form a race that the contract accepts"},
    [TV_BY_ASSUMPTION] = {"stray view indices",
                          "In each pair below one access has a view index that the assembler does not mask, "
                          "which is assumed not to occur.",
                          "need such an index"},
};

static const char *const situations[] = {
    [TV_BETWEEN_BLOCKS] = "Two blocks",
    [TV_WITHIN_BLOCK] = "One block, two operations or iterations",
    [TV_WITHIN_OP] = "Two lanes of one operation",
};

static const char *plural(size_t count) {
    return count == 1 ? "" : "s";
}

static size_t count_assumptions(const TvVerdict *verdict, bool unchecked) {
    size_t count = 0;
    TV_EACH (assumption, verdict->assumptions)
        count += assumption->unchecked == unchecked;
    return count;
}

static const struct {
    bool is_clause;    /* its text is in the contract's language */
    const char *owner; /* what the source's word means, where the word does not say it */
} sources[] = {
    [TV_FROM_DEFAULT] = {false, NULL},
    [TV_FROM_DUMP] = {false, NULL},
    [TV_FROM_CONTRACT] = {true, NULL},
    [TV_FROM_HOST] =
        {true, "was traced from the code that launches the kernel, and holds for launches by that code"},
    [TV_FROM_OBSERVATION] = {true, "held in every recorded launch, and is the caller's duty in any other"},
    [TV_FROM_UNCONFIRMED] = {true, "was chosen because the proof needs it, and nothing guarantees it"},
};

static void list_assumptions(const Writer *writer, bool unchecked) {
    TV_EACH (assumption, writer->report->verdict->assumptions)
        if (assumption->unchecked == unchecked)
            tv_list_item(writer->document, "%s (%s)",
                         (sources[assumption->source].is_clause ? tv_code : tv_plain)(writer->document,
                                                                                      assumption->text),
                         tv_source_word(assumption->source));
}

static void explain_sources(const Writer *writer) {
    for (TvSource source = 0; source < TV_COUNT_OF(sources); source++) {
        bool is_used = false;
        TV_EACH (assumption, writer->report->verdict->assumptions)
            is_used |= assumption->source == source;
        if (is_used && sources[source].owner)
            tv_paragraph(writer->document, "A condition marked %s %s.",
                         tv_strong(writer->document, tv_source_word(source)), sources[source].owner);
    }
}

static void list_accepted(const Writer *writer) {
    TvDocument *document = writer->document;
    const TvVerdict *verdict = writer->report->verdict;
    if (verdict->races.count)
        tv_paragraph(document, "The contract accepts these races:");
    TV_EACH (race, verdict->races)
        tv_list_item(document, "%s, on %s, at %s and %s: %s", tv_race_kind_word(race->kind),
                     tv_code(document, race->first.array),
                     tv_code(document, tv_site_text(writer->arena, &race->first.site)),
                     tv_code(document, tv_site_text(writer->arena, &race->second.site)),
                     tv_plain(document, race->accepted_reason ? race->accepted_reason : ""));
    if (verdict->violations.count)
        tv_paragraph(document, "The contract accepts these violations:");
    TV_EACH (violation, verdict->violations)
        tv_list_item(document, "%s, as %s: %s", tv_violation_kind_word(violation->kind),
                     tv_plain(document, violation->text),
                     tv_plain(document, violation->accepted_reason ? violation->accepted_reason : ""));
}

static void write_bounds(const Writer *writer) {
    TvDocument *document = writer->document;
    if (writer->report->proves_bounds)
        tv_paragraph(document, "%s Under the same assumptions, no access leaves its array.",
                     tv_strong(document, "Bounds: proved."));
    else
        tv_paragraph(document,
                     "%s An access outside its array can race with whatever lies there, and this report does "
                     "not rule that out.",
                     tv_strong(document, "Bounds: not proved."));
}

static void write_ensures(const Writer *writer) {
    TvDocument *document = writer->document;
    if (writer->report->problem->ensures.count)
        tv_paragraph(document, "%s Under the same assumptions, these hold of every launch that has ended:",
                     tv_strong(document, "Postconditions: proved."));
    TV_EACH (clause, writer->report->problem->ensures)
        tv_list_item(document, "%s", tv_code(document, clause->text));
}

static void write_verdict(const Writer *writer) {
    TvDocument *document = writer->document;
    const TvVerdict *verdict = writer->report->verdict;
    tv_title(document, tv_format(writer->arena, "Race freedom of %s",
                                 tv_code(document, writer->report->problem->function_name)));
    bool has_unchecked = count_assumptions(verdict, true) > 0;
    tv_paragraph(
        document, "%s %s",
        tv_strong(document, verdict->races.count        ? "Verdict: race, accepted. There is no other race."
                            : verdict->violations.count ? "Verdict: unsafe, accepted. There is no race."
                                                        : "Verdict: race-free."),
        has_unchecked ? "The proof takes the following on trust; no look at a launch could confirm it."
                      : "Every assumption of the proof is about the launch, where a launcher can check it.");
    list_assumptions(writer, true);
    write_bounds(writer);
    write_ensures(writer);
    list_accepted(writer);
}

static void write_scope(const Writer *writer) {
    TvDocument *document = writer->document;
    const TvProblem *problem = writer->report->problem;
    tv_heading(document, "Scope and assumptions");
    const char *contract = problem->contract_path ? tv_format(writer->arena, "under the contract %s",
                                                              tv_code(document, problem->contract_path))
                                                  : "with no contract";
    const char *launches = writer->report->recorded_launches_only
                               ? "only the grids, sizes and scalars of the contract's recorded launches"
                               : "every grid, size, stride and scalar";
    bool has_conditions = count_assumptions(writer->report->verdict, false) > 0;
    if (writer->report->is_of_pair)
        tv_paragraph(
            document,
            "Two launches are judged here as one kernel. Its block 0 stands for any block of the first, and "
            "block 1 for any block of the second. Accesses have become atomics of block scope, which race "
            "only "
            "with the other launch, and those that a dependent launch makes after its wait are left out. If "
            "this kernel has no race, neither launch disturbs the other; docs/launches.md has the argument.");
    tv_paragraph(document,
                 "This is about one launch of %s in %s, %s. It covers %s, with any contents of memory and "
                 "any schedule%s",
                 tv_code(document, problem->function_name), tv_code(document, problem->module->path),
                 contract, launches, has_conditions ? ", as far as the launch meets these conditions:" : ".");
    list_assumptions(writer, false);
    explain_sources(writer);
}

static void write_memory_model(const Writer *writer) {
    TvDocument *document = writer->document;
    tv_heading(document, "The memory model");
    tv_paragraph(
        document,
        "Each lane of an access that runs is one event. Two events %s when they overlap in memory and one of "
        "them "
        "writes. They are %s when neither is weak, they touch the same location, and the scope of each "
        "includes the "
        "other's block. Within a block, one event %s another only if a chain of tokens leads from the first "
        "to the "
        "second; their order in the text counts for nothing, and the lanes of one operation are unordered. "
        "Between "
        "blocks, order comes only from a release that a morally strong acquire observes. A %s is a pair of "
        "conflicting events that are not morally strong, neither of which happens before the other.",
        tv_strong(document, "conflict"), tv_strong(document, "morally strong"),
        tv_strong(document, "happens before"), tv_strong(document, "data race"));
    if (writer->report->problem->entry->triton)
        tv_paragraph(document,
                     "This kernel was read from Triton's IR, which has no tokens. Here they stand for its "
                     "barriers and for the order of its first thread. Besides, a lane of a load happens "
                     "before the lanes of a write that Triton must compute from it, or must give to the same "
                     "thread. A pair that is said to be ordered by tokens may be ordered in that way.");
}

static void write_access(const Writer *writer, size_t number, const TvAccessSummary *access) {
    TvDocument *document = writer->document;
    TvText line = {.arena = writer->arena};
    tv_appendf(&line, "%ss %s", tv_effect_word(access->effect),
               tv_code(document, access->footprint ? access->footprint : access->array));
    if (access->guard)
        tv_appendf(&line, " where %s", tv_code(document, access->guard));
    tv_appendf(&line, " (%s", tv_code(document, access->site.name));
    if (access->ordering != TV_WEAK)
        tv_appendf(&line, ", %s",
                   tv_code(document, tv_format(writer->arena, "%s %s", tv_ordering_word(access->ordering),
                                               tv_scope_word(access->scope))));
    tv_list_item(document, "%s %s, %s).", tv_strong(document, tv_format(writer->arena, "A%zu", number)),
                 tv_text_string(&line), tv_plain(document, tv_site_text(writer->arena, &access->site)));
}

/* By letters and then by number, so that t2 comes before t10. */
static int compare_symbols(const void *left, const void *right) {
    const char *a = ((const TvGlossaryEntry *)left)->name, *b = ((const TvGlossaryEntry *)right)->name;
    size_t letters = strcspn(a, "0123456789");
    if (letters == strcspn(b, "0123456789") && strncmp(a, b, letters) == 0 && strlen(a) != strlen(b))
        return strlen(a) < strlen(b) ? -1 : 1;
    return strcmp(a, b);
}

static void write_accesses(const Writer *writer) {
    TvDocument *document = writer->document;
    const TvProof *proof = writer->proof;
    tv_heading(document, "The accesses");
    tv_paragraph(document, "The kernel has %zu operation%s that can touch memory%s", proof->accesses.count,
                 plural(proof->accesses.count), proof->accesses.count ? ":" : ".");
    for (size_t i = 0; i < proof->accesses.count; i++)
        write_access(writer, i + 1, &proof->accesses.items[i]);
    if (proof->symbols.count)
        tv_paragraph(document, "In these formulas:");
    TvGlossaryEntry *symbols =
        tv_duplicate(writer->arena, proof->symbols.items, proof->symbols.count, sizeof *symbols);
    qsort(symbols, proof->symbols.count, sizeof *symbols, compare_symbols);
    for (size_t i = 0; i < proof->symbols.count; i++)
        tv_list_item(document, "%s: %s", tv_code(document, symbols[i].name),
                     tv_plain(document, symbols[i].meaning));
}

/* The obligations of one lemma that share their situation and their argument. */
typedef struct {
    const TvObligation *example;
    TvText pairs;
    size_t count;
} Group;

static void add_pair(Group *group, const TvObligation *obligation) {
    if (group->count++ >= PAIRS_SHOWN)
        return;
    tv_appendf(&group->pairs, "%sA%zu", group->pairs.length ? "; " : "", obligation->first + 1);
    if (obligation->first != obligation->second)
        tv_appendf(&group->pairs, " with A%zu", obligation->second + 1);
    else
        tv_append(&group->pairs, " with itself");
}

static void write_lemma(const Writer *writer, TvJustification justification) {
    TvDocument *document = writer->document;
    TvMap by_argument = {.arena = writer->arena};
    TV_LIST(Group *) groups = {0};
    TV_EACH (obligation, writer->proof->obligations) {
        if (obligation->justification != justification)
            continue;
        const char *key = tv_format(writer->arena, "%d %s", obligation->kind,
                                    obligation->argument ? obligation->argument : "");
        void **group = tv_map_place(&by_argument, key, strlen(key));
        if (!*group) {
            *group = tv_duplicate(writer->arena, &(Group){obligation, {.arena = writer->arena}, 0}, 1,
                                  sizeof(Group));
            TV_PUSH(writer->arena, groups, *group);
        }
        add_pair(*group, obligation);
    }
    const char *name = tv_format(writer->arena, "Lemma %d (%s).", writer->lemma_of[justification],
                                 lemmas[justification].name);
    tv_paragraph(document, "%s %s", tv_strong(document, name), lemmas[justification].statement);
    TV_EACH (each, groups) {
        const Group *group = *each;
        const char *argument = group->example->argument;
        tv_list_item(document, "%s: %s%s.%s%s", situations[group->example->kind],
                     tv_text_string(&group->pairs),
                     group->count > PAIRS_SHOWN
                         ? tv_format(writer->arena, "; and %zu more", group->count - PAIRS_SHOWN)
                         : "",
                     argument ? " " : "", argument ? tv_plain(document, argument) : "");
    }
}

static void write_lemmas(Writer *writer) {
    bool is_needed[TV_NOT_DISCHARGED + 1] = {false};
    TV_EACH (obligation, writer->proof->obligations)
        is_needed[obligation->justification] = true;
    TV_REQUIRE(!is_needed[TV_NOT_DISCHARGED]);
    if (writer->proof->obligations.count)
        tv_heading(writer->document, "Lemmas");
    int count = 0;
    for (TvJustification justification = 0; justification < TV_NOT_DISCHARGED; justification++)
        if (is_needed[justification]) {
            writer->lemma_of[justification] = ++count;
            write_lemma(writer, justification);
        }
}

static void write_case(const Writer *writer, TvRaceKind kind) {
    size_t counts[TV_NOT_DISCHARGED + 1] = {0};
    TV_EACH (obligation, writer->proof->obligations)
        counts[obligation->justification] += obligation->kind == kind;
    TvText reasons = {.arena = writer->arena};
    for (TvJustification justification = 0; justification < TV_NOT_DISCHARGED; justification++)
        if (counts[justification])
            tv_appendf(&reasons, "%s %s (Lemma %d, %zu pair%s)", reasons.length ? ", or" : "The events",
                       lemmas[justification].consequence, writer->lemma_of[justification],
                       counts[justification], plural(counts[justification]));
    tv_list_item(writer->document, "%s. %s.", situations[kind],
                 reasons.length ? tv_text_string(&reasons) : "No remaining pair can occur in this way");
}

static void write_theorem(const Writer *writer) {
    TvDocument *document = writer->document;
    const TvProof *proof = writer->proof;
    bool has_accepted = writer->report->verdict->races.count > 0;
    tv_heading(document, "The theorem");
    tv_paragraph(document, "%s Under the assumptions above, no execution of %s has a data race%s.",
                 tv_strong(document, "Theorem."), tv_code(document, writer->report->problem->function_name),
                 has_accepted ? " that its contract does not accept" : "");
    tv_paragraph(document,
                 "%s Take two different events of an execution. They do not conflict if both accesses only "
                 "read (%zu pair%s of "
                 "accesses) or if they lie in different allocations (%zu pair%s). For the remaining pairs "
                 "there are three cases.",
                 tv_strong(document, "Proof."), proof->read_only_pairs, plural(proof->read_only_pairs),
                 proof->separate_pairs, plural(proof->separate_pairs));
    for (TvRaceKind kind = 0; kind < TV_RACE_KIND_COUNT; kind++)
        write_case(writer, kind);
    tv_paragraph(document, "In no case are the two events %s. This completes the proof.",
                 has_accepted ? "any other data race" : "a data race");
}

static void write_remarks(const Writer *writer) {
    TvDocument *document = writer->document;
    tv_heading(document, "Remarks");
    TV_EACH (remark, writer->proof->remarks)
        tv_list_item(document, "%s", tv_plain(document, *remark));
    TV_EACH (warning, writer->report->verdict->warnings)
        tv_list_item(document, "Warning: %s", tv_plain(document, warning->text));
    tv_list_item(
        document,
        "Integer arithmetic is that of the machine: it wraps. Termination and the values "
        "computed are not claimed, nor that they are defined, nor that an output is written in full.");
    if (writer->proof->uncertified)
        tv_list_item(document, "No certificate could be made, so %s fails on this report. The cause: %s.",
                     tv_code(document, "tileverify recheck"), tv_plain(document, writer->proof->uncertified));
    if (writer->report->certificate)
        tv_list_item(document, "%s checks this proof again from the certificate %s, with no search.%s",
                     tv_code(document, "tileverify recheck"), tv_code(document, writer->report->certificate),
                     writer->report->verdict->races.count
                         ? " The pairs that the contract accepts are not certified, and it lists them."
                         : "");
    tv_paragraph(document, "Stamp: %s.", tv_plain(document, writer->report->stamp));
}

const char *tv_proof_text(TvArena *arena, const TvProofReport *report, TvMarkup markup) {
    TvDocument document = tv_document_begin(arena, markup);
    Writer writer = {
        .document = &document, .arena = arena, .report = report, .proof = &report->verdict->proof};
    write_verdict(&writer);
    write_scope(&writer);
    write_memory_model(&writer);
    write_accesses(&writer);
    write_lemmas(&writer);
    write_theorem(&writer);
    write_remarks(&writer);
    return tv_document_end(&document);
}
