/* Accesses that leave the elements of their array, and view indices that the assembler does not mask. */
#include <inttypes.h>
#include <string.h>

#include "model/overlap.h"
#include "runner/cpu/operations.h"
#include "runner/element.h"
#include "runner/safety/safety.h"

enum { LOCATING_WORK = 4 };

/* Where the search for an element gives up, it counts as found. */
static bool has_element(const TvPlacement *array, int64_t offset) {
    int64_t coordinates[TV_MAX_RANK];
    if (tv_locate_element(array->argument, offset, coordinates))
        return true;
    const int64_t byte = array->offset + offset * tv_scalar_storage_bits(array->scalar) / 8;
    const TvPlacement probe = {.allocation = array->allocation, .offset = byte, .size = 1, .is_list = true};
    return tv_overlap(array, &probe) != TV_APART;
}

bool tv_holds_lane(const TvPlacement *array, int64_t bit, int width) {
    const int64_t start = bit - 8 * array->offset;
    if (start < 0 || start + width > 8 * array->size)
        return false;
    const int element = tv_scalar_storage_bits(array->scalar);
    for (int64_t at = start / element; !array->is_contiguous && at * element < start + width; at++)
        if (!has_element(array, at))
            return false;
    return true;
}

/* The usual cases, which need no look at each lane: an array with no gaps, or a run along one axis. */
static bool plainly_holds_stripe(const TvPlacement *array, const TvStripe *stripe, int width) {
    const int64_t span = (stripe->count - 1) * stripe->step;
    if (array->is_contiguous)
        return tv_holds_lane(array, stripe->bit, width) && tv_holds_lane(array, stripe->bit + span, width);
    const TvArgument *geometry = array->argument;
    const int64_t start = stripe->bit - 8 * array->offset;
    int64_t first[TV_MAX_RANK];
    if (width != tv_scalar_storage_bits(array->scalar) || start % width != 0 ||
        !tv_locate_element(geometry, start / width, first))
        return false;
    for (int axis = 0; axis < geometry->rank; axis++)
        if ((TvInt)geometry->stride[axis] * width == stripe->step &&
            first[axis] + stripe->count <= geometry->shape[axis])
            return true;
    return span == 0;
}

typedef struct {
    const TvPlacement *const *items;
    size_t count;
} Arrays;

static bool any_holds_lane(Arrays arrays, int64_t bit, int width) {
    TV_EACH (array, arrays)
        if (!(*array)->argument->given || tv_holds_lane(*array, bit, width))
            return true;
    return false;
}

/* The first lane that is outside, counted within the stripe; its length if there is none. A pointer that may
 * have come from several arrays of one allocation may touch any of them. */
static uint32_t first_outside(TvMachine *machine, const TvOp *op, const TvStripe *stripe) {
    const TvBuffer *buffer = stripe->buffer;
    const int width = tv_access_width(op);
    const TvPlacement whole = {
        .argument = &(const TvArgument){.given = true}, .size = buffer->size, .is_contiguous = true};
    const TvPlacement *sole = buffer->kind == TV_BUFFER_ARGUMENT ? tv_source_of(machine, op) : &whole;
    Arrays arrays = {&sole, 1};
    if (!sole) {
        const TvAllocation *allocation = &machine->memory.storage->allocations.items[buffer->allocation];
        arrays = (Arrays){allocation->members.items, allocation->members.count};
    }
    TV_EACH (array, arrays)
        if (plainly_holds_stripe(*array, stripe, width))
            return stripe->count;
    uint32_t lane = 0;
    while (lane < stripe->count && any_holds_lane(arrays, stripe->bit + lane * stripe->step, width))
        lane++;
    machine->work += (uint64_t)lane * LOCATING_WORK;
    return lane;
}

static const char *verb_of(const TvOp *op) {
    return tv_op_effect(op->code) == TV_EFFECT_UPDATE ? "updates" : tv_writes(op) ? "writes" : "reads";
}

static const char *extent_text(TvArena *arena, const TvOp *op, const TvBuffer *buffer,
                               const TvPlacement *array) {
    const int64_t count = 8 * (array ? array->size : buffer->size) / tv_access_width(op);
    if (!array || array->is_list || (array->is_contiguous && array->argument->rank <= 1))
        return tv_format(arena, "%" PRId64 " element%s", count, count == 1 ? "" : "s");
    const TvArgument *geometry = array->argument;
    const char *shape = tv_tuple_text(arena, geometry->shape, (size_t)geometry->rank);
    if (array->is_contiguous)
        return tv_format(arena, "shape %s", shape);
    return tv_format(arena, "shape %s and strides %s", shape,
                     tv_tuple_text(arena, geometry->stride, (size_t)geometry->rank));
}

