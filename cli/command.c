#include "cli/command.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "base/spelling.h"

enum { LARGEST_NUMBER = 1000000000, GETOPT_OPERAND = 1 };

static const TvOption help_option = {"help", 'h', NULL, "show this help"};

TvOptions tv_options_of(TvArena *arena, const TvCommand *command) {
    TvOptions options = {0};
    for (size_t group = 0; group < TV_OPTION_GROUPS; group++)
        for (const TvOption *option = command->options[group]; option && option->name; option++)
            TV_PUSH(arena, options, option);
    TV_PUSH(arena, options, &help_option);
    return options;
}

const TvOption *tv_find_option(TvArena *arena, const TvCommand *command, const char *name, TvError *error) {
    TvOptions options = tv_options_of(arena, command);
    TvSpelling spelling = {.word = name};
    TV_EACH (option, options) {
        if (strcmp((*option)->name, name) == 0)
            return *option;
        tv_consider_spelling(&spelling, (*option)->name);
    }
    tv_fail(error, "`%s` has no option --%s%s", command->name, name, tv_spelling_hint(arena, &spelling));
    return NULL;
}

bool tv_option_takes_path(const TvOption *option) {
    return option->value && (strcmp(option->value, "FILE") == 0 || strcmp(option->value, "DIR") == 0);
}

bool tv_option_takes_list(const TvOption *option) {
    return option->value && strchr(option->value, ',');
}

/* Whether `list` has the first item of `items`. Commas separate items, and spaces around them do not count.
 */
static bool has_item(const char *list, const char *items) {
    items += strspn(items, " ");
    size_t length = strcspn(items, ", ");
    for (list += strspn(list, ", "); *list; list += strspn(list, ", ")) {
        size_t own_length = strcspn(list, ", ");
        if (own_length == length && strncmp(list, items, length) == 0)
            return true;
        list += own_length;
    }
    return false;
}

static bool is_list_of(const char *choices, const char *items) {
    do {
        if (!has_item(choices, items) && !has_item("all", items))
            return false;
        items += strspn(items, " ");
        items += strcspn(items, ", ");
        items += strspn(items, ", ");
    } while (*items);
    return true;
}

static bool is_positive_number(const char *text, const char *characters) {
    char *end;
    double number = strtod(text, &end);
    return strspn(text, characters) == strlen(text) && !*end && number > 0 && number <= LARGEST_NUMBER;
}

static const char *misfit(TvArena *arena, const char *form, const char *value) {
    if (strcmp(form, "N") == 0)
        return is_positive_number(value, "0123456789") ? NULL : "a whole number from 1 up";
    if (strcmp(form, "SECONDS") == 0)
        return is_positive_number(value, "0123456789.e+-") ? NULL : "a number of seconds above 0";
    if (strchr(form, ','))
        return is_list_of(form, value) ? NULL : tv_format(arena, "`all` or some of %s", form);
    if (!strchr(form, '|'))
        return *value ? NULL : form;
    bool is_listed =
        !strchr(value, '|') && strstr(tv_format(arena, "|%s|", form), tv_format(arena, "|%s|", value));
    return is_listed ? NULL : form;
}

bool tv_give_option(TvArena *arena, TvArguments *arguments, const TvOption *option, const char *value,
                    TvError *error) {
    if (!option->value && value)
        return tv_fail(error, "--%s takes no value", option->name);
    if (option->value && !value)
        return tv_fail(error, "--%s needs a value: %s", option->name, option->value);
    const char *expected = value ? misfit(arena, option->value, value) : NULL;
    if (expected)
        return tv_fail(error, "--%s: expected %s, found `%s`", option->name, expected, value);
    TV_PUSH(arena, arguments->options, (TvGivenOption){option, value ? value : ""});
    return true;
}

typedef struct {
    TvText letters;
    TV_LIST(struct option) names;
} OptionTables;

/* A flag may come with a value here, so that tv_give_option can say what is wrong. */
static OptionTables tables_for_getopt(TvArena *arena, const TvCommand *command) {
    OptionTables tables = {.letters.arena = arena};
    tv_append(&tables.letters, strstr(command->operands, " -- ") ? "+:" : "-:");
    TvOptions options = tv_options_of(arena, command);
    TV_EACH (option, options) {
        const char *value = (*option)->value;
        if ((*option)->letter)
            tv_appendf(&tables.letters, "%c%s", (*option)->letter, value ? ":" : "");
        TV_PUSH(arena, tables.names,
                (struct option){(*option)->name, value ? required_argument : optional_argument, NULL, 0});
    }
    TV_PUSH(arena, tables.names, (struct option){0});
    return tables;
}

/* A name must be whole: an abbreviation would change its meaning when an option is added. */
static const TvOption *option_in(TvArena *arena, const TvCommand *command, const char *word, int letter,
                                 TvError *error) {
    if (word[1] == '-')
        return tv_find_option(arena, command, tv_copy_text(arena, word + 2, strcspn(word + 2, "=")), error);
    TvOptions options = tv_options_of(arena, command);
    TV_EACH (option, options)
        if ((*option)->letter == letter)
            return *option;
    tv_fail(error, "`%s` has no option %s", command->name, word);
    return NULL;
}

bool tv_parse_command_line(TvArena *arena, int count, char *const *words, TvArguments *arguments,
                           TvError *error) {
    OptionTables tables = tables_for_getopt(arena, arguments->command);
    TvError later;
    bool ok = true;
    optind = 0;
    for (int at = 1, code;
         (code = getopt_long(count, words, tables.letters.bytes, tables.names.items, NULL)) != -1;
         at = optind) {
        const char *value = optarg;
        if (code == GETOPT_OPERAND) {
            TV_PUSH(arena, arguments->operands, value);
            continue;
        }
        if (value && value == words[at + 1] && strncmp(value, "--", 2) == 0) { /* the value was forgotten */
            value = NULL;
            optind--;
        }
        const TvOption *option = option_in(arena, arguments->command, words[at],
                                           code == '?' || code == ':' ? optopt : code, ok ? error : &later);
        ok = option && tv_give_option(arena, arguments, option, value, ok ? error : &later) && ok;
    }
    for (int at = optind; at < count; at++)
        TV_PUSH(arena, arguments->operands, words[at]);
    return ok;
}

const char *tv_option(const TvArguments *arguments, const char *name) {
    const char *value = NULL;
    TV_EACH (given, arguments->options)
        if (strcmp(given->option->name, name) == 0)
            value = given->value;
    return value;
}

bool tv_option_is(const TvArguments *arguments, const char *name, const char *value) {
    const char *given = tv_option(arguments, name);
    return given && strcmp(given, value) == 0;
}

bool tv_option_lists(const TvArguments *arguments, const char *name, const char *choice) {
    const char *given = tv_option(arguments, name);
    return !given || has_item(given, "all") || has_item(given, choice);
}

double tv_option_number(const TvArguments *arguments, const char *name, double otherwise) {
    const char *value = tv_option(arguments, name);
    return value ? strtod(value, NULL) : otherwise;
}
