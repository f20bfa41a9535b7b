/* Files that people take for dumps, named as what they are. */
#ifndef TV_READER_FOREIGN_H
#define TV_READER_FOREIGN_H

#include <stdbool.h>
#include <stddef.h>

#define TV_LFS_POINTER "a Git LFS pointer, not the file itself; run `git lfs pull`"

bool tv_is_cubin(const void *bytes, size_t length);
bool tv_is_lfs_pointer(const void *bytes, size_t length);

/* Each gives the rest of a sentence that starts "this is", or NULL. */
const char *tv_name_foreign_bytes(const void *bytes, size_t length);
const char *tv_name_foreign_text(const char *text);

#endif
