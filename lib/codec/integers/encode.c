/* Writing the integer encodings. */
#include "codec/integers/encode.h"

#include "codec/encoder/stream.h"

TCB_INLINE uint8_t *put_counter(uint8_t *out, int32_t value, unsigned width)
{
    return tcb_put_counter_of_size(out, value, width ? width : tcb_counter_size(value));
}

/* Nearly all codes take one byte or two, which need less work. */
static uint8_t *put_counters(uint8_t *restrict out, const int32_t *restrict values, size_t count,
                             unsigned width)
{
    if (width == 1) {
        for (size_t i = 0; i < count; i++)
            *out++ = (uint8_t)tcb_zigzag_encode(values[i]);
    } else if (width == 2) {
        for (size_t i = 0; i < count; i++, out += 2) {
            uint64_t zigzag = tcb_zigzag_encode(values[i]);
            memcpy(out, &(uint16_t){(uint16_t)((zigzag + (zigzag & 0x3F80)) | 0x80)}, 2);
        }
    } else {
        for (size_t i = 0; i < count; i++)
            out = put_counter(out, values[i], width);
    }
    return out;
}

tcb_status tcb_write_counters(tcb_spool *block, const int32_t *values, size_t count, unsigned width,
                              tcb_error *error)
{
    uint8_t *room;
    size_t most = count * (width ? width : TCB_COUNTER32_MAX_SIZE);
    TCB_TRY(tcb_spool_reserve(block, most + TCB_ENCODE_SLACK, &room, error));
    tcb_spool_commit(block, put_counters(room, values, count, width));
    return TCB_OK;
}

/* The runs that have ended within a frame, and the one that is still open. */
typedef struct run_finder {
    uint64_t open_length;
    int32_t open_value;
    size_t count;
    uint32_t lengths[TCB_FRAME_VALUES];
    int32_t values[TCB_FRAME_VALUES];
} run_finder;

/* Where runs start is listed first, without a branch, because that is hard to predict. */
static void find_runs(run_finder *runs, const int32_t *values, size_t count,
                      const uint16_t *known_ends)
{
    uint16_t starts[TCB_FRAME_VALUES] = {0};
    int32_t before = runs->open_length ? runs->open_value : values[0];
    size_t found = 0;
    runs->open_value = before;
    for (size_t i = 0; i < count; i = known_ends ? *known_ends++ : i + 1) {
        starts[found] = (uint16_t)i;
        found += values[i] != before;
        before = values[i];
    }
    uint64_t start = 0 - runs->open_length;
    for (size_t i = 0; i < found; start = starts[i++]) {
        runs->lengths[i] = (uint32_t)(starts[i] - start);
        runs->values[i] = i ? values[start] : runs->open_value;
    }
    runs->count = found;
    runs->open_length = count - start;
    runs->open_value = before;
}

typedef struct longest_run {
    run_finder runs;
    uint64_t length;
} longest_run;

static tcb_status find_longest_run(void *context, const tcb_frame *frame, tcb_error *error)
{
    (void)error;
    longest_run *longest = context;
    find_runs(&longest->runs, frame->values, frame->count, frame->run_ends);
    uint64_t length = TCB_MAX(longest->length, longest->runs.open_length);
    for (size_t i = 0; i < longest->runs.count; i++)
        length = TCB_MAX(length, longest->runs.lengths[i]);
    longest->length = length;
    return TCB_OK;
}

tcb_status tcb_use_even_counters(tcb_candidate *candidate, const tcb_list *ints,
                                 tcb_encoding encoding, tcb_error *error)
{
    tcb_int_form form = {encoding, tcb_widest_counter(ints), 0};
    uint64_t counters = ints->end.count;
    if (encoding == TCB_RLE) {
        longest_run longest = {.length = 0};
        TCB_TRY(tcb_list_visit(ints, find_longest_run, &longest, error));
        form.length_width = tcb_counter_size((int64_t)longest.length);
        counters = ints->end.summary.runs;
    }
    candidate->ints = form;
    candidate->size += counters * (form.value_width + form.length_width);
    return TCB_OK;
}

