/* Cutting the rows into batches, and making those on several threads. */
#include "arrow/export.h"

enum {
    /* Just under a power of two, so that a buffer and its padding fill whole huge pages. */
    DEFAULT_BATCH_ROWS = (1 << 20) - TCB_EXPORT_STEP,
    DEFAULT_BATCH_BYTES = 256 << 20,
    /* With more slices than this in a round, the default bytes are divided among them. */
    FULL_BUDGET_SLICES = 4,
    /* Matches tend to lie together, so one slice each would leave threads idle: ours, and those of
     * a consumer that works on several batches at once. */
    FILTERED_SLICES_PER_THREAD = 4,
    /* Rare matches let a slice grow past a batch's rows. Its bitmap should stay in cache. */
    LONGEST_FILTERED_SLICE = 1 << 22,

    /* Work is counted in the bytes that a range of rows would give in the same time. */
    WORK_WORTH_A_THREAD = 1 << 20,
    WORK_TO_FILTER_A_ROW = 4,
    WORK_TO_GATHER_A_CELL = 32
};

static uint64_t least_row_bytes(const tcb_export *owner)
{
    uint64_t bytes = 1;
    for (size_t i = 0; i < owner->column_count; i++) {
        const tcb_export_column *column = &owner->columns[i];
        uint64_t values = TCB_MAX(column->type.fixed_length, 1);
        bytes = tcb_size_add(bytes, values * column->layer.width);
    }
    return bytes;
}

/* Bitmaps can be lent only to a batch that starts on a byte. */
static size_t whole_bytes_of_rows(size_t rows)
{
    return rows < 8 ? TCB_MAX(rows, 1) : rows - rows % 8;
}

static uint64_t count_remaining_rows(const tcb_export *owner)
{
    uint64_t rows = 0;
    for (size_t i = 0; i < owner->remaining_count; i++)
        rows += owner->remaining[i].selection.count;
    return rows;
}

static uint32_t count_useful_threads(const tcb_export *owner, uint64_t row_bytes, uint32_t allowed)
{
    uint64_t row_work = owner->condition_count ? WORK_TO_FILTER_A_ROW : row_bytes;
    if (owner->remaining_count && owner->remaining->selection.rows)
        row_work += owner->column_count * (uint64_t)WORK_TO_GATHER_A_CELL;
    uint64_t useful = tcb_size_mul(owner->rows_left, row_work) / WORK_WORTH_A_THREAD;
    if (useful < 2)
        return 1;
    uint32_t threads = tcb_thread_count(allowed);
    return (uint32_t)TCB_MIN(useful, threads);
}

tcb_status tcb_export_start_rounds(tcb_export *owner, const tcb_arrow_options *options,
                                   tcb_error *error)
{
    uint64_t row_bytes = least_row_bytes(owner);
    owner->rows_left = count_remaining_rows(owner);
    owner->threads = count_useful_threads(owner, row_bytes, options->threads);
    bool is_uneven = owner->threads > 1 && owner->condition_count && !options->batch_rows &&
                     !options->batch_bytes;
    owner->most_slices = (size_t)owner->threads * (is_uneven ? FILTERED_SLICES_PER_THREAD : 1);
    owner->memory_limit = options->memory_limit ? options->memory_limit
                                                : tcb_table_describe(owner->parts[0]).memory_limit;
    uint64_t bytes = options->batch_bytes ? options->batch_bytes
                                          : DEFAULT_BATCH_BYTES / tcb_divide_up(owner->most_slices,
                                                                                FULL_BUDGET_SLICES);
    owner->batch_bytes = TCB_MIN(bytes, TCB_MIN(owner->memory_limit, INT32_MAX));
    owner->share_evenly = !options->batch_rows;
    owner->batch_rows =
        options->batch_rows ? TCB_MIN(options->batch_rows, TCB_MAX_ROWS) : DEFAULT_BATCH_ROWS;
    size_t fitting = whole_bytes_of_rows((size_t)(owner->batch_bytes / row_bytes));
    owner->slice_rows = TCB_MIN(owner->batch_rows, fitting);
    return tcb_arena_allocate_zeroed(&owner->arena, owner->most_slices * sizeof *owner->slices,
                                     &owner->slices, error);
}

static tcb_status export_matches(tcb_export_slice *slice, tcb_arena *arena, tcb_error *error)
{
    tcb_selection matches;
    TCB_TRY(tcb_export_filter(slice, arena, &matches, error));
    return matches.count ? tcb_export_batch(slice, matches, error) : TCB_OK;
}

