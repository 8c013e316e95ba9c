/* One column's block: its bitmaps, its lengths and its values. */
#include <string.h>

#include "parser.h"

static tcb_range *range_of(const parsed_column *column, size_t row)
{
    return (tcb_range *)(void *)(column->rows.values + row * column->rows.stride);
}

static const uint8_t *bitmap(parser *in, uint32_t version, size_t bits)
{
    uint64_t size = ((uint64_t)bits + 7) / 8;
    return version < 106 ? parse_bytes(in, size) : parse_byte_stream(in, size);
}

static void mark_present(parsed_items items, const uint8_t *bits, bool strings)
{
    for (size_t i = 0; i < items.count; i++) {
        bool present = tcb_bit(bits, i);
        items.present[i * items.present_stride] = present;
        if (!present && strings)
            memcpy(items.values + i * items.stride, &(tcb_string){"", 0}, sizeof(tcb_string));
        else if (!present)
            memset(items.values + i * items.stride, 0, items.width);
    }
}

/* Gives a row the next `length` elements. */
static void place_row(parser *in, parsed_column *column, size_t row, int32_t length)
{
    size_t *total = &column->elements.count;
    if (length < 0 || (size_t)length > TCB_MAX_ROWS - *total)
        length = parse_fail(in);
    *range_of(column, row) = (tcb_range){*total, (size_t)length};
    *total += (size_t)length;
}

static void allocate_elements(parser *in, parsed_column *column)
{
    parsed_items *elements = &column->elements;
    elements->width = elements->stride = parse_width(column->type.element);
    elements->values = parse_allocate(in, elements->count, elements->width);
    elements->present_stride = 1;
    if (column->type.element_nullable)
        elements->present = parse_allocate(in, elements->count, 1);
}

static void skip_raw(parser *in, tcb_element element, size_t count)
{
    if (element == TCB_ENUM)
        for (size_t i = 0; i < count && !in->failed; i++)
            parse_counter(in);
    else if (element == TCB_STRING)
        for (size_t i = 0; i < count && !in->failed; i++)
            parse_bytes(in, parse_count(in));
    else
        parse_bytes(in, (uint64_t)count * parse_width(element));
}

/* The lengths lie between the elements, so a first pass finds how much room those need. */
static void raw_arrays(parser *in, parsed_column *column)
{
    int32_t fixed = (int32_t)column->type.fixed_length;
    parser ahead = *in;
    for (size_t row = 0; row < column->rows.count && !ahead.failed; row++) {
        place_row(&ahead, column, row, fixed ? fixed : parse_counter(&ahead));
        skip_raw(&ahead, column->type.element, range_of(column, row)->count);
    }
    if (ahead.failed)
        parse_fail(in);
    allocate_elements(in, column);
    for (size_t row = 0; row < column->rows.count && !in->failed; row++) {
        parsed_items part = column->elements;
        part.count = fixed ? (size_t)fixed : parse_count(in);
        part.values += range_of(column, row)->first * part.stride;
        parse_stream(in, column->type.element, WIRE_RAW, &part);
    }
}

static void encoded_arrays(parser *in, parsed_column *column)
{
    unsigned encoding = parse_byte(in);
    int32_t length = (int32_t)column->type.fixed_length;
    bool variable = !length;
    if (variable) {
        /* Each length waits in the field that its range will fill. */
        unsigned length_encoding = parse_byte(in);
        if (length_encoding != WIRE_RAW && length_encoding != WIRE_RLE)
            parse_fail(in);
        parse_stream(in, TCB_ENUM, length_encoding, &column->rows);
    }
    for (size_t row = 0; row < column->rows.count && !in->failed; row++) {
        if (variable)
            memcpy(&length, range_of(column, row), sizeof length);
        place_row(in, column, row, length);
    }
    allocate_elements(in, column);
    parse_stream(in, column->type.element, encoding, &column->elements);
}

static bool block_allows(tcb_type type, uint32_t version, unsigned encoding)
{
    if (type.element == TCB_UNKNOWN || (version < 106 && encoding > WIRE_FRONT_RLE))
        return false;
    if (!type.array)
        return parse_allows(type.element, encoding);
    return encoding == WIRE_RAW || (encoding == WIRE_ARRAY && type.element != TCB_UUID);
}

bool parse_block(parser *in, uint32_t version, unsigned encoding, parsed_column *column)
{
    tcb_type type = column->type;
    if (!block_allows(type, version, encoding))
        return false;
    const uint8_t *row_bits = type.nullable ? bitmap(in, version, column->rows.count) : NULL;
    size_t total = type.element_nullable ? parse_count(in) : 0;
    const uint8_t *element_bits = type.element_nullable ? bitmap(in, version, total) : NULL;

    if (!type.array)
        parse_stream(in, type.element, encoding, &column->rows);
    else if (encoding == WIRE_RAW)
        raw_arrays(in, column);
    else
        encoded_arrays(in, column);
    if (in->failed || parse_left(in) || (element_bits && total != column->elements.count))
        return false;

    parsed_items rows = column->rows;
    if (type.array)
        rows.width = 0; /* an absent row keeps its range */
    if (row_bits)
        mark_present(rows, row_bits, type.element == TCB_STRING && !type.array);
    if (element_bits)
        mark_present(column->elements, element_bits, type.element == TCB_STRING);
    return true;
}
