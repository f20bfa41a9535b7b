/* A contract's documents, as far as they can be checked without an entry. */
#include <string.h>

#include "base/map.h"
#include "reader/contract/binder.h"
#include "reader/demangle.h"

#define CONDITION_KEYS                                                                                       \
    "grid", "requires", "may_alias", "in_place", "slices", "self_overlap", "strided", "max_elements",        \
        "outputs"

static const char *const contract_keys[] = {
    "kernel",      "params",  "constants", CONDITION_KEYS, "host",   "observed",
    "unconfirmed", "likely",  "ensures",   "ensured",      "accept", "launches",
    "tolerance",   "version", "compiler",  "calls",        NULL};
static const char *const compiler_keys[] = {"name", "version", "num_warps", "num_ctas", "num_stages", NULL};
static const char *const host_keys[] = {CONDITION_KEYS, "wrappers", "computed",  "filled",
                                        "row_axes",     "observed", "uncovered", "unwritten",
                                        "gaps",         "doubts",   "cases",     NULL};
static const char *const observed_keys[] = {CONDITION_KEYS, NULL};
static const char *const accept_keys[] = {"kind", "array", "data_dependent", "count", "reason", NULL};
static const char *const tolerance_keys[] = {"relative", "absolute", NULL};
static const char *const launch_keys[] = {"grid", "args", "seed", "made_up", "faulty", NULL};
static const char *const argument_keys[] = {"shape", "stride",  "tile",   "elements", "values", "cells",
                                            "file",  "same_as", "offset", "expect",   NULL};

const char *tv_path_beside(TvArena *arena, const char *contract_path, const char *name) {
    const char *slash = strrchr(contract_path, '/');
    if (!slash || *name == '/')
        return name;
    return tv_format(arena, "%.*s%s", (int)(slash + 1 - contract_path), contract_path, name);
}

static bool note_file(const TvYamlFile *file, TvPaths *files, const TvYaml *name) {
    if (!name)
        return true;
    if (!tv_yaml_expect(file, name, TV_YAML_SCALAR, "the name of a .npy file"))
        return false;
    TV_PUSH(file->arena, *files, tv_path_beside(file->arena, file->path, name->text));
    return true;
}

bool tv_check_argument(const TvYamlFile *file, const TvYaml *node, TvPaths *files) {
    if (node->kind == TV_YAML_MAP) {
        const TvYaml *values = tv_yaml_get(node, "values");
        return tv_yaml_check_keys(file, node, "an argument", argument_keys) &&
               note_file(file, files, tv_yaml_get(node, "file")) &&
               note_file(file, files, tv_yaml_get(node, "expect")) &&
               (!values || tv_check_argument(file, values, files));
    }
    TV_EACH (item, node->items)
        if (!tv_check_argument(file, *item, files))
            return false;
    return true;
}

static bool check_launch(const TvYamlFile *file, TvContractFile *contract, const TvYaml *launch) {
    if (!tv_yaml_check_keys(file, launch, "a launch", launch_keys))
        return false;
    const TvYaml *arguments = tv_yaml_get(launch, "args");
    if (!arguments)
        return true;
    if (!tv_yaml_expect(file, arguments, TV_YAML_MAP, "arguments by name"))
        return false;
    TV_EACH (argument, arguments->items)
        if (!tv_check_argument(file, *argument, &contract->files))
            return false;
    return true;
}

static bool check_document(const TvYamlFile *file, TvContractFile *contract, const TvYaml *document) {
    const TvYaml *version = tv_yaml_get(document, "version");
    if (version && strcmp(version->text, "1") != 0)
        return tv_yaml_fail(file, version, "this release reads contracts of version 1 only");
    if (!tv_yaml_check_keys(file, document, "a contract", contract_keys))
        return false;
    const TvYaml *kernel = tv_yaml_get(document, "kernel");
    const TvYaml *tolerance = tv_yaml_get(document, "tolerance");
    const TvYaml *compiler = tv_yaml_get(document, "compiler");
    const TvYaml *host = tv_yaml_get(document, "host");
    const TvYaml *observed = tv_yaml_get(document, "observed");
    if ((kernel && !tv_yaml_expect(file, kernel, TV_YAML_SCALAR, "a kernel's name")) ||
        (compiler && !tv_yaml_check_keys(file, compiler, "`compiler`", compiler_keys)) ||
        (host && !tv_yaml_check_keys(file, host, "`host`", host_keys)) ||
        (observed && !tv_yaml_check_keys(file, observed, "`observed`", observed_keys)) ||
        (tolerance && !tv_yaml_check_keys(file, tolerance, "`tolerance`", tolerance_keys)))
        return false;
    TvYamlNodes accepted = tv_yaml_items(file->arena, tv_yaml_get(document, "accept"));
    TV_EACH (entry, accepted)
        if (!tv_yaml_check_keys(file, *entry, "an `accept` entry", accept_keys))
            return false;
    TvYamlNodes launches = tv_yaml_items(file->arena, tv_yaml_get(document, "launches"));
    TV_EACH (launch, launches)
        if (!check_launch(file, contract, *launch))
            return false;
    return true;
}

