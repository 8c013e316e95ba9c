/* Reading a pack: a table whose extension columns are a directory, schemas and other tables. */
#ifndef TCB_CATALOG_PACK_H
#define TCB_CATALOG_PACK_H

#include "table/open.h"

/* Start one with the heaps of its buffers, and close it even after a failure. The buffers are
 * copies, because mapped bytes can change. */
typedef struct tcb_pack {
    tcb_table *container;
    tcb_buffer names;   /* terminated and ascending */
    tcb_buffer schemas; /* as schema/sections.h has them */
    size_t count;
} tcb_pack;

TCB_MUST_CHECK tcb_status tcb_pack_open(tcb_pack *pack, const tcb_location *where,
                                        const tcb_options *options, tcb_error *error);
void tcb_pack_close(tcb_pack *pack);

/* A member's bytes, not yet checked. */
TCB_MUST_CHECK tcb_status tcb_pack_member_block(const tcb_pack *pack, size_t index,
                                                tcb_block **block, tcb_error *error);

/* The table keeps the pack's bytes alive. It may have to be closed even after a failure. */
TCB_MUST_CHECK tcb_status tcb_pack_open_member(const tcb_pack *pack, size_t index,
                                               const tcb_options *options, tcb_table **table,
                                               tcb_error *error);

#endif
