#include "encoder/certificate/certify.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "encoder/certificate/log.h"
#include "encoder/certificate/names.h"
#include "encoder/certificate/recheck.h"

enum { MAX_DRAFTS = 4 };

typedef struct {
    TvArena *arena;
    TvCertificate *certificate;
    TvRecheck recheck;
    TV_LIST(const TvProblem *) problems; /* the ledger's own, by their numbers */
    TvMap names, written;                /* of terms and symbols by definition, and of terms by address */
    TvMap *omitted;                      /* steps that an earlier draft did without */
    const TvEncoding *logged;
    bool has_bad_line, omits_more;
    TvError error;
} Certifier;

static void add_line(Certifier *certifier, const char *line) {
    certifier->has_bad_line =
        certifier->has_bad_line || !tv_add_certificate_line(certifier->certificate, line, &certifier->error);
}

/* Several theorems share a definition that reads the same. */
static const char *define(Certifier *certifier, char letter, const char *definition) {
    const char *key = tv_format(certifier->arena, "%c %s", letter, definition);
    void **name = tv_map_place(&certifier->names, key, strlen(key));
    if (!*name) {
        const TvCertificate *certificate = certifier->certificate;
        *name = tv_format(certifier->arena, "%c%zu", letter,
                          letter == 's' ? certificate->symbols.count : certificate->terms.count);
        add_line(certifier, tv_format(certifier->arena, "%s %s", (const char *)*name, definition));
    }
    return *name;
}

static const char *bound_text(TvArena *arena, TvInt bound) {
    return tv_is_finite(bound) ? tv_int_text(arena, bound) : bound < 0 ? "-inf" : "inf";
}

static const char *symbol_name(Certifier *certifier, TvTerm application) {
    TvArena *arena = certifier->arena;
    const TvSymbol *symbol = application->symbol;
    TvText text = {.arena = arena};
    for (const unsigned char *letter = (const unsigned char *)symbol->key; *letter; letter++)
        tv_appendf(&text, isgraph(*letter) && *letter != '%' ? "%c" : "%%%02X", *letter);
    tv_appendf(&text, " %s %zu %s %s", tv_word_for(TV_WORDS_ROLE, (int)symbol->role), application->count,
               bound_text(arena, symbol->declared.low), bound_text(arena, symbol->declared.high));
    return define(certifier, 's', tv_text_string(&text));
}

static const char *term_name(Certifier *certifier, TvTerm term) {
    TvArena *arena = certifier->arena;
    void **name = tv_map_place(&certifier->written, &term, sizeof(TvTerm));
    if (*name || tv_is_number(term))
        return *name ? *name : tv_int_text(arena, term->constant);
    TvText text = {.arena = arena};
    tv_append(&text, tv_word_for(TV_WORDS_TERM, term->kind));
    if (term->kind == TV_TERM_SUM)
        tv_appendf(&text, " %s", tv_int_text(arena, term->constant));
    if (term->symbol)
        tv_appendf(&text, " %s", symbol_name(certifier, term));
    if (term->side)
        tv_appendf(&text, " side %d", term->side);
    if (term->bits)
        tv_appendf(&text, " %d", term->bits);
    tv_append(&text, term->is_expected ? " expected" : "");
    for (size_t i = 0; i < term->count; i++) {
        if (term->kind == TV_TERM_SUM)
            tv_appendf(&text, " %s", tv_int_text(arena, term->coefficients[i]));
        tv_appendf(&text, " %s", term_name(certifier, term->arguments[i]));
    }
    return *name = (void *)define(certifier, 't', tv_text_string(&text));
}

static void **omission(const Certifier *certifier, const char *line) {
    enum { STEP_AND_ADDRESS = sizeof "step 0123456789abcdef" - 1 };
    const char *key = tv_format(certifier->arena, "%zu %.*s", certifier->certificate->sections.count,
                                STEP_AND_ADDRESS, line);
    return tv_map_place(certifier->omitted, key, strlen(key));
}

