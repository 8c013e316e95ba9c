/* Packing numbers into bits, and growing bitmaps. */
#ifndef TCB_CODEC_PACKED_ENCODE_H
#define TCB_CODEC_PACKED_ENCODE_H

#include "base/arith.h"
#include "base/buffer.h"

/* Encoders store whole words, so their output needs this much room past its end. */
enum { TCB_ENCODE_SLACK = 8 };

/* The bits in `number`, which is 0 for 0. */
static inline unsigned tcb_bit_width(uint64_t number)
{
    return number ? 64 - tcb_leading_zeros(number) : 0;
}

static inline uint64_t tcb_packed_size(uint64_t count, unsigned width)
{
    return tcb_divide_up(count * width, 8);
}

/* Packs each value less `base`, which must fit `width` bits, and returns the end. */
uint8_t *tcb_pack32(uint8_t *out, const int32_t *values, size_t count, int32_t base,
                    unsigned width);
uint8_t *tcb_pack64(uint8_t *out, const int64_t *values, size_t count, int64_t base,
                    unsigned width);

/* Copies `count` bits from bit `first` of `bits` to bit `at` of `out`, and zeroes the rest of the
 * last byte. NULL `bits` are all ones. */
void tcb_copy_bits_to(uint8_t *out, size_t at, const uint8_t *bits, size_t first, size_t count);

/* Start one as {.bytes.heap = heap}. Its padding bits are always 0. */
typedef struct tcb_bit_list {
    tcb_buffer bytes;
    size_t count;
} tcb_bit_list;

TCB_MUST_CHECK tcb_status tcb_bit_list_append(tcb_bit_list *bitmap, const uint8_t *bits,
                                              size_t first, size_t count, tcb_error *error);
void tcb_bit_list_truncate(tcb_bit_list *bitmap, size_t count);

#endif
