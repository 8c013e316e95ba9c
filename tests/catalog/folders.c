/* Which files of a folder are tables, and what happens when they change. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "catalog/fixture.h"
#include "catalog/listing.h"

static const struct {
    const char *file;
    const char *name; /* NULL if it does not count */
} file_names[] = {
    {"Item.tcb", "Item"},
    {"Item.bytes", "Item"},
    {"Item.tcb.bytes", "Item"},
    {"ITEM.TCB", "ITEM"},
    {"Item.scb", "Item"},
    {"Item.dat", "Item"},
    {"Item", "Item"},
    {"Item.ko.tcb", "Item.ko"},
    {"아이템 2.tcb", "아이템 2"},
    {"._Item.tcb", NULL},
    {".tcb", NULL},
    {"Item.tcb~", NULL},
    {"Item.tcb.1", NULL},
    {"Item.bytes.meta", NULL},
    {"Item.BAK", NULL},
    {"Item.0.pending", NULL},
};

START_TEST(a_file_gives_its_name)
{
    put_table(file_names[_i].file, 7);
    tcb_catalog *catalog = open_catalog(".", NULL);
    ck_assert_pstr_eq(tcb_catalog_name(catalog, 0), file_names[_i].name);
    if (file_names[_i].name) {
        ck_assert_str_eq(tcb_catalog_file(catalog, 0), file_names[_i].file);
        ck_assert_int_eq(mark_in(catalog, file_names[_i].name), 7);
    }
    tcb_catalog_close(catalog);
}
END_TEST

START_TEST(other_things_in_a_folder_are_passed_over)
{
    put_table("b.tcb", 2);
    put_table("a.tcb", 1);
    point_link("c.tcb", "a.tcb");
    test_put_file("a.schema", "number int\n", 11);
    test_put_file("b.txt", "notes", 5);
    test_put_file("empty", "", 0);
    make_folder("nested.tcb");
    point_link("nowhere", "missing");
    require(mkfifo("pipe.tcb", 0600) == 0);

    tcb_catalog *catalog = open_catalog("./", NULL);
    ck_assert_uint_eq(tcb_catalog_count(catalog), 3);
    ck_assert_str_eq(tcb_catalog_name(catalog, 1), "b");
    ck_assert_int_eq(mark_in(catalog, "c"), 1);
    assert_ok(tcb_catalog_verify(catalog, &test_error));
    assert_fails(ask_for(catalog, "A"), TCB_ERR_NOT_FOUND, "no table named \"A\"");
    assert_fails(ask_for(catalog, "a.tcb"), TCB_ERR_NOT_FOUND, "has no extension");
    const tcb_table *table;
    assert_status(tcb_catalog_table_at(catalog, 3, &table, NULL), TCB_ERR_RANGE);
    tcb_catalog_close(catalog);
}
END_TEST

START_TEST(a_bad_file_fails_alone)
{
    put_table("good.tcb", 1);
    put_table("twin.tcb", 2);
    put_table("twin.bytes", 3);
    test_put_file("empty.tcb", "", 0);
    test_put_file("later.dat", "TCB\0\x7F\0\0\0", 8);
    point_link("dangling.tcb", "missing");

    tcb_catalog *catalog = open_catalog(".", NULL);
    assert_fails(ask_for(catalog, "twin"), TCB_ERR_DUPLICATE, "twin.bytes: twin.tcb is also");
    assert_fails(ask_for(catalog, "empty"), TCB_ERR_NOT_TCB, "empty.tcb: not a TCB file");
    assert_fails(ask_for(catalog, "later"), TCB_ERR_UNSUPPORTED, "version 127");
    assert_fails(ask_for(catalog, "dangling"), TCB_ERR_IO, "dangling.tcb: cannot open");
    assert_status(tcb_catalog_load(catalog, NULL), TCB_ERR_IO);
    ck_assert_int_eq(mark_in(catalog, "good"), 1);
    tcb_catalog_close(catalog);
}
END_TEST

START_TEST(only_folders_and_packs_are_catalogs)
{
    put_table("a.tcb", 1);
    tcb_catalog *catalog;
    assert_fails(tcb_catalog_open("a.tcb", NULL, &catalog, &test_error), TCB_ERR_TYPE, "single");
    assert_status(tcb_catalog_open("missing", NULL, &catalog, NULL), TCB_ERR_IO);
    assert_status(tcb_catalog_open("", NULL, &catalog, NULL), TCB_ERR_IO);
    ck_assert_ptr_null(catalog);
}
END_TEST

START_TEST(a_file_that_changed_before_its_first_use_is_stale)
{
    const char *const files[] = {"used.tcb", "replaced.tcb", "broken.tcb", "removed.tcb"};
    for (size_t i = 0; i < TCB_COUNT_OF(files); i++)
        put_table(files[i], 1);
    tcb_catalog *lazy = open_catalog(".", NULL);
    tcb_catalog *eager = open_catalog(".", NULL);
    assert_ok(tcb_catalog_load(eager, &test_error));
    assert_ok(ask_for(lazy, "used"));

    put_table("used.tcb", 2);
    put_table("replaced.tcb", 2);
    put_table("added.tcb", 2);
    test_put_file("broken.tcb", "?", 1);
    require(remove("removed.tcb") == 0);

    ck_assert_int_eq(mark_in(lazy, "used"), 1);
    assert_fails(ask_for(lazy, "replaced"), TCB_ERR_STALE, "replaced.tcb: stale file");
    assert_status(ask_for(lazy, "broken"), TCB_ERR_STALE);
    assert_status(ask_for(lazy, "removed"), TCB_ERR_STALE);
    assert_status(ask_for(lazy, "added"), TCB_ERR_NOT_FOUND);
    for (size_t i = 0; i < TCB_COUNT_OF(files); i++)
        ck_assert_int_eq(mark_in(eager, tcb_catalog_name(eager, i)), 1);
    assert_ok(tcb_catalog_verify(eager, &test_error));
    tcb_catalog_close(lazy);
    tcb_catalog_close(eager);
}
END_TEST

