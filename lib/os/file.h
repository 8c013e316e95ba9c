/* Open files. Paths are UTF-8 on Windows, and messages do not name them. */
#ifndef TCB_OS_FILE_H
#define TCB_OS_FILE_H

#include "base/error.h"
#include "os/platform.h"

#ifdef TCB_WINDOWS
typedef void *tcb_file;
#else
typedef int tcb_file;
#endif

/* The most that one call to the system is asked to read or write. */
enum { TCB_LARGEST_TRANSFER = 1 << 30 };

typedef enum tcb_path_kind { TCB_PATH_FILE, TCB_PATH_FOLDER, TCB_PATH_OTHER } tcb_path_kind;

/* Differs once a path names another file, or the file was rewritten. All zero for no file. */
typedef struct tcb_file_identity {
    uint64_t device;
    uint64_t inode;
    uint64_t size;
    uint64_t modified; /* in nanoseconds since 1970 */
    uint64_t changed;  /* which no program can set back, as rsync and cp -p do with `modified` */
} tcb_file_identity;

/* Bytes of an open file. */
typedef struct tcb_file_range {
    tcb_file file;
    bool shared; /* the program holds `file` too, so no lease may be put on it */
    uint64_t offset;
    size_t size;
    tcb_file_identity identity;
} tcb_file_range;

#define TCB_SECOND_IN_NANOSECONDS UINT64_C(1000000000)

/* The time by the clock that stamps files. */
uint64_t tcb_os_now(void);

/* Opens for reading, and does not stand in the way of replacing the file. */
TCB_MUST_CHECK tcb_status tcb_file_open(const char *path, tcb_file *file, tcb_error *error);
void tcb_file_close(tcb_file file);

/* The file stays the descriptor's. A bad descriptor gives a file that cannot be identified. */
tcb_file tcb_file_of_descriptor(int fd);

TCB_MUST_CHECK tcb_status tcb_file_identify(tcb_file file, tcb_path_kind *kind,
                                            tcb_file_identity *identity, tcb_error *error);

/* The size of a file that has just been opened, if it is below `limit` and the system tells that at
 * less cost than an identity. Otherwise 0. */
size_t tcb_file_small_size(tcb_file file, size_t limit);

/* Whether a file still has the size and the time of writing that it had. */
static inline bool tcb_file_is_as(tcb_file file, const tcb_file_identity *earlier)
{
    tcb_path_kind kind;
    tcb_file_identity now;
    return tcb_file_identify(file, &kind, &now, NULL) == TCB_OK && now.size == earlier->size &&
           now.modified == earlier->modified;
}

/* Reads from 1 to `size` bytes, or 0 at the end, and leaves the file's position alone. */
TCB_MUST_CHECK tcb_status tcb_file_read_at(tcb_file file, uint64_t offset, void *bytes, size_t size,
                                           size_t *got, tcb_error *error);

/* The same from the position, which moves on. */
static inline TCB_MUST_CHECK tcb_status tcb_file_read(tcb_file file, void *bytes, size_t size,
                                                      size_t *got, tcb_error *error)
{
    return tcb_file_read_at(file, TCB_NO_OFFSET, bytes, size, got, error);
}

#endif
