#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

bool tv_fail(TvError *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    return false;
}

void tv_abort(const char *file, int line, const char *condition) {
    (void)fprintf(stderr, "tileverify: internal error at %s:%d: %s\n", file, line, condition);
    abort();
}
