/* A stage is a recorded launch, once each buffer that it names is written out. */
#include "reader/pipeline.h"

#include <string.h>

#include "base/spelling.h"
#include "model/allowed.h"
#include "reader/contract/binder.h"

static const char *const pipeline_keys[] = {"version", "buffers", "stages", "requires", NULL};
static const char *const buffer_keys[] = {"shape", "stride", "elements", "values", "cells", "file", NULL};
static const char *const stage_keys[] = {"dump", "kernel", "grid", "args", "seed", NULL};
static const char *const use_keys[] = {"buffer", "tile", "expect", NULL};

static bool read_buffers(TvPipeline *pipeline, const TvYaml *buffers) {
    const TvYamlFile *file = &pipeline->file;
    if (buffers && !tv_yaml_expect(file, buffers, TV_YAML_MAP, "buffers by name"))
        return false;
    for (size_t i = 0; buffers && i < buffers->keys.count; i++) {
        const TvYaml *node = buffers->items.items[i];
        if (!tv_yaml_check_keys(file, node, "a buffer", buffer_keys))
            return false;
        TV_PUSH(file->arena, pipeline->buffers,
                (TvSharedBuffer){.name = buffers->keys.items[i]->text, .node = node});
    }
    return true;
}

static bool read_stage(TvPipeline *pipeline, const TvYaml *node) {
    const TvYamlFile *file = &pipeline->file;
    if (!tv_yaml_check_keys(file, node, "a stage", stage_keys))
        return false;
    const TvYaml *dump = tv_yaml_get(node, "dump");
    const TvYaml *kernel = tv_yaml_get(node, "kernel");
    const TvYaml *arguments = tv_yaml_get(node, "args");
    if (!dump || !arguments)
        return tv_yaml_fail(file, node, "a stage needs `%s`", dump ? "args" : "dump");
    if (!tv_yaml_expect(file, dump, TV_YAML_SCALAR, "the name of a dump") ||
        !tv_yaml_expect(file, arguments, TV_YAML_MAP, "arguments by name") ||
        (kernel && !tv_yaml_expect(file, kernel, TV_YAML_SCALAR, "a kernel's name")))
        return false;
    TV_PUSH(
        file->arena, pipeline->stages,
        (TvStage){node, tv_path_beside(file->arena, file->path, dump->text), kernel ? kernel->text : NULL});
    return true;
}

static void note_files(TvPipeline *pipeline, const TvYaml *node) {
    const TvYamlFile *file = &pipeline->file;
    const TvYaml *names[] = {tv_yaml_get(node, "file"), tv_yaml_get(node, "expect")};
    for (size_t i = 0; i < TV_COUNT_OF(names); i++)
        if (names[i] && names[i]->kind == TV_YAML_SCALAR)
            TV_PUSH(file->arena, pipeline->files, tv_path_beside(file->arena, file->path, names[i]->text));
    TV_EACH (item, node->items)
        note_files(pipeline, *item);
}

bool tv_read_pipeline(TvArena *arena, const char *path, const void *bytes, size_t length,
                      TvPipeline *pipeline, TvError *error) {
    *pipeline = (TvPipeline){.file = {arena, path, error}};
    TvYamlNodes documents = {0};
    if (!tv_read_yaml(&pipeline->file, bytes, length, &documents))
        return false;
    if (documents.count != 1)
        return tv_fail(error, "%s: expected one YAML document, but found %zu", path, documents.count);
    const TvYaml *root = documents.items[0];
    const TvYaml *version = tv_yaml_get(root, "version");
    if (version && strcmp(version->text, "1") != 0)
        return tv_yaml_fail(&pipeline->file, version, "this release reads pipelines of version 1 only");
    if (!tv_yaml_check_keys(&pipeline->file, root, "a pipeline", pipeline_keys) ||
        !read_buffers(pipeline, tv_yaml_get(root, "buffers")))
        return false;
    TvYamlNodes stages = tv_yaml_items(arena, tv_yaml_get(root, "stages"));
    TV_EACH (stage, stages)
        if (!read_stage(pipeline, *stage))
            return false;
    const TvYaml *requires = tv_yaml_get(root, "requires");
    if (requires && !tv_yaml_expect(&pipeline->file, requires, TV_YAML_SEQUENCE, "a list of conditions"))
        return false;
    pipeline->requires = tv_yaml_items(arena, requires);
    TV_EACH (relation, pipeline->requires)
        if (!tv_yaml_expect(&pipeline->file, *relation, TV_YAML_SCALAR, "an expression"))
            return false;
    note_files(pipeline, root);
    return stages.count > 0 || tv_yaml_fail(&pipeline->file, root, "a pipeline needs `stages`");
}

static TvSharedBuffer *find_buffer(const TvPipeline *pipeline, const TvYaml *name) {
    TvSpelling spelling = {.word = name->text};
    TV_EACH (buffer, pipeline->buffers) {
        if (strcmp(buffer->name, name->text) == 0)
            return buffer;
        tv_consider_spelling(&spelling, buffer->name);
    }
    tv_yaml_fail(&pipeline->file, name, "there is no buffer `%s`%s", name->text,
                 tv_spelling_hint(pipeline->file.arena, &spelling));
    return NULL;
}

