/* Catalogs: the tables of a folder or a pack, opened by name on first use.
 *
 * A catalog never mixes two generations of its tables. A pack is one mapping, and gives the same
 * tables whatever is renamed over it. A folder is listed when it is opened; a table whose file is
 * replaced, changed or removed between then and its first use is TCB_ERR_STALE, which
 * tcb_catalog_load() rules out. Any number of threads may share a catalog.
 *
 * A table's name is its file's name less the extension, and case counts. The tables of a folder are
 *   - the files that end in .tcb, .bytes, .tcb.bytes or .scb, and
 *   - any other file that starts as a table does,
 * but never hidden files, subfolders, leftovers (Item.tcb.1, Item.tcb~, .bak, .old, .orig,
 * .pending, .tmp) or companions (.csv, .json, .jsonl, .meta, .part, .schema, .tsv). If two files
 * give one name, using that name is TCB_ERR_DUPLICATE.
 *
 * A table takes the first of these schemas that there is:
 *   - the one from tcb_catalog_set_schema();
 *   - `schema` in the options, which is for every table;
 *   - its part of `schema_file` in the options, where each schema follows a line such as [Item];
 *   - the one in its pack, or for a bare table in a folder, the file NAME.schema beside it.
 */
#ifndef TCBMAP_CATALOG_H
#define TCBMAP_CATALOG_H

#include "table.h"

TCB_BEGIN_DECLS

typedef struct tcb_catalog tcb_catalog;

/* Opens a folder or a pack; any other table is TCB_ERR_TYPE. The options, keys and schema are
 * copied, and apply to each table on its own. With a MAC key, either the pack as a whole or each
 * table that is used must be signed. On failure `*catalog` is NULL. */
TCB_API TCB_MUST_CHECK tcb_status tcb_catalog_open(const char *path, const tcb_options *options,
                                                   tcb_catalog **catalog, tcb_error *error);

/* A pack, as tcb_open_fd() and tcb_open_memory() open a table. */
TCB_API TCB_MUST_CHECK tcb_status tcb_catalog_open_fd(int fd, uint64_t offset, uint64_t length,
                                                      const tcb_options *options,
                                                      tcb_catalog **catalog, tcb_error *error);
TCB_API TCB_MUST_CHECK tcb_status tcb_catalog_open_memory(const void *bytes, size_t size,
                                                          const tcb_options *options,
                                                          tcb_catalog **catalog, tcb_error *error);

/* A catalog with the tables of `patch`, and those of `base` that `patch` has no namesake for. It
 * shares their tables and keeps both open, so the caller may close them at once. Either may be an
 * overlay itself. On failure `*catalog` is NULL. */
TCB_API TCB_MUST_CHECK tcb_status tcb_catalog_overlay(const tcb_catalog *base,
                                                      const tcb_catalog *patch,
                                                      tcb_catalog **catalog, tcb_error *error);

/* Gives one table a schema, which is copied. Call it before the table's first use, and before the
 * catalog is shared between threads. */
TCB_API TCB_MUST_CHECK tcb_status tcb_catalog_set_schema(tcb_catalog *catalog, const char *name,
                                                         const tcb_schema *schema,
                                                         tcb_error *error);

/* Closes its tables too, except those kept with tcb_retain(). Closing NULL does nothing. */
TCB_API void tcb_catalog_close(tcb_catalog *catalog);

/* Opens every table now. After that, asking for one cannot fail, allocate or take a lock. */
TCB_API TCB_MUST_CHECK tcb_status tcb_catalog_load(const tcb_catalog *catalog, tcb_error *error);

/* Opens every table, calls tcb_table_warm() on each, and indexes the targets of references. */
TCB_API TCB_MUST_CHECK tcb_status tcb_catalog_warm(const tcb_catalog *catalog, tcb_error *error);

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

/* Opens `folder` and calls tcb_pack_catalog() of <tcbmap/pack.h>, without keys. Messages name the
 * path at fault. `allocator` may be NULL. */
TCB_API TCB_MUST_CHECK tcb_status tcb_pack_folder(const char *folder, const char *path,
                                                  const tcb_allocator *allocator, tcb_error *error);

TCB_END_DECLS

#endif
