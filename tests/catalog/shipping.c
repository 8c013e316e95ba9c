/* Packs as a game ships them: from anywhere, with schemas, patched and warmed. */
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "catalog/fixture.h"

static void put_text(const char *path, const char *text)
{
    test_put_file(path, text, strlen(text));
}

static void put_bare(const char *path, int32_t mark)
{
    put_marked_table(path, mark, FEW_ROWS, &(tcb_writer_options){.bare = true});
}

static const tcb_table *table_in(const tcb_catalog *catalog, const char *name)
{
    const tcb_table *table;
    assert_ok(tcb_catalog_table(catalog, name, &table, &test_error));
    return table;
}

static const char *first_name(const tcb_catalog *catalog, const char *table)
{
    return tcb_column_name(tcb_column_at(table_in(catalog, table), 0));
}

static tcb_schema *schema_of(const char *text)
{
    tcb_schema *schema;
    assert_ok(tcb_schema_parse(text, strlen(text), NULL, &schema, &test_error));
    return schema;
}

START_TEST(a_pack_opens_from_memory_and_from_within_an_archive)
{
    make_folder("data");
    put_marked_table("data/a.tcb", 1, MAPPED_ROWS, NULL);
    put_bare("data/b.tcb", 2);
    pack_folder("data", "pack");
    tcb_bytes bytes = test_file_bytes("pack");
    const tcb_options options = {.mode = (tcb_mode)(_i / 2)};
    tcb_catalog *catalog;
    if (_i % 2) {
        int fd = open("archive", O_RDWR | O_CREAT, 0600);
        require(pwrite(fd, bytes.data, bytes.size, 4099) == (ssize_t)bytes.size);
        require(pwrite(fd, "more", 4, (off_t)(4099 + bytes.size)) == 4);
        assert_ok(tcb_catalog_open_fd(fd, 4099, bytes.size, &options, &catalog, &test_error));
        close(fd);
    } else {
        assert_ok(tcb_catalog_open_memory(bytes.data, bytes.size, &options, &catalog, &test_error));
        if (options.mode == TCB_MODE_COPY)
            memset((void *)bytes.data, 0, bytes.size);
    }
    ck_assert_int_eq(mark_in(catalog, "a"), 1);
    ck_assert_int_eq(mark_in(catalog, "b"), 2);
    assert_ok(tcb_catalog_verify(catalog, &test_error));
    tcb_catalog_close(catalog);

    bytes = test_file_bytes("data/a.tcb");
    assert_fails(tcb_catalog_open_memory(bytes.data, bytes.size, &options, &catalog, &test_error),
                 TCB_ERR_TYPE, "single table");
    ck_assert_ptr_null(catalog);
}
END_TEST

START_TEST(each_table_takes_the_nearest_schema_and_a_pack_keeps_it)
{
    static const char *const tables[] = {"beside", "in file", "named", "none", "set", "x]"};
    static const char *const names[] = {"near", "far", "number", "c1", "given", "odd"};
    make_folder("data");
    put_bare("data/beside.bytes", 1);
    put_bare("data/in file.tcb", 1);
    put_table("data/named.tcb", 1);
    put_bare("data/none.tcb", 1);
    put_bare("data/set.tcb", 1);
    put_bare("data/x].tcb", 1);
    put_text("data/beside.schema", "near int\n");
    put_text("data/in file.schema", "near int\n");
    put_text("data/named.schema", "outdated double\n");
    put_text("all",
             "\xEF\xBB\xBF# tables\r\n[in file] # two words\r\nfar int\r\n\r\n[set]\r\nfar int\r\n"
             "[elsewhere]\r\n[\"x]\"]\r\nodd int\r\n[y] string");
    tcb_catalog *catalog = open_catalog("data", &(tcb_options){.schema_file = "all"});
    tcb_schema *schema =
        schema_of("given int\n\"a \\\"b\\\"\\n\" string\n@unique given,\"a \\\"b\\\"\\n\"\n"
                  "@ref given \"in file\".far");
    assert_ok(tcb_catalog_set_schema(catalog, "set", schema, &test_error));
    if (_i) {
        assert_ok(tcb_pack_catalog(catalog, "pack", NULL, &test_error));
        tcb_catalog_close(catalog);
        catalog = open_catalog("pack", NULL);
    }
    for (size_t i = 0; i < TCB_COUNT_OF(tables); i++)
        ck_assert_str_eq(first_name(catalog, tables[i]), names[i]);
    ck_assert(tcb_column_by_name(table_in(catalog, "set"), "a \"b\"\n"));
    const tcb_constraint *constraints;
    size_t count;
    assert_ok(tcb_table_constraints(table_in(catalog, "set"), &constraints, &count, &test_error));
    ck_assert(count == 2 && constraints[0].count == 2 && !strcmp(constraints[1].table, "in file"));
    assert_fails(tcb_catalog_set_schema(catalog, "set", schema, &test_error), TCB_ERR_ARGUMENT,
                 "in use");
    tcb_schema_free(schema);
    tcb_catalog_close(catalog);
}
END_TEST

