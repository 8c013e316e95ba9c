#include "schema/schema.h"

#include <inttypes.h>

#include "base/arith.h"
#include "base/hash.h"
#include "format/constraints.h"
#include "kernels/kernels.h"
#include "schema/scan.h"

/* One allocation holds this struct, the fields, their hash tables by tag and name, and all text. */
struct tcb_schema {
    tcb_heap heap;
    tcb_constraints constraints;
    size_t size;
    size_t count;
    size_t slot_mask;
    uint32_t *tag_slots; /* a field's position from 1, or 0 for a free slot */
    uint32_t *name_slots;
    char *next_name;
    tcb_field fields[];
};

tcb_status tcb_schema_start(uint64_t most_fields, uint64_t name_bytes,
                            const tcb_allocator *allocator, tcb_schema **schema, tcb_error *error)
{
    size_t capacity = (size_t)TCB_MIN(most_fields, TCB_MAX_DESCRIPTORS);
    size_t slots = 2;
    while (slots < 2 * capacity)
        slots *= 2;
    size_t slot_bytes = 2 * slots * sizeof(uint32_t);
    size_t fixed_bytes = sizeof(tcb_schema) + capacity * sizeof(tcb_field) + slot_bytes;
    uint64_t size = tcb_size_add(fixed_bytes + capacity, name_bytes);

    tcb_heap heap;
    tcb_heap_init(&heap, allocator, TCB_NO_LIMIT);
    tcb_schema *made;
    TCB_TRY(tcb_allocate(&heap, size, &made, error));
    *made = (tcb_schema){.heap = heap, .size = (size_t)size, .slot_mask = slots - 1};
    made->constraints = tcb_constraints_start(&made->heap);
    made->tag_slots = memset(made->fields + capacity, 0, slot_bytes);
    made->name_slots = made->tag_slots + slots;
    made->next_name = (char *)(made->name_slots + slots);
    *schema = made;
    return TCB_OK;
}

/* The slot of the field with this tag or name, or the free slot where it belongs. */
static uint32_t *slot_of_tag(const tcb_schema *schema, int32_t tag)
{
    size_t at = (size_t)tcb_hash(&tag, sizeof tag, 0) & schema->slot_mask;
    while (schema->tag_slots[at] && schema->fields[schema->tag_slots[at] - 1].tag != tag)
        at = (at + 1) & schema->slot_mask;
    return &schema->tag_slots[at];
}

static uint32_t *slot_of_name(const tcb_schema *schema, tcb_string name)
{
    size_t at = (size_t)tcb_hash(name.data, name.size, 0) & schema->slot_mask;
    for (; schema->name_slots[at]; at = (at + 1) & schema->slot_mask) {
        const char *known = schema->fields[schema->name_slots[at] - 1].name;
        if (!strncmp(known, name.data, name.size) && !known[name.size])
            break;
    }
    return &schema->name_slots[at];
}

tcb_status tcb_check_declaration(tcb_string name, int32_t tag, tcb_type type, tcb_error *error)
{
    if (tag < 0)
        return TCB_FAIL(error, TCB_ERR_SCHEMA, "tag %" PRId32 " is negative", tag);
    const char *fault = tcb_type_fault(type);
    if (fault)
        return TCB_FAIL(error, TCB_ERR_SCHEMA, "%s", fault);
    if (memchr(name.data, 0, name.size) ||
        !tcb_kernels()->is_utf8((const uint8_t *)name.data, name.size))
        return TCB_FAIL(error, TCB_ERR_SCHEMA, "a name must be UTF-8 without NUL");
    return TCB_OK;
}

static tcb_string text_or_empty(const char *text)
{
    return text ? (tcb_string){text, strlen(text)} : (tcb_string){"", 0};
}

/* A terminated copy, or NULL for empty text. */
static const char *keep_in_schema(tcb_schema *schema, tcb_string text)
{
    if (!text.size)
        return NULL;
    char *copy = memcpy(schema->next_name, text.data, text.size);
    copy[text.size] = '\0';
    schema->next_name += text.size + 1;
    return copy;
}

