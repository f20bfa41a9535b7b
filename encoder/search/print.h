/* Terms for people, in the contracts' notation. */
#ifndef TV_ENCODER_SEARCH_PRINT_H
#define TV_ENCODER_SEARCH_PRINT_H

#include "encoder/semantics/term.h"

/* A very long one is cut short. */
const char *tv_term_text(TvTerm term);

/* Separated by commas. A subterm that is a key of `names` is shown as its value, a string; NULL for none. */
const char *tv_terms_text(TvLogic *logic, TvTerms terms, const TvMap *names);

#endif
