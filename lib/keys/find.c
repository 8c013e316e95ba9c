/* Lookups through an index's map, which take a constant time. */
#include "keys/match.h"

/* Over a third of a direct map's slots hold keys, so a gap is seldom longer. */
enum { NEIGHBOUR_PROBES = 32 };

TCB_INLINE tcb_status match_word(const tcb_index *index, uint64_t word, tcb_matches *matches,
                                 tcb_error *error)
{
    uint32_t target;
    tcb_status status = tcb_probe_buckets(index, word, &target, error);
    return TCB_LIKELY(status == TCB_OK) ? tcb_match_target(index, target, matches, error) : status;
}

TCB_INLINE tcb_status match_slot(const tcb_index *index, uint64_t slot, tcb_matches *matches,
                                 tcb_error *error)
{
    const uint8_t *target;
    TCB_TRY(tcb_key_bytes(index, index->at.slots + 4 * slot, 4, &target, error));
    return tcb_match_target(index, tcb_load_u32(target), matches, error);
}

tcb_status tcb_match_neighbour(const tcb_index *index, uint64_t ordinal, tcb_key_side side,
                               tcb_matches *matches, tcb_error *error)
{
    uint64_t slot = ordinal - index->head.base;
    for (int probe = 0; probe < NEIGHBOUR_PROBES && slot < index->head.slots; probe++) {
        tcb_status status = match_slot(index, slot, matches, error);
        if (status != TCB_ABSENT)
            return status;
        slot += (uint64_t)side;
    }
    return TCB_KEY_UNDECIDED;
}

/* For a numeric key, unless its map is wide. */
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
    if (head->map == TCB_MAP_NONE)
        return tcb_search_number(index, ordinal, TCB_KEY_ITSELF, matches, error);
    if (offset > UINT32_MAX)
        return tcb_match_nothing(matches);
    return match_word(index, tcb_numeric_key_word(head, ordinal), matches, error);
}

/* A label is only half of a hash, so the row that it leads to is compared with the key. */
TCB_INLINE tcb_status match_wide_key(const tcb_index *index, const tcb_key *key, size_t parts,
                                     tcb_matches *matches, tcb_error *error)
{
    uint64_t hash = 0;
    for (size_t part = 0; part < parts; part++) {
        tcb_key_part_type given = tcb_given_type(index, part, key[part].as);
        hash = tcb_key_part_hash(&given, &key[part].value, hash);
    }
    tcb_status status = match_word(index, hash, matches, error);
    for (size_t part = 0; part < parts && status == TCB_OK; part++) {
        tcb_key_part_type given = tcb_given_type(index, part, key[part].as);
        tcb_key held;
        tcb_cell_prefetch_text(index->columns[part], matches->row);
        TCB_TRY(tcb_key_of_row(index, matches->row, part, &held, error));
        if (!tcb_key_part_equals(&index->type.parts[part], &held.value, &given, &key[part].value))
            return TCB_KEY_UNDECIDED;
    }
    return status;
}

tcb_status tcb_match_key(const tcb_index *index, const tcb_key *key, size_t parts,
                         tcb_matches *matches, tcb_error *error)
{
    tcb_status status = TCB_KEY_UNDECIDED;
    if (index->head.map == TCB_MAP_WIDE && parts == index->head.parts)
        status = parts == 1 ? match_wide_key(index, key, 1, matches, error)
                            : match_wide_key(index, key, parts, matches, error);
    else if (tcb_key_is_numeric(&index->type))
        status = match_ordinal(index, tcb_given_ordinal(index, key), matches, error);
    if (TCB_LIKELY(status != TCB_KEY_UNDECIDED))
        return status;
    return tcb_match_range(index, key, parts, key, parts, matches, error);
}

tcb_status tcb_index_find(const tcb_index *index, const tcb_key *key, size_t parts,
                          tcb_matches *matches, tcb_error *error)
{
    TCB_TRY(tcb_check_key(index, key, parts, error));
    return tcb_column_finish(index->columns[0], tcb_match_key(index, key, parts, matches, error),
                             error);
}

static tcb_status check_unique(const tcb_index *index, size_t clash[2], tcb_error *error)
{
    if (index->head.distinct == index->head.count)
        return TCB_OK;
    tcb_matches repeats = {.position = 0};
    if (index->head.map != TCB_MAP_ARITHMETIC)
        TCB_TRY(tcb_match_group(index, 0, &repeats, error));
    uint32_t rows[2];
    TCB_TRY(tcb_rows_at_positions(index, repeats.position, 2, rows, error));
    if (clash) {
        clash[0] = rows[0];
        clash[1] = rows[1];
    }
    return TCB_FAIL(error, TCB_ERR_DUPLICATE, "rows %u and %u have the same key", (unsigned)rows[0],
                    (unsigned)rows[1]);
}

tcb_status tcb_index_check_unique(const tcb_index *index, size_t clash[2], tcb_error *error)
{
    return tcb_column_finish(index->columns[0], check_unique(index, clash, error), error);
}

TCB_NOINLINE tcb_status tcb_find(const tcb_column *column, tcb_key key, size_t *row,
                                 tcb_error *error)
{
    const tcb_index *index = column ? tcb_column_key_index(column) : NULL;
    tcb_matches matches = {0};
    *row = TCB_NO_ROW;
    if (TCB_UNLIKELY(!index))
        TCB_TRY(tcb_index_on(&column, 1, &index, error));
    tcb_status status = tcb_index_find(index, &key, 1, &matches, error);
    if (status == TCB_OK)
        *row = matches.row;
    return status;
}

/* Kept short, so that the processor overlaps the cache misses of more lookups. */
tcb_status tcb_find_int(const tcb_column *column, int64_t key, size_t *row, tcb_error *error)
{
    const tcb_index *index = column ? tcb_column_key_index(column) : NULL;
    if (TCB_LIKELY(index && index->integer && index->head.map != TCB_MAP_WIDE)) {
        tcb_matches matches = {0};
        uint64_t ordinal = tcb_integer_ordinal(key) ^ index->type.parts[0].flip;
        tcb_status status = match_ordinal(index, ordinal, &matches, error);
        if (TCB_LIKELY(status != TCB_KEY_UNDECIDED)) {
            status = tcb_column_finish(column, status, error);
            *row = status == TCB_OK ? matches.row : TCB_NO_ROW;
            return status;
        }
    }
    return tcb_find(column, tcb_key_int(key), row, error);
}

tcb_status tcb_find_string(const tcb_column *column, const char *key, size_t *row, tcb_error *error)
{
    return tcb_find(column, tcb_key_string((tcb_string){key, strlen(key)}), row, error);
}
