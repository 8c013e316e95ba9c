/* The stored form: its bytes, keys that collide in it, and damage to it. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "keys/fixture.h"
#include "keys/walk.h"
#include "table/table.h"

static const tcb_key_part_type int_part = {TCB_AS_I32, 0}, string_part = {TCB_AS_STRING, 0};

static const tcb_block *first_index_block(const tcb_table *table)
{
    tcb_block *block;
    assert_ok(tcb_table_extension(table, TCB_TAG_FIRST_KEY_INDEX, &block, &test_error));
    return block;
}

static tcb_status copy_to_file(void *context, uint64_t at, const void *bytes, size_t size,
                               tcb_error *error)
{
    (void)error;
    const test_file *file = context;
    require(tcb_within(at, size, file->size));
    memcpy(file->bytes + at, bytes, size);
    return TCB_OK;
}

/* Writes a table's stored index again in this version, a band of slots at a time. */
static test_file rewrite_index(const tcb_table *table, uint32_t version)
{
    static uint8_t window[TCB_BAND_SIZE];
    tcb_key_walk walk;
    tcb_key_stream stream = tcb_key_walk_start(&walk, fixture_index(table), TCB_WALK_BY_INDEX);
    tcb_key_head head;
    assert_ok(tcb_key_head_of(&stream, version, &head, &test_error));
    test_file block = {.size = (size_t)tcb_key_sections_of(&head).end};
    block.bytes = malloc(block.size);
    require(block.bytes);
    tcb_key_output output = {window, sizeof window, copy_to_file, &block};
    assert_ok(tcb_key_index_write(&stream, &head, &output, &test_error));
    const tcb_block *stored = first_index_block(table);
    require(version == 1 ||
            (stored->size == block.size && !memcmp(stored->data, block.bytes, block.size)));
    return block;
}

/* In `hex`, "ab*3" stands for "ababab". */
static void assert_stored_bytes(uint32_t version, tcb_element element, const void *values,
                                size_t rows, const char *hex)
{
    tcb_table *table = fixture_table(element, values, rows, STORED);
    test_file block = rewrite_index(table, version);
    char wanted[512] = "", found[512] = "", *rest;
    for (size_t length = 0; *hex; hex++) {
        if (*hex == '*') {
            for (long left = 2 * (strtol(hex + 1, &rest, 10) - 1); left--; length++)
                wanted[length] = wanted[length - 2];
            hex = rest - 1;
        } else if (*hex != ' ') {
            wanted[length++] = *hex;
        }
    }
    require(block.size < sizeof found / 2);
    for (size_t i = 0; i < block.size; i++)
        require(snprintf(found + 2 * i, 3, "%02x", block.bytes[i]) == 2);
    ck_assert_str_eq(found, wanted);
    free(block.bytes);
    tcb_close(table);
}

/* Files in the field hold these bytes, so a change here needs a new version of the index. */
START_TEST(stored_bytes_are_pinned)
{
    assert_stored_bytes(2, TCB_INT, (int32_t[]){8, 5, 8, 6}, 4,
                        "02 01 02 01 04000000 03000000 01000000 04000000 00000000"
                        "0500000000000080 0000000000000000 01000000"
                        "02000000 04000000 00000000 00000080 00*4 "
                        "0500000000000080 ff*56 "
                        "02000000 02000000 00000000"
                        "01000000 03000000 00000000 02000000");
    assert_stored_bytes(1, TCB_INT, (int32_t[]){30, 20, 10}, 3,
                        "01 00 01 01 03000000 03000000 00000000 00000000 02000000"
                        "0a00000000000080 0a00000000000000 01000000");
    assert_stored_bytes(1, TCB_INT, (int32_t[]){8, 5, 8, 6}, 4,
                        "01 01 02 01 04000000 03000000 01000000 04000000 00000000"
                        "0500000000000080 0000000000000000 01000000"
                        "02000000 04000000 00000000 00000080"
                        "0500000000000080"
                        "02000000 02000000"
                        "01000000 03000000 00000000 02000000");
    assert_stored_bytes(1, TCB_INT, (int32_t[]){9, 19, 19, 29}, 4,
                        "01 02 00 01 04000000 03000000 01000000 01000000 00000000"
                        "0900000000000080 0000000000000000 01000000"
                        "00000000 00000000 00000000 00000000 00000000"
                        "00000000 0a000000 14000000 00000000 00000000 00000000 00000000 00000000"
                        "01000000 00000080 04000000 00000000 00000000 00000000 00000000 00000000"
                        "0900000000000080"
                        "01000000 02000000");
    /* XXH3 of no bytes is 2d06800538d394c2, and of "a" e6c632b61e964e1f. */
    assert_stored_bytes(1, TCB_STRING, (tcb_string[]){{"", 0}, {"a", 1}}, 2,
                        "01 03 00 01 02000000 02000000 00000000 01000000 00000000"
                        "0000000000000000 0000000000000000 01000000"
                        "00000000 00000000 00000000 00000000 00000000"
                        "c294d338 1f4e961e 00000000 00000000 00000000 00000000 00000000 00000000"
                        "01000000 02000000 00000000 00000000 00000000 00000000 00000000 00000000"
                        "0000000000000000");
}
END_TEST

