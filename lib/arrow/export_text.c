/* Strings and bytes in Arrow's layouts: offsets, views, fixed sizes and dictionary arrays. */
#include "arrow/export.h"
#include "column/column.h"

enum {
    WIDE_COPY_SIZE = 32,
    /* Measuring fetches only the ends of a string, so in prose copying fetches the rest ahead. */
    LONG_STRING_SIZE = 2 * TCB_EXPORT_LINE_BYTES,
    STRINGS_AHEAD = 8,
    /* A view's offset has 31 bits, so a long text is handed out as buffers that start this far
     * apart and overlap by the longest possible string. */
    TEXT_WINDOW_STEP = 1 << 30,
    /* A column's text is below 4 GiB. */
    MOST_TEXT_WINDOWS = 4
};

/* Strings that are read a step at a time, perhaps twice: to measure them, and to copy them. */
typedef struct string_reader {
    const tcb_export_items *items;
    tcb_string text; /* where they lie, or empty if that is not known */
    size_t first;    /* of the step in `strings` */
    size_t count;
    tcb_string strings[TCB_EXPORT_STEP];
} string_reader;

static tcb_status read_strings(string_reader *reader, size_t done, tcb_error *error)
{
    if (reader->count && reader->first == done)
        return TCB_OK;
    reader->first = done;
    reader->count = TCB_MIN(reader->items->selection.count - done, TCB_EXPORT_STEP);
    return tcb_export_read(reader->items, TCB_AS_STRING, done, reader->count, reader->strings,
                           error);
}

/* Allocates room for the strings of at least `shortest` bytes. */
static tcb_status allocate_text(tcb_export_slice *slice, string_reader *reader, size_t shortest,
                                struct ArrowArray *array, char **text, size_t *size,
                                tcb_error *error)
{
    tcb_selection rows = reader->items->selection;
    bool is_one_scattered_step = rows.rows && rows.count <= TCB_EXPORT_STEP;
    uint64_t total = 0;
    for (size_t done = 0; done < rows.count; done += TCB_EXPORT_STEP) {
        TCB_TRY(read_strings(reader, done, error));
        for (size_t i = 0; i < reader->count; i++)
            total += reader->strings[i].size >= shortest ? reader->strings[i].size : 0;
        /* Scattered strings are cache misses, which can overlap now but not while being copied. */
        for (size_t i = 0; is_one_scattered_step && i < reader->count; i++) {
            TCB_PREFETCH_TO_L2(reader->strings[i].data);
            TCB_PREFETCH_TO_L2(reader->strings[i].data + reader->strings[i].size);
        }
        if (total > TCB_MIN(slice->budget, INT32_MAX))
            return tcb_export_too_large(slice, error);
    }
    *size = (size_t)total;
    return tcb_export_buffer(slice, array, TCB_ARROW_TEXT, total, (void *)text, error);
}

static tcb_status refuse_changed_text(tcb_error *error)
{
    return TCB_FAIL(error, TCB_ERR_CORRUPT, "the text changed while it was being read");
}

static size_t offset_in_text(tcb_string text, tcb_string string)
{
    return (uintptr_t)string.data - (uintptr_t)text.data;
}

/* Whether `size` bytes may be loaded from a string's start. Moves of a fixed size are several times
 * faster than a call to memcpy. */
static bool may_load(tcb_string text, tcb_string string, size_t size)
{
    return tcb_within(offset_in_text(text, string), size, text.size);
}

/* Appends to `text`, after the `offsets[0]` bytes that it has, and fills the offsets after that. */
static tcb_status append_text(tcb_string source, const tcb_string *strings, size_t count,
                              char *text, size_t capacity, int32_t *offsets, tcb_error *error)
{
    size_t used = (size_t)offsets[0];
    for (size_t i = 0; i < count; i++) {
        tcb_string string = strings[i];
        if (string.size > capacity - used)
            return refuse_changed_text(error);
        if (string.size <= WIDE_COPY_SIZE && may_load(source, string, WIDE_COPY_SIZE)) {
            memcpy(text + used, string.data, WIDE_COPY_SIZE);
        } else {
            if (string.size > LONG_STRING_SIZE && count - i > STRINGS_AHEAD)
                tcb_export_prefetch(strings[i + STRINGS_AHEAD].data,
                                    strings[i + STRINGS_AHEAD].size);
            memcpy(text + used, string.data, string.size);
        }
        used += string.size;
        offsets[i + 1] = (int32_t)used;
    }
    return TCB_OK;
}

