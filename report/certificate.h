/* A certificate as a file: what it is about, around the lines that encoder/certificate/ reads and writes. */
#ifndef TV_REPORT_CERTIFICATE_H
#define TV_REPORT_CERTIFICATE_H

#include "model/verdict.h"
#include "report/origin.h"

typedef struct {
    TvTraceOrigin origin;
    const char *kernel;
    TvCertificateLines lines;
} TvCertificateFile;

const char *tv_certificate_text(TvArena *arena, const TvCertificateFile *file);
bool tv_read_certificate(TvArena *arena, const char *path, const char *bytes, size_t length,
                         TvCertificateFile *file, TvError *error);

#endif
