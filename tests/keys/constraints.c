/* Constraints: keeping them in a file, and finding every breach. */
#include <stdio.h>
#include <stdlib.h>

#include "kernels/kernels.h"
#include "keys/fixture.h"
#include "support/scratch.h"
#include "table/table.h"

enum { ROWS = 700, MOST_BREACHES = 4 * ROWS, TARGETS = 50 };

static struct {
    tcb_breach items[MOST_BREACHES];
    size_t count;
    char reason[sizeof test_error.message];
} seen;

static void note_breach(void *context, const tcb_breach *breach)
{
    require(context == &seen && seen.count < MOST_BREACHES);
    seen.items[seen.count++] = *breach;
    (void)snprintf(seen.reason, sizeof seen.reason, "%s", breach->reason ? breach->reason : "");
}

/* A writer with these columns and constraints, whose unique keys it does not check. */
static tcb_writer *writer_with(const char *text, const tcb_writer_options *options)
{
    tcb_schema *schema;
    tcb_writer *writer;
    size_t count;
    assert_ok(tcb_schema_parse(text, strlen(text), NULL, &schema, &test_error));
    assert_ok(tcb_writer_open(options, &writer, &test_error));
    for (size_t i = 0; i < tcb_schema_count(schema); i++)
        assert_ok(tcb_writer_add_column(writer, &tcb_schema_fields(schema)[i], &test_error));
    const tcb_constraint *constraints = tcb_schema_constraints(schema, &count);
    for (size_t i = 0; i < count; i++) {
        tcb_constraint constraint = constraints[i];
        constraint.deferred = true;
        assert_ok(tcb_writer_add_constraint(writer, &constraint, &test_error));
    }
    tcb_schema_free(schema);
    return writer;
}

static tcb_writer *writer_of(const char *text)
{
    return writer_with(text, NULL);
}

static void finish_file(tcb_writer *writer, const char *path)
{
    assert_ok(tcb_writer_finish(writer, path, &test_error));
    tcb_writer_close(writer);
}

/* Checks the table `from`, beside a table `to` whose ids are those below TARGETS. */
static tcb_status check_beside_targets(tcb_writer *from, bool with_catalog)
{
    int64_t ids[TARGETS];
    for (int64_t i = 0; i < TARGETS; i++)
        ids[i] = i * 7 % TARGETS;
    tcb_writer *to = writer_of("id bigint");
    assert_ok(tcb_append(to, 0, TCB_AS_I64, ids, TARGETS, NULL, &test_error));
    finish_file(to, "to.tcb");
    finish_file(from, "from.tcb");
    tcb_catalog *catalog;
    const tcb_table *table;
    assert_ok(tcb_catalog_open(".", NULL, &catalog, &test_error));
    assert_ok(tcb_catalog_table(catalog, "from", &table, &test_error));
    seen.count = 0;
    tcb_status status = tcb_check_constraints(with_catalog ? catalog : NULL, table, note_breach,
                                              &seen, &test_error);
    tcb_catalog_close(catalog);
    return status;
}

static void require_breach(size_t *next, size_t row, size_t element, size_t first_row)
{
    require(*next < seen.count);
    const tcb_breach *breach = &seen.items[(*next)++];
    require(breach->row == row && breach->element == element && breach->first_row == first_row);
}

