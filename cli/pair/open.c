#include "cli/pair/open.h"

#include "cli/inputs.h"

static bool read_file_of(TvArena *arena, const TvDump *dump, TvPairFile *file, TvError *error) {
    return tv_read_pair_file((TvYamlFile){arena, dump->file.path, error}, dump->file.bytes, dump->file.length,
                             file);
}

static bool read_half(TvArena *arena, TvArguments alone, const TvSettings *settings, const char *path,
                      TvDump *half, TvError *error) {
    TvInputs inputs;
    alone.operands = (TvNames){0};
    TV_PUSH(arena, alone.operands, path);
    if (!tv_find_inputs(arena, &alone, settings, &inputs, error))
        return false;
    if (inputs.items->error)
        return tv_fail(error, "%s", inputs.items->error);
    TvFile *contract = inputs.items->contract ? TV_NEW(arena, TvFile) : NULL;
    half->contract_file = contract;
    return tv_read_file(arena, path, &half->file, error) &&
           (!contract || tv_read_file(arena, inputs.items->contract, contract, error));
}

bool tv_read_pair_halves(TvArena *arena, const TvArguments *arguments, const TvSettings *settings,
                         TvDump *dump, TvError *error) {
    TvPairFile file;
    if (!read_file_of(arena, dump, &file, error))
        return false;
    dump->halves = TV_NEW_ARRAY(arena, TvDump, TV_SIDES);
    for (size_t side = 0; side < TV_SIDES; side++) {
        if (!tv_is_regular_file(file.dumps[side]))
            return tv_fail(error, "%s: there is no dump %s; if its kernel is gone, delete this file",
                           dump->file.path, file.dumps[side]);
        if (!read_half(arena, *arguments, settings, file.dumps[side], &dump->halves[side], error))
            return false;
    }
    return true;
}

static const TvProblem *bind_half(TvArena *arena, TvDump *half, TvError *error) {
    if (!half->module && !tv_parse_dump(arena, half, error))
        return NULL;
    if (half->entries.count == 1)
        return tv_bind_problem(arena, half->module, half->entries.items[0], half->contract, error);
    tv_fail(error, "%s: a dump in a pair must have one entry", half->file.path);
    return NULL;
}

TvLoadedPair *tv_open_pair(TvArena *arena, const TvDump *dump, TvError *error) {
    TvLoadedPair *open = TV_NEW(arena, TvLoadedPair);
    TvLaunchPair *pair = &open->pair;
    *open = (TvLoadedPair){arena, error, .dumps = dump->halves, .replayer = {arena, .pair = pair}};
    if (!read_file_of(arena, dump, &open->file, error))
        return NULL;
    for (size_t side = 0; side < TV_SIDES; side++) {
        pair->kernels[side] = bind_half(arena, &dump->halves[side], error);
        if (!pair->kernels[side])
            return NULL;
    }
    if (!open->file.other && !tv_bind_pair(&open->file, pair))
        return NULL;
    pair->path = dump->file.path;
    pair->name =
        tv_format(arena, "%s %s %s", pair->kernels[0]->function_name, pair->is_dependent ? "then" : "beside",
                  open->file.other ? open->file.other : pair->kernels[1]->function_name);
    return open;
}

bool tv_compose_whole(TvLoadedPair *open) {
    if (open->file.other)
        return tv_fail(open->error, "%s, and nothing that was seen orders the two", open->file.meeting);
    return tv_compose(open->arena, &open->pair, TV_TO_REPLAY, &open->replayer.whole, open->error);
}

bool tv_join_recorded(TvLoadedPair *open) {
    TvProblem *whole = open->replayer.whole.problem;
    open->first_own_clause = whole->requires.count;
    if (!tv_bind_pair_clauses(&open->file, whole, whole))
        return false;
    TV_EACH (recorded, open->pair.recorded) {
        TvLaunch joined;
        TvError why;
        if (!tv_join_launches(&open->replayer, recorded, &joined, &why) ||
            !tv_meets_links(&open->replayer, &joined, &why))
            return tv_fail(open->error, "%s: in entry %zu of `launches`, %s", open->pair.path,
                           open->joined.count + 1, why.message);
        TV_PUSH(open->arena, open->joined, joined);
    }
    return true;
}

bool tv_compose_sample(TvLoadedPair *open, TvComposition *sample) {
    return tv_compose(open->arena, &open->pair, TV_TO_PROVE, sample, open->error) &&
           tv_bind_pair_clauses(&open->file, open->replayer.whole.problem, sample->problem);
}

TvLoadedPair *tv_open_whole_pair(TvArena *arena, const TvDump *dump, TvError *error) {
    TvLoadedPair *open = tv_open_pair(arena, dump, error);
    return open && tv_compose_whole(open) && tv_join_recorded(open) ? open : NULL;
}
