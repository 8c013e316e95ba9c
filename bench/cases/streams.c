/* The kernels against tight scalar loops, on the table's own columns in the encoding that it
 * stores them in. Both sides fill a batch at a time and check their bounds. */
#include <stdlib.h>

#include "base/counter.h"
#include "cases.h"
#include "data/random.h"
#include "kernels/kernels.h"
#include "visit.h"

enum { BATCH = 2048, MAX_STREAMS = 8, LONG_VARINT_COUNT = 300000, LOAD_MARGIN = 8 };
enum { RECODED_ENTRIES = 4096 };

typedef struct stream {
    uint8_t *bytes;
    size_t size;
    size_t count;
    unsigned width;
    int32_t base;
    tcb_string *entries;
    uint32_t entry_count;
} stream;

typedef struct position {
    size_t byte;
    size_t item;
    int32_t last;
} position;

typedef void decoder(const stream *in, position *at, size_t count);

typedef struct family {
    const char *name;
    const char *encoding; /* of the columns that it takes */
    void (*encode)(int32_t *values, stream *out);
    decoder *ours;
    decoder *scalar;
    double target;
} family;

typedef struct job {
    const stream *streams;
    size_t count;
    decoder *decode;
} job;

static _Alignas(64) int32_t numbers[BATCH];
static _Alignas(64) tcb_string strings[BATCH];

static void encode_varints(int32_t *values, stream *out)
{
    for (size_t i = 0; i < out->count; i++)
        out->size += tcb_counter_put(out->bytes + out->size, values[i]);
}

static void encode_deltas(int32_t *values, stream *out)
{
    for (size_t i = out->count - 1; i > 0; i--)
        values[i] = (int32_t)((uint32_t)values[i] - (uint32_t)values[i - 1]);
    encode_varints(values, out);
}

static void encode_packed(int32_t *values, stream *out)
{
    tcb_summary32 bounds = {INT32_MAX, INT32_MIN, 0};
    tcb_kernels()->summarize32(values, NULL, out->count, &bounds);
    out->base = bounds.min;
    for (out->width = 1; (uint64_t)((int64_t)bounds.max - bounds.min) >> out->width;)
        out->width++;
    for (size_t i = 0, bit = 0; i < out->count; i++, bit += out->width) {
        uint64_t word = tcb_load_u64(out->bytes + bit / 8);
        word |= (uint64_t)((int64_t)values[i] - out->base) << bit % 8;
        memcpy(out->bytes + bit / 8, &word, sizeof word);
    }
    out->size = (out->count * out->width + 7) / 8;
}

static void encode_indexes(int32_t *values, stream *out)
{
    for (size_t i = 0; i < out->count; i++)
        if (out->entry_count <= (uint32_t)values[i])
            out->entry_count = (uint32_t)values[i] + 1;
    encode_varints(values, out);
}

static void encode_strings(int32_t *values, stream *out)
{
    encode_indexes(values, out);
    out->entries = allocate(out->entry_count, sizeof *out->entries);
    for (size_t i = 0; i < out->entry_count; i++)
        out->entries[i] = (tcb_string){"", i};
}

static void our_varints(const stream *in, position *at, size_t count)
{
    tcb_progress done =
        tcb_kernels()->decode_varints(in->bytes + at->byte, in->size - at->byte, numbers, count);
    if (done.items != count)
        die("a stream is malformed");
    at->byte += done.bytes;
}

static void our_deltas(const stream *in, position *at, size_t count)
{
    our_varints(in, at, count);
    at->last = tcb_kernels()->prefix_sum(numbers, count, at->last);
}

static void our_packed(const stream *in, position *at, size_t count)
{
    size_t byte = at->item * in->width / 8;
    tcb_kernels()->unpack32(in->bytes + byte, in->size - byte, 0, in->width, in->base, numbers,
                            count);
}

