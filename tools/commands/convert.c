/* tcb convert: what the input has, the output has too, unless an option drops it. */
#include <inttypes.h>
#include <stdlib.h>

#include "cli/columns.h"
#include "cli/writing.h"
#include "commands/commands.h"

static bool keep_seals(const table_source *source, const arguments *args,
                       tcb_writer_options *options)
{
    tcb_table_info info = tcb_table_describe(source->table);
    if (info.encrypted && !options->encryption_key && !option_given(args, OPTION_NO_ENCRYPT))
        options->encryption_key = source->settings->options.encryption_key;
    if (info.has_mac && !options->mac_key && !option_given(args, OPTION_NO_SIGN)) {
        options->mac_key = source->settings->options.mac_key;
        if (!options->mac_key)
            return FAIL(source->label, "the file has a MAC; keep it with --mac-key-file or "
                                       "TCB_MAC_KEY, or drop it with --no-sign");
    }
    bool sealed = options->encryption_key || options->mac_key;
    if (sealed && options->version == 103)
        return FAIL(source->label, "version 103 cannot be sealed; drop the encryption with "
                                   "--no-encrypt and the MAC with --no-sign");
    /* Otherwise the writer's default, for version 102 and for sealing 103. */
    if (!options->version && info.version > (sealed ? 103 : 102))
        options->version = info.version;
    return true;
}

static tcb_field field_of(const tcb_column *column)
{
    return (tcb_field){tcb_column_has_name(column) ? tcb_column_name(column) : NULL,
                       tcb_column_tag(column), tcb_column_type(column)};
}

static size_t position_among(column_list chosen, const tcb_column *column)
{
    size_t at = 0;
    while (at < chosen.count && chosen.columns[at] != column)
        at++;
    return at;
}

static tcb_status keep_index(const table_source *source, column_list chosen, const tcb_index *index,
                             tcb_writer *writer, tcb_error *error)
{
    tcb_index_info info = tcb_index_describe(index);
    size_t positions[TCB_MAX_KEY_COLUMNS];
    for (size_t i = 0; i < info.column_count; i++) {
        positions[i] = position_among(chosen, info.columns[i]);
        if (positions[i] == chosen.count) {
            report(source->label, "note: an index goes with column %s, which is left out",
                   tcb_column_name(info.columns[i]));
            return TCB_OK;
        }
    }
    return tcb_writer_add_index(writer, positions, info.column_count, error);
}

static bool keep_indexes(const table_source *source, column_list chosen, tcb_writer *writer)
{
    const tcb_index *index;
    tcb_error error;
    tcb_status status = TCB_OK;
    for (size_t i = 0; status == TCB_OK; i++) {
        status = tcb_stored_index(source->table, i, &index, &error);
        if (status == TCB_OK)
            status = keep_index(source, chosen, index, writer, &error);
    }
    return status >= 0 || FAIL(source->label, "%s; --no-index drops the indexes", error.message);
}

/* Its tags are the input's, which the output keeps. */
static bool is_among(const table_source *source, column_list chosen,
                     const tcb_constraint *constraint)
{
    for (size_t i = 0; i < constraint->count; i++) {
        const tcb_column *column = tcb_column_by_tag(source->table, constraint->tags[i]);
        if (position_among(chosen, column) == chosen.count) {
            report(source->label, "note: a constraint goes with column %s, which is left out",
                   tcb_column_name(column));
            return false;
        }
    }
    return true;
}

static bool keep_constraints(const table_source *source, column_list chosen, bool keeps_keys,
                             tcb_writer *writer)
{
    const tcb_constraint *constraints;
    size_t count = 0;
    tcb_error error;
    tcb_status status = tcb_table_constraints(source->table, &constraints, &count, &error);
    for (size_t i = 0; i < count && status >= 0; i++)
        if ((keeps_keys || constraints[i].kind == TCB_CONSTRAINT_REF) &&
            is_among(source, chosen, &constraints[i]))
            status = tcb_writer_add_constraint(writer, &constraints[i], &error);
    return succeeded(status, source->label, &error);
}

typedef struct conversion {
    const table_source *source;
    column_list chosen;
    tcb_writer *writer;
} conversion;

/* Pages that have been read are given back as the copy goes, so that it stays within its limit. */
static tcb_status copy_column(tcb_writer *writer, size_t number, const tcb_table *table,
                              const tcb_column *column, tcb_error *error)
{
    enum { BYTES_PER_STEP = 8 << 20 };
    /* Without checksums, only this finds damage that no row leads to. */
    tcb_status status =
        tcb_table_describe(table).checksummed ? TCB_OK : tcb_column_verify(column, error);
    size_t rows = tcb_row_count(table), first = 0;
    size_t step = rows / (tcb_column_extent(column).count / BYTES_PER_STEP + 1) + 1;
    while (status >= 0) {
        size_t count = smaller(step, rows - first);
        status = tcb_append_from(writer, number, column, first, count, error);
        tcb_column_evict(column);
        first += count;
        if (first == rows)
            break;
    }
    return status;
}

