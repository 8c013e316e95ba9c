/* Splitting rows into parts. */
#include "writer/parts.h"

#include "writer/row_buffer.h"

/* An eighth is left spare, since rows differ in size. */
uint64_t tcb_fitting_rows(const tcb_writer *writer, uint64_t rows, uint64_t excess)
{
    uint64_t parts = (excess + excess / 8) / writer->rules.largest_block + 1;
    return tcb_divide_up(rows, parts);
}

typedef struct part_splitter {
    tcb_rows_reader *readers; /* for each column */
    tcb_rowset part;
} part_splitter;

static tcb_status copy_part_column(void *context, size_t column, uint32_t worker, tcb_error *error)
{
    (void)worker;
    const part_splitter *split = context;
    tcb_column_rows *out = &split->part.columns[column].rows;
    tcb_column_rows_release(out);
    TCB_TRY(tcb_copy_rows(&split->readers[column], split->part.rows, out, error));
    return tcb_column_rows_flush(out, error);
}

/* TCB_ABSENT, with the rows that would fit, if the part is too large. */
static tcb_status write_part(tcb_part_files *files, tcb_writer *writer, const tcb_rowset *rows,
                             uint64_t *fitting, tcb_error *error)
{
    tcb_encoded_table table;
    tcb_status status = tcb_encode_table(&table, writer, rows, error);
    if (status == TCB_OK && table.excess) {
        *fitting = tcb_fitting_rows(writer, rows->rows, table.excess);
        status = rows->rows > 1 ? TCB_ABSENT
                                : tcb_fail_too_large(&table, "one row cannot be split", error);
    } else if (status == TCB_OK) {
        tcb_listed_part part = {NULL, (uint32_t)rows->rows,
                                writer->options.bare ? 0 : table.image.content_id, table.bounds};
        status = tcb_add_new_part(files, &table.image, part, rows->count, error);
    }
    tcb_encoded_table_release(&table);
    return status;
}

/* NOLINTBEGIN(misc-no-recursion): each level has at most half the rows of the one above. */
static tcb_status write_each_part(tcb_part_files *files, tcb_writer *writer, const tcb_rowset *rows,
                                  uint64_t part_rows, part_splitter *split, tcb_error *error)
{
    TCB_TRY(tcb_rowset_start(&split->part, rows->columns, rows->count, &writer->spill, error));
    for (uint64_t left = rows->rows; left; left -= split->part.rows) {
        split->part.rows = TCB_MIN(left, part_rows);
        TCB_TRY(tcb_parallel_for(rows->count, tcb_writer_threads(writer), copy_part_column, split,
                                 error));
        TCB_TRY(tcb_write_parts(files, writer, &split->part, part_rows, error));
    }
    return TCB_OK;
}

tcb_status tcb_write_parts(tcb_part_files *files, tcb_writer *writer, const tcb_rowset *rows,
                           uint64_t part_rows, tcb_error *error)
{
    tcb_status status =
        rows->rows <= part_rows ? write_part(files, writer, rows, &part_rows, error) : TCB_ABSENT;
    if (status != TCB_ABSENT)
        return status;
    part_splitter split = {0};
    size_t size = rows->count * sizeof *split.readers;
    TCB_TRY(tcb_allocate(&writer->spill.heap, size, &split.readers, error));
    for (size_t i = 0; i < rows->count; i++)
        split.readers[i] = tcb_rows_read(&rows->columns[i].rows);
    status = write_each_part(files, writer, rows, part_rows, &split, error);
    for (size_t i = 0; i < rows->count; i++)
        tcb_rows_reader_release(&split.readers[i]);
    tcb_release(&writer->spill.heap, split.readers, size);
    tcb_rowset_release(&split.part, &writer->spill);
    return status;
}
/* NOLINTEND(misc-no-recursion) */
