#include "reader/binary.h"
#include "tests/fuzz/round_trip.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!tv_is_binary(data, size))
        return -1; /* left to the other fuzzers */
    check_round_trip(data, size);
    return 0;
}
