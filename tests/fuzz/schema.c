/* Any text is refused with its line, or gives fields that print and parse back to themselves. */
#include <stdlib.h>

#include "fuzz/target.h"
#include "print/quoting.h"
#include "schema/sections.h"

static void demand_same_fields(const tcb_schema *left, const tcb_schema *right)
{
    demand(tcb_schema_count(left) == tcb_schema_count(right));
    for (size_t i = 0; i < tcb_schema_count(left); i++) {
        tcb_field a = tcb_schema_fields(left)[i], b = tcb_schema_fields(right)[i];
        demand(a.tag > 0 && a.tag == b.tag);
        demand(a.name && b.name ? !strcmp(a.name, b.name) : a.name == b.name);
        demand(!strcmp(tcb_type_name(a.type).text, tcb_type_name(b.type).text));
    }
}

static void print_and_parse(const tcb_schema *schema)
{
    output text = {0};
    for (size_t i = 0; i < tcb_schema_count(schema); i++) {
        tcb_field field = tcb_schema_fields(schema)[i];
        put_json_string(&text, string_of(field.name ? field.name : ""),
                        (quoting){.terminal = i % 2});
        put_formatted(&text, "@%d %s\n", (int)field.tag, tcb_type_name(field.type).text);
    }
    tcb_schema *again;
    demand_ok(tcb_schema_parse(output_text(&text).data, text.size, NULL, &again, &fuzz_error));
    demand_same_fields(schema, again);
    tcb_schema_free(again);
    free(text.data);
}

/* As a pack keeps it. */
static void write_section_and_parse(const tcb_schema *schema)
{
    tcb_heap heap;
    tcb_heap_init(&heap, NULL, TCB_NO_LIMIT);
    tcb_buffer text = {.heap = &heap};
    demand_ok(tcb_schema_section_write(&text, "a]\n", schema, &fuzz_error));
    tcb_schema *again;
    demand_ok(
        tcb_schema_parse_for("a]\n", (char *)text.data, text.size, NULL, &again, &fuzz_error));
    demand_same_fields(schema, again);
    size_t constraints, constraints_again;
    (void)tcb_schema_constraints(schema, &constraints);
    (void)tcb_schema_constraints(again, &constraints_again);
    demand(constraints == constraints_again);
    tcb_schema_free(again);
    tcb_buffer_release(&text);
}

static void copy_fields(const tcb_schema *schema)
{
    tcb_schema *copy;
    demand_ok(tcb_schema_create(tcb_schema_fields(schema), tcb_schema_count(schema), NULL, &copy,
                                &fuzz_error));
    demand_same_fields(schema, copy);
    tcb_schema_free(copy);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    tcb_schema *schema;
    if (tcb_schema_parse_for("a", (const char *)data, size, NULL, &schema, &fuzz_error) < 0)
        demand_sound_error(TCB_ERR_SCHEMA);
    tcb_schema_free(schema);
    tcb_status status = tcb_schema_parse((const char *)data, size, NULL, &schema, &fuzz_error);
    if (status != TCB_OK) {
        demand(status == TCB_ERR_SCHEMA && !schema && !strncmp(fuzz_error.message, "line ", 5));
        demand_sound_error(status);
        return 0;
    }
    print_and_parse(schema);
    write_section_and_parse(schema);
    copy_fields(schema);
    tcb_schema_free(schema);
    return 0;
}
