/* Any bytes as a table, a pack and a list of parts. It starts from files with every kind of
 * extension, whose checksums mutate.c keeps right. */
#include "fuzz/tables.h"
#include "table/list.h"
#include "table/open.h"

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
    tcb_catalog *catalog;
    tcb_status status = tcb_catalog_open_memory(data, size, &options, &catalog, &fuzz_error);
    if (status == TCB_OK)
        read_members(catalog);
    else
        demand_sound_error(status);
    tcb_catalog_close(catalog);
}

/* A list that is accepted names only files beside it, and reads back from what it writes. */
static void check_part_list(const tcb_part_list *list, tcb_arena *arena)
{
    tcb_buffer bytes = {.heap = arena->heap};
    tcb_part_list again;
    demand_ok(tcb_part_list_write(&bytes, list, &fuzz_error));
    demand_ok(tcb_part_list_read(&(tcb_input){.data = bytes.data, .size = bytes.size}, arena,
                                 &again, &fuzz_error));
    demand(list->count && again.count == list->count && again.column_count == list->column_count);
    for (size_t i = 0; i < list->count; i++) {
        const tcb_listed_part *a = &list->parts[i], *b = &again.parts[i];
        demand(!strchr(a->file, '/') && !strcmp(a->file, b->file));
        demand(a->rows == b->rows && a->content_id == b->content_id);
        demand(!memcmp(a->bounds, b->bounds, list->column_count * sizeof *a->bounds));
    }
    tcb_buffer_release(&bytes);
}

static void read_part_list(tcb_table *table)
{
    tcb_arena arena = {.heap = &table->heap};
    tcb_part_list list;
    tcb_status status = tcb_table_part_list(table, &arena, &list, &fuzz_error);
    if (status == TCB_OK)
        check_part_list(&list, &arena);
    else if (status < 0)
        demand_sound_error(status);
    tcb_arena_release(&arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    tcb_options options = fuzz_options();
    options.skip_checksums = size % 4 == 0;
    demand_sound_reading(data, size, options);
    tcb_table *table;
    const tcb_location where = {.kind = TCB_AT_MEMORY, .bytes = data, .size = size};
    if (tcb_open_at(&where, &options, TCB_OPEN_LISTS, &table, NULL) != TCB_OK)
        return 0;
    if (tcb_is_pack(table))
        read_pack(data, size, options);
    read_part_list(table);
    tcb_close(table);
    return 0;
}
