/* What a reload notices, lets through and refuses. */
#include <stdio.h>
#include <unistd.h>

#include "catalog/fixture.h"
#include "writer/assemble.h"

static tcb_reloader *watch_table(const char *path, const tcb_reload_options *options)
{
    tcb_reloader *reloader;
    assert_ok(tcb_reloader_open_table(path, options, &reloader, &test_error));
    return reloader;
}

static tcb_reloader *watch_catalog(const char *path, const tcb_reload_options *options)
{
    tcb_reloader *reloader;
    assert_ok(tcb_reloader_open_catalog(path, options, &reloader, &test_error));
    return reloader;
}

/* Of the table, or of a catalog's table "a". */
static int32_t served_mark(tcb_reloader *reloader)
{
    tcb_snapshot *snapshot = tcb_snapshot_take(reloader);
    const tcb_table *table = tcb_snapshot_table(snapshot);
    int32_t mark = table ? mark_of(table) : mark_in(tcb_snapshot_catalog(snapshot), "a");
    tcb_snapshot_release(snapshot);
    return mark;
}

static bool swaps(tcb_reloader *reloader)
{
    bool swapped;
    assert_ok(tcb_reload(reloader, &swapped, &test_error));
    return swapped;
}

static tcb_status try_reload(tcb_reloader *reloader)
{
    return tcb_reload(reloader, NULL, &test_error);
}

START_TEST(a_snapshot_outlives_reloads_and_its_reloader)
{
    put_marked_table("a.tcb", 11, MAPPED_ROWS, NULL);
    tcb_reloader *reloader = watch_table("a.tcb", NULL);
    tcb_snapshot *first = tcb_snapshot_take(reloader);
    tcb_string label;
    const tcb_column *labels = tcb_column_by_tag(tcb_snapshot_table(first), LABEL_TAG);
    assert_ok(tcb_get_string(labels, 0, &label, &test_error));
    ck_assert(!swaps(reloader));

    put_table("a.tcb", 22);
    make_folder("elsewhere");
    require(chdir("elsewhere") == 0);
    ck_assert_int_eq(served_mark(reloader), 11);
    ck_assert(swaps(reloader));
    ck_assert(!swaps(reloader));
    tcb_snapshot *second = tcb_snapshot_take(reloader);
    tcb_reloader_close(reloader);

    ck_assert_uint_eq(tcb_snapshot_generation(first), 1);
    ck_assert_uint_eq(tcb_snapshot_generation(second), 2);
    ck_assert_int_eq(mark_of(tcb_snapshot_table(second)), 22);
    tcb_snapshot_release(second);
    ck_assert_mem_eq(label.data, "11", 2);
    tcb_snapshot_release(first);
}
END_TEST

START_TEST(the_old_table_serves_until_a_good_one_comes)
{
    put_table("a.tcb", 1);
    tcb_reloader *reloader = watch_table("a.tcb", NULL);
    pack_folder(".", "a.pack");
    require(rename("a.pack", "a.tcb") == 0);
    assert_fails(try_reload(reloader), TCB_ERR_TYPE, "this is a pack");
    require(remove("a.tcb") == 0);
    assert_status(try_reload(reloader), TCB_ERR_IO);
    put_table("a.tcb", 2);
    test_damage_file("a.tcb", extent_in_file("a.tcb", NUMBER_TAG).first);
    for (int i = 0; i < 2; i++) {
        test_error = (tcb_error){0};
        assert_fails(try_reload(reloader), TCB_ERR_CORRUPT, "checksum");
    }
    ck_assert_int_eq(served_mark(reloader), 1);

    put_table("a.tcb", 3);
    ck_assert(swaps(reloader));
    ck_assert_int_eq(served_mark(reloader), 3);
    tcb_reloader_close(reloader);
}
END_TEST

START_TEST(an_unknown_column_is_let_through_and_hides_no_damage)
{
    static const uint8_t bytes[] = {1, 2, 3, 4};
    const tcb_output_block parts[] = {{.descriptor = {1, 0x0E, TCB_RAW, 1, 4}, .data = bytes},
                                      {.descriptor = {2, TCB_INT, TCB_RAW, 1, 4}, .data = bytes}};
    tcb_heap heap;
    tcb_heap_init(&heap, NULL, TCB_NO_LIMIT);
    tcb_assembly assembly = {&(tcb_writer_options){0}, 1, parts, TCB_COUNT_OF(parts)};
    assert_ok(tcb_assemble_file(&assembly, "a.tcb", &heap, &test_error));

    tcb_reloader *reloader = _i ? watch_catalog(".", NULL) : watch_table("a.tcb", NULL);
    test_damage_file("a.tcb", extent_in_file("a.tcb", 2).first);
    assert_fails(try_reload(reloader), TCB_ERR_CORRUPT, _i ? "a.tcb: column 2" : "column 2");
    tcb_reloader_close(reloader);
}
END_TEST

