/* Streams of (length, value) pairs. Their counters are decoded a batch at a time, and the lengths
 * seen so far say how large a batch is likely to be used. */
#include "kernels/scalar.h"

#if defined(TCB_AVX2)
#include "kernels/x86/runs.h"
#elif defined(TCB_NEON)
#include "kernels/arm/runs.h"
#endif

#ifdef TCB_SIMD

enum {
    RUNS_MOST = 256, /* in a batch */
    RUNS_FEW = 8,    /* below this many, a batch does not pay */
    SHORT_RUN = 6,   /* up to this mean length, a pass over the items beats a fill for each run */
    RUN_SPAN = 32,
};

typedef struct run_batch {
    int32_t pairs[2 * RUNS_MOST];
    tcb_progress counters;
    size_t runs;
} run_batch;

TCB_STEP void read_batch(run_batch *batch, const uint8_t *in, size_t size, uint64_t runs)
{
    /* A multiple of 32 counters suits the decoder best. */
    size_t count =
        runs >= RUNS_MOST ? TCB_COUNT_OF(batch->pairs) : ((size_t)runs * 2 + 31) / 32 * 32;
    batch->counters = tcb_simd_decode_varints(in, size, batch->pairs, count);
    batch->runs = batch->counters.items / 2;
}

/* The bytes that the first `runs` of a batch take. */
TCB_STEP size_t batch_bytes(const run_batch *batch, const uint8_t *in, size_t size, size_t runs)
{
    if (runs * 2 == batch->counters.items)
        return batch->counters.bytes;
    return tcb_simd_skip_varints(in, size, runs * 2).bytes;
}

/* How many more runs would cover `room` items, if `runs` of them covered `items`. */
TCB_STEP uint64_t runs_expected(uint64_t room, size_t runs, uint64_t items)
{
    return tcb_size_mul(room, runs) / items;
}

TCB_STEP bool run_fits(int32_t length, uint64_t room)
{
    return length > 0 && (uint64_t)length <= room;
}

TCB_STEP void fill_exactly(int32_t *out, size_t count, int32_t value)
{
    if (count < 8) {
        for (size_t i = 0; i < count; i++)
            out[i] = value;
        return;
    }
    /* The first and last stores overlap the others, which can then be aligned. */
    tcb_fill_eights(out, 8, value);
    size_t at = 8 - (uintptr_t)out / sizeof *out % 8;
    for (; at + 32 <= count; at += 32)
        tcb_fill_eights(out + at, 32, value);
    for (; at + 8 <= count; at += 8)
        tcb_fill_eights(out + at, 8, value);
    tcb_fill_eights(out + count - 8, 8, value);
}

TCB_SIMD void tcb_simd_fill32(int32_t *out, size_t count, int32_t value)
{
    fill_exactly(out, count, value);
}

/* Adds to `done` as many of the first `runs` pairs as fit in `items`, and returns how many. */
TCB_STEP size_t total_batch(const int32_t *pairs, size_t runs, uint64_t items,
                            tcb_run_progress *done)
{
    size_t run = 0;
    for (; run + 16 <= runs; run += 16) {
        uint64_t length;
        int32_t sum;
        if (!tcb_total_sixteen_runs(pairs + 2 * run, &length, &sum) || length > items - done->items)
            break;
        done->items += length;
        done->sum = tcb_wrap_steps(done->sum, sum, 1);
    }
    for (; run < runs && run_fits(pairs[2 * run], items - done->items); run++) {
        done->items += (uint32_t)pairs[2 * run];
        done->sum = tcb_wrap_steps(done->sum, pairs[2 * run + 1], (uint32_t)pairs[2 * run]);
    }
    done->runs += run;
    return run;
}

/* Marks each change of value and adds the changes up, so no branch depends on a run's length. */
TCB_STEP void expand_short_pairs(const int32_t *pairs, size_t runs, int32_t *out, size_t items)
{
    memset(out, 0, items * sizeof *out);
    uint32_t previous = 0;
    int32_t *next = out;
    TCB_UNROLL_BY(4)
    for (size_t run = 0; run < runs; run++) {
        uint32_t value = (uint32_t)pairs[2 * run + 1];
        *next = (int32_t)(value - previous);
        next += (uint32_t)pairs[2 * run];
        previous = value;
    }
    tcb_simd_prefix_sum(out, items, 0);
}

