#include "reader/npy.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    TvArena *arena = tv_arena_new();
    TvNpy array;
    TvError error;
    TV_REQUIRE(!tv_read_npy(arena, "a.npy", bytes, length, &array, &error) || array.count <= length);
    tv_arena_free(arena);
    return 0;
}
