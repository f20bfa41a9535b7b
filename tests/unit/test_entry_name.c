#include "tests/unit/binding.h"

static const TvProblem *bind_name(const char *name, const char *slots, const char *contract) {
    return tv_test_bind(tv_test_entry(name, slots, ""), contract);
}

START_TEST(facts_are_read) {
    const TvProblem *problem =
        bind_name("my_Kernel_Kt2_A2f32_1s3v8l16_2i4t1_p16_Su32_I64_A1i64_iw_A1f32_u", "FiiiiiLllFii", "");
    const TvParam *params = problem->params.items;
    ck_assert(problem->name_states_facts && problem->params.count == 4);
    ck_assert_str_eq(problem->function_name, "my_Kernel");
    ck_assert(params[0].shape[0].is_fixed && params[0].shape[0].value == 3 && !params[0].shape[1].is_fixed);
    ck_assert(params[0].shape[1].multiple == 4 && params[0].shape[0].multiple == 1);
    ck_assert(params[0].stride[0].multiple == 8 && params[0].stride[0].minimum == 16);
    ck_assert(params[0].stride[1].is_fixed && params[0].stride[1].value == 1 && params[0].alignment == 16);
    ck_assert(!params[0].may_overlap_self && params[0].max_elements == INT64_C(1) << 31);
    ck_assert(params[1].kind == TV_PARAM_SCALAR && params[1].is_unsigned && params[1].slot == 5);
    ck_assert_str_eq(params[2].name, "arg2");
    ck_assert(params[2].may_overlap_self && params[2].index_bits == 64 && params[2].max_elements == 0);
    ck_assert(params[3].index_is_unsigned && params[3].index_bits == 32);
}
END_TEST

START_TEST(a_name_that_does_not_fit_is_not_believed) {
    static const char *const cases[][2] = {
        {"k_Kt1_A1f32_1t1", "Fiii"},
        {"k_Kt1_A1f32_1t1", "Fi"},
        {"k_Kt1_A1f32_1t1", "Iii"},
        {"k_Kt1_A1f32_1t1", "Fll"},
        {"k_Kt1_A1f32_w", "Fii"},
        {"k_Kt1_A1f32_2t1", "Fii"},
        {"k_Kt1_A1f32_1t1_1t2", "Fii"},
        {"k_Kt1_A1f32_1v0", "Fii"},
        {"k_Kt1_A1f32_x", "Fii"},
        {"k_Kt1_A1f32_Q", "Fii"},
        {"k_Kx1_A1f32", "Fii"},
        {"k_Kt1_Si32", "f"},
        {"k_Kt1_Si32", "I"},
        {"k_Kt1_LA1f32", "Fi"},
        {"k_Kt1_T2Si32", "i"},
        {"k_Kt1_Si32_Cs_open", "i"},
    };
    for (size_t i = 0; i < TV_COUNT_OF(cases); i++) {
        const TvProblem *problem = bind_name(cases[i][0], cases[i][1], "");
        ck_assert_msg(!problem->name_states_facts, "%s", cases[i][0]);
        ck_assert_uint_eq(problem->params.count, strlen(cases[i][1]));
    }
}
END_TEST

START_TEST(alias_groups_are_pairwise_and_a_contract_overrules_them) {
    const char *name = "k_Kt1_A1f32_g0_I1_A1f32_g0g1_A1f32_g1_LA1f32_g1_LA1f32_LiA1f32";
    const TvProblem *problem =
        bind_name(name, "FiiFiiFiiLiLiLi", "in_place: [[arg1, arg2]]\nmay_alias: [[arg0, arg4]]");
    ck_assert_int_eq(tv_aliasing(problem, 1, 0), TV_ALIAS_ANY);
    ck_assert_int_eq(tv_aliasing(problem, 0, 2), TV_ALIAS_NEVER);
    ck_assert_int_eq(tv_aliasing(problem, 2, 1), TV_ALIAS_IN_PLACE);
    ck_assert_int_eq(tv_aliasing(problem, 2, 3), TV_ALIAS_ANY);
    ck_assert_int_eq(tv_aliasing(problem, 4, 0), TV_ALIAS_ANY);
    const TvParam *lists = problem->params.items + 3;
    ck_assert(lists[0].items_may_alias && !lists[1].items_may_alias && lists[2].items_may_alias);
    ck_assert(lists[0].scalar == TV_F32 && lists[0].rank == 1);
}
END_TEST

