/* Strings in Arrow's three layouts: utf8, views and dictionary arrays. */
#include "arrow/export.h"

enum {
    WIDE_COPY_SIZE = 16,
    /* A view's offset has 31 bits, so a long text is handed out as buffers that start this far
     * apart and overlap by the longest possible string. */
    TEXT_WINDOW_STEP = 1 << 30
};

static size_t offset_in_text(tcb_string text, tcb_string string)
{
    return (uintptr_t)string.data - (uintptr_t)text.data;
}

/* One move of a fixed size is several times faster than a call to memcpy. */
static bool allows_wide_copy(tcb_string text, tcb_string string)
{
    return string.size <= WIDE_COPY_SIZE &&
           tcb_within(offset_in_text(text, string), WIDE_COPY_SIZE, text.size);
}

typedef struct utf8_builder {
    tcb_string source; /* where the strings lie */
    int32_t *last_offset;
    char *text;
    size_t capacity;
} utf8_builder;

static tcb_status start_utf8(utf8_builder *builder, const tcb_column *column, size_t count,
                             uint64_t text_size, tcb_arena *arena, const void **buffers,
                             tcb_error *error)
{
    if (text_size > INT32_MAX)
        return TCB_FAIL(error, TCB_ERR_LIMIT,
                        "one row's text passes the 2 GiB limit of utf8; ask for string views");
    builder->capacity = (size_t)text_size;
    TCB_TRY(tcb_column_text(column, &builder->source, error));
    TCB_TRY(tcb_export_allocate(arena, tcb_size_mul(count + 1, sizeof(int32_t)),
                                &builder->last_offset, error));
    TCB_TRY(tcb_export_allocate(arena, text_size, &builder->text, error));
    *builder->last_offset = 0;
    buffers[TCB_ARROW_VALUES] = builder->last_offset;
    buffers[TCB_ARROW_TEXT] = builder->text;
    return TCB_OK;
}

static tcb_status append_utf8(utf8_builder *builder, const tcb_string *strings, size_t count,
                              tcb_error *error)
{
    /* A copy that the stores of text cannot alias. */
    const utf8_builder to = *builder;
    size_t used = (size_t)*to.last_offset;
    for (size_t i = 0; i < count; i++) {
        tcb_string string = strings[i];
        if (string.size > to.capacity - used)
            return TCB_FAIL(error, TCB_ERR_CORRUPT, "the text changed while it was being read");
        if (allows_wide_copy(to.source, string))
            memcpy(to.text + used, string.data, WIDE_COPY_SIZE);
        else
            memcpy(to.text + used, string.data, string.size);
        used += string.size;
        to.last_offset[i + 1] = (int32_t)used;
    }
    builder->last_offset += count;
    return TCB_OK;
}

static tcb_status export_utf8(tcb_export *owner, const tcb_export_column *column, tcb_items items,
                              struct ArrowArray *array, tcb_error *error)
{
    utf8_builder builder;
    TCB_TRY(tcb_export_start_array(owner, items.count, 3, 0, array, error));
    TCB_TRY(start_utf8(&builder, column->values, items.count, column->batch_text,
                       tcb_export_arena(array->private_data), array->buffers, error));
    tcb_string strings[TCB_EXPORT_STEP];
    for (size_t done = 0; done < items.count; done += TCB_EXPORT_STEP) {
        tcb_items step = tcb_items_after(items, done, TCB_EXPORT_STEP);
        TCB_TRY(tcb_items_read(column->values, TCB_AS_STRING, step, strings, error));
        TCB_TRY(append_utf8(&builder, strings, step.count, error));
    }
    return TCB_OK;
}

static void make_inline_view(tcb_string text, tcb_string string, tcb_arrow_view *view)
{
    if (!allows_wide_copy(text, string)) {
        *view = (tcb_arrow_view){.size = (int32_t)string.size};
        memcpy(view->text, string.data, string.size);
        return;
    }
    /* The 12 bytes at `12 - size` are a mask for the first `size` bytes. */
    static const uint8_t masks[2 * TCB_ARROW_INLINE_SIZE] = {0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF,
                                                             0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF};
    const uint8_t *mask = masks + TCB_ARROW_INLINE_SIZE - string.size;
    view->size = (int32_t)string.size;
    tcb_store_u32(view->text, tcb_load_u32(string.data) & tcb_load_u32(mask));
    tcb_store_u64(view->text + 4, tcb_load_u64(string.data + 4) & tcb_load_u64(mask + 4));
}

