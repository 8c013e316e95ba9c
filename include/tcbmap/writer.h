/* Writing tables: declare the columns, append to each, and finish. Equal rows give equal bytes,
 * whatever the batches, the threads or the memory limit. A writer copies all that it is given.
 *
 * Threads may append to different columns at once. Any other call needs the writer to itself. */
#ifndef TCBMAP_WRITER_H
#define TCBMAP_WRITER_H

#include "constraints.h"
#include "threads.h"

TCB_BEGIN_DECLS

typedef struct tcb_writer tcb_writer;

typedef enum tcb_layout {
    TCB_LAYOUT_FAST,  /* any cell is read straight from the file, without a walk */
    TCB_LAYOUT_SMALL, /* the exporter's choice of encodings */
    TCB_LAYOUT_RAW    /* fixed-width values RAW and aligned, so that views are typed pointers */
} tcb_layout;

/* All zero means the defaults. */
typedef struct tcb_writer_options {
    uint32_t version; /* 103, 106 or 107; 0 means 106 */
    tcb_layout layout;
    bool bare; /* no extension columns: no names, checksums, directories or padding */
    const tcb_allocator *allocator;
    const tcb_crypto *crypto;      /* needed with either key; must outlive the writer */
    const uint8_t *encryption_key; /* TCB_KEY_SIZE bytes */
    const uint8_t *mac_key;        /* TCB_KEY_SIZE bytes */
    /* Past this many bytes, the writer spills to unnamed files in TMPDIR. 0 means 1 GiB. */
    uint64_t memory_limit;
    /* The most rows in a part. 0 splits a table only where it would pass the format's limits. */
    uint64_t part_rows;
    uint32_t threads; /* for finishing: 0 or 1 is the caller's alone; or TCB_ALL_CORES */
    bool append;      /* finishing adds the rows to the table at the path, as a new part */
    /* Without these, replacing an encrypted or signed table by one that is not is TCB_ERR_KEY. */
    bool may_drop_encryption;
    bool may_drop_mac;
    uint8_t reserved_byte;
    uint64_t reserved[5]; /* both must be zero */
} tcb_writer_options;

/* Closing NULL does nothing. */
TCB_API TCB_MUST_CHECK tcb_status tcb_writer_open(const tcb_writer_options *options,
                                                  tcb_writer **writer, tcb_error *error);
TCB_API void tcb_writer_close(tcb_writer *writer);

/* Columns are numbered from 0 in the order declared. One may be declared after others have rows. */
TCB_API TCB_MUST_CHECK tcb_status tcb_writer_add_column(tcb_writer *writer, const tcb_field *field,
                                                        tcb_error *error);

/* The number of the declared column with this name, or TCB_ERR_NOT_FOUND. */
TCB_API TCB_MUST_CHECK tcb_status tcb_writer_find_column(const tcb_writer *writer, const char *name,
                                                         size_t *column, tcb_error *error);

/* Appends `count` rows to a scalar column, as the element's own C type. `presence` may be NULL
 * for all present. A refused append changes nothing. */
TCB_API TCB_MUST_CHECK tcb_status tcb_append(tcb_writer *writer, size_t column, tcb_ctype as,
                                             const void *values, size_t count,
                                             const uint8_t *presence, tcb_error *error);

/* Appends `count` rows to an array column. Row i has the items from offsets[i] up to
 * offsets[i + 1] of `elements` and `element_presence`; those of an absent row are ignored. */
TCB_API TCB_MUST_CHECK tcb_status tcb_append_arrays(tcb_writer *writer, size_t column, tcb_ctype as,
                                                    const int32_t *offsets, size_t count,
                                                    const uint8_t *presence, const void *elements,
                                                    const uint8_t *element_presence,
                                                    tcb_error *error);

/* Appends `count` absent rows to any column that allows them. */
TCB_API TCB_MUST_CHECK tcb_status tcb_append_absent(tcb_writer *writer, size_t column, size_t count,
                                                    tcb_error *error);

