/* LMDB at its best ordinary use: one read transaction, native integer keys, and full pages. A row
 * is a presence bitmap and then its present cells; a string is its size and its text. */
#include <lmdb.h>
#include <stdlib.h>

#include "lookups.h"

/* Flipping the sign bit makes LMDB's unsigned order that of the signed keys. */
static const uint64_t sign_bit = UINT64_C(1) << 63;

typedef struct database {
    MDB_env *environment;
    MDB_txn *transaction;
    MDB_cursor *cursor;
    MDB_dbi rows;
    size_t column_count;
    kind kinds[];
} database;

static void check(int status)
{
    if (status != MDB_SUCCESS)
        die("LMDB: %s", mdb_strerror(status));
}

static size_t width_of(kind type)
{
    return type == I32 || type == STRING ? 4 : 8;
}

/* Returns the size of the packed row, and writes it unless `out` is NULL. */
static size_t pack_row(const frame *table, size_t row, uint8_t *out)
{
    size_t size = (table->column_count + 7) / 8;
    if (out)
        memset(out, 0, size);
    for (size_t i = 0; i < table->column_count; i++) {
        const frame_column *column = &table->columns[i];
        if (!tcb_bit(column->presence, row))
            continue;
        size_t width = width_of(column->of.type);
        const void *cell = (const uint8_t *)column->values + row * width;
        tcb_string string = {"", 0};
        if (column->of.type == STRING) {
            string = ((const tcb_string *)column->values)[row];
            cell = &string.size;
        }
        if (out) {
            out[i / 8] |= (uint8_t)(1 << i % 8);
            memcpy(out + size, cell, width);
            memcpy(out + size + width, string.data, string.size);
        }
        size += width + string.size;
    }
    return size;
}

static uint64_t digest_row(const database *db, const uint8_t *packed)
{
    const uint8_t *at = packed + (db->column_count + 7) / 8;
    uint64_t total = 0;
    for (size_t i = 0; i < db->column_count; i++) {
        if (!(packed[i / 8] >> i % 8 & 1)) {
            total += ABSENT_DIGEST;
        } else if (width_of(db->kinds[i]) == 8) {
            uint64_t bits;
            memcpy(&bits, at, sizeof bits);
            total += bits;
            at += sizeof bits;
        } else {
            uint32_t word;
            memcpy(&word, at, sizeof word);
            at += sizeof word;
            total += db->kinds[i] == STRING ? digest_text((const char *)at, word) : word;
            at += db->kinds[i] == STRING ? word : 0;
        }
    }
    return total;
}

static MDB_val lmdb_key(const tcb_key *key, uint64_t *room)
{
    if (key->as == TCB_AS_STRING)
        return (MDB_val){key->value.string.size, (void *)key->value.string.data};
    *room = (uint64_t)key->value.i64 ^ sign_bit;
    return (MDB_val){sizeof *room, room};
}

static void put_rows(const frame *table, MDB_txn *transaction, MDB_dbi rows)
{
    for (size_t row = 0; row < table->rows; row++) {
        tcb_key key = key_at(table->key, row);
        uint64_t room;
        MDB_val name = lmdb_key(&key, &room);
        MDB_val value = {pack_row(table, row, NULL), NULL};
        int status = mdb_put(transaction, rows, &name, &value, MDB_NOOVERWRITE | MDB_RESERVE);
        if (status == MDB_KEYEXIST)
            continue;
        check(status);
        pack_row(table, row, value.mv_data);
    }
}

/* Appending in key order fills every page, which inserting in row order does not. */
static void copy_in_order(MDB_txn *transaction, MDB_dbi from, MDB_dbi to)
{
    MDB_cursor *cursor;
    MDB_val key;
    MDB_val value;
    check(mdb_cursor_open(transaction, from, &cursor));
    while (mdb_cursor_get(cursor, &key, &value, MDB_NEXT) == MDB_SUCCESS)
        check(mdb_put(transaction, to, &key, &value, MDB_APPEND));
    mdb_cursor_close(cursor);
}

static void *create(const frame *table, const char *path)
{
    database *db = allocate(1, sizeof *db + table->column_count * sizeof *db->kinds);
    db->column_count = table->column_count;
    for (size_t i = 0; i < table->column_count; i++)
        db->kinds[i] = table->columns[i].of.type;
    check(mdb_env_create(&db->environment));
    check(mdb_env_set_mapsize(db->environment, (size_t)1 << 36));
    check(mdb_env_set_maxdbs(db->environment, 2));
    check(mdb_env_open(db->environment, path, MDB_NOSUBDIR | MDB_NOSYNC | MDB_NOLOCK, 0644));

    unsigned flags = MDB_CREATE | (table->key->of.type == STRING ? 0 : MDB_INTEGERKEY);
    MDB_dbi unordered;
    check(mdb_txn_begin(db->environment, NULL, 0, &db->transaction));
    check(mdb_dbi_open(db->transaction, "unordered", flags, &unordered));
    check(mdb_dbi_open(db->transaction, "rows", flags, &db->rows));
    put_rows(table, db->transaction, unordered);
    copy_in_order(db->transaction, unordered, db->rows);
    check(mdb_txn_commit(db->transaction));

    check(mdb_txn_begin(db->environment, NULL, MDB_RDONLY, &db->transaction));
    check(mdb_cursor_open(db->transaction, db->rows, &db->cursor));
    return db;
}

static void close_store(void *handle)
{
    database *db = handle;
    mdb_cursor_close(db->cursor);
    mdb_txn_abort(db->transaction);
    mdb_env_close(db->environment);
    free(db);
}

static MDB_val get_at_or_below(MDB_cursor *cursor, MDB_val key)
{
    MDB_val found = key;
    MDB_val value;
    if (mdb_cursor_get(cursor, &found, &value, MDB_SET_RANGE) == MDB_NOTFOUND)
        check(mdb_cursor_get(cursor, &found, &value, MDB_LAST));
    else if (memcmp(found.mv_data, key.mv_data, sizeof(uint64_t)) != 0)
        check(mdb_cursor_get(cursor, &found, &value, MDB_PREV));
    return value;
}

static uint64_t read_rows(void *handle, const tcb_key *keys, size_t count, bool at_or_below)
{
    const database *db = handle;
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t room;
        MDB_val key = lmdb_key(&keys[i], &room);
        MDB_val value;
        if (at_or_below)
            value = get_at_or_below(db->cursor, key);
        else
            check(mdb_get(db->transaction, db->rows, &key, &value));
        total += digest_row(db, value.mv_data);
    }
    return total;
}

const row_store lmdb_store = {create, close_store, read_rows};
