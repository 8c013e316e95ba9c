#include "scan/sample.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_COLUMNS = 8, NAME_SIZE = 8, TEXT_SIZE = 48 };

static void fill_fields(const sample_column *columns, size_t count, tcb_field *fields,
                        char (*names)[NAME_SIZE])
{
    require(count <= MOST_COLUMNS);
    for (size_t i = 0; i < count; i++) {
        (void)snprintf(names[i], NAME_SIZE, "c%d", (int)i + 1);
        fields[i] = (tcb_field){.name = names[i], .type = columns[i].type};
    }
}

test_file sample_write(const sample_column *columns, size_t count, tcb_writer_options options)
{
    tcb_field fields[MOST_COLUMNS];
    char names[MOST_COLUMNS][NAME_SIZE];
    fill_fields(columns, count, fields, names);
    tcb_writer *writer;
    assert_ok(tcb_writer_open(&options, &writer, &test_error));
    for (size_t i = 0; i < count; i++) {
        const sample_column *column = &columns[i];
        tcb_ctype as = tcb_element_ctype(column->type.element);
        assert_ok(tcb_writer_add_column(writer, &fields[i], &test_error));
        assert_ok(column->type.array
                      ? tcb_append_arrays(writer, i, as, column->offsets, column->rows,
                                          column->presence, column->values,
                                          column->element_presence, &test_error)
                      : tcb_append(writer, i, as, column->values, column->rows, column->presence,
                                   &test_error));
        if (column->indexed && !options.bare)
            assert_ok(tcb_writer_add_index(writer, &i, 1, &test_error));
    }
    return test_finish(writer);
}

tcb_table *sample_open(test_file file, const sample_column *columns, size_t count)
{
    tcb_field fields[MOST_COLUMNS];
    char names[MOST_COLUMNS][NAME_SIZE];
    fill_fields(columns, count, fields, names);
    tcb_schema *schema;
    tcb_table *table;
    assert_ok(tcb_schema_create(fields, count, NULL, &schema, &test_error));
    tcb_options options = {.mode = TCB_MODE_COPY, .schema = schema};
    assert_ok(tcb_open_memory(file.bytes, file.size, &options, &table, &test_error));
    tcb_schema_free(schema);
    return table;
}

tcb_table *sample_table(const sample_column *columns, size_t count, tcb_writer_options options)
{
    test_file file = sample_write(columns, count, options);
    tcb_table *table = sample_open(file, columns, count);
    free(file.bytes);
    return table;
}

uint8_t *sample_bitmap(test_random *random, size_t count)
{
    static const size_t per_thousand[] = {0, 2, 100, 500, 950, 998, 1000};
    static const size_t runs[] = {1, 1, 50, 9000};
    size_t density = per_thousand[test_random_below(random, TCB_COUNT_OF(per_thousand))];
    size_t run = runs[test_random_below(random, TCB_COUNT_OF(runs))];
    size_t size = tcb_bitmap_size(count);
    uint8_t *bits = calloc(TCB_MAX(size, 1), 1);
    require(bits);
    bool one = false;
    for (size_t i = 0; i < size * 8; i++) {
        if (i % run == 0 || i >= count)
            one = test_random_below(random, 1000) < (i < count ? density : 500);
        bits[i / 8] |= (uint8_t)(one << i % 8);
    }
    return bits;
}

/* Every value is made from a number, and the numbers give a column its shape. */
typedef struct number_source {
    test_random *random;
    uint64_t base, mask, step, last;
    size_t run;
    enum { SCATTERED, FEW, RISING, SEQUENCE } kind;
    size_t style; /* how a number becomes a real or a string */
} number_source;

static number_source any_source(test_random *random)
{
    static const uint64_t bases[] = {0,
                                     0,
                                     (uint64_t)-500,
                                     INT32_MAX - 300,
                                     (uint64_t)INT32_MIN,
                                     INT64_MAX - 300,
                                     (uint64_t)INT64_MIN};
    static const size_t runs[] = {1, 1, 1, 6, 100, 20000};
    number_source source = {.random = random};
    source.last = source.base = bases[test_random_below(random, TCB_COUNT_OF(bases))];
    size_t widest = test_random_below(random, 2) ? 14 : 64;
    source.mask = tcb_low_bits(1 + (unsigned)test_random_below(random, widest));
    source.step = test_random_below(random, 7) - 3;
    source.run = runs[test_random_below(random, TCB_COUNT_OF(runs))];
    source.kind = (unsigned)test_random_below(random, SEQUENCE + 1);
    source.style = test_random_below(random, 3);
    return source;
}

