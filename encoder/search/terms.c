#include "encoder/search/terms.h"

TvSymbol *tv_fresh_symbol(TvLogic *logic, TvRole role, TvRange range, const char *name) {
    const char *key = tv_format(logic->arena, "%s@fresh%zu", name, logic->symbols.count);
    TV_REQUIRE(!tv_find_symbol(logic, key));
    return tv_symbol(logic, role, range, key);
}

TvTerm tv_fresh_variable(TvLogic *logic, TvRole role, TvRange range, const char *name) {
    return tv_application(logic, tv_fresh_symbol(logic, role, range, name), (TvTerms){0});
}

TvTerm tv_part_with_sign(TvTerm term, bool positive) {
    TvSum sum;
    tv_sum_start(&sum, term->logic);
    for (size_t i = 0; i < tv_monomial_count(term); i++)
        if ((tv_coefficient(term, i) > 0) == positive)
            tv_sum_add(&sum, tv_coefficient(term, i), tv_monomial(term, i));
    return tv_sum_finish(&sum);
}
