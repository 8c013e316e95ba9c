/* The program of generated.c. It does one piece of work, and prints the seconds and an answer.
 *
 *     generated_side WORK PACK_OR_DATABASE ITEM_ID
 *     generated_side copy PACK DATABASE        adds the example's tables to the database
 */
#include <inttypes.h>
#include <sqlite3.h>
#include <time.h>

#include "game_data.h"

enum { LOOKUPS = 20000, PASSES = 200 };

static game_data data;
static sqlite3 *database;
static sqlite3_stmt *query;

static void insist(bool holds)
{
    if (!holds)
        abort();
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void open_pack(const char *path)
{
    insist(game_open(&data, path, NULL, NULL) == TCB_OK);
}

static uint64_t look_up(int32_t id)
{
    game_Item item;
    insist(game_find_Item_by_id(&data, id, &item));
    return game_Item_name(item).size +
           game_Shop_name(game_Category_shop(game_Item_category(item))).size;
}

/* One transaction spares SQLite a file lock for each query. */
static void open_database(const char *path)
{
    static const char sql[] = "SELECT Item.name, Shop.name FROM Item"
                              " JOIN Category ON Category.id = category_id"
                              " JOIN Shop ON Shop.id = shop_id WHERE Item.id = ?";
    insist(!sqlite3_open_v2(path, &database, SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, NULL) &&
           !sqlite3_exec(database, "BEGIN", NULL, NULL, NULL) &&
           !sqlite3_prepare_v2(database, sql, -1, &query, NULL));
}

static uint64_t look_up_in_database(int32_t id)
{
    sqlite3_reset(query);
    insist(!sqlite3_bind_int(query, 1, id) && sqlite3_step(query) == SQLITE_ROW);
    return (uint64_t)sqlite3_column_bytes(query, 0) + (uint64_t)sqlite3_column_bytes(query, 1);
}

static void execute(char *sql)
{
    insist(!sqlite3_exec(database, sql, NULL, NULL, NULL));
    sqlite3_free(sql);
}

static void insert(const char *table, int32_t id, tcb_string name, int32_t reference)
{
    execute(sqlite3_mprintf("INSERT INTO %s VALUES (%d, %.*Q, %d)", table, id, (int)name.size,
                            name.data, reference));
}

static void copy_tables(const char *path)
{
    insist(!sqlite3_open(path, &database));
    execute(sqlite3_mprintf("BEGIN; CREATE TABLE Item(id INTEGER PRIMARY KEY, name, category_id);"
                            "CREATE TABLE Category(id INTEGER PRIMARY KEY, name, shop_id);"
                            "CREATE TABLE Shop(id INTEGER PRIMARY KEY, name, unused)"));
    for (size_t i = 0; i < game_count_Item(&data); i++) {
        game_Item row = game_row_Item(&data, i);
        insert("Item", game_Item_id(row), game_Item_name(row), game_Item_category_id(row));
    }
    for (size_t i = 0; i < game_count_Category(&data); i++) {
        game_Category row = game_row_Category(&data, i);
        insert("Category", game_Category_id(row), game_Category_name(row),
               game_Category_shop_id(row));
    }
    for (size_t i = 0; i < game_count_Shop(&data); i++)
        insert("Shop", game_Shop_id(game_row_Shop(&data, i)),
               game_Shop_name(game_row_Shop(&data, i)), 0);
    execute(sqlite3_mprintf("COMMIT"));
}

static uint64_t sum_ids(bool by_getter)
{
    const tcb_column *ids = tcb_column_by_name(data.tables[game_table_Item], "id");
    size_t rows = game_count_Item(&data);
    uint64_t sum = 0;
    for (size_t row = 0; by_getter && row < rows; row++)
        sum += (uint64_t)game_Item_id(game_row_Item(&data, row));
    for (size_t row = 0; !by_getter && row < rows; row++) {
        int32_t id;
        insist(tcb_get_i32(ids, row, &id, NULL) == TCB_OK);
        sum += (uint64_t)id;
    }
    return sum;
}

int main(int argc, char **argv)
{
    insist(argc == 4);
    const char *work = argv[1];
    int32_t id = (int32_t)strtol(argv[3], NULL, 10);
    bool uses_sqlite = strstr(work, "sqlite") != NULL;
    uint64_t (*find)(int32_t) = uses_sqlite ? look_up_in_database : look_up;

    double start = now();
    (uses_sqlite ? open_database : open_pack)(argv[2]);
    if (strcmp(work, "copy") == 0) {
        copy_tables(argv[3]);
        return 0;
    }
    uint64_t answer = find(id);
    size_t items = 1;
    if (strstr(work, "look-up")) {
        /* The ids are those of big_key() in bench/data/copies.h. */
        start = now();
        for (items = 0; items < LOOKUPS; items++)
            answer += find(
                (int32_t)((uint32_t)(items * 7919 % 10000) * UINT32_C(2654435761) & INT32_MAX));
    } else if (!strstr(work, "start")) {
        start = now();
        for (items = 0; items < PASSES * game_count_Item(&data); items += game_count_Item(&data))
            answer += sum_ids(strcmp(work, "getter") == 0);
    }
    printf("%g %" PRIu64 "\n", (now() - start) / (double)items, answer);
    return 0;
}
