/* A game's start-up and reads through generated code. The pack holds all the game's tables and
 * those of examples/content; generated_side.c is compiled against its code, and times itself. */
#include <inttypes.h>
#include <stdlib.h>

#include "cases.h"
#include "data/copies.h"
#include "harness/settings.h"
#include "tool.h"

enum { ITEMS = 10000 };

static const char *const program_source = BENCH_SOURCE "/bench/cases/generated_side.c";

static void import_example(const char *folder, const char *name, const char *csv)
{
    const char *schema = text(BENCH_SOURCE "/examples/content/%s.schema", name);
    const char *table = text("%s/%s.tcb", folder, name);
    run_command(&(command){.arguments = {"import", csv, table, "--schema", schema}}, NULL);
}

static void make_game_pack(const char *path, const void *context)
{
    (void)context;
    const char *folder = text("%s.tables", path);
    remove_files(folder);
    run_program((const char *[]){"cp", "-R", game_files(&our_store), folder, NULL}, "/dev/null");
    const char *csv = text("%s/Item.csv", folder);
    FILE *items = fopen(csv, "w");
    if (!items)
        die("cannot create %s", csv);
    (void)fputs("id,name,category_id,price,tags\n", items);
    for (uint32_t i = 0; i < ITEMS; i++)
        (void)fprintf(items, "%" PRId32 ",item %u,%u,%u,[]\n", big_key(i), i, 1 + i % 2, i % 997);
    (void)fclose(items);
    import_example(folder, "Item", csv);
    import_example(folder, "Category", BENCH_SOURCE "/examples/content/Category.csv");
    import_example(folder, "Shop", BENCH_SOURCE "/examples/content/Shop.csv");
    must(tcb_pack_folder(folder, path, NULL, &failure));
    remove_files(folder);
}

static const char *compile_program(const char *pack)
{
    const char *program = text("%s/generated_side", settings.work);
    run_command(&(command){.arguments = {"gen", pack, "--lang", "c", "--name", "game"},
                           .output = text("%s/game_data.h", settings.work)},
                NULL);
    run_program((const char *[]){"cc", "-O2", "-I", text("%s/include", BENCH_SOURCE), "-I",
                                 settings.work, program_source,
                                 text("%s/.libs/libcore.a", settings.build), "-lsqlite3",
                                 "-lpthread", "-o", program, NULL},
                "/dev/null");
    return program;
}

typedef struct job {
    const char *program;
    const char *work; /* as the program's first argument */
    const char *file;
} job;

static void make_database(const char *path, const void *context)
{
    const job *ours = context;
    run_program((const char *[]){"cp", game_files(find_store(SQLITE)), path, NULL}, "/dev/null");
    run_program((const char *[]){ours->program, "copy", ours->file, path, NULL}, "/dev/null");
}

static uint64_t run_job(const void *context, trial *attempt)
{
    const job *next = context;
    const char *report_path = text("%s.out", next->program);
    const char *id = text("%" PRId32, big_key((uint32_t)(attempt->round * 7919 % ITEMS)));
    run_program((const char *[]){next->program, next->work, next->file, id, NULL}, report_path);
    char line[100];
    FILE *file = fopen(report_path, "r");
    if (!file || !fgets(line, sizeof line, file))
        die("cannot read %s", report_path);
    (void)fclose(file);
    char *answer;
    attempt->figure = strtod(line, &answer);
    return strtoull(answer, NULL, 10);
}

static void race_jobs(const char *id, const char *name, job ours, const char *peer_name, job peer)
{
    contest match = {.id = id, .name = name, .brief = true};
    enter(&match, (side){"tcbmap", run_job, &ours, ours.file, 0});
    enter(&match, (side){peer_name, run_job, &peer, peer.file, 0});
    compete(&match);
}

void generated_code(const char *id)
{
    const store *sqlite = find_store(SQLITE);
    if (!sqlite || !have_tool(id))
        return;
    uint64_t key = writer_key ^ hash_of_files(game_folder()) ^ hash_of_files(program_source);
    const char *pack = prepared("generated.pack", key, make_game_pack, NULL);
    const char *program = compile_program(pack);
    job start = {program, "start", pack};
    const char *database = prepared("generated.sqlite", key, make_database, &start);
    race_jobs(id, "a new process opens the game and follows two references", start, sqlite->name,
              (job){program, "start-sqlite", database});
    race_jobs(id, "a lookup through two references", (job){program, "look-up", pack}, sqlite->name,
              (job){program, "look-up-sqlite", database});
    race_jobs(id, "a getter", (job){program, "getter", pack}, "tcb_get_i32",
              (job){program, "call", pack});
}
