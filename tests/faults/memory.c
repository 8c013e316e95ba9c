/* Each allocation fails in turn. The call must say so, succeed when it is made again on the same
 * handle, give what it would have given, and leak nothing. */
#include <stdio.h>
#include <sys/stat.h>

#include "faults/cases.h"
#include "faults/samples.h"
#include "support/counting_allocator.h"
#include "support/scratch.h"
#include "writer/model.h"

enum { ROWS = 140, WIDE_COLUMNS = 100 };

/* Only one request is ever refused, so the second try meets no obstacle. */
#define assert_ok_on_retry(call)                                                                   \
    do {                                                                                           \
        tcb_status first_try = (call);                                                             \
        if (first_try == TCB_ERR_MEMORY)                                                           \
            assert_ok(call);                                                                       \
        else                                                                                       \
            assert_ok(first_try);                                                                  \
    } while (0)

static tcb_bytes sample;
static unsigned sample_path;
static uint64_t sample_digest;

static tcb_status follow(test_digester *digester, const tcb_column *column, unsigned path)
{
    tcb_status status = test_digest_by(digester, column, path);
    test_error = digester->error;
    require(!digester->breach);
    return status;
}

static tcb_status read_sample(const tcb_allocator *allocator)
{
    tcb_options options = {.allocator = allocator};
    test_digester digester = start_digester(sample.size);
    digester.allocator = allocator;
    digester.sound = true;
    tcb_table *table;
    assert_ok_on_retry(tcb_open_memory(sample.data, sample.size, &options, &table, &test_error));
    assert_ok_on_retry(follow(&digester, tcb_column_at(table, 0), sample_path));
    require(digester.digest == sample_digest);
    tcb_close(table);
    return TCB_OK;
}

static void starve_each_path(tcb_bytes bytes)
{
    static unsigned turn;
    tcb_table *table = open_bytes(bytes);
    sample = bytes;
    /* The writer's many allocations do not depend on how its source is encoded. */
    bool copies = turn++ % 8 == 0;
    for (sample_path = 0; sample_path < PATH_COUNT; sample_path++) {
        if (!copies && (sample_path == BY_WRITER || sample_path == BY_ARROW))
            continue;
        sample_digest = digest_of(tcb_column_at(table, 0), sample_path);
        test_refuse_each_request(read_sample);
    }
    tcb_close(table);
}

START_TEST(every_path_to_every_encoding)
{
    visit_each_encoding(ROWS, _i, starve_each_path);
    if (!_i)
        visit_each_index(ROWS, starve_each_path);
}
END_TEST

static void put_wide_table(const char *path, int32_t mark)
{
    tcb_writer *writer = open_writer((tcb_writer_options){0});
    for (size_t i = 0; i < WIDE_COLUMNS; i++) {
        char name[8];
        (void)snprintf(name, sizeof name, "n%u", (unsigned)i);
        declare(writer, name, (tcb_type){.element = TCB_INT});
        assert_ok(tcb_append(writer, i, TCB_AS_I32, &mark, 1, NULL, &test_error));
    }
    tcb_bytes bytes = finish(writer);
    test_put_file(path, bytes.data, bytes.size);
    tcb_writer_close(writer);
}

/* Finding a name cannot fail, though a wide table wants memory for it. */
static void require_mark(const tcb_table *table, const char *name, int32_t mark)
{
    const tcb_column *column = tcb_column_by_name(table, name);
    int32_t value;
    require(column);
    assert_ok_on_retry(tcb_get_i32(column, 0, &value, &test_error));
    require(value == mark);
}

static tcb_status open_with_schema(const tcb_allocator *allocator)
{
    tcb_schema *loaded, *schema;
    assert_ok_on_retry(tcb_schema_load("schema", allocator, &loaded, &test_error));
    assert_ok_on_retry(tcb_schema_create(tcb_schema_fields(loaded), tcb_schema_count(loaded),
                                         allocator, &schema, &test_error));
    for (tcb_mode mode = TCB_MODE_AUTO; mode <= TCB_MODE_COPY; mode++) {
        tcb_options options = {.mode = mode, .allocator = allocator, .schema = schema};
        tcb_table *table;
        assert_ok_on_retry(tcb_open("table", &options, &table, &test_error));
        require_mark(table, "a b", 7);
        tcb_close(table);
    }
    tcb_schema_free(schema);
    tcb_schema_free(loaded);
    return TCB_OK;
}

START_TEST(schemas_and_opening)
{
    static const char text[] = "\"a b\"@5 int\n";
    test_put_file("schema", text, strlen(text));
    put_wide_table("table", 7);
    test_refuse_each_request(open_with_schema);
}
END_TEST

