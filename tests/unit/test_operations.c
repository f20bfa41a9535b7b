/* Each integer operation's term against the interpreter: at every pair of 8-bit and 1-bit values, and at the
 * edges of wider ones. The prover treats a constant operand and one that may have wrapped differently, so all
 * are tried. */
#include "base/text.h"
#include "encoder/check/launch.h"
#include "encoder/check/smt.h"
#include "encoder/search/hints.h"
#include "encoder/search/solver.h"
#include "encoder/semantics/encoding.h"
#include "runner/reference.h"
#include "tests/unit/binding.h"
#include "tests/unit/meaning.h"

/* In the text, A and B stand for the operands, T for their type and R for the result's. */
static const struct {
    const char *text;
    int result_bits; /* 0 for the operands' */
} OPERATIONS[] = {
    {"addi A, B : T", 0},
    {"subi A, B : T", 0},
    {"muli A, B : T", 0},
    {"mulhii A, B : T", 0},
    {"negi A : T", 0},
    {"absi A : T", 0},
    {"divi A, B signed : T", 0},
    {"divi A, B signed rounding<negative_inf> : T", 0},
    {"divi A, B signed rounding<positive_inf> : T", 0},
    {"divi A, B unsigned : T", 0},
    {"divi A, B unsigned rounding<positive_inf> : T", 0},
    {"remi A, B signed : T", 0},
    {"remi A, B unsigned : T", 0},
    {"mini A, B signed : T", 0},
    {"mini A, B unsigned : T", 0},
    {"maxi A, B signed : T", 0},
    {"maxi A, B unsigned : T", 0},
    {"shli A, B : T", 0},
    {"shri A, B signed : T", 0},
    {"shri A, B unsigned : T", 0},
    {"andi A, B : T", 0},
    {"ori A, B : T", 0},
    {"xori A, B : T", 0},
    {"cmpi equal A, B, signed : T -> R", 1},
    {"cmpi not_equal A, B, unsigned : T -> R", 1},
    {"cmpi less_than A, B, signed : T -> R", 1},
    {"cmpi less_than A, B, unsigned : T -> R", 1},
    {"cmpi less_than_or_equal A, B, signed : T -> R", 1},
    {"cmpi less_than_or_equal A, B, unsigned : T -> R", 1},
    {"cmpi greater_than A, B, signed : T -> R", 1},
    {"cmpi greater_than A, B, unsigned : T -> R", 1},
    {"cmpi greater_than_or_equal A, B, signed : T -> R", 1},
    {"cmpi greater_than_or_equal A, B, unsigned : T -> R", 1},
    {"exti A signed : T -> R", 64},
    {"exti A unsigned : T -> R", 64},
    {"trunci A : T -> R", 1},
    {"trunci A : T -> R", 8},
};

static const int WIDTHS[] = {1, 8, 16, 32, 64};

enum { EDGES = 32, MOST_VALUES = 256, FILLS = 2 };

typedef struct {
    const char *text;
    int bits, result_bits, count;
    int64_t values[MOST_VALUES];
    uint64_t *results[FILLS]; /* by the first operand, then the second */
} Table;

static TvInt wrapped(TvInt value, int bits) {
    return tv_meaning_of_operation(TV_TERM_WRAP, bits, value, 0);
}

static void choose_values(Table *table) {
    const int bits = table->bits;
    const TvInt half = tv_power_of_two(bits - 1), root = tv_power_of_two(bits / 2);
    const TvInt centres[EDGES / 4] = {0, 4, -4, bits, root, -root, half / 2, half};
    table->count = bits <= 8 ? 1 << bits : EDGES;
    for (int i = 0; i < table->count; i++)
        table->values[i] = (int64_t)wrapped(bits <= 8 ? i : centres[i / 4] + i % 4 - 2, bits);
}

static void write_operation(TvText *text, const Table *table, const char *name, const char *a, const char *b,
                            const char *shape) {
    tv_appendf(text, "%%%s = ", name);
    for (const char *at = table->text; *at; at++)
        if (*at == 'A' || *at == 'B')
            tv_appendf(text, "%%%s", *at == 'A' ? a : b);
        else if (*at == 'T' || *at == 'R')
            tv_appendf(text, "tile<%si%d>", shape, *at == 'T' ? table->bits : table->result_bits);
        else
            tv_append_bytes(text, at, 1);
    tv_append(text, "\n");
}

