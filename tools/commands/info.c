/* tcb info: one table as text, JSON or a schema, or the tables of a folder or a pack. */
#include <inttypes.h>
#include <stdlib.h>

#include "cli/reading.h"
#include "commands/commands.h"
#include "print/constraints.h"
#include "print/listing.h"

static output *const out = &standard_output;

static void put_quoted(const char *text)
{
    put_json_string(out, string_of(text), (quoting){.terminal = true});
}

static void put_listed_name(const tcb_column *column, size_t place, bool json)
{
    put_text(out, place ? "," : "");
    if (json)
        put_quoted(tcb_column_name(column));
    else
        put_schema_name(out, tcb_column_name(column), ",");
}

static void put_json_constraint(const tcb_table *table, const tcb_constraint *constraint)
{
    put_formatted(out, "{\"kind\":\"%s\",\"columns\":[", constraint_kinds[constraint->kind]);
    for (size_t i = 0; i < constraint->count; i++)
        put_listed_name(tcb_column_by_tag(table, constraint->tags[i]), i, true);
    put_char(out, ']');
    if (constraint->kind == TCB_CONSTRAINT_REF) {
        put_text(out, ",\"table\":");
        put_quoted(constraint->table);
        put_text(out, ",\"column\":");
        put_quoted(constraint->column);
    }
    put_char(out, '}');
}

/* As JSON if `line_start` is NULL. */
static bool print_constraints(const table_source *source, const char *line_start)
{
    const tcb_constraint *constraints;
    size_t count;
    tcb_error error;
    tcb_status status = tcb_table_constraints(source->table, &constraints, &count, &error);
    for (size_t i = 0; i < count; i++) {
        put_text(out, line_start ? line_start : i ? "," : "");
        if (line_start)
            put_constraint_line(out, source->table, &constraints[i]);
        else
            put_json_constraint(source->table, &constraints[i]);
    }
    return succeeded(status, source->label, &error);
}

static bool print_schema(const table_source *source)
{
    const tcb_table *table = source->table;
    for (size_t i = 0; i < tcb_column_count(table); i++) {
        const tcb_column *column = tcb_column_at(table, i);
        tcb_type type = tcb_column_type(column);
        put_text(out, type.element == TCB_UNKNOWN ? "# " : "");
        put_schema_name(out, tcb_column_name(column), "");
        put_formatted(out, "@%" PRId32 " %s\n", tcb_column_tag(column), tcb_type_name(type).text);
    }
    return print_constraints(source, "");
}

/* Such as "ARRAY of BITPACK over RAW, lengths RLE". A column from a later format is
 * listed like any other, and a damaged one fails the command. */
static bool describe_encodings(const table_source *source, const tcb_column *column, output *text)
{
    tcb_encodings found;
    tcb_error error;
    tcb_status status = tcb_column_encodings(column, &found, &error);
    if (status < 0)
        found = (tcb_encodings){.block = status == TCB_ERR_UNSUPPORTED ? "unknown" : "unreadable"};
    const char *const parts[][2] = {{"", found.block},
                                    {" of ", found.elements},
                                    {" over ", found.inner},
                                    {", lengths ", found.lengths},
                                    {", bitmap ", found.row_bitmap},
                                    {", element bitmap ", found.element_bitmap}};
    text->size = 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        put_text(text, parts[i][1] ? parts[i][0] : "");
        put_text(text, parts[i][1] ? parts[i][1] : "");
    }
    put_char(text, '\0');
    return status == TCB_ERR_UNSUPPORTED || succeeded(status, source->label, &error);
}

static void add_share(listing *rows, uint64_t bytes, uint64_t whole)
{
    uint64_t permille = (bytes * 1000 + whole / 2) / whole;
    char *percent = allocate_text("%" PRIu64 ".%" PRIu64 "%%", permille / 10, permille % 10);
    if (rows->format == FORMAT_TABLE)
        listing_add_literal(rows, percent);
    else
        listing_add(rows, &(tcb_type){.element = TCB_DOUBLE},
                    &(double){(double)bytes / (double)whole});
    free(percent);
}

