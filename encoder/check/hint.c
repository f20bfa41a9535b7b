#include "encoder/check/hint.h"

#include "encoder/search/certificate.h"
#include "encoder/search/combination.h"
#include "encoder/search/hints.h"
#include "encoder/search/refute.h"
#include "encoder/search/simplify.h"

TvTerms tv_ask(TvEncoding *encoding, TvRequest request) {
    TV_LIST(uintptr_t) key = {0};
    TV_PUSH(encoding->arena, key, (uintptr_t)request.context);
    TV_PUSH(encoding->arena, key, request.kind);
    TV_EACH (term, request.key)
        TV_PUSH(encoding->arena, key, (*term)->id);
    void **answer = tv_map_place(&encoding->logic->answers, key.items, key.count * sizeof *key.items);
    if (!*answer) {
        const TvTerms hint = tv_find_hint(encoding, &request);
        *answer = tv_duplicate(encoding->arena, &(TvTerms){hint.items, hint.count, 0}, 1, sizeof hint);
    }
    return *(TvTerms *)*answer;
}

bool tv_has_refutation(TvEncoding *encoding, TvQuestion question, TvTerm formula) {
    TvTerm all = tv_and(tv_all(encoding->logic, question.formulas), formula);
    return tv_is_false(all) || tv_lookup(&encoding->logic->refuted, all);
}

bool tv_is_refuted(TvEncoding *encoding, TvTerm formula) {
    return tv_refute(encoding->launch, (TvQuestion){.formulas = TV_TERMS(formula)}, TV_EFFORT_FULL) ==
           TV_UNSATISFIABLE;
}

TvTerm tv_upper_bound(TvEncoding *encoding, TvContext *context, TvTerm term) {
    if (!(term->roles & ~(unsigned)TV_ROLE_LAUNCH))
        return term;
    const TvInt high = tv_range_in(context, term).high;
    for (int bits = 0;
         (term->roles & TV_ROLE_CONTENTS) && tv_power_of_two(bits) < tv_min(high, tv_power_of_two(64));
         bits += 2)
        if (tv_entails(context, tv_at_most(term, tv_constant(encoding, tv_power_of_two(bits)))))
            return tv_constant(encoding, tv_power_of_two(bits));
    return high < tv_power_of_two(64) ? tv_constant(encoding, high) : NULL;
}
