/* Views: borrowed from the file where the bytes allow, else decoded once and kept. */
#include "tcbmap/view.h"

#include "column/column.h"
#include "tcbmap/array.h"
#include "tcbmap/read.h"

static tcb_status borrow_values(const tcb_column *column, size_t first, size_t count,
                                const uint8_t **bytes, tcb_error *error)
{
    tcb_values *values;
    *bytes = NULL;
    TCB_TRY(tcb_column_require(column, error));
    TCB_TRY(tcb_column_values(column, column->ctype, &values, error));
    TCB_TRY(tcb_check_range(column, first, count, values->count, error));
    return tcb_values_lend(values, first, count, bytes, error);
}

tcb_status tcb_borrow_values(const tcb_column *column, size_t first, size_t count,
                             const uint8_t **bytes, tcb_error *error)
{
    return tcb_column_finish(column, borrow_values(column, first, count, bytes, error), error);
}

static tcb_status borrow_presence(const tcb_column *column, size_t first, size_t count,
                                  const uint8_t **bits, tcb_error *error)
{
    tcb_bitmap *bitmap;
    size_t length;
    *bits = NULL;
    TCB_TRY(tcb_column_bitmap(column, &bitmap, &length, error));
    TCB_TRY(tcb_check_range(column, first, count, length, error));
    return tcb_bitmap_lend(bitmap, first, count, bits, error);
}

tcb_status tcb_borrow_presence(const tcb_column *column, size_t first, size_t count,
                               const uint8_t **bitmap, tcb_error *error)
{
    return tcb_column_finish(column, borrow_presence(column, first, count, bitmap, error), error);
}

/* NULL until a view has decoded that part. */
static const uint8_t *kept_bytes(const tcb_column *column, tcb_kept which)
{
    return atomic_load_explicit(&column->kept->bytes[which], memory_order_acquire);
}

/* The caller holds the lock. */
static tcb_status decode_kept(tcb_column *column, tcb_kept which, const tcb_view *view,
                              tcb_error *error)
{
    size_t count = view->count;
    uint64_t size = which == TCB_KEPT_BITMAP
                        ? tcb_bitmap_size(count)
                        : ((uint64_t)count + column->type.array) * tcb_ctype_size(view->ctype);
    void *memory;
    TCB_TRY(tcb_arena_allocate(&column->kept->arena, size, &memory, error));
    if (which == TCB_KEPT_BITMAP)
        TCB_TRY(tcb_bitmap_read(tcb_column_presence(column), 0, count, memory, error));
    else if (which == TCB_KEPT_ENTRIES)
        TCB_TRY(tcb_values_entries(atomic_load(&column->values), 0, count, memory, error));
    else if (column->type.array)
        TCB_TRY(tcb_read_offsets(column, 0, count, memory, NULL, error));
    else
        TCB_TRY(tcb_read(column, view->ctype, 0, count, memory, NULL, error));
    atomic_fetch_add(&column->table->decoded_bytes, (size_t)size);
    atomic_store_explicit(&column->kept->bytes[which], memory, memory_order_release);
    return TCB_OK;
}

static tcb_status keep_decoded(tcb_column *column, tcb_kept which, const tcb_view *view,
                               const uint8_t **bytes, tcb_error *error)
{
    tcb_status status = TCB_OK;
    if (!kept_bytes(column, which)) {
        tcb_kept_parts *kept = column->kept;
        tcb_lock_acquire(&kept->lock);
        tcb_arena before = kept->arena;
        if (!atomic_load(&kept->bytes[which]))
            status = decode_kept(column, which, view, error);
        if (status < 0)
            tcb_arena_rewind(&kept->arena, before);
        tcb_lock_release(&kept->lock);
    }
    *bytes = kept_bytes(column, which);
    return status;
}

static void point_at_values(tcb_view *view, const uint8_t *bytes)
{
    size_t alignment = view->ctype == TCB_AS_UUID     ? _Alignof(tcb_uuid)
                       : view->ctype == TCB_AS_STRING ? _Alignof(tcb_string)
                                                      : tcb_ctype_size(view->ctype);
    view->bytes = bytes;
    view->values = (uintptr_t)bytes % alignment ? NULL : bytes;
}

