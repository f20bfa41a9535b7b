/* What a random kernel or its contract can have. The soak counts the proofs of each. */
#ifndef TV_TESTS_RANDOM_FEATURE_H
#define TV_TESTS_RANDOM_FEATURE_H

#include <stdbool.h>
#include <stdint.h>

#define TV_FEATURES(X)                                                                                       \
    X(LOCK, "lock")                                                                                          \
    X(FLAG, "flag")                                                                                          \
    X(CHAIN, "chain of flags")                                                                               \
    X(LAST_ARRIVER, "last arriver")                                                                          \
    X(BARRIER, "barrier")                                                                                    \
    X(BIT_ARRIVALS, "arrivals that set bits")                                                                \
    X(SWAPPED_TICKET, "ticket by swap")                                                                      \
    X(QUEUE, "queue")                                                                                        \
    X(TICKET, "ticket")                                                                                      \
    X(TICKET_LOCK, "ticket lock")                                                                            \
    X(CLAIM, "claim")                                                                                        \
    X(SLIP, "slip in a protocol")                                                                            \
    X(STRAY_ATOMIC, "stray atomic")                                                                          \
    X(ODD_ATOMIC, "masked, selected or viewed flag")                                                         \
    X(SINGLE_LOOP, "loop that never continues")                                                              \
    X(SHORT_LOOP, "0 or 1 iterations")                                                                       \
    X(EARLY_RETURN, "early return")                                                                          \
    X(IN_PLACE, "in_place")                                                                                  \
    X(SLICES, "slices")                                                                                      \
    X(DISJOINT, "disjoint")                                                                                  \
    X(STATIC_EXTENT, "static extent")                                                                        \
    X(FAR_INDEX, "index * tile wraps")                                                                       \
    X(RIGHT_STRIDE, "view, right stride")                                                                    \
    X(WRONG_STRIDE, "view, wrong stride")                                                                    \
    X(PITCH, "view, pitch given")                                                                            \
    X(ASSUME, "assume")                                                                                      \
    X(LIST, "list")                                                                                          \
    X(TABLE, "table of pointers")                                                                            \
    X(GLOBAL, "global")                                                                                      \
    X(ALLOCA, "alloca")                                                                                      \
    X(SIZED_POINTER, "pointer with a length")                                                                \
    X(GROUPED_ORDER, "grouped tile order")                                                                   \
    X(EDGE, "access at an array's end")                                                                      \
    X(TRAP, "violation at the margin")

#define TV_FEATURE_CONSTANT(name, text) TV_WITH_##name,
typedef enum { TV_FEATURES(TV_FEATURE_CONSTANT) TV_FEATURE_COUNT } TvFeature;

typedef uint64_t TvFeatures; /* a bit for each */

static inline bool tv_has_feature(TvFeatures features, TvFeature feature) {
    return features >> feature & 1;
}

static inline const char *tv_feature_name(TvFeature feature) {
#define TV_FEATURE_TEXT(name, text) text,
    static const char *const names[] = {TV_FEATURES(TV_FEATURE_TEXT)};
    return names[feature];
}

#endif
