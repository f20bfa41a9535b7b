/* The Tile IR that nvcc leaves in what it builds: fatbins, ELF files that hold them, and archives of those.
 */
#ifndef TV_READER_BINARY_H
#define TV_READER_BINARY_H

#include "base/arena.h"
#include "base/error.h"

#define TV_KEEP_TILE_IR                                                                                      \
    "nvcc keeps it with `--enable-tile -arch=sm_XX`, and drops it with `-gencode ...,code=sm_XX` alone"

typedef struct {
    const char *origin; /* for messages: "lib.a(k.o), module 2" */
    const uint8_t *bytes;
    size_t length;
} TvEmbeddedModule;

/* Neither list has an item twice. */
typedef struct {
    TV_LIST(TvEmbeddedModule) modules;
    TV_LIST(const char *) assembled; /* the tile kernels with only machine code for some architecture */
} TvBinary;

/* Needs only the first 20 bytes. A cubin is none. */
bool tv_is_binary(const void *bytes, size_t length);

/* Fails if any part that may hold Tile IR cannot be read. `path` is only for messages. */
bool tv_open_binary(TvArena *arena, const char *path, const void *bytes, size_t length, TvBinary *binary,
                    TvError *error);

#endif
