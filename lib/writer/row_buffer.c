#include "writer/row_buffer.h"

#include "codec/encoder/short_strings.h"
#include "kernels/kernels.h"

tcb_rows_reader tcb_rows_read(const tcb_column_rows *rows)
{
    return (tcb_rows_reader){rows->type, tcb_bit_list_read(&rows->row_bits),
                             tcb_bit_list_read(&rows->element_bits), tcb_list_read(&rows->lengths),
                             tcb_list_read(&rows->values)};
}

void tcb_rows_reader_release(tcb_rows_reader *reader)
{
    tcb_buffer_release(&reader->row_bits.chunks.loaded);
    tcb_buffer_release(&reader->element_bits.chunks.loaded);
    tcb_list_reader_release(&reader->lengths);
    tcb_list_reader_release(&reader->values);
}

tcb_status tcb_take_scalars(tcb_rows_reader *reader, uint64_t most, tcb_scalars *scalars,
                            tcb_error *error)
{
    tcb_type type = reader->type;
    TCB_TRY(tcb_list_take(&reader->values, most, &scalars->values, &scalars->count, error));
    if (type.element == TCB_BOOL) {
        tcb_kernels()->narrow_bytes(scalars->values, scalars->bools, scalars->count);
        scalars->values = scalars->bools;
    }
    scalars->presence = (type.array ? type.element_nullable : type.nullable) ? scalars->bits : NULL;
    if (!scalars->presence)
        return TCB_OK;
    return tcb_bit_reader_take(type.array ? &reader->element_bits : &reader->row_bits,
                               scalars->count, scalars->bits, 0, error);
}

static tcb_status copy_scalars_of(tcb_rows_reader *reader, uint64_t count, tcb_column_rows *out,
                                  tcb_error *error)
{
    tcb_bit_list *bits = out->type.array ? &out->element_bits : &out->row_bits;
    tcb_scalars taken;
    for (; count; count -= taken.count) {
        TCB_TRY(tcb_take_scalars(reader, count, &taken, error));
        if (taken.presence)
            TCB_TRY(tcb_bit_list_append(bits, taken.presence, 0, taken.count, error));
        TCB_TRY(tcb_list_append(&out->values, taken.values, NULL, 0, taken.count, error));
    }
    return TCB_OK;
}

/* Copies the bits and lengths of some array rows, and gives how many rows and elements they are. */
static tcb_status copy_array_shapes(tcb_rows_reader *reader, size_t *rows, uint64_t *elements,
                                    tcb_column_rows *out, tcb_error *error)
{
    *elements = (uint64_t)*rows * out->type.fixed_length;
    if (tcb_has_lengths(out->type)) {
        const void *lengths;
        TCB_TRY(tcb_list_take(&reader->lengths, *rows, &lengths, rows, error));
        TCB_TRY(tcb_list_append(&out->lengths, lengths, NULL, 0, *rows, error));
        for (size_t i = 0; i < *rows; i++)
            *elements += ((const uint32_t *)lengths)[i];
    }
    if (!out->type.nullable)
        return TCB_OK;
    uint8_t bits[TCB_FRAME_VALUES / 8 + TCB_ENCODE_SLACK];
    TCB_TRY(tcb_bit_reader_take(&reader->row_bits, *rows, bits, 0, error));
    return tcb_bit_list_append(&out->row_bits, bits, 0, *rows, error);
}

tcb_status tcb_copy_rows(tcb_rows_reader *reader, uint64_t count, tcb_column_rows *out,
                         tcb_error *error)
{
    out->count += count;
    if (!out->type.array)
        return copy_scalars_of(reader, count, out, error);
    for (size_t rows; count; count -= rows) {
        uint64_t elements;
        rows = (size_t)TCB_MIN(count, TCB_FRAME_VALUES);
        TCB_TRY(copy_array_shapes(reader, &rows, &elements, out, error));
        TCB_TRY(copy_scalars_of(reader, elements, out, error));
    }
    return TCB_OK;
}

