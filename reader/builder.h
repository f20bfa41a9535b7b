/* What both readers build the IR with, so that text and bytecode of one kernel come out the same.
 *
 * The first fault is kept and the later ones are dropped. A reader therefore need not test each step: after a
 * fault every function still returns something harmless, and loops end because they watch `failed`. */
#ifndef TV_READER_BUILDER_H
#define TV_READER_BUILDER_H

#include "base/error.h"
#include "base/map.h"
#include "reader/form.h"
#include "reader/limits.h"

typedef struct {
    size_t offset, line_start;
    int line; /* from 0 */
} TvTextPlace;

typedef struct {
    TvArena *arena;
    TvError *error;
    TvModule *module;
    const char *text; /* NULL for bytecode */
    bool failed;
    bool gave_up; /* the fault is something newer than this reader, which costs only the function */

    TvFunction *function;
    TvRegion *region;
    int depth;
    size_t ops, values, operands, constant_elements, call_sites;
    TvMap types;

    /* Of the module being read. */
    size_t part;
    TvMap globals, functions;
    TV_LIST(TvOp *) global_uses;

    TvTextPlace last_place;
} TvBuilder;

TvBuilder tv_new_builder(TvArena *arena, const char *path, TvError *error);

#define TV_CUT_OFF " (is the dump cut off?)"

/* Bad input at a byte of the dump. Returns false. */
__attribute__((format(printf, 3, 4))) bool tv_reject(TvBuilder *builder, size_t offset, const char *format,
                                                     ...);

/* Input that may be right but that we cannot follow. tv_recover turns it into `unreadable`. */
__attribute__((format(printf, 3, 4))) void tv_give_up(TvBuilder *builder, size_t offset, const char *format,
                                                      ...);

/* Counts `more` against a limit of reader/limits.h. */
bool tv_spend(TvBuilder *builder, size_t offset, size_t *spent, size_t more, size_t limit, const char *what);

/* A type with room for its numbers. A rank is the count of `shape`. */
typedef struct {
    int64_t items[TV_MAX_RANK];
    int count;
} TvAxes;

typedef struct {
    TvType type;
    TvAxes shape, strides, dim_map;
    bool has_dim_map;
} TvTypeDraft;

static inline bool tv_is_power_of_two(int64_t number) {
    return number > 0 && !(number & (number - 1));
}

bool tv_is_permutation(const int64_t *numbers, int count);

/* Checks the type, and gives its one copy. */
const TvType *tv_intern_type(TvBuilder *builder, size_t offset, const TvTypeDraft *draft);
const TvType *tv_token_type(TvBuilder *builder);

/* Bit i says that number i is not zero. */
uint32_t tv_numbers_as_bits(const TvAxes *numbers);

/* Whether a constant may have this type, and `count` elements of its own. */
bool tv_spend_on_constant(TvBuilder *builder, size_t offset, const TvType *type, size_t count);

/* A type's elements from their bytes, as bytecode and hexadecimal text have them. */
TvConstant tv_unpack_constant(TvBuilder *builder, size_t offset, const TvType *type, const uint8_t *bytes,
                              size_t length);

/* Keeps a single element where all are the same. */
TvConstant tv_shorten_constant(TvConstant constant);

/* The bits that an element has in a dump, and the conversion from those: a tf32 has 19 there. */
int tv_dump_bits(TvScalar scalar);
uint64_t tv_from_dump_bits(TvScalar scalar, uint64_t bits);
uint64_t tv_to_dump_bits(TvScalar scalar, uint64_t bits);

/* Into the order in which MLIR keeps them. */
TvHints tv_sort_hints(TvHints hints);

/* `callee`, with `caller` at the end of its chain of call sites. */
TvLocation tv_inlined_location(TvBuilder *builder, size_t offset, TvLocation callee, TvLocation caller);

/* Opens the body, as the current region. */
TvFunction *tv_begin_function(TvBuilder *builder, size_t offset);
void tv_recover(TvBuilder *builder, size_t offset);
bool tv_has_lost_body(const TvFunction *function);
void tv_end_function(TvBuilder *builder, size_t offset);
void tv_add_global(TvBuilder *builder, size_t offset, TvGlobal global);
void tv_end_module(TvBuilder *builder);

/* Adds to the current region, with every attribute at its default. */
TvOp *tv_begin_op(TvBuilder *builder, size_t offset, TvOpcode code);
void tv_add_operand(TvBuilder *builder, TvOp *op, const TvValue *value);
const TvValue *tv_add_result(TvBuilder *builder, TvOp *op, const TvType *type);

/* The IR keeps no length for a permutation or for same_elements, so the validator cannot check it. */
void tv_expect_one_per_axis(TvBuilder *builder, const TvOp *op, int count, const TvType *result);

/* `given` has a bit for each of the form's attributes that the dump stated. */
void tv_end_op(TvBuilder *builder, TvOp *op, const TvGroups *groups, unsigned given);

/* Returns the region to go back to. Ending a region adds the terminator that the dump left implicit. */
TvRegion *tv_begin_region(TvBuilder *builder, TvOp *owner);
const TvValue *tv_add_argument(TvBuilder *builder, size_t offset, const TvType *type);
void tv_end_region(TvBuilder *builder, size_t offset, TvRegion *outer);

bool tv_is_terminator(TvOpcode code);

#endif
