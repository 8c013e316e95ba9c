/* The schema file: `name@tag type`, or a constraint, on each line. */
#include <stdio.h>

#include "base/arith.h"
#include "format/types.h"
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
    for (size_t i = 0; tcb_named_type(i, type); i++)
        if (spells_in_any_case(word, tcb_element_name(type->element, type->logical)))
            return TCB_OK;
    char names[200] = "";
    for (size_t i = 0; tcb_named_type(i, type); i++)
        (void)snprintf(names + strlen(names), sizeof names - strlen(names), "%s%s", i ? ", " : "",
                       tcb_element_name(type->element, type->logical));
    return TCB_FAIL(error, TCB_ERR_SCHEMA,
                    "\"%.*s\" is not a type (%s); a name with spaces needs double quotes",
                    excerpt_size(word), word.data, names);
}

/* Takes `(P,S)`. What is malformed leaves a precision of 0, which no decimal may have. */
static void parse_decimal_digits(tcb_string *line, tcb_type *type)
{
    int32_t precision = tcb_scan_symbol(line, "(") ? tcb_scan_number(line) : -1;
    int32_t scale = tcb_scan_symbol(line, ",") ? tcb_scan_number(line) : -1;
    if (tcb_scan_symbol(line, ")") && (precision | scale) >= 0 &&
        (precision | scale) <= UINT8_MAX) {
        type->precision = (uint8_t)precision;
        type->scale = (uint8_t)scale;
    }
}

static tcb_status parse_array_notation(tcb_string *line, tcb_type *type, tcb_error *error)
{
    type->nullable = tcb_scan_symbol(line, "?");
    if (!tcb_scan_symbol(line, "["))
        return TCB_OK;
    type->array = true;
    type->element_nullable = type->nullable;
    if (!tcb_scan_symbol(line, "]")) {
        int32_t length = tcb_scan_number(line);
        type->fixed_length = (uint32_t)length;
        if (length < 1 || !tcb_scan_symbol(line, "]"))
            return TCB_FAIL(error, TCB_ERR_SCHEMA, "an array is [] or [N], with N from 1 to %d",
                            TCB_MAX_ROWS);
    }
    type->nullable = tcb_scan_symbol(line, "?");
    return TCB_OK;
}

/* Takes the type that ends a line. */
static tcb_status parse_type_notation(tcb_string line, tcb_type *type, tcb_error *error)
{
    TCB_TRY(parse_element_name(tcb_scan_word(&line, "?[(#"), type, error));
    if (type->logical == TCB_DECIMAL)
        parse_decimal_digits(&line, type);
    TCB_TRY(parse_array_notation(&line, type, error));
    const char *fault = tcb_type_fault(*type);
    if (fault)
        return TCB_FAIL(error, TCB_ERR_SCHEMA, "%s", fault);
    if (!tcb_scan_end(&line))
        return TCB_FAIL(error, TCB_ERR_SCHEMA, "\"%.*s\" follows the type; a comment starts with #",
                        excerpt_size(line), line.data);
    return TCB_OK;
}

static tcb_status check_schema_text(tcb_string line, tcb_error *error)
{
    if (memchr(line.data, 0, line.size) ||
        !tcb_kernels()->is_utf8((const uint8_t *)line.data, line.size))
        return TCB_FAIL(error, TCB_ERR_SCHEMA, "the text is not UTF-8; save the schema as UTF-8");
    return TCB_OK;
}

tcb_status tcb_type_parse(const char *text, size_t size, tcb_type *type, tcb_error *error)
{
    tcb_string line = {text, size};
    TCB_TRY(check_schema_text(line, error));
    return parse_type_notation(line, type, error);
}

/* Takes a name, in quotes or up to one of `stops`, and leaves it terminated in `scratch`. */
static tcb_status parse_name(tcb_string *line, const char *stops, tcb_buffer *scratch,
                             tcb_string *name, tcb_error *error)
{
    scratch->size = 0;
    if (tcb_scan_symbol(line, "\"")) {
        TCB_TRY(tcb_scan_quoted(line, scratch, error));
    } else {
        tcb_string word = tcb_scan_word(line, stops);
        TCB_TRY(tcb_buffer_append(scratch, word.data, word.size, error));
    }
    TCB_TRY(tcb_buffer_append(scratch, "", 1, error));
    *name = (tcb_string){(const char *)scratch->data, scratch->size - 1};
    return TCB_OK;
}

typedef struct schema_parser {
    tcb_schema *schema;
    tcb_buffer name;
    tcb_buffer table_name;
} schema_parser;

/* Takes `@unique`, `@index` or `@ref` if the line starts with one. */
static bool scan_constraint_kind(tcb_string *line, tcb_constraint_kind *kind)
{
    static const char *const words[] = {[TCB_CONSTRAINT_INDEX] = "@index",
                                        [TCB_CONSTRAINT_UNIQUE] = "@unique",
                                        [TCB_CONSTRAINT_REF] = "@ref"};
    tcb_string word = tcb_scan_word(line, "\"#");
    for (*kind = TCB_CONSTRAINT_INDEX; *kind <= TCB_CONSTRAINT_REF; ++*kind)
        if (spells_in_any_case(word, words[*kind]))
            return true;
    return false;
}

