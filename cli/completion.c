/* Shell completion. Whatever is not a command, an option or a choice completes as a path. */
#include <string.h>

#include "cli/commands.h"
#include "cli/manual.h"

static const char *replaced(TvArena *arena, const char *text, char old, char replacement) {
    char *copy = tv_copy_text(arena, text, strlen(text));
    for (char *at = copy; (at = strchr(at, old));)
        *at = replacement;
    return copy;
}

static const char *choices_of(TvArena *arena, const TvOption *option) {
    if (tv_option_takes_list(option))
        return tv_format(arena, "%s all", replaced(arena, option->value, ',', ' '));
    return option->value && strchr(option->value, '|') ? replaced(arena, option->value, '|', ' ') : NULL;
}

static const char *command_names(TvArena *arena, const TvCommand *const *first) {
    TvText names = {.arena = arena};
    for (; *first; first++)
        tv_appendf(&names, "%s%s", names.length ? " " : "", (*first)->name);
    return tv_text_string(&names);
}

static void append_case(TvText *script, const char *pattern, const TvCommand *command) {
    TvOptions options = tv_options_of(script->arena, command);
    tv_appendf(script, "    %s)\n        flags='", pattern);
    TV_EACH (option, options)
        tv_appendf(script, " --%s", (*option)->name);
    tv_append(script, "'\n");
    TV_EACH (option, options)
        if (choices_of(script->arena, *option))
            tv_appendf(script, "        [[ $previous == --%s ]] && choices='%s'\n", (*option)->name,
                       choices_of(script->arena, *option));
    tv_append(script, "        ;;\n");
}

/* Sets `flags` and `choices`, in the language that bash and zsh share. */
static const char *selection(TvArena *arena, const char *first_word, const char *previous_word) {
    TvText script = {.arena = arena};
    tv_appendf(&script, "    local flags choices previous=%s\n    case %s in\n", previous_word, first_word);
    for (const TvCommand *const *command = tv_commands + 1; *command; command++)
        append_case(&script, (*command)->name, *command);
    append_case(&script, "*", tv_commands[0]);
    tv_append(&script, "    esac\n");
    return tv_text_string(&script);
}

const char *tv_bash_completion(TvArena *arena) {
    return tv_format(arena,
                     "_tileverify() {\n%s"
                     "    ((COMP_CWORD == 1)) && choices='%s'\n"
                     "    [[ $2 == -* ]] && choices=$flags\n"
                     "    mapfile -t COMPREPLY < <(compgen -W \"$choices\" -- \"$2\")\n"
                     "}\ncomplete -o default -o plusdirs -F _tileverify tileverify\n",
                     selection(arena, "${COMP_WORDS[1]}", "$3"), command_names(arena, tv_commands));
}

const char *tv_zsh_completion(TvArena *arena) {
    return tv_format(arena,
                     "#compdef tileverify\n%s"
                     "    ((CURRENT == 2)) && compadd %s\n"
                     "    [[ $PREFIX == -* ]] && choices=$flags\n"
                     "    if [[ -n $choices ]]; then compadd -- ${=choices}; else _files; fi\n",
                     selection(arena, "$words[2]", "$words[CURRENT-1]"), command_names(arena, tv_commands));
}

const char *tv_fish_completion(TvArena *arena) {
    TvText script = {.arena = arena};
    for (const TvCommand *const *command = tv_commands; *command; command++) {
        tv_appendf(&script, "complete -c tileverify -n __fish_use_subcommand -a %s -d '%s'\n",
                   (*command)->name, replaced(arena, (*command)->summary, '\'', '`'));
        bool is_default = command == tv_commands;
        TvOptions options = tv_options_of(arena, *command);
        TV_EACH (option, options) {
            const char *choices = choices_of(arena, *option);
            tv_appendf(&script,
                       "complete -c tileverify -n '%s__fish_seen_subcommand_from %s' -l %s%s -d '%s'\n",
                       is_default ? "not " : "",
                       is_default ? command_names(arena, tv_commands + 1) : (*command)->name, (*option)->name,
                       choices            ? tv_format(arena, " -x -a '%s'", choices)
                       : (*option)->value ? " -r"
                                          : "",
                       replaced(arena, (*option)->help, '\'', '`'));
        }
    }
    return tv_text_string(&script);
}
