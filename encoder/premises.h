/* What each premise of an encoding says, and which of them a verdict lists. */
#ifndef TV_ENCODER_PREMISES_H
#define TV_ENCODER_PREMISES_H

#include "encoder/glossary.h"

TvAssumption tv_assumption_of(const TvEncoding *encoding, const TvPremise *premise);

/* A premise about the execution, listed from now on. It cannot be left out. */
void tv_take_for_granted(TvEncoding *encoding, TvSource source, const char *text, bool unchecked);

/* Marks as used each premise that is linked, through shared symbols, to the terms. */
void tv_use_premises_about(TvEncoding *encoding, TvTerms terms);

/* Those that are listed, and that the encoding has a way to do without. */
TvPremises tv_optional_premises(const TvEncoding *encoding);

/* Adds the used premises that the verdict does not list yet. */
void tv_list_assumption(TvArena *arena, TvVerdict *verdict, TvAssumption assumption);
void tv_list_assumptions(const TvEncoding *encoding, TvVerdict *verdict);

#endif
