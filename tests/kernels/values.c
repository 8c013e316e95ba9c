/* Bit unpacking, and the passes over decoded values. */
#include "kernels/cases.h"

static void expect_unpacked(const tcb_kernel_table *kernels, unsigned bit, unsigned width,
                            size_t count)
{
    size_t size = tcb_bitmap_size(bit + count * width) + any_below(2) * any_below(40);
    const uint8_t *in = guarded_noise(INPUT, size);
    uint64_t base = any_bits();
    int32_t *narrow = guarded(OUTPUT, count * sizeof *narrow);
    int64_t *wide = guarded(SECOND_INPUT, count * sizeof *wide);
    kernels->unpack32(in, size, bit, width, (int32_t)base, narrow, count);
    kernels->unpack64(in, size, bit, width, (int64_t)base, wide, count);
    for (size_t i = 0; i < count; i++) {
        uint64_t model = base;
        for (unsigned j = 0; j < width; j++)
            model += (uint64_t)bit_of(in, bit + i * width + j) << j;
        expect(narrow[i] == (int32_t)model && wide[i] == (int64_t)model);
    }
}

void check_unpack(const tcb_kernel_table *kernels)
{
    for (unsigned width = 1; width <= 64; width++)
        for (unsigned bit = 0; bit < 8; bit++) {
            for (size_t count = 0; count < 34; count++)
                expect_unpacked(kernels, bit, width, count);
            expect_unpacked(kernels, bit, width, 200 + any_below(200));
        }
}

/* Values below `limit`, at any address. */
static uint8_t *values_below(size_t count, uint32_t limit)
{
    uint8_t *values = guarded(INPUT, count * 4 + any_below(2) * any_below(4));
    for (size_t i = 0; i < count; i++)
        tcb_store_u32(values + i * 4, (uint32_t)any_below(limit));
    return values;
}

void check_all_below(const tcb_kernel_table *kernels)
{
    static const uint32_t limits[] = {1, 100, INT32_MAX, UINT32_MAX};
    for (size_t count = 0; count < 200; count++) {
        uint32_t limit = limits[any_below(TCB_COUNT_OF(limits))];
        uint8_t *values = values_below(count, limit);
        expect(kernels->all_below((void *)values, count, 0) == (count == 0));
        for (size_t i = 0; i < count; i++) {
            tcb_store_u32(values + i * 4, any_below(2) ? limit : UINT32_MAX);
            expect(!kernels->all_below((void *)values, count, limit));
            tcb_store_u32(values + i * 4, limit - 1);
            expect(kernels->all_below((void *)values, count, limit));
        }
    }
}

void check_gather(const tcb_kernel_table *kernels)
{
    for (size_t width = 4; width <= 16; width *= 2)
        for (size_t count = 0; count < 600; count++) {
            size_t size = 1 + (count < 200 ? any_count() : any_below(600 / width));
            const uint8_t *entries = guarded_noise(SECOND_INPUT, size * width + any_below(2));
            const uint8_t *codes = values_below(count, (uint32_t)size);
            uint8_t *out = guarded(OUTPUT, count * width + any_below(2));
            kernels->gather(entries, width, (const void *)codes, out, count);
            for (size_t i = 0; i < count; i++)
                expect(
                    !memcmp(out + i * width, entries + tcb_load_u32(codes + i * 4) * width, width));
        }
}

void check_narrow_bytes(const tcb_kernel_table *kernels)
{
    for (int round = 0; round < 2000; round++) {
        size_t count = any_count();
        uint8_t *values = values_below(count, 256), *out = guarded(OUTPUT, count);
        bool fit = count == 0 || any_below(2);
        if (!fit)
            values[any_below(count) * 4 + 1 + any_below(3)] = (uint8_t)(1 << any_below(8));
        expect(kernels->narrow_bytes((void *)values, out, count) == fit);
        for (size_t i = 0; i < count; i++)
            expect(out[i] == values[i * 4]);
    }
}

void check_clear_absent(const tcb_kernel_table *kernels)
{
    static const size_t widths[] = {1, 4, 8, 16};
    static uint8_t before[MOST_ITEMS * 16];
    for (size_t round = 0; round < 2000; round++) {
        size_t count = any_count(), width = widths[round % 4];
        const uint8_t *bits = guarded_bitmap(INPUT, count);
        const uint8_t *empty = guarded_noise(SECOND_INPUT, width);
        uint8_t *values = guarded_noise(OUTPUT, count * width + any_below(2));
        memcpy(before, values, count * width);
        kernels->clear_absent(values, width, bits, count, empty);
        for (size_t i = 0; i < count; i++)
            expect(
                !memcmp(values + i * width, bit_of(bits, i) ? before + i * width : empty, width));
    }
}

static void expect_summary(const tcb_kernel_table *kernels, const uint8_t *values,
                           const uint8_t *bits, size_t count)
{
    tcb_summary32 summary =
        any_below(4) ? (tcb_summary32){INT32_MAX, INT32_MIN, 0} : (tcb_summary32){-5, 1 << 30, -99};
    tcb_summary32 model = summary;
    kernels->summarize32((const void *)values, bits, count, &summary);
    for (size_t i = 0; i < count; i++)
        if (!bits || bit_of(bits, i)) {
            int32_t value = (int32_t)tcb_load_u32(values + i * 4);
            model = (tcb_summary32){TCB_MIN(model.min, value), TCB_MAX(model.max, value),
                                    model.sum + value};
        }
    expect(summary.min == model.min && summary.max == model.max && summary.sum == model.sum);
}

void check_summarize32(const tcb_kernel_table *kernels)
{
    for (int round = 0; round < 3000; round++) {
        size_t count = any_count();
        const uint8_t *values = values_below(count, UINT32_MAX >> any_below(2) * any_below(16));
        expect_summary(kernels, values, round % 4 ? guarded_bitmap(SECOND_INPUT, count) : NULL,
                       count);
    }
}

/* Enough of the largest values to overflow any sum kept in 32-bit parts. */
void check_summarize32_extremes(const tcb_kernel_table *kernels)
{
    enum { COUNT = 200003 };
    static const int32_t extremes[] = {INT32_MAX, INT32_MIN, -1, 0xFFFF};
    for (size_t i = 0; i < TCB_COUNT_OF(extremes); i++) {
        int32_t *values = guarded(INPUT, COUNT * sizeof *values);
        kernels->fill32(values, COUNT, extremes[i]);
        expect_summary(kernels, (void *)values, NULL, COUNT);
        /* Outliers at every distance, on both sides of where 32 bits stop being enough. */
        for (size_t at = 0; at < COUNT; at += 4099)
            values[at] ^= 1 << at % 31;
        expect_summary(kernels, (void *)values, NULL, COUNT);
        expect_summary(kernels, (void *)values, guarded_bitmap(SECOND_INPUT, COUNT), COUNT);
    }
}
