/* The steps that turn a table's bytes into columns, in the order that opening takes them. */
#ifndef TCB_TABLE_LOAD_H
#define TCB_TABLE_LOAD_H

#include "table/handle.h"

/* Checks the MAC and takes the key, once the clear part of the header is read. */
TCB_MUST_CHECK tcb_status tcb_load_seal(tcb_table *table, const tcb_options *options,
                                        tcb_error *error);

/* Reads the rest of the header, from byte `at`, and makes the slots and the columns. */
TCB_MUST_CHECK tcb_status tcb_load_descriptors(tcb_table *table, size_t at, tcb_error *error);

/* Checks the ROOT extension, if there is one, and takes names and logical types from it. */
TCB_MUST_CHECK tcb_status tcb_load_root(tcb_table *table, tcb_error *error);

/* Checks that SUMS is the one that the content id was made from. This reads all of SUMS. */
TCB_MUST_CHECK tcb_status tcb_check_content_id(tcb_table *table, tcb_error *error);

TCB_MUST_CHECK tcb_status tcb_load_schema(tcb_table *table, const tcb_schema *schema,
                                          tcb_error *error);

/* The last step of tcb_load_schema(). */
TCB_MUST_CHECK tcb_status tcb_load_constraints(tcb_table *table, const tcb_schema *schema,
                                               tcb_error *error);

/* NULL if no descriptor has this tag. */
tcb_slot *tcb_slot_by_tag(const tcb_table *table, int32_t tag);

#endif
