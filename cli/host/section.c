#include "cli/host/section.h"

#include <stdlib.h>
#include <string.h>

#include "model/launch.h"

static bool contains(const json_t *list, const json_t *value) {
    TV_EACH_JSON (item, list)
        if (json_equal(item, value))
            return true;
    return false;
}

static size_t count_having(const json_t *cases, const char *key, const json_t *value) {
    size_t count = 0;
    TV_EACH_JSON (each, cases)
        count += contains(json_object_get(each, key), value);
    return count;
}

static bool is_common(const json_t *cases, const json_t *clause) {
    return count_having(cases, "requires", clause) + count_having(cases, "observed", clause) ==
           json_array_size(cases);
}

/* JSON's strings are YAML's too. */
static const char *quoted(TvArena *arena, const json_t *string) {
    char *text = json_dumps(string, JSON_ENCODE_ANY);
    TV_REQUIRE(text);
    const char *copy = tv_format(arena, "%s", text);
    free(text);
    return copy;
}

static void append_flow(TvText *text, const json_t *value) {
    if (json_is_string(value)) {
        const char *word = json_string_value(value);
        tv_append(text, strpbrk(word, "[],:#{}\"'") ? quoted(text->arena, value) : word);
        return;
    }
    tv_append(text, "[");
    TV_EACH_JSON (item, value) {
        tv_append(text, item_index ? ", " : "");
        append_flow(text, item);
    }
    tv_append(text, "]");
}

/* Takes over the list. */
static void append_key(TvText *text, const char *indent, const char *key, json_t *list) {
    if (json_array_size(list) > 0) {
        tv_appendf(text, "%s%s: ", indent, key);
        append_flow(text, list);
        tv_append(text, "\n");
    }
    json_decref(list);
}

/* The members of a key that at least so many cases have. */
static json_t *gather(const json_t *cases, const char *key, size_t least) {
    json_t *found = json_array();
    TV_EACH_JSON (each, cases)
        TV_EACH_JSON (item, json_object_get(each, key))
            if (!contains(found, item) && count_having(cases, key, item) >= least)
                json_array_append(found, item);
    return found;
}

static const char *grid_axis(const json_t *each, size_t axis) {
    const json_t *formula = json_array_get(json_object_get(each, "grid"), axis);
    return formula ? json_string_value(formula) : "1";
}

static bool agree_on_axis(const json_t *cases, size_t axis) {
    TV_EACH_JSON (each, cases)
        if (strcmp(grid_axis(each, axis), grid_axis(json_array_get(cases, 0), axis)) != 0)
            return false;
    return true;
}

static json_t *common_grid(const json_t *cases) {
    json_t *grid = json_array();
    for (size_t axis = TV_GRID_AXES; axis-- > 0;) {
        const char *formula = agree_on_axis(cases, axis) ? grid_axis(json_array_get(cases, 0), axis) : "any";
        if (axis == 0 || json_array_size(grid) > 0 || strcmp(formula, "1") != 0)
            json_array_insert_new(grid, 0, json_string(formula));
    }
    return grid;
}

static void append_common(TvText *text, const json_t *cases, bool is_enforced) {
    const char *heading = is_enforced ? "  requires:\n" : "  observed:  # of every call, and not checked\n";
    const char *const keys[] = {"requires", "observed"};
    for (size_t i = 0; i < TV_COUNT_OF(keys); i++) {
        TV_EACH_JSON (clause, json_object_get(json_array_get(cases, 0), keys[i])) {
            if (is_common(cases, clause) && is_enforced == (count_having(cases, "observed", clause) == 0)) {
                tv_appendf(text, "%s    - %s\n", heading, json_string_value(clause));
                heading = "";
            }
        }
    }
}

static void append_clauses(TvText *text, const json_t *cases, const json_t *each, const char *key) {
    TV_EACH_JSON (clause, json_object_get(each, key))
        if (!is_common(cases, clause))
            tv_appendf(text, "        - %s%s\n", json_string_value(clause),
                       strcmp(key, "observed") == 0 ? "  # observed" : "");
}

static json_t *own_outputs(const json_t *cases, const json_t *each) {
    json_t *own = json_array();
    TV_EACH_JSON (name, json_object_get(each, "outputs"))
        if (count_having(cases, "outputs", name) < json_array_size(cases))
            json_array_append(own, name);
    return own;
}

/* The pairs that alias only in other cases. */
static json_t *separate_pairs(const json_t *cases, const json_t *each) {
    static const char *const kinds[] = {"slices", "in_place", "may_alias"};
    json_t *separate = json_array();
    for (size_t i = 0; i < TV_COUNT_OF(kinds); i++) {
        json_t *pairs = gather(cases, kinds[i], 1);
        TV_EACH_JSON (pair, pairs) {
            bool is_left =
                contains(separate, pair) || json_equal(json_array_get(pair, 0), json_array_get(pair, 1));
            for (size_t own = 0; own < TV_COUNT_OF(kinds); own++)
                is_left |= contains(json_object_get(each, kinds[own]), pair);
            if (!is_left)
                json_array_append(separate, pair);
        }
        json_decref(pairs);
    }
    return separate;
}

