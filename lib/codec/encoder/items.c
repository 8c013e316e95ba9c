#include "codec/encoder/items.h"

#include "codec/packed/encode.h"
#include "kernels/kernels.h"

enum { CHUNK_ITEMS = 16 * TCB_ENCODE_BATCH };

typedef struct item_chunk {
    tcb_buffer bytes;
    bool packed;
    uint8_t bits; /* 0 if every item is `base` */
    int32_t base;
} item_chunk;

static item_chunk *chunk_at(const tcb_items *items, size_t index)
{
    return (item_chunk *)(void *)items->chunks.data + index;
}

static size_t chunks_held(const tcb_items *items)
{
    return items->chunks.size / sizeof(item_chunk);
}

/* Only the first chunk grows by steps, so that a small table stays small. */
static tcb_status append_to_chunk(tcb_items *items, const uint8_t *values, size_t count,
                                  tcb_error *error)
{
    size_t index = items->count / CHUNK_ITEMS;
    if (index == chunks_held(items)) {
        item_chunk fresh = {.bytes.heap = items->chunks.heap};
        TCB_TRY(tcb_buffer_append(&items->chunks, &fresh, sizeof fresh, error));
    }
    tcb_buffer *bytes = &chunk_at(items, index)->bytes;
    if (index && !bytes->data)
        TCB_TRY(tcb_buffer_reserve(bytes, CHUNK_ITEMS * items->width, error));
    TCB_TRY(tcb_buffer_append(bytes, values, count * items->width, error));
    items->count += count;
    return TCB_OK;
}

tcb_status tcb_items_append(tcb_items *items, const void *values, size_t count, tcb_error *error)
{
    for (size_t done = 0, step; done < count; done += step) {
        step = TCB_MIN(count - done, CHUNK_ITEMS - items->count % CHUNK_ITEMS);
        TCB_TRY(append_to_chunk(items, (const uint8_t *)values + done * items->width, step, error));
    }
    return TCB_OK;
}

void tcb_items_truncate(tcb_items *items, size_t count)
{
    size_t kept = (size_t)tcb_divide_up(count, CHUNK_ITEMS);
    for (size_t i = kept; i < chunks_held(items); i++)
        tcb_buffer_release(&chunk_at(items, i)->bytes);
    items->chunks.size = kept * sizeof(item_chunk);
    if (count % CHUNK_ITEMS)
        chunk_at(items, kept - 1)->bytes.size = count % CHUNK_ITEMS * items->width;
    items->count = count;
}

static void pack_chunk(item_chunk *chunk)
{
    const int32_t *values = (const void *)chunk->bytes.data;
    tcb_summary32 range = {INT32_MAX, INT32_MIN, 0};
    tcb_kernels()->summarize32(values, NULL, CHUNK_ITEMS, &range);
    unsigned bits = tcb_bit_width((uint32_t)range.max - (uint32_t)range.min);
    tcb_buffer packed = {.heap = chunk->bytes.heap};
    uint64_t size = tcb_packed_size(CHUNK_ITEMS, bits);
    if (bits == 32 || tcb_buffer_reserve(&packed, size + TCB_ENCODE_SLACK, NULL) < 0)
        return;
    if (bits)
        tcb_pack32(packed.data, values, CHUNK_ITEMS, range.min, bits);
    packed.size = (size_t)size;
    tcb_buffer_release(&chunk->bytes);
    *chunk = (item_chunk){packed, true, (uint8_t)bits, range.min};
}

void tcb_items_settle(tcb_items *items)
{
    while (items->width == sizeof(int32_t) && items->settled < items->count / CHUNK_ITEMS)
        pack_chunk(chunk_at(items, items->settled++));
}

static void read_chunk(const item_chunk *chunk, size_t width, size_t first, size_t count, void *out)
{
    size_t bit = first * chunk->bits;
    if (!chunk->packed)
        memcpy(out, chunk->bytes.data + first * width, count * width);
    else if (!chunk->bits)
        tcb_kernels()->fill32(out, count, chunk->base);
    else
        tcb_kernels()->unpack32(chunk->bytes.data + bit / 8, chunk->bytes.size - bit / 8, bit % 8,
                                chunk->bits, chunk->base, out, count);
}

void tcb_items_read(const tcb_items *items, size_t first, size_t count, void *out)
{
    for (size_t done = 0, step; done < count; done += step) {
        size_t at = first + done;
        step = TCB_MIN(count - done, CHUNK_ITEMS - at % CHUNK_ITEMS);
        read_chunk(chunk_at(items, at / CHUNK_ITEMS), items->width, at % CHUNK_ITEMS, step,
                   (uint8_t *)out + done * items->width);
    }
}

void tcb_items_release(tcb_items *items)
{
    tcb_items_truncate(items, 0);
    tcb_buffer_release(&items->chunks);
    items->settled = 0;
}
