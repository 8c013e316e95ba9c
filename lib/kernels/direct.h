/* Direct access: from a row to its value in up to three stages, each a few loads.
 *
 *     row --runs--> slot --field--> number --value--> the C type
 *
 * A slot is the row itself, or the index of its run. A number is the slot itself, or what is stored
 * for the slot. A value is that number converted, or the entry that the number is a code for.
 *
 * The pointers and counts in a tcb_direct were checked against each other and lie in private
 * memory. The bytes behind the pointers may be anything, so each index that comes from those bytes
 * is compared with a count. Checksums are the caller's to check.
 */
#ifndef TCB_KERNELS_DIRECT_H
#define TCB_KERNELS_DIRECT_H

#include "base/counter.h"
#include "tcbmap/cells.h"

typedef enum tcb_run_stage { TCB_NO_RUNS, TCB_SHORT_RUNS, TCB_LONG_RUNS } tcb_run_stage;

typedef enum tcb_field_stage {
    TCB_FIELD_NONE,
    TCB_FIELD_SEQUENCE, /* base + slot * stride */
    TCB_FIELD_BITS,     /* base + `width` bits, at bit slot * width */
    TCB_FIELD_COUNTER1, /* a counter of `width` bits, at byte slot * stride */
    TCB_FIELD_COUNTER2,
    TCB_FIELD_COUNTER3,
    TCB_FIELD_COUNTER_WIDE
} tcb_field_stage;

typedef enum tcb_value_stage {
    TCB_VALUE_BOOL,
    TCB_VALUE_I32,
    TCB_VALUE_I64,
    TCB_VALUE_F32,
    TCB_VALUE_F64,
    /* From here on, the number is a code. */
    TCB_VALUE_ENTRY4,
    TCB_VALUE_ENTRY8,
    TCB_VALUE_ENTRY16,
    TCB_VALUE_STRING, /* the entries are tcb_strings */
    /* From here on, a code names a span of `entries`, which is found through `offsets`. */
    TCB_VALUE_TEXT,  /* a string after its length */
    TCB_VALUE_BYTES, /* a string that is the whole span */
    TCB_VALUE_UUID   /* the last 16 bytes */
} tcb_value_stage;

/* The shapes of the default layout that tcbmap/cells.h leaves to a cell reader. Each gets its own.
 */
/* clang-format off */
#define TCB_SHAPES_OF_COUNTER(apply, runs, field) \
    apply(runs, field, I32) apply(runs, field, F64) apply(runs, field, ENTRY4) \
    apply(runs, field, ENTRY8) apply(runs, field, STRING) apply(runs, field, TEXT)
#define TCB_SHAPES_OF_COUNTERS(apply, runs) \
    apply(runs, COUNTER1, BOOL) TCB_SHAPES_OF_COUNTER(apply, runs, COUNTER1) \
    TCB_SHAPES_OF_COUNTER(apply, runs, COUNTER2) TCB_SHAPES_OF_COUNTER(apply, runs, COUNTER3) \
    apply(runs, COUNTER_WIDE, I32) apply(runs, COUNTER_WIDE, F64)
#define TCB_COMMON_SHAPES(apply) \
    apply(NO, NONE, ENTRY16) apply(NO, NONE, TEXT) apply(NO, NONE, BYTES) \
    TCB_SHAPES_OF_COUNTERS(apply, NO) TCB_SHAPES_OF_COUNTERS(apply, SHORT) \
    TCB_SHAPES_OF_COUNTERS(apply, LONG)
/* clang-format on */
#define TCB_SHAPE_KEY(runs, field, value) ((int)(runs) << 8 | (int)(field) << 4 | (int)(value))

enum {
    /* A field is loaded as the 8 bytes that end with it, so the last field needs no care. This many
     * bytes before the first one must be readable. */
    TCB_FIELD_LEAD = 8,
    TCB_WIDEST_DIRECT_FIELD = 57,

    /* A rank is a u32 with a bit for each of 32 rows that starts a run, and a u32 of the runs
     * before. With long runs only the ranks that have a start are kept, and an upper level of
     * ranks, with a bit for each 32 rows, finds them. */
    TCB_RANK_SIZE = 8,
    TCB_RANK_ITEMS = 32
};

/* Ascending offsets from 0 to `total`. */
typedef struct tcb_offsets {
    const uint8_t *lows;  /* the low 16 bits of each; NULL if `shift` is 0 */
    const uint8_t *bases; /* all 32 bits of every (1 << shift)th */
    uint32_t shift;
    uint32_t total;
} tcb_offsets;

