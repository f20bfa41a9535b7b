/* Any dump to validated IR. The format is told by the content. */
#ifndef TV_READER_DUMP_H
#define TV_READER_DUMP_H

#include "base/error.h"
#include "model/ir.h"

/* `path` is only for messages. NULL on failure. */
const TvModule *tv_read_dump(TvArena *arena, const char *path, const void *bytes, size_t length,
                             TvError *error);

bool tv_is_bytecode(const void *bytes, size_t length);

#endif
