#include "writer/zones.h"

#include "writer/row_buffer.h"

typedef struct zone_finder {
    tcb_bounds_builder builder;
    tcb_rows_reader rows;
    tcb_buffer pending;
} zone_finder;

/* Strings are slow to compare, so for rows of one zone each entry that they use stands once, and
 * the other rows are passed as absent. */
static tcb_status add_used_entries(zone_finder *finder, const tcb_frame *frame, size_t first,
                                   size_t count, const uint8_t *presence, tcb_error *error)
{
    static const uint8_t none_present[TCB_FRAME_VALUES / 8];
    bool used[TCB_FRAME_VALUES + 1];
    memset(used, !presence && count == frame->count, frame->entry_count);
    for (size_t i = 0; (presence || count < frame->count) && i < count; i++)
        used[tcb_bit(presence, i) ? frame->codes[first + i] : TCB_FRAME_VALUES] = true;
    tcb_string strings[TCB_FRAME_VALUES];
    size_t found = 0;
    for (size_t i = 0; i < frame->entry_count; found += used[i++])
        strings[found] = frame->entries[i];
    TCB_TRY(tcb_bounds_add(&finder->builder, strings, NULL, found, &finder->pending, error));
    return tcb_bounds_add(&finder->builder, strings, none_present, count - found, &finder->pending,
                          error);
}

static tcb_status add_string_frame(void *context, const tcb_frame *frame, tcb_error *error)
{
    zone_finder *finder = context;
    uint8_t bits[TCB_FRAME_VALUES / 8 + TCB_ENCODE_SLACK];
    uint8_t *presence = finder->rows.type.nullable ? bits : NULL;
    for (size_t first = 0, count; first < frame->count; first += count) {
        size_t in_zone = TCB_ZONE_ROWS - (size_t)(finder->builder.rows % TCB_ZONE_ROWS);
        count = TCB_MIN(frame->count - first, in_zone);
        if (presence)
            TCB_TRY(tcb_bit_reader_take(&finder->rows.row_bits, count, presence, 0, error));
        TCB_TRY(add_used_entries(finder, frame, first, count, presence, error));
    }
    return TCB_OK;
}

static tcb_status add_zones(zone_finder *finder, const tcb_column_rows *rows, tcb_error *error)
{
    if (rows->type.element == TCB_STRING)
        TCB_TRY(tcb_list_visit_entries(&rows->values, add_string_frame, finder, error));
    while (finder->builder.rows < rows->count) {
        tcb_scalars taken;
        TCB_TRY(tcb_take_scalars(&finder->rows, TCB_FRAME_VALUES, &taken, error));
        TCB_TRY(tcb_bounds_add(&finder->builder, taken.values, taken.presence, taken.count,
                               &finder->pending, error));
    }
    return tcb_bounds_end(&finder->builder, &finder->pending, error);
}

tcb_status tcb_find_bounds(const tcb_writer_column *column, bool bare, tcb_spool *zones,
                           tcb_bounds *total, tcb_error *error)
{
    *total = TCB_ANY_BOUNDS;
    tcb_type type = column->field.type;
    if (type.array)
        return TCB_OK;
    /* In a bare part, a uint64 is a bigint. */
    bool is_unsigned = type.logical == TCB_UINT64 && !bare;
    zone_finder finder = {tcb_bounds_start(type.element, is_unsigned, column->field.tag),
                          tcb_rows_read(&column->rows),
                          {.heap = &zones->spill->scratch}};
    tcb_status status = add_zones(&finder, &column->rows, error);
    if (status == TCB_OK)
        status = tcb_spool_drain(zones, &finder.pending, error);
    *total = finder.builder.total;
    tcb_buffer_release(&finder.pending);
    tcb_rows_reader_release(&finder.rows);
    return status;
}
