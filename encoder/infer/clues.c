#include "encoder/infer/clues.h"

#include <string.h>

#include "model/argument.h"
#include "model/op.h"

/* The bits after the block ids. Loops and arrays share bits where there are too many of them. */
enum { FIRST_GRID_SIZE = 3, LANES = 6, FIRST_LOOP = 7, LOOPS = 17, FIRST_ARRAY = 24, ARRAYS = 40 };
enum { MAX_LANE_DEPTH = 8, MAX_CLUES = 2048 };

static const TvIndexSources grid_sizes = UINT64_C(7) << FIRST_GRID_SIZE;
static const TvIndexSources loops = ((UINT64_C(1) << LOOPS) - 1) << FIRST_LOOP;
static const TvIndexSources contents = ~UINT64_C(0) << FIRST_ARRAY;

typedef struct {
    TvArena *arena;
    const TvProblem *problem;
    const char *const *texts;
    const TvRoot *roots;
    TvIndexSources *sources; /* by value id */
    bool *is_divided;        /* likewise */
    bool follows_addresses;  /* through loads, and not through comparisons or a loop's end */
    TvClues clues;
} ClueFinder;

TvIndexSources tv_contents_source(size_t param) {
    return UINT64_C(1) << (FIRST_ARRAY + param % ARRAYS);
}

static TvIndexSources of_operand(const ClueFinder *finder, const TvOp *op, size_t position) {
    return finder->sources[tv_operand(op, position)->id];
}

static void enter_loop(ClueFinder *finder, const TvOp *loop, int number) {
    TvIndexSources own = UINT64_C(1) << (FIRST_LOOP + number % LOOPS);
    TvValues arguments = loop->regions.items[0]->arguments;
    size_t skipped = loop->operands.count - arguments.count;
    TvIndexSources of_end = finder->follows_addresses ? 0 : contents;
    TV_EACH (argument, arguments) {
        bool is_counter = loop->code == TV_OP_FOR && (*argument)->position == 0;
        finder->sources[(*argument)->id] |=
            own | (is_counter ? of_operand(finder, loop, 0) | (of_operand(finder, loop, 1) & of_end)
                              : of_operand(finder, loop, skipped + (*argument)->position));
    }
}

/* What a `yield`, `continue` or `break` hands to the results, and to the next iteration. */
static void leave_region(ClueFinder *finder, const TvOp *op) {
    const TvOp *owner = tv_enclosing_op(op);
    while (op->code != TV_OP_YIELD && !tv_is_loop(owner))
        owner = tv_enclosing_op(owner);
    TvValues carried = owner->regions.items[0]->arguments;
    for (size_t i = 0; i < op->operands.count; i++) {
        if (i < owner->results.count && (op->code != TV_OP_CONTINUE || owner->code == TV_OP_FOR))
            finder->sources[tv_result(owner, i)->id] |= of_operand(finder, op, i);
        if (op->code == TV_OP_CONTINUE)
            finder->sources[carried.items[carried.count - op->operands.count + i]->id] |=
                of_operand(finder, op, i) & contents;
    }
}

static TvIndexSources of_address(const ClueFinder *finder, const TvOp *access) {
    TvIndexSources sources = finder->sources[access->roles.target->id];
    TV_EACH (index, access->roles.indices)
        sources |= finder->sources[(*index)->id];
    return sources;
}

/* The length of the range of lane numbers that this value is, but for a shift; or 0. */
static int64_t lane_count(const TvValue *value, int depth) {
    const TvOp *op = depth > 0 ? value->op : NULL;
    if (op && op->code == TV_OP_IOTA)
        return value->type->shape[0];
    if (op && op->code == TV_OP_ADDI)
        return (int64_t)tv_max(lane_count(tv_operand(op, 0), depth - 1),
                               lane_count(tv_operand(op, 1), depth - 1));
    bool is_same = op && (op->code == TV_OP_EXTI || op->code == TV_OP_RESHAPE || op->code == TV_OP_BROADCAST);
    return is_same ? lane_count(tv_operand(op, 0), depth - 1) : 0;
}

