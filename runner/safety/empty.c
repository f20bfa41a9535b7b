/* Memory that starts empty, which is an alloca or an output: what has been written, what is read before that,
 * and what is left over. */
#include <string.h>

#include "model/overlap.h"
#include "runner/cpu/operations.h"
#include "runner/element.h"
#include "runner/safety/taint.h"

enum { PAGE_BYTES = TV_PAGE_BITS / 8, MAX_HOLES = 1 << 18 };

/* An output that shares memory with an input does not start empty. */
static bool starts_empty(const TvStorage *storage, const TvPlacement *array) {
    const TvParam *params = storage->problem->params.items;
    if (!params[array->place.param].is_output || array->is_list || !array->argument->given ||
        (array->argument->items.count > 0))
        return false;
    TV_EACH (member, storage->allocations.items[array->allocation].members)
        if (!params[(*member)->place.param].is_output && tv_overlap(array, *member) != TV_APART)
            return false;
    return true;
}

static bool is_tracked(const TvStorage *storage, const TvBuffer *buffer) {
    if (buffer->kind == TV_BUFFER_ARGUMENT)
        TV_EACH (member, storage->allocations.items[buffer->allocation].members)
            if (storage->problem->params.items[(*member)->place.param].is_output)
                return true;
    return buffer->kind == TV_BUFFER_ALLOCA;
}

static size_t byte_in_page(int64_t bit) {
    return (size_t)(bit & (TV_PAGE_BITS - 1)) / 8;
}

/* How many of so many bytes lie in the page of the first. */
static size_t bytes_in_page(int64_t bit, int64_t bytes) {
    return (size_t)tv_min(bytes, PAGE_BYTES - byte_in_page(bit));
}

static bool is_written(TvMemory *memory, TvBuffer *buffer, int64_t bit, int64_t bits) {
    for (int64_t left = (bits + 7) / 8; left > 0;) {
        const TvPage *page = tv_page_at(memory, buffer, bit);
        const size_t count = bytes_in_page(bit, left);
        if (!page->written || memchr(&page->written[byte_in_page(bit)], false, count))
            return false;
        left -= (int64_t)count;
        bit += 8 * (int64_t)count;
    }
    return true;
}

static void mark_written(TvMemory *memory, TvBuffer *buffer, int64_t bit, int64_t bits) {
    for (int64_t left = (bits + 7) / 8; left > 0;) {
        TvPage *page = tv_page_at(memory, buffer, bit);
        const size_t count = bytes_in_page(bit, left);
        if (!page->written)
            page->written = tv_memory_take(memory, PAGE_BYTES, sizeof *page->written);
        memset(&page->written[byte_in_page(bit)], true, count);
        left -= (int64_t)count;
        bit += 8 * (int64_t)count;
    }
}

static void taint_lane(TvMemory *memory, const TvStripe *place, int width, uint64_t taint) {
    for (int done = 0; done < width; done += 8) {
        TvPage *page = tv_page_at(memory, place->buffer, place->bit + done);
        if (taint && !page->taints)
            page->taints = tv_memory_take(memory, PAGE_BYTES, sizeof *page->taints);
        if (page->taints)
            page->taints[byte_in_page(place->bit + done)] = taint;
    }
}

static uint64_t taint_at(TvMemory *memory, const TvStripe *place, int width) {
    uint64_t taint = 0;
    for (int done = 0; done < width; done += 8) {
        const TvPage *page = tv_page_at(memory, place->buffer, place->bit + done);
        taint |= page->taints ? page->taints[byte_in_page(place->bit + done)] : 0;
    }
    return taint;
}

static bool is_empty(TvMachine *machine, const TvStripe *place, int width) {
    const TvStorage *storage = machine->memory.storage;
    if (is_written(&machine->memory, place->buffer, place->bit, width))
        return false;
    if (place->buffer->kind == TV_BUFFER_ALLOCA)
        return place->bit >= 0 && place->bit < 8 * place->buffer->size;
    TV_EACH (member, storage->allocations.items[place->buffer->allocation].members)
        if (tv_holds_lane(*member, place->bit, width) && starts_empty(storage, *member))
            return true;
    return false;
}

static void report_update(TvThread *thread, const TvOp *op, const TvStripe *place) {
    TvArena *arena = thread->machine->memory.arena;
    const TvEvent event = tv_event_in_hand(thread, op, place->lane, place);
    tv_note_violation(
        thread->machine, TV_UNDEFINED_VALUE, event,
        tv_format(arena, "%s updates %s before anything is written there, so what it stores is undefined",
                  tv_block_text(arena, thread->block), tv_element_name(arena, &event)),
        "the array starts empty, and an atomic update builds on what it holds");
}

