/* One entry's document in a contract that is being rewritten. Lines of other keys never change. */
#ifndef TV_READER_DRAFT_H
#define TV_READER_DRAFT_H

#include "base/text.h"
#include "model/amendment.h"
#include "model/problem.h"

/* A copy is a draft of its own. All is allocated in the text's arena. */
typedef struct {
    TvText text;
    const char *path; /* for messages */
    const TvModule *module;
    const TvFunction *entry;
    TvError *error; /* says why any of these failed */
} TvDraft;

/* NULL on failure. */
const TvProblem *tv_bind_draft(const TvDraft *draft, bool checks_launches);

bool tv_draft_has_key(const TvDraft *draft, const char *key);

/* The items of a key's sequence, with their comments, as what would add them to a key `into`. */
TvAmendments tv_draft_items(const TvDraft *draft, const char *key, TvAmendmentKind kind, const char *into);

/* An item of `host.wrappers` that the later draft does not list; or NULL. */
const char *tv_lost_wrapper(const TvDraft *earlier, const TvDraft *later);

bool tv_amend_draft(TvDraft *draft, TvAmendments amendments);

/* `lines` are the key and its value, unindented; or NULL to remove it. A key that is there keeps its place.
 */
bool tv_set_key(TvDraft *draft, const char *key, const char *lines);

/* The same for a map with these keys; those that are alike stand together. */
bool tv_set_section(TvDraft *draft, const char *key, const char *comment, TvAmendments parts);

/* Those of a block sequence whose comment starts with the mark. */
bool tv_remove_marked_items(TvDraft *draft, const char *key, const char *mark);

/* Moves the clauses of `unconfirmed` into `requires`, and gives them. Those that an earlier kernel ensures
 * for this problem stay, so that the gate goes on holding that kernel to them. */
bool tv_confirm_clauses(TvDraft *draft, const TvProblem *problem, TvAmendments *confirmed);

#endif
