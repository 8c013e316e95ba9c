/* Writing packs: many tables as one file, which tcb_catalog_open() reads. */
#ifndef TCBMAP_PACK_H
#define TCBMAP_PACK_H

#include "catalog.h"
#include "writer.h"

TCB_BEGIN_DECLS

typedef struct tcb_pack_member {
    const char *name;
    const void *bytes; /* a whole table, as from tcb_writer_finish_memory() */
    size_t size;
    const tcb_schema *schema; /* kept in the pack and applied on opening; may be NULL */
} tcb_pack_member;

/* Writes the members, given in any order, as one pack that replaces `path` as tcb_writer_finish()
 * does. Equal members give equal bytes. Only their headers are checked.
 *
 * Of the options, the allocator, the keys and what goes with them apply. The keys seal the pack as
 * a whole, so that no table can be read, swapped or dropped without them. A repeated name is
 * TCB_ERR_DUPLICATE, and a table of 2 GiB or more is TCB_ERR_LIMIT. */
TCB_API TCB_MUST_CHECK tcb_status tcb_pack_write(const tcb_pack_member *members, size_t count,
                                                 const char *path,
                                                 const tcb_writer_options *options,
                                                 tcb_error *error);

/* The same for the tables of a catalog, with the schemas that it has for them. Tables that are
 * sealed on their own need no key. A pack in a folder is left out, and a table there is never
 * written over. A catalog without tables is TCB_ERR_NOT_FOUND, and a file that is replaced
 * meanwhile is TCB_ERR_STALE. */
TCB_API TCB_MUST_CHECK tcb_status tcb_pack_catalog(const tcb_catalog *catalog, const char *path,
                                                   const tcb_writer_options *options,
                                                   tcb_error *error);

TCB_END_DECLS

#endif