/* Whose element the lane lands on instead. */
static const char *victim_text(TvArena *arena, const TvMachine *machine, const TvStripe *place) {
    if (place->buffer->kind != TV_BUFFER_ARGUMENT)
        return "";
    TV_EACH (member, machine->memory.storage->allocations.items[place->buffer->allocation].members)
        if (tv_holds_lane(*member, place->bit, 1))
            return tv_format(arena, "; that address belongs to `%s`",
                             tv_place_name(arena, machine->problem, (*member)->place));
    return "";
}

static void report_escape(TvThread *thread, const TvOp *op, const TvStripe *place) {
    const TvMachine *machine = thread->machine;
    TvArena *arena = machine->memory.arena;
    TvEvent event = tv_event_in_hand(thread, op, place->lane, place);
    const TvPlacement *array = tv_name_array(arena, machine, op, place->buffer, place->bit).placement;
    const bool straddles = event.element.count > 0;
    const bool is_between =
        array && place->bit >= 8 * array->offset && place->bit < 8 * (array->offset + array->size);
    const char *where = straddles ? "partly outside" : is_between ? "between the elements of" : "outside";
    event.element.count = 0;
    tv_note_violation(machine, TV_OUT_OF_BOUNDS, event,
                      tv_format(arena, "%s %s `%s` at offset %" PRId64 ", %s its %s%s",
                                tv_block_text(arena, thread->block), verb_of(op), event.array, event.offset,
                                where, extent_text(arena, op, place->buffer, array),
                                straddles ? "" : victim_text(arena, machine, place)),
                      tv_explain_escape(thread, op, place));
}

/* The items of a list count as one array. */
static bool has_escaped_before(const TvMachine *machine, const TvOp *op, const TvStripe *place) {
    const char *name = tv_name_array(machine->memory.arena, machine, op, place->buffer, place->bit).name;
    const size_t length = strcspn(name, "[");
    TV_EACH (known, machine->detector->findings->violations)
        if (known->kind == TV_OUT_OF_BOUNDS && known->access.site.op == op->index && known->access.array &&
            strcspn(known->access.array, "[") == length && !strncmp(known->access.array, name, length))
            return true;
    return false;
}

static void check_constants(TvThread *thread, const TvOp *op) {
    TvMachine *machine = thread->machine;
    TvArena *arena = machine->memory.arena;
    TV_EACH (stripe, machine->footprint) {
        const TvGlobal *global = stripe->buffer->global;
        if (global && global->is_constant && tv_wants_violation(machine, op, TV_BROKEN_ASSUMPTION))
            tv_note_violation(machine, TV_BROKEN_ASSUMPTION,
                              tv_event_in_hand(thread, op, stripe->lane, stripe),
                              tv_format(arena, "%s %s `@%s`, which is declared constant",
                                        tv_block_text(arena, thread->block), verb_of(op), global->name),
                              NULL);
    }
}

void tv_check_elements(TvThread *thread, const TvOp *op) {
    TvMachine *machine = thread->machine;
    if (!tv_checks(machine, TV_CHECK_BOUNDS))
        return;
    if (tv_op_effect(op->code) != TV_EFFECT_READ)
        check_constants(thread, op);
    const bool has_one_array = tv_source_of(machine, op) != NULL;
    TV_EACH (stripe, machine->footprint) {
        if (has_one_array ? !tv_wants_violation(machine, op, TV_OUT_OF_BOUNDS) : machine->halt != TV_RUNNING)
            return;
        const uint32_t lane = stripe->buffer->size < 0 ? stripe->count : first_outside(machine, op, stripe);
        const TvStripe place = tv_stripe_lane(stripe, lane);
        if (lane < stripe->count && !has_escaped_before(machine, op, &place))
            report_escape(thread, op, &place);
    }
}

void tv_halt_outside(TvThread *thread, const TvOp *op, const TvBuffer *buffer, int64_t bit) {
    TvMachine *machine = thread->machine;
    if (machine->detector || machine->halt != TV_RUNNING)
        return;
    TvArena *arena = machine->memory.arena;
    const char *where = "an address that is far from any allocation";
    if (buffer) {
        const TvArrayName array = tv_name_array(arena, machine, op, buffer, bit);
        const int width = tv_access_width(op);
        where = tv_format(arena, "`%s` at offset %s, outside its allocation of %" PRId64 " elements",
                          array.name, tv_int_text(arena, tv_floor_divide(bit - array.first_bit, width)),
                          8 * buffer->size / width);
    }
    tv_halt(machine, TV_HALT_LIMIT, op, "in %s %s %s", tv_block_text(arena, thread->block), verb_of(op),
            where);
}

