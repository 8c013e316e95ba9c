#include "schema/schema.h"

#include <inttypes.h>

#include "base/arith.h"
#include "base/hash.h"
#include "kernels/kernels.h"

/* One allocation: this, the fields, two hash tables that find repeats, and the names. */
struct tcb_schema {
    tcb_heap heap;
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
    made->tag_slots = memset(made->fields + capacity, 0, slot_bytes);
    made->name_slots = made->tag_slots + slots;
    made->next_name = (char *)(made->name_slots + slots);
    *schema = made;
    return TCB_OK;
}

static bool fields_share_tag(const tcb_field *a, const tcb_field *b)
{
    return a->tag == b->tag;
}

static bool fields_share_name(const tcb_field *a, const tcb_field *b)
{
    return strcmp(a->name, b->name) == 0;
}

/* Enters the newest field in a hash table. Gives the position of an earlier one like it, or 0. */
static uint32_t enter_newest_field(tcb_schema *schema, uint32_t *slots, uint64_t hash,
                                   bool (*alike)(const tcb_field *, const tcb_field *))
{
    size_t at = (size_t)hash & schema->slot_mask;
    for (; slots[at]; at = (at + 1) & schema->slot_mask)
        if (alike(&schema->fields[slots[at] - 1], &schema->fields[schema->count - 1]))
            return slots[at];
    slots[at] = (uint32_t)schema->count;
    return 0;
}

static bool is_declarable(tcb_type type)
{
    return (unsigned)type.element < TCB_UNKNOWN && (unsigned)type.logical <= TCB_TIMESPAN &&
           (type.logical == TCB_PLAIN || type.element == TCB_BIGINT) &&
           (type.array || (!type.element_nullable && !type.fixed_length)) &&
           type.fixed_length <= TCB_MAX_ROWS;
}

tcb_status tcb_check_declaration(tcb_string name, int32_t tag, tcb_type type, tcb_error *error)
{
    if (tag < 0)
        return TCB_FAIL(error, TCB_ERR_SCHEMA, "tag %" PRId32 " is negative", tag);
    if (!is_declarable(type))
        return TCB_FAIL(error, TCB_ERR_SCHEMA, "the type is not one that a column can have");
    if (memchr(name.data, 0, name.size) ||
        !tcb_kernels()->is_utf8((const uint8_t *)name.data, name.size))
        return TCB_FAIL(error, TCB_ERR_SCHEMA, "a name must be UTF-8 without NUL");
    return TCB_OK;
}

tcb_status tcb_schema_add(tcb_schema *schema, tcb_string name, int32_t tag, tcb_type type,
                          tcb_error *error)
{
    if (schema->count == TCB_MAX_DESCRIPTORS)
        return TCB_FAIL(error, TCB_ERR_LIMIT, "the schema passes the limit of %d columns",
                        TCB_MAX_DESCRIPTORS);
    TCB_TRY(tcb_check_declaration(name, tag, type, error));
    tcb_field *field = &schema->fields[schema->count++];
    *field = (tcb_field){NULL, tag ? tag : (int32_t)schema->count, type};

    uint64_t hash = tcb_hash(&field->tag, sizeof field->tag, 0);
    uint32_t earlier = enter_newest_field(schema, schema->tag_slots, hash, fields_share_tag);
    if (earlier)
        return TCB_FAIL(error, TCB_ERR_SCHEMA, "tag %" PRId32 "%s is repeated from column %" PRIu32,
                        field->tag, tag ? "" : " (by position)", earlier);
    if (!name.size)
        return TCB_OK;

    field->name = memcpy(schema->next_name, name.data, name.size);
    schema->next_name[name.size] = '\0';
    schema->next_name += name.size + 1;
    hash = tcb_hash(name.data, name.size, 0);
    earlier = enter_newest_field(schema, schema->name_slots, hash, fields_share_name);
    if (earlier)
        return TCB_FAIL(error, TCB_ERR_SCHEMA, "the name is repeated from column %" PRIu32 ": %s",
                        earlier, field->name);
    return TCB_OK;
}

static tcb_string declared_name(const tcb_field *field)
{
    const char *name = field->name ? field->name : "";
    return (tcb_string){name, strlen(name)};
}

tcb_status tcb_schema_create(const tcb_field *fields, size_t count, const tcb_allocator *allocator,
                             tcb_schema **schema, tcb_error *error)
{
    *schema = NULL;
    uint64_t name_bytes = 0;
    for (size_t i = 0; i < count; i++)
        name_bytes = tcb_size_add(name_bytes, declared_name(&fields[i]).size);
    tcb_schema *made;
    TCB_TRY(tcb_schema_start(count, name_bytes, allocator, &made, error));
    for (size_t i = 0; i < count; i++) {
        tcb_status status =
            tcb_schema_add(made, declared_name(&fields[i]), fields[i].tag, fields[i].type, error);
        if (status < 0) {
            tcb_error_prefix(error, "column %zu", i + 1);
            tcb_schema_free(made);
            return status;
        }
    }
    *schema = made;
    return TCB_OK;
}

void tcb_schema_free(tcb_schema *schema)
{
    if (schema)
        tcb_release(&schema->heap, schema, schema->size);
}

size_t tcb_schema_count(const tcb_schema *schema)
{
    return schema->count;
}

const tcb_field *tcb_schema_fields(const tcb_schema *schema)
{
    return schema->fields;
}
