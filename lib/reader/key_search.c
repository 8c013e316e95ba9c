/* Lookups in a key index. */
#include "format/format.h"
#include "reader/key_index.h"
#include "tcbmap.h"

/* From a hash table that cannot tell whether it has a key: the binary search has to. */
#define KEY_UNDECIDED TCB_END

static TCB_COLD void report_key_damage(const tcb_index *index, tcb_error *error)
{
    tcb_error_set(error, TCB_ERR_CORRUPT, index->block ? index->block->origin : TCB_NO_OFFSET,
                  "a row is out of range in the key index");
    tcb_blame(index->columns[0], TCB_ERR_CORRUPT, error);
}

#define KEY_INDEX_DAMAGED(index, error) (report_key_damage(index, error), TCB_ERR_CORRUPT)

/* The range lies within the index. */
TCB_INLINE tcb_status key_index_bytes(const tcb_index *index, uint64_t at, size_t size,
                                      const uint8_t **bytes, tcb_error *error)
{
    *bytes = index->data + at;
    if (!index->block)
        return TCB_OK;
    return tcb_block_check(index->block, (size_t)at, (size_t)at + size, error);
}

/* The positions lie within the index. */
TCB_INLINE tcb_status rows_at_positions(const tcb_index *index, size_t first, size_t count,
                                        uint32_t *rows, tcb_error *error)
{
    const tcb_key_head *head = &index->head;
    if (head->order == TCB_ORDER_LISTED) {
        const uint8_t *bytes;
        TCB_TRY(key_index_bytes(index, index->at.order + UINT64_C(4) * first, 4 * count, &bytes,
                                error));
        memcpy(rows, bytes, 4 * count);
    } else {
        int32_t step = head->order == TCB_ORDER_ASCENDING ? 1 : -1;
        for (size_t i = 0; i < count; i++)
            rows[i] = (uint32_t)tcb_wrap_steps((int32_t)head->first_row, step, first + i);
    }
    uint32_t most = 0;
    for (size_t i = 0; i < count; i++)
        most = TCB_MAX(most, rows[i]);
    return TCB_LIKELY(most < index->rows) ? TCB_OK : KEY_INDEX_DAMAGED(index, error);
}

TCB_INLINE tcb_status match_nothing(tcb_matches *matches)
{
    *matches = (tcb_matches){.row = TCB_NO_ROW};
    return TCB_ABSENT;
}

TCB_INLINE tcb_status match_positions(const tcb_index *index, size_t first, size_t end,
                                      tcb_matches *matches, tcb_error *error)
{
    if (first >= end)
        return match_nothing(matches);
    uint32_t row;
    TCB_TRY(rows_at_positions(index, first, 1, &row, error));
    *matches = (tcb_matches){end - first, row, index, first};
    return TCB_OK;
}

static tcb_status match_group(const tcb_index *index, uint32_t group, tcb_matches *matches,
                              tcb_error *error)
{
    if (group >= index->head.groups)
        return KEY_INDEX_DAMAGED(index, error);
    const uint8_t *bytes;
    TCB_TRY(key_index_bytes(index, index->at.groups + (uint64_t)group * TCB_KEY_GROUP_SIZE,
                            TCB_KEY_GROUP_SIZE, &bytes, error));
    uint32_t first = tcb_load_u32(bytes), count = tcb_load_u32(bytes + 4);
    if (count < 2 || !tcb_within(first, count, index->head.count))
        return KEY_INDEX_DAMAGED(index, error);
    return match_positions(index, first, first + count, matches, error);
}

TCB_INLINE tcb_status match_target(const tcb_index *index, uint32_t target, tcb_matches *matches,
                                   tcb_error *error)
{
    if (TCB_LIKELY(target - 1 < index->rows)) {
        *matches = (tcb_matches){.count = 1, .row = target - 1, .index = index};
        return TCB_OK;
    }
    if (!target)
        return match_nothing(matches);
    /* Without its top bit, this is past any group. */
    return match_group(index, target ^ TCB_TARGET_GROUP, matches, error);
}

