#include "copies.h"

#include <stdlib.h>

#include "harness/report.h"
#include "harness/settings.h"
#include "random.h"

/* A large table is repeated less often, to stay within FlatBuffers' 2 GiB. */
enum { MOST_REPEATS = 30, MOST_CELLS = 200000000, MOST_SOURCE_BYTES = 256000000 };

static bool peers_hold(const tcb_column *column)
{
    tcb_type type = tcb_column_type(column);
    return !type.array && type.element < TCB_UUID;
}

static field field_at(const tcb_table *table, size_t index)
{
    static const kind kinds[] = {
        [TCB_ENUM] = I32,  [TCB_BOOL] = I32,   [TCB_INT] = I32,      [TCB_BIGINT] = I64,
        [TCB_FLOAT] = F64, [TCB_DOUBLE] = F64, [TCB_STRING] = STRING};
    const tcb_column *column = tcb_column_at(table, index);
    return (field){text("%s", tcb_column_name(column)), index,
                   kinds[tcb_column_type(column).element]};
}

frame_column load_column(const tcb_table *table, size_t index)
{
    static const tcb_ctype ctypes[] = {TCB_AS_I32, TCB_AS_I64, TCB_AS_F64, TCB_AS_STRING};
    const tcb_column *column = tcb_column_at(table, index);
    size_t rows = tcb_row_count(table);
    frame_column out = {.of = field_at(table, index)};
    tcb_ctype as = ctypes[out.of.type];
    out.values = allocate(rows, tcb_ctype_size(as));
    out.presence = tcb_column_type(column).nullable ? allocate((rows + 7) / 8, 1) : NULL;
    bool bools = own_ctype(column) == TCB_AS_BOOL;
    must(tcb_read(column, bools ? TCB_AS_BOOL : as, 0, rows, out.values, out.presence, &failure));
    for (size_t row = rows; bools && row-- > 0;)
        ((int32_t *)out.values)[row] = ((const uint8_t *)out.values)[row];
    return out;
}

void free_column(frame_column *column)
{
    free(column->values);
    free(column->presence);
}

/* Copies one of our files into a peer's. A key is the last column. */
static void write_peer(const store *peer, const char *from, const char *to, const char *name,
                       bool keyed)
{
    tcb_table *table = open_table(from);
    frame out = {name, tcb_row_count(table), tcb_column_count(table), NULL, NULL};
    out.columns = allocate(out.column_count, sizeof *out.columns);
    for (size_t i = 0; i < out.column_count; i++)
        out.columns[i] = load_column(table, i);
    out.key = keyed ? &out.columns[out.column_count - 1] : NULL;
    peer->write(&out, to);
    for (size_t i = 0; i < out.column_count; i++)
        free_column(&out.columns[i]);
    free(out.columns);
    tcb_close(table);
}

static void append_key(tcb_writer *writer, size_t column, const char *name, size_t rows)
{
    int32_t *keys = allocate(rows, sizeof *keys);
    for (size_t i = 0; i < rows; i++) {
        size_t other = random_at(i) % (i + 1);
        keys[i] = keys[other];
        keys[other] = big_key((uint32_t)i);
    }
    must(tcb_writer_add_column(writer, &(tcb_field){name, .type.element = TCB_INT}, &failure));
    must(tcb_append(writer, column, TCB_AS_I32, keys, rows, NULL, &failure));
    must(tcb_writer_add_index(writer, &column, 1, &failure));
    free(keys);
}

static size_t repeats_of(const tcb_table *source)
{
    size_t by_cells = MOST_CELLS / tcb_row_count(source) / tcb_column_count(source);
    size_t by_size = MOST_SOURCE_BYTES / (size_t)tcb_table_describe(source).file_bytes;
    size_t repeats = least(MOST_REPEATS, least(by_cells, by_size));
    return settings.quick || !repeats ? 1 : repeats;
}

