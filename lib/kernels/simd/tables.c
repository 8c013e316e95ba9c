#include "kernels/simd/tables.h"

/* Lists entry(mask) for 16 or 256 masks, whose leading hexadecimal digits are given. */
#define MASKS_16(entry, x)                                                                         \
    entry(x##0), entry(x##1), entry(x##2), entry(x##3), entry(x##4), entry(x##5), entry(x##6),     \
        entry(x##7), entry(x##8), entry(x##9), entry(x##A), entry(x##B), entry(x##C), entry(x##D), \
        entry(x##E), entry(x##F)
#define MASKS_256(entry, x)                                                                        \
    MASKS_16(entry, x##0), MASKS_16(entry, x##1), MASKS_16(entry, x##2), MASKS_16(entry, x##3),    \
        MASKS_16(entry, x##4), MASKS_16(entry, x##5), MASKS_16(entry, x##6),                       \
        MASKS_16(entry, x##7), MASKS_16(entry, x##8), MASKS_16(entry, x##9),                       \
        MASKS_16(entry, x##A), MASKS_16(entry, x##B), MASKS_16(entry, x##C),                       \
        MASKS_16(entry, x##D), MASKS_16(entry, x##E), MASKS_16(entry, x##F)

/* Each 1 bit of a mask adds a part to its entry, in the lane given by the 1s below it. */
#define MASK_HAS(mask, bit) ((uint64_t)(mask) >> (bit)&1)
#define BYTE_ONES(byte) (((byte)*UINT64_C(0x08040201) >> 3 & 0x11111111) % 15)
#define MASK_LANE(mask, bit) BYTE_ONES((mask) % (1 << (bit)))
#define MASK_PARTS(part, mask)                                                                     \
    (part(mask, 0) + part(mask, 1) + part(mask, 2) + part(mask, 3) + part(mask, 4) +               \
     part(mask, 5) + part(mask, 6) + part(mask, 7))

#define PLACE_PART(mask, bit) (MASK_HAS(mask, bit) * (bit) << 8 * MASK_LANE(mask, bit))
#define PLACE_ENTRY(mask) MASK_PARTS(PLACE_PART, mask)

const uint64_t tcb_bit_places[256] = {MASKS_256(PLACE_ENTRY, 0x0)};

/* A lane takes the counter's first byte and the next, or 0 (index 0x80 and up) if that one starts
 * another counter. */
#define SHORT_LANE(mask, bit)                                                                      \
    (MASK_HAS(mask, bit) * ((bit)*0x101 + 0x100 + MASK_HAS(mask, (bit) + 1) * 0x8000)              \
     << MASK_LANE(mask, bit) % 4 * 16)
#define SHORT_LOW(mask, bit) (SHORT_LANE(mask, bit) * (MASK_LANE(mask, bit) < 4))
#define SHORT_HIGH(mask, bit) (SHORT_LANE(mask, bit) * (MASK_LANE(mask, bit) >= 4))
#define SHORT_ENTRY(mask)                                                                          \
    {                                                                                              \
        MASK_PARTS(SHORT_LOW, mask), MASK_PARTS(SHORT_HIGH, mask)                                  \
    }

_Alignas(16) const uint64_t tcb_short_shuffles[512][2] = {MASKS_256(SHORT_ENTRY, 0x0),
                                                          MASKS_256(SHORT_ENTRY, 0x1)};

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
