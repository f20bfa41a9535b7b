#include "encoder/hardware/hardware.h"

#include "encoder/hardware/checks.h"
#include "encoder/search/budgets.h"
#include "encoder/search/refute.h"

bool tv_may_hold(TvEncoding *encoding, TvTerm formula) {
    if (tv_is_false(formula))
        return false;
    TvQuestion question = {0};
    tv_add_conjuncts(&question.formulas, formula);
    tv_set_budget(encoding->logic->smt, TV_HARDWARE_QUESTION_BUDGET);
    return tv_refute(encoding->launch, question, TV_EFFORT_FULL) != TV_UNSATISFIABLE;
}

const char *tv_line_of(const TvEncoding *encoding, const TvOp *op) {
    const TvSite site = tv_site(encoding->problem, op);
    return tv_site_text(encoding->arena, &site);
}

void tv_check_hardware(TvFalsifier *falsifier, TvVerdict *verdict) {
    TvEncoding *encoding = falsifier->encoding;
    tv_check_launch_limit(falsifier);
    if (!verdict->reason && tv_check_miscompiles(encoding, verdict))
        tv_check_waits(encoding, verdict);
}
