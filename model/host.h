/* The calls of the user's wrappers that a traced contract stands for. */
#ifndef TV_MODEL_HOST_H
#define TV_MODEL_HOST_H

#include "model/problem.h"

/* Text, and then a number of the launch or the elements of one of its arrays. */
typedef struct {
    const char *text;
    const TvExpr *number; /* or NULL */
    bool lists_elements;
    size_t param;
} TvTemplatePart;

typedef TV_LIST(TvTemplatePart) TvTemplate;

/* A check that the wrapper does not make. */
typedef struct {
    const char
        *array; /* whose findings it may explain; "" for a grid that the driver refuses, "*" for all others */
    const TvExpr *condition;
    const char *text; /* the same, of the wrapper's arguments */
} TvHostCheck;

/* It makes each launch that meets the contract and these conditions. */
typedef struct {
    TV_LIST(const TvExpr *) conditions;
    bool is_aliased; /* some of its arrays share storage */
    bool is_of_inexact_case;
    TvTemplate summary, test; /* the test may be empty */
    TV_LIST(TvHostCheck) unchecked;
} TvHostCall;

/* A call that leaves a result unwritten, or uses a tensor's gaps, by the fault of a line of the wrapper. */
struct TvHostHole {
    const char *array, *file;
    int line;
    const char *text, *fix;
    const char *call, *test; /* the test may be NULL */
    TvViolationKind kind;
};

/* A check of the wrapper that gave up, where no other can stand in for it. */
typedef struct {
    unsigned checks; /* its group; 0 for races, which are always checked */
    const char *text, *advice;
} TvHostDoubt;

/* One alternative of the contract's disjunction, with what holds only there. */
typedef struct {
    const TvExpr *condition;
    bool is_inexact; /* it lacks a condition of the wrapper's, which could not be put in the kernel's terms */
    TV_LIST(size_t) outputs;
    TV_LIST(size_t) unrehearsed; /* they start empty, and what is read of them later is not known */
    TV_LIST(size_t) separate;    /* in twos: parameters that alias in some other case, but not in this one */
} TvHostCase;

struct TvHost {
    TV_LIST(TvHostCase) cases;
    TV_LIST(TvHostCall) calls;
    TV_LIST(TvHostHole) holes;
    TV_LIST(TvHostDoubt) doubts;
    TV_LIST(const char *) uncovered; /* inputs of the wrappers that no contract speaks of */
    bool *is_computed; /* by parameter: the wrapper makes its contents, so the caller can promise nothing */
    bool *is_filled;   /* by parameter: an earlier launch decides its contents; NULL if of none */
};

#endif
