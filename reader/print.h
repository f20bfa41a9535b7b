/* The IR as NVIDIA's text. */
#ifndef TV_READER_PRINT_H
#define TV_READER_PRINT_H

#include "model/error.h"
#include "model/ir.h"
#include "model/text.h"

/* The `producer` of a module printed from cuTile Rust's text, so that what that text lacks is not forgotten.
 */
#define TV_RUST_TEXT_PRODUCER "cuTile Rust text"

void tv_print_type(TvText *text, const TvType *type);
const char *tv_type_text(TvArena *arena, const TvType *type);

/* In quotes, with all but printable ASCII escaped. */
void tv_print_string(TvText *text, const char *string);

#endif
