/* Extension columns, as docs/format.md specifies them.
 *
 * ROOT is always the first descriptor and SUMS the second. Either one without the other is damage,
 * so no single fault can turn the checks off. Ascending tags keep the test for repeats linear.
 *
 * To add something for the whole table, add a tag, give the writer's assembly a block with it, and
 * read that with tcb_table_extension(). To add something for each column, add a kind of slice.
 */
#ifndef TCB_FORMAT_EXTENSION_H
#define TCB_FORMAT_EXTENSION_H

#include "format/format.h"

enum {
    TCB_FIRST_EXTENSION_TAG = 0x7FFF0000,

    TCB_TAG_ROOT = 0x7FFF1001, /* see format/root.h */
    TCB_TAG_SUMS = 0x7FFF1002, /* see format/sums.h */
    TCB_TAG_SEEK = 0x7FFF1003,
    TCB_TAG_PACK_DIRECTORY = 0x7FFF1004,
    /* The tags from here to 0x7FFF100F are those of tcb_slice_tag(). */
    TCB_TAG_CONSTRAINTS = 0x7FFF1010, /* see format/constraints.h */
    TCB_TAG_PARTS = 0x7FFF1011,       /* see format/parts.h */
    TCB_TAG_PACK_SCHEMAS = 0x7FFF1012,

    TCB_TAG_FIRST_PADDING = 0x7FFF2000,
    TCB_TAG_LAST_PADDING = 0x7FFF6FFF,
    TCB_TAG_FIRST_KEY_INDEX = 0x7FFF7000,
    TCB_TAG_LAST_KEY_INDEX = 0x7FFF70FF,
    TCB_TAG_FIRST_PACK_MEMBER = 0x7FFF8000,
    TCB_TAG_LAST_PACK_MEMBER = 0x7FFFFFFE
};

/* Each of these is one extension that holds a slice for each data column in turn. ROOT gives the
 * slices' sizes, and an extension whose slices are all empty is left out. */
typedef enum tcb_slice_kind {
    TCB_SLICE_SEEK,      /* seek points, which shorten a walk */
    TCB_SLICE_DIRECTORY, /* offsets and run directories, which replace it */
    TCB_SLICE_BOUNDS,    /* the least and greatest value of each zone */
    TCB_SLICE_KINDS
} tcb_slice_kind;

enum {
    TCB_EXTENSION_WIRE = 0x06,
    TCB_EXTENSION_ENCODING = 0xFF,
    TCB_SLICE_ALIGNMENT = 8,
    TCB_CHECKSUM_SIZE = 8,
    /* A cell's first read hashes one chunk, and a page is what it has to fetch anyway. */
    TCB_DEFAULT_CHUNK_SHIFT = 12,
    TCB_MIN_CHUNK_SHIFT = 6,
    TCB_MAX_CHUNK_SHIFT = 30
};

static inline bool tcb_is_extension(const tcb_descriptor *descriptor)
{
    return descriptor->tag >= TCB_FIRST_EXTENSION_TAG &&
           descriptor->encoding == TCB_EXTENSION_ENCODING;
}

static inline int32_t tcb_slice_tag(tcb_slice_kind kind)
{
    return kind == TCB_SLICE_SEEK ? TCB_TAG_SEEK : TCB_TAG_PACK_DIRECTORY + (int32_t)kind;
}

/* Where a slice that is not empty starts, if those before it end at `end`. */
static inline uint64_t tcb_slice_start(uint64_t end)
{
    return tcb_divide_up(end, TCB_SLICE_ALIGNMENT) * TCB_SLICE_ALIGNMENT;
}

static inline uint32_t tcb_chunk_count(uint32_t block_size, unsigned chunk_shift)
{
    return (uint32_t)(((uint64_t)block_size + (UINT64_C(1) << chunk_shift) - 1) >> chunk_shift);
}

#endif
