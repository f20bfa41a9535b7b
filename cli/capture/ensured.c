#include "cli/capture/ensured.h"

#include <ctype.h>
#include <string.h>

#include "cli/output.h"
#include "cli/producers.h"
#include "cli/workers.h"
#include "reader/draft.h"
#include "report/json.h"

typedef struct {
    TvArena *arena;
    const TvCatch *catch;
    const TvCaughtKernel *kernel;
    TvDraft draft;
    const TvProblem *problem; /* without the key */
} Consumer;

static bool is_name_part(char letter) {
    return isalnum((unsigned char)letter) || letter == '_';
}

static bool has_name(const TvProblem *problem, const char *name) {
    return tv_find_param(problem, name, &(size_t){0}) || tv_find_constant(problem, name);
}

/* The pair whose first text stands here, or NULL. */
static const json_t *pair_at(const json_t *names, const char *text) {
    TV_EACH_JSON (pair, names) {
        const size_t length = json_string_length(json_array_get(pair, 0));
        if (length && !strncmp(text, json_string_value(json_array_get(pair, 0)), length) &&
            !is_name_part(text[length]) && text[length] != '.' && text[length] != '[')
            return pair;
    }
    return NULL;
}

/* The clause in the producer's names, or NULL. `uses` has, for each array, the launch that wrote it last. */
static const char *translate(const Consumer *consumer, const char *clause, const json_t *uses,
                             const json_t *use, const TvProblem *producer) {
    TvText text = {.arena = consumer->arena};
    while (*clause) {
        size_t length = 0;
        while (is_name_part(clause[length]))
            length++;
        const char *word = tv_copy_text(consumer->arena, clause, length ? length : 1);
        const json_t *pair = length ? pair_at(json_object_get(use, "names"), clause) : NULL,
                     *array = json_object_get(uses, word);
        const TvNamedConstant *constant = tv_find_constant(consumer->problem, word);
        if (pair) {
            const char *spelt = json_string_value(json_array_get(pair, 1));
            tv_appendf(&text, strpbrk(spelt, " -") ? "(%s)" : "%s", spelt);
            word = json_string_value(json_array_get(pair, 0));
        } else if (array && clause[length] != '.' && tv_json_has(array, "names") &&
                   tv_json_integer(array, "launch") == tv_json_integer(use, "launch")) {
            tv_append(&text, tv_json_text(array, "param"));
        } else if (constant && constant->has_value) {
            tv_appendf(&text, "(%s)", tv_int_text(consumer->arena, constant->value));
        } else if (has_name(consumer->problem, word) || has_name(producer, word) || !strcmp(word, "grid") ||
                   !strcmp(word, "max_elements")) {
            return NULL;
        } else {
            tv_append(&text, word);
        }
        clause += strlen(word);
    }
    return tv_text_string(&text);
}

static const TvCaughtKernel *kernel_of(const TvCatch *catch, const char *identity) {
    TV_EACH (kernel, catch->kernels)
        if (identity && !strcmp((*kernel)->layout.identity, identity))
            return *kernel;
    return NULL;
}

/* A `host` that is not this run's has launches of which the trace says nothing, and may lack some others. */
static bool read_traced_contract(TvArena *arena, const TvCaughtKernel *kernel, TvFile *saved, TvDraft *draft,
                                 TvError *error) {
    const char *path = tv_format(arena, "%s.yaml", tv_without_extension(arena, kernel->dump));
    if (!tv_is_regular_file(path) || !tv_read_file(arena, path, saved, error))
        return false;
    *draft = (TvDraft){
        {.arena = arena}, path, kernel->layout.problem->module, kernel->layout.problem->entry, error};
    tv_append_bytes(&draft->text, saved->bytes, saved->length);
    TvDraft traced = *draft;
    return tv_set_key(&traced, "host", kernel->host) && !strcmp(tv_text_string(&traced.text), saved->bytes);
}

static const char *quoted(TvArena *arena, const char *text) {
    json_t *string = tv_json_new_text(text);
    const char *line = tv_json_line(arena, string);
    json_decref(string);
    return tv_copy_text(arena, line, strcspn(line, "\n"));
}

static const char *first_array_of(const Consumer *consumer, const TvClause *clause) {
    TvExprParts parts = {0};
    tv_add_expr_parts(consumer->arena, clause->expr, &parts);
    TV_EACH (part, parts)
        if (tv_reads_contents(*part))
            return consumer->problem->params.items[(*part)->param].name;
    return "";
}

