#include "cli/commands.h"

const TvCommand *const tv_commands[] = {
    &tv_check_command,
    &tv_replay_command,
    &tv_manual_command,
    NULL,
};
