/* The inner loops, as one table of functions per instruction set.
 *
 * Every variant gives the same results as the portable one. Only typed outputs need be aligned, and
 * only to their type. A kernel reads only the input it is given, even if that input changes
 * meanwhile, and writes only within its output, though what lies past the items it reports is
 * unspecified. Counts may be 0. Bitmaps start at bit 0, and their padding bits may hold anything.
 */
#ifndef TCB_KERNELS_KERNELS_H
#define TCB_KERNELS_KERNELS_H

#include <stdatomic.h>

#include "base/arith.h"
#include "kernels/direct.h"
#include "tcbmap/presence.h"

/* How far a kernel got. It stops early, before the item at fault, on malformed input. */
typedef struct tcb_progress {
    size_t bytes;
    size_t items;
} tcb_progress;

typedef struct tcb_run_progress {
    size_t bytes;
    size_t runs;
    uint64_t items;
    int32_t sum; /* of length * value, wrapping */
} tcb_run_progress;

/* Start from {INT32_MAX, INT32_MIN, 0}. */
typedef struct tcb_summary32 {
    int32_t min;
    int32_t max;
    int64_t sum;
} tcb_summary32;

enum { TCB_MATCHED_BYTES = 5 };

/* TCB_SIGNED and TCB_REALS are 32 or 64 bits wide. */
typedef enum tcb_number_kind { TCB_UNSIGNED, TCB_SIGNED, TCB_REALS } tcb_number_kind;

enum { TCB_MOST_NUMBERS = 1 << 16 };

/* Numbers of one width, packed from bit 0. An array of a C type is the case of a full width. */
typedef struct tcb_numbers {
    const uint8_t *bytes;
    size_t size;    /* that may be loaded, which may go on far beyond the numbers */
    size_t count;   /* at most TCB_MOST_NUMBERS */
    unsigned width; /* 1-64 bits */
    tcb_number_kind kind;
} tcb_numbers;

typedef struct tcb_summary {
    uint64_t min;
    uint64_t max;
    tcb_wide sum;
} tcb_summary;

#define TCB_EMPTY_SUMMARY ((tcb_summary){UINT64_MAX, 0, {0, 0}})

/* Of no values, it is {INFINITY, -INFINITY, 0}. */
typedef struct tcb_real_summary {
    double min;
    double max;
    double sum;
} tcb_real_summary;

/* The numbers from `low` to `low + span`, counting round from the greatest of their width to 0.
 * So one interval also serves for signed numbers, and for "all but these". */
typedef struct tcb_interval {
    uint64_t low;
    uint64_t span; /* below 2^width */
} tcb_interval;

enum { TCB_SMALL_SET = 256 };

