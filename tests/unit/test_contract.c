/* Contracts as people write and save them. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"
#include "reader/dump.h"
#include "reader/npy.h"
#include "tests/unit/binding.h"

static const char *kernel(void) {
    return tv_test_entry("k", "IiiiF", "");
}

#define PARAMS "params: [slots: array(1), width, out]\n"

#define LFS_POINTER "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n"

START_TEST(errors_have_a_place_and_a_way_out) {
    static const char *const cases[][2] = {
        {"\nrequire: []", "c.yaml:2:1: unknown key `require` in a contract; did you mean `requires`?"},
        {"colour: red", "the keys are kernel, params"},
        {"kernel: other\nlaunches: [{args: {x: {strides: [1]}}}]",
         "2:24: unknown key `strides` in an argument; did you mean `stride`?"},
        {"- grid", "1:1: expected a contract"},
        {"grid: [1]\ngrid: [2]", "2:1: `grid` is given twice; the first is on line 1"},
        {"grid: [1", "bad YAML"},
        {LFS_POINTER, "c.yaml: this is a Git LFS pointer"},
        {"grid: [Null]", "found nothing"},
        {"kernel: k\n---\nkernel: k", "3:1: this document and the one on line 1"},
        {"version: 2\nnewer: 1", "version 1 only"},
        {"requires: [!done and n]", "YAML tag"},
        {"requires: *nowhere", "no anchor"},
        {"requires: &loop [*loop]", "no anchor"},
        {PARAMS "requires:\n  - 1 + widht > 0",
         "3:9: no parameter is named `widht`, in `1 + widht > 0`; did you mean `width`?"},
        {PARAMS "grid: [\"1 + widht\"]", "2:13:"},
        {PARAMS "grid: [cdiv(width, 4)]", "put the expression in quotes"},
        {PARAMS "grid: [slots.shape[0]]", "needs quotes"},
        {PARAMS "grid: [1, 1, 1, 1]", "at most 3 axes"},
        {PARAMS "may_alias: [[slots, width]]", "`width` is a scalar"},
        {PARAMS "in_place: [[out, out]]", "paired with itself"},
        {PARAMS "max_elements: width", "not constant"},
        {PARAMS "accept: [{kind: within-op}]", "needs a `reason`"},
        {PARAMS "accept: [{reason: all}]", "needs `kind`, `array` or `data_dependent`"},
        {PARAMS "accept: [{kind: within_block, reason: r}]", "did you mean `within-block`?"},
        {PARAMS "accept: [{kind: out-of-bound, reason: r}]", "did you mean `out-of-bounds`?"},
        {PARAMS "accept: [{kind: unwritten, data_dependent: true, reason: r}]", "only a race"},
        {PARAMS "accept: [{kind: within-op, count: 0, reason: r}]", "c.yaml:2:35:"},
        {PARAMS "outputs: [width]", "`width` is a scalar"},
        {PARAMS "observed: {launches: []}", "unknown key `launches` in `observed`"},
        {PARAMS "unconfirmed: [widht > 0]", "did you mean `width`?"},
        {"params: [slots: aray(1), width, out]", "did you mean `array(1)`?"},
        {"params: [slots: array(2)]",
         "`slots` cannot be array(2): from slot 0 on, the entry has ptr<i32>, i32, i32, i32, ptr<f32>"},
        {"params: [slots, width, out]", "covers 3 of the entry's 5 slots"},
        {"params: [x: array(1), x, out]", "two parameters are named `x`"},
        {"params: [x: array(1), 'a b', out]", "cannot be a name"},
        {"params: [x: array(1), T: constant, n, out]\ngrid: [T]", "`constants: {T: ...}`"},
    };
    for (size_t i = 0; i < TV_COUNT_OF(cases); i++) {
        const char *message = tv_test_bind_error(kernel(), cases[i][0]);
        TV_ASSERT_CONTAINS(message, cases[i][1]);
    }
}
END_TEST

START_TEST(each_condition_has_its_owner) {
    const TvProblem *problem =
        tv_test_bind(kernel(), PARAMS
                     "unconfirmed: [width > 3, width > 0]\nrequires: [width > 0]\n"
                     "observed: {grid: [width], requires: [width > 2], may_alias: [[slots, out]]}\n"
                     "host: {grid: [2], requires: [width > 1], slices: [[slots, out]], outputs: [out]}\n");
    static const TvSource owners[] = {TV_FROM_CONTRACT, TV_FROM_HOST, TV_FROM_OBSERVATION,
                                      TV_FROM_UNCONFIRMED};
    ck_assert_uint_eq(problem->requires.count, TV_COUNT_OF(owners));
    for (size_t i = 0; i < TV_COUNT_OF(owners); i++)
        ck_assert_int_eq(problem->requires.items[i].source, owners[i]);
    ck_assert(problem->grid[0].source == TV_FROM_HOST && problem->grid[0].expr->number == 2);
    ck_assert(tv_aliasing(problem, 0, 2) == TV_ALIAS_SLICES);
    ck_assert(problem->params.items[2].is_output && !problem->params.items[0].is_output);

    problem = tv_test_bind(kernel(), PARAMS "grid: any\nin_place: [slots, out]\n"
                                            "observed: {grid: [width], may_alias: [[slots, out]]}\n");
    ck_assert(problem->grid[0].source == TV_FROM_CONTRACT && !problem->grid[0].expr);
    ck_assert(tv_aliasing(problem, 0, 2) == TV_ALIAS_IN_PLACE);
}
END_TEST

START_TEST(violations_can_be_accepted) {
    const TvProblem *problem =
        tv_test_bind(kernel(), PARAMS "accept: [{kind: unwritten, count: 2, reason: r}]");
    const TvAcceptance *entry = &problem->accepted.items[0];
    ck_assert(entry->is_violation && entry->violation == TV_UNWRITTEN && entry->count == 2);
}
END_TEST

START_TEST(every_key_is_read) {
    const TvProblem *problem = tv_test_bind(
        kernel(),
        "version: 1\nkernel: k\n" PARAMS "grid: [any, 'cdiv(width, 4)']\n"
        "requires:\n  - >\n    width > 0 and\n    width < 9\n"
        "in_place: [slots, out]\nself_overlap: slots\nmax_elements: '1000'\ntolerance: {absolute: 1e-3}\n"
        "accept:\n  - {kind: within-op, array: out, data_dependent: false, reason: benign}\n");
    ck_assert(problem->has_grid && !problem->grid[0].expr && problem->grid[2].expr->number == 1);
    ck_assert_str_eq(problem->grid[1].text, "cdiv(width, 4)");
    ck_assert_str_eq(problem->requires.items[0].text, "width > 0 and width < 9");
    ck_assert_int_eq(problem->requires.items[0].line, 6);
    ck_assert_int_eq(tv_aliasing(problem, 2, 0), TV_ALIAS_IN_PLACE);
    ck_assert(problem->params.items[0].may_overlap_self && problem->params.items[0].max_elements == 1000);
    ck_assert(problem->tolerance.has_absolute && !problem->tolerance.has_relative &&
              problem->tolerance.absolute == 1e-3);
    const TvAcceptance *accepted = problem->accepted.items;
    ck_assert(accepted->kind == TV_WITHIN_OP && accepted->array == 2 && accepted->has_data_dependent &&
              !accepted->data_dependent);
}
END_TEST

static const char saved[] = PARAMS "launches:\n"
                                   "  - &first\n"
                                   "    grid: [2]\n"
                                   "    args: &args\n"
                                   "      width: 3 # caf\xC3\xA9\n"
                                   "      out: {elements: 2, values: [-.inf, '0.5']}\n"
                                   "  - <<: *first\n"
                                   "    args: {width: 4, <<: [*args]}";

static void assert_reads_as_saved(const TvText *text) {
    TvError error;
    const char *dump = kernel();
    const TvModule *module = tv_read_dump(test_arena, "k.tir", dump, strlen(dump), &error);
    const TvContractFile *contract = tv_read_contract(test_arena, "c.yml", text->bytes, text->length, &error);
    const TvProblem *problem =
        contract ? tv_bind_problem(test_arena, module, module->functions.items[0], contract, &error) : NULL;
    ck_assert_msg(problem, "%s", error.message);
    const TvLaunch *second = &problem->launches.items[1];
    ck_assert(second->grid[0] == 2 && second->arguments[1].scalar.integer == 4);
    ck_assert(second->arguments[2].values.items[0].real < -1e308 &&
              second->arguments[2].values.items[1].real == 0.5);
}

static TvText replaced(const char *start, const char *from, const char *to) {
    TvText text = {.arena = test_arena};
    tv_append(&text, start);
    for (const char *at = saved; *at;) {
        bool matches = strncmp(at, from, strlen(from)) == 0;
        tv_append_bytes(&text, matches ? to : at, matches ? strlen(to) : 1);
        at += matches ? strlen(from) : 1;
    }
    return text;
}

START_TEST(editors_make_no_difference) {
    static const char *const edits[][3] = {{"", "\n", "\n"},        {"\xEF\xBB\xBF", "\n", "\r\n"},
                                           {"", "  ", "\t"},        {"", ": ", ":\t"},
                                           {"", "  ", " \xC2\xA0"}, {"", ": ", ":\xC2\xA0"}};
    for (size_t i = 0; i < TV_COUNT_OF(edits); i++) {
        TvText text = replaced(edits[i][0], edits[i][1], edits[i][2]);
        assert_reads_as_saved(&text);
    }
    TvText latin = replaced("", "\xC3\xA9", "\xE9");
    for (int is_big_endian = 0; is_big_endian < 2; is_big_endian++) {
        TvText wide = {.arena = test_arena};
        tv_append(&wide, is_big_endian ? "\xFE\xFF" : "\xFF\xFE");
        for (size_t i = 0; i < 2 * latin.length; i++)
            tv_append_bytes(&wide, (int)(i % 2) == is_big_endian ? &latin.bytes[i / 2] : "", 1);
        assert_reads_as_saved(&wide);
    }
}
END_TEST

START_TEST(aliases_and_nesting_are_limited) {
    TvText wide = {.arena = test_arena};
    TvText deep = {.arena = test_arena};
    tv_append(&wide, "requires:\n- &a0 [1, 1]\n");
    tv_append(&deep, "requires:\n- &a0 [1]\n");
    for (int i = 1; i < 100; i++) {
        tv_appendf(&wide, "- &a%d [*a%d, *a%d]\n", i, i - 1, i - 1);
        tv_appendf(&deep, "- &a%d [*a%d]\n", i, i - 1);
    }
    TV_ASSERT_CONTAINS(tv_test_bind_error(kernel(), tv_text_string(&wide)), "aliases expanded");
    TV_ASSERT_CONTAINS(tv_test_bind_error(kernel(), tv_text_string(&deep)), "64 levels");
    char *brackets = memset(tv_allocate(test_arena, 100001, 1), '[', 100000);
    TV_ASSERT_CONTAINS(tv_test_bind_error(kernel(), brackets), "64 levels");
}
END_TEST

static TvText npy(const char *type, const char *order, const char *shape, const char *data, size_t length) {
    TvText text = {.arena = test_arena};
    const char *header =
        tv_format(test_arena, "{'descr': '%s', 'fortran_order': %s, 'shape': %s, }\n", type, order, shape);
    tv_append_bytes(&text, (const char[]){'\x93', 'N', 'U', 'M', 'P', 'Y', 1, 0, (char)strlen(header), 0},
                    10);
    tv_append(&text, header);
    tv_append_bytes(&text, data, length);
    return text;
}

START_TEST(npy_files_are_read_in_any_order) {
    TvNpy array;
    TvError error;
    TvText file = npy(">i2", "True", "(2, 3)", "\0\1\0\4\0\2\0\5\0\3\xFF\xFA", 12);
    ck_assert(tv_read_npy(test_arena, "a.npy", file.bytes, file.length, &array, &error));
    for (size_t i = 0; i < 6; i++)
        ck_assert_int_eq(array.values[i].integer, i < 5 ? (int64_t)i + 1 : -6);
    for (size_t length = 0; length < file.length; length++)
        ck_assert(!tv_read_npy(test_arena, "a.npy", file.bytes, length, &array, &error));
    file = npy("<f2", "False", "()", "\0\xBE", 2);
    ck_assert(tv_read_npy(test_arena, "a.npy", file.bytes, file.length, &array, &error));
    ck_assert(array.rank == 0 && array.values[0].real == -1.5);
    file = npy("<i8", "False", "(4294967296, 4294967296)", "", 0);
    ck_assert(!tv_read_npy(test_arena, "a.npy", file.bytes, file.length, &array, &error));
    TV_ASSERT_CONTAINS(error.message, "limit");
    ck_assert(!tv_read_npy(test_arena, "a.npy", LFS_POINTER, strlen(LFS_POINTER), &array, &error));
    TV_ASSERT_CONTAINS(error.message, "a.npy: this is a Git LFS pointer");
}
END_TEST

START_TEST(a_launch_reads_its_files) {
    char path[] = "/tmp/tileverify-test-XXXXXX";
    TvText file = npy("|u1", "False", "(3,)", "\7\xFF\1", 3);
    int descriptor = mkstemp(path);
    ck_assert(write(descriptor, file.bytes, file.length) == (ssize_t)file.length && close(descriptor) == 0);
    const char *start = PARAMS "launches:\n- grid: [1]\n  args:\n    ";
    const char *good =
        tv_format(test_arena, "%sslots: {file: %s}\n    out: {elements: 3, expect: %s}", start, path, path);
    const TvArgument *arguments = tv_test_bind(kernel(), good)->launches.items->arguments;
    const char *misfit =
        tv_test_bind_error(kernel(), tv_format(test_arena, "%sslots: {shape: [4], file: %s}", start, path));
    ck_assert_int_eq(remove(path), 0);
    ck_assert(arguments[0].shape[0] == 3 && arguments[0].values.items[1].integer == 255);
    ck_assert(arguments[2].expected.count == 3 && arguments[2].expected.items[0].real == 7);
    TV_ASSERT_CONTAINS(misfit, "has the shape [3], not [4]");
    TV_ASSERT_CONTAINS(tv_test_bind_error(kernel(), good), "No such file");

    TvError error;
    const char *text = "launches: [{args: {x: [{file: a.npy}, {file: a.npy, expect: /b.npy}]}}]";
    TvPaths paths =
        tv_contract_files(test_arena, tv_read_contract(test_arena, "dir/c.yaml", text, strlen(text), &error));
    ck_assert_uint_eq(paths.count, 2);
    ck_assert_str_eq(paths.items[0], "dir/a.npy");
    ck_assert_str_eq(paths.items[1], "/b.npy");
}
END_TEST

TV_TEST_MAIN(errors_have_a_place_and_a_way_out, each_condition_has_its_owner, violations_can_be_accepted,
             every_key_is_read, editors_make_no_difference, aliases_and_nesting_are_limited,
             npy_files_are_read_in_any_order, a_launch_reads_its_files)
