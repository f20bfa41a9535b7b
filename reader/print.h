/* The IR as NVIDIA's text. */
#ifndef TV_READER_PRINT_H
#define TV_READER_PRINT_H

#include "base/error.h"
#include "base/text.h"
#include "model/ir.h"

/* The `producer` of a module printed from cuTile Rust's text, so that what that text lacks is not forgotten.
 */
#define TV_RUST_TEXT_PRODUCER "cuTile Rust text"

/* Text that reads back as the same IR. NULL where a function's body could not be read. */
const char *tv_print_module(TvArena *arena, const TvModule *module, bool with_locations, TvError *error);

/* One line, as in the module's text, but without regions, location or line end. */
void tv_print_op(TvText *text, const TvOp *op);

void tv_print_type(TvText *text, const TvType *type);
const char *tv_type_text(TvArena *arena, const TvType *type);

/* In quotes, with all but printable ASCII escaped. */
void tv_print_string(TvText *text, const char *string);

#endif
