#include "report/origin.h"

#include "model/launch_pair.h"

static void add_file(json_t *object, TvOriginFormat format, TvTracedFile file, const char *digest) {
    tv_json_set_text(object, "path", file.path);
    tv_json_set_text(object, format.relative_key, file.from_trace);
    tv_json_set_text(object, "sha256", digest);
}

void tv_add_origin(json_t *stored, TvOriginFormat format, const TvTraceOrigin *origin) {
    add_file(tv_json_add_object(stored, "dump"), format, origin->dump, origin->dump_digest);
    if (origin->contract.path)
        add_file(tv_json_add_object(stored, "contract"), format, origin->contract,
                 format.has_contract_digest ? origin->contract_digest : NULL);
    for (size_t side = 0; origin->halves && side < TV_SIDES; side++)
        tv_add_origin(tv_json_add_object(stored, tv_side_name(side)), format, &origin->halves[side]);
}

static TvTracedFile read_file(TvArena *arena, const json_t *object, TvOriginFormat format) {
    return (TvTracedFile){tv_json_copy_text(arena, object, "path"),
                          tv_json_copy_text(arena, object, format.relative_key)};
}

const char *tv_read_origin(TvArena *arena, const json_t *stored, TvOriginFormat format,
                           TvTraceOrigin *origin) {
    const json_t *dump = json_object_get(stored, "dump"), *contract = json_object_get(stored, "contract");
    TvTraceOrigin *halves =
        tv_json_has(stored, "first") ? TV_NEW_ARRAY(arena, TvTraceOrigin, TV_SIDES) : NULL;
    *origin = (TvTraceOrigin){read_file(arena, dump, format), read_file(arena, contract, format),
                              tv_json_copy_text(arena, dump, "sha256"),
                              tv_json_copy_text(arena, contract, "sha256"), .halves = halves};
    if (!origin->dump.path || !origin->dump_digest)
        return "a `dump` with its `path` and `sha256`";
    if (contract && format.has_contract_digest && (!origin->contract.path || !origin->contract_digest))
        return "a `contract` with its `path` and `sha256`";
    const char *missing = NULL;
    for (size_t side = 0; halves && !missing && side < TV_SIDES; side++)
        missing = tv_read_origin(arena, json_object_get(stored, tv_side_name(side)), format, &halves[side]);
    return missing;
}
