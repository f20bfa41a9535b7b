/* A random kernel's text, while it is being written. */
#ifndef TV_TESTS_RANDOM_DRAFT_H
#define TV_TESTS_RANDOM_DRAFT_H

#include "base/text.h"
#include "tests/unit/random/dice.h"
#include "tests/unit/random/feature.h"

enum { TV_DRAFT_RANK = 3, TV_DRAFT_CARRIED = 3 };

/* A tile of integers, or with no bits a token. */
typedef struct {
    int bits, rank;
    int shape[TV_DRAFT_RANK];
} TvOperandType;

#define TV_INDEX ((TvOperandType){.bits = 32})
#define TV_TOKEN ((TvOperandType){.bits = 0})

typedef struct {
    const char *name;
    TvOperandType form;
} TvOperand;

typedef struct {
    TvOperand items[TV_DRAFT_CARRIED];
    size_t count;
} TvOperands;

typedef TV_LIST(const char *) TvClauses;

typedef struct {
    TvArena *arena;
    TvDice *dice;
    TvText text;
    int name_count, loop_depth;
    TV_LIST(TvOperand) scope; /* what a leaf of an expression may be */
    bool reads_indices;
    TvFeatures features;

    /* What the statements ask of the contract. */
    TvClauses requires;
    const char *aliasing; /* a line, or NULL to leave it to chance */
} TvKernelDraft;

static inline TvOperand tv_named(const char *name) {
    return (TvOperand){name, TV_INDEX};
}

#define TV_BLOCK tv_named("%id")
#define TV_MARGIN tv_named("%t")

static inline TvOperands tv_just(TvOperand operand) {
    return (TvOperands){{operand}, 1};
}

static inline void tv_mark_feature(TvKernelDraft *draft, TvFeature feature) {
    draft->features |= UINT64_C(1) << feature;
}

void tv_demand_clause(TvKernelDraft *draft, const char *clause);

static inline TvOperandType tv_with_bits(TvOperandType form, int bits) {
    form.bits = bits;
    return form;
}

int tv_lanes(TvOperandType form);
TvOperandType tv_random_form(TvKernelDraft *draft, int bits, int lanes);
const char *tv_form_text(TvKernelDraft *draft, TvOperandType form);
const char *tv_pointers_text(TvKernelDraft *draft, TvOperandType form);

/* The items with `separator` between them. */
const char *tv_join_numbers(TvKernelDraft *draft, const int *items, int count, const char *separator);

TvOperand tv_fresh(TvKernelDraft *draft, TvOperandType form);

/* Names the first of the next operation's two results. */
TvOperand tv_lead_result(TvKernelDraft *draft, TvOperandType form);

/* Writes "%name = ...". */
__attribute__((format(printf, 3, 4))) TvOperand tv_emit(TvKernelDraft *draft, TvOperandType form,
                                                        const char *format, ...);

/* `operation` is a mnemonic, and then whatever follows the operands: "divi signed". */
TvOperand tv_binary(TvKernelDraft *draft, const char *operation, TvOperand a, TvOperand b);
TvOperand tv_with_number(TvKernelDraft *draft, const char *operation, TvOperand a, int64_t b);
TvOperand tv_compare(TvKernelDraft *draft, const char *relation, const char *sign, TvOperand a, TvOperand b);
TvOperand tv_select(TvKernelDraft *draft, TvOperand condition, TvOperand then, TvOperand otherwise);
TvOperand tv_splat(TvKernelDraft *draft, TvOperandType form, int64_t value);
TvOperand tv_lane_numbers(TvKernelDraft *draft, TvOperandType form);
TvOperand tv_convert(TvKernelDraft *draft, const char *mnemonic, TvOperand value, TvOperandType form);

/* From any width, and from one lane or as many. */
TvOperand tv_fit(TvKernelDraft *draft, TvOperand value, TvOperandType form);

/* Pointers to integers as wide as `bits`, which for the parameter `base` is 32. */
TvOperand tv_point_at(TvKernelDraft *draft, const char *base, TvOperand offsets, int bits);

/* A region that is open. The values defined in it leave the scope when it is closed. */
typedef struct {
    size_t scope;
    TvOperands results, carried;
    TvOperand counter, next_counter; /* the latter only for a `loop` */
    const char *ending;              /* the last operation of a loop with no counter */
} TvOpenRegion;

/* `results` gives only the forms. The two others end a branch by yielding. */
TvOpenRegion tv_open_if(TvKernelDraft *draft, TvOperand condition, TvOperands results);
void tv_open_else(TvKernelDraft *draft, const TvOpenRegion *frame, TvOperands yielded);
TvOperands tv_close_if(TvKernelDraft *draft, const TvOpenRegion *frame, TvOperands yielded);

/* A `for`, or a `loop` that counts likewise. */
TvOpenRegion tv_open_loop(TvKernelDraft *draft, TvOperand lower, TvOperand upper, TvOperand step,
                          TvOperands initial);

/* A `loop` with no counter, whose body ends in "continue" or "break". */
TvOpenRegion tv_open_bare_loop(TvKernelDraft *draft, TvOperands initial, const char *ending);

void tv_leave_if(TvKernelDraft *draft, TvOperand condition, const char *terminator, TvOperands handed);
void tv_return_if(TvKernelDraft *draft, TvOperand condition);
void tv_leave_pass_if(TvKernelDraft *draft, const TvOpenRegion *frame, TvOperand condition,
                      TvOperands handed);
TvOperands tv_close_loop(TvKernelDraft *draft, const TvOpenRegion *frame, TvOperands handed);

#endif
