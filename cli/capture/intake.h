/* Launches as they arrive: what to read of their memory, and keeping each different one. */
#ifndef TV_CLI_CAPTURE_INTAKE_H
#define TV_CLI_CAPTURE_INTAKE_H

#include "cli/capture/catch.h"

bool tv_open_intake(TvCatch *catch, bool runs_kernels, TvError *error);

/* These answer TV_ASK_READS and TV_TELL_LAUNCH. */
void tv_choose_reads(TvCatch *catch, TvCaughtKernel *kernel, const TvText *body, TvText *answer);
void tv_take_launch(TvCatch *catch, TvCaughtKernel *kernel, const TvText *body, TvText *answer);

/* And TV_TELL_PLACE, which has no answer. */
void tv_take_place(TvCatch *catch, TvCaughtKernel *kernel, const TvText *body);

/* Gives each kept launch its `raw`. */
void tv_close_intake(TvCatch *catch);

#endif
