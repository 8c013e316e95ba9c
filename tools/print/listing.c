#include "print/listing.h"

#include <stdlib.h>

#include "text/value_text.h"

/* Keys up to this long are copied as one block of this size. */
enum { SHORT_KEY = 32 };

static void prepare_keys(listing *rows, const heading *headings, size_t columns)
{
    rows->key_starts = allocate(columns + 1, sizeof *rows->key_starts);
    for (size_t i = 0; i < columns; i++) {
        put_text(&rows->keys, i ? "," : "");
        put_json_string(&rows->keys, string_of(headings[i].name), rows->style);
        put_char(&rows->keys, ':');
        rows->key_starts[i + 1] = rows->keys.size;
    }
    memset(output_room(&rows->keys, SHORT_KEY), 0, SHORT_KEY);
}

static void print_csv_header(const listing *rows, const heading *headings, size_t columns)
{
    for (size_t i = 0; i < columns; i++) {
        put_text(&standard_output, i ? "," : "");
        put_csv_string(&standard_output, string_of(headings[i].name), rows->style);
    }
    put_char(&standard_output, '\n');
}

static void start_listing(listing *rows, listing_format format, bool exact, const heading *headings,
                          size_t columns)
{
    *rows =
        (listing){.format = format, .style = {.terminal = output_is_terminal(), .exact = exact}};
    if (format == FORMAT_TABLE)
        grid_start(&rows->table, headings, columns);
    else if (format == FORMAT_CSV)
        print_csv_header(rows, headings, columns);
    else
        prepare_keys(rows, headings, columns);
}

void listing_start(listing *rows, const arguments *args, const heading *headings, size_t columns)
{
    int fallback = output_is_terminal() ? FORMAT_TABLE : FORMAT_JSONL;
    start_listing(rows, (listing_format)option_choice(args, OPTION_OUTPUT_FORMAT, fallback),
                  option_given(args, OPTION_EXACT_OUTPUT), headings, columns);
}

void listing_start_as(listing *rows, listing_format format, const heading *headings, size_t columns)
{
    start_listing(rows, format, false, headings, columns);
}

void listing_finish(listing *rows, bool complete)
{
    if (rows->format == FORMAT_TABLE)
        grid_finish(&rows->table);
    if (rows->format == FORMAT_JSON && complete)
        put_text(&standard_output, rows->has_rows ? "\n]\n" : "[]\n");
    if (rows->format == FORMAT_NESTED_JSON && complete)
        put_text(&standard_output, rows->has_rows ? "]" : "[]");
    free(rows->keys.data);
    free(rows->key_starts);
    free(rows->cell.data);
    free(rows->base64.data);
}

static bool is_json(const listing *rows)
{
    return rows->format != FORMAT_TABLE && rows->format != FORMAT_CSV;
}

void listing_start_row(listing *rows)
{
    if (rows->format == FORMAT_JSON)
        put_text(&standard_output, rows->has_rows ? ",\n" : "[\n");
    if (rows->format == FORMAT_NESTED_JSON)
        put_char(&standard_output, rows->has_rows ? ',' : '[');
    if (is_json(rows))
        put_char(&standard_output, '{');
    rows->has_rows = true;
    rows->column = 0;
}

void listing_end_row(listing *rows)
{
    if (is_json(rows))
        put_char(&standard_output, '}');
    if (rows->format == FORMAT_JSONL || rows->format == FORMAT_CSV)
        put_char(&standard_output, '\n');
}

static output *cell_output(listing *rows)
{
    return rows->format == FORMAT_TABLE ? &rows->cell : &standard_output;
}

static inline void open_cell(listing *rows)
{
    output *out = &standard_output;
    size_t column = rows->column++;
    if (rows->format == FORMAT_CSV) {
        if (column)
            put_char(out, ',');
    } else if (rows->format != FORMAT_TABLE) {
        const char *key = rows->keys.data + rows->key_starts[column];
        size_t size = rows->key_starts[column + 1] - rows->key_starts[column];
        if (size <= SHORT_KEY) {
            memcpy(output_room(out, SHORT_KEY), key, SHORT_KEY);
            out->size += size;
        } else {
            put_bytes(out, key, size);
        }
    }
}