static uint64_t next_number(number_source *source)
{
    uint64_t noise = test_random_next(source->random);
    bool repeats = source->run > 1 && test_random_below(source->random, source->run);
    if (source->kind == SEQUENCE) {
        source->step += source->run > 1 && !repeats ? noise % 3 - 1 : 0;
        return source->last += source->step;
    }
    if (repeats)
        return source->last;
    if (source->kind == RISING)
        return source->last += noise % 4;
    if (source->kind == FEW)
        noise = noise % 13 * UINT64_C(0x9E3779B97F4A7C15);
    return source->last = source->base + (noise & source->mask);
}

static double real_from(uint64_t number, size_t style)
{
    static const double specials[] = {NAN, -NAN, INFINITY, -INFINITY, -0.0, 5e-324, 1e300};
    if (style == 0)
        return (int32_t)number;
    if (style == 2 && number % 32 < TCB_COUNT_OF(specials))
        return specials[number % 32];
    return (double)(int64_t)number / 10;
}

/* Some strings agree for longer than their bounds are. Bytes include 0 and 0xFF. */
static tcb_string string_from(uint64_t number, size_t style, bool is_bytes, char *room)
{
    size_t size = style == 2 ? 30 : 0;
    memset(room, 'p', size);
    for (int shift = style ? 12 : (int)(number % 5) * 4 - 4; shift >= 0; shift -= 4) {
        unsigned digit = number >> shift & 15;
        room[size++] = (char)(is_bytes ? digit * 17 : digit ? 'a' + digit : 0);
    }
    return (tcb_string){room, size};
}

static tcb_value value_from(tcb_type type, uint64_t number, size_t style, char *room)
{
    tcb_value value = {.uuid = {{0}}};
    switch (tcb_element_ctype(type.element)) {
    case TCB_AS_BOOL: value.boolean = number & 1; break;
    case TCB_AS_I32: value.i32 = (int32_t)number; break;
    case TCB_AS_I64: value.i64 = (int64_t)number; break;
    case TCB_AS_F32: value.f32 = (float)real_from(number, style); break;
    case TCB_AS_F64: value.f64 = real_from(number, style); break;
    case TCB_AS_STRING:
        value.string = string_from(number, style, type.logical == TCB_BYTES, room);
        break;
    case TCB_AS_UUID: memcpy(value.uuid.bytes + style * 4, &number, sizeof number); break;
    }
    if (type.logical == TCB_DATE)
        value.i64 = (int64_t)(number % 1000000) * TCB_TICKS_PER_DAY;
    return value;
}

static int32_t *any_offsets(test_random *random, tcb_type type, size_t rows)
{
    int32_t *offsets = calloc(rows + 1, sizeof *offsets);
    require(offsets);
    for (size_t row = 0; row < rows; row++) {
        size_t length = test_random_below(random, row % 4999 == 7 ? 20000 : 3);
        offsets[row + 1] = offsets[row] + (int32_t)(type.fixed_length ? type.fixed_length : length);
    }
    return offsets;
}

sample_column sample_random(test_random *random, tcb_type type, size_t rows)
{
    sample_column column = {.type = type, .rows = rows};
    column.indexed = !type.array && test_random_below(random, 2);
    column.presence = type.nullable ? sample_bitmap(random, rows) : NULL;
    column.offsets = type.array ? any_offsets(random, type, rows) : NULL;
    size_t items = sample_item_count(&column);
    column.element_presence = type.element_nullable ? sample_bitmap(random, items) : NULL;
    size_t size = tcb_ctype_size(tcb_element_ctype(type.element));
    /* The strings' bytes follow the values. */
    char *values = malloc(1 + items * (size + TEXT_SIZE));
    require(values);
    number_source source = any_source(random);
    for (size_t i = 0; i < items; i++) {
        char *room = values + items * size + i * TEXT_SIZE;
        tcb_value value = value_from(type, next_number(&source), source.style, room);
        memcpy(values + i * size, &value, size);
    }
    column.values = values;
    return column;
}

void sample_free(sample_column *column)
{
    free((void *)column->values);
    free((void *)column->presence);
    free((void *)column->offsets);
    free((void *)column->element_presence);
}

size_t sample_item_count(const sample_column *column)
{
    return column->offsets ? (size_t)column->offsets[column->rows] : column->rows;
}

tcb_key sample_item(const sample_column *column, size_t index)
{
    tcb_key key = {.as = tcb_element_ctype(column->type.element)};
    size_t size = tcb_ctype_size(key.as);
    memcpy(&key.value, (const uint8_t *)column->values + index * size, size);
    return key;
}
