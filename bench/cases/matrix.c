/* Every element in every encoding, and tables unlike flights, read by each of the four access paths
 * and set against the full parse. Every call opens the table, so it pays all one-time costs. */
#include <stdlib.h>

#include "cases.h"
#include "data/random.h"
#include "data/shapes.h"
#include "harness/settings.h"
#include "visit.h"
#include "writer/writer.h"

enum { FEW_ROWS = 10, ROWS_PER_PICK = 100, MAX_LINES = 2048, NOTABLE_BYTES = 64 * 1024 };

/* The first two read random rows, and the other two read all. */
typedef enum access { CELL, GATHER, RANGE, VIEW, ACCESS_COUNT } access;
static const char *const access_names[] = {"cell", "gather", "range", "view"};

typedef struct subject {
    const char *name;
    shape form;
    size_t columns;                    /* which share the rows between them */
    const tcb_writer_options *options; /* NULL for the defaults */
    bool forced;
    tcb_encoding encoding;
    bool composed; /* arrays as ARRAY rather than RAW */
} subject;

typedef struct cost {
    double seconds;
    double bytes;
} cost;

typedef struct job {
    const char *path;
    const uint32_t *picks;
    size_t pick_count;
    access way;
    cost *spent;
} job;

typedef struct lines {
    size_t count;
    result all[MAX_LINES];
} lines;

static lines against_parse;
static lines scaling;

static size_t pick_encoding(void *context, const tcb_candidates *candidates)
{
    const subject *table = context;
    const tcb_candidate *best = NULL;
    for (const tcb_candidate *next = candidates->items;
         next < candidates->items + candidates->count; next++)
        if (next->encoding == table->encoding && next->composed == table->composed &&
            (!best || next->size < best->size))
            best = next;
    return best ? (size_t)(best - candidates->items) : tcb_smallest(candidates);
}

static void check_encoding(const subject *table, const char *path)
{
    tcb_table *written = open_table(path);
    tcb_encodings stored;
    must(tcb_column_encodings(tcb_column_at(written, 0), &stored, &failure));
    const char *name = table->composed ? stored.elements : stored.block;
    if (!name || strcmp(name, tcb_encoding_name(table->encoding)) != 0)
        die("%s was not written in that encoding", table->name);
    tcb_close(written);
}

static void write_subject(subject table, size_t rows, const char *path)
{
    tcb_writer *writer = open_writer(table.options);
    writer->rules.pick = table.forced ? pick_encoding : NULL;
    writer->rules.pick_context = &table;
    for (size_t i = 0; i < table.columns; i++)
        append_shape(writer, i, &table.form, rows);
    finish_writer(writer, path);
    if (table.forced)
        check_encoding(&table, path);
}

static uint32_t read_column(const job *work, const tcb_column *column, size_t rows)
{
    if (work->way == GATHER)
        return visit_gather(column, work->picks, work->pick_count);
    if (work->way != CELL)
        return work->way == VIEW ? visit_view(column) : visit_batches(column, (tcb_range){0, rows});
    uint32_t total = 0;
    for (size_t i = 0; i < work->pick_count; i++)
        total += visit_cell(column, work->picks[i]);
    return total;
}

static uint64_t run_ours(const void *context, trial *attempt)
{
    (void)attempt;
    const job *work = context;
    tcb_table *table = open_table(work->path);
    uint32_t total = 0;
    for (size_t i = 0; i < tcb_column_count(table); i++)
        total += read_column(work, tcb_column_at(table, i), tcb_row_count(table));
    work->spent->bytes = (double)tcb_table_describe(table).allocated_bytes;
    tcb_close(table);
    return total;
}

static uint32_t parsed_picks(const parsed_table *table, const void *context)
{
    const job *work = context;
    uint32_t total = 0;
    for (size_t i = 0; i < table->column_count; i++)
        for (size_t at = 0; at < work->pick_count; at++)
            total += parsed_cell(&table->columns[i], work->picks[at]);
    return total;
}

static uint64_t run_theirs(const void *context, trial *attempt)
{
    const job *work = context;
    attempt->figure = 0;
    return time_full_parse(work->path, &attempt->figure,
                           work->way < RANGE ? parsed_picks : parsed_all, work);
}

static const char *name_of(const subject *table, size_t rows, access way)
{
    return text("%s, %zu rows, %s", table->name, rows, access_names[way]);
}

/* The two access paths that read the same rows share one full parse. */
static void race_pair(const char *id, const subject *table, size_t rows, job work,
                      cost costs[ACCESS_COUNT])
{
    /* Otherwise the middle size would fit in memory that earlier cases left warm, and the step to
     * the largest would look worse than it is. */
    contest match = {.id = id, .brief = true, .trim = rows > FEW_ROWS};
    job jobs[2];
    for (access end = work.way + 2; work.way < end; work.way++) {
        const char *name = name_of(table, rows, work.way);
        if (!wanted(name))
            continue;
        work.spent = &costs[work.way];
        jobs[match.side_count] = work;
        match.name = name;
        enter(&match, (side){name, run_ours, &jobs[match.side_count], NULL, 0});
    }
    size_t count = match.side_count;
    timing timings[MAX_SIDES];
    enter(&match, (side){"full parse", run_theirs, jobs, NULL, 0});
    if (!count || !measure(&match, timings))
        return;
    for (size_t i = 0; i < count && timings[i].median > 0; i++) {
        jobs[i].spent->seconds = timings[i].median;
        against_parse.all[against_parse.count++] = (result){id,
                                                            match.sides[i].name,
                                                            SECONDS,
                                                            timings[i].median,
                                                            timings[count].median,
                                                            "full parse",
                                                            .spread = timings[i].spread};
    }
}

