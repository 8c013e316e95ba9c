#include "print/rows.h"

#include <signal.h>
#include <stdlib.h>

#include "cli/columns.h"
#include "print/listing.h"
#include "print/row_buffer.h"
#include "text/parse.h"

enum {
    MOST_CELLS = 1 << 21,   /* decoded at once, which shortens the batches of a very wide table */
    EVICT_BYTES = 32 << 20, /* of a mapping, after which the pages that were read are let go */
    SPARSE_GAP = 16         /* rows further apart than this are gathered, not read as a range */
};

typedef struct printed_column {
    row_buffer cells;
    row_buffer elements;
    size_t elements_end; /* of the batch; nothing past it is read ahead */
} printed_column;

struct row_printer {
    const table_source *source;
    const tcb_table *part; /* whose rows are being printed */
    const arguments *args;
    size_t capacity; /* in rows */
    size_t count;
    printed_column *columns;
    heading *headings;
    bool started;
    listing rows;
    size_t rows_per_eviction;
    size_t evicted_at;
};

static size_t rows_per_eviction(const tcb_table *table)
{
    uint64_t mapped = tcb_table_describe(table).mapped_bytes;
    return mapped > EVICT_BYTES ? tcb_row_count(table) / (size_t)(mapped / EVICT_BYTES) : SIZE_MAX;
}

row_printer *printer_open(const table_source *source, const arguments *args)
{
    /* A reader such as head(1) may stop early, and that is no failure. */
    (void)signal(SIGPIPE, SIG_IGN);
    column_list chosen = chosen_columns(source, args);
    row_printer *printer = allocate(1, sizeof *printer);
    *printer = (row_printer){
        .source = source,
        .part = source->table,
        .args = args,
        .capacity = smaller(BATCH_ROWS, MOST_CELLS / (chosen.count + 1)),
        .count = chosen.count,
        .columns = allocate(chosen.count, sizeof(printed_column)),
        .headings = allocate(chosen.count, sizeof(heading)),
        .rows_per_eviction = rows_per_eviction(source->table),
    };
    for (size_t i = 0; i < chosen.count; i++) {
        const tcb_column *column = chosen.columns[i];
        printed_column *printed = &printer->columns[i];
        row_buffer_open(&printed->cells, column, printer->capacity);
        if (printed->cells.type.array)
            row_buffer_open(&printed->elements, tcb_column_elements(column), printer->capacity);
        tcb_type type = printed->cells.type;
        printer->headings[i] =
            (heading){tcb_column_name(column), !type.array && is_number_type(type)};
    }
    free((void *)chosen.columns);
    watch_output_source(printer->part, source->label);
    return printer;
}

void printer_use_part(row_printer *printer, const tcb_table *part)
{
    watch_output_source(part, printer->source->label);
    printer->part = part;
    printer->rows_per_eviction = rows_per_eviction(part);
    printer->evicted_at = 0;
    for (size_t i = 0; i < printer->count; i++) {
        printed_column *printed = &printer->columns[i];
        printed->cells.column = tcb_column_by_tag(part, tcb_column_tag(printed->cells.column));
        printed->elements.column = tcb_column_elements(printed->cells.column);
        printed->elements.rows = (tcb_range){0};
    }
}

static void start_listing(row_printer *printer)
{
    if (!printer->started)
        listing_start(&printer->rows, printer->args, printer->headings, printer->count);
    printer->started = true;
}

void printer_close(row_printer *printer, bool complete)
{
    if (complete)
        start_listing(printer);
    if (printer->started)
        listing_finish(&printer->rows, complete);
    watch_output_source(NULL, NULL);
    for (size_t i = 0; i < printer->count; i++) {
        row_buffer_close(&printer->columns[i].cells);
        row_buffer_close(&printer->columns[i].elements);
    }
    free(printer->columns);
    free(printer->headings);
    free(printer);
}

static tcb_status read_elements(row_buffer *elements, size_t first, size_t end, tcb_error *error)
{
    return row_buffer_read(elements, (tcb_range){first, smaller(end - first, elements->capacity)},
                           error);
}

