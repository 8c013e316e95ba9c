#include "schema/sections.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/escape.h"
#include "schema/scan.h"
#include "schema/schema.h"

/* TCB_OK with the terminated name in `name`, or TCB_ABSENT if the line is no heading. */
static tcb_status scan_heading(tcb_string line, tcb_buffer *name, tcb_error *error)
{
    if (!tcb_scan_symbol(&line, "["))
        return TCB_ABSENT;
    name->size = 0;
    if (tcb_scan_symbol(&line, "\"")) {
        TCB_TRY(tcb_scan_quoted(&line, name, error));
    } else {
        const char *end = memchr(line.data, ']', line.size);
        size_t size = end ? (size_t)(end - line.data) : 0;
        TCB_TRY(tcb_buffer_append(name, line.data, size, error));
        line = (tcb_string){line.data + size, line.size - size};
    }
    return tcb_scan_symbol(&line, "]") && tcb_scan_end(&line)
               ? tcb_buffer_append(name, "", 1, error)
               : TCB_ABSENT;
}

/* `names` holds the name of the section that is open, and then room for the next. */
static tcb_status visit_sections(tcb_string text, tcb_buffer names[2], tcb_section_visitor *visit,
                                 void *context, tcb_error *error)
{
    tcb_string body = {0};
    for (size_t number = 1; text.size; number++) {
        tcb_string line = tcb_scan_line(&text);
        tcb_status found = scan_heading(line, &names[1], error);
        if (found == TCB_ABSENT && !body.data && !tcb_scan_end(&line))
            found = TCB_FAIL(error, TCB_ERR_SCHEMA,
                             "schemas for many tables each follow a line such as [Item]");
        if (found < 0) {
            tcb_error_prefix(error, "line %zu", number);
            return found;
        }
        if (found == TCB_ABSENT) {
            body.size = body.data ? (size_t)(text.data - body.data) : 0;
            continue;
        }
        if (body.data)
            TCB_TRY(visit(context, (const char *)names[0].data, body, error));
        tcb_buffer next = names[1];
        names[1] = names[0];
        names[0] = next;
        body = (tcb_string){text.data, 0};
    }
    return body.data ? visit(context, (const char *)names[0].data, body, error) : TCB_OK;
}

tcb_status tcb_schema_sections_read(tcb_string text, tcb_heap *heap, tcb_section_visitor *visit,
                                    void *context, tcb_error *error)
{
    tcb_buffer names[2] = {{.heap = heap}, {.heap = heap}};
    tcb_status status = visit_sections(text, names, visit, context, error);
    tcb_buffer_release(&names[0]);
    tcb_buffer_release(&names[1]);
    return status;
}

typedef struct section_search {
    const char *name;
    tcb_string body;
} section_search;

static tcb_status match_section(void *context, const char *name, tcb_string body, tcb_error *error)
{
    section_search *search = context;
    if (strcmp(name, search->name) != 0)
        return TCB_OK;
    if (search->body.data)
        return tcb_fail_repeated_section(name, error);
    search->body = body;
    return TCB_OK;
}

static bool starts_with_heading(tcb_string text)
{
    tcb_string line = {0};
    while (text.size && tcb_scan_end(&line))
        line = tcb_scan_line(&text);
    if (!tcb_scan_symbol(&line, "["))
        return false;
    const char *end = memchr(line.data, ']', line.size);
    tcb_string rest = {end ? end + 1 : NULL, end ? line.size - (size_t)(end + 1 - line.data) : 0};
    /* A column may be named [x] too, but then a type follows. */
    return tcb_scan_symbol(&line, "\"") || (end && tcb_scan_end(&rest));
}

tcb_status tcb_fail_repeated_section(const char *name, tcb_error *error)
{
    return TCB_FAIL(error, TCB_ERR_SCHEMA, "there are two schemas below [%s]", name);
}

