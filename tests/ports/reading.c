/* Every way to read, on each platform's own compiler and kernels. */
#include <stdio.h>
#include <tcbmap/pages.h>

#include "ports/cases.h"
#include "support/agree.h"

static tcb_table *open_sample(void)
{
    tcb_string bytes = sample_bytes();
    tcb_table *table;
    expect_ok(tcb_open_memory(bytes.data, bytes.size, NULL, &table, &api_error));
    return table;
}

static void check_agreement(const tcb_table *table, uint64_t stream)
{
    test_random random = test_random_start(stream);
    agree_verdict verdict;
    if (!agree_on_table(table, SAMPLE_ROWS, &random, &verdict))
        give_up(__FILE__, __LINE__, verdict.fault);
    api_error = verdict.error;
    expect_ok(verdict.error.status);
}

/* The files stay, so that those of two platforms can be compared. */
void every_way_to_read_agrees_in_every_layout(void)
{
    static const tcb_writer_options choices[] = {
        {.layout = TCB_LAYOUT_FAST},
        {.layout = TCB_LAYOUT_RAW},
        {.layout = TCB_LAYOUT_SMALL, .version = 107, .bare = true},
        {.layout = TCB_LAYOUT_SMALL, .version = 103}};
    system_make_folder("layouts");
    for (size_t i = 0; i < sizeof choices / sizeof *choices; i++) {
        char path[32];
        insist(snprintf(path, sizeof path, "layouts/%zu.tcb", i) > 0);
        tcb_writer *writer = sample_writer(&choices[i], 1);
        expect_ok(tcb_writer_finish(writer, path, &api_error));
        tcb_writer_close(writer);
        tcb_table *table;
        expect_ok(tcb_open(path, NULL, &table, &api_error));
        check_agreement(table, i);
        check_and_close(table, 1);
    }
}

/* The index on `id` is stored, and the one on `name` is built. */
static void check_keys(const tcb_table *table)
{
    const tcb_column *id = tcb_column_by_name(table, "id");
    size_t found;
    for (size_t row = 0; row < SAMPLE_ROWS; row++) {
        expect_ok(tcb_find_int(id, sample_id(row), &found, &api_error));
        insist(found == row);
    }
    expect_status(tcb_find_int(id, (INT64_C(1) << 32) + 3, &found, &api_error), TCB_ABSENT);
    expect_ok(tcb_find_string(tcb_column_by_name(table, "name"), "\xEA\xB2\x80\r\n\x1A 299", &found,
                              &api_error));
    insist(found == 299);
}

void keys_find_their_rows(void)
{
    tcb_table *table = open_sample();
    check_keys(table);
    const tcb_index *index;
    expect_ok(tcb_stored_index(table, 0, &index, &api_error));
    tcb_key low = tcb_key_int(1), high = tcb_key_int(30);
    tcb_matches matches;
    expect_ok(tcb_index_range(index, &low, 1, &high, 1, &matches, &api_error));
    insist(matches.count == 10 && sample_id(matches.row) == 3);
    tcb_close(table);
}

void structs_are_filled(void)
{
    typedef struct item {
        int32_t id;
        double price;
        int32_t drops[3];
        size_t drop_count;
    } item;
    static const tcb_member members[] = {{TCB_MEMBER(item, id, TCB_AS_I32)},
                                         {TCB_MEMBER(item, price, TCB_AS_F64)},
                                         {TCB_MEMBER(item, drops, TCB_AS_I32),
                                          .shape = TCB_SHAPE_ARRAY,
                                          .length = TCB_PLACE(item, drop_count)}};
    static item items[SAMPLE_ROWS];
    tcb_table *table = open_sample();
    tcb_binding *binding;
    expect_ok(tcb_bind(table, members, 3, sizeof(item), &binding, &api_error));
    expect_ok(tcb_fill_range(binding, 0, SAMPLE_ROWS, items, &api_error));
    for (size_t row = 0; row < SAMPLE_ROWS; row++)
        insist(items[row].id == sample_id(row) && items[row].price == (double)row / 8 &&
               items[row].drop_count == row % 4 &&
               (size_t)items[row].drops[0] == (row % 4 ? row / 40 : 0));
    tcb_binding_close(binding);
    tcb_close(table);
}

static void read_shared_table(void *table)
{
    check_keys(table);
    check_sample(table, 1);
}

void threads_share_a_cold_table(void)
{
    enum { THREADS = 4 };
    tcb_table *table = open_sample();
    system_thread threads[THREADS];
    for (size_t i = 0; i < THREADS; i++) {
        threads[i] = (system_thread){.run = read_shared_table, .context = table};
        system_start(&threads[i]);
    }
    for (size_t i = 0; i < THREADS; i++)
        system_join(&threads[i]);
    tcb_close(table);
}

void huge_pages_hold_their_bytes(void)
{
    const tcb_allocator *pages = tcb_huge_page_allocator();
    for (size_t size = 1; size < 8 << 20; size = size * 5 + 1) {
        uint8_t *first = pages->allocate(pages->context, size);
        uint8_t *second = pages->allocate(pages->context, size);
        insist(first && second);
        memset(first, 1, size);
        memset(second, 2, size);
        pages->release(pages->context, second, size);
        insist(first[0] == 1 && first[size - 1] == 1);
        pages->release(pages->context, first, size);
    }
}
