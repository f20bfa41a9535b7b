/* Any bytes as a contract, bound to an entry of each producer and then amended. */
#include <string.h>

#include "reader/amend.h"
#include "reader/contract.h"
#include "reader/dump.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

static const char dump[] =
    "entry @k_Kt2_A2i32_1v2_2t1_p16_Si32_I64_LiA1f32_A1i64(%0: tile<ptr<i32>>, %1: tile<i32>, %2: tile<i32>,"
    " %3: tile<i32>, %4: tile<i32>, %5: tile<i32>, %6: tile<ptr<i64>>, %7: tile<i32>, %8: tile<ptr<i64>>,"
    " %9: tile<i32>, %10: tile<i32>) {\nreturn\n}\n"
    "entry @k_entry(%0: tile<ptr<i32>>, %1: tile<i32>, %2: tile<i32>, %3: tile<i32>, %4: tile<i32>,"
    " %5: tile<ptr<i8>>, %6: tile<i64>, %7: tile<f32>) {\n%8 = make_token : token\n"
    "%9, %10 = preview$call @put<[8, \"x\", f32]>(%8, %0, %1, %5, %6) : (token, tile<ptr<i32>>, tile<i32>,"
    " tile<ptr<i8>>, tile<i64>) -> (tile<8xf32>, token)\nreturn\n}\n";

static void amend(TvArena *arena, const TvFunction *entry, const uint8_t *bytes, size_t length) {
    TvAmendment additions[] = {{TV_ADD_VALUE, "grid", "[any]", NULL},
                               {TV_ADD_CLAUSE, "requires", "1", "why"}};
    TvText text = {.arena = arena};
    TvError error;
    tv_append_bytes(&text, bytes, length);
    (void)tv_amend_contract(&text, "c.yaml", entry, (TvAmendments){additions, 2, 2}, &error);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    TvArena *arena = tv_arena_new();
    TvError error;
    const TvContractFile *contract = tv_read_contract(arena, "c.yaml", bytes, length, &error);
    /* One that names files would read this machine's. */
    if (contract && tv_contract_files(arena, contract).count == 0) {
        const TvModule *module = tv_read_dump(arena, "k.tir", dump, strlen(dump), &error);
        TV_REQUIRE(module);
        TV_EACH (entry, module->functions)
            if (tv_bind_problem(arena, module, *entry, contract, &error))
                amend(arena, *entry, bytes, length);
    }
    tv_arena_free(arena);
    return 0;
}