static void supply_from_log(TvSectionReplay *replay, const TvRequest *request) {
    Certifier *certifier = replay->supplier;
    const TvTerms answer = tv_logged_answer(certifier->logged, &replay->addresser, request);
    if (!answer.count || certifier->has_bad_line)
        return;
    TvText line = {.arena = certifier->arena};
    tv_appendf(&line, "%s %016" PRIx64, tv_word_for(TV_WORDS_HINT, request->kind),
               tv_address_of(&replay->addresser, request).digest);
    bool wants_rule = request->kind == TV_HINT_STEP;
    if (wants_rule && *omission(certifier, tv_text_string(&line)))
        return;
    TV_EACH (term, answer) {
        tv_appendf(&line, " %s",
                   wants_rule ? tv_word_for(TV_WORDS_RULE, (int)(*term)->constant)
                              : term_name(certifier, *term));
        wants_rule = wants_rule && tv_is_value(*term, TV_BY_IMPLICATION);
    }
    add_line(certifier, tv_text_string(&line));
}

static void add_options(Certifier *certifier, const TvEncoding *encoding) {
    TvArena *arena = certifier->arena;
    const TvEncodingOptions *options = &encoding->options;
    if (options->only_launch)
        add_line(certifier, tv_format(arena, "launch %td%s",
                                      options->only_launch - certifier->problems.items[0]->launches.items,
                                      options->keeps_contents ? " with-contents" : ""));
    if (options->uses_annotations)
        add_line(certifier, "with-annotations");
    for (size_t op = 0; op < encoding->problem->entry->ops.count; op++)
        if (options->is_overwritten[op])
            add_line(certifier, tv_format(arena, "overwritten %zu", op));
    TV_EACH (premise, options->left_out)
        add_line(certifier, tv_format(arena, "without %s %zu",
                                      tv_word_for(TV_WORDS_PREMISE, (*premise)->kind), (*premise)->subject));
}

/* `logged` is NULL for a split that needs no proof. */
static bool fill_section(Certifier *certifier, const TvEncoding *logged) {
    const TvCertificate *certificate = certifier->certificate;
    certifier->logged = logged;
    if (logged)
        add_options(certifier, logged);
    if (certifier->has_bad_line)
        return false;
    TvSectionReplay *replay = TV_NEW(certifier->arena, TvSectionReplay);
    *replay = (TvSectionReplay){certificate->sections.items[certificate->sections.count - 1],
                                .supply = supply_from_log, .supplier = certifier};
    TvError error;
    const bool holds = tv_recheck_section(&certifier->recheck, replay, &error);
    for (size_t i = 0; !holds && i < replay->steps.count; i++)
        if (replay->fault ? replay->steps.items[i].answer->line == replay->faulty_line
                          : !tv_step_held(&replay->steps.items[i])) {
            *omission(certifier, replay->steps.items[i].answer->line) = certifier->omitted;
            certifier->omits_more = true;
        }
    if (!holds && !certifier->has_bad_line)
        certifier->error = error;
    return holds && !certifier->has_bad_line;
}

static size_t number_of(const Certifier *certifier, const TvProblem *problem) {
    size_t number = 0;
    while (number < certifier->problems.count && certifier->problems.items[number] != problem)
        number++;
    return number;
}

static bool add_split(Certifier *certifier, const TvCaseSplit *split) {
    const size_t whole = number_of(certifier, split->whole);
    TvText line = {.arena = certifier->arena};
    if (split->quantity)
        tv_appendf(&line, "split values %zu %s %zu %d", whole,
                   tv_word_for(TV_WORDS_QUANTITY, split->quantity->kind), split->quantity->param,
                   split->quantity->axis);
    else if (split->disjunction)
        tv_appendf(&line, "split disjunction %zu %td%s", whole,
                   split->disjunction - split->whole->requires.items, split->separates ? " separates" : "");
    else
        tv_appendf(&line, "split unconfirmed %zu", whole);
    TV_EACH (value, split->values)
        tv_appendf(&line, " %s", tv_int_text(certifier->arena, (*value)->constant));
    add_line(certifier, tv_text_string(&line));
    TV_EACH (part, split->parts)
        TV_PUSH(certifier->arena, certifier->problems, *part);
    return fill_section(certifier, split->encoding);
}

