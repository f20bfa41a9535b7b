#include "runner/cpu/memory.h"

#include "model/globals.h"

#include <string.h>

#include "model/real.h"
#include "runner/cpu/initial.h"

static uint64_t window_base(uint64_t window) {
    return window << TV_WINDOW_BITS | UINT64_C(1) << (TV_WINDOW_BITS - 1);
}

void *tv_memory_take(TvMemory *memory, size_t count, size_t size) {
    memory->bytes_used += count * size;
    return tv_allocate(memory->arena, count, size);
}

static TvBuffer *new_buffer(TvMemory *memory, TvBufferKind kind, uint64_t window, int64_t size) {
    TvBuffer *buffer = tv_memory_take(memory, 1, sizeof *buffer);
    *buffer =
        (TvBuffer){.kind = kind, .base = window_base(window), .size = size, .serial = memory->serials++};
    buffer->is_watched = kind != TV_BUFFER_ARGUMENT;
    return buffer;
}

static TvBuffer *add_window(TvMemory *memory, TvBufferKind kind, int64_t size) {
    TV_PUSH(memory->arena, memory->windows, new_buffer(memory, kind, memory->windows.count, size));
    return memory->windows.items[memory->windows.count - 1];
}

void tv_start_memory(TvMemory *memory, TvArena *arena, const TvStorage *storage, TvFill fill) {
    *memory = (TvMemory){.arena = arena, .storage = storage, .fill = fill};
    memory->integer_buffers.arena = memory->global_buffers.arena = memory->pages.arena = arena;
    add_window(memory, TV_BUFFER_INTEGER, -1);
    for (size_t i = 0; i < storage->allocations.count; i++) {
        const TvAllocation *allocation = &storage->allocations.items[i];
        bool is_given = allocation->members.items[0]->argument->given;
        add_window(memory, TV_BUFFER_ARGUMENT, is_given ? allocation->size : -1)->allocation = i;
    }
}

static uint64_t fill_bits(TvFill fill, TvScalar scalar) {
    const double large = 1000;
    uint64_t all = tv_low_bits(tv_scalar_bits(scalar));
    if (fill == TV_FILL_ZERO || fill == TV_FILL_ALL_BITS)
        return fill == TV_FILL_ZERO ? 0 : all;
    if (tv_scalar_is_integer(scalar))
        return fill == TV_FILL_ONE ? 1 : all >> 1;
    return tv_encode_real(scalar, fill == TV_FILL_ONE ? 1 : large, TV_ROUND_NEAREST_EVEN);
}

uint64_t tv_open_value(TvMemory *memory, TvScalar scalar) {
    memory->open_values++;
    return fill_bits(memory->fill, scalar);
}

uint64_t tv_number_bits(TvScalar scalar, TvNumber number) {
    if (tv_scalar_is_integer(scalar))
        return (uint64_t)number.integer & tv_low_bits(tv_scalar_bits(scalar));
    return tv_encode_real(scalar, number.real, TV_ROUND_NEAREST_EVEN);
}

TvBuffer *tv_buffer_at(TvMemory *memory, uint64_t address) {
    uint64_t window = address >> TV_WINDOW_BITS;
    if (window == TV_LOST_WINDOW)
        return NULL;
    if (window < memory->windows.count)
        return memory->windows.items[window];
    void **place = tv_map_place(&memory->integer_buffers, &window, sizeof window);
    if (!*place)
        *place = new_buffer(memory, TV_BUFFER_INTEGER, window, -1);
    return *place;
}

uint64_t tv_allocation_address(size_t allocation) {
    return window_base(1 + allocation);
}

uint64_t tv_placement_address(const TvPlacement *placement) {
    return tv_allocation_address(placement->allocation) + (uint64_t)placement->offset;
}

static int64_t bytes_for(int64_t elements, TvScalar scalar) {
    return (int64_t)tv_min(tv_ceil_divide((TvInt)elements * tv_scalar_storage_bits(scalar), 8),
                           INT64_MAX / 8);
}

uint64_t tv_global_address(TvMemory *memory, const TvGlobal *global) {
    void **place = tv_map_place(&memory->global_buffers, &global, sizeof global);
    if (!*place) {
        TvBuffer *buffer = add_window(memory, TV_BUFFER_GLOBAL,
                                      bytes_for(tv_type_lanes(global->type), global->type->scalar));
        buffer->global = global;
        buffer->scalar = global->type->scalar;
        *place = buffer;
    }
    return ((const TvBuffer *)*place)->base;
}

