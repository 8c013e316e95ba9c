/* Replacing a file so that a failure or a kill leaves the old one whole. */
#ifndef TCB_OS_REPLACE_H
#define TCB_OS_REPLACE_H

#include "base/error.h"
#include "tcbmap/crypto.h"

/* Writes the pieces to a temporary file beside `path`, syncs it and renames it over `path`. The
 * old file's permissions are kept, and its owner where the system allows. A symbolic link stays,
 * and the file it names is replaced. A device or a pipe, which cannot be replaced, is written to.
 * Messages do not name the path. */
TCB_MUST_CHECK tcb_status tcb_replace_file(const char *path, const tcb_bytes *pieces, size_t count,
                                           tcb_error *error);

#endif
