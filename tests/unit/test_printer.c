/* The table of operations, the printer and the bytecode writer. */
#include "reader/form.h"
#include "reader/print.h"
#include "reader/write.h"
#include "tests/unit/dumps.h"

#define EVERYTHING "tests/dumps/everything.tir"

START_TEST(every_row_is_found_by_name_and_by_number) {
    for (TvOpcode code = 0; code < TV_OP_COUNT; code++) {
        const char *name = tv_op_name(code);
        ck_assert_ptr_eq(tv_form_named((TvSubstring){name, strlen(name)}), tv_form(code));
        ck_assert_ptr_eq(tv_form_numbered(tv_form(code)->number), tv_form(code));
    }
    ck_assert_ptr_null(tv_form_named((TvSubstring){"add", 3}));
    ck_assert_ptr_null(tv_form_numbered(0x19));
}

START_TEST(the_sample_has_every_operation_and_element_type) {
    const TvModule *module = tv_dump_from_file(EVERYTHING);
    for (TvOpcode code = 0; code < TV_OP_COUNT; code++)
        if (code != TV_OP_CALL && tv_form(code)->since <= 5)
            tv_first_op(module, code);
    for (TvScalar scalar = 0; scalar < TV_SCALAR_COUNT; scalar++)
        TV_ASSERT_CONTAINS(tv_dump_printed(module, false),
                           tv_format(test_arena, "%s>", tv_scalar_name(scalar) + 1));
}

/* NVIDIA's disassembler gives the same lines for the sample's bytecode, but for the names of values
 * and the mark on a load of i1 that tells its mask from padding. */
START_TEST(the_sample_prints_as_it_should) {
    const char *printed = tv_dump_printed(tv_dump_from_file(EVERYTHING), true);
    ck_assert(!strcmp(printed, tv_test_read_file("tests/dumps/everything.printed.tir", NULL)));
}

/* NVIDIA's disassembler accepts these very bytes. */
START_TEST(the_sample_is_written_as_it_should) {
    size_t length;
    const char *wanted = tv_test_read_file("tests/dumps/everything.tileirbc", &length);
    TvText written = tv_dump_written(tv_dump_from_file(EVERYTHING), true);
    ck_assert(written.length == length && !memcmp(written.bytes, wanted, length));
}

START_TEST(text_and_bytecode_read_back_unchanged) {
    const TvModule *module = tv_dump_from_file(EVERYTHING);
    for (int with_locations = 0; with_locations < 2; with_locations++) {
        TvText bytecode = tv_dump_written(module, with_locations);
        tv_assert_same_kernels(module, tv_dump_from_text(tv_dump_printed(module, with_locations)),
                               with_locations);
        tv_assert_same_kernels(module, tv_dump_from_bytes(bytecode.bytes, bytecode.length), with_locations);
    }
    ck_assert_ptr_null(strstr(tv_dump_printed(module, false), "loc("));
}

START_TEST(every_narrow_float_reads_back) {
    static const char *const TYPES[] = {"f8E4M3FN", "f8E5M2", "f8E8M0FNU", "fnv8E5M3FNU", "f16", "bf16"};
    for (size_t i = 0; i < TV_COUNT_OF(TYPES); i++) {
        unsigned step = i < 4 ? 1 : 257;
        TvText body = {.arena = test_arena};
        for (unsigned k = 0; k < 256; k++)
            tv_appendf(&body, k ? ", 0x%X" : "0x%X", k * step);
        const char *constant =
            tv_format(test_arena, "constant <%s: [%s]> : tile<256x%s>", TYPES[i], body.bytes, TYPES[i]);
        const TvModule *again =
            tv_dump_from_text(tv_dump_printed(tv_dump_from_text(tv_entry_around(constant)), false));
        for (unsigned k = 0; k < 256; k++)
            ck_assert_uint_eq(tv_first_op(again, TV_OP_CONSTANT)->attributes.constant.bits[k], k * step);
    }
}

static const char *op_text(const char *body, TvOpcode code) {
    TvText text = {.arena = test_arena};
    tv_print_op(&text, tv_first_op(tv_dump_from_text(tv_entry_around(body)), code));
    return text.bytes;
}

START_TEST(one_operation_is_one_line) {
    ck_assert_str_eq(op_text("%r = addi %n,%n overflow<none>:tile<i32> loc(\"a\":1:1)", TV_OP_ADDI),
                     "%5 = addi %arg2, %arg2 : tile<i32>");
    ck_assert_str_eq(op_text("for %i in (%n to %n, step %n) : tile<i32> {}", TV_OP_FOR),
                     "for %arg5 in (%arg2 to %arg2, step %arg2) : tile<i32>");
    ck_assert_str_eq(op_text("%r = erf %x : tile<f32>", TV_OP_ERF), "%5 = erf %arg3 : tile<f32>");
    ck_assert_str_eq(op_text("%r = preview$call @f<[1, \"a\"]>(%x) : (tile<f32>) -> token", TV_OP_CALL),
                     "%5 = preview$call @f<[1, \"a\"]>(%arg3) : (tile<f32>) -> (token)");
}

static const char *write_refusal(const char *text) {
    TvError *error = TV_NEW(test_arena, TvError);
    ck_assert(
        !tv_write_bytecode(&(TvText){.arena = test_arena}, tv_dump_from_text(text), NULL, false, error));
    return error->message;
}

START_TEST(what_cannot_be_written_is_refused) {
    TV_ASSERT_CONTAINS(write_refusal(tv_entry_around("%r = erf %x : tile<f32>")), "@k uses erf");
    TV_ASSERT_CONTAINS(write_refusal(tv_entry_around("preview$call @f<[1.5]>() : () -> ()")),
                       "no integer, string or type");
    TV_ASSERT_CONTAINS(write_refusal(tv_entry_around("warp")), "unknown operation `warp`");
    TV_ASSERT_CONTAINS(write_refusal("entry @k() {}\n// -----\nentry @k() {}"), "@k is used twice");
    TvError error;
    ck_assert_ptr_null(
        tv_print_module(test_arena, tv_dump_from_text(tv_entry_around("warp")), false, &error));
    TV_ASSERT_CONTAINS(error.message, "a.tir:2:1: unknown operation `warp`");
}

START_TEST(one_entry_is_written_with_its_own_globals) {
    const TvModule *module =
        tv_dump_from_text("global @g <i8: 1> : tile<1xi8> entry @k() {}\n// -----\n"
                          "global @g <i8: 2> : tile<1xi8> entry @k() {} entry @other() {}");
    tv_assert_same_kernels(module, tv_dump_from_text(tv_dump_printed(module, false)), false);
    TvText bytecode = {.arena = test_arena};
    ck_assert(tv_write_bytecode(&bytecode, module, module->functions.items[1], false, &(TvError){0}));
    tv_assert_same_kernels(tv_dump_from_bytes(bytecode.bytes, bytecode.length),
                           tv_dump_from_text("global @g <i8: 2> : tile<1xi8> entry @k() {}"), false);
}

TV_TEST_MAIN(every_row_is_found_by_name_and_by_number, the_sample_has_every_operation_and_element_type,
             the_sample_prints_as_it_should, the_sample_is_written_as_it_should,
             text_and_bytecode_read_back_unchanged, every_narrow_float_reads_back, one_operation_is_one_line,
             what_cannot_be_written_is_refused, one_entry_is_written_with_its_own_globals)