/* Elements pass through their buffer, so one array may be of any length. */
static tcb_status print_array(listing *rows, printed_column *column, tcb_range array,
                              tcb_error *error)
{
    row_buffer *elements = &column->elements;
    size_t end = array.first + array.count;
    size_t read_end = end > column->elements_end ? end : column->elements_end;
    listing_open_array(rows);
    for (size_t at = array.first; at < end; at++) {
        if (at - elements->rows.first >= elements->rows.count) {
            tcb_status status = read_elements(elements, at, read_end, error);
            if (status < 0)
                return status;
        }
        if (!listing_add_element(rows, &elements->type,
                                 row_buffer_at(elements, at - elements->rows.first)))
            break;
    }
    listing_close_array(rows);
    return TCB_OK;
}

static bool print_row(row_printer *printer, size_t index)
{
    listing *rows = &printer->rows;
    tcb_error error;
    listing_start_row(rows);
    for (printed_column *column = printer->columns, *end = column + printer->count; column < end;
         column++) {
        const void *value = row_buffer_at(&column->cells, index);
        if (!value || !column->cells.type.array)
            listing_add(rows, &column->cells.type, value);
        else if (print_array(rows, column, *(const tcb_range *)value, &error) < 0)
            return column_succeeded(error.status, printer->source, &error);
    }
    listing_end_row(rows);
    return true;
}

static tcb_status read_column(printed_column *column, tcb_range rows, bool is_last,
                              tcb_error *error)
{
    tcb_status status = row_buffer_read(&column->cells, rows, error);
    if (status < 0 || !column->cells.type.array)
        return status;
    size_t end = column->elements_end = (size_t)column->cells.offsets[rows.count];
    if (is_last)
        status = read_elements(&column->elements, end, end, error);
    return status < 0
               ? status
               : read_elements(&column->elements, (size_t)column->cells.offsets[0], end, error);
}

static void evict_pages_behind(row_printer *printer, size_t row)
{
    if (row - printer->evicted_at < printer->rows_per_eviction)
        return;
    printer->evicted_at = row;
    for (size_t i = 0; i < printer->count; i++)
        tcb_column_evict(printer->columns[i].cells.column);
}

/* Fills the row_buffers with the `listed` rows, or if that is NULL with a range. */
static bool read_batch(row_printer *printer, tcb_range rows, const uint32_t *listed)
{
    evict_pages_behind(printer, rows.first);
    bool is_last = rows.first + rows.count == tcb_row_count(printer->part);
    for (size_t i = 0; i < printer->count; i++) {
        printed_column *column = &printer->columns[i];
        column->elements_end = 0;
        tcb_error error;
        tcb_status status = listed ? row_buffer_gather(&column->cells, listed, rows.count, &error)
                                   : read_column(column, rows, is_last, &error);
        if (status < 0)
            return column_succeeded(status, printer->source, &error);
        row_buffer_prefetch_text(&column->cells, rows.count);
    }
    start_listing(printer);
    return true;
}

bool print_range(row_printer *printer, tcb_range rows)
{
    size_t done = 0;
    do {
        tcb_range batch = {rows.first + done, smaller(rows.count - done, printer->capacity)};
        if (!read_batch(printer, batch, NULL))
            return false;
        for (size_t i = 0; i < batch.count; i++)
            if (!print_row(printer, i))
                return false;
        done += batch.count;
    } while (done < rows.count);
    return true;
}

bool print_listed(row_printer *printer, const uint32_t *rows, size_t count)
{
    for (size_t step; count; rows += step, count -= step) {
        step = smaller(count, printer->capacity);
        size_t span = rows[step - 1] - rows[0] + 1;
        bool dense = span <= printer->capacity && span / SPARSE_GAP <= step;
        if (!read_batch(printer, (tcb_range){rows[0], dense ? span : step}, dense ? NULL : rows))
            return false;
        for (size_t i = 0; i < step; i++)
            if (!print_row(printer, dense ? rows[i] - rows[0] : i))
                return false;
    }
    return true;
}
