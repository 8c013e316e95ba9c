/* Checked and wrapping arithmetic, and loads and stores at any alignment. The tool shares this
 * file. */
#ifndef TCB_BASE_ARITH_H
#define TCB_BASE_ARITH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "base/compiler.h"

#define TCB_MIN(a, b) ((a) < (b) ? (a) : (b))
#define TCB_MAX(a, b) ((a) > (b) ? (a) : (b))

/* Whether [first, first + count) lies within [0, size). */
static inline bool tcb_within(uint64_t first, uint64_t count, uint64_t size)
{
    return first <= size && count <= size - first;
}

/* Sizes saturate, so that an overflow ends as a request that no limit allows. */
static inline uint64_t tcb_size_add(uint64_t a, uint64_t b)
{
    return a + b < a ? UINT64_MAX : a + b;
}

static inline uint64_t tcb_size_mul(uint64_t a, uint64_t b)
{
    uint64_t high, product = tcb_mul_wide(a, b, &high);
    return high ? UINT64_MAX : product;
}

static inline uint64_t tcb_divide_up(uint64_t a, uint64_t b)
{
    return a / b + (a % b != 0);
}

static inline size_t tcb_bitmap_size(size_t bits)
{
    return bits / 8 + (bits % 8 != 0);
}

/* The lowest `width` bits, for a width of 1 to 64. */
static inline uint64_t tcb_low_bits(unsigned width)
{
    return UINT64_MAX >> (64 - width);
}

/* How many bits a number needs: 0 for 0. */
static inline unsigned tcb_bit_length(uint64_t number)
{
    return number ? 64 - tcb_leading_zeros(number) : 0;
}

/* value + step * times, wrapping at 32 bits as the format's differences do. */
static inline int32_t tcb_wrap_steps(int32_t value, int32_t step, uint64_t times)
{
    return (int32_t)((uint32_t)value + (uint32_t)step * (uint32_t)times);
}

static inline uint32_t tcb_load_u32(const void *bytes)
{
    uint32_t value;
    memcpy(&value, bytes, sizeof value);
    return value;
}

static inline uint64_t tcb_load_u64(const void *bytes)
{
    uint64_t value;
    memcpy(&value, bytes, sizeof value);
    return value;
}

static inline void tcb_store_u32(void *bytes, uint32_t value)
{
    memcpy(bytes, &value, sizeof value);
}

static inline void tcb_store_u64(void *bytes, uint64_t value)
{
    memcpy(bytes, &value, sizeof value);
}

/* A float or a double, by its width in bits. */
static inline double tcb_load_real(const void *bytes, unsigned width)
{
    if (width == 32) {
        float narrow;
        memcpy(&narrow, bytes, sizeof narrow);
        return narrow;
    }
    double real;
    memcpy(&real, bytes, sizeof real);
    return real;
}

/* A 128-bit integer that wraps, and so serves as signed too. */
typedef struct tcb_wide {
    uint64_t low, high;
} tcb_wide;

static inline tcb_wide tcb_wide_add(tcb_wide a, tcb_wide b)
{
    return (tcb_wide){a.low + b.low, a.high + b.high + (a.low + b.low < a.low)};
}

static inline tcb_wide tcb_wide_product(uint64_t a, uint64_t b)
{
    tcb_wide product;
    product.low = tcb_mul_wide(a, b, &product.high);
    return product;
}

#endif
