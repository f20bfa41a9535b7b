#include "encoder/glossary.h"

#include <string.h>

#include "encoder/search/print.h"

const char *tv_op_text(const TvEncoding *encoding, const TvOp *op) {
    TvSite site = tv_site(encoding->problem, op);
    return tv_format(encoding->arena, "%s at %s", site.name, tv_site_text(encoding->arena, &site));
}

const char *tv_annotation_text(const TvEncoding *encoding, const TvOp *op) {
    return tv_format(encoding->arena,
                     op->code == TV_OP_ASSUME ? "the %s holds" : "the %s does not wrap, as its flag says",
                     tv_op_text(encoding, op));
}

const char *tv_array_text(const TvEncoding *encoding, size_t number) {
    const TvProblem *problem = encoding->problem;
    if (number < problem->params.count) {
        const TvParam *param = &problem->params.items[number];
        return param->kind == TV_PARAM_LIST ? tv_format(encoding->arena, "%s[]", param->name) : param->name;
    }
    const TvViewArray *view = &problem->view_arrays.items[number - problem->params.count];
    return tv_format(encoding->arena, "the view of %s made by %s", problem->params.items[view->param].name,
                     tv_op_text(encoding, view->view));
}

/* What follows the stem in its name, or NULL if it is another kind of symbol. */
static const char *after(const TvSymbol *symbol, TvRole role, const char *stem) {
    return symbol->role == role && !strncmp(symbol->key, stem, strlen(stem)) ? symbol->name + strlen(stem)
                                                                             : NULL;
}

bool tv_is_assemblers_choice(TvTerm application) {
    return after(application->symbol, TV_ROLE_UNMODELLED, "stray") != NULL;
}

const char *tv_symbol_text(const TvEncoding *encoding, const TvSymbol *symbol) {
    static const struct {
        TvRole role;
        const char *stem, *before, *after; /* around the operation that owns it, or else the name's number */
    } kinds[] = {
        {TV_ROLE_BLOCK, "block", "the block's id on grid axis ", ""},
        {TV_ROLE_ITERATION, "iter", "the iteration, from 0, of the enclosing loop at depth ", ""},
        {TV_ROLE_LANE, "lane", "the lane's position on axis ", " of the tile"},
        {TV_ROLE_AUXILIARY, "last_iter", "the last iteration of the ", ""},
        {TV_ROLE_UNMODELLED, "chosen", "the lane that ", " picks"},
        {TV_ROLE_UNMODELLED, "anywhere", "the undefined address of ", ", where it writes half a byte"},
        {TV_ROLE_UNMODELLED, "stray", "what the ", " touches at an index that the assembler does not mask"},
    };
    for (size_t i = 0; i < TV_COUNT_OF(kinds); i++) {
        const char *number = after(symbol, kinds[i].role, kinds[i].stem);
        if (number)
            return tv_format(encoding->arena, "%s%s%s", kinds[i].before,
                             symbol->owner ? tv_op_text(encoding, symbol->owner) : number, kinds[i].after);
    }
    if (after(symbol, TV_ROLE_AUXILIARY, "sum@") && symbol->owner)
        return tv_format(encoding->arena, "the sum of %s over all %s below the last argument",
                         tv_term_text(symbol->defined_by), tv_term_text(symbol->owner));
    const TvValue *value = symbol->owner;
    if (!value || !(symbol->role & (TV_ROLE_READ | TV_ROLE_CARRIED | TV_ROLE_UNMODELLED)))
        return NULL;
    return tv_format(encoding->arena, value->op ? "the result of %s" : "a value carried by %s",
                     tv_op_text(encoding, value->op ? value->op : value->region->owner));
}

void tv_remark(TvEncoding *encoding, const char *text) {
    TV_EACH (known, encoding->remarks)
        if (!strcmp(*known, text))
            return;
    TV_PUSH(encoding->arena, encoding->remarks, text);
}
