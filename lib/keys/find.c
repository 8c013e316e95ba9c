/* Lookups through an index's map, which take a constant time. */
#include "keys/match.h"
#include "tcbmap.h"

/* Over a third of a direct map's slots hold keys, so a gap is seldom longer. */
enum { NEIGHBOUR_PROBES = 32 };

static tcb_status match_group(const tcb_index *index, uint32_t group, tcb_matches *matches,
                              tcb_error *error)
{
    if (group >= index->head.groups)
        return TCB_KEY_DAMAGED(index, error);
    const uint8_t *bytes;
    TCB_TRY(tcb_key_bytes(index, index->at.groups + (uint64_t)group * TCB_KEY_GROUP_SIZE,
                          TCB_KEY_GROUP_SIZE, &bytes, error));
    uint32_t first = tcb_load_u32(bytes), count = tcb_load_u32(bytes + 4);
    if (count < 2 || !tcb_within(first, count, index->head.count))
        return TCB_KEY_DAMAGED(index, error);
    return tcb_match_positions(index, first, first + count, matches, error);
}

TCB_INLINE tcb_status match_target(const tcb_index *index, uint32_t target, tcb_matches *matches,
                                   tcb_error *error)
{
    if (TCB_LIKELY(target - 1 < index->rows)) {
        *matches = (tcb_matches){.count = 1, .row = target - 1, .index = index};
        return TCB_OK;
    }
    if (!target)
        return tcb_match_nothing(matches);
    /* Without its top bit, this is past any group. */
    return match_group(index, target ^ TCB_TARGET_GROUP, matches, error);
}

TCB_INLINE tcb_status match_label(const tcb_index *index, uint64_t hash, uint32_t label,
                                  tcb_matches *matches, tcb_error *error)
{
    uint32_t number = tcb_home_bucket(hash, index->head.slots);
    for (int probe = 0; probe < TCB_BUCKET_PROBES; probe++) {
        const uint8_t *bucket;
        TCB_TRY(tcb_key_bytes(index, index->at.slots + (uint64_t)number * TCB_BUCKET_SIZE,
                              TCB_BUCKET_SIZE, &bucket, error));
        uint32_t target = tcb_bucket_target(bucket, label);
        if (TCB_LIKELY(target) || !tcb_bucket_is_full(bucket))
            return match_target(index, target, matches, error);
        number = tcb_next_bucket(number, index->head.slots);
    }
    return TCB_KEY_UNDECIDED;
}

TCB_INLINE tcb_status match_slot(const tcb_index *index, uint64_t slot, tcb_matches *matches,
                                 tcb_error *error)
{
    const uint8_t *target;
    TCB_TRY(tcb_key_bytes(index, index->at.slots + 4 * slot, 4, &target, error));
    return match_target(index, tcb_load_u32(target), matches, error);
}

tcb_status tcb_match_neighbour(const tcb_index *index, uint64_t ordinal, int step,
                               tcb_matches *matches, tcb_error *error)
{
    uint64_t slot = ordinal - index->head.base;
    for (int probe = 0; probe < NEIGHBOUR_PROBES && slot < index->head.slots; probe++) {
        tcb_status status = match_slot(index, slot, matches, error);
        if (status != TCB_ABSENT)
            return status;
        slot += (uint64_t)step;
    }
    return TCB_KEY_UNDECIDED;
}

/* For the maps in which an ordinal is the whole key. */
TCB_INLINE tcb_status match_ordinal(const tcb_index *index, uint64_t ordinal, tcb_matches *matches,
                                    tcb_error *error)
{
    const tcb_key_head *head = &index->head;
    uint64_t offset = ordinal - head->base;
    if (ordinal < head->base)
        return tcb_match_nothing(matches);
    if (head->map == TCB_MAP_ARITHMETIC) {
        if (!head->stride)
            return tcb_match_positions(index, 0, offset ? 0 : head->count, matches, error);
        uint64_t position = head->stride == 1 ? offset : offset / head->stride;
        if (position >= head->count || position * head->stride != offset)
            return tcb_match_nothing(matches);
        return tcb_match_positions(index, (size_t)position, (size_t)position + 1, matches, error);
    }
    if (head->map == TCB_MAP_DIRECT)
        return offset < head->slots ? match_slot(index, offset, matches, error)
                                    : tcb_match_nothing(matches);
    if (offset > UINT32_MAX)
        return tcb_match_nothing(matches);
    return match_label(index, tcb_ordinal_hash(ordinal, 0), (uint32_t)offset, matches, error);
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
    TCB_TRY(tcb_compare_row_with_key(index, matches->row, key, index->head.parts, &order, error));
    return order ? TCB_KEY_UNDECIDED : TCB_OK;
}

tcb_status tcb_match_key(const tcb_index *index, const tcb_key *key, size_t parts,
                         tcb_matches *matches, tcb_error *error)
{
    tcb_status status = TCB_KEY_UNDECIDED;
    if (parts == index->head.parts)
        status = index->head.map == TCB_MAP_WIDE
                     ? match_wide_key(index, key, matches, error)
                     : match_ordinal(index, tcb_key_ordinal(key->as, &key->value), matches, error);
    if (status != TCB_KEY_UNDECIDED)
        return status;
    return tcb_match_range(index, key, parts, key, parts, matches, error);
}

tcb_status tcb_index_find(const tcb_index *index, const tcb_key *key, size_t parts,
                          tcb_matches *matches, tcb_error *error)
{
    TCB_TRY(tcb_check_key(index, key, parts, error));
    return tcb_match_key(index, key, parts, matches, error);
}

tcb_status tcb_index_check_unique(const tcb_index *index, size_t clash[2], tcb_error *error)
{
    if (index->head.distinct == index->head.count)
        return TCB_OK;
    tcb_matches repeats = {.position = 0};
    if (index->head.map != TCB_MAP_ARITHMETIC)
        TCB_TRY(match_group(index, 0, &repeats, error));
    uint32_t rows[2];
    TCB_TRY(tcb_rows_at_positions(index, repeats.position, 2, rows, error));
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
        if (TCB_LIKELY(status != TCB_KEY_UNDECIDED))
            return status;
    }
    return tcb_find(column, tcb_key_int(key), row, error);
}

tcb_status tcb_find_string(const tcb_column *column, const char *key, size_t *row, tcb_error *error)
{
    return tcb_find(column, tcb_key_string((tcb_string){key, strlen(key)}), row, error);
}
