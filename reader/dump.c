#include "reader/dump.h"

#include <string.h>

#include "reader/bytecode/decoder.h"

const TvModule *tv_read_dump(TvArena *arena, const char *path, const void *bytes, size_t length,
                             TvError *error) {
    TvBuilder builder = tv_new_builder(arena, path, error);
    if (length >= sizeof TV_BYTECODE_MAGIC && !memcmp(bytes, TV_BYTECODE_MAGIC, sizeof TV_BYTECODE_MAGIC))
        tv_read_bytecode(&builder, bytes, length);
    else
        tv_reject(&builder, 0, "expected Tile IR bytecode");
    return builder.failed ? NULL : builder.module;
}