START_TEST(a_bad_schema_is_named)
{
    static const struct {
        const char *file, *text, *words;
    } cases[] = {{"all", "id int\n", "all: line 1: schemas for many tables"},
                 {"all", "[a]\nid int\n[a]\nid int\n", "two schemas below [a]"},
                 {"all", "[b]\n[a]\nid int\nname strung\n", "a.tcb: below [a]: line 2"},
                 {"all", "[a]\nid double\n", "a.tcb: "},
                 {"a.schema", "\nid nit\n", "a.tcb: a.schema: line 2"}};
    put_bare("a.tcb", 1);
    put_text("all", "");
    put_text(cases[_i].file, cases[_i].text);
    tcb_catalog *catalog;
    tcb_status status =
        tcb_catalog_open(".", &(tcb_options){.schema_file = "all"}, &catalog, &test_error);
    assert_fails(catalog ? ask_for(catalog, "a") : status, TCB_ERR_SCHEMA, cases[_i].words);
    tcb_catalog_close(catalog);
}
END_TEST

START_TEST(a_reloader_waits_for_a_schema_to_be_mended)
{
    put_bare("a.tcb", 1);
    tcb_reloader *reloader;
    assert_ok(tcb_reloader_open_catalog(".", NULL, &reloader, &test_error));
    put_bare("a.tcb", 2);
    put_text("a.schema", "id double");
    assert_status(tcb_reload(reloader, NULL, &test_error), TCB_ERR_SCHEMA);
    put_text("a.schema", "id int");
    assert_ok(tcb_reload(reloader, NULL, &test_error));
    tcb_reloader_close(reloader);
}
END_TEST

/* Layer n has a table for each bit that is set in masks[n], marked with n. */
START_TEST(the_top_layer_with_a_table_gives_it)
{
    enum { LAYERS = 3, NAMES = 6 };
    test_random random = test_random_start((uint64_t)_i);
    tcb_catalog *top = NULL;
    int32_t expected[NAMES] = {0};
    for (int32_t layer = 1; layer <= LAYERS; layer++) {
        char folder[] = {(char)('0' + layer), '\0'}, path[] = {*folder, '/', '?', '\0'};
        make_folder(folder);
        uint64_t mask = 1 + test_random_below(&random, (1 << NAMES) - 1);
        for (int i = 0; i < NAMES; i++) {
            path[2] = (char)('a' + i);
            if (mask >> i & 1)
                put_table(path, expected[i] = layer);
        }
        pack_folder(folder, "pack");
        tcb_catalog *base = top, *patch = open_catalog(layer % 2 ? "pack" : folder, NULL);
        if (!base) {
            top = patch;
            continue;
        }
        assert_ok(tcb_catalog_overlay(base, patch, &top, &test_error));
        tcb_catalog_close(base);
        tcb_catalog_close(patch);
    }
    assert_ok(tcb_catalog_verify(top, &test_error));
    assert_ok(tcb_pack_catalog(top, "flat", NULL, &test_error));
    tcb_catalog *flat = open_catalog("flat", NULL);
    size_t count = 0;
    for (int i = 0; i < NAMES; i++) {
        const char name[] = {(char)('a' + i), '\0'};
        if (!expected[i]) {
            assert_status(ask_for(top, name), TCB_ERR_NOT_FOUND);
            continue;
        }
        ck_assert_str_eq(tcb_catalog_name(top, count++), name);
        ck_assert(mark_in(top, name) == expected[i] && mark_in(flat, name) == expected[i]);
    }
    ck_assert(tcb_catalog_count(top) == count && tcb_catalog_count(flat) == count);
    tcb_catalog_close(flat);
    tcb_catalog_close(top);
}
END_TEST

