#include "cli/console.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "report/escape.h"

static int output_errno;

int tv_complain(const char *format, ...) {
    TvArena *scratch = tv_arena_new();
    va_list arguments;
    va_start(arguments, format);
    const char *message = tv_escape(scratch, TV_FOR_TERMINAL, tv_vformat(scratch, format, arguments));
    va_end(arguments);
    tv_clear_progress();
    (void)fprintf(stderr, "tileverify: %s\n", message);
    tv_arena_free(scratch);
    return TV_STATUS_ERROR;
}

void tv_show_bytes(const void *bytes, size_t length) {
    tv_clear_progress();
    if (!output_errno && !tv_write_all(STDOUT_FILENO, bytes, length))
        output_errno = errno;
}

void tv_show(const char *text) {
    tv_show_bytes(text, strlen(text));
}

bool tv_output_is_lost(void) {
    return output_errno != 0;
}

int tv_final_status(int status) {
    if (!output_errno && (fflush(stdout) != 0 || ferror(stdout)))
        output_errno = errno;
    if (!output_errno)
        return status;
    tv_complain("cannot write to standard output: %s", strerror(output_errno));
    return status == TV_STATUS_RACE ? status : TV_STATUS_ERROR;
}

bool tv_is_capable_terminal(int descriptor) {
    const char *terminal = getenv("TERM");
    return isatty(descriptor) && !(terminal && strcmp(terminal, "dumb") == 0);
}

bool tv_wants_colour(const TvArguments *arguments) {
    if (tv_flag(arguments, "color") && !tv_option_is(arguments, "color", "auto"))
        return tv_option_is(arguments, "color", "always");
    const char *refusal = getenv("NO_COLOR");
    return tv_is_capable_terminal(STDOUT_FILENO) && !(refusal && *refusal);
}

bool tv_streams_are_joined(void) {
    struct stat output, errors;
    return fstat(STDOUT_FILENO, &output) == 0 && fstat(STDERR_FILENO, &errors) == 0 &&
           output.st_dev == errors.st_dev && output.st_ino == errors.st_ino;
}
