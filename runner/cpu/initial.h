/* What arguments hold at launch, as bytes. Those that are given start zeroed, and stand for `first_bit` on.
 */
#ifndef TV_RUNNER_CPU_INITIAL_H
#define TV_RUNNER_CPU_INITIAL_H

#include "model/storage.h"

void tv_write_initial(const TvStorage *storage, size_t allocation, int64_t first_bit, int64_t bit_count,
                      uint8_t *bytes);

/* For an allocation with elements of one type, of which none is given. */
void tv_write_seeded(uint64_t seed, size_t allocation, TvScalar scalar, int64_t first_bit, int64_t bit_count,
                     uint8_t *bytes);

#endif
