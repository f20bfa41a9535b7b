#include "report/baseline.h"

#include <stdlib.h>
#include <string.h>

#include "report/names.h"

static const TvStoredFormat baseline_format = {"tileverify-baseline", 1};

static const char *copy(TvArena *arena, const char *text) {
    return text ? tv_copy_text(arena, text, strlen(text)) : NULL;
}

static const char *text_or_null(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

static TvKnownFinding new_finding(TvArena *arena, TvOutcome verdict, const char *kind, const char *array,
                                  const char *one, const char *other) {
    bool in_order = !other || strcmp(one, other) <= 0;
    TvKnownFinding finding = {
        .verdict = verdict,
        .kind = copy(arena, kind),
        .array = copy(arena, array),
        .operations = {copy(arena, in_order ? one : other), copy(arena, in_order ? other : one)}};
    const char *parts[] = {verdict == TV_UNKNOWN ? tv_outcome_word(verdict) : NULL, kind, array,
                           finding.operations[0], finding.operations[1]};
    TvText key = {.arena = arena};
    for (size_t i = 0; i < TV_COUNT_OF(parts); i++)
        if (parts[i])
            tv_appendf(&key, "%s%s", key.length ? "\n" : "", parts[i]);
    finding.key = tv_text_string(&key);
    return finding;
}

/* Which of a list's arrays a witness uses is chance, so only the list is named. */
static const char *parameter_of(TvArena *arena, const json_t *event) {
    const char *array = tv_json_text(event, "array");
    return tv_copy_text(arena, array, strcspn(array, "["));
}

static TvKnownFinding describe(TvArena *arena, const json_t *finding) {
    const json_t *access = json_object_get(finding, "access");
    if (access)
        return new_finding(arena, TV_UNSAFE, tv_json_text(finding, "kind"),
                           tv_json_has(access, "array") ? parameter_of(arena, access) : NULL,
                           tv_violation_has_lane(finding) ? text_or_null(access, "op") : NULL, NULL);
    const json_t *first = json_object_get(finding, "first"), *second = json_object_get(finding, "second");
    const char *one = parameter_of(arena, first), *other = parameter_of(arena, second);
    int order = strcmp(one, other);
    const char *array =
        order ? tv_format(arena, "%s, %s", order < 0 ? one : other, order < 0 ? other : one) : one;
    return new_finding(arena, TV_RACE, tv_json_text(finding, "kind"), array, tv_json_text(first, "op"),
                       tv_json_text(second, "op"));
}

const char *tv_finding_key(TvArena *arena, const json_t *finding) {
    return describe(arena, finding).key;
}

bool tv_is_new_finding(TvMap *counted, json_t *finding) {
    const json_t *first = json_object_get(finding, tv_is_violation(finding) ? "access" : "first");
    long long one = tv_json_integer(first, "op_index"),
              other = tv_json_integer(json_object_get(finding, "second"), "op_index");
    const char *key = tv_format(counted->arena, "%lld %lld %s", one < other ? one : other,
                                one < other ? other : one, tv_finding_key(counted->arena, finding));
    void **place = tv_map_place(counted, key, strlen(key));
    bool is_new = !*place;
    *place = finding;
    return is_new;
}

TvKnownFinding *tv_find_known(TvKnownFindings findings, const char *key) {
    TV_EACH (finding, findings)
        if (strcmp(finding->key, key) == 0)
            return finding;
    return NULL;
}

static void add_finding(TvArena *arena, TvKnownFindings *findings, TvKnownFinding finding, size_t count) {
    if (!tv_find_known(*findings, finding.key))
        TV_PUSH(arena, *findings, finding);
    tv_find_known(*findings, finding.key)->count += count;
}

TvKnownFindings tv_count_findings(TvArena *arena, const json_t *record) {
    TvKnownFindings findings = {0};
    TvMap counted = {.arena = arena};
    TV_EACH_FINDING (finding, record)
        if (!tv_json_flag(finding, "accepted"))
            add_finding(arena, &findings, describe(arena, finding), tv_is_new_finding(&counted, finding));
    const char *cause;
    json_t *count;
    json_object_foreach(json_object_get(record, "doubts"), cause, count) {
        add_finding(arena, &findings, new_finding(arena, TV_UNKNOWN, cause, NULL, NULL, NULL),
                    (size_t)json_integer_value(count));
    }
    return findings;
}

typedef struct {
    TvArena *arena;
    TvBaseline *baseline;
    TvMap kernels;
} BaselineReader;

static TvKnownKernel *read_kernel(BaselineReader *reader, json_t *stored) {
    TvArena *arena = reader->arena;
    const char *function, *name = NULL, *file = NULL;
    if (json_unpack(stored, "{s:s, s?s, s?s}", "function", &function, "kernel", &name, "file", &file) != 0 ||
        !name != !file)
        return NULL;
    const char *identity = name ? tv_format(arena, "%s\n%s\n%s", function, name, file) : function;
    void **place = tv_map_place(&reader->kernels, identity, strlen(identity));
    if (!*place) {
        TvKnownKernel kernel = {.function = copy(arena, function), copy(arena, name), copy(arena, file)};
        *place = tv_duplicate(arena, &kernel, 1, sizeof kernel);
        TV_PUSH(arena, *reader->baseline, *place);
    }
    return *place;
}

static bool read_finding(BaselineReader *reader, json_t *stored) {
    TvKnownKernel *kernel = read_kernel(reader, stored);
    TvOutcome verdict = tv_record_outcome(stored);
    const char *kind = NULL, *array = NULL, *one = NULL, *other = NULL;
    int64_t count = tv_json_integer(stored, "count");
    if (!kernel || (tv_json_has(stored, "count") && count < 1))
        return false;
    int misfit = verdict == TV_RACE     ? json_unpack(stored, "{s:s, s:s, s:[ss!]}", "kind", &kind, "array",
                                                      &array, "operations", &one, &other)
                 : verdict == TV_UNSAFE ? json_unpack(stored, "{s:s, s?s, s?[s!]}", "kind", &kind, "array",
                                                      &array, "operations", &one)
                                        : !tv_json_is(stored, "verdict", tv_outcome_word(TV_UNKNOWN)) ||
                                              json_unpack(stored, "{s?s}", "cause", &kind);
    if (misfit)
        return false;
    /* A merge may leave a finding twice, which must not excuse twice as many. */
    TvKnownFinding finding = new_finding(reader->arena, verdict, kind, array, one, other);
    if (!tv_find_known(kernel->findings, finding.key))
        add_finding(reader->arena, &kernel->findings, finding, (size_t)count);
    return true;
}

bool tv_baseline_read(TvArena *arena, const char *path, const char *bytes, size_t length,
                      TvBaseline *baseline, TvError *error) {
    json_t *stored = tv_json_read_stored(baseline_format, path, bytes, length, error);
    if (!stored)
        return false;
    BaselineReader reader = {arena, baseline, {.arena = arena}};
    json_t *findings = json_object_get(stored, "findings"),
           *others = json_object_get(stored, "other_kernels");
    bool ok = json_is_array(findings) || tv_fail(error, "%s: expected a list of `findings`", path);
    for (size_t i = 0; ok && i < json_array_size(findings); i++)
        ok =
            read_finding(&reader, json_array_get(findings, i)) ||
            tv_fail(
                error,
                "%s: finding %zu: expected a function and a verdict; for a race its kind, array and two "
                "operations, and for a violation its kind; a `file` with a `kernel`; and a `count` from 1 up",
                path, i + 1);
    for (size_t i = 0; ok && i < json_array_size(others); i++)
        ok = read_kernel(&reader, json_array_get(others, i)) ||
             tv_fail(error, "%s: other kernel %zu: expected a function, a kernel and a file", path, i + 1);
    json_decref(stored);
    return ok;
}

static json_t *kernel_to_json(const TvKnownKernel *kernel) {
    json_t *object = json_object();
    tv_json_set_text(object, "function", kernel->function);
    tv_json_set_text(object, "kernel", kernel->name);
    tv_json_set_text(object, "file", kernel->file);
    return object;
}

json_t *tv_known_to_json(const TvKnownKernel *kernel, const TvKnownFinding *finding) {
    json_t *object = kernel_to_json(kernel);
    tv_json_set_text(object, "verdict", tv_outcome_word(finding->verdict));
    tv_json_set_text(object, finding->verdict == TV_UNKNOWN ? "cause" : "kind", finding->kind);
    tv_json_set_text(object, "array", finding->array);
    if (finding->operations[0])
        tv_json_set(object, "operations",
                    json_pack("[s, s*]", finding->operations[0], finding->operations[1]));
    if (finding->count)
        tv_json_set_integer(object, "count", (int64_t)finding->count);
    return object;
}

static int compare_kernels(const void *left, const void *right) {
    const TvKnownKernel *a = *(TvKnownKernel *const *)left, *b = *(TvKnownKernel *const *)right;
    int order = strcmp(a->function, b->function);
    if (order || !a->name || !b->name)
        return order ? order : !b->name - !a->name;
    order = strcmp(a->file, b->file);
    return order ? order : strcmp(a->name, b->name);
}

static int compare_findings(const void *a, const void *b) {
    return strcmp(((const TvKnownFinding *)a)->key, ((const TvKnownFinding *)b)->key);
}

const char *tv_baseline_text(TvArena *arena, TvBaseline baseline) {
    baseline.items = tv_duplicate(arena, baseline.items, baseline.count, sizeof *baseline.items);
    qsort(baseline.items, baseline.count, sizeof *baseline.items, compare_kernels);
    json_t *stored = tv_json_new_stored(baseline_format), *findings = tv_json_add_array(stored, "findings");
    TvMap at_fault = {.arena = arena};
    TV_EACH (kernel, baseline) {
        TvKnownFindings own = (*kernel)->findings;
        own.items = tv_duplicate(arena, own.items, own.count, sizeof *own.items);
        qsort(own.items, own.count, sizeof *own.items, compare_findings);
        TV_EACH (finding, own) {
            tv_json_push(findings, tv_known_to_json(*kernel, finding));
            *tv_map_place(&at_fault, (*kernel)->function, strlen((*kernel)->function)) = *kernel;
        }
    }
    json_t *others = tv_json_add_array(stored, "other_kernels");
    TV_EACH (kernel, baseline)
        if (!(*kernel)->findings.count &&
            tv_map_get(&at_fault, (*kernel)->function, strlen((*kernel)->function)))
            tv_json_push(others, kernel_to_json(*kernel));
    const char *text = tv_json_readable(arena, stored);
    json_decref(stored);
    return text;
}

const char *tv_baseline_phrase(TvArena *arena, const json_t *finding) {
    TvText text = {.arena = arena};
    TvOutcome verdict = tv_record_outcome(finding);
    tv_appendf(&text, "%s: %s%s", tv_json_text(finding, "function"),
               verdict == TV_UNKNOWN ? "no longer undecided" : tv_json_text(finding, "kind"),
               verdict == TV_RACE ? " race" : "");
    if (tv_json_has(finding, "array"))
        tv_appendf(&text, " on %s", tv_json_text(finding, "array"));
    const json_t *operations = json_object_get(finding, "operations");
    TV_EACH_JSON (operation, operations)
        tv_appendf(&text, "%s%s%s", operation_index ? ", " : " (", json_string_value(operation),
                   operation_index + 1 == json_array_size(operations) ? ")" : "");
    if (tv_json_has(finding, "file"))
        tv_appendf(&text, ", in %s", tv_json_text(finding, "file"));
    return tv_text_string(&text);
}
