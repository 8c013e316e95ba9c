/* R5 and R6: from a key to every cell of its row, against LMDB. */
#include "lookups.h"

#include <stdlib.h>

#include "cases/cases.h"
#include "data/copies.h"
#include "data/random.h"
#include "harness/measure.h"
#include "harness/settings.h"
#include "tables.h"

/* A short turn starts on caches that the other side has filled. A long one, like a busy server,
 * runs mostly on its own. */
enum {
    CALL_KEYS = 1000,
    SHORT_TURN = 20 * CALL_KEYS,
    LONG_TURN = 10 * SHORT_TURN,
    ALL_PICKS = 31 * SHORT_TURN
};

/* How far above a range's start a nearest-key lookup may be. */
enum { RANGE_REACH = 256 };

typedef struct job {
    const tcb_index *index;
    tcb_binding *binding;
    row_struct layout;
    uint8_t *records; /* room for CALL_KEYS */
    const row_store *peer;
    void *store;
    tcb_key *keys;
    size_t turn; /* the keys that one takes */
    bool at_or_below;
} job;

static uint64_t digest_record(const row_struct *layout, const uint8_t *record)
{
    uint64_t total = 0;
    for (const tcb_member *next = layout->members; next < layout->members + layout->count; next++) {
        const void *value = record + next->value.offset;
        const tcb_string *string = value;
        if (next->presence.size && !record[next->presence.offset])
            total += ABSENT_DIGEST;
        else if (next->as == TCB_AS_STRING)
            total += digest_text(string->data, string->size);
        else if (next->value.size == sizeof(uint64_t))
            total += *(const uint64_t *)value;
        else
            total += next->as == TCB_AS_BOOL ? *(const bool *)value : *(const uint32_t *)value;
    }
    return total;
}

static const tcb_key *keys_of(const job *work, const trial *attempt)
{
    return work->keys + attempt->round % (ALL_PICKS / work->turn) * work->turn;
}

static uint64_t find_singly(const void *context, trial *attempt)
{
    const job *work = context;
    const tcb_key *keys = keys_of(work, attempt);
    uint64_t total = 0;
    for (size_t i = 0; i < work->turn; i++) {
        tcb_matches found;
        must(work->at_or_below ? tcb_index_at_or_below(work->index, &keys[i], 1, &found, &failure)
                               : tcb_index_find(work->index, &keys[i], 1, &found, &failure));
        must(tcb_fill(work->binding, found.row, work->records, &failure));
        total += digest_record(&work->layout, work->records);
    }
    return total;
}

static uint64_t find_in_batches(const void *context, trial *attempt)
{
    const job *work = context;
    const tcb_key *keys = keys_of(work, attempt);
    uint64_t total = 0;
    for (size_t done = 0; done < work->turn; done += CALL_KEYS) {
        uint32_t rows[CALL_KEYS];
        /* Taking the values out of the keys is on our clock. */
        tcb_value values[CALL_KEYS];
        for (size_t i = 0; i < CALL_KEYS; i++)
            if (keys->as == TCB_AS_STRING)
                values[i].string = keys[done + i].value.string;
            else
                ((int64_t *)values)[i] = keys[done + i].value.i64;
        must((work->at_or_below ? tcb_index_at_or_below_many : tcb_index_find_many)(
            work->index, &(tcb_key_column){keys->as, values}, 1, CALL_KEYS, rows, NULL, &failure));
        must(tcb_fill_rows(work->binding, rows, CALL_KEYS, work->records, &failure));
        for (size_t i = 0; i < CALL_KEYS; i++)
            total += digest_record(&work->layout, work->records + i * work->layout.size);
    }
    return total;
}

static uint64_t find_in_peer(const void *context, trial *attempt)
{
    const job *work = context;
    return work->peer->read_rows(work->store, keys_of(work, attempt), work->turn,
                                 work->at_or_below);
}

/* Strings are copied out in the order of use, as a server gets them with each request. Pointers
 * into the table would bring its pages into the cache for our side alone. Returns their text. */
