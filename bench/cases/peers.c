/* Files that we write against the same tables in other formats. */
#include <stdlib.h>

#include "cases.h"
#include "data/copies.h"
#include "data/random.h"
#include "harness/measure.h"

/* Each round takes other rows, so that the processor's caches do not learn them. */
enum { PICKS = 100000, FEW_PICKS = 100, PICK_SETS = 31 };

typedef struct player {
    const store *format;
    const char *path;
    uint64_t (*work)(const struct player *player, void *file, size_t round);
} player;

typedef struct rival {
    const char *name;
    double target;
} rival;

typedef struct event {
    const char *name;
    uint64_t (*work)(const player *player, void *file, size_t round);
    const store *ours; /* NULL for our_store */
    bool cold;
    rival rivals[MAX_SIDES - 1];
} event;

static const uint32_t *picks(size_t round)
{
    static uint32_t *rows;
    if (!rows)
        rows = random_rows((size_t)PICKS * PICK_SETS, big()->rows);
    return rows + round % PICK_SETS * PICKS;
}

static uint64_t play(const void *context, trial *attempt)
{
    const player *who = context;
    void *file = who->format->open(who->path);
    uint64_t answer = who->work(who, file, attempt->round);
    who->format->close(file);
    return answer;
}

/* The format of each side and its target. Returns how many are not missing. */
static size_t line_up(const event *spec, const store *formats[MAX_SIDES], double targets[MAX_SIDES])
{
    size_t count = 1;
    formats[0] = spec->ours ? spec->ours : &our_store;
    targets[0] = 0;
    for (const rival *next = spec->rivals; next->name; next++) {
        formats[count] = find_store(next->name);
        targets[count] = next->target;
        count += formats[count] != NULL;
    }
    return count;
}

static void race(const char *id, const event *spec)
{
    contest match = {.id = id, .name = text("%s: %s", big()->name, spec->name), .cold = spec->cold};
    if (!wanted(match.name))
        return;
    const store *formats[MAX_SIDES];
    double targets[MAX_SIDES];
    player players[MAX_SIDES];
    size_t count = line_up(spec, formats, targets);
    picks(0);
    for (size_t i = 0; i < count; i++) {
        players[i] = (player){formats[i], big_file(formats[i]), spec->work};
        enter(&match, (side){formats[i]->name, play, &players[i], players[i].path, targets[i]});
    }
    compete(&match);
}

static uint64_t read_cell(const player *who, void *file, size_t round)
{
    (void)round;
    return who->format->cell(file, &big()->fields[NULLABLE_NUMBER], big()->rows / 2);
}

static uint64_t read_text_cell(const player *who, void *file, size_t round)
{
    return who->format->cell(file, &big()->fields[TEXT], picks(0)[round]);
}

/* Every peer sums these kinds the same way. */
static const field *summed(void)
{
    const field *column = &big()->fields[NULLABLE_NUMBER];
    return column->type == I32 || column->type == F64 ? column : &big()->key;
}

static uint64_t sum_column(const player *who, void *file, size_t round)
{
    (void)round;
    return digest_sum(who->format->sum(file, summed()));
}

static uint64_t read_few_rows(const player *who, void *file, size_t round)
{
    return who->format->cells(file, big()->fields, picks(round), FEW_PICKS);
}

static uint64_t read_many_rows(const player *who, void *file, size_t round)
{
    return who->format->cells(file, big()->fields, picks(round), PICKS);
}

static uint64_t find_one(const player *who, void *file, size_t round)
{
    int32_t key = big_key(picks(0)[round]);
    return who->format->find(file, &big()->key, &key, 1);
}

void peer_cell(const char *id)
{
    race(id, &(event){text("open, one cell of %s", big()->fields[NULLABLE_NUMBER].name), read_cell,
                      .rivals = {{IPC, 3},
                                 {FLATBUFFERS, 1},
                                 {IPC_BATCHED, 0},
                                 {SQLITE, 0},
                                 {PARQUET, 0},
                                 {FLATBUFFERS_VERIFIED, 0}}});
    race(id, &(event){text("open, a random cell of %s", big()->fields[TEXT].name), read_text_cell,
                      .rivals = {{IPC, 0}, {FLATBUFFERS, 0}, {SQLITE, 0}}});
}

