/* A proof's arithmetic as SMT-LIB, for a solver that shares no code with our checker or with Z3. */
#ifndef TV_ENCODER_CERTIFICATE_EXPORT_H
#define TV_ENCODER_CERTIFICATE_EXPORT_H

#include "encoder/certificate/recheck.h"

typedef struct {
    const char *text; /* one incremental script, each of whose questions is unsatisfiable */
    size_t questions;
} TvExportedSteps;

/* For a recheck that succeeded and has not been ended. */
TvExportedSteps tv_export_steps(const TvRecheck *recheck);

#endif
