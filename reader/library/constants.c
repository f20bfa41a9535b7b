#include "reader/library/constants.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

/* Each gives what follows the argument, or NULL. */
static const char *take_string(TvArena *arena, const char *at, TvConstArgument *argument) {
    TvText text = {.arena = arena};
    for (at++; *at && *at != '"'; at++) {
        char letter = *at;
        if (letter == '\\' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2])) {
            letter = (char)strtol((const char[]){at[1], at[2], '\0'}, NULL, 16);
            at += 2;
        } else if (letter == '\\' && at[1] != '\\' && at[1] != '"') {
            return NULL;
        } else if (letter == '\\') {
            letter = *++at;
        }
        tv_append_bytes(&text, &letter, 1);
    }
    *argument = (TvConstArgument){TV_CONST_STRING, .string = tv_text_string(&text)};
    return *at ? at + 1 : NULL;
}

static const char *take_word(const char *at, TvConstArgument *argument) {
    const size_t length = strcspn(at, ", \t\r\n");
    for (TvScalar scalar = 0; scalar < TV_SCALAR_COUNT; scalar++)
        if (strlen(tv_scalar_name(scalar)) == length && !strncmp(at, tv_scalar_name(scalar), length)) {
            *argument = (TvConstArgument){TV_CONST_TYPE, .type = scalar};
            return at + length;
        }
    char *end = NULL;
    errno = 0;
    *argument = (TvConstArgument){TV_CONST_INTEGER, .integer = strtoll(at, &end, 10)};
    return length && end == at + length && !errno ? end : NULL;
}

bool tv_const_arguments(TvArena *arena, const TvOp *call, TvConstArguments *arguments) {
    for (const char *at = call->attributes.const_args; at && *(at += strspn(at, ", \t\r\n"));) {
        TvConstArgument argument;
        at = *at == '"' ? take_string(arena, at, &argument) : take_word(at, &argument);
        if (!at)
            return false;
        TV_PUSH(arena, *arguments, argument);
    }
    return true;
}
