/* Opening a file that a writer is part of the way through. */
#include <fcntl.h>
#include <unistd.h>

#include "base/arith.h"
#include "guard/cases.h"

/* Writes the bytes of "new.tcb" from `first` to `end`, or to its own end, at their own place. */
static void write_new_bytes(int writer, off_t first, off_t end)
{
    char bytes[4096];
    int source = open("new.tcb", O_RDONLY);
    for (ssize_t got = 1; got && first < end; first += got) {
        got = pread(source, bytes, (size_t)TCB_MIN(end - first, (off_t)sizeof bytes), first);
        require(got >= 0 && pwrite(writer, bytes, (size_t)got, first) == got);
    }
    require(close(source) == 0);
}

static tcb_status read_last_number(const tcb_table *table, int32_t *number)
{
    return tcb_get_i32(tcb_column_by_tag(table, NUMBER_TAG), MAPPED_ROWS - 1, number, NULL);
}

static void put_old_and_new_packs(void)
{
    make_folder("data");
    for (int i = 0; i < 2; i++) {
        put_marked_table("data/a.tcb", i ? NEW_MARK : OLD_MARK, MAPPED_ROWS, NULL);
        pack_folder("data", i ? "new.tcb" : "same.tcb");
    }
}

/* The writer's open descriptor keeps leases away. */
START_TEST(old_values_are_not_followed_by_new_ones)
{
    enum { START_BYTES = 8192, STEP = 64 };
    bool packed = _i;
    if (packed)
        put_old_and_new_packs();
    else
        put_old_and_new(false);
    for (off_t reached = 0; reached < START_BYTES; reached += STEP) {
        test_copy_file("same.tcb", "live.tcb");
        int writer = open("live.tcb", O_WRONLY);
        write_new_bytes(writer, 0, reached);
        tcb_catalog *pack = NULL;
        tcb_table *table = NULL;
        tcb_status status = packed ? tcb_catalog_open("live.tcb", NULL, &pack, NULL)
                                   : tcb_open("live.tcb", NULL, &table, NULL);
        if (pack)
            status = tcb_catalog_open_table(pack, "a", NULL, &table, NULL);
        int32_t before, after;
        bool was_read = status == TCB_OK && read_last_number(table, &before) == TCB_OK;
        ck_assert(was_read || reached);
        write_new_bytes(writer, reached, INT32_MAX);
        if (was_read && read_last_number(table, &after) == TCB_OK)
            ck_assert_int_eq(after, before);
        tcb_close(table);
        tcb_catalog_close(pack);
        require(close(writer) == 0);
    }
}
END_TEST

TCase *midway_case(void)
{
    TCase *tests = test_case_with_scratch("midway");
    tcase_add_loop_test(tests, old_values_are_not_followed_by_new_ones, 0, 2);
    return tests;
}
