#include "reader/indentation.h"

#include <string.h>

enum { TAB_WIDTH = 2 };

/* With its end. */
static size_t line_length(const char *line) {
    size_t length = strcspn(line, "\n");
    return length + (line[length] != '\0');
}

static bool is_indented_by(const char *line, char blank) {
    size_t length = strspn(line, " \t");
    return !strchr("#\n", line[length]) && memchr(line, blank, length);
}

TvIndentation tv_survey_indentation(const TvText *text) {
    TvIndentation found = {0};
    int number = 1;
    for (const char *line = tv_text_string(text); *line; line += line_length(line), number++) {
        if (!found.tab_line && is_indented_by(line, '\t'))
            found.tab_line = number;
        if (!found.space_line && is_indented_by(line, ' '))
            found.space_line = number;
    }
    return found;
}

TvText tv_expand_tabs(const TvText *text) {
    bool has_spaces = tv_survey_indentation(text).space_line != 0;
    TvText expanded = {.arena = text->arena};
    for (const char *line = tv_text_string(text); *line; line += line_length(line)) {
        /* A list's dashes are part of the indentation. */
        size_t lead = has_spaces && is_indented_by(line, '\t') ? 0 : strspn(line, " \t-");
        size_t start = expanded.length;
        for (size_t i = 0; i < lead; i++)
            if (line[i] == '\t')
                tv_appendf(&expanded, "%*s", (int)(TAB_WIDTH - (expanded.length - start) % TAB_WIDTH), "");
            else
                tv_append_bytes(&expanded, line + i, 1);
        tv_append_bytes(&expanded, line + lead, line_length(line) - lead);
    }
    return expanded;
}

TvText tv_indented_like(const TvText *original, const TvText *changed) {
    TvIndentation wanted = tv_survey_indentation(original);
    if (!wanted.tab_line || wanted.space_line)
        return *changed;
    TvText text = {.arena = changed->arena};
    for (const char *line = tv_text_string(changed); *line; line += line_length(line)) {
        size_t lead = is_indented_by(line, ' ') ? strspn(line, " \t") : 0, width = 0;
        for (size_t i = 0; i < lead; i++)
            width += line[i] == '\t' ? TAB_WIDTH : 1;
        for (size_t column = 0; column < width; column += TAB_WIDTH)
            tv_append(&text, "\t");
        tv_append_bytes(&text, line + lead, line_length(line) - lead);
    }
    return text;
}
