#include "import/sample.h"

#include <stdlib.h>

enum { MOST_KEPT_CELLS = 512, FIRST_YEAR = 1800, LAST_YEAR = 2200 };

static bool looks_absent(const staged_table *table, tcb_string text)
{
    static const char *const words[] = {"",     "na",   "n/a", "#n/a", "nan",
                                        "null", "none", "\\n", "-",    "?"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (is_word(text, words[i]))
            return true;
    return table_is_null_word(table, text);
}

/* Wider than inference: 0870, $5 and 03/04/2020 stay strings, but they are no names either. */
static cell_look look_of(const staged_table *table, tcb_string text)
{
    if (looks_absent(table, text))
        return LOOKS_ABSENT;
    scanned_number number;
    if (scan_number(text, &number)) {
        bool is_year = text.size == 4 && number.whole.size == 4 && number.mantissa >= FIRST_YEAR &&
                       number.mantissa <= LAST_YEAR;
        return is_year ? LOOKS_YEAR : LOOKS_NUMBER;
    }
    scanned_datetime when;
    if (scan_datetime(text, &when) || scan_local_date(text, ORDER_DAY_FIRST, &when.ticks) ||
        scan_local_date(text, ORDER_MONTH_FIRST, &when.ticks) || scan_timespan(text, &when.ticks))
        return LOOKS_TIME;
    unsigned seen = class_of(&(cell){text, CELL_BARE}, MARKS_POINT_ASSUMED);
    if (seen & (SEEN_BOOL | SEEN_UUID))
        return seen == SEEN_BOOL ? LOOKS_BOOL : LOOKS_UUID;
    return is_amount(text) ? LOOKS_NUMBER : LOOKS_TEXT;
}

static bool is_declared(const staged_table *table, const cell *field)
{
    char *name = name_in_cell(field, table->options->has_escapes, table->options->exact);
    bool found = table_find(table, name) || table_type_option(table, name);
    free(name);
    return found;
}

static sampled_record sample_record(const staged_table *table, const splitter *split)
{
    sampled_record record = {.fields = split->count,
                             .is_spaced = split->count > 1,
                             .cell_count = smaller(split->count, MOST_KEPT_CELLS)};
    record.cells = allocate(record.cell_count, sizeof *record.cells);
    size_t names = table->schema_count + table->options->type_count;
    for (size_t i = 0; i < split->count; i++) {
        const cell *field = &record_cells(split)[i];
        tcb_string text = trim_spaces(field->text);
        if (i < record.cell_count)
            record.cells[i] = (sampled_cell){text, look_of(table, text)};
        record.filled += text.size > 0;
        record.reach = text.size || field->kind != CELL_BARE ? i + 1 : record.reach;
        /* Data that repeats the names must not outdo a header that has them all. */
        record.declared += record.declared < names && is_declared(table, field);
        bool is_spaced = field->kind == CELL_BARE && starts_with(field->text, " ");
        record.is_spaced &= i == 0 || is_spaced;
        record.has_prose |= i > 0 && is_spaced && text.size;
    }
    return record;
}

void take_sample(const staged_table *table, const input *in, dialect rules, sample *taken)
{
    splitter split = {.dialect = rules};
    splitter_start(&split, in->at, in->end, in->finished);
    *taken = (sample){0};
    bool follows_blank = false;
    for (size_t index = 0, line = 0; taken->count < SAMPLE_RECORDS; index++) {
        split_result result = split_record(&split);
        if (result != SPLIT_RECORD) {
            taken->breaks_in_first = taken->count == 0 && split.count > 1 && split.quotes_matter;
            break;
        }
        sampled_record record = sample_record(table, &split);
        record.index = index;
        record.line = line;
        record.follows_blank = follows_blank;
        follows_blank = record.filled == 0;
        if (follows_blank)
            free(record.cells);
        else
            taken->records[taken->count++] = record;
        line += 1 + split.inner_lines;
    }
    splitter_free(&split);
}

void free_sample(sample *taken)
{
    for (size_t i = 0; i < taken->count; i++)
        free(taken->records[i].cells);
}
