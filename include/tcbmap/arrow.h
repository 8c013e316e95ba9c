/* Tables as Arrow C streams, and streams as tables. No Arrow library is needed.
 *
 *     enum, int   int32          string       utf8, utf8_view or a dictionary of utf8
 *     bigint      int64          bytes        binary or binary_view
 *     uint64      uint64         uuid         arrow.uuid, in the byte order of its text
 *     decimal     decimal128     date         date32
 *     bool        boolean        datetime     timestamp[us]; datetime_utc has its zone, or "UTC"
 *     float       float32        timespan     duration[us]
 *     double      float64        T[], T[N]    list, fixed_size_list
 *
 * A column that was imported from another Arrow type, such as uint8, time32[s] or large_list, keeps
 * that as its origin and is exported as it. docs/arrow.md lists those types.
 *
 * A field's metadata holds what its Arrow type cannot say, and importing restores it: "tcbmap.tag",
 * and "tcbmap.type" for an enum or for times exported as ticks. The whole schema's "tcbmap.indexes"
 * lists the stored indexes.
 */
#ifndef TCBMAP_ARROW_H
#define TCBMAP_ARROW_H

#include "dataset.h"
#include "writer.h"

TCB_BEGIN_DECLS

/* The Arrow specifications fix these definitions and their guards. */
#ifndef ARROW_C_DATA_INTERFACE
#define ARROW_C_DATA_INTERFACE

#define ARROW_FLAG_DICTIONARY_ORDERED 1
#define ARROW_FLAG_NULLABLE 2
#define ARROW_FLAG_MAP_KEYS_SORTED 4

struct ArrowSchema {
    const char *format;
    const char *name;
    const char *metadata;
    int64_t flags;
    int64_t n_children;
    struct ArrowSchema **children;
    struct ArrowSchema *dictionary;
    void (*release)(struct ArrowSchema *);
    void *private_data;
};

struct ArrowArray {
    int64_t length;
    int64_t null_count;
    int64_t offset;
    int64_t n_buffers;
    int64_t n_children;
    const void **buffers;
    struct ArrowArray **children;
    struct ArrowArray *dictionary;
    void (*release)(struct ArrowArray *);
    void *private_data;
};
#endif

#ifndef ARROW_C_STREAM_INTERFACE
#define ARROW_C_STREAM_INTERFACE

struct ArrowArrayStream {
    int (*get_schema)(struct ArrowArrayStream *, struct ArrowSchema *out);
    int (*get_next)(struct ArrowArrayStream *, struct ArrowArray *out);
    const char *(*get_last_error)(struct ArrowArrayStream *);
    void (*release)(struct ArrowArrayStream *);
    void *private_data;
};
#endif

typedef enum tcb_arrow_strings {
    TCB_ARROW_UTF8,      /* the text is copied; every consumer takes this */
    TCB_ARROW_VIEWS,     /* text of over 12 bytes stays where it is, if the table is protected */
    TCB_ARROW_DICTIONARY /* as stored, if a scalar column in one part has one; else utf8 */
} tcb_arrow_strings;

/* A tick is 100 ns, but Arrow's nanoseconds end in 2262, so times go out as microseconds
 * unless their origin has another unit. */
typedef enum tcb_arrow_times {
    TCB_ARROW_EXACT,    /* a value that would lose a digit is an error */
    TCB_ARROW_TRUNCATE, /* to microseconds: a datetime towards the past, a timespan towards zero */
    TCB_ARROW_TICKS     /* int64, as stored */
} tcb_arrow_times;

/* Rows for which conditions[i] holds of columns[i] for every i, as in tcb_filter_all(). */
typedef struct tcb_arrow_where {
    const tcb_column *const *columns;
    const tcb_condition *conditions;
    size_t count;
} tcb_arrow_where;

/* All zero means the defaults. Nothing here need outlive the call, except the allocator's context,
 * which must outlive every array. */
typedef struct tcb_arrow_options {
    const tcb_column *const *columns; /* in the order wanted; NULL for all */
    size_t column_count;
    const tcb_range *rows; /* NULL for all */
    /* Instead of `rows`: any rows, in any order and with repeats. UINT32_MAX, which is a miss of
     * tcb_index_find_many(), gives a row of nulls and makes every field nullable. */
    const uint32_t *row_list;
    size_t row_list_count;
    tcb_arrow_strings strings;
    tcb_arrow_times times;
    size_t batch_rows;  /* the most in a batch; 0 means about a million */
    size_t batch_bytes; /* the same for a batch of several rows; 0 means 256 MiB, the most 2 GiB */
    /* For each batch; a row that needs more is TCB_ERR_LIMIT. 0 means the table's own limit. */
    uint64_t memory_limit;
    const tcb_allocator *allocator; /* for large exports, see tcb_huge_page_allocator() */
    const tcb_arrow_where *where;   /* of the rows above, only these; NULL for all */
    /* A struct with a field for each column. A column takes its field's type where that means the
     * same: another width, unit, zone or layout. A value that does not fit then fails the stream.
     */
    const struct ArrowSchema *requested_schema;
    uint32_t
        threads; /* that make batches at once: 0 or 1 is the caller's alone; or TCB_ALL_CORES */
    uint32_t reserved_word;
    uint64_t reserved[5]; /* both must be zero */
} tcb_arrow_options;

