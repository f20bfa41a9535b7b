/* The steps that the search leaves for the checker (check/inference.h). A formula keeps its first step, which
 * is noted after those of its premises, so no proof runs in a circle. */
#ifndef TV_ENCODER_SEARCH_STEPS_H
#define TV_ENCODER_SEARCH_STEPS_H

#include "encoder/check/context.h"

typedef struct {
    TvMap steps;
    struct TvFacts *facts; /* see tv_facts_of */
} TvSearchNotes;

TvSearchNotes *tv_notes_of(TvContext *context);

/* Both return the conclusion. The second works it out. */
TvTerm tv_note(TvContext *context, TvTerm conclusion, TvRule rule, TvTerms terms);
TvTerm tv_derive(TvContext *context, TvRule rule, TvTerms terms);

/* For a step without premises, which holds in every context. */
TvTerm tv_note_lemma(TvTerm conclusion, TvRule rule, TvTerms terms);

/* The step noted in this very context, or none. */
TvTerms tv_step_for(TvContext *context, TvTerm formula);

/* p >= 0, by a combination of products; and from `stronger` >= 0, which is no larger. */
void tv_note_combination(TvContext *context, TvTerm p, TvTerm scale, TvTerms products);
void tv_note_weaker(TvContext *context, TvTerm p, TvTerm stronger);

/* False, from a formula and its negation. */
void tv_note_clash(TvContext *context, TvTerm formula);

/* The image of a formula that holds, and a formula whose image holds, where the pairs are equal. */
TvTerm tv_note_image(TvContext *context, TvTerm formula, TvTerm image, TvTerms pairs);
void tv_note_preimage(TvContext *context, TvTerm formula, TvTerms pairs);

/* False, where it has been shown for each value of the term in the range, in which the term is known to be.
 */
void tv_note_all_cases(TvContext *context, TvTerm term, TvRange range);

#endif