START_TEST(copy_mode_is_immune_to_truncation)
{
    put_marked_table("a.tcb", 1, MAPPED_ROWS, NULL);
    tcb_reloader *reloader =
        watch_table("a.tcb", &(tcb_reload_options){.open.mode = TCB_MODE_COPY});
    require(truncate("a.tcb", 0) == 0);
    assert_status(try_reload(reloader), TCB_ERR_NOT_TCB);
    ck_assert_int_eq(served_mark(reloader), 1);
    tcb_reloader_close(reloader);
}
END_TEST

START_TEST(a_folder_reloads_when_its_tables_change)
{
    make_folder("one");
    make_folder("two");
    put_table("one/a.tcb", 1);
    point_link("current", "one");
    tcb_reloader *reloader =
        watch_catalog("current", &(tcb_reload_options){.may_drop_tables = true});
    test_put_file("one/notes.txt", "notes", 5);
    ck_assert(!swaps(reloader));
    put_table("one/b.tcb", 2);
    ck_assert(swaps(reloader));
    put_table("one/b.x", 2);
    assert_status(try_reload(reloader), TCB_ERR_DUPLICATE);
    require(remove("one/b.x") == 0 && remove("one/b.tcb") == 0);
    ck_assert(swaps(reloader));

    point_link("current", "two");
    assert_fails(try_reload(reloader), TCB_ERR_NOT_FOUND, "no tables");
    ck_assert_int_eq(served_mark(reloader), 1);
    put_table("two/a.tcb", 3);
    ck_assert(swaps(reloader));
    ck_assert_int_eq(served_mark(reloader), 3);
    tcb_reloader_close(reloader);
}
END_TEST

static void put_manifest(const char *text)
{
    test_put_file("manifest-binary.json", text, strlen(text));
}

START_TEST(a_table_may_go_only_if_the_manifest_drops_it)
{
    put_table("a.tcb", 1);
    put_table("b\xC3\xA9.tcb", 1);
    put_table("c.tcb", 1);
    tcb_reloader *reloader = watch_catalog(".", &(tcb_reload_options){.lazy = _i});
    ck_assert_int_eq(served_mark(reloader), 1);
    require(remove("c.tcb") == 0);
    put_table("a.tcb", 2);
    assert_fails(try_reload(reloader), TCB_ERR_NOT_FOUND, "\"c\" is gone");
    static const char *const no_leave[] = {"", "{\"Items\": [{\"Name\": \"a.tcb\"}]}",
                                           "{\"Cut\": [\"a.tcb\", \"b\\u00e9.tcb\"",
                                           "{\"All\": [\"a.tcb\", \"b\\u00e9.tcb\", \"c.tcb\"]}"};
    for (size_t i = 0; i < TCB_COUNT_OF(no_leave); i++) {
        put_manifest(no_leave[i]);
        assert_status(try_reload(reloader), TCB_ERR_NOT_FOUND);
    }
    ck_assert_int_eq(served_mark(reloader), 1);
    put_manifest("{\"Items\": [{\"Name\": \"a.tcb\"}, {\"Name\": \"b\\u00e9.tcb\"}]}");
    ck_assert(swaps(reloader));
    ck_assert_int_eq(served_mark(reloader), 2);
    tcb_reloader_close(reloader);
}
END_TEST

START_TEST(only_a_lazy_snapshot_goes_stale)
{
    put_table("a.tcb", 1);
    tcb_reloader *reloader = watch_catalog(".", &(tcb_reload_options){.lazy = _i});
    tcb_snapshot *old = tcb_snapshot_take(reloader);
    put_table("a.tcb", 2);
    ck_assert(swaps(reloader));
    if (_i)
        assert_status(ask_for(tcb_snapshot_catalog(old), "a"), TCB_ERR_STALE);
    else
        ck_assert_int_eq(mark_in(tcb_snapshot_catalog(old), "a"), 1);
    ck_assert_int_eq(served_mark(reloader), 2);
    tcb_snapshot_release(old);
    tcb_reloader_close(reloader);
}
END_TEST

