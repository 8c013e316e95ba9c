/* Testing numbers, for a bit each. */
#include "kernels/scalar.h"

void tcb_portable_match(const tcb_numbers *numbers, tcb_interval interval, uint8_t *out)
{
    uint64_t mask = tcb_low_bits(numbers->width);
    bool real = numbers->kind == TCB_REALS;
    for (size_t at = 0; at < numbers->count; at += 8) {
        unsigned byte = 0;
        for (size_t i = TCB_MIN(numbers->count - at, 8); i-- > 0;) {
            uint64_t number = tcb_number_at(numbers, at + i);
            if (real && number > mask / 2)
                number ^= mask / 2;
            byte = byte << 1 | (((number - interval.low) & mask) <= interval.span);
        }
        out[at / 8] = (uint8_t)byte;
    }
}

void tcb_portable_match_codes(const int32_t *codes, size_t count, const uint32_t *set,
                              size_t set_size, uint8_t *out)
{
    (void)set_size;
    for (size_t at = 0; at < count; at += 8) {
        unsigned byte = 0;
        for (size_t i = TCB_MIN(count - at, 8); i-- > 0;) {
            uint32_t code = (uint32_t)codes[at + i];
            byte = byte << 1 | (set[code / 32] >> code % 32 & 1);
        }
        out[at / 8] = (uint8_t)byte;
    }
}
