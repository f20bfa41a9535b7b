/* Copying a kernel's operations and clauses into another kernel. */
#ifndef TV_READER_COPY_H
#define TV_READER_COPY_H

#include "model/expression.h"
#include "reader/builder.h"

/* Opens the body of a function that is like this one, but for having no values or operations yet. */
TvFunction *tv_begin_function_like(TvBuilder *builder, const TvFunction *function);

/* Adds the operation without its regions, results and lane orders. `copies` has its operands', by value. */
TvOp *tv_begin_op_like(TvBuilder *builder, const TvOp *op, const TvValue *const *copies);

/* Parameter i becomes `params[i]`, and the grid's sizes the scalar parameters from `grid` on. */
const TvExpr *tv_copy_expression(TvArena *arena, const TvExpr *expr, const size_t *params, size_t grid);

#endif
