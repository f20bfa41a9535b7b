#include "cli/capture/code.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"
#include "reader/dump.h"
#include "reader/print.h"

/* Past a string, or else past one character. */
static const char *skip_token(const char *at) {
    if (*at++ != '"')
        return at;
    while (*at && *at != '"')
        at += at[0] == '\\' && at[1] ? 2 : 1;
    return at + (*at != '\0');
}

static const char *skip_parentheses(const char *at) {
    for (int depth = 0; *at; at = skip_token(at)) {
        depth += (*at == '(') - (*at == ')');
        if (depth == 0)
            return at + 1;
    }
    return at;
}

/* What Triton orders rests on attributes that the printed Tile IR does not show, so the text itself counts.
 */
static void append_without_locations(TvText *code, const char *text) {
    for (const char *at = text; *at;) {
        const bool starts_line = at == text || at[-1] == '\n';
        if (starts_line && strncmp(at, "#loc", 4) == 0) {
            at += strcspn(at, "\n");
        } else if (strncmp(at, " loc(", 5) == 0) {
            at = skip_parentheses(at + 4);
        } else if (starts_line && isspace((unsigned char)*at)) {
            at += strspn(at, " \t\r\n\v\f");
        } else {
            const char *next = skip_token(at);
            tv_append_bytes(code, at, (size_t)(next - at));
            at = next;
        }
    }
}

/* The one hint that a verdict reads; see encoder/hardware/tma.c. */
static void append_tma_bans(TvText *code, const TvFunction *function) {
    TV_EACH (op, function->ops) {
        bool is_banned = false;
        TV_EACH (hint, (*op)->attributes.hints)
            is_banned |= hint->name && strcmp(hint->name, "allow_tma") == 0 && !hint->value;
        if (is_banned)
            tv_appendf(code, "no TMA at %zu of %s\n", (size_t)(*op)->index, function->name);
    }
}

const char *tv_code_of(TvArena *arena, const TvFile *dump, TvError *error) {
    const TvModule *module = tv_read_dump(arena, dump->path, dump->bytes, dump->length, error);
    if (!module)
        return NULL;
    TvText code = {.arena = arena};
    TV_EACH (function, module->functions) {
        append_tma_bans(&code, *function);
        if ((*function)->triton)
            append_without_locations(&code, module->ttir);
        ((TvFunction *)*function)->hints.count = 0; /* nobody else has this copy */
        TV_EACH (op, (*function)->ops)
            ((TvOp *)*op)->attributes.hints.count = 0;
    }
    const char *printed = tv_print_module(arena, module, false, error);
    if (!printed)
        return NULL;
    tv_append(&code, printed);
    return tv_text_string(&code);
}
