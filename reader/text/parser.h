/* The text reader, and what its files share. One grammar takes in NVIDIA's text, MLIR's generic form and
 * cuTile Rust's text: they differ in how attributes and types are set out, never in the order of operands. */
#ifndef TV_READER_TEXT_PARSER_H
#define TV_READER_TEXT_PARSER_H

#include "reader/text/scanner.h"

/* The text is changed in passing, and put back. */
void tv_read_text(TvBuilder *builder, char *text);

typedef TV_LIST(const TvType *) TvTypes;

typedef struct {
    TvScanner scanner;
    TvBuilder *builder;
    int depth; /* of aliases, locations and modules */

    TvMap aliases;
    size_t alias_bytes;

    TvMap values;              /* a name to its TvValues */
    TV_LIST(void **) in_scope; /* the places in `values` that are filled */
} TvParser;

/* Counts a level of `depth`, which the caller gives back. */
void tv_descend(TvParser *parser);

/* parse_alias.c: `#name = ..` and `!name = ..`, which may come after their uses. */
void tv_find_aliases(TvParser *parser, size_t start);
bool tv_at_alias_definition(TvScanner *scanner);

/* If an alias comes next, goes to what it stands for and returns where to come back to; otherwise 0. */
size_t tv_enter_alias(TvParser *parser);
void tv_leave_alias(TvParser *parser, size_t resume);

/* `loc(..)`, if it comes next. */
TvLocation tv_parse_location(TvParser *parser);

/* parse_type.c */
TvScalar tv_parse_scalar(TvParser *parser);
const TvType *tv_parse_type(TvParser *parser);
TvTypes tv_parse_types(TvParser *parser); /* with commas; in parentheses there may be none */

/* parse_constant.c: `<f32: ..>` or `dense<..>`; `[0 : i32, ..]`. */
TvConstant tv_parse_constant(TvParser *parser, const TvType *type);
uint64_t tv_parse_element(TvParser *parser, TvScalar scalar);
TvConstant tv_parse_identities(TvParser *parser, const TvTypes *types);

/* Passes over a constant, whose type comes later, and returns where it is. */
size_t tv_skip_constant(TvParser *parser);

/* What is gathered of an operation until its end. */
typedef struct {
    TvOp *op;
    const TvForm *form;
    unsigned given;
    TvTypes results;
    size_t literal; /* where its constant or identities stand, to be read once their type is known */
    bool has_axes, has_groups;
    TvAxes axes;   /* of a permutation or of same_elements */
    TvAxes groups; /* operandSegmentSizes */
} TvStatement;

/* parse_attribute.c. The first returns false, having read nothing, where none of the operation's comes next.
 */
bool tv_parse_inline_attribute(TvParser *parser, TvStatement *statement);
void tv_parse_attribute_dictionary(TvParser *parser, TvStatement *statement, bool are_properties);
TvHints tv_parse_hints(TvParser *parser);
int tv_parse_enumeration(TvParser *parser, TvEnumWords words);
int64_t tv_parse_number(TvParser *parser, int64_t most);

/* A dictionary's key and its `=`; false for a key with no value. */
bool tv_parse_key(TvParser *parser, TvSubstring *key);

/* parse_op.c */
void tv_parse_op(TvParser *parser);

/* parse_value.c: names, and the regions that scope them. */
typedef struct {
    TvSubstring name;
    size_t count; /* `%r:3` names three results */
    const TvType *type;
} TvValueName;

typedef TV_LIST(TvValueName) TvValueNames;

TvValueName tv_parse_name(TvParser *parser);
void tv_define(TvParser *parser, TvValueName name, TvValues values);
const TvValue *tv_parse_operand(TvParser *parser, TvOp *op); /* NULL after a fault */
TvValueNames tv_parse_arguments(TvParser *parser);           /* `(%a: type, ..)` */

/* `{ .. }` into the current region. Its arguments are those given, or those of its label. */
void tv_parse_block(TvParser *parser, const TvValueNames *arguments);
void tv_parse_region(TvParser *parser, TvOp *owner, const TvValueNames *arguments);

/* parse_control.c: all that follows the mnemonic. */
void tv_parse_for(TvParser *parser, TvStatement *statement);
void tv_parse_loop(TvParser *parser, TvStatement *statement);
void tv_parse_if(TvParser *parser, TvStatement *statement);

#endif
