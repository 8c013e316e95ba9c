#include <string.h>

#include "cases.h"

static void keep_message(void *context, const char *message)
{
    imported *result = context;
    size_t size = strlen(result->messages);
    result->failures += strncmp(message, "note: ", 6) != 0;
    (void)snprintf(result->messages + size, sizeof result->messages - size, "%s\n", message);
}

imported import_text(char *text, size_t size, import_options options)
{
    imported result = {0};
    options.on_message = keep_message;
    options.context = &result;
    options.keeps_lines = true;
    FILE *file = fmemopen(text, size, "r");
    require(file);
    staged_table *rows = import_read(file, &options);
    require(fclose(file) == 0);
    if (!rows)
        return result;
    const uint8_t *bytes;
    assert_ok(tcb_writer_open(NULL, &result.writer, &test_error));
    assert_ok(import_write(rows, result.writer, &test_error));
    if (import_row_count(rows))
        result.last_line = import_line_of(rows, import_row_count(rows) - 1);
    import_free(rows);
    assert_ok(tcb_writer_finish_memory(result.writer, &bytes, &size, &test_error));
    assert_ok(tcb_open_memory(bytes, size, NULL, &result.table, &test_error));
    result.bytes = (tcb_string){(const char *)bytes, size};
    return result;
}

void close_imported(imported result)
{
    tcb_close(result.table);
    tcb_writer_close(result.writer);
}