TCB_INLINE tcb_status match_label(const tcb_index *index, uint64_t hash, uint32_t label,
                                  tcb_matches *matches, tcb_error *error)
{
    uint32_t number = tcb_home_bucket(hash, index->head.slots);
    for (int probe = 0; probe < TCB_BUCKET_PROBES; probe++) {
        const uint8_t *bucket;
        TCB_TRY(key_index_bytes(index, index->at.slots + (uint64_t)number * TCB_BUCKET_SIZE,
                                TCB_BUCKET_SIZE, &bucket, error));
        uint32_t target = tcb_bucket_target(bucket, label);
        if (TCB_LIKELY(target) || !tcb_bucket_is_full(bucket))
            return match_target(index, target, matches, error);
        number = tcb_next_bucket(number, index->head.slots);
    }
    return KEY_UNDECIDED;
}

/* For the maps in which an ordinal is the whole key. */
TCB_INLINE tcb_status match_ordinal(const tcb_index *index, uint64_t ordinal, tcb_matches *matches,
                                    tcb_error *error)
{
    const tcb_key_head *head = &index->head;
    uint64_t offset = ordinal - head->base;
    if (ordinal < head->base)
        return match_nothing(matches);
    if (head->map == TCB_MAP_ARITHMETIC) {
        if (!head->stride)
            return match_positions(index, 0, offset ? 0 : head->count, matches, error);
        uint64_t position = head->stride == 1 ? offset : offset / head->stride;
        if (position >= head->count || position * head->stride != offset)
            return match_nothing(matches);
        return match_positions(index, (size_t)position, (size_t)position + 1, matches, error);
    }
    if (head->map == TCB_MAP_DIRECT) {
        const uint8_t *target;
        if (offset >= head->slots)
            return match_nothing(matches);
        TCB_TRY(key_index_bytes(index, index->at.slots + 4 * offset, 4, &target, error));
        return match_target(index, tcb_load_u32(target), matches, error);
    }
    if (offset > UINT32_MAX)
        return match_nothing(matches);
    return match_label(index, tcb_ordinal_hash(ordinal, 0), (uint32_t)offset, matches, error);
}

static int compare_ordinals(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static int compare_key_parts(const tcb_key *a, const tcb_key *b)
{
    if (a->as == TCB_AS_UUID)
        return memcmp(tcb_uuid_swap(a->value.uuid).bytes, tcb_uuid_swap(b->value.uuid).bytes,
                      sizeof(tcb_uuid));
    if (a->as != TCB_AS_STRING)
        return compare_ordinals(tcb_key_ordinal(a->as, &a->value),
                                tcb_key_ordinal(b->as, &b->value));
    tcb_string x = a->value.string, y = b->value.string;
    int order = x.size && y.size ? memcmp(x.data, y.data, TCB_MIN(x.size, y.size)) : 0;
    return order ? order : compare_ordinals(x.size, y.size);
}

static tcb_status key_part_of_row(const tcb_index *index, size_t row, size_t part, tcb_key *key,
                                  tcb_error *error)
{
    key->as = index->ctypes[part];
    return tcb_get(index->columns[part], key->as, row, &key->value, error);
}

/* `*order` is negative if the row is below the key, and positive if it is above. */
static tcb_status compare_row_with_key(const tcb_index *index, size_t row, const tcb_key *key,
                                       size_t parts, int *order, tcb_error *error)
{
    *order = 0;
    for (size_t part = 0; part < parts && !*order; part++) {
        tcb_key held;
        TCB_TRY(key_part_of_row(index, row, part, &held, error));
        *order = compare_key_parts(&held, &key[part]);
    }
    return TCB_OK;
}

/* As above, and without reading the columns where the index knows enough. */
static tcb_status compare_position_with_key(const tcb_index *index, size_t position,
                                            const tcb_key *key, size_t parts, int *order,
                                            tcb_error *error)
{
    const tcb_key_head *head = &index->head;
    uint64_t ordinal = tcb_key_ordinal(key->as, &key->value);
    if (head->map == TCB_MAP_ARITHMETIC) {
        *order = compare_ordinals(head->base + head->stride * position, ordinal);
        return TCB_OK;
    }
    if (position % TCB_KEY_SAMPLE_INTERVAL == 0) {
        const uint8_t *sample;
        TCB_TRY(key_index_bytes(index, index->at.samples + position / TCB_KEY_SAMPLE_INTERVAL * 8,
                                8, &sample, error));
        *order = compare_ordinals(tcb_load_u64(sample), ordinal);
        if (*order || (parts == 1 && tcb_ordinal_is_exact(key->as)))
            return TCB_OK;
    }
    uint32_t row;
    TCB_TRY(rows_at_positions(index, position, 1, &row, error));
    return compare_row_with_key(index, row, key, parts, order, error);
}

typedef enum key_side { BEFORE_KEY, AFTER_KEY } key_side;

/* The position where the rows that equal `key` start, or end. */
static tcb_status key_boundary(const tcb_index *index, const tcb_key *key, size_t parts,
                               key_side side, size_t *boundary, tcb_error *error)
{
    size_t low = 0, high = index->head.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        size_t sampled = middle - middle % TCB_KEY_SAMPLE_INTERVAL;
        if (sampled < low)
            sampled += TCB_KEY_SAMPLE_INTERVAL;
        if (sampled < high)
            middle = sampled;
        int order;
        TCB_TRY(compare_position_with_key(index, middle, key, parts, &order, error));
        if (order < 0 || (!order && side == AFTER_KEY))
            low = middle + 1;
        else
            high = middle;
    }
    *boundary = low;
    return TCB_OK;
}

