/* What the program says of itself, drawn from the table of commands. */
#ifndef TV_CLI_MANUAL_H
#define TV_CLI_MANUAL_H

#include "cli/command.h"

const char *tv_program_help(TvArena *arena);
const char *tv_command_help(TvArena *arena, const TvCommand *command);
const char *tv_bash_completion(TvArena *arena);
const char *tv_zsh_completion(TvArena *arena);
const char *tv_fish_completion(TvArena *arena);

#endif
