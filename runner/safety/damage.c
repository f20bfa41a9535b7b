/* What a race does to the results: the same launch, with its two blocks in different orders. */
#include <math.h>
#include <string.h>

#include "model/real.h"
#include "runner/cpu/operations.h"
#include "runner/element.h"
#include "runner/safety/inquiry.h"
#include "runner/safety/safety.h"

enum { MAX_COMPARED = 1 << 16, MAX_DAMAGED_RACES = 4 };

/* An element that the first order wrote, and what each order left there. */
typedef struct {
    const TvOp *op;
    uint64_t buffer; /* its address */
    int64_t bit;
    uint64_t value;
} Cell;

typedef struct {
    TvArena *arena;
    const TvRace *race;
    TV_LIST(Cell) cells;
    bool is_last_writer; /* only what this run writes counts */

    /* The difference. */
    const char *element, *first, *second;
} Comparison;

static uint64_t value_at(TvMachine *machine, const Cell *cell) {
    uint64_t value = 0;
    const TvStripe place = {tv_buffer_at(&machine->memory, cell->buffer), cell->bit, .count = 1};
    tv_read_stripe(&machine->memory, &place, tv_access_width(cell->op), &value);
    return value;
}

static Cell cell_at(const TvInstance *write, const TvStripe *stripe, uint32_t i) {
    return (Cell){write->op, stripe->buffer->base, stripe->bit + i * stripe->step, 0};
}

static bool is_kept(const TvBuffer *buffer) {
    return buffer->kind == TV_BUFFER_ARGUMENT;
}

static void remember(void *state, TvMachine *machine) {
    Comparison *comparison = state;
    TV_EACH (write, machine->detector->writes)
        TV_EACH (stripe, (*write)->stripes)
            for (uint32_t i = 0;
                 is_kept(stripe->buffer) && i < stripe->count && comparison->cells.count < MAX_COMPARED;
                 i++) {
                Cell cell = cell_at(*write, stripe, i);
                cell.value = value_at(machine, &cell);
                TV_PUSH(comparison->arena, comparison->cells, cell);
            }
}

/* Sums in another order differ in their last bits, race or no race. */
static bool differ_clearly(TvScalar scalar, uint64_t a, uint64_t b) {
    if (tv_scalar_is_integer(scalar))
        return a != b;
    const double x = tv_decode_real(scalar, a);
    const double y = tv_decode_real(scalar, b);
    return isfinite(x) && isfinite(y) && fabs(x - y) > fmax(fabs(x), fabs(y)) / 64;
}

static TvEvent event_at(TvArena *arena, TvMachine *machine, const Cell *cell) {
    const TvStripe place = {tv_buffer_at(&machine->memory, cell->buffer), cell->bit, .count = 1};
    return tv_describe_place(arena, machine, &(TvInstance){.op = cell->op}, &place);
}

static bool is_raced(const TvMachine *machine, const TvRace *race, const Cell *cell) {
    const TvEvent *writer = race->second.effect == TV_EFFECT_READ ? &race->first : &race->second;
    const TvPlacement *source = tv_source_of(machine, cell->op);
    return source && cell->op->index == writer->site.op &&
           cell->bit == 8 * source->offset + writer->offset * tv_access_width(cell->op);
}

/* The element of the race itself if it differs, else the first that does. */
static void compare(void *state, TvMachine *machine) {
    Comparison *comparison = state;
    const Cell *chosen = NULL;
    TV_EACH (cell, comparison->cells) {
        const bool is_best = is_raced(machine, comparison->race, cell);
        if ((is_best || (!chosen && !comparison->is_last_writer)) &&
            differ_clearly(cell->op->roles.target->type->scalar, cell->value, value_at(machine, cell)))
            chosen = cell;
    }
    if (!chosen)
        return;
    TvArena *arena = comparison->arena;
    const TvScalar scalar = chosen->op->roles.target->type->scalar;
    const TvEvent event = event_at(arena, machine, chosen);
    comparison->element = tv_element_name(arena, &event);
    comparison->first = tv_element_text(arena, scalar, chosen->value);
    comparison->second = tv_element_text(arena, scalar, value_at(machine, chosen));
}

static void run_blocks(TvRunner *runner, TvBlocks blocks, Comparison *comparison,
                       void (*inspect)(void *, TvMachine *)) {
    const TvReplayRequest request = {.launch = runner->storage->launch, .blocks = blocks};
    TvFindings findings = tv_no_findings(runner->arena, runner, &request);
    (void)tv_run_schedule(runner,
                          &(TvRun){&findings, .keeps_values = true, .inspect = inspect, .state = comparison});
}

static bool both_write(const TvRace *race, const TvRaces *races) {
    TV_EACH (other, *races)
        if (other->kind == TV_BETWEEN_BLOCKS && other->first.effect == TV_EFFECT_WRITE &&
            other->second.effect == TV_EFFECT_WRITE && other->second.offset == race->second.offset &&
            !strcmp(other->second.array, race->second.array) &&
            !memcmp(&other->second.block, &race->second.block, sizeof(TvBlock)))
            return true;
    return false;
}

/* Either order may give the right sum, and only an overlap lose a term. If the second block stalls before its
 * last store to the element while the first runs, it leaves there what it would alone. */
static const char *damage_of(TvRunner *runner, const TvFindings *findings, const TvRace *race) {
    TvBlock order[] = {race->first.block, race->second.block, race->first.block};
    const char *first = tv_block_text(runner->arena, order[0]);
    const char *second = tv_block_text(runner->arena, order[1]);
    Comparison comparison = {.arena = runner->arena, .race = race};
    run_blocks(runner, (TvBlocks){order, 2, 2}, &comparison, remember);
    if (comparison.cells.count == 0)
        return NULL;
    run_blocks(runner, (TvBlocks){order + 1, 2, 2}, &comparison, compare);
    if (comparison.element)
        return tv_format(findings->arena,
                         "%s comes out as %s if %s runs before %s, and as %s in the other order",
                         comparison.element, comparison.first, first, second, comparison.second);
    if (runner->plan->communicates || !both_write(race, &findings->races))
        return NULL;
    comparison.is_last_writer = true;
    run_blocks(runner, (TvBlocks){order + 1, 1, 1}, &comparison, compare);
    if (!comparison.element)
        return NULL;
    return tv_format(
        findings->arena,
        "%s comes out as %s if %s runs before %s, and as %s if they overlap, which loses the first's update",
        comparison.element, comparison.first, first, second, comparison.second);
}

void tv_find_damage(TvRunner *runner, TvFindings *findings) {
    size_t tried = 0;
    TV_EACH (race, findings->races) {
        if (race->kind != TV_BETWEEN_BLOCKS || tried == MAX_DAMAGED_RACES)
            continue;
        if (tried++ == 0)
            tv_compute_all_stores(runner);
        race->damage = damage_of(runner, findings, race);
    }
}