static tcb_status match_range(const tcb_index *index, const tcb_key *low, size_t low_parts,
                              const tcb_key *high, size_t high_parts, tcb_matches *matches,
                              tcb_error *error)
{
    size_t first = 0, end = index->head.count;
    if (low_parts)
        TCB_TRY(key_boundary(index, low, low_parts, BEFORE_KEY, &first, error));
    if (high_parts)
        TCB_TRY(key_boundary(index, high, high_parts, AFTER_KEY, &end, error));
    return match_positions(index, first, end, matches, error);
}

static tcb_status match_wide_key(const tcb_index *index, const tcb_key *key, tcb_matches *matches,
                                 tcb_error *error)
{
    uint64_t hash = 0;
    for (size_t part = 0; part < index->head.parts; part++)
        hash = tcb_key_hash(key[part].as, &key[part].value, hash);
    tcb_status status = match_label(index, hash, (uint32_t)hash, matches, error);
    if (status != TCB_OK)
        return status;
    int order;
    TCB_TRY(compare_row_with_key(index, matches->row, key, index->head.parts, &order, error));
    return order ? KEY_UNDECIDED : TCB_OK;
}

static tcb_status match_key(const tcb_index *index, const tcb_key *key, size_t parts,
                            tcb_matches *matches, tcb_error *error)
{
    tcb_status status = KEY_UNDECIDED;
    if (parts == index->head.parts)
        status = index->head.map == TCB_MAP_WIDE
                     ? match_wide_key(index, key, matches, error)
                     : match_ordinal(index, tcb_key_ordinal(key->as, &key->value), matches, error);
    if (status != KEY_UNDECIDED)
        return status;
    return match_range(index, key, parts, key, parts, matches, error);
}

static tcb_ctype widest_key_ctype(tcb_ctype ctype)
{
    if (ctype == TCB_AS_I32)
        return TCB_AS_I64;
    return ctype == TCB_AS_F32 ? TCB_AS_F64 : ctype;
}

static tcb_status check_key(const tcb_index *index, const tcb_key *key, size_t parts,
                            tcb_error *error)
{
    if (!parts || parts > index->head.parts)
        return TCB_FAIL(error, TCB_ERR_ARGUMENT, "a key of %zu parts does not fit an index of %u",
                        parts, (unsigned)index->head.parts);
    for (size_t part = 0; part < parts; part++) {
        if (TCB_LIKELY(widest_key_ctype(key[part].as) == widest_key_ctype(index->ctypes[part])))
            continue;
        return tcb_blame(index->columns[part],
                         TCB_FAIL(error, TCB_ERR_TYPE, "%s cannot be searched with a key of %s",
                                  tcb_type_name(tcb_column_type(index->columns[part])).text,
                                  tcb_ctype_name(key[part].as)),
                         error);
    }
    return TCB_OK;
}

tcb_status tcb_index_find(const tcb_index *index, const tcb_key *key, size_t parts,
                          tcb_matches *matches, tcb_error *error)
{
    TCB_TRY(check_key(index, key, parts, error));
    return match_key(index, key, parts, matches, error);
}

tcb_status tcb_index_range(const tcb_index *index, const tcb_key *low, size_t low_parts,
                           const tcb_key *high, size_t high_parts, tcb_matches *matches,
                           tcb_error *error)
{
    if (low_parts)
        TCB_TRY(check_key(index, low, low_parts, error));
    if (high_parts)
        TCB_TRY(check_key(index, high, high_parts, error));
    return match_range(index, low, low_parts, high, high_parts, matches, error);
}

