#include "keys/format.h"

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

tcb_key_sections tcb_key_sections_of(const tcb_key_head *head)
{
    bool hashed = head->map >= TCB_MAP_NARROW;
    bool sampled = head->map != TCB_MAP_ARITHMETIC;
    tcb_key_sections at = {.slots = tcb_key_head_size(head->parts)};
    if (hashed)
        at.slots = tcb_divide_up(at.slots, TCB_BUCKET_SIZE) * TCB_BUCKET_SIZE;
    at.samples = at.slots + (uint64_t)head->slots * (hashed ? TCB_BUCKET_SIZE : 4);
    at.groups =
        at.samples + (sampled ? tcb_divide_up(head->count, TCB_KEY_SAMPLE_INTERVAL) * 8 : 0);
    at.order = at.groups + (uint64_t)head->groups * TCB_KEY_GROUP_SIZE;
    at.end = at.order + (head->order == TCB_ORDER_LISTED ? UINT64_C(4) * head->count : 0);
    return at;
}

void tcb_key_head_write(const tcb_key_head *head, uint8_t *block)
{
    block[KEY_VERSION_AT] = TCB_KEY_INDEX_VERSION;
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
    if (head->map > TCB_MAP_WIDE || head->order > TCB_ORDER_LISTED || !head->parts ||
        head->parts > TCB_MAX_KEY_COLUMNS || head->distinct > head->count)
        return false;
    if (head->map == TCB_MAP_ARITHMETIC)
        return !head->slots && !head->groups &&
               head->distinct == (head->stride ? head->count : head->count != 0);
    return head->slots && (head->groups != 0) == (head->distinct < head->count);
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
    *head = (tcb_key_head){.map = (tcb_key_map)block[KEY_MAP_AT],
                           .order = (tcb_key_order)block[KEY_ORDER_AT],
                           .parts = block[KEY_PARTS_AT],
                           .count = tcb_load_u32(block + KEY_COUNT_AT),
                           .distinct = tcb_load_u32(block + KEY_DISTINCT_AT),
                           .groups = tcb_load_u32(block + KEY_GROUPS_AT),
                           .slots = tcb_load_u32(block + KEY_SLOTS_AT),
                           .first_row = tcb_load_u32(block + KEY_FIRST_ROW_AT),
                           .base = tcb_load_u64(block + KEY_BASE_AT),
                           .stride = tcb_load_u64(block + KEY_STRIDE_AT)};
    if (!block[KEY_VERSION_AT] || !key_head_is_consistent(head) ||
        size != tcb_key_head_size(head->parts) || tcb_key_sections_of(head).end != block_size)
        return TCB_MALFORMED(in, error, "a key index has a malformed head");
    memcpy(head->tags, block + TCB_KEY_TAGS_AT, head->parts * sizeof *head->tags);
    return TCB_OK;
}

uint64_t tcb_key_hash(tcb_ctype ctype, const void *value, uint64_t seed)
{
    const tcb_string *string = value;
    if (ctype == TCB_AS_STRING)
        return tcb_hash(string->data, TCB_MIN(string->size, TCB_KEY_MOST_HASHED), seed);
    if (ctype == TCB_AS_UUID)
        return tcb_hash(value, sizeof(tcb_uuid), seed);
    return tcb_ordinal_hash(tcb_key_ordinal(ctype, value), seed);
}
