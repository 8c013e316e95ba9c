#include "codec/bytes/encode.h"

enum {
    /* Eight values fill a whole number of bytes, so packing can start at any multiple. */
    PACKING_STEP = 8,
    WIDEST_PACKING = 64,
    /* A batch of packed bytes, with the steps that it cuts at either end. */
    BYTE_WINDOW_SIZE = TCB_ENCODE_BATCH + 2 * WIDEST_PACKING + TCB_ENCODE_SLACK,
    BYTE_GROUP = 128
};

/* Bytes that either exist or are packed on demand. */
typedef struct byte_source {
    uint64_t size;
    uint64_t items; /* that they spell */
    const uint8_t *bytes;
    const tcb_packing *packing;
} byte_source;

static uint8_t *pack_items(uint8_t *out, const tcb_packing *packing, size_t first, size_t end)
{
    union {
        int32_t narrow[TCB_ENCODE_BATCH];
        int64_t wide[TCB_ENCODE_BATCH];
    } batch;
    for (; first < end; first += TCB_ENCODE_BATCH) {
        size_t count = TCB_MIN(end - first, TCB_ENCODE_BATCH);
        tcb_items_read(packing->items, first, count, &batch);
        out = packing->items->width == sizeof(int32_t)
                  ? tcb_pack32(out, batch.narrow, count, (int32_t)packing->base, packing->width)
                  : tcb_pack64(out, batch.wide, count, packing->base, packing->width);
    }
    return out;
}

/* At most a batch of the bytes, made in `window` if need be. */
static const uint8_t *source_bytes(const byte_source *source, uint64_t first, size_t count,
                                   uint8_t window[BYTE_WINDOW_SIZE])
{
    if (!source->packing)
        return source->bytes + first;
    unsigned width = source->packing->width;
    uint64_t end = tcb_divide_up(first + count, width) * PACKING_STEP;
    pack_items(window, source->packing, (size_t)(first / width * PACKING_STEP),
               (size_t)TCB_MIN(end, source->items));
    return window + first % width;
}

static void read_byte_ints(const tcb_ints *ints, uint64_t first, size_t count, int32_t *out)
{
    uint8_t window[BYTE_WINDOW_SIZE];
    const uint8_t *bytes = source_bytes(ints->source, first, count, window);
    for (size_t i = 0; i < count; i++)
        out[i] = bytes[i];
}

static tcb_ints ints_of_bytes(const byte_source *source)
{
    return (tcb_ints){source->size, read_byte_ints, source, NULL};
}

/* Whether RLE and DELTA_RLE both need more than `limit` bytes. A run takes two bytes or more, and
 * counting most runs is many times quicker than sizing them all. */
static bool has_too_many_runs(const byte_source *source, uint64_t limit)
{
    uint8_t window[BYTE_WINDOW_SIZE];
    uint64_t runs = 0, runs_of_steps = 0;
    for (uint64_t first = 0; source->size - first >= TCB_ENCODE_BATCH; first += TCB_ENCODE_BATCH) {
        const uint8_t *bytes = source_bytes(source, first, TCB_ENCODE_BATCH, window);
        for (size_t at = 2; at + BYTE_GROUP <= TCB_ENCODE_BATCH; at += BYTE_GROUP) {
            const uint8_t *group = bytes + at;
            uint8_t changes = 0, turns = 0;
            for (int i = 0; i < BYTE_GROUP; i++) {
                uint8_t step = (uint8_t)(group[i] - group[i - 1]);
                changes = (uint8_t)(changes + (step != 0));
                turns = (uint8_t)(turns + (step != (uint8_t)(group[i - 1] - group[i - 2])));
            }
            runs += changes;
            runs_of_steps += turns;
        }
        if (TCB_MIN(runs, runs_of_steps) > limit / 2)
            return true;
    }
    return false;
}

static void offer_byte_stream(tcb_menu *menu, tcb_choice outer, const byte_source *source)
{
    outer.size++;
    tcb_menu_offer(menu, tcb_choice_with(outer, (tcb_choice){.size = source->size}));
    if (has_too_many_runs(source, tcb_menu_limit(menu)))
        return;
    tcb_ints ints = ints_of_bytes(source);
    tcb_int_shape shape = tcb_measure_ints(&ints, true);
    /* Every item now lies behind a walk, and not only every byte. */
    outer.cost += source->items * TCB_COST_COUNTER / 2;
    /* VARINT and DELTA take a byte or more for each byte. */
    for (unsigned encoding = menu->complete ? TCB_VARINT : TCB_RLE; encoding <= TCB_DELTA_RLE;
         encoding++)
        tcb_offer_ints(menu, outer, &shape, encoding);
}

static uint8_t *put_byte_stream(uint8_t *out, const byte_source *source, const tcb_choice *choice)
{
    *out++ = choice->inner;
    if (choice->inner != TCB_RAW) {
        tcb_ints ints = ints_of_bytes(source);
        return tcb_put_ints(out, &ints, choice->inner, choice->counter_size);
    }
    if (source->packing)
        return pack_items(out, source->packing, 0, (size_t)source->items);
    if (source->size)
        memcpy(out, source->bytes, (size_t)source->size);
    return out + source->size;
}

static byte_source bytes_of_bitmap(const tcb_bit_list *bitmap)
{
    return (byte_source){bitmap->bytes.size, bitmap->count, bitmap->bytes.data, NULL};
}

void tcb_offer_bitmap(tcb_menu *menu, const tcb_bit_list *bitmap)
{
    byte_source source = bytes_of_bitmap(bitmap);
    offer_byte_stream(menu, (tcb_choice){0}, &source);
}

uint8_t *tcb_put_bitmap(uint8_t *out, const tcb_bit_list *bitmap, const tcb_choice *choice)
{
    byte_source source = bytes_of_bitmap(bitmap);
    return put_byte_stream(out, &source, choice);
}

tcb_packing tcb_packing_between(const tcb_items *items, int64_t min, int64_t max)
{
    return (tcb_packing){items, min, tcb_bit_width(((uint64_t)max - (uint64_t)min) | 1)};
}

tcb_packing tcb_packing_of_bigints(const tcb_items *items)
{
    int64_t values[TCB_ENCODE_BATCH];
    int64_t min = INT64_MAX, max = INT64_MIN;
    for (size_t first = 0; first < items->count; first += TCB_ENCODE_BATCH) {
        size_t count = TCB_MIN(items->count - first, TCB_ENCODE_BATCH);
        tcb_items_read(items, first, count, values);
        for (size_t i = 0; i < count; i++) {
            min = TCB_MIN(min, values[i]);
            max = TCB_MAX(max, values[i]);
        }
    }
    return tcb_packing_between(items, min, max);
}

static byte_source bytes_of_packing(const tcb_packing *packing)
{
    size_t count = packing->items->count;
    return (byte_source){tcb_packed_size(count, packing->width), count, NULL, packing};
}

void tcb_offer_bitpack(tcb_menu *menu, const tcb_packing *packing)
{
    byte_source source = bytes_of_packing(packing);
    tcb_choice outer = {.encoding = TCB_BITPACK,
                        .size = 1 + tcb_counter_size(packing->base),
                        .cost = source.items * TCB_COST_PACKED};
    offer_byte_stream(menu, outer, &source);
}

uint8_t *tcb_put_bitpack(uint8_t *out, const tcb_packing *packing, const tcb_choice *choice)
{
    byte_source source = bytes_of_packing(packing);
    *out++ = (uint8_t)packing->width;
    out += tcb_counter_put(out, packing->base);
    return put_byte_stream(out, &source, choice);
}
