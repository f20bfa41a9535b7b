/* Dumps as people save them, files that are no dumps, and the limits. */
#include "reader/limits.h"
#include "tests/unit/dumps.h"

#define SAMPLE "ir-dumps/tileirdisasm-debug.tir"

static const char *replaced(const char *text, const char *old, const char *new) {
    TvText result = {.arena = test_arena};
    for (const char *found; (found = strstr(text, old)); text = found + strlen(old))
        tv_appendf(&result, "%.*s%s", (int)(found - text), text, new);
    tv_append(&result, text);
    return result.bytes;
}

static const char *repeated(const char *before, const char *text, size_t count, const char *after) {
    TvText result = {.arena = test_arena};
    tv_append(&result, before);
    for (size_t i = 0; i < count; i++)
        tv_append(&result, text);
    tv_append(&result, after);
    return result.bytes;
}

static void assert_is_the_sample(const TvModule *module) {
    const TvModule *clean = tv_dump_from_file(SAMPLE);
    tv_assert_same_kernels(module, clean, true);
    ck_assert_int_eq(tv_first_op(module, TV_OP_RETURN)->line, tv_first_op(clean, TV_OP_RETURN)->line);
}

START_TEST(line_ends_spaces_and_colours_change_nothing) {
    static const char *const CHANGES[][2] = {
        {"\n", "\r\n"},
        {"\n", "\r"},
        {"\n", " \t\n"},
        {"  ", "\t"},
        {"  ", "\xC2\xA0"},
        {"entry", "\xEF\xBB\xBF"
                  "entry"},
        {"tile<", "\x1B[1;32mtile\x1B(B\x1B[m<"},
    };
    const char *text = tv_test_read_file(SAMPLE, NULL);
    for (size_t i = 0; i < TV_COUNT_OF(CHANGES); i++)
        assert_is_the_sample(tv_dump_from_text(replaced(text, CHANGES[i][0], CHANGES[i][1])));
    assert_is_the_sample(tv_dump_from_bytes(text, strlen(text) - 1));
}

START_TEST(a_powershell_redirect_changes_nothing) {
    TvText wide = {.arena = test_arena};
    tv_append(&wide, "\xFF\xFE");
    for (const char *at = replaced(tv_test_read_file(SAMPLE, NULL), "\n", "\r\n"); *at; at++)
        tv_append_bytes(&wide, (char[]){*at, 0}, 2);
    assert_is_the_sample(tv_dump_from_bytes(wide.bytes, wide.length));
}

START_TEST(a_log_around_a_dump_is_passed_over) {
    const char *log =
        "$ cargo run\n   Compiling k v0.1.0 (it's \"new)\nmodule loaded\nglobal state: 3\nentry point found\n"
        "fn k() {\n}\n{\"level\": 1}\n# note\n100% done\nCOMPILED IR: m::k\n";
    const TvModule *module =
        tv_dump_from_text(repeated(log, tv_test_read_file("ir-dumps/rust-0.5.0.log", NULL), 2, log));
    ck_assert_uint_eq(module->functions.count, 2);
    module = tv_dump_from_text(repeated(log, tv_test_read_file(SAMPLE, NULL), 1, log));
    tv_assert_same_kernels(module, tv_dump_from_file(SAMPLE), true);
}

START_TEST(a_damaged_kernel_is_never_taken_for_a_log) {
    static const char *const CASES[] = {"12:00 entry @b() {}", "enrty @b(%p: tile<i32>) {}",
                                        "  %1 = gdc_wait_tko -> token", "cuda_tile.modul @m {}"};
    for (size_t i = 0; i < TV_COUNT_OF(CASES); i++)
        TV_ASSERT_CONTAINS(tv_text_refusal(tv_format(test_arena, "entry @a() {}\n%s\n", CASES[i])),
                           "a.tir:2:");
}

START_TEST(a_cut_anywhere_in_a_module_is_refused) {
    const char *text = tv_test_read_file("ir-dumps/rust-0.5.0.mlir", NULL);
    for (size_t kept = strlen("cuda_tile.module"); kept < strlen(text) - 1; kept++)
        TV_ASSERT_CONTAINS(tv_dump_refusal(text, kept), "cut off");
}