static bool add_theorem(Certifier *certifier, const TvTheorem *theorem) {
    add_line(certifier,
             tv_format(certifier->arena, "theorem %zu%s%s", number_of(certifier, theorem->encoding->problem),
                       theorem->claim.of_bounds && theorem->has_bounds ? " bounds" : "",
                       theorem->claim.assumes_no_strays ? " no-strays" : ""));
    TV_EACH (open, theorem->open)
        add_line(certifier, tv_format(certifier->arena, "open %zu %zu %s", open->first->number,
                                      open->second->number, tv_word_for(TV_WORDS_PAIR, open->kind)));
    return fill_section(certifier, theorem->encoding);
}

static const char *claim_line(TvArena *arena, const TvLedger *ledger, const TvVerdict *verdict) {
    bool has_unchecked = false;
    TV_EACH (assumption, verdict->assumptions)
        has_unchecked |= assumption->unchecked;
    const bool has_bounds =
        verdict->bounds_proved || (!verdict->bounds_assumed && !verdict->violations.count);
    return tv_format(arena, "claim races%s %s%s%s", has_bounds ? " bounds" : "",
                     ledger->is_of_recorded_launches ? "recorded-launches" : "all-launches",
                     ledger->is_of_recorded_launches && ledger->keeps_contents ? " with-contents" : "",
                     has_unchecked ? " unchecked-assumptions" : "");
}

static TvLedger without_theorem(TvArena *arena, TvLedger ledger, const TvTheorem *spared) {
    TvLedger rest = {.splits = ledger.splits};
    TV_EACH (theorem, ledger.theorems)
        if (*theorem != spared)
            TV_PUSH(arena, rest.theorems, *theorem);
    return rest;
}

static TvLedger without_split(TvArena *arena, TvLedger ledger, const TvCaseSplit *spared) {
    TvLedger rest = {.theorems = ledger.theorems};
    TV_EACH (split, ledger.splits)
        if (*split != spared)
            TV_PUSH(arena, rest.splits, *split);
    return rest;
}

/* Attempts that left pairs open go first. Then the latest theorems stay, which are those of the report. */
static TvLedger needed_part(TvArena *arena, const TvLedger *whole, const TvProblem *problem,
                            const TvCertificate *claim) {
    TvLedger kept = *whole;
    for (int round = 0; round < 2; round++)
        TV_EACH (theorem, whole->theorems) {
            const TvLedger rest = without_theorem(arena, kept, *theorem);
            kept = (round || (*theorem)->open.count) && tv_covers_claim(rest, problem, claim) ? rest : kept;
        }
    TV_EACH (split, whole->splits) {
        const TvLedger rest = without_split(arena, kept, *split);
        kept = tv_covers_claim(rest, problem, claim) ? rest : kept;
    }
    return kept;
}

static bool draft(Certifier *certifier, const TvLedger *whole, const TvProblem *problem, const char *claim) {
    add_line(certifier, claim);
    TV_PUSH(certifier->arena, certifier->problems, problem);
    const TvLedger ledger = needed_part(certifier->arena, whole, problem, certifier->certificate);
    certifier->recheck = tv_begin_recheck(problem, certifier->certificate);
    bool holds = true;
    TV_EACH (split, ledger.splits)
        holds = holds && add_split(certifier, *split);
    TV_EACH (theorem, ledger.theorems)
        holds = holds && add_theorem(certifier, *theorem);
    holds = holds && (tv_covers_claim(certifier->recheck.ledger, problem, certifier->certificate) ||
                      tv_fail(&certifier->error, "the theorems do not cover the verdict"));
    tv_end_recheck(&certifier->recheck);
    return holds;
}

/* The search may have offered a step that did not hold, and then another. The next draft leaves it out. */
void tv_certify(TvArena *arena, const TvLedger *ledger, const TvProblem *problem, TvVerdict *verdict) {
    TvMap omitted = {.arena = arena};
    for (int drafts = 0; drafts < MAX_DRAFTS; drafts++) {
        TvCertificate certificate = {.arena = arena};
        Certifier certifier = {arena, &certificate, .names.arena = arena, .written.arena = arena,
                               .omitted = &omitted};
        if (draft(&certifier, ledger, problem, claim_line(arena, ledger, verdict))) {
            verdict->proof.uncertified = NULL;
            TV_EACH (line, certificate.lines)
                TV_PUSH(arena, verdict->proof.certificate, *line);
            return;
        }
        if (!drafts)
            verdict->proof.uncertified = tv_format(arena, "%s", certifier.error.message);
        if (!certifier.omits_more)
            return;
    }
}