/* While there is room, a run of up to RUN_SPAN items is written as that many. */
TCB_STEP void expand_long_runs(const int32_t *pairs, size_t runs, int32_t *out, size_t room)
{
    for (size_t run = 0, at = 0; run < runs; run++) {
        size_t length = (size_t)pairs[2 * run];
        if (length <= RUN_SPAN && at + RUN_SPAN <= room)
            tcb_fill_eights(out + at, RUN_SPAN, pairs[2 * run + 1]);
        else
            fill_exactly(out + at, length, pairs[2 * run + 1]);
        at += length;
    }
}

/* Goes on from `done`, which took `runs` runs, for as long as batches are used up. */
TCB_SIMD TCB_NOINLINE static tcb_progress decode_run_batches(const uint8_t *in, size_t size,
                                                             int32_t *out, size_t count,
                                                             tcb_progress done, size_t runs)
{
    while (done.items < count) {
        run_batch batch;
        read_batch(&batch, in + done.bytes, size - done.bytes,
                   runs_expected(count - done.items, runs, done.items) + 1);
        size_t room = count - done.items;
        tcb_run_progress total = {0, 0, 0, 0};
        size_t used = total_batch(batch.pairs, batch.runs, room, &total);
        if (total.items <= used * SHORT_RUN)
            expand_short_pairs(batch.pairs, used, out + done.items, (size_t)total.items);
        else
            expand_long_runs(batch.pairs, used, out + done.items, room);
        done.items += (size_t)total.items;
        done.bytes += batch_bytes(&batch, in + done.bytes, size - done.bytes, used);
        runs += used;
        if (used == 0 || used < batch.runs)
            break;
    }
    return done;
}

TCB_SIMD tcb_progress tcb_simd_decode_runs(const uint8_t *in, size_t size, int32_t *out,
                                           size_t count)
{
    tcb_progress done = {0, 0};
    for (size_t runs = 0;; runs++) {
        size_t length, room = count - done.items;
        if (runs >= 4 && (uint64_t)room * runs >= (uint64_t)done.items * RUNS_FEW)
            return decode_run_batches(in, size, out, count, done, runs);
        int32_t value;
        size_t bytes = tcb_run_get(in + done.bytes, size - done.bytes, room, &length, &value);
        if (bytes == 0)
            return done;
        fill_exactly(out + done.items, room >= 8 ? TCB_MAX(length, 8) : length, value);
        done = tcb_progress_add(done, (tcb_progress){bytes, length});
    }
}

TCB_SIMD TCB_NOINLINE static tcb_run_progress skip_run_batches(const uint8_t *in, size_t size,
                                                               size_t runs, uint64_t items)
{
    tcb_run_progress done = {0, 0, 0, 0};
    while (done.runs < runs && done.items < items) {
        size_t wanted = runs - done.runs;
        uint64_t likely =
            done.runs ? runs_expected(items - done.items, done.runs, done.items) : items / 16;
        run_batch batch;
        read_batch(&batch, in + done.bytes, size - done.bytes, TCB_MIN(wanted, TCB_MAX(likely, 1)));
        size_t used = total_batch(batch.pairs, TCB_MIN(wanted, batch.runs), items, &done);
        done.bytes += batch_bytes(&batch, in + done.bytes, size - done.bytes, used);
        if (used == 0 || used < batch.runs)
            break;
    }
    return done;
}

tcb_run_progress tcb_simd_skip_runs(const uint8_t *in, size_t size, size_t runs, uint64_t items)
{
    /* The first run hints at whether enough of them will fit for a batch to pay. */
    size_t length;
    int32_t value;
    if (runs < RUNS_FEW || !tcb_run_get(in, size, items / RUNS_FEW, &length, &value))
        return tcb_portable_skip_runs(in, size, runs, items);
    return skip_run_batches(in, size, runs, items);
}

#endif
