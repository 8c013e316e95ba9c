/* Catalogs: the tables of a folder or a pack, opened by name on first use.
 *
 * A catalog keeps no file descriptor and never mixes two generations of its tables. A pack is one
 * mapping, and gives the same tables whatever is renamed over it. A folder is listed when it is
 * opened; a table whose file is replaced, changed or removed between then and its first use is
 * TCB_ERR_STALE, which tcb_catalog_load() rules out. <tcbmap/table.h> says what changing a mapped
 * file in place does. Any number of threads may share a catalog.
 *
 * A table's name is its file's name less the extension, and case counts. The tables of a folder are
 *   - the files that end in .tcb, .bytes, .tcb.bytes or .scb, and
 *   - any other file that starts as a table does,
 * but never hidden files, subfolders, leftovers (Item.tcb.1, Item.tcb~, .bak, .old, .orig, .tmp) or
 * companions (.csv, .json, .jsonl, .meta, .schema, .tsv). If two files give one name, using that
 * name is TCB_ERR_DUPLICATE.
 */
#ifndef TCBMAP_CATALOG_H
#define TCBMAP_CATALOG_H

#include "table.h"

TCB_BEGIN_DECLS

typedef struct tcb_catalog tcb_catalog;

/* Opens a folder or a pack; any other table is TCB_ERR_TYPE. The options, keys and schema are
 * copied, and apply to each table on its own. On failure `*catalog` is NULL. */
TCB_API TCB_MUST_CHECK tcb_status tcb_catalog_open(const char *path, const tcb_options *options,
                                                   tcb_catalog **catalog, tcb_error *error);

/* Closes its tables too, except those kept with tcb_retain(). Closing NULL does nothing. */
TCB_API void tcb_catalog_close(tcb_catalog *catalog);

/* Opens every table now. After that, asking for one cannot fail, allocate or take a lock. */
TCB_API TCB_MUST_CHECK tcb_status tcb_catalog_load(const tcb_catalog *catalog, tcb_error *error);

/* The tables are numbered from 0 in strcmp order of their names. A name is NULL past the last
 * table; so is a file's name within the folder, which is also NULL in a pack. */
TCB_API size_t tcb_catalog_count(const tcb_catalog *catalog);
TCB_API const char *tcb_catalog_name(const tcb_catalog *catalog, size_t index);
TCB_API const char *tcb_catalog_file(const tcb_catalog *catalog, size_t index);

/* The table belongs to the catalog. An unknown name is TCB_ERR_NOT_FOUND; other messages start
 * with the file's name, or the table's in a pack. On failure `*table` is NULL, the other tables are
 * not affected, and the next call tries again. */
TCB_API TCB_MUST_CHECK tcb_status tcb_catalog_table(const tcb_catalog *catalog, const char *name,
                                                    const tcb_table **table, tcb_error *error);
TCB_API TCB_MUST_CHECK tcb_status tcb_catalog_table_at(const tcb_catalog *catalog, size_t index,
                                                       const tcb_table **table, tcb_error *error);

/* Opens a table for the caller alone, who closes it before or after the catalog. `schema` takes the
 * place of the catalog's, unless it is NULL. */
TCB_API TCB_MUST_CHECK tcb_status tcb_catalog_open_table(const tcb_catalog *catalog,
                                                         const char *name, const tcb_schema *schema,
                                                         tcb_table **table, tcb_error *error);

/* As tcb_verify, for each table in turn and then a pack's own bytes, up to the first fault. */
TCB_API TCB_MUST_CHECK tcb_status tcb_catalog_verify(const tcb_catalog *catalog, tcb_error *error);

/* Opened as a table, a pack has no rows or columns. This tells it from an empty table. */
TCB_API bool tcb_is_pack(const tcb_table *table);

#define TCB_MAX_PACKED_TABLES 16384

/* Writes the tables of `folder`, byte for byte, as one pack that replaces `path` as
 * tcb_writer_finish() does. Equal tables give equal bytes. Sealed tables stay sealed and need no
 * key; their names are not secret. Only headers are checked, so verify the folder first.
 *
 * A pack in the folder is left out, and a table there is never written over. A folder without
 * tables is TCB_ERR_NOT_FOUND, a table of 2 GiB or more is TCB_ERR_LIMIT, and one that is replaced
 * meanwhile is TCB_ERR_STALE. Messages name the path at fault. `allocator` may be NULL. */
TCB_API TCB_MUST_CHECK tcb_status tcb_pack_folder(const char *folder, const char *path,
                                                  const tcb_allocator *allocator, tcb_error *error);

TCB_END_DECLS

#endif
