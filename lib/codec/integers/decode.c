#include "codec/integers/decode.h"

#include "kernels/kernels.h"

/* Between seek points. These are part of the stored format. */
enum { VARINTS_PER_POINT = 128, RUNS_PER_POINT = 64, SMALLEST_RUN_SIZE = 2 };

static tcb_status open_seek_points(tcb_integers *stream, tcb_parser *parser, tcb_stream_role role,
                                   tcb_error *error)
{
    size_t bytes = tcb_input_left(&parser->in);
    if (stream->runs)
        return tcb_seek_open(&stream->seek, parser, role, TCB_POINT_ITEM, 0,
                             TCB_MIN(stream->count, bytes / SMALLEST_RUN_SIZE) / RUNS_PER_POINT,
                             error);
    if (stream->count > bytes)
        return TCB_MALFORMED(&parser->in, error, "there are too few bytes for the varints");
    return tcb_seek_open(&stream->seek, parser, role,
                         stream->sums ? TCB_POINT_VALUE : TCB_POINT_OFFSET, VARINTS_PER_POINT,
                         stream->count / VARINTS_PER_POINT, error);
}

tcb_status tcb_integers_open(tcb_integers *stream, tcb_parser *parser, tcb_stream_role role,
                             tcb_encoding encoding, uint64_t count, tcb_error *error)
{
    stream->block = parser->block;
    stream->count = count;
    stream->runs = encoding == TCB_RLE || encoding == TCB_DELTA_RLE;
    stream->sums = encoding == TCB_DELTA || encoding == TCB_DELTA_RLE || role == TCB_ROLE_LENGTHS;
    TCB_TRY(open_seek_points(stream, parser, role, error));
    if (encoding != TCB_DELTA_RLE || !count)
        return TCB_OK;

    /* The first value is a run of one difference from 0, whose length is not stored. */
    tcb_input in = parser->in;
    TCB_TRY(tcb_input_counter32(&in, &stream->seek.start.step, error));
    stream->seek.start.left = 1;
    stream->seek.start.offset = (uint32_t)in.at;
    return tcb_block_check(stream->block, parser->in.at, in.at, error);
}

/* Moves past bytes that were decoded, once they have matched their checksums. */
TCB_INLINE tcb_status consume(const tcb_integers *stream, tcb_position *position, tcb_input *in,
                              size_t bytes, tcb_error *error)
{
    in->at += bytes;
    TCB_TRY(tcb_block_check(stream->block, in->at - bytes, in->at, error));
    position->offset = (uint32_t)in->at;
    return TCB_OK;
}

static tcb_status finish_varints(const tcb_integers *stream, tcb_position *position, tcb_input *in,
                                 tcb_progress done, size_t wanted, tcb_error *error)
{
    TCB_TRY(consume(stream, position, in, done.bytes, error));
    position->item += done.items;
    return done.items == wanted ? TCB_OK : tcb_input_pass_counter(in, 0, error);
}

static tcb_status read_varints(const tcb_integers *stream, tcb_position *position, size_t count,
                               int32_t *out, tcb_error *error)
{
    tcb_input in = tcb_block_input(stream->block, position->offset);
    tcb_progress done =
        tcb_kernels()->decode_varints(tcb_input_next(&in), tcb_input_left(&in), out, count);
    return finish_varints(stream, position, &in, done, count, error);
}

static tcb_status skip_varints(const tcb_integers *stream, tcb_position *position, size_t count,
                               tcb_error *error)
{
    if (!stream->sums) {
        tcb_input in = tcb_block_input(stream->block, position->offset);
        tcb_progress done =
            tcb_kernels()->skip_varints(tcb_input_next(&in), tcb_input_left(&in), count);
        return finish_varints(stream, position, &in, done, count, error);
    }
    int32_t passed[VARINTS_PER_POINT];
    for (size_t step; count; count -= step) {
        step = TCB_MIN(count, TCB_COUNT_OF(passed));
        TCB_TRY(tcb_integers_read(stream, position, step, passed, error));
    }
    return TCB_OK;
}

static tcb_status start_run(const tcb_integers *stream, tcb_position *position, tcb_error *error)
{
    tcb_input pair = tcb_block_input(stream->block, position->offset);
    tcb_input in = pair;
    int32_t length;
    TCB_TRY(tcb_input_counter32(&in, &length, error));
    if (length < 1)
        return TCB_MALFORMED(&pair, error, "a run length is below 1");
    if ((uint64_t)length > stream->count - position->item)
        return TCB_MALFORMED(&pair, error, "a run goes past the last value");
    TCB_TRY(tcb_input_counter32(&in, &position->step, error));
    position->left = (uint32_t)length;
    return consume(stream, position, &pair, in.at - pair.at, error);
}

static void pass_in_run(tcb_position *position, uint64_t count)
{
    position->value = tcb_wrap_steps(position->value, position->step, count);
    position->left -= (uint32_t)count;
    position->item += count;
}

/* Finishes the current run, then passes whole ones. TCB_END if fewer than `runs` fit `items`. */
static tcb_status skip_whole_runs(const tcb_integers *stream, tcb_position *position, size_t runs,
                                  uint64_t items, tcb_error *error)
{
    uint64_t current = TCB_MIN(position->left, items);
    pass_in_run(position, current);
    tcb_input in = tcb_block_input(stream->block, position->offset);
    tcb_run_progress done =
        tcb_kernels()->skip_runs(tcb_input_next(&in), tcb_input_left(&in), runs, items - current);
    position->item += done.items;
    position->value = stream->sums ? tcb_wrap_steps(position->value, done.sum, 1) : 0;
    TCB_TRY(consume(stream, position, &in, done.bytes, error));
    return done.runs == runs ? TCB_OK : TCB_END;
}

