#include "cli/commands.h"

/* clang-format off */
const TvCommand *const tv_commands[] = {
    &tv_check_command,
    &tv_print_command,
    &tv_infer_command,
    &tv_replay_command,
    &tv_recheck_command,
    &tv_confirm_command,
    &tv_capture_command,
    &tv_seal_command,
    &tv_guard_command,
    &tv_run_command,
    &tv_pipeline_command,
    &tv_manual_command,
    NULL,
};
/* clang-format on */