tcb_status tcb_schema_section_parse(const char *name, tcb_string body,
                                    const tcb_allocator *allocator, tcb_schema **schema,
                                    tcb_error *error)
{
    tcb_status status = tcb_schema_parse(body.data, body.size, allocator, schema, error);
    if (status < 0)
        tcb_error_prefix(error, "below [%s]", name);
    return status;
}

tcb_status tcb_schema_parse_for(const char *table, const char *text, size_t size,
                                const tcb_allocator *allocator, tcb_schema **schema,
                                tcb_error *error)
{
    if (!starts_with_heading((tcb_string){text, size}))
        return tcb_schema_parse(text, size, allocator, schema, error);
    *schema = NULL;
    tcb_heap heap;
    tcb_heap_init(&heap, allocator, TCB_NO_LIMIT);
    section_search search = {.name = table};
    TCB_TRY(
        tcb_schema_sections_read((tcb_string){text, size}, &heap, match_section, &search, error));
    return search.body.data ? tcb_schema_section_parse(table, search.body, allocator, schema, error)
                            : TCB_ABSENT;
}

static TCB_PRINTF(3, 4) tcb_status
    append_words(tcb_buffer *text, tcb_error *error, const char *format, ...)
{
    char words[sizeof(tcb_type_text) + 16];
    va_list arguments;
    va_start(arguments, format);
    int size = vsnprintf(words, sizeof words, format, arguments);
    va_end(arguments);
    return tcb_buffer_append(text, words, (size_t)size, error);
}

static tcb_status append_quoted(tcb_buffer *text, const char *before, const char *name,
                                tcb_error *error)
{
    TCB_TRY(append_words(text, error, "%s\"", before));
    for (; *name; name++) {
        char spelled[TCB_LONGEST_ESCAPE] = {*name};
        bool is_plain = (uint8_t)*name >= ' ' && *name != '"' && *name != '\\';
        size_t size = is_plain ? 1 : tcb_escape((uint8_t)*name, spelled);
        TCB_TRY(tcb_buffer_append(text, spelled, size, error));
    }
    return append_words(text, error, "\"");
}

static tcb_status append_constraint(tcb_buffer *text, const tcb_schema *schema,
                                    const tcb_constraint *constraint, tcb_error *error)
{
    static const char *const words[] = {[TCB_CONSTRAINT_INDEX] = "@index ",
                                        [TCB_CONSTRAINT_UNIQUE] = "@unique ",
                                        [TCB_CONSTRAINT_REF] = "@ref "};
    for (size_t i = 0; i < constraint->count; i++) {
        const tcb_field *field = tcb_schema_fields(schema);
        while (field->tag != constraint->tags[i])
            field++;
        const char *before = i ? "," : words[constraint->kind];
        TCB_TRY(field->name ? append_quoted(text, before, field->name, error)
                            : append_words(text, error, "%sc%" PRId32, before, field->tag));
    }
    if (constraint->kind == TCB_CONSTRAINT_REF) {
        TCB_TRY(append_quoted(text, " ", constraint->table, error));
        TCB_TRY(append_quoted(text, ".", constraint->column, error));
    }
    return append_words(text, error, "\n");
}

tcb_status tcb_schema_section_write(tcb_buffer *text, const char *name, const tcb_schema *schema,
                                    tcb_error *error)
{
    TCB_TRY(append_quoted(text, "[", name, error));
    TCB_TRY(append_words(text, error, "]\n"));
    for (size_t i = 0; i < tcb_schema_count(schema); i++) {
        const tcb_field *field = &tcb_schema_fields(schema)[i];
        if (field->name)
            TCB_TRY(append_quoted(text, "", field->name, error));
        TCB_TRY(append_words(text, error, "@%" PRId32 " %s\n", field->tag,
                             tcb_type_name(field->type).text));
    }
    size_t count;
    const tcb_constraint *constraints = tcb_schema_constraints(schema, &count);
    for (size_t i = 0; i < count; i++)
        TCB_TRY(append_constraint(text, schema, &constraints[i], error));
    return TCB_OK;
}
