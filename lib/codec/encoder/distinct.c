#include "codec/encoder/distinct.h"

#include "base/hash.h"
#include "codec/packed/encode.h"

enum {
    /* A table this small costs little, so it is kept sparse and probes seldom collide. */
    MOST_SPARSE_NUMBERS = 1 << 14,
    /* An estimate keeps one distinct string in this many, chosen by hash. */
    SAMPLE_RATE = 64
};

tcb_distinct tcb_distinct_start(tcb_spill *spill)
{
    return (tcb_distinct){.strings = tcb_pool_start(&spill->scratch),
                          .numbers.heap = &spill->scratch,
                          .codes = tcb_list_start(TCB_AS_I32, spill)};
}

void tcb_distinct_release(tcb_distinct *distinct)
{
    tcb_pool_release(&distinct->strings);
    tcb_buffer_release(&distinct->numbers);
    tcb_list_release(&distinct->codes);
    distinct->count = 0;
    distinct->raw_size = 0;
}

typedef struct distinct_search {
    tcb_distinct *found;
    uint64_t most_entries;
    uint64_t most_text;
    /* For numbers. */
    size_t width;
    tcb_buffer slots; /* a uint32 each: a code + 1, or 0 */
    unsigned slot_bits;
} distinct_search;

static tcb_status code_strings(void *context, const tcb_frame *frame, tcb_error *error)
{
    const distinct_search *search = context;
    tcb_pool *pool = &search->found->strings;
    int32_t of_entries[TCB_FRAME_VALUES], codes[TCB_FRAME_VALUES];
    TCB_TRY(tcb_pool_add(pool, frame->entries, frame->entry_count, of_entries, error));
    if (pool->count > search->most_entries || pool->text.bytes > search->most_text)
        return TCB_ABSENT;
    for (size_t i = 0; i < frame->count; i++)
        codes[i] = of_entries[frame->codes[i]];
    return tcb_list_append(&search->found->codes, codes, NULL, 0, frame->count, error);
}

TCB_INLINE uint64_t number_bits_at(const uint8_t *numbers, size_t width, size_t index)
{
    return width == sizeof(uint32_t) ? tcb_load_u32(numbers + index * width)
                                     : tcb_load_u64(numbers + index * width);
}

/* The slot that holds `number`, or the free one where it belongs. No output depends on the seed,
 * and an address is hard for crafted input to guess. */
TCB_INLINE uint32_t *find_number_slot(uint32_t *slots, unsigned bits, const uint8_t *entries,
                                      size_t width, uint64_t number)
{
    uint64_t high,
        low = tcb_mul_wide(number ^ (uintptr_t)slots, UINT64_C(0x9E3779B97F4A7C15), &high);
    size_t at = (size_t)((low ^ high) * UINT64_C(0xD6E8FEB86659FD93) >> (64 - bits));
    while (slots[at] && number_bits_at(entries, width, slots[at] - 1) != number)
        at = (at + 1) & (((size_t)1 << bits) - 1);
    return &slots[at];
}

static tcb_status reserve_number_slots(distinct_search *search, size_t more, tcb_error *error)
{
    tcb_distinct *found = search->found;
    TCB_TRY(tcb_buffer_reserve(&found->numbers, more * search->width, error));
    uint64_t entries = (uint64_t)found->count + more;
    unsigned bits = tcb_bit_width(entries) + 1 + (entries < MOST_SPARSE_NUMBERS);
    if (bits <= search->slot_bits)
        return TCB_OK;
    tcb_buffer_release(&search->slots);
    TCB_TRY(tcb_buffer_reserve(&search->slots, (uint64_t)sizeof(uint32_t) << bits, error));
    uint32_t *slots = memset(search->slots.data, 0, search->slots.capacity);
    search->slot_bits = bits;
    const uint8_t *numbers = found->numbers.data;
    for (uint32_t code = 0; code < found->count; code++)
        *find_number_slot(slots, bits, numbers, search->width,
                          number_bits_at(numbers, search->width, code)) = code + 1;
    return TCB_OK;
}

