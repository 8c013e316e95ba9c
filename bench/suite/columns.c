/* R1 to R4: each column of the suite against the same column as flat arrays. Both sides read a
 * mapped file, so that they get the same sort of memory. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cases/cases.h"
#include "data/copies.h"
#include "data/random.h"
#include "harness/measure.h"
#include "harness/settings.h"
#include "loops.h"
#include "tables.h"

/* Each round takes other rows, so that the processor does not learn them. */
enum { PICKS = 100000, PICK_SETS = 31, WARMING_ROUNDS = 8, MAX_LINES = 1024, ALIGNMENT = 64 };

typedef struct job {
    column_pair pair;
    const uint32_t *picks;
} job;

typedef struct series {
    const char *work;
    uint64_t (*ours)(const void *job, trial *attempt);
    uint64_t (*flat)(const void *job, trial *attempt);
    bool random_rows;
    bool numbers_only;
    double mean_target;
    double worst_target;
} series;

/* Appends bytes to the file, aligned as Arrow aligns them, and returns their offset. */
static size_t write_buffer(FILE *file, const void *bytes, size_t size)
{
    static const char zeros[ALIGNMENT];
    size_t offset = (size_t)ftell(file);
    if (fwrite(bytes, 1, size, file) != size ||
        !fwrite(zeros, ALIGNMENT - size % ALIGNMENT, 1, file))
        die("cannot write a flat column");
    return offset;
}

static size_t write_strings(FILE *file, const tcb_string *strings, size_t rows, size_t *text_at)
{
    uint32_t *offsets = allocate(rows + 1, sizeof *offsets);
    for (size_t row = 0; row < rows; row++)
        offsets[row + 1] = offsets[row] + (uint32_t)strings[row].size;
    char *characters = allocate(offsets[rows], 1);
    for (size_t row = 0; row < rows; row++)
        memcpy(characters + offsets[row], strings[row].data, strings[row].size);
    *text_at = write_buffer(file, characters, offsets[rows]);
    size_t offsets_at = write_buffer(file, offsets, (rows + 1) * sizeof *offsets);
    free(characters);
    free(offsets);
    return offsets_at;
}

static size_t write_bools(FILE *file, const int32_t *values, size_t rows)
{
    uint8_t *bits = allocate((rows + 7) / 8, 1);
    for (size_t row = 0; row < rows; row++)
        bits[row / 8] |= (uint8_t)(values[row] << row % 8);
    size_t at = write_buffer(file, bits, (rows + 7) / 8);
    free(bits);
    return at;
}

/* Sets `pair->flat`, and returns the mapping that it points into. */
static void *map_flat_copy(column_pair *pair, const tcb_table *table, size_t index, size_t *size)
{
    const char *path = text("%s/column.flat", settings.work);
    FILE *file = fopen(path, "w+");
    if (!file)
        die("cannot create %s", path);
    frame_column column = load_column(table, index);
    size_t rows = pair->rows;
    size_t text_at = 0;
    if (column.presence)
        write_buffer(file, column.presence, (rows + 7) / 8);
    size_t values_at = pair->as == TCB_AS_STRING
                           ? write_strings(file, column.values, rows, &text_at)
                       : pair->as == TCB_AS_BOOL
                           ? write_bools(file, column.values, rows)
                           : write_buffer(file, column.values, rows * tcb_ctype_size(pair->as));
    *size = (size_t)ftell(file);
    char *bytes = fflush(file) == 0
                      ? mmap(NULL, *size, PROT_READ, MAP_SHARED | MAP_POPULATE, fileno(file), 0)
                      : MAP_FAILED;
    if (bytes == MAP_FAILED || fclose(file) != 0)
        die("cannot map %s", path);
    remove_files(path);
    pair->flat = (flat_column){column.presence ? (uint8_t *)bytes : NULL, bytes + values_at,
                               bytes + text_at};
    free_column(&column);
    return bytes;
}

static bool takes_part(const series *task, const tcb_column *column)
{
    tcb_type type = tcb_column_type(column);
    bool number =
        type.element == TCB_INT || type.element == TCB_DOUBLE || type.element == TCB_BIGINT;
    if (task->numbers_only)
        return number && !type.array && type.logical == TCB_PLAIN;
    return !type.array && (number || type.element == TCB_BOOL || type.element == TCB_STRING);
}

