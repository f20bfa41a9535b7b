#include "cli/settings.h"

#include <string.h>

#include "cli/commands.h"
#include "cli/glob.h"
#include "reader/yaml.h"
#include "report/findings.h"

static const char *const file_names[] = {"tileverify.yaml", "tileverify.yml"};

typedef struct {
    TvYamlFile file;
    TvArguments defaults;
    TvSettings *settings;
} SettingsReader;

bool tv_is_settings_file(const char *path) {
    for (size_t i = 0; i < TV_COUNT_OF(file_names); i++)
        if (strcmp(tv_base_name(path), file_names[i]) == 0)
            return true;
    return false;
}

static const char *find_settings(TvArena *arena) {
    const char *folder = ".";
    for (;; folder = tv_join_path(arena, folder, "..")) {
        for (size_t i = 0; i < TV_COUNT_OF(file_names); i++)
            if (tv_path_exists(tv_join_path(arena, folder, file_names[i])))
                return tv_join_path(arena, folder, file_names[i]);
        const char *absolute = tv_absolute_path(arena, folder);
        if (absolute[0] != '/' || !absolute[1])
            return NULL;
    }
}

static const char *resolved(const SettingsReader *reader, const char *path) {
    return tv_join_path(reader->file.arena, reader->settings->folder, path);
}

/* `[a, b]` stands for `a,b`. */
static bool read_value(const SettingsReader *reader, const TvOption *option, const TvYaml *node,
                       const char **value) {
    TvText text = {.arena = reader->file.arena};
    TvYamlNodes items = tv_yaml_items(text.arena, node);
    if (!tv_option_takes_list(option) && !tv_yaml_expect(&reader->file, node, TV_YAML_SCALAR, option->value))
        return false;
    TV_EACH (item, items) {
        if (!tv_yaml_expect(&reader->file, *item, TV_YAML_SCALAR, option->value))
            return false;
        tv_appendf(&text, "%s%s", text.length ? "," : "", (*item)->text);
    }
    *value = tv_option_takes_path(option) ? resolved(reader, node->text) : tv_text_string(&text);
    return true;
}

static bool read_option(SettingsReader *reader, const char *key, const TvYaml *node) {
    TvArena *arena = reader->file.arena;
    char *name = tv_copy_text(arena, key, strlen(key));
    for (char *at = name; (at = strchr(at, '_'));)
        *at = '-';
    TvError error;
    const TvOption *option = tv_find_option(arena, &tv_check_command, name, &error);
    if (!option)
        return tv_yaml_fail(&reader->file, node, "%s", error.message);
    if (strcmp(name, "write-baseline") == 0)
        return tv_yaml_fail(&reader->file, node, "write-baseline as a setting would let every race pass");
    bool is_on = true;
    const char *value = NULL;
    if (option->value ? !read_value(reader, option, node, &value)
                      : !tv_yaml_flag(&reader->file, node, &is_on))
        return false;
    if (!is_on || !tv_find_option(arena, reader->defaults.command, name, &error))
        return true;
    return tv_give_option(arena, &reader->defaults, option, value, &error) ||
           tv_yaml_fail(&reader->file, node, "%s", error.message);
}

static bool read_options(SettingsReader *reader, const TvYaml *options) {
    if (options && !tv_yaml_expect(&reader->file, options, TV_YAML_MAP, "a map such as {timeout: 30}"))
        return false;
    bool ok = true;
    for (size_t i = 0; options && i < options->keys.count; i++)
        ok &= read_option(reader, options->keys.items[i]->text, options->items.items[i]);
    return ok;
}

static bool read_mappings(SettingsReader *reader, const TvYaml *contracts) {
    if (contracts && !tv_yaml_expect(&reader->file, contracts, TV_YAML_MAP, "a map from globs to contracts"))
        return false;
    for (size_t i = 0; contracts && i < contracts->keys.count; i++) {
        const TvYaml *contract = contracts->items.items[i];
        if (!tv_yaml_expect(&reader->file, contract, TV_YAML_SCALAR, "the path of a contract"))
            return false;
        TV_PUSH(reader->file.arena, reader->settings->mappings,
                (TvMapping){contracts->keys.items[i]->text, resolved(reader, contract->text)});
    }
    return true;
}

