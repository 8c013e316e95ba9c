/* An export, as the files that build its schemas and batches see it.
 *
 * Rows go out in rounds. A round cuts the next rows into slices for the threads, and makes a
 * batch of each slice. A few bytes of file can stand for any amount of text or any number of
 * elements, so a batch is charged for its memory before it gets it. If one passes its budget, the
 * round starts again with shorter slices. */
#ifndef TCB_ARROW_EXPORT_H
#define TCB_ARROW_EXPORT_H

#include <inttypes.h>

#include "arrow/format.h"
#include "arrow/layout.h"
#include "base/heap.h"
#include "column/selection.h"
#include "tcbmap.h"
#include "tcbmap/arrow.h"

/* Items are converted this many at a time, which keeps the scratch on the stack and in cache. */
enum { TCB_EXPORT_STEP = 2048 };

/* In a mixed list of rows or elements, stands for a null. */
#define TCB_EXPORT_MISS UINT32_MAX

/* Rows or elements of one part, or a mixed list: one that has misses, or spans several parts. */
typedef struct tcb_export_rows {
    tcb_selection selection;
    size_t part;
    const uint32_t *parts; /* if mixed, the part of each item, counted as `selection.first` is */
} tcb_export_rows;

typedef struct tcb_export_column {
    const tcb_column **in_part; /* the column in each part */
    tcb_type type;
    const char *format; /* of the values */
    tcb_layer layer;    /* the same, parsed */
    bool large_list;
    bool nullable_field, nullable_item;
    /* With TCB_LAYER_DICTIONARY: the entries as utf8, which all batches share. */
    size_t entry_count;
    const void *entry_buffers[3];
} tcb_export_column;

/* A part of a round, and the batch that it makes. */
typedef struct tcb_export_slice {
    struct tcb_export *owner;
    tcb_export_rows rows; /* before any conditions */
    uint64_t budget;      /* in bytes */
    uint64_t charged;
    bool too_large; /* the batch failed for its size alone */
    tcb_arena scratch;
    struct ArrowArray batch;
} tcb_export_slice;

/* An export is reference-counted: the stream holds one reference, and so does every node. */
typedef struct tcb_export {
    tcb_heap heap; /* gives out the slab, and after that the caller's memory */
    tcb_allocator callers;
    size_t slab_size; /* the slab follows this struct */
    _Atomic size_t slab_used;
    tcb_arena arena;
    _Atomic size_t references;
    tcb_table **parts;
    size_t part_count;
    tcb_export_column *columns;
    size_t column_count;
    tcb_arrow_times times;

    tcb_export_rows *remaining; /* in order, and none of them empty */
    size_t remaining_count;
    uint64_t rows_left; /* in all of those */
    bool has_misses;
    /* What the remaining rows have yet to meet. Each part has `condition_count` columns. */
    const tcb_condition *conditions;
    const tcb_column **tested_columns;
    size_t condition_count;

    size_t batch_rows;
    bool share_evenly; /* batches may be shorter than that, to fill a round */
    uint64_t batch_bytes;
    uint64_t memory_limit;
    size_t slice_rows; /* follows the size of the last round's batches */
    uint32_t threads;
    tcb_export_slice *slices; /* of this round */
    size_t next_slice, slice_count, most_slices;

    tcb_error error; /* its status is TCB_OK until a step fails */
} tcb_export;

/* Scalars to export: rows of a column, or the elements of some rows. */
typedef struct tcb_export_items {
    const tcb_column *column; /* of the slice's part: the exported column, or its elements */
    tcb_selection selection;
    const uint32_t *parts;            /* as in tcb_export_rows */
    const tcb_column *const *in_part; /* the exported column in each */
    bool are_elements;
    const uint8_t *validity;   /* NULL if none can be null */
    uint8_t *validity_to_fill; /* the same bitmap, if tcb_export_read() has yet to fill it */
    /* A fixed list keeps the elements of its null rows, and they may hold anything. */
    const uint8_t *row_validity;
    size_t row_length;
} tcb_export_items;

