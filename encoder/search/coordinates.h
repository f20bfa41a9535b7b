/* Takes an address apart into an array's coordinates. */
#ifndef TV_ENCODER_SEARCH_COORDINATES_H
#define TV_ENCODER_SEARCH_COORDINATES_H

#include "encoder/semantics/footprint.h"
#include "encoder/semantics/parameters.h"

/* Coordinates that name the element if they are inside the array, which they need not be. False where none
 * were found. */
bool tv_find_coordinates(const TvArray *array, const TvElement *element, TvTerm origin, TvTerms *coordinates);

#endif
