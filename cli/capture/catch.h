/* All that a command was seen to launch. */
#ifndef TV_CLI_CAPTURE_CATCH_H
#define TV_CLI_CAPTURE_CATCH_H

#include "base/digest.h"
#include "base/map.h"
#include "cli/capture/layout.h"
#include "cli/capture/use.h"
#include "cli/files.h"

typedef struct {
    const char *text;       /* under the kernel's own layout, without contents */
    const TvRawLaunch *raw; /* once the catch is closed */
    size_t place;           /* of that, in the spool */
    bool awaits_contents;   /* it is in a graph that has not run yet */
    TvDigest slots;
} TvCaughtLaunch;

/* For --no-gpu. */
typedef struct {
    size_t ran, skipped;
    const char *why; /* the first was skipped */
} TvRunTally;

/* One specialisation. Compilations that differ only in hints, as an autotuner's do, are one. */
typedef struct {
    TvFile bytecode; /* of this entry alone */
    TvLayout layout;
    const char *stem;                 /* kernels with different code may have the same */
    const char *code;                 /* see tv_code_of */
    TV_LIST(TvCaughtLaunch) launches; /* all different */
    TvSlotUse *uses;                  /* by slot */
    const char *dump;                 /* its path, once that is settled */
    TvRunTally runs;
    bool has_launched_sibling; /* some specialisation of its function was launched */
    bool keeps_values;         /* its contract may have the user's own contents */

    /* From the wrappers' traces. */
    const char *host;      /* the contract's key, or NULL */
    const char *handovers; /* JSON: for each way to launch it, who last wrote each integer array; or NULL */
    bool rounds_down[TV_GRID_AXES]; /* as far as the source of a wrapper with no trace shows */
} TvCaughtKernel;

typedef struct TvCaughtModule TvCaughtModule;
typedef struct TvIntake TvIntake;
typedef struct TvConcurrency TvConcurrency;

/* Marks the slots whose contents a saved contract of this kernel speaks of. */
typedef void TvNeedsFinder(void *context, TvCaughtKernel *kernel);

typedef struct {
    TvArena *arena;
    const char *folder; /* where the assembler's shim and the Python hooks leave modules */
    TV_LIST(TvCaughtModule *) modules;
    TvMap module_names;
    TV_LIST(TvCaughtKernel *) kernels;
    TvIntake *intake;
    TvConcurrency *concurrency; /* NULL before the first launch */
    TvNeedsFinder *find_needs;
    void *context;
    TvNames remarks; /* of the tracer, for the user */
    TvNames faults;  /* why something that was launched is missing here */
} TvCatch;

void tv_add_fault(TvCatch *catch, const char *fault);

/* An entry of the module in that folder under `modules`, which need not have been launched. NULL, and a
 * fault, on failure. */
TvCaughtKernel *tv_catch_entry(TvCatch *catch, const char *module, const char *entry);

/* Appends the answer, if there is one, to a request of shims/protocol.h. `body` ends with a NUL. */
void tv_answer_request(TvCatch *catch, TvMessageHeader request, const TvText *body, TvText *answer);

/* After the command: adds the faults that only now show, and drops the kernels that were neither launched nor
 * traced. */
void tv_close_catch(TvCatch *catch);

#endif
