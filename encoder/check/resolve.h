/* Replaces placeholders by what is known of them: a load's by the contents at launch, a carried value's by
 * its closed form. A placeholder that stays still means the true value, so this never changes a term's
 * meaning where the operations in it have run. */
#ifndef TV_ENCODER_CHECK_RESOLVE_H
#define TV_ENCODER_CHECK_RESOLVE_H

#include "encoder/semantics/encoding.h"

TvTerm tv_resolve(TvEncoding *encoding, TvTerm term);
TvTerm tv_resolver(void *encoding, TvTerm term);

/* For when more has become known. */
void tv_forget_resolved(TvEncoding *encoding);

#endif