static void assert_index_digest(const fixture_column *columns, size_t count, size_t rows,
                                uint64_t version_1, uint64_t version_2)
{
    tcb_table *table = fixture_open(fixture_write(columns, count, rows, STORED, TCB_LAYOUT_FAST));
    for (uint32_t version = 1; version <= 2; version++) {
        test_file block = rewrite_index(table, version);
        ck_assert_uint_eq(XXH3_64bits(block.bytes, block.size),
                          version == 1 ? version_1 : version_2);
        free(block.bytes);
    }
    tcb_close(table);
}

/* What a few rows leave open: samples, full buckets, absent rows, seeds and the other elements. */
START_TEST(larger_indexes_are_pinned)
{
    enum { ROWS = 1000 };
    int32_t ints[ROWS];
    int64_t bigints[ROWS];
    float floats[ROWS];
    bool bools[ROWS];
    tcb_uuid uuids[ROWS];
    tcb_string strings[ROWS];
    uint8_t presence[ROWS / 8];
    memset(presence, 0xF7, sizeof presence);
    for (int32_t row = 0; row < ROWS; row++) {
        ints[row] = row * row % 1201 * 1000 - 600000;
        bigints[row] = ints[row] * INT64_C(1000000007);
        floats[row] = row % 100 ? (float)ints[row] / 8 : NAN;
        bools[row] = row % 3;
        strings[row] = (tcb_string){&"the quick brown fox jumps"[row % 11], (size_t)row % 13};
        for (int32_t i = 0; i < 16; i++)
            uuids[row].bytes[i] = (uint8_t)(row * (i + 1) / 7);
    }
    const fixture_column columns[] = {{TCB_INT, ints, presence},   {TCB_BIGINT, bigints, NULL},
                                      {TCB_FLOAT, floats, NULL},   {TCB_UUID, uuids, NULL},
                                      {TCB_STRING, strings, NULL}, {TCB_BOOL, bools, presence}};
    assert_index_digest(&columns[0], 1, ROWS, UINT64_C(0x0C9FF9EDEA070218),
                        UINT64_C(0x8FDCE70224D22D18));
    assert_index_digest(&columns[1], 1, ROWS, UINT64_C(0xAF4B4F20022B6FBA),
                        UINT64_C(0xB1DE370C03323871));
    assert_index_digest(&columns[2], 1, ROWS, UINT64_C(0xFBE2D7EFB0AD29DB),
                        UINT64_C(0xA7449701272043B7));
    assert_index_digest(&columns[3], 1, ROWS, UINT64_C(0x7F5CC50F0C478BDF),
                        UINT64_C(0xA2B0B6C2BCA75691));
    assert_index_digest(&columns[4], 2, ROWS, UINT64_C(0x9A5CDF12BB965606),
                        UINT64_C(0x4378C56538EB5FAB));
}
END_TEST

