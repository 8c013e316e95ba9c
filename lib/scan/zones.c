#include "scan/zones.h"

#include "tcbmap/read.h"

static uint64_t zone_offset(const tcb_zones *zones, size_t zone)
{
    return zones->block->origin + zones->column->root.slices[TCB_SLICE_BOUNDS].at +
           zone * tcb_zone_record_size(zones->column->ctype);
}

tcb_status tcb_zones_open(tcb_zones *zones, const tcb_column *column, tcb_error *error)
{
    *zones = (tcb_zones){.column = column};
    tcb_slice slice = column->root.slices[TCB_SLICE_BOUNDS];
    if (!slice.size || column->owner != column || column->type.element == TCB_UNKNOWN)
        return TCB_OK;
    tcb_block *block;
    TCB_TRY(tcb_table_extension(column->table, tcb_slice_tag(TCB_SLICE_BOUNDS), &block, error));
    uint64_t count = tcb_divide_up(tcb_row_count(column->table), TCB_ZONE_ROWS);
    if (!block || !tcb_within(slice.at, slice.size, block->size) || tcb_column_type(column).array ||
        slice.size != count * tcb_zone_record_size(column->ctype))
        return TCB_FAIL(error, TCB_ERR_CORRUPT, "the stored bounds do not fit the column");
    zones->block = block;
    zones->slice = block->data + slice.at;
    return TCB_OK;
}

tcb_status tcb_zone_bounds(const tcb_zones *zones, size_t zone, tcb_bounds *bounds,
                           tcb_error *error)
{
    const tcb_column *column = zones->column;
    if (!zones->block)
        *bounds = TCB_ANY_BOUNDS;
    else if (!tcb_zone_read(zones->slice, column->ctype, tcb_column_tag(column), zone, bounds))
        return TCB_FAIL_AT(error, TCB_ERR_CORRUPT, zone_offset(zones, zone),
                           "the bounds of zone %zu are damaged", zone);
    *bounds = tcb_bounds_as(column->type, column->root.is_unsigned, *bounds);
    return TCB_OK;
}

static tcb_status build_bounds(const tcb_column *column, tcb_buffer *slice, tcb_error *error)
{
    enum { BATCH = 1024 };
    tcb_bounds_builder builder =
        tcb_bounds_start(column->type.element, column->root.is_unsigned, tcb_column_tag(column));
    size_t rows = tcb_row_count(column->table);
    for (size_t done = 0, step; done < rows; done += step) {
        tcb_value values[BATCH];
        uint8_t presence[BATCH / 8];
        step = TCB_MIN(rows - done, BATCH);
        TCB_TRY(tcb_read(column, column->ctype, done, step, values, presence, error));
        TCB_TRY(tcb_bounds_add(&builder, values, presence, step, slice, error));
    }
    return tcb_bounds_end(&builder, slice, error);
}

static tcb_status compare_zones(const tcb_zones *zones, const tcb_buffer *built, tcb_error *error)
{
    size_t size = tcb_zone_record_size(zones->column->ctype);
    for (size_t at = 0; at < zones->column->root.slices[TCB_SLICE_BOUNDS].size; at += size)
        if (at >= built->size || memcmp(built->data + at, zones->slice + at, size) != 0)
            return TCB_FAIL_AT(error, TCB_ERR_CORRUPT, zone_offset(zones, at / size),
                               "the bounds of zone %zu are not those of its values", at / size);
    return TCB_OK;
}

tcb_status tcb_verify_bounds(const tcb_column *column, tcb_error *error)
{
    tcb_zones zones;
    TCB_TRY(tcb_zones_open(&zones, column, error));
    if (!zones.block)
        return TCB_OK;
    tcb_buffer built = {.heap = &column->table->heap};
    tcb_status status = build_bounds(column, &built, error);
    if (status == TCB_OK)
        status = compare_zones(&zones, &built, error);
    tcb_buffer_release(&built);
    return status;
}
