/* Small tables that say which one they are, and the cases of the catalog tests. */
#ifndef TESTS_CATALOG_FIXTURE_H
#define TESTS_CATALOG_FIXTURE_H

#include "base/compiler.h"
#include "support/counting_allocator.h"
#include "support/scratch.h"

/* A marked table has the int column "number" (mark + row) and the string column "label" (the mark
 * in digits). In the raw layout, equal rows give equal sizes while the marks are equally long. */
enum { FEW_ROWS = 10, MAPPED_ROWS = 24000 };
enum { NUMBER_TAG = 1, LABEL_TAG = 2 };

/* The raw layout is implied, and `options` may be NULL. */
void put_marked_table(const char *path, int32_t mark, size_t rows,
                      const tcb_writer_options *options);
void put_table(const char *path, int32_t mark);

/* Checks the last row against itself, and gives the mark. */
int32_t mark_of(const tcb_table *table);
int32_t mark_in(const tcb_catalog *catalog, const char *name);

/* Where a column's block lies in the file of an unsealed table. */
tcb_range extent_in_file(const char *path, int32_t tag);

/* Each fails the test unless it succeeds. */
void make_folder(const char *path);
void point_link(const char *link, const char *target);
void pack_folder(const char *folder, const char *path);
tcb_catalog *open_catalog(const char *path, const tcb_options *options);

/* The status of asking for a table, with the message in test_error. */
tcb_status ask_for(const tcb_catalog *catalog, const char *name);

TCase *datasets_case(void);
TCase *folders_case(void);
TCase *packs_case(void);
TCase *primitives_case(void);
TCase *reloads_case(void);
TCase *shipping_case(void);
TCase *threads_case(void);

#endif
