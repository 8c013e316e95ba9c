/* Making random tables whose columns favour each encoding in turn. */
#include <stdio.h>
#include <stdlib.h>

#include "writer/model.h"

enum { TEXT_ROOM = 48 };

/* Makes numbers that repeat, step or jump, within a range of `bits` bits. */
typedef struct pattern {
    test_random *random;
    uint64_t base, current, step;
    unsigned bits;
    size_t change_one_in;
    size_t palette; /* the most distinct values, or 0 */
} pattern;

static pattern random_pattern(test_random *random)
{
    static const size_t run_lengths[] = {1, 1, 1, 3, 60, 700, 1 << 30};
    static const uint64_t bases[] = {0, 0, 60, 8190, (uint64_t)-70, INT32_MAX, INT64_MAX};
    pattern made = {.random = random};
    made.base = bases[test_random_below(random, sizeof bases / sizeof *bases)];
    made.bits = 1 + (unsigned)test_random_below(random, test_random_below(random, 2) ? 12 : 64);
    made.change_one_in = run_lengths[test_random_below(random, 7)];
    made.step = test_random_below(random, 4) ? 0 : test_random_below(random, 200);
    made.palette = test_random_below(random, 3) ? 0 : 1 + test_random_below(random, 100);
    return made;
}

static uint64_t next_number(pattern *source)
{
    source->current += source->step;
    if (!test_random_below(source->random, source->change_one_in)) {
        uint64_t draw = test_random_next(source->random);
        if (source->palette)
            draw = draw % source->palette * UINT64_C(0x9E3779B97F4A7C15);
        source->current = draw >> (64 - source->bits);
    }
    return source->base + source->current;
}

static tcb_string make_string(uint64_t number, char *room)
{
    static const char *const words[] = {"",   "a",     "item_", "ui/icon.",  "é",
                                        "è:", "b|c d", "x-1\\", "\U0001F600"};
    int size = snprintf(room, TEXT_ROOM, "%s%s%.0u", words[number % 9], words[number / 9 % 9],
                        (unsigned)(number / 81 % 100000));
    return (tcb_string){room, (size_t)size + (number % 31 == 7)}; /* at times with the NUL */
}

static tcb_value make_value(tcb_element element, uint64_t number, bool whole, char *room)
{
    tcb_value value = {.uuid = {{0}}};
    if (element == TCB_STRING)
        value.string = make_string(number, room);
    else if (element == TCB_BOOL)
        value.boolean = number & 1;
    else if (element == TCB_FLOAT && whole)
        value.f32 = (float)(int32_t)number;
    else if (element == TCB_DOUBLE && whole)
        value.f64 = (int32_t)number;
    else
        value.i64 = (int64_t)number;
    if (element == TCB_UUID)
        value.uuid.bytes[15] = (uint8_t)number;
    return value;
}

static void *zeroed(size_t size)
{
    void *memory = calloc(size + 1, 1);
    require(memory);
    return memory;
}

static uint8_t *random_bits(test_random *random, size_t count, bool nullable)
{
    uint8_t *bits = zeroed(count / 8);
    pattern source = random_pattern(random);
    uint64_t absent_one_in = 2 + test_random_below(random, 20);
    for (size_t i = 0; i < count; i++)
        if (!nullable || next_number(&source) % absent_one_in)
            bits[i / 8] |= (uint8_t)(1U << i % 8);
    return bits;
}

static int32_t *random_offsets(test_random *random, size_t rows, uint32_t fixed_length)
{
    int32_t *offsets = zeroed((rows + 1) * sizeof *offsets);
    pattern source = random_pattern(random);
    uint64_t lengths = rows < 200 && test_random_below(random, 2) ? 100 : 4;
    for (size_t i = 0; i < rows; i++)
        offsets[i + 1] =
            offsets[i] + (int32_t)(fixed_length ? fixed_length : next_number(&source) % lengths);
    return offsets;
}

tcb_type model_random_type(test_random *random, uint32_t version)
{
    tcb_type type = {.element = (tcb_element)test_random_below(random, TCB_UNKNOWN)};
    type.nullable = test_random_below(random, 2);
    type.array = !test_random_below(random, 3);
    if (type.element == TCB_BIGINT)
        type.logical = (tcb_logical)test_random_below(random, TCB_TIMESPAN + 1);
    if (type.array) {
        type.element_nullable = version != 103 && test_random_below(random, 2);
        type.fixed_length = test_random_below(random, 2) ? 0 : 3;
    }
    return type;
}

void model_add_column(model_table *table, test_random *random, tcb_type type)
{
    model_column *column = &table->columns[table->count++];
    (void)snprintf(column->name, sizeof column->name, "näme%u", (unsigned)table->count);
    column->field = (tcb_field){column->name, 200 - 7 * (int32_t)table->count, type};
    size_t count = column->rows = table->rows;
    column->presence = random_bits(random, count, type.nullable);
    if (type.array) {
        column->offsets = random_offsets(random, count, type.fixed_length);
        count = (size_t)column->offsets[count];
        column->element_presence = random_bits(random, count, type.element_nullable);
    }
    size_t size = tcb_ctype_size(tcb_element_ctype(type.element));
    column->values = zeroed(count * size);
    column->text = zeroed(count * TEXT_ROOM);
    pattern source = random_pattern(random);
    bool whole = test_random_below(random, 2);
    for (size_t i = 0; i < count; i++) {
        tcb_value value =
            make_value(type.element, next_number(&source), whole, column->text + i * TEXT_ROOM);
        memcpy(column->values + i * size, &value, size);
    }
}

void model_free(model_table *table)
{
    for (model_column *column = table->columns; column < table->columns + table->count; column++) {
        free(column->presence);
        free(column->offsets);
        free(column->element_presence);
        free(column->values);
        free(column->text);
    }
}
