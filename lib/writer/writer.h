/* The writer's state, as its source files share it. */
#ifndef TCB_WRITER_WRITER_H
#define TCB_WRITER_WRITER_H

#include "codec/encoder/block.h"
#include "tcbmap/keys.h"
#include "tcbmap/writer.h"

/* A column as it was before the append under way. */
typedef struct tcb_append_mark {
    size_t rows;
    size_t values;
    tcb_pool_mark strings;
} tcb_append_mark;

typedef struct tcb_draft {
    tcb_field field; /* with its tag settled, and a name that the writer owns */
    tcb_block_rows rows;
    tcb_append_mark mark;
} tcb_draft;

typedef struct tcb_index_request {
    size_t count;
    size_t columns[TCB_MAX_KEY_COLUMNS];
} tcb_index_request;

/* Gives the index of a choice in a menu of one column's block. */
typedef size_t tcb_encoding_picker(void *context, size_t column, const tcb_menu *menu);

struct tcb_writer {
    tcb_heap heap;
    tcb_writer_options options; /* its keys are the copies below, and its version is never 0 */
    uint8_t encryption_key[TCB_KEY_SIZE];
    uint8_t mac_key[TCB_KEY_SIZE];
    tcb_buffer drafts;  /* a tcb_draft for each column */
    tcb_buffer indexes; /* a tcb_index_request each */
    tcb_buffer outputs; /* a tcb_buffer for each table finished in memory */
    tcb_pool tags;
    tcb_pool names;
    size_t rows_without_columns;
    /* For tests. If set, it overrides the layout and is offered every legal choice. */
    tcb_encoding_picker *pick;
    void *pick_context;
};

static inline size_t tcb_draft_count(const tcb_writer *writer)
{
    return writer->drafts.size / sizeof(tcb_draft);
}

static inline tcb_draft *tcb_draft_at(const tcb_writer *writer, size_t column)
{
    return (tcb_draft *)(void *)writer->drafts.data + column;
}

/* The same for a number that a caller gave. */
TCB_MUST_CHECK tcb_status tcb_find_draft(const tcb_writer *writer, size_t column, tcb_draft **draft,
                                         tcb_error *error);

/* Passes `status` on, naming the column if it is an error. */
static inline tcb_status tcb_blame_field(const tcb_field *field, tcb_status status,
                                         tcb_error *error)
{
    if (status < 0)
        tcb_error_blame(error, field->tag, field->name);
    return status;
}

#endif
