/* Replacing a file so that a failure or a kill leaves the old one whole. */
#ifndef TCB_OS_REPLACE_H
#define TCB_OS_REPLACE_H

#include "os/write.h"

/* Writes the new contents from first byte to last with tcb_file_write(), since `file` may be a
 * pipe. */
typedef tcb_status tcb_file_filler(void *context, tcb_file file, tcb_error *error);

/* Fills a temporary file beside `path`, syncs it and renames it over `path`. The new file gets the
 * permissions and access list of the file `model`, if there is one, and its owner where the system
 * allows. `model` is usually `path`; for a part it is the table's list, so that the parts of a
 * private table are private too. A symbolic link stays, and the file it names is replaced. A device
 * or a pipe, which cannot be replaced, is written to. Messages do not name the path. */
TCB_MUST_CHECK tcb_status tcb_replace_file_like(const char *path, const char *model,
                                                tcb_file_filler *fill, void *context,
                                                tcb_error *error);

#endif