static tcb_status export_offsets(tcb_export_slice *slice, string_reader *reader, size_t width,
                                 struct ArrowArray *array, tcb_error *error)
{
    size_t count = reader->items->selection.count;
    int32_t *offsets;
    char *text;
    size_t size;
    array->n_buffers = 3;
    TCB_TRY(tcb_export_buffer(slice, array, TCB_ARROW_VALUES, tcb_size_mul(count + 1, width),
                              &offsets, error));
    TCB_TRY(allocate_text(slice, reader, 0, array, &text, &size, error));
    offsets[0] = 0;
    for (size_t done = 0; done < count; done += TCB_EXPORT_STEP) {
        TCB_TRY(read_strings(reader, done, error));
        TCB_TRY(append_text(reader->text, reader->strings, reader->count, text, size,
                            offsets + done, error));
    }
    if (width == sizeof(int64_t))
        tcb_export_widen_offsets(offsets, count + 1);
    return TCB_OK;
}

/* Also serves the null type, as a size of 0 that only nulls may have. */
static tcb_status export_fixed_size(tcb_export_slice *slice, const tcb_export_column *column,
                                    string_reader *reader, struct ArrowArray *array,
                                    tcb_error *error)
{
    size_t count = reader->items->selection.count;
    size_t width = column->layer.width;
    bool only_nulls = column->layer.kind == TCB_LAYER_NULL;
    char *out;
    array->n_buffers = only_nulls ? 0 : 2;
    TCB_TRY(
        tcb_export_buffer(slice, array, TCB_ARROW_VALUES, tcb_size_mul(count, width), &out, error));
    for (size_t i = 0; i < count; i++, out += width) {
        TCB_TRY(read_strings(reader, i - i % TCB_EXPORT_STEP, error));
        tcb_string string = reader->strings[i % TCB_EXPORT_STEP];
        if (string.size == width && !only_nulls) {
            memcpy(out, string.data, width);
            continue;
        }
        TCB_TRY(tcb_export_misfit(column, reader->items, i, "it does not fit", error));
        memset(out, 0, width);
    }
    return TCB_OK;
}

/* Views being made. Short strings are copied from `source`, and long ones lie in `target`. */
typedef struct view_builder {
    tcb_string source, target;
    size_t start, end; /* the part of `target` in use; `start` is past `end` if none is */
} view_builder;

