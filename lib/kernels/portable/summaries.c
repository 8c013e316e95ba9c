/* The least, the greatest and the sum of numbers. */
#include "kernels/reals.h"

void tcb_portable_summarize32(const int32_t *values, const uint8_t *bits, size_t count,
                              tcb_summary32 *summary)
{
    tcb_summary32 total = *summary;
    for (size_t i = 0; i < count; i++) {
        if (!tcb_bit(bits, i))
            continue;
        int32_t value = (int32_t)tcb_value_at(values, i);
        total.min = TCB_MIN(total.min, value);
        total.max = TCB_MAX(total.max, value);
        total.sum += value;
    }
    *summary = total;
}

tcb_summary tcb_portable_summarize(const tcb_numbers *numbers, const uint8_t *bits)
{
    if (numbers->width == 1)
        return tcb_summarize_bits(numbers, bits);
    tcb_summary summary = TCB_EMPTY_SUMMARY;
    uint64_t flip = tcb_sign_flip(numbers);
    for (size_t i = 0; i < numbers->count; i++) {
        if (!tcb_bit(bits, i))
            continue;
        uint64_t value = tcb_number_at(numbers, i) ^ flip;
        tcb_summary_add(&summary, (tcb_summary){value, value, {value, 0}});
    }
    return summary;
}

tcb_real_summary tcb_portable_summarize_reals(const tcb_numbers *reals, const uint8_t *bits)
{
    tcb_real_lanes lanes = {{0}, INFINITY, -INFINITY};
    return tcb_finish_reals(&lanes, reals, bits, 0);
}
