/* tcb diff: two tables, or the tables of two folders or packs by name. */
#include <stdlib.h>

#include "cli/files.h"
#include "commands/commands.h"
#include "diff/tables.h"

typedef struct diff_run {
    reading settings;
    const char *paths[SIDES]; /* NULL for a side that has no file */
    tcb_catalog *catalogs[SIDES];
    bool differs;
} diff_run;

/* The table called `name` on each side that has one, or with no name the two operands. */
static bool compare(diff_run *run, const char *name)
{
    table_source sources[SIDES] = {{0}};
    const table_source *existing[SIDES] = {NULL, NULL};
    bool ok = true;
    for (int side = OLD; side < SIDES; side++) {
        const tcb_catalog *catalog = run->catalogs[side];
        size_t index = name && catalog ? member_index(catalog, name) : 0;
        if (!run->paths[side] || (name && index == tcb_catalog_count(catalog)))
            continue;
        existing[side] = &sources[side];
        ok &= name ? source_open_member(&sources[side], &run->settings, run->paths[side], catalog,
                                        index)
                   : source_open(&sources[side], &run->settings, run->paths[side]);
    }
    if (ok)
        run->differs |= diff_tables(existing, name, run->settings.args);
    source_close(&sources[OLD]);
    source_close(&sources[NEW]);
    return ok;
}

static bool compare_catalogs(diff_run *run)
{
    size_t next[SIDES] = {0, 0};
    bool ok = true;
    for (;;) {
        const char *names[SIDES];
        for (int side = OLD; side < SIDES; side++)
            names[side] =
                run->catalogs[side] ? tcb_catalog_name(run->catalogs[side], next[side]) : NULL;
        if (!names[OLD] && !names[NEW])
            return ok;
        int order =
            names[OLD] && names[NEW] ? strcmp(names[OLD], names[NEW]) : !names[OLD] - !names[NEW];
        ok &= compare(run, names[order <= 0 ? OLD : NEW]);
        next[OLD] += order <= 0;
        next[NEW] += order >= 0;
    }
}

static bool compare_paths(diff_run *run)
{
    const arguments *args = run->settings.args;
    for (int side = OLD; side < SIDES && !option_given(args, OPTION_TABLE); side++) {
        const char *path = run->paths[side];
        if (path && !open_if_catalog(&run->settings, path, &run->catalogs[side]))
            return false;
        if (run->catalogs[side] && is_folder(path) && !tcb_catalog_count(run->catalogs[side]))
            return FAIL(path, "the folder has no tables; `tcb import` makes them from text");
    }
    if (!run->catalogs[OLD] && !run->catalogs[NEW])
        return compare(run, NULL);
    for (int side = OLD; side < SIDES; side++) {
        if (!run->paths[side] || run->catalogs[side])
            continue;
        table_source source;
        if (source_open(&source, &run->settings, run->paths[side]))
            report(run->paths[side], "this is one table, so choose the other with --table");
        source_close(&source);
        return false;
    }
    if (option_given(args, OPTION_BY))
        usage_error("--by is for one table, so choose it with --table");
    return compare_catalogs(run);
}

/* Git gives PATH OLD-FILE OLD-HEX OLD-MODE NEW-FILE NEW-HEX NEW-MODE, then for a rename NEW-PATH
 * and a description; for a conflict it gives PATH alone. Returns whether there is anything to
 * compare. */
static bool take_git_operands(word_list operands, const char *paths[SIDES])
{
    const char **words = operands.words;
    if (operands.count != 1 && operands.count != 7 && operands.count != 9)
        usage_error("--git takes the 1, 7 or 9 operands that git gives an external diff");
    put_text(&standard_output, operands.count == 1 ? "* Unmerged path " : "--- a/");
    put_visible(&standard_output, string_of(words[0]));
    if (operands.count > 1) {
        put_text(&standard_output, "\n+++ b/");
        put_visible(&standard_output, string_of(words[operands.count == 9 ? 7 : 0]));
        /* The mode of a file that does not exist is a dot. */
        paths[OLD] = strcmp(words[3], ".") == 0 ? NULL : words[1];
        paths[NEW] = strcmp(words[6], ".") == 0 ? NULL : words[4];
    }
    put_char(&standard_output, '\n');
    return operands.count > 1;
}

bool run_diff(const arguments *args)
{
    failure_status = EXIT_TROUBLE;
    diff_run run = {.differs = false};
    word_list operands = args->operands;
    bool for_git = option_given(args, OPTION_GIT) || option_given(args, OPTION_TEXTCONV);
    if (option_given(args, OPTION_GIT)) {
        if (!take_git_operands(operands, run.paths))
            return true;
    } else if (operands.count != (for_git ? 1 : 2)) {
        usage_error("diff takes %s, and got %zu operand%s",
                    for_git ? "one file with --textconv" : "A B", operands.count,
                    operands.count == 1 ? "" : "s");
    } else {
        run.paths[OLD] = for_git ? NULL : operands.words[0];
        run.paths[NEW] = operands.words[operands.count - 1];
    }
    bool ok = reading_start(&run.settings, args) && compare_paths(&run);
    tcb_catalog_close(run.catalogs[OLD]);
    tcb_catalog_close(run.catalogs[NEW]);
    reading_end(&run.settings);
    flush_output();
    if (ok)
        failure_status = EXIT_FAILURE;
    /* Git takes any status but 0 for a failure of the program. */
    return ok && (for_git || !run.differs);
}
