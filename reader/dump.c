#include "reader/dump.h"

#include <string.h>

#include "reader/bytecode/decoder.h"
#include "reader/encoding.h"
#include "reader/foreign.h"
#include "reader/text/parser.h"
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

/* NULL for bytes that are no text. */
static char *decode(TvArena *arena, const void *bytes, size_t length) {
    TvText text = tv_decode_text(arena, bytes, length);
    if (!text.bytes || strlen(text.bytes) != text.length)
        return NULL;
    remove_terminal_codes(text.bytes);
    return text.bytes;
}

static void read_anything_but_bytecode(TvBuilder *builder, const void *bytes, size_t length) {
    const char *foreign = tv_name_foreign_bytes(bytes, length);
    char *text = foreign ? NULL : decode(builder->arena, bytes, length);
    if (text)
        foreign = tv_name_foreign_text(text);
    if (foreign)
        refuse_file(builder, foreign);
    else if (text)
        tv_read_text(builder, text);
    else
        tv_reject(builder, 0, "expected text, or the magic number of Tile IR bytecode");
}

const TvModule *tv_read_dump(TvArena *arena, const char *path, const void *bytes, size_t length,
                             TvError *error) {
    TvBuilder builder = tv_new_builder(arena, path, error);
    if (length > TV_MAX_DUMP_BYTES)
        refuse_file(&builder,
                    tv_format(arena, "over the limit of %d MiB for a dump", TV_MAX_DUMP_BYTES >> 20));
    else if (length >= sizeof TV_BYTECODE_MAGIC &&
             !memcmp(bytes, TV_BYTECODE_MAGIC, sizeof TV_BYTECODE_MAGIC))
        tv_read_bytecode(&builder, bytes, length);
    else
        read_anything_but_bytecode(&builder, bytes, length);
    tv_validate(&builder);
    return builder.failed ? NULL : builder.module;
}
