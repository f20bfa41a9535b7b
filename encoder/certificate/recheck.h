/* Checks a certificate against a kernel, with no search. */
#ifndef TV_ENCODER_CERTIFICATE_RECHECK_H
#define TV_ENCODER_CERTIFICATE_RECHECK_H

#include "encoder/certificate/replay.h"

typedef struct {
    TvSite first, second;
    TvRaceKind kind;
} TvUnprovedPair;

typedef struct {
    TvCertificate *certificate;
    TvSmt *smt;
    TV_LIST(const TvProblem *) problems;
    TvLedger ledger;

    TV_LIST(TvTakenStep) steps;
    TV_LIST(TvUnprovedPair) unproved; /* an `accept` entry speaks of each */
    TV_LIST(const char *) unchecked;  /* the assumptions about the execution */
} TvRecheck;

/* Whether every step holds, and the theorems cover the certificate's claim. Either way, end it. */
bool tv_recheck(const TvProblem *problem, TvCertificate *certificate, TvRecheck *recheck, TvError *error);
void tv_end_recheck(TvRecheck *recheck);

/* The same in parts, for a certificate that is still being made. */
TvRecheck tv_begin_recheck(const TvProblem *problem, TvCertificate *certificate);
bool tv_recheck_section(TvRecheck *recheck, TvSectionReplay *replay, TvError *error);

/* By tv_seal. A theorem counts as if it had no open pair. */
bool tv_covers_claim(TvLedger ledger, const TvProblem *problem, const TvCertificate *certificate);

#endif
