#include "exporter/baseline.h"

#include <stdlib.h>

#include "cli/report.h"
#include "exporter/json_file.h"
#include "text/parse.h"
#include "text/slice.h"

/* False if the member is malformed. A retired column gets no name; any other's is to be freed. */
static bool read_column(const json_node *column, tcb_field *field)
{
    const json_node *retired = json_member(column, "Retired");
    tcb_value tag;
    int64_t element, kind;
    if (parse_value(column->name, (tcb_type){.element = TCB_INT}, &tag, NULL) || tag.i32 < 1)
        return false;
    if (retired && !texts_equal(retired->text, string_of("false")))
        return texts_equal(retired->text, string_of("true"));
    if (!integer_member(column, "Element", &element) || element < 0 || element >= TCB_UNKNOWN ||
        !integer_member(column, "Kind", &kind) || kind < 0 || kind > 2)
        return false;
    *field = (tcb_field){string_member(column, "Name"),
                         tag.i32,
                         {.element = (tcb_element)element, .array = kind != 0}};
    return field->name != NULL;
}

static bool read_columns(const char *path, const json_node *table, tcb_schema **schema)
{
    tcb_field *fields = allocate(table->length, sizeof *fields);
    size_t count = 0;
    bool ok = true;
    for (const json_node *at = table + 1; ok && at < node_after(table); at = node_after(at)) {
        ok = read_column(at, &fields[count]) ||
             FAIL(path, "column \"%.*s\" needs a valid tag, Name, Element and Kind",
                  (int)at->name.size, at->name.data);
        count += fields[count].name != NULL;
    }
    tcb_error error;
    ok = ok && succeeded(tcb_schema_create(fields, count, NULL, schema, &error), path, &error);
    for (size_t i = 0; i < count; i++)
        free((void *)fields[i].name);
    free(fields);
    return ok;
}

static bool read_table(const char *path, const json_node *root, const char *name,
                       tcb_schema **schema)
{
    const json_node *tables = json_member(root, "Tables"), *table = json_member(tables, name);
    if (!tables || tables->kind != NODE_OBJECT)
        return FAIL(path, "this JSON is not the exporter's baseline: it has no \"Tables\"");
    if (!table || table->kind != NODE_OBJECT)
        return FAIL(path, "the baseline has no table \"%s\"; name one with --table", name);
    return read_columns(path, table, schema);
}

bool read_baseline(const char *path, tcb_string text, const char *name, tcb_schema **schema,
                   uint32_t *format_version)
{
    json_tree tree = {0};
    const json_node *root = parse_json_file(path, text, &tree);
    int64_t version;
    *format_version = integer_member(root, "BaselineVersion", &version) && version == 2 ? 107 : 0;
    bool ok = root && read_table(path, root, name, schema);
    free_json_tree(&tree);
    return ok;
}
