/* Which rows are exported: a range or a list, and of those the ones that meet the conditions. */
#include <inttypes.h>

#include "arrow/export.h"

static tcb_status copy_to_arena(tcb_arena *arena, const void *items, size_t count, size_t size,
                                void *copy, tcb_error *error)
{
    void *memory;
    TCB_TRY(tcb_arena_allocate(arena, tcb_size_mul(count, size), &memory, error));
    if (count)
        memcpy(memory, items, count * size);
    memcpy(copy, &memory, sizeof memory);
    return TCB_OK;
}

static tcb_status keep_key_text(tcb_arena *arena, tcb_key *key, tcb_error *error)
{
    tcb_string *text = &key->value.string;
    if (key->as != TCB_AS_STRING)
        return TCB_OK;
    return copy_to_arena(arena, text->data, text->size, 1, (void *)&text->data, error);
}

static tcb_status keep_constants(tcb_arena *arena, tcb_condition *condition, tcb_error *error)
{
    if (condition->op == TCB_BETWEEN)
        TCB_TRY(keep_key_text(arena, &condition->high, error));
    if (condition->op != TCB_IN)
        return keep_key_text(arena, &condition->value, error);
    tcb_key *list;
    TCB_TRY(
        copy_to_arena(arena, condition->list, condition->list_count, sizeof *list, &list, error));
    condition->list = list;
    for (size_t i = 0; i < condition->list_count; i++)
        TCB_TRY(keep_key_text(arena, &list[i], error));
    return TCB_OK;
}

static tcb_status keep_conditions(tcb_export *owner, const tcb_arrow_where *where, tcb_error *error)
{
    tcb_condition *conditions;
    TCB_TRY(copy_to_arena(&owner->arena, where->conditions, where->count, sizeof *conditions,
                          &conditions, error));
    for (size_t i = 0; i < where->count; i++)
        TCB_TRY(keep_constants(&owner->arena, &conditions[i], error));
    owner->conditions = conditions;
    owner->condition_count = where->count;
    return TCB_OK;
}

/* The arguments that choose rows, while they are being applied. */
typedef struct row_request {
    const tcb_dataset *dataset;
    tcb_dataset_rows rows;
    const uint32_t *short_list; /* instead of rows.list */
    tcb_arrow_where where;
    size_t *tested_numbers; /* of the columns in `where`, as the dataset wants them */
    tcb_arena scratch;
} row_request;

static uint64_t listed_row(const row_request *request, size_t index)
{
    if (!request->short_list)
        return request->rows.list[index];
    uint32_t row = request->short_list[index];
    return row == TCB_EXPORT_MISS ? UINT64_MAX : row;
}

/* Also checks the conditions, which no part might otherwise be asked about. */
static tcb_status find_tested_columns(tcb_export *owner, row_request *request, tcb_error *error)
{
    const tcb_arrow_where *where = &request->where;
    uint64_t count = tcb_size_mul(where->count, owner->part_count);
    TCB_TRY(tcb_arena_allocate(&owner->arena, tcb_size_mul(count, sizeof(const tcb_column *)),
                               (void *)&owner->tested_columns, error));
    for (size_t i = 0; i < count; i++)
        TCB_TRY(tcb_export_find_column(owner, i / where->count, where->columns[i % where->count],
                                       &owner->tested_columns[i], error));
    TCB_TRY(tcb_arena_allocate_zeroed(&request->scratch, tcb_size_mul(where->count, sizeof(size_t)),
                                      &request->tested_numbers, error));
    for (size_t i = 0; i < where->count; i++)
        while (tcb_column_at(owner->parts[0], request->tested_numbers[i]) != where->columns[i])
            request->tested_numbers[i]++;
    uint8_t no_rows;
    return tcb_filter_all(where->columns, where->conditions, where->count, 0, 0, &no_rows, error);
}