static tcb_status match_nearest(const tcb_index *index, const tcb_key *key, size_t parts,
                                key_side side, tcb_matches *matches, tcb_error *error)
{
    size_t position;
    TCB_TRY(check_key(index, key, parts, error));
    TCB_TRY(key_boundary(index, key, parts, side, &position, error));
    if (position == (side == AFTER_KEY ? 0 : index->head.count))
        return match_nothing(matches);
    position -= side == AFTER_KEY;
    TCB_TRY(match_positions(index, position, position + 1, matches, error));
    if (parts == index->head.parts && index->head.distinct == index->head.count)
        return TCB_OK;
    tcb_key nearest[TCB_MAX_KEY_COLUMNS];
    size_t part = 0;
    do
        TCB_TRY(key_part_of_row(index, matches->row, part, &nearest[part], error));
    while (++part < parts);
    return match_key(index, nearest, parts, matches, error);
}

tcb_status tcb_index_at_or_below(const tcb_index *index, const tcb_key *key, size_t parts,
                                 tcb_matches *matches, tcb_error *error)
{
    return match_nearest(index, key, parts, AFTER_KEY, matches, error);
}

tcb_status tcb_index_at_or_above(const tcb_index *index, const tcb_key *key, size_t parts,
                                 tcb_matches *matches, tcb_error *error)
{
    return match_nearest(index, key, parts, BEFORE_KEY, matches, error);
}

tcb_status tcb_matches_read(const tcb_matches *matches, size_t first, size_t count, uint32_t *rows,
                            tcb_error *error)
{
    if (!tcb_within(first, count, matches->count))
        return TCB_FAIL(error, TCB_ERR_RANGE, "%zu matches from %zu on are more than the %zu found",
                        count, first, matches->count);
    if (!count)
        return TCB_OK;
    /* A target gives a lone row without its position. */
    if (matches->count == 1) {
        *rows = (uint32_t)matches->row;
        return TCB_OK;
    }
    return rows_at_positions(matches->index, matches->position + first, count, rows, error);
}

tcb_status tcb_index_check_unique(const tcb_index *index, size_t clash[2], tcb_error *error)
{
    if (index->head.distinct == index->head.count)
        return TCB_OK;
    tcb_matches repeats = {.position = 0};
    if (index->head.map != TCB_MAP_ARITHMETIC)
        TCB_TRY(match_group(index, 0, &repeats, error));
    uint32_t rows[2];
    TCB_TRY(rows_at_positions(index, repeats.position, 2, rows, error));
    if (clash) {
        clash[0] = rows[0];
        clash[1] = rows[1];
    }
    return tcb_blame(index->columns[0],
                     TCB_FAIL(error, TCB_ERR_DUPLICATE, "rows %u and %u have the same key",
                              (unsigned)rows[0], (unsigned)rows[1]),
                     error);
}

TCB_NOINLINE tcb_status tcb_find(const tcb_column *column, tcb_key key, size_t *row,
                                 tcb_error *error)
{
    const tcb_index *index = column ? tcb_column_key_index(column) : NULL;
    tcb_matches matches;
    *row = TCB_NO_ROW;
    if (TCB_UNLIKELY(!index))
        TCB_TRY(tcb_index_on(&column, 1, &index, error));
    tcb_status status = tcb_index_find(index, &key, 1, &matches, error);
    if (status == TCB_OK)
        *row = matches.row;
    return status;
}

/* The fewer instructions a lookup has, the more of them wait for memory side by side. */
tcb_status tcb_find_int(const tcb_column *column, int64_t key, size_t *row, tcb_error *error)
{
    const tcb_index *index = column ? tcb_column_key_index(column) : NULL;
    if (TCB_LIKELY(index && index->integer && index->head.map != TCB_MAP_WIDE)) {
        tcb_matches matches;
        tcb_status status = match_ordinal(index, tcb_integer_ordinal(key), &matches, error);
        *row = status == TCB_OK ? matches.row : TCB_NO_ROW;
        if (TCB_LIKELY(status != KEY_UNDECIDED))
            return status;
    }
    return tcb_find(column, tcb_key_int(key), row, error);
}

tcb_status tcb_find_string(const tcb_column *column, const char *key, size_t *row, tcb_error *error)
{
    return tcb_find(column, tcb_key_string((tcb_string){key, strlen(key)}), row, error);
}
