#include "tests/unit/dumps.h"

#include "reader/dump.h"
#include "reader/print.h"
#include "reader/write.h"

const TvModule *tv_dump_from_bytes(const void *bytes, size_t length) {
    TvError error = {0};
    const TvModule *module = tv_read_dump(test_arena, "a.tir", bytes, length, &error);
    ck_assert_msg(module, "%s", error.message);
    return module;
}

const TvModule *tv_dump_from_text(const char *text) {
    return tv_dump_from_bytes(text, strlen(text));
}

const TvModule *tv_dump_from_file(const char *path) {
    size_t length;
    const char *bytes = tv_test_read_file(path, &length);
    return tv_dump_from_bytes(bytes, length);
}

const char *tv_dump_refusal(const void *bytes, size_t length) {
    TvError *error = TV_NEW(test_arena, TvError);
    ck_assert_msg(!tv_read_dump(test_arena, "a.tir", bytes, length, error), "%zu bytes were read: %.*s",
                  length, length < 900 ? (int)length : 900, (const char *)bytes);
    return error->message;
}

const char *tv_text_refusal(const char *text) {
    return tv_dump_refusal(text, strlen(text));
}

const char *tv_dump_printed(const TvModule *module, bool with_locations) {
    TvError error = {0};
    const char *text = tv_print_module(test_arena, module, with_locations, &error);
    ck_assert_msg(text, "%s", error.message);
    return text;
}

TvText tv_dump_written(const TvModule *module, bool with_locations) {
    TvError error = {0};
    TvText bytecode = {.arena = test_arena};
    ck_assert_msg(tv_write_bytecode(&bytecode, module, NULL, with_locations, &error), "%s", error.message);
    return bytecode;
}

const char *tv_entry_around(const char *body) {
    return tv_format(test_arena,
                     "entry @k(%%p: tile<ptr<f32>>, %%flags: tile<ptr<i1>>, %%n: tile<i32>, %%x: tile<f32>, "
                     "%%go: tile<i1>) {\n%s\n}\n",
                     body);
}

const TvOp *tv_first_op(const TvModule *module, TvOpcode code) {
    TV_EACH (function, module->functions)
        TV_EACH (op, (*function)->ops)
            if ((*op)->code == code)
                return *op;
    ck_abort_msg("there is no %s", tv_op_name(code));
}

void tv_assert_same_kernels(const TvModule *a, const TvModule *b, bool with_locations) {
    const char *first = strchr(tv_dump_printed(a, with_locations), '\n');
    const char *second = strchr(tv_dump_printed(b, with_locations), '\n');
    size_t same = 0;
    while (first[same] && first[same] == second[same])
        same++;
    ck_assert_msg(first[same] == second[same], "\"%.200s\" against \"%.200s\"", first + same, second + same);
}
