#include "cli/columns.h"

#include <stdlib.h>

/* So that a list of thousands of names is not tried in every way. */
enum { MOST_COMMAS_IN_NAME = 16, NAMES_SUGGESTED = 24 };

const tcb_column *require_column(const table_source *source, const char *name)
{
    const tcb_column *column = tcb_column_by_name(source->table, name);
    if (column)
        return column;
    size_t count = tcb_column_count(source->table);
    /* Static, because the program ends while it is in use. */
    static output names;
    for (size_t i = 0; i < smaller(count, NAMES_SUGGESTED); i++)
        put_formatted(&names, "%s%s", i ? ", " : "",
                      tcb_column_name(tcb_column_at(source->table, i)));
    put_text(&names, count > NAMES_SUGGESTED ? ", ..." : count ? "" : "none");
    bool nameless = count && !tcb_column_has_name(tcb_column_at(source->table, 0));
    report(source->label, "there is no column \"%s\"; the table has %.*s%s", name, (int)names.size,
           names.data, nameless ? "; --schema gives them names" : "");
    exit(EXIT_USAGE);
}

char *take_listed_name(const char **list, bool (*exists)(const void *context, const char *name),
                       const void *context)
{
    const char *start = *list;
    size_t size = strcspn(start, ",");
    for (int commas = 0; start[size] && commas < MOST_COMMAS_IN_NAME; commas++)
        size += 1 + strcspn(start + size + 1, ",");
    char *name = allocate_text("%.*s", (int)size, start);
    for (char *comma; (comma = strrchr(name, ',')) && !exists(context, name);)
        *comma = '\0';
    size = strlen(name);
    *list = start[size] ? start + size + 1 : NULL;
    /* As in "a, b". */
    if (!exists(context, name))
        memmove(name, name + strspn(name, " "), size + 1 - strspn(name, " "));
    return name;
}

static bool table_has_column(const void *table, const char *name)
{
    return tcb_column_by_name(table, name) != NULL;
}

static void choose_column(column_list *chosen, const tcb_column *column)
{
    for (size_t i = 0; i < chosen->count; i++)
        if (chosen->columns[i] == column)
            usage_error("--columns names \"%s\" twice", tcb_column_name(column));
    chosen->columns[chosen->count++] = column;
}

column_list chosen_columns(const table_source *source, const arguments *args)
{
    size_t count = tcb_column_count(source->table);
    column_list chosen = {allocate(count, sizeof(const tcb_column *)), 0};
    word_list lists = args->options[OPTION_COLUMNS];
    for (; !lists.count && chosen.count < count; chosen.count++)
        chosen.columns[chosen.count] = tcb_column_at(source->table, chosen.count);
    for (size_t i = 0; i < lists.count; i++) {
        for (const char *rest = lists.words[i]; rest;) {
            char *name = take_listed_name(&rest, table_has_column, source->table);
            const tcb_column *column = require_column(source, name);
            free(name);
            choose_column(&chosen, column);
        }
    }
    return chosen;
}

bool column_succeeded(tcb_status status, const table_source *source, const tcb_error *error)
{
    if (status == TCB_ERR_UNSUPPORTED)
        return FAIL(source->label, "%s; leave it out with --columns", error->message);
    return succeeded(status, source->label, error);
}
