#include <signal.h>
#include <string.h>

#include "base/spelling.h"
#include "base/version.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/gate.h"
#include "cli/manual.h"
#include "encoder/verify.h"

static const TvCommand *command_named(const char *name) {
    for (const TvCommand *const *command = tv_commands; name && *command; command++)
        if (strcmp((*command)->name, name) == 0)
            return *command;
    return NULL;
}

static const char *misspelt_command(const char *word) {
    if (!word || strpbrk(word, "-./") || tv_path_exists(word))
        return NULL;
    TvSpelling spelling = {.word = word};
    for (const TvCommand *const *command = tv_commands; *command; command++)
        tv_consider_spelling(&spelling, (*command)->name);
    return spelling.nearest;
}

static bool is_word(const char *word, const char *expected) {
    return word && strcmp(word, expected) == 0;
}

static int show_help(TvArena *arena, const TvCommand *command) {
    tv_show(command ? tv_command_help(arena, command) : tv_program_help(arena));
    return TV_STATUS_PASS;
}

static int dispatch(TvArena *arena, int argc, char *const *argv) {
    char *const *words = argc ? argv + 1 : argv;
    if (is_word(words[0], "--version") || is_word(words[0], "-V")) {
        tv_show(tv_format(arena, "tileverify %s (Z3 %s)\n", TV_VERSION, tv_solver_version()));
        return TV_STATUS_PASS;
    }
    if (is_word(words[0], "help") && !tv_path_exists("help"))
        return show_help(arena, command_named(words[1]));

    const TvCommand *named = command_named(words[0]);
    TvArguments arguments = {.command = named ? named : tv_commands[0]};
    TvError error;
    bool is_parsed =
        tv_parse_command_line(arena, named ? argc - 1 : argc, named ? words : argv, &arguments, &error);
    if (!is_parsed || !tv_flag(&arguments, "help"))
        tv_withdraw_reports(arena, &arguments);
    const char *meant = named ? NULL : misspelt_command(words[0]);
    if (meant)
        return tv_complain("`%s` is neither a file nor a command; did you mean `%s`?", words[0], meant);
    if (!is_parsed)
        return tv_complain("%s (see `tileverify %s --help`)", error.message, arguments.command->name);
    return tv_flag(&arguments, "help") ? show_help(arena, named) : arguments.command->run(arena, &arguments);
}

int main(int argc, char **argv) {
    /* A file that grows past its limit is a failed write; and we wait for our workers. */
    (void)signal(SIGXFSZ, SIG_IGN);
    (void)signal(SIGCHLD, SIG_DFL);
    TvArena *arena = tv_arena_new();
    int status = tv_final_status(dispatch(arena, argc, argv));
    tv_arena_free(arena);
    return status;
}
