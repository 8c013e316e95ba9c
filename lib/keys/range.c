/* Lookups that search an index's order: ranges, nearest keys, and keys that have no map. */
#include "keys/match.h"

/* A boundary is a position: the first of a key's rows, or the one after its last. */
typedef enum key_boundary { BEFORE_KEY, AFTER_KEY } key_boundary;

/* How many samples are at or below `ordinal`. */
TCB_INLINE tcb_status count_samples(const tcb_index *index, uint64_t ordinal, size_t *count,
                                    tcb_error *error)
{
    size_t found = 0;
    bool checked = tcb_block_is_checked(index->block);
    for (unsigned height = index->at.height; height--;) {
        tcb_tree_level level = tcb_tree_level_of(index, height);
        if (TCB_UNLIKELY(!checked))
            TCB_TRY(tcb_check_node(index, level, found, error));
        found = tcb_tree_step(index->data, level, found, ordinal);
    }
    /* Version 1 has no tree. */
    for (size_t left = index->at.height ? 0 : tcb_sample_count(&index->head); left; left /= 2) {
        const uint8_t *sample;
        TCB_TRY(tcb_key_bytes(index, index->at.levels[0] + UINT64_C(8) * (found + left / 2), 8,
                              &sample, error));
        found += (left - left / 2) & (0 - (size_t)(tcb_load_u64(sample) <= ordinal));
    }
    *count = found;
    return TCB_OK;
}

TCB_INLINE tcb_status ordinal_at(const tcb_index *index, size_t position, uint64_t *ordinal,
                                 tcb_error *error)
{
    uint32_t row;
    tcb_key held;
    TCB_TRY(tcb_rows_at_positions(index, position, 1, &row, error));
    TCB_TRY(tcb_key_of_row(index, row, 0, &held, error));
    *ordinal = tcb_given_ordinal(index, &held);
    return TCB_OK;
}

/* The positions of a numeric key that are at or below some ordinal, and the last one's ordinal. */
typedef struct key_prefix {
    size_t count;
    uint64_t last;
} key_prefix;

static key_prefix arithmetic_prefix(const tcb_key_head *head, uint64_t ordinal)
{
    if (ordinal < head->base || !head->count)
        return (key_prefix){0, 0};
    uint64_t steps = head->stride ? (ordinal - head->base) / head->stride : UINT64_MAX;
    steps = TCB_MIN(steps, head->count - 1);
    return (key_prefix){(size_t)steps + 1, head->base + steps * head->stride};
}

/* The row found is usually read next, and lies in this stretch. Asking for it in the table's other
 * columns now overlaps that wait with the search. A column that nobody has read costs no load. */
TCB_INLINE void prefetch_rows_from(const tcb_index *index, size_t position)
{
    enum { MOST_PREFETCHED_COLUMNS = 12 };
    const tcb_table *table = index->columns[0]->table;
    if (table->column_count > MOST_PREFETCHED_COLUMNS)
        tcb_prefetch_stretch(index, index->columns[0], position);
    else
        for (size_t i = 0; i < table->column_count; i++)
            tcb_prefetch_stretch(index, &table->columns[i], position);
}

/* Whether the keys from a sampled position to the next lie in order among the `plain_rows`. */
TCB_INLINE bool is_plain_stretch(const tcb_index *index, tcb_ctype as, size_t position)
{
    size_t end = position + TCB_KEY_SAMPLE_INTERVAL;
    return index->head.order == TCB_ORDER_ASCENDING && end <= index->head.count &&
           index->head.first_row + end <= tcb_plain_rows(index->columns[0], as);
}

/* ordinal_at(), where a position past the last stands for the last. `plain` says that the position
 * is in a plain stretch, and then `as` is the key's C type. */
TCB_INLINE tcb_status ordinal_in_stretch(const tcb_index *index, tcb_ctype as, bool plain,
                                         size_t position, uint64_t *ordinal, tcb_error *error)
{
    if (!plain)
        return ordinal_at(index, TCB_MIN(position, (size_t)index->head.count - 1), ordinal, error);
    tcb_key key = {.as = as};
    TCB_TRY(tcb_load_cell(&index->columns[0]->cells, as, index->head.first_row + position, true,
                          &key.value));
    *ordinal = tcb_given_ordinal(index, &key);
    return TCB_OK;
}

/* Searches from a sampled position that is at or below `ordinal`. Three cells at a time are read
 * side by side, which halves the waits of a binary search. */
