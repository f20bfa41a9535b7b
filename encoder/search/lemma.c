#include "encoder/search/lemma.h"

TvTerm tv_sign_lemma(TvTerm p, TvTerm q) {
    TvTerm zero = tv_number(p->logic, 0);
    return tv_double_sign_lemma(p, q, zero, zero);
}

TvTerm tv_zero_lemma(TvTerm p, TvTerm q) {
    TvTerm product = tv_try_multiply(p, q);
    if (!product)
        return p->logic->truth;
    TvTerm premise = tv_is_zero(p);
    return tv_note_lemma(tv_implies(premise, tv_is_zero(product)), TV_BY_IMPLICATION,
                         TV_TERMS(tv_number(p->logic, TV_BY_EQUATIONS), p, q));
}

TvTerm tv_double_sign_lemma(TvTerm p, TvTerm q, TvTerm r, TvTerm s) {
    TvLogic *logic = p->logic;
    TvSum sum;
    tv_sum_start(&sum, logic);
    tv_sum_add_product(&sum, 1, p, q);
    tv_sum_add_product(&sum, 1, r, s);
    if (sum.overflowed)
        return logic->truth;
    TvTerm premises = logic->truth;
    TvTerms factors = TV_TERMS(p, q, r, s);
    TV_EACH (factor, factors)
        premises = tv_and(premises, tv_not_negative(*factor));
    TvTerm total = tv_sum_finish(&sum);
    return tv_note_lemma(
        tv_implies(premises, tv_not_negative(total)), TV_BY_IMPLICATION,
        TV_TERMS(tv_number(logic, TV_BY_COMBINATION), total, tv_number(logic, 1), p, q, r, s));
}

TvTerm tv_definition(TvTerm atom) {
    TvTerm definition = tv_infer(TV_TERMS(tv_number(atom->logic, TV_BY_DEFINITION), atom)).conclusion;
    return tv_note_lemma(definition, TV_BY_DEFINITION, TV_TERMS(atom));
}
