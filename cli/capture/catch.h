/* All that a command was seen to launch. */
#ifndef TV_CLI_CAPTURE_CATCH_H
#define TV_CLI_CAPTURE_CATCH_H

#include "cli/capture/layout.h"
#include "cli/files.h"
#include "model/map.h"

enum { TV_MAX_CAUGHT_LAUNCHES = 4096 };

typedef struct {
    const char *text; /* under the kernel's own layout */
    const TvRawLaunch *raw;
} TvCaughtLaunch;

/* One specialisation. Compilations that differ only in hints, as an autotuner's do, are one. */
typedef struct {
    TvFile bytecode; /* of this entry alone */
    TvLayout layout;
    const char *stem;                 /* kernels with different code may have the same */
    const char *code;                 /* see tv_code_of */
    TV_LIST(TvCaughtLaunch) launches; /* all different */
    TvMap launch_texts;
    bool has_more_launches;
} TvCaughtKernel;

typedef struct TvCaughtModule TvCaughtModule;

typedef struct {
    TvArena *arena;
    const char *folder; /* where the assembler's shim and the Python hooks leave modules */
    TV_LIST(TvCaughtModule *) modules;
    TvMap module_names;
    TV_LIST(TvCaughtKernel *) kernels;
    TvNames faults; /* why something that was launched is missing here */
} TvCatch;

/* Appends the answer, if there is one, to a request of shims/protocol.h. `body` ends with a NUL. */
void tv_answer_request(TvCatch *catch, TvRequest request, const TvText *body, TvText *answer);

/* After the command: adds the faults that only now show, and drops the kernels that were never launched. */
void tv_close_catch(TvCatch *catch);

/* A dump's text without hints and source locations, which no verdict depends on. NULL on failure. */
const char *tv_code_of(TvArena *arena, const TvFile *dump, TvError *error);

#endif
