#include "model/verdict.h"

TvSite tv_site(const TvProblem *problem, const TvOp *op) {
    TvSite site = {.op = op->index,
                   .name = op->spelling ? op->spelling : tv_op_name(op->code),
                   .file = problem->module->path,
                   .line = op->line,
                   .column = op->column,
                   .dump_line = op->line};
    if (op->source.file) {
        site.file = op->source.file;
        site.line = op->source.line;
        site.column = op->source.column;
    }
    return site;
}

const char *tv_site_text(TvArena *arena, const TvSite *site) {
    return site->line ? tv_format(arena, "%s:%d", site->file, site->line)
                      : tv_format(arena, "operation %zu", site->op);
}