START_TEST(every_breach_is_reported_in_row_order)
{
    test_random random = test_random_start((uint64_t)_i);
    int32_t a[ROWS], b[ROWS], elements[3 * ROWS], offsets[ROWS + 1] = {0};
    uint8_t present[ROWS / 8 + 1];
    for (size_t i = 0; i < sizeof present; i++)
        present[i] = (uint8_t) ~(1U << test_random_below(&random, 8));
    for (size_t row = 0; row < ROWS; row++) {
        a[row] = (int32_t)test_random_below(&random, TARGETS + 3);
        b[row] = (int32_t)test_random_below(&random, 40);
        offsets[row + 1] = offsets[row] + (int32_t)test_random_below(&random, 4);
        for (int32_t i = offsets[row]; i < offsets[row + 1]; i++)
            elements[i] = (int32_t)test_random_below(&random, TARGETS + 3);
    }
    tcb_writer *writer = writer_of(
        "a int?\nb int\nlist int[]\n@unique a,b\n@ref a to.id\n@ref list to.id\n@index b");
    assert_ok(tcb_append(writer, 0, TCB_AS_I32, a, ROWS, present, &test_error));
    assert_ok(tcb_append(writer, 1, TCB_AS_I32, b, ROWS, NULL, &test_error));
    assert_ok(
        tcb_append_arrays(writer, 2, TCB_AS_I32, offsets, ROWS, NULL, elements, NULL, &test_error));
    bool with_catalog = _i;
    assert_fails(check_beside_targets(writer, with_catalog), TCB_ERR_DUPLICATE, "the same key");

    size_t next = 0;
    for (size_t row = 0; row < ROWS; row++) {
        size_t first = 0;
        while (first < row &&
               !(tcb_bit(present, first) && a[first] == a[row] && b[first] == b[row]))
            first++;
        if (tcb_bit(present, row) && first < row)
            require_breach(&next, row, row, first);
    }
    for (size_t row = 0; with_catalog && row < ROWS; row++)
        if (tcb_bit(present, row) && a[row] >= TARGETS)
            require_breach(&next, row, row, TCB_NO_ROW);
    for (size_t row = 0; with_catalog && row < ROWS; row++)
        for (int32_t i = offsets[row]; i < offsets[row + 1]; i++)
            if (elements[i] >= TARGETS)
                require_breach(&next, row, (size_t)i, TCB_NO_ROW);
    ck_assert_uint_eq(next, seen.count);
}
END_TEST

/* Each number stands for a key of two columns, which a multiple of 50 lacks. */
static void append_keys(const char *schema, const int32_t *keys, size_t count)
{
    tcb_writer *writer = writer_with(schema, &(tcb_writer_options){.append = true});
    for (size_t i = 0; i < count; i++) {
        char room[32];
        tcb_string text = {room, (size_t)sprintf(room, "common start %d", (int)keys[i] / 3)};
        int64_t n = keys[i] % 3 - 1;
        tcb_cell cells[] = {{.values = &text}, {.values = keys[i] % 50 ? &n : NULL}};
        assert_ok(tcb_append_row(writer, cells, 2, &test_error));
    }
    finish_file(writer, "t");
}

START_TEST(a_key_that_an_earlier_part_has_is_a_breach)
{
    /* The key is declared from the third part on, so what the first two share is no breach. */
    static const size_t starts[] = {0, 150, 151, 420, 500, ROWS};
    enum { PARTS = TCB_COUNT_OF(starts) - 1, KEYS = 900, FIRST_KEYED = 2 };
    test_random random = test_random_start((uint64_t)_i);
    int32_t keys[ROWS];
    for (size_t part = 0; part < PARTS; part++) {
        size_t first = test_random_below(&random, KEYS);
        for (size_t row = starts[part]; row < starts[part + 1]; row++)
            keys[row] = (int32_t)((first + row * 7) % KEYS);
        append_keys(part < FIRST_KEYED ? "s string\nn uint64?" : "s string\nn uint64?\n@unique s,n",
                    keys + starts[part], starts[part + 1] - starts[part]);
    }
    tcb_dataset *dataset;
    assert_ok(tcb_dataset_open("t", NULL, &dataset, &test_error));
    seen.count = 0;
    assert_fails(tcb_dataset_check_constraints(NULL, dataset, note_breach, &seen, &test_error),
                 TCB_ERR_DUPLICATE, "of part");
    tcb_dataset_close(dataset);

    size_t reported[ROWS] = {0}; /* 1 + the first row */
    for (const tcb_breach *breach = seen.items; breach < seen.items + seen.count; breach++)
        reported[starts[breach->part] + breach->row] +=
            1 + starts[breach->first_part] + breach->first_row;
    for (size_t row = 0; row < ROWS; row++) {
        size_t first = 0;
        while (keys[first] != keys[row])
            first++;
        bool is_breach = first < row && row >= starts[FIRST_KEYED] && keys[row] % 50;
        require(reported[row] == (is_breach ? 1 + first : 0));
    }
}
END_TEST

