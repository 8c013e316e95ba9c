/* Streams of values. Like the library, this takes the machine to be little-endian. */
#include <string.h>

#include "parser.h"

/* Counters are decoded a batch at a time, so that no encoding needs a column-sized buffer. */
enum { BATCH = 256 };

typedef struct counters {
    bool runs;
    bool differences;
    size_t unclaimed; /* values that no run has covered yet */
    size_t run_left;
    int32_t run_value;
    uint32_t total;
} counters;

size_t parse_width(tcb_element element)
{
    static const uint8_t widths[] = {4, 1, 4, 8, 4, 8, sizeof(tcb_string), sizeof(tcb_uuid)};
    return widths[element];
}

bool parse_allows(tcb_element element, unsigned encoding)
{
    /* Bit n is encoding n. */
    static const uint16_t allowed[] = {0x2009, 0x2009, 0x201F, 0x2061, 0x461, 0x461, 0x19E1, 1};
    return encoding <= WIRE_BITPACK && allowed[element] >> encoding & 1;
}

/* Constant sizes let each copy be a single move. */
static inline void copy_value(uint8_t *to, const void *from, size_t width)
{
    switch (width) {
    case 1: memcpy(to, from, 1); break;
    case 4: memcpy(to, from, 4); break;
    case 8: memcpy(to, from, 8); break;
    default: memcpy(to, from, 16); break;
    }
}

static inline void store_integer(uint8_t *to, tcb_element element, int64_t value)
{
    int32_t narrow = (int32_t)value;
    switch (element) {
    case TCB_BOOL: *to = narrow != 0; break;
    case TCB_BIGINT: memcpy(to, &value, 8); break;
    case TCB_FLOAT: memcpy(to, &(float){(float)narrow}, 4); break;
    case TCB_DOUBLE: memcpy(to, &(double){narrow}, 8); break;
    default: memcpy(to, &narrow, 4); break;
    }
}

static counters start_counters(parser *in, unsigned encoding, size_t count)
{
    counters state = {.runs = encoding == WIRE_RLE || encoding == WIRE_DELTA_RLE,
                      .differences = encoding == WIRE_DELTA || encoding == WIRE_DELTA_RLE,
                      .unclaimed = count};
    if (encoding == WIRE_DELTA_RLE && count) {
        state.run_value = parse_counter(in);
        state.run_left = 1;
        state.unclaimed--;
    }
    return state;
}

static void next_runs(parser *in, counters *state, int32_t *out, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!state->run_left) {
            state->run_left = parse_count(in);
            state->run_value = parse_counter(in);
            if (!state->run_left || state->run_left > state->unclaimed) {
                parse_fail(in);
                state->run_left = state->unclaimed;
            }
            state->unclaimed -= state->run_left;
        }
        out[i] = state->run_value;
        state->run_left--;
    }
}

/* Decodes up to a batch of the `left` values, and returns how many. */
static size_t next_counters(parser *in, counters *state, int32_t out[BATCH], size_t left)
{
    size_t count = left < BATCH ? left : BATCH;
    parser local = *in; /* a copy can stay in registers */
    if (state->runs)
        next_runs(&local, state, out, count);
    else
        for (size_t i = 0; i < count; i++)
            out[i] = parse_counter(&local);
    *in = local;
    uint32_t total = state->total;
    for (size_t i = 0; state->differences && i < count; i++)
        out[i] = (int32_t)(total += (uint32_t)out[i]);
    state->total = total;
    return count;
}

static void integers(parser *in, tcb_element element, unsigned encoding, parsed_items out)
{
    counters state = start_counters(in, encoding, out.count);
    int32_t batch[BATCH];
    for (size_t done = 0; done < out.count && !in->failed;) {
        size_t count = next_counters(in, &state, batch, out.count - done);
        for (size_t i = 0; i < count; i++)
            store_integer(out.values + done++ * out.stride, element, batch[i]);
    }
}

const uint8_t *parse_byte_stream(parser *in, uint64_t size)
{
    unsigned encoding = parse_byte(in);
    if (encoding == WIRE_RAW)
        return parse_bytes(in, size);
    if (encoding > WIRE_DELTA_RLE)
        parse_fail(in);
    uint8_t *bytes = parse_allocate(in, size, 1);
    counters state = start_counters(in, encoding, (size_t)size);
    int32_t batch[BATCH];
    for (size_t done = 0; bytes && done < size && !in->failed;) {
        size_t count = next_counters(in, &state, batch, (size_t)size - done);
        for (size_t i = 0; i < count; i++)
            bytes[done++] = (uint8_t)((uint32_t)batch[i] <= UINT8_MAX ? batch[i] : parse_fail(in));
    }
    return in->failed ? NULL : bytes;
}

