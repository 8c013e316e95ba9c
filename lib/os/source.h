/* A file's bytes in memory, mapped or copied. */
#ifndef TCB_OS_SOURCE_H
#define TCB_OS_SOURCE_H

#include "base/buffer.h"
#include "os/guard.h"
#include "tcbmap/table.h"

/* In a table of this size, two reads seldom share the pages that one fault maps. */
enum { TCB_LARGE_TABLE = 4 << 20 };

/* An open source must stay where it is. */
typedef struct tcb_source {
    const uint8_t *data;
    size_t size;
    tcb_guard guard;     /* holds the mapping in TCB_MODE_AUTO */
    tcb_mapping mapping; /* in TCB_MODE_MAP */
    void *copy;          /* NULL unless copied */
    size_t copy_size;
    /* A copy of the first bytes of a large mapping, since a read costs less than a page fault. */
    uint8_t *head;
    size_t head_size;
    tcb_file_identity identity;
} tcb_source;

static inline bool tcb_source_is_mapped(const tcb_source *source)
{
    return source->mapping.start || source->guard.mapping.start;
}

/* The bytes from the start, of which `size` are about to be read. */
static inline const uint8_t *tcb_source_start(const tcb_source *source, size_t size)
{
    return source->head && size <= source->head_size ? source->head : source->data;
}

/* A pipe or a device may never end. This refuses it by its first bytes, or by its length. */
typedef struct tcb_stream_limits {
    size_t start_size;
    tcb_status (*check_start)(const uint8_t *bytes, size_t size, tcb_error *error); /* or NULL */
    uint64_t limit;
} tcb_stream_limits;

/* A copy comes from `heap`, whose limit is the only one if `limits` is NULL. Messages do not name
 * the path. */
TCB_MUST_CHECK tcb_status tcb_source_open(tcb_source *source, const char *path, tcb_mode mode,
                                          const tcb_stream_limits *limits, tcb_heap *heap,
                                          tcb_error *error);
/* The same for a source that is all zero, and whose `identity` may stay so. That takes an eighth
 * off the time for a small file. */
TCB_MUST_CHECK tcb_status tcb_source_open_unidentified(tcb_source *source, const char *path,
                                                       tcb_mode mode,
                                                       const tcb_stream_limits *limits,
                                                       tcb_heap *heap, tcb_error *error);
TCB_MUST_CHECK tcb_status tcb_source_open_fd(tcb_source *source, int fd, uint64_t offset,
                                             uint64_t length, tcb_mode mode,
                                             const tcb_stream_limits *limits, tcb_heap *heap,
                                             tcb_error *error);

/* Does nothing for bytes that are not in the source's mapping, which evicting would lose. */
void tcb_source_advise(const tcb_source *source, const uint8_t *bytes, size_t size,
                       tcb_advice advice);

/* Leaves the source empty. */
void tcb_source_close(tcb_source *source, tcb_heap *heap);

#endif
