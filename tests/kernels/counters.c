/* Streams of counters and of runs, well-formed and not. */
#include "base/counter.h"
#include "kernels/cases.h"

enum { MOST_COUNTERS = 2 * MOST_ITEMS };

/* A stream, with what its well-formed start holds. */
typedef struct counter_stream {
    uint8_t bytes[MOST_COUNTERS * 5 + 200];
    size_t size;
    size_t count;
    int32_t values[MOST_COUNTERS];
    size_t offsets[MOST_COUNTERS + 1];
} counter_stream;

static counter_stream stream;

static void start_stream(void)
{
    stream.size = stream.count = 0;
}

/* Appends a counter, padded to `width` bytes if it is shorter. */
static void put_counter(int32_t value, size_t width)
{
    uint8_t *at = stream.bytes + stream.size;
    size_t length = tcb_counter_put(at, value);
    for (; length < width; length++) {
        at[length - 1] |= 0x80;
        at[length] = 0;
    }
    stream.values[stream.count++] = value;
    stream.offsets[stream.count] = stream.size += length;
}

/* Ends the stream cleanly, cut short, or with a malformed counter and more bytes after it. */
static const uint8_t *finish_stream(void)
{
    size_t ending = any_below(4);
    size_t unfinished = ending == 0 ? 0 : ending == 1 ? 1 + any_below(4) : 4;
    for (size_t i = 0; i < unfinished; i++)
        stream.bytes[stream.size++] = (uint8_t)(any_bits() | 0x80);
    if (ending >= 2) {
        stream.bytes[stream.size++] = (uint8_t)(0x10U << any_below(4) | any_below(16));
        for (size_t more = any_below(150); more > 0; more--)
            stream.bytes[stream.size++] = ending == 2 ? 2 : (uint8_t)any_bits();
    }
    return guarded_copy(INPUT, stream.bytes, stream.size);
}

static int32_t any_value_of(size_t width)
{
    return (int32_t)tcb_zigzag_decode((uint32_t)(any_bits() & tcb_low_bits((unsigned)width * 7)));
}

/* One usual width, and others never, rarely or often. */
static const uint8_t *any_counters(void)
{
    static const size_t odds[] = {1, 2, 10, 200, 1000000};
    size_t usual = 1 + any_below(5), widest = any_below(2) ? 2 : 5;
    size_t one_in = odds[any_below(TCB_COUNT_OF(odds))];
    start_stream();
    for (size_t count = any_count(); count > 0; count--) {
        size_t width = any_below(one_in) ? usual : 1 + any_below(widest);
        put_counter(any_value_of(any_below(8) ? width : 1), width);
    }
    return finish_stream();
}

void check_counter_examples(const tcb_kernel_table *kernels)
{
    static const uint8_t counters[64] = {0x06, 0x01, 0x80, 0x01, 0x82, 0x00, 0xFE, 0xFF,
                                         0xFF, 0xFF, 0x0F, 0xFF, 0xFF, 0xFF, 0xFF, 0x0F};
    static const int32_t values[] = {3, -1, 64, 1, INT32_MAX, INT32_MIN, 0, 0};
    int32_t out[8];
    tcb_progress done = kernels->decode_varints(counters, sizeof counters, out, 8);
    expect(done.bytes == 18 && done.items == 8 && memcmp(out, values, sizeof values) == 0);

    static const uint8_t pairs[] = {0x06, 0x02, 0x04, 0x09, 0x08, 0x00};
    static const int32_t expanded[] = {1, 1, 1, -5, -5};
    done = kernels->decode_runs(pairs, sizeof pairs, out, 8);
    expect(done.bytes == 4 && done.items == 5 && memcmp(out, expanded, sizeof expanded) == 0);
    tcb_run_progress skipped = kernels->skip_runs(pairs, sizeof pairs, SIZE_MAX, UINT64_MAX);
    expect(skipped.bytes == 6 && skipped.runs == 3 && skipped.items == 9 && skipped.sum == -7);
}

void check_decode_varints(const tcb_kernel_table *kernels)
{
    for (int round = 0; round < 12000; round++) {
        const uint8_t *in = any_counters();
        size_t count = any_below(3) ? any_count() : stream.count + any_below(2) * any_below(99);
        int32_t *out = guarded(OUTPUT, count * sizeof *out);
        tcb_progress done = kernels->decode_varints(in, stream.size, out, count);
        expect(done.items == TCB_MIN(count, stream.count));
        expect(done.bytes == stream.offsets[done.items]);
        expect(memcmp(out, stream.values, done.items * sizeof *out) == 0);
    }
}