static void point_view(tcb_arrow_view *view, size_t offset)
{
    view->buffer = (int32_t)(offset / TEXT_WINDOW_STEP);
    view->offset = (int32_t)(offset % TEXT_WINDOW_STEP);
}

static void make_views(tcb_string text, const tcb_string *strings, size_t count,
                       tcb_arrow_view *views, tcb_text_extent *used)
{
    tcb_text_extent extent = *used;
    for (size_t i = 0; i < count; i++) {
        tcb_string string = strings[i];
        if (string.size <= TCB_ARROW_INLINE_SIZE) {
            make_inline_view(text, string, &views[i]);
            continue;
        }
        size_t offset = offset_in_text(text, string);
        views[i].size = (int32_t)string.size;
        memcpy(views[i].prefix, string.data, sizeof views[i].prefix);
        point_view(&views[i], offset);
        extent.start = extent.end ? TCB_MIN(extent.start, offset) : offset;
        extent.end = TCB_MAX(extent.end, offset + string.size);
    }
    *used = extent;
}

/* Makes offsets count from `start`. Consumers copy and serialize a text buffer whole, so a batch is
 * given only the stretch that it uses. */
static void rebase_views(tcb_arrow_view *views, size_t count, size_t start)
{
    for (tcb_arrow_view *view = views; start && view < views + count; view++)
        if (view->size > TCB_ARROW_INLINE_SIZE)
            point_view(view,
                       (size_t)view->buffer * TEXT_WINDOW_STEP + (size_t)view->offset - start);
}

static size_t count_windows(size_t text_size)
{
    return (size_t)tcb_divide_up(text_size, TEXT_WINDOW_STEP);
}

static tcb_status attach_windows(tcb_string text, tcb_text_extent used, struct ArrowArray *array,
                                 tcb_error *error)
{
    size_t windows = count_windows(used.end - used.start);
    size_t last_buffer = TCB_ARROW_TEXT + windows;
    int64_t *sizes;
    array->n_buffers = (int64_t)last_buffer + 1;
    TCB_TRY(tcb_export_buffer(array, last_buffer, windows * sizeof *sizes, &sizes, error));
    for (size_t i = 0; i < windows; i++) {
        size_t start = used.start + i * TEXT_WINDOW_STEP;
        array->buffers[TCB_ARROW_TEXT + i] = text.data + start;
        sizes[i] = (int64_t)TCB_MIN(used.end - start, (size_t)TEXT_WINDOW_STEP + INT32_MAX);
    }
    return TCB_OK;
}

/* Makes a view of each dictionary entry, once a batch is long enough to repay that. */
static tcb_status prepare_entry_views(tcb_export *owner, tcb_export_column *column, tcb_string text,
                                      size_t batch_count, tcb_error *error)
{
    if (column->entry_views)
        return TCB_OK;
    tcb_view entries;
    tcb_status found = tcb_column_dictionary(column->values, &entries, error);
    if (found != TCB_OK || entries.count > batch_count)
        return found;
    tcb_arrow_view *views;
    TCB_TRY(tcb_export_allocate(&owner->arena, tcb_size_mul(entries.count, sizeof *views), &views,
                                error));
    make_views(text, entries.values, entries.count, views, &column->entry_text);
    rebase_views(views, entries.count, column->entry_text.start);
    column->entry_views = views;
    return TCB_OK;
}

static tcb_status look_up_views(const tcb_export_column *column, tcb_items items,
                                tcb_arrow_view *views, tcb_error *error)
{
    int32_t codes[TCB_EXPORT_STEP];
    const tcb_arrow_view *entries = column->entry_views;
    for (size_t done = 0; done < items.count; done += TCB_EXPORT_STEP) {
        tcb_items step = tcb_items_after(items, done, TCB_EXPORT_STEP);
        TCB_TRY(tcb_read_codes(column->values, step.first, step.count, codes, NULL, error));
        TCB_UNROLL_BY(8)
        for (size_t i = 0; i < step.count; i++)
            views[done + i] = entries[codes[i]];
    }
    return TCB_OK;
}

static tcb_status read_views(const tcb_column *column, tcb_string text, tcb_items items,
                             tcb_arrow_view *views, tcb_text_extent *used, tcb_error *error)
{
    tcb_string strings[TCB_EXPORT_STEP];
    *used = (tcb_text_extent){0};
    for (size_t done = 0; done < items.count; done += TCB_EXPORT_STEP) {
        tcb_items step = tcb_items_after(items, done, TCB_EXPORT_STEP);
        TCB_TRY(tcb_items_read(column, TCB_AS_STRING, step, strings, error));
        make_views(text, strings, step.count, views + done, used);
    }
    rebase_views(views, items.count, used->start);
    return TCB_OK;
}

