/* The kernels over packed numbers: summaries and matches. */
#include <math.h>

#include "kernels/cases.h"

static uint64_t model_number(const tcb_numbers *numbers, size_t index)
{
    uint64_t number = 0;
    for (unsigned bit = 0; bit < numbers->width; bit++)
        number |= (uint64_t)bit_of(numbers->bytes, index * numbers->width + bit) << bit;
    return number;
}

static tcb_numbers any_numbers(unsigned width, size_t count)
{
    size_t size = tcb_bitmap_size(count * width) + any_below(2) * any_below(80);
    bool is_signed = width % 32 == 0 && any_below(2);
    return (tcb_numbers){guarded_noise(INPUT, size), size, count, width,
                         is_signed ? TCB_SIGNED : TCB_UNSIGNED};
}

static void expect_summary_of(const tcb_kernel_table *kernels, const tcb_numbers *numbers,
                              const uint8_t *bits)
{
    tcb_summary summary = kernels->summarize(numbers, bits);
    uint64_t min = UINT64_MAX, max = 0, low = 0, high = 0;
    for (size_t i = 0; i < numbers->count; i++) {
        if (bits && !bit_of(bits, i))
            continue;
        uint64_t number = model_number(numbers, i);
        if (numbers->kind == TCB_SIGNED)
            number ^= UINT64_C(1) << (numbers->width - 1);
        min = TCB_MIN(min, number);
        max = TCB_MAX(max, number);
        low += number;
        high += low < number;
    }
    expect(summary.min == min && summary.max == max);
    expect(summary.sum.low == low && summary.sum.high == high);
}

void check_summarize(const tcb_kernel_table *kernels)
{
    for (unsigned width = 1; width <= 64; width++) {
        for (int round = 0; round < (width % 32 ? 20 : 100); round++) {
            tcb_numbers numbers = any_numbers(width, any_count());
            expect_summary_of(kernels, &numbers,
                              round % 3 ? guarded_bitmap(SECOND_INPUT, numbers.count) : NULL);
        }
    }
}

/* The most numbers, each the largest of its width, must not overflow any partial sum. */
void check_summarize_fullest(const tcb_kernel_table *kernels)
{
    for (unsigned width = 1; width <= 64; width++) {
        size_t size = (size_t)TCB_MOST_NUMBERS / 8 * width;
        tcb_numbers numbers = {memset(guarded(INPUT, size), UINT8_MAX, size), size,
                               TCB_MOST_NUMBERS, width, TCB_UNSIGNED};
        tcb_summary summary = kernels->summarize(&numbers, NULL);
        uint64_t largest = tcb_low_bits(width);
        expect(summary.min == largest && summary.max == largest);
        expect(summary.sum.low == largest << 16 && summary.sum.high == largest >> 48);
    }
}

/* Of many sizes, so that any other order of adding gives other bits. An absent one is noise. */
static tcb_numbers any_reals(unsigned width, size_t count, const uint8_t *bits)
{
    uint8_t *bytes = guarded_noise(INPUT, count * width / 8 + any_below(2));
    bool zeros = any_below(8) == 0;
    for (size_t i = 0; i < count; i++) {
        double wide = zeros ? 0 : (double)any_below(1 << 30) / (double)(1 + any_below(1 << i % 30));
        wide = any_below(2) ? wide : -wide;
        float narrow = (float)wide;
        if (!bits || bit_of(bits, i))
            memcpy(bytes + i * width / 8, width == 32 ? (void *)&narrow : &wide, width / 8);
    }
    return (tcb_numbers){bytes, count * width / 8, count, width, TCB_REALS};
}

static bool same_bits(double a, double b)
{
    return tcb_load_u64(&a) == tcb_load_u64(&b);
}