/* Starts a stream of struct arrays, which decodes batches as they are asked for. On failure its
 * `release` is NULL.
 *
 * The stream, each schema and each array, children included, holds its own reference to the table,
 * and may be released on any thread in any order. Bytes given to tcb_open_memory() must outlive
 * them all. Buffers are the file's own bytes where the table is protected (tcb_is_protected) and
 * those are in Arrow's layout and aligned for their type, and 64-byte aligned otherwise. Offsets
 * are 0 and null counts are exact. The arrays of a stream share up to 256 KiB, which goes with the
 * last of them.
 *
 * Once a step fails, so do all later ones: with EIO for damage or a changed file, ENOMEM for memory
 * or a limit and EINVAL for the rest. A stream belongs to one thread at a time. */
TCB_API TCB_MUST_CHECK tcb_status tcb_arrow_export(const tcb_table *table,
                                                   const tcb_arrow_options *options,
                                                   struct ArrowArrayStream *stream,
                                                   tcb_error *error);

/* Rows of a dataset: `count` from `list`, where UINT64_MAX is a miss, or else from `first`. */
typedef struct tcb_dataset_rows {
    const uint64_t *list;
    uint64_t first;
    uint64_t count;
} tcb_dataset_rows;

/* The same for all the parts of a dataset, which may be closed at once. The columns in `options`
 * are those of part 0. `rows` may be NULL; it is for row numbers that `options` cannot hold. */
TCB_API TCB_MUST_CHECK tcb_status tcb_arrow_export_dataset(const tcb_dataset *dataset,
                                                           const tcb_dataset_rows *rows,
                                                           const tcb_arrow_options *options,
                                                           struct ArrowArrayStream *stream,
                                                           tcb_error *error);

typedef struct tcb_arrow_import_options {
    bool truncate_times; /* cut nanoseconds to ticks, rather than fail on one that has no tick */
    const tcb_allocator *allocator;
    uint32_t threads;  /* that convert columns at once, as for exporting */
    bool keep_indexes; /* store those that "tcbmap.indexes" lists, if their columns are all there */
    uint8_t reserved_byte;
    uint16_t reserved_half;
    /* The table that the rows will be appended to, or NULL. Fields are matched to its columns by
     * name, and take their order, tags and nullability, and int for bigint or the reverse. */
    const tcb_table *like;
    uint64_t reserved[2]; /* all must be zero */
} tcb_arrow_import_options;

/* Declares a column for each field and appends every batch, to a writer that has no columns yet.
 * The stream stays the caller's to release. After a failure, the writer can only be closed.
 *
 * Besides the types above it takes integers, decimals and floats of any width, large and fixed-size
 * strings and binaries, times of day (as timespan), times in any unit, large lists and list views,
 * dictionaries, run-end encoding and the null type (as string?). A struct, or a list of structs,
 * becomes a column "name.member" for each member. Any other type is TCB_ERR_TYPE, and a value that
 * TCB cannot hold is TCB_ERR_RANGE; both name the column. If two fields carry one tag, as after a
 * join, all columns are tagged by position. */
TCB_API TCB_MUST_CHECK tcb_status tcb_arrow_import(tcb_writer *writer,
                                                   struct ArrowArrayStream *stream,
                                                   const tcb_arrow_import_options *options,
                                                   tcb_error *error);

/* Ticks of a datetime or timespan as Arrow's microseconds, for a datetime since 1970. Returns
 * whether that is exact; if not, it is cut as TCB_ARROW_TRUNCATE says. */
TCB_API_INLINE bool tcb_ticks_to_microseconds(tcb_logical logical, int64_t ticks,
                                              int64_t *microseconds)
{
    *microseconds = ticks / 10;
    if (logical != TCB_TIMESPAN)
        *microseconds -= TCB_UNIX_EPOCH_TICKS / 10 + (ticks % 10 < 0);
    return ticks % 10 == 0;
}

TCB_END_DECLS

#endif
