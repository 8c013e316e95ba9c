/* What all lookups share: reading an index, comparing keys, and stating what was found. */
#ifndef TCB_KEYS_MATCH_H
#define TCB_KEYS_MATCH_H

#include "format/format.h"
#include "keys/index.h"
#include "tcbmap/read.h"

/* From a map that cannot tell the answer: the binary search has to. */
#define TCB_KEY_UNDECIDED TCB_END

TCB_COLD void tcb_report_key_damage(const tcb_index *index, tcb_error *error);
#define TCB_KEY_DAMAGED(index, error) (tcb_report_key_damage(index, error), TCB_ERR_CORRUPT)

/* The range lies within the index. */
TCB_INLINE tcb_status tcb_key_bytes(const tcb_index *index, uint64_t at, size_t size,
                                    const uint8_t **bytes, tcb_error *error)
{
    *bytes = index->data + at;
    if (!index->block)
        return TCB_OK;
    return tcb_block_check(index->block, (size_t)at, (size_t)at + size, error);
}

/* The positions lie within the index. */
TCB_INLINE tcb_status tcb_rows_at_positions(const tcb_index *index, size_t first, size_t count,
                                            uint32_t *rows, tcb_error *error)
{
    const tcb_key_head *head = &index->head;
    if (head->order == TCB_ORDER_LISTED) {
        const uint8_t *bytes;
        TCB_TRY(
            tcb_key_bytes(index, index->at.order + UINT64_C(4) * first, 4 * count, &bytes, error));
        memcpy(rows, bytes, 4 * count);
    } else {
        int32_t step = head->order == TCB_ORDER_ASCENDING ? 1 : -1;
        for (size_t i = 0; i < count; i++)
            rows[i] = (uint32_t)tcb_wrap_steps((int32_t)head->first_row, step, first + i);
    }
    uint32_t most = 0;
    for (size_t i = 0; i < count; i++)
        most = TCB_MAX(most, rows[i]);
    return TCB_LIKELY(most < index->rows) ? TCB_OK : TCB_KEY_DAMAGED(index, error);
}

TCB_INLINE tcb_status tcb_match_nothing(tcb_matches *matches)
{
    *matches = (tcb_matches){.row = TCB_NO_ROW};
    return TCB_ABSENT;
}

TCB_INLINE tcb_status tcb_match_positions(const tcb_index *index, size_t first, size_t end,
                                          tcb_matches *matches, tcb_error *error)
{
    if (first >= end)
        return tcb_match_nothing(matches);
    uint32_t row;
    TCB_TRY(tcb_rows_at_positions(index, first, 1, &row, error));
    *matches = (tcb_matches){end - first, row, index, first};
    return TCB_OK;
}

static inline tcb_status tcb_key_of_row(const tcb_index *index, size_t row, size_t part,
                                        tcb_key *key, tcb_error *error)
{
    key->as = index->ctypes[part];
    return tcb_get(index->columns[part], key->as, row, &key->value, error);
}

/* `*order` is negative if the row is below the key, and positive if it is above. */
TCB_MUST_CHECK tcb_status tcb_compare_row_with_key(const tcb_index *index, size_t row,
                                                   const tcb_key *key, size_t parts, int *order,
                                                   tcb_error *error);

/* Whether the index can be searched for this key. The functions below rely on it. */
TCB_MUST_CHECK tcb_status tcb_check_key(const tcb_index *index, const tcb_key *key, size_t parts,
                                        tcb_error *error);

TCB_MUST_CHECK tcb_status tcb_match_key(const tcb_index *index, const tcb_key *key, size_t parts,
                                        tcb_matches *matches, tcb_error *error);
TCB_MUST_CHECK tcb_status tcb_match_range(const tcb_index *index, const tcb_key *low,
                                          size_t low_parts, const tcb_key *high, size_t high_parts,
                                          tcb_matches *matches, tcb_error *error);

/* The first key that a direct map holds a few steps of 1 or -1 from `ordinal`, or at it. */
TCB_MUST_CHECK tcb_status tcb_match_neighbour(const tcb_index *index, uint64_t ordinal, int step,
                                              tcb_matches *matches, tcb_error *error);

#endif
