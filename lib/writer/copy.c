/* Appending the columns of an open table, through the reader's public functions. */
#include "tcbmap/array.h"
#include "tcbmap/column.h"
#include "tcbmap/read.h"
#include "tcbmap/table.h"
#include "writer/append.h"

enum { COPY_ROWS = 4096, COPY_ELEMENTS = 1 << 16 };

typedef struct column_copy {
    tcb_writer_column *target;
    const tcb_column *source;
    tcb_ctype as;
    tcb_buffer scratch;
} column_copy;

/* Reads values into the scratch memory, and their presence bits after them. */
static tcb_status read_into_scratch(column_copy *copy, const tcb_column *column, size_t first,
                                    size_t count, uint8_t **bits, tcb_error *error)
{
    uint64_t value_bytes = (uint64_t)count * tcb_ctype_size(copy->as);
    TCB_TRY(tcb_buffer_reserve(&copy->scratch, value_bytes + tcb_bitmap_size(count), error));
    *bits = copy->scratch.data + value_bytes;
    return tcb_read(column, copy->as, first, count, copy->scratch.data, *bits, error);
}

static tcb_status copy_scalars(column_copy *copy, size_t first, size_t count, tcb_error *error)
{
    uint8_t *presence;
    TCB_TRY(read_into_scratch(copy, copy->source, first, count, &presence, error));
    tcb_new_rows batch = {.count = count, .presence = presence, .values = copy->scratch.data};
    return tcb_add_batch(copy->target, &batch, error);
}

/* A few bytes of runs can spell an array of gigabytes, so a long one goes in pieces. */
static tcb_status copy_long_array(column_copy *copy, int32_t start, int32_t length,
                                  tcb_error *error)
{
    const tcb_column *elements = tcb_column_elements(copy->source);
    TCB_TRY(tcb_add_array_row(copy->target, length, error));
    for (size_t done = 0, step; done < (size_t)length; done += step) {
        uint8_t *presence;
        step = TCB_MIN((size_t)length - done, COPY_ELEMENTS);
        TCB_TRY(read_into_scratch(copy, elements, (size_t)start + done, step, &presence, error));
        TCB_TRY(tcb_add_elements(copy->target, copy->scratch.data, presence, step, error));
    }
    return TCB_OK;
}

/* Lowers `count` where the rows are long, to keep the scratch memory small. */
static tcb_status copy_arrays(column_copy *copy, size_t first, size_t *count, tcb_error *error)
{
    int32_t offsets[TCB_FRAME_VALUES + 1];
    uint8_t presence[TCB_FRAME_VALUES / 8];
    size_t rows = TCB_MIN(*count, TCB_FRAME_VALUES);
    TCB_TRY(tcb_read_offsets(copy->source, first, rows, offsets, presence, error));
    int32_t start = offsets[0];
    while (rows > 1 && offsets[rows] - start > COPY_ELEMENTS)
        rows /= 2;
    for (size_t i = 0; i <= rows; i++)
        offsets[i] -= start;
    *count = rows;

    bool is_long = offsets[rows] > COPY_ELEMENTS;
    if (is_long && tcb_bit(presence, 0))
        return copy_long_array(copy, start, offsets[rows], error);
    /* The elements of an absent row are ignored. */
    size_t elements = is_long ? 0 : (size_t)offsets[rows];
    uint8_t *element_presence;
    TCB_TRY(read_into_scratch(copy, tcb_column_elements(copy->source), (size_t)start, elements,
                              &element_presence, error));
    tcb_new_rows batch = {rows, presence, copy->scratch.data, offsets, element_presence};
    return tcb_add_batch(copy->target, &batch, error);
}

/* Even no rows are read once, so that a wrong type or range is refused. */
static tcb_status copy_rows(column_copy *copy, size_t first, size_t count, tcb_error *error)
{
    tcb_type from = tcb_column_type(copy->source), to = copy->target->field.type;
    if (from.array != to.array || !tcb_reads_as(from.element, copy->as))
        return TCB_FAIL(error, TCB_ERR_TYPE, "%s cannot be appended from %s",
                        tcb_type_name(to).text, tcb_type_name(from).text);
    size_t done = 0;
    do {
        size_t step = TCB_MIN(count - done, COPY_ROWS);
        TCB_TRY(to.array ? copy_arrays(copy, first + done, &step, error)
                         : copy_scalars(copy, first + done, step, error));
        done += step;
    } while (done < count);
    return TCB_OK;
}

tcb_status tcb_append_from(tcb_writer *writer, size_t column, const tcb_column *source,
                           size_t first, size_t count, tcb_error *error)
{
    if (!source)
        return TCB_FAIL(error, TCB_ERR_NOT_FOUND, "there is no such column to append from");
    column_copy copy = {.source = source, .scratch.heap = &writer->spill.scratch};
    TCB_TRY(tcb_find_writer_column(writer, column, &copy.target, error));
    tcb_type type = copy.target->field.type;
    copy.as = tcb_element_ctype(type.element);
    TCB_TRY(tcb_begin_append(copy.target, count, type.array ? UINT64_MAX : count, error));
    tcb_status status = copy_rows(&copy, first, count, error);
    /* The file may have changed between reading the strings and copying their bytes. */
    if (status == TCB_OK)
        status = tcb_check_current(tcb_column_table(source), error);
    tcb_buffer_release(&copy.scratch);
    return tcb_end_append(copy.target, status, error);
}

static tcb_status declare_like(tcb_writer *writer, const tcb_column *source, tcb_error *error)
{
    tcb_field field = {tcb_column_has_name(source) ? tcb_column_name(source) : NULL,
                       tcb_column_tag(source), tcb_column_type(source)};
    if (field.type.element != TCB_UNKNOWN)
        return tcb_writer_add_column(writer, &field, error);
    tcb_status status =
        TCB_FAIL(error, TCB_ERR_UNSUPPORTED, "its type is unknown, so it cannot be copied");
    return tcb_blame_field(&field, status, error);
}

tcb_status tcb_writer_add_table(tcb_writer *writer, const tcb_table *table, tcb_error *error)
{
    size_t earlier = tcb_writer_column_count(writer);
    size_t rows = tcb_row_count(table);
    for (size_t i = 0; i < tcb_column_count(table); i++)
        TCB_TRY(declare_like(writer, tcb_column_at(table, i), error));
    for (size_t i = 0; i < tcb_column_count(table); i++)
        TCB_TRY(tcb_append_from(writer, earlier + i, tcb_column_at(table, i), 0, rows, error));
    writer->rows_without_columns += rows;
    return tcb_writer_copy_constraints(writer, table, error);
}