TCB_INLINE void look_up_numbers(const distinct_search *search, const tcb_frame *frame, size_t width,
                                int32_t *codes)
{
    uint32_t *slots = (void *)search->slots.data, count = search->found->count;
    unsigned bits = search->slot_bits;
    uint8_t *entries = search->found->numbers.data;
    const uint8_t *values = frame->values;
    for (size_t i = 0, end = frame->count; i < end; i++) {
        uint32_t *slot =
            find_number_slot(slots, bits, entries, width, number_bits_at(values, width, i));
        if (!*slot) {
            memcpy(entries + count * width, values + i * width, width);
            *slot = ++count;
        }
        codes[i] = (int32_t)(*slot - 1);
    }
    search->found->count = count;
    search->found->numbers.size = count * width;
}

static tcb_status code_numbers(void *context, const tcb_frame *frame, tcb_error *error)
{
    distinct_search *search = context;
    int32_t codes[TCB_FRAME_VALUES];
    TCB_TRY(reserve_number_slots(search, frame->count, error));
    if (search->width == sizeof(uint32_t))
        look_up_numbers(search, frame, sizeof(uint32_t), codes);
    else
        look_up_numbers(search, frame, sizeof(uint64_t), codes);
    if (search->found->count > search->most_entries)
        return TCB_ABSENT;
    return tcb_list_append(&search->found->codes, codes, NULL, 0, frame->count, error);
}

tcb_status tcb_find_distinct(tcb_distinct *distinct, const tcb_list *values, uint64_t most_entries,
                             uint64_t most_text, tcb_error *error)
{
    distinct_search search = {distinct, most_entries, most_text, values->width,
                              .slots.heap = distinct->numbers.heap};
    bool strings = values->ctype == TCB_AS_STRING;
    tcb_status status = tcb_list_derive(&distinct->codes, values,
                                        strings ? code_strings : code_numbers, &search, error);
    tcb_buffer_release(&search.slots);
    tcb_pool_freeze(&distinct->strings);
    if (status != TCB_OK) {
        tcb_distinct_release(distinct);
        return status;
    }
    distinct->count += distinct->strings.count;
    distinct->raw_size = distinct->numbers.size;
    for (size_t i = 0; i < distinct->strings.count; i++)
        distinct->raw_size += tcb_string_raw_size(tcb_pool_entries(&distinct->strings)[i]);
    return TCB_OK;
}

typedef struct distinct_sample {
    tcb_pool pool;
    uint64_t most_entries;
    uint64_t most_text;
    uint64_t runs;
    uint64_t last_hash;
} distinct_sample;

/* The hash has no seed, since the file's bytes depend on the estimate. */
static tcb_status sample_strings(void *context, const tcb_frame *frame, tcb_error *error)
{
    distinct_sample *sample = context;
    uint64_t hashes[TCB_FRAME_VALUES];
    for (size_t i = 0; i < frame->entry_count; i++) {
        hashes[i] = tcb_hash(frame->entries[i].data, frame->entries[i].size, 0);
        if (hashes[i] % SAMPLE_RATE == 0)
            TCB_TRY(tcb_pool_add(&sample->pool, &frame->entries[i], 1, &(int32_t){0}, error));
    }
    uint64_t runs = sample->runs, last = sample->last_hash;
    for (size_t i = 0; i < frame->count; last = hashes[frame->codes[i++]])
        runs += hashes[frame->codes[i]] != last;
    sample->runs = runs;
    sample->last_hash = last;
    return sample->pool.count > sample->most_entries || sample->pool.text.bytes > sample->most_text
               ? TCB_ABSENT
               : TCB_OK;
}

tcb_status tcb_estimate_distinct(const tcb_list *strings, uint64_t most_entries, uint64_t most_text,
                                 tcb_distinct_estimate *estimate, tcb_error *error)
{
    distinct_sample sample = {.pool = tcb_pool_start(&strings->frames.spill->scratch),
                              .most_entries = most_entries / SAMPLE_RATE,
                              .most_text = most_text / SAMPLE_RATE};
    tcb_status status = tcb_list_visit_entries(strings, sample_strings, &sample, error);
    *estimate =
        (tcb_distinct_estimate){(uint64_t)sample.pool.count * SAMPLE_RATE,
                                (uint64_t)sample.pool.text.bytes * SAMPLE_RATE, sample.runs};
    tcb_pool_release(&sample.pool);
    return status;
}