static tcb_status view_offsets(tcb_column *column, tcb_view *view, tcb_error *error)
{
    if (view->ctype != TCB_AS_I32)
        return TCB_FAIL(error, TCB_ERR_TYPE,
                        "%s cannot be viewed as %s; view its offsets as int32, or its elements",
                        tcb_type_name(column->type).text, tcb_ctype_name(view->ctype));
    tcb_decoder *decoder;
    TCB_TRY(tcb_column_decoder(column, &decoder, error));
    view->count = tcb_row_count(column->table);
    return keep_decoded(column, TCB_KEPT_OWN, view, &view->bytes, error);
}

static tcb_status view_scalars(tcb_column *column, tcb_view *view, tcb_error *error)
{
    tcb_values *values;
    TCB_TRY(tcb_column_values(column, view->ctype, &values, error));
    view->count = values->count;
    if (view->ctype != column->ctype)
        return keep_decoded(column, view->ctype == TCB_AS_I64 ? TCB_KEPT_I64 : TCB_KEPT_F64, view,
                            &view->bytes, error);
    tcb_status lent = tcb_values_lend(values, 0, view->count, &view->bytes, error);
    view->borrowed =
        lent == TCB_OK || (view->ctype == TCB_AS_STRING && tcb_values_lie_in_block(values));
    if (lent != TCB_ABSENT)
        return lent;
    return keep_decoded(column, TCB_KEPT_OWN, view, &view->bytes, error);
}

static tcb_status view_column(tcb_column *column, tcb_view *view, tcb_error *error)
{
    TCB_TRY(tcb_column_require(column, error));
    TCB_TRY(column->type.array ? view_offsets(column, view, error)
                               : view_scalars(column, view, error));
    point_at_values(view, view->bytes);
    if (!column->type.nullable)
        return TCB_OK;
    TCB_TRY(borrow_presence(column, 0, view->count, &view->presence, error));
    view->presence_borrowed = view->presence;
    if (view->presence)
        return TCB_OK;
    return keep_decoded(column, TCB_KEPT_BITMAP, view, &view->presence, error);
}

tcb_status tcb_column_view(const tcb_column *column, tcb_ctype as, tcb_view *view, tcb_error *error)
{
    *view = (tcb_view){.ctype = as};
    return tcb_column_finish(column, view_column(tcb_column_mutable(column), view, error), error);
}

static tcb_status view_dictionary(const tcb_column *column, tcb_view *entries, tcb_error *error)
{
    tcb_values *values;
    TCB_TRY(tcb_column_values(column, column->ctype, &values, error));
    if (!tcb_values_have_dictionary(values))
        return TCB_ABSENT;
    entries->count = tcb_values_entry_count(values);
    entries->borrowed = tcb_values_lie_in_block(values);
    tcb_status status = tcb_values_lend_entries(values, &entries->bytes, error);
    if (status == TCB_ABSENT)
        status = keep_decoded(tcb_column_mutable(column), TCB_KEPT_ENTRIES, entries,
                              &entries->bytes, error);
    TCB_TRY(status);
    point_at_values(entries, entries->bytes);
    return TCB_OK;
}

tcb_status tcb_column_dictionary(const tcb_column *column, tcb_view *entries, tcb_error *error)
{
    TCB_TRY(tcb_column_require(column, error));
    *entries = (tcb_view){.ctype = column->ctype};
    return tcb_column_finish(column, view_dictionary(column, entries, error), error);
}

static tcb_status find_text(const tcb_column *column, tcb_string *text, tcb_error *error)
{
    tcb_values *values;
    TCB_TRY(tcb_column_values(column, TCB_AS_STRING, &values, error));
    return tcb_values_text(values, text, error);
}

tcb_status tcb_column_text(const tcb_column *column, tcb_string *text, tcb_error *error)
{
    return tcb_column_finish(column, find_text(column, text, error), error);
}
