/* Counting and listing present rows in random bitmaps. */
#include <stdlib.h>

#include "cases.h"
#include "data/random.h"
#include "harness/measure.h"
#include "stores/stores.h"
#include "tcbmap/presence.h"

/* A listed bitmap is too long for the branch predictor to learn over repeated calls. */
enum { COUNTED_ROWS = 1 << 20, ROWS = 1 << 23, BATCH = 8192 };

typedef struct job {
    const uint8_t *bitmap;
    size_t (*list)(const uint8_t *bitmap, size_t first, size_t count, uint32_t *rows);
} job;

static uint64_t our_count(const void *bitmap, trial *attempt)
{
    (void)attempt;
    return tcb_bitmap_count(bitmap, COUNTED_ROWS);
}

/* Without the attribute, an x86 compiler would call a slow routine in place of the instruction. */
#if defined(__x86_64__) || defined(__i386__)
__attribute__((target("popcnt")))
#endif
static uint64_t
popcount_loop(const void *bitmap, trial *attempt)
{
    (void)attempt;
    const uint64_t *words = bitmap;
    uint64_t total = 0;
    for (size_t i = 0; i < COUNTED_ROWS / 64; i++)
        total += (uint64_t)__builtin_popcountll(words[i]);
    return total;
}

static uint64_t list_rows(const void *context, trial *attempt)
{
    (void)attempt;
    static _Alignas(64) uint32_t rows[BATCH];
    const job *work = context;
    uint64_t answer = 0;
    for (size_t first = 0; first < ROWS; first += BATCH) {
        size_t found = work->list(work->bitmap + first / 8, first, BATCH, rows);
        answer += found ? found + rows[0] + rows[found / 2] + rows[found - 1] : 0;
    }
    return answer;
}

static uint8_t *random_bitmap(unsigned percent)
{
    uint8_t *bitmap = allocate(ROWS / 8, 1);
    for (size_t row = 0; row < ROWS; row++)
        bitmap[row / 8] |= (uint8_t)((random_at(row) % 100 < percent) << row % 8);
    return bitmap;
}

static void race_lists(const char *id, unsigned percent, const store *arrow)
{
    uint8_t *bitmap = random_bitmap(percent);
    job ours = {bitmap, tcb_bitmap_list};
    job theirs = {bitmap, arrow ? arrow->list_bits : NULL};
    contest match = {.id = id, .name = text("list present rows of 2^23, at %u%%", percent)};
    enter(&match, (side){"tcbmap", list_rows, &ours, NULL, 0});
    if (arrow)
        enter(&match, (side){"Arrow SetBitRunReader", list_rows, &theirs, NULL, 2});
    compete(&match);
    free(bitmap);
}

void scan_presence(const char *id)
{
    uint8_t *bitmap = random_bitmap(50);
    contest match = {.id = id, .name = "count present rows of 2^20"};
    enter(&match, (side){"tcbmap", our_count, bitmap, NULL, 0});
    enter(&match, (side){"popcount loop", popcount_loop, bitmap, NULL, 3});
    compete(&match);
    free(bitmap);

    const store *arrow = find_store(IPC);
    race_lists(id, 1, arrow);
    race_lists(id, 50, arrow);
    race_lists(id, 97, arrow);
}