void check_skip_varints(const tcb_kernel_table *kernels)
{
    for (int round = 0; round < 4000; round++) {
        size_t size = any_count(), count = any_count();
        const uint8_t *ends = guarded_bitmap(SECOND_INPUT, size);
        uint8_t *in = guarded_noise(INPUT, size);
        tcb_progress model = {0, 0};
        for (size_t i = 0; i < size; i++) {
            in[i] = (uint8_t)(bit_of(ends, i) ? in[i] & 0x7F : in[i] | 0x80);
            if (bit_of(ends, i) && model.items < count)
                model = (tcb_progress){i + 1, model.items + 1};
        }
        tcb_progress done = kernels->skip_varints(in, size, count);
        expect(done.bytes == model.bytes && done.items == model.items);
    }
}

void check_prefix_sum(const tcb_kernel_table *kernels)
{
    for (size_t count = 0; count < 300; count++) {
        const uint8_t *steps = guarded_noise(INPUT, count * 4);
        int32_t *values = guarded_copy(OUTPUT, steps, count * 4);
        uint32_t sum = (uint32_t)any_bits();
        int32_t last = kernels->prefix_sum(values, count, (int32_t)sum);
        for (size_t i = 0; i < count; i++) {
            sum += tcb_load_u32(steps + i * 4);
            expect(values[i] == (int32_t)sum);
        }
        expect(last == (int32_t)sum);
    }
}

/* Short or long runs, with now and then a length that is huge, zero or negative. */
static const uint8_t *any_runs(void)
{
    static const size_t longest[] = {1, 3, 10, 40, 500};
    static const int32_t odd[] = {0, -1, INT32_MIN, INT32_MAX, INT32_MAX, 1000};
    size_t limit = longest[any_below(TCB_COUNT_OF(longest))], widest = any_below(3) ? 2 : 5;
    size_t one_in = any_below(3) ? 5000 : 50;
    start_stream();
    for (size_t runs = any_count(); runs > 0; runs--) {
        put_counter(any_below(one_in) ? (int32_t)(1 + any_below(limit))
                                      : odd[any_below(TCB_COUNT_OF(odd))],
                    1);
        if (runs > 1 || any_below(4))
            put_counter(any_value_of(1 + any_below(widest)), 1);
    }
    return finish_stream();
}

static tcb_run_progress model_runs(size_t runs, uint64_t items)
{
    tcb_run_progress model = {0, 0, 0, 0};
    while (model.runs < TCB_MIN(runs, stream.count / 2)) {
        const int32_t *pair = stream.values + 2 * model.runs;
        if (pair[0] < 1 || model.items + (uint64_t)pair[0] > items)
            break;
        model.items += (uint64_t)pair[0];
        model.sum = (int32_t)((uint32_t)model.sum + (uint32_t)pair[0] * (uint32_t)pair[1]);
        model.bytes = stream.offsets[2 * ++model.runs];
    }
    return model;
}

static void expect_runs_decoded(const tcb_kernel_table *kernels, const uint8_t *in, size_t count)
{
    int32_t *out = guarded(OUTPUT, count * sizeof *out);
    tcb_progress done = kernels->decode_runs(in, stream.size, out, count);
    tcb_run_progress model = model_runs(SIZE_MAX, count);
    expect(done.bytes == model.bytes && done.items == model.items);
    for (size_t run = 0; run < model.runs; run++)
        for (int32_t i = 0; i < stream.values[2 * run]; i++)
            expect(*out++ == stream.values[2 * run + 1]);
}

void check_runs(const tcb_kernel_table *kernels)
{
    for (int round = 0; round < 4000; round++) {
        const uint8_t *in = any_runs();
        expect_runs_decoded(kernels, in, any_count());
        expect_runs_decoded(kernels, in, any_count() * 7);

        size_t runs = any_below(2) ? any_count() : SIZE_MAX;
        uint64_t items = any_below(2) ? any_count() * 3 : UINT64_MAX >> any_below(36);
        tcb_run_progress done = kernels->skip_runs(in, stream.size, runs, items);
        tcb_run_progress model = model_runs(runs, items);
        expect(done.bytes == model.bytes && done.runs == model.runs);
        expect(done.items == model.items && done.sum == model.sum);
    }
}

void check_fill(const tcb_kernel_table *kernels)
{
    for (size_t count = 0; count < 150; count++)
        for (size_t spare = 0; spare < 8; spare++) {
            int32_t *out = guarded(OUTPUT, (count + spare) * sizeof *out);
            kernels->fill32(out, count, -7);
            for (size_t i = 0; i < count + spare; i++)
                expect((out[i] == -7) == (i < count));
        }
}
