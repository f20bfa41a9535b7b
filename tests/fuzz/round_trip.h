/* What the dump fuzzers demand: any bytes are read or refused, and what is read survives being written out.
 */
#ifndef TV_TESTS_FUZZ_ROUND_TRIP_H
#define TV_TESTS_FUZZ_ROUND_TRIP_H

#include <stdio.h>
#include <string.h>

#include "reader/dump.h"
#include "reader/print.h"
#include "reader/write.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline const char *printed_again(TvArena *arena, const char *bytes, size_t length) {
    TvError error;
    const TvModule *module = tv_read_dump(arena, "written", bytes, length, &error);
    if (!module)
        (void)fprintf(stderr, "%s\n", error.message);
    TV_REQUIRE(module);
    const char *text = tv_print_module(arena, module, true, &error);
    TV_REQUIRE(text);
    return text;
}

static inline void check_round_trip(const uint8_t *data, size_t size) {
    TvArena *arena = tv_arena_new();
    TvError error;
    const TvModule *module = tv_read_dump(arena, "fuzz", data, size, &error);
    const char *text = module ? tv_print_module(arena, module, true, &error) : NULL;
    if (text)
        TV_REQUIRE(!strcmp(text, printed_again(arena, text, strlen(text))));
    TvText bytecode = {.arena = arena};
    if (module && tv_write_bytecode(&bytecode, module, NULL, true, &error))
        printed_again(arena, bytecode.bytes, bytecode.length);
    tv_arena_free(arena);
}

#endif