static const char *literal(const Table *table, int position) {
    return tv_format(test_arena, "%lld", (long long)(table->bits == 1 ? position : table->values[position]));
}

static const char *kernel_to_run(const Table *table) {
    const int n = table->count, bits = table->bits, result = table->result_bits;
    TvText text = {.arena = test_arena};
    tv_appendf(&text, "entry @k(%%out: tile<ptr<i%d>>) {\n%%values = constant <i%d: [", result, bits);
    for (int i = 0; i < n; i++)
        tv_appendf(&text, "%s%s", i ? ", " : "", literal(table, i));
    tv_appendf(&text, "]> : tile<%dxi%d>\n", n, bits);
    const char *square = tv_format(test_arena, "%dx%dx", n, n);
    for (int i = 0; i < 2; i++) {
        const char *line = tv_format(test_arena, "tile<%dx%dxi%d>", i ? 1 : n, i ? n : 1, bits);
        tv_appendf(&text, "%%line%d = reshape %%values : tile<%dxi%d> -> %s\n", i, n, bits, line);
        tv_appendf(&text, "%%%c = broadcast %%line%d : %s -> tile<%si%d>\n", "ab"[i], i, line, square, bits);
    }
    write_operation(&text, table, "result", "a", "b", square);
    const char *tensor = tv_format(test_arena, "tensor_view<%si%d, strides=[%d,1]>", square, result, n);
    const char *view = tv_format(test_arena, "partition_view<tile=(%dx%d), %s>", n, n, tensor);
    tv_appendf(&text,
               "%%tensor = make_tensor_view %%out, shape = [%d, %d], strides = [%d, 1] : %s\n"
               "%%view = make_partition_view %%tensor : %s\n%%zero = constant <i32: 0> : tile<i32>\n"
               "%%done = store_view_tko weak %%result, %%view[%%zero, %%zero] : tile<%si%d>, %s, tile<i32> "
               "-> token\nreturn\n}\n",
               n, n, n, tensor, view, square, result, view);
    return tv_text_string(&text);
}

static void run_interpreter(Table *table) {
    const int cells = table->count * table->count;
    const TvProblem *problem = tv_test_bind(
        kernel_to_run(table),
        tv_format(
            test_arena,
            "params: [out: pointer]\nlaunches: [{grid: [1, 1, 1], seed: 0, args: {out: {elements: %d}}}]",
            cells));
    TvError error;
    const TvStorage *storage = tv_lay_out(test_arena, problem, problem->launches.items, &error);
    for (int fill = 0; fill < FILLS; fill++) {
        TvImage *image = tv_launch_image(test_arena, storage, &error);
        ck_assert_msg(
            image && tv_run_reference(test_arena, image, &(TvReferenceOptions){fill, .threads = 1}, &error),
            "%s", error.message);
        table->results[fill] = TV_NEW_ARRAY(test_arena, uint64_t, (size_t)cells);
        for (int i = 0; i < cells; i++)
            table->results[fill][i] = tv_image_element(image, &storage->params[0], i);
    }
}

/* Its last operations are the one on two sums, then two for each constant. */
static const char *kernel_to_encode(const Table *table) {
    const char *type = tv_format(test_arena, "tile<i%d>", table->bits);
    TvText text = {.arena = test_arena};
    tv_appendf(&text, "entry @k(%%a: %s, %%b: %s, %%shift: %s) {\n", type, type, type);
    tv_appendf(&text, "%%left = addi %%a, %%shift : %s\n%%right = subi %%b, %%shift : %s\n", type, type);
    for (int i = 0; i < table->count; i++)
        tv_appendf(&text, "%%c%d = constant <i%d: %s> : %s\n", i, table->bits, literal(table, i), type);
    write_operation(&text, table, "both", "left", "right", "");
    for (int i = 0; i < table->count; i++) {
        const char *constant = tv_format(test_arena, "c%d", i);
        write_operation(&text, table, tv_format(test_arena, "%s_first", constant), constant, "b", "");
        write_operation(&text, table, tv_format(test_arena, "%s_second", constant), "a", constant, "");
    }
    tv_append(&text, "return\n}\n");
    return tv_text_string(&text);
}

