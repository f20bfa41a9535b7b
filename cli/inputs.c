#include "cli/inputs.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/map.h"
#include "cli/commands.h"
#include "cli/glob.h"
#include "reader/binary.h"
#include "reader/contract.h"
#include "reader/dump.h"
#include "reader/pair/file.h"
#include "reader/yaml.h"
#include "report/escape.h"

static const char *const text_extensions[] = {".tir", ".tileir", ".mlir", ".ttir", NULL};
static const char *const bytecode_extensions[] = {".tileirbc", ".tilebc",   ".bc",
                                                  ".cutile",   ".bytecode", NULL};
static const char *const contract_extensions[] = {".yaml", ".yml", NULL};

const TvOption tv_input_options[] = {
    {"contract", 0, "FILE", "the contract of every dump (default: NAME.yaml beside each)"},
    {"no-contract", 0, NULL, "use no contract"},
    {"no-settings", 0, NULL, "ignore tileverify.yaml"},
    {0},
};

typedef struct {
    TvArena *arena;
    const TvArguments *arguments;
    const TvSettings *settings;
    TvInputs inputs;
    size_t dumps_met, excluded_by_link;
    TvMap listed, labels, open_folders, globbed_folders, contracts_in_use; /* sets */
    TvNames contracts_met;
    TvInputs twins, pairs;
} InputSearch;

static bool is_member(const TvMap *set, const char *name) {
    return tv_map_get(set, name, strlen(name)) != NULL;
}

/* Returns whether the name is new. */
static bool add_member(TvMap *set, const char *name) {
    void **place = tv_map_place(set, name, strlen(name));
    bool is_new = !*place;
    *place = set;
    return is_new;
}

static void add_error(InputSearch *search, const char *path, const char *message) {
    TV_PUSH(search->arena, search->inputs,
            (TvInput){.path = path, .error = tv_format(search->arena, "%s", message)});
}

static const char *new_label(InputSearch *search, const char *path) {
    const char *stem =
        strcmp(path, "-") == 0 ? "stdin" : tv_without_extension(search->arena, tv_base_name(path));
    const char *plain = tv_safe_file_name(search->arena, stem), *label = plain;
    for (int number = 2; !add_member(&search->labels, label); number++)
        label = tv_format(search->arena, "%s-%d", plain, number);
    return label;
}

static void find_own_contract(InputSearch *search, TvInput *input) {
    const char *stem = tv_without_extension(search->arena, input->path);
    for (const char *const *extension = contract_extensions; *extension; extension++) {
        const char *candidate = tv_format(search->arena, "%s%s", stem, *extension);
        if (!tv_path_exists(candidate) || tv_is_settings_file(candidate) ||
            strcmp(candidate, input->path) == 0)
            continue;
        if (input->contract)
            input->error = tv_format(search->arena, "%s: has two contracts, %s and %s", input->path,
                                     input->contract, candidate);
        input->contract = candidate;
        add_member(&search->contracts_in_use, candidate);
    }
}

/* Of --contract and --no-contract the later counts, so that the command line overrules the settings. */
static const TvGivenOption *contract_option(const TvArguments *arguments) {
    const TvGivenOption *last = NULL;
    TV_EACH (given, arguments->options)
        if (strcmp(given->option->name, "contract") == 0 || strcmp(given->option->name, "no-contract") == 0)
            last = given;
    return last;
}

static bool is_pair(const InputSearch *search, const char *path) {
    const TvCommand *command = search->arguments->command;
    return (command == &tv_check_command || command == &tv_confirm_command || command == &tv_seal_command) &&
           strcmp(tv_extension(path), TV_PAIR_EXTENSION) == 0;
}

static bool starts_as(const char *path, bool is_format(const void *bytes, size_t length)) {
    char start[32];
    FILE *file = tv_is_regular_file(path) ? fopen(path, "rb") : NULL;
    bool answer = file && is_format(start, fread(start, 1, sizeof start, file));
    if (file)
        (void)fclose(file);
    return answer;
}

static bool holds_bytecode(const char *path) {
    return starts_as(path, tv_is_bytecode);
}

