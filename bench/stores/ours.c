/* tcbmap, through its public functions and with its default options. */
#include "data/tables.h"
#include "stores.h"

enum { BATCH = 4096 };

static void *open_file(const char *path)
{
    return open_table(path);
}

static void close_file(void *file)
{
    tcb_close(file);
}

static inline uint64_t digest_at(tcb_ctype as, const void *values, size_t index)
{
    switch (as) {
    case TCB_AS_BOOL: return ((const bool *)values)[index];
    case TCB_AS_I32: return digest_integer(((const int32_t *)values)[index]);
    case TCB_AS_I64: return digest_integer(((const int64_t *)values)[index]);
    case TCB_AS_F32: return digest_real(((const float *)values)[index]);
    case TCB_AS_F64: return digest_real(((const double *)values)[index]);
    default: {
        tcb_string string = ((const tcb_string *)values)[index];
        return digest_text(string.data, string.size);
    }
    }
}

__attribute__((always_inline)) static inline uint64_t read_cell(const tcb_column *column,
                                                                tcb_ctype as, size_t row)
{
    tcb_value value;
    switch (as) {
    case TCB_AS_I32:
        return must(tcb_get_i32(column, row, &value.i32, &failure)) == TCB_ABSENT
                   ? ABSENT_DIGEST
                   : digest_integer(value.i32);
    case TCB_AS_STRING:
        return must(tcb_get_string(column, row, &value.string, &failure)) == TCB_ABSENT
                   ? ABSENT_DIGEST
                   : digest_text(value.string.data, value.string.size);
    default:
        return must(tcb_get(column, as, row, &value, &failure)) == TCB_ABSENT
                   ? ABSENT_DIGEST
                   : digest_at(as, &value, 0);
    }
}

static uint64_t cell(void *file, const field *wanted, size_t row)
{
    const tcb_column *column = tcb_column_by_name(file, wanted->name);
    return read_cell(column, own_ctype(column), row);
}

static uint64_t gather(void *file, const field *wanted, const uint32_t *rows, size_t count)
{
    static __thread tcb_value values[BATCH];
    uint8_t presence[BATCH / 8];
    uint64_t total = 0;
    for (size_t i = 0; i < MAX_FIELDS; i++) {
        const tcb_column *column = tcb_column_by_name(file, wanted[i].name);
        tcb_ctype as = own_ctype(column);
        for (size_t done = 0; done < count; done += BATCH) {
            size_t step = least(count - done, BATCH);
            must(tcb_gather(column, as, rows + done, step, values, presence, &failure));
            /* An absent item is empty, and the digest of that is 0. */
            total += (step - tcb_bitmap_count(presence, step)) * ABSENT_DIGEST;
            for (size_t at = 0; at < step; at++)
                total += digest_at(as, values, at);
        }
    }
    return total;
}

static uint64_t read_row(const tcb_table *table, size_t row)
{
    uint64_t total = 0;
    for (size_t i = 0, count = tcb_column_count(table); i < count; i++) {
        const tcb_column *column = tcb_column_at(table, i);
        total += read_cell(column, own_ctype(column), row);
    }
    return total;
}

static uint64_t table_row(void *file, const char *table, size_t row)
{
    (void)table;
    return read_row(file, row);
}

static double sum(void *file, const field *wanted)
{
    tcb_stats stats;
    must(tcb_column_stats(tcb_column_by_name(file, wanted->name), &stats, &failure));
    return stats.real_sum;
}

static uint64_t find(void *file, const field *key, const int32_t *keys, size_t count)
{
    const tcb_column *column = tcb_column_by_name(file, key->name);
    uint64_t total = 0;
    for (size_t i = 0, row = 0; i < count; i++) {
        must(tcb_find_int(column, keys[i], &row, &failure));
        total += row;
    }
    return total;
}

static void *open_pack(const char *path)
{
    tcb_catalog *catalog = NULL;
    must(tcb_catalog_open(path, NULL, &catalog, &failure));
    return catalog;
}

static void close_pack(void *file)
{
    tcb_catalog_close(file);
}

static uint64_t pack_row(void *file, const char *name, size_t row)
{
    const tcb_table *table = NULL;
    must(tcb_catalog_table(file, name, &table, &failure));
    return read_row(table, row);
}

const store our_store = {"tcbmap",     "tcb",           .open = open_file, .close = close_file,
                         .cell = cell, .cells = gather, .row = table_row,  .sum = sum,
                         .find = find};
const store our_pack_store = {"tcbmap",          "tcbpack",           .many_tables = true,
                              .open = open_pack, .close = close_pack, .row = pack_row};
