#include "tests/unit/dumps.h"

static const TvOp *read_op(const char *body, TvOpcode code) {
    return tv_first_op(tv_dump_from_text(tv_entry_around(body)), code);
}

START_TEST(every_dialect_gives_the_same_ir) {
    const char *text = tv_test_read_file("tests/dumps/dialects.mlir", NULL);
    const TvModule *modules[4];
    for (size_t i = 0; i < TV_COUNT_OF(modules); i++) {
        const char *end = strstr(text + 1, "// -----");
        modules[i] = tv_dump_from_bytes(text, end ? (size_t)(end - text) : strlen(text));
        tv_assert_same_kernels(modules[0], modules[i], false);
        ck_assert_int_eq(modules[i]->dialect, i == 3 ? TV_DIALECT_RUST_TEXT : TV_DIALECT_NVIDIA_TEXT);
        ck_assert_str_eq(modules[i]->name, "m");
        text = end ? end : text;
    }
    ck_assert_int_eq(tv_dump_from_text(tv_dump_printed(modules[3], false))->dialect, TV_DIALECT_RUST_TEXT);
}

START_TEST(cases_keep_their_own_names) {
    const TvModule *module = tv_dump_from_file("tests/dumps/dialects.mlir");
    ck_assert_uint_eq(module->functions.count, 4);
    for (size_t part = 0; part < 4; part++) {
        ck_assert_uint_eq(module->functions.items[part]->part, part);
        TV_EACH (op, module->functions.items[part]->ops)
            if ((*op)->code == TV_OP_GET_GLOBAL)
                ck_assert_ptr_eq((*op)->attributes.global, module->globals.items[part]);
    }
}

START_TEST(operands_get_their_roles) {
    const TvModule *module = tv_dump_from_file("tests/dumps/everything.tir");
    const TvOp *swap = tv_first_op(module, TV_OP_ATOMIC_CAS_TKO);
    ck_assert(swap->roles.target == tv_operand(swap, 0) && swap->roles.expected == tv_operand(swap, 1));
    ck_assert(swap->roles.value == tv_operand(swap, 2) && swap->roles.mask == tv_operand(swap, 3) &&
              !swap->roles.token);
    const TvOp *store = tv_first_op(module, TV_OP_STORE_VIEW_TKO);
    ck_assert(store->roles.value == tv_operand(store, 0) && store->roles.target == tv_operand(store, 1));
    ck_assert(store->roles.indices.count == 2 && store->attributes.inbounds == 2);
    const TvOp *update = tv_first_op(module, TV_OP_ATOMIC_RED_VIEW_TKO);
    ck_assert(update->roles.value == tv_operand(update, 3) && update->roles.token == tv_result(store, 0));
    ck_assert(update->attributes.mode == TV_RMW_ADDF && update->attributes.scope == TV_SCOPE_DEVICE);
    ck_assert_ptr_nonnull(tv_first_op(module, TV_OP_MEMORY_FENCE_ALIAS_TKO)->roles.token);
}

START_TEST(padding_is_not_taken_for_a_mask) {
    const TvOp *load = read_op("load_ptr_tko weak %p, %x : tile<ptr<f32>>, tile<f32> -> tile<f32>, token",
                               TV_OP_LOAD_PTR_TKO);
    ck_assert(load->roles.padding && !load->roles.mask);
    load = read_op("load_ptr_tko weak %flags, %go : tile<ptr<i1>>, tile<i1> -> tile<i1>, token",
                   TV_OP_LOAD_PTR_TKO);
    ck_assert(!load->roles.padding && load->roles.mask);
    load = read_op("%no = constant <i1: false> : tile<1xi1> %one = reshape %no : tile<1xi1> -> tile<i1>\n"
                   "load_ptr_tko weak %flags, %one : tile<ptr<i1>>, tile<i1> -> tile<i1>, token",
                   TV_OP_LOAD_PTR_TKO);
    ck_assert(load->roles.padding && !load->roles.mask);
}

START_TEST(what_is_unsaid_is_filled_in) {
    ck_assert_int_eq(read_op("divi %n, %n signed : tile<i32>", TV_OP_DIVI)->attributes.rounding,
                     TV_ROUND_ZERO);
    ck_assert_int_eq(
        read_op("divi %n, %n signed {rounding_mode = 2} : tile<i32>", TV_OP_DIVI)->attributes.rounding,
        TV_ROUND_ZERO);
    ck_assert_int_eq(read_op("exp %x : tile<f32>", TV_OP_EXP)->attributes.rounding, TV_ROUND_FULL);
    ck_assert(read_op("shri %n, %n unsigned : tile<i32>", TV_OP_SHRI)->attributes.is_unsigned);
    ck_assert(!read_op("shri %n, %n signed : tile<i32>", TV_OP_SHRI)->attributes.is_unsigned);
    const TvOp *branch = read_op("if %go {}", TV_OP_IF);
    ck_assert_uint_eq(branch->regions.count, 2);
    ck_assert_int_eq(tv_terminator(branch->regions.items[1])->code, TV_OP_YIELD);
    ck_assert_int_eq(tv_terminator(branch->parent)->code, TV_OP_RETURN);
    const TvOp *view =
        tv_first_op(tv_dump_from_file("tests/dumps/everything.tir"), TV_OP_MAKE_GATHER_SCATTER_VIEW);
    ck_assert(tv_result(view, 0)->type->dim_map[1] == 1 && tv_result(view, 0)->type->scalar == TV_F32);
}

