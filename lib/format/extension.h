/* Extension columns, as docs/format.md specifies them.
 *
 * ROOT is always the first descriptor and SUMS the second. Either one without the other is damage,
 * so no single fault can turn the checks off. Ascending tags keep the test for repeats linear.
 */
#ifndef TCB_FORMAT_EXTENSION_H
#define TCB_FORMAT_EXTENSION_H

#include "format/format.h"

enum {
    TCB_FIRST_EXTENSION_TAG = 0x7FFF0000,

    /* u8 TCB_EXTENSION_VERSION, u8 chunk shift; for each data column a u8 tcb_logical, the
     * counter32 size of its part of SEEK, and its outline and its name as strings (empty for none);
     * for each key index, the counter32 size of its head and that head; last, the u64 of
     * tcb_root_checksum(). */
    TCB_TAG_ROOT = 0x7FFF1001,
    /* For each later descriptor, a u64 XXH3 of each chunk of its block. */
    TCB_TAG_SUMS = 0x7FFF1002,
    /* The seek points of each data column in turn. Left out if none has any. */
    TCB_TAG_SEEK = 0x7FFF1003,
    TCB_TAG_PACK_DIRECTORY = 0x7FFF1004,

    TCB_TAG_FIRST_PADDING = 0x7FFF2000,
    TCB_TAG_LAST_PADDING = 0x7FFF6FFF,
    TCB_TAG_FIRST_KEY_INDEX = 0x7FFF7000,
    TCB_TAG_LAST_KEY_INDEX = 0x7FFF70FF,
    TCB_TAG_FIRST_PACK_MEMBER = 0x7FFF8000,
    TCB_TAG_LAST_PACK_MEMBER = 0x7FFFFFFE
};

enum {
    TCB_EXTENSION_WIRE = 0x06,
    TCB_EXTENSION_ENCODING = 0xFF,
    TCB_EXTENSION_VERSION = 1,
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

static inline uint32_t tcb_chunk_count(uint32_t block_size, unsigned chunk_shift)
{
    return (uint32_t)(((uint64_t)block_size + (UINT64_C(1) << chunk_shift) - 1) >> chunk_shift);
}

/* Covers `head`, the table's unencrypted bytes up to the checksum itself, less the fields that
 * sealing changes: XXH3 from the key check (or byte 0 of a short header), plus the version. */
uint64_t tcb_root_checksum(const uint8_t *head, size_t size, uint32_t version);

#endif
