#include "kernels/simd/tables.h"

#define PLACE(byte, bit)                                                                           \
    ((uint64_t)((byte) >> (bit)&1) * (bit) << 8 * __builtin_popcount((byte) & ((1 << (bit)) - 1)))
#define PLACES_1(byte)                                                                             \
    (PLACE(byte, 1) | PLACE(byte, 2) | PLACE(byte, 3) | PLACE(byte, 4) | PLACE(byte, 5) |          \
     PLACE(byte, 6) | PLACE(byte, 7))
#define PLACES_4(at) PLACES_1(at), PLACES_1((at) + 1), PLACES_1((at) + 2), PLACES_1((at) + 3)
#define PLACES_16(at) PLACES_4(at), PLACES_4((at) + 4), PLACES_4((at) + 8), PLACES_4((at) + 12)
#define PLACES_64(at)                                                                              \
    PLACES_16(at), PLACES_16((at) + 16), PLACES_16((at) + 32), PLACES_16((at) + 48)

const uint64_t tcb_bit_places[256] = {PLACES_64(0), PLACES_64(64), PLACES_64(128), PLACES_64(192)};

enum {
    UTF8_CUT = 1 << 0,       /* a lead, then no continuation */
    UTF8_STRAY = 1 << 1,     /* ASCII, then a continuation */
    UTF8_LONG_2 = 1 << 2,    /* C0-C1, then a continuation */
    UTF8_LONG_3 = 1 << 3,    /* E0, then 80-9F */
    UTF8_SURROGATE = 1 << 4, /* ED, then A0-BF */
    UTF8_F_8X = 1 << 5,      /* F0 (overlong) or F5-FF (too large), then 80-8F */
    UTF8_LARGE = 1 << 6,     /* F4-FF, then 90-BF */
    UTF8_FOLLOWS = 1 << 7,   /* two continuations */

    UTF8_ANY_LOW = UTF8_CUT | UTF8_STRAY | UTF8_FOLLOWS,
    UTF8_PAST_4 = UTF8_ANY_LOW | UTF8_F_8X | UTF8_LARGE,
    UTF8_CONTINUATION = UTF8_STRAY | UTF8_LONG_2 | UTF8_FOLLOWS,
};

#define FOUR_TIMES(entry) entry, entry, entry, entry

const uint8_t tcb_utf8_first_high[16] = {
    FOUR_TIMES(UTF8_STRAY),
    FOUR_TIMES(UTF8_STRAY),
    FOUR_TIMES(UTF8_FOLLOWS),
    [0xC] = UTF8_CUT | UTF8_LONG_2,
    [0xD] = UTF8_CUT,
    [0xE] = UTF8_CUT | UTF8_LONG_3 | UTF8_SURROGATE,
    [0xF] = UTF8_CUT | UTF8_F_8X | UTF8_LARGE,
};

const uint8_t tcb_utf8_first_low[16] = {
    [0x0] = UTF8_ANY_LOW | UTF8_LONG_2 | UTF8_LONG_3 | UTF8_F_8X,
    [0x1] = UTF8_ANY_LOW | UTF8_LONG_2,
    [0x2] = UTF8_ANY_LOW,
    [0x3] = UTF8_ANY_LOW,
    [0x4] = UTF8_ANY_LOW | UTF8_LARGE,
    FOUR_TIMES(UTF8_PAST_4),
    FOUR_TIMES(UTF8_PAST_4),
    [0xD] = UTF8_PAST_4 | UTF8_SURROGATE,
    [0xE] = UTF8_PAST_4,
    [0xF] = UTF8_PAST_4,
};

const uint8_t tcb_utf8_second_high[16] = {
    FOUR_TIMES(UTF8_CUT),
    FOUR_TIMES(UTF8_CUT),
    [0x8] = UTF8_CONTINUATION | UTF8_LONG_3 | UTF8_F_8X,
    [0x9] = UTF8_CONTINUATION | UTF8_LONG_3 | UTF8_LARGE,
    [0xA] = UTF8_CONTINUATION | UTF8_SURROGATE | UTF8_LARGE,
    [0xB] = UTF8_CONTINUATION | UTF8_SURROGATE | UTF8_LARGE,
    FOUR_TIMES(UTF8_CUT),
};
