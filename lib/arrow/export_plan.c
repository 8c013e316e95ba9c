/* Cutting batches. A batch is measured before any of it is allocated, because a few bytes of file
 * can stand for any amount of text or any number of elements. */
#include <inttypes.h>

#include "arrow/export.h"

/* Measuring stops soon after `bytes` passes `limit`, so a hopeless batch costs little. */
typedef struct batch_gauge {
    uint64_t bytes;
    uint64_t limit;
} batch_gauge;

static bool gauge_is_over(const batch_gauge *gauge)
{
    return gauge->bytes > gauge->limit;
}

static void gauge_add(batch_gauge *gauge, uint64_t count, uint64_t size)
{
    gauge->bytes = tcb_size_add(gauge->bytes, tcb_size_mul(count, size));
}

tcb_status tcb_export_span(const tcb_column *column, size_t first, size_t count,
                           tcb_items *elements, tcb_error *error)
{
    int32_t offsets[2];
    if (count == 1) {
        TCB_TRY(tcb_read_offsets(column, first, 1, offsets, NULL, error));
    } else {
        TCB_TRY(tcb_read_offsets(column, first, 0, &offsets[0], NULL, error));
        TCB_TRY(tcb_read_offsets(column, first + count, 0, &offsets[1], NULL, error));
    }
    *elements = (tcb_items){.first = (size_t)offsets[0],
                            .count = (size_t)TCB_MAX(offsets[1] - offsets[0], 0)};
    return TCB_OK;
}

static tcb_status measure_utf8(tcb_export_column *column, tcb_items items, batch_gauge *gauge,
                               tcb_error *error)
{
    tcb_string strings[TCB_EXPORT_STEP];
    for (size_t done = 0; done < items.count && !gauge_is_over(gauge); done += TCB_EXPORT_STEP) {
        tcb_items step = tcb_items_after(items, done, TCB_EXPORT_STEP);
        TCB_TRY(tcb_items_read(column->values, TCB_AS_STRING, step, strings, error));
        uint64_t bytes = 0;
        for (size_t i = 0; i < step.count; i++)
            bytes += strings[i].size;
        column->batch_text += bytes;
        gauge_add(gauge, bytes, 1);
    }
    return TCB_OK;
}

static tcb_status measure_values(tcb_export_column *column, tcb_items items, batch_gauge *gauge,
                                 tcb_error *error)
{
    if (column->type.element != TCB_STRING) {
        gauge_add(gauge, items.count, tcb_ctype_size(tcb_element_ctype(column->type.element)));
        return TCB_OK;
    }
    gauge_add(gauge, items.count,
              column->strings == TCB_ARROW_VIEWS ? sizeof(tcb_arrow_view) : sizeof(int32_t));
    return column->strings == TCB_ARROW_UTF8 ? measure_utf8(column, items, gauge, error) : TCB_OK;
}

static tcb_status measure_column(tcb_export_column *column, tcb_items rows, batch_gauge *gauge,
                                 tcb_error *error)
{
    column->batch_text = 0;
    if (!column->type.array)
        return measure_values(column, rows, gauge, error);
    gauge_add(gauge, rows.count, sizeof(int32_t));
    size_t adjacent = rows.list ? 1 : rows.count;
    for (size_t i = 0; i < rows.count && !gauge_is_over(gauge); i += adjacent) {
        tcb_items elements;
        TCB_TRY(tcb_export_span(column->column, tcb_items_at(rows, i), adjacent, &elements, error));
        TCB_TRY(measure_values(column, elements, gauge, error));
    }
    return TCB_OK;
}

/* `*culprit` is the column at which the rows pass the limit, or NULL if they fit. */
static tcb_status measure_batch(tcb_export *owner, tcb_items rows, uint64_t limit,
                                const tcb_column **culprit, tcb_error *error)
{
    batch_gauge gauge = {.limit = limit};
    *culprit = NULL;
    for (size_t i = 0; i < owner->column_count && !*culprit; i++) {
        TCB_TRY(measure_column(&owner->columns[i], rows, &gauge, error));
        if (gauge_is_over(&gauge))
            *culprit = owner->columns[i].column;
    }
    return TCB_OK;
}

/* Bitmaps can be borrowed only by a batch that starts on a byte. */
static size_t halve_batch(size_t rows)
{
    size_t half = rows / 2;
    return half < 8 ? half : half - half % 8;
}

tcb_status tcb_export_plan(tcb_export *owner, tcb_items *rows, tcb_error *error)
{
    const tcb_column *culprit;
    size_t hoped = TCB_MIN(owner->batch_rows, 2 * owner->last_batch_rows);
    for (*rows = tcb_items_after(owner->remaining, 0, hoped); rows->count > 1;
         rows->count = halve_batch(rows->count)) {
        TCB_TRY(measure_batch(owner, *rows, owner->batch_bytes, &culprit, error));
        if (!culprit)
            return TCB_OK;
    }
    TCB_TRY(measure_batch(owner, *rows, owner->memory_limit, &culprit, error));
    if (!culprit)
        return TCB_OK;
    tcb_error_set(error, TCB_ERR_LIMIT, TCB_NO_OFFSET,
                  "row %zu needs more than the memory limit of %" PRIu64 " bytes",
                  tcb_items_at(*rows, 0), owner->memory_limit);
    tcb_error_blame(error, tcb_column_tag(culprit), tcb_column_name(culprit));
    return TCB_ERR_LIMIT;
}
