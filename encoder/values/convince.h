/* Chooses, among the launches that show a race, one that an author will believe. */
#ifndef TV_ENCODER_VALUES_CONVINCE_H
#define TV_ENCODER_VALUES_CONVINCE_H

#include "encoder/witness/falsify.h"

/* May replace each race's witness. Best is a recorded launch; then one that breaks nothing else and rests on
 * no undefined value; then one whose data shows the damage. */
void tv_make_convincing(const TvFalsifier *falsifier, TvRaces races);

#endif