/* The private data of one ArrowSchema or ArrowArray, and the owner of its memory. */
typedef struct tcb_export_node {
    tcb_export *owner;
    tcb_arena arena;
    const void *buffers[TCB_ARROW_TEXT + 1]; /* of an array */
} tcb_export_node;

static inline tcb_arena *tcb_export_arena(void *private_data)
{
    return &((tcb_export_node *)private_data)->arena;
}

enum { TCB_EXPORT_LINE_BYTES = 64 };

/* The cache lines of scattered bytes that will soon be copied, up to where the processor takes
 * over. The bytes need not all exist. */
static inline void tcb_export_prefetch(const void *bytes, size_t size)
{
    enum { MOST_BYTES = 2048 };
    uintptr_t end = (uintptr_t)bytes + TCB_MIN(size, MOST_BYTES);
    for (uintptr_t at = (uintptr_t)bytes & -(uintptr_t)TCB_EXPORT_LINE_BYTES; at < end;
         at += TCB_EXPORT_LINE_BYTES)
        TCB_PREFETCH((const void *)at); /* NOLINT(performance-no-int-to-ptr) */
}

/* Whether buffers may be the table's own bytes. The first answer for a file takes as long as a
 * small export, so ask only when there are bytes to lend. */
static inline bool tcb_export_may_lend(const tcb_export_slice *slice)
{
    return tcb_is_protected(slice->owner->parts[slice->rows.part]);
}

/* export_nodes.c. A started node has zeroed buffers and children, and can be released at any
 * point of its making; so after a failure, releasing the root frees everything. */
TCB_MUST_CHECK tcb_status tcb_export_create(const tcb_allocator *allocator, size_t columns,
                                            uint64_t rows, tcb_export **owner, tcb_error *error);
void tcb_export_release(tcb_export *owner);
TCB_MUST_CHECK tcb_status tcb_export_start_schema(tcb_export *owner, const char *format,
                                                  size_t children, struct ArrowSchema *schema,
                                                  tcb_error *error);
TCB_MUST_CHECK tcb_status tcb_export_start_array(tcb_export *owner, size_t length, size_t buffers,
                                                 size_t children, struct ArrowArray *array,
                                                 tcb_error *error);
TCB_MUST_CHECK tcb_status tcb_export_allocate(tcb_arena *arena, uint64_t size, void *memory,
                                              tcb_error *error);
/* Both charge the slice. The first allocates array->buffers[index], and the second memory that
 * lasts until the column is done. */
TCB_MUST_CHECK tcb_status tcb_export_buffer(tcb_export_slice *slice, struct ArrowArray *array,
                                            size_t index, uint64_t size, void *memory,
                                            tcb_error *error);
TCB_MUST_CHECK tcb_status tcb_export_scratch(tcb_export_slice *slice, uint64_t size, void *memory,
                                             tcb_error *error);

/* Fails as a charge past the budget does. The message is seen only if the slice is one row. */
static inline tcb_status tcb_export_too_large(tcb_export_slice *slice, tcb_error *error)
{
    slice->too_large = true;
    return TCB_FAIL(error, TCB_ERR_LIMIT,
                    "row %zu needs more than the memory limit of %" PRIu64 " bytes, or than an "
                    "Arrow array holds",
                    tcb_selection_row(slice->rows.selection, 0), slice->budget);
}

/* export_schema.c. The first chooses a column's Arrow type; `requested` may be NULL. */
TCB_MUST_CHECK tcb_status tcb_export_choose_type(tcb_export *owner, tcb_export_column *column,
                                                 tcb_arrow_strings strings,
                                                 const struct ArrowSchema *requested,
                                                 tcb_error *error);
TCB_MUST_CHECK tcb_status tcb_export_schema(tcb_export *owner, struct ArrowSchema *schema,
                                            tcb_error *error);

/* indexes.c. Lists the table's stored indexes in the metadata of the whole schema. */
TCB_MUST_CHECK tcb_status tcb_export_indexes(tcb_export *owner, struct ArrowSchema *schema,
                                             tcb_error *error);

