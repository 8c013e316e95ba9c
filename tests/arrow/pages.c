/* The huge page allocator by itself. */
#include <stdio.h>
#include <stdlib.h>
#include <tcbmap/pages.h>
#include <tcbmap/threads.h>

#include "arrow/fixture.h"
#include "support/random.h"

enum { MARK_STEP = 4096, MIB = 1 << 20 };

typedef struct marked_block {
    uint8_t *bytes;
    size_t size;
    uint8_t mark;
} marked_block;

static marked_block take_marked(size_t size, uint8_t mark)
{
    const tcb_allocator *pages = tcb_huge_page_allocator();
    marked_block block = {pages->allocate(pages->context, size), size, mark};
    for (size_t at = 0; at < size; at += MARK_STEP)
        block.bytes[at] = mark;
    block.bytes[size - 1] = mark;
    return block;
}

/* Returns whether the block still had its marks. */
static bool release_marked(marked_block block)
{
    if (!block.bytes)
        return true;
    const tcb_allocator *pages = tcb_huge_page_allocator();
    bool is_intact = block.bytes[block.size - 1] == block.mark;
    for (size_t at = 0; at < block.size; at += MARK_STEP)
        is_intact &= block.bytes[at] == block.mark;
    pages->release(pages->context, block.bytes, block.size);
    return is_intact;
}

static tcb_status churn_blocks(void *context, size_t index, uint32_t worker, tcb_error *error)
{
    (void)context, (void)worker, (void)error;
    enum { LIVE = 32, TURNS = 600 };
    test_random random = test_random_start(index);
    marked_block blocks[LIVE] = {0};
    bool are_intact = true;
    for (size_t turn = 0; turn < TURNS; turn++) {
        size_t place = test_random_below(&random, LIVE);
        size_t size = 1 + test_random_below(&random, (size_t)5000 << turn % 11);
        are_intact &= release_marked(blocks[place]);
        blocks[place] = take_marked(size, (uint8_t)(1 + index * LIVE + place));
    }
    for (size_t place = 0; place < LIVE; place++)
        are_intact &= release_marked(blocks[place]);
    return are_intact ? TCB_OK : TCB_ERR_CORRUPT;
}

START_TEST(blocks_of_several_threads_never_overlap)
{
    assert_ok(tcb_parallel_for(3, 3, churn_blocks, NULL, &test_error));
}
END_TEST

#if defined(__linux__) && !defined(TCB_NO_MMAP)
static size_t resident_mib(void)
{
    char line[128] = "";
    FILE *file = fopen("/proc/self/status", "r");
    ck_assert_ptr_nonnull(file);
    while (strncmp(line, "VmRSS:", strlen("VmRSS:")) != 0)
        ck_assert_ptr_nonnull(fgets(line, sizeof line, file));
    ck_assert_int_eq(fclose(file), 0);
    return strtoul(line + strlen("VmRSS:"), NULL, 10) / 1024;
}

START_TEST(blocks_share_pages_and_those_past_the_limit_go_back)
{
    enum { COUNT = 320, SIZE = 600 << 10, KEPT_EVERY = 80 };
    static marked_block blocks[COUNT];
    size_t before = resident_mib();
    for (size_t i = 0; i < COUNT; i++)
        blocks[i] = take_marked(SIZE, (uint8_t)(i | 1));
    size_t peak = resident_mib();
    /* ThreadSanitizer has pages of its own for each that is touched. */
    if (!getenv("TCB_SANITIZER"))
        ck_assert_uint_lt(peak, before + (size_t)COUNT * SIZE / MIB * 5 / 4);
    for (size_t i = 0; i < COUNT; i++)
        ck_assert(i % KEPT_EVERY == 0 || release_marked(blocks[i]));
    ck_assert_uint_lt(resident_mib(), peak - 40);
    for (size_t i = 0; i < COUNT; i += KEPT_EVERY)
        ck_assert(release_marked(blocks[i]));
}
END_TEST
#endif

TCase *pages_case(void)
{
    TCase *cases = tcase_create("pages");
    tcase_add_test(cases, blocks_of_several_threads_never_overlap);
#if defined(__linux__) && !defined(TCB_NO_MMAP)
    tcase_add_test(cases, blocks_share_pages_and_those_past_the_limit_go_back);
#endif
    return cases;
}