/* One row of one column. All zero is an absent row. */
typedef struct tcb_cell {
    /* The value or the elements, in the element's own C type. NULL means absent, so an empty
     * array needs some other pointer. */
    const void *values;
    size_t count;                    /* arrays only */
    const uint8_t *element_presence; /* arrays only; NULL for all present */
} tcb_cell;

/* Appends one cell to each of the `count` columns declared, or to none. Batches are faster. */
TCB_API TCB_MUST_CHECK tcb_status tcb_append_row(tcb_writer *writer, const tcb_cell *cells,
                                                 size_t count, tcb_error *error);

/* Appends rows [first, first + count) of an open table's column, whose element must read as this
 * column's C type. */
TCB_API TCB_MUST_CHECK tcb_status tcb_append_from(tcb_writer *writer, size_t column,
                                                  const tcb_column *source, size_t first,
                                                  size_t count, tcb_error *error);

/* Declares each column of `table`, with its tag, type and any name, and appends all its rows and
 * constraints. The table may be closed afterwards. After a failure the writer holds only some of
 * the columns. */
TCB_API TCB_MUST_CHECK tcb_status tcb_writer_add_table(tcb_writer *writer, const tcb_table *table,
                                                       tcb_error *error);

/* Stores a key index over these columns, so that the first lookup after opening builds nothing. */
TCB_API TCB_MUST_CHECK tcb_status tcb_writer_add_index(tcb_writer *writer, const size_t *columns,
                                                       size_t count, tcb_error *error);

/* The same for a key that no two rows may share: finishing is then TCB_ERR_DUPLICATE. */
TCB_API TCB_MUST_CHECK tcb_status tcb_writer_add_unique(tcb_writer *writer, const size_t *columns,
                                                        size_t count, tcb_error *error);

/* Stores a constraint on declared columns, with the index of a key. A reference is stored and not
 * checked. A bare file stores none of this, but its unique keys are checked. */
TCB_API TCB_MUST_CHECK tcb_status tcb_writer_add_constraint(tcb_writer *writer,
                                                            const tcb_constraint *constraint,
                                                            tcb_error *error);

/* Writes the rows in ascending order of these columns, compared as keys are, with absent values
 * last. Equal rows keep their order. A later call replaces an earlier one. */
TCB_API TCB_MUST_CHECK tcb_status tcb_writer_sort_by(tcb_writer *writer, const size_t *columns,
                                                     size_t count, tcb_error *error);

/* TCB_ERR_KEY if a table with these options would drop the encryption or the MAC of the one at
 * `path`. Finishing checks this too; call it first to refuse before any work. */
TCB_API TCB_MUST_CHECK tcb_status tcb_writer_check_path(const tcb_writer_options *options,
                                                        const char *path, tcb_error *error);

/* Writes a temporary file beside `path`, syncs it and renames it over `path`. A failure or a kill
 * leaves the old file whole, and open readers keep their data. All columns must be equally long.
 *
 * Rows that pass the format's limits or `part_rows` are split into parts beside `path`, which then
 * lists them for tcb_dataset_open(). With `append`, the columns and the sealing must be those of
 * the table there, whose indexes and constraints then hold for the new rows too.
 *
 * On Windows, replacing a file that is open may take two steps; see docs/embedding.md. */
TCB_API TCB_MUST_CHECK tcb_status tcb_writer_finish(tcb_writer *writer, const char *path,
                                                    tcb_error *error);

/* One table, from the position of `fd`, which may be a pipe and stays the caller's. Rows that do
 * not fit in one are TCB_ERR_LIMIT. */
TCB_API TCB_MUST_CHECK tcb_status tcb_writer_finish_fd(tcb_writer *writer, int fd,
                                                       tcb_error *error);

/* The same in memory, valid until the writer is closed. */
TCB_API TCB_MUST_CHECK tcb_status tcb_writer_finish_memory(tcb_writer *writer,
                                                           const uint8_t **bytes, size_t *size,
                                                           tcb_error *error);

TCB_END_DECLS

#endif
