/* The one place that calls libyaml. */
#include "reader/yaml.h"

#include <string.h>
#include <yaml.h>

#include "base/map.h"
#include "base/text.h"
#include "reader/encoding.h"
#include "reader/foreign.h"
#include "reader/indentation.h"

typedef struct {
    const TvYaml *node;
    size_t nodes, bytes; /* what it adds to the totals each time that it is named */
    int height;
} Anchor;

typedef struct {
    const TvYamlFile *file;
    yaml_parser_t parser;
    yaml_event_t event;
    TvIndentation indentation;
    TvMap anchors;
    size_t nodes, bytes;
    int deepest;
} Loader;

static TvYaml position(yaml_mark_t mark) {
    return (TvYaml){.line = (int)mark.line + 1, .column = (int)mark.column + 1, .text = ""};
}

static bool fail_here(const Loader *loader, const char *message) {
    TvYaml at = position(loader->event.start_mark);
    return tv_yaml_fail(loader->file, &at, "%s", message);
}

static bool advance(Loader *loader) {
    yaml_parser_t *parser = &loader->parser;
    yaml_event_delete(&loader->event);
    if (yaml_parser_parse(parser, &loader->event))
        return true;
    TV_REQUIRE(parser->error != YAML_MEMORY_ERROR);
    if (parser->error == YAML_READER_ERROR)
        return tv_fail(loader->file->error, "%s: byte %zu: this is not YAML text: %s", loader->file->path,
                       parser->problem_offset, parser->problem);
    TvYaml at = position(parser->problem_mark);
    TvIndentation found = loader->indentation;
    if (found.tab_line && found.space_line && parser->error == YAML_SCANNER_ERROR &&
        *parser->buffer.pointer == '\t')
        return tv_yaml_fail(loader->file, &at,
                            "the indentation mixes tabs and spaces: here is a tab, and line %d has spaces; "
                            "indent by spaces alone, or by tabs alone",
                            found.space_line);
    if (!parser->context)
        return tv_yaml_fail(loader->file, &at, "bad YAML: %s", parser->problem);
    bool in_brackets = strstr(parser->context, "flow") != NULL;
    return tv_yaml_fail(loader->file, &at, "bad YAML: %s %s that starts on line %zu%s", parser->problem,
                        parser->context, parser->context_mark.line + 1,
                        in_brackets ? "; inside brackets, an expression with `[` or `,` needs quotes" : "");
}

static bool count(Loader *loader, size_t nodes, size_t bytes, int depth) {
    loader->nodes += nodes;
    loader->bytes += bytes;
    loader->deepest = depth > loader->deepest ? depth : loader->deepest;
    TvArena *arena = loader->file->arena;
    if (depth > TV_MAX_YAML_DEPTH)
        return fail_here(loader,
                         tv_format(arena, "nesting is over the limit of %d levels", TV_MAX_YAML_DEPTH));
    if (loader->nodes > TV_MAX_YAML_NODES || loader->bytes > TV_MAX_YAML_BYTES)
        return fail_here(loader,
                         tv_format(arena,
                                   "with its aliases expanded, this is over the limit of %d values or %d MiB",
                                   TV_MAX_YAML_NODES, TV_MAX_YAML_BYTES >> 20));
    return true;
}

static const TvYaml *load_node(Loader *loader, int depth);

static bool spells_null(const char *text) {
    return !*text || !strcmp(text, "~") || !strcmp(text, "null") || !strcmp(text, "Null") ||
           !strcmp(text, "NULL");
}

static bool load_scalar(Loader *loader, TvYaml *node) {
    const yaml_event_t *event = &loader->event;
    size_t length = event->data.scalar.length;
    const char *text = tv_copy_text(loader->file->arena, (const char *)event->data.scalar.value, length);
    if (strlen(text) != length)
        return fail_here(loader, "a value holds a NUL character");
    bool is_plain = event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
    if (is_plain && spells_null(text))
        return true;
    node->kind = TV_YAML_SCALAR;
    node->text = text;
    if (event->start_mark.line == event->end_mark.line &&
        event->end_mark.column - event->start_mark.column == length + (is_plain ? 0 : 2))
        node->text_column = node->column + !is_plain;
    return count(loader, 0, length, 0);
}

