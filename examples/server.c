/* A price server. Worker threads answer the item ids on standard input, one to a line, and SIGHUP
 * reloads the data without pausing them. Data that is broken or unfit never serves.
 *
 *     server FOLDER_OR_PACK
 */
#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <tcbmap.h>

enum { WORKERS = 4 };

typedef struct offer {
    int32_t id;
    int32_t price;
    bool for_sale;
} offer;

static const tcb_member offer_members[] = {
    {TCB_MEMBER(offer, id, TCB_AS_I32)},
    {TCB_MEMBER(offer, price, TCB_AS_I32), .presence = TCB_PLACE(offer, for_sale)},
};

static tcb_reloader *reloader;
static sigset_t hangup;
static atomic_bool stopping;

/* Runs before a generation serves, so that requests find the struct bound and the index built. */
static tcb_status prepare(void *context, const tcb_snapshot *candidate, void **data,
                          tcb_error *error)
{
    (void)context;
    const tcb_table *items;
    tcb_binding *offers;
    tcb_status status = tcb_catalog_table(tcb_snapshot_catalog(candidate), "Item", &items, error);
    if (status == TCB_OK)
        status = tcb_bind(items, offer_members, 2, sizeof(offer), &offers, error);
    if (status != TCB_OK)
        return status;
    *data = offers;

    const tcb_column *ids = tcb_bound_column(offers, 0);
    const tcb_index *index;
    status = tcb_index_on(&ids, 1, &index, error);
    return status == TCB_OK ? tcb_index_check_unique(index, NULL, error) : status;
}

static void dispose(void *context, void *offers)
{
    (void)context;
    tcb_binding_close(offers);
}

static void answer(const tcb_binding *offers, int64_t id)
{
    tcb_error error;
    size_t row;
    offer found;
    tcb_status status = tcb_find_int(tcb_bound_column(offers, 0), id, &row, &error);
    if (status == TCB_OK)
        status = tcb_fill(offers, row, &found, &error);
    if (status == TCB_OK && found.for_sale)
        printf("%" PRId64 " costs %" PRId32 "\n", id, found.price);
    else
        printf("%" PRId64 ": %s\n", id, status < 0 ? error.message : "not for sale");
}

static void *serve(void *unused)
{
    for (char request[64]; fgets(request, sizeof request, stdin);) {
        tcb_snapshot *snapshot = tcb_snapshot_take(reloader);
        answer(tcb_snapshot_data(snapshot), strtoll(request, NULL, 10));
        tcb_snapshot_release(snapshot);
    }
    return unused;
}

static void *reload_on_hangup(void *unused)
{
    for (int received; sigwait(&hangup, &received) == 0 && !stopping;) {
        tcb_error error;
        bool swapped;
        if (tcb_reload(reloader, &swapped, &error) != TCB_OK)
            printf("keeping the old data: %s\n", error.message);
        else
            puts(swapped ? "reloaded" : "nothing has changed");
    }
    return unused;
}

static pthread_t start(void *(*work)(void *))
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, work, NULL) != 0)
        abort();
    return thread;
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        (void)fputs("usage: server FOLDER_OR_PACK\n", stderr);
        return 2;
    }
    /* Blocked in every thread, the signal is taken by sigwait rather than by a handler. */
    sigemptyset(&hangup);
    sigaddset(&hangup, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &hangup, NULL);
    (void)setvbuf(stdout, NULL, _IOLBF, 0);

    tcb_error error;
    tcb_reload_options options = {.prepare = prepare, .dispose = dispose};
    if (tcb_reloader_open_catalog(argv[1], &options, &reloader, &error) != TCB_OK) {
        (void)fprintf(stderr, "server: %s: %s\n", argv[1], error.message);
        return 1;
    }
    pthread_t watcher = start(reload_on_hangup);
    pthread_t workers[WORKERS];
    for (size_t i = 0; i < WORKERS; i++)
        workers[i] = start(serve);

    for (size_t i = 0; i < WORKERS; i++)
        pthread_join(workers[i], NULL);
    stopping = true;
    pthread_kill(watcher, SIGHUP);
    pthread_join(watcher, NULL);
    tcb_reloader_close(reloader);
    return 0;
}
