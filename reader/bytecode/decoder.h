/* The bytecode reader, and what its files share. */
#ifndef TV_READER_BYTECODE_DECODER_H
#define TV_READER_BYTECODE_DECODER_H

#include "reader/bytecode/cursor.h"
#include "reader/bytecode/format.h"

void tv_read_bytecode(TvBuilder *builder, const uint8_t *bytes, size_t length);

/* Items of the tables are decoded when first used, and remembered by their numbers. */
typedef struct {
    TvBuilder *builder;
    int minor;
    TvOffsetTable strings, types, constants, debug_attributes;
    const char **known_strings;
    const TvType **known_types;
    const TvLocation **known_locations;
    TvMap known_constants;
    size_t string_bytes;

    TvIndex debug_starts, debug_index; /* per function, where its run of the latter starts */
    size_t next_debug;                 /* the next operation's place in `debug_index` */
    TvValues visible;                  /* the values in scope, by their numbers */
} TvDecoder;

/* Reads the header and the tables. A section that is not there starts at 0. */
void tv_open_bytecode(TvDecoder *decoder, const uint8_t *bytes, size_t length,
                      TvCursor sections[TV_SECTION_COUNT]);

/* Each of these takes a reference into a table. */
const char *tv_take_string(TvDecoder *decoder, TvCursor *cursor);
const TvType *tv_take_type(TvDecoder *decoder, TvCursor *cursor);
TvScalar tv_take_scalar(TvDecoder *decoder, TvCursor *cursor);
TvCursor tv_take_function_type(TvDecoder *decoder, TvCursor *cursor); /* at its count of parameters */
TvConstant tv_take_constant(TvDecoder *decoder, TvCursor *cursor, const TvType *type);

/* Of the function, then of each of its operations in turn. */
TvLocation tv_next_location(TvDecoder *decoder);

/* `results` are the operation's result types. */
typedef TV_LIST(const TvType *) TvResultTypes;
void tv_take_attribute(TvDecoder *decoder, TvCursor *cursor, const TvAttribute *attribute, TvOp *op,
                       const TvResultTypes *results);
TvHints tv_take_hints(TvDecoder *decoder, TvCursor *cursor);
void tv_skip_tagged(TvDecoder *decoder, TvCursor *cursor, int depth);

void tv_take_op(TvDecoder *decoder, TvCursor *cursor);

#endif
