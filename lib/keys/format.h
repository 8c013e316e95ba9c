/* The bytes of a key index, as docs/format.md specifies them.
 *
 * Sorted by key and then by row, the rows that have a key each take a position. An index answers
 * two questions, each in the cheapest way that the data allows: where a key is (`map`), and which
 * row is at a position (`order`).
 */
#ifndef TCB_KEYS_FORMAT_H
#define TCB_KEYS_FORMAT_H

#include "base/hash.h"
#include "base/input.h"
#include "base/sort.h"
#include "tcbmap/keys.h"

typedef enum tcb_key_map {
    TCB_MAP_ARITHMETIC, /* position p has the ordinal base + p * stride */
    TCB_MAP_DIRECT,     /* a target for each ordinal from `base` on */
    TCB_MAP_NARROW,     /* hash buckets, labelled with ordinal - base */
    TCB_MAP_WIDE        /* hash buckets, labelled with part of the hash */
} tcb_key_map;

typedef enum tcb_key_order {
    TCB_ORDER_ASCENDING,  /* position p has the row first_row + p */
    TCB_ORDER_DESCENDING, /* position p has the row first_row - p */
    TCB_ORDER_LISTED
} tcb_key_order;

enum {
    TCB_KEY_INDEX_VERSION = 1,
    TCB_KEY_TAGS_AT = 40,
    /* A bucket is one cache line: its labels, then their targets. */
    TCB_BUCKET_SLOTS = 8,
    TCB_BUCKET_TARGETS_AT = 4 * TCB_BUCKET_SLOTS,
    TCB_BUCKET_SIZE = 8 * TCB_BUCKET_SLOTS,
    /* A key with no room in this many buckets is left to the binary search, so that no choice of
     * keys makes building or finding slow. */
    TCB_BUCKET_PROBES = 16,
    /* A dictionary can put one long string in every key, at no cost in the file. */
    TCB_KEY_MOST_HASHED = 1024,
    TCB_KEY_GROUP_SIZE = 8,
    TCB_KEY_SAMPLE_INTERVAL = 16
};

/* A target is 0 for none, row + 1 for a key in one row, or this bit and the number of a group. */
#define TCB_TARGET_GROUP UINT32_C(0x80000000)

typedef struct tcb_key_head {
    tcb_key_map map;
    tcb_key_order order;
    uint32_t parts;
    uint32_t count; /* positions */
    uint32_t distinct;
    uint32_t groups; /* keys that are in several rows */
    uint32_t slots;  /* direct targets, or buckets */
    uint32_t first_row;
    uint64_t base;
    uint64_t stride;
    int32_t tags[TCB_MAX_KEY_COLUMNS];
} tcb_key_head;

/* Where each section starts in the block, and where the block ends. */
typedef struct tcb_key_sections {
    uint64_t slots;
    uint64_t samples;
    uint64_t groups;
    uint64_t order;
    uint64_t end;
} tcb_key_sections;

tcb_key_sections tcb_key_sections_of(const tcb_key_head *head);

static inline size_t tcb_key_head_size(size_t parts)
{
    return TCB_KEY_TAGS_AT + 4 * parts;
}

void tcb_key_head_write(const tcb_key_head *head, uint8_t *block);

/* TCB_ABSENT for a later version. Otherwise `in` holds just the head, and its sections fill a block
 * of `block_size` bytes exactly. */
TCB_MUST_CHECK tcb_status tcb_key_head_read(const tcb_input *in, uint64_t block_size,
                                            tcb_key_head *head, tcb_error *error);

/* Whether equal ordinals mean equal values. */
static inline bool tcb_ordinal_is_exact(tcb_ctype ctype)
{
    return ctype != TCB_AS_STRING && ctype != TCB_AS_UUID;
}

#define TCB_ORDINAL_OF_ZERO (UINT64_C(1) << 63)

static inline uint64_t tcb_integer_ordinal(int64_t value)
{
    return TCB_ORDINAL_OF_ZERO + (uint64_t)value;
}

/* Counting out from the middle by magnitude puts both zeros on one ordinal. */
static inline uint64_t tcb_real_ordinal(double value)
{
    const uint64_t infinity = UINT64_C(0x7FF) << 52;
    uint64_t bits = tcb_load_u64(&value);
    uint64_t magnitude = bits & ~TCB_ORDINAL_OF_ZERO;
    if (magnitude > infinity)
        return UINT64_MAX;
    return bits == magnitude ? TCB_ORDINAL_OF_ZERO + magnitude : TCB_ORDINAL_OF_ZERO - magnitude;
}

/* A number that never decreases as the value grows. */
TCB_INLINE uint64_t tcb_key_ordinal(tcb_ctype ctype, const void *value)
{
    const tcb_string *string = value;
    switch (ctype) {
    case TCB_AS_BOOL: return tcb_integer_ordinal(*(const uint8_t *)value != 0);
    case TCB_AS_I32: return tcb_integer_ordinal(*(const int32_t *)value);
    case TCB_AS_I64: return tcb_integer_ordinal(*(const int64_t *)value);
    case TCB_AS_F32: return tcb_real_ordinal(*(const float *)value);
    case TCB_AS_F64: return tcb_real_ordinal(*(const double *)value);
    case TCB_AS_STRING: return tcb_bytes_ordinal(string->data, string->size);
    default: return tcb_bytes_ordinal(tcb_uuid_swap(*(const tcb_uuid *)value).bytes, 8);
    }
}

TCB_INLINE uint64_t tcb_ordinal_hash(uint64_t ordinal, uint64_t seed)
{
    return tcb_hash(&ordinal, sizeof ordinal, seed);
}

/* The hash of a key's parts up to this one; `seed` is that of the parts before it, or 0. */
uint64_t tcb_key_hash(tcb_ctype ctype, const void *value, uint64_t seed);

static inline uint32_t tcb_home_bucket(uint64_t hash, uint32_t buckets)
{
    return (uint32_t)((hash >> 32) * buckets >> 32);
}

static inline uint32_t tcb_next_bucket(uint32_t bucket, uint32_t buckets)
{
    return bucket + 1 == buckets ? 0 : bucket + 1;
}

static inline uint32_t tcb_bucket_target_at(const uint8_t *bucket, size_t slot)
{
    return tcb_load_u32(bucket + TCB_BUCKET_TARGETS_AT + 4 * slot);
}

/* The target with this label, or 0. Labels are unique in a bucket, so this needs no branch, and
 * the processor can start on the next lookup while the bucket is still on its way. */
TCB_INLINE uint32_t tcb_bucket_target(const uint8_t *bucket, uint32_t label)
{
    uint32_t target = 0;
    for (size_t slot = 0; slot < TCB_BUCKET_SLOTS; slot++) {
        uint32_t mask = 0 - (uint32_t)(tcb_load_u32(bucket + 4 * slot) == label);
        target |= tcb_bucket_target_at(bucket, slot) & mask;
    }
    return target;
}

static inline bool tcb_bucket_is_full(const uint8_t *bucket)
{
    return tcb_bucket_target_at(bucket, TCB_BUCKET_SLOTS - 1) != 0;
}

#endif