START_TEST(after_warming_nothing_allocates)
{
    put_marked_table("a.tcb", 5, MAPPED_ROWS, &(tcb_writer_options){.bare = true});
    put_text("a.schema", "id int\nlabel string\n@index label");
    put_bare("b.tcb", 5);
    put_text("b.schema", "id int\nlabel string\n@ref id a.id\n@ref label elsewhere.label");
    test_allocations allocations = {0};
    tcb_allocator allocator = test_counting_allocator(&allocations);
    tcb_catalog *catalog = open_catalog(".", &(tcb_options){.allocator = &allocator});
    assert_ok(tcb_catalog_warm(catalog, &test_error));
    size_t requests = allocations.requests, row;
    ck_assert_int_eq(mark_in(catalog, "a"), 5);
    assert_ok(tcb_find_string(tcb_column_by_name(table_in(catalog, "a"), "label"), "5", &row,
                              &test_error));
    assert_ok(tcb_follow(tcb_column_at(table_in(catalog, "b"), 0), 0,
                         tcb_column_at(table_in(catalog, "a"), 0), &row, &test_error));
    ck_assert_uint_eq(allocations.requests, requests);
    tcb_catalog_close(catalog);
}
END_TEST

START_TEST(a_pack_is_written_from_tables_in_memory)
{
    put_bare("table", 7);
    tcb_bytes bytes = test_file_bytes("table");
    tcb_schema *schema = schema_of("id int");
    tcb_pack_member members[] = {{"z", bytes.data, bytes.size, schema},
                                 {"y", bytes.data, bytes.size, NULL},
                                 {"z", bytes.data, bytes.size, NULL}};
    assert_ok(tcb_pack_write(members, 2, "pack", NULL, &test_error));
    assert_fails(tcb_pack_write(members, 3, "pack", NULL, &test_error), TCB_ERR_DUPLICATE, "z: ");
    assert_status(tcb_pack_write(members, 0, "pack", NULL, &test_error), TCB_ERR_ARGUMENT);
    members[1].size = 3;
    assert_fails(tcb_pack_write(members, 2, "pack", NULL, &test_error), TCB_ERR_NOT_TCB, "y: ");
    members[1].name = "";
    assert_fails(tcb_pack_write(members, 2, "pack", NULL, &test_error), TCB_ERR_ARGUMENT,
                 "no name");
    tcb_schema_free(schema);
    tcb_catalog *catalog = open_catalog("pack", NULL);
    ck_assert(mark_in(catalog, "y") == 7 && !strcmp(first_name(catalog, "z"), "id"));
    tcb_catalog_close(catalog);
}
END_TEST

static tcb_status patch_with(const tcb_allocator *allocator)
{
    const tcb_options options = {.allocator = allocator, .schema_file = "all"};
    tcb_catalog *base, *patch = NULL, *both = NULL;
    tcb_status status = tcb_catalog_open("data", &options, &base, &test_error);
    if (status == TCB_OK)
        status = tcb_pack_catalog(base, "pack", &(tcb_writer_options){.allocator = allocator},
                                  &test_error);
    if (status == TCB_OK)
        status = tcb_catalog_open("pack", &options, &patch, &test_error);
    if (status == TCB_OK)
        status = tcb_catalog_overlay(base, patch, &both, &test_error);
    if (status == TCB_OK)
        status = tcb_catalog_warm(both, &test_error);
    tcb_catalog_close(base);
    tcb_catalog_close(patch);
    tcb_catalog_close(both);
    return status;
}

START_TEST(patching_survives_any_failed_allocation)
{
    make_folder("data");
    put_bare("data/a.tcb", 1);
    put_bare("data/b.tcb", 2);
    put_text("data/a.schema", "id int\n@unique id");
    put_text("all", "[b]\nid int");
    test_refuse_each_request(patch_with);
}
END_TEST

TCase *shipping_case(void)
{
    TCase *tests = test_case_with_scratch("shipping");
    tcase_add_loop_test(tests, a_pack_opens_from_memory_and_from_within_an_archive, 0, 6);
    tcase_add_loop_test(tests, each_table_takes_the_nearest_schema_and_a_pack_keeps_it, 0, 2);
    tcase_add_loop_test(tests, a_bad_schema_is_named, 0, 5);
    tcase_add_test(tests, a_reloader_waits_for_a_schema_to_be_mended);
    tcase_add_loop_test(tests, the_top_layer_with_a_table_gives_it, 0, 8);
    tcase_add_test(tests, after_warming_nothing_allocates);
    tcase_add_test(tests, a_pack_is_written_from_tables_in_memory);
    tcase_add_test(tests, patching_survives_any_failed_allocation);
    return tests;
}
