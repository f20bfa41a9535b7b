/* What memory holds at launch; see model/storage.h. */
#include "model/storage.h"

const TvCell *tv_find_cell(const TvCell *cells, size_t count, int64_t position) {
    size_t low = 0;
    size_t high = count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (cells[middle].position < position)
            low = middle + 1;
        else
            high = middle;
    }
    return low < count && cells[low].position == position ? &cells[low] : NULL;
}

/* Each array of a list is described by its address, its sizes and its strides. */
static void read_descriptor(const TvStorage *storage, const TvPlacement *list, int64_t word,
                            TvInitialElement *element) {
    int rank = storage->problem->params.items[list->place.param].rank;
    const TvPlacement *item = &list->items[word / (1 + 2 * rank)];
    int64_t field = word % (1 + 2 * rank);
    if (field == 0)
        element->pointee = item;
    else if (field <= rank)
        element->value.integer = item->argument->shape[field - 1];
    else
        element->value.integer = item->argument->stride[field - 1 - rank];
}

static bool find_given(const TvPlacement *member, int64_t index, TvNumber *value) {
    const TvArgument *array = member->argument;
    if (member->is_contiguous && array->items.count > 0) {
        value->integer = index;
        return true;
    }
    if (member->is_contiguous && array->values.count > 0) {
        *value = array->values.items[index];
        return true;
    }
    const TvCell *cell = member->is_contiguous
                             ? tv_find_cell(array->cells.items, array->cells.count, index)
                             : tv_find_cell(member->scattered.items, member->scattered.count, index);
    if (cell)
        *value = cell->value;
    return cell != NULL;
}

/* The member's element at that bit, with the value zero. Returns its distance from the member's base. */
static int64_t locate(const TvPlacement *member, int64_t bit, TvInitialElement *element) {
    int bits = tv_scalar_storage_bits(member->scalar);
    int64_t index = (int64_t)tv_floor_divide((TvInt)bit - (TvInt)member->offset * 8, bits);
    *element = (TvInitialElement){.scalar = member->scalar};
    element->start = (int64_t)((TvInt)member->offset * 8 + (TvInt)index * bits);
    return index;
}

static bool covers(const TvPlacement *member, int64_t bit) {
    return bit >= member->offset * 8 && bit < (member->offset + member->size) * 8;
}

static bool read_member(const TvStorage *storage, const TvPlacement *member, int64_t bit,
                        TvInitialElement *element) {
    if (!covers(member, bit) || !tv_gives_contents(member->argument))
        return false;
    int64_t index = locate(member, bit, element);
    if (member->is_list) {
        read_descriptor(storage, member, index, element);
        return true;
    }
    if (index >= tv_element_span(member->argument) || !find_given(member, index, &element->value))
        return false;
    if (member->argument->items.count > 0) {
        element->pointee = &member->items[element->value.integer];
        element->value.integer = 0;
    }
    return true;
}

/* The finaliser of SplitMix64. */
static uint64_t mix(uint64_t bits) {
    bits = (bits ^ bits >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94D049BB133111EB);
    return bits ^ bits >> 31;
}

void tv_seeded_values(uint64_t seed, size_t allocation, int64_t first_bit, TvScalar scalar, double *values,
                      size_t count) {
    const uint64_t start = mix(mix(seed) + allocation) + (uint64_t)first_bit;
    const int bits = tv_scalar_bits(scalar), width = tv_scalar_storage_bits(scalar);
    const bool is_integer = tv_scalar_is_integer(scalar);
    for (size_t i = 0; i < count; i++) {
        const uint64_t noise = mix(start + i * (uint64_t)width);
        if (is_integer)
            values[i] = (int)(noise % (scalar == TV_I1 ? 2 : 8));
        else if (scalar == TV_F8E8M0FNU || scalar == TV_F8E5M3FNU) /* these have no sign */
            values[i] = (double)(1U << noise % 3) / 2;
        else
            values[i] =
                bits <= 8 ? (double)((int)(noise % 9) - 4) / 2 : (double)((int)(noise % 256) - 127) / 128;
    }
}

TvNumber tv_seeded_value(uint64_t seed, size_t allocation, int64_t bit, TvScalar scalar) {
    double value = 0;
    tv_seeded_values(seed, allocation, bit, scalar, &value, 1);
    return tv_scalar_is_integer(scalar) ? (TvNumber){.integer = (int64_t)value} : (TvNumber){.real = value};
}

TvInitialElement tv_initial_element(const TvStorage *storage, size_t allocation, int64_t bit) {
    const TvAllocation *memory = &storage->allocations.items[allocation];
    const TvPlacement *owner = NULL;
    TvInitialElement element;
    TV_EACH (member, memory->members) {
        if (read_member(storage, *member, bit, &element))
            return element;
        if (!owner && covers(*member, bit))
            owner = *member;
    }
    (void)locate(owner ? owner : memory->members.items[0], bit, &element);
    if (memory->is_seeded)
        element.value = tv_seeded_value(storage->launch->seed, allocation, element.start, element.scalar);
    return element;
}

TvInitialElement tv_initial_element_of(const TvStorage *storage, const TvPlacement *array, int64_t position) {
    int64_t index = array->is_contiguous ? position : tv_element_offset(array->argument, position);
    return tv_initial_element(storage, array->allocation,
                              array->offset * 8 + index * tv_scalar_storage_bits(array->scalar));
}
