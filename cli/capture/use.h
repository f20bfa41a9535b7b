/* What a kernel may do with the memory behind each of its pointers, and so which contents capture needs. */
#ifndef TV_CLI_CAPTURE_USE_H
#define TV_CLI_CAPTURE_USE_H

#include "model/problem.h"

/* For a list, of its arrays. */
typedef struct {
    bool is_read, is_written;
    bool steers;    /* what is read may decide an address, a mask or a branch */
    bool is_needed; /* to check a contract's conditions */
} TvSlotUse;

/* By slot. */
TvSlotUse *tv_slot_uses(TvArena *arena, const TvProblem *problem);

/* For a contract of the same entry, whatever its layout. */
void tv_mark_needed(const TvProblem *contract, TvSlotUse *uses);

#endif
