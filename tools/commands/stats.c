/* tcb stats: a row of statistics for each column. */
#include <stdlib.h>

#include "base/arith.h"
#include "cli/columns.h"
#include "cli/row_choice.h"
#include "commands/commands.h"
#include "print/listing.h"
#include "text/value_text.h"

enum { PICTURE_CELLS = 20, PICTURE_SIZE = PICTURE_CELLS * sizeof "█" };

/* Fewer cells than this are summed before a thread could start. */
enum { CELLS_WORTH_THREADS = 1 << 20 };

static const heading headings[] = {
    {"name", false}, {"tag", true}, {"type", false}, {"present", true},       {"absent", true},
    {"min", true},   {"max", true}, {"sum", true},   {"where_absent", false},
};

typedef struct column_totals {
    const tcb_column *column; /* of the first part */
    uint64_t present, absent;
    tcb_stats values; /* of the elements, for an array */
    tcb_error error;  /* its status stays TCB_OK until the column fails */
} column_totals;

typedef struct table_totals {
    column_totals *columns;
    size_t count;
    row_batch batch; /* the one being added */
} table_totals;

/* A column that cannot be read does not stop the rest. A limit does, or each of many columns could
 * spend its time on reaching it. */
static tcb_status add_to_column(void *context, size_t index, uint32_t worker, tcb_error *unused)
{
    (void)worker, (void)unused;
    const row_batch *batch = &((table_totals *)context)->batch;
    column_totals *totals = &((table_totals *)context)->columns[index];
    if (totals->error.status < 0)
        return TCB_OK;
    const tcb_column *column = tcb_column_by_tag(batch->part, tcb_column_tag(totals->column));
    size_t first = batch->rows.first, count = batch->rows.count;
    tcb_stats stats;
    tcb_status status =
        tcb_range_stats(column, first, count, batch->chosen, &stats, &totals->error);
    totals->present += stats.present;
    totals->absent += stats.absent;
    if (status >= 0 && tcb_column_elements(column))
        status = tcb_element_stats(column, first, count, batch->chosen, &stats, &totals->error);
    if (status >= 0)
        tcb_stats_add(tcb_column_type(column), &totals->values, &stats);
    return status == TCB_ERR_LIMIT ? status : TCB_OK;
}

/* Leaves only the columns up to the first that passed a limit. */
static void add_batch(table_totals *totals, uint32_t threads)
{
    bool is_large = (uint64_t)totals->batch.rows.count * totals->count >= CELLS_WORTH_THREADS;
    if (tcb_parallel_for(totals->count, is_large ? threads : 1, add_to_column, totals, NULL) >= 0)
        return;
    for (totals->count = 1; totals->columns[totals->count - 1].error.status != TCB_ERR_LIMIT;)
        totals->count++;
}

static tcb_status count_present(const tcb_dataset *dataset, int32_t tag, row_span span,
                                uint64_t *present, tcb_error *error)
{
    tcb_status status = TCB_OK;
    *present = 0;
    for (size_t part = 0; part < tcb_dataset_part_count(dataset) && status >= 0; part++) {
        tcb_range rows = rows_of_part(dataset, part, span);
        size_t count = 0;
        if (rows.count)
            status = tcb_count_present(tcb_column_by_tag(tcb_dataset_part(dataset, part), tag),
                                       rows.first, rows.count, &count, error);
        *present += count;
    }
    return status;
}

