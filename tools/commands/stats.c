/* tcb stats: a row of statistics for each column. */
#include <stdlib.h>

#include "cli/columns.h"
#include "commands/commands.h"
#include "print/listing.h"
#include "text/value_text.h"

enum { PICTURE_CELLS = 20, PICTURE_SIZE = PICTURE_CELLS * sizeof "█" };

static const heading headings[] = {
    {"name", false}, {"tag", true}, {"type", false}, {"present", true},       {"absent", true},
    {"min", true},   {"max", true}, {"sum", true},   {"where_absent", false},
};

/* One cell for each twentieth of the rows: a dot if none is absent, a full block if all are. */
static tcb_status draw_absences(const tcb_column *column, char *picture, tcb_error *error)
{
    static const char *const levels[] = {"·", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    uint64_t rows = tcb_row_count(tcb_column_table(column));
    uint64_t cells = tcb_column_type(column).nullable ? smaller((size_t)rows, PICTURE_CELLS) : 0;
    *picture = '\0';
    for (uint64_t i = 0; i < cells; i++) {
        size_t first = (size_t)(rows * i / cells);
        size_t count = (size_t)(rows * (i + 1) / cells) - first;
        size_t present;
        tcb_status status = tcb_count_present(column, first, count, &present, error);
        if (status < 0)
            return status;
        uint64_t absent = count - present;
        picture = stpcpy(picture, levels[absent ? 1 + absent * (COUNT_OF(levels) - 2) / count : 0]);
    }
    return TCB_OK;
}

/* The exact sum has 128 bits, so it is divided by ten in 32-bit parts. */
static void add_exact_sum(listing *rows, const tcb_stats *stats)
{
    bool negative = stats->sum_high < 0;
    uint64_t low = negative ? 0 - (uint64_t)stats->sum : (uint64_t)stats->sum;
    uint64_t high = negative ? ~(uint64_t)stats->sum_high + !low : (uint64_t)stats->sum_high;
    char text[VALUE_TEXT_SIZE] = "";
    char *start = text + sizeof text - 1;
    do {
        uint64_t middle = (high % 10) << 32 | low >> 32;
        uint64_t last = (middle % 10) << 32 | (low & UINT32_MAX);
        *--start = (char)('0' + last % 10);
        high /= 10;
        low = (middle / 10) << 32 | last / 10;
    } while (high || low);
    if (negative)
        *--start = '-';
    listing_add_literal(rows, start);
}

static void add_sum(listing *rows, tcb_type type, const tcb_stats *stats)
{
    if (type.element == TCB_FLOAT || type.element == TCB_DOUBLE)
        listing_add(rows, &(tcb_type){.element = TCB_DOUBLE}, &stats->real_sum);
    else if (type.logical == TCB_TIMESPAN)
        listing_add(rows, &type, stats->sum_overflows ? NULL : &stats->sum);
    else if (type.element <= TCB_BIGINT && type.logical == TCB_PLAIN)
        add_exact_sum(rows, stats);
    else
        listing_add_text(rows, NULL);
}

static tcb_status add_column(listing *rows, const tcb_column *column, tcb_error *error)
{
    tcb_stats counts;
    tcb_status status = tcb_column_stats(column, &counts, error);
    tcb_stats values = counts;
    if (status >= 0 && tcb_column_elements(column))
        status = tcb_column_stats(tcb_column_elements(column), &values, error);
    char picture[PICTURE_SIZE];
    if (status >= 0)
        status = draw_absences(column, picture, error);
    if (status < 0)
        return status;

    tcb_type type = tcb_column_type(column);
    listing_start_row(rows);
    listing_add_text(rows, tcb_column_name(column));
    listing_add_count(rows, (uint64_t)tcb_column_tag(column));
    listing_add_text(rows, tcb_type_name(type).text);
    listing_add_count(rows, counts.present);
    listing_add_count(rows, counts.absent);
    if (values.has_bounds) {
        listing_add(rows, &type, &values.min);
        listing_add(rows, &type, &values.max);
    } else {
        listing_add_text(rows, NULL);
        listing_add_text(rows, NULL);
    }
    add_sum(rows, type, &values);
    listing_add_text(rows, *picture ? picture : NULL);
    listing_end_row(rows);
    return TCB_OK;
}

/* A column that cannot be read fails the command, and does not stop the rest. A limit does, or
 * each of many columns could spend its time on reaching it. */
static bool print_stats(const table_source *source, const arguments *args)
{
    column_list chosen = chosen_columns(source, args);
    listing rows;
    listing_start(&rows, args, headings, COUNT_OF(headings));
    bool ok = true;
    tcb_status status = TCB_OK;
    for (size_t i = 0; i < chosen.count && status != TCB_ERR_LIMIT; i++) {
        tcb_error error;
        status = add_column(&rows, chosen.columns[i], &error);
        ok &= column_succeeded(status, source, &error);
    }
    listing_finish(&rows, true);
    free((void *)chosen.columns);
    return ok;
}

bool run_stats(const arguments *args)
{
    return with_source(args, print_stats);
}
