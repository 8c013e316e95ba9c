/* Exact bytes: the exporter's, those of the extensions, and what happens when one changes. */
#include <stdio.h>
#include <stdlib.h>

#include "base/arith.h"
#include "base/hash.h"
#include "writer/model.h"

#define HEADER_106                                                                                 \
    "54434200 6a000000 00 00 000000000000000000000000 00000000000000000000000000000000 54434200"

static void expect_hex(tcb_bytes bytes, const char *hex)
{
    size_t at = 0;
    for (; *hex; hex += *hex == ' ' ? 1 : 2) {
        if (*hex == ' ')
            continue;
        unsigned long byte = strtoul((char[]){hex[0], hex[1], 0}, NULL, 16);
        ck_assert_msg(at < bytes.size && bytes.data[at] == byte, "byte %zu differs", at);
        at++;
    }
    ck_assert_uint_eq(at, bytes.size);
}

static void append_one_to_four(tcb_writer *writer)
{
    declare(writer, "id", (tcb_type){.element = TCB_INT});
    assert_ok(tcb_append(writer, 0, TCB_AS_I32, (int32_t[]){1, 2, 3, 4}, 4, NULL, &test_error));
}

START_TEST(the_exporters_version_106)
{
    const tcb_string a = {"a", 1}, b = {"b", 1}, c = {"c", 1}, empty = {NULL, 0};
    const tcb_string elements[] = {a, b, c, a, b, c, a, b, c, a, empty, c};
    tcb_writer *writer =
        open_writer((tcb_writer_options){.layout = TCB_LAYOUT_SMALL, .bare = true});
    append_one_to_four(writer);
    declare(writer, NULL,
            (tcb_type){TCB_STRING, .array = true, .element_nullable = true, .fixed_length = 3});
    assert_ok(tcb_append_arrays(writer, 1, TCB_AS_STRING, (int32_t[]){0, 3, 6, 9, 12}, 4, NULL,
                                elements, (uint8_t[]){0xAF, 0xFF}, &test_error));
    expect_hex(finish(writer), HEADER_106 "08 04  02 02 04 02 03000000  04 96 00 06 19000000"
                                          "02 06 02  18 00 af0f"
                                          "026102620263 0261000263 0002620263 0261000263");
    tcb_writer_close(writer);
}
END_TEST

START_TEST(the_exporters_version_103)
{
    tcb_writer *writer =
        open_writer((tcb_writer_options){.version = 103, .layout = TCB_LAYOUT_SMALL, .bare = true});
    declare(writer, NULL, (tcb_type){TCB_STRING, .nullable = true});
    declare(writer, NULL, (tcb_type){TCB_BOOL, .nullable = true});
    declare(writer, NULL, (tcb_type){TCB_INT, .nullable = true, .array = true});
    const tcb_cell present[] = {{.values = &(tcb_string){"first", 5}},
                                {.values = &(bool){true}},
                                {.values = (int32_t[]){10, 20}, .count = 2}};
    const tcb_cell absent[3] = {0};
    for (int row = 0; row < 3; row++)
        assert_ok(tcb_append_row(writer, row ? absent : present, 3, &test_error));
    expect_hex(finish(writer), "67000000 00 06 06"
                               "02 46 00 02 09000000  04 41 00 02 04000000  06 62 00 00 0c000000"
                               "01 0a6669727374 00 00  01 01 00 00  01 04 0a000000 14000000 00 00");
    tcb_writer_close(writer);
}
END_TEST

/* The example of docs/format.md. */
START_TEST(root_and_sums_are_pinned)
{
    tcb_writer *writer = open_writer((tcb_writer_options){.layout = TCB_LAYOUT_SMALL});
    append_one_to_four(writer);
    expect_hex(finish(writer), HEADER_106 "08 06  82c0f8ff0f 06 ff 02 1c000000"
                                          "84c0f8ff0f 06 ff 02 08000000  02 02 04 02 03000000"
                                          "02 0c aa166548c449c6fa 03"
                                          "00 00 000000 00 046964  c2ed5477829e4321"
                                          "89bffd9e3bdd72d9  02 06 02");
    tcb_writer_close(writer);
}
END_TEST

enum { PINNED_ROWS = 9000 };

/* Between them, the columns have every sort of directory, and two zones. */
static void append_pinned_row(tcb_writer *writer, int32_t row)
{
    char plain[16], sorted[32], joined[48];
    int32_t mixed = (int32_t)((uint32_t)row * 2654435761U >> 20);
    int32_t numbers[] = {mixed % 64 ? mixed % 50 : mixed * 999, row * 20 + mixed % 9, row / 90 % 7};
    int64_t ticks = TCB_UNIX_EPOCH_TICKS + mixed;
    tcb_uuid uuids[2] = {{{(uint8_t)row}}, {{1}}};
    tcb_string strings[] = {
        {plain, (size_t)snprintf(plain, sizeof plain, "%x", (unsigned)mixed)},
        {sorted, (size_t)snprintf(sorted, sizeof sorted, "longprefix%d", row % 500)},
        {joined, (size_t)snprintf(joined, sizeof joined, "%d_something_%d_anything_else", row % 23,
                                  row % 29)}};
    const tcb_cell cells[] = {{.values = row / 20 % 2 ? &numbers[0] : NULL},
                              {.values = &numbers[1]},
                              {.values = &numbers[2]},
                              {.values = &ticks},
                              {.values = &strings[0]},
                              {.values = &strings[1]},
                              {.values = &strings[2]},
                              {.values = numbers, .count = (size_t)mixed % 3},
                              {.values = uuids, .count = (size_t)mixed % 2}};
    assert_ok(tcb_append_row(writer, cells, TCB_COUNT_OF(cells), &test_error));
}

