/* The stages of direct access, against models that are spelled out bit by bit. */
#include "kernels/cases.h"

enum { ROUNDS = 300 };

static uint32_t picked[MOST_ITEMS];

/* Fills `picked` with indexes below `limit`, the last one among them. */
static size_t pick_indexes(size_t limit)
{
    size_t count = any_count();
    for (size_t i = 0; i < count; i++)
        picked[i] = (uint32_t)(any_below(8) ? any_below(limit) : limit - 1);
    return count;
}

static uint8_t *guarded_fields(size_t size)
{
    return guarded_noise(INPUT, TCB_FIELD_LEAD + size) + TCB_FIELD_LEAD;
}

/* The listed slots and a range of them give the models, cut to `size` bytes. */
static void expect_numbers(const tcb_kernel_table *kernels, const tcb_direct *direct,
                           const uint64_t *models, size_t size)
{
    size_t count = pick_indexes(direct->slots), first = any_below(direct->slots);
    uint8_t *out = guarded(OUTPUT, count * size);
    expect(kernels->gather_numbers(direct, picked, 0, out, count));
    for (size_t i = 0; i < count; i++)
        expect(!memcmp(out + i * size, &models[picked[i]], size));
    count = direct->slots - first;
    out = guarded(OUTPUT, count * size);
    expect(kernels->gather_numbers(direct, NULL, first, out, count));
    for (size_t i = 0; i < count; i++)
        expect(!memcmp(out + i * size, &models[first + i], size));

    tcb_direct_cell cell = kernels->cell_reader(direct)(direct, first);
    expect(cell.bytes && !memcmp(&cell.number, &models[first], size));
}

void check_direct_bits(const tcb_kernel_table *kernels)
{
    static uint64_t models[MOST_ITEMS + 1];
    for (unsigned round = 0; round < ROUNDS; round++) {
        unsigned width = round % (TCB_WIDEST_DIRECT_FIELD + 1);
        width = width ? width : 64;
        uint32_t slots = 1 + (uint32_t)any_count();
        tcb_direct direct = {.base = any_bits(),
                             .value = any_below(2) ? TCB_VALUE_I32 : TCB_VALUE_I64};
        const uint8_t *in = guarded_fields(tcb_bitmap_size((size_t)slots * width));
        tcb_set_fields(&direct, TCB_FIELD_BITS, in, width, slots);
        for (size_t i = 0; i < slots; i++) {
            models[i] = direct.base;
            for (unsigned j = 0; j < width; j++)
                models[i] += (uint64_t)bit_of(in, i * width + j) << j;
        }
        expect_numbers(kernels, &direct, models, direct.value == TCB_VALUE_I64 ? 8 : 4);
    }
}

void check_direct_counters(const tcb_kernel_table *kernels)
{
    static uint64_t models[MOST_ITEMS + 1];
    for (unsigned round = 0; round < ROUNDS; round++) {
        unsigned width = 1 + round % TCB_COUNTER32_MAX_SIZE;
        uint32_t slots = 1 + (uint32_t)any_count();
        tcb_direct direct = {.value = TCB_VALUE_I32,
                             .stride = width + any_below(6),
                             .marks = tcb_counter_marks(width)};
        uint8_t *in = guarded_fields((slots - 1) * direct.stride + width);
        tcb_set_fields(&direct, TCB_FIELD_COUNTER1 + TCB_MIN(width - 1, 3), in, width * 8, slots);
        for (size_t i = 0; i < slots; i++) {
            uint64_t zigzag = any_bits() & tcb_low_bits(TCB_MIN(width * 7, 32));
            models[i] = (uint64_t)tcb_zigzag_decode(zigzag);
            for (unsigned j = 0; j < width; j++)
                in[i * direct.stride + j] =
                    (uint8_t)((zigzag >> j * 7 & 0x7F) | (j + 1 < width ? 0x80U : 0));
        }
        expect_numbers(kernels, &direct, models, 4);

        size_t spoiled = any_below(slots);
        in[spoiled * direct.stride + any_below(width)] ^= 0x80;
        for (size_t i = 0; i < slots && i < MOST_ITEMS; i++)
            picked[i] = (uint32_t)spoiled;
        void *out = guarded(OUTPUT, slots * sizeof(int32_t));
        expect(!kernels->gather_numbers(&direct, NULL, 0, out, slots));
        expect(!kernels->gather_numbers(&direct, picked, 0, out, TCB_MIN(slots, MOST_ITEMS)));
    }
}

/* Any bytes are ranks, so the model is the definition, and noise brings indexes out of range. */
static uint32_t model_rank(const uint8_t *rank, size_t last)
{
    uint32_t index = tcb_load_u32(rank + 4) - 1;
    for (size_t bit = 0; bit <= last; bit++)
        index += bit_of(rank, bit);
    return index;
}

static bool model_slot(const tcb_direct *direct, size_t row, uint32_t *slot)
{
    size_t index = row / 32, last = row % 32;
    if (direct->runs == TCB_LONG_RUNS) {
        const uint8_t *upper = direct->upper_ranks + row / 1024 * TCB_RANK_SIZE;
        last = bit_of(upper, index % 32) ? last : 31;
        index = model_rank(upper, index % 32);
    }
    if (index >= direct->rank_count)
        return false;
    *slot = model_rank(direct->ranks + index * TCB_RANK_SIZE, last);
    return *slot < direct->slots;
}

static uint8_t *guarded_ranks(guard_slot slot, size_t count, uint32_t most_before)
{
    uint8_t *ranks = guarded_noise(slot, count * TCB_RANK_SIZE);
    for (size_t i = 0; i < count; i++)
        tcb_store_u32(ranks + i * TCB_RANK_SIZE + 4, 1 + (uint32_t)any_below(most_before));
    return ranks;
}

