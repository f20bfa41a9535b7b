#include "runner/cpu/seeded.h"

#include "runner/cpu/memory.h"

/* A seed gives few different values, and to encode one is the slow part. */
void tv_write_seeded(uint64_t seed, size_t allocation, TvScalar scalar, size_t size, uint8_t *bytes) {
    enum { MEMO_BITS = 10 };
    struct {
        uint64_t number, bits;
    } memo[1 << MEMO_BITS];
    for (size_t i = 0; i < TV_COUNT_OF(memo); i++)
        memo[i].number = UINT64_MAX;
    const int width = tv_scalar_storage_bits(scalar);
    for (int64_t bit = 0; bit + width <= 8 * (int64_t)size; bit += width) {
        const TvNumber value = tv_seeded_value(seed, allocation, bit, scalar);
        const uint64_t number = (uint64_t)value.integer;
        const size_t slot = number * UINT64_C(0x9E3779B97F4A7C15) >> (64 - MEMO_BITS);
        if (memo[slot].number != number) {
            memo[slot].number = number;
            memo[slot].bits = tv_number_bits(scalar, value);
        }
        tv_put_bits(bytes, bit, width, memo[slot].bits);
    }
}

void tv_write_allocation(const TvStorage *storage, size_t allocation, uint8_t *bytes) {
    const TvAllocation *memory = &storage->allocations.items[allocation];
    const TvPlacement *array = memory->members.items[0];
    const int width = tv_scalar_storage_bits(array->scalar);
    const bool is_plain = memory->members.count == 1 && !tv_gives_contents(array->argument) &&
                          8 * memory->size % width == 0 && 8 * array->offset % width == 0;
    if (is_plain && memory->is_seeded)
        tv_write_seeded(storage->launch->seed, allocation, array->scalar, (size_t)memory->size, bytes);
    else if (!is_plain || tv_number_bits(array->scalar, (TvNumber){0}) != 0)
        tv_write_initial(storage, allocation, 0, 8 * memory->size, bytes);
}
