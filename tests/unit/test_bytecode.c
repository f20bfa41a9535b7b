/* The bytecode reader, on what the real producers wrote. */
#include <glob.h>

#include "reader/dump.h"
#include "tests/unit/dumps.h"

#define SAMPLE "ir-dumps/python-13.5.tileirbc"

START_TEST(every_version_gives_the_disassemblers_ir) {
    const TvModule *text = tv_dump_from_file("ir-dumps/tileirdisasm-debug.tir");
    for (int minor = 1; minor <= 5; minor++) {
        const TvModule *module =
            tv_dump_from_file(tv_format(test_arena, "ir-dumps/python-13.%d.tileirbc", minor));
        ck_assert(module->dialect == TV_DIALECT_BYTECODE && module->major == 13 && module->minor == minor);
        ck_assert_uint_eq(module->functions.items[0]->ops.count, text->functions.items[0]->ops.count);
        ck_assert(tv_type_equal(tv_first_op(module, TV_OP_LOAD_VIEW_TKO)->roles.target->type,
                                tv_first_op(text, TV_OP_LOAD_VIEW_TKO)->roles.target->type));
        if (minor >= 3) /* for older ones the compiler puts the operations in another order */
            tv_assert_same_kernels(module, text, true);
    }
    tv_assert_same_kernels(tv_dump_from_file(SAMPLE), tv_dump_from_file("ir-dumps/tileirdisasm.tir"), false);
    const TvLocation *store = &tv_first_op(tv_dump_from_file(SAMPLE), TV_OP_STORE_VIEW_TKO)->source;
    ck_assert_str_eq(store->file, "src/row_sums.py");
    ck_assert_int_eq(store->line, 15);
}

START_TEST(rusts_text_and_log_give_the_ir_of_its_bytecode) {
    static const char *const PAIRS[][2] = {{"0.2.0.bc", "0.2.0.mlir"},
                                           {"0.3.0.bc", "0.3.0.mlir"},
                                           {"0.5.0.bc", "0.5.0.mlir"},
                                           {"0.5.0.bc", "0.5.0.log"}};
    for (size_t i = 0; i < TV_COUNT_OF(PAIRS); i++) {
        const TvModule *text = tv_dump_from_file(tv_format(test_arena, "ir-dumps/rust-%s", PAIRS[i][1]));
        ck_assert_int_eq(text->dialect, TV_DIALECT_RUST_TEXT);
        tv_assert_same_kernels(tv_dump_from_file(tv_format(test_arena, "ir-dumps/rust-%s", PAIRS[i][0])),
                               text, false);
    }
}

START_TEST(inlined_code_keeps_its_call_site) {
    const TvLocation *place =
        &tv_first_op(tv_dump_from_file("ir-dumps/nvcc-13.5.tilebc"), TV_OP_GET_TILE_BLOCK_ID)->source;
    TV_ASSERT_CONTAINS(place->file, "cuda_tile.h");
    TV_ASSERT_CONTAINS(place->caller->file, "row_sums.cu");
    ck_assert_int_eq(place->caller->line, 10);
}