static tcb_status copy_column_task(void *context, size_t number, uint32_t worker, tcb_error *error)
{
    (void)worker;
    const conversion *job = context;
    const tcb_dataset *input = job->source->dataset;
    int32_t tag = tcb_column_tag(job->chosen.columns[number]);
    tcb_status status = TCB_OK;
    for (size_t i = 0; i < tcb_dataset_part_count(input) && status >= 0; i++) {
        const tcb_table *part = tcb_dataset_part(input, i);
        status = copy_column(job->writer, number, part, tcb_column_by_tag(part, tag), error);
    }
    return status;
}

static bool copy_rows(conversion *job, uint32_t threads)
{
    const tcb_dataset *input = job->source->dataset;
    tcb_error error;
    tcb_status status = tcb_parallel_for(job->chosen.count, threads, copy_column_task, job, &error);
    /* Without columns, only this carries the number of rows over. */
    for (size_t i = 0; !job->chosen.count && i < tcb_dataset_part_count(input) && status >= 0; i++)
        status = tcb_writer_add_table(job->writer, tcb_dataset_part(input, i), &error);
    return column_succeeded(status, job->source, &error);
}

static bool declare_columns(const conversion *job, tcb_field *fields)
{
    tcb_error error;
    for (size_t i = 0; i < job->chosen.count; i++) {
        const tcb_column *column = job->chosen.columns[i];
        fields[i] = field_of(column);
        /* Verifying a column of an unknown type gives the reader's message about it. */
        if (fields[i].type.element == TCB_UNKNOWN)
            return column_succeeded(tcb_column_verify(column, &error), job->source, &error);
        if (!succeeded(tcb_writer_add_column(job->writer, &fields[i], &error), job->source->label,
                       &error))
            return false;
    }
    return true;
}

/* Every value is copied, and a megabyte of runs can spell enough of them for days of work. */
static bool check_expansion(const conversion *job)
{
    enum { VALUES_PER_BYTE = 4096 };
    const uint64_t always_allowed = UINT64_C(1) << 33;
    const tcb_dataset *input = job->source->dataset;
    uint64_t values = 0, bytes = 0;
    for (size_t i = 0; i < tcb_dataset_part_count(input); i++) {
        const tcb_table *part = tcb_dataset_part(input, i);
        bytes += tcb_table_describe(part).file_bytes;
        for (size_t c = 0; c < job->chosen.count; c++) {
            const tcb_column *elements = tcb_column_elements(
                tcb_column_by_tag(part, tcb_column_tag(job->chosen.columns[c])));
            size_t length = 0;
            tcb_error error;
            if (elements && !column_succeeded(tcb_column_length(elements, &length, &error),
                                              job->source, &error))
                return false;
            values += (uint64_t)tcb_row_count(part) + length;
        }
    }
    return values <= always_allowed || values / VALUES_PER_BYTE <= bytes ||
           FAIL(job->source->label,
                "%" PRIu64 " bytes expand to %" PRIu64 " values, over the limit of 2^33 or %d for "
                "each byte; choose fewer columns with --columns",
                bytes, values, VALUES_PER_BYTE);
}

static bool write_copy(conversion *job, const writing *settings)
{
    const table_source *source = job->source;
    tcb_field *fields = allocate(job->chosen.count, sizeof *fields);
    tcb_error error;
    bool keeps_keys = !settings->options.bare && !option_given(settings->args, OPTION_NO_INDEX);
    bool ok =
        succeeded(tcb_writer_open(&settings->options, &job->writer, &error), source->label,
                  &error) &&
        declare_columns(job, fields) && check_expansion(job) &&
        (!keeps_keys || keep_indexes(source, job->chosen, job->writer)) &&
        keep_constraints(source, job->chosen, keeps_keys, job->writer) &&
        writing_add_indexes(settings, job->writer, fields, job->chosen.count, source->label) &&
        copy_rows(job, settings->options.threads) &&
        writing_finish(job->writer, settings->args->operands.words[1]);
    tcb_writer_close(job->writer);
    free(fields);
    return ok;
}

static bool convert_table(const table_source *source, const arguments *args, writing *settings)
{
    conversion job = {source, chosen_columns(source, args), NULL};
    /* A baseline's readers accept one version only. */
    if (!settings->options.version)
        settings->options.version = source->format_version;
    /* Reading and the program itself need a share of the limit. */
    settings->options.memory_limit -= settings->options.memory_limit / 2;
    bool ok = keep_seals(source, args, &settings->options) && writing_check_output(settings) &&
              write_copy(&job, settings);
    free((void *)job.chosen.columns);
    return ok;
}

bool run_convert(const arguments *args)
{
    const char *path = args->operands.words[0];
    writing to;
    reading from = {0};
    table_source source = {0};
    bool ok = writing_load(&to, args) && reading_start(&from, args);
    from.options.accept_102 = true;
    ok = ok && source_open(&source, &from, path) && convert_table(&source, args, &to);
    source_close(&source);
    reading_end(&from);
    writing_end(&to);
    return ok;
}
