/* The ROOT extension, read and written: what a file says about its columns beyond the descriptors.
 *
 *     u8 version, u8 chunk shift, u64 content id, u8 kinds of slice
 *     for each data column: u8 logical type, string parameters, a counter for the size of each
 *                           slice, string outline, string name
 *     for each key index:   string head
 *     u64 checksum of the table up to here
 *
 * Version 1 has no content id and no parameters, and one kind of slice.
 */
#ifndef TCB_FORMAT_ROOT_H
#define TCB_FORMAT_ROOT_H

#include "base/buffer.h"
#include "format/extension.h"

enum { TCB_ROOT_VERSION = 2, TCB_CONTENT_ID_AT = 2 };

/* Bytes [at, at + size) of an extension's block. */
typedef struct tcb_slice {
    uint32_t at;
    uint32_t size;
} tcb_slice;

/* Where a column's share of the extensions lies. All zero in a bare file. */
typedef struct tcb_root_column {
    tcb_slice slices[TCB_SLICE_KINDS];
    tcb_slice outline; /* within ROOT, but counted from the start of the table */
    bool is_unsigned;  /* its stored bounds are; a schema can make a uint64 of it all the same */
} tcb_root_column;

/* A pass over ROOT. */
typedef struct tcb_root_reader {
    tcb_input in; /* after the last column, it stands at the heads of the key indexes */
    uint8_t version;
    uint8_t chunk_shift;
    uint8_t slice_kinds;
    uint64_t content_id;
    uint64_t slice_ends[TCB_SLICE_KINDS]; /* of the columns read so far */
} tcb_root_reader;

/* `head` is the unencrypted table up to the end of ROOT, which starts at `root_at`. Compares the
 * checksum, and reads the fields before the first column. */
TCB_MUST_CHECK tcb_status tcb_root_read_start(tcb_root_reader *reader, const tcb_header *header,
                                              const uint8_t *head, size_t root_at, size_t size,
                                              tcb_error *error);

/* Adds the logical type to `type`, with memory from `arena`. `name` points into the head, and has
 * not been checked. */
TCB_MUST_CHECK tcb_status tcb_root_read_column(tcb_root_reader *reader, tcb_root_column *column,
                                               tcb_type *type, tcb_string *name, tcb_arena *arena,
                                               tcb_error *error);

/* Writing appends to `head`, which holds the header and the descriptors, in the order above. */
TCB_MUST_CHECK tcb_status tcb_root_write_start(tcb_buffer *head, tcb_error *error);
TCB_MUST_CHECK tcb_status tcb_root_write_column(tcb_buffer *head, const tcb_field *field,
                                                const uint32_t slice_sizes[TCB_SLICE_KINDS],
                                                tcb_string outline, tcb_error *error);
TCB_MUST_CHECK tcb_status tcb_root_write_key_head(tcb_buffer *head, tcb_string key_head,
                                                  tcb_error *error);
TCB_MUST_CHECK tcb_status tcb_root_write_end(tcb_buffer *head, tcb_error *error);

/* Fills in the content id, which it returns, and the checksum. `head` ends with ROOT, and
 * `sums_hash` stands for all of SUMS. */
uint64_t tcb_root_stamp(uint8_t *head, size_t root_at, size_t size, uint32_t version,
                        uint64_t sums_hash);

/* Covers `head`, the table's unencrypted bytes up to the checksum itself, less the fields that
 * sealing changes: XXH3 from the key check (or byte 0 of a short header), plus the version. */
uint64_t tcb_root_checksum(const uint8_t *head, size_t size, uint32_t version);

#endif