void check_direct_slots(const tcb_kernel_table *kernels)
{
    enum { RANKS = 128, UPPER_RANKS = RANKS / 32, MOST_BEFORE = 1000 };
    for (unsigned round = 0; round < ROUNDS; round++) {
        uint32_t ranks = round % 2 ? 33 + (uint32_t)any_below(RANKS - 32) : RANKS;
        tcb_direct direct = {
            .runs = round % 2 ? TCB_LONG_RUNS : TCB_SHORT_RUNS,
            .ranks = guarded_ranks(INPUT, ranks, MOST_BEFORE),
            .upper_ranks = guarded_ranks(SECOND_INPUT, UPPER_RANKS, round % 5 ? ranks - 32 : ranks),
            .rank_count = ranks,
            .slots = MOST_BEFORE + (round % 7 ? 32 : 0)};
        size_t count = pick_indexes((size_t)RANKS * 32);
        uint32_t *slots = guarded(OUTPUT, count * sizeof *slots);
        bool sound = kernels->gather_slots(&direct, picked, slots, count), all_fit = true;
        for (size_t i = 0; i < count; i++) {
            uint32_t slot = 0;
            all_fit &= model_slot(&direct, picked[i], &slot);
            expect(!sound || slots[i] == slot);
        }
        expect(sound == all_fit);
    }
}

static bool is_text_of(tcb_string text, const uint8_t *entries, const uint32_t *offsets)
{
    size_t span = offsets[1] - offsets[0];
    size_t counter = span <= TCB_TEXT_SPAN1 ? 1 : span <= TCB_TEXT_SPAN2 ? 2 : 3;
    return text.data == (const char *)entries + offsets[0] + counter && text.size == span - counter;
}

void check_direct_spans(const tcb_kernel_table *kernels)
{
    static const uint32_t longest[] = {10, 70, 300, 9000};
    static uint32_t offsets[MOST_ITEMS + 2];
    static const uint8_t entries[1 << 21];
    for (unsigned round = 0; round < ROUNDS; round++) {
        uint32_t greatest = longest[round % 4], shift = (uint32_t)any_below(13);
        uint32_t items = 1 + (uint32_t)TCB_MIN(any_count(), sizeof entries / greatest - 1);
        while (greatest << shift > UINT16_MAX)
            shift--;
        uint8_t *lows = guarded(INPUT, ((size_t)items + 1) * 2);
        uint8_t *bases = guarded(SECOND_INPUT, ((size_t)(items >> shift) + 1) * 4);
        for (size_t i = 0; i <= items; i++) {
            offsets[i] = i ? offsets[i - 1] + 1 + (uint32_t)any_below(greatest) : 0;
            memcpy(lows + i * 2, &offsets[i], 2);
            tcb_store_u32(bases + (i >> shift) * 4, offsets[i >> shift << shift]);
        }
        tcb_direct direct = {.value = TCB_VALUE_TEXT,
                             .entries = entries,
                             .entry_count = items,
                             .offsets = {shift ? lows : NULL, bases, shift, offsets[items]}};
        size_t count = pick_indexes(items), first = any_below(items);
        tcb_string *out = guarded(OUTPUT, count * sizeof *out);
        expect(kernels->gather_spans(&direct, picked, 0, out, count));
        for (size_t i = 0; i < count; i++)
            expect(is_text_of(out[i], entries, offsets + picked[i]));
        out = guarded(OUTPUT, (items - first) * sizeof *out);
        expect(kernels->gather_spans(&direct, NULL, first, out, items - first));
        for (size_t i = first; i < items; i++)
            expect(is_text_of(out[i - first], entries, offsets + i));
        direct.offsets.total--;
        expect(!kernels->gather_spans(&direct, NULL, first, out, items - first));
        if (count) {
            picked[any_below(count)] = items - 1;
            out = guarded(OUTPUT, count * sizeof *out);
            expect(!kernels->gather_spans(&direct, picked, 0, out, count));
        }
    }
}

void check_gather_bits(const tcb_kernel_table *kernels)
{
    for (unsigned round = 0; round < ROUNDS; round++) {
        size_t rows = 1 + any_count(), count = pick_indexes(rows);
        const uint8_t *bits = guarded_fields(tcb_bitmap_size(rows));
        uint8_t *out = guarded_noise(OUTPUT, tcb_bitmap_size(count));
        kernels->gather_bits(bits, picked, out, count);
        for (size_t i = 0; i < tcb_bitmap_size(count) * 8; i++)
            expect(bit_of(out, i) == (i < count && bit_of(bits, picked[i])));
    }
}

void check_expand_runs(const tcb_kernel_table *kernels)
{
    static const size_t widths[] = {1, 4, 8, 16};
    for (unsigned round = 0; round < ROUNDS; round++) {
        size_t width = widths[round % 4], count = any_count(), runs = 1;
        const uint8_t *starts = guarded_bitmap(SECOND_INPUT, (count + 31) / 32 * 32);
        for (size_t i = 0; i < count; i++)
            runs += bit_of(starts, i);
        const uint8_t *values = guarded_noise(INPUT, runs * width + 64), *value = values;
        uint8_t *out = guarded(OUTPUT, count * width);
        kernels->expand_runs(values, width, (const void *)starts, out, count);
        for (size_t i = 0; i < count; i++) {
            value += bit_of(starts, i) * width;
            expect(!memcmp(out + i * width, value, width));
        }
        kernels->fill(out, count, values, width);
        for (size_t i = 0; i < count; i++)
            expect(!memcmp(out + i * width, values, width));
    }
}
