/* Noticing that files have changed, and checking them before they serve. */
#include "tcbmap/reload.h"

#include "catalog/catalog.h"
#include "catalog/listing.h"
#include "catalog/snapshot.h"
#include "catalog/succession.h"
#include "table/options.h"
#include "table/table.h"

/* Fills the candidate's table, dataset or catalog. */
typedef tcb_status generation_loader(tcb_reloader *reloader, tcb_generation *candidate,
                                     tcb_error *error);
static generation_loader load_watched_catalog;

struct tcb_reloader {
    tcb_publisher publisher;
    tcb_heap heap;
    tcb_buffer path;
    generation_loader *load;
    tcb_options_copy kept;
    tcb_reload_options options; /* `open` points into `kept` */

    /* The process in which a thread is reloading, or 0. This guards the rest. It is no tcb_lock,
     * since the program's callbacks run under it; the child of a fork takes it over instead. */
    _Atomic uint32_t reloading;
    uint64_t generations;
    tcb_listing seen;      /* the files as the last attempt found them */
    bool conclusive;       /* while they stay so, another attempt would end the same way */
    bool awaits_companion; /* a manifest, a schema or a part, whose files are not watched */
    tcb_error verdict;     /* of that attempt, with TCB_OK if they now serve */
};

static const char *reloader_path(const tcb_reloader *reloader)
{
    return (const char *)reloader->path.data;
}

static tcb_status list_watched(const tcb_reloader *reloader, tcb_listing *listing, tcb_error *error)
{
    const char *path = reloader_path(reloader);
    tcb_path_kind kind = TCB_PATH_FILE;
    tcb_file_identity identity;
    if (reloader->load == load_watched_catalog)
        TCB_TRY(tcb_os_identify(path, &kind, &identity, error));
    return kind == TCB_PATH_FOLDER ? tcb_list_folder(listing, path, error)
                                   : tcb_list_file(listing, path, error);
}

static tcb_status load_watched_table(tcb_reloader *reloader, tcb_generation *candidate,
                                     tcb_error *error)
{
    tcb_table **table = &candidate->table;
    TCB_TRY(tcb_open(reloader_path(reloader), &reloader->options.open, table, error));
    if (tcb_is_pack(*table))
        return TCB_FAIL(error, TCB_ERR_TYPE, "this is a pack, not a single table");
    return reloader->options.lazy ? TCB_OK : tcb_verify_known(*table, error);
}

static tcb_status load_watched_dataset(tcb_reloader *reloader, tcb_generation *candidate,
                                       tcb_error *error)
{
    TCB_TRY(tcb_dataset_open(reloader_path(reloader), &reloader->options.open, &candidate->dataset,
                             error));
    tcb_status status = TCB_OK;
    for (size_t i = 0; !reloader->options.lazy && status == TCB_OK &&
                       i < tcb_dataset_part_count(candidate->dataset);
         i++)
        status = tcb_verify_known(tcb_dataset_part(candidate->dataset, i), error);
    return status;
}

static tcb_status load_watched_catalog(tcb_reloader *reloader, tcb_generation *candidate,
                                       tcb_error *error)
{
    tcb_catalog **catalog = &candidate->catalog;
    TCB_TRY(tcb_catalog_open(reloader_path(reloader), &reloader->options.open, catalog, error));
    if (!tcb_catalog_count(*catalog))
        return TCB_FAIL(error, TCB_ERR_NOT_FOUND, "the folder has no tables");
    const tcb_generation *serving = reloader->publisher.newest;
    if (serving && !reloader->options.may_drop_tables)
        TCB_TRY(tcb_check_succession(serving->catalog, *catalog, reloader_path(reloader),
                                     &reloader->heap, error));
    return reloader->options.lazy ? TCB_OK : tcb_catalog_verify_known(*catalog, error);
}

static tcb_status load_candidate(tcb_reloader *reloader, tcb_generation *candidate,
                                 tcb_error *error)
{
    tcb_status status = reloader->load(reloader, candidate, error);
    /* A part of a dataset may be still on its way, as when its folder is being copied. */
    bool part_failed = status < 0 && reloader->load == load_watched_dataset;
    reloader->awaits_companion =
        part_failed || status == TCB_ERR_NOT_FOUND || status == TCB_ERR_SCHEMA;
    TCB_TRY(status);
    const tcb_reload_options *options = &reloader->options;
    if (!options->prepare)
        return TCB_OK;
    /* What stands if the program refuses without a word. */
    tcb_error_set(error, TCB_OK, TCB_NO_OFFSET, "the program refused the new generation");
    return options->prepare(options->context, &candidate->lanes[0], &candidate->data, error);
}

static tcb_status swap_in_candidate(tcb_reloader *reloader, tcb_error *error)
{
    tcb_generation *candidate;
    TCB_TRY(
        tcb_generation_create(&reloader->options, reloader->generations + 1, &candidate, error));
    tcb_status status = load_candidate(reloader, candidate, error);
    if (status < 0) {
        tcb_generation_retire(candidate);
        return status;
    }
    reloader->generations++;
    tcb_publish(&reloader->publisher, candidate);
    return TCB_OK;
}

/* A link that is switched away and back during an attempt must not pass for no change. */
static bool stayed_as_seen(tcb_reloader *reloader)
{
    tcb_listing after = {.text.heap = &reloader->heap};
    bool stayed = list_watched(reloader, &after, NULL) == TCB_OK &&
                  tcb_listings_agree(&reloader->seen, &after);
    tcb_listing_release(&after);
    return stayed;
}