tcb_status tcb_schema_add(tcb_schema *schema, tcb_string name, int32_t tag, tcb_type type,
                          tcb_error *error)
{
    if (schema->count == TCB_MAX_DESCRIPTORS)
        return TCB_FAIL(error, TCB_ERR_LIMIT, "the schema passes the limit of %d columns",
                        TCB_MAX_DESCRIPTORS);
    TCB_TRY(tcb_check_declaration(name, tag, type, error));
    type.zone = keep_in_schema(schema, text_or_empty(type.zone));
    type.origin = keep_in_schema(schema, text_or_empty(type.origin));
    tcb_field *field = &schema->fields[schema->count++];
    *field = (tcb_field){keep_in_schema(schema, name), tag ? tag : (int32_t)schema->count, type};

    uint32_t *slot = slot_of_tag(schema, field->tag);
    if (*slot)
        return TCB_FAIL(error, TCB_ERR_SCHEMA, "tag %" PRId32 "%s is repeated from column %" PRIu32,
                        field->tag, tag ? "" : " (by position)", *slot);
    *slot = (uint32_t)schema->count;
    if (!field->name)
        return TCB_OK;
    slot = slot_of_name(schema, name);
    if (*slot)
        return TCB_FAIL(error, TCB_ERR_SCHEMA, "the name is repeated from column %" PRIu32 ": %s",
                        *slot, field->name);
    *slot = (uint32_t)schema->count;
    return TCB_OK;
}

int32_t tcb_schema_tag_of(const tcb_schema *schema, tcb_string name)
{
    uint32_t position = *slot_of_name(schema, name);
    if (position)
        return schema->fields[position - 1].tag;
    int32_t tag = tcb_scan_literal(&name, "c") ? tcb_scan_number(&name) : 0;
    position = name.size ? 0 : *slot_of_tag(schema, tag);
    return position && !schema->fields[position - 1].name ? tag : 0;
}

static bool type_in_schema(const void *columns, int32_t tag, tcb_type *type)
{
    const tcb_schema *schema = columns;
    uint32_t position = *slot_of_tag(schema, tag);
    if (position)
        *type = schema->fields[position - 1].type;
    return position;
}

tcb_status tcb_schema_constrain(tcb_schema *schema, const tcb_constraint *constraint,
                                tcb_error *error)
{
    return tcb_constraints_add(&schema->constraints, constraint, type_in_schema, schema, error);
}

static tcb_status add_fields(tcb_schema *schema, const tcb_field *fields, size_t count,
                             tcb_error *error)
{
    for (size_t i = 0; i < count; i++) {
        tcb_status status = tcb_schema_add(schema, text_or_empty(fields[i].name), fields[i].tag,
                                           fields[i].type, error);
        if (status < 0) {
            tcb_error_prefix(error, "column %zu", i + 1);
            return status;
        }
    }
    return TCB_OK;
}

tcb_status tcb_schema_create_constrained(const tcb_field *fields, size_t count,
                                         const tcb_constraint *constraints, size_t constraint_count,
                                         const tcb_allocator *allocator, tcb_schema **schema,
                                         tcb_error *error)
{
    *schema = NULL;
    uint64_t text_bytes = 0;
    for (size_t i = 0; i < count; i++)
        text_bytes += (uint64_t)text_or_empty(fields[i].name).size +
                      text_or_empty(fields[i].type.zone).size + 1 +
                      text_or_empty(fields[i].type.origin).size + 1;
    tcb_schema *made;
    TCB_TRY(tcb_schema_start(count, text_bytes, allocator, &made, error));
    tcb_status status = add_fields(made, fields, count, error);
    for (size_t i = 0; i < constraint_count && status == TCB_OK; i++)
        status = tcb_schema_constrain(made, &constraints[i], error);
    if (status < 0)
        tcb_schema_free(made);
    else
        *schema = made;
    return status;
}

tcb_status tcb_schema_create(const tcb_field *fields, size_t count, const tcb_allocator *allocator,
                             tcb_schema **schema, tcb_error *error)
{
    return tcb_schema_create_constrained(fields, count, NULL, 0, allocator, schema, error);
}

void tcb_schema_free(tcb_schema *schema)
{
    if (!schema)
        return;
    tcb_constraints_release(&schema->constraints);
    tcb_release(&schema->heap, schema, schema->size);
}

const tcb_constraint *tcb_schema_constraints(const tcb_schema *schema, size_t *count)
{
    return tcb_constraints_list(&schema->constraints, count);
}

size_t tcb_schema_count(const tcb_schema *schema)
{
    return schema->count;
}

const tcb_field *tcb_schema_fields(const tcb_schema *schema)
{
    return schema->fields;
}
