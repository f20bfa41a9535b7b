#include "report/groups.h"

#include <stdlib.h>
#include <string.h>

#include "base/map.h"
#include "base/path.h"
#include "report/baseline.h"
#include "report/phrases.h"

enum { MOST_ALIKE = 8, KEPT_OF_MANY = 3, MOST_PLACES = 10 };

/* 0 for a proof, 1 for a kernel that is excused, and then the exit statuses as a run ranks them. */
static int severity(const json_t *record) {
    const TvStatus status = tv_record_status(record);
    int rank = status == TV_STATUS_PASS ? tv_record_outcome(record) != TV_RACE_FREE : 1;
    for (TvStatus other = TV_STATUS_PASS; other <= TV_STATUS_NO_GPU; other++)
        rank += other != status && tv_worse_status(status, other) == status;
    return 2 * rank + (rank && tv_record_outcome(record) == TV_RACE);
}

static int compare_groups(const void *left, const void *right) {
    const TvFunctionGroup *a = *(TvFunctionGroup *const *)left, *b = *(TvFunctionGroup *const *)right;
    const int order = severity(b->worst) - severity(a->worst);
    return order ? order : a->position < b->position ? -1 : 1;
}

/* Two modules may each have a function of one name. A kernel that timed out does not know its module. */
static TvFunctionGroup *find_group(TvFunctionGroups namesakes, const char *source_file) {
    TV_EACH (group, namesakes)
        if (!*source_file || !*(*group)->source_file || strcmp((*group)->source_file, source_file) == 0)
            return *group;
    return NULL;
}

TvFunctionGroups tv_group_by_function(TvArena *arena, const json_t *records) {
    TvFunctionGroups groups = {0};
    TvMap by_name = {.arena = arena};
    TV_EACH_JSON (record, records) {
        const char *name = tv_json_text(record, "function"), *source = tv_json_text(record, "source_file");
        void **place = tv_map_place(&by_name, name, strlen(name));
        TvFunctionGroups *namesakes = *place = *place ? *place : TV_NEW(arena, TvFunctionGroups);
        TvFunctionGroup *group = *name ? find_group(*namesakes, source) : NULL;
        if (!group) {
            group = TV_NEW(arena, TvFunctionGroup);
            *group = (TvFunctionGroup){name, source, .worst = record, .position = groups.count};
            TV_PUSH(arena, *namesakes, group);
            TV_PUSH(arena, groups, group);
        }
        TV_PUSH(arena, group->records, record);
        if (*source)
            group->source_file = source;
        if (severity(record) > severity(group->worst))
            group->worst = record;
    }
    if (groups.count)
        qsort((void *)groups.items, groups.count, sizeof *groups.items, compare_groups);
    return groups;
}

/* Without debug information, an operation is known by its position in the entry. */
static const char *site_key(TvArena *arena, const json_t *record, const json_t *site) {
    const bool in_dump = tv_json_is(site, "file", tv_json_text(record, "file")) || !tv_json_has(site, "line");
    return tv_format(arena, "%s:%020lld%s %s", in_dump ? "" : tv_json_text(site, "file"),
                     (long long)tv_json_integer(site, in_dump ? "op_index" : "line"),
                     tv_phrase_callers(arena, site), tv_json_text(site, "array"));
}

static const json_t *site_of(const json_t *finding, bool second) {
    return json_object_get(finding, tv_is_violation(finding) ? "access" : second ? "second" : "first");
}

static const char *finding_key(TvArena *arena, const json_t *record, const json_t *finding) {
    const char *one = site_key(arena, record, site_of(finding, false));
    const char *other = site_key(arena, record, site_of(finding, true));
    const bool in_order = strcmp(one, other) <= 0;
    return tv_format(arena, "%d %d %s %s %s", tv_finding_is_excused(finding), tv_is_violation(finding),
                     in_order ? one : other, in_order ? other : one, tv_json_text(finding, "kind"));
}

static int compare_findings(const void *left, const void *right) {
    return strcmp((*(TvDistinctFinding *const *)left)->key, (*(TvDistinctFinding *const *)right)->key);
}

static TvDistinctFindings sorted(TvDistinctFindings findings) {
    if (findings.count)
        qsort((void *)findings.items, findings.count, sizeof *findings.items, compare_findings);
    return findings;
}

/* The last that is kept stands for those that are not. */
static void fold_the_rest(TvArena *arena, TvDistinctFindings *alike) {
    TvDistinctFinding *last = alike->items[KEPT_OF_MANY - 1];
    TvMap seen = {.arena = arena};
    TvText places = {.arena = arena};
    for (size_t i = KEPT_OF_MANY; i < alike->count; i++) {
        last->elsewhere += 1 + alike->items[i]->at_same_lines;
        for (int second = 0; second < 2; second++) {
            const char *place = tv_phrase_place(arena, site_of(alike->items[i]->finding, second));
            const size_t known = seen.count;
            tv_map_place(&seen, place, strlen(place));
            if (seen.count > known && known < MOST_PLACES)
                tv_appendf(&places, "%s%s", known ? ", " : "", tv_base_name(place));
        }
    }
    if (seen.count > MOST_PLACES)
        tv_appendf(&places, " and %zu other places", seen.count - MOST_PLACES);
    last->other_places = tv_text_string(&places);
    alike->count = KEPT_OF_MANY;
}

