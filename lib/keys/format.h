/* The bytes of a key index, as docs/format.md specifies them.
 *
 *     part      one column of a key
 *     ordinal   a u64 that never decreases as a part's value grows
 *     position  a row's place among the rows that have a key, sorted by key and then by row
 *     order     gives the row at each position
 *     map       gives a key's target without a search
 *     target    a key's one row, or the group that lists its several
 *     sample    the first part's ordinal at every 16th position; the search tree stands on these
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
    TCB_MAP_WIDE,       /* hash buckets, labelled with half of the hash */
    TCB_MAP_NONE        /* the rows are sorted already, and the search tree finds a key */
} tcb_key_map;

typedef enum tcb_key_order {
    TCB_ORDER_ASCENDING,  /* position p has the row first_row + p */
    TCB_ORDER_DESCENDING, /* position p has the row first_row - p */
    TCB_ORDER_LISTED
} tcb_key_order;

enum {
    TCB_KEY_INDEX_VERSION = 2,
    TCB_KEY_TAGS_AT = 40,
    /* A bucket is one cache line: its labels, then their targets. */
    TCB_BUCKET_SLOTS = 8,
    TCB_BUCKET_TARGETS_AT = 4 * TCB_BUCKET_SLOTS,
    TCB_BUCKET_SIZE = 8 * TCB_BUCKET_SLOTS,
    /* A key with no room in this many buckets is left to the binary search, so that no choice of
     * keys makes building or finding slow. */
    TCB_BUCKET_PROBES = 16,
    /* Probes stay within a band of this many buckets, so bands can be filled one by one. */
    TCB_BAND_BUCKETS = 1 << 14,
    TCB_BAND_SIZE = TCB_BAND_BUCKETS * TCB_BUCKET_SIZE,
    /* A dictionary can put one long string in every key, at no cost in the file. */
    TCB_KEY_MOST_HASHED = 1024,
    TCB_KEY_SAMPLE_INTERVAL = 16,
    /* A node of the search tree is one cache line of ordinals. */
    TCB_NODE_SHIFT = 3,
    TCB_NODE_ORDINALS = 1 << TCB_NODE_SHIFT,
    TCB_NODE_SIZE = 8 * TCB_NODE_ORDINALS,
    TCB_MAX_TREE_LEVELS = 10
};

/* A target is 0 for none, row + 1 for a key in one row, or this bit and the number of a group. */
#define TCB_TARGET_GROUP UINT32_C(0x80000000)

/* In a head, this bit of a tag says that the part is ordered as a uint64. */
#define TCB_KEY_PART_UNSIGNED UINT32_C(0x80000000)

typedef struct tcb_key_part_type {
    tcb_ctype ctype;
    uint64_t flip; /* XORed into each ordinal: the top bit for a uint64, and otherwise 0 */
} tcb_key_part_type;

typedef struct tcb_key_type {
    size_t count;
    tcb_key_part_type parts[TCB_MAX_KEY_COLUMNS];
    uint32_t tags[TCB_MAX_KEY_COLUMNS]; /* as a head has them */
} tcb_key_type;

/* Adds a part to a key that has room for one. */
void tcb_key_type_add(tcb_key_type *key, int32_t tag, tcb_type type);

typedef struct tcb_key_head {
    uint32_t version;
    tcb_key_map map;
    tcb_key_order order;
    uint32_t parts;
    uint32_t count; /* positions */
    uint32_t distinct;
    uint32_t groups; /* keys that are in several rows; without a map, only the first */
    uint32_t slots;  /* direct targets, or buckets */
    uint32_t first_row;
    uint64_t base;
    uint64_t stride;
    uint32_t tags[TCB_MAX_KEY_COLUMNS];
} tcb_key_head;

/* Where each section starts in the block, and where the block ends. */
typedef struct tcb_key_sections {
    uint64_t slots;
    uint64_t slots_end;
    uint64_t levels[TCB_MAX_TREE_LEVELS]; /* the samples, then each level of the tree above them */
    unsigned height;                      /* 0 in version 1, which has samples but no tree */
    uint64_t groups;
    uint64_t order;
    uint64_t end;
} tcb_key_sections;

tcb_key_sections tcb_key_sections_of(const tcb_key_head *head);

static inline bool tcb_map_is_hashed(tcb_key_map map)
{
    return map == TCB_MAP_NARROW || map == TCB_MAP_WIDE;
}

static inline size_t tcb_sample_count(const tcb_key_head *head)
{
    return ((size_t)head->count + TCB_KEY_SAMPLE_INTERVAL - 1) / TCB_KEY_SAMPLE_INTERVAL;
}

/* A group is its first position, its number of rows and, from version 2 on, its first row. */
static inline size_t tcb_group_size(const tcb_key_head *head)
{
    return head->version > 1 ? 12 : 8;
}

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

/* Whether an ordinal is the whole key. */
static inline bool tcb_key_is_numeric(const tcb_key_type *key)
{
    return key->count == 1 && tcb_ordinal_is_exact(key->parts[0].ctype);
}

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
    case TCB_AS_UUID: break;
    }
    return tcb_bytes_ordinal(tcb_uuid_swap(*(const tcb_uuid *)value).bytes, 8);
}

TCB_INLINE uint64_t tcb_key_part_ordinal(const tcb_key_part_type *part, const void *value)
{
    return tcb_key_ordinal(part->ctype, value) ^ part->flip;
}

/* The same for an array of values. */
void tcb_key_part_ordinals(const tcb_key_part_type *part, const void *values, size_t count,
                           uint64_t *ordinals);

/* Negative, 0 or positive. The two types are those of one part, or of a key given for it. */
int tcb_key_part_compare(const tcb_key_part_type *a_type, const void *a,
                         const tcb_key_part_type *b_type, const void *b);

TCB_INLINE uint64_t tcb_ordinal_hash(uint64_t ordinal, uint64_t seed)
{
    return tcb_hash(&ordinal, sizeof ordinal, seed);
}

/* The hash of a key's parts up to this one; `seed` is that of the parts before it, or 0. */
uint64_t tcb_key_part_hash(const tcb_key_part_type *part, const void *value, uint64_t seed);

/* What a hashed map files a numeric key under: its upper half chooses the home bucket, and its
 * lower half is the label. Any other key is filed under its hash. */
TCB_INLINE uint64_t tcb_numeric_key_word(const tcb_key_head *head, uint64_t ordinal)
{
    uint64_t hash = tcb_ordinal_hash(ordinal, 0);
    return head->map == TCB_MAP_NARROW ? hash >> 32 << 32 | (uint32_t)(ordinal - head->base) : hash;
}

static inline uint32_t tcb_home_bucket(uint64_t hash, uint32_t buckets)
{
    return (uint32_t)((hash >> 32) * buckets >> 32);
}

/* The bucket after the last one that a key from `home` can lie in. */
static inline uint32_t tcb_probe_end(uint32_t home, uint32_t buckets)
{
    uint32_t band_end = (home | (TCB_BAND_BUCKETS - 1)) + 1;
    return TCB_MIN(home + TCB_BUCKET_PROBES, TCB_MIN(band_end, buckets));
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
