/* Looking things up in a YAML tree, and saying what is wrong with it; see reader/yaml.h. */
#include <string.h>
#include <strings.h>

#include "base/spelling.h"
#include "base/text.h"
#include "reader/yaml.h"

const TvYaml *tv_yaml_get(const TvYaml *map, const char *key) {
    for (size_t i = 0; map && i < map->keys.count; i++)
        if (strcmp(map->keys.items[i]->text, key) == 0)
            return map->items.items[i]->kind == TV_YAML_NULL ? NULL : map->items.items[i];
    return NULL;
}

TvYamlNodes tv_yaml_items(TvArena *arena, const TvYaml *node) {
    TvYamlNodes items = {0};
    if (node && node->kind == TV_YAML_SEQUENCE)
        return node->items;
    if (node)
        TV_PUSH(arena, items, node);
    return items;
}

bool tv_yaml_fail(const TvYamlFile *file, const TvYaml *at, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *message = tv_vformat(file->arena, format, arguments);
    va_end(arguments);
    return tv_fail(file->error, "%s:%d:%d: %s", file->path, at->line, at->column, message);
}

bool tv_yaml_expect(const TvYamlFile *file, const TvYaml *node, TvYamlKind kind, const char *what) {
    if (node->kind == kind)
        return true;
    const char *found = node->kind == TV_YAML_SCALAR     ? tv_format(file->arena, "`%.60s`", node->text)
                        : node->kind == TV_YAML_SEQUENCE ? "a sequence"
                        : node->kind == TV_YAML_MAP      ? "a map"
                                                         : "nothing";
    return tv_yaml_fail(file, node, "expected %s, but found %s", what, found);
}

static bool check_key(const TvYamlFile *file, const TvYaml *key, const char *what, const char *const *keys) {
    for (size_t i = 0; keys[i]; i++)
        if (strcmp(keys[i], key->text) == 0)
            return true;
    TvSpelling spelling = {.word = key->text};
    TvText known = {.arena = file->arena};
    for (size_t i = 0; keys[i]; i++) {
        tv_consider_spelling(&spelling, keys[i]);
        tv_appendf(&known, "%s%s", i == 0 ? "; the keys are " : ", ", keys[i]);
    }
    return tv_yaml_fail(file, key, "unknown key `%.60s` in %s%s", key->text, what,
                        spelling.nearest ? tv_spelling_hint(file->arena, &spelling) : tv_text_string(&known));
}

bool tv_yaml_check_keys(const TvYamlFile *file, const TvYaml *node, const char *what,
                        const char *const *keys) {
    if (node->kind != TV_YAML_MAP)
        return tv_yaml_expect(file, node, TV_YAML_MAP, tv_format(file->arena, "%s (keys and values)", what));
    TV_EACH (key, node->keys)
        if (!check_key(file, *key, what, keys))
            return false;
    return true;
}

bool tv_yaml_truth(const TvYaml *node, bool *value) {
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on"};
    for (size_t i = 0; i < TV_COUNT_OF(words); i++) {
        if (strcasecmp(node->text, words[i]) == 0) {
            *value = i % 2 == 1;
            return true;
        }
    }
    return false;
}

bool tv_yaml_flag(const TvYamlFile *file, const TvYaml *node, bool *flag) {
    return !node || tv_yaml_truth(node, flag) || tv_yaml_fail(file, node, "expected true or false");
}