static char *pick_keys(tcb_key *keys, const frame *table)
{
    uint32_t *rows = random_rows(ALL_PICKS, table->rows);
    size_t size = 0;
    for (size_t i = 0; i < ALL_PICKS; i++) {
        keys[i] = key_at(table->key, rows[i]);
        size += keys[i].as == TCB_AS_STRING ? keys[i].value.string.size : 0;
    }
    char *characters = allocate(size, 1);
    for (size_t i = 0, at = 0; size && i < ALL_PICKS; i++) {
        tcb_string *string = &keys[i].value.string;
        string->data = memcpy(characters + at, string->data, string->size);
        at += string->size;
    }
    free(rows);
    return characters;
}

static result race(contest match, uint64_t (*ours)(const void *, trial *), const job *work)
{
    enter(&match, (side){"tcbmap", ours, work, NULL, 0});
    enter(&match, (side){"LMDB", find_in_peer, work, NULL, 0});
    timing timings[MAX_SIDES];
    measure(&match, timings);
    return result_of(&match, timings, 1);
}

/* Returns the number of lines added. */
static size_t race_table(contest match, const suite_table *from, const row_store *peer,
                         uint64_t (*ours)(const void *, trial *), result *lines)
{
    tcb_table *table = open_table(from->path);
    const tcb_column *key = tcb_column_by_name(table, from->key);
    frame copy = {.rows = tcb_row_count(table), .column_count = tcb_column_count(table)};
    copy.columns = allocate(copy.column_count, sizeof *copy.columns);
    for (size_t i = 0; i < copy.column_count; i++) {
        copy.columns[i] = load_column(table, i);
        copy.key = tcb_column_at(table, i) == key ? &copy.columns[i] : copy.key;
    }
    const char *path = text("%s/rows.lmdb", settings.work);
    remove_files(path);
    job work = {.layout = row_struct_of(table), .peer = peer, .store = peer->create(&copy, path)};
    work.turn = match.items;
    work.records = allocate(CALL_KEYS, work.layout.size);
    work.keys = allocate(ALL_PICKS, sizeof *work.keys);
    char *characters = pick_keys(work.keys, &copy);
    must(tcb_index_on(&key, 1, &work.index, &failure));
    must(tcb_index_warm(work.index, &failure));
    must(tcb_bind(table, work.layout.members, work.layout.count, work.layout.size, &work.binding,
                  &failure));
    must(tcb_binding_warm(work.binding, &failure));

    lines[0] = race(match, ours, &work);
    if (from->has_ranges) {
        for (size_t i = 0; i < ALL_PICKS; i++)
            work.keys[i].value.i64 += (int64_t)(random_at(i) % RANGE_REACH);
        work.at_or_below = true;
        match.name = text("%s, at or below", match.name);
        lines[1] = race(match, ours, &work);
    }

    peer->close(work.store);
    remove_files(path);
    for (size_t i = 0; i < copy.column_count; i++)
        free_column(&copy.columns[i]);
    free(copy.columns);
    free(characters);
    free(work.keys);
    free(work.records);
    free(work.layout.members);
    tcb_binding_close(work.binding);
    tcb_close(table);
    return from->has_ranges ? 2 : 1;
}

static void race_tables(const char *id, const char *work, uint64_t (*ours)(const void *, trial *),
                        size_t turn, double mean_target, double worst_target)
{
    const row_store *peer = module_symbol("lmdb", "lmdb_store");
    if (!peer) {
        report_note("LMDB is missing, so part %s is left out", id);
        return;
    }
    result lines[2 * MAX_SUITE_TABLES];
    size_t count = 0;
    for (const suite_table *next = suite_tables(); next->name; next++) {
        if (!next->key)
            continue;
        contest match = {
            .id = id,
            .name = text("%s.%s%s", next->name, next->key, turn == LONG_TURN ? ", long turns" : ""),
            .items = turn};
        if (wanted(match.name))
            count += race_table(match, next, peer, ours, lines + count);
    }
    report_mean_and_worst(work, lines, count, mean_target, worst_target);
}

void suite_lookups(const char *id)
{
    race_tables(id, "key to row", find_singly, SHORT_TURN, 2, 1.2);
    race_tables(id, "key to row, in long turns", find_singly, LONG_TURN, 0, 0);
}

void suite_batched_lookups(const char *id)
{
    race_tables(id, "key to row, 1,000 a call", find_in_batches, SHORT_TURN, 5, 3);
}