tcb_row_buffer tcb_row_buffer_start(tcb_type type, tcb_spill *spill)
{
    tcb_buffer empty = {.heap = &spill->scratch};
    return (tcb_row_buffer){.type = type,
                            .width = tcb_ctype_size(tcb_element_ctype(type.element)),
                            .presence = empty,
                            .element_presence = empty,
                            .ends = empty,
                            .values = empty,
                            .text.heap = empty.heap};
}

void tcb_row_buffer_clear(tcb_row_buffer *buffer)
{
    buffer->count = buffer->ends.size = buffer->values.size = 0;
    tcb_arena_release(&buffer->text);
}

void tcb_row_buffer_release(tcb_row_buffer *buffer)
{
    tcb_row_buffer_clear(buffer);
    tcb_buffer_release(&buffer->presence);
    tcb_buffer_release(&buffer->element_presence);
    tcb_buffer_release(&buffer->ends);
    tcb_buffer_release(&buffer->values);
}

uint64_t tcb_row_buffer_row_size(const tcb_column_rows *rows)
{
    const tcb_list *values = &rows->values;
    uint64_t bytes = values->end.count * values->width + values->end.summary.raw_size;
    return bytes / TCB_MAX(rows->count, 1) + sizeof(size_t);
}

/* Makes room for `more` bits after `count`. */
static tcb_status reserve_bits(tcb_buffer *bits, size_t count, size_t more, tcb_error *error)
{
    bits->size = tcb_bitmap_size(count);
    return tcb_buffer_reserve(bits, more / 8 + 1 + TCB_ENCODE_SLACK, error);
}

static tcb_status keep_buffer_text(tcb_row_buffer *buffer, tcb_string *strings, size_t count,
                                   tcb_error *error)
{
    uint64_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += strings[i].size;
    uint8_t *text;
    TCB_TRY(tcb_arena_allocate(&buffer->text, size, &text, error));
    for (size_t i = 0; i < count; i++) {
        const char *copy = (const char *)text;
        text = tcb_copy_bytes(text, strings[i].data, strings[i].size);
        strings[i].data = copy;
    }
    return TCB_OK;
}

static tcb_status load_scalars(tcb_row_buffer *buffer, tcb_rows_reader *reader, uint64_t count,
                               tcb_error *error)
{
    tcb_buffer *values = &buffer->values;
    tcb_buffer *bits = buffer->type.array ? &buffer->element_presence : &buffer->presence;
    TCB_TRY(tcb_buffer_reserve(values, tcb_size_mul(count, buffer->width), error));
    tcb_scalars taken;
    for (; count; count -= taken.count) {
        TCB_TRY(tcb_take_scalars(reader, count, &taken, error));
        size_t held = values->size / buffer->width;
        void *added =
            memcpy(values->data + values->size, taken.values, taken.count * buffer->width);
        values->size += taken.count * buffer->width;
        if (buffer->type.element == TCB_STRING)
            TCB_TRY(keep_buffer_text(buffer, added, taken.count, error));
        if (taken.presence) {
            TCB_TRY(reserve_bits(bits, held, (size_t)count, error));
            tcb_copy_bits_to(bits->data, held, taken.presence, 0, taken.count);
        }
    }
    return TCB_OK;
}

static tcb_status load_ends(tcb_row_buffer *buffer, tcb_rows_reader *reader, size_t count,
                            uint64_t *elements, tcb_error *error)
{
    TCB_TRY(tcb_buffer_reserve(&buffer->ends, (uint64_t)count * sizeof(size_t), error));
    size_t *ends = (size_t *)(void *)buffer->ends.data + buffer->count;
    size_t held = buffer->values.size / buffer->width;
    buffer->ends.size += count * sizeof *ends;
    for (size_t step; count; count -= step) {
        const void *lengths;
        TCB_TRY(tcb_list_take(&reader->lengths, count, &lengths, &step, error));
        for (size_t i = 0; i < step; i++) {
            *elements += ((const uint32_t *)lengths)[i];
            *ends++ = held + (size_t)*elements;
        }
    }
    return TCB_OK;
}