static tcb_status parse_constrained_columns(schema_parser *parser, tcb_string *line,
                                            tcb_constraint *constraint, tcb_error *error)
{
    do {
        tcb_string name;
        TCB_TRY(parse_name(line, ",#", &parser->name, &name, error));
        int32_t tag = tcb_schema_tag_of(parser->schema, name);
        if (!tag)
            return TCB_FAIL(error, TCB_ERR_SCHEMA, "the schema has no column \"%.*s\"",
                            excerpt_size(name), name.data);
        if (constraint->count == TCB_MAX_KEY_COLUMNS)
            return TCB_FAIL(error, TCB_ERR_SCHEMA, "a key has at most %d columns",
                            TCB_MAX_KEY_COLUMNS);
        constraint->tags[constraint->count++] = tag;
    } while (tcb_scan_symbol(line, ","));
    return TCB_OK;
}

static tcb_status parse_ref_target(schema_parser *parser, tcb_string *line,
                                   tcb_constraint *constraint, tcb_error *error)
{
    tcb_string table, column;
    TCB_TRY(parse_name(line, ".#", &parser->table_name, &table, error));
    if (!tcb_scan_symbol(line, "."))
        return TCB_FAIL(error, TCB_ERR_SCHEMA, "a reference is `@ref column table.column`");
    TCB_TRY(parse_name(line, "#", &parser->name, &column, error));
    constraint->table = table.data;
    constraint->column = column.data;
    return TCB_OK;
}

static tcb_status parse_constraint_line(schema_parser *parser, tcb_string line, tcb_error *error)
{
    tcb_constraint constraint = {0};
    if (!scan_constraint_kind(&line, &constraint.kind))
        return TCB_OK;
    TCB_TRY(parse_constrained_columns(parser, &line, &constraint, error));
    if (constraint.kind == TCB_CONSTRAINT_REF)
        TCB_TRY(parse_ref_target(parser, &line, &constraint, error));
    if (!tcb_scan_end(&line))
        return TCB_FAIL(error, TCB_ERR_SCHEMA,
                        "\"%.*s\" follows the constraint; commas part a key's columns, and a name "
                        "with spaces needs double quotes",
                        excerpt_size(line), line.data);
    return tcb_schema_constrain(parser->schema, &constraint, error);
}

static tcb_status parse_column_line(schema_parser *parser, tcb_string line, tcb_error *error)
{
    if (tcb_scan_end(&line))
        return TCB_OK;
    TCB_TRY(check_schema_text(line, error));
    tcb_string rest = line, name;
    tcb_constraint_kind kind;
    if (scan_constraint_kind(&rest, &kind))
        return TCB_OK;
    TCB_TRY(parse_name(&line, "@#", &parser->name, &name, error));
    int32_t tag = 0;
    if (tcb_scan_symbol(&line, "@")) {
        tag = tcb_scan_number(&line);
        if (tag < 1)
            return TCB_FAIL(error, TCB_ERR_SCHEMA, "a tag is a number from 1 to %d; %s", INT32_MAX,
                            name.size ? "a name with @ needs double quotes"
                                      : "a constraint is @unique, @index or @ref");
    }
    tcb_type type;
    TCB_TRY(parse_type_notation(line, &type, error));
    return tcb_schema_add(parser->schema, name, tag, type, error);
}

static tcb_status parse_each_line(schema_parser *parser, tcb_string text,
                                  tcb_status (*parse)(schema_parser *, tcb_string, tcb_error *),
                                  tcb_error *error)
{
    for (size_t number = 1; text.size; number++) {
        tcb_status status = parse(parser, tcb_scan_line(&text), error);
        if (status < 0) {
            tcb_error_prefix(error, "line %zu", number);
            return status;
        }
    }
    return TCB_OK;
}

/* Columns come first, so that a constraint may stand above the columns that it names. */
static tcb_status parse_schema_lines(tcb_string text, const tcb_allocator *allocator,
                                     tcb_schema *schema, tcb_error *error)
{
    tcb_heap heap;
    tcb_heap_init(&heap, allocator, TCB_NO_LIMIT);
    schema_parser parser = {schema, {.heap = &heap}, {.heap = &heap}};
    tcb_status status = parse_each_line(&parser, text, parse_column_line, error);
    if (status == TCB_OK)
        status = parse_each_line(&parser, text, parse_constraint_line, error);
    tcb_buffer_release(&parser.name);
    tcb_buffer_release(&parser.table_name);
    return status;
}

tcb_status tcb_schema_parse(const char *text, size_t size, const tcb_allocator *allocator,
                            tcb_schema **schema, tcb_error *error)
{
    *schema = NULL;
    size_t lines = 0;
    for (tcb_string rest = {text, size}; rest.size; lines++)
        (void)tcb_scan_line(&rest);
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
    /* A copy, because parsing goes over the text more than once and the text must not change in
     * between. */
    tcb_source source;
    TCB_TRY(tcb_source_open(&source, path, TCB_MODE_COPY, NULL, &heap, error));
    tcb_status status =
        tcb_schema_parse((const char *)source.data, source.size, allocator, schema, error);
    tcb_source_close(&source, &heap);
    return status;
}
