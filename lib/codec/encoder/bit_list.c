#include "codec/encoder/bit_list.h"

#include "codec/packed/encode.h"

enum { BITS_PER_RECORD = 8192 };

tcb_status tcb_bit_list_append(tcb_bit_list *list, const uint8_t *bits, size_t first, size_t count,
                               tcb_error *error)
{
    for (size_t step; count; first += step, count -= step) {
        step = TCB_MIN(count, BITS_PER_RECORD);
        size_t used = (size_t)(list->end.count % 8), filled = used + step;
        uint8_t *room;
        TCB_TRY(tcb_spool_reserve(&list->bytes, filled / 8 + TCB_ENCODE_SLACK, &room, error));
        *room = list->end.partial;
        tcb_copy_bits_to(room, used, bits, first, step);
        tcb_spool_commit(&list->bytes, room + filled / 8);
        list->end = (tcb_bit_list_end){list->end.count + step, filled % 8 ? room[filled / 8] : 0};
    }
    return TCB_OK;
}

void tcb_bit_list_rewind(tcb_bit_list *list, tcb_bit_list_end end)
{
    tcb_spool_truncate(&list->bytes, end.count / 8);
    list->end = end;
}

tcb_status tcb_bit_list_write(const tcb_bit_list *list, tcb_spool *out, tcb_error *error)
{
    TCB_TRY(tcb_spool_visit(&list->bytes, tcb_spool_append, out, error));
    return tcb_spool_append(out, &list->end.partial, list->end.count % 8 != 0, error);
}

tcb_status tcb_bit_reader_take(tcb_bit_reader *reader, size_t count, uint8_t *out, size_t at,
                               tcb_error *error)
{
    for (size_t step; count; at += step, count -= step) {
        if (reader->bit == reader->chunk.size * 8) {
            tcb_status status = tcb_spool_next(&reader->chunks, &reader->chunk, error);
            TCB_TRY(status);
            if (status == TCB_END)
                reader->chunk = (tcb_bytes){&reader->list->end.partial, 1};
            reader->bit = 0;
        }
        step = TCB_MIN(count, reader->chunk.size * 8 - reader->bit);
        tcb_copy_bits_to(out, at, reader->chunk.data, reader->bit, step);
        reader->bit += step;
    }
    return TCB_OK;
}