/* As cp -p does, either soon after the file was written or once it has aged. */
START_TEST(a_change_that_keeps_inode_size_and_time_is_seen)
{
    put_table("a.tcb", 1);
    put_table(".next", 2);
    struct stat before;
    require(stat("a.tcb", &before) == 0);
    usleep(_i ? 30000 : 0);
    tcb_catalog *catalog = open_catalog(".", NULL);

    tcb_bytes next = test_file_bytes(".next");
    int fd = open("a.tcb", O_WRONLY);
    require(fd >= 0 && write(fd, next.data, next.size) == before.st_size);
    require(futimens(fd, (struct timespec[]){before.st_atim, before.st_mtim}) == 0);
    close(fd);
    assert_status(ask_for(catalog, "a"), TCB_ERR_STALE);
    tcb_catalog_close(catalog);
}
END_TEST

/* A coarse clock cannot be had on demand, so the later file is lent the identity of the earlier. */
START_TEST(a_recent_file_is_also_known_by_its_bytes)
{
    tcb_heap heap;
    tcb_heap_init(&heap, NULL, TCB_NO_LIMIT);
    tcb_listing earlier = {.text.heap = &heap};
    tcb_listing now = earlier;
    do {
        tcb_listing_release(&earlier);
        put_table("a.tcb", 1);
        assert_ok(tcb_list_folder(&earlier, ".", &test_error));
    } while (!earlier.tables->has_digest);

    put_table("a.tcb", 1 + _i);
    tcb_source source;
    assert_ok(tcb_list_folder(&now, ".", &test_error));
    assert_ok(tcb_source_open(&source, "a.tcb", TCB_MODE_COPY, NULL, &heap, &test_error));
    earlier.tables->identity = source.identity;
    ck_assert(tcb_listings_agree(&earlier, &now) == !_i);
    assert_status(tcb_listed_check_opened(earlier.tables, TCB_OK, &source, &test_error),
                  _i ? TCB_ERR_STALE : TCB_OK);
    tcb_source_close(&source, &heap);
    tcb_listing_release(&earlier);
    tcb_listing_release(&now);
}
END_TEST

static tcb_schema *parse_schema(const char *text)
{
    tcb_schema *schema;
    assert_ok(tcb_schema_parse(text, strlen(text), NULL, &schema, &test_error));
    return schema;
}

START_TEST(a_catalog_needs_nothing_that_it_was_opened_with)
{
    make_folder("data");
    put_marked_table("data/a.tcb", 1, FEW_ROWS, &(tcb_writer_options){.bare = true});
    tcb_schema *schema = parse_schema("first int");
    tcb_catalog *catalog = open_catalog("data", &(tcb_options){.schema = schema});
    tcb_schema_free(schema);
    require(chdir("data") == 0);

    const tcb_table *shared;
    assert_ok(tcb_catalog_table(catalog, "a", &shared, &test_error));
    tcb_table *retained = tcb_retain(shared);
    tcb_table *own;
    schema = parse_schema("second int");
    assert_ok(tcb_catalog_open_table(catalog, "a", schema, &own, &test_error));
    tcb_schema_free(schema);
    tcb_catalog_close(catalog);

    ck_assert_str_eq(tcb_column_name(tcb_column_at(retained, 0)), "first");
    tcb_close(retained);
    ck_assert_str_eq(tcb_column_name(tcb_column_at(own, 0)), "second");
    ck_assert_int_eq(mark_of(own), 1);
    tcb_close(own);
}
END_TEST

START_TEST(a_thousand_tables_open_with_64_descriptors)
{
    enum { TABLES = 1000 };
    make_folder("data");
    char path[32];
    for (int i = 0; i < TABLES; i++) {
        require(snprintf(path, sizeof path, "data/%03d.tcb", i) > 0);
        put_table(path, i);
    }
    require(setrlimit(RLIMIT_NOFILE, &(struct rlimit){64, 64}) == 0);
    pack_folder("data", "pack");

    const char *const paths[] = {"data", "pack"};
    for (size_t i = 0; i < TCB_COUNT_OF(paths); i++) {
        tcb_catalog *catalog = open_catalog(paths[i], &(tcb_options){.mode = TCB_MODE_MAP});
        assert_ok(tcb_catalog_load(catalog, &test_error));
        for (int mark = 0; mark < TABLES; mark++)
            require(mark_in(catalog, tcb_catalog_name(catalog, (size_t)mark)) == mark);
        tcb_catalog_close(catalog);
    }
}
END_TEST

TCase *folders_case(void)
{
    TCase *tests = test_case_with_scratch("folders");
    tcase_add_loop_test(tests, a_file_gives_its_name, 0, TCB_COUNT_OF(file_names));
    tcase_add_test(tests, other_things_in_a_folder_are_passed_over);
    tcase_add_test(tests, a_bad_file_fails_alone);
    tcase_add_test(tests, only_folders_and_packs_are_catalogs);
    tcase_add_test(tests, a_file_that_changed_before_its_first_use_is_stale);
    tcase_add_loop_test(tests, a_change_that_keeps_inode_size_and_time_is_seen, 0, 2);
    tcase_add_loop_test(tests, a_recent_file_is_also_known_by_its_bytes, 0, 2);
    tcase_add_test(tests, a_catalog_needs_nothing_that_it_was_opened_with);
    tcase_add_test(tests, a_thousand_tables_open_with_64_descriptors);
    return tests;
}
