/* The tables of a folder, and whether their files are still the ones that were listed. */
#ifndef TCB_CATALOG_LISTING_H
#define TCB_CATALOG_LISTING_H

#include "os/path.h"

#define TCB_SCHEMA_ENDING ".schema"

typedef struct tcb_listed {
    const char *name;
    const char *path;
    const char *file;  /* the last part of `path` */
    const char *rival; /* another file that gives the same name, or NULL */
    tcb_file_identity identity;
    /* Within one tick of the clock, a new file can get the old one's inode, size and times. So a
     * file that was listed that soon after it changed is also known by its bytes. */
    bool recent;
    bool has_digest;
    uint64_t digest;
} tcb_listed;

/* Start one as {.text.heap = heap}, and release it even after a failure. */
typedef struct tcb_listing {
    tcb_listed *tables; /* in strcmp order of their names, which are distinct */
    size_t count;
    size_t capacity;
    bool has_schemas; /* some file has a schema's ending */
    tcb_buffer text;  /* each candidate's name and path, terminated */
} tcb_listing;

/* By the rules in <tcbmap/catalog.h>. */
TCB_MUST_CHECK tcb_status tcb_list_folder(tcb_listing *listing, const char *folder,
                                          tcb_error *error);

/* One file, whatever it is and even if it is missing. `path` must outlive the listing. */
TCB_MUST_CHECK tcb_status tcb_list_file(tcb_listing *listing, const char *path, tcb_error *error);

/* Leaves the listing empty and usable. */
void tcb_listing_release(tcb_listing *listing);

/* Whether nothing has changed between two listings of one path. */
bool tcb_listings_agree(const tcb_listing *earlier, const tcb_listing *now);

/* Whether any change to a file from now on will show in a later listing. */
bool tcb_listing_is_reliable(const tcb_listing *listing);

/* TCB_ERR_DUPLICATE for a table that has a rival. */
TCB_MUST_CHECK tcb_status tcb_listed_check_name(const tcb_listed *table, tcb_error *error);

/* Judges an attempt to open a listed table, which gave `status` and, if that is TCB_OK, `source`.
 * The result is `status`, unless the file has changed and it is TCB_ERR_STALE. */
TCB_MUST_CHECK tcb_status tcb_listed_check_opened(const tcb_listed *table, tcb_status status,
                                                  const tcb_source *source, tcb_error *error);

#endif