uint64_t tv_alloca_address(TvMemory *memory, const TvOp *op, uint64_t previous) {
    TvScalar scalar = tv_result(op, 0)->type->scalar;
    uint64_t window = previous ? previous >> TV_WINDOW_BITS : memory->windows.count;
    if (!previous)
        TV_PUSH(memory->arena, memory->windows, NULL);
    TvBuffer *buffer =
        new_buffer(memory, TV_BUFFER_ALLOCA, window, bytes_for(op->attributes.elements, scalar));
    buffer->scalar = scalar;
    memory->windows.items[window] = buffer;
    return buffer->base;
}

/* An earlier launch may have left anything in a global, so only the first fill takes its initial value. */
static uint64_t initial_local(TvMemory *memory, const TvBuffer *buffer, int64_t index) {
    const TvGlobal *global = buffer->global;
    if (!global || index < 0 || index >= tv_type_lanes(global->type))
        return tv_open_value(memory, buffer->scalar);
    const bool is_open = !global->is_constant && !memory->is_first_launch &&
                         !tv_find_zeroing_clause(memory->storage->problem, global->name, &(size_t){0});
    memory->open_values += is_open;
    if (is_open && memory->fill != TV_FILL_ZERO)
        return fill_bits(memory->fill - 1, buffer->scalar);
    return global->initial.count == 0 ? 0 : global->initial.bits[global->initial.count > 1 ? index : 0];
}

static void fill_page(TvMemory *memory, const TvBuffer *buffer, int64_t first_bit, uint8_t *bytes) {
    if (buffer->kind == TV_BUFFER_ARGUMENT) {
        tv_write_initial(memory->storage, buffer->allocation, first_bit, TV_PAGE_BITS, bytes);
    } else if (buffer->kind != TV_BUFFER_INTEGER) {
        int width = tv_scalar_storage_bits(buffer->scalar);
        for (int bit = 0; bit < TV_PAGE_BITS; bit += width)
            tv_put_bits(bytes, bit, width, initial_local(memory, buffer, (first_bit + bit) / width));
    }
}

TvPage *tv_page_at(TvMemory *memory, TvBuffer *buffer, int64_t bit) {
    int64_t number = (bit & -(int64_t)TV_PAGE_BITS) / TV_PAGE_BITS;
    if (buffer->recent_page && buffer->recent_number == number)
        return buffer->recent_page;
    const uint64_t key[] = {buffer->serial, (uint64_t)number};
    void **place = tv_map_place(&memory->pages, key, sizeof key);
    if (!*place) {
        *place = tv_memory_take(memory, 1, sizeof(TvPage));
        memory->bytes_used += 4 * sizeof key;
    }
    buffer->recent_number = number;
    return buffer->recent_page = *place;
}

static uint8_t *page_bytes(TvMemory *memory, TvBuffer *buffer, int64_t bit) {
    TvPage *page = tv_page_at(memory, buffer, bit);
    if (!page->bytes) {
        page->bytes = tv_memory_take(memory, TV_PAGE_BITS / 8, 1);
        fill_page(memory, buffer, bit & -(int64_t)TV_PAGE_BITS, page->bytes);
    }
    return page->bytes;
}

/* Only a misaligned element lies in two pages. */
static uint64_t read_paged(TvMemory *memory, TvBuffer *buffer, int64_t bit, int width) {
    int64_t within = bit & (TV_PAGE_BITS - 1);
    if (within + width <= TV_PAGE_BITS)
        return tv_get_bits(page_bytes(memory, buffer, bit), within, width);
    int half = width / 2;
    return read_paged(memory, buffer, bit, half) | read_paged(memory, buffer, bit + half, half) << half;
}

static void write_paged(TvMemory *memory, TvBuffer *buffer, int64_t bit, int width, uint64_t value) {
    int64_t within = bit & (TV_PAGE_BITS - 1);
    if (within + width <= TV_PAGE_BITS) {
        tv_put_bits(page_bytes(memory, buffer, bit), within, width, value);
        return;
    }
    int half = width / 2;
    write_paged(memory, buffer, bit, half, value);
    write_paged(memory, buffer, bit + half, half, value >> half);
}

void tv_read_stripe(TvMemory *memory, const TvStripe *stripe, int width, uint64_t *values) {
    const TvStripe s = *stripe;
    const uint8_t *bytes = s.buffer->bytes;
    for (uint32_t i = 0; i < s.count; i++)
        values[i] = bytes ? tv_get_bits(bytes, s.bit + i * s.step, width)
                          : read_paged(memory, s.buffer, s.bit + i * s.step, width);
}

void tv_write_stripe(TvMemory *memory, const TvStripe *stripe, int width, const uint64_t *values) {
    const TvStripe s = *stripe;
    uint8_t *bytes = s.buffer->bytes;
    for (uint32_t i = 0; i < s.count; i++) {
        if (bytes)
            tv_put_bits(bytes, s.bit + i * s.step, width, values[i]);
        else
            write_paged(memory, s.buffer, s.bit + i * s.step, width, values[i]);
    }
}
