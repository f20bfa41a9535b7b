#include "runner/cpu/initial.h"

#include "model/real.h"
#include "runner/cpu/memory.h"

enum { BATCH = 256 };

void tv_write_seeded(uint64_t seed, size_t allocation, TvScalar scalar, int64_t first_bit, int64_t bit_count,
                     uint8_t *bytes) {
    const int width = tv_scalar_storage_bits(scalar);
    for (int64_t done = 0; done + width <= bit_count; done += BATCH * width) {
        const size_t count = (size_t)tv_min(BATCH, (bit_count - done) / width);
        double values[BATCH];
        uint64_t bits[BATCH];
        tv_seeded_values(seed, allocation, first_bit + done, scalar, values, count);
        if (tv_scalar_is_integer(scalar))
            for (size_t i = 0; i < count; i++)
                bits[i] = (uint64_t)values[i] & tv_low_bits(tv_scalar_bits(scalar));
        else
            tv_encode_reals(scalar, values, bits, count, TV_ROUND_NEAREST_EVEN);
        for (size_t i = 0; i < count; i++)
            tv_put_bits(bytes, done + (int64_t)i * width, width, bits[i]);
    }
}

static void write_each_element(const TvStorage *storage, size_t allocation, int64_t first_bit,
                               int64_t bit_count, uint8_t *bytes) {
    const int64_t end = first_bit + bit_count;
    for (int64_t bit = first_bit; bit < end;) {
        TvInitialElement element = tv_initial_element(storage, allocation, bit);
        uint64_t value = element.pointee ? tv_placement_address(element.pointee)
                                         : tv_number_bits(element.scalar, element.value);
        int width = tv_scalar_storage_bits(element.scalar);
        if (bit == element.start && bit + width <= end) {
            tv_put_bits(bytes, bit - first_bit, width, value);
            bit += width;
        } else {
            tv_put_bits(bytes, bit - first_bit, 4, value >> (bit - element.start));
            bit += 4;
        }
    }
}

void tv_write_initial(const TvStorage *storage, size_t allocation, int64_t first_bit, int64_t bit_count,
                      uint8_t *bytes) {
    const TvAllocation *memory = &storage->allocations.items[allocation];
    const TvPlacement *array = memory->members.items[0];
    const int width = tv_scalar_storage_bits(array->scalar);
    const bool is_plain = memory->members.count == 1 && !tv_gives_contents(array->argument) &&
                          first_bit % width == 0 && bit_count % width == 0 && 8 * array->offset % width == 0;
    if (is_plain && memory->is_seeded)
        tv_write_seeded(storage->launch->seed, allocation, array->scalar, first_bit, bit_count, bytes);
    else if (!is_plain || tv_number_bits(array->scalar, (TvNumber){0}) != 0)
        write_each_element(storage, allocation, first_bit, bit_count, bytes);
}
