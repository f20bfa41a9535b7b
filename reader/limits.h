/* What one dump may hold. Each is far above real use, and together they bound the reader's time and memory.
 */
#ifndef TV_READER_LIMITS_H
#define TV_READER_LIMITS_H

enum {
    TV_MAX_DUMP_BYTES = 128 << 20,
    TV_MAX_BINARY_MIB = 4096, /* of all that is searched or unpacked in a library */
    TV_MAX_NESTING = 200,     /* of regions, and of anything else that nests */
    TV_MAX_OPS = 1000000,
    TV_MAX_VALUES = 4000000,
    TV_MAX_OPERANDS = 16000000,
    TV_MAX_CALL_SITES = 16000000,
    TV_MAX_CONSTANT_ELEMENTS = 1 << 25, /* a constant of one repeated value counts once */
    TV_MAX_LANES = 1 << 24,             /* Tile IR's own limit on a tile */
    TV_MAX_CALL_DEPTH = 32,             /* of a source location; deeper calls are dropped */
};

#endif