/* The writer cannot make version 1, so its block takes the place of a stored one in memory. */
START_TEST(version_1_answers_as_version_2_does)
{
    enum { ROWS = 300 };
    const int64_t scales[] = {1, 1000, INT64_C(1) << 40};
    test_random random = test_random_start((uint64_t)_i);
    int64_t values[ROWS];
    tcb_key keys[ROWS];
    for (size_t row = 0; row < ROWS; row++) {
        values[row] = (int64_t)test_random_below(&random, ROWS) * scales[_i];
        keys[row] = tcb_key_int(((int64_t)row - 2) * scales[_i]);
    }
    tcb_table *table = fixture_table(TCB_BIGINT, values, ROWS, STORED);
    const tcb_index *index = fixture_index(table);
    test_file block = rewrite_index(table, 1);
    tcb_index old = *index;
    old.data = block.bytes;
    old.block = &old.unstored;
    assert_ok(tcb_key_head_read(&(tcb_input){.data = block.bytes, .size = tcb_key_head_size(1)},
                                block.size, &old.head, &test_error));
    old.at = tcb_key_sections_of(&old.head);
    ck_assert_int_eq(old.head.map, TCB_MAP_DIRECT + _i);

    tcb_status (*const lookups[])(const tcb_index *, const tcb_key *, size_t, tcb_matches *,
                                  tcb_error *) = {tcb_index_find, tcb_index_at_or_below,
                                                  tcb_index_at_or_above};
    for (size_t i = 0; i < ROWS * TCB_COUNT_OF(lookups); i++) {
        tcb_matches matches, wanted;
        uint32_t rows[ROWS];
        require(lookups[i / ROWS](index, &keys[i % ROWS], 1, &wanted, &test_error) >= 0);
        assert_ok(tcb_matches_read(&wanted, 0, wanted.count, rows, &test_error));
        require_matches(lookups[i / ROWS](&old, &keys[i % ROWS], 1, &matches, &test_error),
                        &matches, rows, wanted.count);
    }
    require_batches_agree(&old, keys, 1, ROWS);
    free(block.bytes);
    tcb_close(table);
}
END_TEST

START_TEST(the_bytes_do_not_depend_on_the_window)
{
    enum { ROWS = 300000 };
    static int32_t keys[ROWS];
    for (int32_t row = 0; row < ROWS; row++)
        keys[row] = (int32_t)(row * INT64_C(7919) % (ROWS - 999)) * (_i ? 1000 : 1);
    tcb_table *table = fixture_table(TCB_INT, keys, ROWS, STORED);
    const tcb_index *index = fixture_index(table);
    require(index->head.map == (_i ? TCB_MAP_NARROW : TCB_MAP_DIRECT));
    require(index->at.slots_end - index->at.slots > TCB_BAND_SIZE);
    free(rewrite_index(table, TCB_KEY_INDEX_VERSION).bytes);
    tcb_close(table);
}
END_TEST

START_TEST(the_head_ends_root_and_the_block_precedes_the_data)
{
    tcb_table *table = fixture_table(TCB_INT, (int32_t[]){8, 5, 8, 6}, 4, STORED);
    const tcb_slot *root = &table->slots[0];
    const uint8_t *head =
        table->source.data + root->offset + root->descriptor.size - TCB_CHECKSUM_SIZE - 44;
    ck_assert_uint_eq(head[-1], 2 * UINTMAX_C(44));
    ck_assert_mem_eq(head, first_index_block(table)->data, 44);
    ck_assert_int_eq(table->slots[2].descriptor.tag, 0x7FFF7000);
    ck_assert_int_eq(table->slots[3].descriptor.tag, 1);
    tcb_close(table);
}
END_TEST