/* Bytecode is judged in place of the text beside it, so a glob for that text serves it too. */
static const char *mapped_contract(const InputSearch *search, const char *path) {
    const char *contract = tv_mapped_contract(search->arena, search->settings, path);
    for (const char *const *extension = text_extensions; !contract && *extension; extension++) {
        const char *text =
            tv_format(search->arena, "%s%s", tv_without_extension(search->arena, path), *extension);
        if (tv_path_exists(text) && holds_bytecode(path))
            contract = tv_mapped_contract(search->arena, search->settings, text);
    }
    return contract;
}

static void add_dump(InputSearch *search, const char *path, const char *twin) {
    search->dumps_met++;
    if (!add_member(&search->listed, path))
        return;
    if (is_pair(search, path)) {
        TV_PUSH(search->arena, search->pairs, (TvInput){.path = path, .is_pair = true});
        return;
    }
    TvInput input = {.path = path, .twin = twin, .label = new_label(search, path)};
    const TvGivenOption *option = contract_option(search->arguments);
    if (strcmp(path, "-") != 0)
        find_own_contract(search, &input);
    if (option || !input.contract) {
        input.contract = !option ? mapped_contract(search, path) : *option->value ? option->value : NULL;
        input.contract_is_shared = true;
        input.error = NULL;
    }
    if (!input.contract && search->settings->require_contract)
        input.error =
            tv_format(search->arena, "%s: has no contract, and the settings have require_contract", path);
    if (!twin || !input.error) /* the bytecode has the same error */
        TV_PUSH(search->arena, search->inputs, input);
}

static bool is_dump_name(const char *path) {
    return tv_has_extension(path, text_extensions) || tv_has_extension(path, bytecode_extensions);
}

/* Other tools keep YAML too. A file is theirs if it reads, is no valid contract, and has none of the keys
 * that give a faulty one away. */
static bool looks_like_contract(TvArena *arena, const char *path) {
    static const char *const keys[] = {"kernel",       "params",    "grid",     "requires",
                                       "may_alias",    "constants", "in_place", "self_overlap",
                                       "max_elements", "accept",    "launches"};
    TvError error;
    TvFile file;
    TvYamlNodes documents = {0};
    if (!tv_is_regular_file(path) || !tv_read_file(arena, path, &file, &error) ||
        !tv_read_yaml(&(TvYamlFile){arena, path, &error}, file.bytes, file.length, &documents))
        return true;
    TV_EACH (document, documents)
        for (size_t i = 0; (*document)->kind == TV_YAML_MAP && i < TV_COUNT_OF(keys); i++)
            if (tv_yaml_get(*document, keys[i]))
                return true;
    return tv_read_contract(arena, path, file.bytes, file.length, &error) != NULL;
}

/* A build folder is full of binaries without kernels, so one counts only by a contract that serves no dump.
 */
static bool is_binary_with_contract(InputSearch *search, const char *path) {
    if (is_dump_name(path) || !starts_as(path, tv_is_binary))
        return false;
    const char *stem = tv_without_extension(search->arena, path);
    bool has_contract = false;
    for (const char *const *extension = contract_extensions; *extension; extension++) {
        const char *contract = tv_format(search->arena, "%s%s", stem, *extension);
        has_contract |= !is_member(&search->contracts_in_use, contract) && tv_path_exists(contract) &&
                        looks_like_contract(search->arena, contract);
    }
    return has_contract;
}

/* The names are sorted, so those of one stem stand among the neighbours that start with it. */
static const char *bytecode_beside(InputSearch *search, TvNames paths, size_t position) {
    const char *path = paths.items[position], *stem = tv_without_extension(search->arena, path);
    if (!tv_has_extension(path, text_extensions))
        return NULL;
    size_t length = strlen(stem), first = position;
    while (first > 0 && strncmp(paths.items[first - 1], path, length + 1) == 0)
        first--;
    for (size_t i = first; i < paths.count && strncmp(paths.items[i], path, length + 1) == 0; i++) {
        const char *other = paths.items[i];
        if (i != position && tv_extension(other) == other + length && is_dump_name(other) &&
            holds_bytecode(other))
            return holds_bytecode(path) ? NULL : other;
    }
    return NULL;
}

/* Twins come after all other dumps, which so keep their labels and shards. */
static void add_found_dump(InputSearch *search, const char *path, const char *twin) {
    if (twin)
        TV_PUSH(search->arena, search->twins, (TvInput){.path = path, .twin = twin});
    else
        add_dump(search, path, NULL);
}

