/* Standard output and standard error. */
#ifndef TV_CLI_CONSOLE_H
#define TV_CLI_CONSOLE_H

#include "cli/command.h"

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

/* On a terminal only. Any other output clears it. */
void tv_show_progress(size_t done, size_t total, const char *name);
void tv_clear_progress(void);

/* In a log, where progress is not shown: a line on standard error, at most every half minute. */
void tv_show_heartbeat(size_t judged, size_t failures);

#endif
