/* Reading a pack: a table whose extension columns are a directory and other tables. */
#ifndef TCB_CATALOG_PACK_H
#define TCB_CATALOG_PACK_H

#include "base/buffer.h"
#include "tcbmap/table.h"

/* Start one as {.names.heap = heap}, and close it even after a failure. */
typedef struct tcb_pack {
    tcb_table *container;
    tcb_buffer names; /* terminated and ascending; a copy, because mapped bytes can change */
    size_t count;
} tcb_pack;

TCB_MUST_CHECK tcb_status tcb_pack_open(tcb_pack *pack, const char *path,
                                        const tcb_options *options, tcb_error *error);
void tcb_pack_close(tcb_pack *pack);

/* The table keeps the pack's bytes alive. After a failure it is NULL. */
TCB_MUST_CHECK tcb_status tcb_pack_open_member(const tcb_pack *pack, size_t index,
                                               const tcb_options *options, tcb_table **table,
                                               tcb_error *error);

#endif
