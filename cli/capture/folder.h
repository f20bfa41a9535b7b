/* The folder of a capture: which dump is which kernel's, and settling them all. */
#ifndef TV_CLI_CAPTURE_FOLDER_H
#define TV_CLI_CAPTURE_FOLDER_H

#include "cli/capture/settle.h"

/* Its context is the TvCapture. */
TvNeedsFinder tv_find_needs;

/* Shows each kernel's lines, in an order that does not depend on the workers. With `is_whole`, the catch has
 * all that the command launches, and so any other dump is an orphan. */
void tv_settle_folder(TvCapture *capture, const TvCatch *catch, bool is_whole);

#endif
