#include "codec/raw/rows.h"

#include "codec/raw/decode.h"

/* A step is a length, or an element whose size varies. This is part of the stored format. */
enum { STEPS_PER_POINT = 64 };

TCB_INLINE tcb_status begin_row(const tcb_raw_rows *stream, tcb_input *in, tcb_position *position,
                                tcb_error *error)
{
    if (TCB_UNLIKELY((uint32_t)position->value >= stream->rows))
        return TCB_MALFORMED(in, error, "the rows hold too few elements");
    TCB_TRY(tcb_input_count(in, &position->left, error));
    position->value++;
    if (TCB_UNLIKELY(!tcb_within(position->item, position->left, TCB_MAX_ROWS)))
        return tcb_refuse_element_total(in, error);
    return TCB_OK;
}

TCB_INLINE tcb_status pass_elements(const tcb_raw_rows *stream, size_t width, tcb_input *in,
                                    tcb_position *position, uint32_t count, tcb_error *error)
{
    position->left -= count;
    position->item += count;
    if (width)
        return tcb_input_skip(in, (uint64_t)count * width, error);
    return tcb_raw_skip(in, stream->element, count, error);
}

static tcb_status check_walked(const tcb_raw_rows *stream, const tcb_input *in,
                               tcb_position *position, tcb_error *error)
{
    size_t from = position->offset;
    position->offset = (uint32_t)in->at;
    return tcb_block_check(stream->block, from, in->at, error);
}

static tcb_status walk_rows_to_end(tcb_raw_rows *stream, tcb_position *position, tcb_error *error)
{
    tcb_input in = tcb_block_input(stream->block, position->offset);
    size_t width = tcb_raw_width(stream->element);
    for (uint32_t steps = 0; position->left || (uint32_t)position->value < stream->rows;) {
        if (steps == STEPS_PER_POINT) {
            TCB_TRY(check_walked(stream, &in, position, error));
            tcb_seek_add(&stream->seek, position);
            steps = 0;
        }
        if (!position->left) {
            TCB_TRY(begin_row(stream, &in, position, error));
            steps++;
        }
        uint32_t count = width ? position->left : TCB_MIN(position->left, STEPS_PER_POINT - steps);
        TCB_TRY(pass_elements(stream, width, &in, position, count, error));
        steps += width ? 0 : count;
    }
    return check_walked(stream, &in, position, error);
}

tcb_status tcb_raw_rows_open(tcb_raw_rows *stream, tcb_parser *parser, tcb_element element,
                             uint32_t rows, tcb_error *error)
{
    stream->block = parser->block;
    stream->element = element;
    stream->rows = rows;
    size_t most_steps = tcb_raw_width(element) ? rows : tcb_input_left(&parser->in);
    TCB_TRY(tcb_seek_open(&stream->seek, parser, TCB_ROLE_VALUES, TCB_POINT_LEFT, 0,
                          most_steps / STEPS_PER_POINT, error));
    tcb_position end;
    TCB_TRY(tcb_seek_point(&stream->seek, tcb_seek_known(&stream->seek), &end, error));
    TCB_TRY(walk_rows_to_end(stream, &end, error));
    stream->elements = (uint32_t)TCB_MIN(end.item, TCB_MAX_ROWS);
    parser->in = tcb_block_input(parser->block, end.offset);
    return TCB_OK;
}

tcb_status tcb_raw_rows_offsets(const tcb_raw_rows *stream, size_t first, size_t count,
                                int32_t *out, tcb_error *error)
{
    size_t width = tcb_raw_width(stream->element);
    tcb_position position;
    TCB_TRY(tcb_seek_search(&stream->seek, TCB_BY_VALUE, first, &position, error));
    tcb_input in = tcb_block_input(stream->block, position.offset);
    for (;;) {
        size_t begun = (uint32_t)position.value;
        if (begun >= first)
            out[begun - first] = (int32_t)(position.item + position.left);
        if (begun == first + count)
            return check_walked(stream, &in, &position, error);
        TCB_TRY(pass_elements(stream, width, &in, &position, position.left, error));
        TCB_TRY(begin_row(stream, &in, &position, error));
    }
}

tcb_status tcb_raw_rows_seek(const tcb_raw_rows *stream, size_t element, tcb_position *position,
                             tcb_error *error)
{
    TCB_TRY(tcb_seek_search(&stream->seek, TCB_BY_ITEM, element, position, error));
    return tcb_raw_rows_read(stream, position, (size_t)(element - position->item), NULL, error);
}

tcb_status tcb_raw_rows_read(const tcb_raw_rows *stream, tcb_position *position, size_t count,
                             void *out, tcb_error *error)
{
    tcb_input in = tcb_block_input(stream->block, position->offset);
    size_t width = tcb_raw_width(stream->element);
    size_t size = tcb_ctype_size(tcb_element_ctype(stream->element));
    for (size_t done = 0; done < count;) {
        while (!position->left)
            TCB_TRY(begin_row(stream, &in, position, error));
        uint32_t step = (uint32_t)TCB_MIN(position->left, count - done);
        if (out) {
            TCB_TRY(tcb_raw_read(&in, stream->element, step, (uint8_t *)out + done * size, error));
            position->left -= step;
            position->item += step;
        } else {
            TCB_TRY(pass_elements(stream, width, &in, position, step, error));
        }
        done += step;
    }
    return check_walked(stream, &in, position, error);
}