/* A launch that gives no addresses for a table has zeros there, which says nothing of the real ones. */
void tv_note_lost_lane(TvThread *thread, const TvOp *op, uint32_t lane) {
    const TvMachine *machine = thread->machine;
    if (!tv_wants_violation(machine, op, TV_OUT_OF_BOUNDS) ||
        (machine->has_made_null && !tv_source_of(machine, op)))
        return;
    TvArena *arena = machine->memory.arena;
    const TvEvent event = tv_event_in_hand(thread, op, lane, NULL);
    tv_note_violation(machine, TV_OUT_OF_BOUNDS, event,
                      tv_format(arena, "%s %s an address that is 2**%d bytes or more from %s",
                                tv_block_text(arena, thread->block), verb_of(op), TV_WINDOW_BITS - 1,
                                event.array ? tv_format(arena, "`%s`", event.array) : "its array"),
                      tv_explain_escape(thread, op, &(TvStripe){.lane = lane}));
}

static const char *fate_text(TvArena *arena, const TvOp *op, const TvIndexFault *fault) {
    if (fault->fate == TV_INDEX_WRAPS)
        return "the index is negative, or the tile would start at 2**31 or beyond; the assembler may wrap "
               "that start at 32 "
               "bits, so that the access reaches another tile or faults";
    if (op->code == TV_OP_ATOMIC_RED_VIEW_TKO && op->roles.target->type->shape[fault->axis] == 1)
        return "an atomic reduction has no mask on an axis where its tile has one element";
    return tv_format(arena, "the size %" PRIu64 " is static and %s", fault->size,
                     fault->fate == TV_INDEX_DROPPED
                         ? "holds one tile, so the assembler drops the index, and every index reaches tile 0"
                         : "holds whole tiles, so the assembler may check nothing on this axis");
}

void tv_note_index_fault(TvThread *thread, const TvOp *op, const TvIndexFault *fault) {
    const TvMachine *machine = thread->machine;
    if (!machine->detector)
        tv_halt(thread->machine, TV_HALT_PROMISE, op,
                "has an index on axis %d that takes it outside its view, and that the assembler may not mask",
                fault->axis);
    const bool breaks_promise = fault->fate == TV_INDEX_BREAKS_PROMISE;
    const bool is_wanted = tv_wants_violation(machine, op, TV_BROKEN_ASSUMPTION);
    if (!tv_checks(machine, TV_CHECK_BOUNDS) || (!is_wanted && !breaks_promise))
        return;
    TvArena *arena = machine->memory.arena;
    const TvValue *operand = op->roles.indices.items[fault->axis];
    const char *index = tv_element_text(arena, operand->type->scalar, tv_lanes(thread, operand)[fault->lane]);
    if (is_wanted) {
        const TvStripe *first = machine->footprint.count > 0 ? machine->footprint.items : NULL;
        const TvEvent event = tv_event_in_hand(thread, op, 0, first);
        const char *deed = tv_format(
            arena, "%s %s %s with the index %s on axis %d", tv_block_text(arena, thread->block), verb_of(op),
            event.array ? tv_format(arena, "`%s`", event.array) : "a view", index, fault->axis);
        const char *wrap = tv_explain_by_wrap(thread, op, 0);
        if (breaks_promise)
            tv_note_violation(
                machine, TV_BROKEN_ASSUMPTION, event,
                tv_format(arena,
                          "%s, where the tile overhangs the size %" PRIu64
                          " although the access promises `inbounds`",
                          deed, fault->size),
                wrap ? wrap
                     : "`inbounds` removes the mask; a plain `load` or `store` of CUDA Tile C++ makes that "
                       "promise, as does `check_bounds=False` in cuTile Python");
        else
            tv_note_violation(machine, TV_BROKEN_ASSUMPTION, event,
                              tv_format(arena, "%s, a view index that the assembler does not mask", deed),
                              wrap ? wrap : fate_text(arena, op, fault));
    }
    if (breaks_promise)
        tv_halt(thread->machine, TV_HALT_PROMISE, op,
                "has the index %s on axis %d, whose tile overhangs the view although it is marked `inbounds`",
                index, fault->axis);
}