/* One cell for each twentieth of the rows: a dot if none is absent, a full block if all are. */
static tcb_status draw_absences(const tcb_dataset *dataset, int32_t tag, row_span span,
                                char *picture, tcb_error *error)
{
    static const char *const levels[] = {"·", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    uint64_t rows = span.end - span.first, cells = TCB_MIN(rows, PICTURE_CELLS);
    for (uint64_t i = 0; i < cells; i++) {
        row_span cell = {span.first + rows * i / cells, span.first + rows * (i + 1) / cells};
        uint64_t present, count = cell.end - cell.first;
        tcb_status status = count_present(dataset, tag, cell, &present, error);
        if (status < 0)
            return status;
        uint64_t absent = count - present;
        const char *level = levels[absent ? 1 + absent * (COUNT_OF(levels) - 2) / count : 0];
        memcpy(picture + strlen(picture), level, strlen(level) + 1);
    }
    return TCB_OK;
}

/* The exact sum has 128 bits, so it is divided by ten in 32-bit parts. */
static void add_exact_sum(listing *rows, const tcb_stats *stats, unsigned scale)
{
    bool negative = stats->sum_high < 0;
    uint64_t low = negative ? 0 - (uint64_t)stats->sum : (uint64_t)stats->sum;
    uint64_t high = negative ? ~(uint64_t)stats->sum_high + !low : (uint64_t)stats->sum_high;
    char text[VALUE_TEXT_SIZE] = "";
    char *start = text + sizeof text - 1;
    for (unsigned digits = 0; high || low || digits <= scale; digits++) {
        if (digits && digits == scale)
            *--start = '.';
        uint64_t middle = (high % 10) << 32 | low >> 32;
        uint64_t last = (middle % 10) << 32 | (low & UINT32_MAX);
        *--start = (char)('0' + last % 10);
        high /= 10;
        low = (middle / 10) << 32 | last / 10;
    }
    if (negative)
        *--start = '-';
    listing_add_literal(rows, start);
}

static void add_plain_sum(listing *rows, tcb_element element, const tcb_stats *stats)
{
    switch (element) {
    case TCB_ENUM:
    case TCB_BOOL:
    case TCB_INT:
    case TCB_BIGINT: add_exact_sum(rows, stats, 0); break;
    case TCB_FLOAT:
    case TCB_DOUBLE: listing_add(rows, &(tcb_type){.element = TCB_DOUBLE}, &stats->real_sum); break;
    case TCB_STRING:
    case TCB_UUID:
    case TCB_UNKNOWN: listing_add_text(rows, NULL); break;
    }
}

static void add_sum(listing *rows, tcb_type type, const tcb_stats *stats)
{
    switch (type.logical) {
    case TCB_PLAIN: add_plain_sum(rows, type.element, stats); break;
    case TCB_UINT64:
    case TCB_DECIMAL: add_exact_sum(rows, stats, type.scale); break;
    case TCB_TIMESPAN: listing_add(rows, &type, stats->sum_overflows ? NULL : &stats->sum); break;
    case TCB_DATETIME:
    case TCB_DATETIME_UTC:
    case TCB_DATE:
    case TCB_BYTES: listing_add_text(rows, NULL); break;
    }
}

static void list_column(listing *rows, const column_totals *totals, const char *picture)
{
    tcb_type type = tcb_column_type(totals->column);
    listing_start_row(rows);
    listing_add_text(rows, tcb_column_name(totals->column));
    listing_add_count(rows, (uint64_t)tcb_column_tag(totals->column));
    listing_add_text(rows, tcb_type_name(type).text);
    listing_add_count(rows, totals->present);
    listing_add_count(rows, totals->absent);
    if (totals->values.has_bounds) {
        listing_add(rows, &type, &totals->values.min);
        listing_add(rows, &type, &totals->values.max);
    } else {
        listing_add_text(rows, NULL);
        listing_add_text(rows, NULL);
    }
    add_sum(rows, type, &totals->values);
    listing_add_text(rows, *picture ? picture : NULL);
    listing_end_row(rows);
}

/* The least and greatest strings point into the parts, so they are copied before the parts are
 * checked, and printed after. Returns the copies, for free(). */
static char *copy_bounds(column_totals *totals)
{
    tcb_string *min = &totals->values.min.string, *max = &totals->values.max.string;
    if (tcb_column_type(totals->column).element != TCB_STRING || !totals->values.has_bounds)
        return NULL;
    char *copies = allocate(min->size + max->size, 1);
    min->data = memcpy(copies, min->data, min->size);
    max->data = memcpy(copies + min->size, max->data, max->size);
    return copies;
}

static bool print_column(listing *rows, const table_source *source, const row_choice *choice,
                         column_totals *totals)
{
    const tcb_dataset *dataset = source->dataset;
    tcb_error *error = &totals->error;
    tcb_status status = error->status;
    char picture[PICTURE_SIZE] = "";
    if (status >= 0 && tcb_column_type(totals->column).nullable && !choice_has_conditions(choice))
        status = draw_absences(dataset, tcb_column_tag(totals->column), choice_span(choice),
                               picture, error);
    char *copies = copy_bounds(totals);
    for (size_t part = 0; copies && status >= 0 && part < tcb_dataset_part_count(dataset); part++)
        status = tcb_check_current(tcb_dataset_part(dataset, part), error);
    if (status >= 0)
        list_column(rows, totals, picture);
    free(copies);
    return column_succeeded(status, source, error);
}

static bool print_totals(const table_source *source, const arguments *args,
                         const row_choice *choice, const table_totals *totals)
{
    listing rows;
    listing_start(&rows, args, headings, COUNT_OF(headings));
    bool ok = true;
    for (size_t i = 0; i < totals->count; i++)
        ok &= print_column(&rows, source, choice, &totals->columns[i]);
    listing_finish(&rows, true);
    return ok;
}

static bool print_stats(const table_source *source, const arguments *args)
{
    row_choice *choice = choice_open(source, args);
    column_list chosen = chosen_columns(source, args);
    table_totals totals = {.columns = allocate(chosen.count, sizeof(column_totals)),
                           .count = chosen.count};
    for (size_t i = 0; i < chosen.count; i++)
        totals.columns[i].column = chosen.columns[i];
    tcb_error error;
    tcb_status status;
    while ((status = choice_next(choice, &totals.batch, &error)) == TCB_OK)
        add_batch(&totals, source->settings->options.threads);
    bool ok =
        succeeded(status, source->label, &error) && print_totals(source, args, choice, &totals);
    free(totals.columns);
    free((void *)chosen.columns);
    choice_close(choice);
    return ok;
}

bool run_stats(const arguments *args)
{
    return with_source(args, print_stats);
}
