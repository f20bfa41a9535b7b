/* The table of commands. A new command is a TvCommand of its own file, named here and in commands.c. */
#ifndef TV_CLI_COMMANDS_H
#define TV_CLI_COMMANDS_H

#include "cli/command.h"

extern const TvCommand tv_check_command;
extern const TvCommand tv_print_command;
extern const TvCommand tv_infer_command;
extern const TvCommand tv_replay_command;
extern const TvCommand tv_recheck_command;
extern const TvCommand tv_confirm_command;
extern const TvCommand tv_run_command;
extern const TvCommand tv_pipeline_command;
extern const TvCommand tv_capture_command;
extern const TvCommand tv_seal_command;
extern const TvCommand tv_guard_command;
extern const TvCommand tv_manual_command;

/* NULL ends it. The first is the default. */
extern const TvCommand *const tv_commands[];

#endif
