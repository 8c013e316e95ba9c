/* The suite: real tables of different shapes, their seeded stand-ins, or the one of --data. */
#ifndef BENCH_SUITE_TABLES_H
#define BENCH_SUITE_TABLES_H

#include "data/tables.h"

enum { MAX_SUITE_TABLES = 7 };

typedef struct suite_table {
    const char *name;
    const char *key;    /* the column to look rows up by, or NULL */
    bool has_ranges;    /* the key starts a range, so the nearest key is looked up too */
    const char *filter; /* "COL OP VALUE, ...", or "" for one that is made from the data */
    const char *csv;
    const char *path; /* what `tcb import` makes of the CSV with no options */
    uint64_t csv_key; /* for prepared(), of a peer's file that is made from the CSV */
} suite_table;

/* Prepares them on first use. Ends with one that has no name. */
const suite_table *suite_tables(void);

/* The name, for prepared(), of a table's file in another format. */
const char *suite_file_name(const suite_table *table, const char *extension);

#endif
