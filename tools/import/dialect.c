#include "import/dialect.h"

#include <stdlib.h>

#include "import/infer.h"
#include "import/records.h"

/* What a record looks like when it is split at one separator. */
typedef struct outline {
    size_t fields;
    size_t filled;
    size_t typed;    /* cells that read as something other than a string, as names seldom do */
    size_t declared; /* cells that are names in the schema */
    bool starts_filled, starts_typed;
    bool starts_with_phrase; /* several words */
    bool is_comment;
    bool is_spaced;
} outline;

typedef struct sample {
    outline records[SAMPLE_RECORDS];
    size_t count;
    bool is_usual; /* split at the separator that the file's name implies */
} sample;

typedef struct candidate {
    dialect dialect;
    size_t declared;
    size_t agreeing; /* records as wide as the header, itself included */
    size_t width;
} candidate;

static bool is_declared(const draft *table, const cell *field)
{
    char *name = name_in_cell(field, table->options->exact);
    bool found = draft_find(table, name) != NULL;
    free(name);
    return found;
}

static outline outline_of(const draft *table, const splitter *split)
{
    outline record = {.fields = split->count, .is_spaced = split->count > 1};
    for (size_t i = 0; i < split->count; i++) {
        const cell *field = &split->cells[i];
        tcb_string text = trim_spaces(field->text);
        bool typed = !(class_of(&(cell){text, CELL_BARE}, true) & (SEEN_TEXT | SEEN_NON_FINITE));
        record.filled += text.size > 0;
        record.typed += typed;
        /* Data that repeats the names must not outdo a header that has them all. */
        record.declared += record.declared < table->declared_count && is_declared(table, field);
        if (i == 0) {
            record.starts_filled = text.size > 0;
            record.starts_typed = typed;
            record.starts_with_phrase = memchr(text.data, ' ', text.size) != NULL;
            record.is_comment = text.size > 2 && memcmp(text.data, "# ", 2) == 0;
        } else if (field->kind == CELL_BARE ? field->text.data[0] != ' ' : true) {
            record.is_spaced = false;
        }
    }
    return record;
}

static void take_sample(const draft *table, const input *in, char separator, sample *taken)
{
    splitter split = {.separator = separator};
    splitter_start(&split, in);
    for (taken->count = 0; taken->count < SAMPLE_RECORDS && split_record(&split) == SPLIT_RECORD;)
        taken->records[taken->count++] = outline_of(table, &split);
    splitter_free(&split);
}

static size_t next_filled(const sample *taken, size_t from)
{
    while (from < taken->count && taken->records[from].filled == 0)
        from++;
    return from;
}

/* How many records from `header` on are as wide as it; and in `*rows`, how many there are. */
static size_t count_agreeing(const sample *taken, size_t header, size_t *rows)
{
    size_t agreeing = 0;
    *rows = 0;
    for (size_t i = header; i < taken->count; i = next_filled(taken, i + 1)) {
        agreeing += taken->records[i].fields == taken->records[header].fields;
        ++*rows;
    }
    return agreeing;
}

/* Skipping a real header would lose a row and hide a row of too many fields, so a later record
 * is the header only on good evidence that what stands above it is no table. */
static bool is_header_under_titles(const sample *taken, size_t header)
{
    const outline *record = &taken->records[header];
    size_t rows, agreeing = count_agreeing(taken, header, &rows);
    if (record->filled < 2 || record->starts_typed || 2 * agreeing <= rows)
        return false;

    size_t most_filled = 0;
    bool only_titles = true, is_title_evident = false;
    for (size_t i = next_filled(taken, 0); i < header; i = next_filled(taken, i + 1)) {
        const outline *above = &taken->records[i];
        size_t filled = above->is_comment ? 1 : above->filled;
        most_filled = filled > most_filled ? filled : most_filled;
        only_titles &= filled == 1 && above->starts_filled;
        is_title_evident |= above->fields > 2 || above->starts_with_phrase;
    }
    bool has_names = record->typed == 0;
    if (most_filled >= record->filled)
        return false;
    if (taken->records[header - 1].filled == 0)
        return has_names || only_titles;
    if (!has_names || agreeing < 2)
        return false;
    if (taken->records[next_filled(taken, header + 1)].typed && 2 * most_filled <= record->filled)
        return true;
    return only_titles && (is_title_evident || taken->is_usual);
}

static size_t find_header(const draft *table, const sample *taken)
{
    size_t first = next_filled(taken, 0), best = first;
    if (table->options->header_line || first == taken->count)
        return 0;
    for (size_t i = first; i < taken->count; i++)
        if (taken->records[i].declared > taken->records[best].declared)
            best = i;
    if (taken->records[best].declared)
        return best;
    for (size_t i = first + 1; i < taken->count; i++)
        if (is_header_under_titles(taken, i))
            return i;
    return first;
}

static candidate try_separator(const draft *table, const input *in, char separator, char usual)
{
    sample taken = {.is_usual = separator == usual};
    take_sample(table, in, separator, &taken);
    size_t header = find_header(table, &taken), rows;
    const outline *record = &taken.records[header];
    return (candidate){.dialect = {separator, header, record->is_spaced},
                       .declared = record->declared,
                       .agreeing = record->fields > 1 ? count_agreeing(&taken, header, &rows) : 0,
                       .width = record->fields};
}

static bool is_better(const candidate *next, const candidate *best, char usual)
{
    if (next->declared != best->declared)
        return next->declared > best->declared;
    if (next->declared && next->dialect.records_above != best->dialect.records_above)
        return next->dialect.records_above < best->dialect.records_above;
    if (next->agreeing != best->agreeing)
        return next->agreeing > best->agreeing;
    if (next->width != best->width)
        return next->width > best->width;
    /* Commas are common within fields, and tabs and semicolons are not. */
    return next->width > 1 && best->dialect.separator == usual && usual == ',' &&
           next->dialect.separator != '|';
}

dialect find_dialect(const draft *table, const input *in, char separator, char usual)
{
    if (separator)
        return try_separator(table, in, separator, separator).dialect;
    candidate best = try_separator(table, in, usual, usual);
    for (const char *other = "\t;,|"; *other; other++) {
        if (*other == usual)
            continue;
        candidate next = try_separator(table, in, *other, usual);
        if (is_better(&next, &best, usual))
            best = next;
    }
    return best.dialect;
}