START_TEST(stored_indexes_are_listed_and_used)
{
    tcb_writer *writer;
    assert_ok(tcb_writer_open(NULL, &writer, &test_error));
    for (size_t i = 0; i < 2; i++) {
        assert_ok(
            tcb_writer_add_column(writer, &(tcb_field){.type.element = TCB_INT}, &test_error));
        assert_ok(tcb_append(writer, i, TCB_AS_I32, (int32_t[]){4, 9, 1}, 3, NULL, &test_error));
    }
    assert_ok(tcb_writer_add_index(writer, (size_t[]){1, 0}, 2, &test_error));
    assert_ok(tcb_writer_add_index(writer, (size_t[]){1}, 1, &test_error));
    tcb_table *table = fixture_open(test_finish(writer));
    const tcb_column *columns[] = {tcb_column_at(table, 1), tcb_column_at(table, 0)};
    const tcb_index *listed, *asked;
    for (size_t i = 0; i < 2; i++) {
        assert_ok(tcb_index_on(columns, 2 - i, &asked, &test_error));
        assert_ok(tcb_stored_index(table, i, &listed, &test_error));
        require(listed == asked && tcb_index_describe(listed).stored);
    }
    assert_status(tcb_stored_index(table, 2, &listed, &test_error), TCB_END);
    require(!tcb_index_describe(fixture_index(table)).stored);
    tcb_close(table);
}
END_TEST

START_TEST(keys_that_crowd_one_bucket_are_found)
{
    enum { CROWD = 3 * TCB_BUCKET_SLOTS * TCB_BUCKET_PROBES };
    int32_t keys[CROWD + 1];
    for (int32_t key = 0, count = 0; count <= CROWD; key++)
        if (tcb_home_bucket(tcb_key_part_hash(&int_part, &key, 0), CROWD) == CROWD - 1)
            keys[count++] = key;
    int32_t left_out = keys[CROWD / 2];
    keys[CROWD / 2] = keys[CROWD];
    tcb_table *table = fixture_table(TCB_INT, keys, CROWD, _i);
    size_t row;
    for (size_t i = 0; i < CROWD; i++) {
        assert_ok(tcb_find_int(tcb_column_at(table, 0), keys[i], &row, &test_error));
        require(row == i);
    }
    assert_status(tcb_find_int(tcb_column_at(table, 0), left_out, &row, &test_error), TCB_ABSENT);
    tcb_close(table);
}
END_TEST

START_TEST(keys_with_one_label_are_told_apart)
{
    const tcb_string twins[] = {{"item152418", sizeof "item152418" - 1},
                                {"item382411", sizeof "item382411" - 1}};
    require((uint32_t)tcb_key_part_hash(&string_part, &twins[0], 0) ==
            (uint32_t)tcb_key_part_hash(&string_part, &twins[1], 0));
    for (size_t rows = 1; rows <= 2; rows++) {
        tcb_table *table = fixture_table(TCB_STRING, twins, rows, _i);
        for (size_t i = 0, row; i < 2; i++) {
            assert_status(
                tcb_find_string(tcb_column_at(table, 0), twins[i].data, &row, &test_error),
                i < rows ? TCB_OK : TCB_ABSENT);
            require(row == (i < rows ? i : TCB_NO_ROW));
        }
        tcb_close(table);
    }
}
END_TEST

START_TEST(keys_that_differ_past_the_hashed_bytes_are_told_apart)
{
    static const char text[1100];
    const tcb_string keys[] = {{text, 1026}, {text, 1023}, {text, 1025}, {text, 1024}};
    ck_assert_uint_eq(tcb_key_part_hash(&string_part, &keys[0], 0), XXH3_64bits(text, 1024));
    tcb_table *table = fixture_table(TCB_STRING, keys, TCB_COUNT_OF(keys), _i);
    const tcb_index *index = fixture_index(table);
    tcb_matches matches;
    for (uint32_t row = 0; row < TCB_COUNT_OF(keys); row++)
        assert_rows(tcb_index_find(index, KEY(string, keys[row]), 1, &matches, &test_error), row);
    const tcb_string longer = {text, sizeof text};
    assert_no_rows(tcb_index_find(index, KEY(string, longer), 1, &matches, &test_error));
    tcb_close(table);
}
END_TEST

enum { DAMAGED_ROWS = 20 };

