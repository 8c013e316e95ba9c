/* Many lookups in one call. Each stage of a lookup waits for memory, so a stage is done for a whole
 * batch before the next, and the waits overlap. */
#include "keys/match.h"

enum { LOOKUP_BATCH = 128 };

/* In place of a row, for a key that is left to a single lookup. */
#define UNDECIDED_ROW (TCB_NO_ROW32 - 1)

typedef struct lookup_batch {
    const tcb_index *index;
    size_t parts;
    tcb_key_part_type types[TCB_MAX_KEY_COLUMNS]; /* as given */
    size_t sizes[TCB_MAX_KEY_COLUMNS];
    const uint8_t *values[TCB_MAX_KEY_COLUMNS];
    size_t count;
    uint32_t *rows;
} lookup_batch;

static const void *given_value(const lookup_batch *batch, size_t part, size_t i)
{
    return batch->values[part] + i * batch->sizes[part];
}

/* For step `i` of a loop over strings, from 0. Each text is asked for a few steps ahead, and not
 * all at once: the processor drops prefetches when a few dozen are under way. */
TCB_INLINE void prefetch_texts(const tcb_string *strings, size_t i, size_t count)
{
    enum { AHEAD = 16 };
    for (size_t next = i ? i + AHEAD : 0; next <= i + AHEAD && next < count; next++) {
        TCB_PREFETCH(strings[next].data);
        TCB_PREFETCH(strings[next].size ? strings[next].data + strings[next].size - 1 : NULL);
    }
}

/* Takes one part into the hashes of the keys, and after the last part asks for their buckets. */
static void hash_part(const lookup_batch *batch, size_t part, uint64_t *hashes)
{
    const tcb_key_part_type type = batch->types[part];
    const uint8_t *values = batch->values[part];
    const uint8_t *buckets = batch->index->data + batch->index->at.slots;
    uint32_t bucket_count = part + 1 == batch->parts ? batch->index->head.slots : 0;
    for (size_t i = 0, count = batch->count, size = batch->sizes[part]; i < count; i++) {
        if (type.ctype == TCB_AS_STRING)
            prefetch_texts((const void *)values, i, count);
        hashes[i] = tcb_key_part_hash(&type, values + i * size, part ? hashes[i] : 0);
        TCB_PREFETCH(buckets + (size_t)tcb_home_bucket(hashes[i], bucket_count) * TCB_BUCKET_SIZE);
    }
}

/* Gives each key the word that a hashed map files it under, or its slot in a direct map. A
 * numeric key that the map cannot hold gets TCB_NO_ROW32, and the others UNDECIDED_ROW. */
static void locate_keys(const lookup_batch *batch, uint64_t *words)
{
    const tcb_key_head *head = &batch->index->head;
    const uint8_t *slots = batch->index->data + batch->index->at.slots;
    if (head->map == TCB_MAP_WIDE) {
        hash_part(batch, 0, words);
        for (size_t part = 1; part < batch->parts; part++)
            hash_part(batch, part, words);
        return;
    }
    bool direct = head->map == TCB_MAP_DIRECT;
    tcb_key_part_ordinals(&batch->types[0], batch->values[0], batch->count, words);
    for (size_t i = 0; i < batch->count; i++) {
        uint64_t offset = words[i] - head->base;
        if (words[i] < head->base || offset > (direct ? head->slots - 1 : UINT32_MAX)) {
            batch->rows[i] = TCB_NO_ROW32;
            continue;
        }
        words[i] = direct ? offset : tcb_numeric_key_word(head, words[i]);
        TCB_PREFETCH(slots +
                     (direct ? 4 * (size_t)offset
                             : (size_t)tcb_home_bucket(words[i], head->slots) * TCB_BUCKET_SIZE));
    }
}

TCB_INLINE tcb_status read_target(const tcb_index *index, uint64_t word, uint32_t *target,
                                  tcb_error *error)
{
    if (index->head.map != TCB_MAP_DIRECT)
        return tcb_probe_buckets(index, word, target, error);
    const uint8_t *slot;
    TCB_TRY(tcb_key_bytes(index, index->at.slots + 4 * word, 4, &slot, error));
    *target = tcb_load_u32(slot);
    return TCB_OK;
}

/* Keys in one row and keys in several come in no order, so the latter are listed without a branch
 * and followed afterwards. */
