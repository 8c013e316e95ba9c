/* Finishing: checking and sorting the rows, and sending the table where it is to go. */
#include <inttypes.h>

#include "writer/parts.h"
#include "writer/row_buffer.h"
#include "writer/sort.h"

typedef struct finishing {
    tcb_writer *writer;
    tcb_rowset appended;
    tcb_rowset sorted;
    const tcb_rowset *rows; /* one of those two */
    tcb_encoded_table table;
    tcb_part_files files; /* opened only where parts are written or replaced */
} finishing;

static tcb_status collect_rows(tcb_writer *writer, tcb_rowset *rows, tcb_error *error)
{
    *rows = (tcb_rowset){tcb_writer_columns(writer), tcb_writer_column_count(writer), 0};
    rows->rows = rows->count ? rows->columns->rows.count : writer->rows_without_columns;
    for (size_t i = 0; i < rows->count; i++) {
        tcb_writer_column *column = &rows->columns[i];
        tcb_status status =
            column->rows.count == rows->rows
                ? tcb_column_rows_flush(&column->rows, error)
                : TCB_FAIL(error, TCB_ERR_ARGUMENT,
                           "it has %" PRIu64 " rows, but the first column has %" PRIu64,
                           column->rows.count, rows->rows);
        TCB_TRY(tcb_blame_field(&column->field, status, error));
    }
    return TCB_OK;
}

static tcb_status order_rows(finishing *job, tcb_error *error)
{
    tcb_writer *writer = job->writer;
    job->rows = writer->order.count ? &job->sorted : &job->appended;
    if (!writer->order.count)
        return TCB_OK;
    return tcb_sort_rows(writer, &job->appended, &writer->order, &job->sorted, error);
}

/* A stored index has seen whether its key repeats. Messages number the rows as appended. */
static tcb_status check_unique_keys(finishing *job, tcb_error *error)
{
    const tcb_encoded_table *table = &job->table;
    for (size_t i = 0; i < tcb_writer_index_count(job->writer); i++) {
        const tcb_key_columns *key = &tcb_writer_indexes(job->writer)[i];
        if (key->unique && (i >= table->index_count || table->indexes[i].has_repeats))
            TCB_TRY(tcb_check_unique_key(job->writer, &job->appended, key, error));
    }
    return TCB_OK;
}

static tcb_status encode_one_table(finishing *job, tcb_error *error)
{
    const tcb_writer_options *options = &job->writer->options;
    if (options->append || options->part_rows)
        return TCB_FAIL(error, TCB_ERR_ARGUMENT, "a table in parts can only be written to a path");
    TCB_TRY(collect_rows(job->writer, &job->appended, error));
    TCB_TRY(order_rows(job, error));
    TCB_TRY(tcb_encode_table(&job->table, job->writer, job->rows, error));
    if (job->table.excess)
        return tcb_fail_too_large(&job->table, "write to a path, where it is split into parts",
                                  error);
    return check_unique_keys(job, error);
}

static tcb_status end_finishing(finishing *job, tcb_status status)
{
    tcb_encoded_table_release(&job->table);
    tcb_part_files_close(&job->files);
    tcb_rowset_release(&job->sorted, &job->writer->spill);
    return status;
}

static tcb_status open_part_files(finishing *job, const char *path, tcb_error *error)
{
    tcb_writer *writer = job->writer;
    return job->files.path ? TCB_OK
                           : tcb_part_files_open(&job->files, &writer->options, path,
                                                 &writer->spill.scratch, error);
}

static tcb_status finish_in_parts(finishing *job, const char *path, uint64_t part_rows,
                                  tcb_error *error)
{
    TCB_TRY(check_unique_keys(job, error));
    TCB_TRY(open_part_files(job, path, error));
    TCB_TRY(tcb_write_parts(&job->files, job->writer, job->rows, part_rows, error));
    return tcb_commit_parts(&job->files, job->rows->count, error);
}

/* The rows are tried as one table first, which tells how far they pass the limits. */
static tcb_status finish_whole_or_split(finishing *job, const char *path, tcb_error *error)
{
    TCB_TRY(tcb_encode_table(&job->table, job->writer, job->rows, error));
    if (job->table.excess) {
        uint64_t part_rows = tcb_fitting_rows(job->writer, job->rows->rows, job->table.excess);
        tcb_encoded_table_release(&job->table);
        job->table = (tcb_encoded_table){0};
        return finish_in_parts(job, path, part_rows, error);
    }
    TCB_TRY(check_unique_keys(job, error));
    if (!tcb_may_be_part_list(path))
        return tcb_image_replace(&job->table.image, path, path, error);
    TCB_TRY(open_part_files(job, path, error));
    return tcb_commit_table(&job->files, &job->table.image, error);
}

static tcb_status finish_at_path(finishing *job, const char *path, tcb_error *error)
{
    const tcb_writer_options *options = &job->writer->options;
    TCB_TRY(tcb_writer_check_path(options, path, error));
    TCB_TRY(collect_rows(job->writer, &job->appended, error));
    bool extends = false;
    if (options->append) {
        TCB_TRY(open_part_files(job, path, error));
        tcb_status status = tcb_extend_table(&job->files, job->writer, &job->appended, error);
        extends = status == TCB_OK;
        if (status < 0 || (extends && !job->appended.rows))
            return status;
    }
    TCB_TRY(order_rows(job, error));
    uint64_t part_rows = options->part_rows ? options->part_rows : UINT64_MAX;
    if (extends || job->rows->rows > part_rows)
        return finish_in_parts(job, path, part_rows, error);
    return finish_whole_or_split(job, path, error);
}

tcb_status tcb_writer_finish(tcb_writer *writer, const char *path, tcb_error *error)
{
    finishing job = {.writer = writer};
    return end_finishing(&job, finish_at_path(&job, path, error));
}

tcb_status tcb_writer_finish_fd(tcb_writer *writer, int fd, tcb_error *error)
{
    finishing job = {.writer = writer};
    tcb_status status = encode_one_table(&job, error);
    if (status == TCB_OK)
        status = tcb_image_write(&job.table.image, tcb_file_of_descriptor(fd), error);
    return end_finishing(&job, status);
}

static tcb_status finish_in_buffer(finishing *job, tcb_buffer *out, tcb_error *error)
{
    TCB_TRY(encode_one_table(job, error));
    TCB_TRY(tcb_buffer_reserve(out, job->table.image.size, error));
    TCB_TRY(tcb_image_emit(&job->table.image, tcb_append_to_buffer, out, error));
    return tcb_buffer_append(&job->writer->outputs, out, sizeof *out, error);
}

tcb_status tcb_writer_finish_memory(tcb_writer *writer, const uint8_t **bytes, size_t *size,
                                    tcb_error *error)
{
    finishing job = {.writer = writer};
    tcb_buffer table = {.heap = &writer->spill.heap};
    tcb_status status = finish_in_buffer(&job, &table, error);
    if (status < 0)
        tcb_buffer_release(&table);
    *bytes = table.data;
    *size = table.size;
    return end_finishing(&job, status);
}
