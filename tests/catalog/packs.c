/* Writing packs, and reading whole, replaced and damaged ones. */
#include <stdio.h>
#include <unistd.h>

#include "catalog/fixture.h"
#include "table/table.h"
#include "writer/assemble.h"

static const char *const member_names[] = {"bare", "checked", "short"};

/* The folder "data" and its pack, with marks from `mark` up. */
static void put_pack(int32_t mark, size_t rows)
{
    if (access("data", F_OK) != 0)
        make_folder("data");
    put_marked_table("data/bare.bytes", mark, rows, &(tcb_writer_options){.bare = true});
    put_marked_table("data/checked.tcb", mark + 1, rows, NULL);
    put_marked_table("data/short.tcb", mark + 2, rows, &(tcb_writer_options){.version = 103});
    pack_folder("data", "pack");
}

START_TEST(members_are_their_files_byte_for_byte)
{
    put_pack(1, FEW_ROWS);
    tcb_catalog *folder = open_catalog("data", NULL);
    tcb_catalog *pack = open_catalog("pack", &(tcb_options){.mode = TCB_MODE_MAP});
    ck_assert_uint_eq(tcb_catalog_count(pack), TCB_COUNT_OF(member_names));
    for (size_t i = 0; i < TCB_COUNT_OF(member_names); i++) {
        const tcb_table *file;
        const tcb_table *member;
        assert_ok(tcb_catalog_table_at(folder, i, &file, &test_error));
        assert_ok(tcb_catalog_table(pack, member_names[i], &member, &test_error));
        ck_assert_ptr_null(tcb_catalog_file(pack, i));
        ck_assert_uint_eq(member->source.size, file->source.size);
        ck_assert_mem_eq(member->source.data, file->source.data, file->source.size);
        ck_assert_int_eq((member->source.data - member->parent->source.data) % TCB_MAX_ALIGNMENT,
                         0);
        ck_assert(!tcb_is_pack(member));
    }
    assert_ok(tcb_catalog_verify(pack, &test_error));
    tcb_catalog_close(pack);
    tcb_catalog_close(folder);
}
END_TEST

START_TEST(a_replaced_pack_still_gives_its_old_tables)
{
    put_pack(1, MAPPED_ROWS);
    tcb_catalog *catalog = open_catalog("pack", &(tcb_options){.mode = (tcb_mode)_i});
    put_pack(5, FEW_ROWS);
    ck_assert_int_eq(mark_in(catalog, "bare"), 1);
    tcb_table *kept;
    assert_ok(tcb_catalog_open_table(catalog, "checked", NULL, &kept, &test_error));
    tcb_catalog_close(catalog);
    ck_assert_int_eq(mark_of(kept), 2);
    tcb_close(kept);
}
END_TEST

START_TEST(a_pack_in_its_own_folder_is_left_out)
{
    put_pack(1, FEW_ROWS);
    pack_folder("data", "data/all.tcb");
    pack_folder("data", "data/all.tcb");
    tcb_table *again;
    assert_ok(tcb_open("data/all.tcb", NULL, &again, &test_error));
    ck_assert(tcb_is_pack(again));
    tcb_bytes first = test_file_bytes("pack");
    ck_assert_uint_eq(again->source.size, first.size);
    ck_assert_mem_eq(again->source.data, first.data, first.size);
    tcb_close(again);
}
END_TEST

static tcb_status try_packing(const char *folder, const char *path)
{
    return tcb_pack_folder(folder, path, NULL, &test_error);
}

START_TEST(a_refusal_to_pack_loses_nothing)
{
    put_pack(1, FEW_ROWS);
    make_folder("empty");
    assert_fails(try_packing("empty", "pack"), TCB_ERR_NOT_FOUND, "empty: the folder has no");
    assert_fails(try_packing("missing", "pack"), TCB_ERR_IO, "missing: cannot open");
    assert_fails(try_packing("data", "missing/pack"), TCB_ERR_IO, "missing/pack: ");
    assert_fails(try_packing("data", "data/short.tcb"), TCB_ERR_ARGUMENT, "would replace");
    put_table("data/short.dat", 9);
    assert_fails(try_packing("data", "pack"), TCB_ERR_DUPLICATE, "short.dat: short.tcb");
    require(rename("data/short.dat", "data/huge.tcb") == 0);
    if (sizeof(size_t) > sizeof(int32_t)) {
        require(truncate("data/huge.tcb", (off_t)TCB_MAX_ROWS + 1) == 0);
        assert_fails(try_packing("data", "pack"), TCB_ERR_LIMIT, "huge.tcb: a packed table has");
    }
    test_put_file("data/huge.tcb", "text", 4);
    assert_fails(try_packing("data", "pack"), TCB_ERR_NOT_TCB, "data: huge.tcb: ");

    const char *const paths[] = {"data", "pack"};
    for (size_t i = 0; i < TCB_COUNT_OF(paths); i++) {
        tcb_catalog *catalog = open_catalog(paths[i], NULL);
        ck_assert_int_eq(mark_in(catalog, "short"), 3);
        tcb_catalog_close(catalog);
    }
}
END_TEST