static tcb_status follow_targets(const lookup_batch *batch, const uint64_t *words, tcb_error *error)
{
    const tcb_index *index = batch->index;
    uint8_t grouped[LOOKUP_BATCH];
    size_t group_count = 0;
    for (size_t i = 0; i < batch->count; i++) {
        uint32_t target = 0;
        tcb_status status =
            batch->rows[i] == TCB_NO_ROW32 ? TCB_OK : read_target(index, words[i], &target, error);
        TCB_TRY(status);
        if (status == TCB_KEY_UNDECIDED)
            continue;
        batch->rows[i] = target - 1;
        grouped[group_count] = (uint8_t)i;
        group_count += target > index->rows;
    }
    for (size_t i = 0; i < group_count; i++) {
        size_t group =
            TCB_MIN((batch->rows[grouped[i]] + 1) ^ TCB_TARGET_GROUP, index->head.groups);
        TCB_PREFETCH(index->data + index->at.groups + group * tcb_group_size(&index->head));
    }
    for (size_t i = 0; i < group_count; i++) {
        uint32_t *row = &batch->rows[grouped[i]];
        tcb_matches matches;
        TCB_TRY(tcb_match_group(index, (*row + 1) ^ TCB_TARGET_GROUP, &matches, error));
        *row = (uint32_t)matches.row;
    }
    return TCB_OK;
}

/* A wide map's label is only half of a hash, so each row found is compared with its key. */
static tcb_status confirm_rows(const lookup_batch *batch, tcb_error *error)
{
    const tcb_index *index = batch->index;
    uint8_t keys[LOOKUP_BATCH];
    uint32_t rows[LOOKUP_BATCH];
    size_t count = 0;
    for (size_t i = 0; i < batch->count; i++) {
        keys[count] = (uint8_t)i;
        rows[count] = batch->rows[i];
        count += batch->rows[i] < UNDECIDED_ROW;
    }
    for (size_t part = 0; part < batch->parts; part++) {
        const tcb_key_part_type *type = &index->type.parts[part];
        size_t size = tcb_ctype_size(type->ctype);
        tcb_value held[LOOKUP_BATCH];
        TCB_TRY(tcb_gather(index->columns[part], type->ctype, rows, count, held, NULL, error));
        for (size_t i = 0; i < count; i++) {
            if (type->ctype == TCB_AS_STRING)
                prefetch_texts((const void *)held, i, count);
            if (!tcb_key_part_equals(type, (const uint8_t *)held + i * size, &batch->types[part],
                                     given_value(batch, part, keys[i])))
                batch->rows[keys[i]] = UNDECIDED_ROW;
        }
    }
    return TCB_OK;
}

static tcb_status find_through_map(const lookup_batch *batch, tcb_error *error)
{
    uint64_t words[LOOKUP_BATCH];
    locate_keys(batch, words);
    TCB_TRY(follow_targets(batch, words, error));
    return batch->index->head.map == TCB_MAP_WIDE ? confirm_rows(batch, error) : TCB_OK;
}

static tcb_status rows_at(const tcb_index *index, const uint32_t *positions, size_t count,
                          uint32_t *rows, tcb_error *error)
{
    if (index->head.order == TCB_ORDER_LISTED) {
        for (size_t i = 0; i < count; i++)
            TCB_TRY(tcb_rows_at_positions(index, positions[i], 1, &rows[i], error));
        return TCB_OK;
    }
    const tcb_key_head head = {.order = index->head.order, .first_row = index->head.first_row};
    for (size_t i = 0; i < count; i++)
        rows[i] = tcb_unlisted_row(&head, positions[i]);
    return TCB_OK;
}

/* How many samples are at or below each ordinal. `counts` come as zeros. */
static tcb_status descend_tree(const tcb_index *index, const uint64_t *ordinals, size_t count,
                               uint32_t *counts, tcb_error *error)
{
    const uint8_t *data = index->data;
    for (unsigned height = index->at.height; height--;) {
        tcb_tree_level level = tcb_tree_level_of(index, height);
        for (size_t i = 0; i < count && !tcb_block_is_checked(index->block); i++)
            TCB_TRY(tcb_check_node(index, level, counts[i], error));
        const uint8_t *below = data + index->at.levels[height - (height != 0)];
        size_t child_size = height ? TCB_NODE_SIZE : 0;
        for (size_t i = 0; i < count; i++) {
            counts[i] = (uint32_t)tcb_tree_step(data, level, counts[i], ordinals[i]);
            TCB_PREFETCH(below + counts[i] * child_size);
        }
    }
    return TCB_OK;
}

