#include "diff/tables.h"

#include <inttypes.h>
#include <stdlib.h>

#include "cli/columns.h"
#include "diff/match.h"
#include "print/constraints.h"

/* A key that nothing declares is looked for among this many leading columns. */
enum { LONGEST_GUESSED_KEY = 4 };

typedef struct comparison {
    const table_source *const *sources;
    const char *name;
    bool differs;
    column_pair *shared;
    size_t shared_count;
    column_pair key[TCB_MAX_KEY_COLUMNS];
    size_t key_count; /* 0 if rows are matched by all that they hold */
    bool key_is_declared;
    row_hashes hashes;
} comparison;

static output *const out = &standard_output;
static const char side_marks[SIDES] = {'-', '+'};

static void start_line(comparison *tables, char mark)
{
    tables->differs = true;
    put_char(out, mark);
    put_char(out, ' ');
    if (tables->name) {
        put_visible(out, string_of(tables->name));
        put_char(out, ' ');
    }
}

static void put_name(const char *before, const tcb_column *column, const char *after)
{
    put_text(out, before);
    put_visible(out, string_of(tcb_column_name(column)));
    put_text(out, after);
}

static void put_type(const tcb_column *column, const char *after)
{
    put_visible(out, string_of(tcb_type_name(tcb_column_type(column)).text));
    put_text(out, after);
}

static size_t count_columns(const table_source *source)
{
    return source ? tcb_column_count(source->table) : 0;
}

/* The column of the same name in `other`, or NULL. The tag tells apart columns of one name. */
static const tcb_column *counterpart(const tcb_column *column, const table_source *other)
{
    if (!other)
        return NULL;
    const char *name = tcb_column_name(column);
    const tcb_column *tagged = tcb_column_by_tag(other->table, tcb_column_tag(column));
    return tagged && strcmp(tcb_column_name(tagged), name) == 0
               ? tagged
               : tcb_column_by_name(other->table, name);
}

static void compare_columns(comparison *tables, int side)
{
    for (size_t i = 0; i < count_columns(tables->sources[side]); i++) {
        const tcb_column *column = tcb_column_at(tables->sources[side]->table, i);
        const tcb_column *other = counterpart(column, tables->sources[!side]);
        if (!other) {
            start_line(tables, side_marks[side]);
            put_name("column ", column, ": ");
            put_type(column, "\n");
        } else if (side == NEW) {
            tables->shared[tables->shared_count++] = (column_pair){{other, column}};
            if (strcmp(tcb_type_name(tcb_column_type(other)).text,
                       tcb_type_name(tcb_column_type(column)).text) == 0)
                continue;
            start_line(tables, '~');
            put_name("column ", column, ": ");
            put_type(other, " -> ");
            put_type(column, "\n");
        }
    }
}

static const tcb_constraint *constraints_of(const table_source *source, size_t *count)
{
    const tcb_constraint *constraints = NULL;
    tcb_error error;
    *count = 0;
    if (source && !succeeded(tcb_table_constraints(source->table, &constraints, count, &error),
                             source->label, &error)) {
        flush_output();
        exit(EXIT_TROUBLE);
    }
    return constraints;
}

static bool same_constraint(const comparison *tables, int side, const tcb_constraint *own,
                            const tcb_constraint *other)
{
    const table_source *other_source = tables->sources[!side];
    bool same = own->kind == other->kind && own->count == other->count &&
                (!own->table || (strcmp(own->table, other->table) == 0 &&
                                 strcmp(own->column, other->column) == 0));
    for (size_t i = 0; same && i < own->count; i++)
        same = counterpart(tcb_column_by_tag(tables->sources[side]->table, own->tags[i]),
                           other_source) == tcb_column_by_tag(other_source->table, other->tags[i]);
    return same;
}

static void compare_constraints(comparison *tables, int side)
{
    size_t count, other_count;
    const tcb_constraint *own = constraints_of(tables->sources[side], &count);
    const tcb_constraint *others = constraints_of(tables->sources[!side], &other_count);
    for (; count--; own++) {
        bool is_shared = false;
        for (size_t i = 0; i < other_count && !is_shared; i++)
            is_shared = same_constraint(tables, side, own, &others[i]);
        if (is_shared)
            continue;
        start_line(tables, side_marks[side]);
        put_constraint_line(out, tables->sources[side]->table, own);
    }
}

static void clear_key(comparison *tables)
{
    hashes_free(&tables->hashes);
    tables->hashes = hashes_start(tables->sources);
    tables->key_count = 0;
}

static void add_to_key(comparison *tables, column_pair pair)
{
    tables->key[tables->key_count++] = pair;
    hashes_add_column(&tables->hashes, pair);
}

static bool source_has_column(const void *source, const char *name)
{
    return tcb_column_by_name(((const table_source *)source)->table, name) != NULL;
}

