#include "codec/seek_store.h"

/* The length that all the varints of the values share, or 0. */
static size_t common_stride(const tcb_values *values)
{
    if (!values->has_counters || values->integers.runs || values->integers.sums ||
        !tcb_seek_known(values->points))
        return 0;
    size_t start = values->points->start.offset, size = values->block->size - start;
    size_t stride = size / values->count;
    if (size % values->count || stride > TCB_COUNTER32_MAX_SIZE)
        return 0;
    /* The stream holds exactly `count` last bytes, so it is enough to find them in place. */
    const uint8_t *bytes = values->block->data + start;
    unsigned seen = 0;
    for (size_t at = stride - 1; stride > 1 && at < size; at += stride)
        seen |= bytes[at];
    return seen < 0x80 ? stride : 0;
}

static size_t stored_size(const tcb_seek *seek)
{
    return seek ? (size_t)tcb_seek_known(seek) * seek->point_size : 0;
}

static int64_t text_size(const tcb_dictionary *list)
{
    return list ? (int64_t)list->text_size : 0;
}

tcb_status tcb_seek_store(tcb_decoder *decoder, tcb_buffer *out, tcb_error *error)
{
    size_t stride = common_stride(&decoder->values);
    const tcb_dictionary *entries = decoder->values.dictionary;
    const tcb_dictionary *segments = entries ? entries->segments : NULL;
    tcb_array_decoder *array = decoder->array;
    const tcb_seek *lists[TCB_ROLE_COUNT] = {
        [TCB_ROLE_ROW_BITMAP] = tcb_bytes_points(&decoder->row_bitmap.bytes),
        [TCB_ROLE_ELEMENT_BITMAP] = array ? tcb_bytes_points(&array->element_bitmap.bytes) : NULL,
        [TCB_ROLE_LENGTHS] =
            array && array->rows.length_encoding ? &array->rows.lengths.seek : NULL,
        [TCB_ROLE_SEGMENTS] = segments ? &segments->seek : NULL,
        [TCB_ROLE_ENTRIES] = entries ? &entries->seek : NULL,
        [TCB_ROLE_VALUES] = stride ? NULL : decoder->values.points};

    bool needed = stride;
    for (size_t role = 0; role < TCB_ROLE_COUNT; role++)
        needed = needed || stored_size(lists[role]);
    if (!needed)
        return TCB_OK;
    TCB_TRY(tcb_buffer_append_counter(out, (int64_t)stride, error));
    TCB_TRY(tcb_buffer_append_counter(out, text_size(segments), error));
    TCB_TRY(tcb_buffer_append_counter(out, text_size(entries), error));
    for (size_t role = 0; role < TCB_ROLE_COUNT; role++)
        TCB_TRY(tcb_buffer_append_counter(out, (int64_t)stored_size(lists[role]), error));
    for (size_t role = 0; role < TCB_ROLE_COUNT; role++)
        if (lists[role])
            TCB_TRY(tcb_buffer_append(out, lists[role]->points, stored_size(lists[role]), error));
    return TCB_OK;
}

tcb_status tcb_seek_load(tcb_shortcuts *stored, tcb_error *error)
{
    tcb_input in = stored->points;
    int64_t segment_text;
    int64_t entry_text;
    uint32_t sizes[TCB_ROLE_COUNT];
    TCB_TRY(tcb_input_count(&in, &stored->head.counter_width, error));
    TCB_TRY(tcb_input_counter64(&in, &segment_text, error));
    TCB_TRY(tcb_input_counter64(&in, &entry_text, error));
    for (size_t i = 0; i < TCB_ROLE_COUNT; i++)
        TCB_TRY(tcb_input_count(&in, &sizes[i], error));
    TCB_TRY(tcb_block_check(stored->home, stored->points.at, in.at, error));
    if (stored->head.counter_width > TCB_COUNTER32_MAX_SIZE)
        return TCB_MALFORMED(&in, error, "the seek points give an impossible varint length");

    stored->segment_text = (uint64_t)segment_text;
    stored->entry_text = (uint64_t)entry_text;
    stored->bounds[0] = (uint32_t)in.at;
    for (size_t i = 0; i < TCB_ROLE_COUNT; i++) {
        TCB_TRY(tcb_input_skip(&in, sizes[i], error));
        stored->bounds[i + 1] = (uint32_t)in.at;
    }
    return TCB_OK;
}