static TvYaml *new_map(TvArena *arena, const TvYaml *at) {
    TvYaml *map = TV_NEW(arena, TvYaml);
    *map = (TvYaml){.kind = TV_YAML_MAP, .line = at->line, .column = at->column, .text = ""};
    return map;
}

static void add_entry(TvArena *arena, TvYaml *map, const TvYaml *key, const TvYaml *value) {
    TV_PUSH(arena, map->keys, key);
    TV_PUSH(arena, map->items, value);
}

static void add_entries_but(TvArena *arena, TvYaml *map, const TvYaml *from, const char *left_out) {
    for (size_t i = 0; i < from->keys.count; i++)
        if (strcmp(from->keys.items[i]->text, left_out) != 0)
            add_entry(arena, map, from->keys.items[i], from->items.items[i]);
}

/* `NAME` or `{buffer: NAME, ...}` becomes the array that it stands for; any other argument stays as it is.
 * NULL on failure. */
static const TvYaml *write_out(const TvPipeline *pipeline, const TvYaml *use, TvSharedBuffer **buffer) {
    const TvYaml *name = use->kind == TV_YAML_SCALAR ? use : tv_yaml_get(use, "buffer");
    if (!name)
        return use;
    if (name != use && !tv_yaml_check_keys(&pipeline->file, use, "the use of a buffer", use_keys))
        return NULL;
    *buffer = find_buffer(pipeline, name);
    if (!*buffer)
        return NULL;
    TvYaml *array = new_map(pipeline->file.arena, use);
    add_entries_but(pipeline->file.arena, array, (*buffer)->node, "buffer");
    add_entries_but(pipeline->file.arena, array, use, "buffer");
    return array;
}

static const TvYaml *write_out_arguments(const TvPipeline *pipeline, const TvYaml *uses,
                                         const TvProblem *problem, TvSharedBuffer **buffers) {
    TvYaml *arguments = new_map(pipeline->file.arena, uses);
    for (size_t i = 0; i < uses->keys.count; i++) {
        const TvYaml *argument = uses->items.items[i];
        size_t param = 0;
        if (tv_find_param(problem, uses->keys.items[i]->text, &param) &&
            problem->params.items[param].kind != TV_PARAM_SCALAR)
            argument = write_out(pipeline, argument, &buffers[param]);
        if (!argument || !tv_check_argument(&pipeline->file, argument, &(TvPaths){0}))
            return NULL;
        add_entry(pipeline->file.arena, arguments, uses->keys.items[i], argument);
    }
    return arguments;
}

static bool attach_buffer(const TvPipeline *pipeline, const TvStage *stage, const TvProblem *problem,
                          const TvStageLaunch *bound, size_t param) {
    const TvSharedBuffer *buffer = bound->buffers[param];
    const TvParam *declared = &problem->params.items[param];
    TvArgument *argument = &bound->launch.arguments[param];
    if (argument->items.count > 0)
        return tv_yaml_fail(&pipeline->file, buffer->node, "a table of pointers cannot be a buffer");
    if (buffer->is_used && buffer->scalar != declared->scalar)
        return tv_yaml_fail(&pipeline->file, stage->node, "the buffer `%s` holds %s, but `%s` takes %s",
                            buffer->name, tv_scalar_name(buffer->scalar), declared->name,
                            tv_scalar_name(declared->scalar));
    if (buffer->is_used) {
        argument->cells.count = 0;
        argument->values.items = buffer->values.items;
        argument->values.count = argument->values.capacity = buffer->values.count;
    }
    for (size_t earlier = 0; earlier < param && !argument->is_alias; earlier++)
        if (bound->buffers[earlier] == buffer) {
            argument->is_alias = true;
            argument->same_as = (TvPlace){.param = earlier};
        }
    return true;
}

bool tv_bind_stage(const TvPipeline *pipeline, const TvStage *stage, const TvProblem *problem,
                   TvStageLaunch *bound) {
    const TvYamlFile *file = &pipeline->file;
    bound->buffers = TV_NEW_ARRAY(file->arena, TvSharedBuffer *, problem->params.count);
    const TvYaml *arguments =
        write_out_arguments(pipeline, tv_yaml_get(stage->node, "args"), problem, bound->buffers);
    if (!arguments || !tv_bind_free_launch(file, problem, stage->node, arguments, &bound->launch))
        return false;
    for (size_t param = 0; param < problem->params.count; param++) {
        if (!bound->launch.arguments[param].given)
            return tv_yaml_fail(file, arguments, "this stage does not give `%s`",
                                problem->params.items[param].name);
        if (bound->buffers[param] && !attach_buffer(pipeline, stage, problem, bound, param))
            return false;
    }
    TvError why;
    TvLaunchCheck check = tv_check_launch(problem, &bound->launch, false, &why);
    bound->is_unchecked = check == TV_LAUNCH_UNCHECKED;
    return check == TV_LAUNCH_ALLOWED ||
           tv_yaml_fail(file, stage->node, "this stage %s the contract of `%s`: %s",
                        bound->is_unchecked ? "may or may not meet" : "breaks", problem->function_name,
                        why.message);
}
