#include "encoder/logic/lemma.h"

TvTerm tv_sign_lemma(TvTerm p, TvTerm q) {
    TvTerm zero = tv_number(p->logic, 0);
    return tv_double_sign_lemma(p, q, zero, zero);
}

TvTerm tv_zero_lemma(TvTerm p, TvTerm q) {
    TvTerm product = tv_try_multiply(p, q);
    if (!product)
        return p->logic->truth;
    TvTerm premise = tv_is_zero(p);
    return tv_implies(premise, tv_is_zero(product));
}

TvTerm tv_double_sign_lemma(TvTerm p, TvTerm q, TvTerm r, TvTerm s) {
    TvSum sum;
    tv_sum_start(&sum, p->logic);
    tv_sum_add_product(&sum, 1, p, q);
    tv_sum_add_product(&sum, 1, r, s);
    if (sum.overflowed)
        return p->logic->truth;
    TvTerm premises = p->logic->truth;
    TvTerms factors = TV_TERMS(p, q, r, s);
    TV_EACH (factor, factors)
        premises = tv_and(premises, tv_not_negative(*factor));
    return tv_implies(premises, tv_not_negative(tv_sum_finish(&sum)));
}
