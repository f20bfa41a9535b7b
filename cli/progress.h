/* Signs of life on standard error: one line that a terminal redraws, or now and then a line in a log. */
#ifndef TV_CLI_PROGRESS_H
#define TV_CLI_PROGRESS_H

#include <stddef.h>

/* `name` is the path or the function in hand. Any other output clears the line. */
void tv_show_progress(size_t done, size_t total, const char *name);
void tv_clear_progress(void);

/* For whoever waits, to call every second or more often: keeps the clock on that line going. */
void tv_tick_progress(void);

/* From now on a log gets a line every half minute, with this count of kernels that fail. */
void tv_log_progress(size_t failures);

#endif
