#include "cli/dump.h"

#include "cli/output.h"
#include "reader/dump.h"

bool tv_parse_dump(TvArena *arena, TvDump *dump, TvError *error) {
    const TvFile *contract = dump->contract_file;
    dump->module = tv_read_dump(arena, dump->file.path, dump->file.bytes, dump->file.length, error);
    if (!dump->module)
        return false;
    TV_EACH (function, dump->module->functions)
        if ((*function)->is_entry)
            TV_PUSH(arena, dump->entries, *function);
    if (!dump->entries.count)
        return tv_fail(error, "%s: the dump has no entry, so there is no kernel to judge", dump->file.path);
    dump->contract =
        contract ? tv_read_contract(arena, contract->path, contract->bytes, contract->length, error) : NULL;
    TvPaths named = dump->contract ? tv_contract_files(arena, dump->contract) : (TvPaths){0};
    TV_EACH (path, named)
        tv_protect_input(*path);
    return !contract || dump->contract;
}

bool tv_load_dump(TvArena *arena, const char *path, const char *contract_path, TvDump *dump, TvError *error) {
    TvFile *contract = contract_path ? TV_NEW(arena, TvFile) : NULL;
    *dump = (TvDump){.contract_file = contract};
    return tv_read_file(arena, path, &dump->file, error) &&
           (!contract || tv_read_file(arena, contract_path, contract, error)) &&
           tv_parse_dump(arena, dump, error);
}

bool tv_load_input(TvArena *arena, const TvInput *input, TvDump *dump, TvError *error) {
    if (!tv_load_dump(arena, input->path, input->contract, dump, error))
        return false;
    if (!dump->contract || input->contract_is_shared)
        return true;
    for (size_t document = 0; document < tv_contract_document_count(dump->contract); document++)
        TV_EACH (entry, dump->entries)
            if (tv_contract_document_serves(dump->contract, document, *entry))
                return true;
    return tv_fail(error, "%s: no `kernel` there names an entry of %s", input->contract, dump->file.path);
}
