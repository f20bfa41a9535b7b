#include "reader/print.h"

#include <string.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/console.h"
#include "cli/output.h"
#include "reader/dump.h"
#include "reader/write.h"

static const TvOption print_options[] = {
    {"debug-info", 'g', NULL, "keep source locations"},
    {"bytecode", 0, NULL, "write bytecode 13.5, which the assembler takes, instead of text"},
    {"output", 'o', "FILE", "write there instead of to standard output"},
    {0},
};

static bool convert(TvText *converted, const TvFile *file, bool to_bytecode, bool with_locations,
                    TvError *error) {
    TvArena *arena = converted->arena;
    const TvModule *module = tv_read_dump(arena, file->path, file->bytes, file->length, error);
    if (!module)
        return false;
    if (to_bytecode)
        return tv_write_bytecode(converted, module, NULL, with_locations, error);
    const char *text = tv_print_module(arena, module, with_locations, error);
    if (text)
        tv_append(converted, text);
    return text != NULL;
}

/* What we print carries no mark, but printing it again changes nothing. */
static bool was_printed(TvArena *arena, const char *path) {
    TvFile file;
    TvError ignored;
    if (!tv_is_regular_file(path) || tv_is_stream(path) || !tv_read_file(arena, path, &file, &ignored))
        return false;
    for (int with_locations = 0; with_locations < 2; with_locations++) {
        TvText again = {.arena = arena};
        if (convert(&again, &file, tv_is_bytecode(file.bytes, file.length), with_locations, &ignored) &&
            again.length == file.length && memcmp(again.bytes, file.bytes, file.length) == 0)
            return true;
    }
    return false;
}

static int run_print(TvArena *arena, TvArguments *arguments) {
    const char *output = tv_option_is(arguments, "output", "-") ? NULL : tv_option(arguments, "output");
    if (arguments->operands.count != 1)
        return tv_complain("`print` takes one dump");
    if (tv_flag(arguments, "bytecode") && !output && isatty(STDOUT_FILENO))
        return tv_complain("bytecode is not for a terminal; name a file with --output");
    TvText converted = {.arena = arena};
    TvError error;
    TvFile file;
    tv_protect_input(arguments->operands.items[0]);
    if (!tv_read_file(arena, arguments->operands.items[0], &file, &error) ||
        !convert(&converted, &file, tv_flag(arguments, "bytecode"), tv_flag(arguments, "debug-info"),
                 &error) ||
        (output && !tv_write_output(was_printed(arena, output) ? TV_OUTPUT_RECOGNISED : TV_OUTPUT_NEW, output,
                                    converted.bytes, converted.length, &error)))
        return tv_complain("%s", error.message);
    if (!output)
        tv_show_bytes(converted.bytes, converted.length);
    return TV_STATUS_PASS;
}

const TvCommand tv_print_command = {
    "print", "FILE", "Show any dump as NVIDIA's text, or turn it into bytecode", {print_options}, run_print};
