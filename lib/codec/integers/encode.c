/* Writing the integer encodings. */
#include "codec/integers/encode.h"

static void read_item_ints(const tcb_ints *ints, uint64_t first, size_t count, int32_t *out)
{
    const uint32_t *map = ints->map;
    tcb_items_read(ints->source, (size_t)first, count, out);
    for (size_t i = 0; map && i < count; i++)
        out[i] = (int32_t)map[out[i]];
}

tcb_ints tcb_ints_of(const tcb_items *items, const uint32_t *map)
{
    return (tcb_ints){items->count, read_item_ints, items, map};
}

static void read_differences(const tcb_ints *ints, uint64_t first, size_t count, int32_t *out)
{
    const tcb_ints *values = ints->source;
    int32_t before;
    values->read(values, first, 1, &before);
    values->read(values, first + 1, count, out);
    for (size_t i = 0; i < count; i++) {
        int32_t value = out[i];
        out[i] = (int32_t)((uint32_t)value - (uint32_t)before);
        before = value;
    }
}

uint8_t *tcb_put_counters(uint8_t *out, const tcb_ints *ints, uint64_t first, uint64_t count,
                          unsigned counter_size)
{
    int32_t values[TCB_ENCODE_BATCH];
    for (uint64_t done = 0; done < count; done += TCB_ENCODE_BATCH) {
        size_t step = (size_t)TCB_MIN(count - done, TCB_ENCODE_BATCH);
        ints->read(ints, first + done, step, values);
        if (counter_size)
            for (size_t i = 0; i < step; i++)
                out = tcb_put_counter_of_size(out, values[i], counter_size);
        else
            for (size_t i = 0; i < step; i++)
                out = tcb_put_shortest_counter(out, values[i]);
    }
    return out;
}

static uint8_t *put_run(uint8_t *out, uint64_t length, int32_t value)
{
    return tcb_put_shortest_counter(tcb_put_shortest_counter(out, (int32_t)length), value);
}

/* Where runs start is listed first, without a branch, because that too is hard to predict. */
static uint8_t *put_runs(uint8_t *out, const tcb_ints *ints)
{
    if (!ints->count)
        return out;
    int32_t values[1 + TCB_ENCODE_BATCH]; /* the one before the batch, then the batch */
    uint16_t starts[TCB_ENCODE_BATCH];
    uint64_t run_start = 0;
    ints->read(ints, 0, 1, values);
    for (uint64_t first = 0; first < ints->count; first += TCB_ENCODE_BATCH) {
        size_t count = (size_t)TCB_MIN(ints->count - first, TCB_ENCODE_BATCH);
        ints->read(ints, first, count, values + 1);
        size_t found = 0;
        for (size_t i = 0; i < count; i++) {
            starts[found] = (uint16_t)i;
            found += values[i + 1] != values[i];
        }
        for (size_t i = 0; i < found; i++) {
            out = put_run(out, first + starts[i] - run_start, values[starts[i]]);
            run_start = first + starts[i];
        }
        values[0] = values[count];
    }
    return put_run(out, ints->count - run_start, values[0]);
}

uint8_t *tcb_put_ints(uint8_t *out, const tcb_ints *ints, tcb_encoding encoding,
                      unsigned counter_size)
{
    tcb_ints differences;
    if ((encoding == TCB_DELTA || encoding == TCB_DELTA_RLE) && ints->count) {
        out = tcb_put_counters(out, ints, 0, 1, 0);
        differences = (tcb_ints){ints->count - 1, read_differences, ints, NULL};
        ints = &differences;
    }
    if (encoding == TCB_RLE || encoding == TCB_DELTA_RLE)
        return put_runs(out, ints);
    return tcb_put_counters(out, ints, 0, ints->count, counter_size);
}
