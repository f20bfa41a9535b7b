/* NVIDIA's fatbin: a header, and entries that each have a header and code for one architecture. */
#ifndef TV_READER_FATBIN_H
#define TV_READER_FATBIN_H

#include <stdint.h>

#define TV_FATBIN_MAGIC "\x50\xED\x55\xBA"

/* A symbol of every cubin that tileiras makes. */
#define TV_TILE_CUBIN_MARK "___NV_TILE_LAUNCH_META_DATA___"

typedef struct {
    uint32_t magic;
    uint16_t version, header_bytes;
    uint64_t bytes; /* after the header */
} TvFatbinHeader;

enum { TV_FATBIN_CUBIN = 2, TV_FATBIN_TILE_IR = 128 };
enum { TV_FATBIN_LZ4 = 0x2000, TV_FATBIN_ZSTD = 0x8000 };
enum { TV_FATBIN_VARIANT = 0x300000 }; /* the `a` of sm_90a, and the `f` of sm_100f */

typedef struct {
    uint16_t kind, version;
    uint32_t header_bytes;
    uint64_t bytes;        /* after the header, with padding */
    uint32_t packed_bytes; /* or 0 */
    uint32_t unread[2], architecture, more_unread[2];
    uint64_t flags, reserved, unpacked_bytes;
} TvFatbinEntry;

#endif
