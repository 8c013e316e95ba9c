/* The cases with a side in Python. Each call of one is a new process that times its own work, so
 * that start-up and imports are off the clock and every call is a first call. */
#include <stdlib.h>

#include "cases.h"
#include "data/copies.h"
#include "harness/settings.h"
#include "tool.h"

typedef struct script {
    const char *label;
    const char *task; /* a function of python_side.py */
    const char *path;
    const char *argument;
    double target;
} script;

static const char *interpreter(void)
{
    return text("%s/bench/python", settings.build);
}

static uint64_t run_script(const void *context, trial *attempt)
{
    const script *call = context;
    const char *output = text("%s/python.out", settings.work);
    const char *file = BENCH_SOURCE "/bench/cases/python_side.py";
    run_program((const char *[]){interpreter(), file, call->task, call->path, call->argument, NULL},
                output);
    char line[80];
    FILE *in = fopen(output, "r");
    if (!in || !fgets(line, sizeof line, in) || fclose(in) != 0)
        die("%s gave no result", call->task);
    char *rest = NULL;
    attempt->figure = strtod(line, &rest);
    return strtoull(rest, NULL, 10);
}

static bool have_python(const char *id)
{
    bool found = file_exists(interpreter()) && find_store(PARQUET);
    if (!found)
        report_note("Python or its peers are missing, so part %s is left out", id);
    return found;
}

static side side_of(const script *call)
{
    return (side){call->label, run_script, call, call->path, call->target};
}

/* `calls` ends with one that has no task. */
static void race(const char *id, const char *name, const script *calls)
{
    contest match = {.id = id, .name = name, .brief = true};
    for (; calls->task; calls++)
        enter(&match, side_of(calls));
    compete(&match);
}

void peer_frame(const char *id)
{
    if (!have_python(id))
        return;
    const char *parquet = big_file(find_store(PARQUET));
    race(id, text("%s: every column into polars", big()->name),
         (script[]){{"tcbmap", "tcb_to_polars", .path = big_file(&our_store)},
                    {"polars on Parquet", "parquet_to_polars", parquet, .target = 2},
                    {"Arrow C++ on Parquet", "parquet_to_arrow", .path = parquet},
                    {0}});
}

/* The two outputs differ in their bytes, so their values are compared afterwards. */
static void race_conversion(const char *id, const char *name, command ours, const char *input,
                            script theirs)
{
    contest match = {.id = id, .name = text("%s: %s", stem_of(source_table()), name)};
    if (!wanted(match.name))
        return;
    enter(&match, (side){"tcbmap", run_command, &ours, input, 0});
    enter(&match, side_of(&theirs));
    compete(&match);
    run_script(&(script){NULL, "require_same", ours.creates, theirs.argument, 0}, &(trial){0});
}

void peer_csv(const char *id)
{
    if (!have_python(id) || !have_tool(id))
        return;
    const char *folder = text("%s/csv", settings.work);
    make_folder(folder);
    const char *table = single_file(&our_store);
    const char *csv = text("%s/in.csv", folder);
    const char *imported = text("%s/ours.tcb", folder);
    command export = csv_export(table, csv);
    run_command(&export, NULL);
    race_conversion(id, "tcb import of the CSV",
                    (command){{"import", csv, imported}, .creates = imported}, csv,
                    (script){"pyarrow CSV to Parquet", "csv_to_parquet", csv,
                             text("%s/peer.parquet", folder), 1});
    race_conversion(id, "tcb cat to CSV", csv_export(table, text("%s/ours.csv", folder)), table,
                    (script){"pyarrow Parquet to CSV", "parquet_to_csv",
                             single_file(find_store(PARQUET)), text("%s/peer.csv", folder), 1});
    remove_files(folder);
}

static void race_single_calls(const char *id, const char *ours, const char *ipc)
{
    const char *column = big()->fields[NULLABLE_NUMBER].name;
    race(id, text("%s: open and close", big()->name),
         (script[]){{"tcbmap", "tcb_open", .path = ours},
                    {"pyarrow on Arrow IPC", "ipc_open", .path = ipc},
                    {0}});
    race(id, text("%s: one cell", big()->name),
         (script[]){{"tcbmap", "tcb_cell", ours, .argument = column},
                    {"pyarrow on Arrow IPC", "ipc_cell", ipc, .argument = column},
                    {"polars in memory", "polars_cell", ipc, .argument = column},
                    {0}});
    race(id, text("%s: one row as a dict", stem_of(source_table())),
         (script[]){{"tcbmap", "tcb_row", .path = single_file(&our_store)},
                    {"polars in memory", "polars_row", .path = single_file(find_store(IPC))},
                    {0}});
    const store *sqlite = find_store(SQLITE);
    if (sqlite)
        race(id, text("%s: one lookup", big()->name),
             (script[]){{"tcbmap", "tcb_lookup", ours, .argument = big()->key.name},
                        {"sqlite3", "sqlite_lookup", big_file(sqlite),
                         .argument = text("c%zu", big()->key.index)},
                        {0}});
}

static void race_selections(const char *id, const char *ours, const char *ipc)
{
    const char *columns = "";
    for (role next = 0; next < ROLE_COUNT; next++)
        columns = text("%s%s\n", columns, big()->fields[next].name);
    race(id, text("%s: open, select 1,000 adjacent rows", big()->name),
         (script[]){{"tcbmap", "tcb_slice", ours, .argument = columns},
                    {"pyarrow on Arrow IPC", "ipc_slice", ipc, .argument = columns},
                    {0}});
    race(id, text("%s: open, select 100,000 random rows", big()->name),
         (script[]){{"tcbmap", "tcb_take", ours, .argument = columns},
                    {"pyarrow on Arrow IPC", "ipc_take", ipc, .argument = columns},
                    {0}});
}

static void race_write(const char *id, const char *name, const char *parquet)
{
    const char *out = text("%s/python.written", settings.work);
    race(id, text("%s: write from pyarrow", name),
         (script[]){{"tcbmap", "tcb_write", parquet, .argument = out},
                    {"pyarrow to Parquet", "parquet_write", parquet, .argument = out},
                    {0}});
    remove_files(out);
}

void python_calls(const char *id)
{
    if (!have_python(id))
        return;
    race_single_calls(id, big_file(&our_store), big_file(find_store(IPC)));
    race_selections(id, big_file(&our_store), big_file(find_store(IPC)));
    const char *name = stem_of(source_table());
    const char *parquet = single_file(find_store(PARQUET));
    race(id, text("%s: pyarrow.table", name),
         (script[]){{"tcbmap", "tcb_to_arrow", .path = single_file(&our_store)},
                    {"pyarrow on Parquet", "parquet_to_arrow", .path = parquet},
                    {0}});
    race_write(id, name, parquet);
    race_write(id, big()->name, big_file(find_store(PARQUET)));
}