static tcb_real_summary model_real_summary(const tcb_numbers *reals, const uint8_t *bits)
{
    double lanes[32] = {0}, min = INFINITY, max = -INFINITY;
    for (size_t i = 0; i < reals->count; i++) {
        if (bits && !bit_of(bits, i))
            continue;
        double value = tcb_load_real(reals->bytes + i * reals->width / 8, reals->width);
        lanes[i % 32] += value;
        min = TCB_MIN(min, value);
        max = TCB_MAX(max, value);
    }
    for (size_t half = 16; half; half /= 2)
        for (size_t i = 0; i < half; i++)
            lanes[i] += lanes[i + half];
    return (tcb_real_summary){min == 0 ? 0 : min, max == 0 ? 0 : max, lanes[0]};
}

void check_summarize_reals(const tcb_kernel_table *kernels)
{
    for (int round = 0; round < 1000; round++) {
        size_t count = any_count();
        const uint8_t *bits = round % 3 ? guarded_bitmap(SECOND_INPUT, count) : NULL;
        tcb_numbers reals = any_reals(round % 2 ? 32 : 64, count, bits);
        tcb_real_summary summary = kernels->summarize_reals(&reals, bits);
        tcb_real_summary model = model_real_summary(&reals, bits);
        expect(same_bits(summary.sum, model.sum));
        expect(same_bits(summary.min, model.min) && same_bits(summary.max, model.max));
        if (count && !bits) {
            size_t size = reals.width / 8;
            memset((uint8_t *)reals.bytes + any_below(count) * size, UINT8_MAX, size);
            expect(isnan(kernels->summarize_reals(&reals, NULL).sum));
        }
    }
}

static uint64_t model_operand(const tcb_numbers *numbers, size_t index)
{
    uint64_t number = model_number(numbers, index);
    uint64_t sign = numbers->width == 32 ? UINT64_C(1) << 31 : UINT64_C(1) << 63;
    return numbers->kind == TCB_REALS && number & sign ? number ^ (sign - 1) : number;
}

static void expect_zero_padding(const uint8_t *bits, size_t count)
{
    expect(count % 8 == 0 || bits[count / 8] >> count % 8 == 0);
}

static void expect_matches(const tcb_kernel_table *kernels, const tcb_numbers *numbers)
{
    /* Each end is on one of the numbers or just beside it. */
    uint64_t ends[2], mask = tcb_low_bits(numbers->width);
    for (size_t i = 0; i < 2; i++)
        ends[i] = (numbers->count ? model_operand(numbers, any_below(numbers->count)) : 0) +
                  any_below(3) - 1;
    tcb_interval interval = {ends[0], any_below(4) ? (ends[1] - ends[0]) & mask : 0};
    uint8_t *out = guarded(OUTPUT, tcb_bitmap_size(numbers->count));
    kernels->match(numbers, interval, out);
    for (size_t i = 0; i < numbers->count; i++)
        expect(bit_of(out, i) ==
               (((model_operand(numbers, i) - interval.low) & mask) <= interval.span));
    expect_zero_padding(out, numbers->count);
}

void check_match(const tcb_kernel_table *kernels)
{
    for (unsigned width = 1; width <= 64; width++) {
        for (int round = 0; round < (width % 32 ? 20 : 100); round++) {
            tcb_numbers numbers = any_numbers(width, any_count());
            if (width % 32 == 0 && round % 2)
                numbers.kind = TCB_REALS;
            expect_matches(kernels, &numbers);
        }
    }
}

void check_match_codes(const tcb_kernel_table *kernels)
{
    for (int round = 0; round < 500; round++) {
        size_t count = any_count(), set_size = 1 + any_below(round % 2 ? 300 : 5000);
        size_t words = (size_t)tcb_divide_up(TCB_MAX(set_size, TCB_SMALL_SET), 32);
        const uint8_t *set = guarded_noise(SECOND_INPUT, words * 4);
        int32_t *codes = guarded(INPUT, count * sizeof *codes);
        for (size_t i = 0; i < count; i++)
            codes[i] = (int32_t)any_below(set_size);
        uint8_t *out = guarded(OUTPUT, tcb_bitmap_size(count));
        kernels->match_codes(codes, count, (const void *)set, set_size, out);
        for (size_t i = 0; i < count; i++)
            expect(bit_of(out, i) == bit_of(set, (size_t)codes[i]));
        expect_zero_padding(out, count);
    }
}