static void write_ours(const char *path, bool as_big)
{
    tcb_table *source = open_named(source_table());
    size_t rows = tcb_row_count(source);
    size_t repeats = as_big ? repeats_of(source) : 1;
    tcb_writer *writer = open_writer(NULL);
    size_t count = 0;
    for (size_t i = 0; i < tcb_column_count(source); i++) {
        const tcb_column *column = tcb_column_at(source, i);
        tcb_field declared = {tcb_column_name(column), 0, tcb_column_type(column)};
        if (!peers_hold(column))
            continue;
        must(tcb_writer_add_column(writer, &declared, &failure));
        for (size_t repeat = 0; repeat < repeats; repeat++)
            must(tcb_append_from(writer, count, column, 0, rows, &failure));
        count++;
    }
    if (count < tcb_column_count(source))
        report_note("the copies for the peers leave out %zu columns of arrays or uuids",
                    tcb_column_count(source) - count);
    if (as_big)
        append_key(writer, count, tcb_column_by_name(source, "id") ? "shuffled_id" : "id",
                   rows * repeats);
    finish_writer(writer, path);
    tcb_close(source);
}

static void make_big(const char *path, const void *format)
{
    if (format)
        write_peer(format, big_file(&our_store), path, "big", true);
    else
        write_ours(path, true);
}

static void make_single(const char *path, const void *format)
{
    if (format)
        write_peer(format, single_file(&our_store), path, "single", false);
    else
        write_ours(path, false);
}

/* Our own stores have no `write`, and `make` gets NULL for them. */
static const char *copy_of(const char *source, const char *name, const store *format,
                           void (*make)(const char *, const void *))
{
    const char *schema = schema_beside(source);
    uint64_t key = hash_of_files(source) + (file_exists(schema) ? hash_of_files(schema) : 0);
    key += format->write ? store_key(format) : writer_key;
    return prepared(text("%s.%s", name, format->extension), key, make,
                    format->write ? format : NULL);
}

const char *big_file(const store *format)
{
    const char *name = text("%s%s", settings.data ? "data-" : "", settings.quick ? "quick" : "big");
    return copy_of(source_table(), name, format, make_big);
}

const char *single_file(const store *format)
{
    return copy_of(source_table(), settings.data ? "data-single" : "single", format, make_single);
}

const big_table *big(void)
{
    static big_table facts;
    if (facts.name)
        return &facts;
    const char *source = source_table();
    tcb_table *once = open_named(source);
    tcb_table *table = open_table(big_file(&our_store));
    facts.rows = tcb_row_count(table);
    facts.name = text("%s x%zu", stem_of(source), facts.rows / tcb_row_count(once));
    facts.key = field_at(table, tcb_column_count(table) - 1);
    for (role next = 0; next < ROLE_COUNT; next++) {
        const tcb_column *column = tcb_column_at(once, column_for(once, next));
        facts.fields[next] = facts.key;
        for (size_t i = 0; i < facts.key.index; i++)
            if (tcb_column_at(table, i) == tcb_column_by_name(table, tcb_column_name(column)))
                facts.fields[next] = field_at(table, i);
    }
    tcb_close(table);
    tcb_close(once);
    return &facts;
}

static void make_game(const char *path, const void *context)
{
    const store *peer = context;
    size_t count = 0;
    const char *const *tables =
        list_files(peer ? game_files(&our_store) : game_folder(), "*.tcb", &count);
    if (!peer || !peer->many_tables)
        make_folder(path);
    for (size_t i = 0; i < count; i++) {
        const char *name = stem_of(tables[i]);
        const char *file = text("%s/%s.%s", path, name, (peer ? peer : &our_store)->extension);
        if (peer)
            write_peer(peer, tables[i], peer->many_tables ? path : file, name, false);
        else
            rewrite_table(tables[i], file, NULL);
    }
}

static void make_pack(const char *path, const void *context)
{
    (void)context;
    must(tcb_pack_folder(game_files(&our_store), path, NULL, &failure));
}

const char *game_files(const store *format)
{
    return copy_of(game_folder(), "game", format,
                   format == &our_pack_store ? make_pack : make_game);
}
