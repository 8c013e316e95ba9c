/* Values of any numeric type as the kernels take them, and what the kernels' answers mean. */
#ifndef TCB_KERNELS_NUMBERS_H
#define TCB_KERNELS_NUMBERS_H

#include "base/order.h"
#include "kernels/kernels.h"

/* At most TCB_MOST_NUMBERS values. Of strings and uuids, only `bytes` and `count` are used. */
typedef struct tcb_batch {
    tcb_ctype ctype;
    tcb_numbers numbers;
    uint64_t base; /* an integer's ordinal is this plus the number with tcb_sign_flip() applied */
} tcb_batch;

/* An array of a C type, at any alignment. Bools must be 0 or 1. */
tcb_batch tcb_batch_of(tcb_ctype ctype, bool is_unsigned, const void *values, size_t count);

TCB_INLINE uint64_t tcb_batch_ordinal(const tcb_batch *batch, size_t index)
{
    const tcb_numbers *numbers = &batch->numbers;
    if (numbers->kind == TCB_REALS)
        return tcb_real_ordinal(
            tcb_load_real(numbers->bytes + index * (numbers->width / 8), numbers->width));
    return batch->base + (tcb_number_at(numbers, index) ^ tcb_sign_flip(numbers));
}

/* The summarize_reals kernel without the NaNs. Returns whether there were any. */
bool tcb_summarize_without_nans(const tcb_numbers *reals, const uint8_t *bits,
                                tcb_real_summary *summary);

/* Sets the bit of each number whose ordinal is from `low` to `high`, and clears the others. */
void tcb_match_ordinals(const tcb_batch *batch, uint64_t low, uint64_t high, uint8_t *out);

/* The least and the greatest of the strings or uuids whose bit is 1, or false if there are none. */
bool tcb_text_extremes(const tcb_batch *batch, const uint8_t *bits, tcb_value *min, tcb_value *max);

#endif