static tcb_status use_catalogs(const tcb_allocator *allocator)
{
    for (int packed = 0; packed <= 1; packed++) {
        const tcb_options options = {.allocator = allocator};
        tcb_catalog *catalog;
        const tcb_table *shared;
        tcb_table *own;
        assert_ok_on_retry(
            tcb_catalog_open(packed ? "pack" : "data", &options, &catalog, &test_error));
        assert_ok_on_retry(tcb_catalog_table(catalog, "a", &shared, &test_error));
        assert_ok_on_retry(tcb_catalog_open_table(catalog, "b", NULL, &own, &test_error));
        assert_ok_on_retry(tcb_catalog_load(catalog, &test_error));
        require_mark(shared, "n9", 1);
        require_mark(own, "n9", 2);
        tcb_catalog_close(catalog);
        tcb_close(own);
    }
    return TCB_OK;
}

START_TEST(catalogs)
{
    require(mkdir("data", 0700) == 0);
    put_wide_table("data/a.tcb", 1);
    put_wide_table("data/b.tcb", 2);
    assert_ok(tcb_pack_folder("data", "pack", NULL, &test_error));
    test_refuse_each_request(use_catalogs);
}
END_TEST

static void require_served(tcb_reloader *reloader, int32_t mark)
{
    tcb_snapshot *snapshot = tcb_snapshot_take(reloader);
    require_mark(tcb_snapshot_table(snapshot), "n0", mark);
    tcb_snapshot_release(snapshot);
}

static tcb_status reload_once(const tcb_allocator *allocator)
{
    const tcb_reload_options options = {.open.allocator = allocator};
    tcb_reloader *reloader;
    test_copy_file("first", "table");
    assert_ok_on_retry(tcb_reloader_open_table("table", &options, &reloader, &test_error));
    test_copy_file("second", "table");
    if (tcb_reload(reloader, NULL, &test_error) == TCB_ERR_MEMORY) {
        require_served(reloader, 1);
        assert_ok(tcb_reload(reloader, NULL, &test_error));
    }
    require_served(reloader, 2);
    tcb_reloader_close(reloader);
    return TCB_OK;
}

START_TEST(reloading)
{
    put_wide_table("first", 1);
    put_wide_table("second", 2);
    test_refuse_each_request(reload_once);
}
END_TEST

static tcb_bytes write_rows(const tcb_allocator *allocator, tcb_writer **opened)
{
    static const tcb_field fields[] = {
        {"word", 0, {TCB_STRING, .nullable = true}},
        {"list", 0, {TCB_INT, .nullable = true, .array = true, .element_nullable = true}}};
    static const tcb_string words[] = {{"one", 3}, {"two", 3}, {"three", 5}};
    static const int32_t numbers[] = {1, -70000, 3}, offsets[] = {0, 1, 1, 3};
    static const uint8_t bits = 5;
    const tcb_writer_options options = {.allocator = allocator};
    tcb_error *error = &test_error;
    assert_ok_on_retry(tcb_writer_open(&options, opened, error));
    tcb_writer *writer = *opened;
    assert_ok_on_retry(tcb_writer_add_column(writer, &fields[0], error));
    assert_ok_on_retry(tcb_writer_add_column(writer, &fields[1], error));
    assert_ok_on_retry(tcb_writer_add_index(writer, &(size_t){0}, 1, error));
    for (size_t i = 0; i < ROWS; i++) {
        const tcb_cell cells[] = {{&(tcb_string){(const char *)&bits, i % 2}, 0, NULL},
                                  {numbers, i % 4, &bits}};
        assert_ok_on_retry(tcb_append_row(writer, cells, 2, error));
        if (i % 3)
            continue;
        assert_ok_on_retry(tcb_append(writer, 0, TCB_AS_STRING, words, 3, &bits, error));
        assert_ok_on_retry(
            tcb_append_arrays(writer, 1, TCB_AS_I32, offsets, 3, &bits, numbers, &bits, error));
    }
    tcb_bytes bytes;
    assert_ok_on_retry(tcb_writer_finish_memory(writer, &bytes.data, &bytes.size, error));
    return bytes;
}

static tcb_status write_sample(const tcb_allocator *allocator)
{
    tcb_writer *writer;
    require(same_bytes(write_rows(allocator, &writer), sample));
    tcb_writer_close(writer);
    return TCB_OK;
}

START_TEST(writing)
{
    tcb_writer *writer;
    sample = write_rows(NULL, &writer);
    test_refuse_each_request(write_sample);
    tcb_writer_close(writer);
}
END_TEST

TCase *memory_case(void)
{
    TCase *tests = test_case_with_scratch("memory");
    tcase_add_loop_test(tests, every_path_to_every_encoding, 0, 2);
    tcase_add_test(tests, schemas_and_opening);
    tcase_add_test(tests, catalogs);
    tcase_add_test(tests, reloading);
    tcase_add_test(tests, writing);
    return tests;
}