static void race(const char *id, const subject *table, size_t rows, cost costs[ACCESS_COUNT])
{
    bool any = false;
    for (access way = 0; way < ACCESS_COUNT; way++)
        any = any || wanted(name_of(table, rows, way));
    if (!any)
        return;
    job work = {.path = text("%s/matrix.tcb", settings.work), .way = CELL};
    write_subject(*table, rows, work.path);
    if (settings.untimed)
        check_against_full_parse(work.path);
    else
        reload_files(work.path);
    work.pick_count = (rows + ROWS_PER_PICK - 1) / ROWS_PER_PICK;
    uint32_t *picks = random_rows(work.pick_count, rows);
    work.picks = picks;
    race_pair(id, table, rows, work, costs);
    work.way = RANGE;
    race_pair(id, table, rows, work, costs);
    free(picks);
    remove_files(work.path);
}

static void race_sizes(const char *id, const subject *table)
{
    size_t rows = (settings.quick ? 20000 : settings.wide ? 10000000 : 1000000) / table->columns;
    cost few[ACCESS_COUNT] = {{0}};
    cost tenth[ACCESS_COUNT] = {{0}};
    cost all[ACCESS_COUNT] = {{0}};
    race(id, table, FEW_ROWS, few);
    race(id, table, rows / 10, tenth);
    race(id, table, rows, all);
    for (access way = 0; way < ACCESS_COUNT; way++) {
        if (tenth[way].seconds <= 0 || all[way].seconds <= 0)
            continue;
        const char *name = name_of(table, rows, way);
        const char *peer = "10 x a tenth of the rows";
        scaling.all[scaling.count++] = (result){
            id, name, SECONDS, all[way].seconds, 10 * tenth[way].seconds, .peer_name = peer};
        if (all[way].bytes > NOTABLE_BYTES)
            scaling.all[scaling.count++] =
                (result){id, name, BYTES, all[way].bytes, 10 * tenth[way].bytes, .peer_name = peer};
    }
}

/* Values for which a writer might choose this encoding. Runs are short, which is the hard case. */
static shape shape_for(tcb_element element, tcb_encoding encoding)
{
    shape form = {.element = element, .pattern = UNIFORM, .distinct = 1000, .wording = PATH_TEXT};
    if (strstr(tcb_encoding_name(encoding), "RLE"))
        form.run = 8;
    if (encoding == TCB_DELTA || encoding == TCB_DELTA_RLE)
        form.pattern = WANDERING;
    else if (encoding == TCB_VARINT || encoding == TCB_WHOLE)
        form.pattern = SKEWED;
    else if (encoding == TCB_RAW && element != TCB_ENUM && element != TCB_STRING)
        form.pattern = ANY;
    return form;
}

static void race_encoding(const char *id, tcb_element element, tcb_encoding encoding)
{
    const char *type = tcb_element_name(element, TCB_PLAIN);
    const char *name = tcb_encoding_name(encoding);
    subject table = {
        text("%s %s", type, name), shape_for(element, encoding), 1, &as_exporter, .forced = true,
        .encoding = encoding};
    race_sizes(id, &table);
    table.form.lengths = EVEN_ARRAYS;
    table.name = text("%s[] RAW", type);
    if (encoding == TCB_RAW)
        race_sizes(id, &table);
    table.composed = true;
    table.name = text("%s[] ARRAY of %s", type, name);
    if (element != TCB_UUID)
        race_sizes(id, &table);
}

static void race_shape(const char *id, shape form, size_t columns)
{
    race_sizes(id, &(subject){text("%s, bare", form.name), form, columns, .options = &as_exporter});
    race_sizes(id, &(subject){text("%s, ours", form.name), form, columns, .options = NULL});
}

void wide_matrix(const char *id)
{
    static const shape shapes[] = {
        {"unique long strings", TCB_STRING, ANY, .wording = LONG_TEXT},
        {"non-ASCII text", TCB_STRING, ANY, .wording = FOREIGN_TEXT},
        {"doubles", TCB_DOUBLE, ANY, .absent = 5},
        {"64-bit ids", TCB_BIGINT, .pattern = ANY},
        {"3- to 5-byte varints", TCB_ENUM, .pattern = MIXED_SIZE},
        {"short runs", TCB_INT, UNIFORM, .distinct = 100000, .run = 3},
        {"99% absent", TCB_INT, SKEWED, .absent = 99},
        {"uneven arrays", TCB_INT, SKEWED, .absent = 5, .lengths = UNEVEN_ARRAYS}};
    for (tcb_element element = 0; element < TCB_UNKNOWN; element++)
        for (tcb_encoding encoding = 0; encoding < TCB_ENCODING_COUNT; encoding++)
            if (tcb_stream_allows(element, encoding, TCB_SINCE_SIGNED_HEADER))
                race_encoding(id, element, encoding);
    for (size_t i = 0; i < COUNT_OF(shapes); i++)
        race_shape(id, shapes[i], 1);
    race_shape(id, (shape){"1000 columns", TCB_INT, SKEWED, .absent = 5}, 1000);

    report_worst_first("The matrix", against_parse.all, against_parse.count);
    report_worst_first("Ten times the rows", scaling.all, scaling.count);
}
