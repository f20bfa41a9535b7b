#include "reader/bytecode/format.h"
#include "tests/fuzz/round_trip.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size < sizeof TV_BYTECODE_MAGIC || memcmp(data, TV_BYTECODE_MAGIC, sizeof TV_BYTECODE_MAGIC))
        return -1; /* left to the text's fuzzer */
    check_round_trip(data, size);
    return 0;
}
