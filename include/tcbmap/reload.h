/* Serving a table, a dataset or a catalog while its files are replaced.
 *
 *     tcb_snapshot *snapshot = tcb_snapshot_take(reloader);      in any number of threads
 *     ... read tcb_snapshot_table(snapshot) ...
 *     tcb_snapshot_release(snapshot);
 *
 *     tcb_reload(reloader, NULL, &error);                        on a signal or a timer
 *
 * A file may be renamed over or overwritten in place. After an overwrite, the old generation either
 * keeps its data or is TCB_ERR_STALE (docs/files.md), and the next reload that finds whole files
 * replaces it. A folder is taken as it stands at one moment, so to change several tables together,
 * replace a pack or switch a symbolic link to another folder.
 */
#ifndef TCBMAP_RELOAD_H
#define TCBMAP_RELOAD_H

#include "catalog.h"
#include "dataset.h"

TCB_BEGIN_DECLS

typedef struct tcb_reloader tcb_reloader;
typedef struct tcb_snapshot tcb_snapshot;

/* All zero means the defaults. Everything is copied, keys and schema included; only `context`,
 * `open.crypto` and the allocator's context must outlive the reloader and its snapshots. */
typedef struct tcb_reload_options {
    tcb_options open;
    /* By default every table is opened and verified before it serves; columns from a later format
     * are let through. `lazy` only opens the table or catalog, and leaves faults to the reads. */
    bool lazy;
    /* Sees each checked candidate before any reader does, and refuses it by filling `error` (never
     * NULL) and returning its status. This is the place to demand columns, warm indexes and bind
     * structs. What it leaves in `*data` is the generation's tcb_snapshot_data(). It must not
     * release the candidate or call tcb_reload(). */
    tcb_status (*prepare)(void *context, const tcb_snapshot *candidate, void **data,
                          tcb_error *error);
    /* Gets each `data` that is not NULL, even of a refused candidate, just before its tables close.
     * It runs in the thread that lets go of the generation last. */
    void (*dispose)(void *context, void *data);
    void *context;
    /* By default a catalog that lacks a table of the one before is TCB_ERR_NOT_FOUND, as a folder
     * that is being refilled would, unless its manifest-binary.json leaves that table out too. */
    bool may_drop_tables;
    uint8_t reserved_bytes[7];
    uint64_t reserved[5]; /* both must be zero */
} tcb_reload_options;

/* Load the first generation, with the checks of any other. A relative path is fixed now, and
 * symbolic links are followed anew on each reload. On failure `*reloader` is NULL. */
TCB_API TCB_MUST_CHECK tcb_status tcb_reloader_open_table(const char *path,
                                                          const tcb_reload_options *options,
                                                          tcb_reloader **reloader,
                                                          tcb_error *error);
TCB_API TCB_MUST_CHECK tcb_status tcb_reloader_open_dataset(const char *path,
                                                            const tcb_reload_options *options,
                                                            tcb_reloader **reloader,
                                                            tcb_error *error);
TCB_API TCB_MUST_CHECK tcb_status tcb_reloader_open_catalog(const char *path,
                                                            const tcb_reload_options *options,
                                                            tcb_reloader **reloader,
                                                            tcb_error *error);

/* No other call on the reloader may be under way, but snapshots may outlive it. Closing NULL does
 * nothing. */
TCB_API void tcb_reloader_close(tcb_reloader *reloader);

/* If the files have changed, checks the new ones and swaps them in. `swapped` may be NULL. On
 * failure the old generation goes on serving; a folder that has no tables is a failure.
 *
 * While nothing changes, a call costs one look at each file and gives the last answer again, so it
 * suits polling. TCB_ERR_IO, TCB_ERR_MEMORY and TCB_ERR_STALE may pass, and are tried afresh. Any
 * thread may call it, but not a signal handler; calls take turns and never hold up a reader. */
TCB_API TCB_MUST_CHECK tcb_status tcb_reload(tcb_reloader *reloader, bool *swapped,
                                             tcb_error *error);

/* The newest generation. This never fails, waits or allocates, and threads do not slow each other.
 * The tables, and all that was read from them, stay valid until the snapshot is released, which any
 * thread may do. Releasing NULL does nothing. */
TCB_API tcb_snapshot *tcb_snapshot_take(tcb_reloader *reloader);
TCB_API void tcb_snapshot_release(tcb_snapshot *snapshot);

/* Each is NULL for the other kinds of reloader. */
TCB_API const tcb_table *tcb_snapshot_table(const tcb_snapshot *snapshot);
TCB_API const tcb_dataset *tcb_snapshot_dataset(const tcb_snapshot *snapshot);
TCB_API const tcb_catalog *tcb_snapshot_catalog(const tcb_snapshot *snapshot);

/* 1 at first, and one more after each swap. */
TCB_API uint64_t tcb_snapshot_generation(const tcb_snapshot *snapshot);
TCB_API void *tcb_snapshot_data(const tcb_snapshot *snapshot);

TCB_END_DECLS

#endif