/* In `ids[:, None] == arange(n)` each id picks one of n classes. Returns n, or 0 for another operation. */
static int64_t one_hot_classes(const ClueFinder *finder, const TvOp *op) {
    for (size_t side = 0; op->code == TV_OP_CMPI && op->attributes.comparison == TV_EQUAL && side < 2; side++)
        if ((of_operand(finder, op, side) & contents) && !(of_operand(finder, op, 1 - side) & contents) &&
            tv_result(op, 0)->type->rank > 1)
            return lane_count(tv_operand(op, 1 - side), MAX_LANE_DEPTH);
    return 0;
}

static void propagate(ClueFinder *finder, const TvOp *op) {
    TvIndexSources sources = 0;
    size_t param = 0;
    bool is_divided = false;
    if (tv_op_is_access(op))
        sources = tv_find_owner(finder->problem, finder->roots, op, &param) ? tv_contents_source(param) : 0;
    else if (op->code != TV_OP_IF && !tv_is_loop(op))
        TV_EACH (operand, op->operands) {
            sources |= finder->sources[(*operand)->id];
            is_divided |= finder->is_divided[(*operand)->id];
        }
    if (op->code == TV_OP_DIVI || op->code == TV_OP_REMI) /* a loaded divisor is no index */
        sources = of_operand(finder, op, 0) | (sources & ~contents);
    if (finder->follows_addresses && tv_op_is_access(op))
        sources |= of_address(finder, op);
    if (finder->follows_addresses && op->code == TV_OP_CMPI && !one_hot_classes(finder, op))
        sources = 0;
    TV_EACH (result, op->results) {
        finder->is_divided[(*result)->id] =
            is_divided || ((op->code == TV_OP_DIVI || op->code == TV_OP_REMI) && sources);
        if (op->code == TV_OP_GET_TILE_BLOCK_ID || op->code == TV_OP_GET_NUM_TILE_BLOCKS)
            sources = tv_block_source((int)(*result)->position)
                      << (op->code == TV_OP_GET_TILE_BLOCK_ID ? 0 : FIRST_GRID_SIZE);
        finder->sources[(*result)->id] |= sources;
    }
}

/* Twice, for what loops carry. */
static void find_sources(ClueFinder *finder) {
    for (int round = 0; round < 2; round++) {
        int loop_count = 0;
        TV_EACH (each, finder->problem->entry->ops) {
            const TvOp *op = *each;
            if (tv_is_loop(op))
                enter_loop(finder, op, loop_count++);
            if (op->code == TV_OP_YIELD || op->code == TV_OP_CONTINUE || op->code == TV_OP_BREAK)
                leave_region(finder, op);
            propagate(finder, op);
        }
    }
}

static void add(ClueFinder *finder, TvClue clue) {
    clue.sources &= ~grid_sizes;
    clue.sources = clue.sources ? clue.sources : UINT64_C(1) << LANES;
    if (!clue.text || finder->clues.all.count == MAX_CLUES)
        return;
    TV_EACH (known, finder->clues.all)
        if (known->kind == clue.kind && known->sources == clue.sources && known->access == clue.access &&
            known->index == clue.index && known->is_divided == clue.is_divided &&
            strcmp(known->text, clue.text) == 0)
            return;
    TV_PUSH(finder->arena, finder->clues.all, clue);
}

/* By what the elements of one array are multiplied on their way into this address. NULL if that is unclear.
 */
static const char *scale_of(const ClueFinder *finder, const TvValue *value, TvIndexSources array) {
    const char *scale = "1";
    for (const TvOp *op = value->op; op && !tv_op_is_access(op) && op->code != TV_OP_GET_TILE_BLOCK_ID;) {
        size_t count = op->operands.count, own = count == 2 && !(of_operand(finder, op, 0) & array);
        bool is_sum = op->code == TV_OP_ADDI || op->code == TV_OP_OFFSET;
        const char *factor = op->code == TV_OP_MULI ? finder->texts[tv_operand(op, 1 - own)->id] : "1";
        if (!factor || !(count == 1 || is_sum || op->code == TV_OP_MULI))
            return NULL;
        if (strcmp(factor, "1") != 0)
            scale = strcmp(scale, "1") == 0 ? factor : tv_format(finder->arena, "%s * %s", factor, scale);
        op = tv_operand(op, own)->op;
    }
    return scale;
}