static TvInt constant_value(const TvProblem *problem, const char *name) {
    const TvNamedConstant *constant = tv_find_constant(problem, name);
    ck_assert_msg(constant && constant->has_value, "%s", name);
    return constant->value;
}

START_TEST(constants_are_named_in_their_place) {
    const char *name = "k_Kt2_Si32_I_5_F3ff0000000000000_Si32_B1_Cs_a___k_z_Cn__Ce_m_zE_zA_z_Cd_f32_I64";
    ck_assert_uint_eq(bind_name(name, "ii", "params: [n, m]")->constants.count, 0);
    const TvProblem *problem = bind_name(name, "ii", "params: [n, m, CAUSAL: constant]");
    ck_assert(constant_value(problem, "CAUSAL") == 1);
    problem = bind_name(name, "ii", "params: [n, LOW, SCALE, m, CAUSAL, s, none, e, type, TILE]");
    ck_assert(constant_value(problem, "LOW") == -5 && constant_value(problem, "TILE") == 64);
    ck_assert(!tv_find_constant(problem, "SCALE")->has_value);
    ck_assert_str_eq(problem->params.items[1].name, "m");
    problem =
        bind_name("k_Kt1_Si32", "i", "params: [n, TILE: constant]\nconstants: {TILE: 2**5, TWICE: 2 * TILE}");
    ck_assert(constant_value(problem, "TWICE") == 64);

    const char *dump = tv_test_entry("k_Kt1_Si32_I64", "i", "");
    TV_ASSERT_CONTAINS(tv_test_bind_error(dump, "params: [n, T: constant]\nconstants: {T: 32}"), "`T` is 64");
    TV_ASSERT_CONTAINS(tv_test_bind_error(dump, "params: [T: constant, n]"), "makes `T` scalar");
    TV_ASSERT_CONTAINS(tv_test_bind_error(dump, "params: [n: array(1)]"), "makes `n` scalar");
    TV_ASSERT_CONTAINS(tv_test_bind_error(dump, "params: [a, b, c]"), "scalar, constant");
}
END_TEST

START_TEST(tuples_and_dataclasses_are_flattened) {
    const char *name = "k_Kt2_T2A1f32_1t1T2Si32I8_Dm_zConfig_z2Si32Sf32";
    const TvProblem *problem =
        bind_name(name, "Fiiiif", "params: [x, n, config.m, config.scale]\nrequires: [n < config.m]");
    ck_assert_uint_eq(problem->requires.items[0].expr->operands.items[1]->param, 2);
    problem =
        bind_name(name, "Fiiiif", "params: [t, c]\nrequires: ['t[0].shape[0] == t[1][0] * t[1][1] + c[0]']");
    ck_assert_str_eq(problem->params.items[1].name, "t[1][0]");
    ck_assert(constant_value(problem, "t[1][1]") == 8);
}
END_TEST

START_TEST(the_closest_document_serves) {
    const char *contract = "params: [any_kernel]\n---\nkernel: k\nparams: [function]\n---\nkernel: "
                           "k_Kt1_Si32_I2\nparams: [entry]\n---\n";
    static const char *const cases[][2] = {{"k_Kt1_Si32_I2", "entry"}, {"k_Kt1_Si32_I3", "function"},
                                           {"k_entry", "function"},    {"k", "function"},
                                           {"_Z1k3Foo", "function"},   {"_ZN2ns1kILi4EEEvi", "function"},
                                           {"_Z9k", "any_kernel"},     {"k2", "any_kernel"}};
    for (size_t i = 0; i < TV_COUNT_OF(cases); i++)
        ck_assert_str_eq(bind_name(cases[i][0], "i", contract)->params.items[0].name, cases[i][1]);
    ck_assert_ptr_null(bind_name("other", "i", "kernel: k")->contract_path);
}
END_TEST

TV_TEST_MAIN(facts_are_read, a_name_that_does_not_fit_is_not_believed,
             alias_groups_are_pairwise_and_a_contract_overrules_them, constants_are_named_in_their_place,
             tuples_and_dataclasses_are_flattened, the_closest_document_serves)