static tcb_status export_views(tcb_export *owner, tcb_export_column *column, tcb_items items,
                               struct ArrowArray *array, tcb_error *error)
{
    tcb_string text;
    tcb_arrow_view *views;
    TCB_TRY(tcb_column_text(column->values, &text, error));
    size_t most_buffers = TCB_ARROW_TEXT + count_windows(text.size) + 1;
    TCB_TRY(tcb_export_start_array(owner, items.count, most_buffers, 0, array, error));
    TCB_TRY(tcb_export_buffer(array, TCB_ARROW_VALUES, tcb_size_mul(items.count, sizeof *views),
                              &views, error));
    if (!items.list)
        TCB_TRY(prepare_entry_views(owner, column, text, items.count, error));
    tcb_text_extent used = column->entry_text;
    TCB_TRY(column->entry_views && !items.list
                ? look_up_views(column, items, views, error)
                : read_views(column->values, text, items, views, &used, error));
    return attach_windows(text, used, array, error);
}

static uint64_t size_of_entries(const tcb_view *entries)
{
    uint64_t size = 0;
    for (size_t i = 0; i < entries->count; i++)
        size += tcb_view_string(entries, i).size;
    return size;
}

static tcb_status prepare_entry_buffers(tcb_export *owner, tcb_export_column *column,
                                        tcb_error *error)
{
    if (column->entry_buffers[TCB_ARROW_TEXT])
        return TCB_OK;
    tcb_view entries;
    utf8_builder builder;
    TCB_TRY(tcb_column_dictionary(column->values, &entries, error));
    TCB_TRY(start_utf8(&builder, column->values, entries.count, size_of_entries(&entries),
                       &owner->arena, column->entry_buffers, error));
    column->entry_count = entries.count;
    return append_utf8(&builder, entries.values, entries.count, error);
}

static tcb_status export_codes(tcb_export *owner, tcb_export_column *column, tcb_items items,
                               struct ArrowArray *array, tcb_error *error)
{
    int32_t *codes;
    TCB_TRY(tcb_export_start_array(owner, items.count, 2, 0, array, error));
    TCB_TRY(tcb_export_buffer(array, TCB_ARROW_VALUES, tcb_size_mul(items.count, sizeof *codes),
                              &codes, error));
    size_t adjacent = items.list ? 1 : items.count;
    for (size_t i = 0; i < items.count; i += adjacent)
        TCB_TRY(tcb_read_codes(column->values, tcb_items_at(items, i), adjacent, codes + i, NULL,
                               error));

    TCB_TRY(prepare_entry_buffers(owner, column, error));
    TCB_TRY(tcb_arena_allocate_zeroed(tcb_export_arena(array->private_data), sizeof *array,
                                      &array->dictionary, error));
    TCB_TRY(tcb_export_start_array(owner, column->entry_count, TCB_COUNT_OF(column->entry_buffers),
                                   0, array->dictionary, error));
    memcpy(array->dictionary->buffers, column->entry_buffers, sizeof column->entry_buffers);
    return TCB_OK;
}

tcb_status tcb_export_choose_strings(tcb_export_column *column, tcb_arrow_strings wanted,
                                     tcb_error *error)
{
    column->strings = column->type.element == TCB_STRING ? wanted : TCB_ARROW_UTF8;
    if (column->strings != TCB_ARROW_DICTIONARY)
        return TCB_OK;
    /* DuckDB 1.5 crashes on a long list of dictionary values with nulls, whoever produced it. */
    tcb_view entries;
    tcb_status found =
        column->type.array ? TCB_ABSENT : tcb_column_dictionary(column->values, &entries, error);
    TCB_TRY(found);
    if (found != TCB_OK || size_of_entries(&entries) > INT32_MAX)
        column->strings = TCB_ARROW_UTF8;
    return TCB_OK;
}

tcb_status tcb_export_strings(tcb_export *owner, tcb_export_column *column, tcb_items items,
                              struct ArrowArray *array, tcb_error *error)
{
    if (column->strings == TCB_ARROW_VIEWS)
        return export_views(owner, column, items, array, error);
    if (column->strings == TCB_ARROW_DICTIONARY)
        return export_codes(owner, column, items, array, error);
    return export_utf8(owner, column, items, array, error);
}
