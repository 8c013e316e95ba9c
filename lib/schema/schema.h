/* Building a schema a field at a time. */
#ifndef TCB_SCHEMA_SCHEMA_H
#define TCB_SCHEMA_SCHEMA_H

#include "base/heap.h"
#include "tcbmap/constraints.h"
#include "tcbmap/schema.h"

/* TCB_ERR_SCHEMA unless a column can have this name, tag and type. */
TCB_MUST_CHECK tcb_status tcb_check_declaration(tcb_string name, int32_t tag, tcb_type type,
                                                tcb_error *error);

/* An empty schema with room for `most_fields` fields and `name_bytes` of names in all. */
TCB_MUST_CHECK tcb_status tcb_schema_start(uint64_t most_fields, uint64_t name_bytes,
                                           const tcb_allocator *allocator, tcb_schema **schema,
                                           tcb_error *error);

/* Checks and copies a field. An empty name means none, and a tag of 0 the position. */
TCB_MUST_CHECK tcb_status tcb_schema_add(tcb_schema *schema, tcb_string name, int32_t tag,
                                         tcb_type type, tcb_error *error);

/* The tag of the field that a reader would call `name`, which holds no NUL; or 0. */
int32_t tcb_schema_tag_of(const tcb_schema *schema, tcb_string name);

/* Checks and copies a constraint on the fields added so far. */
TCB_MUST_CHECK tcb_status tcb_schema_constrain(tcb_schema *schema, const tcb_constraint *constraint,
                                               tcb_error *error);

#endif
