/* A table and its columns, as the rest of the reader sees them. */
#ifndef TCB_TABLE_TABLE_H
#define TCB_TABLE_TABLE_H

#include "codec/block.h"
#include "format/constraints.h"
#include "format/root.h"
#include "os/lock.h"
#include "os/source.h"
#include "tcbmap/crypto.h"

/* A descriptor and where its block lies. */
typedef struct tcb_slot {
    tcb_descriptor descriptor;
    uint64_t offset;
    uint32_t first_sum; /* the index of its first chunk's checksum */
    union {
        tcb_column *column;           /* for data */
        tcb_block *_Atomic extension; /* for an extension, once used */
    };
} tcb_slot;

struct tcb_table {
    const tcb_guard *guard; /* that of `source` or of the parent; fixed for the table's life */
    tcb_heap heap;
    tcb_source source;
    tcb_table *parent; /* the pack that holds the bytes, if any */
    _Atomic size_t references;
    _Atomic size_t decoded_bytes;

    uint32_t threads;

    tcb_header header;
    tcb_slot *slots; /* one per descriptor, in file order */
    tcb_column *columns;
    size_t column_count;
    tcb_slot **by_tag;
    const tcb_column **_Atomic by_name; /* made on first use, for wide tables only */

    bool extended; /* it has ROOT and SUMS */
    bool check_sums;
    unsigned extension_version;
    unsigned chunk_shift;
    uint64_t content_id;  /* 0 if the file has none */
    size_t content_id_at; /* where in the table it is stored */

    const tcb_crypto *crypto;
    uint8_t key[TCB_KEY_SIZE];
    uint8_t nonce[TCB_NONCE_SIZE];

    tcb_input root; /* the table up to the checksum of ROOT, at the heads of the key indexes */
    struct tcb_index *_Atomic key_indexes;     /* the newest */
    void (*release_indexes)(tcb_table *table); /* set with the first of them */
    tcb_lock key_lock; /* held to add a key index, or to read the file's constraints */
    tcb_constraints constraints;
    atomic_bool constraints_are_read;

    tcb_lock lock; /* guards `arena` once the table is open */
    tcb_arena arena;
};

/* A table's lazy parts change behind const handles. */
static inline tcb_table *tcb_table_mutable(const tcb_table *table)
{
    return (tcb_table *)table;
}

/* The block of the extension with this tag, decrypted if need be, or TCB_ABSENT. Pass what is read
 * from it through tcb_block_check(). A file without ROOT has none of ours. */
TCB_MUST_CHECK tcb_status tcb_table_extension(const tcb_table *table, int32_t tag,
                                              tcb_block **block, tcb_error *error);

/* Bytes of the table as they are once decrypted, for which `arena` gives the room. */
TCB_MUST_CHECK tcb_status tcb_table_bytes(const tcb_table *table, uint64_t offset, size_t size,
                                          tcb_arena *arena, const uint8_t **bytes,
                                          tcb_error *error);

/* Sets up the block of any slot, with what it needs taken from `arena`. */
TCB_MUST_CHECK tcb_status tcb_table_block(const tcb_table *table, const tcb_slot *slot,
                                          tcb_arena *arena, tcb_block *block, tcb_error *error);

/* Turns on a block's checksums, which tcb_table_block() does unless the options skip them. */
TCB_MUST_CHECK tcb_status tcb_table_use_sums(const tcb_table *table, const tcb_slot *slot,
                                             tcb_arena *arena, tcb_block *block, tcb_error *error);

#endif
