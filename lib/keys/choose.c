/* Choosing an index's order and map, which its head records. */
#include "keys/build.h"

enum {
    /* At three quarters full, about one key in twenty lies past its home bucket. */
    KEYS_PER_BUCKET = 6,
    /* Sorted rows get a map only while it is small. A search costs numbers little, but has to
     * compare other keys in the columns. */
    MOST_MAPPED_SORTED_NUMBERS = 1 << 14,
    MOST_MAPPED_SORTED_KEYS = 1 << 24
};

/* What one pass learns about the keys. The steps are between neighbouring positions. */
typedef struct key_census {
    uint32_t count, distinct, groups;
    uint32_t first_row, last_row;
    uint32_t rising_rows; /* steps to a later row */
    bool last_leads;
    uint64_t least, last, first_step; /* ordinals, for a numeric key */
    uint64_t uneven_steps;            /* not 0 if some step differs from the first */
} key_census;

static void count_keys(key_census *census, const tcb_key_batch *batch, bool numeric)
{
    key_census seen = *census; /* a copy stays in registers */
    size_t from = !seen.count;
    if (!seen.count) {
        seen = (key_census){.distinct = 1, .last_leads = true};
        seen.first_row = seen.last_row = batch->rows[0];
        seen.least = seen.last = numeric ? batch->ordinals[0] : 0;
    }
    for (size_t i = from; i < batch->count; i++) {
        seen.distinct += batch->leads[i];
        seen.groups += seen.last_leads & !batch->leads[i];
        seen.rising_rows += batch->rows[i] > seen.last_row;
        seen.last_leads = batch->leads[i];
        seen.last_row = batch->rows[i];
    }
    if (numeric && seen.count <= 1 && from < batch->count)
        seen.first_step = batch->ordinals[from] - seen.least;
    for (size_t i = from; numeric && i < batch->count; i++) {
        seen.uneven_steps |= (batch->ordinals[i] - seen.last) ^ seen.first_step;
        seen.last = batch->ordinals[i];
    }
    seen.count += (uint32_t)batch->count;
    *census = seen;
}

static void choose_key_order(const key_census *census, tcb_key_head *head)
{
    uint32_t steps = census->count - 1;
    head->first_row = census->first_row;
    if (census->rising_rows == steps && census->last_row - census->first_row == steps) {
        head->order = TCB_ORDER_ASCENDING;
    } else if (!census->rising_rows && census->first_row - census->last_row == steps) {
        head->order = TCB_ORDER_DESCENDING;
    } else {
        head->order = TCB_ORDER_LISTED;
        head->first_row = 0;
    }
}

static void choose_key_map(const key_census *census, bool numeric, tcb_key_head *head)
{
    bool sorted = !census->rising_rows || census->rising_rows == census->count - 1;
    uint32_t most_mapped = numeric ? MOST_MAPPED_SORTED_NUMBERS : MOST_MAPPED_SORTED_KEYS;
    uint64_t span = numeric ? census->last - census->least : UINT64_MAX;
    uint32_t buckets = (uint32_t)tcb_divide_up(census->distinct, KEYS_PER_BUCKET);
    if (numeric && !census->uneven_steps) {
        head->map = TCB_MAP_ARITHMETIC;
        head->stride = census->first_step;
        head->groups = 0;
    } else if (head->version > 1 && sorted && census->distinct > most_mapped) {
        head->map = TCB_MAP_NONE;
        head->groups = TCB_MIN(head->groups, 1);
    } else if (span < UINT32_MAX && 4 * span < (uint64_t)buckets * TCB_BUCKET_SIZE) {
        head->map = TCB_MAP_DIRECT;
        head->slots = (uint32_t)span + 1;
    } else {
        head->map = span <= UINT32_MAX ? TCB_MAP_NARROW : TCB_MAP_WIDE;
        head->slots = buckets;
    }
    if (head->map < TCB_MAP_WIDE)
        head->base = census->least;
}

tcb_status tcb_key_head_of(const tcb_key_stream *stream, uint32_t version, tcb_key_head *head,
                           tcb_error *error)
{
    bool numeric = tcb_key_is_numeric(stream->type);
    key_census census = {0};
    for (;;) {
        tcb_key_batch batch;
        tcb_status status = stream->next(stream->context, census.count, false, &batch, error);
        if (status != TCB_OK)
            return status;
        if (!batch.count)
            break;
        count_keys(&census, &batch, numeric);
    }
    *head = (tcb_key_head){.version = version,
                           .parts = (uint32_t)stream->type->count,
                           .count = census.count,
                           .distinct = census.distinct,
                           .groups = census.groups};
    memcpy(head->tags, stream->type->tags, head->parts * sizeof *head->tags);
    if (head->count) {
        choose_key_order(&census, head);
        choose_key_map(&census, numeric, head);
    }
    return TCB_OK;
}
