/* Schemas give names and logical types to the columns of a bare file. A schema never changes once
 * made. As UTF-8 text it has one column per line:
 *
 *     id@1 int                 # a comment
 *     price double?            # the tag defaults to the column's position
 *     "drop rate"@7 float?[3]  # a quoted name takes JSON's escapes
 *     @8 datetime_utc          # no name
 *
 * Types are written as tcb_type_name() gives them, in any letter case. Other lines declare keys
 * and references: see <tcbmap/constraints.h>.
 */
#ifndef TCBMAP_SCHEMA_H
#define TCBMAP_SCHEMA_H

#include "types.h"

TCB_BEGIN_DECLS

#define TCB_MAX_SCHEMA_BYTES 268435456 /* for tcb_schema_load() */

/* A malformed schema, or a repeated name or tag, is TCB_ERR_SCHEMA with the line; more than
 * TCB_MAX_DESCRIPTORS columns are TCB_ERR_LIMIT. The input is copied, and an empty name means none.
 * `allocator` may be NULL. On failure `*schema` is NULL. */
TCB_API TCB_MUST_CHECK tcb_status tcb_schema_parse(const char *text, size_t size,
                                                   const tcb_allocator *allocator,
                                                   tcb_schema **schema, tcb_error *error);
TCB_API TCB_MUST_CHECK tcb_status tcb_schema_load(const char *path, const tcb_allocator *allocator,
                                                  tcb_schema **schema, tcb_error *error);
TCB_API TCB_MUST_CHECK tcb_status tcb_schema_create(const tcb_field *fields, size_t count,
                                                    const tcb_allocator *allocator,
                                                    tcb_schema **schema, tcb_error *error);

/* As tcb_schema_parse(), but the text may also hold the schemas of many tables, each below a line
 * such as [Item]. Then this parses that of `table`, or gives TCB_ABSENT if there is none. */
TCB_API TCB_MUST_CHECK tcb_status tcb_schema_parse_for(const char *table, const char *text,
                                                       size_t size, const tcb_allocator *allocator,
                                                       tcb_schema **schema, tcb_error *error);

/* Freeing NULL does nothing. */
TCB_API void tcb_schema_free(tcb_schema *schema);

/* The fields in order, with every tag filled in. They live as long as the schema. */
TCB_API size_t tcb_schema_count(const tcb_schema *schema);
TCB_API const tcb_field *tcb_schema_fields(const tcb_schema *schema);

TCB_END_DECLS

#endif
