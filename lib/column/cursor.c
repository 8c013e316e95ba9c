/* Cursors: a batch of decoded rows, and a batch of stored runs. */
#include "tcbmap/cursor.h"

#include "codec/convert.h"
#include "column/column.h"
#include "tcbmap/read.h"

/* After a jump the batch is small, and it grows for as long as the walk goes straight on. */
enum { FIRST_BATCH = 64, LARGEST_BATCH = 1024 };

struct tcb_cursor {
    const tcb_column *column;
    tcb_values *values;
    tcb_ctype as;
    size_t size;
    size_t row;

    tcb_range stretch; /* rows that are all present, or all absent */
    bool stretch_present;

    size_t run; /* the index in `runs` of the one that starts at `run_first` */
    size_t run_first;
    tcb_runs runs;

    tcb_range batch;
    uint8_t batch_presence[LARGEST_BATCH / 8];
    max_align_t batch_values[];
};

static size_t cursor_size(size_t value_size)
{
    return sizeof(tcb_cursor) + LARGEST_BATCH * value_size;
}

static tcb_status open_cursor(const tcb_column *column, tcb_ctype as, tcb_cursor **cursor,
                              tcb_error *error)
{
    tcb_values *values;
    size_t size = tcb_ctype_size(as);
    TCB_TRY(tcb_column_values(column, as, &values, error));
    /* With no rows to read, nothing else would look at the block's end. */
    if (!values->count)
        TCB_TRY(tcb_values_check_end(values, error));
    TCB_TRY(tcb_allocate(&column->table->heap, cursor_size(size), cursor, error));
    tcb_cursor *made = *cursor;
    memset(made, 0, offsetof(tcb_cursor, runs.ends));
    made->column = column;
    made->values = values;
    made->as = as;
    made->size = size;
    made->batch = (tcb_range){0};
    return TCB_OK;
}

tcb_status tcb_cursor_open(const tcb_column *column, tcb_ctype as, tcb_cursor **cursor,
                           tcb_error *error)
{
    *cursor = NULL;
    tcb_status status = tcb_column_finish(column, open_cursor(column, as, cursor, error), error);
    if (status < 0) {
        tcb_cursor_close(*cursor);
        *cursor = NULL;
    }
    return status;
}

void tcb_cursor_close(tcb_cursor *cursor)
{
    if (cursor)
        tcb_release(&cursor->column->table->heap, cursor, cursor_size(cursor->size));
}

void tcb_cursor_seek(tcb_cursor *cursor, size_t row)
{
    cursor->row = TCB_MIN(row, cursor->values->count);
}

static bool range_holds(tcb_range range, size_t row)
{
    return row - range.first < range.count;
}

static tcb_status refill_batch(tcb_cursor *cursor, tcb_error *error)
{
    size_t left = cursor->values->count - cursor->row;
    if (!left)
        return TCB_END;
    bool straight_on = cursor->row == cursor->batch.first + cursor->batch.count;
    size_t count = TCB_MAX(straight_on ? cursor->batch.count * 2 : 0, FIRST_BATCH);
    count = TCB_MIN(TCB_MIN(count, LARGEST_BATCH), left);
    cursor->batch = (tcb_range){cursor->row, 0};
    TCB_TRY(tcb_read(cursor->column, cursor->as, cursor->row, count, cursor->batch_values,
                     cursor->batch_presence, error));
    cursor->batch.count = count;
    return TCB_OK;
}

static const void *batch_value(const tcb_cursor *cursor, size_t row)
{
    return (const uint8_t *)cursor->batch_values + (row - cursor->batch.first) * cursor->size;
}

tcb_status tcb_cursor_next(tcb_cursor *cursor, void *value, tcb_error *error)
{
    if (TCB_UNLIKELY(!range_holds(cursor->batch, cursor->row))) {
        tcb_status status = refill_batch(cursor, error);
        if (status != TCB_OK)
            return status;
    }
    size_t row = cursor->row++;
    tcb_copy_value(value, batch_value(cursor, row), cursor->size);
    bool present = tcb_bit(cursor->batch_presence, row - cursor->batch.first);
    /* The batch is a copy, but its strings still point into the file. */
    return tcb_column_finish(cursor->column, present ? TCB_OK : TCB_ABSENT, error);
}