static bool read_names(SettingsReader *reader, const TvYaml *list, bool are_paths, TvNames *names) {
    TvYamlNodes items = tv_yaml_items(reader->file.arena, list);
    TV_EACH (item, items) {
        if (!tv_yaml_expect(&reader->file, *item, TV_YAML_SCALAR, are_paths ? "a path" : "a glob"))
            return false;
        TV_PUSH(reader->file.arena, *names, are_paths ? resolved(reader, (*item)->text) : (*item)->text);
    }
    return true;
}

static bool read_document(SettingsReader *reader, const TvYaml *root) {
    static const char *const keys[] = {"version",          "paths",    "exclude", "contracts",
                                       "require_contract", "baseline", "options", NULL};
    if (!tv_yaml_expect(&reader->file, root, TV_YAML_MAP, "the settings (keys and values)"))
        return false;
    const TvYaml *version = tv_yaml_get(root, "version"), *baseline = tv_yaml_get(root, "baseline");
    bool has_options = !baseline || read_option(reader, "baseline", baseline);
    has_options &= read_options(reader, tv_yaml_get(root, "options"));
    if (!tv_yaml_check_keys(&reader->file, root, "the settings", keys))
        return false;
    if (version && strcmp(version->text, "1") != 0)
        return tv_yaml_fail(&reader->file, version, "this release reads settings of version 1");
    return read_names(reader, tv_yaml_get(root, "paths"), true, &reader->settings->paths) &&
           read_names(reader, tv_yaml_get(root, "exclude"), false, &reader->settings->excluded) &&
           read_mappings(reader, tv_yaml_get(root, "contracts")) &&
           tv_yaml_flag(&reader->file, tv_yaml_get(root, "require_contract"),
                        &reader->settings->require_contract) &&
           has_options;
}

bool tv_load_settings(TvArena *arena, TvArguments *arguments, TvSettings *settings, TvError *error) {
    *settings = (TvSettings){0};
    const char *path = tv_flag(arguments, "no-settings") ? NULL : find_settings(arena);
    if (!path)
        return true;
    settings->folder = tv_folder_of(arena, path);
    SettingsReader reader = {{arena, path, error}, {.command = arguments->command}, settings};
    TvFile file;
    TvYamlNodes documents = {0};
    if (!tv_read_file(arena, path, &file, error) ||
        !tv_read_yaml(&reader.file, file.bytes, file.length, &documents))
        return false;
    bool ok = true;
    TV_EACH (document, documents)
        ok &= read_document(&reader, *document);
    TV_EACH (given, arguments->options)
        TV_PUSH(arena, reader.defaults.options, *given);
    arguments->options = reader.defaults.options;
    return ok;
}

/* As in .gitignore, a glob with no slash matches at any depth. */
static const char *from_folder(TvArena *arena, const char *glob) {
    return strchr(glob, '/') ? glob + (*glob == '/') : tv_format(arena, "**/%s", glob);
}

/* A glob may go through a link to a folder, so the path is also tried with its later links unresolved. */
static bool matches(TvArena *arena, const TvSettings *settings, const char *glob, const char *path) {
    const char *root = tv_absolute_path(arena, settings->folder);
    glob = from_folder(arena, glob);
    for (const char *rest = path, *slash; (slash = strchr(rest, '/')); rest = slash + 1) {
        const char *head = tv_absolute_path(arena, tv_format(arena, "%.*s.", (int)(rest - path), path));
        const char *way = tv_path_from(root, tv_join_path(arena, head, rest));
        if (*way != '/' && !strstr(way, "../") && tv_glob_matches(arena, glob, way))
            return true;
    }
    return tv_glob_matches(arena, glob, tv_relative_path(arena, settings->folder, path));
}

bool tv_mapping_has_files(TvArena *arena, const TvSettings *settings, const TvMapping *mapping) {
    TvNames paths;
    TvError error;
    return !tv_expand_glob(arena, tv_join_path(arena, settings->folder, from_folder(arena, mapping->glob)),
                           &paths, &error) ||
           paths.count > 0;
}

const char *tv_mapped_contract(TvArena *arena, const TvSettings *settings, const char *dump) {
    TV_EACH (mapping, settings->mappings)
        if (matches(arena, settings, mapping->glob, dump))
            return mapping->contract;
    return NULL;
}

bool tv_is_excluded(TvArena *arena, const TvSettings *settings, const char *path) {
    TV_EACH (glob, settings->excluded)
        if (matches(arena, settings, *glob, path))
            return true;
    return false;
}
