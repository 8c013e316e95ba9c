#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "faults/cases.h"

enum { MOST_ITEMS = 10000, FENCED_ROOM = 1 << 18 };

static void *allocate_junk(void *context, size_t size)
{
    (void)context;
    return test_junk(size);
}

static void release_junk(void *context, void *memory, size_t size)
{
    (void)context;
    (void)size;
    free(memory);
}

test_digester start_digester(uint64_t stream)
{
    static const tcb_allocator junk = {allocate_junk, release_junk, NULL};
    return (test_digester){MOST_ITEMS, test_random_start(stream), .allocator = &junk};
}

uint64_t digest_of(const tcb_column *column, unsigned path)
{
    test_digester digester = start_digester(path);
    digester.sound = true;
    if (test_digest_by(&digester, column, path) != TCB_OK || digester.breach)
        ck_abort_msg("path %u: %s", path,
                     digester.breach ? digester.breach : digester.error.message);
    return digester.digest;
}

/* The fences are as wide as the room, which is a multiple of any page size. */
static fenced_bytes map_room(void)
{
    FILE *file = tmpfile();
    require(file && ftruncate(fileno(file), FENCED_ROOM) == 0);
    uint8_t *all = mmap(NULL, 3 * (size_t)FENCED_ROOM, PROT_NONE, MAP_SHARED, fileno(file), 0);
    require(all != MAP_FAILED);
    void *data =
        mmap(all + FENCED_ROOM, FENCED_ROOM, PROT_READ, MAP_SHARED | MAP_FIXED, fileno(file), 0);
    void *writable = mmap(NULL, FENCED_ROOM, PROT_READ | PROT_WRITE, MAP_SHARED, fileno(file), 0);
    require(data != MAP_FAILED && writable != MAP_FAILED && fclose(file) == 0);
    return (fenced_bytes){data, writable, FENCED_ROOM};
}

fenced_bytes fence_in(tcb_bytes bytes, bool at_end)
{
    static fenced_bytes room;
    if (!room.size)
        room = map_room();
    require(bytes.size <= room.size);
    size_t at = at_end ? room.size - bytes.size : 0;
    memcpy(room.writable + at, bytes.data, bytes.size);
    return (fenced_bytes){room.data + at, room.writable + at, bytes.size};
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("faults");
    suite_add_tcase(suite, damage_case());
    suite_add_tcase(suite, live_case());
    suite_add_tcase(suite, memory_case());
    suite_add_tcase(suite, calls_case());
    return suite;
}
