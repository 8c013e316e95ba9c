/* Schemas give names and logical types to the columns of a bare file. As text, a schema has one
 * column per line, `name@tag type`; `@tag` defaults to the position, a name may be quoted, and `#`
 * starts a comment. A schema never changes once made. */
#ifndef TCBMAP_SCHEMA_H
#define TCBMAP_SCHEMA_H

#include "types.h"

TCB_BEGIN_DECLS

/* A malformed schema, or a repeated name or tag, is TCB_ERR_SCHEMA with the line. The input is
 * copied. `allocator` may be NULL. */
TCB_API TCB_MUST_CHECK tcb_status tcb_schema_parse(const char *text, size_t size,
                                                   const tcb_allocator *allocator,
                                                   tcb_schema **schema, tcb_error *error);
TCB_API TCB_MUST_CHECK tcb_status tcb_schema_load(const char *path, const tcb_allocator *allocator,
                                                  tcb_schema **schema, tcb_error *error);
TCB_API TCB_MUST_CHECK tcb_status tcb_schema_create(const tcb_field *fields, size_t count,
                                                    const tcb_allocator *allocator,
                                                    tcb_schema **schema, tcb_error *error);

/* Freeing NULL does nothing. */
TCB_API void tcb_schema_free(tcb_schema *schema);

/* The fields in order, with every tag filled in. They live as long as the schema. */
TCB_API size_t tcb_schema_count(const tcb_schema *schema);
TCB_API const tcb_field *tcb_schema_fields(const tcb_schema *schema);

TCB_END_DECLS

#endif