static void raw(parser *in, tcb_element element, parsed_items out)
{
    if (element == TCB_ENUM) {
        integers(in, element, WIRE_VARINT, out);
    } else if (element == TCB_STRING) {
        for (size_t i = 0; i < out.count && !in->failed; i++) {
            tcb_string string = parse_string(in);
            memcpy(out.values + i * out.stride, &string, sizeof string);
        }
    } else {
        const uint8_t *bytes = parse_bytes(in, (uint64_t)out.count * out.width);
        for (size_t i = 0; bytes && i < out.count; i++) {
            if (element == TCB_BOOL)
                out.values[i * out.stride] = bytes[i] != 0;
            else
                copy_value(out.values + i * out.stride, bytes + i * out.width, out.width);
        }
    }
}

static const void *plain_dictionary(parser *in, tcb_element element, size_t *size)
{
    size_t width = parse_width(element);
    *size = parse_count(in);
    if (*size > parse_left(in))
        parse_fail(in);
    uint8_t *entries = parse_allocate(in, *size, width);
    if (entries)
        raw(in, element, (parsed_items){*size, width, width, entries, NULL, 0});
    return entries;
}

static void dictionary(parser *in, tcb_element element, unsigned encoding, parsed_items out)
{
    size_t size = 0;
    const uint8_t *entries = encoding <= WIRE_DICT_RLE
                                 ? plain_dictionary(in, element, &size)
                                 : parse_text_dictionary(in, encoding >= WIRE_SEGMENTS, &size);
    bool runs =
        encoding == WIRE_DICT_RLE || encoding == WIRE_FRONT_RLE || encoding == WIRE_SEGMENTS_RLE;
    counters state = start_counters(in, runs ? WIRE_RLE : WIRE_VARINT, out.count);
    int32_t batch[BATCH];
    for (size_t done = 0; entries && done < out.count && !in->failed;) {
        size_t count = next_counters(in, &state, batch, out.count - done);
        for (size_t i = 0; i < count; i++, done++) {
            size_t index = (uint32_t)batch[i];
            if (index < size)
                copy_value(out.values + done * out.stride, entries + index * out.width, out.width);
            else
                parse_fail(in);
        }
    }
}

static uint64_t counter64(parser *in)
{
    uint64_t zigzag = 0;
    for (unsigned shift = 0;; shift += 7) {
        uint64_t byte = parse_byte(in);
        if (shift == 63 && byte > 1)
            return (uint64_t)parse_fail(in);
        zigzag |= (byte & 0x7F) << shift;
        if (byte < 0x80)
            return zigzag >> 1 ^ (0 - (zigzag & 1));
    }
}

static void bit_packed(parser *in, tcb_element element, parsed_items out)
{
    unsigned width = parse_byte(in);
    uint64_t base = counter64(in);
    if (width < 1 || width > 64) {
        parse_fail(in);
        return;
    }
    uint64_t size = ((uint64_t)out.count * width + 7) / 8;
    const uint8_t *bytes = parse_byte_stream(in, size);
    for (size_t i = 0; bytes && i < out.count; i++) {
        size_t at = (size_t)((uint64_t)i * width / 8);
        unsigned shift = (unsigned)((uint64_t)i * width % 8);
        uint64_t bits = 0;
        if (size - at >= sizeof bits)
            memcpy(&bits, bytes + at, sizeof bits);
        else
            memcpy(&bits, bytes + at, (size_t)size - at);
        bits >>= shift;
        if (shift + width > 64)
            bits |= (uint64_t)bytes[at + 8] << (64 - shift);
        bits &= UINT64_MAX >> (64 - width);
        store_integer(out.values + i * out.stride, element, (int64_t)(base + bits));
    }
}

void parse_stream(parser *in, tcb_element element, unsigned encoding, const parsed_items *out)
{
    if (in->failed || !parse_allows(element, encoding)) {
        parse_fail(in);
    } else if (encoding == WIRE_RAW) {
        raw(in, element, *out);
    } else if (encoding <= WIRE_DELTA_RLE) {
        integers(in, element, encoding, *out);
    } else if (encoding == WIRE_BITPACK) {
        bit_packed(in, element, *out);
    } else if (encoding == WIRE_WHOLE) {
        unsigned inner = parse_byte(in);
        if (inner < WIRE_VARINT || inner > WIRE_DELTA_RLE)
            parse_fail(in);
        integers(in, element, inner, *out);
    } else {
        dictionary(in, element, encoding, *out);
    }
}