/* The operation that the value comes from, but for casts; or NULL. */
static const TvOp *origin_of(const TvValue *value) {
    const TvOp *op = tv_strip_assumes(value)->op;
    bool is_cast = op && (op->code == TV_OP_EXTI || op->code == TV_OP_RESHAPE || op->code == TV_OP_BROADCAST);
    return is_cast ? origin_of(tv_operand(op, 0)) : op;
}

static const char *quotient_text(TvArena *arena, const char *dividend, const char *divisor) {
    return tv_format(arena, strchr(divisor, '*') ? "%s // (%s)" : "%s // %s", dividend, divisor);
}

/* The limit with which a mask cuts off the lanes of a row; or NULL. */
static const char *masked_width(const ClueFinder *finder, const TvValue *mask, int depth) {
    const TvOp *op = mask && depth > 0 ? origin_of(mask) : NULL;
    if (op && op->code == TV_OP_CMPI && op->attributes.comparison > TV_NOT_EQUAL)
        return of_operand(finder, op, 0) & contents ? NULL : finder->texts[tv_operand(op, 1)->id];
    if (op && op->code == TV_OP_CMPI && op->attributes.comparison == TV_NOT_EQUAL) /* C++'s bool is a byte */
        return masked_width(finder, tv_operand(op, 0), depth - 1);
    if (!op || op->code != TV_OP_ANDI)
        return NULL;
    const char *width = masked_width(finder, tv_operand(op, 1), depth - 1);
    return width ? width : masked_width(finder, tv_operand(op, 0), depth - 1);
}

/* An element picks one of the rows, or pages, that a pointer's tensor has. A pitch that is passed does not
 * count the rows of a transposed tensor, and their width does. */
static void read_pointer_access(ClueFinder *finder, const TvOp *op, const TvParam *pointer) {
    const TvValue *target = op->roles.target;
    const char *width = tv_writes(op) ? masked_width(finder, op->roles.mask, MAX_LANE_DEPTH) : NULL;
    int64_t literal = 0;
    const char *length = tv_size_text(finder->arena, pointer, 0);
    for (TvIndexSources rest = finder->sources[target->id] & contents; rest; rest &= rest - 1) {
        TvIndexSources array = rest & (~rest + 1);
        const char *scale = scale_of(finder, target, array);
        bool is_scaled = scale && strcmp(scale, "1") != 0;
        add(finder, (TvClue){TV_CLUE_TARGET, array,
                             .text = is_scaled ? quotient_text(finder->arena, length, scale) : length});
        if (is_scaled && width && !tv_is_literal(scale, &literal))
            add(finder, (TvClue){TV_CLUE_TARGET, array, .text = quotient_text(finder->arena, length, width)});
    }
}

/* Likewise through a view, which may claim more rows than there are. */
static void read_view_of_pointer(ClueFinder *finder, const TvOp *op, const TvParam *pointer) {
    const TvValue *view = op->roles.target;
    if (view->type->kind != TV_TYPE_PARTITION_VIEW || view->type->rank < 2 || view->type->dim_map[0] != 0)
        return;
    TvIndexSources arrays = finder->sources[op->roles.indices.items[0]->id] & contents;
    const char *pitch = tv_view_stride_text(finder->arena, finder->texts, view, 0);
    if (arrays && pitch && view->type->shape[0] == 1)
        add(finder,
            (TvClue){TV_CLUE_TARGET, arrays,
                     .text = quotient_text(finder->arena, tv_size_text(finder->arena, pointer, 0), pitch)});
}

