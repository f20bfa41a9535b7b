/* What the edges of a graph order, in the terms of streams: each kernel gets a place on an imagined one. */
#ifndef TV_SHIMS_EDGES_H
#define TV_SHIMS_EDGES_H

#include "shims/connection.h"

typedef struct {
    Handle node;
    TvRawOrder *order;
} PlacedNode;

/* The driver is asked for the edges, so nodes of every kind pass order on. Where it cannot tell, or more
 * kernels run at once than there are streams, a kernel gets no place. */
void place_kernel_nodes(Handle graph, const PlacedNode *kernels, size_t count);

#endif
