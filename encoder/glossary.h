/* What the parts of an encoding are called in reports. */
#ifndef TV_ENCODER_GLOSSARY_H
#define TV_ENCODER_GLOSSARY_H

#include "encoder/semantics/encoding.h"
#include "model/verdict.h"

/* "store_ptr_tko at kernel.py:12" */
const char *tv_op_text(const TvEncoding *encoding, const TvOp *op);
const char *tv_annotation_text(const TvEncoding *encoding, const TvOp *op);
const char *tv_array_text(const TvEncoding *encoding, size_t number);

/* NULL where the name is the contract's, or says enough. */
const char *tv_symbol_text(const TvEncoding *encoding, const TvSymbol *symbol);

/* Whether it stands for what an index does that the assembler does not mask. */
bool tv_is_assemblers_choice(TvTerm application);

/* Adds a sentence on what the proof leans on, once. */
void tv_remark(TvEncoding *encoding, const char *text);

#endif
