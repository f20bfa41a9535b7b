#include "cli/coverage.h"

#include "base/spelling.h"

void tv_note_matches(TvArena *arena, TvContractUse *contract, const json_t *survey) {
    if (!contract->is_matched)
        contract->is_matched =
            TV_NEW_ARRAY(arena, bool, json_array_size(json_object_get(survey, "documents")));
    TV_EACH_JSON (entry, json_object_get(survey, "entries"))
        TV_EACH_JSON (document, json_object_get(entry, "documents"))
            contract->is_matched[json_integer_value(document)] = true;
}

static const char *hint(TvArena *arena, const char *wanted, const json_t *entries) {
    TvSpelling spelling = {.word = wanted};
    TV_EACH_JSON (entry, entries)
        tv_consider_spelling(&spelling, tv_json_text(entry, "function"));
    if (spelling.nearest)
        return tv_spelling_hint(arena, &spelling);
    return tv_format(arena, "; this dump has `%s`", tv_json_text(json_array_get(entries, 0), "function"));
}

/* A document with no `kernel` serves whatever the others leave, which may be nothing. */
const char *tv_unmatched_document(TvArena *arena, const TvContractUse *contract, const json_t *survey) {
    TV_EACH_JSON (document, json_object_get(survey, "documents")) {
        const char *wanted = json_string_value(document);
        if (*wanted && !contract->is_matched[document_index])
            return tv_format(arena, "%s: `kernel: %s` matches no entry in this run%s", contract->file.path,
                             wanted, hint(arena, wanted, json_object_get(survey, "entries")));
    }
    return NULL;
}
