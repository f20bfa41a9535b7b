/* What a launched kernel must share with a dump for the dump's proof to speak of it. */
#ifndef TV_CLI_GUARD_FINGERPRINT_H
#define TV_CLI_GUARD_FINGERPRINT_H

#include "base/digest.h"
#include "cli/files.h"
#include "model/ir.h"

/* Of all but source locations and the hints that no verdict reads. `module` is the dump's. */
bool tv_fingerprint(TvArena *arena, const TvFile *dump, const TvModule *module, TvDigest *fingerprint,
                    TvError *error);

#endif
