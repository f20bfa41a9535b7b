/* TTIR's operations into Tile IR's, and what the files that translate them share. After a fault every
 * function still returns something harmless. The validator checks the types of what was made. */
#ifndef TV_READER_TRITON_TRANSLATOR_H
#define TV_READER_TRITON_TRANSLATOR_H

#include "reader/triton/kernel.h"
#include "reader/triton/syntax.h"

/* One inlined call. A TTIR value is one of ours, or a descriptor's: base, padding, sizes, strides. */
typedef struct {
    TvMap values; /* a name to a list of TvValues, one for each result */
    TV_LIST(void **) in_scope;
    TvLocation call_site;
} TvCallFrame;

typedef struct {
    TvParser *parser;
    TvBuilder *builder;
    TvArena *arena;
    TvMap functions; /* of the module, by name */
    TvTritonSource *source;
    TvCallFrame frame;
    TvTtirOp *op; /* the one in hand */
    TvLocation location;
    int folds, calls; /* reductions and scans around it, and calls */
    size_t steps, distance, last_offset;
} TvTranslator;

/* emit.c: the parts of the operation in hand. Asking for an attribute marks it as understood. */
void tv_ttir_expected(TvTranslator *t, const char *what);
void tv_ttir_give_up(TvTranslator *t, const char *why);
bool tv_ttir_has_operands(TvTranslator *t, size_t least, size_t most);
TvValues tv_ttir_parts(TvTranslator *t, size_t position);
TvValues tv_ttir_operands(TvTranslator *t, size_t first, size_t end); /* the parts of them all */
const TvValue *tv_ttir_operand(TvTranslator *t, size_t position);
const TvType *tv_ttir_type(TvTranslator *t, size_t position);
const TvType *tv_ttir_result_type(TvTranslator *t); /* the last that is written */
bool tv_ttir_has(TvTranslator *t, const char *key);
bool tv_ttir_value(TvTranslator *t, const char *key, TvScanner *value);
bool tv_ttir_value_is(TvTranslator *t, const char *key, const char *word);
int tv_ttir_word(TvTranslator *t, TvEnumWords words); /* the first bare word that is one of these */
int tv_ttir_axis(TvTranslator *t, int rank);

/* emit.c: names. */
TvTypes tv_ttir_part_types(TvTranslator *t, TvTtirTypes types);
void tv_ttir_define(TvTranslator *t, TvTtirNames names, TvTtirTypes types, TvValues parts);
void tv_ttir_leave_scope(TvTranslator *t, size_t in_scope);

/* emit.c: Tile IR. Operands that are NULL are left out. */
#define TV_VALUES(...)                                                                                       \
    ((TvValues){(const TvValue *[]){__VA_ARGS__}, TV_COUNT_OF(((const TvValue *[]){__VA_ARGS__})), 0})

const TvType *tv_tile_of(TvTranslator *t, const TvType *element, TvAxes shape);
const TvType *tv_tile_like(TvTranslator *t, TvScalar scalar, const TvType *shape);
const TvType *tv_scalar_tile(TvTranslator *t, TvScalar scalar);
TvAxes tv_shape_of(const TvType *type);
TvOp *tv_emit_op(TvTranslator *t, TvOpcode code, TvValues operands);
const TvValue *tv_emit_value(TvTranslator *t, TvOpcode code, const TvType *type, TvValues operands);
TvAttributes *tv_attributes_of(const TvValue *result);
void tv_mark(TvTranslator *t, const TvOp *op, unsigned mark);
const TvValue *tv_emit_bits(TvTranslator *t, const TvType *type, uint64_t bits);
const TvValue *tv_emit_reshape(TvTranslator *t, const TvValue *value, TvAxes shape);
const TvValue *tv_emit_broadcast(TvTranslator *t, const TvValue *value, TvAxes shape);
const TvValue *tv_emit_along(TvTranslator *t, const TvValue *vector, int axis, TvAxes shape);
const TvValue *tv_emit_iota(TvTranslator *t, TvScalar scalar, int64_t count);
const TvValue *tv_emit_comparison(TvTranslator *t, TvComparison how, const TvValue *a, const TvValue *b);
const TvValue *tv_emit_multiple(TvTranslator *t, const TvValue *value, int64_t divisor);
const TvValue *tv_emit_opaque(TvTranslator *t, const char *name, const TvType *type);

/* Each translates the operation in hand and adds its results' parts, or returns false if it is not theirs. */
bool tv_translate_arithmetic(TvTranslator *t, TvValues *results);
bool tv_translate_shape(TvTranslator *t, TvValues *results);
bool tv_translate_memory(TvTranslator *t, TvValues *results);
bool tv_translate_control(TvTranslator *t, TvValues *results);

typedef struct {
    const char *name;
    void (*translate)(TvTranslator *t, TvValues *results);
} TvTtirRule;

bool tv_apply_rule(TvTranslator *t, const TvTtirRule *rules, size_t count, TvValues *results);

/* translate.c. All of a block but its terminator, which is returned and is then in hand; NULL if the block
 * has none, or after a fault. */
TvTtirOp *tv_translate_block(TvTranslator *t, const TvTtirBlock *block);

/* branches.c: a function's blocks, into the current region. Gives what a callee returns. */
TvValues tv_translate_body(TvTranslator *t, const TvTtirFunction *function, TvValues arguments,
                           bool is_entry);

#endif
