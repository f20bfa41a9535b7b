#include "cli/pair/describe.h"

#include "cli/sources.h"
#include "report/launch.h"
#include "report/names.h"

static void describe_event(const TvLoadedPair *open, const TvRace *race, const TvEvent *event,
                           json_t *described) {
    TvBlock block = event->block;
    const size_t side = tv_side_of(&open->replayer, &race->launch, &block);
    tv_json_set_text(described, "launch", tv_side_name(side));
    tv_json_set(described, "block", tv_json_new_integers(block.id, TV_GRID_AXES));
    tv_json_set_integer(described, "op_index",
                        (int64_t)open->replayer.whole.originals[event->site.op]->index);
    json_t *places = json_pack("{s:[O]}", "warnings", described);
    tv_attach_sources(open->arena, places, &open->dumps[side].file);
    json_decref(places);
}

json_t *tv_describe_own_launch(const TvLoadedPair *open, const TvLaunch *joined, size_t side) {
    const TvComposition *whole = &open->replayer.whole;
    json_t *all = tv_launch_to_json(open->arena, whole->problem, joined), *launch = json_object();
    json_t *grid = tv_json_add_array(launch, "grid"), *arguments = tv_json_add_object(launch, "args");
    for (size_t axis = 0; axis < TV_GRID_AXES; axis++)
        tv_json_push(grid, json_integer(joined->arguments[whole->grid[side] + axis].scalar.integer));
    for (size_t i = 0; i < open->pair.kernels[side]->params.count; i++) {
        json_t *argument = json_object_get(json_object_get(all, "args"),
                                           whole->problem->params.items[whole->own[side] + i].name);
        if (argument)
            tv_json_set(arguments, open->pair.kernels[side]->params.items[i].name, json_incref(argument));
    }
    json_decref(all);
    return launch;
}

void tv_describe_pair_race(const TvLoadedPair *open, const TvRace *race, json_t *described) {
    json_t *first = json_object_get(described, "first"), *second = json_object_get(described, "second");
    json_t *launches = tv_json_add_array(described, "launches");
    for (size_t side = 0; side < TV_SIDES; side++)
        tv_json_push(launches, tv_describe_own_launch(open, &race->launch, side));
    json_object_del(described, "launch");
    json_object_del(described, "blocks");
    json_object_del(described, "damage"); /* it names blocks of the composition */
    describe_event(open, race, &race->first, first);
    describe_event(open, race, &race->second, second);
    tv_json_set_text(described, "kind", TV_BETWEEN_LAUNCHES);
    tv_json_set_flag(described, "data_dependent", false);
    tv_json_set_text(described, "explanation",
                     tv_json_is(first, "launch", tv_json_text(second, "launch"))
                         ? "this launch has no such race alone, but the other changes memory that it reads"
                     : open->pair.is_dependent
                         ? "the second is a dependent launch, and its access is not after a gdc_wait"
                         : "no stream, event or synchronisation orders the two launches");
}
