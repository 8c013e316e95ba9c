/* The order of values, which keys, statistics and filters share.
 *
 * A number's ordinal is a uint64_t that compares as the number does; that of a uint64 is itself.
 * Strings and uuids are "texts", and compare as memcmp does. */
#ifndef TCB_BASE_ORDER_H
#define TCB_BASE_ORDER_H

#include "base/arith.h"
#include "tcbmap/types.h"

static inline bool tcb_is_real(tcb_ctype ctype)
{
    return ctype == TCB_AS_F32 || ctype == TCB_AS_F64;
}

static inline bool tcb_is_text(tcb_ctype ctype)
{
    return ctype == TCB_AS_STRING || ctype == TCB_AS_UUID;
}

#define TCB_ORDINAL_OF_ZERO (UINT64_C(1) << 63)
#define TCB_ORDINAL_OF_NAN UINT64_MAX
#define TCB_INFINITY_BITS (UINT64_C(0x7FF) << 52)

static inline uint64_t tcb_integer_ordinal(int64_t value)
{
    return TCB_ORDINAL_OF_ZERO + (uint64_t)value;
}

/* Counting out from the middle by magnitude puts both zeros on one ordinal. */
static inline uint64_t tcb_real_ordinal(double value)
{
    uint64_t bits = tcb_load_u64(&value);
    uint64_t magnitude = bits & ~TCB_ORDINAL_OF_ZERO;
    if (magnitude > TCB_INFINITY_BITS)
        return TCB_ORDINAL_OF_NAN;
    return bits == magnitude ? TCB_ORDINAL_OF_ZERO + magnitude : TCB_ORDINAL_OF_ZERO - magnitude;
}

/* The reverse. An ordinal beyond an infinity, even that of NaN, gives that infinity. */
static inline double tcb_ordinal_real(uint64_t ordinal)
{
    bool negative = ordinal < TCB_ORDINAL_OF_ZERO;
    uint64_t magnitude = negative ? TCB_ORDINAL_OF_ZERO - ordinal : ordinal - TCB_ORDINAL_OF_ZERO;
    uint64_t bits = TCB_MIN(magnitude, TCB_INFINITY_BITS) | (negative ? TCB_ORDINAL_OF_ZERO : 0);
    return tcb_load_real(&bits, 64);
}

/* The first eight bytes as a big-endian number, padded with zeros. */
static inline uint64_t tcb_bytes_ordinal(const void *bytes, size_t size)
{
    if (size >= 8)
        return tcb_reverse_bytes(tcb_load_u64(bytes));
    uint64_t ordinal = 0;
    for (size_t i = 0; i < size; i++)
        ordinal |= (uint64_t)((const uint8_t *)bytes)[i] << (56 - 8 * i);
    return ordinal;
}

/* By bytes, then by length. An empty string may have a NULL `data`. */
static inline int tcb_compare_strings(tcb_string a, tcb_string b)
{
    size_t common = TCB_MIN(a.size, b.size);
    int order = 0;
    /* Dictionary entries repeat, and most other strings differ at once. */
    if (common && a.data != b.data)
        order = a.data[0] != b.data[0] ? (uint8_t)a.data[0] - (uint8_t)b.data[0]
                                       : memcmp(a.data, b.data, common);
    return order ? order : (a.size > b.size) - (a.size < b.size);
}

/* By their text. */
static inline int tcb_compare_uuids(tcb_uuid a, tcb_uuid b)
{
    return memcmp(tcb_uuid_swap(a).bytes, tcb_uuid_swap(b).bytes, sizeof a.bytes);
}

static inline int tcb_compare_texts(tcb_ctype ctype, const tcb_value *a, const tcb_value *b)
{
    return ctype == TCB_AS_UUID ? tcb_compare_uuids(a->uuid, b->uuid)
                                : tcb_compare_strings(a->string, b->string);
}

/* The bytes that a string or a uuid compares by. Those of a uuid are put in `room`. */
static inline tcb_string tcb_text_of(tcb_ctype ctype, const tcb_value *value, tcb_uuid *room)
{
    if (ctype == TCB_AS_STRING)
        return value->string;
    *room = tcb_uuid_swap(value->uuid);
    return (tcb_string){(const char *)room->bytes, sizeof room->bytes};
}

#endif
