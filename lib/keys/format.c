#include "keys/format.h"

#include "base/order.h"

enum {
    KEY_VERSION_AT = 0,
    KEY_MAP_AT = 1,
    KEY_ORDER_AT = 2,
    KEY_PARTS_AT = 3,
    KEY_COUNT_AT = 4,
    KEY_DISTINCT_AT = 8,
    KEY_GROUPS_AT = 12,
    KEY_SLOTS_AT = 16,
    KEY_FIRST_ROW_AT = 20,
    KEY_BASE_AT = 24,
    KEY_STRIDE_AT = 32
};

static uint64_t next_cache_line(uint64_t at)
{
    return tcb_divide_up(at, TCB_NODE_SIZE) * TCB_NODE_SIZE;
}

/* Places the samples and the tree from `start` on, and returns where they end. */
static uint64_t place_tree(const tcb_key_head *head, uint64_t start, tcb_key_sections *at)
{
    size_t ordinals = tcb_sample_count(head);
    at->levels[0] = start;
    if (head->map == TCB_MAP_ARITHMETIC)
        return start;
    if (head->version == 1)
        return start + UINT64_C(8) * ordinals;
    uint64_t end = next_cache_line(start);
    do {
        at->levels[at->height++] = end;
        ordinals >>= TCB_NODE_SHIFT;
        end += ((uint64_t)ordinals + 1) * TCB_NODE_SIZE;
    } while (ordinals);
    return end;
}

tcb_key_sections tcb_key_sections_of(const tcb_key_head *head)
{
    bool hashed = tcb_map_is_hashed(head->map);
    tcb_key_sections at = {.slots = tcb_key_head_size(head->parts)};
    if (hashed)
        at.slots = next_cache_line(at.slots);
    at.slots_end = at.slots + (uint64_t)head->slots * (hashed ? TCB_BUCKET_SIZE : 4);
    at.groups = place_tree(head, at.slots_end, &at);
    at.order = at.groups + (uint64_t)head->groups * tcb_group_size(head);
    at.end = at.order + (head->order == TCB_ORDER_LISTED ? UINT64_C(4) * head->count : 0);
    return at;
}

void tcb_key_head_write(const tcb_key_head *head, uint8_t *block)
{
    block[KEY_VERSION_AT] = (uint8_t)head->version;
    block[KEY_MAP_AT] = (uint8_t)head->map;
    block[KEY_ORDER_AT] = (uint8_t)head->order;
    block[KEY_PARTS_AT] = (uint8_t)head->parts;
    tcb_store_u32(block + KEY_COUNT_AT, head->count);
    tcb_store_u32(block + KEY_DISTINCT_AT, head->distinct);
    tcb_store_u32(block + KEY_GROUPS_AT, head->groups);
    tcb_store_u32(block + KEY_SLOTS_AT, head->slots);
    tcb_store_u32(block + KEY_FIRST_ROW_AT, head->first_row);
    tcb_store_u64(block + KEY_BASE_AT, head->base);
    tcb_store_u64(block + KEY_STRIDE_AT, head->stride);
    memcpy(block + TCB_KEY_TAGS_AT, head->tags, head->parts * sizeof *head->tags);
}

static bool key_head_is_consistent(const tcb_key_head *head)
{
    if (!head->version || head->map > (head->version > 1 ? TCB_MAP_NONE : TCB_MAP_WIDE) ||
        head->order > TCB_ORDER_LISTED || !head->parts || head->count > TCB_MAX_ROWS ||
        head->parts > TCB_MAX_KEY_COLUMNS || head->distinct > head->count)
        return false;
    if (head->map == TCB_MAP_ARITHMETIC)
        return !head->slots && !head->groups &&
               head->distinct == (head->stride ? head->count : head->count != 0);
    return head->count && !head->slots == (head->map == TCB_MAP_NONE) &&
           (head->groups != 0) == (head->distinct < head->count);
}