void tv_track_empty_memory(TvThread *thread, const TvOp *op) {
    TvMachine *machine = thread->machine;
    if (machine->plan->unstated_call || machine->has_left_out_write)
        return;
    const int width = tv_access_width(op);
    const TvValue *result = tv_loaded_value(op);
    const bool is_tainted = machine->taint && result && tv_is_needed(thread, result);
    const bool taints_memory = machine->taint && machine->plan->ops[op->index].stores;
    const bool updates = tv_op_effect(op->code) == TV_EFFECT_UPDATE &&
                         (op->roles.expected || op->attributes.mode != TV_RMW_XCHG);
    int64_t *empty = tv_scratch(machine, (size_t)tv_type_lanes(op->roles.target->type) * sizeof *empty);
    size_t count = 0;
    TvStripe first = {0};
    TV_EACH (stripe, machine->footprint) {
        if (!is_tracked(machine->memory.storage, stripe->buffer) || !tv_charge(machine, stripe->count))
            continue;
        const bool is_alloca = stripe->buffer->kind == TV_BUFFER_ALLOCA;
        const bool is_row = !is_alloca && stripe->step == width && width >= 8;
        const int64_t bits = (int64_t)stripe->count * width;
        if (is_row && tv_op_effect(op->code) == TV_EFFECT_WRITE)
            mark_written(&machine->memory, stripe->buffer, stripe->bit, bits);
        if (is_row && is_written(&machine->memory, stripe->buffer, stripe->bit, bits))
            continue;
        for (uint32_t i = 0; i < stripe->count; i++) {
            const TvStripe place = tv_stripe_lane(stripe, i);
            if (tv_op_effect(op->code) != TV_EFFECT_WRITE && is_empty(machine, &place, width)) {
                first = count == 0 ? place : first;
                empty[count++] = place.lane;
            }
            if (is_tainted && is_alloca)
                tv_taints(thread, result)[place.lane] |= taint_at(&machine->memory, &place, width);
            if (tv_writes(op))
                mark_written(&machine->memory, place.buffer, place.bit, width);
            if (tv_writes(op) && is_alloca)
                taint_lane(&machine->memory, &place, width,
                           taints_memory ? tv_taints(thread, op->roles.value)[place.lane] : 0);
        }
    }
    if (count > 0 && updates) {
        if (tv_wants_violation(machine, op, TV_UNDEFINED_VALUE))
            report_update(thread, op, &first);
    } else if (count > 0 && is_tainted) {
        TvTaintSource *source = tv_taint_lanes(thread, op, empty, count);
        if (source)
            source->is_unwritten = true;
    } else if (count > 0) {
        tv_note_suspect(thread, op, count);
    }
}

/* The write that was meant to fill the array; failing that, the kernel's end. */
static const TvOp *writer_of(const TvMachine *machine, const TvPlacement *array) {
    const TvOp *writer = tv_terminator(machine->problem->entry->body);
    TV_EACH (op, machine->problem->entry->ops) {
        if (!tv_op_is_access(*op) || !tv_writes(*op))
            continue;
        const TvPlacement *source = tv_source_of(machine, *op);
        if (source == array)
            return *op;
        writer = source ? writer : *op;
    }
    return writer;
}

static void report_holes(TvMachine *machine, const TvPlacement *array, TvCoordinates holes) {
    TvArena *arena = machine->memory.arena;
    const TvArgument *geometry = array->argument;
    const TvOp *op = writer_of(machine, array);
    TvEvent event = {tv_site(machine->problem, op), TV_EFFECT_WRITE, op->attributes.ordering,
                     op->attributes.scope, .offset = tv_element_offset(geometry, holes.items[0])};
    TvArena *kept = machine->detector->findings->arena;
    event.array = tv_place_name(kept, machine->problem, array->place);
    event.element = tv_row_major_coordinates(kept, geometry->shape, geometry->rank, holes.items[0]);
    TV_EACH (known, machine->detector->findings->violations)
        if (known->kind == TV_UNWRITTEN && !strcmp(known->access.array, event.array))
            return;
    tv_note_violation(machine, TV_UNWRITTEN, event,
                      tv_format(arena, "no block writes %s, though `%s` starts empty and must be filled",
                                tv_element_name(arena, &event), event.array),
                      tv_format(arena, "the launch leaves %s%zu of its %s elements unwritten",
                                holes.count == MAX_HOLES ? "at least " : "", holes.count,
                                tv_int_text(arena, tv_element_count(geometry))));
    TV_EACH (hole, holes)
        tv_note_position(machine, *hole);
}

static void check_output(TvMachine *machine, const TvPlacement *array) {
    TvMemory *memory = &machine->memory;
    TvBuffer *buffer = tv_buffer_at(memory, tv_placement_address(array));
    const int width = tv_scalar_storage_bits(array->scalar);
    const int64_t count = tv_element_count(array->argument);
    if (array->is_contiguous && width >= 8 && is_written(memory, buffer, 8 * array->offset, count * width))
        return;
    TvCoordinates holes = {0};
    for (int64_t position = 0; position < count && holes.count < MAX_HOLES && tv_charge(machine, 1);
         position++) {
        const int64_t offset = array->is_contiguous ? position : tv_element_offset(array->argument, position);
        if (!is_written(memory, buffer, 8 * array->offset + offset * width, width))
            TV_PUSH(memory->arena, holes, position);
    }
    if (holes.count > 0 && machine->halt == TV_RUNNING)
        report_holes(machine, array, holes);
}

void tv_check_outputs(TvMachine *machine) {
    const TvStorage *storage = machine->memory.storage;
    const int64_t *grid = storage->launch->grid;
    const size_t blocks = machine->detector->findings->request->blocks.count;
    if (blocks > 0 && (TvInt)blocks < (TvInt)grid[0] * grid[1] * grid[2])
        return;
    TV_EACH (allocation, storage->allocations)
        TV_EACH (member, allocation->members)
            if (starts_empty(storage, *member))
                check_output(machine, *member);
}
