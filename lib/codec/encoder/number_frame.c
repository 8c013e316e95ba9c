/* Frames of numbers and of uuids. A float is handled as the integer with the same bits. */
#include "codec/encoder/frame.h"
#include "codec/packed/encode.h"
#include "kernels/kernels.h"

/* Compilers vectorise a loop of this fixed length. */
enum { COMPARE_GROUP = 32 };

tcb_status tcb_number_frame_add(tcb_list *list, const void *values, const uint8_t *presence,
                                size_t first, size_t count, tcb_error *error)
{
    size_t width = list->width;
    list->open.size = list->end.open * width;
    TCB_TRY(tcb_buffer_reserve(&list->open, count * width, error));
    void *added = list->open.data + list->open.size;
    if (list->ctype == TCB_AS_BOOL)
        for (size_t i = 0; i < count; i++)
            ((int32_t *)added)[i] = ((const uint8_t *)values)[first + i] != 0;
    else
        memcpy(added, (const uint8_t *)values + first * width, count * width);
    if (presence) {
        static const tcb_value empty = {.uuid = {{0}}};
        uint8_t bits[TCB_FRAME_VALUES / 8 + TCB_ENCODE_SLACK];
        tcb_copy_bits_to(bits, 0, presence, first, count);
        tcb_kernels()->clear_absent(added, width, bits, count, &empty);
    }
    return TCB_OK;
}

static tcb_list_summary summarize_narrow(const int32_t *values, size_t count)
{
    tcb_summary32 range = {INT32_MAX, INT32_MIN, 0};
    tcb_kernels()->summarize32(values, NULL, count, &range);
    uint32_t runs = 1;
    const int32_t *next = values + 1, *end = values + count;
    for (; end - next >= COMPARE_GROUP; next += COMPARE_GROUP)
        for (int i = 0; i < COMPARE_GROUP; i++)
            runs += next[i] != next[i - 1];
    for (; next < end; next++)
        runs += next[0] != next[-1];
    return (tcb_list_summary){range.min, range.max, end[-1], runs, 0};
}

static tcb_list_summary summarize_wide(const int64_t *values, size_t count)
{
    tcb_list_summary found = {values[0], values[0], values[count - 1], 1, 0};
    for (size_t i = 1; i < count; i++) {
        found.min = TCB_MIN(found.min, values[i]);
        found.max = TCB_MAX(found.max, values[i]);
        found.runs += values[i] != values[i - 1];
    }
    return found;
}

TCB_INLINE int64_t frame_number(const void *values, size_t width, size_t index)
{
    return width == sizeof(int32_t) ? ((const int32_t *)values)[index]
                                    : ((const int64_t *)values)[index];
}

TCB_INLINE void put_frame_runs(uint8_t *body, const uint8_t *values, size_t width, size_t count,
                               size_t runs)
{
    uint16_t *ends = (void *)(body + runs * width);
    for (size_t run = 0, at = 0; run < runs; run++) {
        memcpy(body + run * width, values + at * width, width);
        at = run + 1 == runs ? count : tcb_run_end(values, width, at, count);
        ends[run] = (uint16_t)at;
    }
}

static tcb_status store_plain_frame(tcb_list *list, tcb_error *error)
{
    uint8_t *body;
    size_t size = list->end.open * list->width;
    TCB_TRY(tcb_frame_store(list, (tcb_frame_header){.form = TCB_FRAME_PLAIN}, size, &body, error));
    memcpy(body, list->open.data, size);
    return TCB_OK;
}

static tcb_status store_compact_frame(tcb_list *list, const tcb_list_summary *found,
                                      tcb_error *error)
{
    const void *values = list->open.data;
    size_t count = list->end.open, width = list->width, runs = (size_t)found->runs;
    bool narrow = width == sizeof(int32_t);
    uint8_t *body;
    if (runs == 1 || runs <= count / TCB_SHORTEST_FRAME_RUNS) {
        tcb_frame_header header = {.form = TCB_FRAME_RUNS, .runs = (uint16_t)runs};
        TCB_TRY(tcb_frame_store(list, header, runs * (width + sizeof(uint16_t)), &body, error));
        if (narrow)
            put_frame_runs(body, values, sizeof(int32_t), count, runs);
        else
            put_frame_runs(body, values, sizeof(int64_t), count, runs);
        return TCB_OK;
    }
    unsigned bits = tcb_bit_width((uint64_t)found->max - (uint64_t)found->min);
    if (bits > width * 6)
        return store_plain_frame(list, error);
    tcb_frame_header header = {.form = TCB_FRAME_PACKED, .base = found->min, .bits = (uint8_t)bits};
    TCB_TRY(tcb_frame_store(list, header, tcb_packed_size(count, bits), &body, error));
    tcb_bit_sink sink = {.out = body};
    tcb_pack(&sink, values, width, count, found->min, bits);
    return TCB_OK;
}

tcb_status tcb_number_frame_store(tcb_list *list, tcb_error *error)
{
    if (list->ctype == TCB_AS_UUID)
        return store_plain_frame(list, error);
    const void *values = list->open.data;
    tcb_list_summary found = list->width == sizeof(int32_t)
                                 ? summarize_narrow(values, list->end.open)
                                 : summarize_wide(values, list->end.open);
    TCB_TRY(store_compact_frame(list, &found, error));

    tcb_list_summary *all = &list->end.summary;
    bool continues_run = all->runs && all->last == frame_number(values, list->width, 0);
    *all = (tcb_list_summary){TCB_MIN(all->min, found.min), TCB_MAX(all->max, found.max),
                              found.last, all->runs + found.runs - continues_run, 0};
    return TCB_OK;
}

/* Returns where the runs end. */
static const uint16_t *expand_frame_runs(const uint8_t *body, size_t runs, size_t width, void *out)
{
    const uint16_t *ends = (const void *)(body + runs * width);
    for (size_t run = 0, at = 0; run < runs; at = ends[run++]) {
        int64_t value = frame_number(body, width, run);
        if (width == sizeof(int32_t))
            tcb_kernels()->fill32((int32_t *)out + at, ends[run] - at, (int32_t)value);
        else
            for (size_t i = at; i < ends[run]; i++)
                ((int64_t *)out)[i] = value;
    }
    return ends;
}

tcb_frame tcb_number_frame_expand(const tcb_frame_header *header, size_t width, void *room)
{
    const uint8_t *body = (const void *)(header + 1);
    size_t size = (size_t)header->size, count = header->count;
    if (header->form == TCB_FRAME_PLAIN)
        return (tcb_frame){.values = body, .count = count};
    tcb_frame frame = {.values = room, .count = count};
    if (header->form == TCB_FRAME_RUNS)
        frame.run_ends = expand_frame_runs(body, header->runs, width, room);
    else if (width == sizeof(int32_t))
        tcb_kernels()->unpack32(body, size, 0, header->bits, (int32_t)header->base, room, count);
    else
        tcb_kernels()->unpack64(body, size, 0, header->bits, header->base, room, count);
    return frame;
}
