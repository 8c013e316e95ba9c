/* Writes the fuzzers' first tables into the folders bare, extended and mixed. It is a Check program
 * because the generator is written for one. */
#include <stdio.h>

#include "base/arith.h"
#include "codec/directory.h"
#include "faults/samples.h"
#include "format/parts.h"
#include "support/scratch.h"
#include "writer/assemble.h"
#include "writer/model.h"

enum { LARGEST_SEED = 4096, MIXED_TABLES = 10 };

static const char *folder;

static void save_seed(tcb_bytes bytes)
{
    static unsigned serial;
    char path[32];
    (void)snprintf(path, sizeof path, "%s/%u.tcb", folder, serial++);
    if (bytes.size <= LARGEST_SEED)
        test_put_file(path, bytes.data, bytes.size);
}

static void save_mixed_table(test_random *random, bool bare, size_t columns)
{
    model_table model = {.rows = 1 + test_random_below(random, 6)};
    while (model.count < columns)
        model_add_column(&model, random, model_random_type(random, 106));
    tcb_writer *writer;
    save_seed(model_bytes(&model, &(tcb_writer_options){.bare = bare}, random, &writer));
    tcb_writer_close(writer);
    model_free(&model);
}

/* Runs keep it small, though it has the bounds of three zones. */
static void save_zoned_table(tcb_element element)
{
    enum { RUN = 1000, RUNS = 2 * TCB_ZONE_ROWS / RUN + 1 };
    tcb_writer *writer = open_writer((tcb_writer_options){.layout = TCB_LAYOUT_SMALL});
    declare(writer, "zoned", (tcb_type){.element = element, .nullable = true});
    for (int row = 0; row < RUNS * RUN; row++) {
        int run = row / RUN;
        tcb_value value = element == TCB_INT      ? (tcb_value){.i32 = run}
                          : element == TCB_DOUBLE ? (tcb_value){.f64 = run - 0.5}
                                                  : (tcb_value){.string = {"abc", (size_t)run % 4}};
        assert_ok(
            tcb_append_row(writer, &(tcb_cell){.values = run % 5 ? &value : NULL}, 1, &test_error));
    }
    tcb_bytes bytes = finish(writer);
    require(bytes.size <= LARGEST_SEED);
    save_seed(bytes);
    tcb_writer_close(writer);
}

static void save_part_list(void)
{
    const tcb_bounds bounds[] = {TCB_ANY_BOUNDS, TCB_NO_BOUNDS};
    const tcb_listed_part parts[] = {{"a.part", 300, 1, bounds}, {"b.part", 0, 2, bounds}};
    tcb_heap heap;
    tcb_heap_init(&heap, NULL, TCB_NO_LIMIT);
    tcb_buffer bytes = {.heap = &heap};
    assert_ok(tcb_part_list_write(&bytes, &(tcb_part_list){parts, 2, 2}, &test_error));
    tcb_output_block block = tcb_extension_block(TCB_TAG_PARTS, bytes.data, bytes.size, 0);
    tcb_assembly assembly = {&(tcb_writer_options){0}, 0, &block, 1};
    assert_ok(tcb_assemble_file(&assembly, "extended/list", &heap, &test_error));
    tcb_buffer_release(&bytes);
}

/* Of the mixed tables so far, the first of which is bare and gets a schema. */
static void save_pack(void)
{
    tcb_catalog *catalog;
    const tcb_table *table;
    assert_ok(tcb_catalog_open(folder, NULL, &catalog, &test_error));
    assert_ok(tcb_catalog_table_at(catalog, 0, &table, &test_error));
    const tcb_column *column = tcb_column_at(table, 0);
    const tcb_field field = {"a name", tcb_column_tag(column), tcb_column_type(column)};
    tcb_schema *schema;
    assert_ok(tcb_schema_create(&field, 1, NULL, &schema, &test_error));
    tcb_catalog_close(catalog);
    assert_ok(tcb_catalog_open(folder, NULL, &catalog, &test_error));
    assert_ok(tcb_catalog_set_schema(catalog, tcb_catalog_name(catalog, 0), schema, &test_error));
    assert_ok(tcb_pack_catalog(catalog, "extended/pack", NULL, &test_error));
    tcb_catalog_close(catalog);
    tcb_schema_free(schema);
}

/* Runs that are long enough for both levels of a run directory, of numbers and of codes. With fewer
 * words the codes would be stored flat. */
static void save_long_runs(void)
{
    enum { RUN = 1030, RUNS = TCB_FEW_ENTRIES + 1 };
    tcb_writer *writer = open_writer((tcb_writer_options){0});
    declare(writer, "number", (tcb_type){.element = TCB_INT});
    declare(writer, "word", (tcb_type){.element = TCB_STRING});
    for (int32_t row = 0; row < RUNS * RUN; row++) {
        char text[16];
        int32_t run = row / RUN;
        tcb_string word = {text,
                           run ? (size_t)snprintf(text, sizeof text, "\xC3\xA9%d", (int)run) : 0};
        tcb_cell cells[] = {{.values = &(int32_t){run / 30 * 1000}}, {.values = &word}};
        assert_ok(tcb_append_row(writer, cells, 2, &test_error));
    }
    tcb_bytes bytes = finish(writer);
    require(bytes.size <= LARGEST_SEED);
    save_seed(bytes);
    tcb_writer_close(writer);
}

START_TEST(write_seeds)
{
    /* Below and above the seek intervals, and past a tile. */
    static const size_t bare_rows[] = {3, 40, 140, 2100}, extended_rows[] = {140, 300};
    test_random random = test_random_start(0);
    folder = "bare";
    for (size_t i = 0; i < TCB_COUNT_OF(bare_rows); i++)
        visit_each_encoding(bare_rows[i], true, save_seed);
    save_mixed_table(&random, true, MODEL_MOST_COLUMNS);

    folder = "extended";
    for (size_t i = 0; i < TCB_COUNT_OF(extended_rows); i++)
        visit_each_encoding(extended_rows[i], false, save_seed);
    save_long_runs();
    visit_each_index(6, save_seed);
    visit_each_index(40, save_seed);
    save_mixed_table(&random, false, MODEL_MOST_COLUMNS);
    save_zoned_table(TCB_INT);
    save_zoned_table(TCB_DOUBLE);
    save_zoned_table(TCB_STRING);
    save_part_list();

    folder = "mixed";
    for (size_t i = 0; i < MIXED_TABLES; i++) {
        save_mixed_table(&random, i == 0, 1 + i / 2);
        if (i == 2)
            save_pack();
    }
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests = tcase_create("seeds");
    tcase_add_test(tests, write_seeds);
    Suite *suite = suite_create("seeds");
    suite_add_tcase(suite, tests);
    return suite;
}
