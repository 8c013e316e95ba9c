/* A game's start-up: open the data, find an item by id, fill a struct, and follow a reference to a
 * second table. Only those two tables are opened, and only the rows used are decoded.
 *
 *     game FOLDER_OR_PACK ITEM_ID
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <tcbmap.h>

typedef struct item {
    tcb_string name; /* valid until the catalog is closed */
    int32_t category;
    int32_t price;
    bool for_sale;
} item;

/* Columns are found by name. For the exporter's files, which have no names, add a `.tag`. */
static const tcb_member item_members[] = {
    {TCB_MEMBER(item, name, TCB_AS_STRING)},
    {TCB_MEMBER(item, category, TCB_AS_I32)},
    {TCB_MEMBER(item, price, TCB_AS_I32), .optional = true, .presence = TCB_PLACE(item, for_sale)},
};

typedef struct category {
    tcb_string name;
} category;

static const tcb_member category_members[] = {{TCB_MEMBER(category, name, TCB_AS_STRING)}};

/* A table, ready to give structs by id. */
typedef struct records {
    const tcb_column *ids;
    tcb_binding *binding;
} records;

#define WITH_COUNT(array) (array), sizeof(array) / sizeof((array)[0])

static tcb_status open_records(const tcb_catalog *data, const char *name, const tcb_member *members,
                               size_t count, size_t size, records *opened, tcb_error *error)
{
    const tcb_table *table;
    tcb_status status = tcb_catalog_table(data, name, &table, error);
    if (status != TCB_OK)
        return status;
    opened->ids = tcb_column_by_name(table, "id");
    return tcb_bind(table, members, count, size, &opened->binding, error);
}

/* TCB_ABSENT if no row has that id. */
static tcb_status fetch(const records *from, int64_t id, void *record, tcb_error *error)
{
    size_t row;
    tcb_status status = tcb_find_int(from->ids, id, &row, error);
    return status == TCB_OK ? tcb_fill(from->binding, row, record, error) : status;
}

static tcb_status show_item(const records *items, const records *categories, int64_t id,
                            tcb_error *error)
{
    item found;
    category kind;
    tcb_status status = fetch(items, id, &found, error);
    if (status == TCB_OK)
        status = fetch(categories, found.category, &kind, error);
    if (status != TCB_OK)
        return status;
    printf("%.*s (%.*s): ", (int)found.name.size, found.name.data, (int)kind.name.size,
           kind.name.data);
    if (found.for_sale)
        printf("%" PRId32 " gold\n", found.price);
    else
        puts("not for sale");
    return TCB_OK;
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        (void)fputs("usage: game FOLDER_OR_PACK ITEM_ID\n", stderr);
        return 2;
    }
    tcb_error error;
    tcb_catalog *data;
    records items = {0};
    records categories = {0};
    tcb_status status = tcb_catalog_open(argv[1], NULL, &data, &error);
    if (status == TCB_OK)
        status = open_records(data, "Item", WITH_COUNT(item_members), sizeof(item), &items, &error);
    if (status == TCB_OK)
        status = open_records(data, "Category", WITH_COUNT(category_members), sizeof(category),
                              &categories, &error);
    if (status == TCB_OK)
        status = show_item(&items, &categories, strtoll(argv[2], NULL, 10), &error);
    if (status != TCB_OK)
        (void)fprintf(stderr, "game: %s\n",
                      status < 0 ? error.message : "no such item or category");

    tcb_binding_close(categories.binding);
    tcb_binding_close(items.binding);
    tcb_catalog_close(data);
    return status != TCB_OK;
}