/* A change here means that stored files would be misread: raise the extension version. */
START_TEST(directories_bounds_and_indexes_are_pinned)
{
    static const struct {
        tcb_layout layout;
        size_t size;
        uint64_t hash;
    } pins[] = {{TCB_LAYOUT_FAST, 514875, 0x794fea22e1f537b5},
                {TCB_LAYOUT_SMALL, 389683, 0x2e8b40dc38664d3f},
                {TCB_LAYOUT_RAW, 977180, 0xb1123f2f1eb9e17e}};
    static const tcb_field fields[] = {{"skewed", 0, {TCB_INT, .nullable = true}},
                                       {"rising", 0, {.element = TCB_INT}},
                                       {"runs", 0, {.element = TCB_ENUM}},
                                       {"time", 0, {TCB_BIGINT, .logical = TCB_DATETIME_UTC}},
                                       {"plain", 0, {.element = TCB_STRING}},
                                       {"sorted", 0, {.element = TCB_STRING}},
                                       {"joined", 0, {.element = TCB_STRING}},
                                       {"numbers", 0, {TCB_INT, .array = true}},
                                       {NULL, 0, {TCB_UUID, .array = true}}};
    tcb_writer *writer = open_writer((tcb_writer_options){.layout = pins[_i].layout});
    for (size_t i = 0; i < TCB_COUNT_OF(fields); i++)
        assert_ok(tcb_writer_add_column(writer, &fields[i], &test_error));
    for (int32_t row = 0; row < PINNED_ROWS; row++)
        append_pinned_row(writer, row);
    assert_ok(tcb_writer_add_index(writer, (size_t[]){1}, 1, &test_error));
    assert_ok(tcb_writer_add_index(writer, (size_t[]){5, 0}, 2, &test_error));
    tcb_bytes bytes = finish(writer);
    uint64_t hash = tcb_hash(bytes.data, bytes.size, 0);
    ck_assert_msg(bytes.size == pins[_i].size && hash == pins[_i].hash,
                  "%zu bytes with the hash 0x%llx", bytes.size, (unsigned long long)hash);
    tcb_writer_close(writer);
}
END_TEST

/* Gives whether the damage was noticed. A wrong value, name or type fails the test. */
static bool is_noticed(const model_table *model, const uint8_t *bytes, size_t size)
{
    tcb_table *table;
    if (tcb_open_memory(bytes, size, NULL, &table, NULL) < 0)
        return true;
    require(tcb_table_describe(table).checksummed);
    bool noticed = model_compare_cells(model, table) < 0 || tcb_verify(table, NULL) < 0;
    tcb_close(table);
    return noticed;
}

START_TEST(no_flipped_bit_gives_a_wrong_value)
{
    static const uint32_t versions[] = {106, 103, 107, 106};
    enum { MAC_AT = 22, MAC_END = 38 }; /* which a reader without the key ignores */
    test_random random = test_random_start(500 + (uint64_t)_i);
    tcb_writer_options options = {.version = versions[_i]};
    model_table model = {.rows = _i == 3 ? 140 : 10};
    if (_i == 3)
        model_add_column(&model, &random, (tcb_type){TCB_STRING, .nullable = true});
    while (_i < 3 && model.count < 5)
        model_add_column(&model, &random, model_random_type(&random, 103));
    tcb_writer *writer;
    tcb_bytes bytes = model_bytes(&model, &options, &random, &writer);
    uint8_t *copy = malloc(bytes.size);
    require(copy);
    memcpy(copy, bytes.data, bytes.size);
    require(!is_noticed(&model, copy, bytes.size));
    for (size_t bit = 0; bit < TCB_MIN(bytes.size, 1500) * 8; bit++) {
        size_t at = bit / 8;
        copy[at] ^= (uint8_t)(1U << bit % 8);
        bool in_mac = options.version != 103 && at >= MAC_AT && at < MAC_END;
        if (!is_noticed(&model, copy, bytes.size) && !in_mac)
            ck_abort_msg("bit %zu of byte %zu went unnoticed", bit % 8, at);
        copy[at] = bytes.data[at];
    }
    free(copy);
    tcb_writer_close(writer);
    model_free(&model);
}
END_TEST

TCase *bytes_case(void)
{
    TCase *tests = tcase_create("bytes");
    tcase_add_test(tests, the_exporters_version_106);
    tcase_add_test(tests, the_exporters_version_103);
    tcase_add_test(tests, root_and_sums_are_pinned);
    tcase_add_loop_test(tests, directories_bounds_and_indexes_are_pinned, 0, 3);
    tcase_add_loop_test(tests, no_flipped_bit_gives_a_wrong_value, 0, 4);
    return tests;
}
