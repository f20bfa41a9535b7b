/* Takes an address apart into an array's coordinates. */
#ifndef TV_ENCODER_SEARCH_COORDINATES_H
#define TV_ENCODER_SEARCH_COORDINATES_H

#include "encoder/check/contents.h"

/* For each axis a coordinate and its stride; none where something is left over. */
TvTerms tv_find_coordinates(const TvPlaceInArray *place);

#endif