typedef struct {
    const TvParameter *parameters;
    TvInt slots[3], undefined;
    bool *is_open;
} Operands;

static TvInt operand_value(const void *state, TvTerm symbol, TvInt argument) {
    const Operands *operands = state;
    (void)argument;
    for (size_t i = 0; i < TV_COUNT_OF(operands->slots); i++)
        if (operands->parameters[i].value == symbol)
            return symbol->range.low < 0 ? operands->slots[i] : operands->slots[i] & 1;
    *operands->is_open = true;
    return operands->undefined;
}

static void compare(const Table *table, const TvEncoding *encoding, TvTerm term, int i, int j, TvInt shift) {
    const int bits = table->bits, cell = i * table->count + j;
    const TvInt a = table->values[i], b = table->values[j];
    bool is_open = false;
    Operands operands = {
        encoding->parameters, {wrapped(a - shift, bits), wrapped(b + shift, bits), shift}, 0, &is_open};
    const TvInt value = tv_meaning(term, operand_value, &operands);
    const bool is_defined = table->results[0][cell] == table->results[1][cell];
    const bool overflows = a == -tv_power_of_two(bits - 1) && b == -1;
    if (is_open ? is_defined && !overflows
                : !is_defined || wrapped(value - table->results[0][cell], table->result_bits) != 0)
        ck_abort_msg("%s at i%d, A = %lld, B = %lld: the interpreter has %s, and the term %s", table->text,
                     bits, (long long)a, (long long)b,
                     is_defined ? tv_int_text(test_arena, table->results[0][cell]) : "any value",
                     is_open ? "any value" : tv_int_text(test_arena, value));
}

static void check_terms(const Table *table) {
    const TvProblem *problem = tv_test_bind(kernel_to_encode(table), "{}");
    TvEncoding *encoding =
        tv_encode(test_arena, tv_smt_new(test_arena), problem, (TvEncodingOptions){.hinter = tv_find_hint});
    const int count = table->count, seconds = strchr(table->text, 'B') ? count : 1;
    TvTerms terms = {0};
    for (size_t at = 2 + (size_t)count; at + 1 < problem->entry->ops.count; at++)
        TV_PUSH(test_arena, terms,
                tv_bits_of(encoding, tv_result(problem->entry->ops.items[at], 0), TV_SCALAR_LANE));
    ck_assert(terms.items && !encoding->logic->overflowed);
    for (int i = 0; i < count; i++)
        for (int j = 0; j < seconds; j++) {
            compare(table, encoding, terms.items[0], i, j, table->values[(7 * i + 3 * j) % count]);
            compare(table, encoding, terms.items[1 + 2 * i], i, j, 0);
            compare(table, encoding, terms.items[2 + 2 * j], i, j, 0);
        }
}

/* The high half of 128 bits is beyond the evaluator here. */
static bool is_tried(const Table *table) {
    if (!strncmp(table->text, "exti", 4) || !strncmp(table->text, "mulhii", 6))
        return table->bits < 64;
    return strncmp(table->text, "trunci", 6) != 0 || table->bits > table->result_bits;
}

START_TEST(the_term_has_the_interpreters_value) {
    for (size_t i = 0; i < TV_COUNT_OF(WIDTHS); i++) {
        Table table = {OPERATIONS[_i].text, WIDTHS[i], .result_bits = OPERATIONS[_i].result_bits};
        table.result_bits = table.result_bits ? table.result_bits : table.bits;
        if (!is_tried(&table))
            continue;
        choose_values(&table);
        run_interpreter(&table);
        check_terms(&table);
    }
}
END_TEST

int main(void) {
    TCase *tests = tv_tests_new();
    tcase_add_loop_test(tests, the_term_has_the_interpreters_value, 0, TV_COUNT_OF(OPERATIONS));
    return tv_run_tests(__FILE__, tests);
}
