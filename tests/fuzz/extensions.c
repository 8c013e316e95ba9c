/* Any bytes as a table and as a pack. It starts from files with names, seek points, key indexes and
 * members, whose checksums mutate.c keeps right. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "fuzz/tables.h"

static void read_members(const tcb_catalog *catalog)
{
    tcb_status verified = tcb_catalog_verify(catalog, &fuzz_error);
    for (size_t i = 0; i < tcb_catalog_count(catalog); i++) {
        const tcb_table *table, *named;
        tcb_status status = tcb_catalog_table_at(catalog, i, &table, &fuzz_error);
        demand(status == TCB_OK || verified < 0);
        demand(tcb_catalog_table(catalog, tcb_catalog_name(catalog, i), &named, NULL) == status);
        demand(named == table);
        if (status == TCB_OK)
            demand_agreement(table);
    }
}

static void read_pack(const uint8_t *data, size_t size, tcb_options options)
{
    char path[] = "pack-XXXXXX";
    int fd = mkstemp(path);
    demand(fd >= 0 && write(fd, data, size) == (ssize_t)size && close(fd) == 0);
    tcb_catalog *catalog;
    tcb_status status = tcb_catalog_open(path, &options, &catalog, &fuzz_error);
    demand(remove(path) == 0);
    if (status == TCB_OK)
        read_members(catalog);
    else
        demand_sound_error(status);
    tcb_catalog_close(catalog);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    tcb_options options = fuzz_options();
    options.skip_checksums = size % 4 == 0;
    demand_sound_reading(data, size, options);
    tcb_table *table;
    if (tcb_open_memory(data, size, &options, &table, NULL) == TCB_OK && tcb_is_pack(table))
        read_pack(data, size, options);
    tcb_close(table);
    return 0;
}
