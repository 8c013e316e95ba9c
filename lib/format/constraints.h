/* Lists of constraints, as schemas, writers and tables keep them. */
#ifndef TCB_FORMAT_CONSTRAINTS_H
#define TCB_FORMAT_CONSTRAINTS_H

#include "format/types.h"
#include "tcbmap/constraints.h"

/* Start one with tcb_constraints_start(). */
typedef struct tcb_constraints {
    tcb_buffer items; /* a tcb_constraint each */
    tcb_arena names;
} tcb_constraints;

static inline tcb_constraints tcb_constraints_start(tcb_heap *heap)
{
    return (tcb_constraints){{.heap = heap}, {.heap = heap}};
}

static inline const tcb_constraint *tcb_constraints_list(const tcb_constraints *list, size_t *count)
{
    *count = list->items.size / sizeof(tcb_constraint);
    return (const tcb_constraint *)(const void *)list->items.data;
}

bool tcb_same_constraint(const tcb_constraint *a, const tcb_constraint *b);

/* Gives the declared type of the column with a tag; false if there is none. */
typedef bool tcb_type_lookup(const void *columns, int32_t tag, tcb_type *type);

/* Copies a constraint into the list, unless the list has it. One that is malformed, or does not
 * suit the columns, is TCB_ERR_SCHEMA. */
TCB_MUST_CHECK tcb_status tcb_constraints_add(tcb_constraints *list,
                                              const tcb_constraint *constraint,
                                              tcb_type_lookup *lookup, const void *columns,
                                              tcb_error *error);

void tcb_constraints_release(tcb_constraints *list);

/* The block of the CONSTRAINTS extension. Reading adds to the list. */
TCB_MUST_CHECK tcb_status tcb_constraints_write(const tcb_constraints *list, tcb_buffer *out,
                                                tcb_error *error);
TCB_MUST_CHECK tcb_status tcb_constraints_read(tcb_constraints *list, tcb_input *in,
                                               tcb_type_lookup *lookup, const void *columns,
                                               tcb_error *error);

#endif
