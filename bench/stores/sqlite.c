/* SQLite: rows by rowid, an index on the key and prepared statements. Longer work maps the file
 * and runs in one transaction; for a single row that would only add to the time. */
#include <sqlite3.h>

#include "stores.h"

static void check(sqlite3 *db, int status)
{
    if (status != SQLITE_OK && status != SQLITE_ROW && status != SQLITE_DONE)
        die("SQLite: %s", sqlite3_errmsg(db));
}

/* Both take `sql`. */
static sqlite3_stmt *prepare(sqlite3 *db, char *sql)
{
    sqlite3_stmt *statement = NULL;
    check(db, sqlite3_prepare_v2(db, sql, -1, &statement, NULL));
    sqlite3_free(sql);
    return statement;
}

static void execute(sqlite3 *db, char *sql)
{
    check(db, sqlite3_exec(db, sql, NULL, NULL, NULL));
    sqlite3_free(sql);
}

static sqlite3 *open_with(const char *path, int flags)
{
    sqlite3 *db = NULL;
    int status = sqlite3_open_v2(path, &db, flags | SQLITE_OPEN_NOMUTEX, NULL);
    check(db, status);
    return db;
}

static void close_file(void *db)
{
    check(db, sqlite3_close(db));
}

static int bind_cell(sqlite3_stmt *insert, const frame_column *column, size_t row)
{
    int place = (int)column->of.index + 1;
    if (!tcb_bit(column->presence, row))
        return sqlite3_bind_null(insert, place);
    switch (column->of.type) {
    case I32: return sqlite3_bind_int(insert, place, ((const int32_t *)column->values)[row]);
    case I64: return sqlite3_bind_int64(insert, place, ((const int64_t *)column->values)[row]);
    case F64: return sqlite3_bind_double(insert, place, ((const double *)column->values)[row]);
    default: {
        tcb_string string = ((const tcb_string *)column->values)[row];
        return sqlite3_bind_text(insert, place, string.data, (int)string.size, SQLITE_STATIC);
    }
    }
}

/* Columns are named by position, since SQL ignores case in names and TCB does not. */
static sqlite3_stmt *create_table(sqlite3 *db, const frame *table)
{
    static const char *const types[] = {"INTEGER", "INTEGER", "REAL", "TEXT"};
    char *create = sqlite3_mprintf("CREATE TABLE \"%w\" (", table->name);
    char *insert = sqlite3_mprintf("INSERT INTO \"%w\" VALUES (", table->name);
    for (size_t i = 0; i < table->column_count; i++) {
        char end = i + 1 < table->column_count ? ',' : ')';
        create =
            sqlite3_mprintf("%zc%d %s%c", create, (int)i, types[table->columns[i].of.type], end);
        insert = sqlite3_mprintf("%z?%c", insert, end);
    }
    execute(db, create);
    return prepare(db, insert);
}

static void write_table(const frame *table, const char *path)
{
    sqlite3 *db = open_with(path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE);
    execute(db, sqlite3_mprintf("PRAGMA journal_mode=OFF; PRAGMA synchronous=OFF; "
                                "PRAGMA cache_size=-500000; BEGIN"));
    sqlite3_stmt *insert = create_table(db, table);
    for (size_t row = 0; row < table->rows; row++) {
        for (size_t i = 0; i < table->column_count; i++)
            check(db, bind_cell(insert, &table->columns[i], row));
        check(db, sqlite3_step(insert));
        sqlite3_reset(insert);
    }
    sqlite3_finalize(insert);
    if (table->key)
        execute(db, sqlite3_mprintf("CREATE UNIQUE INDEX by_key ON \"%w\" (c%d)", table->name,
                                    (int)table->key->of.index));
    execute(db, sqlite3_mprintf("COMMIT"));
    close_file(db);
}

static void *open_file(const char *path)
{
    return open_with(path, SQLITE_OPEN_READONLY);
}

static void begin_reading(sqlite3 *db)
{
    if (sqlite3_get_autocommit(db))
        execute(db, sqlite3_mprintf("PRAGMA mmap_size=4000000000; BEGIN"));
}

static uint64_t digest_column(sqlite3_stmt *query, int index)
{
    switch (sqlite3_column_type(query, index)) {
    case SQLITE_NULL: return ABSENT_DIGEST;
    case SQLITE_INTEGER: return digest_integer(sqlite3_column_int64(query, index));
    case SQLITE_FLOAT: return digest_real(sqlite3_column_double(query, index));
    default: {
        const char *data = sqlite3_column_blob(query, index);
        return digest_text(data, (size_t)sqlite3_column_bytes(query, index));
    }
    }
}

static uint64_t ask(sqlite3_stmt *query, int64_t parameter)
{
    sqlite3_bind_int64(query, 1, parameter);
    if (sqlite3_step(query) != SQLITE_ROW)
        die("SQLite: no row for %s", sqlite3_sql(query));
    uint64_t total = 0;
    for (int i = 0, count = sqlite3_column_count(query); i < count; i++)
        total += digest_column(query, i);
    sqlite3_reset(query);
    return total;
}

static uint64_t ask_once(sqlite3 *db, char *sql, size_t row)
{
    sqlite3_stmt *query = prepare(db, sql);
    uint64_t answer = ask(query, (int64_t)row + 1);
    sqlite3_finalize(query);
    return answer;
}

static uint64_t cell(void *db, const field *column, size_t row)
{
    return ask_once(db, sqlite3_mprintf("SELECT c%d FROM big WHERE rowid=?", (int)column->index),
                    row);
}

static uint64_t table_row(void *db, const char *table, size_t row)
{
    if (sqlite3_get_autocommit(db))
        execute(db, sqlite3_mprintf("BEGIN"));
    return ask_once(db, sqlite3_mprintf("SELECT * FROM \"%w\" WHERE rowid=?", table), row);
}

static uint64_t find(void *db, const field *key, const int32_t *keys, size_t count)
{
    if (count > 1)
        begin_reading(db);
    sqlite3_stmt *query =
        prepare(db, sqlite3_mprintf("SELECT rowid FROM big WHERE c%d=?", (int)key->index));
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += ask(query, keys[i]) - 1;
    sqlite3_finalize(query);
    return total;
}

const store stores[] = {{SQLITE, "sqlite", .many_tables = true, .write = write_table,
                         .open = open_file, .close = close_file, .cell = cell, .row = table_row,
                         .find = find},
                        {0}};
