/* The IR as bytecode 13.5, which NVIDIA's assembler takes. */
#ifndef TV_READER_WRITE_H
#define TV_READER_WRITE_H

#include "base/error.h"
#include "base/text.h"
#include "model/ir.h"

/* Writes every entry, or `only` one of them, with the globals of its module, into an empty `bytecode`. Fails
 * for what one file of that version cannot hold. */
bool tv_write_bytecode(TvText *bytecode, const TvModule *module, const TvFunction *only, bool with_locations,
                       TvError *error);

#endif
