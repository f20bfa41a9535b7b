/* What the printer and the bytecode writer both ask of the IR. */
#ifndef TV_READER_WRITE_STATED_H
#define TV_READER_WRITE_STATED_H

#include "base/error.h"
#include "reader/form.h"

/* Whether an attribute is there, with other than its default. */
bool tv_is_stated(const TvOp *op, const TvField *field);

/* The end of the run of hints, from `first` on, that are for one architecture. */
size_t tv_end_of_architecture(const TvHints *hints, size_t first);

#endif