static bool load_items(Loader *loader, TvYamlNodes *items, yaml_event_type_t end, int depth) {
    while (advance(loader)) {
        if (loader->event.type == end)
            return true;
        const TvYaml *item = load_node(loader, depth + 1);
        if (!item)
            return false;
        TV_PUSH(loader->file->arena, *items, item);
    }
    return false;
}

/* Returns the key that was there before, or NULL. */
static const TvYaml *add_pair(TvMap *seen, TvYaml *map, const TvYaml *key, const TvYaml *value) {
    void **place = tv_map_place(seen, key->text, strlen(key->text));
    if (*place)
        return *place;
    *place = (void *)key;
    TV_PUSH(seen->arena, map->keys, key);
    TV_PUSH(seen->arena, map->items, value);
    return NULL;
}

static bool load_map(Loader *loader, TvYaml *map, int depth) {
    const TvYamlFile *file = loader->file;
    TvYamlNodes pairs = {0};
    TvYamlNodes merged = {0};
    TvMap seen = {.arena = file->arena};
    if (!load_items(loader, &pairs, YAML_MAPPING_END_EVENT, depth))
        return false;
    for (size_t i = 0; i + 1 < pairs.count; i += 2) {
        const TvYaml *key = pairs.items[i];
        if (!tv_yaml_expect(file, key, TV_YAML_SCALAR, "a key"))
            return false;
        if (strcmp(key->text, "<<") == 0) {
            TvYamlNodes sources = tv_yaml_items(file->arena, pairs.items[i + 1]);
            TV_EACH (source, sources)
                TV_PUSH(file->arena, merged, *source);
            continue;
        }
        const TvYaml *earlier = add_pair(&seen, map, key, pairs.items[i + 1]);
        if (earlier)
            return tv_yaml_fail(file, key, "`%.60s` is given twice; the first is on line %d", key->text,
                                earlier->line);
    }
    TV_EACH (source, merged) {
        if (!tv_yaml_expect(file, *source, TV_YAML_MAP, "a map to merge"))
            return false;
        for (size_t i = 0; i < (*source)->keys.count; i++)
            (void)add_pair(&seen, map, (*source)->keys.items[i], (*source)->items.items[i]);
    }
    return true;
}

static const TvYaml *load_alias(Loader *loader, int depth) {
    const char *name = (const char *)loader->event.data.alias.anchor;
    const Anchor *anchor = tv_map_get(&loader->anchors, name, strlen(name));
    if (!anchor) {
        fail_here(loader, tv_format(loader->file->arena, "no anchor `&%.60s` ends before this alias", name));
        return NULL;
    }
    return count(loader, anchor->nodes, anchor->bytes, depth + anchor->height) ? anchor->node : NULL;
}

/* A tag of the writer's own would swallow the start of a value: `!done` is not `not done`. */
static bool check_tag(const Loader *loader, const yaml_char_t *tag) {
    static const char standard[] = "tag:yaml.org,2002:";
    return !tag || strncmp((const char *)tag, standard, sizeof standard - 1) == 0 ||
           fail_here(loader, "`!` starts a YAML tag, and none is known here");
}

static bool load_content(Loader *loader, TvYaml *node, int depth) {
    const yaml_event_t *event = &loader->event;
    if (event->type == YAML_SCALAR_EVENT)
        return check_tag(loader, event->data.scalar.tag) && load_scalar(loader, node);
    if (event->type == YAML_SEQUENCE_START_EVENT) {
        node->kind = TV_YAML_SEQUENCE;
        node->is_flow = event->data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE;
        return check_tag(loader, event->data.sequence_start.tag) &&
               load_items(loader, &node->items, YAML_SEQUENCE_END_EVENT, depth);
    }
    TV_REQUIRE(event->type == YAML_MAPPING_START_EVENT);
    node->kind = TV_YAML_MAP;
    node->is_flow = event->data.mapping_start.style == YAML_FLOW_MAPPING_STYLE;
    return check_tag(loader, event->data.mapping_start.tag) && load_map(loader, node, depth);
}