/* Each member gives an error or its right numbers. */
static void check_members(const tcb_catalog *catalog)
{
    for (size_t i = 0; i < TCB_COUNT_OF(member_names); i++) {
        const tcb_table *table;
        int32_t numbers[FEW_ROWS];
        tcb_status status = tcb_catalog_table(catalog, member_names[i], &table, NULL);
        require(status != TCB_ERR_NOT_FOUND);
        if (status == TCB_OK)
            status = tcb_read_i32(tcb_column_at(table, 0), 0, FEW_ROWS, numbers, NULL, NULL);
        for (size_t row = 0; status == TCB_OK && row < FEW_ROWS; row++)
            require(numbers[row] == (int32_t)(1 + i + row));
    }
}

START_TEST(no_damaged_byte_gives_a_wrong_answer)
{
    put_pack(1, FEW_ROWS);
    size_t size = test_file_bytes("pack").size;
    for (size_t at = 0; at < size; at++) {
        test_copy_file("pack", "damaged");
        test_damage_file("damaged", at);
        tcb_catalog *catalog;
        if (tcb_catalog_open("damaged", NULL, &catalog, NULL) < 0)
            continue;
        check_members(catalog);
        /* The format says to ignore these in a file that is not sealed. */
        bool ignored = at >= TCB_NONCE_AT && at < TCB_KEY_CHECK_AT;
        require(ignored || tcb_catalog_verify(catalog, NULL) < 0);
        tcb_catalog_close(catalog);
    }
}
END_TEST

static const struct {
    tcb_string names;
    const char *words;
} bad_directories[] = {{{"", 0}, "cut short"},        {{"a", 1}, "cut short"},
                       {{"", 1}, "out of order"},     {{"b\0a", 4}, "out of order"},
                       {{"a\0a", 4}, "out of order"}, {{"a", 2}, "a: the pack lists it but lacks"}};

static void write_pack_of_names(tcb_string names)
{
    tcb_output_block part =
        tcb_extension_block(TCB_TAG_PACK_DIRECTORY, (const uint8_t *)names.data, names.size, 0);
    tcb_heap heap;
    tcb_heap_init(&heap, NULL, TCB_NO_LIMIT);
    tcb_assembly assembly = {&(tcb_writer_options){0}, 0, &part, 1};
    assert_ok(tcb_assemble_file(&assembly, "pack", &heap, &test_error));
}

START_TEST(the_limit_of_tables_is_exact)
{
    static char names[TCB_MAX_PACKED_TABLES + 1][8];
    for (unsigned i = 0; i <= TCB_MAX_PACKED_TABLES; i++)
        (void)snprintf(names[i], sizeof names[i], "%07u", i);
    tcb_catalog *catalog;
    write_pack_of_names((tcb_string){(const char *)names, sizeof names - sizeof *names});
    assert_ok(tcb_catalog_open("pack", NULL, &catalog, &test_error));
    tcb_catalog_close(catalog);
    write_pack_of_names((tcb_string){(const char *)names, sizeof names});
    assert_fails(tcb_catalog_open("pack", NULL, &catalog, &test_error), TCB_ERR_LIMIT,
                 "limit of 16384 tables");
}
END_TEST

START_TEST(a_malformed_directory_is_refused)
{
    write_pack_of_names(bad_directories[_i].names);
    tcb_catalog *catalog;
    tcb_status status = tcb_catalog_open("pack", NULL, &catalog, &test_error);
    if (status == TCB_OK)
        status = ask_for(catalog, "a");
    assert_fails(status, TCB_ERR_CORRUPT, bad_directories[_i].words);
    tcb_catalog_close(catalog);
}
END_TEST

static tcb_status pack_with(const tcb_allocator *allocator)
{
    return tcb_pack_folder("data", "pack", allocator, &test_error);
}

START_TEST(packing_survives_any_failed_allocation)
{
    put_pack(1, FEW_ROWS);
    test_refuse_each_request(pack_with);
}
END_TEST

TCase *packs_case(void)
{
    TCase *tests = test_case_with_scratch("packs");
    tcase_add_test(tests, members_are_their_files_byte_for_byte);
    tcase_add_loop_test(tests, a_replaced_pack_still_gives_its_old_tables, 0, TCB_MODE_COPY + 1);
    tcase_add_test(tests, a_pack_in_its_own_folder_is_left_out);
    tcase_add_test(tests, a_refusal_to_pack_loses_nothing);
    tcase_add_test(tests, no_damaged_byte_gives_a_wrong_answer);
    tcase_add_test(tests, the_limit_of_tables_is_exact);
    tcase_add_loop_test(tests, a_malformed_directory_is_refused, 0, TCB_COUNT_OF(bad_directories));
    tcase_add_test(tests, packing_survives_any_failed_allocation);
    return tests;
}
