/* Triton's IR (TTIR) as it is written. One loose grammar takes in every operation, known or not; what its
 * parts mean is left to the translation, which must account for each of them. */
#ifndef TV_READER_TRITON_SYNTAX_H
#define TV_READER_TRITON_SYNTAX_H

#include "reader/text/parser.h"

typedef struct {
    const TvType *tile; /* a descriptor's block */
    bool is_descriptor, is_unsigned;
    const char *unsupported; /* its text, where Tile IR has nothing like it */
} TvTtirType;

typedef TV_LIST(TvTtirType) TvTtirTypes;

/* `%r#2` is a use of result 2; `%r:3` names three results. */
typedef struct {
    TvSubstring name;
    size_t number;
} TvTtirName;

typedef TV_LIST(TvTtirName) TvTtirNames;

/* `key = value`, or a bare word, whose `value` is 0. */
typedef struct {
    TvSubstring key;
    size_t value; /* where it stands in the text */
    bool is_taken;
} TvTtirAttribute;

typedef TV_LIST(TvTtirAttribute) TvTtirAttributes;

typedef struct {
    TvSubstring label;
    size_t first_operand;
} TvTtirSuccessor;

typedef struct TvTtirOp TvTtirOp;

typedef struct {
    TvSubstring label;
    TvTtirNames arguments;
    TvTtirTypes types;
    TV_LIST(int64_t) divisors; /* of each argument; 1 where none is stated */
    TV_LIST(TvTtirOp *) ops;
} TvTtirBlock;

typedef TV_LIST(TvTtirBlock) TvTtirRegion;

struct TvTtirOp {
    TvSubstring name;
    const char *spelling; /* the same, as a string */
    size_t offset;
    TvTtirNames results, operands;
    TvTtirNames bound; /* the names before a `=`: a loop's counter and carried values */
    TvTtirAttributes attributes;
    TvTtirTypes types;
    size_t first_result_type; /* the first after `->` or `to`; 0 without either */
    size_t literal;           /* where a constant stands, or 0 */
    const char *text;         /* a string or a symbol */
    TV_LIST(TvTtirSuccessor) successors;
    TV_LIST(TvTtirRegion) regions;
    TvLocation source;
};

typedef struct {
    const char *name;
    size_t offset;
    bool is_public;
    TvTtirTypes results;
    TvTtirRegion body; /* the first block has the parameters */
    TvLocation source;
} TvTtirFunction;

typedef TV_LIST(TvTtirFunction) TvTtirModule;

/* Passes over what a log may hold around it. False where the text has no further module. */
bool tv_parse_ttir_module(TvParser *parser, TvTtirModule *module);

#endif
