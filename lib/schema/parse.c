/* The schema file: `name@tag type` on each line. */
#include "base/arith.h"
#include "format/format.h"
#include "kernels/kernels.h"
#include "os/source.h"
#include "schema/scan.h"
#include "schema/schema.h"

/* How much of a UTF-8 text a message quotes. */
static int excerpt_size(tcb_string text)
{
    size_t size = TCB_MIN(text.size, 60);
    while (size < text.size && (text.data[size] & 0xC0) == 0x80)
        size++;
    return (int)size;
}

static bool spells_in_any_case(tcb_string word, const char *lower)
{
    if (word.size != strlen(lower))
        return false;
    for (size_t i = 0; i < word.size; i++) {
        char letter = word.data[i];
        if ((letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter) != lower[i])
            return false;
    }
    return true;
}

static tcb_status parse_element_name(tcb_string word, tcb_type *type, tcb_error *error)
{
    if (!word.size)
        return TCB_FAIL(error, TCB_ERR_SCHEMA, "the type is missing; write `name@tag type`");
    for (tcb_element element = TCB_ENUM; element < TCB_UNKNOWN; element++) {
        for (tcb_logical logical = TCB_PLAIN; logical <= TCB_TIMESPAN; logical++) {
            *type = (tcb_type){.element = element, .logical = logical};
            if (spells_in_any_case(word, tcb_element_name(element, logical)))
                return TCB_OK;
        }
    }
    return TCB_FAIL(error, TCB_ERR_SCHEMA,
                    "\"%.*s\" is not a type (enum, bool, int, bigint, float, double, string, uuid, "
                    "datetime, datetime_utc, timespan); a name with spaces needs double quotes",
                    excerpt_size(word), word.data);
}

static tcb_status parse_type_notation(tcb_string *line, tcb_type *type, tcb_error *error)
{
    TCB_TRY(parse_element_name(tcb_scan_word(line, "?[#"), type, error));
    type->nullable = tcb_scan_symbol(line, "?");
    if (!tcb_scan_symbol(line, "["))
        return TCB_OK;
    type->array = true;
    type->element_nullable = type->nullable;
    if (!tcb_scan_symbol(line, "]")) {
        type->fixed_length = (uint32_t)tcb_scan_number(line);
        if (!type->fixed_length || !tcb_scan_symbol(line, "]"))
            return TCB_FAIL(error, TCB_ERR_SCHEMA, "an array is [] or [N], with N from 1 to %d",
                            TCB_MAX_ROWS);
    }
    type->nullable = tcb_scan_symbol(line, "?");
    return TCB_OK;
}

static tcb_status parse_column_name(tcb_string *line, tcb_buffer *scratch, tcb_string *name,
                                    tcb_error *error)
{
    if (!tcb_scan_symbol(line, "\"")) {
        *name = tcb_scan_word(line, "@#");
        return TCB_OK;
    }
    scratch->size = 0;
    TCB_TRY(tcb_scan_quoted(line, scratch, error));
    *name = (tcb_string){scratch->size ? (const char *)scratch->data : "", scratch->size};
    return TCB_OK;
}

static tcb_status parse_schema_line(tcb_string line, tcb_buffer *scratch, tcb_schema *schema,
                                    tcb_error *error)
{
    if (tcb_scan_end(&line))
        return TCB_OK;
    if (memchr(line.data, 0, line.size) ||
        !tcb_kernels()->is_utf8((const uint8_t *)line.data, line.size))
        return TCB_FAIL(error, TCB_ERR_SCHEMA, "the text is not UTF-8; save the schema as UTF-8");
    tcb_string name;
    TCB_TRY(parse_column_name(&line, scratch, &name, error));
    int32_t tag = 0;
    if (tcb_scan_symbol(&line, "@")) {
        tag = tcb_scan_number(&line);
        if (!tag)
            return TCB_FAIL(error, TCB_ERR_SCHEMA,
                            "a tag is a number from 1 to %d; a name with @ needs double quotes",
                            INT32_MAX);
    }
    tcb_type type;
    TCB_TRY(parse_type_notation(&line, &type, error));
    if (!tcb_scan_end(&line))
        return TCB_FAIL(error, TCB_ERR_SCHEMA, "\"%.*s\" follows the type; a comment starts with #",
                        excerpt_size(line), line.data);
    return tcb_schema_add(schema, name, tag, type, error);
}

/* Lines end in LF, CR LF or CR. */
static tcb_string take_schema_line(tcb_string *text)
{
    tcb_string line = {text->data, 0};
    while (line.size < text->size && line.data[line.size] != '\n' && line.data[line.size] != '\r')
        line.size++;
    *text = (tcb_string){text->data + line.size, text->size - line.size};
    (void)tcb_scan_literal(text, "\r");
    (void)tcb_scan_literal(text, "\n");
    return line;
}

static tcb_status parse_schema_lines(tcb_string text, const tcb_allocator *allocator,
                                     tcb_schema *schema, tcb_error *error)
{
    tcb_heap heap;
    tcb_heap_init(&heap, allocator, TCB_NO_LIMIT);
    tcb_buffer scratch = {.heap = &heap};
    tcb_status status = TCB_OK;
    for (size_t number = 1; text.size && status == TCB_OK; number++) {
        status = parse_schema_line(take_schema_line(&text), &scratch, schema, error);
        if (status < 0)
            tcb_error_prefix(error, "line %zu", number);
    }
    tcb_buffer_release(&scratch);
    return status;
}

tcb_status tcb_schema_parse(const char *text, size_t size, const tcb_allocator *allocator,
                            tcb_schema **schema, tcb_error *error)
{
    *schema = NULL;
    size_t lines = 0;
    for (tcb_string rest = {text, size}; rest.size; lines++)
        (void)take_schema_line(&rest);
    /* No name is longer than its spelling. */
    TCB_TRY(tcb_schema_start(lines, size, allocator, schema, error));
    tcb_status status = parse_schema_lines((tcb_string){text, size}, allocator, *schema, error);
    if (status < 0) {
        tcb_schema_free(*schema);
        *schema = NULL;
    }
    return status;
}

tcb_status tcb_schema_load(const char *path, const tcb_allocator *allocator, tcb_schema **schema,
                           tcb_error *error)
{
    *schema = NULL;
    tcb_heap heap;
    tcb_heap_init(&heap, allocator, TCB_MAX_SCHEMA_BYTES);
    /* A copy, because parsing goes over the text twice and it must not change in between. */
    tcb_source source;
    TCB_TRY(tcb_source_open(&source, path, TCB_MODE_COPY, NULL, &heap, error));
    tcb_status status =
        tcb_schema_parse((const char *)source.data, source.size, allocator, schema, error);
    tcb_source_close(&source, &heap);
    return status;
}
