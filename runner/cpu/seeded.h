/* Whole allocations as a launch has them, quickly for the usual large one: one array, seeded or zero. */
#ifndef TV_RUNNER_CPU_SEEDED_H
#define TV_RUNNER_CPU_SEEDED_H

#include "model/storage.h"

/* In both, `bytes` start zeroed. */
void tv_write_allocation(const TvStorage *storage, size_t allocation, uint8_t *bytes);
void tv_write_seeded(uint64_t seed, size_t allocation, TvScalar scalar, size_t size, uint8_t *bytes);

#endif