void peer_sum(const char *id)
{
    race(id, &(event){text("open, sum %s", summed()->name), sum_column,
                      .rivals = {{IPC, 2}, {IPC_BATCHED, 0}, {FLATBUFFERS, 0}, {PARQUET, 0}}});
}

void peer_first_gather(const char *id)
{
    race(id, &(event){"open, gather 3 cells of 100 rows", read_few_rows,
                      .rivals = {{FLATBUFFERS, 0}, {IPC, 0}}});
    race(id, &(event){"open, gather 3 cells of 100,000 rows", read_many_rows,
                      .rivals = {{FLATBUFFERS, 0}, {IPC, 0}}});
}

void peer_first_find(const char *id)
{
    race(id, &(event){"open, find one id", find_one, .rivals = {{FLATBUFFERS, 2}, {SQLITE, 0}}});
}

typedef struct game_table {
    const char *name;
    const char *path;
    size_t rows;
} game_table;

typedef struct game {
    const store *format;
    const char *path;
    size_t count;
    game_table *tables;
} game;

static uint64_t read_game(const void *context, trial *attempt)
{
    (void)attempt;
    const game *set = context;
    const store *format = set->format;
    void *all = format->many_tables ? format->open(set->path) : NULL;
    uint64_t answer = 0;
    for (const game_table *table = set->tables; table < set->tables + set->count; table++) {
        void *file = all ? all : format->open(table->path);
        answer += table->rows ? format->row(file, table->name, table->rows / 2) : 0;
        if (!all)
            format->close(file);
    }
    if (all)
        format->close(all);
    return answer;
}

static game find_game(const store *format)
{
    game set = {format, game_files(format), 0, NULL};
    const char *const *sources = list_files(game_folder(), "*.tcb", &set.count);
    set.tables = allocate(set.count, sizeof *set.tables);
    for (size_t i = 0; i < set.count; i++) {
        tcb_table *table = open_table(sources[i]);
        const char *name = stem_of(sources[i]);
        const char *path = text("%s/%s.%s", set.path, name, format->extension);
        set.tables[i] = (game_table){name, path, tcb_row_count(table)};
        tcb_close(table);
    }
    return set;
}

static void race_games(const char *id, const event *spec)
{
    contest match = {
        .id = id, .name = text("%s: %s", stem_of(game_folder()), spec->name), .cold = spec->cold};
    const store *formats[MAX_SIDES];
    double targets[MAX_SIDES];
    game games[MAX_SIDES];
    size_t count = line_up(spec, formats, targets);
    for (size_t i = 0; i < count; i++) {
        games[i] = find_game(formats[i]);
        enter(&match, (side){formats[i]->name, read_game, &games[i], games[i].path, targets[i]});
    }
    compete(&match);
    for (size_t i = 0; i < count; i++)
        free(games[i].tables);
}

void peer_game(const char *id)
{
    race_games(id,
               &(event){"middle rows of a pack", .ours = &our_pack_store, .rivals = {{SQLITE, 2}}});
    race_games(id, &(event){"middle rows of a folder", .rivals = {{FLATBUFFERS, 1}, {IPC, 0}}});
}

void peer_cold(const char *id)
{
    race(id, &(event){"open, one cell", read_cell, .cold = true,
                      .rivals = {{IPC, 0}, {FLATBUFFERS, 0}, {SQLITE, 0}, {PARQUET, 0}}});
    race(id, &(event){text("open, sum %s", summed()->name), sum_column, .cold = true,
                      .rivals = {{IPC, 0}, {FLATBUFFERS, 0}, {PARQUET, 0}}});
    race(id, &(event){"open, find one id", find_one, .cold = true,
                      .rivals = {{FLATBUFFERS, 0}, {SQLITE, 0}}});
    race_games(id, &(event){"middle rows of a pack", .ours = &our_pack_store, .cold = true,
                            .rivals = {{SQLITE, 0}}});
    race_games(id, &(event){"middle rows of a folder", .cold = true, .rivals = {{FLATBUFFERS, 0}}});
}
