/* Counters: signed integers, zigzag encoded and stored 7 bits a byte. The tool shares this file. */
#ifndef TCB_BASE_COUNTER_H
#define TCB_BASE_COUNTER_H

#include "base/arith.h"

enum { TCB_COUNTER32_MAX_SIZE = 5, TCB_COUNTER64_MAX_SIZE = 10 };

static inline uint64_t tcb_zigzag_encode(int64_t value)
{
    return (uint64_t)value << 1 ^ (value < 0 ? UINT64_MAX : 0);
}

/* At the width of its unsigned argument, so that a kernel can stay in 32 bits. */
#define TCB_ZIGZAG_DECODE(zigzag) ((zigzag) >> 1 ^ (0 - (1 & (zigzag))))

static inline int64_t tcb_zigzag_decode(uint64_t zigzag)
{
    return (int64_t)TCB_ZIGZAG_DECODE(zigzag);
}

/* Decodes a counter of `bits` bits from at most `size` bytes. Returns its length, or 0 if it is
 * unfinished or too large. */
TCB_INLINE size_t tcb_counter_get(const uint8_t *bytes, size_t size, unsigned bits, int64_t *value)
{
    uint64_t zigzag = 0;
    for (unsigned i = 0; i * 7 < bits && i < size; i++) {
        uint64_t byte = bytes[i];
        zigzag |= (byte & 0x7F) << i * 7;
        if (byte < 0x80) {
            *value = tcb_zigzag_decode(zigzag);
            return bits - i * 7 >= 7 || byte >> (bits - i * 7) == 0 ? i + 1 : 0;
        }
    }
    return 0;
}

TCB_INLINE size_t tcb_counter32_get(const uint8_t *bytes, size_t size, int32_t *value)
{
    /* Most counters are one byte. It is loaded once because mapped bytes can change. */
    uint8_t first = size ? bytes[0] : 0x80;
    if (TCB_LIKELY(first < 0x80)) {
        *value = (int32_t)tcb_zigzag_decode(first);
        return 1;
    }
    int64_t wide = 0;
    size_t length = tcb_counter_get(bytes, size, 32, &wide);
    *value = (int32_t)wide;
    return length;
}

/* Writes the shortest form, which is the same at both widths, and returns its length. */
static inline size_t tcb_counter_put(uint8_t *bytes, int64_t value)
{
    size_t length = 0;
    uint64_t zigzag = tcb_zigzag_encode(value);
    for (; zigzag >= 0x80; zigzag >>= 7)
        bytes[length++] = (uint8_t)(zigzag | 0x80);
    bytes[length++] = (uint8_t)zigzag;
    return length;
}

#endif
