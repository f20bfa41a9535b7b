/* What a race does to the results: the same launch, with its two blocks in different orders. */
#include <math.h>
#include <string.h>

#include "model/real.h"
#include "runner/cpu/operations.h"
#include "runner/element.h"
#include "runner/safety/inquiry.h"
#include "runner/safety/safety.h"

enum { MAX_COMPARED = 1 << 16, MAX_DAMAGED_RACES = 4, MAX_STALLS = 3, STALLED_TURNS = 64 };

/* An element that the first order wrote, and what it left there. */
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

    /* The difference. */
    const char *element, *first, *second;
} Comparison;

static uint64_t value_at(TvMachine *machine, const Cell *cell) {
    uint64_t value = 0;
    const TvStripe place = {tv_buffer_at(&machine->memory, cell->buffer), cell->bit, .count = 1};
    tv_read_stripe(&machine->memory, &place, tv_access_width(cell->op), &value);
    return value;
}

static Cell cell_at(const TvExecution *write, const TvStripe *stripe, uint32_t i) {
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
    return tv_describe_place(arena, machine, &(TvExecution){.op = cell->op}, &place);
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
        if (!tv_is_weak(cell->op) && machine->plan->communicates)
            continue;
        const bool is_best = is_raced(machine, comparison->race, cell);
        if ((is_best || !chosen) &&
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

/* The first run that writes anything is remembered, and the later ones are compared with it. */
static bool differs_in(TvRunner *runner, TvBlocks blocks, TvStall stall, Comparison *comparison) {
    const TvReplayRequest request = {.launch = runner->storage->launch, .blocks = blocks, .omit_races = true};
    TvFindings findings = tv_no_findings(runner->arena, runner, &request);
    (void)tv_run_schedule(runner, &(TvRun){&findings, .stall = stall, .keeps_values = true,
                                           .inspect = comparison->cells.count > 0 ? compare : remember,
                                           .state = comparison});
    return comparison->element != NULL;
}

static bool is_same_block(const TvEvent *a, const TvEvent *b) {
    return !memcmp(&a->block, &b->block, sizeof a->block);
}

/* Either order may give the right sum, and only an overlap lose a term. */
static const char *damage_by_stall(TvRunner *runner, const TvFindings *findings, TvBlocks blocks,
                                   Comparison *comparison) {
    const TvRace *race = comparison->race;
    int tries = 0;
    TV_EACH (other, findings->races) {
        const bool is_related =
            other->kind == TV_BETWEEN_BLOCKS && is_same_block(&other->first, &race->first) &&
            is_same_block(&other->second, &race->second) && !strcmp(other->first.array, race->first.array);
        const TvEvent *write = other->first.effect == TV_EFFECT_READ ? &other->second : &other->first;
        if (is_related && tries++ < MAX_STALLS &&
            differs_in(runner, blocks, (TvStall){write, STALLED_TURNS}, comparison))
            return tv_format(findings->arena,
                             "%s comes out as %s if the blocks run one by one, and as %s if %s stalls before "
                             "its write at %s",
                             comparison->element, comparison->first, comparison->second,
                             tv_block_text(runner->arena, write->block),
                             tv_site_text(runner->arena, &write->site));
    }
    return NULL;
}

/* Blocks that communicate may need the others, and may take turns in any order by design. */
static const char *damage_of(TvRunner *runner, const TvFindings *findings, const TvRace *race) {
    TvBlock order[] = {race->first.block, race->second.block, race->first.block};
    const TvBlocks blocks = runner->plan->communicates ? race->blocks : (TvBlocks){order, 2, 2};
    Comparison comparison = {.arena = runner->arena, .race = race};
    (void)differs_in(runner, blocks, (TvStall){0}, &comparison);
    if (comparison.cells.count == 0)
        return NULL;
    if (runner->plan->communicates ||
        !differs_in(runner, (TvBlocks){order + 1, 2, 2}, (TvStall){0}, &comparison))
        return damage_by_stall(runner, findings, blocks, &comparison);
    return tv_format(findings->arena, "%s comes out as %s if %s runs before %s, and as %s in the other order",
                     comparison.element, comparison.first, tv_block_text(runner->arena, order[0]),
                     tv_block_text(runner->arena, order[1]), comparison.second);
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
