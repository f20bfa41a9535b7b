/* A random kernel's text, while it is being written. */
#ifndef TV_TESTS_RANDOM_DRAFT_H
#define TV_TESTS_RANDOM_DRAFT_H

#include "model/text.h"
#include "tests/unit/random/dice.h"
#include "tests/unit/random/feature.h"

enum { TV_DRAFT_RANK = 3, TV_DRAFT_CARRIED = 3 };

/* A tile of integers, or with no bits a token. */
typedef struct {
    int bits, rank;
    int shape[TV_DRAFT_RANK];
} TvForm;

#define TV_INDEX ((TvForm){.bits = 32})
#define TV_TOKEN ((TvForm){.bits = 0})

typedef struct {
    const char *name;
    TvForm form;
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
} TvDraft;

static inline TvOperand tv_named(const char *name) {
    return (TvOperand){name, TV_INDEX};
}

#define TV_BLOCK tv_named("%id")
#define TV_MARGIN tv_named("%t")

static inline TvOperands tv_just(TvOperand operand) {
    return (TvOperands){{operand}, 1};
}

static inline void tv_mark_feature(TvDraft *draft, TvFeature feature) {
    draft->features |= UINT64_C(1) << feature;
}

void tv_demand_clause(TvDraft *draft, const char *clause);

static inline TvForm tv_with_bits(TvForm form, int bits) {
    form.bits = bits;
    return form;
}

int tv_lanes(TvForm form);
TvForm tv_random_form(TvDraft *draft, int bits, int lanes);
const char *tv_form_text(TvDraft *draft, TvForm form);
const char *tv_pointers_text(TvDraft *draft, TvForm form);

/* The items with `separator` between them. */
const char *tv_join_numbers(TvDraft *draft, const int *items, int count, const char *separator);

TvOperand tv_fresh(TvDraft *draft, TvForm form);

/* Names the first of the next operation's two results. */
TvOperand tv_lead_result(TvDraft *draft, TvForm form);

/* Writes "%name = ...". */
__attribute__((format(printf, 3, 4))) TvOperand tv_emit(TvDraft *draft, TvForm form, const char *format, ...);

/* `operation` is a mnemonic, and then whatever follows the operands: "divi signed". */
TvOperand tv_binary(TvDraft *draft, const char *operation, TvOperand a, TvOperand b);
TvOperand tv_with_number(TvDraft *draft, const char *operation, TvOperand a, int64_t b);
TvOperand tv_compare(TvDraft *draft, const char *relation, const char *sign, TvOperand a, TvOperand b);
TvOperand tv_select(TvDraft *draft, TvOperand condition, TvOperand then, TvOperand otherwise);
TvOperand tv_splat(TvDraft *draft, TvForm form, int64_t value);
TvOperand tv_lane_numbers(TvDraft *draft, TvForm form);
TvOperand tv_convert(TvDraft *draft, const char *mnemonic, TvOperand value, TvForm form);

/* From any width, and from one lane or as many. */
TvOperand tv_fit(TvDraft *draft, TvOperand value, TvForm form);

/* Pointers to integers as wide as `bits`, which for the parameter `base` is 32. */
TvOperand tv_point_at(TvDraft *draft, const char *base, TvOperand offsets, int bits);

/* A region that is open. The values defined in it leave the scope when it is closed. */
typedef struct {
    size_t scope;
    TvOperands results, carried;
    TvOperand counter, next_counter; /* the latter only for a `loop` */
    const char *ending;              /* the last operation of a loop with no counter */
} TvFrame;

/* `results` gives only the forms. The two others end a branch by yielding. */
TvFrame tv_open_if(TvDraft *draft, TvOperand condition, TvOperands results);
void tv_open_else(TvDraft *draft, const TvFrame *frame, TvOperands yielded);
TvOperands tv_close_if(TvDraft *draft, const TvFrame *frame, TvOperands yielded);

/* A `for`, or a `loop` that counts likewise. */
TvFrame tv_open_loop(TvDraft *draft, TvOperand lower, TvOperand upper, TvOperand step, TvOperands initial);

/* A `loop` with no counter, whose body ends in "continue" or "break". */
TvFrame tv_open_bare_loop(TvDraft *draft, TvOperands initial, const char *ending);

void tv_leave_if(TvDraft *draft, TvOperand condition, const char *terminator, TvOperands handed);
void tv_return_if(TvDraft *draft, TvOperand condition);
void tv_leave_pass_if(TvDraft *draft, const TvFrame *frame, TvOperand condition, TvOperands handed);
TvOperands tv_close_loop(TvDraft *draft, const TvFrame *frame, TvOperands handed);

#endif
