/* Graphs that a program builds node by node. A kernel's node is told when it is made or changed, and again,
 * with contents, each time that its graph is launched. An instantiated graph counts as a graph. */
#ifndef TV_SHIMS_GRAPHS_H
#define TV_SHIMS_GRAPHS_H

#include "shims/recording.h"

/* These add the node, or replace it. With no `graph`, it is the one that the node was added to. */
void note_kernel_node(Handle graph, Handle node, const Launch *launch);
void note_writing_node(Handle graph, Handle node, TvSpan written);

/* The launches that were captured from streams become the nodes of the graph that ends the capture. */
void note_captured_launch(const Record *record);
void note_captured_graph(Handle graph);

#define ALL_MEMORY ((TvSpan){0, UINT64_MAX})

/* Adds the nodes of one graph to another. */
void copy_graph(Handle to, Handle from);
void forget_graph(Handle graph);

void note_graph_launch(Handle graph, Handle stream);

#endif
