#include "tables.h"

#include <stdio.h>

#include "cases/tool.h"
#include "data/copies.h"
#include "data/shapes.h"
#include "harness/settings.h"

enum { QUICK_ROWS = 20000, MAX_SHAPES = 6 };

typedef struct source {
    suite_table facts;
    const char *folder; /* within the shared material */
    size_t rows;        /* these two describe the stand-in, whose key is its first column */
    shape shapes[MAX_SHAPES];
} source;

static const source sources[MAX_SUITE_TABLES] = {
    {{"browser_compat", "feature", .filter = "browser = firefox, deprecated = true"},
     "suite",
     295274,
     {{"feature", TCB_STRING, COUNTING, .run = 16, .wording = PATH_TEXT},
      {"url", TCB_STRING, ANY, .run = 20, .absent = 30, .wording = LONG_TEXT},
      {"notes", TCB_STRING, UNIFORM, .distinct = 3000, .absent = 97, .wording = LONG_TEXT},
      {"deprecated", TCB_BOOL, ANY, .run = 200},
      {"browser", TCB_STRING, UNIFORM, .distinct = 17}}},
    {{"gene_accessions", "accession", .filter = "gene_type = ncRNA"},
     "suite",
     870757,
     {{"accession", TCB_STRING, .pattern = ANY},
      {"gene_id", TCB_INT, COUNTING, .run = 12},
      {"gene_name", TCB_STRING, ANY, .run = 12, .wording = LONG_TEXT},
      {"gene_type", TCB_STRING, UNIFORM, .distinct = 11, .run = 100}}},
    {{"ip_asn", "ip_start", true, .filter = "asn = 13335"},
     "suite",
     411961,
     {{"ip_start", TCB_BIGINT, .pattern = CLIMBING},
      {"organization", TCB_STRING, UNIFORM, .distinct = 70000, .wording = PATH_TEXT},
      {"asn", TCB_BIGINT, UNIFORM, .distinct = 70000}}},
    {{"stars", .filter = "mag_vt < 6"},
     "suite",
     1279364,
     {{"ra_deg", TCB_DOUBLE, .pattern = ANY},
      {"mag_vt", TCB_DOUBLE, UNIFORM, .distinct = 9000},
      {"sweep", TCB_INT, UNIFORM, .distinct = 256}}},
    {{"wordnet", "lemma", .filter = "pos = v, pointers > 20"},
     "suite",
     206978,
     {{"lemma", TCB_STRING, UNIFORM, .distinct = 150000},
      {"synset", TCB_INT, COUNTING, .run = 2},
      {"gloss", TCB_STRING, ANY, .run = 2, .wording = LONG_TEXT},
      {"pointers", TCB_INT, SKEWED, .run = 2}}},
    {{"flights", .filter = "month = 3, day <= 7, origin = JFK"},
     "data",
     336776,
     {{"month", TCB_INT, UNIFORM, .distinct = 12, .run = 28000},
      {"dep_delay", TCB_INT, SKEWED, .absent = 2},
      {"distance", TCB_INT, UNIFORM, .distinct = 5000},
      {"tailnum", TCB_STRING, UNIFORM, .distinct = 4000, .absent = 1},
      {"origin", TCB_STRING, UNIFORM, .distinct = 3}}},
    {{"weather", .filter = "temp > 90"},
     "data",
     26115,
     {{"origin", TCB_STRING, UNIFORM, .distinct = 3, .run = 8000},
      {"wind_gust", TCB_DOUBLE, ANY, .absent = 80},
      {"hour", TCB_INT, UNIFORM, .distinct = 24}}}};

static void unpack_csv(const char *path, const void *archive)
{
    run_program((const char *[]){"xz", "-dc", archive, NULL}, path);
}

static void print_csv(const char *path, const void *table)
{
    command line = csv_export(table, path);
    run_command(&line, NULL);
}

static void make_seeded_csv(const char *path, const void *context)
{
    const source *from = context;
    size_t count = 0;
    while (count < MAX_SHAPES && from->shapes[count].name)
        count++;
    const char *table = text("%s.tcb", path);
    write_with_schema(table, from->shapes, count, settings.quick ? QUICK_ROWS : from->rows);
    rewrite_table(table, table, NULL);
    print_csv(path, table);
    remove_files(schema_beside(table));
    remove_files(table);
}

static void import_csv(const char *path, const void *csv)
{
    run_command(&(command){.arguments = {"import", csv, path}}, NULL);
}

const char *suite_file_name(const suite_table *table, const char *extension)
{
    return text("suite-%s%s.%s", settings.quick ? "quick-" : "", table->name, extension);
}

static suite_table finish_table(suite_table table, void (*make_csv)(const char *, const void *),
                                const void *context)
{
    table.csv = prepared(suite_file_name(&table, "csv"), table.csv_key, make_csv, context);
    table.path =
        prepared(suite_file_name(&table, "tcb"), table.csv_key + writer_key, import_csv, table.csv);
    return table;
}

static suite_table prepare_table(const source *from)
{
    suite_table table = from->facts;
    const char *archive = text("%s/%s/%s.csv.xz", settings.shared, from->folder, table.name);
    if (!settings.quick && file_exists(archive)) {
        table.csv_key = size_of_files(archive);
        return finish_table(table, unpack_csv, archive);
    }
    table.name = text("seeded_%s", table.name);
    table.filter = "";
    table.csv_key = writer_key;
    return finish_table(table, make_seeded_csv, from);
}

/* The key is the first column that LMDB can be keyed by. */
static suite_table prepare_given_table(void)
{
    const char *copy = single_file(&our_store);
    suite_table table = {text("data_%s", stem_of(settings.data)), .filter = "",
                         .csv_key = hash_of_files(copy)};
    table = finish_table(table, print_csv, copy);
    tcb_table *opened = open_table(table.path);
    for (size_t i = 0; i < tcb_column_count(opened) && !table.key; i++) {
        const tcb_column *column = tcb_column_at(opened, i);
        tcb_ctype as = own_ctype(column);
        if (!tcb_column_type(column).nullable &&
            (as == TCB_AS_I32 || as == TCB_AS_I64 || as == TCB_AS_STRING))
            table.key = text("%s", tcb_column_name(column));
    }
    tcb_close(opened);
    return table;
}

const suite_table *suite_tables(void)
{
    static suite_table tables[MAX_SUITE_TABLES + 1];
    if (tables[0].name || !have_tool("R"))
        return tables;
    if (settings.data)
        tables[0] = prepare_given_table();
    for (size_t i = 0; !settings.data && i < MAX_SUITE_TABLES; i++)
        tables[i] = prepare_table(&sources[i]);
    return tables;
}
