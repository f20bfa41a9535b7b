/* Standard output and standard error. */
#ifndef TV_CLI_CONSOLE_H
#define TV_CLI_CONSOLE_H

#include "cli/command.h"
#include "cli/progress.h"

/* Says "tileverify: ..." on standard error, and returns the exit status for an error. */
__attribute__((format(printf, 1, 2))) int tv_complain(const char *format, ...);

/* To standard output, at once. A failure is remembered, and tv_final_status reports it. */
void tv_show(const char *text);
void tv_show_bytes(const void *bytes, size_t length);
bool tv_output_is_lost(void);
int tv_final_status(int status);

bool tv_wants_colour(const TvArguments *arguments);

/* Whether what goes to both streams would be seen twice. */
bool tv_streams_are_joined(void);

bool tv_is_capable_terminal(int descriptor);

#endif