TvDistinctFindings tv_distinct_findings_of(TvArena *arena, const json_t *record) {
    TvMap by_key = {.arena = arena}, by_likeness = {.arena = arena};
    TV_LIST(TvDistinctFindings *) families = {0};
    TV_EACH_FINDING (finding, record) {
        const char *key = finding_key(arena, record, finding);
        void **known = tv_map_place(&by_key, key, strlen(key));
        if (*known) {
            ((TvDistinctFinding *)*known)->at_same_lines++;
            continue;
        }
        TvDistinctFinding *distinct = *known = TV_NEW(arena, TvDistinctFinding);
        *distinct = (TvDistinctFinding){finding, .key = key};
        TV_PUSH(arena, distinct->records, record);
        const char *likeness =
            tv_format(arena, "%d %s", tv_finding_is_excused(finding), tv_finding_key(arena, finding));
        void **family = tv_map_place(&by_likeness, likeness, strlen(likeness));
        if (!*family)
            TV_PUSH(arena, families, *family = TV_NEW(arena, TvDistinctFindings));
        TV_PUSH(arena, *(TvDistinctFindings *)*family, distinct);
    }
    TvDistinctFindings findings = {0};
    TV_EACH (family, families) {
        if ((*family)->count > MOST_ALIKE)
            fold_the_rest(arena, *family);
        TV_EACH (distinct, **family)
            TV_PUSH(arena, findings, *distinct);
    }
    return sorted(findings);
}

TvDistinctFindings tv_distinct_findings(TvArena *arena, TvRecords records) {
    TvDistinctFindings findings = {0};
    TvMap by_key = {.arena = arena};
    TV_EACH (record, records) {
        TvDistinctFindings own = tv_distinct_findings_of(arena, *record);
        TV_EACH (each, own) {
            void **place = tv_map_place(&by_key, (*each)->key, strlen((*each)->key));
            TvDistinctFinding *first = *place;
            if (!first) {
                TV_PUSH(arena, findings, *place = *each);
                continue;
            }
            TV_PUSH(arena, first->records, *record);
            if ((*each)->elsewhere > first->elsewhere) {
                first->elsewhere = (*each)->elsewhere;
                first->other_places = (*each)->other_places;
            }
        }
    }
    return sorted(findings);
}

const char *tv_phrase_alike(TvArena *arena, const TvDistinctFinding *distinct) {
    TvText text = {.arena = arena};
    if (distinct->at_same_lines)
        tv_appendf(&text, "%zu more %s", distinct->at_same_lines,
                   tv_is_violation(distinct->finding) ? "at other operations of this line"
                                                      : "between other operations of these lines");
    if (distinct->elsewhere)
        tv_appendf(&text, "%s%zu more of this kind on this array, at %s; `--format json` lists them all",
                   text.length ? "; " : "", distinct->elsewhere, distinct->other_places);
    return tv_text_string(&text);
}

const char *tv_common_path(TvArena *arena, TvRecords records, const char *key) {
    const char *first = "";
    size_t head = 0, tail = 0, shortest = 0;
    bool differs = false;
    TV_EACH (record, records) {
        const char *path = tv_json_text(*record, key);
        if (!*path)
            continue;
        if (!*first)
            head = tail = shortest = strlen(first = path);
        differs |= strcmp(path, first) != 0;
        shortest = strlen(path) < shortest ? strlen(path) : shortest;
        while (strncmp(path, first, head) != 0)
            head--;
        tail = strcmp(tv_extension(path), tv_extension(first)) == 0 && tail ? strlen(tv_extension(path)) : 0;
    }
    if (!differs)
        return first;
    /* Back to the end of a word, lest a digest's first digit or half a character be kept. */
    head = head < shortest - tail ? head : shortest - tail;
    while (head && !strchr("/-_.", first[head - 1]))
        head--;
    bool in_one_folder = true;
    TV_EACH (record, records)
        in_one_folder &= !tv_json_has(*record, key) || !strchr(tv_json_text(*record, key) + head, '/');
    while (!in_one_folder && head && first[head - 1] != '/')
        head--;
    return tv_format(arena, "%.*s%s%s", (int)head, first, in_one_folder ? "*" : "**/*",
                     first + strlen(first) - tail);
}

static int compare_records(const void *left, const void *right) {
    return severity(*(const json_t *const *)right) - severity(*(const json_t *const *)left);
}

const char *tv_phrase_group_verdict(TvArena *arena, const TvFunctionGroup *group) {
    const size_t total = group->records.count;
    TvRecords records = {tv_duplicate(arena, (const void *)group->records.items, total, sizeof(json_t *)),
                         total, total};
    qsort((void *)records.items, total, sizeof(json_t *), compare_records);
    TvLines verdicts = {0};
    TV_EACH (record, records)
        TV_PUSH(arena, verdicts, tv_phrase_verdict(arena, *record));
    TvMap seen = {.arena = arena};
    TvText text = {.arena = arena};
    TV_EACH (verdict, verdicts) {
        void **place = tv_map_place(&seen, *verdict, strlen(*verdict));
        if (*place)
            continue;
        *place = &seen;
        size_t count = 0;
        TV_EACH (other, verdicts)
            count += strcmp(*other, *verdict) == 0;
        if (count == total)
            return total == 1 ? *verdict : tv_format(arena, "%s in %zu specialisations", *verdict, total);
        tv_appendf(&text, "%s%s in %zu", text.length ? ", " : "", *verdict, count);
    }
    return tv_format(arena, "%s of %zu specialisations", tv_text_string(&text), total);
}
