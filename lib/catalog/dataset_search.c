/* Filters and keys over a dataset, which go only to the parts whose bounds allow a match. */
#include <inttypes.h>

#include "base/arith.h"
#include "catalog/dataset.h"
#include "scan/condition.h"
#include "table/handle.h"
#include "tcbmap/column.h"

static tcb_status find_part_columns(const tcb_table *part, const size_t *numbers, size_t count,
                                    const tcb_column **columns, tcb_error *error)
{
    for (size_t i = 0; i < count; i++) {
        columns[i] = tcb_column_at(part, numbers[i]);
        if (!columns[i])
            return TCB_FAIL(error, TCB_ERR_NOT_FOUND, "there is no column number %zu", numbers[i]);
    }
    return TCB_OK;
}

tcb_status tcb_dataset_may_match(const tcb_dataset *dataset, size_t part, const size_t *columns,
                                 const tcb_condition *conditions, size_t count, tcb_error *error)
{
    if (part >= dataset->count)
        return TCB_FAIL(error, TCB_ERR_RANGE, "part %zu is past the table's %zu parts", part,
                        dataset->count);
    const tcb_dataset_entry *listed = &dataset->parts[part];
    /* Every condition is looked at, so that a wrong one fails whatever the bounds are. */
    bool all_allowed = true;
    for (size_t i = 0; i < count; i++) {
        const tcb_column *column;
        bool allowed;
        TCB_TRY(find_part_columns(listed->table, &columns[i], 1, &column, error));
        tcb_bounds bounds = listed->bounds ? listed->bounds[columns[i]] : TCB_ANY_BOUNDS;
        bounds = tcb_bounds_as(column->type, column->root.is_unsigned, bounds);
        tcb_status status = tcb_bounds_allow((tcb_heap *)&dataset->heap, tcb_column_type(column),
                                             &conditions[i], &bounds, &allowed, error);
        if (status < 0) {
            tcb_error_blame(error, tcb_column_tag(column), tcb_column_name(column));
            return status;
        }
        all_allowed &= allowed;
    }
    return all_allowed ? TCB_OK : TCB_ABSENT;
}

typedef struct dataset_filter {
    const tcb_dataset *dataset;
    const size_t *numbers;
    const tcb_condition *conditions;
    size_t condition_count;
    const tcb_column **columns; /* of the part in hand */
    uint8_t *bitmap;
} dataset_filter;

/* Sets bits from `at`, which are zero so far. The rows up to the next whole byte of the bitmap are
 * filtered on their own, so that the rest can be filtered in place. */
static tcb_status filter_part_rows(const dataset_filter *job, size_t part, tcb_range rows,
                                   size_t at, tcb_error *error)
{
    tcb_status status = tcb_dataset_may_match(job->dataset, part, job->numbers, job->conditions,
                                              job->condition_count, error);
    if (status != TCB_OK)
        return status;
    TCB_TRY(find_part_columns(job->dataset->parts[part].table, job->numbers, job->condition_count,
                              job->columns, error));
    size_t lead = TCB_MIN(-at % 8, rows.count);
    if (lead) {
        uint8_t bits;
        TCB_TRY(tcb_filter_all(job->columns, job->conditions, job->condition_count, rows.first,
                               lead, &bits, error));
        job->bitmap[at / 8] |= (uint8_t)((bits & ((1U << lead) - 1)) << at % 8);
    }
    size_t rest = rows.count - lead;
    if (!rest)
        return TCB_OK;
    uint8_t *bytes = job->bitmap + (at + lead) / 8;
    TCB_TRY(tcb_filter_all(job->columns, job->conditions, job->condition_count, rows.first + lead,
                           rest, bytes, error));
    if (rest % 8)
        bytes[rest / 8] &= (uint8_t)((1U << rest % 8) - 1);
    return TCB_OK;
}

static tcb_status filter_parts(const dataset_filter *job, uint64_t first, size_t count,
                               tcb_error *error)
{
    size_t part, row;
    TCB_TRY(tcb_dataset_locate(job->dataset, first, &part, &row, error));
    memset(job->bitmap, 0, (size_t)tcb_divide_up(count, 8));
    for (size_t done = 0; done < count; part++, row = 0) {
        size_t left = tcb_row_count(job->dataset->parts[part].table) - row;
        tcb_range rows = {row, TCB_MIN(left, count - done)};
        TCB_TRY(filter_part_rows(job, part, rows, done, error));
        done += rows.count;
    }
    return TCB_OK;
}

tcb_status tcb_dataset_filter(const tcb_dataset *dataset, const size_t *columns,
                              const tcb_condition *conditions, size_t condition_count,
                              uint64_t first, size_t count, uint8_t *bitmap, tcb_error *error)
{
    if (!tcb_within(first, count, dataset->rows))
        return TCB_FAIL(error, TCB_ERR_RANGE,
                        "%zu rows from row %" PRIu64 " go past the table's %" PRIu64 " rows", count,
                        first, dataset->rows);
    if (!count) {
        TCB_TRY(tcb_dataset_may_match(dataset, 0, columns, conditions, condition_count, error));
        return TCB_OK;
    }
    tcb_arena arena = {.heap = (tcb_heap *)&dataset->heap};
    dataset_filter job = {dataset, columns, conditions, condition_count, NULL, bitmap};
    TCB_TRY(tcb_arena_allocate(&arena, tcb_size_mul(condition_count, sizeof(tcb_column *)),
                               (void *)&job.columns, error));
    tcb_status status = filter_parts(&job, first, count, error);
    tcb_arena_release(&arena);
    return status;
}

tcb_status tcb_dataset_find(const tcb_dataset *dataset, const size_t *columns, const tcb_key *key,
                            size_t count, uint64_t *row, tcb_error *error)
{
    *row = UINT64_MAX;
    if (!count || count > TCB_MAX_KEY_COLUMNS)
        return TCB_FAIL(error, TCB_ERR_ARGUMENT, "a key has from 1 to %d columns",
                        TCB_MAX_KEY_COLUMNS);
    tcb_condition equal[TCB_MAX_KEY_COLUMNS];
    for (size_t i = 0; i < count; i++)
        equal[i] = (tcb_condition){.op = TCB_EQUAL, .value = key[i]};
    for (size_t part = 0; part < dataset->count; part++) {
        tcb_status status = dataset->count == 1 ? TCB_OK
                                                : tcb_dataset_may_match(dataset, part, columns,
                                                                        equal, count, error);
        TCB_TRY(status);
        if (status == TCB_ABSENT)
            continue;
        const tcb_column *key_columns[TCB_MAX_KEY_COLUMNS];
        const tcb_index *index;
        tcb_matches matches;
        TCB_TRY(find_part_columns(dataset->parts[part].table, columns, count, key_columns, error));
        TCB_TRY(tcb_index_on(key_columns, count, &index, error));
        TCB_TRY(tcb_index_find(index, key, count, &matches, error));
        if (matches.count) {
            *row = dataset->parts[part].first_row + matches.row;
            return TCB_OK;
        }
    }
    return TCB_ABSENT;
}