static const char *kernel_of(const TvYaml *document) {
    const TvYaml *kernel = tv_yaml_get(document, "kernel");
    return kernel ? kernel->text : "";
}

const TvContractFile *tv_read_contract(TvArena *arena, const char *path, const void *bytes, size_t length,
                                       TvError *error) {
    static const TvYaml empty = {.kind = TV_YAML_MAP, .line = 1, .column = 1, .text = ""};
    TvContractFile *contract = TV_NEW(arena, TvContractFile);
    contract->path = tv_copy_text(arena, path, strlen(path));
    TvYamlFile file = {arena, contract->path, error};
    if (!tv_read_yaml(&file, bytes, length, &contract->documents))
        return NULL;
    if (contract->documents.count == 0)
        TV_PUSH(arena, contract->documents, &empty);
    TvMap kernels = {.arena = arena};
    TV_EACH (document, contract->documents) {
        if (!check_document(&file, contract, *document))
            return NULL;
        const char *kernel = kernel_of(*document);
        void **earlier = tv_map_place(&kernels, kernel, strlen(kernel));
        if (*earlier) {
            tv_yaml_fail(
                &file, *document,
                "this document and the one on line %d serve the same kernels; give each its own `kernel`",
                ((const TvYaml *)*earlier)->line);
            return NULL;
        }
        *earlier = (void *)*document;
    }
    return contract;
}

size_t tv_contract_document_count(const TvContractFile *contract) {
    return contract->documents.count;
}

const char *tv_contract_document_kernel(const TvContractFile *contract, size_t document) {
    const char *kernel = kernel_of(contract->documents.items[document]);
    return *kernel ? kernel : NULL;
}

static bool is_same_but_for_spaces(const char *a, const char *b) {
    for (;; a++, b++) {
        a += strspn(a, " ");
        b += strspn(b, " ");
        if (*a != *b || !*a)
            return *a == *b;
    }
}

enum { ANY_NAME = 1, BARE_NAME, DEMANGLED_NAME, ENTRY_NAME = DEMANGLED_NAME + TV_NAME_SIGNATURE + 1 };

static int demangled_closeness(const char *kernel, const char *entry_name) {
    TvArena *scratch = tv_arena_new();
    int found = 0;
    for (TvNameDetail detail = TV_NAME_TEMPLATE; detail <= TV_NAME_SIGNATURE; detail++) {
        const char *name = tv_demangle(scratch, entry_name, detail);
        found = name && is_same_but_for_spaces(kernel, name) ? DEMANGLED_NAME + (int)detail : found;
    }
    tv_arena_free(scratch);
    return found;
}

int tv_name_closeness(const char *kernel, const TvFunction *entry) {
    TvNamePart function = tv_find_function_name(entry->name);
    if (strcmp(kernel, entry->name) == 0)
        return ENTRY_NAME;
    if (strlen(kernel) == function.length && strncmp(kernel, function.start, function.length) == 0)
        return BARE_NAME;
    return *kernel ? demangled_closeness(kernel, entry->name) : ANY_NAME;
}

static int closeness(const TvYaml *document, const TvFunction *entry) {
    return tv_name_closeness(kernel_of(document), entry);
}

const TvYaml *tv_find_document(const TvContractFile *contract, const TvFunction *entry) {
    const TvYaml *found = NULL;
    TV_EACH (document, contract->documents)
        if (closeness(*document, entry) > (found ? closeness(found, entry) : 0))
            found = *document;
    return found;
}

bool tv_contract_document_serves(const TvContractFile *contract, size_t document, const TvFunction *entry) {
    const TvYaml *candidate = contract->documents.items[document];
    return closeness(candidate, entry) > 0 && tv_find_document(contract, entry) == candidate;
}

TvPaths tv_contract_files(TvArena *arena, const TvContractFile *contract) {
    TvPaths paths = {0};
    TvMap seen = {.arena = arena};
    TV_EACH (path, contract->files) {
        void **place = tv_map_place(&seen, *path, strlen(*path));
        if (!*place)
            TV_PUSH(arena, paths, *path);
        *place = &seen;
    }
    return paths;
}
