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

/* The writer holds the values, and a few stored bytes can stand for billions of them. */
static bool check_columns(const table_source *source, column_list chosen)
{
    uint64_t limit = tcb_table_describe(source->table).memory_limit;
    uint64_t bytes = 0;
    for (size_t i = 0; i < chosen.count; i++) {
        const tcb_column *column = chosen.columns[i];
        const tcb_column *elements = tcb_column_elements(column);
        size_t items = 0;
        tcb_error error;
        if (!column_succeeded(tcb_column_verify(column, &error), source, &error) ||
            !succeeded(tcb_column_length(elements ? elements : column, &items, &error),
                       source->label, &error))
            return false;
        tcb_ctype ctype = tcb_element_ctype(tcb_column_type(column).element);
        bytes += (uint64_t)items * tcb_ctype_size(ctype == TCB_AS_STRING ? TCB_AS_I32 : ctype);
        bytes += elements ? (uint64_t)tcb_row_count(source->table) * sizeof(int32_t) : 0;
    }
    return bytes <= limit ||
           FAIL(source->label,
                "the values take %" PRIu64 " bytes, past the memory limit of %" PRIu64
                "; --memory-limit sets it",
                bytes, limit);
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

static tcb_status copy_rows(const table_source *source, column_list chosen, tcb_writer *writer,
                            tcb_error *error)
{
    /* Without columns, only this carries the number of rows over. */
    tcb_status status = chosen.count ? TCB_OK : tcb_writer_add_table(writer, source->table, error);
    for (size_t i = 0; i < chosen.count && status >= 0; i++) {
        status =
            tcb_append_from(writer, i, chosen.columns[i], 0, tcb_row_count(source->table), error);
        tcb_column_evict(chosen.columns[i]);
    }
    return status;
}

static bool write_copy(const table_source *source, column_list chosen, const writing *settings)
{
    const char *path = settings->args->operands.words[1];
    tcb_field *fields = allocate(chosen.count, sizeof *fields);
    tcb_writer *writer = NULL;
    tcb_error error;
    tcb_status status = tcb_writer_open(&settings->options, &writer, &error);
    for (size_t i = 0; i < chosen.count && status >= 0; i++) {
        fields[i] = field_of(chosen.columns[i]);
        status = tcb_writer_add_column(writer, &fields[i], &error);
    }
    bool drops_indexes = settings->options.bare || option_given(settings->args, OPTION_NO_INDEX);
    bool ok = succeeded(status, source->label, &error) &&
              (drops_indexes || keep_indexes(source, chosen, writer)) &&
              writing_add_indexes(settings, writer, fields, chosen.count, source->label) &&
              succeeded(copy_rows(source, chosen, writer, &error), source->label, &error) &&
              writing_finish(writer, path);
    tcb_writer_close(writer);
    free(fields);
    return ok;
}

static bool convert_table(const table_source *source, const arguments *args, writing *settings)
{
    column_list chosen = chosen_columns(source, args);
    bool ok = keep_seals(source, args, &settings->options) && check_columns(source, chosen) &&
              write_copy(source, chosen, settings);
    free((void *)chosen.columns);
    return ok;
}

static void refuse_both(const arguments *args, option_id one, option_id other)
{
    if (option_given(args, one) && option_given(args, other))
        usage_error("--%s contradicts --%s", option_specs[one].name, option_specs[other].name);
}

bool run_convert(const arguments *args)
{
    refuse_both(args, OPTION_NO_ENCRYPT, OPTION_ENCRYPT_WITH);
    refuse_both(args, OPTION_NO_SIGN, OPTION_SIGN_WITH);
    const char *path = args->operands.words[0];
    writing to;
    reading from = {0};
    table_source source = {0};
    bool ok = writing_start(&to, args) && reading_start(&from, args);
    from.options.accept_102 = true;
    ok = ok && source_open(&source, &from, path) && convert_table(&source, args, &to);
    source_close(&source);
    reading_end(&from);
    writing_end(&to);
    return ok;
}
