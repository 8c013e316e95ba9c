/* A key index that is ready to search, whether it is stored or was built. */
#ifndef TCB_KEYS_INDEX_H
#define TCB_KEYS_INDEX_H

#include "base/buffer.h"
#include "column/column.h"
#include "keys/format.h"

/* Nothing here changes once it is published. The sections lie within `data`, but what they hold
 * is checked each time it is used. */
struct tcb_index {
    const uint8_t *data;
    tcb_block *block; /* `unstored`, unless the file stores the index */
    uint32_t rows;    /* of its columns */
    bool integer;     /* it has one column, of enum, int or bigint */
    tcb_key_head head;
    tcb_key_sections at;
    tcb_key_type type;
    const tcb_column *columns[TCB_MAX_KEY_COLUMNS];
    tcb_block unstored; /* has no checksums, which spares each lookup a test for NULL */
    tcb_buffer built;
    tcb_index *older; /* the table's other indexes */
};

/* The index on this column alone, or NULL before its first use. */
static inline const tcb_index *tcb_column_key_index(const tcb_column *column)
{
    return atomic_load_explicit(&column->key_index, memory_order_acquire);
}

static inline bool tcb_index_is_on(const tcb_index *index, const tcb_column *const *columns,
                                   size_t count)
{
    size_t same = 0;
    while (same < count && same < index->head.parts && columns[same] == index->columns[same])
        same++;
    return same == count && same == index->head.parts;
}

/* Fills in what follows from the columns alone. The head and the sections are still to come. */
TCB_MUST_CHECK tcb_status tcb_index_start(const tcb_column *const *columns, size_t count,
                                          tcb_index *index, tcb_error *error);

/* TCB_END if the file has no index on these columns. */
TCB_MUST_CHECK tcb_status tcb_index_open_stored(const tcb_table *table, tcb_index *index,
                                                tcb_error *error);

/* TCB_END unless the column's runs show a sequence, which needs nothing but a head. */
TCB_MUST_CHECK tcb_status tcb_index_open_sequence(tcb_index *index, tcb_error *error);

/* Compares each stored index with what its columns give. */
TCB_MUST_CHECK tcb_status tcb_verify_key_indexes(const tcb_table *table, tcb_error *error);

#endif