static size_t part_count(const table_source *source)
{
    return tcb_dataset_part_count(source->dataset);
}

/* What the first part is, with the sizes of all parts. */
static tcb_table_info describe_parts(const table_source *source)
{
    tcb_table_info total = tcb_table_describe(source->table);
    for (size_t i = 1; i < part_count(source); i++) {
        tcb_table_info info = tcb_table_describe(tcb_dataset_part(source->dataset, i));
        total.file_bytes += info.file_bytes;
        total.extension_bytes += info.extension_bytes;
    }
    return total;
}

static uint64_t column_bytes(const table_source *source, size_t column)
{
    uint64_t total = 0;
    for (size_t i = 0; i < part_count(source); i++)
        total +=
            tcb_column_extent(tcb_column_at(tcb_dataset_part(source->dataset, i), column)).count;
    return total;
}

static bool print_columns(const table_source *source, listing_format format)
{
    static const heading headings[] = {{"tag", true},   {"name", false}, {"type", false},
                                       {"bytes", true}, {"share", true}, {"encodings", false}};
    uint64_t file_bytes = describe_parts(source).file_bytes;
    listing rows;
    listing_start_as(&rows, format, headings, COUNT_OF(headings));
    output encodings = {0};
    bool ok = true;
    for (size_t i = 0; i < tcb_column_count(source->table); i++) {
        const tcb_column *column = tcb_column_at(source->table, i);
        ok &= describe_encodings(source, column, &encodings);
        listing_start_row(&rows);
        listing_add_count(&rows, (uint64_t)tcb_column_tag(column));
        listing_add_text(&rows, tcb_column_name(column));
        listing_add_text(&rows, tcb_type_name(tcb_column_type(column)).text);
        listing_add_count(&rows, column_bytes(source, i));
        add_share(&rows, column_bytes(source, i), file_bytes);
        listing_add_text(&rows, encodings.data);
        listing_end_row(&rows);
    }
    listing_finish(&rows, true);
    free(encodings.data);
    return ok;
}

/* Each part has its own index, so a key that is in several parts counts once for each. */
static void print_index(const table_source *source, size_t number, const tcb_index *index,
                        bool json)
{
    tcb_index_info info = tcb_index_describe(index);
    for (size_t i = 1; i < part_count(source); i++) {
        if (tcb_stored_index(tcb_dataset_part(source->dataset, i), number, &index, NULL) != TCB_OK)
            continue;
        info.distinct += tcb_index_describe(index).distinct;
        info.bytes += tcb_index_describe(index).bytes;
    }
    put_text(out, json ? "{\"columns\":[" : "index       ");
    for (size_t i = 0; i < info.column_count; i++)
        put_listed_name(info.columns[i], i, json);
    put_formatted(out,
                  json ? "],\"keys\":%zu,\"bytes\":%" PRIu64 "}"
                       : " (%zu distinct keys, %" PRIu64 " bytes)\n",
                  info.distinct, info.bytes);
}

static bool print_indexes(const table_source *source, bool json)
{
    const tcb_index *index;
    tcb_error error;
    tcb_status status;
    for (size_t i = 0; (status = tcb_stored_index(source->table, i, &index, &error)) == TCB_OK;
         i++) {
        put_text(out, json && i ? "," : "");
        print_index(source, i, index, json);
    }
    return succeeded(status, source->label, &error);
}

static bool print_as_json(const table_source *source)
{
    static const char *const truth[] = {"false", "true"};
    tcb_table_info info = describe_parts(source);
    put_formatted(out,
                  "{\"version\":%" PRIu32 ",\"rows\":%" PRIu64 ",\"bytes\":%" PRIu64
                  ",\"extension_bytes\":%" PRIu64
                  ",\"checksummed\":%s,\"encrypted\":%s,\"signed\":%s,\"indexes\":[",
                  info.version, tcb_dataset_row_count(source->dataset), info.file_bytes,
                  info.extension_bytes, truth[info.checksummed], truth[info.encrypted],
                  truth[info.has_mac]);
    bool ok = print_indexes(source, true);
    put_text(out, "],\"constraints\":[");
    ok &= print_constraints(source, NULL);
    put_formatted(out, "],\"parts\":%zu,\"columns\":", part_count(source));
    ok &= print_columns(source, FORMAT_NESTED_JSON);
    put_text(out, "}\n");
    return ok;
}

