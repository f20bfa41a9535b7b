/* What the printer's files share. */
#ifndef TV_READER_WRITE_PRINTER_H
#define TV_READER_WRITE_PRINTER_H

#include "reader/form.h"
#include "reader/print.h"

void tv_print_numbers(TvText *text, const int64_t *numbers, int count, const char *separator);

/* As NVIDIA's text spells it. */
const char *tv_scalar_text(TvScalar scalar);

#endif
