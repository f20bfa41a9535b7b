#include "reader/ensured.h"

#include <string.h>

#include "reader/contract/binder.h"

static const char *const ensured_keys[] = {"clause", "by", "ensures", NULL};

static const char *text_of(const TvYaml *item, const char *key) {
    const TvYaml *node = tv_yaml_get(item, key);
    return node && node->kind == TV_YAML_SCALAR ? node->text : "";
}

TvEnsuredList tv_ensured_clauses(TvArena *arena, const TvContractFile *contract, const TvFunction *entry) {
    TvEnsuredList all = {0};
    for (size_t i = 0; contract && i < contract->documents.count; i++) {
        const TvYaml *document = contract->documents.items[i];
        const TvYamlNodes items = tv_yaml_items(arena, tv_yaml_get(document, "ensured"));
        TV_EACH (item, items)
            if (!entry || document == tv_find_document(contract, entry))
                TV_PUSH(arena, all,
                        (TvEnsured){text_of(*item, "clause"),
                                    tv_path_beside(arena, contract->path, text_of(*item, "by")),
                                    text_of(*item, "ensures")});
    }
    return all;
}

/* The gate takes this back unless it proves the earlier kernels; see cli/producers.c. */
bool tv_bind_ensured(const TvBinder *binder) {
    const TvYamlNodes items = tv_yaml_items(binder->arena, tv_yaml_get(binder->document, "ensured"));
    TV_EACH (item, items) {
        if (!tv_yaml_check_keys(&binder->file, *item, "an entry of `ensured`", ensured_keys))
            return false;
        for (const char *const *key = ensured_keys; *key; key++)
            if (!*text_of(*item, *key))
                return tv_yaml_fail(&binder->file, *item, "an entry of `ensured` needs `%s`", *key);
        TV_EACH (clause, binder->problem->requires)
            if (clause->source == TV_FROM_UNCONFIRMED && !strcmp(clause->text, text_of(*item, "clause")))
                clause->source = TV_FROM_HOST;
    }
    return true;
}