static bool print_as_text(const table_source *source)
{
    tcb_table_info info = describe_parts(source);
    put_formatted(out, "version     %" PRIu32 "\n", info.version);
    put_formatted(out, "rows        %" PRIu64 "\n", tcb_dataset_row_count(source->dataset));
    if (part_count(source) > 1)
        put_formatted(out, "parts       %zu\n", part_count(source));
    put_formatted(out, "columns     %zu\n", tcb_column_count(source->table));
    put_formatted(out, "bytes       %" PRIu64, info.file_bytes);
    if (info.extension_bytes)
        put_formatted(out, " (%" PRIu64 " in extensions)", info.extension_bytes);
    put_formatted(out, "\nchecksums   %s\n", info.checksummed ? "yes" : "no");
    if (info.encrypted)
        put_text(out, "encrypted   yes\n");
    if (info.has_mac)
        put_formatted(out, "MAC         %s\n",
                      source->settings->options.mac_key ? "checked" : "not checked (no key)");
    bool ok = print_indexes(source, false);
    ok &= print_constraints(source, "constraint  ");
    put_char(out, '\n');
    return print_columns(source, FORMAT_TABLE) && ok;
}

static bool describe_table(const reading *settings, const char *path, bool json)
{
    table_source source;
    bool ok = source_open(&source, settings, path);
    if (ok && option_given(settings->args, OPTION_PRINT_SCHEMA))
        ok = print_schema(&source);
    else if (ok)
        ok = json ? print_as_json(&source) : print_as_text(&source);
    source_close(&source);
    return ok;
}

static bool list_tables(const reading *settings, const char *path, const tcb_catalog *catalog,
                        bool json)
{
    static const heading headings[] = {
        {"table", false}, {"version", true}, {"rows", true}, {"columns", true}, {"bytes", true}};
    listing rows;
    listing_start_as(&rows, json ? FORMAT_JSON : FORMAT_TABLE, headings, COUNT_OF(headings));
    bool ok = true;
    for (size_t i = 0; i < tcb_catalog_count(catalog); i++) {
        table_source source;
        bool opened = source_open_member(&source, settings, path, catalog, i);
        listing_start_row(&rows);
        listing_add_text(&rows, tcb_catalog_name(catalog, i));
        if (opened) {
            listing_add_count(&rows, tcb_table_describe(source.table).version);
            listing_add_count(&rows, tcb_dataset_row_count(source.dataset));
            listing_add_count(&rows, tcb_column_count(source.table));
            listing_add_count(&rows, describe_parts(&source).file_bytes);
        }
        while (rows.column < COUNT_OF(headings))
            listing_add_text(&rows, NULL);
        listing_end_row(&rows);
        source_close(&source);
        ok &= opened;
    }
    listing_finish(&rows, true);
    return ok;
}

bool run_info(const arguments *args)
{
    const char *path = args->operands.words[0];
    bool json = option_given(args, OPTION_JSON);
    bool wants_schema = option_given(args, OPTION_PRINT_SCHEMA);
    if (json && wants_schema)
        usage_error("choose one of --json and --print-schema");
    reading settings;
    tcb_catalog *catalog = NULL;
    bool ok = reading_start(&settings, args) && (wants_schema || option_given(args, OPTION_TABLE) ||
                                                 open_if_catalog(&settings, path, &catalog));
    if (ok)
        ok = catalog ? list_tables(&settings, path, catalog, json)
                     : describe_table(&settings, path, json);
    tcb_catalog_close(catalog);
    reading_end(&settings);
    return ok;
}
