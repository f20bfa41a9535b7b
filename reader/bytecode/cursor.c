#include "reader/bytecode/cursor.h"

#include <inttypes.h>

TvCursor tv_take_bytes(TvCursor *cursor, uint64_t length, const char *what) {
    if (length > cursor->end - cursor->at)
        tv_reject(cursor->builder, cursor->at, "expected %s, but the data ends at byte %zu", what,
                  cursor->end);
    TvCursor taken = {cursor->builder, cursor->file, cursor->at, cursor->at, cursor->at};
    if (!cursor->builder->failed)
        cursor->at = taken.end += length;
    return taken;
}

uint64_t tv_take_fixed(TvCursor *cursor, size_t size, const char *what) {
    TvCursor bytes = tv_take_bytes(cursor, size, what);
    uint64_t value = 0;
    for (size_t at = bytes.end; at > bytes.start; at--)
        value = value << 8 | bytes.file[at - 1];
    return value;
}

uint64_t tv_take_varint(TvCursor *cursor, const char *what) {
    size_t start = cursor->at;
    uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
        uint64_t byte = tv_take_fixed(cursor, 1, what);
        if (shift == 63 && byte > 1)
            break;
        value |= (byte & 0x7F) << shift;
        if (byte < 0x80)
            return cursor->builder->failed ? 0 : value;
    }
    tv_reject(cursor->builder, start, "expected %s, found a number of more than 64 bits", what);
    return 0;
}

int64_t tv_take_signed(TvCursor *cursor, const char *what) {
    uint64_t zigzag = tv_take_varint(cursor, what);
    return (int64_t)((zigzag >> 1) ^ -(zigzag & 1));
}

uint64_t tv_take_at_most(TvCursor *cursor, uint64_t largest, const char *what) {
    size_t start = cursor->at;
    uint64_t value = tv_take_varint(cursor, what);
    if (value <= largest)
        return value;
    tv_reject(cursor->builder, start, "expected %s of at most %" PRIu64 ", found %" PRIu64, what, largest,
              value);
    return 0;
}

size_t tv_take_count(TvCursor *cursor, const char *what) {
    return tv_take_at_most(cursor, cursor->end - cursor->at, what);
}

TvAxes tv_take_numbers(TvCursor *cursor, size_t size, const char *what) {
    TvAxes numbers = {.count = (int)tv_take_at_most(cursor, TV_MAX_RANK, "a rank")};
    uint64_t sign = (uint64_t)1 << (8 * size - 1);
    for (int i = 0; i < numbers.count; i++)
        numbers.items[i] = (int64_t)((tv_take_fixed(cursor, size, what) ^ sign) - sign);
    return numbers;
}

TvIndex tv_take_index(TvCursor *cursor, size_t size, const char *what) {
    size_t count = tv_take_count(cursor, "a count");
    tv_take_bytes(cursor, (size - (cursor->at - cursor->start) % size) % size, "padding");
    TvCursor bytes = tv_take_bytes(cursor, count * size, what);
    return (TvIndex){bytes, cursor->builder->failed ? 0 : count, size};
}

uint64_t tv_index_item(const TvIndex *index, size_t position) {
    TV_REQUIRE(position < index->count);
    TvCursor item = index->bytes;
    item.at += position * index->size;
    return tv_take_fixed(&item, index->size, "an index");
}

TvOffsetTable tv_take_table(TvCursor *cursor, size_t offset_size, const char *what) {
    TvOffsetTable table = {.what = what};
    bool is_empty = cursor->at == cursor->end || !cursor->file[cursor->at]; /* and then has no padding */
    if (!is_empty)
        table.offsets = tv_take_index(cursor, offset_size, "a table's offsets");
    table.data = tv_take_bytes(cursor, cursor->end - cursor->at, what);
    return table;
}

TvCursor tv_table_item(const TvOffsetTable *table, size_t offset, uint64_t position) {
    TvCursor data = table->data;
    size_t count = table->offsets.count;
    if (position >= count) {
        tv_reject(data.builder, offset, "expected %s number below %zu, found %" PRIu64, table->what, count,
                  position);
        return tv_take_bytes(&data, 0, table->what);
    }
    uint64_t start = tv_index_item(&table->offsets, position);
    uint64_t end =
        position + 1 < count ? tv_index_item(&table->offsets, position + 1) : data.end - data.start;
    tv_take_bytes(&data, start, table->what);
    return tv_take_bytes(&data, end - start, table->what);
}
