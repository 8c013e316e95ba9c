/* Any text is refused with one message, or gives a sound table that survives `tcb cat` and another
 * import. An input is three bytes of options, perhaps a schema and a form feed, and then the text.
 */
#include <stdlib.h>
#include <tcbmap/crypto.h>
#include <unistd.h>

#include "fuzz/target.h"
#include "import/import.h"
#include "print/rows.h"

enum { OPTION_BYTES = 3, MOST_CELLS = 1 << 14 };

typedef struct imported {
    tcb_schema *schema; /* NULL if the text was refused */
    tcb_writer *writer;
    tcb_bytes bytes;
} imported;

/* Takes one of `count` choices off the options. */
static unsigned choose(unsigned *options, unsigned count)
{
    unsigned choice = *options % count;
    *options /= count;
    return choice;
}

static import_options choose_options(unsigned *bits)
{
    static const char *const encodings[8] = {[6] = "UTF-16LE", [7] = "UTF-8"};
    static const char *const null_words[] = {"NA", "-"};
    import_options options = {.null_words = null_words};
    options.format = (import_format)choose(bits, IMPORT_DETECT + 1);
    options.separator = "\0,;|"[choose(bits, 4)];
    options.header_line = choose(bits, 3);
    options.encoding = encodings[choose(bits, COUNT_OF(encodings))];
    options.null_word_count = choose(bits, 2) * COUNT_OF(null_words);
    options.date_order = (date_order)choose(bits, ORDER_MONTH_FIRST + 1);
    options.exact = choose(bits, 2);
    options.infer_absence = choose(bits, 2);
    options.no_header = choose(bits, 2);
    options.quotes = (quote_rule)choose(bits, QUOTES_DOUBLE + 1);
    options.has_escapes = choose(bits, 2);
    options.decimal_mark = "\0.,"[choose(bits, 3)];
    options.footer_lines = choose(bits, 2);
    options.rows_at = choose(bits, 2) ? "a.b" : NULL;
    return options;
}

static tcb_schema *take_schema(tcb_string *text)
{
    const char *end = memchr(text->data, '\f', text->size);
    size_t size = end ? (size_t)(end - text->data) : 0;
    tcb_schema *schema;
    if (!end || tcb_schema_parse(text->data, size, NULL, &schema, NULL) != TCB_OK)
        return NULL;
    *text = (tcb_string){end + 1, text->size - size - 1};
    return schema;
}

/* A few bytes of schema can ask for gigabytes of absent elements. */
static bool is_small(const staged_table *rows)
{
    size_t count;
    uint64_t row_cells = 0;
    const tcb_field *fields = import_fields(rows, &count);
    for (size_t i = 0; i < count; i++)
        row_cells += 1 + (uint64_t)fields[i].type.fixed_length;
    return row_cells * import_row_count(rows) <= MOST_CELLS;
}

static void count_failure(void *context, const char *message)
{
    if (strncmp(message, "note: ", 6) == 0)
        return;
    ++*(size_t *)context;
    (void)snprintf(fuzz_error.message, sizeof fuzz_error.message, "%s", message);
}

static imported write_rows(staged_table *rows)
{
    imported table;
    size_t count;
    const tcb_field *fields = import_fields(rows, &count);
    /* Only a bare file takes every tag that a schema can give. */
    const tcb_writer_options options = {.layout = TCB_LAYOUT_RAW, .bare = true};
    demand_ok(tcb_schema_create(fields, count, NULL, &table.schema, &fuzz_error));
    demand_ok(tcb_writer_open(&options, &table.writer, &fuzz_error));
    demand_ok(import_write(rows, table.writer, &fuzz_error));
    demand_ok(
        tcb_writer_finish_memory(table.writer, &table.bytes.data, &table.bytes.size, &fuzz_error));
    return table;
}

static imported import_file(FILE *file, import_options options)
{
    size_t failures = 0;
    options.on_message = count_failure;
    options.context = &failures;
    staged_table *rows = import_read(file, &options);
    demand(failures == (rows ? 0 : 1));
    imported table = rows && is_small(rows) ? write_rows(rows) : (imported){0};
    import_free(rows);
    return table;
}

static void free_imported(imported table)
{
    tcb_schema_free(table.schema);
    tcb_writer_close(table.writer);
}

/* The printer knows only standard output, so that is made a file. */
static FILE *print_table(tcb_table *table, const char *format)
{
    FILE *file = tmpfile();
    demand(file && dup2(fileno(file), STDOUT_FILENO) >= 0);
    arguments args = {.options[OPTION_OUTPUT_FORMAT] = {&format, 1}};
    table_source source = {.table = table};
    row_printer *printer = printer_open(&source, &args);
    demand(print_range(printer, (tcb_range){0, tcb_row_count(table)}));
    printer_close(printer, true);
    flush_output();
    demand(fseek(file, 0, SEEK_SET) == 0);
    return file;
}

static void print_and_import(imported first, const char *format)
{
    tcb_table *table;
    demand_ok(tcb_open_memory(first.bytes.data, first.bytes.size,
                              &(tcb_options){.schema = first.schema}, &table, &fuzz_error));
    demand_ok(tcb_verify(table, &fuzz_error));
    FILE *file = print_table(table, format);
    import_options options = {.format = strcmp(format, "csv") ? IMPORT_JSON : IMPORT_CSV,
                              .schema = first.schema};
    imported second = import_file(file, options);
    demand(second.schema && second.bytes.size == first.bytes.size);
    demand(memcmp(second.bytes.data, first.bytes.data, first.bytes.size) == 0);
    free_imported(second);
    demand(fclose(file) == 0);
    tcb_close(table);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const printed_formats[] = {"csv", "jsonl", "json"};
    if (size < OPTION_BYTES)
        return 0;
    unsigned bits = data[0] | (unsigned)data[1] << 8 | (unsigned)data[2] << 16;
    import_options options = choose_options(&bits);
    tcb_string text = {(const char *)data + OPTION_BYTES, size - OPTION_BYTES};
    tcb_schema *schema = take_schema(&text);
    options.schema = schema;

    FILE *file = fmemopen((void *)text.data, text.size, "r");
    demand(file);
    imported table = import_file(file, options);
    if (table.schema && tcb_schema_count(table.schema))
        print_and_import(table, printed_formats[choose(&bits, COUNT_OF(printed_formats))]);
    free_imported(table);
    demand(fclose(file) == 0);
    tcb_schema_free(schema);
    return 0;
}