TCB_INLINE tcb_status search_stretch(const tcb_index *index, tcb_ctype as, bool plain,
                                     size_t position, uint64_t ordinal, key_prefix *prefix,
                                     tcb_error *error)
{
    _Static_assert(TCB_KEY_SAMPLE_INTERVAL == 4 * 4, "each round keeps a quarter");
    TCB_UNROLL
    for (size_t step = TCB_KEY_SAMPLE_INTERVAL / 4; step; step /= 4) {
        size_t passed = 0;
        TCB_UNROLL
        for (size_t i = 1; i < 4; i++) {
            uint64_t found;
            TCB_TRY(ordinal_in_stretch(index, as, plain, position + i * step, &found, error));
            passed += found <= ordinal;
        }
        position += passed * step;
    }
    prefix->count = TCB_MIN(position + 1, index->head.count);
    return ordinal_in_stretch(index, as, plain, position, &prefix->last, error);
}

static tcb_status find_prefix(const tcb_index *index, uint64_t ordinal, key_prefix *prefix,
                              tcb_error *error)
{
    size_t samples = 0;
    *prefix = (key_prefix){0, 0};
    if (index->head.map == TCB_MAP_ARITHMETIC)
        *prefix = arithmetic_prefix(&index->head, ordinal);
    else
        TCB_TRY(count_samples(index, ordinal, &samples, error));
    if (!samples)
        return TCB_OK;
    size_t position = (samples - 1) * TCB_KEY_SAMPLE_INTERVAL;
    prefetch_rows_from(index, position);
    if (is_plain_stretch(index, TCB_AS_I64, position))
        return search_stretch(index, TCB_AS_I64, true, position, ordinal, prefix, error);
    if (is_plain_stretch(index, TCB_AS_I32, position))
        return search_stretch(index, TCB_AS_I32, true, position, ordinal, prefix, error);
    return search_stretch(index, index->type.parts[0].ctype, false, position, ordinal, prefix,
                          error);
}

static tcb_status number_boundary(const tcb_index *index, uint64_t ordinal, key_boundary which,
                                  size_t *boundary, tcb_error *error)
{
    key_prefix prefix = {0, 0};
    if (which == AFTER_KEY || ordinal)
        TCB_TRY(find_prefix(index, ordinal - (which == BEFORE_KEY), &prefix, error));
    *boundary = prefix.count;
    return TCB_OK;
}

tcb_status tcb_search_number(const tcb_index *index, uint64_t ordinal, tcb_key_side side,
                             tcb_matches *matches, tcb_error *error)
{
    bool repeats = index->head.distinct < index->head.count;
    size_t first, end;
    if (side == TCB_KEY_ABOVE) {
        TCB_TRY(number_boundary(index, ordinal, BEFORE_KEY, &first, error));
        end = TCB_MIN(first + 1, index->head.count);
        if (repeats && first < end) {
            TCB_TRY(ordinal_at(index, first, &ordinal, error));
            TCB_TRY(number_boundary(index, ordinal, AFTER_KEY, &end, error));
        }
    } else {
        key_prefix prefix;
        TCB_TRY(find_prefix(index, ordinal, &prefix, error));
        if (!prefix.count || (side == TCB_KEY_ITSELF && prefix.last != ordinal))
            return tcb_match_nothing(matches);
        end = prefix.count;
        first = end - 1;
        if (repeats)
            TCB_TRY(number_boundary(index, prefix.last, BEFORE_KEY, &first, error));
    }
    return tcb_match_positions(index, first, end, matches, error);
}

/* Narrows either boundary of a key that is not numeric down to [*low, *high], from the samples
 * alone. One that equals the key's ordinal may lie on either side of the key. */
static tcb_status bracket_key(const tcb_index *index, uint64_t ordinal, size_t *low, size_t *high,
                              tcb_error *error)
{
    size_t below = 0, at_or_below = 0;
    if (ordinal && index->head.count)
        TCB_TRY(count_samples(index, ordinal - 1, &below, error));
    if (index->head.count)
        TCB_TRY(count_samples(index, ordinal, &at_or_below, error));
    *low = below ? (below - 1) * TCB_KEY_SAMPLE_INTERVAL + 1 : 0;
    *high = TCB_MIN(at_or_below * TCB_KEY_SAMPLE_INTERVAL, index->head.count);
    return TCB_OK;
}

