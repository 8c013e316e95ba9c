/* Schemas for many tables in one text, read and written. Each follows a line with its table's name:
 *
 *     [Item]
 *     id int
 *     ["a name with ] in it"]
 */
#ifndef TCB_SCHEMA_SECTIONS_H
#define TCB_SCHEMA_SECTIONS_H

#include "base/buffer.h"
#include "tcbmap/types.h"

/* `body` points into the text, and has not been parsed. */
typedef tcb_status tcb_section_visitor(void *context, const char *name, tcb_string body,
                                       tcb_error *error);

TCB_MUST_CHECK tcb_status tcb_schema_sections_read(tcb_string text, tcb_heap *heap,
                                                   tcb_section_visitor *visit, void *context,
                                                   tcb_error *error);

TCB_MUST_CHECK tcb_status tcb_schema_section_parse(const char *name, tcb_string body,
                                                   const tcb_allocator *allocator,
                                                   tcb_schema **schema, tcb_error *error);
TCB_MUST_CHECK tcb_status tcb_fail_repeated_section(const char *name, tcb_error *error);

/* Appends one section. The text has no way to give a type's zone or origin. */
TCB_MUST_CHECK tcb_status tcb_schema_section_write(tcb_buffer *text, const char *name,
                                                   const tcb_schema *schema, tcb_error *error);

#endif