tcb_status tcb_key_head_read(const tcb_input *in, uint64_t block_size, tcb_key_head *head,
                             tcb_error *error)
{
    const uint8_t *block = tcb_input_next(in);
    size_t size = tcb_input_left(in);
    if (size && block[KEY_VERSION_AT] > TCB_KEY_INDEX_VERSION)
        return TCB_ABSENT;
    if (size < TCB_KEY_TAGS_AT)
        return TCB_MALFORMED(in, error, "a key index ends early");
    *head = (tcb_key_head){.version = block[KEY_VERSION_AT],
                           .map = (tcb_key_map)block[KEY_MAP_AT],
                           .order = (tcb_key_order)block[KEY_ORDER_AT],
                           .parts = block[KEY_PARTS_AT],
                           .count = tcb_load_u32(block + KEY_COUNT_AT),
                           .distinct = tcb_load_u32(block + KEY_DISTINCT_AT),
                           .groups = tcb_load_u32(block + KEY_GROUPS_AT),
                           .slots = tcb_load_u32(block + KEY_SLOTS_AT),
                           .first_row = tcb_load_u32(block + KEY_FIRST_ROW_AT),
                           .base = tcb_load_u64(block + KEY_BASE_AT),
                           .stride = tcb_load_u64(block + KEY_STRIDE_AT)};
    if (!key_head_is_consistent(head) || size != tcb_key_head_size(head->parts) ||
        tcb_key_sections_of(head).end != block_size)
        return TCB_MALFORMED(in, error, "a key index has a malformed head");
    memcpy(head->tags, block + TCB_KEY_TAGS_AT, head->parts * sizeof *head->tags);
    return TCB_OK;
}

void tcb_key_type_add(tcb_key_type *key, int32_t tag, tcb_type type)
{
    bool is_unsigned = type.logical == TCB_UINT64;
    key->parts[key->count] =
        (tcb_key_part_type){tcb_element_ctype(type.element), is_unsigned ? TCB_ORDINAL_OF_ZERO : 0};
    key->tags[key->count++] = (uint32_t)tag | (is_unsigned ? TCB_KEY_PART_UNSIGNED : 0);
}

TCB_INLINE void fill_ordinals(tcb_key_part_type part, size_t size, const uint8_t *values,
                              size_t count, uint64_t *ordinals)
{
    TCB_UNROLL_BY(4)
    for (size_t i = 0; i < count; i++)
        ordinals[i] = tcb_key_part_ordinal(&part, values + i * size);
}

void tcb_key_part_ordinals(const tcb_key_part_type *part, const void *values, size_t count,
                           uint64_t *ordinals)
{
    /* A constant type takes the switch out of the loop. */
    if (part->ctype == TCB_AS_I32)
        fill_ordinals((tcb_key_part_type){TCB_AS_I32, part->flip}, 4, values, count, ordinals);
    else if (part->ctype == TCB_AS_I64)
        fill_ordinals((tcb_key_part_type){TCB_AS_I64, part->flip}, 8, values, count, ordinals);
    else
        fill_ordinals(*part, tcb_ctype_size(part->ctype), values, count, ordinals);
}

int tcb_key_part_compare(const tcb_key_part_type *a_type, const void *a,
                         const tcb_key_part_type *b_type, const void *b)
{
    if (a_type->ctype == TCB_AS_STRING)
        return tcb_compare_strings(*(const tcb_string *)a, *(const tcb_string *)b);
    if (a_type->ctype == TCB_AS_UUID)
        return tcb_compare_uuids(*(const tcb_uuid *)a, *(const tcb_uuid *)b);
    uint64_t x = tcb_key_part_ordinal(a_type, a), y = tcb_key_part_ordinal(b_type, b);
    return (x > y) - (x < y);
}

uint64_t tcb_key_part_hash(const tcb_key_part_type *part, const void *value, uint64_t seed)
{
    const tcb_string *string = value;
    if (part->ctype == TCB_AS_STRING)
        return tcb_hash(string->data, TCB_MIN(string->size, TCB_KEY_MOST_HASHED), seed);
    if (part->ctype == TCB_AS_UUID)
        return tcb_hash(value, sizeof(tcb_uuid), seed);
    return tcb_ordinal_hash(tcb_key_part_ordinal(part, value), seed);
}
