/* tcb cat: a range of rows, filtered by presence. */
#include <stdlib.h>

#include "cli/columns.h"
#include "commands/commands.h"
#include "print/rows.h"

/* Reads one side of FIRST:END, which ends at `stop`. */
static bool parse_bound(const char *text, char stop, long long *bound)
{
    char *end;
    long long number = strtoll(text, &end, 10);
    if (end != text)
        *bound = number;
    return *end == stop;
}

static size_t row_of_bound(long long bound, size_t rows)
{
    if (bound < 0)
        bound += (long long)rows;
    return bound < 0 ? 0 : bound > (long long)rows ? rows : (size_t)bound;
}

static tcb_range chosen_rows(const arguments *args, size_t rows)
{
    const char *text = option_text(args, OPTION_ROWS);
    long long first = 0;
    long long end = INT64_MAX;
    if (text && !(parse_bound(text, ':', &first) && parse_bound(strchr(text, ':') + 1, '\0', &end)))
        usage_error("--rows takes FIRST:END, such as 0:10 or -10:, not \"%s\"", text);
    if (first > end && (first < 0) == (end < 0))
        usage_error("--rows %s ends before it starts", text);
    size_t end_row = row_of_bound(end, rows);
    size_t first_row = smaller(row_of_bound(first, rows), end_row);
    return (tcb_range){first_row, end_row - first_row};
}

typedef struct filter {
    const tcb_column *column;
    bool present;
} filter;

typedef struct filter_list {
    filter *filters;
    size_t count;
} filter_list;

static filter_list chosen_filters(const table_source *source, const arguments *args)
{
    word_list present = args->options[OPTION_PRESENT];
    word_list absent = args->options[OPTION_ABSENT];
    filter_list list = {allocate(present.count + absent.count, sizeof(filter)), 0};
    for (size_t i = 0; i < present.count; i++)
        list.filters[list.count++] = (filter){require_column(source, present.words[i]), true};
    for (size_t i = 0; i < absent.count; i++)
        list.filters[list.count++] = (filter){require_column(source, absent.words[i]), false};
    return list;
}

/* Lists the rows of one batch that pass, and moves `*rest` past it. Rows that a filter rules out
 * are skipped first, so a long run of them costs nothing. */
static tcb_status filter_batch(filter_list list, tcb_range *rest, uint32_t *rows, size_t *found,
                               tcb_error *error)
{
    size_t first = rest->first;
    size_t end = rest->first + rest->count;
    tcb_status status = TCB_OK;
    for (const filter *at = list.filters; at < list.filters + list.count && status >= 0; at++)
        status =
            (at->present ? tcb_next_present : tcb_next_absent)(at->column, first, &first, error);
    first = smaller(first, end);
    size_t count = smaller(end - first, BATCH_ROWS);
    uint8_t passes[BATCH_ROWS / 8];
    memset(passes, 0xFF, sizeof passes);
    for (const filter *at = list.filters; at < list.filters + list.count && status >= 0; at++)
        status = tcb_combine_presence(at->column, at->present ? TCB_AND : TCB_AND_NOT, first, count,
                                      passes, error);
    *found = tcb_bitmap_list(passes, first, count, rows);
    *rest = (tcb_range){first + count, end - first - count};
    return status;
}

static bool print_filtered(const table_source *source, row_printer *printer, filter_list list,
                           tcb_range rest)
{
    while (rest.count) {
        uint32_t rows[BATCH_ROWS];
        size_t found;
        tcb_error error;
        if (!succeeded(filter_batch(list, &rest, rows, &found, &error), source->label, &error) ||
            !print_listed(printer, rows, found))
            return false;
    }
    return true;
}

static bool print_table(const table_source *source, const arguments *args)
{
    tcb_range rows = chosen_rows(args, tcb_row_count(source->table));
    filter_list list = chosen_filters(source, args);
    row_printer *printer = printer_open(source, args);
    bool ok = list.count ? print_filtered(source, printer, list, rows) : print_range(printer, rows);
    printer_close(printer, ok);
    free(list.filters);
    return ok;
}

bool run_cat(const arguments *args)
{
    return with_source(args, print_table);
}