static void make_inline_view(tcb_string text, tcb_string string, tcb_arrow_view *view)
{
    if (!may_load(text, string, TCB_ARROW_INLINE_SIZE)) {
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

static void make_views(view_builder *shared, const tcb_string *strings, size_t count,
                       tcb_arrow_view *views)
{
    view_builder builder = *shared; /* a copy that the stores of views cannot alias */
    for (size_t i = 0; i < count; i++) {
        tcb_string string = strings[i];
        if (string.size <= TCB_ARROW_INLINE_SIZE) {
            make_inline_view(builder.source, string, &views[i]);
            continue;
        }
        size_t offset = offset_in_text(builder.target, string);
        views[i].size = (int32_t)string.size;
        memcpy(views[i].prefix, string.data, sizeof views[i].prefix);
        point_view(&views[i], offset);
        builder.start = TCB_MIN(builder.start, offset);
        builder.end = TCB_MAX(builder.end, offset + string.size);
    }
    *shared = builder;
}

/* Consumers copy and serialize a text buffer whole, so the text before the part in use is left out,
 * once it is enough to repay a pass over the views. */
static void trim_views(view_builder *builder, tcb_arrow_view *views, size_t count)
{
    if (builder->start >= builder->end || builder->start / 2 <= builder->end - builder->start) {
        builder->start = 0;
        return;
    }
    for (tcb_arrow_view *view = views; view < views + count; view++)
        if (view->size > TCB_ARROW_INLINE_SIZE)
            point_view(view, (size_t)view->buffer * TEXT_WINDOW_STEP + (size_t)view->offset -
                                 builder->start);
}

static tcb_status attach_windows(const view_builder *builder, struct ArrowArray *array,
                                 tcb_error *error)
{
    size_t windows = (size_t)tcb_divide_up(builder->end - builder->start, TEXT_WINDOW_STEP);
    struct {
        int64_t sizes[MOST_TEXT_WINDOWS];
        const void *buffers[TCB_ARROW_TEXT + MOST_TEXT_WINDOWS + 1];
    } * list;
    if (windows > MOST_TEXT_WINDOWS)
        return TCB_FAIL(error, TCB_ERR_LIMIT, "the text passes 4 GiB; ask for plain strings");
    TCB_TRY(tcb_arena_allocate(tcb_export_arena(array->private_data), sizeof *list, &list, error));
    list->buffers[TCB_ARROW_VALUES] = array->buffers[TCB_ARROW_VALUES];
    for (size_t i = 0; i < windows; i++) {
        size_t start = builder->start + i * TEXT_WINDOW_STEP;
        list->buffers[TCB_ARROW_TEXT + i] = builder->target.data + start;
        list->sizes[i] =
            (int64_t)TCB_MIN(builder->end - start, (size_t)TEXT_WINDOW_STEP + INT32_MAX);
    }
    list->buffers[TCB_ARROW_TEXT + windows] = list->sizes;
    array->buffers = list->buffers;
    array->n_buffers = (int64_t)(TCB_ARROW_TEXT + windows + 1);
    return TCB_OK;
}

/* Makes a view of each dictionary entry, and copies those by code. TCB_ABSENT if there is no
 * dictionary, or too few rows to repay that. */
static tcb_status look_up_views(tcb_export_slice *slice, string_reader *reader,
                                view_builder *builder, tcb_arrow_view *views, tcb_error *error)
{
    tcb_selection rows = reader->items->selection;
    tcb_values *values;
    TCB_TRY(tcb_column_values(reader->items->column, TCB_AS_STRING, &values, error));
    if (rows.rows || !tcb_values_have_dictionary(values) ||
        tcb_values_entry_count(values) > rows.count / 2)
        return TCB_ABSENT;
    size_t entry_count = tcb_values_entry_count(values);
    tcb_arrow_view *entries; /* followed by zeros, which serve if every row is absent */
    TCB_TRY(tcb_export_scratch(slice, tcb_size_mul(entry_count, sizeof *entries), &entries, error));
    for (size_t done = 0; done < entry_count; done += TCB_EXPORT_STEP) {
        size_t count = TCB_MIN(entry_count - done, TCB_EXPORT_STEP);
        TCB_TRY(tcb_values_entries(values, done, count, reader->strings, error));
        make_views(builder, reader->strings, count, entries + done);
    }
    trim_views(builder, entries, entry_count);

    int32_t codes[TCB_EXPORT_STEP];
    for (size_t done = 0; done < rows.count; done += TCB_EXPORT_STEP) {
        size_t count = TCB_MIN(rows.count - done, TCB_EXPORT_STEP);
        TCB_TRY(
            tcb_read_codes(reader->items->column, rows.first + done, count, codes, NULL, error));
        tcb_kernels()->gather(entries, sizeof *entries, codes, views + done, count);
    }
    return TCB_OK;
}

/* Moves the long strings of a step to the end of `text`. */
static tcb_status copy_long_strings(string_reader *reader, char *text, size_t capacity, size_t used,
                                    tcb_error *error)
{
    for (tcb_string *string = reader->strings; string < reader->strings + reader->count; string++) {
        if (string->size <= TCB_ARROW_INLINE_SIZE)
            continue;
        if (string->size > capacity - used)
            return refuse_changed_text(error);
        string->data = memcpy(text + used, string->data, string->size);
        used += string->size;
    }
    return TCB_OK;
}

static tcb_status export_views(tcb_export_slice *slice, string_reader *reader,
                               struct ArrowArray *array, tcb_error *error)
{
    size_t count = reader->items->selection.count;
    tcb_arrow_view *views;
    TCB_TRY(tcb_export_buffer(slice, array, TCB_ARROW_VALUES, tcb_size_mul(count, sizeof *views),
                              &views, error));
    view_builder builder = {.source = reader->text, .target = reader->text, .start = SIZE_MAX};
    char *own_text = NULL;
    if (reader->text.size && tcb_export_may_lend(slice)) {
        tcb_status status = look_up_views(slice, reader, &builder, views, error);
        TCB_TRY(status);
        if (status == TCB_OK)
            return attach_windows(&builder, array, error);
    } else {
        TCB_TRY(allocate_text(slice, reader, TCB_ARROW_INLINE_SIZE + 1, array, &own_text,
                              &builder.target.size, error));
        builder.target.data = own_text;
    }
    for (size_t done = 0; done < count; done += TCB_EXPORT_STEP) {
        TCB_TRY(read_strings(reader, done, error));
        if (own_text)
            TCB_TRY(copy_long_strings(reader, own_text, builder.target.size, builder.end, error));
        make_views(&builder, reader->strings, reader->count, views + done);
    }
    trim_views(&builder, views, count);
    return attach_windows(&builder, array, error);
}

static tcb_status read_codes_around_misses(const tcb_export_items *items, int32_t *codes,
                                           tcb_error *error)
{
    for (size_t i = 0; i < items->selection.count; i++) {
        uint32_t row = items->selection.rows[i];
        uint8_t present = 0;
        codes[i] = 0;
        if (row != TCB_EXPORT_MISS)
            TCB_TRY(tcb_read_codes(items->column, row, 1, &codes[i], &present, error));
        if (items->validity_to_fill)
            tcb_arrow_append_bit(items->validity_to_fill, i, present);
    }
    return TCB_OK;
}

static tcb_status export_codes(tcb_export_slice *slice, const tcb_export_column *column,
                               const tcb_export_items *items, struct ArrowArray *array,
                               tcb_error *error)
{
    tcb_selection rows = items->selection;
    int32_t *codes;
    TCB_TRY(tcb_export_buffer(slice, array, TCB_ARROW_VALUES,
                              tcb_size_mul(rows.count, sizeof *codes), &codes, error));
    TCB_TRY(items->parts ? read_codes_around_misses(items, codes, error)
                         : tcb_read_selection_codes(items->column, rows, codes,
                                                    items->validity_to_fill, error));
    TCB_TRY(tcb_arena_allocate_zeroed(tcb_export_arena(array->private_data), sizeof *array,
                                      &array->dictionary, error));
    TCB_TRY(tcb_export_start_array(slice->owner, column->entry_count,
                                   TCB_COUNT_OF(column->entry_buffers), 0, array->dictionary,
                                   error));
    memcpy(array->dictionary->buffers, column->entry_buffers, sizeof column->entry_buffers);
    return TCB_OK;
}

tcb_status tcb_export_dictionary(tcb_export *owner, tcb_export_column *column, tcb_error *error)
{
    /* DuckDB 1.5 crashes on a long list of dictionary values with nulls, whoever produced it. */
    if (column->type.array)
        return TCB_ABSENT;
    if (column->type.element != TCB_STRING || column->type.logical == TCB_BYTES ||
        owner->part_count > 1)
        return TCB_ABSENT;
    tcb_view entries;
    tcb_status found = tcb_column_dictionary(column->in_part[0], &entries, error);
    if (found != TCB_OK)
        return found;
    uint64_t size = 0;
    for (size_t i = 0; i < entries.count; i++)
        size += tcb_view_string(&entries, i).size;
    if (size > INT32_MAX)
        return TCB_ABSENT;

    int32_t *offsets;
    char *text;
    TCB_TRY(tcb_export_allocate(&owner->arena, tcb_size_mul(entries.count + 1, sizeof *offsets),
                                &offsets, error));
    TCB_TRY(tcb_export_allocate(&owner->arena, size, &text, error));
    offsets[0] = 0;
    column->entry_count = entries.count;
    column->entry_buffers[TCB_ARROW_VALUES] = offsets;
    column->entry_buffers[TCB_ARROW_TEXT] = text;
    return append_text((tcb_string){0}, entries.values, entries.count, text, (size_t)size, offsets,
                       error);
}

tcb_status tcb_export_strings(tcb_export_slice *slice, const tcb_export_column *column,
                              const tcb_export_items *items, struct ArrowArray *array,
                              tcb_error *error)
{
    if (column->layer.kind == TCB_LAYER_DICTIONARY)
        return export_codes(slice, column, items, array, error);
    string_reader reader;
    reader.items = items;
    reader.text = (tcb_string){0};
    reader.first = reader.count = 0;
    if (column->type.logical != TCB_BYTES && (!items->parts || slice->owner->part_count == 1))
        TCB_TRY(tcb_column_text(items->column, &reader.text, error));
    if (column->layer.kind == TCB_LAYER_OFFSETS)
        return export_offsets(slice, &reader, column->layer.width, array, error);
    if (column->layer.kind == TCB_LAYER_VIEWS)
        return export_views(slice, &reader, array, error);
    return export_fixed_size(slice, column, &reader, array, error);
}