tcb_status tcb_row_buffer_load(tcb_row_buffer *buffer, tcb_rows_reader *reader, size_t count,
                               tcb_error *error)
{
    tcb_type type = buffer->type;
    uint64_t values = type.array ? (uint64_t)count * type.fixed_length : count;
    if (type.array && type.nullable) {
        TCB_TRY(reserve_bits(&buffer->presence, buffer->count, count, error));
        TCB_TRY(tcb_bit_reader_take(&reader->row_bits, count, buffer->presence.data, buffer->count,
                                    error));
    }
    if (tcb_has_lengths(type))
        TCB_TRY(load_ends(buffer, reader, count, &values, error));
    buffer->count += count;
    return load_scalars(buffer, reader, values, error);
}

static tcb_status gather_arrays(const tcb_row_buffer *buffer, const int32_t *order, size_t count,
                                tcb_column_rows *out, tcb_error *error)
{
    const size_t *ends = (const void *)buffer->ends.data;
    for (size_t i = 0; i < count; i++) {
        size_t row = (size_t)order[i], length = buffer->type.fixed_length, first = row * length;
        if (!length) {
            first = row ? ends[row - 1] : 0;
            length = ends[row] - first;
            TCB_TRY(tcb_list_append(&out->lengths, &(int32_t){(int32_t)length}, NULL, 0, 1, error));
        }
        if (buffer->type.element_nullable)
            TCB_TRY(tcb_bit_list_append(&out->element_bits, buffer->element_presence.data, first,
                                        length, error));
        TCB_TRY(tcb_list_append(&out->values, buffer->values.data, NULL, first, length, error));
    }
    return TCB_OK;
}

tcb_status tcb_row_buffer_gather(const tcb_row_buffer *buffer, const int32_t *order, size_t count,
                                 tcb_column_rows *out, tcb_error *error)
{
    out->count += count;
    if (buffer->type.nullable) {
        uint8_t bits[TCB_FRAME_VALUES / 8] = {0};
        for (size_t i = 0; i < count; i++)
            bits[i / 8] |= (uint8_t)(tcb_bit(buffer->presence.data, (size_t)order[i]) << i % 8);
        TCB_TRY(tcb_bit_list_append(&out->row_bits, bits, 0, count, error));
    }
    if (buffer->type.array)
        return gather_arrays(buffer, order, count, out, error);
    tcb_value values[TCB_FRAME_VALUES];
    if (buffer->type.element == TCB_BOOL)
        for (size_t i = 0; i < count; i++)
            ((uint8_t *)values)[i] = buffer->values.data[order[i]];
    else
        tcb_kernels()->gather(buffer->values.data, buffer->width, order, values, count);
    for (size_t i = 0; buffer->type.element == TCB_STRING && i < count; i++)
        TCB_PREFETCH(((const tcb_string *)values)[i].data);
    return tcb_list_append(&out->values, values, NULL, 0, count, error);
}

tcb_status tcb_rowset_start(tcb_rowset *rowset, const tcb_writer_column *model, size_t count,
                            tcb_spill *spill, tcb_error *error)
{
    *rowset = (tcb_rowset){0};
    TCB_TRY(tcb_allocate(&spill->heap, count * sizeof *model, &rowset->columns, error));
    rowset->count = count;
    for (size_t i = 0; i < count; i++) {
        rowset->columns[i] = (tcb_writer_column){
            .field = model[i].field, .rows = tcb_column_rows_start(model[i].rows.type, spill)};
        rowset->columns[i].rows.values.is_text = false; /* it has been checked */
    }
    return TCB_OK;
}

void tcb_rowset_release(tcb_rowset *rowset, tcb_spill *spill)
{
    for (size_t i = 0; i < rowset->count; i++)
        tcb_column_rows_release(&rowset->columns[i].rows);
    tcb_release(&spill->heap, rowset->columns, rowset->count * sizeof *rowset->columns);
    *rowset = (tcb_rowset){0};
}
