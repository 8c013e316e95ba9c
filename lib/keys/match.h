/* What all lookups share: reading an index, comparing keys, and stating what was found. */
#ifndef TCB_KEYS_MATCH_H
#define TCB_KEYS_MATCH_H

#include "column/cell.h"
#include "format/types.h"
#include "keys/index.h"

/* From a map that cannot tell the answer: a search has to. */
#define TCB_KEY_UNDECIDED TCB_END

TCB_COLD void tcb_report_key_damage(const tcb_index *index, tcb_error *error);
#define TCB_KEY_DAMAGED(index, error) (tcb_report_key_damage(index, error), TCB_ERR_CORRUPT)

/* The range lies within the index. */
TCB_INLINE tcb_status tcb_key_bytes(const tcb_index *index, uint64_t at, size_t size,
                                    const uint8_t **bytes, tcb_error *error)
{
    *bytes = index->data + at;
    return tcb_block_check(index->block, (size_t)at, (size_t)at + size, error);
}

/* The row at a position of an order that is not listed. */
TCB_INLINE uint32_t tcb_unlisted_row(const tcb_key_head *head, size_t position)
{
    uint32_t steps = (uint32_t)position;
    return head->order == TCB_ORDER_ASCENDING ? head->first_row + steps : head->first_row - steps;
}

