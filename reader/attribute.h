/* The attributes that model/ops.def names: how each is spelt, and where TvAttributes keeps it. */
#ifndef TV_READER_ATTRIBUTE_H
#define TV_READER_ATTRIBUTE_H

#include "model/ir.h"

typedef enum {
    TV_ATTRIBUTE_WORD,    /* an enumeration, written as a bare word: `signed` */
    TV_ATTRIBUTE_CHOICE,  /* an enumeration, written after its name: `rounding<zero>` */
    TV_ATTRIBUTE_UNIT,    /* its name, or nothing */
    TV_ATTRIBUTE_BOOLEAN, /* `reverse=true` */
    TV_ATTRIBUTE_NUMBER,  /* never negative */
    TV_ATTRIBUTE_STRING,
    TV_ATTRIBUTE_SYMBOL,
    TV_ATTRIBUTE_CONSTANT,
    TV_ATTRIBUTE_IDENTITIES,
    TV_ATTRIBUTE_PREDICATE,
    TV_ATTRIBUTE_PERMUTATION,
    TV_ATTRIBUTE_INBOUNDS,
    TV_ATTRIBUTE_HINTS,
    TV_ATTRIBUTE_CONST_ARGS,
    TV_ATTRIBUTE_IGNORED, /* a list that has no meaning here */
} TvAttributeKind;

/* The words of an enumeration, by bytecode number. NULL ends them. */
typedef const char *const *TvEnumWords;

typedef struct {
    const char *name;
    const char *generic_name; /* in MLIR's generic form */
    TvAttributeKind kind;
    TvEnumWords words;

    /* For the kinds that are one number, as bytecode has it. */
    int64_t (*get)(const TvAttributes *attributes);
    void (*set)(TvAttributes *attributes, int64_t value);
    int64_t largest;
} TvAttribute;

extern const char *const TV_PADDING_WORDS[]; /* from TV_PAD_ZERO on */
extern const char *const TV_POINTER_WORDS[]; /* from TV_POINTER_NONE on */

/* A piece of a text, with no NUL at its end. */
typedef struct {
    const char *start;
    size_t length;
} TvSubstring;

bool tv_span_is(TvSubstring span, const char *text);

/* -1 when it is not among them. */
int tv_find_word(TvEnumWords words, TvSubstring word);

/* NULL when there is none of that name. */
const TvAttribute *tv_find_attribute(TvSubstring name);

#endif