typedef struct tcb_direct {
    const uint8_t *fields;
    uint64_t base;
    size_t width;
    uint64_t last_bit;   /* width - 1 */
    uint64_t spare_bits; /* 64 - width */
    size_t stride;
    uint64_t marks; /* for counters, tcb_counter_marks() */
    const uint8_t *ranks;
    uint32_t slots;
    uint32_t entry_count;
    const uint8_t *entries;
    tcb_offsets offsets;
    const uint8_t *upper_ranks;
    uint32_t rank_count;

    tcb_run_stage runs;
    tcb_field_stage field;
    tcb_value_stage value;
} tcb_direct;

static inline void tcb_set_fields(tcb_direct *direct, tcb_field_stage field, const uint8_t *first,
                                  unsigned width, uint32_t slots)
{
    direct->field = field;
    direct->fields = first;
    direct->width = width;
    direct->last_bit = width - 1;
    direct->spare_bits = 64 - width;
    direct->slots = slots;
}

/* From one stored field to the next. */
static inline size_t tcb_field_stride_bits(const tcb_direct *direct)
{
    return direct->field == TCB_FIELD_BITS ? direct->width : direct->stride * 8;
}

static inline bool tcb_direct_is_constant(const tcb_direct *direct)
{
    return direct->field >= TCB_FIELD_COUNTER1 && !direct->stride;
}

/* The index of the last start at or before bit `last` of a rank, counted over all ranks. */
TCB_INLINE uint32_t tcb_rank_of(uint64_t rank, size_t last)
{
    return (uint32_t)(rank >> 32) + tcb_ones((uint32_t)rank << (~last & 31)) - 1;
}

TCB_INLINE const uint8_t *tcb_rank_for(const uint8_t *level, size_t item)
{
    return level + item / TCB_RANK_ITEMS * TCB_RANK_SIZE;
}

/* Each stage takes its kind as an argument, so that a constant leaves one case of it. Those that
 * return bool give false for malformed bytes, such as an index out of range. */

TCB_INLINE bool tcb_direct_slot(const tcb_direct *direct, tcb_run_stage runs, size_t row,
                                size_t *slot)
{
    *slot = row;
    if (runs == TCB_NO_RUNS)
        return true;
    if (runs == TCB_SHORT_RUNS) {
        *slot = tcb_rank_of(tcb_load_u64(tcb_rank_for(direct->ranks, row)), row);
        return *slot < direct->slots;
    }
    size_t word = row / TCB_RANK_ITEMS;
    uint64_t upper = tcb_load_u64(tcb_rank_for(direct->upper_ranks, word));
    size_t index = tcb_rank_of(upper, word);
    if (TCB_UNLIKELY(index >= direct->rank_count))
        return false;
    /* If the row's own rank has no start, all the starts of the one before it count. */
    size_t not_own = ((uint32_t)upper >> word % TCB_RANK_ITEMS & 1) - (size_t)1;
    *slot = tcb_rank_of(tcb_load_u64(direct->ranks + index * TCB_RANK_SIZE), row | not_own);
    return *slot < direct->slots;
}

/* The 7-bit groups of a counter of up to 5 bytes, joined. Each subtraction takes away the part of
 * an upper group's weight that is too much, which moves the group down onto the one below. */
TCB_INLINE uint32_t tcb_join_groups(uint64_t bytes)
{
    uint32_t low = (uint32_t)bytes;
    low -= (low & 0x7F007F00) >> 1;
    return low - (low >> 16) * ((1 << 16) - (1 << 14)) + ((uint32_t)(bytes >> 32) << 28);
}

/* The top bits that a well-formed counter of `size` bytes has. */
static inline uint64_t tcb_counter_marks(size_t size)
{
    return UINT64_C(0x80808080) >> (TCB_COUNTER32_MAX_SIZE - size) * 8;
}

