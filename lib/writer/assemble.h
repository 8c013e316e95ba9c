/* Turning a list of blocks into a finished table: header, descriptors, extensions and seal. */
#ifndef TCB_WRITER_ASSEMBLE_H
#define TCB_WRITER_ASSEMBLE_H

#include "base/buffer.h"
#include "format/root.h"
#include "tcbmap/crypto.h"
#include "tcbmap/writer.h"

enum { TCB_MAX_ALIGNMENT = 64 };

/* One block, of data or of an extension other than ROOT, SUMS, SEEK and padding. */
typedef struct tcb_file_part {
    tcb_descriptor descriptor;
    const uint8_t *data; /* descriptor.size bytes */
    /* Byte `aligned_at` of the block lands on a multiple of `alignment`: 0, or a power of two up
     * to TCB_MAX_ALIGNMENT. It is a wish, dropped in a bare file or once padding tags run out. */
    uint32_t alignment;
    uint32_t aligned_at;
    tcb_bytes key_head; /* for a key index: what ROOT repeats of it */
    /* For data only. */
    tcb_field field;
    tcb_bytes seek; /* both from tcb_seek_store() */
    tcb_bytes outline;
} tcb_file_part;

/* `size` is at most TCB_MAX_ROWS. */
static inline tcb_file_part tcb_extension_part(int32_t tag, const uint8_t *data, size_t size,
                                               uint32_t alignment)
{
    tcb_descriptor descriptor = {tag, TCB_EXTENSION_WIRE, TCB_EXTENSION_ENCODING, 1,
                                 (uint32_t)size};
    return (tcb_file_part){.descriptor = descriptor, .data = data, .alignment = alignment};
}

/* The parts go into the file in this order, after ROOT, SUMS and SEEK. */
typedef struct tcb_assembly {
    const tcb_writer_options *options; /* its version, `bare`, crypto and keys count */
    uint32_t rows;
    const tcb_file_part *parts;
    size_t count;
} tcb_assembly;

/* The version that `options` ask for, once it is known to be writable with their keys. */
TCB_MUST_CHECK tcb_status tcb_check_writer_options(const tcb_writer_options *options,
                                                   uint32_t *version, tcb_error *error);

/* The size that the table will have. No part's `data` is read. */
TCB_MUST_CHECK tcb_status tcb_assembly_size(const tcb_assembly *assembly, tcb_heap *heap,
                                            uint64_t *size, tcb_error *error);

/* Replaces `path` atomically. Messages do not name it. */
TCB_MUST_CHECK tcb_status tcb_assemble_file(const tcb_assembly *assembly, const char *path,
                                            tcb_heap *heap, tcb_error *error);

/* Fills the empty buffer `out`, which is the caller's to release even on failure. */
TCB_MUST_CHECK tcb_status tcb_assemble_memory(const tcb_assembly *assembly, tcb_buffer *out,
                                              tcb_error *error);

#endif