static tcb_status find_presence_stretch(tcb_cursor *cursor, tcb_error *error)
{
    tcb_bitmap *bitmap = tcb_column_presence(cursor->column);
    tcb_status status = tcb_bitmap_test(bitmap, cursor->row, error);
    TCB_TRY(status);
    size_t end;
    TCB_TRY(tcb_bitmap_find(bitmap, cursor->row + 1, cursor->values->count, status != TCB_OK, &end,
                            error));
    cursor->stretch = (tcb_range){cursor->row, end - cursor->row};
    cursor->stretch_present = status == TCB_OK;
    return TCB_OK;
}

/* Makes `cursor->run` the stored run that holds the cursor's row, or gives TCB_ABSENT. */
static tcb_status find_stored_run(tcb_cursor *cursor, tcb_error *error)
{
    tcb_runs *runs = &cursor->runs;
    while (cursor->run < runs->count && runs->ends[cursor->run] <= cursor->row)
        cursor->run_first = runs->ends[cursor->run++];
    if (cursor->run < runs->count && cursor->run_first <= cursor->row)
        return TCB_OK;
    /* A batch is decoded where no run starts, and asking again for each row would cost a seek. */
    if (!runs->count && range_holds(cursor->batch, cursor->row) &&
        cursor->row != cursor->batch.first)
        return TCB_ABSENT;
    cursor->run = 0;
    cursor->run_first = cursor->row;
    tcb_status status =
        tcb_values_runs(cursor->values, cursor->row, cursor->values->count, false, runs, error);
    if (status != TCB_OK)
        runs->count = 0;
    return status;
}

static tcb_status take_stored_run(tcb_cursor *cursor, tcb_run *run, tcb_error *error)
{
    const tcb_values *values = cursor->values;
    tcb_status status = tcb_values_have_runs(values) ? find_stored_run(cursor, error) : TCB_ABSENT;
    if (status != TCB_OK)
        return status;
    const tcb_runs *runs = &cursor->runs;
    tcb_value own = {0};
    int32_t step = runs->steps[cursor->run];
    memcpy(&own, (const uint8_t *)runs->values + cursor->run * values->size, values->size);
    if (step)
        own.i32 = tcb_wrap_steps(own.i32, step, cursor->row - cursor->run_first);
    run->rows.count = TCB_MIN(run->rows.count, runs->ends[cursor->run] - cursor->row);
    run->step = run->rows.count > 1 ? step : 0;
    if (cursor->as == values->ctype)
        memcpy(&run->value, &own, values->size);
    else
        tcb_promote(&own, values->ctype, 1, cursor->as, &run->value);
    return TCB_OK;
}

static tcb_status take_equal_values(tcb_cursor *cursor, tcb_run *run, tcb_error *error)
{
    if (!range_holds(cursor->batch, cursor->row))
        TCB_TRY(refill_batch(cursor, error));
    size_t most = TCB_MIN(run->rows.count, cursor->batch.first + cursor->batch.count - cursor->row);
    memcpy(&run->value, batch_value(cursor, cursor->row), cursor->size);
    size_t count = 1;
    while (count < most &&
           !memcmp(&run->value, batch_value(cursor, cursor->row + count), cursor->size))
        count++;
    run->rows.count = count;
    return TCB_OK;
}

static tcb_status next_run(tcb_cursor *cursor, tcb_run *run, tcb_error *error)
{
    if (cursor->row == cursor->values->count)
        return TCB_END;
    if (!range_holds(cursor->stretch, cursor->row))
        TCB_TRY(find_presence_stretch(cursor, error));
    *run = (tcb_run){
        .rows = {cursor->row, cursor->stretch.first + cursor->stretch.count - cursor->row},
        .present = cursor->stretch_present,
        .value = *tcb_empty_value(cursor->as)};
    if (run->present) {
        tcb_status status = take_stored_run(cursor, run, error);
        TCB_TRY(status == TCB_ABSENT ? take_equal_values(cursor, run, error) : status);
    }
    if (cursor->row + run->rows.count == cursor->values->count)
        TCB_TRY(tcb_values_check_end(cursor->values, error));
    cursor->row += run->rows.count;
    return TCB_OK;
}

tcb_status tcb_cursor_next_run(tcb_cursor *cursor, tcb_run *run, tcb_error *error)
{
    return tcb_column_finish(cursor->column, next_run(cursor, run, error), error);
}
