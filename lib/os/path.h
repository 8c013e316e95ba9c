/* Paths and folders. Paths are UTF-8 on Windows, and messages do not name them. */
#ifndef TCB_OS_PATH_H
#define TCB_OS_PATH_H

#include "os/source.h"

/* Follows symbolic links. A path that leads nowhere is TCB_ABSENT: a file whose identity is zero.
 */
TCB_MUST_CHECK tcb_status tcb_os_identify(const char *path, tcb_path_kind *kind,
                                          tcb_file_identity *identity, tcb_error *error);

/* Whether a file changed so lately that its next change might get the same time. */
bool tcb_os_is_recent(const tcb_file_identity *identity);

/* The first bytes of a file, with zeros past its end. TCB_ABSENT if it is gone or not ours to read.
 */
TCB_MUST_CHECK tcb_status tcb_os_peek(const char *path, void *bytes, size_t size, tcb_error *error);

/* Calls `visit` with each name in a folder, in any order and "." included, until it fails. */
typedef tcb_status tcb_folder_visitor(void *context, const char *name, tcb_error *error);
TCB_MUST_CHECK tcb_status tcb_os_list_folder(const char *path, tcb_folder_visitor *visit,
                                             void *context, tcb_error *error);

/* Appends a terminated form of `path` that does not depend on the working folder. Symbolic links
 * stay as they are. */
TCB_MUST_CHECK tcb_status tcb_os_absolute_path(const char *path, tcb_buffer *absolute,
                                               tcb_error *error);

/* Appends the terminated path of the file `name` in the folder that holds `path`, or that holds its
 * target if `path` is a symbolic link. `path` need not exist. A NULL `name` gives the target
 * itself. */
TCB_MUST_CHECK tcb_status tcb_os_path_beside(const char *path, const char *name, tcb_buffer *beside,
                                             tcb_error *error);

/* Whether `name` stays within any folder that it is joined to. */
bool tcb_os_is_file_name(const char *name);

#endif