static void use_named_key(comparison *tables, const char *list)
{
    while (list) {
        if (tables->key_count == TCB_MAX_KEY_COLUMNS)
            usage_error("--by takes at most %d columns", TCB_MAX_KEY_COLUMNS);
        char *name = take_listed_name(&list, source_has_column, tables->sources[NEW]);
        add_to_key(tables, (column_pair){{require_column(tables->sources[OLD], name),
                                          require_column(tables->sources[NEW], name)}});
        free(name);
    }
}

/* Takes columns of one side as the key if the other side has them too. */
static bool try_key(comparison *tables, int side, const tcb_column *const *columns, size_t count,
                    bool must_be_unique)
{
    for (size_t i = 0; i < count; i++) {
        column_pair pair;
        pair.columns[side] = columns[i];
        pair.columns[!side] = counterpart(columns[i], tables->sources[!side]);
        if (pair.columns[!side])
            add_to_key(tables, pair);
    }
    if (tables->key_count == count && (!must_be_unique || hashes_are_unique(&tables->hashes)))
        return true;
    clear_key(tables);
    return false;
}

static bool use_unique_key(comparison *tables, int side)
{
    const tcb_table *table = tables->sources[side]->table;
    size_t count;
    const tcb_constraint *declared = constraints_of(tables->sources[side], &count);
    for (size_t n = 0; n < count; n++) {
        const tcb_column *columns[TCB_MAX_KEY_COLUMNS];
        for (size_t i = 0; i < declared[n].count; i++)
            columns[i] = tcb_column_by_tag(table, declared[n].tags[i]);
        if (declared[n].kind == TCB_CONSTRAINT_UNIQUE &&
            try_key(tables, side, columns, declared[n].count, false))
            return true;
    }
    return false;
}

static bool use_stored_key(comparison *tables, int side)
{
    const tcb_table *table = tables->sources[side]->table;
    const tcb_index *index;
    for (size_t n = 0; tcb_stored_index(table, n, &index, NULL) == TCB_OK; n++) {
        tcb_index_info info = tcb_index_describe(index);
        if (info.distinct == info.rows &&
            try_key(tables, side, info.columns, info.column_count, true))
            return true;
    }
    return false;
}

/* Tables mostly start with their key, so take the fewest leading columns that are unique. */
static bool guess_key(comparison *tables)
{
    while (tables->key_count < smaller(tables->shared_count, LONGEST_GUESSED_KEY)) {
        add_to_key(tables, tables->shared[tables->key_count]);
        if (hashes_are_unique(&tables->hashes))
            return true;
    }
    return false;
}

static void choose_key(comparison *tables, const char *named)
{
    if (named)
        use_named_key(tables, named);
    tables->key_is_declared = named || use_unique_key(tables, NEW) || use_unique_key(tables, OLD) ||
                              use_stored_key(tables, NEW) || use_stored_key(tables, OLD);
    if (tables->key_is_declared || guess_key(tables))
        return;
    for (size_t i = tables->key_count; i < tables->shared_count; i++)
        hashes_add_column(&tables->hashes, tables->shared[i]);
    tables->key_count = 0;
}

static bool same_cell(tcb_string a, tcb_string b)
{
    if (!a.data || !b.data)
        return a.data == b.data;
    return a.size == b.size && memcmp(a.data, b.data, a.size) == 0;
}

typedef struct row_pairs {
    uint32_t rows[SIDES][CELL_BATCH_ROWS];
    size_t count;
} row_pairs;

typedef struct changed_cell {
    size_t pair;   /* of rows */
    size_t column; /* among the shared */
} changed_cell;

static int compare_changed_cells(const void *first, const void *second)
{
    const changed_cell *a = first;
    const changed_cell *b = second;
    if (a->pair != b->pair)
        return a->pair < b->pair ? -1 : 1;
    return (a->column > b->column) - (a->column < b->column);
}

/* Compares a column at a time, and lists the changed cells a row at a time. */
static size_t find_changes(const comparison *tables, const row_pairs *pairs, output *changes)
{
    for (size_t column = 0; column < tables->shared_count; column++) {
        cell_batch *batches[SIDES];
        for (int side = OLD; side < SIDES; side++) {
            batches[side] = batch_open(tables->sources[side], tables->shared[column], side);
            batch_load(batches[side], pairs->rows[side], pairs->count);
        }
        for (size_t i = 0; i < pairs->count; i++)
            if (!same_cell(batch_cell(batches[OLD], i), batch_cell(batches[NEW], i)))
                put_bytes(changes, &(changed_cell){i, column}, sizeof(changed_cell));
        batch_close(batches[OLD]);
        batch_close(batches[NEW]);
    }
    size_t count = changes->size / sizeof(changed_cell);
    if (count)
        qsort(changes->data, count, sizeof(changed_cell), compare_changed_cells);
    return count;
}

static void put_named_cell(const comparison *tables, bool first, const tcb_column *column, int side,
                           size_t row)
{
    put_name(first ? "" : ", ", column, "=");
    (void)put_cell(out, tables->sources[side], column, row);
}