typedef struct int_writer {
    tcb_block_output *out;
    tcb_int_form form;
    bool lists_runs; /* in the directory */
    bool started;
    int32_t last;
    run_finder runs;
} int_writer;

static tcb_status write_runs(const int_writer *writer, const uint32_t *lengths,
                             const int32_t *values, size_t count, tcb_error *error)
{
    tcb_block_output *out = writer->out;
    tcb_int_form form = writer->form;
    uint8_t *next;
    TCB_TRY(tcb_spool_reserve(out->block, count * 2 * TCB_COUNTER32_MAX_SIZE + TCB_ENCODE_SLACK,
                              &next, error));
    for (size_t i = 0; i < count; i++) {
        next = put_counter(next, (int32_t)lengths[i], form.length_width);
        next = put_counter(next, values[i], form.value_width);
    }
    tcb_spool_commit(out->block, next);
    if (!writer->lists_runs)
        return TCB_OK;
    return tcb_keep_directory(out, tcb_directory_add_runs(&out->directory, lengths, count, error),
                              error);
}

static tcb_status write_int_frame(void *context, const tcb_frame *frame, tcb_error *error)
{
    int_writer *writer = context;
    const int32_t *values = frame->values;
    size_t count = frame->count;
    int32_t differences[TCB_FRAME_VALUES];
    if (tcb_has_differences(writer->form.encoding)) {
        if (!writer->started) {
            TCB_TRY(tcb_write_counters(writer->out->block, values, 1, 0, error));
            writer->started = true;
            writer->last = *values++;
            count--;
        }
        for (size_t i = 0; i < count; writer->last = values[i++])
            differences[i] = (int32_t)((uint32_t)values[i] - (uint32_t)writer->last);
        values = differences;
    }
    if (!count)
        return TCB_OK;
    if (!tcb_has_runs(writer->form.encoding))
        return tcb_write_counters(writer->out->block, values, count, writer->form.value_width,
                                  error);
    run_finder *runs = &writer->runs;
    find_runs(runs, values, count, values == differences ? NULL : frame->run_ends);
    return write_runs(writer, runs->lengths, runs->values, runs->count, error);
}

tcb_status tcb_write_ints(tcb_block_output *out, const tcb_list *ints, tcb_int_form form,
                          tcb_error *error)
{
    int_writer writer = {.out = out, .form = form};
    uint64_t runs = ints->end.summary.runs;
    /* A single run needs no directory. */
    if (out->lists && form.value_width && (form.encoding == TCB_VARINT || runs > 1)) {
        out->directory.head.counter_width = form.value_width;
        out->directory.head.length_width = form.length_width;
        writer.lists_runs = form.encoding == TCB_RLE;
    }
    if (writer.lists_runs)
        tcb_directory_begin_runs(&out->directory, (uint32_t)ints->end.count, (uint32_t)runs);
    TCB_TRY(tcb_list_visit(ints, write_int_frame, &writer, error));
    uint32_t length = (uint32_t)writer.runs.open_length;
    TCB_TRY(write_runs(&writer, &length, &writer.runs.open_value, length != 0, error));
    if (!writer.lists_runs)
        return TCB_OK;
    return tcb_keep_directory(out, tcb_directory_end_runs(&out->directory, error), error);
}

static tcb_status offer_integers(tcb_stream *stream, tcb_candidates *candidates, tcb_error *error)
{
    tcb_int_sizes sizes;
    TCB_TRY(tcb_measure_ints(stream->values, tcb_stream_may_use(stream, TCB_DELTA), &sizes, error));
    for (tcb_encoding encoding = TCB_VARINT; encoding <= TCB_DELTA_RLE; encoding++)
        if (tcb_stream_may_use(stream, encoding))
            TCB_TRY(tcb_offer_ints(candidates, (tcb_candidate){.encoding = encoding}, &sizes,
                                   encoding, error));
    return TCB_OK;
}

static tcb_status write_integers(const tcb_stream *stream, const tcb_candidate *choice,
                                 tcb_block_output *out, tcb_error *error)
{
    return tcb_write_ints(out, stream->values, choice->ints, error);
}

const tcb_encoder tcb_integers_encoder = {TCB_RLE, offer_integers, write_integers};
