/* Every command of the tool, on the first ten rows of big and on more. */
#include "tool.h"

#include <inttypes.h>

#include "cases.h"
#include "data/copies.h"
#include "harness/settings.h"

static const char *tool_path(void)
{
    return text("%s/tcb", settings.build);
}

bool have_tool(const char *id)
{
    if (!file_exists(tool_path()))
        report_note("the tcb tool is missing, so part %s is left out", id);
    return file_exists(tool_path());
}

uint64_t run_command(const void *context, trial *attempt)
{
    const command *line = context;
    const char *arguments[COUNT_OF(line->arguments) + 1] = {tool_path()};
    memcpy(arguments + 1, line->arguments, sizeof line->arguments);
    if (line->creates)
        remove_files(line->creates);
    double start = now();
    run_program(arguments, line->output ? line->output : "/dev/null");
    if (attempt)
        attempt->figure = now() - start;
    return 0;
}

command csv_export(const char *table, const char *csv)
{
    return (command){{"cat", table, "--format", "csv", "--exact"}, csv, csv};
}

/* Returns the key of the middle row. */
static int32_t write_first_rows(const char *path, size_t rows)
{
    tcb_table *table = open_table(big_file(&our_store));
    tcb_writer *writer = open_writer(NULL);
    for (size_t i = 0; i < tcb_column_count(table); i++) {
        const tcb_column *column = tcb_column_at(table, i);
        tcb_field declared = {tcb_column_name(column), 0, tcb_column_type(column)};
        must(tcb_writer_add_column(writer, &declared, &failure));
        must(tcb_append_from(writer, i, column, 0, rows, &failure));
    }
    must(tcb_writer_add_index(writer, &big()->key.index, 1, &failure));
    finish_writer(writer, path);
    int32_t key = 0;
    must(tcb_get_i32(tcb_column_at(table, big()->key.index), rows / 2, &key, &failure));
    tcb_close(table);
    return key;
}

static void time_command(const char *id, const char *name, command line)
{
    time_alone(id, text("tcb %s", name), run_command, &line, 0);
}

static void time_table_commands(const char *id, const char *folder, size_t rows)
{
    const char *table = text("%s/in.tcb", folder);
    const char *out = text("%s/out.tcb", folder);
    const char *csv = text("%s/in.csv", folder);
    const char *jsonl = text("%s/in.jsonl", folder);
    const char *pair = text("%s=%" PRId32, big()->key.name, write_first_rows(table, rows));
    const struct {
        const char *name;
        command line;
    } commands[] = {{"info", {.arguments = {"info", table}}},
                    {"cat of the last row", {.arguments = {"cat", table, "--rows", "-1:"}}},
                    {"cat as a table", {.arguments = {"cat", table, "--format", "table"}}},
                    {"cat as CSV", csv_export(table, csv)},
                    {"cat as JSON Lines", {{"cat", table, "--format", "jsonl"}, jsonl, jsonl}},
                    {"cat as JSON", {.arguments = {"cat", table, "--format", "json"}}},
                    {"stats", {.arguments = {"stats", table}}},
                    {"verify", {.arguments = {"verify", table}}},
                    {"get", {.arguments = {"get", table, pair}}},
                    {"import of CSV", {{"import", csv, out}, .creates = out}},
                    {"import of JSON Lines", {{"import", jsonl, out}, .creates = out}},
                    {"convert", {{"convert", table, out, "--layout", "small"}, .creates = out}}};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        const char *name = text("%s, %zu rows", commands[i].name, rows);
        time_command(id, name, commands[i].line);
        /* The imports read what these write, whatever --match left out. */
        if (commands[i].line.output && !wanted(text("tcb %s", name)))
            run_command(&commands[i].line, NULL);
    }
}

void tool_commands(const char *id)
{
    if (!have_tool(id))
        return;
    const char *folder = text("%s/tool", settings.work);
    const char *out = text("%s/out", folder);
    make_folder(folder);
    size_t rows = big()->rows;
    time_table_commands(id, folder, least(rows, 10));
    time_table_commands(id, folder, settings.wide ? rows : (rows + 29) / 30);
    time_command(id, "pack of the game", (command){{"pack", game_folder(), out}, .creates = out});
    if (file_exists(text("%s/bench/crypto.so", settings.build)))
        time_command(id, "keygen", (command){{"keygen", out}, .creates = out});
    remove_files(folder);
}
