/* What the bytecode writer's files share. */
#ifndef TV_READER_WRITE_WRITER_H
#define TV_READER_WRITE_WRITER_H

#include "base/map.h"
#include "base/text.h"
#include "reader/bytecode/format.h"
#include "reader/write/stated.h"

/* Items that are referred to by number; equal ones share theirs. */
typedef struct {
    TvMap numbers;
    TvText data;
    TV_LIST(uint64_t) offsets;
} TvInternPool;

typedef struct {
    TvArena *arena;
    TvInternPool strings, types, constants, debug_attributes;
    TV_LIST(uint64_t) debug_starts, debug_index;

    /* Of the function being written. */
    uint64_t debug_scope; /* 0 where it has no locations */
    uint64_t *numbers;    /* of its values, by their ids */
    uint64_t next_number;
} TvWriter;

void tv_put_fixed(TvText *bytes, uint64_t value, size_t size);
void tv_put_varint(TvText *bytes, uint64_t value);
void tv_put_section(TvText *file, TvSection id, const char *bytes, size_t length);
void tv_put_pool_section(TvText *file, TvSection id, const TvInternPool *pool, size_t offset_size);
void tv_put_signed(TvText *bytes, int64_t value);
void tv_put_numbers(TvText *bytes, const int64_t *numbers, int count, size_t size);

/* Each of these puts a reference into a pool. */
void tv_put_string(TvWriter *writer, TvText *bytes, const char *string);
void tv_put_scalar(TvWriter *writer, TvText *bytes, TvScalar scalar);
void tv_put_type(TvWriter *writer, TvText *bytes, const TvType *type);
void tv_put_function_type(TvWriter *writer, TvText *bytes, const TvFunction *function);
void tv_put_constant(TvWriter *writer, TvText *bytes, TvScalar scalar, TvConstant constant);

/* A count, then the types. */
void tv_put_types_of(TvWriter *writer, TvText *bytes, const TvValues *values);

/* The function's location comes first, and then those of its operations in turn. */
void tv_begin_locations(TvWriter *writer, const TvFunction *function, bool with_locations);
void tv_add_location(TvWriter *writer, const TvLocation *location);

void tv_put_hints(TvWriter *writer, TvText *bytes, const TvHints *hints);

/* Gives the values their numbers, as they come into scope. */
void tv_number_values(TvWriter *writer, const TvValues *values);
void tv_put_op(TvWriter *writer, TvText *bytes, const TvOp *op);

#endif
