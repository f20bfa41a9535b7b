#include "reader/print.h"

#include <unistd.h>

#include "cli/commands.h"
#include "cli/console.h"
#include "reader/dump.h"
#include "reader/write.h"

static const TvOption print_options[] = {
    {"debug-info", 'g', NULL, "keep source locations"},
    {"bytecode", 0, NULL, "write bytecode 13.5, which the assembler takes, instead of text"},
    {"output", 'o', "FILE", "write there instead of to standard output"},
    {0},
};

static bool convert(TvText *converted, const TvArguments *arguments, TvError *error) {
    TvArena *arena = converted->arena;
    TvFile file;
    if (!tv_read_file(arena, arguments->operands.items[0], &file, error))
        return false;
    const TvModule *module = tv_read_dump(arena, file.path, file.bytes, file.length, error);
    if (!module)
        return false;
    if (tv_flag(arguments, "bytecode"))
        return tv_write_bytecode(converted, module, NULL, tv_flag(arguments, "debug-info"), error);
    const char *text = tv_print_module(arena, module, tv_flag(arguments, "debug-info"), error);
    if (text)
        tv_append(converted, text);
    return text != NULL;
}

static int run_print(TvArena *arena, TvArguments *arguments) {
    const char *output = tv_option_is(arguments, "output", "-") ? NULL : tv_option(arguments, "output");
    if (arguments->operands.count != 1)
        return tv_complain("`print` takes one dump");
    if (tv_flag(arguments, "bytecode") && !output && isatty(STDOUT_FILENO))
        return tv_complain("bytecode is not for a terminal; name a file with --output");
    TvText converted = {.arena = arena};
    TvError error;
    if (!convert(&converted, arguments, &error) ||
        (output && !tv_write_file(output, converted.bytes, converted.length, &error)))
        return tv_complain("%s", error.message);
    if (!output)
        tv_show_bytes(converted.bytes, converted.length);
    return TV_STATUS_PASS;
}

const TvCommand tv_print_command = {
    "print", "FILE", "Show any dump as NVIDIA's text, or turn it into bytecode", {print_options}, run_print};
