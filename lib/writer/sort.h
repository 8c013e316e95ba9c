/* Sorting any number of rows in bounded memory.
 *
 * Each row gets a sort key: bytes that compare as the row's key does. Stretches of rows that fit in
 * memory are sorted into runs, and the runs are merged. That is worked out once, on the sort keys,
 * and then repeated for each column. The sort is stable, so the size of a run shows in no result.
 */
#ifndef TCB_WRITER_SORT_H
#define TCB_WRITER_SORT_H

#include "keys/format.h"
#include "writer/writer.h"

/* Fills `sorted`, which is to be released even on failure. Absent values come last. */
TCB_MUST_CHECK tcb_status tcb_sort_rows(tcb_writer *writer, const tcb_rowset *rows,
                                        const tcb_key_columns *key, tcb_rowset *sorted,
                                        tcb_error *error);

/* A key, as tcb_visit_sorted_keys() gives it. */
typedef struct tcb_sorted_key {
    uint64_t row;
    bool leads; /* it differs from the one before */
    uint64_t ordinal;
    uint64_t hash; /* unless the key is numeric */
} tcb_sorted_key;

typedef tcb_status tcb_key_visitor(void *context, const tcb_sorted_key *key, tcb_error *error);

/* Visits the rows that have every part of `key`, by key and then by row. */
TCB_MUST_CHECK tcb_status tcb_visit_sorted_keys(tcb_writer *writer, const tcb_rowset *rows,
                                                const tcb_key_columns *key,
                                                tcb_key_visitor *visitor, void *context,
                                                tcb_error *error);

/* What follows is for the files of the sort. */

/* Fills the empty `out`, a column of bytes, with a sort key for each row. For an index, rows with
 * an absent part are left out, and the rest of a tcb_sorted_key follows each key. */
TCB_MUST_CHECK tcb_status tcb_make_sort_keys(const tcb_rowset *rows, const tcb_key_columns *key,
                                             bool for_index, tcb_column_rows *out,
                                             tcb_error *error);

/* Visits a sorted list of the keys that were made for an index. */
TCB_MUST_CHECK tcb_status tcb_read_sort_keys(const tcb_list *sorted, const tcb_key_type *type,
                                             tcb_key_visitor *visitor, void *context,
                                             tcb_error *error);

tcb_key_type tcb_key_type_of(const tcb_rowset *rows, const tcb_key_columns *key);

#endif