static const struct {
    const char *schema;
    const char *reason;
} targets[] = {{"a int\n@ref a to.id\n@ref a from.a\n@unique a", NULL},
               {"a int\n@ref a nowhere.id", "nowhere"},
               {"a int\n@ref a to.key", "has no column \"key\""},
               {"a float\n@ref a to.id", "float cannot refer to bigint"}};

START_TEST(a_wrong_target_is_one_breach)
{
    tcb_writer *writer = writer_of(targets[_i].schema);
    tcb_ctype as = strstr(targets[_i].schema, "float") ? TCB_AS_F32 : TCB_AS_I32;
    assert_ok(tcb_append(writer, 0, as, (int32_t[]){3, 4}, 2, NULL, &test_error));
    const char *reason = targets[_i].reason;
    assert_status(check_beside_targets(writer, true), reason ? TCB_ERR_NOT_FOUND : TCB_OK);
    ck_assert_uint_eq(seen.count, reason != NULL);
    require(!reason || (seen.items[0].row == TCB_NO_ROW && strstr(seen.reason, reason)));
}
END_TEST

START_TEST(the_stored_form_is_pinned_and_joins_the_schema)
{
    static const char text[] = "id int\n@index id\ndrop@3 int\n@ref drop items.id";
    static const uint8_t bytes[] = "\2\1\3\0\0\0\12items\4id";
    test_file file = test_finish(writer_of("id int\ndrop@3 int\n@ref drop items.id"));
    tcb_schema *schema;
    tcb_table *table;
    assert_ok(tcb_schema_parse(text, sizeof text - 1, NULL, &schema, &test_error));
    assert_ok(tcb_open_memory(file.bytes, file.size, &(tcb_options){.schema = schema}, &table,
                              &test_error));
    tcb_schema_free(schema);
    const tcb_constraint *constraints;
    size_t count;
    assert_ok(tcb_table_constraints(table, &constraints, &count, &test_error));
    require(count == 2 && constraints[0].kind == TCB_CONSTRAINT_INDEX);
    ck_assert_str_eq(constraints[1].table, "items");
    tcb_block *block;
    assert_ok(tcb_table_extension(table, TCB_TAG_CONSTRAINTS, &block, &test_error));
    require(block->size == sizeof bytes - 1 && !memcmp(block->data, bytes, block->size));
    size_t at = (size_t)block->origin;
    tcb_close(table);

    for (size_t bit = 0; bit < 8 * (sizeof bytes - 1); bit++) {
        file.bytes[at + bit / 8] ^= (uint8_t)(1 << bit % 8);
        for (int skips = 0; skips < 2; skips++) {
            assert_ok(tcb_open_memory(file.bytes, file.size,
                                      &(tcb_options){.skip_checksums = skips}, &table,
                                      &test_error));
            tcb_status status = tcb_check_constraints(NULL, table, NULL, NULL, NULL);
            require(status == TCB_ERR_CORRUPT || (skips && status == TCB_OK));
            tcb_close(table);
        }
        file.bytes[at + bit / 8] ^= (uint8_t)(1 << bit % 8);
    }

    /* Under the right checksum, a tag that no column has is still found by verifying. */
    uint64_t sum = tcb_kernels()->checksum(file.bytes + at, sizeof bytes - 1);
    uint8_t *stored_sum = file.bytes;
    while (tcb_load_u64(stored_sum) != sum)
        stored_sum++;
    file.bytes[at + 2] = 9;
    tcb_store_u64(stored_sum, tcb_kernels()->checksum(file.bytes + at, sizeof bytes - 1));
    assert_ok(tcb_open_memory(file.bytes, file.size, NULL, &table, &test_error));
    require(tcb_verify(table, &test_error) == TCB_ERR_CORRUPT);
    require(strstr(test_error.message, "a constraint does not suit"));
    tcb_close(table);
    free(file.bytes);
}
END_TEST

TCase *constraints_case(void)
{
    TCase *tests = test_case_with_scratch("constraints");
    tcase_add_loop_test(tests, every_breach_is_reported_in_row_order, 0, 3);
    tcase_add_loop_test(tests, a_key_that_an_earlier_part_has_is_a_breach, 0, 4);
    tcase_add_loop_test(tests, a_wrong_target_is_one_breach, 0, TCB_COUNT_OF(targets));
    tcase_add_test(tests, the_stored_form_is_pinned_and_joins_the_schema);
    return tests;
}
