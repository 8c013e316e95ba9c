/* Single calls from Python, and writing. */
#include "cases.h"
#include "data/copies.h"
#include "harness/script.h"
#include "harness/settings.h"

/* `calls` ends with one that has no task. */
static void race(const char *id, const char *name, const script *calls)
{
    contest match = {.id = id, .name = name, .brief = true};
    for (; calls->task; calls++)
        enter(&match, script_side(calls));
    compete(&match);
}

static void race_single_calls(const char *id, const char *ours, const char *ipc)
{
    const char *column = big()->fields[NULLABLE_NUMBER].name;
    race(id, text("%s: open and close", big()->name),
         (script[]){{"tcbmap", "calls.tcb_open", .path = ours},
                    {"pyarrow on Arrow IPC", "calls.ipc_open", .path = ipc},
                    {0}});
    race(id, text("%s: one cell", big()->name),
         (script[]){{"tcbmap", "calls.tcb_cell", ours, .argument = column},
                    {"pyarrow on Arrow IPC", "calls.ipc_cell", ipc, .argument = column},
                    {"polars in memory", "calls.polars_cell", ipc, .argument = column},
                    {0}});
    race(id, text("%s: one row as a dict", stem_of(source_table())),
         (script[]){{"tcbmap", "calls.tcb_row", .path = single_file(&our_store)},
                    {"polars in memory", "calls.polars_row", .path = single_file(find_store(IPC))},
                    {0}});
    const store *sqlite = find_store(SQLITE);
    if (sqlite)
        race(id, text("%s: one lookup", big()->name),
             (script[]){{"tcbmap", "calls.tcb_lookup", ours, .argument = big()->key.name},
                        {"sqlite3", "calls.sqlite_lookup", big_file(sqlite),
                         .argument = text("c%zu", big()->key.index)},
                        {0}});
}

static void race_selections(const char *id, const char *ours, const char *ipc)
{
    const char *columns = "";
    for (role next = 0; next < ROLE_COUNT; next++)
        columns = text("%s%s\x1E", columns, big()->fields[next].name);
    race(id, text("%s: open, select 1,000 adjacent rows", big()->name),
         (script[]){{"tcbmap", "calls.tcb_slice", ours, .argument = columns},
                    {"pyarrow on Arrow IPC", "calls.ipc_slice", ipc, .argument = columns},
                    {0}});
    race(id, text("%s: open, select 100,000 random rows", big()->name),
         (script[]){{"tcbmap", "calls.tcb_take", ours, .argument = columns},
                    {"pyarrow on Arrow IPC", "calls.ipc_take", ipc, .argument = columns},
                    {0}});
}

static void race_write(const char *id, const char *name, const char *parquet)
{
    const char *out = text("%s/python.written", settings.work);
    race(id, text("%s: write from pyarrow", name),
         (script[]){{"tcbmap", "calls.tcb_write", parquet, .argument = out},
                    {"pyarrow to Parquet", "calls.parquet_write", parquet, .argument = out},
                    {0}});
    remove_files(out);
}

void python_calls(const char *id)
{
    if (!have_python(id) || !find_store(PARQUET))
        return;
    race_single_calls(id, big_file(&our_store), big_file(find_store(IPC)));
    race_selections(id, big_file(&our_store), big_file(find_store(IPC)));
    const char *name = stem_of(source_table());
    const char *parquet = single_file(find_store(PARQUET));
    race(id, text("%s: pyarrow.table", name),
         (script[]){{"tcbmap", "calls.tcb_to_arrow", .path = single_file(&our_store)},
                    {"pyarrow on Parquet", "calls.parquet_to_arrow", .path = parquet},
                    {0}});
    race_write(id, name, parquet);
    race_write(id, big()->name, big_file(find_store(PARQUET)));
}
