/* A command, its options, and a parsed command line. Help, the man page and completion come from these. */
#ifndef TV_CLI_COMMAND_H
#define TV_CLI_COMMAND_H

#include "cli/files.h"
#include "report/record.h"

/* `value` is NULL for a flag. FILE and DIR are paths, N is a positive whole number, SECONDS a positive
 * number, "a|b" a choice, and "a,b" a list of choices or `all`; those are checked while parsing. Any other
 * word stands for free text. */
typedef struct {
    const char *name;
    char letter; /* or 0 */
    const char *value;
    const char *help;
} TvOption;

typedef struct TvCommand TvCommand;

typedef struct {
    const TvOption *option;
    const char *value; /* "" for a flag */
} TvGivenOption;

typedef struct {
    const TvCommand *command;
    TV_LIST(TvGivenOption) options;
    TvNames operands;
} TvArguments;

enum { TV_OPTION_GROUPS = 5 };

struct TvCommand {
    const char *name;
    const char *operands; /* for the usage line */
    const char *summary;
    const TvOption *options[TV_OPTION_GROUPS];          /* each list ends with {0} */
    int (*run)(TvArena *arena, TvArguments *arguments); /* returns the exit status */
};

typedef TV_LIST(const TvOption *) TvOptions;

TvOptions tv_options_of(TvArena *arena, const TvCommand *command);
const TvOption *tv_find_option(TvArena *arena, const TvCommand *command, const char *name, TvError *error);
bool tv_option_takes_path(const TvOption *option);
bool tv_option_takes_list(const TvOption *option);

/* Options may stand anywhere before `--`. Where the usage line has one, the operands are a command line, and
 * the first of them ends the options too. The error is the first mistake, and the rest is parsed all the
 * same. As in `argv`, the first word is a name, and NULL follows the last. */
bool tv_parse_command_line(TvArena *arena, int count, char *const *words, TvArguments *arguments,
                           TvError *error);
bool tv_give_option(TvArena *arena, TvArguments *arguments, const TvOption *option, const char *value,
                    TvError *error);

/* The last value given, or NULL. */
const char *tv_option(const TvArguments *arguments, const char *name);
bool tv_option_is(const TvArguments *arguments, const char *name, const char *value);
bool tv_option_lists(const TvArguments *arguments, const char *name, const char *choice); /* all by default */
double tv_option_number(const TvArguments *arguments, const char *name, double otherwise);

static inline bool tv_flag(const TvArguments *arguments, const char *name) {
    return tv_option(arguments, name) != NULL;
}

#endif
