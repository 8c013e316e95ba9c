/* Writing files. Messages do not name the path. */
#ifndef TCB_OS_WRITE_H
#define TCB_OS_WRITE_H

#include "os/file.h"

/* Writes all of `size` bytes at `offset`. Threads may write different parts of a file at once. */
TCB_MUST_CHECK tcb_status tcb_file_write_at(tcb_file file, uint64_t offset, const void *bytes,
                                            size_t size, tcb_error *error);

/* The same at the position, which moves on. Do not mix the two on one file. */
static inline TCB_MUST_CHECK tcb_status tcb_file_write(tcb_file file, const void *bytes,
                                                       size_t size, tcb_error *error)
{
    return tcb_file_write_at(file, TCB_NO_OFFSET, bytes, size, error);
}

/* Asks the system to start moving what was written to the disk, where it can be asked. */
void tcb_file_start_writeback(tcb_file file);

/* A private file to write, read and map, which is gone once closed, even by a kill. It is in
 * TMPDIR, or else in /var/tmp, which unlike /tmp is seldom held in memory. */
TCB_MUST_CHECK tcb_status tcb_file_open_temporary(tcb_file *file, tcb_error *error);

/* Hands the file over to a descriptor, for close(). On failure it is closed, and this gives -1. */
int tcb_file_into_descriptor(tcb_file file);

/* A file that is gone already is no failure. */
TCB_MUST_CHECK tcb_status tcb_os_remove(const char *path, tcb_error *error);

/* Within one folder. A file at `to` is replaced. */
TCB_MUST_CHECK tcb_status tcb_os_rename(const char *from, const char *to, tcb_error *error);

/* Gives the file at `existing`, or the one that a symbolic link there names, a second name. */
TCB_MUST_CHECK tcb_status tcb_os_link(const char *existing, const char *path, tcb_error *error);

/* Waits until no other thread or process holds the lock of `folder`. Only those who ask for the
 * lock are held up, and a kill releases it. False where the file system has no locks, and then
 * there is nothing to unlock. The thread that locked must unlock. */
bool tcb_os_lock_folder(const char *folder, tcb_file *lock);
void tcb_os_unlock_folder(tcb_file lock);

#endif