START_TEST(other_files_are_named) {
    static const char *const CASES[][2] = {
        {"", "an empty file"},
        {"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n", "a Git LFS pointer"},
        {"//\n.version 9.0\n.target sm_90\n.visible .entry k()\n", "PTX"},
        {"(a: Tile[pointer[float32],()]):\n$token: Token = make_token()\n", ".cutileir"},
        {"module attributes {\"ttg.num-warps\" = 4 : i32} {\n  tt.func public @k() {}\n}",
         "the `ttir` stage"},
        {"=== CUTILE DUMP: bytecode (m) ===\n=== END bytecode ===\n", "CUTILE_DUMP=ir"},
        {"params: [a]\ngrid: [1]\n", "a contract"},
        {"BC\xC0\xDE", "LLVM bitcode"},
        {"\177ELF..............\xBE", "a cubin"},
        {"\177ELF...............", "this ELF file is cut off"},
        {"\xFF\xFE\x7F", "PowerShell"},
        {"Hello\n", "found no `cuda_tile.module` or `entry`"},
    };
    for (size_t i = 0; i < TV_COUNT_OF(CASES); i++)
        TV_ASSERT_CONTAINS(tv_text_refusal(CASES[i][0]), CASES[i][1]);
    TV_ASSERT_CONTAINS(tv_dump_refusal("\x7FTileIX\0\15\5\0\0", 12),
                       "byte 7: expected text, or bytecode with its magic number");
}

static const char *nested_loops(size_t depth) {
    return tv_entry_around(repeated(repeated("", "loop {", depth, ""), "}", depth, ""));
}

START_TEST(nesting_is_limited) {
    ck_assert_uint_eq(tv_dump_from_text(nested_loops(TV_MAX_NESTING))->functions.items[0]->ops.count,
                      2 * TV_MAX_NESTING + 1);
    TV_ASSERT_CONTAINS(tv_text_refusal(nested_loops(100000)), "limit of 200 nested regions");
    const char *const cases[] = {
        repeated("", "module {", 100000, ""),
        repeated("entry @k() {} loc(", "callsite(", 100000, ""),
        repeated("entry @k(%v: ", "partition_view<tile=(1), ", 100000, ""),
        "#a = loc(#a)\nentry @k() {} loc(#a)",
        "!a = !a\nentry @k(%v: !a) {}",
    };
    for (size_t i = 0; i < TV_COUNT_OF(cases); i++)
        TV_ASSERT_CONTAINS(tv_text_refusal(cases[i]), "limit of 200 levels");
}

START_TEST(aliases_cannot_blow_up) {
    TvText text = {.arena = test_arena};
    tv_append(&text, "#l0 = loc(\"a\":1:1)\nentry @k() {} loc(#l60)\n");
    for (int i = 1; i <= 60; i++)
        tv_appendf(&text, "#l%d = loc(callsite(#l%d at #l%d))\n", i, i - 1, i - 1);
    TV_ASSERT_CONTAINS(tv_text_refusal(text.bytes), "limit of 200 levels");
    int depth = 0;
    const TvModule *module = tv_dump_from_text(replaced(text.bytes, "loc(#l60)", "loc(#l40)"));
    for (const TvLocation *place = &module->functions.items[0]->source; place; place = place->caller)
        depth++;
    ck_assert_int_eq(depth, TV_MAX_CALL_DEPTH);
}

START_TEST(sizes_are_limited) {
    TV_ASSERT_CONTAINS(tv_dump_refusal("entry @k() {}", (size_t)TV_MAX_DUMP_BYTES + 1), "limit of 128 MiB");
    TV_ASSERT_CONTAINS(tv_text_refusal(repeated("entry @k(%v: tile<", "1x", 17, "i8>) {}")),
                       "limit of 16 axes");
    TV_ASSERT_CONTAINS(
        tv_text_refusal(tv_entry_around(repeated("", "constant <i8: [1, 1]> : tile<2x4194304xi8>\n", 5, ""))),
        "constant elements");
    TV_ASSERT_CONTAINS(tv_text_refusal(tv_entry_around(repeated("", "if %go {}", TV_MAX_OPS / 3 + 1, ""))),
                       "limit of 1000000 operations");
}

TV_TEST_MAIN(line_ends_spaces_and_colours_change_nothing, a_powershell_redirect_changes_nothing,
             a_log_around_a_dump_is_passed_over, a_damaged_kernel_is_never_taken_for_a_log,
             a_cut_anywhere_in_a_module_is_refused, other_files_are_named, nesting_is_limited,
             aliases_cannot_blow_up, sizes_are_limited)
