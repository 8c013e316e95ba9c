/* The tables that the benchmark reads, and the cache that keeps prepared files between runs. */
#ifndef BENCH_TABLES_H
#define BENCH_TABLES_H

#include "harness/system.h"
#include "tcbmap.h"

extern const tcb_writer_options as_exporter;

tcb_writer *open_writer(const tcb_writer_options *options);
/* Also closes the writer. */
void finish_writer(tcb_writer *writer, const char *path);

static inline tcb_table *open_table(const char *path)
{
    tcb_table *table = NULL;
    must(tcb_open(path, NULL, &table, &failure));
    return table;
}

static inline tcb_ctype own_ctype(const tcb_column *column)
{
    return tcb_element_ctype(tcb_column_type(column).element);
}

/* A struct with a member for each column. The caller frees `members`. */
typedef struct row_struct {
    tcb_member *members;
    size_t count;
    size_t size;
} row_struct;

row_struct row_struct_of(const tcb_table *table);

/* A file's name less its folder and extension, and the path of its schema. */
const char *stem_of(const char *path);
const char *schema_beside(const char *path);

/* Opens a table with the names from its schema, if it has one. */
tcb_table *open_named(const char *path);

/* Writes a table again with these options, which may be NULL. */
void rewrite_table(const char *from, const char *to, const tcb_writer_options *options);

/* The path of `name` in the work folder, which `make` first writes unless it was last written
 * under the same key. The key must cover all that the contents depend on. */
const char *prepared(const char *name, uint64_t key, void (*make)(const char *path, const void *),
                     const void *context);

/* A hash of the sources that decide what our files hold. */
extern const uint64_t writer_key;

/* Flights, its seeded stand-in or the table given with --data. */
const char *source_table(void);

/* The folder of the game's bare tables, or of their seeded stand-ins. */
const char *game_folder(void);

/* The columns that the cases read: flights' own, and in another table the largest of each sort. */
typedef enum role { NULLABLE_NUMBER, REQUIRED_NUMBER, TEXT, ROLE_COUNT } role;
size_t column_for(const tcb_table *table, role wanted);

#endif