/* For each ordinal, the last position at or below it and that position's ordinal. An ordinal below
 * every key gets position 0, whose ordinal is then the greater. */
static tcb_status search_ordinals(const tcb_index *index, const uint64_t *ordinals, size_t count,
                                  uint32_t *positions, uint64_t *reached, tcb_error *error)
{
    memset(positions, 0, count * sizeof *positions);
    TCB_TRY(descend_tree(index, ordinals, count, positions, error));
    for (size_t i = 0; i < count; i++) {
        size_t number = positions[i] - (positions[i] != 0);
        const uint8_t *sample;
        TCB_TRY(
            tcb_key_bytes(index, index->at.levels[0] + UINT64_C(8) * number, 8, &sample, error));
        positions[i] = (uint32_t)(number * TCB_KEY_SAMPLE_INTERVAL);
        reached[i] = tcb_load_u64(sample);
        tcb_prefetch_stretch(index, index->columns[0], positions[i]);
    }
    const tcb_key_part_type *type = &index->type.parts[0];
    uint32_t last = index->head.count - 1;
    for (uint32_t step = TCB_KEY_SAMPLE_INTERVAL / 2; step; step /= 2) {
        uint32_t next[LOOKUP_BATCH], rows[LOOKUP_BATCH];
        uint64_t values[LOOKUP_BATCH], found[LOOKUP_BATCH];
        for (size_t i = 0; i < count; i++)
            next[i] = TCB_MIN(positions[i] + step, last);
        TCB_TRY(rows_at(index, next, count, rows, error));
        TCB_TRY(tcb_gather(index->columns[0], type->ctype, rows, count, values, NULL, error));
        tcb_key_part_ordinals(type, values, count, found);
        for (size_t i = 0; i < count; i++) {
            uint64_t taken = 0 - (uint64_t)(found[i] <= ordinals[i]);
            positions[i] += (next[i] - positions[i]) & (uint32_t)taken;
            reached[i] += (found[i] - reached[i]) & taken;
        }
    }
    return TCB_OK;
}

/* For each ordinal, the first position at or above it, which may be past the last. */
static tcb_status search_lower_bounds(const tcb_index *index, const uint64_t *ordinals,
                                      size_t count, uint32_t *positions, tcb_error *error)
{
    uint64_t before[LOOKUP_BATCH] = {0}, reached[LOOKUP_BATCH];
    for (size_t i = 0; i < count; i++)
        before[i] = ordinals[i] - (ordinals[i] != 0);
    TCB_TRY(search_ordinals(index, before, count, positions, reached, error));
    for (size_t i = 0; i < count; i++)
        positions[i] = reached[i] < ordinals[i] ? positions[i] + 1 : 0;
    return TCB_OK;
}

static tcb_status find_through_tree(const lookup_batch *batch, tcb_key_side side, tcb_error *error)
{
    const tcb_index *index = batch->index;
    size_t count = batch->count;
    uint64_t ordinals[LOOKUP_BATCH], reached[LOOKUP_BATCH];
    uint32_t positions[LOOKUP_BATCH];
    tcb_key_part_ordinals(&batch->types[0], batch->values[0], count, ordinals);
    if (side == TCB_KEY_ABOVE) {
        TCB_TRY(search_lower_bounds(index, ordinals, count, positions, error));
    } else {
        TCB_TRY(search_ordinals(index, ordinals, count, positions, reached, error));
        if (index->head.distinct < index->head.count)
            TCB_TRY(search_lower_bounds(index, reached, count, positions, error));
    }
    for (size_t i = 0; i < count; i++) {
        bool found = side == TCB_KEY_ABOVE || (side == TCB_KEY_BELOW ? reached[i] <= ordinals[i]
                                                                     : reached[i] == ordinals[i]);
        batch->rows[i] = TCB_NO_ROW32;
        if (found && positions[i] < index->head.count)
            TCB_TRY(tcb_rows_at_positions(index, positions[i], 1, &batch->rows[i], error));
    }
    return TCB_OK;
}