static void require_rows_in_table(tcb_status status, const tcb_matches *matches)
{
    uint32_t rows[DAMAGED_ROWS];
    require(status >= 0 || status == TCB_ERR_CORRUPT);
    if (status != TCB_OK)
        return;
    require(matches->count <= DAMAGED_ROWS && matches->row < DAMAGED_ROWS);
    if (tcb_matches_read(matches, 0, matches->count, rows, NULL) == TCB_OK)
        for (size_t i = 0; i < matches->count; i++)
            require(rows[i] < DAMAGED_ROWS);
}

static void search_damaged_table(const tcb_table *table, const int64_t *keys)
{
    const tcb_column *column = tcb_column_at(table, 0);
    const tcb_index *index;
    tcb_matches matches;
    tcb_status status = tcb_index_on(&column, 1, &index, NULL);
    require(status == TCB_OK || status == TCB_ERR_CORRUPT);
    for (size_t i = 0; index && i < DAMAGED_ROWS; i++) {
        const tcb_key key = tcb_key_int(keys[i]);
        require_rows_in_table(tcb_index_find(index, &key, 1, &matches, NULL), &matches);
        require_rows_in_table(tcb_index_range(index, &key, 1, NULL, 0, &matches, NULL), &matches);
        require_rows_in_table(tcb_index_at_or_below(index, &key, 1, &matches, NULL), &matches);
    }
    for (int nearest = 0; index && nearest < 2; nearest++) {
        uint32_t rows[DAMAGED_ROWS];
        status = (nearest ? tcb_index_at_or_below_many : tcb_index_find_many)(
            index, &(tcb_key_column){TCB_AS_I64, keys}, 1, DAMAGED_ROWS, rows, NULL, NULL);
        require(status >= 0 || status == TCB_ERR_CORRUPT);
        for (size_t i = 0; status >= 0 && i < DAMAGED_ROWS; i++)
            require(rows[i] < DAMAGED_ROWS || rows[i] == TCB_NO_ROW32);
    }
}

/* Where a file keeps its one index. */
typedef struct index_extents {
    tcb_range head; /* in ROOT, with its length */
    tcb_range block;
} index_extents;

static index_extents find_index_extents(test_file file)
{
    tcb_table *table;
    assert_ok(tcb_open_memory(file.bytes, file.size, NULL, &table, &test_error));
    const tcb_block *block = first_index_block(table);
    index_extents extents = {{table->root.at, tcb_input_left(&table->root)},
                             {(size_t)block->origin, block->size}};
    tcb_close(table);
    return extents;
}

static test_file write_keys_for_map(int map, int64_t *keys)
{
    const int64_t scales[] = {1, 1, 1000, INT64_C(1) << 40};
    for (int64_t i = 0; i < DAMAGED_ROWS; i++)
        keys[i] = i * 7 % (map == TCB_MAP_ARITHMETIC ? DAMAGED_ROWS : 15) * scales[map];
    test_file file = fixture_write(&(fixture_column){TCB_BIGINT, keys, NULL}, 1, DAMAGED_ROWS,
                                   STORED, TCB_LAYOUT_FAST);
    ck_assert_int_eq(file.bytes[find_index_extents(file).block.first + 1], map);
    return file;
}

static void flip_bit(test_file file, tcb_range within, size_t bit)
{
    file.bytes[within.first + bit / 8] ^= (uint8_t)(1 << bit % 8);
}

/* Without checksums, only tcb_verify can notice all damage. */
START_TEST(a_damaged_block_is_noticed_and_stays_in_bounds)
{
    int64_t keys[DAMAGED_ROWS];
    test_file file = write_keys_for_map(_i, keys);
    tcb_range block = find_index_extents(file).block;
    for (size_t bit = 0, row; bit < 8 * block.count; bit++) {
        tcb_table *table;
        flip_bit(file, block, bit);
        assert_ok(tcb_open_memory(file.bytes, file.size, NULL, &table, &test_error));
        assert_status(tcb_find_int(tcb_column_at(table, 0), 0, &row, &test_error), TCB_ERR_CORRUPT);
        tcb_close(table);

        assert_ok(tcb_open_memory(file.bytes, file.size, &(tcb_options){.skip_checksums = true},
                                  &table, &test_error));
        search_damaged_table(table, keys);
        assert_status(tcb_verify(table, &test_error), TCB_ERR_CORRUPT);
        tcb_close(table);
        flip_bit(file, block, bit);
    }
    free(file.bytes);
}
END_TEST

