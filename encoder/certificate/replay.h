/* Runs the checker on one encoding, with a section of a certificate in the place of the search. */
#ifndef TV_ENCODER_CERTIFICATE_REPLAY_H
#define TV_ENCODER_CERTIFICATE_REPLAY_H

#include "encoder/certificate/certificate.h"

/* A step that the checker was given. */
typedef struct {
    const TvSavedAnswer *answer;
    TvContext *context;
    TvTerms terms;
} TvTakenStep;

typedef struct TvSectionReplay TvSectionReplay;
struct TvSectionReplay {
    TvSavedSection *section;

    /* While a certificate is made: may add an answer that the section lacks. */
    void (*supply)(TvSectionReplay *replay, const TvRequest *request);
    void *supplier;

    TvEncoding *encoding;
    TvAddresser addresser;
    TvMap built;
    TV_LIST(TvTakenStep) steps;
    const TvSavedAnswer *first_rejected;
    const char *faulty_line, *fault; /* the first thing that does not fit the kernel, or NULL */
};

/* Makes the encoding, up to where a theorem can be checked. False where the section's options do not fit. */
bool tv_begin_replay(TvArena *arena, TvSmt *smt, const TvProblem *problem, TvSectionReplay *replay,
                     TvError *error);

/* Whether every answer was asked for, and every step held. */
bool tv_end_replay(TvSectionReplay *replay, TvError *error);

bool tv_step_held(const TvTakenStep *step);

#endif
