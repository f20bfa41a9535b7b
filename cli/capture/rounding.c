#include "cli/capture/rounding.h"

#include <string.h>

#include "cli/capture/filling.h"

/* Up to the first comma or closing bracket outside brackets. */
static size_t operand_length(const char *text) {
    size_t length = 0;
    for (int depth = 0; text[length] && (depth > 0 || !strchr(",)]", text[length])); length++)
        depth += (strchr("([", text[length]) != NULL) - (strchr(")]", text[length]) != NULL);
    return length;
}

/* Returns what follows the operand and its comma or bracket. */
static const char *append_operand(TvText *text, const char *at) {
    at += strspn(at, " ");
    const int length = (int)operand_length(at);
    tv_appendf(text, memchr(at, ' ', (size_t)length) ? "(%.*s)" : "%.*s", length, at);
    return at + length + (at[length] != '\0');
}

static void append_rounded_down(TvText *text, const char *formula) {
    for (const char *call; (call = strstr(formula, "cdiv("));) {
        const bool is_factor = strchr(formula, '*') != NULL;
        tv_appendf(text, "%.*s%s", (int)(call - formula), formula, is_factor ? "(" : "");
        formula = append_operand(text, call + strlen("cdiv("));
        tv_append(text, " // ");
        formula = append_operand(text, formula);
        tv_append(text, is_factor ? ")" : "");
    }
    tv_append(text, formula);
}

static const char *rounded_grid(TvArena *arena, const TvCaughtKernel *kernel, const char *grid) {
    TvText text = {.arena = arena};
    for (size_t axis = 0; axis < TV_GRID_AXES && grid[0] && grid[1]; axis++) {
        const size_t length = 1 + operand_length(grid + 1);
        const char *formula = tv_copy_text(arena, grid, length);
        if (kernel->rounds_down[axis])
            append_rounded_down(&text, formula);
        else
            tv_append(&text, formula);
        grid += length;
    }
    tv_append(&text, grid);
    return tv_text_string(&text);
}

static void add_outputs(TvArena *arena, const TvCaughtKernel *kernel, TvAmendments *observed) {
    const TvProblem *problem = kernel->layout.problem;
    TvText names = {.arena = arena};
    for (size_t param = 0; param < problem->params.count; param++)
        if (tv_filling(kernel, param, NULL) == TV_FILLED)
            tv_appendf(&names, "%s\"%s\"", names.length ? ", " : "", problem->params.items[param].name);
    if (names.length > 0)
        TV_PUSH(
            arena, *observed,
            (TvAmendment){TV_ADD_VALUE, "outputs", tv_format(arena, "[%s]", tv_text_string(&names)), NULL});
}

const char *tv_round_down(TvArena *arena, const TvCaughtKernel *kernel, TvAmendments *observed) {
    TV_EACH (amendment, *observed) {
        const char *grid =
            strcmp(amendment->key, "grid") == 0 ? rounded_grid(arena, kernel, amendment->text) : NULL;
        if (grid && strcmp(grid, amendment->text) != 0) {
            amendment->text = grid;
            add_outputs(arena, kernel, observed);
            return grid;
        }
    }
    return NULL;
}
