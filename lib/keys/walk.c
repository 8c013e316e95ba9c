#include "keys/walk.h"

#include "column/selection.h"
#include "keys/match.h"
#include "tcbmap/presence.h"

static tcb_status read_keyed_rows(const tcb_index *index, size_t first, size_t count,
                                  uint8_t *bitmap, tcb_error *error)
{
    TCB_TRY(tcb_read_presence(index->columns[0], first, count, bitmap, error));
    for (size_t part = 1; part < index->type.count; part++)
        TCB_TRY(tcb_combine_presence(index->columns[part], TCB_AND, first, count, bitmap, error));
    return TCB_OK;
}

tcb_status tcb_count_keyed_rows(const tcb_index *index, size_t *count, tcb_error *error)
{
    uint8_t bitmap[4096];
    *count = 0;
    for (size_t first = 0, step; first < index->rows; first += step) {
        step = TCB_MIN(index->rows - first, 8 * sizeof bitmap);
        TCB_TRY(read_keyed_rows(index, first, step, bitmap, error));
        *count += tcb_bitmap_count(bitmap, step);
    }
    return TCB_OK;
}

/* Lists the next rows, and gives the quickest selection of them. */
static tcb_status list_next_rows(tcb_key_walk *walk, size_t position, tcb_key_batch *batch,
                                 tcb_selection *selection, tcb_error *error)
{
    const tcb_index *index = walk->index;
    bool backward = walk->order == TCB_WALK_BACKWARD;
    uint32_t *rows = batch->rows;
    size_t count = 0;
    if (walk->order == TCB_WALK_BY_INDEX) {
        count = TCB_MIN(index->head.count - position, TCB_KEY_BATCH);
        if (count)
            TCB_TRY(tcb_rows_at_positions(index, position, count, rows, error));
    }
    while (walk->order != TCB_WALK_BY_INDEX && !count && walk->rows_passed < index->rows) {
        uint8_t bitmap[TCB_KEY_BATCH / 8];
        size_t left = index->rows - walk->rows_passed, step = TCB_MIN(left, TCB_KEY_BATCH);
        size_t first = backward ? left - step : walk->rows_passed;
        TCB_TRY(read_keyed_rows(index, first, step, bitmap, error));
        count = tcb_bitmap_list(bitmap, first, step, rows);
        walk->rows_passed += step;
    }
    for (size_t i = 0; backward && i < count / 2; i++) {
        uint32_t row = rows[i];
        rows[i] = rows[count - 1 - i];
        rows[count - 1 - i] = row;
    }
    bool ascends = walk->order == TCB_WALK_FORWARD ||
                   (walk->order == TCB_WALK_BY_INDEX && index->head.order == TCB_ORDER_ASCENDING);
    bool is_range = ascends && count && rows[count - 1] - rows[0] == count - 1;
    *selection = (tcb_selection){is_range ? NULL : rows, is_range ? rows[0] : 0, count};
    batch->count = count;
    return TCB_OK;
}

/* Compares each value with the one before it, where the earlier parts were equal. False if some
 * value is below the one before. */
static bool mark_leaders(const tcb_key_part_type *type, const void *last, const uint8_t *values,
                         tcb_key_batch *batch)
{
    size_t size = tcb_ctype_size(type->ctype);
    for (size_t i = 0; i < batch->count; last = values + i++ * size) {
        int order = batch->leads[i] ? 1 : tcb_key_part_compare(type, values + i * size, type, last);
        if (order < 0)
            return false;
        batch->leads[i] = order > 0;
    }
    return true;
}

/* The same for a first part that is a number, from its ordinals. */
static bool mark_leading_numbers(uint64_t last, tcb_key_batch *batch)
{
    bool falls = false;
    for (size_t i = 0, count = batch->count; i < count; last = batch->ordinals[i++]) {
        falls |= batch->ordinals[i] < last;
        batch->leads[i] |= batch->ordinals[i] != last;
    }
    return !falls;
}

static tcb_status walk_part(tcb_key_walk *walk, size_t part, tcb_selection selection, bool whole,
                            tcb_key_batch *batch, tcb_error *error)
{
    const tcb_index *index = walk->index;
    const tcb_key_part_type *type = &index->type.parts[part];
    tcb_value room[TCB_KEY_BATCH], *last = &walk->last_key[part];
    const uint8_t *values = (const uint8_t *)room;
    uint8_t presence[TCB_KEY_BATCH / 8];
    size_t size = tcb_ctype_size(type->ctype);
    TCB_TRY(
        tcb_read_selection(index->columns[part], type->ctype, selection, room, presence, error));
    if (batch->leads[0])
        memcpy(last, values, size);

    bool by_ordinals = !part && tcb_ordinal_is_exact(type->ctype);
    if (!part && (by_ordinals || whole))
        tcb_key_part_ordinals(type, values, batch->count, batch->ordinals);
    if (tcb_bitmap_count(presence, batch->count) != batch->count ||
        !(by_ordinals ? mark_leading_numbers(tcb_key_part_ordinal(type, last), batch)
                      : mark_leaders(type, last, values, batch)))
        return TCB_END;
    memcpy(last, values + (batch->count - 1) * size, size);
    for (size_t i = 0; whole && !tcb_key_is_numeric(&index->type) && i < batch->count; i++)
        batch->hashes[i] = tcb_key_part_hash(type, values + i * size, part ? batch->hashes[i] : 0);
    return TCB_OK;
}

static tcb_status next_walked_keys(void *context, size_t position, bool whole, tcb_key_batch *batch,
                                   tcb_error *error)
{
    tcb_key_walk *walk = context;
    tcb_selection selection;
    if (!position)
        walk->rows_passed = 0;
    TCB_TRY(list_next_rows(walk, position, batch, &selection, error));
    if (!batch->count)
        return TCB_OK;
    memset(batch->leads, 0, batch->count);
    batch->leads[0] = !position;
    for (size_t part = 0; part < walk->index->type.count; part++) {
        tcb_status status = walk_part(walk, part, selection, whole, batch, error);
        if (status != TCB_OK)
            return status;
    }
    /* Equal keys go by row. */
    for (size_t i = 0; walk->order != TCB_WALK_FORWARD && i < batch->count; i++) {
        if (!batch->leads[i] && batch->rows[i] <= walk->last_row)
            return TCB_END;
        walk->last_row = batch->rows[i];
    }
    return TCB_OK;
}

tcb_key_stream tcb_key_walk_start(tcb_key_walk *walk, const tcb_index *index, tcb_walk_order order)
{
    *walk = (tcb_key_walk){.index = index, .order = order};
    return (tcb_key_stream){&index->type, next_walked_keys, walk};
}