static tcb_status find_singly(const lookup_batch *batch, size_t i, tcb_key_side side,
                              tcb_error *error)
{
    tcb_key key[TCB_MAX_KEY_COLUMNS];
    size_t part = 0;
    do {
        key[part].as = batch->types[part].ctype;
        memcpy(&key[part].value, given_value(batch, part, i), batch->sizes[part]);
    } while (++part < batch->parts);
    tcb_matches matches;
    TCB_TRY(side == TCB_KEY_ITSELF
                ? tcb_match_key(batch->index, key, batch->parts, &matches, error)
                : tcb_match_nearest(batch->index, key, batch->parts, side, &matches, error));
    batch->rows[i] = (uint32_t)matches.row;
    return TCB_OK;
}

/* TCB_ABSENT if some key is not found. */
static tcb_status find_batch(const lookup_batch *batch, tcb_key_side side, tcb_error *error)
{
    const tcb_index *index = batch->index;
    for (size_t i = 0; i < batch->count; i++)
        batch->rows[i] = UNDECIDED_ROW;
    if (side == TCB_KEY_ITSELF && index->head.slots && batch->parts == index->head.parts)
        TCB_TRY(find_through_map(batch, error));
    else if (index->at.height && tcb_key_is_numeric(&index->type))
        TCB_TRY(find_through_tree(batch, side, error));
    bool missed = false;
    for (size_t i = 0; i < batch->count; i++) {
        if (TCB_UNLIKELY(batch->rows[i] == UNDECIDED_ROW))
            TCB_TRY(find_singly(batch, i, side, error));
        missed |= batch->rows[i] == TCB_NO_ROW32;
    }
    return missed ? TCB_ABSENT : TCB_OK;
}

static void mark_found(const uint32_t *rows, size_t count, uint8_t *found)
{
    memset(found, 0, tcb_bitmap_size(count));
    for (size_t i = 0; i < count; i++)
        found[i / 8] |= (uint8_t)((rows[i] != TCB_NO_ROW32) << i % 8);
}

static tcb_status find_many(const tcb_index *index, const tcb_key_column *keys, size_t parts,
                            tcb_key_side side, size_t count, uint32_t *rows, uint8_t *found,
                            tcb_error *error)
{
    lookup_batch batch = {.index = index, .parts = parts};
    tcb_key example[TCB_MAX_KEY_COLUMNS];
    for (size_t part = 0; part < TCB_MIN(parts, index->head.parts); part++) {
        example[part].as = keys[part].as;
        batch.types[part] = tcb_given_type(index, part, keys[part].as);
        batch.sizes[part] = tcb_ctype_size(keys[part].as);
    }
    TCB_TRY(tcb_check_any_key(index, example, parts, error));
    tcb_status status = TCB_OK;
    for (size_t done = 0; done < count && status >= 0; done += batch.count) {
        batch.count = TCB_MIN(count - done, LOOKUP_BATCH);
        batch.rows = rows + done;
        for (size_t part = 0; part < parts; part++)
            batch.values[part] = (const uint8_t *)keys[part].values + done * batch.sizes[part];
        tcb_status answer = find_batch(&batch, side, error);
        status = answer == TCB_OK ? status : answer;
    }
    if (found && status >= 0)
        mark_found(rows, count, found);
    return tcb_column_finish(index->columns[0], status, error);
}

tcb_status tcb_index_find_many(const tcb_index *index, const tcb_key_column *keys, size_t parts,
                               size_t count, uint32_t *rows, uint8_t *found, tcb_error *error)
{
    return find_many(index, keys, parts, TCB_KEY_ITSELF, count, rows, found, error);
}

tcb_status tcb_index_at_or_below_many(const tcb_index *index, const tcb_key_column *keys,
                                      size_t parts, size_t count, uint32_t *rows, uint8_t *found,
                                      tcb_error *error)
{
    return find_many(index, keys, parts, TCB_KEY_BELOW, count, rows, found, error);
}

tcb_status tcb_index_at_or_above_many(const tcb_index *index, const tcb_key_column *keys,
                                      size_t parts, size_t count, uint32_t *rows, uint8_t *found,
                                      tcb_error *error)
{
    return find_many(index, keys, parts, TCB_KEY_ABOVE, count, rows, found, error);
}
