/* What the printer's files share. */
#ifndef TV_READER_WRITE_PRINTER_H
#define TV_READER_WRITE_PRINTER_H

#include "reader/print.h"
#include "reader/write/stated.h"

void tv_print_numbers(TvText *text, const int64_t *numbers, int count, const char *separator);

/* As NVIDIA's text spells it. */
const char *tv_scalar_text(TvScalar scalar);

/* Bare where it can be, and without the `@`. */
void tv_print_symbol(TvText *text, const char *name);
void tv_print_float(TvText *text, TvScalar scalar, uint64_t bits);
void tv_print_constant(TvText *text, const TvType *type, TvConstant constant);
void tv_print_hints(TvText *text, const TvHints *hints);
void tv_print_attribute(TvText *text, const TvOp *op, const TvAttribute *attribute);
void tv_print_types_of(TvText *text, TvValues values);
void tv_print_arguments(TvText *text, const TvRegion *region);

#endif
