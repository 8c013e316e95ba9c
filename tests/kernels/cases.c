/* The list of cases, and their random and guarded inputs. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/hash.h"
#include "kernels/cases.h"
#include "ports/system.h"

#define CASE(name)                                                                                 \
    {                                                                                              \
#name, check_##name                                                                        \
    }

const kernel_case kernel_cases[] = {
    CASE(counter_examples),
    CASE(decode_varints),
    CASE(skip_varints),
    CASE(prefix_sum),
    CASE(runs),
    CASE(fill),
    CASE(unpack),
    CASE(all_below),
    CASE(gather),
    CASE(narrow_bytes),
    CASE(clear_absent),
    CASE(direct_bits),
    CASE(direct_counters),
    CASE(direct_slots),
    CASE(direct_spans),
    CASE(gather_bits),
    CASE(expand_runs),
    CASE(summarize),
    CASE(summarize32),
    CASE(summarize32_extremes),
    CASE(summarize_fullest),
    CASE(summarize_reals),
    CASE(match),
    CASE(match_codes),
    CASE(utf8_sequences),
    CASE(utf8_texts),
    CASE(match_bytes),
    CASE(checksum),
    CASE(bitmap_scans),
    CASE(combine_bits),
};
const size_t kernel_case_count = TCB_COUNT_OF(kernel_cases);

static const tcb_kernel_table *variant;
static uint64_t random_seed, draws;

void run_kernel_case(const kernel_case *test, uint64_t seed)
{
    random_seed = seed;
    for (size_t i = 0; (variant = tcb_kernel_variant(i)) != NULL; i++) {
        draws = 0;
        test->run(variant);
    }
}

void case_failed(const char *file, int line, const char *condition)
{
    (void)fprintf(stderr, "%s:%d: %s kernels, after draw %" PRIu64 ": failed: %s\n", file, line,
                  variant->name, draws, condition);
    exit(EXIT_FAILURE);
}

uint64_t any_bits(void)
{
    draws++;
    return tcb_hash(&draws, sizeof draws, random_seed);
}

size_t any_below(size_t limit)
{
    return (size_t)(any_bits() % limit);
}

size_t any_count(void)
{
    static const size_t limits[] = {10, 70, 70, 300, 300, MOST_ITEMS};
    return any_below(limits[any_below(TCB_COUNT_OF(limits))] + 1);
}

void *guarded(guard_slot slot, size_t size)
{
    enum { ROOM = 1 << 20 };
    static uint8_t *rooms[GUARD_SLOTS];
    if (!rooms[slot])
        rooms[slot] = system_guarded_pages(ROOM);
    expect(size <= ROOM);
    uint8_t *piece = rooms[slot] + (any_below(4) ? ROOM - size : 0);
    /* So that one variant cannot pass on what another left behind. */
    return memset(piece, 0xA5, size);
}

void *guarded_copy(guard_slot slot, const void *bytes, size_t size)
{
    return memcpy(guarded(slot, size), bytes, size);
}

uint8_t *guarded_noise(guard_slot slot, size_t size)
{
    uint8_t *bytes = guarded(slot, size);
    for (size_t at = 0; at < size; at += 8) {
        uint64_t noise = any_bits();
        memcpy(bytes + at, &noise, TCB_MIN(size - at, 8));
    }
    return bytes;
}

uint8_t *guarded_bitmap(guard_slot slot, size_t count)
{
    static const size_t per_thousand[] = {0, 1, 10, 60, 500, 970, 999, 1000};
    size_t density = per_thousand[any_below(TCB_COUNT_OF(per_thousand))];
    size_t run = any_below(3) ? 1 : 1 + any_below(700);
    uint8_t *bits = guarded_noise(slot, tcb_bitmap_size(count));
    bool one = false;
    for (size_t i = 0; i < count; i++) {
        if (i % run == 0)
            one = any_below(1000) < density;
        bits[i / 8] ^= (uint8_t)((bit_of(bits, i) != one) << i % 8);
    }
    return bits;
}