static void append_test(TvText *text, const json_t *each) {
    TV_EACH_JSON (line, json_object_get(each, "test"))
        tv_appendf(text, "%s%s%s\n", line_index ? "" : "      test: |\n",
                   json_string_length(line) ? "        " : "", json_string_value(line));
}

static void append_hole(TvText *text, const json_t *hole) {
    static const char *const keys[] = {"array", "file", "line", "text", "fix", "call"};
    for (size_t i = 0; i < TV_COUNT_OF(keys); i++)
        tv_appendf(text, "    %c %s: %s\n", i ? ' ' : '-', keys[i],
                   quoted(text->arena, json_object_get(hole, keys[i])));
    append_test(text, hole);
}

static void append_holes(TvText *text, const json_t *holes, const char *key) {
    const size_t before = text->length;
    TV_EACH_JSON (hole, holes) {
        if (!tv_json_is(hole, "key", key))
            continue;
        if (text->length == before)
            tv_appendf(text, "  %s:\n", key);
        append_hole(text, hole);
    }
}

static void append_case(TvText *text, const json_t *cases, const json_t *each) {
    TvText own = {.arena = text->arena}, body = {.arena = text->arena};
    for (size_t axis = 0; axis < TV_GRID_AXES; axis++)
        if (!agree_on_axis(cases, axis) && strcmp(grid_axis(each, axis), "any") != 0)
            tv_appendf(&own, "        - grid[%zu] == %s\n", axis, grid_axis(each, axis));
    append_clauses(&own, cases, each, "requires");
    append_clauses(&own, cases, each, "observed");
    if (own.length > 0)
        tv_appendf(&body, "      requires:\n%s", tv_text_string(&own));
    append_key(&body, "      ", "outputs", own_outputs(cases, each));
    append_key(&body, "      ", "unrehearsed", json_incref(json_object_get(each, "unrehearsed")));
    append_key(&body, "      ", "separate", separate_pairs(cases, each));
    if (tv_json_flag(each, "inexact"))
        tv_append(&body, "      inexact: true\n");
    if (tv_json_has(each, "call"))
        tv_appendf(&body, "      call: %s\n", quoted(text->arena, json_object_get(each, "call")));
    if (tv_json_flag(each, "aliased"))
        tv_append(&body, "      aliased: true\n");
    TV_EACH_JSON (clause, json_object_get(each, "given"))
        tv_appendf(&body, "%s        - %s\n", clause_index ? "" : "      given:\n",
                   json_string_value(clause));
    TV_EACH_JSON (check, json_object_get(each, "unchecked"))
        tv_appendf(&body, "%s        - [%s, %s, %s]\n", check_index ? "" : "      unchecked:\n",
                   quoted(text->arena, json_array_get(check, 0)),
                   quoted(text->arena, json_array_get(check, 1)),
                   quoted(text->arena, json_array_get(check, 2)));
    append_test(&body, each);
    tv_appendf(text, "    - %s", body.length ? tv_text_string(&body) + strlen("    - ") : "{}\n");
}

const char *tv_host_section(TvArena *arena, const json_t *cases, const json_t *uncovered, const json_t *holes,
                            const json_t *doubts) {
    static const char *const loosenings[] = {"slices", "in_place", "may_alias", "self_overlap", "strided"};
    TvText text = {.arena = arena};
    tv_append(&text, "host:  # traced from the wrappers; each capture rewrites it\n");
    append_key(&text, "  ", "wrappers", gather(cases, "wrappers", 1));
    append_key(&text, "  ", "grid", common_grid(cases));
    append_common(&text, cases, true);
    append_common(&text, cases, false);
    for (size_t i = 0; i < TV_COUNT_OF(loosenings); i++)
        append_key(&text, "  ", loosenings[i], gather(cases, loosenings[i], 1));
    append_key(&text, "  ", "outputs", gather(cases, "outputs", json_array_size(cases)));
    append_key(&text, "  ", "row_axes", gather(cases, "row_axes", 1));
    append_key(&text, "  ", "computed", gather(cases, "computed", json_array_size(cases)));
    append_key(&text, "  ", "filled", gather(cases, "filled", 1));
    TV_EACH_JSON (what, uncovered)
        tv_appendf(&text, "%s    - %s\n", what_index ? "" : "  uncovered:\n", quoted(arena, what));
    append_holes(&text, holes, "unwritten");
    append_holes(&text, holes, "gaps");
    TV_EACH_JSON (doubt, doubts)
        tv_appendf(&text, "%s    - checks: %s\n      text: %s\n      advice: %s\n",
                   doubt_index ? "" : "  doubts:\n", tv_json_text(doubt, "checks"),
                   quoted(arena, json_object_get(doubt, "text")),
                   quoted(arena, json_object_get(doubt, "advice")));
    tv_append(&text, "  cases:\n");
    TV_EACH_JSON (each, cases)
        append_case(&text, cases, each);
    return tv_text_string(&text);
}
