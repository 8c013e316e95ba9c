/* The header, the descriptors and the layout of the row structs. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "parser.h"

enum { SIGNATURE = 0x424354, NONCE_AND_MAC_SIZE = 28, FIRST_EXTENSION_TAG = 0x7FFF0000 };
enum { EXTENSION_ENCODING = 0xFF, SMALLEST_DESCRIPTOR = 7 };

typedef struct descriptor {
    int32_t tag;
    unsigned encoding;
    size_t size;
    tcb_type type;
    parsed_column *column; /* NULL for an extension */
} descriptor;

static uint32_t read_u32(parser *in)
{
    uint32_t value = 0;
    for (unsigned shift = 0; shift < 32; shift += 8)
        value |= parse_byte(in) << shift;
    return value;
}

static bool read_header(parser *in, uint32_t *version)
{
    *version = read_u32(in);
    if (*version != SIGNATURE)
        return (*version == 102 || *version == 103) && parse_byte(in) == 0;
    *version = read_u32(in);
    unsigned flags = parse_byte(in);
    unsigned cipher = parse_byte(in);
    parse_bytes(in, NONCE_AND_MAC_SIZE);
    return (*version == 106 || *version == 107) && !flags && !cipher && read_u32(in) == SIGNATURE;
}

static tcb_type read_type(unsigned wire, size_t count, uint32_t version)
{
    unsigned kind = wire >> 4 & 3;
    tcb_type type = {.element = (tcb_element)(wire & 7),
                     .nullable = wire & 0x40,
                     .array = kind != 0,
                     .element_nullable = wire & 0x80,
                     .fixed_length = kind == 1 ? (uint32_t)count : 0};
    bool shaped = version == 107 ? kind <= 1
                                 : (kind == 0 && count == 1) || (kind == 1 && count >= 1) ||
                                       (kind == 2 && count == 0);
    if (!shaped || wire & 8 || (type.nullable && version < 103) ||
        (type.element_nullable && (version < 106 || !type.array)))
        type.element = TCB_UNKNOWN;
    return type;
}

static void read_descriptor(parser *in, parsed_table *table, descriptor *out)
{
    out->tag = parse_counter(in);
    unsigned wire = parse_byte(in);
    out->encoding = parse_byte(in);
    out->type = read_type(wire, table->version == 107 ? 0 : parse_count(in), table->version);
    out->size = read_u32(in);
    bool raw = out->encoding == WIRE_RAW && out->type.element != TCB_UNKNOWN;
    if (out->tag < 1 || out->size > TCB_MAX_ROWS || (raw && out->size < table->row_count))
        parse_fail(in);
    if (out->tag < FIRST_EXTENSION_TAG || out->encoding != EXTENSION_ENCODING) {
        out->column = &table->columns[table->column_count++];
        *out->column = (parsed_column){.tag = out->tag, .type = out->type};
    }
}

static int compare_tags(const void *left, const void *right)
{
    int32_t a = *(const int32_t *)left;
    int32_t b = *(const int32_t *)right;
    return (a > b) - (a < b);
}

static bool descriptors_agree(parser *in, const descriptor *descriptors, size_t count)
{
    int32_t *tags = parse_allocate(in, count, sizeof *tags);
    if (!tags)
        return false;
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++) {
        tags[i] = descriptors[i].tag;
        total += descriptors[i].size;
    }
    qsort(tags, count, sizeof *tags, compare_tags);
    for (size_t i = 1; i < count; i++)
        if (tags[i] == tags[i - 1])
            return false;
    return total == parse_left(in);
}

/* Fields go widest first and flags last, as in a struct without holes. */
static bool allocate_rows(parser *in, parsed_table *table)
{
    parsed_column *end = table->columns + table->column_count;
    size_t stride = 0;
    size_t alignment = 1;
    for (parsed_column *column = table->columns; column < end; column++) {
        tcb_type type = column->type;
        if (type.element == TCB_UNKNOWN)
            continue;
        column->rows.width = type.array ? sizeof(tcb_range) : parse_width(type.element);
        stride += column->rows.width + type.nullable;
        if (alignment < column->rows.width)
            alignment = column->rows.width < 8 ? column->rows.width : 8;
    }
    stride = stride ? (stride + alignment - 1) / alignment * alignment : 1;
    uint8_t *field = parse_allocate(in, table->row_count ? table->row_count : 1, stride);
    if (!field)
        return false;
    for (size_t width = 16; width; width /= 2) {
        for (parsed_column *column = table->columns; column < end; column++) {
            if (column->rows.width != width)
                continue;
            column->rows = (parsed_items){table->row_count, width, stride, field, NULL, stride};
            field += width;
        }
    }
    for (parsed_column *column = table->columns; column < end; column++)
        if (column->rows.width && column->type.nullable)
            column->rows.present = field++;
    return true;
}

static bool read_table(parser *in, parsed_table *table)
{
    if (!read_header(in, &table->version))
        return false;
    table->row_count = parse_count(in);
    size_t count = parse_count(in);
    if (count > parse_left(in) / SMALLEST_DESCRIPTOR)
        return false;
    descriptor *descriptors = parse_allocate(in, count, sizeof *descriptors);
    table->columns = parse_allocate(in, count, sizeof *table->columns);
    if (!descriptors || !table->columns)
        return false;
    for (size_t i = 0; i < count; i++)
        read_descriptor(in, table, &descriptors[i]);
    table->has_extensions = table->column_count < count;
    if (!descriptors_agree(in, descriptors, count) || !allocate_rows(in, table))
        return false;

    for (const descriptor *next = descriptors; next < descriptors + count; next++) {
        parser block = {in->at, in->at + next->size, false, in->arena};
        in->at = block.end;
        if (next->column)
            next->column->valid = parse_block(&block, table->version, next->encoding, next->column);
    }
    return !in->arena->exhausted;
}

parse_status full_parse(const uint8_t *bytes, size_t size, size_t memory_limit, parsed_table *table)
{
    *table = (parsed_table){0};
    if (!size)
        return PARSE_REFUSED;
    table->arena = malloc(sizeof *table->arena);
    if (!table->arena)
        return PARSE_TOO_LARGE;
    /* Half the address space leaves room for rounding sizes up. */
    *table->arena =
        (parse_arena){.budget = memory_limit < SIZE_MAX / 2 ? memory_limit : SIZE_MAX / 2};
    parser in = {bytes, bytes + size, false, table->arena};
    if (read_table(&in, table))
        return PARSE_OK;
    parse_status status = table->arena->exhausted ? PARSE_TOO_LARGE : PARSE_REFUSED;
    parsed_table_free(table);
    return status;
}

parse_status full_parse_file(const char *path, size_t memory_limit, parsed_table *table)
{
    *table = (parsed_table){0};
    FILE *file = fopen(path, "rb");
    if (!file)
        return PARSE_REFUSED;
    parse_status status = PARSE_REFUSED;
    (void)setvbuf(file, NULL, _IONBF, 0); /* a buffer would only add a copy */
    long size = fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    uint8_t *bytes = size > 0 && fseek(file, 0, SEEK_SET) == 0 ? malloc((size_t)size) : NULL;
    if (bytes && fread(bytes, 1, (size_t)size, file) == (size_t)size)
        status = full_parse(bytes, (size_t)size, memory_limit, table);
    free(bytes);
    (void)fclose(file);
    return status;
}

void parsed_table_free(parsed_table *table)
{
    if (table->arena)
        parse_arena_free(table->arena);
    free(table->arena);
    *table = (parsed_table){0};
}
