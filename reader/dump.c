#include "reader/dump.h"

#include <string.h>

#include "reader/binary.h"
#include "reader/bytecode/decoder.h"
#include "reader/demangle.h"
#include "reader/encoding.h"
#include "reader/foreign.h"
#include "reader/text/parser.h"
#include "reader/triton/triton.h"
#include "reader/validate/validate.h"

static void refuse_file(TvBuilder *builder, const char *what) {
    builder->failed = true;
    tv_fail(builder->error, "%s: this is %s", builder->module->path, what);
}

/* Drops a terminal's colour codes and the byte-order marks of joined files. A lone CR ends a line, as after a
 * progress bar. */
static void remove_terminal_codes(char *text) {
    char *to = text + strcspn(text, "\x1B\r\xEF");
    for (const char *from = to; *from;)
        if (from[0] == '\x1B' && from[1] == '[') {
            from += 2 + strspn(from + 2, "0123456789;:?");
            from += *from && *from != '\n';
        } else if (!strncmp(from, "\x1B(B", 3) || !strncmp(from, "\xEF\xBB\xBF", 3)) {
            from += 3;
        } else {
            *to++ = (char)(*from == '\r' ? '\n' : *from);
            from++;
        }
    *to = '\0';
}

static void read_as_text(TvBuilder *builder, const void *bytes, size_t length) {
    TvText decoded = tv_decode_text(builder->arena, bytes, length);
    size_t clean = strlen(tv_text_string(&decoded));
    if (clean != decoded.length) {
        tv_reject(builder, clean,
                  "expected text, or bytecode with its magic number, but found a NUL; " TV_NUL_ADVICE);
        return;
    }
    char *text = decoded.bytes ? decoded.bytes : tv_copy_text(builder->arena, "", 0);
    remove_terminal_codes(text);
    const char *foreign = tv_name_foreign_text(text);
    if (foreign)
        refuse_file(builder, foreign);
    else if (tv_is_ttir(text))
        tv_read_ttir(builder, builder->module->ttir = text);
    else
        tv_read_text(builder, text);
}

bool tv_is_bytecode(const void *bytes, size_t length) {
    return length >= sizeof TV_BYTECODE_MAGIC && !memcmp(bytes, TV_BYTECODE_MAGIC, sizeof TV_BYTECODE_MAGIC);
}

/* It gets a verdict, which is `unknown`, so that the library cannot pass without it. */
static void add_assembled_kernel(TvBuilder *builder, const char *name) {
    TvFunction *function = tv_begin_function(builder, 0);
    function->name = name;
    function->is_entry = true;
    builder->gave_up = true;
    tv_fail(builder->error, "for some architecture the file has this kernel's machine code, but not its Tile "
                            "IR; " TV_KEEP_TILE_IR);
    tv_recover(builder, 0);
    tv_end_function(builder, 0);
}

static void read_modules(TvBuilder *builder, const TvBinary *binary) {
    const char *path = builder->module->path;
    for (size_t i = 0; i < binary->modules.count && !builder->failed; i++) {
        const TvEmbeddedModule *module = &binary->modules.items[i];
        builder->module->path = module->origin;
        if (tv_is_bytecode(module->bytes, module->length))
            tv_read_bytecode(builder, module->bytes, module->length);
        else
            tv_reject(builder, 0, "expected the magic number of Tile IR bytecode");
    }
    builder->module->path = path;
    for (size_t i = 0; i < binary->assembled.count && !builder->failed; i++)
        add_assembled_kernel(builder, binary->assembled.items[i]);
}

static void read_binary(TvBuilder *builder, const void *bytes, size_t length) {
    TvBinary binary;
    if (!tv_open_binary(builder->arena, builder->module->path, bytes, length, &binary, builder->error))
        builder->failed = true;
    else if (binary.modules.count == 0)
        refuse_file(builder, "a binary with no Tile IR in it; " TV_KEEP_TILE_IR);
    else
        read_modules(builder, &binary);
}

const TvModule *tv_read_dump(TvArena *arena, const char *path, const void *bytes, size_t length,
                             TvError *error) {
    TvBuilder builder = tv_new_builder(arena, path, error);
    const char *foreign = length > TV_MAX_DUMP_BYTES ? tv_format(arena, "over the limit of %d MiB for a dump",
                                                                 TV_MAX_DUMP_BYTES >> 20)
                                                     : tv_name_foreign_bytes(bytes, length);
    if (tv_is_binary(bytes, length))
        read_binary(&builder, bytes, length);
    else if (foreign)
        refuse_file(&builder, foreign);
    else if (tv_is_bytecode(bytes, length))
        tv_read_bytecode(&builder, bytes, length);
    else
        read_as_text(&builder, bytes, length);
    tv_validate(&builder);
    if (builder.failed)
        return NULL;
    tv_mark_overloads(arena, builder.module);
    return builder.module;
}