typedef struct tcb_kernel_table {
    const char *name;

    /* Up to `count` counter32s. */
    tcb_progress (*decode_varints)(const uint8_t *in, size_t size, int32_t *out, size_t count);
    /* Passes up to `count` bytes below 0x80, ending just after the last; nothing is validated. */
    tcb_progress (*skip_varints)(const uint8_t *in, size_t size, size_t count);
    /* values[i] = start + values[0] + ... + values[i], wrapping. Returns the last, or `start`. */
    int32_t (*prefix_sum)(int32_t *values, size_t count, int32_t start);

    /* Expands (length, value) pairs for as long as the next is well-formed, has a length of at
     * least 1 and fits whole in `count`. */
    tcb_progress (*decode_runs)(const uint8_t *in, size_t size, int32_t *out, size_t count);
    /* Passes up to `runs` such pairs, for as long as the next fits whole in `items`. */
    tcb_run_progress (*skip_runs)(const uint8_t *in, size_t size, size_t runs, uint64_t items);
    void (*fill32)(int32_t *out, size_t count, int32_t value);

    /* out[i] = base + the `width` (1-64) bits from bit `bit + i * width`, wrapping, where `bit` is
     * below 8. All those bits lie within `size` bytes, which may go on far beyond them. */
    void (*unpack32)(const uint8_t *in, size_t size, unsigned bit, unsigned width, int32_t base,
                     int32_t *out, size_t count);
    void (*unpack64)(const uint8_t *in, size_t size, unsigned bit, unsigned width, int64_t base,
                     int64_t *out, size_t count);

    /* Whether every value, taken as unsigned, is below `limit`. */
    bool (*all_below)(const int32_t *values, size_t count, uint32_t limit);
    /* out[i] = entries[codes[i]], for entries of `width` 4, 8 or 16 bytes. The codes are valid. */
    void (*gather)(const void *entries, size_t width, const int32_t *codes, void *out,
                   size_t count);
    /* Keeps the low byte of each value, and says whether all were within 0-255. */
    bool (*narrow_bytes)(const int32_t *values, uint8_t *out, size_t count);
    /* Copies `empty` over each value of `width` 1, 4, 8 or 16 bytes whose bit is 0. */
    void (*clear_absent)(void *values, size_t width, const uint8_t *bits, size_t count,
                         const void *empty);
    /* Adds the values whose bit is 1 to `summary`. `bits` may be NULL for all. */
    void (*summarize32)(const int32_t *values, const uint8_t *bits, size_t count,
                        tcb_summary32 *summary);

    /* Of the integers whose bit is 1, or all if `bits` is NULL. The top bit of a signed one is
     * flipped, which adds 2^(width - 1) to it. */
    tcb_summary (*summarize)(const tcb_numbers *numbers, const uint8_t *bits);
    /* The same for reals. One NaN makes the sum NaN and the extremes unspecified. */
    tcb_real_summary (*summarize_reals)(const tcb_numbers *reals, const uint8_t *bits);
    /* A bit for each number, set if it is in the interval; padding bits are 0. A negative real
     * first has all but its sign bit flipped, which orders reals as signed integers. */
    void (*match)(const tcb_numbers *numbers, tcb_interval interval, uint8_t *out);
    /* The same for codes below `set_size`, set if that bit of `set` is. `set` has room for at least
     * TCB_SMALL_SET bits. */
    void (*match_codes)(const int32_t *codes, size_t count, const uint32_t *set, size_t set_size,
                        uint8_t *out);

    /* Strict: no surrogates, overlong forms or code points past U+10FFFF. */
    bool (*is_utf8)(const uint8_t *text, size_t size);
    /* Sets a bit for each byte of `blocks` times 64 that is one of `wanted`. */
    void (*match_bytes)(const uint8_t *text, size_t blocks, const uint8_t wanted[TCB_MATCHED_BYTES],
                        uint8_t *bits);
    /* XXH3, 64 bits, unseeded. */
    uint64_t (*checksum)(const uint8_t *bytes, size_t size);
    /* The same, while as many bytes from `next` are fetched. Those need not all exist. */
    uint64_t (*checksum_before)(const uint8_t *bytes, size_t size, const uint8_t *next);

    size_t (*count_bits)(const uint8_t *bits, size_t count);
    /* The index of the first bit equal to `wanted`, or `count`. */
    size_t (*find_bit)(const uint8_t *bits, size_t count, bool wanted);
    /* Lists first + index for each bit equal to `wanted`, into room for `count`. */
    size_t (*list_bits)(const uint8_t *bits, size_t count, bool wanted, uint32_t first,
                        uint32_t *out);
    /* into = into OP from, over `size` bytes. */
    void (*combine_bits)(uint8_t *into, const uint8_t *from, size_t size, tcb_bit_op op);

    /* The stages of direct access, which kernels/direct.h describes. A list that is NULL stands for
     * the indexes from `first`, and false for malformed bytes. */
    tcb_cell_reader *(*cell_reader)(const tcb_direct *direct);
    /* For a stream with runs. */
    bool (*gather_slots)(const tcb_direct *direct, const uint32_t *rows, uint32_t *slots,
                         size_t count);
    /* Fills `out` with int64_t for TCB_VALUE_I64, and otherwise with int32_t. */
    bool (*gather_numbers)(const tcb_direct *direct, const uint32_t *slots, size_t first, void *out,
                           size_t count);
    /* The codes are valid. */
    bool (*gather_spans)(const tcb_direct *direct, const uint32_t *codes, size_t first, void *out,
                         size_t count);
    /* Bit i of `out` is bit rows[i], with zeros for padding. `bits` has the lead of a field. */
    void (*gather_bits)(const uint8_t *bits, const uint32_t *rows, uint8_t *out, size_t count);
    /* Both are for values of `width` 1, 4, 8 or 16 bytes. Output i of an expansion is the value
     * numbered by the 1s among bits 0 to i of `starts`; 64 bytes may be read after the last. */
    void (*fill)(void *out, size_t count, const void *value, size_t width);
    void (*expand_runs)(const void *values, size_t width, const uint32_t *starts, void *out,
                        size_t count);
} tcb_kernel_table;

/* The variants that this processor can run: the portable one first, the best last, then NULL. */
const tcb_kernel_table *tcb_kernel_variant(size_t index);

extern const tcb_kernel_table *_Atomic tcb_chosen_kernels;
TCB_COLD const tcb_kernel_table *tcb_choose_kernels(void);

static inline const tcb_kernel_table *tcb_kernels(void)
{
    const tcb_kernel_table *chosen =
        atomic_load_explicit(&tcb_chosen_kernels, memory_order_acquire);
    return TCB_LIKELY(chosen) ? chosen : tcb_choose_kernels();
}

/* The `width` (1-64) bits from bit `bit`, which lie within `size` bytes. */
TCB_INLINE uint64_t tcb_bits_at(const uint8_t *in, size_t size, uint64_t bit, unsigned width)
{
    size_t at = (size_t)(bit / 8);
    unsigned shift = bit % 8;
    uint64_t word = 0;
    if (TCB_LIKELY(size - at >= sizeof word))
        word = tcb_load_u64(in + at);
    else
        for (size_t i = at; i < size; i++)
            word |= (uint64_t)in[i] << (i - at) * 8;
    word >>= shift;
    if (TCB_UNLIKELY(shift + width > 64))
        word |= (uint64_t)in[at + 8] << (64 - shift);
    return word & tcb_low_bits(width);
}

TCB_INLINE uint64_t tcb_number_at(const tcb_numbers *numbers, size_t index)
{
    return tcb_bits_at(numbers->bytes, numbers->size, (uint64_t)index * numbers->width,
                       numbers->width);
}

/* What to XOR a number with for an unsigned one of the same order. */
TCB_INLINE uint64_t tcb_sign_flip(const tcb_numbers *numbers)
{
    return (uint64_t)(numbers->kind == TCB_SIGNED) << (numbers->width - 1);
}

#endif
