/* Replacing a file so that a failure or a kill leaves the old one whole. */
#ifndef TCB_OS_REPLACE_H
#define TCB_OS_REPLACE_H

#include "os/write.h"
#include "tcbmap/crypto.h"

/* Writes the new contents from first byte to last with tcb_file_write(), since `file` may be a
 * pipe. */
typedef tcb_status tcb_file_filler(void *context, tcb_file file, tcb_error *error);

/* Fills a temporary file beside `path`, syncs it and renames it over `path`. The old file's
 * permissions and access list are kept, and its owner where the system allows. A symbolic link
 * stays, and the file it names is replaced. A device or a pipe, which cannot be replaced, is
 * written to. Messages do not name the path. */
TCB_MUST_CHECK tcb_status tcb_replace_file_with(const char *path, tcb_file_filler *fill,
                                                void *context, tcb_error *error);

/* The same, but the permissions, access list and owner are those of the file `model`, if there is
 * one. So the parts of a private table are private too. */
TCB_MUST_CHECK tcb_status tcb_replace_file_like(const char *path, const char *model,
                                                tcb_file_filler *fill, void *context,
                                                tcb_error *error);

/* The same for contents that are in memory. */
TCB_MUST_CHECK tcb_status tcb_replace_file(const char *path, const tcb_bytes *pieces, size_t count,
                                           tcb_error *error);

#endif