/* Opening checks the head's checksum, so the damage comes after it, as it can in a mapped file. */
START_TEST(a_damaged_head_is_noticed_and_stays_in_bounds)
{
    int64_t keys[DAMAGED_ROWS];
    test_file file = write_keys_for_map(_i, keys);
    tcb_range head = find_index_extents(file).head;
    for (size_t bit = 0; bit < 8 * head.count; bit++) {
        tcb_table *table;
        assert_ok(tcb_open_memory(file.bytes, file.size, NULL, &table, &test_error));
        flip_bit(file, head, bit);
        search_damaged_table(table, keys);
        if (file.bytes[head.first + 1] > TCB_KEY_INDEX_VERSION)
            require(!tcb_index_describe(fixture_index(table)).stored);
        else
            assert_status(tcb_verify(table, &test_error), TCB_ERR_CORRUPT);
        tcb_close(table);
        flip_bit(file, head, bit);
    }
    free(file.bytes);
}
END_TEST

START_TEST(an_arithmetic_map_of_strings_is_refused)
{
    enum { ROWS = 4000 };
    static int32_t ids[ROWS];
    static tcb_string names[ROWS];
    tcb_writer *writer;
    assert_ok(tcb_writer_open(NULL, &writer, &test_error));
    assert_ok(tcb_writer_add_column(writer, &(tcb_field){.type.element = TCB_INT}, &test_error));
    assert_ok(tcb_writer_add_column(writer, &(tcb_field){.type.element = TCB_STRING}, &test_error));
    assert_ok(tcb_append(writer, 0, TCB_AS_I32, ids, ROWS, NULL, &test_error));
    assert_ok(tcb_append(writer, 1, TCB_AS_STRING, names, ROWS, NULL, &test_error));
    assert_ok(tcb_writer_add_index(writer, (size_t[]){0}, 1, &test_error));
    test_file file = test_finish(writer);
    uint8_t *head = file.bytes + find_index_extents(file).head.first + 1;
    tcb_table *table;
    assert_ok(tcb_open_memory(file.bytes, file.size, NULL, &table, &test_error));
    head[TCB_KEY_TAGS_AT] = 2;
    size_t row;
    assert_fails(tcb_find_string(tcb_column_at(table, 1), "a", &row, &test_error), TCB_ERR_CORRUPT,
                 "only for numbers");
    tcb_close(table);
    free(file.bytes);
}
END_TEST

TCase *stored_case(void)
{
    TCase *tests = tcase_create("stored");
    tcase_add_test(tests, stored_bytes_are_pinned);
    tcase_add_test(tests, larger_indexes_are_pinned);
    tcase_add_loop_test(tests, version_1_answers_as_version_2_does, 0, 3);
    tcase_add_loop_test(tests, the_bytes_do_not_depend_on_the_window, 0, 2);
    tcase_add_test(tests, the_head_ends_root_and_the_block_precedes_the_data);
    tcase_add_test(tests, stored_indexes_are_listed_and_used);
    tcase_add_loop_test(tests, keys_that_crowd_one_bucket_are_found, 0, INDEX_KINDS);
    tcase_add_loop_test(tests, keys_with_one_label_are_told_apart, 0, INDEX_KINDS);
    tcase_add_loop_test(tests, keys_that_differ_past_the_hashed_bytes_are_told_apart, 0,
                        INDEX_KINDS);
    tcase_add_loop_test(tests, a_damaged_block_is_noticed_and_stays_in_bounds, 0, TCB_MAP_WIDE + 1);
    tcase_add_loop_test(tests, a_damaged_head_is_noticed_and_stays_in_bounds, 0, TCB_MAP_WIDE + 1);
    tcase_add_test(tests, an_arithmetic_map_of_strings_is_refused);
    return tests;
}
