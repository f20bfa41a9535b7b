/* Files that people take for dumps, named as what they are. */
#ifndef TV_READER_FOREIGN_H
#define TV_READER_FOREIGN_H

#include <stddef.h>

/* Each gives the rest of a sentence that starts "this is", or NULL. */
const char *tv_name_foreign_bytes(const void *bytes, size_t length);
const char *tv_name_foreign_text(const char *text);

#endif