static void our_indexes(const stream *in, position *at, size_t count)
{
    our_varints(in, at, count);
    if (!tcb_kernels()->all_below(numbers, count, in->entry_count))
        die("an index is out of range");
}

static void our_strings(const stream *in, position *at, size_t count)
{
    our_indexes(in, at, count);
    tcb_kernels()->gather(in->entries, sizeof *in->entries, numbers, strings, count);
}

static inline int32_t scalar_varint(const uint8_t **next, const uint8_t *end)
{
    uint32_t zigzag = 0;
    for (unsigned shift = 0; shift < 32 && *next < end; shift += 7) {
        uint32_t byte = *(*next)++;
        zigzag |= (byte & 0x7F) << shift;
        if (byte < 0x80)
            return (int32_t)(zigzag >> 1 ^ (0 - (zigzag & 1)));
    }
    die("a stream is malformed");
}

static void scalar_varints(const stream *in, position *at, size_t count)
{
    const uint8_t *next = in->bytes + at->byte;
    const uint8_t *end = in->bytes + in->size;
    for (size_t i = 0; i < count; i++)
        numbers[i] = scalar_varint(&next, end);
    at->byte = (size_t)(next - in->bytes);
}

static void scalar_deltas(const stream *in, position *at, size_t count)
{
    const uint8_t *next = in->bytes + at->byte;
    const uint8_t *end = in->bytes + in->size;
    uint32_t last = (uint32_t)at->last;
    for (size_t i = 0; i < count; i++)
        numbers[i] = (int32_t)(last += (uint32_t)scalar_varint(&next, end));
    at->byte = (size_t)(next - in->bytes);
    at->last = (int32_t)last;
}

/* One load a value, which the stream's margin allows. */
static void scalar_packed(const stream *in, position *at, size_t count)
{
    const stream packed = *in;
    uint64_t mask = tcb_low_bits(packed.width);
    for (size_t i = 0, bit = at->item * packed.width; i < count; i++, bit += packed.width)
        numbers[i] = (int32_t)((tcb_load_u64(packed.bytes + bit / 8) >> bit % 8 & mask) +
                               (uint32_t)packed.base);
}

TCB_INLINE void scalar_dictionary(const stream *in, position *at, size_t count, bool look_up)
{
    const stream coded = *in;
    const uint8_t *next = coded.bytes + at->byte;
    for (size_t i = 0; i < count; i++) {
        int32_t index = scalar_varint(&next, coded.bytes + coded.size);
        if ((uint32_t)index >= coded.entry_count)
            die("an index is out of range");
        if (look_up)
            strings[i] = coded.entries[index];
        else
            numbers[i] = index;
    }
    at->byte = (size_t)(next - coded.bytes);
}

static void scalar_indexes(const stream *in, position *at, size_t count)
{
    scalar_dictionary(in, at, count, false);
}

static void scalar_strings(const stream *in, position *at, size_t count)
{
    scalar_dictionary(in, at, count, true);
}

static uint64_t decode_all(const job *work, bool digest)
{
    uint64_t total = 0;
    for (const stream *in = work->streams; in < work->streams + work->count; in++) {
        for (position at = {0}; at.item < in->count; at.item += BATCH) {
            size_t count = least(in->count - at.item, BATCH);
            work->decode(in, &at, count);
            if (digest)
                total = total * 31 + (in->entries ? digest_values(TCB_AS_STRING, strings, count)
                                                  : digest_values(TCB_AS_I32, numbers, count));
        }
    }
    return total;
}

/* The digest would take as long as the decoding, so it has a pass of its own, off the clock. */
static uint64_t run_decoder(const void *context, trial *attempt)
{
    uint64_t answer = decode_all(context, true);
    double start = now();
    decode_all(context, false);
    attempt->figure = now() - start;
    return answer;
}

