/* Filling row structs that have a member for each scalar column. */
#include <limits.h>
#include <malloc.h>
#include <stdlib.h>

#include "cases.h"
#include "data/copies.h"
#include "data/random.h"
#include "data/shapes.h"
#include "harness/settings.h"
#include "visit.h"

enum { PICKS = 10000, GAME_ROWS = 1000 };

typedef struct job {
    const char *path;
    row_struct layout;
    const tcb_binding *binding; /* for warm work, with the rows to read and room for them */
    const uint32_t *rows;
    uint8_t *records;
} job;

static job describe_struct(const char *path)
{
    tcb_table *table = open_table(path);
    job work = {path, .layout = row_struct_of(table)};
    tcb_close(table);
    return work;
}

static tcb_binding *bind_file(const job *work, size_t *rows)
{
    tcb_table *table = open_table(work->path);
    tcb_binding *binding = NULL;
    must(tcb_bind(table, work->layout.members, work->layout.count, work->layout.size, &binding,
                  &failure));
    *rows = tcb_row_count(table);
    tcb_close(table);
    return binding;
}

static uint32_t digest_records(const job *work, const uint8_t *records, size_t count)
{
    uint32_t total = 0;
    for (size_t row = 0; row < count; row++, records += work->layout.size)
        for (size_t i = 0; i < work->layout.count; i++)
            total += digest_values(work->layout.members[i].as,
                                   records + work->layout.members[i].value.offset, 1);
    return total;
}

/* Into new memory and with the digest off the clock, as for the full parse. */
static uint64_t fill_all(const void *context, trial *attempt)
{
    const job *work = context;
    double start = now();
    size_t rows = 0;
    tcb_binding *binding = bind_file(work, &rows);
    uint8_t *records = allocate(rows, work->layout.size);
    must(tcb_fill_range(binding, 0, rows, records, &failure));
    double filled = now();
    uint32_t answer = digest_records(work, records, rows);
    double answered = now();
    free(records);
    tcb_binding_close(binding);
    attempt->figure = filled - start + now() - answered;
    return answer;
}

static uint64_t parse_all(const void *path, trial *attempt)
{
    attempt->figure = 0;
    return time_full_parse(path, &attempt->figure, parsed_all, NULL);
}

static uint64_t fill_picks(const job *work, bool together, trial *attempt)
{
    memset(work->records, 0, PICKS * work->layout.size);
    double start = now();
    if (together)
        must(tcb_fill_rows(work->binding, work->rows, PICKS, work->records, &failure));
    for (size_t i = 0; !together && i < PICKS; i++)
        must(tcb_fill(work->binding, work->rows[i], work->records + i * work->layout.size,
                      &failure));
    attempt->figure = now() - start;
    return digest_records(work, work->records, PICKS);
}

static uint64_t fill_together(const void *context, trial *attempt)
{
    return fill_picks(context, true, attempt);
}

static uint64_t fill_singly(const void *context, trial *attempt)
{
    return fill_picks(context, false, attempt);
}

static void race_picks(const char *id, const char *name, job work, bool warmed)
{
    size_t rows = 0;
    tcb_binding *binding = bind_file(&work, &rows);
    if (warmed)
        must(tcb_binding_warm(binding, &failure));
    uint32_t *picks = random_rows(PICKS, rows);
    work.binding = binding;
    work.rows = picks;
    work.records = allocate(PICKS, work.layout.size);
    contest some = {.id = id, .name = text("%s: fill listed rows, per row", name), .items = PICKS};
    enter(&some, (side){"tcbmap", fill_together, &work, NULL, 0});
    enter(&some, (side){"one row at a time", fill_singly, &work, NULL, 0});
    compete(&some);
    tcb_binding_close(binding);
    free(work.records);
    free(picks);
}

static void race_all(const char *id, const char *name, job work, double target)
{
    contest all = {.id = id, .name = text("%s: open, fill every row", name)};
    enter(&all, (side){"tcbmap", fill_all, &work, work.path, 0});
    enter(&all, (side){"full parse", parse_all, work.path, work.path, target});
    compete(&all);
}

/* As when a program loads a table again: both sides get memory whose page faults are paid for. */
static void race_all_in_kept_heap(const char *id, const char *name, job work)
{
    enum { DEFAULT_MMAP_MAX = 65536, DEFAULT_TRIM_THRESHOLD = 128 * 1024 };
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, INT_MAX);
    race_all(id, text("%s, in a reused heap", name), work, 0);
    mallopt(M_MMAP_MAX, DEFAULT_MMAP_MAX);
    mallopt(M_TRIM_THRESHOLD, DEFAULT_TRIM_THRESHOLD);
    malloc_trim(0);
}

static void race_game_table(const char *id)
{
    static const shape columns[] = {
        {"id", TCB_INT, .pattern = COUNTING},
        {"name", TCB_STRING, .pattern = ANY},
        {"kind", TCB_ENUM, UNIFORM, .distinct = 18, .run = 12},
        {"unlock", TCB_INT, .pattern = WANDERING},
        {"power", TCB_INT, UNIFORM, .distinct = 250, .absent = 40},
        {"rare", TCB_BOOL, UNIFORM, .distinct = 2, .run = 30},
        {"weight", TCB_FLOAT, .pattern = SKEWED},
        {"icon", TCB_STRING, UNIFORM, .distinct = 60, .wording = PATH_TEXT}};
    const char *path = text("%s/structs.tcb", settings.work);
    tcb_writer *writer = open_writer(&as_exporter);
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        append_shape(writer, i, &columns[i], GAME_ROWS);
    finish_writer(writer, path);

    const char *name = text("%d items, bare", GAME_ROWS);
    job work = describe_struct(path);
    race_all(id, name, work, 0);
    race_picks(id, name, work, false);
    race_picks(id, text("%s, warmed", name), work, true);
    free(work.layout.members);
    remove_files(path);
}

void bare_structs(const char *id)
{
    job work = describe_struct(source_table());
    bool arrays = false;
    tcb_table *table = open_table(work.path);
    for (size_t i = 0; i < work.layout.count; i++)
        arrays = arrays || tcb_column_type(tcb_column_at(table, i)).array;
    tcb_close(table);
    if (arrays) {
        report_note("%s is left out: the table has arrays", id);
    } else {
        race_all(id, stem_of(work.path), work, 4);
        race_all_in_kept_heap(id, stem_of(work.path), work);
    }
    free(work.layout.members);
}

void struct_fills(const char *id)
{
    const char *name = stem_of(source_table());
    job work = describe_struct(single_file(&our_store));
    race_all(id, name, work, 0);
    race_picks(id, name, work, false);
    free(work.layout.members);
    race_game_table(id);
}
