#include "codec/encoder/spill.h"

#include "base/arith.h"
#include "os/map.h"
#include "os/write.h"

enum {
    SMALLEST_CHUNK = 4 << 10,
    /* malloc() takes larger sizes straight from the system, at two calls each. */
    LARGEST_CHUNK = 96 << 10,
    /* The last chunks of all columns take about this share of the limit. */
    CHUNKS_PER_COLUMN_LIMIT = 16,
    /* Less than this is not worth a file of its own. */
    SMALLEST_MAPPED_SCRATCH = 256 << 10
};

/* What precedes each allocation of the scratch heap. */
typedef union scratch_header {
    tcb_mapping mapping;
    max_align_t alignment;
} scratch_header;

static scratch_header *map_scratch(size_t size)
{
    tcb_file file;
    tcb_mapping mapping;
    if (tcb_file_open_temporary(&file, NULL) < 0)
        return NULL;
    scratch_header *header = (void *)tcb_os_map_scratch(&mapping, file, size);
    tcb_file_close(file);
    if (header)
        header->mapping = mapping;
    return header;
}

/* A build without mmap has only memory to offer. */
static void *allocate_scratch(void *context, size_t size)
{
    tcb_spill *spill = context;
    size_t whole = sizeof(scratch_header) + size;
    bool fits = tcb_within(atomic_load(&spill->heap.used), whole, spill->limit);
    bool maps = !fits && size >= SMALLEST_MAPPED_SCRATCH && !spill->file.crypto;
    scratch_header *header = maps ? map_scratch(whole) : NULL;
    if (header)
        return header + 1;
    if (tcb_allocate(&spill->heap, whole, &header, NULL) < 0)
        return NULL;
    header->mapping.start = NULL;
    return header + 1;
}

static void release_scratch(void *context, void *memory, size_t size)
{
    tcb_spill *spill = context;
    scratch_header *header = (scratch_header *)memory - 1;
    tcb_mapping mapping = header->mapping;
    if (mapping.start)
        tcb_os_unmap(&mapping);
    else
        tcb_release(&spill->heap, header, sizeof *header + size);
}

void tcb_spill_init(tcb_spill *spill, const tcb_allocator *allocator, uint64_t limit)
{
    *spill = (tcb_spill){.limit = limit};
    tcb_heap_init(&spill->heap, allocator, TCB_NO_LIMIT);
    tcb_heap_init(&spill->scratch, &(tcb_allocator){allocate_scratch, release_scratch, spill},
                  TCB_NO_LIMIT);
    tcb_spill_expect_columns(spill, 1);
}

void tcb_spill_expect_columns(tcb_spill *spill, size_t columns)
{
    uint64_t share = spill->limit / CHUNKS_PER_COLUMN_LIMIT / columns;
    spill->chunk_size = (size_t)TCB_MAX(TCB_MIN(share, LARGEST_CHUNK), SMALLEST_CHUNK);
}
