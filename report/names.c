#include "report/names.h"

const char *tv_outcome_word(TvOutcome outcome) {
    static const char *const words[] = {[TV_UNKNOWN] = "unknown",
                                        [TV_RACE_FREE] = "race-free",
                                        [TV_RACE] = "race",
                                        [TV_ERROR] = "error",
                                        [TV_UNSAFE] = "unsafe"};
    return words[outcome];
}

const char *tv_race_kind_word(TvRaceKind kind) {
    static const char *const words[] = {[TV_BETWEEN_BLOCKS] = "between-blocks",
                                        [TV_WITHIN_BLOCK] = "within-block",
                                        [TV_WITHIN_OP] = "within-op"};
    return words[kind];
}

const char *tv_violation_kind_word(TvViolationKind kind) {
    static const char *const words[] = {
        [TV_OUT_OF_BOUNDS] = "out-of-bounds",     [TV_BROKEN_ASSUMPTION] = "broken-assumption",
        [TV_UNDEFINED_VALUE] = "undefined-value", [TV_UNWRITTEN] = "unwritten",
        [TV_LAUNCH_LIMIT] = "launch-limit",       [TV_BROKEN_ENSURES] = "broken-ensures"};
    return words[kind];
}

unsigned tv_check_of(TvViolationKind kind) {
    static const unsigned groups[] = {
        [TV_OUT_OF_BOUNDS] = TV_CHECK_BOUNDS,   [TV_BROKEN_ASSUMPTION] = TV_CHECK_BOUNDS,
        [TV_UNDEFINED_VALUE] = TV_CHECK_VALUES, [TV_UNWRITTEN] = TV_CHECK_VALUES,
        [TV_LAUNCH_LIMIT] = TV_CHECK_HARDWARE,  [TV_BROKEN_ENSURES] = TV_CHECK_ENSURES};
    return groups[kind];
}

const char *tv_source_word(TvSource source) {
    static const char *const words[] = {
        [TV_FROM_DEFAULT] = "default",      [TV_FROM_DUMP] = "dump",
        [TV_FROM_CONTRACT] = "contract",    [TV_FROM_HOST] = "host",
        [TV_FROM_OBSERVATION] = "observed", [TV_FROM_UNCONFIRMED] = "unconfirmed"};
    return words[source];
}

const char *tv_effect_word(TvEffect effect) {
    return effect == TV_EFFECT_READ ? "read" : effect == TV_EFFECT_WRITE ? "write" : "update";
}

const char *tv_ordering_word(TvOrdering ordering) {
    static const char *const words[] = {[TV_WEAK] = "weak",
                                        [TV_RELAXED] = "relaxed",
                                        [TV_ACQUIRE] = "acquire",
                                        [TV_RELEASE] = "release",
                                        [TV_ACQ_REL] = "acq_rel"};
    return words[ordering];
}

const char *tv_scope_word(TvScope scope) {
    static const char *const words[] = {
        [TV_SCOPE_BLOCK] = "tl_blk", [TV_SCOPE_DEVICE] = "device", [TV_SCOPE_SYSTEM] = "sys"};
    return words[scope];
}