static void close_cell(listing *rows)
{
    if (rows->format == FORMAT_TABLE) {
        grid_add(&rows->table, output_text(&rows->cell));
        rows->cell.size = 0;
    }
}

/* A little more than a table's cell can show, so that it is still marked as cut. */
static tcb_string clipped_for_table(tcb_string text)
{
    return (tcb_string){text.data, smaller(text.size, GRID_CELL_BYTES + sizeof(uint64_t))};
}

/* Whether, without quotes, it would look like an absent value or like another string. */
static bool misleads_in_table(tcb_string text)
{
    return !text.size || text.data[0] == '"' || text.data[0] == ' ' ||
           text.data[text.size - 1] == ' ' || (text.size == 4 && memcmp(text.data, "null", 4) == 0);
}

/* What a table or CSV shows for a string or bytes, before any quoting. */
static tcb_string shown_text(listing *rows, const tcb_type *type, tcb_string value)
{
    if (type->logical != TCB_BYTES)
        return value;
    rows->base64.size = 0;
    put_base64(&rows->base64, value);
    return output_text(&rows->base64);
}

static void put_table_value(listing *rows, const tcb_type *type, const void *value)
{
    output *out = &rows->cell;
    if (!value) {
        put_text(out, "null");
    } else if (type->element != TCB_STRING) {
        output_advance(out, format_value(output_room(out, VALUE_TEXT_SIZE), *type, value));
    } else {
        tcb_string text = shown_text(rows, type, clipped_for_table(*(const tcb_string *)value));
        if (misleads_in_table(text))
            put_json_string(out, text, rows->style);
        else
            put_bytes(out, text.data, text.size);
    }
    close_cell(rows);
}

void listing_add(listing *rows, const tcb_type *type, const void *value)
{
    output *out = &standard_output;
    open_cell(rows);
    if (rows->format == FORMAT_TABLE)
        put_table_value(rows, type, value);
    else if (value && type->element == TCB_INT)
        output_advance(out,
                       format_integer(output_room(out, VALUE_TEXT_SIZE), *(const int32_t *)value));
    else if (rows->format != FORMAT_CSV)
        put_json_value(out, *type, value, rows->style);
    else if (value && type->element == TCB_STRING)
        put_csv_string(out, shown_text(rows, type, *(const tcb_string *)value), rows->style);
    else if (value)
        output_advance(out, format_value(output_room(out, VALUE_TEXT_SIZE), *type, value));
}

void listing_add_literal(listing *rows, const char *text)
{
    open_cell(rows);
    put_text(cell_output(rows), text);
    close_cell(rows);
}

void listing_add_text(listing *rows, const char *text)
{
    tcb_string value = string_of(text ? text : "");
    if (!text && rows->format == FORMAT_TABLE)
        listing_add_literal(rows, "");
    else
        listing_add(rows, &(tcb_type){.element = TCB_STRING}, text ? &value : NULL);
}

void listing_add_count(listing *rows, uint64_t count)
{
    listing_add(rows, &(tcb_type){.element = TCB_BIGINT}, &(int64_t){(int64_t)count});
}

void listing_open_array(listing *rows)
{
    open_cell(rows);
    put_text(cell_output(rows), rows->format == FORMAT_CSV ? "\"[" : "[");
    rows->has_elements = false;
}

bool listing_add_element(listing *rows, const tcb_type *type, const void *value)
{
    output *out = cell_output(rows);
    if (rows->has_elements)
        put_char(out, ',');
    rows->has_elements = true;
    tcb_string clipped;
    if (rows->format == FORMAT_TABLE && value && type->element == TCB_STRING) {
        clipped = clipped_for_table(*(const tcb_string *)value);
        value = &clipped;
    }
    quoting style = rows->style;
    style.inside_csv = rows->format == FORMAT_CSV;
    put_json_value(out, *type, value, style);
    return rows->cell.size <= GRID_CELL_BYTES;
}

void listing_close_array(listing *rows)
{
    put_text(cell_output(rows), rows->format == FORMAT_CSV ? "]\"" : "]");
    close_cell(rows);
}
