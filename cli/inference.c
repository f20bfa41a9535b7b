#include "cli/inference.h"

#include "encoder/verify.h"
#include "reader/contract.h"
#include "runner/replay.h"

TvInferOptions tv_infer_options(bool is_traced) {
    return (TvInferOptions){tv_replay, tv_parse_expression, TV_ALL_CHECKS, .is_traced = is_traced};
}

bool tv_gate_passes(TvArena *arena, const TvProblem *problem, const TvInferOptions *options) {
    TvVerdict verdict = tv_verify(arena, problem, &(TvVerifyOptions){tv_replay, .checks = options->checks});
    return tv_passes(&verdict);
}

bool tv_set_observed(TvDraft *draft, TvAmendments parts) {
    return tv_set_section(draft, "observed", "in every recorded launch; each capture rewrites this", parts);
}

const char *tv_why_not_proved(const TvInference *inference) {
    if (inference->faulty)
        return inference->faulty_races ? "a recorded launch races" : "a recorded launch is unsafe";
    switch (inference->verdict.outcome) {
    case TV_RACE: return "the kernel races, and no likely condition rules that out";
    case TV_UNSAFE: return "the kernel is unsafe, and no likely condition rules that out";
    default: return "no condition was found that proves the kernel";
    }
}
