/* An export, as the files that build its schemas and batches see it. */
#ifndef TCB_ARROW_EXPORT_H
#define TCB_ARROW_EXPORT_H

#include "arrow/layout.h"
#include "base/arith.h"
#include "base/heap.h"
#include "tcbmap.h"
#include "tcbmap/arrow.h"

/* Items are converted this many at a time, which keeps the scratch on the stack and in cache. */
enum { TCB_EXPORT_STEP = 2048 };

/* Rows or elements: [first, first + count) of a column, or of `list` if there is one. */
typedef struct tcb_items {
    size_t first;
    size_t count;
    const uint32_t *list;
} tcb_items;

static inline size_t tcb_items_at(tcb_items items, size_t index)
{
    return items.list ? items.list[items.first + index] : items.first + index;
}

/* At most `most` of those that follow the first `skip`. */
static inline tcb_items tcb_items_after(tcb_items items, size_t skip, size_t most)
{
    return (tcb_items){items.first + skip, TCB_MIN(items.count - skip, most), items.list};
}

static inline tcb_status tcb_items_read(const tcb_column *column, tcb_ctype as, tcb_items items,
                                        void *values, tcb_error *error)
{
    if (items.list)
        return tcb_gather(column, as, items.list + items.first, items.count, values, NULL, error);
    return tcb_read(column, as, items.first, items.count, values, NULL, error);
}

/* The part of a column's text that some views point into. Both are 0 if none does. */
typedef struct tcb_text_extent {
    size_t start;
    size_t end;
} tcb_text_extent;

typedef struct tcb_export_column {
    const tcb_column *column;
    const tcb_column *values; /* the column itself, or its elements */
    tcb_type type;
    tcb_arrow_strings strings;
    uint64_t batch_text; /* the bytes of utf8 in the batch that was measured last */
    /* The dictionary's entries in Arrow's layout: made once, and shared by all batches. */
    size_t entry_count;
    const tcb_arrow_view *entry_views;
    tcb_text_extent entry_text;
    const void *entry_buffers[3];
} tcb_export_column;

/* Counted: the stream has one reference, and so has every node. */
typedef struct tcb_export {
    tcb_heap heap;
    tcb_arena arena;
    _Atomic size_t references;
    tcb_table *table;
    tcb_export_column *columns;
    size_t column_count;
    tcb_arrow_times times;

    tcb_items remaining;
    size_t batch_rows;
    size_t last_batch_rows;
    uint64_t batch_bytes;
    uint64_t memory_limit;
    tcb_error error; /* its status is TCB_OK until a step fails */
} tcb_export;

/* The private data of one ArrowSchema or ArrowArray, and the owner of its memory. */
typedef struct tcb_export_node {
    tcb_export *owner;
    tcb_arena arena;
} tcb_export_node;

/* export_nodes.c. A started node has zeroed buffers and children, and can be released at any
 * point of its making; so after a failure, releasing the root frees everything. */
void tcb_export_release(tcb_export *owner);
TCB_MUST_CHECK tcb_status tcb_export_start_schema(tcb_export *owner, const char *format,
                                                  size_t children, struct ArrowSchema *schema,
                                                  tcb_error *error);
TCB_MUST_CHECK tcb_status tcb_export_start_array(tcb_export *owner, size_t length, size_t buffers,
                                                 size_t children, struct ArrowArray *array,
                                                 tcb_error *error);
TCB_MUST_CHECK tcb_status tcb_export_allocate(tcb_arena *arena, uint64_t size, void *memory,
                                              tcb_error *error);
/* Allocates array->buffers[index], and stores its address in `*memory` too. */
TCB_MUST_CHECK tcb_status tcb_export_buffer(struct ArrowArray *array, size_t index, uint64_t size,
                                            void *memory, tcb_error *error);

static inline tcb_arena *tcb_export_arena(void *private_data)
{
    return &((tcb_export_node *)private_data)->arena;
}

/* export_schema.c */
TCB_MUST_CHECK tcb_status tcb_export_schema(tcb_export *owner, struct ArrowSchema *schema,
                                            tcb_error *error);

/* export_plan.c. Chooses the rows of the next batch, and sets each column's `batch_text`. */
TCB_MUST_CHECK tcb_status tcb_export_plan(tcb_export *owner, tcb_items *rows, tcb_error *error);
/* The elements stored for a range of rows, absent or not. */
TCB_MUST_CHECK tcb_status tcb_export_span(const tcb_column *column, size_t first, size_t count,
                                          tcb_items *elements, tcb_error *error);

/* export_batch.c */
TCB_MUST_CHECK tcb_status tcb_export_batch(tcb_export *owner, tcb_items rows,
                                           struct ArrowArray *batch, tcb_error *error);

/* export_text.c. The first settles `column->strings`; the second leaves validity to the caller. */
TCB_MUST_CHECK tcb_status tcb_export_choose_strings(tcb_export_column *column,
                                                    tcb_arrow_strings wanted, tcb_error *error);
TCB_MUST_CHECK tcb_status tcb_export_strings(tcb_export *owner, tcb_export_column *column,
                                             tcb_items items, struct ArrowArray *array,
                                             tcb_error *error);

#endif