/* An entry for every dump of every launch that comes before the kernel on some path; or NULL. */
static const char *entries_for(const Consumer *consumer, const TvClause *clause, const json_t *handovers) {
    TvArena *arena = consumer->arena;
    TvText lines = {.arena = arena};
    TV_EACH_JSON (uses, handovers) {
        const json_t *use = json_object_get(uses, first_array_of(consumer, clause));
        if (!json_array_size(json_object_get(use, "kernels")))
            return NULL;
        TV_EACH_JSON (identity, json_object_get(use, "kernels")) {
            const TvCaughtKernel *producer = kernel_of(consumer->catch, json_string_value(identity));
            const char *ensures =
                producer ? translate(consumer, clause->text, uses, use, producer->layout.problem) : NULL;
            if (!ensures)
                return NULL;
            const char *entry =
                tv_format(arena, "  - clause: %s\n    by: %s\n    ensures: %s\n", quoted(arena, clause->text),
                          quoted(arena, tv_base_name(producer->dump)), quoted(arena, ensures));
            if (strstr(tv_text_string(&lines), entry))
                continue;
            if (!read_traced_contract(arena, producer, &(TvFile){0}, &(TvDraft){0}, &(TvError){0}) ||
                !tv_producer_ensures(arena, producer->dump, ensures))
                return NULL;
            tv_append(&lines, entry);
        }
    }
    return lines.length ? tv_text_string(&lines) : NULL;
}

static void find_entries(void *task, int channel) {
    const Consumer *consumer = task;
    json_t *handovers = json_loads(consumer->kernel->handovers, 0, NULL);
    TvText lines = {.arena = consumer->arena};
    TV_EACH (clause, consumer->problem->requires) {
        const char *entries =
            clause->source == TV_FROM_UNCONFIRMED ? entries_for(consumer, clause, handovers) : NULL;
        tv_append(&lines, entries ? entries : "");
    }
    json_decref(handovers);
    tv_send(channel, "lines", tv_json_new_text(tv_text_string(&lines)));
}

/* In a worker, under the time limit. NULL for none. */
static const char *key_for(const TvCapture *capture, Consumer *consumer) {
    if (!consumer->kernel->handovers || !tv_draft_has_key(&consumer->draft, "unconfirmed"))
        return NULL;
    TvPool *pool = tv_pool_new(capture->arena, 1, capture->limits);
    tv_pool_start(pool, find_entries, consumer);
    const TvFinished finished = tv_pool_wait(pool);
    const char *lines = tv_json_text(finished.results, "lines");
    lines =
        *lines
            ? tv_format(capture->arena,
                        "ensured:  # by earlier launches, as the gate proves; each capture rewrites it\n%s",
                        lines)
            : NULL;
    json_decref(finished.results);
    return lines;
}

/* True if the file was changed. */
static bool settle_consumer(TvCapture *capture, const TvCatch *catch, const TvCaughtKernel *kernel) {
    TvError error;
    TvFile saved;
    Consumer consumer = {capture->arena, catch, .kernel = kernel};
    if (!read_traced_contract(capture->arena, kernel, &saved, &consumer.draft, &error) ||
        (!kernel->handovers && !strstr(saved.bytes, "ensured")))
        return false;
    const char *path = saved.path;
    TvDraft bare = consumer.draft;
    if (!tv_set_key(&bare, "ensured", NULL))
        return false;
    consumer.problem = tv_bind_draft(&bare, false);
    const char *key = consumer.problem ? key_for(capture, &consumer) : NULL;
    if (!tv_set_key(&consumer.draft, "ensured", key) ||
        !strcmp(tv_text_string(&consumer.draft.text), saved.bytes))
        return false;
    if (capture->only_checks) {
        tv_capture_say(capture, "stale", path, "its `ensured` is not what the earlier launches now leave");
        capture->tally.findings++;
        return false;
    }
    if (!tv_edit_file(&saved, consumer.draft.text.bytes, consumer.draft.text.length, &error)) {
        tv_capture_say(capture, "tileverify:", error.message, "");
        capture->tally.errors++;
        return false;
    }
    tv_capture_say(
        capture, "updated", path,
        key ? "the clauses under `ensured` need no confirmation, as earlier launches leave them true"
            : "no earlier launch is proved to leave its `unconfirmed` clauses true");
    capture->tally.written++;
    return true;
}

/* A producer may itself rest on what an earlier one ensures. */
void tv_settle_ensured(TvCapture *capture, const TvCatch *catch) {
    enum { ROUNDS = 4 };
    bool has_changed = true;
    for (int round = 0; has_changed && round < ROUNDS; round++) {
        has_changed = false;
        TV_EACH (kernel, catch->kernels)
            has_changed |= settle_consumer(capture, catch, *kernel);
    }
}
