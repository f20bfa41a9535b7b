/* A contract may define a small array element by element, as with the counts of a counting sort. The solver
 * is poor at counting, so questions about such a table are taken case by case, with its elements written out.
 */
#ifndef TV_ENCODER_SEARCH_TABLE_H
#define TV_ENCODER_SEARCH_TABLE_H

#include "encoder/search/facts.h"

typedef struct {
    TvTerms pairs; /* each element, then the value that it has */
} TvTable;

TvTable tv_table_of(const TvFacts *facts);
bool tv_reads_table(TvTable table, TvTerms formulas);

/* Equivalent to the formula, with the table's values in place of its elements. It holds in the context. */
TvTerm tv_unfold(TvContext *context, TvTable table, TvTerm formula);

/* False says only that some case was not refuted. */
bool tv_is_refuted_by_enumeration(TvFacts *facts, TvTable table, TvTerms formulas);

/* Where the table has every element that the index can pick, adds the least and the greatest as facts. */
void tv_bound_by_table(TvFacts *facts, TvTerm element);

#endif
