/* Comparing and copying strings. Most are short, and for those a call would cost more than the
 * work. */
#ifndef TCB_CODEC_ENCODER_SHORT_STRINGS_H
#define TCB_CODEC_ENCODER_SHORT_STRINGS_H

#include "base/arith.h"

/* Bytes from both ends of a string. With its size, they tell apart all strings of up to
 * TCB_SHORT_STRING bytes. */
typedef struct tcb_string_ends {
    uint64_t front;
    uint64_t back;
} tcb_string_ends;

enum { TCB_SHORT_STRING = 16 };

TCB_INLINE tcb_string_ends tcb_ends_of(const void *data, size_t size)
{
    const uint8_t *bytes = data;
    if (size >= 8)
        return (tcb_string_ends){tcb_load_u64(bytes), tcb_load_u64(bytes + size - 8)};
    if (size >= 4)
        return (tcb_string_ends){tcb_load_u32(bytes), tcb_load_u32(bytes + size - 4)};
    if (!size)
        return (tcb_string_ends){0, 0};
    return (tcb_string_ends){bytes[0], (uint64_t)bytes[size / 2] << 8 | bytes[size - 1]};
}

TCB_INLINE bool tcb_same_bytes(const void *a, const void *b, size_t size)
{
    tcb_string_ends one = tcb_ends_of(a, size), other = tcb_ends_of(b, size);
    return one.front == other.front && one.back == other.back &&
           (size <= TCB_SHORT_STRING || memcmp(a, b, size) == 0);
}

/* Returns the end of the copy. */
TCB_INLINE uint8_t *tcb_copy_bytes(uint8_t *out, const void *data, size_t size)
{
    const uint8_t *bytes = data;
    if (size > TCB_SHORT_STRING) {
        memcpy(out, bytes, size);
    } else if (size >= 8) {
        memcpy(out, bytes, 8);
        memcpy(out + size - 8, bytes + size - 8, 8);
    } else if (size >= 4) {
        memcpy(out, bytes, 4);
        memcpy(out + size - 4, bytes + size - 4, 4);
    } else if (size) {
        out[0] = bytes[0];
        out[size / 2] = bytes[size / 2];
        out[size - 1] = bytes[size - 1];
    }
    return out + size;
}

#endif