static const TvYaml *load_node(Loader *loader, int depth) {
    const yaml_event_t *event = &loader->event;
    TvArena *arena = loader->file->arena;
    if (event->type == YAML_ALIAS_EVENT)
        return load_alias(loader, depth);
    const yaml_char_t *label = event->type == YAML_SCALAR_EVENT           ? event->data.scalar.anchor
                               : event->type == YAML_SEQUENCE_START_EVENT ? event->data.sequence_start.anchor
                                                                          : event->data.mapping_start.anchor;
    const char *name = label ? tv_format(arena, "%s", (const char *)label) : NULL;
    TvYaml *node = TV_NEW(arena, TvYaml);
    *node = position(event->start_mark);
    Anchor before = {node, loader->nodes, loader->bytes, loader->deepest};
    loader->deepest = depth;
    if (!count(loader, 1, 0, depth) || !load_content(loader, node, depth))
        return NULL;
    if (name) {
        Anchor anchor = {node, loader->nodes - before.nodes, loader->bytes - before.bytes,
                         loader->deepest - depth};
        *tv_map_place(&loader->anchors, name, strlen(name)) = tv_duplicate(arena, &anchor, 1, sizeof anchor);
    }
    return count(loader, 0, 0, before.height) ? node : NULL;
}

static bool load_stream(Loader *loader, TvYamlNodes *documents) {
    while (advance(loader)) {
        if (loader->event.type == YAML_STREAM_END_EVENT)
            return true;
        if (loader->event.type != YAML_DOCUMENT_START_EVENT)
            continue;
        const TvYaml *root = advance(loader) ? load_node(loader, 0) : NULL;
        if (!root)
            return false;
        if (root->kind != TV_YAML_NULL)
            TV_PUSH(loader->file->arena, *documents, root);
    }
    return false;
}

static bool load(const TvYamlFile *file, const TvText *text, TvYamlNodes *documents) {
    Loader loader = {
        .file = file, .indentation = tv_survey_indentation(text), .anchors = {.arena = file->arena}};
    TvText spaced = tv_expand_tabs(text);
    TV_REQUIRE(yaml_parser_initialize(&loader.parser));
    yaml_parser_set_input_string(&loader.parser, (const unsigned char *)tv_text_string(&spaced),
                                 spaced.length);
    *documents = (TvYamlNodes){0};
    bool loaded = load_stream(&loader, documents);
    yaml_event_delete(&loader.event);
    yaml_parser_delete(&loader.parser);
    return loaded;
}

/* Text pasted from a web page has no-break spaces, which YAML takes for letters. */
static void replace_no_break_spaces(TvText *text) {
    size_t kept = 0;
    for (size_t i = 0; i < text->length; i++) {
        bool is_space = text->bytes[i] == '\xC2' && text->bytes[i + 1] == '\xA0';
        text->bytes[kept++] = (char)(is_space ? ' ' : text->bytes[i]);
        i += is_space;
    }
    if (kept < text->length)
        text->bytes[text->length = kept] = '\0';
}

bool tv_read_yaml(const TvYamlFile *file, const void *bytes, size_t length, TvYamlNodes *documents) {
    if (length > TV_MAX_YAML_BYTES)
        return tv_fail(file->error, "%s: the file is over the limit of %d MiB", file->path,
                       TV_MAX_YAML_BYTES >> 20);
    if (tv_is_lfs_pointer(bytes, length))
        return tv_fail(file->error, "%s: this is " TV_LFS_POINTER, file->path);
    TvText text = tv_decode_text(file->arena, bytes, length);
    if (!tv_check_text(&text, file->path, file->error))
        return false;
    replace_no_break_spaces(&text);
    return load(file, &text, documents);
}