static void read_access(ClueFinder *finder, const TvOp *op) {
    const TvValue *target = op->roles.target;
    size_t param = 0;
    const TvParam *array = tv_find_owner(finder->problem, finder->roots, op, &param)
                               ? &finder->problem->params.items[param]
                               : NULL;
    if (array && tv_has_exact_length(finder->problem, array)) {
        read_pointer_access(finder, op, array);
        read_view_of_pointer(finder, op, array);
    }
    int rank = array && array->kind != TV_PARAM_LIST ? array->rank : 0;
    for (int axis = 0; axis < rank && (finder->sources[target->id] & contents); axis++)
        add(finder, (TvClue){TV_CLUE_TARGET, finder->sources[target->id] & contents,
                             .text = tv_size_text(finder->arena, array, axis),
                             .is_divided = finder->is_divided[target->id]});
    for (int axis = 0; target->type->kind == TV_TYPE_PARTITION_VIEW && axis < target->type->rank; axis++) {
        const TvValue *index = tv_strip_assumes(op->roles.indices.items[axis]);
        const char *size = tv_view_size_text(finder->arena, finder->texts, target, axis);
        int own_axis = (int)target->type->dim_map[axis];
        if (rank == target->type->rank && (!size || array->shape[own_axis].is_fixed))
            size = tv_size_text(finder->arena, array, own_axis);
        add(finder, (TvClue){TV_CLUE_LIMIT, finder->sources[index->id], size, op, index,
                             target->type->shape[axis], finder->is_divided[index->id]});
    }
}

/* An index that is multiplied by an array's stride runs over that axis. */
static void read_product(ClueFinder *finder, const TvValue *value, const char *factor) {
    TvIndexSources index = finder->sources[value->id];
    add(finder, (TvClue){TV_CLUE_STEP, index, .text = factor});
    const char *stride = strstr(factor, ".stride[");
    if (stride && !strchr(factor, ' '))
        add(finder, (TvClue){TV_CLUE_LIMIT, index,
                             .text = tv_format(finder->arena, "%.*s.shape%s", (int)(stride - factor), factor,
                                               strchr(stride, '[')),
                             .is_divided = finder->is_divided[value->id]});
}

static void note_adapting(ClueFinder *finder, TvIndexSources sources) {
    for (int axis = 0; axis < TV_GRID_AXES; axis++)
        finder->clues.adapts_to_grid[axis] |= (sources & tv_block_source(axis) << FIRST_GRID_SIZE) != 0;
}

static bool is_block_id(const TvValue *value) {
    return origin_of(value) && origin_of(value)->code == TV_OP_GET_TILE_BLOCK_ID;
}

static bool is_loaded(const TvValue *value) {
    return origin_of(value) && tv_op_is_access(origin_of(value));
}

/* An operation on an index and on something that all blocks have alike. */
static void read_operation(ClueFinder *finder, const TvOp *op, size_t index, size_t uniform) {
    const char *text = finder->texts[tv_operand(op, uniform)->id];
    TvIndexSources sources = of_operand(finder, op, index);
    bool divides = (op->code == TV_OP_DIVI || op->code == TV_OP_REMI) && uniform == 1;
    bool is_carried = !tv_operand(op, index)->op && (sources & loops);
    if (!text)
        return;
    if ((op->code == TV_OP_DIVI && uniform == 1 && !sources) || (op->code == TV_OP_ADDI && is_carried) ||
        (op->code == TV_OP_MULI && is_carried))
        note_adapting(finder, of_operand(finder, op, uniform));
    if (finder->texts[tv_operand(op, index)->id])
        return;
    if (op->code == TV_OP_MULI)
        read_product(finder, tv_operand(op, index), text);
    if (divides)
        add(finder, (TvClue){TV_CLUE_DIVISOR, sources, .text = text});
    if (divides && op->code == TV_OP_DIVI && is_loaded(tv_operand(op, index)))
        add(finder, (TvClue){TV_CLUE_UNIT, sources, .text = text});
    if (divides && op->code == TV_OP_REMI && is_block_id(tv_operand(op, index)))
        add(finder, (TvClue){TV_CLUE_MODULUS, sources, .text = text});
    if (op->code == TV_OP_MINI || op->code == TV_OP_CMPI) {
        bool is_marker = op->code == TV_OP_CMPI && op->attributes.comparison <= TV_NOT_EQUAL;
        add(finder, (TvClue){is_marker ? TV_CLUE_MARKER : TV_CLUE_LIMIT, sources, .text = text,
                             .is_divided = finder->is_divided[tv_operand(op, index)->id]});
    }
}

