/* Opening and closing tables.
 *
 * A table survives a file that is overwritten in place, as by cp, rsync --inplace or truncate. It
 * either goes on with the old data, or fails every later read with TCB_ERR_STALE. docs/files.md
 * says which happens when, and what it takes: a thread, a descriptor and a SIGBUS handler.
 */
#ifndef TCBMAP_TABLE_H
#define TCBMAP_TABLE_H

#include "threads.h"
#include "types.h"

TCB_BEGIN_DECLS

typedef enum tcb_mode {
    TCB_MODE_AUTO, /* copy a small file; map a large one, and guard it against writers */
    TCB_MODE_MAP,  /* a plain mapping, whose file must not change; a pipe is still read */
    TCB_MODE_COPY
} tcb_mode;

/* All zero means the defaults. Nothing here need outlive the call, except `crypto` and the
 * allocator's context. */
typedef struct tcb_options {
    tcb_mode mode;
    bool accept_102;
    bool skip_checksums; /* trust the file; bounds and UTF-8 are still checked */
    /* The most that the table allocates. 0: the larger of 1 GiB and 64 times the file. */
    uint64_t memory_limit;
    const tcb_allocator *allocator;
    /* Names and logical types by tag. Each of its columns must be in the file, with that type. */
    const tcb_schema *schema;
    const tcb_crypto *crypto;      /* needed with either key */
    const uint8_t *encryption_key; /* TCB_KEY_SIZE bytes; the table wipes its copy on closing */
    const uint8_t *mac_key;        /* TCB_KEY_SIZE bytes; a missing or wrong MAC is refused */
    union {
        const char *schema_file;   /* for a catalog: the path of schemas for its tables */
        uint64_t schema_file_room; /* keeps the size of the options on 32-bit targets */
    };
    uint32_t threads; /* for verifying and warming; see <tcbmap/threads.h> */
    uint32_t reserved_word;
    uint64_t reserved[6]; /* both must be zero */
} tcb_options;

/* Opening reads the header, the descriptors and the names. The file that lists a table's parts is
 * TCB_ERR_TYPE: see <tcbmap/dataset.h>. On failure `*table` is NULL. Paths are UTF-8 on Windows. */
TCB_API TCB_MUST_CHECK tcb_status tcb_open(const char *path, const tcb_options *options,
                                           tcb_table **table, tcb_error *error);

#define TCB_TO_END UINT64_MAX

/* Opens `length` bytes (or TCB_TO_END) at any `offset` of `fd`, which stays the caller's. A file's
 * position is left alone; a pipe is consumed from where it stands, up to the memory limit. */
TCB_API TCB_MUST_CHECK tcb_status tcb_open_fd(int fd, uint64_t offset, uint64_t length,
                                              const tcb_options *options, tcb_table **table,
                                              tcb_error *error);

/* Opens bytes at any address. They must outlive the table, unless the mode is TCB_MODE_COPY. */
TCB_API TCB_MUST_CHECK tcb_status tcb_open_memory(const void *bytes, size_t size,
                                                  const tcb_options *options, tcb_table **table,
                                                  tcb_error *error);

/* A table is counted: opening and tcb_retain each give one reference, and tcb_close gives one
 * back. The last one frees it. Closing NULL does nothing. */
TCB_API tcb_table *tcb_retain(const tcb_table *table);
TCB_API void tcb_close(tcb_table *table);

/* Whether the strings and views that a table hands out will keep their bytes even if its file is
 * overwritten. If not, copy what has to last, and call tcb_check_current() after copying. */
TCB_API bool tcb_is_protected(const tcb_table *table);

/* TCB_ERR_STALE if the bytes read so far may be those of another file. Every read ends with this
 * check, so call it only after reading through a pointer that the table handed out. */
TCB_API TCB_MUST_CHECK tcb_status tcb_check_current(const tcb_table *table, tcb_error *error);

TCB_API size_t tcb_row_count(const tcb_table *table);

/* Data columns in file order; extension columns are never shown. Lookups give NULL if none. */
TCB_API size_t tcb_column_count(const tcb_table *table);
TCB_API const tcb_column *tcb_column_at(const tcb_table *table, size_t index);
TCB_API const tcb_column *tcb_column_by_tag(const tcb_table *table, int32_t tag);
TCB_API const tcb_column *tcb_column_by_name(const tcb_table *table, const char *name);

typedef struct tcb_table_info {
    uint32_t version;
    bool checksummed; /* the file has this library's extension columns */
    bool encrypted;   /* these two hold for the tables of a sealed pack too */
    bool has_mac;
    uint64_t file_bytes;
    uint64_t extension_bytes;
    uint64_t mapped_bytes;    /* 0 for a copied file and for the caller's memory */
    uint64_t allocated_bytes; /* held now, and counted against the memory limit */
    uint64_t decoded_bytes;   /* the part of those that holds views and dictionaries */
    uint64_t memory_limit;    /* as the options gave it, or the default for this file */
    /* A hash of all that the table holds, for telling versions of a file apart. 0 in a bare file
     * and in one of extension version 1. */
    uint64_t content_id;
    uint64_t reserved[4];
} tcb_table_info;

TCB_API tcb_table_info tcb_table_describe(const tcb_table *table);

/* Pays the one-time costs of every column, and of every key that is stored or declared. */
TCB_API TCB_MUST_CHECK tcb_status tcb_table_warm(const tcb_table *table, tcb_error *error);

/* Checks every byte: checksums, extensions and all columns, of which an unknown one fails.
 * Runs are checked without being expanded. */
TCB_API TCB_MUST_CHECK tcb_status tcb_verify(const tcb_table *table, tcb_error *error);

/* The same, except that a column of an unknown type or encoding need only match its checksums. */
TCB_API TCB_MUST_CHECK tcb_status tcb_verify_known(const tcb_table *table, tcb_error *error);

TCB_END_DECLS

#endif
