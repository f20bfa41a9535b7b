#include "cli/coverage.h"

void tv_note_matches(TvArena *arena, TvContractUse *contract, const json_t *survey) {
    if (!contract->is_matched) {
        contract->document_count = (size_t)tv_json_integer(survey, "document_count");
        contract->is_matched = TV_NEW_ARRAY(arena, bool, contract->document_count);
    }
    TV_EACH_JSON (entry, json_object_get(survey, "entries"))
        TV_EACH_JSON (document, json_object_get(entry, "documents"))
            contract->is_matched[json_integer_value(document)] = true;
}

bool tv_entry_has_document(const json_t *survey, size_t entry) {
    return json_array_size(
               json_object_get(json_array_get(json_object_get(survey, "entries"), entry), "documents")) > 0;
}

const char *tv_unmatched_document(TvArena *arena, const TvContractUse *contract, const char *kernel) {
    for (size_t i = 0; i < contract->document_count; i++)
        if (!contract->is_matched[i])
            return tv_format(arena, "%s: the `kernel` of %s matches no entry in this run; this entry is `%s`",
                             contract->file.path,
                             contract->document_count > 1 ? tv_format(arena, "document %zu", i + 1)
                                                          : "the contract",
                             kernel);
    return NULL;
}