/* export.c. Finds a column of part 0 in another part. */
TCB_MUST_CHECK tcb_status tcb_export_find_column(const tcb_export *owner, size_t part,
                                                 const tcb_column *column, const tcb_column **found,
                                                 tcb_error *error);

/* export_rows.c. Sets `remaining` and the conditions. */
TCB_MUST_CHECK tcb_status tcb_export_choose_rows(tcb_export *owner, const tcb_dataset *dataset,
                                                 const tcb_dataset_rows *rows,
                                                 const tcb_arrow_options *options,
                                                 tcb_error *error);
/* The rows of a slice that meet the conditions. A list of them is allocated from `arena`. */
TCB_MUST_CHECK tcb_status tcb_export_filter(tcb_export_slice *slice, tcb_arena *arena,
                                            tcb_selection *matches, tcb_error *error);

/* export_rounds.c. The first comes after the rows and columns are chosen. The second gives TCB_END
 * after the last batch. */
TCB_MUST_CHECK tcb_status tcb_export_start_rounds(tcb_export *owner,
                                                  const tcb_arrow_options *options,
                                                  tcb_error *error);
TCB_MUST_CHECK tcb_status tcb_export_next_batch(tcb_export *owner, struct ArrowArray *batch,
                                                tcb_error *error);
void tcb_export_drop_round(tcb_export *owner);

/* export_batch.c */
TCB_MUST_CHECK tcb_status tcb_export_batch(tcb_export_slice *slice, tcb_selection rows,
                                           tcb_error *error);

/* export_spans.c. The `total` elements of some rows, which are verbatim numbers, copied a row at a
 * time. A span that starts at TCB_EXPORT_MISS gives zeros. */
TCB_MUST_CHECK tcb_status tcb_export_long_arrays(tcb_export_slice *slice,
                                                 const tcb_export_column *column,
                                                 const tcb_export_items *rows,
                                                 const tcb_range *spans, size_t total,
                                                 struct ArrowArray *array, tcb_error *error);

/* export_items.c */
const tcb_column *tcb_export_column_of(const tcb_export_items *items, size_t index);
/* Reads the items from `done`, a multiple of 8: scalars, or the tcb_range of each array. A null
 * reads as the empty value. */
TCB_MUST_CHECK tcb_status tcb_export_read(const tcb_export_items *items, tcb_ctype as, size_t done,
                                          size_t count, void *values, tcb_error *error);
/* Fails for an item that the Arrow type cannot hold, unless the item is null. */
TCB_MUST_CHECK tcb_status tcb_export_misfit(const tcb_export_column *column,
                                            const tcb_export_items *items, size_t index,
                                            const char *problem, tcb_error *error);
/* A range gets its bitmap at the start, and a list gets its own as its values are read. */
TCB_MUST_CHECK tcb_status tcb_export_start_validity(tcb_export_slice *slice,
                                                    tcb_export_items *items,
                                                    struct ArrowArray *array, tcb_error *error);
void tcb_export_finish_validity(const uint8_t *validity, struct ArrowArray *array);
/* Turns int32 offsets into int64 ones, in a buffer that has room for those. */
void tcb_export_widen_offsets(void *offsets, size_t count);

/* export_numbers.c and export_text.c. Each fills the buffers that follow validity. */
TCB_MUST_CHECK tcb_status tcb_export_numbers(tcb_export_slice *slice,
                                             const tcb_export_column *column,
                                             const tcb_export_items *items,
                                             struct ArrowArray *array, tcb_error *error);
TCB_MUST_CHECK tcb_status tcb_export_strings(tcb_export_slice *slice,
                                             const tcb_export_column *column,
                                             const tcb_export_items *items,
                                             struct ArrowArray *array, tcb_error *error);
/* Whether the Arrow values are just what the column reads as, in its own C type. */
bool tcb_export_is_verbatim(const tcb_export_column *column);
/* Makes `entry_buffers`, or gives TCB_ABSENT if the column cannot be a dictionary array. */
TCB_MUST_CHECK tcb_status tcb_export_dictionary(tcb_export *owner, tcb_export_column *column,
                                                tcb_error *error);

#endif
