/* tcb get: candidates come from a key index or a scan, and every pair is checked on them. */
#include <math.h>
#include <stdlib.h>

#include "cli/columns.h"
#include "commands/commands.h"
#include "print/rows.h"
#include "print/window.h"
#include "text/parse.h"

/* No block this small holds more than a few runs, such as one arithmetic sequence. */
enum { SEQUENCE_BYTES = 16 };

typedef struct pair {
    tcb_key key;
    window cells;
} pair;

typedef struct search {
    pair *pairs;
    size_t count;
    bool indexed;
    tcb_matches matches;
} search;

/* A name may hold `=`, so this is the first one that ends a column's name. */
static const tcb_column *split_pair(const table_source *source, const char *word,
                                    const char **value)
{
    char *name = allocate_text("%s", word);
    char *sign = strchr(name, '=');
    if (!sign)
        usage_error("\"%s\" is not COL=VALUE", name);
    for (char *at = sign; at; at = strchr(at + 1, '=')) {
        *at = '\0';
        if (tcb_column_by_name(source->table, name)) {
            sign = at;
            break;
        }
        *at = '=';
    }
    *sign = '\0';
    *value = word + (sign - name) + 1;
    const tcb_column *column = require_column(source, name);
    free(name);
    return column;
}

static void parse_pair(const table_source *source, const char *word, pair *parsed)
{
    const char *text;
    const tcb_column *column = split_pair(source, word, &text);
    tcb_type type = tcb_column_type(column);
    if (type.array || type.element == TCB_UNKNOWN)
        usage_error("%s: column %s is %s, which cannot be a key", shown_path(source->label),
                    tcb_column_name(column), tcb_type_name(type).text);
    /* An integer that the column cannot hold is no mistake; it just matches nothing. */
    if (tcb_element_ctype(type.element) == TCB_AS_I32)
        type.element = TCB_BIGINT;
    parsed->key.as = tcb_element_ctype(type.element);
    const char *fault = parse_value(string_of(text), type, &parsed->key.value, NULL);
    if (fault)
        usage_error("%s: column %s: \"%s\" %s", shown_path(source->label), tcb_column_name(column),
                    text, fault);
    window_open(&parsed->cells, column, BATCH_ROWS);
}

static bool same_real(double a, double b)
{
    return a == b || (isnan(a) && isnan(b));
}

/* Equality as the key indexes have it. */
static inline bool holds_key(const pair *wanted, size_t index)
{
    const tcb_value *key = &wanted->key.value;
    const void *value = window_at(&wanted->cells, index);
    if (!value)
        return false;
    switch (wanted->cells.type.element) {
    case TCB_ENUM:
    case TCB_INT: return *(const int32_t *)value == key->i64;
    case TCB_BIGINT: return *(const int64_t *)value == key->i64;
    case TCB_FLOAT: return same_real(*(const float *)value, key->f32);
    case TCB_DOUBLE: return same_real(*(const double *)value, key->f64);
    case TCB_STRING:
        return ((const tcb_string *)value)->size == key->string.size &&
               memcmp(((const tcb_string *)value)->data, key->string.data, key->string.size) == 0;
    default: return memcmp(value, key, wanted->cells.width) == 0;
    }
}

static const pair *pair_on(const search *query, const tcb_column *column)
{
    for (size_t i = 0; i < query->count; i++)
        if (query->pairs[i].cells.column == column)
            return &query->pairs[i];
    return NULL;
}

/* Only a whole key gives its rows in row order. The index with the fewest matches is kept. */
static tcb_status try_index(search *query, const tcb_index *index, tcb_error *error)
{
    tcb_index_info info = tcb_index_describe(index);
    tcb_key key[TCB_MAX_KEY_COLUMNS];
    for (size_t i = 0; i < info.column_count; i++) {
        const pair *part = pair_on(query, info.columns[i]);
        if (!part)
            return TCB_OK;
        key[i] = part->key;
    }
    tcb_matches matches;
    tcb_status status = tcb_index_find(index, key, info.column_count, &matches, error);
    if (status >= 0 && (!query->indexed || matches.count < query->matches.count)) {
        query->indexed = true;
        query->matches = matches;
    }
    return status;
}

/* For one lookup a scan is quicker than building an index, so only those that cost nothing are
 * used: the stored ones, and those of arithmetic sequences. */
static tcb_status choose_index(search *query, const tcb_table *table, tcb_error *error)
{
    const tcb_index *index;
    tcb_status status;
    for (size_t i = 0; (status = tcb_stored_index(table, i, &index, error)) == TCB_OK; i++) {
        status = try_index(query, index, error);
        if (status < 0)
            break;
    }
    for (size_t i = 0; i < query->count && status >= 0 && !query->indexed; i++) {
        const tcb_column *column = query->pairs[i].cells.column;
        if (tcb_column_extent(column).count <= SEQUENCE_BYTES &&
            tcb_index_on(&column, 1, &index, NULL) == TCB_OK)
            status = try_index(query, index, error);
    }
    return status;
}

/* Lists those of a batch of candidates that match every pair. */
static tcb_status match_batch(const search *query, tcb_range batch, uint32_t *rows, size_t *found,
                              tcb_error *error)
{
    *found = batch.count;
    tcb_status status = TCB_OK;
    if (query->indexed)
        status = tcb_matches_read(&query->matches, batch.first, batch.count, rows, error);
    for (pair *at = query->pairs; at < query->pairs + query->count && *found && status >= 0; at++) {
        bool listed = query->indexed || at != query->pairs;
        status = listed ? window_gather(&at->cells, rows, *found, error)
                        : window_read(&at->cells, batch, error);
        size_t kept = 0;
        for (size_t i = 0, count = status < 0 ? 0 : *found; i < count; i++)
            if (holds_key(at, i))
                rows[kept++] = listed ? rows[i] : (uint32_t)(batch.first + i);
        *found = kept;
    }
    return status;
}

static bool print_matches(const table_source *source, search *query, row_printer *printer)
{
    tcb_error error;
    if (!succeeded(choose_index(query, source->table, &error), source->label, &error))
        return false;
    size_t candidates = query->indexed ? query->matches.count : tcb_row_count(source->table);
    bool matched = false;
    for (size_t first = 0; first < candidates; first += BATCH_ROWS) {
        tcb_range batch = {first, smaller(candidates - first, BATCH_ROWS)};
        uint32_t rows[BATCH_ROWS];
        size_t found;
        if (!succeeded(match_batch(query, batch, rows, &found, &error), source->label, &error) ||
            !print_listed(printer, rows, found))
            return false;
        matched |= found > 0;
    }
    return matched || FAIL(source->label, "no row matches");
}

static bool search_table(const table_source *source, const arguments *args)
{
    search query = {.count = args->operands.count - 1};
    query.pairs = allocate(query.count, sizeof(pair));
    for (size_t i = 0; i < query.count; i++)
        parse_pair(source, args->operands.words[i + 1], &query.pairs[i]);
    row_printer *printer = printer_open(source, args);
    bool ok = print_matches(source, &query, printer);
    printer_close(printer, ok);
    for (size_t i = 0; i < query.count; i++)
        window_close(&query.pairs[i].cells);
    free(query.pairs);
    return ok;
}

bool run_get(const arguments *args)
{
    return with_source(args, search_table);
}