/* A list comes in any order, so all the rows from its least to its greatest are tested once. */
static tcb_status test_listed_span(row_request *request, uint64_t *first, uint8_t **bitmap,
                                   tcb_error *error)
{
    uint64_t row_count = *first = tcb_dataset_row_count(request->dataset);
    uint64_t end = 0;
    for (size_t i = 0; i < request->rows.count; i++) {
        uint64_t row = listed_row(request, i);
        *first = TCB_MIN(*first, row);
        end = row < row_count ? TCB_MAX(end, row + 1) : end;
    }
    uint64_t count = end ? end - *first : 0;
    if (count > PTRDIFF_MAX)
        return TCB_FAIL(error, TCB_ERR_LIMIT, "the listed rows lie too far apart to be tested");
    TCB_TRY(tcb_arena_allocate(&request->scratch, tcb_bitmap_size((size_t)count), (void *)bitmap,
                               error));
    return tcb_dataset_filter(request->dataset, request->tested_numbers, request->where.conditions,
                              request->where.count, *first, (size_t)count, *bitmap, error);
}

/* The common case: rows of part 0, which has `end` of them. Copies groups of them up to the first
 * that has another row, and returns the count. A group has no comparison, so that it is vectorised
 * on any processor. */
static size_t copy_plain_rows(tcb_dataset_rows rows, uint64_t end, uint32_t *list)
{
    enum { GROUP = 8 };
    size_t count = 0;
    for (; rows.list && rows.count - count >= GROUP; count += GROUP) {
        uint64_t signs = 0;
        for (size_t i = count; i < count + GROUP; i++) {
            signs |= rows.list[i] | (end - 1 - rows.list[i]);
            list[i] = (uint32_t)rows.list[i];
        }
        if (signs > INT64_MAX)
            break;
    }
    return count;
}

static tcb_status choose_listed_rows(tcb_export *owner, row_request *request, tcb_error *error)
{
    uint64_t first_tested = 0;
    uint8_t *matches = NULL;
    if (request->where.count)
        TCB_TRY(test_listed_span(request, &first_tested, &matches, error));
    uint32_t *list;
    uint32_t *parts = NULL;
    uint64_t size = tcb_size_mul(request->rows.count, sizeof *list);
    TCB_TRY(tcb_arena_allocate(&owner->arena, size, &list, error));

    uint64_t first_part_rows = tcb_row_count(owner->parts[0]);
    size_t count = matches ? 0 : copy_plain_rows(request->rows, first_part_rows, list);
    for (size_t i = count; i < request->rows.count; i++) {
        uint64_t row = listed_row(request, i);
        size_t part = 0;
        size_t part_row = (size_t)row;
        if (row >= first_part_rows && row != UINT64_MAX)
            TCB_TRY(tcb_dataset_locate(request->dataset, row, &part, &part_row, error));
        if (matches && (row == UINT64_MAX || !tcb_bit(matches, (size_t)(row - first_tested))))
            continue;
        owner->has_misses |= row == UINT64_MAX;
        if (row >= first_part_rows && !parts)
            TCB_TRY(tcb_arena_allocate_zeroed(&owner->arena, size, &parts, error));
        if (parts)
            parts[count] = (uint32_t)part;
        list[count++] = (uint32_t)part_row;
    }
    if (count)
        owner->remaining[owner->remaining_count++] =
            (tcb_export_rows){.selection = {list, 0, count}, .parts = parts};
    return TCB_OK;
}

