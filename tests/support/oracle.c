#include "support/oracle.h"

#include "baseline/full_parse.h"

enum { PARSER_MEMORY = 1 << 20 };

static void hold(test_digester *digester, bool holds, const char *breach)
{
    if (!holds && !digester->breach)
        digester->breach = breach;
}

static bool ran_short(tcb_status status)
{
    return status == TCB_ERR_LIMIT || status == TCB_ERR_MEMORY;
}

static test_reading reading_of_parsed(const tcb_column *column, const parsed_items *items)
{
    test_reading reading =
        test_reading_start(column, test_own_ctype(column), (tcb_range){0, items->count});
    memset(reading.presence, 0, (items->count + 7) / 8);
    for (size_t i = 0; i < items->count; i++) {
        memcpy(reading.values + i * reading.size, parsed_value(items, i), reading.size);
        reading.presence[i / 8] |= (uint8_t)(parsed_present(items, i) << i % 8);
    }
    return reading;
}

static uint64_t digest_of_parsed(const tcb_column *column, const parsed_column *parsed)
{
    test_digester digester = {0};
    test_reading rows = reading_of_parsed(column, &parsed->rows), elements = {0};
    if (rows.arrays)
        elements = reading_of_parsed(tcb_column_elements(column), &parsed->elements);
    test_digest_cells(&digester, &rows, &elements);
    test_reading_free(&rows);
    test_reading_free(&elements);
    return digester.digest;
}

/* A read need not meet the entries that no row uses. */
static bool has_bad_dictionary(const tcb_column *column)
{
    const tcb_column *elements = tcb_column_elements(column);
    tcb_view entries;
    return tcb_column_dictionary(elements ? elements : column, &entries, NULL) < 0;
}

/* `parsed` is NULL if the table was too large for the parser. */
static void compare_column(test_digester *digester, const tcb_column *column,
                           const parsed_column *parsed, unsigned paths)
{
    bool bare = !tcb_table_describe(tcb_column_table(column)).checksummed;
    tcb_status verified = tcb_column_verify(column, &digester->error);
    if (parsed && verified == TCB_OK)
        hold(digester, parsed->valid, "verifying passes what the parser refuses");
    else if (parsed && bare && !ran_short(verified))
        hold(digester, !parsed->valid, "verifying refuses what the parser reads");

    bool comparable = verified == TCB_OK && parsed && parsed->valid &&
                      parsed->rows.count <= digester->most &&
                      parsed->elements.count <= digester->most;
    uint64_t cells = comparable ? digest_of_parsed(column, parsed) : 0;
    size_t first = test_random_below(&digester->random, PATH_COUNT);
    for (size_t i = 0; i < paths && !digester->breach; i++) {
        unsigned path = (unsigned)((first + i) % PATH_COUNT);
        tcb_status status = test_digest_by(digester, column, path);
        if (ran_short(status))
            continue;
        if (path == BY_KEYS ? digester->sound : verified == TCB_OK)
            hold(digester, status == TCB_OK, "a path fails where verifying passes");
        else if (path == BY_RANGE && bare && !ran_short(verified))
            hold(digester, status < 0 || has_bad_dictionary(column),
                 "reading every row passes where verifying fails");
        if (comparable && path < CELL_PATH_COUNT)
            hold(digester, digester->digest == cells, "the cells differ from the parser's");
    }
}

static void compare_table(test_digester *digester, const tcb_table *table,
                          const parsed_table *parsed, unsigned paths)
{
    if (parsed)
        hold(digester,
             parsed->row_count == tcb_row_count(table) &&
                 parsed->column_count == tcb_column_count(table),
             "the parser counts other rows or columns");
    digester->sound = tcb_verify(table, &digester->error) == TCB_OK;
    for (size_t i = 0; i < tcb_column_count(table) && !digester->breach; i++) {
        const tcb_column *column = tcb_column_at(table, i);
        const tcb_column *named = tcb_column_by_name(table, tcb_column_name(column));
        hold(digester, tcb_column_by_tag(table, tcb_column_tag(column)) == column,
             "a tag does not find its column");
        hold(digester, named && !strcmp(tcb_column_name(named), tcb_column_name(column)),
             "a name does not find its column");
        compare_column(digester, column, parsed ? &parsed->columns[i] : NULL, paths);
    }
}

void test_compare_with_oracle(test_digester *digester, const uint8_t *bytes, size_t size,
                              const tcb_options *options, unsigned paths)
{
    parsed_table parsed;
    tcb_table *table;
    parse_status parsing = full_parse(bytes, size, PARSER_MEMORY, &parsed);
    tcb_status opening = tcb_open_memory(bytes, size, options, &table, &digester->error);
    if (opening == TCB_OK) {
        hold(digester, parsing != PARSE_REFUSED, "a file opens that the parser refuses");
        compare_table(digester, table, parsing == PARSE_OK ? &parsed : NULL, paths);
    } else if (parsing == PARSE_OK && !ran_short(opening)) {
        hold(digester, parsed.has_extensions, "a file that the parser reads does not open");
    }
    tcb_close(table);
    parsed_table_free(&parsed);
}