static tcb_status export_slice(void *context, size_t index, uint32_t worker, tcb_error *error)
{
    (void)worker;
    tcb_export *owner = context;
    tcb_export_slice *slice = &owner->slices[index];
    tcb_arena arena = {.heap = &owner->heap};
    tcb_status status = export_matches(slice, &arena, error);
    tcb_arena_release(&arena);
    /* Strings are copied after the reads that checked them, so the file may have changed since. */
    size_t end = slice->rows.parts ? owner->part_count : slice->rows.part + 1;
    for (size_t part = slice->rows.part; part < end; part++)
        TCB_TRY(tcb_check_current(owner->parts[part], error));
    return status;
}

static void cut_slices(tcb_export *owner)
{
    size_t most = owner->slice_rows;
    uint64_t share = owner->rows_left / owner->most_slices + 8;
    if (owner->share_evenly && share < most)
        most = whole_bytes_of_rows((size_t)share);
    owner->next_slice = owner->slice_count = 0;
    for (size_t i = 0; i < owner->remaining_count && owner->slice_count < owner->most_slices; i++) {
        tcb_export_rows rows = owner->remaining[i];
        tcb_selection whole = rows.selection;
        for (size_t done = 0; done < whole.count && owner->slice_count < owner->most_slices;
             done += most) {
            rows.selection = tcb_subselection(whole, done, most);
            owner->slices[owner->slice_count++] = (tcb_export_slice){
                .owner = owner,
                .rows = rows,
                .budget = rows.selection.count > 1 ? owner->batch_bytes : owner->memory_limit,
                .scratch = {.heap = &owner->heap}};
        }
    }
}

static void pass_slices(tcb_export *owner)
{
    for (size_t i = 0; i < owner->slice_count; i++) {
        size_t done = owner->slices[i].rows.selection.count;
        tcb_selection *left = &owner->remaining->selection;
        *left = tcb_subselection(*left, done, SIZE_MAX);
        owner->rows_left -= done;
        if (!left->count) {
            owner->remaining++;
            owner->remaining_count--;
        }
    }
}

void tcb_export_drop_round(tcb_export *owner)
{
    for (; owner->next_slice < owner->slice_count; owner->next_slice++) {
        struct ArrowArray *batch = &owner->slices[owner->next_slice].batch;
        if (batch->release)
            batch->release(batch);
    }
}

/* Whether the round failed in a way that shorter slices may mend. */
static bool shorten_slices(tcb_export *owner)
{
    for (size_t i = 0; i < owner->slice_count; i++) {
        size_t rows = owner->slices[i].rows.selection.count;
        if (owner->slices[i].too_large && rows > 1) {
            owner->slice_rows = whole_bytes_of_rows(rows / 2);
            return true;
        }
    }
    return false;
}

/* Only with room to spare, since a slice that proves too long wastes its round. */
static void lengthen_slices(tcb_export *owner)
{
    size_t longest = owner->batch_rows;
    if (owner->condition_count)
        longest = TCB_MAX(longest, LONGEST_FILTERED_SLICE);
    for (size_t i = 0; i < owner->slice_count; i++) {
        const tcb_export_slice *slice = &owner->slices[i];
        if (slice->charged > owner->batch_bytes / 4)
            return;
        if ((size_t)slice->batch.length > owner->batch_rows / 4)
            longest = TCB_MAX(owner->batch_rows, owner->slice_rows);
    }
    owner->slice_rows = TCB_MIN(2 * owner->slice_rows, longest);
}

static tcb_status export_round(tcb_export *owner, tcb_error *error)
{
    cut_slices(owner);
    tcb_error failure;
    tcb_status status =
        tcb_parallel_for(owner->slice_count, owner->threads, export_slice, owner, &failure);
    if (status >= 0) {
        pass_slices(owner);
        lengthen_slices(owner);
        return TCB_OK;
    }
    tcb_export_drop_round(owner);
    if (status == TCB_ERR_LIMIT && shorten_slices(owner))
        return TCB_OK;
    *error = failure;
    return status;
}

tcb_status tcb_export_next_batch(tcb_export *owner, struct ArrowArray *batch, tcb_error *error)
{
    for (;;) {
        while (owner->next_slice < owner->slice_count) {
            *batch = owner->slices[owner->next_slice++].batch;
            if (batch->release)
                return TCB_OK;
        }
        if (!owner->remaining_count)
            return TCB_END;
        TCB_TRY(export_round(owner, error));
    }
}