typedef struct gate {
    tcb_status answer;
    const char *relink; /* where to point "current" while a candidate is prepared */
    int prepared;
    int disposed;
} gate;

static tcb_status prepare_at_gate(void *context, const tcb_snapshot *candidate, void **data,
                                  tcb_error *error)
{
    (void)error;
    gate *at = context;
    at->prepared++;
    *data = (void *)tcb_snapshot_table(candidate);
    if (at->relink)
        point_link("current", at->relink);
    return at->answer;
}

static void dispose_at_gate(void *context, void *data)
{
    ((gate *)context)->disposed += mark_of(data);
}

static tcb_reloader *watch_through(gate *at, const char *path)
{
    return watch_table(path, &(tcb_reload_options){.prepare = prepare_at_gate,
                                                   .dispose = dispose_at_gate,
                                                   .context = at});
}

START_TEST(only_a_refusal_that_may_pass_is_tried_again)
{
    gate at = {0};
    put_table("a.tcb", 100);
    tcb_reloader *reloader = watch_through(&at, "a.tcb");
    tcb_snapshot *old = tcb_snapshot_take(reloader);
    ck_assert_ptr_eq(tcb_snapshot_data(old), tcb_snapshot_table(old));

    put_table("a.tcb", 10);
    at.answer = TCB_ERR_SCHEMA;
    assert_fails(try_reload(reloader), TCB_ERR_SCHEMA, "refused");
    ck_assert_int_eq(test_error.status, TCB_ERR_SCHEMA);
    assert_status(try_reload(reloader), TCB_ERR_SCHEMA);
    ck_assert_int_eq(at.prepared, 2);

    put_table("a.tcb", 1);
    at.answer = TCB_ERR_MEMORY;
    assert_status(try_reload(reloader), TCB_ERR_MEMORY);
    at.answer = TCB_OK;
    ck_assert(swaps(reloader));
    ck_assert_int_eq(at.disposed, 10 + 1);
    tcb_snapshot_release(old);
    tcb_reloader_close(reloader);
    ck_assert_int_eq(at.disposed, 10 + 1 + 100 + 1);
}
END_TEST

START_TEST(a_change_during_a_reload_is_not_missed)
{
    put_table("one", 1);
    put_table("two", 2);
    point_link("current", "one");
    gate at = {.relink = "two"};
    tcb_reloader *reloader = watch_through(&at, "current");
    ck_assert_int_eq(served_mark(reloader), 1);
    ck_assert(swaps(reloader));
    ck_assert_int_eq(served_mark(reloader), 2);
    tcb_reloader_close(reloader);
}
END_TEST

static tcb_status serve_with(const tcb_allocator *allocator)
{
    const char *const paths[] = {"data", "pack"};
    tcb_status status = TCB_OK;
    for (size_t i = 0; status == TCB_OK && i < TCB_COUNT_OF(paths); i++) {
        tcb_reloader *reloader;
        tcb_reload_options options = {.open.allocator = allocator};
        status = tcb_reloader_open_catalog(paths[i], &options, &reloader, &test_error);
        if (status == TCB_OK)
            status = try_reload(reloader);
        tcb_reloader_close(reloader);
    }
    return status;
}

START_TEST(reloading_survives_any_failed_allocation)
{
    make_folder("data");
    put_table("data/a.tcb", 1);
    put_marked_table("data/b.dat", 2, FEW_ROWS, &(tcb_writer_options){.bare = true});
    pack_folder("data", "pack");
    test_refuse_each_request(serve_with);
}
END_TEST

TCase *reloads_case(void)
{
    TCase *tests = test_case_with_scratch("reloads");
    tcase_add_test(tests, a_snapshot_outlives_reloads_and_its_reloader);
    tcase_add_test(tests, the_old_table_serves_until_a_good_one_comes);
    tcase_add_loop_test(tests, an_unknown_column_is_let_through_and_hides_no_damage, 0, 2);
    tcase_add_test(tests, copy_mode_is_immune_to_truncation);
    tcase_add_test(tests, a_folder_reloads_when_its_tables_change);
    tcase_add_loop_test(tests, a_table_may_go_only_if_the_manifest_drops_it, 0, 2);
    tcase_add_loop_test(tests, only_a_lazy_snapshot_goes_stale, 0, 2);
    tcase_add_test(tests, only_a_refusal_that_may_pass_is_tried_again);
    tcase_add_test(tests, a_change_during_a_reload_is_not_missed);
    tcase_add_test(tests, reloading_survives_any_failed_allocation);
    return tests;
}