/* Returns the number of lines added, 0 or 1. */
static size_t race_column(const series *task, contest match, const tcb_table *table, size_t index,
                          const uint32_t *picks, result *line)
{
    const tcb_column *column = tcb_column_at(table, index);
    if (!takes_part(task, column) || !wanted(match.name))
        return 0;
    job work = {{column, .as = own_ctype(column), .rows = tcb_row_count(table)}, picks};
    size_t size = 0;
    void *mapping = map_flat_copy(&work.pair, table, index, &size);
    must(tcb_column_warm(column, &failure));
    /* Writing the flat copy has pushed our column out of the processor's caches, which take several
     * passes to hold it again. */
    for (trial attempt = {.figure = -1}; attempt.round < WARMING_ROUNDS; attempt.round++)
        if (task->ours(&work, &attempt) != task->flat(&work, &attempt))
            die("%s differs from its flat copy", match.name);
    match.items = task->random_rows ? PICKS : work.pair.rows;
    enter(&match, (side){"tcbmap", task->ours, &work, NULL, 0});
    enter(&match, (side){"flat arrays", task->flat, &work, NULL, 0});
    timing timings[MAX_SIDES];
    measure(&match, timings);
    *line = result_of(&match, timings, 1);
    munmap(mapping, size);
    return 1;
}

static void race_columns(const char *id, const series *task)
{
    static result lines[MAX_LINES];
    size_t count = 0;
    for (const suite_table *next = suite_tables(); next->name; next++) {
        tcb_table *table = open_table(next->path);
        uint32_t *picks = random_rows((size_t)PICKS * PICK_SETS, tcb_row_count(table));
        for (size_t i = 0; i < tcb_column_count(table) && count < MAX_LINES; i++) {
            const char *name = text("%s.%s", next->name, tcb_column_name(tcb_column_at(table, i)));
            contest match = {.id = id, .name = name, .brief = true};
            count += race_column(task, match, table, i, picks, &lines[count]);
        }
        free(picks);
        tcb_close(table);
    }
    report_mean_and_worst(task->work, lines, count, task->mean_target, task->worst_target);
}

static const uint32_t *picks_of(const job *work, const trial *attempt)
{
    return work->picks + attempt->round % PICK_SETS * PICKS;
}

static uint64_t get_ours(const void *work, trial *attempt)
{
    return our_cells(&((const job *)work)->pair, picks_of(work, attempt), PICKS);
}

static uint64_t gather_ours(const void *work, trial *attempt)
{
    return our_gather(&((const job *)work)->pair, picks_of(work, attempt), PICKS);
}

static uint64_t get_flat(const void *work, trial *attempt)
{
    return flat_cells(&((const job *)work)->pair, picks_of(work, attempt), PICKS);
}

static uint64_t scan_ours(const void *work, trial *attempt)
{
    (void)attempt;
    return our_batches(&((const job *)work)->pair);
}

static uint64_t scan_flat(const void *work, trial *attempt)
{
    (void)attempt;
    return flat_batches(&((const job *)work)->pair);
}

static uint64_t sum_ours(const void *work, trial *attempt)
{
    (void)attempt;
    const column_pair *pair = &((const job *)work)->pair;
    tcb_stats stats;
    must(tcb_column_stats(pair->ours, &stats, &failure));
    return digest_sum(pair->as == TCB_AS_F64 ? stats.real_sum : (double)stats.sum);
}

static uint64_t sum_flat(const void *work, trial *attempt)
{
    (void)attempt;
    return digest_sum(flat_sum(&((const job *)work)->pair));
}

void suite_cells(const char *id)
{
    race_columns(id, &(series){"a random cell", get_ours, get_flat, .random_rows = true,
                               .mean_target = 1, .worst_target = 0.2});
}

void suite_gathers(const char *id)
{
    race_columns(id, &(series){"a gathered cell", gather_ours, get_flat, .random_rows = true,
                               .mean_target = 1.5, .worst_target = 0.4});
}

void suite_scans(const char *id)
{
    race_columns(id, &(series){"a cell of a scan", scan_ours, scan_flat, .mean_target = 0.6,
                               .worst_target = 0.25});
}

void suite_sums(const char *id)
{
    race_columns(id, &(series){"a value of a sum", sum_ours, sum_flat, .numbers_only = true,
                               .mean_target = 1.5, .worst_target = 0.6});
}
