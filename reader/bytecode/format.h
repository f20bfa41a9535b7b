/* The numbers of Tile IR's bytecode, for its reader and its writer. */
#ifndef TV_READER_BYTECODE_FORMAT_H
#define TV_READER_BYTECODE_FORMAT_H

#include "model/type.h"

#define TV_BYTECODE_MAGIC "\x7FTileIR" /* with its NUL */

enum { TV_BYTECODE_MAJOR = 13, TV_OLDEST_MINOR = 1, TV_NEWEST_MINOR = 5 };

typedef enum {
    TV_SECTION_END,
    TV_SECTION_STRINGS,
    TV_SECTION_FUNCTIONS,
    TV_SECTION_DEBUG,
    TV_SECTION_CONSTANTS,
    TV_SECTION_TYPES,
    TV_SECTION_GLOBALS,
    TV_SECTION_PRODUCER,
    TV_SECTION_COUNT,
    TV_SECTION_IS_ALIGNED = 0x80
} TvSection;

enum { TV_PADDING_BYTE = 0xCB };
enum { TV_FUNCTION_IS_ENTRY = 2, TV_FUNCTION_HAS_HINTS = 4 };

enum {
    TV_TAG_POINTER = 0x0C,
    TV_TAG_TILE,
    TV_TAG_TENSOR_VIEW,
    TV_TAG_PARTITION_VIEW,
    TV_TAG_FUNCTION,
    TV_TAG_TOKEN,
    TV_TAG_GATHER_VIEW = 0x14,
    TV_TAG_STRIDED_VIEW,
};

enum {
    TV_TAG_INTEGER = 1,
    TV_TAG_FLOAT,
    TV_TAG_BOOL,
    TV_TAG_TYPE,
    TV_TAG_STRING,
    TV_TAG_ARRAY,
    TV_TAG_DENSE,
    TV_TAG_DIV_BY,
    TV_TAG_SAME_ELEMENTS,
    TV_TAG_DICTIONARY,
    TV_TAG_HINTS,
    TV_TAG_BOUNDED,
    TV_TAG_CONST_INTEGER = 0xD1,
    TV_TAG_CONST_TYPE = 0xDB,
    TV_TAG_CONST_STRING = 0xE4,
};

enum {
    TV_TAG_COMPILE_UNIT = 1,
    TV_TAG_FILE,
    TV_TAG_LEXICAL_BLOCK,
    TV_TAG_LOCATION,
    TV_TAG_SUBPROGRAM,
    TV_TAG_CALL_SITE
};

typedef struct {
    uint64_t tag;
    int since;
} TvScalarTag;

static inline TvScalarTag tv_scalar_tag(TvScalar scalar) {
    static const TvScalarTag TAGS[TV_SCALAR_COUNT] = {
        [TV_I1] = {0, 1},           [TV_I8] = {1, 1},          [TV_I16] = {2, 1},
        [TV_I32] = {3, 1},          [TV_I64] = {4, 1},         [TV_F16] = {5, 1},
        [TV_BF16] = {6, 1},         [TV_F32] = {7, 1},         [TV_TF32] = {8, 1},
        [TV_F64] = {9, 1},          [TV_F8E4M3FN] = {10, 1},   [TV_F8E5M2] = {11, 1},
        [TV_F8E8M0FNU] = {0x12, 2}, [TV_F4E2M1FN] = {0x13, 3}, [TV_I4] = {0x16, 3},
        [TV_F8E5M3FNU] = {0x82, 4},
    };
    return TAGS[scalar];
}

#endif
