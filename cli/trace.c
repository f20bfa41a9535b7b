#include "cli/trace.h"

#include <string.h>

#include "base/digest.h"

const TvOption tv_trace_options[] = {
    {"dump", 0, "FILE", "the dump, if it has moved or came from standard input"},
    {"contract", 0, "FILE", "the contract, if it has moved"},
    {0},
};

/* A trace may travel with its dump, or alone within a checkout. */
static const char *find_file(TvArena *arena, const char *trace_path, TvTracedFile file) {
    const char *beside =
        file.from_trace ? tv_join_path(arena, tv_folder_of(arena, trace_path), file.from_trace) : NULL;
    if (!beside || !tv_is_regular_file(beside))
        return file.path;
    bool is_same =
        file.path && strcmp(tv_absolute_path(arena, beside), tv_absolute_path(arena, file.path)) == 0;
    return is_same ? file.path : beside;
}

static bool read_named_file(TvArena *arena, const TvArguments *arguments, const char *role,
                            const char *trace_path, TvTracedFile traced, TvFile *file, TvError *error) {
    const char *given = arguments ? tv_option(arguments, role) : NULL,
               *path = given ? given : find_file(arena, trace_path, traced);
    if (!given && !tv_is_regular_file(path))
        return tv_fail(error, "%s: its %s, %s, is not there%s%s", trace_path, role, path,
                       arguments ? "; name it with --" : "", arguments ? role : "");
    return tv_read_file(arena, path, file, error);
}

static bool is_unchanged(const char *path, const char *noun, const char *role, const TvFile *file,
                         const char *digest, TvError *error) {
    return !digest || strcmp(tv_digest(file->bytes, file->length).hex, digest) == 0 ||
           tv_fail(error, "%s: the %s %s has changed since this %s was made; check it again", path, role,
                   file->path, noun);
}

/* The dumps are those that the pair names. */
static bool open_halves(TvArena *arena, const char *path, const TvTraceOrigin *origin, const char *noun,
                        TvDump *dump, TvError *error) {
    TvPairFile file;
    if (!tv_read_pair_file((TvYamlFile){arena, dump->file.path, error}, dump->file.bytes, dump->file.length,
                           &file))
        return false;
    dump->halves = TV_NEW_ARRAY(arena, TvDump, TV_SIDES);
    for (size_t side = 0; side < TV_SIDES; side++) {
        TvTraceOrigin own = origin->halves[side];
        own.dump = (TvTracedFile){file.dumps[side], NULL};
        own.halves = NULL;
        if (!tv_open_origin(arena, NULL, path, &own, noun, &dump->halves[side], error))
            return false;
    }
    return true;
}

bool tv_open_origin(TvArena *arena, const TvArguments *arguments, const char *path,
                    const TvTraceOrigin *origin, const char *noun, TvDump *dump, TvError *error) {
    if (!read_named_file(arena, arguments, "dump", path, origin->dump, &dump->file, error) ||
        !is_unchanged(path, noun, "dump", &dump->file, origin->dump_digest, error))
        return false;
    if (origin->halves)
        return open_halves(arena, path, origin, noun, dump, error);
    TvFile *contract =
        origin->contract.path || (arguments && tv_flag(arguments, "contract")) ? TV_NEW(arena, TvFile) : NULL;
    dump->contract_file = contract;
    if (contract &&
        !(read_named_file(arena, arguments, "contract", path, origin->contract, contract, error) &&
          is_unchanged(path, noun, "contract", contract, origin->contract_digest, error)))
        return false;
    return tv_parse_dump(arena, dump, error) &&
           (origin->entry < dump->entries.count ||
            tv_fail(error, "%s: the dump has no entry %zu", path, origin->entry));
}

bool tv_open_trace(TvArena *arena, const TvArguments *arguments, const char *path, TvOpenTrace *trace,
                   TvError *error) {
    *trace = (TvOpenTrace){0};
    TvFile file;
    if (!tv_read_text_file(arena, path, &file, error) ||
        !tv_read_trace(arena, file.path, file.bytes, file.length, &trace->saved, error) ||
        !tv_open_origin(arena, arguments, file.path, &trace->saved.origin, "trace", &trace->dump, error))
        return false;
    const TvDump *dump = &trace->dump;
    trace->pair = dump->halves ? tv_open_whole_pair(arena, dump, error) : NULL;
    if (trace->pair)
        trace->problem = trace->pair->replayer.whole.problem;
    else if (!dump->halves)
        trace->problem = tv_bind_problem(arena, dump->module, dump->entries.items[trace->saved.origin.entry],
                                         dump->contract, error);
    return trace->problem &&
           tv_read_witness(arena, trace->problem, tv_format(arena, "%s (launch)", file.path),
                           trace->saved.launch, &trace->launch, error);
}