static tcb_status choose_range(tcb_export *owner, const row_request *request, tcb_error *error)
{
    tcb_dataset_rows rows = request->rows;
    uint64_t row_count = tcb_dataset_row_count(request->dataset);
    if (!tcb_within(rows.first, rows.count, row_count))
        return TCB_FAIL(error, TCB_ERR_RANGE,
                        "%" PRIu64 " rows from row %" PRIu64 " pass the table's %" PRIu64 " rows",
                        rows.count, rows.first, row_count);
    for (size_t part = 0; part < owner->part_count; part++) {
        uint64_t start = tcb_dataset_first_row(request->dataset, part);
        uint64_t first = TCB_MAX(start, rows.first);
        uint64_t end = TCB_MIN(start + tcb_row_count(owner->parts[part]), rows.first + rows.count);
        tcb_status allowed = first < end ? TCB_OK : TCB_ABSENT;
        if (allowed == TCB_OK && request->where.count)
            allowed = tcb_dataset_may_match(request->dataset, part, request->tested_numbers,
                                            request->where.conditions, request->where.count, error);
        TCB_TRY(allowed);
        if (allowed == TCB_OK)
            owner->remaining[owner->remaining_count++] = (tcb_export_rows){
                .selection = {NULL, (size_t)(first - start), (size_t)(end - first)}, .part = part};
    }
    return request->where.count ? keep_conditions(owner, &request->where, error) : TCB_OK;
}

static tcb_status apply_row_request(tcb_export *owner, row_request *request, tcb_error *error)
{
    TCB_TRY(tcb_arena_allocate(&owner->arena, owner->part_count * sizeof *owner->remaining,
                               &owner->remaining, error));
    if (request->where.count)
        TCB_TRY(find_tested_columns(owner, request, error));
    return request->rows.list || request->short_list ? choose_listed_rows(owner, request, error)
                                                     : choose_range(owner, request, error);
}

tcb_status tcb_export_choose_rows(tcb_export *owner, const tcb_dataset *dataset,
                                  const tcb_dataset_rows *rows, const tcb_arrow_options *options,
                                  tcb_error *error)
{
    if (!!rows + !!options->rows + !!options->row_list > 1)
        return TCB_FAIL(error, TCB_ERR_ARGUMENT, "give one range of rows or one list, not both");
    row_request request = {.dataset = dataset,
                           .rows = {.count = tcb_dataset_row_count(dataset)},
                           .short_list = options->row_list,
                           .scratch = {.heap = &owner->heap}};
    if (options->where)
        request.where = *options->where;
    if (rows)
        request.rows = *rows;
    else if (options->rows)
        request.rows = (tcb_dataset_rows){NULL, options->rows->first, options->rows->count};
    else if (options->row_list)
        request.rows.count = options->row_list_count;
    tcb_status status = apply_row_request(owner, &request, error);
    tcb_arena_release(&request.scratch);
    return status;
}

tcb_status tcb_export_filter(tcb_export_slice *slice, tcb_arena *arena, tcb_selection *matches,
                             tcb_error *error)
{
    const tcb_export *owner = slice->owner;
    tcb_selection rows = *matches = slice->rows.selection;
    if (!owner->condition_count)
        return TCB_OK;
    uint8_t *bitmap;
    TCB_TRY(tcb_arena_allocate(arena, tcb_bitmap_size(rows.count), &bitmap, error));
    TCB_TRY(tcb_filter_all(owner->tested_columns + slice->rows.part * owner->condition_count,
                           owner->conditions, owner->condition_count, rows.first, rows.count,
                           bitmap, error));
    matches->count = tcb_bitmap_count(bitmap, rows.count);
    if (matches->count > owner->batch_rows)
        return tcb_export_too_large(slice, error);
    if (!matches->count || matches->count == rows.count || !owner->column_count)
        return TCB_OK;

    /* Listing needs room for every row that it looks at, so it goes in steps. */
    uint32_t *list;
    TCB_TRY(tcb_arena_allocate(arena, (matches->count + (uint64_t)TCB_EXPORT_STEP) * sizeof *list,
                               &list, error));
    for (size_t done = 0, listed = 0; listed < matches->count; done += TCB_EXPORT_STEP)
        listed += tcb_bitmap_list(bitmap + done / 8, rows.first + done,
                                  TCB_MIN(rows.count - done, TCB_EXPORT_STEP), list + listed);
    /* Matches that are adjacent, as in a sorted column, are quicker to read as a range. */
    bool adjacent = list[matches->count - 1] - list[0] == matches->count - 1;
    *matches = (tcb_selection){adjacent ? NULL : list, list[0], matches->count};
    return TCB_OK;
}
