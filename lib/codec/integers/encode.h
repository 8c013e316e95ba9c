/* VARINT, DELTA, RLE and DELTA_RLE, on which every other encoding is built. */
#ifndef TCB_CODEC_INTEGERS_ENCODE_H
#define TCB_CODEC_INTEGERS_ENCODE_H

#include "codec/encoder/choice.h"
#include "codec/encoder/items.h"

/* A list of integers that is made on demand, at most TCB_ENCODE_BATCH at a time. */
typedef struct tcb_ints {
    uint64_t count;
    void (*read)(const struct tcb_ints *ints, uint64_t first, size_t count, int32_t *out);
    const void *source;
    const uint32_t *map;
} tcb_ints;

/* Items of 4 bytes, each replaced by map[item] unless `map` is NULL. */
tcb_ints tcb_ints_of(const tcb_items *items, const uint32_t *map);

static inline size_t tcb_counter_size(int64_t value)
{
    return (size_t)(70 - tcb_leading_zeros(tcb_zigzag_encode(value) | 1)) / 7;
}

/* Without a branch, because lengths are hard to predict. `size` is at least the shortest. */
TCB_INLINE uint8_t *tcb_put_counter_of_size(uint8_t *out, int32_t value, size_t size)
{
    static const uint32_t continuations[] = {0, 0, 0x80, 0x8080, 0x808080, 0x80808080};
    /* Adding the bits from a place upward to the word moves them up by one. */
    uint64_t word = tcb_zigzag_encode(value);
    word += word & UINT64_MAX << 7;
    word += word & UINT64_MAX << 15;
    word += word & UINT64_MAX << 23;
    word += word & UINT64_MAX << 31;
    tcb_store_u64(out, word | continuations[size]);
    return out + size;
}

TCB_INLINE uint8_t *tcb_put_shortest_counter(uint8_t *out, int32_t value)
{
    return tcb_put_counter_of_size(out, value, tcb_counter_size(value));
}

/* A string's RAW form. */
static inline uint64_t tcb_string_raw_size(tcb_string string)
{
    return tcb_counter_size((int64_t)string.size) + (uint64_t)string.size;
}

static inline uint8_t *tcb_put_string(uint8_t *out, tcb_string string)
{
    out += tcb_counter_put(out, (int64_t)string.size);
    memcpy(out, string.data, string.size);
    return out + string.size;
}

typedef struct tcb_int_tally {
    uint64_t counter_bytes;
    uint64_t run_bytes;
    uint64_t runs;
} tcb_int_tally;

/* What the size of each encoding follows from. */
typedef struct tcb_int_shape {
    uint64_t count;
    int32_t min; /* both 0 for no values */
    int32_t max;
    tcb_int_tally values;
    tcb_int_tally differences; /* the bytes include the first value's */
} tcb_int_shape;

/* One pass. Leaving out the differences halves it. */
tcb_int_shape tcb_measure_ints(const tcb_ints *ints, bool with_differences);

/* Offers `outer` with the integers added in `encoding`, which becomes its `inner`. A VARINT is
 * offered a second time with counters of one length, if its shortest forms differ. */
void tcb_offer_ints(tcb_menu *menu, tcb_choice outer, const tcb_int_shape *shape,
                    tcb_encoding encoding);

/* Each returns the end of what it wrote. */
uint8_t *tcb_put_ints(uint8_t *out, const tcb_ints *ints, tcb_encoding encoding,
                      unsigned counter_size);
uint8_t *tcb_put_counters(uint8_t *out, const tcb_ints *ints, uint64_t first, uint64_t count,
                          unsigned counter_size);

#endif
