/* Reading and printing, for tests of the dump readers. Each fails the test if it cannot do as it says. */
#ifndef TV_TESTS_DUMPS_H
#define TV_TESTS_DUMPS_H

#include "base/text.h"
#include "model/ir.h"
#include "tests/unit/harness.h"

const TvModule *tv_dump_from_bytes(const void *bytes, size_t length);
const TvModule *tv_dump_from_text(const char *text);
const TvModule *tv_dump_from_file(const char *path);

/* The message with which they are refused. The dump's name is "a.tir". */
const char *tv_dump_refusal(const void *bytes, size_t length);
const char *tv_text_refusal(const char *text);

const char *tv_dump_printed(const TvModule *module, bool with_locations);
TvText tv_dump_written(const TvModule *module, bool with_locations);

/* An entry with this body, which starts on line 2. Its parameters: %p and %flags point to f32 and to i1, %n
 * is an i32, %x an f32 and %go an i1. */
const char *tv_entry_around(const char *body);

const TvOp *tv_first_op(const TvModule *module, TvOpcode code);

/* The same functions and globals, whatever the modules' names. */
void tv_assert_same_kernels(const TvModule *a, const TvModule *b, bool with_locations);

#endif
