/* R7 to R10, F1 and F2: the suite through Python and the tool, against polars, pyarrow and DuckDB.
 * Every side may use all cores. */
#include "cases/cases.h"
#include "cases/tool.h"
#include "harness/script.h"
#include "harness/settings.h"
#include "tables.h"

typedef struct rival {
    const char *label;
    const char *task;
    const char *format; /* "parquet", "ipc" or "duckdb": the file that the task is given */
    bool in_lance;
} rival;

typedef struct series {
    const char *work;
    const char *our_task;
    rival peer;
    bool filtered;
    double mean_target;
    double worst_target;
    bool brief;
} series;

static void make_peer_file(const char *path, const void *context)
{
    script call = *(const script *)context;
    call.argument = path;
    run_script(&call, NULL);
}

/* The peers are given the types that we inferred, so their files depend on our writer too. */
static const char *peer_file(const suite_table *table, const char *format)
{
    script call = {.task = text("suite.csv_to_%s", format), .path = table->csv};
    return prepared(suite_file_name(table, format), table->csv_key + writer_key, make_peer_file,
                    &call);
}

/* A run off the clock first loads the code that each side needs. A brief contest is one of new
 * processes, which that would not help. */
static result race(contest match, side ours, const script *theirs)
{
    enter(&match, ours);
    enter(&match, script_side(theirs));
    for (size_t i = 0; i < match.side_count && !settings.untimed && !match.brief; i++)
        match.sides[i].run(match.sides[i].context, NULL);
    timing timings[MAX_SIDES];
    measure(&match, timings);
    return result_of(&match, timings, 1);
}

static void race_tables(const char *id, const series *kind)
{
    result lines[MAX_SUITE_TABLES];
    size_t count = 0;
    for (const suite_table *next = suite_tables(); next->name; next++) {
        if (!wanted(next->name))
            continue;
        const char *filter = kind->filtered ? next->filter : NULL;
        script ours = {"tcbmap", kind->our_task, next->path, .argument = filter};
        script theirs = {kind->peer.label, kind->peer.task, peer_file(next, kind->peer.format),
                         filter, .in_lance = kind->peer.in_lance};
        lines[count++] =
            race((contest){id, next->name, .brief = kind->brief}, script_side(&ours), &theirs);
    }
    report_mean_and_worst(kind->work, lines, count, kind->mean_target, kind->worst_target);
}

/* Both sides reuse the memory of earlier loads, which a process's first load cannot. */
void suite_frames(const char *id)
{
    if (!have_python(id))
        return;
    static const char peer[] = "polars on Parquet";
    race_tables(id, &(series){"load into polars",
                              "suite.tcb_to_polars",
                              {peer, "suite.parquet_to_polars", .format = "parquet"},
                              .mean_target = 2,
                              .worst_target = 1});
    race_tables(id, &(series){"a process's first load", "suite.first_tcb_to_polars",
                              .peer = {peer, "suite.first_parquet_to_polars", .format = "parquet"},
                              .brief = true});
}

static void race_embeddings(const char *id, double target)
{
    static const char name[] = "1,000 rows of 384 floats";
    if (settings.quick || settings.data || !wanted(name))
        return;
    script ours = {"tcbmap", "suite.tcb_take", .path = text("%s/embeddings.tcb", settings.work)};
    script theirs = {"take on Arrow IPC", "suite.ipc_take",
                     text("%s/embeddings.ipc", settings.work), .target = target};
    run_script(&(script){NULL, "suite.write_embeddings", ours.path, .argument = theirs.path}, NULL);
    report(race((contest){id, .name = name}, script_side(&ours), &theirs));
    remove_files(ours.path);
    remove_files(theirs.path);
}

void suite_takes(const char *id)
{
    if (!have_python(id))
        return;
    series kind = {"1,000 random rows",
                   "suite.tcb_take",
                   {"take on Arrow IPC", "suite.ipc_take", .format = "ipc"},
                   .mean_target = 2,
                   .worst_target = 0.7};
    race_tables(id, &kind);
    race_embeddings(id, kind.worst_target);
    if (have_lance())
        race_tables(id, &(series){kind.work, kind.our_task,
                                  .peer = {"take on Lance", "lance_side.take", "ipc", true}});
}

/* The two outputs differ in their bytes, so their values are compared afterwards. */
void suite_imports(const char *id)
{
    if (!have_python(id))
        return;
    const char *imported = text("%s/imported.tcb", settings.work);
    const char *parquet = text("%s/imported.parquet", settings.work);
    result lines[MAX_SUITE_TABLES];
    size_t count = 0;
    for (const suite_table *next = suite_tables(); next->name; next++) {
        if (!wanted(next->name))
            continue;
        command import = {{"import", next->csv, imported}, .creates = imported};
        script theirs = {"polars, CSV to Parquet", "suite.csv_to_parquet", next->csv,
                         .argument = parquet};
        lines[count++] = race((contest){id, .name = next->name},
                              (side){"tcbmap", run_command, &import, next->csv, 0}, &theirs);
        run_script(&(script){NULL, "suite.require_same", imported, .argument = parquet}, NULL);
    }
    remove_files(imported);
    remove_files(parquet);
    report_mean_and_worst("import a CSV", lines, count, 1, 0.6);
}

static void compare_sizes(const char *id, rival peer, double mean_target, double worst_target)
{
    result lines[MAX_SUITE_TABLES];
    size_t count = 0;
    for (const suite_table *next = suite_tables(); next->name; next++)
        if (wanted(next->name))
            lines[count++] = (result){id,
                                      next->name,
                                      BYTES,
                                      (double)size_of_files(next->path),
                                      (double)size_of_files(peer_file(next, peer.format)),
                                      .peer_name = peer.label};
    report_mean_and_worst("file size", lines, count, mean_target, worst_target);
}

void suite_sizes(const char *id)
{
    if (!have_python(id))
        return;
    compare_sizes(id, (rival){"Arrow IPC", .format = "ipc"}, 2.5, 0.95);
    compare_sizes(id, (rival){"Parquet", .format = "parquet"}, 0, 0);
}

void suite_selects(const char *id)
{
    if (have_python(id))
        race_tables(id,
                    &(series){"filtered select",
                              "suite.tcb_select",
                              {"DuckDB's own storage", "suite.duckdb_select", .format = "duckdb"},
                              .filtered = true,
                              .mean_target = 5,
                              .worst_target = 1.5});
}

void suite_queries(const char *id)
{
    if (!have_python(id))
        return;
    race_tables(id, &(series){"filter in DuckDB",
                              "suite.duckdb_on_tcb",
                              {"DuckDB on Parquet", "suite.duckdb_on_parquet", .format = "parquet"},
                              .filtered = true,
                              .mean_target = 2,
                              .worst_target = 1});
    race_tables(id, &(series){"filter in polars",
                              "suite.polars_on_tcb",
                              {"polars on Parquet", "suite.polars_on_parquet", .format = "parquet"},
                              .filtered = true,
                              .mean_target = 2,
                              .worst_target = 1});
}
