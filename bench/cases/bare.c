/* Bare exporter files against the full parse. Our side opens and closes the table every time. */
#include "cases.h"
#include "harness/settings.h"
#include "stores/store.h"
#include "visit.h"

typedef struct job {
    const char *path;
    size_t column;
    uint32_t (*ours)(const tcb_table *table, size_t column);
    uint32_t (*theirs)(const parsed_table *table, const void *job);
} job;

static uint64_t run_ours(const void *context, trial *attempt)
{
    (void)attempt;
    const job *work = context;
    tcb_table *table = open_table(work->path);
    uint32_t answer = work->ours(table, work->column);
    tcb_close(table);
    return answer;
}

static uint64_t run_theirs(const void *context, trial *attempt)
{
    const job *work = context;
    attempt->figure = 0;
    return time_full_parse(work->path, &attempt->figure, work->theirs, work);
}

static void race(const char *id, const char *name, const job *work, double target)
{
    contest match = {.id = id, .name = text("%s: %s", stem_of(work->path), name)};
    enter(&match, (side){"tcbmap", run_ours, work, work->path, 0});
    enter(&match, (side){"full parse", run_theirs, work, work->path, target});
    compete(&match);
}

static uint32_t our_cell(const tcb_table *table, size_t column)
{
    return visit_cell(tcb_column_at(table, column), tcb_row_count(table) / 2);
}

static uint32_t their_cell(const parsed_table *table, const void *context)
{
    return parsed_cell(&table->columns[((const job *)context)->column], table->row_count / 2);
}

static size_t slowest_column(job work, size_t count)
{
    size_t slowest = 0;
    double worst = 0;
    for (work.column = 0; work.column < count; work.column++) {
        contest match = {.name = "open, one cell of the slowest", .brief = true};
        timing timings[MAX_SIDES];
        enter(&match, (side){.run = run_ours, .context = &work});
        if (measure(&match, timings) && timings[0].median > worst) {
            worst = timings[0].median;
            slowest = work.column;
        }
    }
    return slowest;
}

static const char *name_at(const tcb_table *table, size_t column)
{
    return tcb_column_name(tcb_column_at(table, column));
}

void bare_cell(const char *id)
{
    const char *path = source_table();
    tcb_table *table = open_named(path);
    job work = {path, column_for(table, NULLABLE_NUMBER), our_cell, their_cell};
    race(id, text("open, one cell of %s", name_at(table, work.column)), &work, 1000);
    if (!settings.ours_only) {
        work.column = slowest_column(work, tcb_column_count(table));
        race(id, text("open, one cell of the slowest, %s", name_at(table, work.column)), &work, 0);
    }
    tcb_close(table);
}

static uint32_t our_sum(const tcb_table *table, size_t column)
{
    tcb_stats stats;
    must(tcb_column_stats(tcb_column_at(table, column), &stats, &failure));
    return digest_sum(stats.real_sum);
}

static double number_in(tcb_element element, const void *value)
{
    switch (element) {
    case TCB_BOOL: return *(const bool *)value;
    case TCB_BIGINT: return (double)*(const int64_t *)value;
    case TCB_FLOAT: return *(const float *)value;
    case TCB_DOUBLE: return *(const double *)value;
    default: return *(const int32_t *)value;
    }
}

static uint32_t their_sum(const parsed_table *table, const void *context)
{
    const parsed_column *column = &table->columns[((const job *)context)->column];
    double sum = 0;
    for (size_t row = 0; row < table->row_count; row++)
        sum += number_in(column->type.element, parsed_value(&column->rows, row));
    return digest_sum(sum);
}

void bare_sum(const char *id)
{
    const char *path = source_table();
    tcb_table *table = open_named(path);
    job work = {path, column_for(table, NULLABLE_NUMBER), our_sum, their_sum};
    tcb_type type = tcb_column_type(tcb_column_at(table, work.column));
    if (type.array || type.element >= TCB_STRING)
        report_note("%s is left out: the table has no column of numbers", id);
    else
        race(id, text("open, sum %s", name_at(table, work.column)), &work, 300);
    tcb_close(table);
}

static uint32_t our_scan(const tcb_table *table, size_t column)
{
    (void)column;
    return visit_table(table);
}

void bare_scan(const char *id)
{
    job work = {source_table(), 0, our_scan, parsed_all};
    if (!settings.ours_only)
        check_against_full_parse(work.path);
    race(id, "open, visit every value", &work, 20);
}

typedef struct game {
    const char *const *paths;
    size_t count;
} game;

static uint64_t our_game(const void *context, trial *attempt)
{
    (void)attempt;
    const game *tables = context;
    uint64_t answer = 0;
    for (size_t i = 0; i < tables->count; i++) {
        tcb_table *table = open_table(tables->paths[i]);
        answer += visit_middle_row(table);
        tcb_close(table);
    }
    return answer;
}

static uint32_t their_middle_row(const parsed_table *table, const void *context)
{
    (void)context;
    uint32_t total = 0;
    for (size_t i = 0; table->row_count && i < table->column_count; i++)
        total += parsed_cell(&table->columns[i], table->row_count / 2);
    return total;
}

static uint64_t their_game(const void *context, trial *attempt)
{
    const game *tables = context;
    uint64_t answer = 0;
    attempt->figure = 0;
    for (size_t i = 0; i < tables->count; i++)
        answer += time_full_parse(tables->paths[i], &attempt->figure, their_middle_row, NULL);
    return answer;
}

void bare_game(const char *id)
{
    const char *folder = game_folder();
    game tables;
    tables.paths = list_files(folder, "*.tcb", &tables.count);
    contest match = {.id = id, .name = text("%s: open all, middle rows", stem_of(folder))};
    enter(&match, (side){"tcbmap", our_game, &tables, folder, 0});
    enter(&match, (side){"full parse", their_game, &tables, folder, 10});
    compete(&match);
}