/* A failure may have come from a writer that was not done, which the file's time need not show. */
static bool is_conclusive(tcb_reloader *reloader, tcb_status status)
{
    if (status == TCB_ERR_IO || status == TCB_ERR_MEMORY || status == TCB_ERR_STALE ||
        reloader->awaits_companion)
        return false;
    return (status == TCB_OK || tcb_listing_is_reliable(&reloader->seen)) &&
           stayed_as_seen(reloader);
}

static bool serves_stale_tables(const tcb_reloader *reloader)
{
    const tcb_generation *serving = reloader->publisher.newest;
    for (size_t i = 0; serving->dataset && i < tcb_dataset_part_count(serving->dataset); i++)
        if (tcb_check_current(tcb_dataset_part(serving->dataset, i), NULL) < 0)
            return true;
    return (serving->catalog && tcb_catalog_is_stale(serving->catalog)) ||
           (serving->table && tcb_check_current(serving->table, NULL) < 0);
}

static tcb_status reload_if_changed(tcb_reloader *reloader, tcb_listing *now, tcb_error *error)
{
    TCB_TRY(list_watched(reloader, now, error));
    tcb_error *verdict = &reloader->verdict;
    bool unchanged = reloader->conclusive && tcb_listings_agree(&reloader->seen, now) &&
                     (verdict->status < 0 || !serves_stale_tables(reloader));
    /* The new listing is kept even if nothing changed, since an older file is cheaper to know. */
    tcb_forks_block();
    tcb_listing earlier = reloader->seen;
    reloader->seen = *now;
    reloader->conclusive = unchanged;
    tcb_forks_unblock();
    *now = earlier;

    if (!unchanged) {
        verdict->status = swap_in_candidate(reloader, verdict);
        reloader->conclusive = is_conclusive(reloader, verdict->status);
    }
    if (verdict->status < 0 && error)
        *error = *verdict;
    return verdict->status;
}

tcb_status tcb_reload(tcb_reloader *reloader, bool *swapped, tcb_error *error)
{
    uint32_t self = tcb_os_process_id();
    for (unsigned attempts = 0; atomic_exchange(&reloader->reloading, self) == self; attempts++)
        tcb_os_back_off(attempts);
    uint64_t before = reloader->generations;
    tcb_listing listing = {.text.heap = &reloader->heap};
    tcb_status status = reload_if_changed(reloader, &listing, error);
    tcb_listing_release(&listing);
    if (swapped)
        *swapped = reloader->generations != before;
    atomic_store(&reloader->reloading, 0);
    return status;
}

static tcb_status start_reloader(tcb_reloader *reloader, const char *path, tcb_error *error)
{
    const tcb_reload_options *options = &reloader->options;
    uint64_t reserved_bytes = 0;
    memcpy(&reserved_bytes, options->reserved_bytes, sizeof options->reserved_bytes);
    TCB_TRY(tcb_check_reserved(&reserved_bytes, 1, error));
    TCB_TRY(tcb_check_reserved(options->reserved, TCB_COUNT_OF(options->reserved), error));
    TCB_TRY(tcb_options_keep(&reloader->kept, &reloader->options.open, error));
    reloader->options.open = reloader->kept.options;
    TCB_TRY(tcb_os_absolute_path(path, &reloader->path, error));
    return tcb_reload(reloader, NULL, error);
}

static tcb_status open_reloader(const char *path, generation_loader *load,
                                const tcb_reload_options *options, tcb_reloader **reloader,
                                tcb_error *error)
{
    *reloader = NULL;
    tcb_reload_options chosen = options ? *options : (tcb_reload_options){0};
    tcb_heap heap;
    tcb_heap_init(&heap, chosen.open.allocator, TCB_NO_LIMIT);
    tcb_reloader *made;
    TCB_TRY(tcb_allocate(&heap, sizeof *made, &made, error));
    *made = (tcb_reloader){.heap = heap,
                           .path.heap = &made->heap,
                           .load = load,
                           .options = chosen,
                           .seen.text.heap = &made->heap};
    tcb_status status = start_reloader(made, path, error);
    if (status < 0)
        tcb_reloader_close(made);
    else
        *reloader = made;
    return status;
}

tcb_status tcb_reloader_open_table(const char *path, const tcb_reload_options *options,
                                   tcb_reloader **reloader, tcb_error *error)
{
    return open_reloader(path, load_watched_table, options, reloader, error);
}

tcb_status tcb_reloader_open_dataset(const char *path, const tcb_reload_options *options,
                                     tcb_reloader **reloader, tcb_error *error)
{
    return open_reloader(path, load_watched_dataset, options, reloader, error);
}

tcb_status tcb_reloader_open_catalog(const char *path, const tcb_reload_options *options,
                                     tcb_reloader **reloader, tcb_error *error)
{
    return open_reloader(path, load_watched_catalog, options, reloader, error);
}

void tcb_reloader_close(tcb_reloader *reloader)
{
    if (!reloader)
        return;
    tcb_publish(&reloader->publisher, NULL);
    tcb_listing_release(&reloader->seen);
    tcb_buffer_release(&reloader->path);
    tcb_options_release(&reloader->kept);
    tcb_release(&reloader->heap, reloader, sizeof *reloader);
}

tcb_snapshot *tcb_snapshot_take(tcb_reloader *reloader)
{
    return tcb_publisher_take(&reloader->publisher);
}
