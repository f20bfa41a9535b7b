/* A row of model/ops.def, taken apart. */
#ifndef TV_READER_FORM_H
#define TV_READER_FORM_H

#include "reader/attribute.h"

enum { TV_ANY_COUNT = -1, TV_MAX_FIELDS = 5 };

typedef struct {
    TvSubstring name;
    bool is_optional, is_variadic;
    int since;
    const TvAttribute *attribute; /* NULL for a group of operands */
    bool has_default;
    int64_t default_value;
} TvField;

typedef struct {
    TvField items[TV_MAX_FIELDS];
    size_t count;
} TvFields;

typedef struct {
    uint64_t number;
    TvOpcode code;
    int since;
    int results; /* or TV_ANY_COUNT */
    int regions;
    TvFields operands, attributes;
    const char *syntax;

    /* Where bytecode spends a count: before the result types, before all the operands, or before each
     * variadic group of them. */
    bool counts_results, counts_operands, counts_groups;
} TvForm;

const TvForm *tv_form(TvOpcode code);

/* NULL for an operation that the table lacks. */
const TvForm *tv_form_numbered(uint64_t number);
const TvForm *tv_form_named(TvSubstring mnemonic);

/* NULL when there is none of that name. */
const TvField *tv_find_field(const TvFields *fields, TvSubstring name);

/* How many operands each of a form's groups has. */
typedef struct {
    size_t sizes[TV_MAX_FIELDS];
} TvGroups;

/* Fills `op->roles`. The sizes add up to its number of operands. */
void tv_assign_roles(TvOp *op, const TvGroups *groups);

/* One group of the operands of an operation whose roles are filled. Its size follows from those, or from the
 * type of a tensor view, so before validation it may not fit. */
size_t tv_group_size(const TvOp *op, const TvField *field);
TvValues tv_operand_group(const TvOp *op, const TvField *field);

#endif