static void read_for(ClueFinder *finder, const TvOp *op) {
    const TvValue *counter = op->regions.items[0]->arguments.items[0];
    note_adapting(finder, of_operand(finder, op, 2));
    add(finder,
        (TvClue){TV_CLUE_LIMIT, finder->sources[counter->id], .text = finder->texts[tv_operand(op, 1)->id]});
    if (is_block_id(tv_operand(op, 0)))
        add(finder, (TvClue){TV_CLUE_STRIDE, of_operand(finder, op, 0),
                             .text = finder->texts[tv_operand(op, 2)->id]});
}

static bool has_limit(const ClueFinder *finder, TvIndexSources arrays) {
    TV_EACH (clue, finder->clues.all)
        if (clue->kind == TV_CLUE_LIMIT && (clue->sources & arrays))
            return true;
    return false;
}

/* The number that the value was last multiplied by; or 1. */
static int64_t last_factor(const ClueFinder *finder, const TvValue *value) {
    const TvOp *op = origin_of(value);
    int64_t factor = 0;
    for (size_t side = 0; op && op->code == TV_OP_MULI && side < 2; side++) {
        const char *text = finder->texts[tv_operand(op, side)->id];
        if (text && tv_is_literal(text, &factor) && factor > 0)
            return factor;
    }
    return 1;
}

static bool reads_flat_array(const ClueFinder *finder, const TvOp *op, size_t *param) {
    return op && tv_op_is_access(op) && tv_op_effect(op->code) == TV_EFFECT_READ &&
           tv_find_owner(finder->problem, finder->roots, op, param) &&
           finder->problem->params.items[*param].kind != TV_PARAM_LIST &&
           tv_indexed_rank(&finder->problem->params.items[*param]) == 1;
}

static void read_counted_tables(ClueFinder *finder, const TvOp *const *guard, size_t side) {
    const TvValue *tile = tv_operand(*guard, side);
    const TvOp *load = origin_of(tv_operand(*guard, 1 - side));
    const TvIndexSources lanes = UINT64_C(1) << LANES, index = finder->sources[tile->id] & ~lanes;
    TvCountedTable found = {.step = last_factor(finder, tile)};
    if (!index || (index & contents) || tv_type_lanes(tile->type) != 1 ||
        !reads_flat_array(finder, load, &found.count) || of_address(finder, load))
        return;
    const TvOps ops = finder->problem->entry->ops;
    for (const TvOp *const *op = guard; op < ops.items + ops.count; op++) {
        if (!reads_flat_array(finder, *op, &found.table) || (of_address(finder, *op) & ~lanes) != index ||
            !tv_type_is_integer(tv_result(*op, 0)->type))
            continue;
        found.share = tv_type_lanes(tv_result(*op, 0)->type);
        TV_PUSH(finder->arena, finder->clues.counted, found);
    }
}

/* In `if bid * 32 < count[0]`, the count is no more than what that block id runs over, in its steps. */
static void read_guard(ClueFinder *finder, const TvOp *op, size_t side) {
    TvIndexSources index = of_operand(finder, op, side), count = of_operand(finder, op, 1 - side);
    if ((index & contents) || !(count & contents) || has_limit(finder, count & contents))
        return;
    int64_t step = 0, own_step = last_factor(finder, tv_operand(op, side));
    for (size_t i = 0, end = finder->clues.all.count; i < end; i++) {
        TvClue clue = finder->clues.all.items[i];
        if (!(clue.sources & index) || (clue.sources & contents) || clue.is_divided)
            continue;
        if (clue.kind == TV_CLUE_LIMIT)
            add(finder, (TvClue){TV_CLUE_TARGET, count & contents, .text = clue.text});
        if (clue.kind == TV_CLUE_STEP && tv_is_literal(clue.text, &step) &&
            (own_step == 1 || step == own_step))
            add(finder, (TvClue){TV_CLUE_DIVISOR, count & contents, .text = clue.text});
    }
}

/* In `logits + row * pitch + label`, the label runs over what the lanes of a row do, or else over the pitch.
 */
