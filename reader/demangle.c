#include "reader/demangle.h"

#include <setjmp.h>
#include <string.h>

#define HAVE_DECL_BASENAME 1 /* or libiberty declares it again */
#include <libiberty/demangle.h>

#include "base/map.h"
#include "base/text.h"

/* A mangled name refers back to its own parts, so a short one can stand for gigabytes. */
enum { LONGEST_NAME = 4096 };

typedef struct {
    TvText *text;
    jmp_buf too_long;
} Output;

/* The demangler keeps all on the stack, so it may be left at any time. */
static void collect(const char *part, size_t length, void *context) {
    Output *output = context;
    if (output->text->length + length > LONGEST_NAME)
        longjmp(output->too_long, 1);
    tv_append_bytes(output->text, part, length);
}

static bool demangle(TvText *text, const char *name, int options) {
    Output output = {.text = text};
    if (setjmp(output.too_long))
        return false;
    return cplus_demangle_v3_callback(name, options, collect, &output) && text->length > 0;
}

const char *tv_demangle(TvArena *arena, const char *name, TvNameDetail detail) {
    TvText text = {.arena = arena};
    if (strncmp(name, "_Z", 2) != 0 || strspn(name + 2, "123456789LNSZ") == 0)
        return NULL;
    if (!demangle(&text, name, detail == TV_NAME_SIGNATURE ? DMGL_PARAMS | DMGL_RET_DROP : DMGL_NO_OPTS))
        return name;
    return detail == TV_NAME_TEMPLATE ? tv_copy_text(arena, text.bytes, strcspn(text.bytes, "<"))
                                      : text.bytes;
}

void tv_mark_overloads(TvArena *arena, TvModule *module) {
    TvMap first_named = {.arena = arena};
    TV_EACH (each, module->functions) {
        TvFunction *function = (TvFunction *)*each;
        const char *demangled = tv_demangle(arena, function->name, TV_NAME_INSTANCE),
                   *name = demangled ? demangled : function->name;
        void **place = tv_map_place(&first_named, name, strlen(name));
        TvFunction *first = *place = *place ? *place : function;
        if (strcmp(first->name, function->name) != 0)
            first->is_overloaded = function->is_overloaded = true;
        function->is_overloaded = first->is_overloaded;
    }
}
