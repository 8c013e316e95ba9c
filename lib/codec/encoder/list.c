#include "codec/encoder/frame.h"
#include "codec/packed/encode.h"

/* Up to this many values share a frame with those of earlier appends. */
enum { SMALL_APPEND = 64 };

static const tcb_list_end empty_list_end = {.summary = {.min = INT64_MAX, .max = INT64_MIN}};

tcb_list tcb_list_start(tcb_ctype ctype, tcb_spill *spill)
{
    tcb_buffer empty = {.heap = &spill->heap};
    return (tcb_list){.ctype = ctype,
                      .width = ctype == TCB_AS_BOOL ? sizeof(int32_t) : tcb_ctype_size(ctype),
                      .end = empty_list_end,
                      .frames = tcb_spool_start(spill),
                      .open = empty,
                      .bounds = empty,
                      .text = empty,
                      .recent = empty};
}

static void release_open_frame(tcb_list *list)
{
    tcb_buffer_release(&list->open);
    tcb_buffer_release(&list->bounds);
    tcb_buffer_release(&list->text);
    tcb_buffer_release(&list->recent);
}

void tcb_list_release(tcb_list *list)
{
    release_open_frame(list);
    tcb_spool_release(&list->frames);
    list->end = list->saved = empty_list_end;
}

tcb_status tcb_frame_store(tcb_list *list, tcb_frame_header header, uint64_t size, uint8_t **body,
                           tcb_error *error)
{
    header.size = tcb_divide_up(size, 8) * 8;
    header.count = (uint16_t)list->end.open;
    uint8_t *room;
    TCB_TRY(tcb_spool_reserve(&list->frames, sizeof header + header.size + TCB_ENCODE_SLACK, &room,
                              error));
    memcpy(room, &header, sizeof header);
    *body = room + sizeof header;
    /* Stale heap must not reach the spill file. */
    memset(*body + size, 0, (size_t)(header.size - size));
    tcb_spool_commit(&list->frames, *body + header.size);
    return TCB_OK;
}

static tcb_status store_open_frame(tcb_list *list, tcb_error *error)
{
    if (!list->end.open)
        return TCB_OK;
    TCB_TRY(list->ctype == TCB_AS_STRING ? tcb_string_frame_store(list, error)
                                         : tcb_number_frame_store(list, error));
    list->end.open = list->end.entries = 0;
    return TCB_OK;
}

tcb_status tcb_list_flush(tcb_list *list, tcb_error *error)
{
    TCB_TRY(store_open_frame(list, error));
    release_open_frame(list);
    return tcb_spool_flush(&list->frames, error);
}

tcb_status tcb_list_append(tcb_list *list, const void *values, const uint8_t *presence,
                           size_t first, size_t count, tcb_error *error)
{
    while (count) {
        size_t wanted = TCB_MIN(count, TCB_FRAME_VALUES - list->end.open), step = wanted;
        if (wanted)
            TCB_TRY(list->ctype == TCB_AS_STRING
                        ? tcb_string_frame_add(list, values, presence, first, &step, error)
                        : tcb_number_frame_add(list, values, presence, first, step, error));
        list->end.open += step;
        list->end.count += step;
        first += step;
        count -= step;
        if (count)
            TCB_TRY(store_open_frame(list, error));
    }
    return TCB_OK;
}

static size_t open_text_size(const tcb_list *list)
{
    return list->end.entries ? ((const size_t *)(const void *)list->bounds.data)[list->end.entries]
                             : 0;
}

/* Undoing cannot reopen a stored frame. So saved values either leave the open frame now, or are
 * sure to stay in it while the incoming ones are added. */
tcb_status tcb_list_save(tcb_list *list, uint64_t incoming, tcb_error *error)
{
    if (incoming > TCB_MIN(SMALL_APPEND, TCB_FRAME_VALUES - list->end.open) ||
        tcb_frame_text_is_full(list, open_text_size(list), list->end.entries))
        TCB_TRY(store_open_frame(list, error));
    list->saved = list->end;
    list->saved_size = list->frames.size;
    return TCB_OK;
}

void tcb_list_undo(tcb_list *list)
{
    list->end = list->saved;
    tcb_spool_truncate(&list->frames, list->saved_size);
}

tcb_list_reader tcb_list_read(const tcb_list *list)
{
    return (tcb_list_reader){
        .list = list, .chunks = tcb_spool_read(&list->frames), .expanded.heap = list->open.heap};
}

void tcb_list_reader_release(tcb_list_reader *reader)
{
    tcb_buffer_release(&reader->chunks.loaded);
    tcb_buffer_release(&reader->expanded);
}

static tcb_status load_next_frame(tcb_list_reader *reader, tcb_error *error)
{
    if (!reader->unread.size)
        TCB_TRY(tcb_spool_next(&reader->chunks, &reader->unread, error));
    const tcb_frame_header *header = (const void *)reader->unread.data;
    size_t whole = sizeof *header + (size_t)header->size;
    reader->unread = (tcb_bytes){reader->unread.data + whole, reader->unread.size - whole};

    bool strings = header->form == TCB_FRAME_STRINGS;
    size_t width = strings ? TCB_EXPANDED_STRING_SIZE : reader->list->width;
    TCB_TRY(tcb_buffer_reserve(&reader->expanded, header->count * width + TCB_ENCODE_SLACK, error));
    reader->frame =
        strings ? tcb_string_frame_expand(header, reader->entries_only, reader->expanded.data)
                : tcb_number_frame_expand(header, width, reader->expanded.data);
    reader->taken = 0;
    return TCB_OK;
}

tcb_status tcb_list_take(tcb_list_reader *reader, uint64_t most, const void **values, size_t *count,
                         tcb_error *error)
{
    if (reader->taken == reader->frame.count)
        TCB_TRY(load_next_frame(reader, error));
    *values = (const uint8_t *)reader->frame.values + reader->taken * reader->list->width;
    *count = (size_t)TCB_MIN(most, reader->frame.count - reader->taken);
    reader->taken += *count;
    return TCB_OK;
}

static tcb_status visit_frames(const tcb_list *list, bool entries_only, tcb_frame_visitor *visitor,
                               void *context, tcb_error *error)
{
    tcb_list_reader reader = tcb_list_read(list);
    reader.entries_only = entries_only;
    tcb_status status = TCB_OK;
    for (uint64_t done = 0; done < list->end.count && status == TCB_OK;
         done += reader.frame.count) {
        status = load_next_frame(&reader, error);
        if (status == TCB_OK)
            status = visitor(context, &reader.frame, error);
    }
    tcb_list_reader_release(&reader);
    return status;
}

tcb_status tcb_list_visit(const tcb_list *list, tcb_frame_visitor *visitor, void *context,
                          tcb_error *error)
{
    return visit_frames(list, false, visitor, context, error);
}

tcb_status tcb_list_visit_entries(const tcb_list *list, tcb_frame_visitor *visitor, void *context,
                                  tcb_error *error)
{
    return visit_frames(list, true, visitor, context, error);
}

tcb_status tcb_list_derive(tcb_list *out, const tcb_list *list, tcb_frame_visitor *visitor,
                           void *context, tcb_error *error)
{
    tcb_status status = tcb_list_visit_entries(list, visitor, context, error);
    return status == TCB_OK ? tcb_list_flush(out, error) : status;
}
