#include "cli/commands.h"
#include "cli/gate.h"
#include "cli/judge.h"

static const TvOption check_options[] = {
    {"launches", 0, NULL, "judge only the launches that the contract records"},
    {"recorded-contents", 0, NULL, "at the recorded launches, integer arrays hold what was recorded"},
    {"counterexamples", 0, "DIR", "write a replayable trace and a page for each race and violation"},
    {"proofs", 0, "DIR", "write each proof in Markdown and LaTeX, with its certificate"},
    {"no-certificates", 0, NULL, "leave the certificates out"},
    {"no-cache", 0, NULL, "neither read nor write the cache"},
    {"cache-dir", 0, "DIR", "where the cache is (default: ~/.cache/tileverify)"},
    {0},
};

static int run_check(TvArena *arena, TvArguments *arguments) {
    return tv_run_gate(arena, arguments, tv_judge);
}

const TvCommand tv_check_command = {"check",
                                    "PATH...",
                                    "Prove each kernel race-free, or show a race or another violation",
                                    {tv_input_options, check_options, tv_gate_options, tv_run_options},
                                    run_check};
