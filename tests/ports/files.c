/* Naming, replacing, listing and reloading files. */
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#include "ports/cases.h"

/* Latin, Korean, and a character that takes two units of UTF-16. */
#define FOREIGN_NAME "\xC3\xA9 \xEA\xB2\x80 \xF0\x9F\x97\xA1"

static void check_in_catalog(const tcb_catalog *catalog, const char *name, int32_t edition)
{
    const tcb_table *table;
    expect_ok(tcb_catalog_table(catalog, name, &table, &api_error));
    check_sample(table, edition);
}

void paths_may_be_long_and_in_any_script(void)
{
    /* Each level adds 46 units, and Windows' short paths end at 260. */
    enum { LEVELS = 9 };
    static const char level[] = FOREIGN_NAME " and forty characters, or about so many";
    char folder[LEVELS * sizeof level + 1];
    for (size_t i = 0; i < LEVELS; i++) {
        if (i)
            folder[i * sizeof level - 1] = '/';
        memcpy(folder + i * sizeof level, level, sizeof level);
        system_make_folder(folder);
    }
    char path[sizeof folder + 64];
    insist(snprintf(path, sizeof path, "%s/" FOREIGN_NAME ".tcb", folder) > 0);
    write_sample(path, 1);
    write_sample(path, 2);
    close(system_open(path));
    insist(snprintf(path, sizeof path, "./%s/.//" FOREIGN_NAME ".tcb", folder) > 0);
    check_sample_file(path, 2);

    tcb_catalog *catalog;
    expect_ok(tcb_catalog_open(folder, NULL, &catalog, &api_error));
    check_in_catalog(catalog, FOREIGN_NAME, 2);
    tcb_catalog_close(catalog);
}

void a_file_is_replaced_under_its_readers(void)
{
    enum { EDITIONS = 3 };
    system_make_folder("replaced");
    tcb_table *tables[EDITIONS];
    for (int32_t i = 0; i < EDITIONS; i++) {
        write_sample("replaced/items.tcb", i);
        expect_ok(tcb_open("replaced/items.tcb", NULL, &tables[i], &api_error));
        insist(!BUILD_MAPS || tcb_table_describe(tables[i]).mapped_bytes);
    }
    for (int32_t i = 0; i < EDITIONS; i++)
        check_and_close(tables[i], i);
    insist(system_count_files("replaced") == 1);
    check_sample_file("replaced/items.tcb", EDITIONS - 1);
}

void a_device_is_written_in_place(void)
{
    write_sample(system_null_device, 1);
    tcb_table *table;
    expect_status(tcb_open(system_null_device, NULL, &table, &api_error), TCB_ERR_NOT_TCB);
}

void folders_and_packs_are_catalogs(void)
{
    system_make_folder("data");
    system_make_folder("data/inner.tcb");
    close(system_create("data/notes.txt"));
    write_sample("data/Item.tcb", 1);
    write_sample("data/Skill.bin", 2);
    expect_ok(tcb_pack_folder("data", "data.pack", NULL, &api_error));
    static const char *const paths[] = {"data", "data/", "data.pack"};
    tcb_catalog *catalog;
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
        expect_ok(tcb_catalog_open(paths[i], NULL, &catalog, &api_error));
        insist(tcb_catalog_count(catalog) == 2);
        check_in_catalog(catalog, "Item", 1);
        check_in_catalog(catalog, "Skill", 2);
        tcb_catalog_close(catalog);
    }
    expect_ok(tcb_catalog_open("data", NULL, &catalog, &api_error));
    write_sample("data/Item.tcb", 3);
    expect_status(tcb_catalog_load(catalog, &api_error), TCB_ERR_STALE);
    tcb_catalog_close(catalog);
}

typedef struct service {
    tcb_reloader *reloader;
    atomic_bool stopping;
} service;

/* Edition n is generation n. */
static void serve(void *context)
{
    service *shared = context;
    do {
        tcb_snapshot *snapshot = tcb_snapshot_take(shared->reloader);
        check_sample(tcb_snapshot_table(snapshot), (int32_t)tcb_snapshot_generation(snapshot));
        tcb_snapshot_release(snapshot);
    } while (!shared->stopping);
}

void threads_read_through_reloads(void)
{
    enum { THREADS = 2, EDITIONS = 5 };
    system_make_folder("served");
    write_sample("served/live.tcb", 1);
    service shared = {0};
    expect_ok(tcb_reloader_open_table("served/live.tcb", NULL, &shared.reloader, &api_error));
    system_thread threads[THREADS];
    for (size_t i = 0; i < THREADS; i++) {
        threads[i] = (system_thread){.run = serve, .context = &shared};
        system_start(&threads[i]);
    }
    for (int32_t edition = 2; edition <= EDITIONS; edition++) {
        bool swapped;
        expect_ok(tcb_reload(shared.reloader, &swapped, &api_error));
        insist(!swapped);
        write_sample("served/live.tcb", edition);
        expect_ok(tcb_reload(shared.reloader, &swapped, &api_error));
        insist(swapped);
    }
    shared.stopping = true;
    for (size_t i = 0; i < THREADS; i++)
        system_join(&threads[i]);
    serve(&shared);
    tcb_reloader_close(shared.reloader);
    insist(system_count_files("served") == 1);
}
