/* Datasets: a table in one or more parts, with 64-bit row numbers.
 *
 * A table that passes the format's limits is written as several plain tables and a small file that
 * lists them. A dataset opens that file, or any single table as one part, and tells which part
 * holds what. The reading itself is done on the parts:
 *
 *     for (size_t i = 0; i < tcb_dataset_part_count(dataset); i++) {
 *         const tcb_table *part = tcb_dataset_part(dataset, i);
 *         ... row r of `part` is row tcb_dataset_first_row(dataset, i) + r of the whole ...
 *     }
 *
 * All parts have the same columns in the same order, so a column is known here by its number. Any
 * number of threads may share a dataset.
 */
#ifndef TCBMAP_DATASET_H
#define TCBMAP_DATASET_H

#include "filter.h"
#include "table.h"

TCB_BEGIN_DECLS

typedef struct tcb_dataset tcb_dataset;

/* Opens every part now, so the dataset is one whole set of parts whatever replaces them later. A
 * part that is missing, or is not the one listed, fails the call. The options apply to each part on
 * its own. A pack is TCB_ERR_TYPE. On failure `*dataset` is NULL. */
TCB_API TCB_MUST_CHECK tcb_status tcb_dataset_open(const char *path, const tcb_options *options,
                                                   tcb_dataset **dataset, tcb_error *error);

/* An open table as a dataset of one part, which takes its own reference to the table. */
TCB_API TCB_MUST_CHECK tcb_status tcb_dataset_of_table(const tcb_table *table,
                                                       tcb_dataset **dataset, tcb_error *error);

/* Closes the parts too, except those kept with tcb_retain(). Closing NULL does nothing. */
TCB_API void tcb_dataset_close(tcb_dataset *dataset);

TCB_API uint64_t tcb_dataset_row_count(const tcb_dataset *dataset);

/* Differs if any part does. For one table it is that table's, which is 0 if it has none. */
TCB_API uint64_t tcb_dataset_content_id(const tcb_dataset *dataset);

/* There is always a part 0, to ask for the columns. Past the last part, a part and a path are NULL
 * and the first row is the row count. A path is also NULL if no list named the part. */
TCB_API size_t tcb_dataset_part_count(const tcb_dataset *dataset);
TCB_API const tcb_table *tcb_dataset_part(const tcb_dataset *dataset, size_t part);
TCB_API const char *tcb_dataset_part_path(const tcb_dataset *dataset, size_t part);
TCB_API uint64_t tcb_dataset_first_row(const tcb_dataset *dataset, size_t part);

/* The part that holds `row`, and the row's number within that part. */
TCB_API TCB_MUST_CHECK tcb_status tcb_dataset_locate(const tcb_dataset *dataset, uint64_t row,
                                                     size_t *part, size_t *part_row,
                                                     tcb_error *error);

/* TCB_ABSENT if the listed bounds show that no row of a part has conditions[i] true of column
 * columns[i] for every i, and otherwise TCB_OK. It reads nothing of the part. */
TCB_API TCB_MUST_CHECK tcb_status tcb_dataset_may_match(const tcb_dataset *dataset, size_t part,
                                                        const size_t *columns,
                                                        const tcb_condition *conditions,
                                                        size_t count, tcb_error *error);

/* As tcb_filter_all(), for rows [first, first + count) of the whole. Parts that cannot match are
 * not read. */
TCB_API TCB_MUST_CHECK tcb_status tcb_dataset_filter(
    const tcb_dataset *dataset, const size_t *columns, const tcb_condition *conditions,
    size_t condition_count, uint64_t first, size_t count, uint8_t *bitmap, tcb_error *error);

/* The first row whose `count` columns hold `key`, or TCB_ABSENT with `*row` set to UINT64_MAX. It
 * asks the index of each part whose bounds allow the key, as tcb_index_find() does. */
TCB_API TCB_MUST_CHECK tcb_status tcb_dataset_find(const tcb_dataset *dataset,
                                                   const size_t *columns, const tcb_key *key,
                                                   size_t count, uint64_t *row, tcb_error *error);

TCB_END_DECLS

#endif
