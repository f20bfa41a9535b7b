#include "cli/command.h"

#include <stdlib.h>
#include <string.h>

#include "model/spelling.h"

enum { LARGEST_NUMBER = 1000000000 };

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

/* `--name`, `--name=value`, `-x` or `-xvalue`. */
static const TvOption *split_option(TvArena *arena, const TvCommand *command, const char *word,
                                    const char **value, TvError *error) {
    if (word[1] == '-') {
        size_t length = strcspn(word, "=");
        *value = word[length] ? word + length + 1 : NULL;
        return tv_find_option(arena, command, tv_copy_text(arena, word + 2, length - 2), error);
    }
    *value = word[2] ? word + 2 : NULL;
    TvOptions options = tv_options_of(arena, command);
    TV_EACH (option, options)
        if ((*option)->letter == word[1])
            return *option;
    tv_fail(error, "`%s` has no option %s", command->name, word);
    return NULL;
}

bool tv_parse_command_line(TvArena *arena, char *const *words, TvArguments *arguments, TvError *error) {
    TvError later;
    bool ok = true;
    for (bool only_operands = false; *words; words++) {
        if (only_operands || (*words)[0] != '-' || !(*words)[1]) {
            TV_PUSH(arena, arguments->operands, *words);
            only_operands |= strstr(arguments->command->operands, " -- ") != NULL;
        } else if (strcmp(*words, "--") == 0) {
            only_operands = true;
        } else {
            const char *value;
            const TvOption *option =
                split_option(arena, arguments->command, *words, &value, ok ? error : &later);
            if (option && option->value && !value && words[1] && strncmp(words[1], "--", 2) != 0)
                value = *++words;
            ok = option && tv_give_option(arena, arguments, option, value, ok ? error : &later) && ok;
        }
    }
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