/* A folder is searched once, unless a part of it was excluded only under a link's name. */
static void search_folder(InputSearch *search, const char *folder, bool is_hidden) {
    const char *identity = tv_absolute_path(search->arena, folder);
    if (!add_member(&search->open_folders, identity))
        return;
    const size_t before = search->excluded_by_link;
    TvNames names, paths = {0};
    TvError error;
    if (!tv_list_folder(search->arena, folder, &names, &error))
        add_error(search, folder, error.message);
    TV_EACH (name, names) {
        const char *path = tv_join_path(search->arena, folder, *name);
        if (tv_is_excluded(search->arena, search->settings, path))
            search->excluded_by_link += !tv_is_excluded(search->arena, search->settings,
                                                        tv_join_path(search->arena, identity, *name));
        else if (strcmp(*name, ".git") != 0)
            TV_PUSH(search->arena, paths, strcmp(path, "-") == 0 ? "./-" : path);
    }
    for (size_t i = 0; i < paths.count; i++) {
        const char *path = paths.items[i];
        bool hidden = is_hidden || *tv_base_name(path) == '.';
        if (tv_is_folder(path))
            search_folder(search, path, hidden);
        else if (is_dump_name(path) && !tv_is_regular_file(path))
            add_error(search, path, tv_format(search->arena, "%s: not a regular file", path));
        else if (is_dump_name(path) || (is_pair(search, path) && tv_is_regular_file(path)))
            add_found_dump(search, path, bytecode_beside(search, paths, i));
        else if (!hidden && tv_has_extension(path, contract_extensions) && !tv_is_settings_file(path))
            TV_PUSH(search->arena, search->contracts_met, path);
    }
    TvNames binaries = {0};
    TV_EACH (path, paths)
        if (is_binary_with_contract(search, *path))
            TV_PUSH(search->arena, binaries, *path);
    TV_EACH (path, binaries)
        add_dump(search, *path, NULL);
    if (search->excluded_by_link > before)
        *tv_map_place(&search->open_folders, identity, strlen(identity)) = NULL;
}

static bool has_dump_among(TvArena *arena, const char *folder, TvNames names, const char *contract) {
    const char *stem = tv_without_extension(arena, contract);
    const size_t length = strlen(stem);
    TV_EACH (name, names)
        if (strncmp(*name, stem, length) == 0 && tv_extension(*name) == *name + length &&
            (is_dump_name(*name) || starts_as(tv_join_path(arena, folder, *name), tv_is_binary) ||
             holds_bytecode(tv_join_path(arena, folder, *name))))
            return true;
    return false;
}

/* The contracts in the folder of a glob's match, but for those of dumps that the glob may leave out. */
static void meet_contracts_beside(InputSearch *search, const char *dump) {
    TvArena *arena = search->arena;
    const char *folder = tv_folder_of(arena, dump);
    TvNames names;
    if (!add_member(&search->globbed_folders, folder) ||
        !tv_list_folder(arena, folder, &names, &(TvError){0}))
        return;
    TV_EACH (name, names) {
        const char *path = tv_join_path(arena, folder, *name);
        if (**name != '.' && tv_has_extension(path, contract_extensions) && !tv_is_settings_file(path) &&
            !tv_is_excluded(arena, search->settings, path) && !has_dump_among(arena, folder, names, *name))
            TV_PUSH(arena, search->contracts_met, path);
    }
}

/* A glob that spells out an extension takes every such file, and any other those named like dumps. */
static void search_glob(InputSearch *search, const char *glob) {
    TvNames paths;
    TvError error;
    if (!tv_expand_glob(search->arena, glob, &paths, &error))
        add_error(search, glob, error.message);
    bool has_extension = *tv_extension(glob) && !tv_is_glob(tv_extension(glob));
    TV_EACH (path, paths) {
        if (tv_is_excluded(search->arena, search->settings, *path))
            continue;
        if (tv_is_folder(*path)) {
            search_folder(search, *path, false);
        } else if (has_extension || is_dump_name(*path) || is_pair(search, *path) || holds_bytecode(*path)) {
            meet_contracts_beside(search, *path);
            add_found_dump(search, *path,
                           has_extension ? NULL
                                         : bytecode_beside(search, paths, (size_t)(path - paths.items)));
        }
    }
}