static tcb_status find_boundary(const tcb_index *index, const tcb_key *key, size_t parts,
                                key_boundary which, size_t *boundary, tcb_error *error)
{
    uint64_t ordinal = tcb_given_ordinal(index, key);
    if (tcb_key_is_numeric(&index->type))
        return number_boundary(index, ordinal, which, boundary, error);
    size_t low, high;
    TCB_TRY(bracket_key(index, ordinal, &low, &high, error));
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        uint32_t row;
        int order;
        TCB_TRY(tcb_rows_at_positions(index, middle, 1, &row, error));
        TCB_TRY(tcb_compare_row_with_key(index, row, key, parts, &order, error));
        if (order < 0 || (!order && which == AFTER_KEY))
            low = middle + 1;
        else
            high = middle;
    }
    *boundary = low;
    return TCB_OK;
}

tcb_status tcb_match_range(const tcb_index *index, const tcb_key *low, size_t low_parts,
                           const tcb_key *high, size_t high_parts, tcb_matches *matches,
                           tcb_error *error)
{
    size_t first = 0, end = index->head.count;
    if (low_parts)
        TCB_TRY(find_boundary(index, low, low_parts, BEFORE_KEY, &first, error));
    if (high_parts)
        TCB_TRY(find_boundary(index, high, high_parts, AFTER_KEY, &end, error));
    return tcb_match_positions(index, first, end, matches, error);
}

tcb_status tcb_index_range(const tcb_index *index, const tcb_key *low, size_t low_parts,
                           const tcb_key *high, size_t high_parts, tcb_matches *matches,
                           tcb_error *error)
{
    if (low_parts)
        TCB_TRY(tcb_check_key(index, low, low_parts, error));
    if (high_parts)
        TCB_TRY(tcb_check_key(index, high, high_parts, error));
    tcb_status status = tcb_match_range(index, low, low_parts, high, high_parts, matches, error);
    return tcb_column_finish(index->columns[0], status, error);
}

static tcb_status search_nearest_key(const tcb_index *index, const tcb_key *key, size_t parts,
                                     tcb_key_side side, tcb_matches *matches, tcb_error *error)
{
    bool below = side == TCB_KEY_BELOW;
    size_t position;
    TCB_TRY(find_boundary(index, key, parts, below ? AFTER_KEY : BEFORE_KEY, &position, error));
    if (position == (below ? 0 : index->head.count))
        return tcb_match_nothing(matches);
    position -= below;
    TCB_TRY(tcb_match_positions(index, position, position + 1, matches, error));
    if (parts == index->head.parts && index->head.distinct == index->head.count)
        return TCB_OK;
    tcb_key nearest[TCB_MAX_KEY_COLUMNS];
    size_t part = 0;
    do
        TCB_TRY(tcb_key_of_row(index, matches->row, part, &nearest[part], error));
    while (++part < parts);
    return tcb_match_key(index, nearest, parts, matches, error);
}

tcb_status tcb_match_nearest(const tcb_index *index, const tcb_key *key, size_t parts,
                             tcb_key_side side, tcb_matches *matches, tcb_error *error)
{
    if (!tcb_key_is_numeric(&index->type))
        return search_nearest_key(index, key, parts, side, matches, error);
    uint64_t ordinal = tcb_given_ordinal(index, key);
    if (index->head.map == TCB_MAP_DIRECT) {
        tcb_status status = tcb_match_neighbour(index, ordinal, side, matches, error);
        if (status != TCB_KEY_UNDECIDED)
            return status;
    }
    return tcb_search_number(index, ordinal, side, matches, error);
}

TCB_INLINE tcb_status find_nearest(const tcb_index *index, const tcb_key *key, size_t parts,
                                   tcb_key_side side, tcb_matches *matches, tcb_error *error)
{
    TCB_TRY(tcb_check_key(index, key, parts, error));
    tcb_status status = tcb_match_nearest(index, key, parts, side, matches, error);
    return tcb_column_finish(index->columns[0], status, error);
}

tcb_status tcb_index_at_or_below(const tcb_index *index, const tcb_key *key, size_t parts,
                                 tcb_matches *matches, tcb_error *error)
{
    return find_nearest(index, key, parts, TCB_KEY_BELOW, matches, error);
}

tcb_status tcb_index_at_or_above(const tcb_index *index, const tcb_key *key, size_t parts,
                                 tcb_matches *matches, tcb_error *error)
{
    return find_nearest(index, key, parts, TCB_KEY_ABOVE, matches, error);
}