static tcb_status skip_runs_to(const tcb_integers *stream, tcb_position *position, uint64_t item,
                               tcb_error *error)
{
    while (position->item < item) {
        TCB_TRY(skip_whole_runs(stream, position, SIZE_MAX, item - position->item, error));
        if (position->item < item) {
            TCB_TRY(start_run(stream, position, error));
            pass_in_run(position, TCB_MIN(position->left, item - position->item));
        }
    }
    return TCB_OK;
}

static tcb_status read_runs(const tcb_integers *stream, tcb_position *position, size_t count,
                            int32_t *out, tcb_error *error)
{
    const tcb_kernel_table *kernels = tcb_kernels();
    for (size_t filled = 0; filled < count;) {
        tcb_progress done = {0, TCB_MIN(position->left, count - filled)};
        if (done.items) {
            kernels->fill32(out + filled, done.items, position->step);
            position->left -= (uint32_t)done.items;
        } else {
            tcb_input in = tcb_block_input(stream->block, position->offset);
            done = kernels->decode_runs(tcb_input_next(&in), tcb_input_left(&in), out + filled,
                                        count - filled);
            TCB_TRY(consume(stream, position, &in, done.bytes, error));
        }
        position->item += done.items;
        filled += done.items;
        /* The kernel stops before a run that is malformed or reaches past this read. */
        if (!done.items || (done.bytes && filled < count))
            TCB_TRY(start_run(stream, position, error));
    }
    return TCB_OK;
}

tcb_status tcb_integers_read(const tcb_integers *stream, tcb_position *position, size_t count,
                             int32_t *out, tcb_error *error)
{
    TCB_TRY(stream->runs ? read_runs(stream, position, count, out, error)
                         : read_varints(stream, position, count, out, error));
    if (stream->sums)
        position->value = tcb_kernels()->prefix_sum(out, count, position->value);
    return TCB_OK;
}

static tcb_status hop_integers(void *context, tcb_position *position, tcb_error *error)
{
    const tcb_integers *stream = context;
    if (stream->runs)
        return skip_whole_runs(stream, position, RUNS_PER_POINT, stream->count - position->item,
                               error);
    return skip_varints(stream, position, VARINTS_PER_POINT, error);
}

tcb_status tcb_integers_seek(tcb_integers *stream, uint64_t item, tcb_position *position,
                             tcb_error *error)
{
    TCB_TRY(tcb_seek_find(&stream->seek, item, hop_integers, stream, position, error));
    if (stream->runs)
        return skip_runs_to(stream, position, item, error);
    return skip_varints(stream, position, (size_t)(item - position->item), error);
}

static uint64_t steps_before_wrapping(int32_t value, int32_t step)
{
    return (uint64_t)(((int64_t)(step > 0 ? INT32_MAX : INT32_MIN) - value) / step);
}

tcb_status tcb_integers_next_run(const tcb_integers *stream, tcb_position *position, uint64_t most,
                                 tcb_integer_run *run, tcb_error *error)
{
    if (!position->left)
        TCB_TRY(start_run(stream, position, error));
    pass_in_run(position, 1);
    *run = (tcb_integer_run){1, stream->sums ? position->value : position->step, 0};
    if (most == 1)
        return TCB_OK;
    /* A lone value joins the differences that follow it, so 1, 2, 3... is one run. */
    if (stream->sums && !position->left)
        TCB_TRY(start_run(stream, position, error));

    uint64_t more = TCB_MIN(position->left, most - 1);
    if (stream->sums && position->step) {
        more = TCB_MIN(more, steps_before_wrapping(run->value, position->step));
        run->step = more ? position->step : 0;
    }
    pass_in_run(position, more);
    run->count += more;
    return TCB_OK;
}

bool tcb_never_falls(int32_t previous, const int32_t *values, size_t count)
{
    unsigned falls = count && values[0] < previous;
    for (size_t i = 1; i < count; i++)
        falls |= values[i] < values[i - 1];
    return !falls;
}

/* Decodes the next values. A long run shows only its two ends, which bound the rest. */
static tcb_status sample_next(const tcb_integers *stream, tcb_position *position, int32_t *values,
                              size_t *count, tcb_error *error)
{
    uint64_t left = stream->count - position->item;
    if (position->left < TCB_TILE) {
        *count = (size_t)TCB_MIN(left, TCB_TILE);
        return tcb_integers_read(stream, position, *count, values, error);
    }
    tcb_integer_run run;
    TCB_TRY(tcb_integers_next_run(stream, position, left, &run, error));
    values[0] = run.value;
    values[1] = tcb_wrap_steps(run.value, run.step, run.count - 1);
    *count = 2;
    return TCB_OK;
}

tcb_status tcb_integers_verify(const tcb_integers *stream, tcb_integer_rule rule, tcb_error *error)
{
    tcb_position position = stream->seek.start;
    bool any_value = rule.most == UINT32_MAX;
    if (any_value && stream->runs)
        return skip_runs_to(stream, &position, stream->count, error);

    TCB_LINE_ALIGNED int32_t values[TCB_TILE];
    while (position.item < stream->count) {
        tcb_position before = position;
        size_t count;
        TCB_TRY(sample_next(stream, &position, values, &count, error));
        if ((!any_value && !tcb_kernels()->all_below(values, count, rule.most + 1)) ||
            (rule.rising && !tcb_never_falls(before.value, values, count)))
            return tcb_integers_refuse(stream, &before, rule.fault, error);
    }
    return TCB_OK;
}
