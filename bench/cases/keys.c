/* Lookups by several sorts of key, with the index built on first use and with it stored. */
#include <stdlib.h>

#include "base/hash.h"
#include "cases.h"
#include "data/random.h"
#include "data/shapes.h"
#include "harness/settings.h"
#include "visit.h"

enum { GAME_ROWS = 1000, ROWS = 1000000, QUICK_ROWS = 20000, PICKS = 100000 };

typedef struct job {
    const char *path;
    const tcb_index *index;
    const uint32_t *rows;
    const tcb_key *keys; /* those of `rows` */
} job;

static uint64_t first_find(const void *context, trial *attempt)
{
    const job *work = context;
    tcb_table *table = open_table(work->path);
    size_t row = 0;
    must(tcb_find(tcb_column_at(table, 0), work->keys[attempt->round % PICKS], &row, &failure));
    tcb_close(table);
    return row;
}

static uint32_t scan_parsed(const parsed_table *table, const void *context)
{
    const tcb_key *key = context;
    uint32_t row = 0;
    while (!same_value(key->as, &key->value, parsed_value(&table->columns->rows, row)))
        row++;
    return row;
}

/* Only the parse is on the clock, as if the lookup after it cost nothing. */
static uint64_t parse_and_scan(const void *context, trial *attempt)
{
    const job *work = context;
    attempt->figure = 0;
    return time_full_parse(work->path, &attempt->figure, scan_parsed,
                           &work->keys[attempt->round % PICKS]);
}

typedef struct hashed_find {
    const tcb_key *key;
    double *seconds;
} hashed_find;

/* The slot of a value in a table of row + 1, or the free one where it belongs. */
static uint32_t *slot_of(uint32_t *slots, size_t mask, const parsed_items *items, tcb_ctype as,
                         const void *value)
{
    const tcb_string *string = value;
    size_t at = as == TCB_AS_STRING ? tcb_hash(string->data, string->size, 0)
                                    : tcb_hash(value, items->width, 0);
    while (slots[at & mask] && !same_value(as, value, parsed_value(items, slots[at & mask] - 1)))
        at++;
    return &slots[at & mask];
}

static uint32_t hash_parsed(const parsed_table *table, const void *context)
{
    const hashed_find *find = context;
    const parsed_items *items = &table->columns->rows;
    double start = now();
    size_t size = 1;
    while (size < 2 * items->count)
        size *= 2;
    uint32_t *slots = allocate(size, sizeof *slots);
    for (size_t row = items->count; row; row--)
        *slot_of(slots, size - 1, items, find->key->as, parsed_value(items, row - 1)) =
            (uint32_t)row;
    uint32_t row = *slot_of(slots, size - 1, items, find->key->as, &find->key->value) - 1;
    free(slots);
    *find->seconds += now() - start;
    return row;
}

/* What a loader does to offer lookups. Its table gives a key's first row, and no order. */
static uint64_t parse_and_hash(const void *context, trial *attempt)
{
    const job *work = context;
    attempt->figure = 0;
    return time_full_parse(work->path, &attempt->figure, hash_parsed,
                           &(hashed_find){&work->keys[attempt->round % PICKS], &attempt->figure});
}

static uint64_t look_up(const job *work, bool nearest)
{
    uint64_t total = 0;
    for (size_t i = 0; i < PICKS; i++) {
        tcb_matches found;
        must(nearest ? tcb_index_at_or_below(work->index, &work->keys[i], 1, &found, &failure)
                     : tcb_index_find(work->index, &work->keys[i], 1, &found, &failure));
        if (found.row > work->rows[i])
            die("%s: a lookup missed row %u", work->path, (unsigned)work->rows[i]);
        total += found.row + found.count;
    }
    return total;
}

static uint64_t find_equal(const void *context, trial *attempt)
{
    (void)attempt;
    return look_up(context, false);
}

static uint64_t find_nearest(const void *context, trial *attempt)
{
    (void)attempt;
    return look_up(context, true);
}

static void race_warm(const char *id, const char *name, job work)
{
    tcb_table *table = open_table(work.path);
    const tcb_column *column = tcb_column_at(table, 0);
    must(tcb_index_on(&column, 1, &work.index, &failure));
    must(tcb_index_warm(work.index, &failure));
    time_alone(id, text("%s: find, warm", name), find_equal, &work, PICKS);
    time_alone(id, text("%s: nearest key, warm", name), find_nearest, &work, PICKS);
    tcb_close(table);
}

static void race(const char *id, const shape *form, size_t rows, bool stored)
{
    const char *name = text("%zu %s, %s", rows, form->name, stored ? "stored index" : "bare");
    if (!wanted(text("%s: open, find", name)) && !wanted(text("%s: find, warm", name)) &&
        !wanted(text("%s: nearest key, warm", name)))
        return;
    const char *path = text("%s/keys.tcb", settings.work);
    tcb_writer *writer = open_writer(stored ? NULL : &as_exporter);
    append_shape(writer, 0, form, rows);
    if (stored)
        must(tcb_writer_add_index(writer, &(size_t){0}, 1, &failure));
    finish_writer(writer, path);

    /* String keys point into this table. As a copy, it lets the file be evicted. */
    tcb_table *table = NULL;
    must(tcb_open(path, &(tcb_options){.mode = TCB_MODE_COPY}, &table, &failure));
    const tcb_column *column = tcb_column_at(table, 0);
    uint32_t *picks = random_rows(PICKS, rows);
    tcb_key *keys = allocate(PICKS, sizeof *keys);
    for (size_t i = 0; i < PICKS; i++) {
        keys[i].as = own_ctype(column);
        must(tcb_get(column, keys[i].as, picks[i], &keys[i].value, &failure));
    }

    job work = {path, NULL, picks, keys};
    contest match = {.id = id, .name = text("%s: open, find", name), .brief = true};
    enter(&match, (side){"tcbmap", first_find, &work, path, 0});
    enter(&match, (side){"full parse", parse_and_scan, &work, path, 0});
    if (!stored)
        enter(&match, (side){"parse, hash table", parse_and_hash, &work, path, 0});
    compete(&match);
    race_warm(id, name, work);
    free(keys);
    free(picks);
    tcb_close(table);
    remove_files(path);
}

void key_lookups(const char *id)
{
    static const shape shapes[] = {{"counting ids", TCB_INT, .pattern = COUNTING},
                                   {"climbing keys", TCB_INT, .pattern = WANDERING},
                                   {"32-bit ids", TCB_INT, .pattern = ANY},
                                   {"64-bit ids", TCB_BIGINT, .pattern = ANY},
                                   {"skewed keys", TCB_INT, .pattern = SKEWED},
                                   {"string keys", TCB_STRING, .pattern = ANY}};
    const size_t sizes[] = {GAME_ROWS, settings.quick ? QUICK_ROWS : ROWS};
    for (size_t size = 0; size < COUNT_OF(sizes); size++) {
        for (size_t i = 0; i < COUNT_OF(shapes); i++) {
            race(id, &shapes[i], sizes[size], false);
            race(id, &shapes[i], sizes[size], true);
        }
    }
}
