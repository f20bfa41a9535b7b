/* Guesses about packed sequences: offsets that say where each starts, a table with a row for each chunk, and
 * offsets that count the chunks. */
#include "base/text.h"
#include "encoder/infer/guess.h"

static const TvParam *param_of(const TvSurvey *survey, size_t param) {
    return &survey->problem->params.items[param];
}

static const char *row_count(const TvSurvey *survey, size_t param) {
    return tv_row_count_text(survey->arena, param_of(survey, param), &survey->rows[param]);
}

/* `table[2 * i + 1]` */
static const char *cell_text(const TvSurvey *survey, size_t param, int variable, int column) {
    const char *start = tv_format(survey->arena, "%s[%d * %s", param_of(survey, param)->name,
                                  (int)survey->rows[param].width, tv_variable_name(survey, variable));
    return column > 0 ? tv_format(survey->arena, "%s + %d]", start, column)
                      : tv_format(survey->arena, "%s]", start);
}

static const char *each_row(const TvSurvey *survey, size_t param) {
    return tv_format(survey->arena, " for %s in range(%s)", tv_variable_name(survey, 0),
                     row_count(survey, param));
}

static const char *sequence_length(const TvSurvey *survey, size_t offsets, const char *number) {
    const char *name = param_of(survey, offsets)->name;
    return tv_format(survey->arena, "%s[%s + 1] - %s[%s]", name, number, name, number);
}

/* A column that picks no row may count the chunks of the sequence that another picks. */
static void guess_column(TvGuesser *guesser, size_t param, int number) {
    const TvSurvey *survey = guesser->survey;
    const TvColumn *columns = survey->rows[param].columns, *column = &columns[number];
    const char *cell = cell_text(survey, param, 0, number), *each = each_row(survey, param);
    if (column->picks_row &&
        tv_guess(guesser, "all(0 <= %s < %s%s)", cell, row_count(survey, column->target), each)) {
        /* The row's number is often cut to 32 bits. */
        tv_guess(guesser, "len(%s) < 2**31", param_of(survey, column->target)->name);
        return;
    }
    tv_guess(guesser, "all(0 <= %s < %s%s)", cell, row_count(survey, param), each);
    for (int other = 0; column->step > 0 && other < survey->rows[param].width; other++)
        if (other != number && columns[other].picks_row && survey->rows[columns[other].target].is_offsets)
            tv_guess(guesser, "all(0 <= %s * %s < %s%s)", cell, tv_constant_text(survey, column->step),
                     sequence_length(survey, columns[other].target, cell_text(survey, param, 0, other)),
                     each);
}

void tv_guess_table(TvGuesser *guesser, size_t param) {
    const TvSurvey *survey = guesser->survey;
    const TvRowUse *use = &survey->rows[param];
    TvText differ = {.arena = survey->arena};
    guesser->is_range = true;
    tv_guess(guesser, "len(%s) %% %d == 0", param_of(survey, param)->name, (int)use->width);
    for (int column = 0; column < use->width; column++) {
        if (!use->columns[column].is_read)
            continue;
        guess_column(guesser, param, column);
        tv_appendf(&differ, "%s%s != %s", differ.length > 0 ? " or " : "",
                   cell_text(survey, param, 0, column), cell_text(survey, param, 1, column));
    }
    guesser->is_range = false;
    if (survey->roles[param].locates_write && !survey->options->is_never_launched)
        tv_guess(guesser, "all(%s%s for %s in range(%s))", tv_text_string(&differ), each_row(survey, param),
                 tv_variable_name(survey, 1), tv_variable_name(survey, 0));
}

/* The kernel divides a sequence's length by the size of a chunk. */
void tv_guess_chunk_offsets(TvGuesser *guesser, size_t param) {
    const TvSurvey *survey = guesser->survey;
    const char *i = tv_variable_name(survey, 0);
    for (size_t other = 0; other < survey->problem->params.count; other++) {
        if (other == param || !survey->rows[other].is_offsets ||
            survey->rows[other].row != survey->rows[param].row)
            continue;
        int64_t side = 0;
        TV_EACH (clue, survey->clues.all)
            if (clue->kind == TV_CLUE_DIVISOR && (clue->sources & tv_contents_source(other)) &&
                tv_is_literal(clue->text, &side) && side > 1)
                tv_guess(guesser, "all(%s == cdiv(%s, %s)%s)", sequence_length(survey, param, i),
                         sequence_length(survey, other, i), tv_constant_text(survey, side),
                         each_row(survey, other));
    }
}
