/* Lookups through an index's order: ranges and nearest keys. */
#include "keys/match.h"
#include "tcbmap.h"

typedef enum key_side { BEFORE_KEY, AFTER_KEY } key_side;

static size_t arithmetic_boundary(const tcb_key_head *head, uint64_t ordinal, key_side side)
{
    if (ordinal < head->base || (ordinal == head->base && side == BEFORE_KEY))
        return 0;
    if (!head->stride)
        return head->count;
    uint64_t last = (ordinal - head->base - (side == BEFORE_KEY)) / head->stride;
    return last < head->count ? (size_t)last + 1 : head->count;
}

/* How many samples lie before that side of `ordinal`. No branch depends on a sample, since each
 * would be mispredicted half of the time. */
static tcb_status count_samples_before(const tcb_index *index, uint64_t ordinal, key_side side,
                                       size_t *count, tcb_error *error)
{
    size_t before = 0, left = (size_t)tcb_divide_up(index->head.count, TCB_KEY_SAMPLE_INTERVAL);
    if (side == AFTER_KEY && ordinal++ == UINT64_MAX) {
        *count = left;
        return TCB_OK;
    }
    for (; left; left /= 2) {
        const uint8_t *sample;
        TCB_TRY(tcb_key_bytes(index, index->at.samples + UINT64_C(8) * (before + left / 2), 8,
                              &sample, error));
        before += (left - left / 2) & (0 - (size_t)(tcb_load_u64(sample) < ordinal));
    }
    *count = before;
    return TCB_OK;
}

/* Narrows a boundary down to [*low, *high] without reading the columns. */
static tcb_status bracket_boundary(const tcb_index *index, const tcb_key *key, size_t parts,
                                   key_side side, size_t *low, size_t *high, tcb_error *error)
{
    uint64_t ordinal = tcb_key_ordinal(key->as, &key->value);
    if (index->head.map == TCB_MAP_ARITHMETIC) {
        *low = *high = arithmetic_boundary(&index->head, ordinal, side);
        return TCB_OK;
    }
    /* Otherwise a sample that equals the ordinal may lie on either side. */
    bool exact = parts == 1 && tcb_ordinal_is_exact(key->as);
    size_t samples;
    TCB_TRY(count_samples_before(index, ordinal, exact ? side : BEFORE_KEY, &samples, error));
    *low = samples ? (samples - 1) * TCB_KEY_SAMPLE_INTERVAL + 1 : 0;
    if (!exact)
        TCB_TRY(count_samples_before(index, ordinal, AFTER_KEY, &samples, error));
    *high = TCB_MIN(samples * TCB_KEY_SAMPLE_INTERVAL, index->head.count);
    return TCB_OK;
}

/* The position where the rows that equal `key` start, or end. */
static tcb_status key_boundary(const tcb_index *index, const tcb_key *key, size_t parts,
                               key_side side, size_t *boundary, tcb_error *error)
{
    size_t low, high;
    TCB_TRY(bracket_boundary(index, key, parts, side, &low, &high, error));
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        uint32_t row;
        int order;
        TCB_TRY(tcb_rows_at_positions(index, middle, 1, &row, error));
        TCB_TRY(tcb_compare_row_with_key(index, row, key, parts, &order, error));
        if (order < 0 || (!order && side == AFTER_KEY))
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
        TCB_TRY(key_boundary(index, low, low_parts, BEFORE_KEY, &first, error));
    if (high_parts)
        TCB_TRY(key_boundary(index, high, high_parts, AFTER_KEY, &end, error));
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
    return tcb_match_range(index, low, low_parts, high, high_parts, matches, error);
}

static tcb_status match_nearest(const tcb_index *index, const tcb_key *key, size_t parts,
                                key_side side, tcb_matches *matches, tcb_error *error)
{
    TCB_TRY(tcb_check_key(index, key, parts, error));
    if (index->head.map == TCB_MAP_DIRECT) {
        tcb_status status = tcb_match_neighbour(index, tcb_key_ordinal(key->as, &key->value),
                                                side == AFTER_KEY ? -1 : 1, matches, error);
        if (status != TCB_KEY_UNDECIDED)
            return status;
    }
    size_t position;
    TCB_TRY(key_boundary(index, key, parts, side, &position, error));
    if (position == (side == AFTER_KEY ? 0 : index->head.count))
        return tcb_match_nothing(matches);
    position -= side == AFTER_KEY;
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