static void print_changes(comparison *tables, const row_pairs *pairs)
{
    output list = {0};
    size_t count = find_changes(tables, pairs, &list);
    const changed_cell *changes = (const void *)list.data;
    for (size_t i = 0; i < count; i++) {
        size_t pair = changes[i].pair;
        bool starts_row = !i || changes[i - 1].pair != pair;
        if (starts_row) {
            start_line(tables, '~');
            for (size_t k = 0; k < tables->key_count; k++)
                put_named_cell(tables, !k, tables->key[k].columns[NEW], NEW,
                               pairs->rows[NEW][pair]);
            put_text(out, ": ");
        }
        column_pair columns = tables->shared[changes[i].column];
        put_named_cell(tables, starts_row, columns.columns[OLD], OLD, pairs->rows[OLD][pair]);
        put_text(out, " -> ");
        (void)put_cell(out, tables->sources[NEW], columns.columns[NEW], pairs->rows[NEW][pair]);
        if (i + 1 == count || changes[i + 1].pair != pair)
            put_char(out, '\n');
    }
    free(list.data);
}

static void print_whole_row(comparison *tables, int side, size_t row)
{
    const tcb_table *table = tables->sources[side]->table;
    start_line(tables, side_marks[side]);
    for (size_t i = 0; i < tcb_column_count(table); i++)
        put_named_cell(tables, !i, tcb_column_at(table, i), side, row);
    put_char(out, '\n');
}

static void print_unpaired_rows(comparison *tables, const uint32_t *partners)
{
    const size_t *rows = tables->hashes.rows;
    bool *kept = allocate(rows[OLD], sizeof *kept);
    for (size_t row = 0; row < rows[NEW]; row++)
        if (partners[row] != NO_PARTNER)
            kept[partners[row]] = true;
    for (size_t row = 0; row < rows[OLD]; row++)
        if (!kept[row])
            print_whole_row(tables, OLD, row);
    for (size_t row = 0; row < rows[NEW]; row++)
        if (partners[row] == NO_PARTNER)
            print_whole_row(tables, NEW, row);
    free(kept);
}

static void compare_rows(comparison *tables)
{
    uint32_t *partners = match_rows(&tables->hashes);
    print_unpaired_rows(tables, partners);
    bool in_order = true;
    uint32_t last_partner = 0;
    row_pairs pairs = {.count = 0};
    for (uint32_t row = 0; row < tables->hashes.rows[NEW]; row++) {
        if (partners[row] != NO_PARTNER) {
            in_order &= partners[row] >= last_partner;
            last_partner = pairs.rows[OLD][pairs.count] = partners[row];
            pairs.rows[NEW][pairs.count++] = row;
        }
        if (pairs.count == CELL_BATCH_ROWS || row + 1 == tables->hashes.rows[NEW]) {
            print_changes(tables, &pairs);
            pairs.count = 0;
        }
    }
    free(partners);
    /* Without a declared key, a program may well go by row numbers. */
    if (!in_order && !tables->key_is_declared) {
        start_line(tables, '~');
        put_text(out, "the rows are in another order\n");
    }
}

/* A few bytes of runs can stand for billions of rows. */
static void refuse_too_many_rows(const table_source *source)
{
    uint64_t rows = tcb_dataset_row_count(source->dataset);
    uint64_t limit = source->settings->options.memory_limit;
    bool is_default = !limit;
    for (size_t i = 0; is_default && i < tcb_dataset_part_count(source->dataset); i++)
        limit += tcb_table_describe(tcb_dataset_part(source->dataset, i)).memory_limit;
    if (rows > TCB_MAX_ROWS)
        report(source->label, "diff compares at most %d rows", TCB_MAX_ROWS);
    else if (rows > limit / MATCH_BYTES_PER_ROW)
        report(source->label,
               "matching %" PRIu64 " rows would pass the memory limit; --memory-limit sets it",
               rows);
    else
        return;
    flush_output();
    exit(EXIT_TROUBLE);
}

bool diff_tables(const table_source *const sources[SIDES], const char *name, const arguments *args)
{
    comparison tables = {.sources = sources, .name = name};
    for (int side = OLD; side < SIDES; side++) {
        if (sources[side])
            refuse_too_many_rows(sources[side]);
        if (sources[side] && !sources[!side]) {
            start_line(&tables, side_marks[side]);
            put_text(out, "table\n");
        }
    }
    tables.shared = allocate(count_columns(sources[NEW]), sizeof *tables.shared);
    tables.hashes = hashes_start(sources);
    compare_columns(&tables, OLD);
    compare_columns(&tables, NEW);
    compare_constraints(&tables, OLD);
    compare_constraints(&tables, NEW);
    if (sources[OLD] && sources[NEW])
        choose_key(&tables, option_text(args, OPTION_BY));
    compare_rows(&tables);
    for (int side = OLD; side < SIDES; side++)
        if (sources[side])
            require_current(sources[side]);
    hashes_free(&tables.hashes);
    free(tables.shared);
    return tables.differs;
}