/* False too for a malformed counter, or a negative code. */
TCB_INLINE bool tcb_direct_counter(const tcb_direct *direct, tcb_field_stage field, bool is_code,
                                   size_t slot, uint64_t *number)
{
    const uint8_t *at = direct->fields + slot * direct->stride;
    uint32_t zigzag;
    bool sound;
    if (field == TCB_FIELD_COUNTER1) {
        zigzag = at[0];
        sound = !(zigzag & (0x80U | is_code));
    } else if (field == TCB_FIELD_COUNTER2) {
        uint16_t stored;
        memcpy(&stored, at, sizeof stored);
        uint32_t groups = stored ^ 0x80U;
        sound = !(groups & (0x8080U | is_code));
        zigzag = (groups + (groups & 0xFF)) >> 1;
    } else if (field == TCB_FIELD_COUNTER3) {
        uint32_t groups = tcb_load_u32(at - 1) >> 8 ^ 0x8080U;
        sound = !(groups & (0x808080U | is_code));
        zigzag = tcb_join_groups(groups);
    } else {
        uint64_t word = tcb_load_u64(at + direct->width / 8 - TCB_FIELD_LEAD);
        uint64_t groups = word >> direct->spare_bits ^ direct->marks;
        sound = !(groups & (UINT64_C(0xF080808080) | is_code));
        zigzag = tcb_join_groups(groups);
    }
    *number = is_code ? zigzag / 2 : TCB_ZIGZAG_DECODE(zigzag);
    return sound;
}

TCB_INLINE bool tcb_direct_number(const tcb_direct *direct, tcb_field_stage field, bool is_code,
                                  size_t slot, uint64_t *number)
{
    if (field >= TCB_FIELD_COUNTER1)
        return tcb_direct_counter(direct, field, is_code, slot, number);
    if (field == TCB_FIELD_BITS) {
        uint64_t last = (uint64_t)slot * direct->width + direct->last_bit;
        uint64_t word = tcb_load_u64(direct->fields + (size_t)(last / 8) + 1 - TCB_FIELD_LEAD);
        *number = direct->base + (word << (~last & 7) >> direct->spare_bits);
    } else {
        *number = field == TCB_FIELD_NONE ? slot : direct->base + (uint64_t)slot * direct->stride;
    }
    return true;
}

TCB_INLINE uint32_t tcb_offset_at(const tcb_offsets *offsets, size_t index)
{
    uint32_t base = tcb_load_u32(offsets->bases + (index >> offsets->shift) * sizeof base);
    uint16_t low = (uint16_t)base;
    if (offsets->lows)
        memcpy(&low, offsets->lows + index * sizeof low, sizeof low);
    return base + (uint16_t)(low - base);
}

/* From offset `index` to the next. */
TCB_INLINE bool tcb_offsets_span(const tcb_offsets *offsets, size_t index, uint32_t *start,
                                 uint32_t *size)
{
    if (TCB_LIKELY(offsets->lows)) {
        uint32_t pair = tcb_load_u32(offsets->lows + index * sizeof(uint16_t));
        uint32_t base = tcb_load_u32(offsets->bases + (index >> offsets->shift) * sizeof base);
        *start = base + (uint16_t)(pair - base);
        *size = (uint16_t)((pair >> 16) - pair);
    } else {
        *start = tcb_load_u32(offsets->bases + index * sizeof *start);
        *size = tcb_load_u32(offsets->bases + (index + 1) * sizeof *start) - *start;
    }
    return (uint64_t)*start + *size <= offsets->total;
}

/* The longest strings, with their lengths, whose shortest length counter takes 1, 2, 3, 4 bytes. */
enum {
    TCB_TEXT_SPAN1 = (1 << 6) - 1 + 1,
    TCB_TEXT_SPAN2 = (1 << 13) - 1 + 2,
    TCB_TEXT_SPAN3 = (1 << 20) - 1 + 3,
    TCB_TEXT_SPAN4 = (1 << 27) - 1 + 4
};

TCB_INLINE bool tcb_direct_span(const tcb_direct *direct, tcb_value_stage value, size_t code,
                                tcb_string *text)
{
    uint32_t start, size;
    if (TCB_UNLIKELY(!tcb_offsets_span(&direct->offsets, code, &start, &size)))
        return false;
    size_t before = 0;
    if (value == TCB_VALUE_TEXT) {
        /* 1, or 2 past TCB_TEXT_SPAN1: a branch on the length of a text is hard to predict. */
        before = (size + ((2U << 16) - TCB_TEXT_SPAN1 - 1)) >> 16;
        if (TCB_UNLIKELY(size - 1 >= TCB_TEXT_SPAN2)) {
            if (!size)
                return false;
            before = 3U + (size > TCB_TEXT_SPAN3) + (size > TCB_TEXT_SPAN4);
        }
    } else if (value == TCB_VALUE_UUID) {
        if (size < sizeof(tcb_uuid))
            return false;
        before = size - (uint32_t)sizeof(tcb_uuid);
    }
    *text = (tcb_string){(const char *)direct->entries + start + before, size - before};
    return true;
}

#endif
