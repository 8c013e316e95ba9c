/* The writer's state, as its source files share it. */
#ifndef TCB_WRITER_WRITER_H
#define TCB_WRITER_WRITER_H

#include "codec/encoder/block.h"
#include "codec/encoder/pool.h"
#include "format/constraints.h"

typedef struct tcb_writer_column {
    tcb_field field; /* its tag is never 0, and its strings are the writer's */
    tcb_column_rows rows;
    /* From before the append under way. The lists save their own ends. */
    uint64_t saved_count;
    tcb_bit_list_end saved_row_bits;
    tcb_bit_list_end saved_element_bits;
} tcb_writer_column;

/* Columns of equal length: all of a writer's rows, or a part of them, or a sorted copy. */
typedef struct tcb_rowset {
    tcb_writer_column *columns;
    size_t count;
    uint64_t rows;
} tcb_rowset;

/* The columns of a key, by number. */
typedef struct tcb_key_columns {
    size_t count;
    size_t columns[TCB_MAX_KEY_COLUMNS];
    bool unique;
} tcb_key_columns;

struct tcb_writer {
    tcb_spill spill;
    tcb_writer_options options; /* its keys are the copies below, and its version is never 0 */
    uint8_t encryption_key[TCB_KEY_SIZE];
    uint8_t mac_key[TCB_KEY_SIZE];
    tcb_encoding_rules rules;

    tcb_buffer columns; /* a tcb_writer_column each */
    uint64_t rows_without_columns;
    tcb_pool labels;  /* tags, names and the strings of types */
    tcb_buffer taken; /* a bool for each label: a column has it as its tag or name */

    tcb_buffer indexes; /* a tcb_key_columns each */
    tcb_key_columns order;
    tcb_constraints constraints;
    tcb_buffer outputs; /* a tcb_buffer for each table finished in memory */
};

static inline size_t tcb_writer_column_count(const tcb_writer *writer)
{
    return writer->columns.size / sizeof(tcb_writer_column);
}

static inline tcb_writer_column *tcb_writer_columns(const tcb_writer *writer)
{
    return (tcb_writer_column *)(void *)writer->columns.data;
}

static inline size_t tcb_writer_index_count(const tcb_writer *writer)
{
    return writer->indexes.size / sizeof(tcb_key_columns);
}

static inline tcb_key_columns *tcb_writer_indexes(const tcb_writer *writer)
{
    return (tcb_key_columns *)(void *)writer->indexes.data;
}

/* For a number that a caller gave. */
TCB_MUST_CHECK tcb_status tcb_find_writer_column(const tcb_writer *writer, size_t number,
                                                 tcb_writer_column **column, tcb_error *error);

/* False if no column has the tag. */
bool tcb_find_writer_tag(const tcb_writer *writer, int32_t tag, size_t *number);

TCB_MUST_CHECK tcb_status tcb_writer_copy_constraints(tcb_writer *writer, const tcb_table *table,
                                                      tcb_error *error);

/* The threads that the memory limit has room for. */
uint32_t tcb_writer_threads(const tcb_writer *writer);

/* Passes `status` on, naming the column if it is an error. */
static inline tcb_status tcb_blame_field(const tcb_field *field, tcb_status status,
                                         tcb_error *error)
{
    if (status < 0)
        tcb_error_blame(error, field->tag, field->name);
    return status;
}

#endif
