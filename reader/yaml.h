/* YAML as a tree with positions. Aliases and merge keys are already resolved, and no key occurs twice. */
#ifndef TV_READER_YAML_H
#define TV_READER_YAML_H

#include "base/arena.h"
#include "base/error.h"

enum {
    TV_MAX_YAML_BYTES = 32 << 20,
    TV_MAX_YAML_NODES = 2000000, /* with every alias written out */
    TV_MAX_YAML_DEPTH = 64,
};

typedef enum { TV_YAML_NULL, TV_YAML_SCALAR, TV_YAML_SEQUENCE, TV_YAML_MAP } TvYamlKind;

typedef struct TvYaml TvYaml;
typedef TV_LIST(const TvYaml *) TvYamlNodes;

struct TvYaml {
    TvYamlKind kind;
    int line, column;
    int text_column;  /* where a scalar's text starts, if it stands there letter for letter; else 0 */
    bool is_flow;     /* in brackets or braces */
    const char *text; /* of a scalar, quoted or not; "" for the other kinds */
    TvYamlNodes keys; /* of a map: scalars, one for each item */
    TvYamlNodes items;
};

typedef struct {
    TvArena *arena;
    const char *path;
    TvError *error;
} TvYamlFile;

/* Takes UTF-8 and UTF-16, and indentation by tabs alone. Leaves out empty documents. */
bool tv_read_yaml(const TvYamlFile *file, const void *bytes, size_t length, TvYamlNodes *documents);

/* NULL where the key is absent or has no value, or `map` is NULL. */
const TvYaml *tv_yaml_get(const TvYaml *map, const char *key);

/* A sequence's items. Any other node stands for a sequence of itself, and NULL for an empty one. */
TvYamlNodes tv_yaml_items(TvArena *arena, const TvYaml *node);

/* Puts "path:line:column: " in front, and returns false. */
__attribute__((format(printf, 3, 4))) bool tv_yaml_fail(const TvYamlFile *file, const TvYaml *at,
                                                        const char *format, ...);

/* Fails with "expected WHAT, not ..." unless the node is of that kind. */
bool tv_yaml_expect(const TvYamlFile *file, const TvYaml *node, TvYamlKind kind, const char *what);

/* Fails unless the node is a map with only these keys, which end with NULL. Names the nearest right key. */
bool tv_yaml_check_keys(const TvYamlFile *file, const TvYaml *node, const char *what,
                        const char *const *keys);

/* Whether the node spells a truth value, and which. */
bool tv_yaml_truth(const TvYaml *node, bool *value);

/* Fails unless it does. A NULL node leaves the flag as it is. */
bool tv_yaml_flag(const TvYamlFile *file, const TvYaml *node, bool *flag);

#endif