START_TEST(the_corpus_agrees_with_its_text_and_survives_writing) {
    glob_t found;
    ck_assert_int_eq(glob("tests/corpus/labelled/*/*.tileirbc", 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *path = found.gl_pathv[i];
        const TvModule *module = tv_dump_from_file(path);
        TvText written = tv_dump_written(module, true);
        tv_assert_same_kernels(
            module,
            tv_dump_from_file(tv_format(test_arena, "%.*s.tir", (int)(strrchr(path, '.') - path), path)),
            false);
        tv_assert_same_kernels(module, tv_dump_from_bytes(written.bytes, written.length), true);
    }
    globfree(&found);
}

static uint8_t *sample_bytes(size_t *length) {
    const char *bytes = tv_test_read_file(SAMPLE, length);
    return tv_duplicate(test_arena, bytes, *length, 1);
}

START_TEST(a_cut_at_any_byte_is_named) {
    size_t length;
    const uint8_t *bytes = sample_bytes(&length);
    for (size_t kept = 1; kept < length; kept++)
        TV_ASSERT_CONTAINS(tv_dump_refusal(bytes, kept), "cut off");
}

START_TEST(other_versions_are_named) {
    size_t length;
    uint8_t *bytes = sample_bytes(&length);
    bytes[9] = 6;
    TV_ASSERT_CONTAINS(tv_dump_refusal(bytes, length),
                       "a.tir: byte 8: this is Tile IR bytecode 13.6, newer than");
    bytes[8] = 12;
    TV_ASSERT_CONTAINS(tv_dump_refusal(bytes, length), "12.6, older than");
}

START_TEST(two_files_joined_are_refused) {
    TvText bytes = tv_dump_written(tv_dump_from_text("entry @k() {}"), false);
    tv_append_bytes(&bytes, tv_duplicate(test_arena, bytes.bytes, bytes.length, 1), bytes.length);
    TV_ASSERT_CONTAINS(tv_dump_refusal(bytes.bytes, bytes.length), "two dumps in one");
}

START_TEST(a_newer_opcode_or_flag_costs_only_its_own_entry) {
    static const struct {
        size_t position;
        char byte;
        const char *reason;
    } CASES[] = {
        {0, 0x19, "unknown opcode 0x19"}, {0, 0x7E, "unknown opcode 0x7e"}, {2, 2, "exp2 has unknown flags"}};
    for (size_t i = 0; i < TV_COUNT_OF(CASES); i++) {
        TvText bytes =
            tv_dump_written(tv_dump_from_text(tv_format(test_arena, "%s entry @other() {}",
                                                        tv_entry_around("if %go { exp2 %x : tile<f32> }"))),
                            false);
        size_t offset = tv_first_op(tv_dump_from_bytes(bytes.bytes, bytes.length), TV_OP_EXP2)->offset;
        bytes.bytes[offset + CASES[i].position] = CASES[i].byte;
        const TvModule *module = tv_dump_from_bytes(bytes.bytes, bytes.length);
        TV_ASSERT_CONTAINS(module->functions.items[0]->unreadable,
                           tv_format(test_arena, "byte %zu: %s", offset, CASES[i].reason));
        ck_assert_int_eq(tv_op_effect(module->functions.items[0]->ops.items[0]->code), TV_EFFECT_UNKNOWN);
        ck_assert_ptr_null(module->functions.items[1]->unreadable);
    }
}

START_TEST(a_value_of_a_closed_region_is_out_of_scope) {
    TvText bytes = tv_dump_written(
        tv_dump_from_text(tv_entry_around("if %go { absi %n : tile<i32> } negf %x : tile<f32>")), false);
    size_t operand = tv_first_op(tv_dump_from_bytes(bytes.bytes, bytes.length), TV_OP_NEGF)->offset + 2;
    bytes.bytes[operand] = 5;
    TV_ASSERT_CONTAINS(tv_dump_refusal(bytes.bytes, bytes.length),
                       "one of the 5 values in scope, found value 5");
}

START_TEST(a_damaged_byte_is_read_or_refused_with_a_place) {
    size_t length;
    uint8_t *bytes = sample_bytes(&length);
    size_t refused = 0;
    for (size_t at = 8; at < length; at++) {
        bytes[at] ^= 0x41;
        TvError error;
        if (!tv_read_dump(test_arena, "a.tir", bytes, length, &error)) {
            TV_ASSERT_CONTAINS(error.message, "a.tir: byte ");
            refused++;
        }
        bytes[at] ^= 0x41;
    }
    ck_assert_uint_gt(refused, length / 4);
}

TV_TEST_MAIN(every_version_gives_the_disassemblers_ir, rusts_text_and_log_give_the_ir_of_its_bytecode,
             inlined_code_keeps_its_call_site, the_corpus_agrees_with_its_text_and_survives_writing,
             a_cut_at_any_byte_is_named, other_versions_are_named, two_files_joined_are_refused,
             a_newer_opcode_or_flag_costs_only_its_own_entry, a_value_of_a_closed_region_is_out_of_scope,
             a_damaged_byte_is_read_or_refused_with_a_place)
