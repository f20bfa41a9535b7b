/* The door to Z3. It sees linear integer arithmetic with uninterpreted functions, where a product or any
 * other atom is just a name; or else bit-vectors. Either way it knows less than is true, so "unsatisfiable"
 * holds. */
#ifndef TV_ENCODER_CHECK_SMT_H
#define TV_ENCODER_CHECK_SMT_H

#include "encoder/semantics/term.h"

#include <z3.h>

typedef enum { TV_UNSATISFIABLE, TV_SATISFIABLE, TV_UNDECIDED } TvAnswer;

/* One for each kernel, so that its answers do not depend on the kernels before it. */
struct TvSmt {
    TvArena *arena;
    Z3_context z3;      /* NULL until it is needed */
    TvMap translations; /* by address, since several logics may share this */
    TvMap refuted[2];   /* the conjunctions that Z3 found unsatisfiable: as integers, and as bit-vectors */
    int name_count;
    uint64_t steps;
    struct TvSolvers *solvers; /* the search's */
};

/* A solver together with all that it has been told. */
typedef struct {
    TvLogic *logic;
    Z3_solver solver;
    bool is_bits;
    TvTerms asserted;
    TvMap bits;
} TvQuery;

/* Z3 keeps every term of this kind of context until the context is deleted, so translations outlive a pop. */
Z3_context tv_start_z3(void);

/* The solver must be empty. The search brings its own, with its limits, so that no step is solved twice. */
TvQuery tv_open_query(TvLogic *logic, Z3_solver solver, bool is_bits);
void tv_query_assert(TvQuery *query, TvTerm formula);
TvAnswer tv_query_check(TvQuery *query, TvTerms assumptions);

Z3_ast tv_translate(TvQuery *query, TvTerm term);
bool tv_is_unsatisfiable(TvTerm formula, bool is_bits);

#endif
