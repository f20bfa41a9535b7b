/* Bytes, read through a cursor that knows its end. After a fault everything reads as zero. */
#ifndef TV_READER_BYTECODE_CURSOR_H
#define TV_READER_BYTECODE_CURSOR_H

#include "reader/builder.h"

/* The positions are offsets in the file. `what` names the thing expected, for a message. */
typedef struct {
    TvBuilder *builder;
    const uint8_t *file;
    size_t start, at, end;
} TvCursor;

/* Splits off the next `length` bytes. */
TvCursor tv_take_bytes(TvCursor *cursor, uint64_t length, const char *what);
uint64_t tv_take_fixed(TvCursor *cursor, size_t size, const char *what);
uint64_t tv_take_varint(TvCursor *cursor, const char *what);
int64_t tv_take_signed(TvCursor *cursor, const char *what);
uint64_t tv_take_at_most(TvCursor *cursor, uint64_t largest, const char *what);

/* The count of items that follow, each of a byte or more. */
size_t tv_take_count(TvCursor *cursor, const char *what);

/* A count, then as many signed numbers of `size` bytes. */
TvAxes tv_take_numbers(TvCursor *cursor, size_t size, const char *what);

/* A count, then as many aligned numbers of `size` bytes, left in place. */
typedef struct {
    TvCursor bytes;
    size_t count, size;
} TvIndex;

TvIndex tv_take_index(TvCursor *cursor, size_t size, const char *what);
uint64_t tv_index_item(const TvIndex *index, size_t position);

/* An index of offsets into the bytes that follow it. */
typedef struct {
    TvIndex offsets;
    TvCursor data;
    const char *what;
} TvOffsetTable;

TvOffsetTable tv_take_table(TvCursor *cursor, size_t offset_size, const char *what);

/* `offset` is where the dump refers to the item. */
TvCursor tv_table_item(const TvOffsetTable *table, size_t offset, uint64_t position);

#endif