/* Takes `values`. */
static stream make_stream(const family *kind, int32_t *values, size_t count)
{
    stream out = {allocate(count * TCB_COUNTER32_MAX_SIZE + LOAD_MARGIN, 1), .count = count};
    kind->encode(values, &out);
    free(values);
    return out;
}

/* Takes the streams. */
static void race(const char *id, const char *name, const family *kind, stream *streams,
                 size_t count)
{
    job ours = {streams, count, kind->ours};
    job scalar = {streams, count, kind->scalar};
    contest match = {.id = id, .name = name, .items = count * streams->count};
    enter(&match, (side){"tcbmap", run_decoder, &ours, NULL, 0});
    enter(&match, (side){"scalar loop", run_decoder, &scalar, NULL, kind->target});
    compete(&match);
    for (size_t i = 0; i < count; i++) {
        free(streams[i].bytes);
        free(streams[i].entries);
    }
}

static bool is_stored_as(const tcb_column *column, const char *encoding)
{
    tcb_encodings stored;
    must(tcb_column_encodings(column, &stored, &failure));
    return strncmp(stored.block, encoding, strlen(encoding)) == 0 && !strstr(stored.block, "RLE");
}

/* What a column gives to a family's streams, or NULL. With `recoded`, any int column serves. */
static int32_t *values_for(const family *kind, const tcb_column *column, size_t rows, bool recoded)
{
    bool indexes = strcmp(kind->encoding, "DICT") == 0;
    bool ints = !tcb_column_type(column).array && own_ctype(column) == TCB_AS_I32;
    if (recoded ? !ints : !(ints || indexes) || !is_stored_as(column, kind->encoding))
        return NULL;
    int32_t *values = allocate(rows, sizeof *values);
    must(ints ? tcb_read_i32(column, 0, rows, values, NULL, &failure)
              : tcb_read_codes(column, 0, rows, values, NULL, &failure));
    for (size_t i = 0; indexes && ints && i < rows; i++)
        values[i] &= RECODED_ENTRIES - 1;
    return values;
}

/* False if the table has no such columns. */
static bool race_columns(const char *id, const family *kind, const char *path, bool recoded)
{
    tcb_table *table = open_table(path);
    size_t rows = tcb_row_count(table);
    stream streams[MAX_STREAMS];
    size_t count = 0;
    for (size_t i = 0; i < tcb_column_count(table) && count < MAX_STREAMS; i++) {
        int32_t *values = values_for(kind, tcb_column_at(table, i), rows, recoded);
        if (values)
            streams[count++] = make_stream(kind, values, rows);
    }
    tcb_close(table);
    const char *source = text("%s%s", stem_of(path), recoded ? ", ints recoded" : "");
    if (count)
        race(id, text("%s: %s, per value", source, kind->name), kind, streams, count);
    return count > 0;
}

void decode_streams(const char *id)
{
    static const family families[] = {
        {"varints", "VARINT", encode_varints, our_varints, scalar_varints, 5},
        {"deltas", "DELTA", encode_deltas, our_deltas, scalar_deltas, 5},
        {"bit-packed values", "BITPACK", encode_packed, our_packed, scalar_packed, 5},
        {"dictionary indexes", "DICT", encode_indexes, our_indexes, scalar_indexes, 5},
        {"indexes to strings", "DICT", encode_strings, our_strings, scalar_strings, 0}};
    const char *path = source_table();
    for (const family *kind = families; kind < families + COUNT_OF(families); kind++)
        if (!race_columns(id, kind, path, false) && !race_columns(id, kind, path, true))
            report_note("%s has no %s to decode", stem_of(path), kind->name);

    int32_t *values = allocate(LONG_VARINT_COUNT, sizeof *values);
    for (size_t i = 0; i < LONG_VARINT_COUNT; i++)
        values[i] = mixed_size_counter(random_at(i));
    stream long_varints = make_stream(families, values, LONG_VARINT_COUNT);
    race(id, "varints of 3 to 5 bytes, per value", families, &long_varints, 1);
}
