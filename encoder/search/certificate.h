/* Writes what was proved as SMT-LIB scripts, so that another solver can confirm it. What a short cut found is
 * proved again by the search. All of this does nothing without a certifier. */
#ifndef TV_ENCODER_SEARCH_CERTIFICATE_H
#define TV_ENCODER_SEARCH_CERTIFICATE_H

#include "encoder/search/refinement.h"
#include "encoder/search/refute.h"
#include "model/verdict.h"

struct TvCertifier {
    TV_LIST(TvCertificate) certificates;
    const char *contradiction; /* the script of the search that ended the refutation in hand, or NULL */
    TvMap done;
};

/* The context's facts imply the formula. */
void tv_certify_step(const TvContext *context, TvTerm formula);

/* The search has just refuted the formula's negation. A new search might not, lacking the lemmas of this one.
 */
void tv_certify_by_search(const TvRefinement *search, TvTerm formula);

/* The question is refuted: directly if the search can, or else by the steps since the mark and the
 * contradiction in the context that they led to. */
void tv_certify_refutation(const TvContext *background, TvQuestion question, const TvContext *last,
                           size_t mark);

/* The search has found that last contradiction, and tv_certify_refutation comes next. */
void tv_note_contradiction(TvLogic *logic, const TvRefinement *search);

/* A NULL script records that the step has none, so that a recheck fails. */
void tv_add_certificate(TvLogic *logic, const char *claim, const char *script);
size_t tv_certificate_mark(const TvLogic *logic);
void tv_discard_certificates(TvLogic *logic, size_t mark);

/* The heading of a certificate that starts from a question as earlier steps have rewritten it. */
const char *tv_claim_after_steps(TvLogic *logic, const char *claim);

#endif
