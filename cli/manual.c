#include "cli/manual.h"

#include <string.h>

#include "base/version.h"
#include "cli/commands.h"
#include "cli/console.h"

static const char purpose[] =
    "prove GPU tile kernels free of data races and out-of-bounds accesses, or show the fault";

static const char *const statuses[] = {
    [TV_STATUS_PASS] = "every kernel is race-free, or what was found is excused",
    [TV_STATUS_RACE] = "a race or another violation was found and replayed",
    [TV_STATUS_ERROR] = "a bad dump, contract or command line, or output that could not be written",
    [TV_STATUS_UNKNOWN] = "a kernel was not decided",
    [TV_STATUS_MISMATCH] = "the GPU's result differs from the interpreter's",
    [TV_STATUS_NO_GPU] = "no GPU, driver or assembler",
};

static const char status_order[] = "A run ends with the first of 1, 4, 2, 3, 5, 0 that occurs.";

static const char *spelling_of(TvArena *arena, const TvOption *option) {
    return tv_format(arena, "%s--%s%s%s", option->letter ? tv_format(arena, "-%c, ", option->letter) : "",
                     option->name, option->value ? " " : "", option->value ? option->value : "");
}

static void append_options(TvText *help, const TvCommand *command) {
    enum { COLUMN = 26 };
    TvOptions options = tv_options_of(help->arena, command);
    TV_EACH (option, options) {
        const char *spelling = tv_format(help->arena, "%s%s", (*option)->letter ? "" : "    ",
                                         spelling_of(help->arena, *option));
        if (strlen(spelling) > COLUMN) {
            tv_appendf(help, "  %s\n", spelling);
            spelling = "";
        }
        tv_appendf(help, "  %-*s  %s\n", COLUMN, spelling, (*option)->help);
    }
}

const char *tv_command_help(TvArena *arena, const TvCommand *command) {
    TvText help = {.arena = arena};
    tv_appendf(&help, "Usage: tileverify %s [OPTION]... %s\n\n%s.\n\nOptions:\n", command->name,
               command->operands, command->summary);
    append_options(&help, command);
    return tv_text_string(&help);
}

const char *tv_program_help(TvArena *arena) {
    TvText help = {.arena = arena};
    tv_appendf(&help,
               "tileverify: %s\n\nUsage: tileverify [check] [OPTION]... PATH...\n"
               "       tileverify COMMAND --help\n       tileverify --version\n\nCommands:\n",
               purpose);
    for (const TvCommand *const *command = tv_commands; *command; command++)
        tv_appendf(&help, "  %-9s %s\n", (*command)->name, (*command)->summary);
    tv_append(&help, "\nA PATH is a dump in text or bytecode, a folder of them, or - for standard "
                     "input.\n\nOptions of check:\n");
    append_options(&help, tv_commands[0]);
    tv_append(&help, "\nExit status:\n");
    for (size_t status = 0; status < TV_COUNT_OF(statuses); status++)
        tv_appendf(&help, "  %zu  %s\n", status, statuses[status]);
    tv_appendf(&help, "%s\n", status_order);
    return tv_text_string(&help);
}

static const char *for_roff(TvArena *arena, const char *words) {
    TvText text = {.arena = arena};
    for (tv_append(&text, "\\&"); *words; words++)
        tv_appendf(&text, "%s%c", strchr("-\\", *words) ? "\\" : "", *words);
    return tv_text_string(&text);
}

static void append_entry(TvText *page, const char *term, const char *meaning) {
    tv_appendf(page, ".TP\n\\fB%s\\fR\n%s\n", for_roff(page->arena, term), for_roff(page->arena, meaning));
}

static const char *man_page(TvArena *arena) {
    TvText page = {.arena = arena};
    tv_appendf(&page, ".TH TILEVERIFY 1 \"\" \"tileverify %s\"\n.SH NAME\ntileverify \\- %s\n", TV_VERSION,
               purpose);
    tv_append(&page,
              ".SH SYNOPSIS\n\\fBtileverify\\fR [\\fICOMMAND\\fR] [\\fIOPTION\\fR]... \\fIPATH\\fR...\n"
              ".SH DESCRIPTION\nReads the text or bytecode that cuTile and Triton emit.\n"
              "A kernel is \\fBrace\\-free\\fR when that is proved for every launch that the listed "
              "assumptions allow,\n"
              "has a \\fBrace\\fR when an interpreter has replayed one, is \\fBunsafe\\fR when it has "
              "replayed another\n"
              "violation, such as an access out of bounds, and is otherwise \\fBunknown\\fR.\n"
              "The default command is \\fBcheck\\fR.\n.SH COMMANDS\n");
    for (const TvCommand *const *command = tv_commands; *command; command++) {
        tv_appendf(&page, ".SS %s %s\n%s.\n", (*command)->name, for_roff(arena, (*command)->operands),
                   for_roff(arena, (*command)->summary));
        TvOptions options = tv_options_of(arena, *command);
        TV_EACH (option, options)
            append_entry(&page, spelling_of(arena, *option), (*option)->help);
    }
    tv_appendf(&page, ".SH EXIT STATUS\n%s\n", status_order);
    for (size_t status = 0; status < TV_COUNT_OF(statuses); status++)
        append_entry(&page, tv_format(arena, "%zu", status), statuses[status]);
    tv_append(&page, ".SH FILES\n");
    append_entry(&page, "NAME.yaml", "the contract of the dump NAME.tir: how the kernel is launched");
    append_entry(&page, "tileverify.yaml", "a project's settings, in the working directory or above");
    tv_append(&page, ".SH ENVIRONMENT\n");
    append_entry(&page, "TILEVERIFY_CACHE_DIR",
                 "the cache; otherwise tileverify under XDG_CACHE_HOME or ~/.cache");
    append_entry(&page, "NO_COLOR", "turns colour off");
    append_entry(&page, "GITHUB_ACTIONS, GITHUB_STEP_SUMMARY", "turn on annotations and the job summary");
    return tv_text_string(&page);
}

static int run_manual(TvArena *arena, TvArguments *arguments) {
    const char *form = arguments->operands.count == 1 ? arguments->operands.items[0] : "";
    if (strcmp(form, "man") == 0)
        tv_show(man_page(arena));
    else if (strcmp(form, "bash") == 0)
        tv_show(tv_bash_completion(arena));
    else if (strcmp(form, "zsh") == 0)
        tv_show(tv_zsh_completion(arena));
    else if (strcmp(form, "fish") == 0)
        tv_show(tv_fish_completion(arena));
    else
        return tv_complain("`manual` takes one of %s", arguments->command->operands);
    return TV_STATUS_PASS;
}

const TvCommand tv_manual_command = {
    "manual", "man|bash|zsh|fish", "Print the man page, or completion for a shell", {NULL}, run_manual};
