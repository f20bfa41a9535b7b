/* Adding to a contract's text. Nothing that is there changes, comments and line ends included. */
#ifndef TV_READER_AMEND_H
#define TV_READER_AMEND_H

#include "base/error.h"
#include "base/text.h"
#include "model/amendment.h"
#include "model/ir.h"

/* Changes the document that serves the entry, or adds one. UTF-16 becomes UTF-8. `path` is for messages. */
bool tv_amend_contract(TvText *contract, const char *path, const TvFunction *entry, TvAmendments amendments,
                       TvError *error);

#endif