START_TEST(constants_are_bit_patterns) {
    static const struct {
        const char *text;
        size_t count;
        uint64_t last;
    } CASES[] = {
        {"<i8: -1> : tile<4xi8>", 1, 0xFF},
        {"<i16: [7, 7]> : tile<2xi16>", 1, 7},
        {"<i1: [[true], [false]]> : tile<2x1xi1>", 2, 0},
        {"<i1: \"0x0080\"> : tile<16xi1>", 16, 1},
        {"<i1: \"0x00FF\"> : tile<2xi1>", 2, 1},
        {"<i16: \"0x01003412\"> : tile<2xi16>", 2, 0x1234},
        {"<tf32: 1.0> : tile<tf32>", 1, 0x3F800000},
        {"<tf32: 0x1FC00> : tile<tf32>", 1, 0x3F800000},
        {"<f16: 70000.0> : tile<f16>", 1, 0x7C00},
        {"<f64: -0.0> : tile<f64>", 1, 0x8000000000000000},
    };
    for (size_t i = 0; i < TV_COUNT_OF(CASES); i++) {
        TvConstant constant =
            read_op(tv_format(test_arena, "constant %s", CASES[i].text), TV_OP_CONSTANT)->attributes.constant;
        ck_assert_msg(constant.count == CASES[i].count && constant.bits[constant.count - 1] == CASES[i].last,
                      "%s", CASES[i].text);
    }
}

START_TEST(locations_of_every_form) {
    const char *text = tv_format(
        test_arena,
        "#a = loc(\"a.py\":3:4 to :9)\n%s#b = #cuda_tile.di_loc<#c in #scope>\n#c = loc(\"c.py\":5:6)",
        tv_entry_around("  make_token : token loc(callsite(callsite(\"x\"(#a) at #b) at "
                        "fused<\"m\">[unknown, \"d.py\":7]))"));
    const TvOp *op = tv_first_op(tv_dump_from_text(text), TV_OP_MAKE_TOKEN);
    ck_assert(op->line == 3 && op->column == 3);
    TV_ASSERT_CONTAINS(tv_dump_printed(tv_dump_from_text(text), true),
                       "loc(callsite(\"a.py\":3:4 at callsite(\"c.py\":5:6 at \"d.py\":7:0)))");
}

START_TEST(joined_dumps_do_not_borrow_each_others_locations) {
    const TvModule *module = tv_dump_from_text(
        "entry @a() {} loc(#l)\n#l = loc(\"a\":1:1)\nentry @b() {} loc(#l)\n#l = loc(\"b\":1:1)");
    ck_assert(module->functions.count == 2 && !module->functions.items[0]->source.file);
}

START_TEST(something_newer_costs_only_its_own_entry) {
    static const char *const CASES[][2] = {
        {"if %go { %r = warp_sync %n {a = \"}\"} : tile<i32> -> token }",
         "2:15: unknown operation `warp_sync`"},
        {"store_ptr_tk weak %p, %x", "2:1: unknown operation `store_ptr_tk`; did you mean `store_ptr_tko`?"},
        {"%r = cuda_tile.mlui %n, %n : tile<i32>", "unknown operation `mlui`; did you mean `muli`?"},
        {"\"other.op\"() : () -> ()", "2:1: unknown operation `other.op`"},
        {"assume prime<1>, %n : tile<i32>", "unknown predicate `prime`"},
        {"\"cuda_tile.absi\"(%n) <{wraps}> : (tile<i32>) -> tile<i32>", "unknown attribute `wraps`"},
        {"store_ptr_tko weak %p, %x {twice} : tile<ptr<f32>>, tile<f32> -> token",
         "unknown attribute `twice`"},
    };
    for (size_t i = 0; i < TV_COUNT_OF(CASES); i++) {
        const TvModule *module = tv_dump_from_text(
            tv_format(test_arena, "%sentry @other(%%n: tile<i32>) {}", tv_entry_around(CASES[i][0])));
        const TvFunction *lost = module->functions.items[0];
        TV_ASSERT_CONTAINS(lost->unreadable, CASES[i][1]);
        ck_assert_uint_eq(lost->body->arguments.count, 5);
        ck_assert_int_eq(tv_op_effect(lost->ops.items[0]->code), TV_EFFECT_UNKNOWN);
        ck_assert_ptr_null(module->functions.items[1]->unreadable);
        ck_assert_int_eq(module->functions.items[1]->ops.items[0]->line, 4);
    }
}

START_TEST(an_entry_that_no_launch_can_call_is_not_judged) {
    const TvModule *module = tv_dump_from_text("entry @k(%t: token) {} testing$func @f(%t: tile<4xi8>) {}");
    TV_ASSERT_CONTAINS(module->functions.items[0]->unreadable, "found token");
    ck_assert(!module->functions.items[1]->is_entry && !module->functions.items[1]->unreadable);
}

TV_TEST_MAIN(every_dialect_gives_the_same_ir, cases_keep_their_own_names, operands_get_their_roles,
             padding_is_not_taken_for_a_mask, what_is_unsaid_is_filled_in, constants_are_bit_patterns,
             locations_of_every_form, joined_dumps_do_not_borrow_each_others_locations,
             something_newer_costs_only_its_own_entry, an_entry_that_no_launch_can_call_is_not_judged)