static void add_path(InputSearch *search, const char *path) {
    bool is_glob = tv_is_glob(path) && !tv_path_exists(path);
    if (strcmp(path, "-") == 0 || (!is_glob && !tv_is_folder(path))) {
        add_dump(search, path, NULL);
        return;
    }
    size_t before = search->dumps_met, listed = search->inputs.count;
    search->open_folders = (TvMap){.arena = search->arena};
    if (is_glob)
        search_glob(search, path);
    else
        search_folder(search, path, false);
    if (search->dumps_met == before && search->inputs.count == listed)
        add_error(search, path,
                  tv_format(search->arena, "%s: the %s no dump (.tir, .tileirbc and the like)", path,
                            is_glob ? "glob matches" : "folder holds"));
}

static void report_stray_contracts(InputSearch *search) {
    TvArena *arena = search->arena;
    TV_EACH (input, search->inputs)
        if (input->contract && input->contract_is_shared)
            add_member(&search->contracts_in_use, tv_absolute_path(arena, input->contract));
    /* A mapped contract whose dumps lie outside the paths given is not astray. */
    TV_EACH (mapping, search->settings->mappings)
        if (search->arguments->operands.count)
            add_member(&search->contracts_in_use, tv_absolute_path(arena, mapping->contract));
    TV_EACH (path, search->contracts_met)
        if (!is_member(&search->contracts_in_use, *path) &&
            add_member(&search->contracts_in_use, tv_absolute_path(arena, *path)) &&
            looks_like_contract(arena, *path))
            add_error(search, *path,
                      tv_format(arena,
                                "%s: this contract serves no dump; give it its dump's name, or remove it",
                                *path));
}

/* With a slip in its glob, a contract's dumps would be judged without the aliasing and the grids that it
 * allows. */
static void report_idle_mappings(InputSearch *search) {
    bool lacks_contract = false;
    TV_EACH (input, search->inputs)
        lacks_contract |= !input->error && (!input->contract || input->contract_is_shared);
    TV_EACH (mapping, search->settings->mappings)
        if (lacks_contract &&
            add_member(&search->contracts_in_use, tv_absolute_path(search->arena, mapping->contract)) &&
            !tv_mapping_has_files(search->arena, search->settings, mapping))
            add_error(search, mapping->contract,
                      tv_format(search->arena,
                                "%s: this contract serves no dump, as `%s` in the settings matches no file",
                                mapping->contract, mapping->glob));
}

static bool deal_out(const char *shard, TvInputs inputs, TvError *error) {
    char *slash, *end = NULL;
    unsigned long index = strtoul(shard, &slash, 10), count = 0;
    if (isdigit((unsigned char)*shard) && *slash == '/' && isdigit((unsigned char)slash[1]))
        count = strtoul(slash + 1, &end, 10);
    if (!end || *end || index < 1 || index > count)
        return tv_fail(error, "--shard: expected I/N with I from 1 to N, found `%s`", shard);
    for (size_t i = 0; i < inputs.count; i++)
        inputs.items[i].in_other_shard = i % count != index - 1;
    return true;
}

bool tv_find_inputs(TvArena *arena, const TvArguments *arguments, const TvSettings *settings,
                    TvInputs *inputs, TvError *error) {
    InputSearch search = {.arena = arena, .arguments = arguments, .settings = settings};
    search.listed.arena = search.labels.arena = search.globbed_folders.arena = search.contracts_in_use.arena =
        arena;
    TvNames paths = arguments->operands.count ? arguments->operands : settings->paths;
    if (!paths.count)
        return tv_fail(error, "no kernel given: name a dump or a folder of dumps (see `tileverify --help`)");
    TV_EACH (path, paths)
        add_path(&search, *path);
    if (!tv_flag(arguments, "no-contract"))
        report_stray_contracts(&search);
    if (!contract_option(arguments) && !arguments->operands.count)
        report_idle_mappings(&search);
    TV_EACH (text, search.twins)
        add_dump(&search, text->path, text->twin);
    TV_EACH (pair, search.pairs) {
        pair->label = new_label(&search, pair->path);
        TV_PUSH(arena, search.inputs, *pair);
    }
    *inputs = search.inputs;
    const char *shard = tv_option(arguments, "shard");
    return !shard || deal_out(shard, *inputs, error);
}