/* The positions lie within the index. */
TCB_INLINE tcb_status tcb_rows_at_positions(const tcb_index *index, size_t first, size_t count,
                                            uint32_t *rows, tcb_error *error)
{
    if (index->head.order != TCB_ORDER_LISTED) {
        for (size_t i = 0; i < count; i++)
            rows[i] = tcb_unlisted_row(&index->head, first + i);
        return TCB_OK;
    }
    const uint8_t *bytes;
    TCB_TRY(tcb_key_bytes(index, index->at.order + UINT64_C(4) * first, 4 * count, &bytes, error));
    memcpy(rows, bytes, 4 * count);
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

/* The type of a value given for a part, which may be wider or narrower than the column's. */
TCB_INLINE tcb_key_part_type tcb_given_type(const tcb_index *index, size_t part, tcb_ctype as)
{
    return (tcb_key_part_type){as, index->type.parts[part].flip};
}

TCB_INLINE uint64_t tcb_given_ordinal(const tcb_index *index, const tcb_key *key)
{
    tcb_key_part_type type = tcb_given_type(index, 0, key->as);
    return tcb_key_part_ordinal(&type, &key->value);
}

TCB_INLINE tcb_status tcb_key_of_row(const tcb_index *index, size_t row, size_t part, tcb_key *key,
                                     tcb_error *error)
{
    key->as = index->type.parts[part].ctype;
    return tcb_get_cell(index->columns[part], key->as, row, &key->value, error);
}

/* The bits that differ between the 8 bytes at `first` in two texts, or between those at `second`.
 */
TCB_INLINE uint64_t tcb_differences_at(const char *a, const char *b, size_t first, size_t second)
{
    return (tcb_load_u64(a + first) ^ tcb_load_u64(b + first)) |
           (tcb_load_u64(a + second) ^ tcb_load_u64(b + second));
}

/* Whether two texts of this size are equal. No branch waits for their bytes, as memcmp's do, and
 * overlapping loads give all the sizes from 17 to 64 the same branches. */
TCB_INLINE bool tcb_same_bytes(const char *a, const char *b, size_t size)
{
    uint64_t differences = 0;
    if (size > 16) {
        for (size_t done = 0; done < size; done += 64) {
            TCB_UNROLL
            for (size_t i = 0; i < 64; i += 16) {
                size_t at = TCB_MIN(done + i, size - 16);
                differences |= tcb_differences_at(a, b, at, at + 8);
            }
        }
    } else if (size >= 8) {
        differences = tcb_differences_at(a, b, 0, size - 8);
    } else if (size >= 4) {
        differences = (tcb_load_u32(a) ^ tcb_load_u32(b)) |
                      (tcb_load_u32(a + size - 4) ^ tcb_load_u32(b + size - 4));
    } else if (size) {
        differences =
            (uint8_t)((a[0] ^ b[0]) | (a[size / 2] ^ b[size / 2]) | (a[size - 1] ^ b[size - 1]));
    }
    return !differences;
}

/* Whether a cell holds a value that was given for its part. */
TCB_INLINE bool tcb_key_part_equals(const tcb_key_part_type *type, const void *held,
                                    const tcb_key_part_type *given_type, const void *given)
{
    if (type->ctype != TCB_AS_STRING)
        return !tcb_key_part_compare(type, held, given_type, given);
    const tcb_string *a = held, *b = given;
    return a->size >= b->size && (tcb_same_bytes(a->data, b->data, b->size) & (a->size <= b->size));
}

/* The target that a hashed map files under `word`, or 0; or TCB_KEY_UNDECIDED. */
TCB_INLINE tcb_status tcb_probe_buckets(const tcb_index *index, uint64_t word, uint32_t *target,
                                        tcb_error *error)
{
    uint32_t home = tcb_home_bucket(word, index->head.slots), number = home;
    do {
        const uint8_t *bucket;
        TCB_TRY(tcb_key_bytes(index, index->at.slots + (uint64_t)number * TCB_BUCKET_SIZE,
                              TCB_BUCKET_SIZE, &bucket, error));
        *target = tcb_bucket_target(bucket, (uint32_t)word);
        if (TCB_LIKELY(*target) || !tcb_bucket_is_full(bucket))
            return TCB_OK;
    } while (++number < tcb_probe_end(home, index->head.slots));
    return TCB_KEY_UNDECIDED;
}

TCB_INLINE tcb_status tcb_match_group(const tcb_index *index, uint32_t group, tcb_matches *matches,
                                      tcb_error *error)
{
    if (TCB_UNLIKELY(group >= index->head.groups))
        return TCB_KEY_DAMAGED(index, error);
    const uint8_t *bytes;
    size_t size = tcb_group_size(&index->head);
    TCB_TRY(tcb_key_bytes(index, index->at.groups + (uint64_t)group * size, size, &bytes, error));
    uint32_t first = tcb_load_u32(bytes), count = tcb_load_u32(bytes + 4);
    if (TCB_UNLIKELY(count < 2 || !tcb_within(first, count, index->head.count)))
        return TCB_KEY_DAMAGED(index, error);
    if (TCB_UNLIKELY(index->head.version == 1))
        return tcb_match_positions(index, first, first + count, matches, error);
    *matches = (tcb_matches){count, tcb_load_u32(bytes + 8), index, first};
    return TCB_LIKELY(matches->row < index->rows) ? TCB_OK : TCB_KEY_DAMAGED(index, error);
}

TCB_INLINE tcb_status tcb_match_target(const tcb_index *index, uint32_t target,
                                       tcb_matches *matches, tcb_error *error)
{
    if (TCB_LIKELY(target - 1 < index->rows)) {
        *matches = (tcb_matches){.count = 1, .row = target - 1, .index = index};
        return TCB_OK;
    }
    if (!target)
        return tcb_match_nothing(matches);
    /* A row past the table's end gains the top bit here, and so is past every group. */
    return tcb_match_group(index, target ^ TCB_TARGET_GROUP, matches, error);
}

/* `*order` is negative if the row is below the key, and positive if it is above. */
TCB_MUST_CHECK tcb_status tcb_compare_row_with_key(const tcb_index *index, size_t row,
                                                   const tcb_key *key, size_t parts, int *order,
                                                   tcb_error *error);

TCB_MUST_CHECK tcb_status tcb_check_any_key(const tcb_index *index, const tcb_key *key,
                                            size_t parts, tcb_error *error);

/* Whether the index can be searched for this key. The functions below rely on that. */
TCB_INLINE tcb_status tcb_check_key(const tcb_index *index, const tcb_key *key, size_t parts,
                                    tcb_error *error)
{
    if (TCB_LIKELY(parts == 1 && (key->as == index->type.parts[0].ctype ||
                                  (key->as == TCB_AS_I64 && index->integer))))
        return TCB_OK;
    return tcb_check_any_key(index, key, parts, error);
}

/* Which key a lookup wants. The last two are also the step from a key to its neighbour. */
typedef enum tcb_key_side {
    TCB_KEY_ITSELF = 0,
    TCB_KEY_BELOW = -1,
    TCB_KEY_ABOVE = 1
} tcb_key_side;

TCB_MUST_CHECK tcb_status tcb_match_key(const tcb_index *index, const tcb_key *key, size_t parts,
                                        tcb_matches *matches, tcb_error *error);
TCB_MUST_CHECK tcb_status tcb_match_range(const tcb_index *index, const tcb_key *low,
                                          size_t low_parts, const tcb_key *high, size_t high_parts,
                                          tcb_matches *matches, tcb_error *error);

TCB_MUST_CHECK tcb_status tcb_match_nearest(const tcb_index *index, const tcb_key *key,
                                            size_t parts, tcb_key_side side, tcb_matches *matches,
                                            tcb_error *error);

/* For a numeric key, through the search tree. */
TCB_MUST_CHECK tcb_status tcb_search_number(const tcb_index *index, uint64_t ordinal,
                                            tcb_key_side side, tcb_matches *matches,
                                            tcb_error *error);

/* The first key that a direct map holds at `ordinal` or a few slots to that side. */
TCB_MUST_CHECK tcb_status tcb_match_neighbour(const tcb_index *index, uint64_t ordinal,
                                              tcb_key_side side, tcb_matches *matches,
                                              tcb_error *error);

/* One level of the search tree. */
typedef struct tcb_tree_level {
    uint64_t at;
    size_t ordinals; /* without the padding */
} tcb_tree_level;

TCB_INLINE tcb_tree_level tcb_tree_level_of(const tcb_index *index, unsigned level)
{
    return (tcb_tree_level){index->at.levels[level],
                            tcb_sample_count(&index->head) >> TCB_NODE_SHIFT * level};
}

TCB_INLINE tcb_status tcb_check_node(const tcb_index *index, tcb_tree_level level, size_t node,
                                     tcb_error *error)
{
    const uint8_t *bytes;
    return tcb_key_bytes(index, level.at + (uint64_t)node * TCB_NODE_SIZE, TCB_NODE_SIZE, &bytes,
                         error);
}

/* How many ordinals of a level are at or below `ordinal`, given that number for the level above,
 * which is also the node to look in. That node's last ordinal is greater or is padding. The others
 * are all compared: unlike the steps of a binary search, no comparison then waits for another. */
TCB_INLINE size_t tcb_tree_step(const uint8_t *data, tcb_tree_level level, size_t node,
                                uint64_t ordinal)
{
    const uint8_t *ordinals = data + level.at;
    size_t first = node * TCB_NODE_ORDINALS, count = first;
    TCB_UNROLL
    for (size_t i = 0; i < TCB_NODE_ORDINALS - 1; i++)
        count += tcb_load_u64(ordinals + 8 * (first + i)) <= ordinal;
    return TCB_MIN(count, level.ordinals);
}

/* Asks for both ends of a column's stretch from a sampled position to the next. */
TCB_INLINE void tcb_prefetch_stretch(const tcb_index *index, const tcb_column *column,
                                     size_t position)
{
    if (index->head.order == TCB_ORDER_LISTED)
        return;
    tcb_cell_prefetch(column, tcb_unlisted_row(&index->head, position + 1));
    tcb_cell_prefetch(column,
                      tcb_unlisted_row(&index->head, position + TCB_KEY_SAMPLE_INTERVAL - 1));
}

#endif
