/* Opening, for the layers that hold tables: catalogs and datasets. */
#ifndef TCB_TABLE_OPEN_H
#define TCB_TABLE_OPEN_H

#include "table/table.h"

typedef enum tcb_location_kind { TCB_AT_PATH, TCB_AT_FD, TCB_AT_MEMORY } tcb_location_kind;

/* Where a table's bytes are. */
typedef struct tcb_location {
    tcb_location_kind kind;
    const char *path;
    bool unidentified; /* nothing will ask for the identity of the file at `path` */
    int fd;
    uint64_t offset; /* in `fd` */
    const void *bytes;
    uint64_t size;           /* in `fd`, or of `bytes` */
    const tcb_table *parent; /* holds `bytes`, and gains a reference; may be NULL */
} tcb_location;

enum {
    TCB_OPEN_LISTS = 1,   /* a list of parts opens too, and takes no schema */
    TCB_OPEN_UNSIGNED = 2 /* a MAC key is used only if the file is signed */
};

/* On failure `*table` is NULL. */
TCB_MUST_CHECK tcb_status tcb_open_at(const tcb_location *where, const tcb_options *options,
                                      unsigned flags, tcb_table **table, tcb_error *error);

/* Whether a table has this extension and no data columns, as packs and lists of parts do. */
bool tcb_is_container(const tcb_table *table, int32_t tag);

#endif
