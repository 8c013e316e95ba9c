/* A file's bytes in memory, mapped or copied. */
#ifndef TCB_OS_SOURCE_H
#define TCB_OS_SOURCE_H

#include "base/buffer.h"
#include "tcbmap/table.h"

/* Differs once a path names another file, or the file was rewritten. All zero for no file. */
typedef struct tcb_file_identity {
    uint64_t device;
    uint64_t inode;
    uint64_t size;
    uint64_t modified; /* in nanoseconds */
    uint64_t changed;  /* which no program can set back, as rsync and cp -p do with `modified` */
} tcb_file_identity;

struct stat;
tcb_file_identity tcb_identity_of(const struct stat *facts);

typedef struct tcb_source {
    const uint8_t *data;
    size_t size;
    void *mapping; /* NULL unless mapped; it starts at a page boundary before `data` */
    size_t mapping_size;
    void *copy; /* NULL unless copied */
    size_t copy_size;
    /* A copy of the first bytes of a large mapping, since a read costs less than a page fault. */
    uint8_t *head;
    size_t head_size;
    tcb_file_identity identity;
} tcb_source;

/* The bytes from the start, of which `size` are about to be read. */
static inline const uint8_t *tcb_source_start(const tcb_source *source, size_t size)
{
    return source->head && size <= source->head_size ? source->head : source->data;
}

/* A copy comes from `heap`. Messages do not name the path. */
TCB_MUST_CHECK tcb_status tcb_source_open(tcb_source *source, const char *path, tcb_mode mode,
                                          tcb_heap *heap, tcb_error *error);
TCB_MUST_CHECK tcb_status tcb_source_open_fd(tcb_source *source, int fd, uint64_t offset,
                                             uint64_t length, tcb_mode mode, tcb_heap *heap,
                                             tcb_error *error);
void tcb_source_close(tcb_source *source, tcb_heap *heap);

typedef enum tcb_advice { TCB_ADVISE_PREFETCH, TCB_ADVISE_EVICT } tcb_advice;

/* For bytes within a source's mapping. */
void tcb_os_advise(const uint8_t *bytes, size_t size, tcb_advice advice);

/* Reports errno as TCB_ERR_IO: "<action>: <reason>". */
#define TCB_FAIL_ERRNO(error, action) (tcb_error_set_errno(error, action), TCB_ERR_IO)
TCB_COLD void tcb_error_set_errno(tcb_error *error, const char *action);

#endif