static void read_column(ClueFinder *finder, const TvOp *op, TvIndexSources array) {
    const TvValue *target = op->roles.target;
    const char *scale = scale_of(finder, target, array);
    size_t param = 0;
    if (!(finder->sources[target->id] & TV_BLOCK_SOURCES) || !scale || strcmp(scale, "1") != 0 ||
        !tv_find_owner(finder->problem, finder->roots, op, &param) ||
        !tv_has_exact_length(finder->problem, &finder->problem->params.items[param]))
        return;
    const size_t known = finder->clues.all.count;
    for (size_t i = 0; i < known; i++) {
        const TvClue clue = finder->clues.all.items[i];
        if (clue.kind == TV_CLUE_LIMIT && !(clue.sources & (contents | TV_BLOCK_SOURCES)))
            add(finder, (TvClue){TV_CLUE_TARGET, array, .text = clue.text});
    }
    for (int axis = 0; axis < TV_GRID_AXES && finder->clues.all.count == known; axis++) {
        if (!(finder->sources[target->id] & tv_block_source(axis)))
            continue;
        const char *pitch = scale_of(finder, target, tv_block_source(axis));
        add(finder, (TvClue){TV_CLUE_TARGET, array, .text = pitch});
        /* A block may have a tile of rows, whose height is then the first factor. */
        size_t digits = pitch ? strspn(pitch, "0123456789") : 0;
        if (digits > 0 && strncmp(pitch + digits, " * ", 3) == 0)
            add(finder, (TvClue){TV_CLUE_TARGET, array, .text = pitch + digits + 3});
    }
}

static void read_one_hot(ClueFinder *finder, const TvOp *op) {
    int64_t classes = one_hot_classes(finder, op);
    TvIndexSources ids = classes ? finder->sources[tv_result(op, 0)->id] & contents : 0;
    if (ids)
        add(finder, (TvClue){TV_CLUE_CLASSES, ids, .text = tv_int_text(finder->arena, classes)});
}

static TvIndexSources *find_locators(ClueFinder finder) {
    const TvFunction *entry = finder.problem->entry;
    finder.follows_addresses = true;
    finder.sources = TV_NEW_ARRAY(finder.arena, TvIndexSources, entry->value_count);
    find_sources(&finder);
    TvIndexSources *locators = TV_NEW_ARRAY(finder.arena, TvIndexSources, entry->ops.count);
    for (size_t i = 0; i < entry->ops.count; i++)
        if (tv_op_is_access(entry->ops.items[i]))
            locators[i] = of_address(&finder, entry->ops.items[i]) & contents;
    return locators;
}

TvClues tv_find_clues(TvArena *arena, const TvProblem *problem, const char *const *texts) {
    ClueFinder finder = {arena,
                         problem,
                         texts,
                         tv_guess_roots(arena, problem->entry),
                         .sources = TV_NEW_ARRAY(arena, TvIndexSources, problem->entry->value_count),
                         .is_divided = TV_NEW_ARRAY(arena, bool, problem->entry->value_count)};
    finder.clues.locators = find_locators(finder);
    find_sources(&finder);
    TV_EACH (op, problem->entry->ops) {
        if (tv_op_is_access(*op))
            read_access(&finder, *op);
        else if ((*op)->code == TV_OP_FOR)
            read_for(&finder, *op);
        else
            for (size_t index = 0; (*op)->operands.count == 2 && index < 2; index++)
                read_operation(&finder, *op, index, 1 - index);
    }
    TV_EACH (op, problem->entry->ops)
        for (size_t side = 0;
             (*op)->code == TV_OP_CMPI && (*op)->attributes.comparison > TV_NOT_EQUAL && side < 2; side++) {
            read_guard(&finder, *op, side);
            read_counted_tables(&finder, op, side);
        }
    TV_EACH (op, problem->entry->ops)
        for (TvIndexSources rest = tv_op_is_access(*op) ? of_address(&finder, *op) & contents : 0; rest;
             rest &= rest - 1)
            read_column(&finder, *op, rest & (~rest + 1));
    TV_EACH (op, problem->entry->ops)
        read_one_hot(&finder, *op);
    return finder.clues;
}
