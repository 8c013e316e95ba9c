/* tcb get: the rows that hold some values, through a stored index or else a filter. With --nearest,
 * a first pass finds the nearest key, and the rest is the same. */
#include <math.h>
#include <stdlib.h>

#include "cli/columns.h"
#include "commands/commands.h"
#include "print/rows.h"
#include "text/parse.h"

/* Rows filtered at once. Their bitmap stays in the cache. */
enum { FILTERED_ROWS = 1 << 20 };

/* Condition i is on column i. All are equalities, except that the last may be the nearest key's. */
typedef struct search {
    const table_source *source;
    size_t count;
    size_t *numbers;            /* of the columns in each part */
    const tcb_column **columns; /* those of the current part */
    tcb_condition *conditions;
    char **texts; /* that the conditions' bytes lie in */
    uint8_t *bitmap;
    row_printer *printer;
    bool below;   /* the nearest key is at or below the one given */
    bool matched; /* a row was printed, or in the first pass a key was found */
    tcb_error error;
} search;

/* Ends `name`, a copy of COL=VALUE or the like, after COL, and gives the operator. A name may hold
 * `=`, so the operator is the first one that ends a column's name. */
static tcb_operator split_pair(const tcb_table *table, char *name, char **value)
{
    char *first = strchr(name, '=');
    if (!first)
        usage_error("\"%s\" is not COL=VALUE", name);
    for (char *at = first; at; at = strchr(at + 1, '=')) {
        *value = at + 1;
        *at = '\0';
        if (tcb_column_by_name(table, name))
            return TCB_EQUAL;
        if (at > name && (at[-1] == '<' || at[-1] == '>')) {
            char sign = at[-1];
            at[-1] = '\0';
            if (tcb_column_by_name(table, name))
                return sign == '<' ? TCB_LESS_OR_EQUAL : TCB_GREATER_OR_EQUAL;
            at[-1] = sign;
        }
        *at = '=';
    }
    *value = first + 1;
    first[first > name && strchr("<>", first[-1]) ? -1 : 0] = '\0';
    return TCB_EQUAL;
}

static void parse_pair(search *query, const char *word, size_t place)
{
    const table_source *source = query->source;
    char *name = allocate_text("%s", word), *text;
    tcb_condition *condition = &query->conditions[place];
    condition->op = split_pair(source->table, name, &text);
    const tcb_column *column = require_column(source, name);
    while (tcb_column_at(source->table, query->numbers[place]) != column)
        query->numbers[place]++;
    tcb_type type = tcb_column_type(column);
    if (type.array || type.element == TCB_UNKNOWN)
        usage_error("%s: column %s is %s, which cannot be a key", shown_path(source->label), name,
                    tcb_type_name(type).text);
    /* An integer that the column cannot hold is no mistake; it just matches nothing. */
    if (tcb_element_ctype(type.element) == TCB_AS_I32)
        type.element = TCB_BIGINT;
    condition->value.as = tcb_element_ctype(type.element);
    query->texts[place] = allocate(strlen(text) + 1, 1);
    const char *fault = parse_value(string_of(word + (text - name)), type, &condition->value.value,
                                    query->texts[place]);
    if (fault)
        usage_error("%s: column %s: \"%s\" %s", shown_path(source->label), name, text, fault);
    free(name);
}

static void parse_pairs(search *query, const arguments *args)
{
    size_t ranges = 0, last = query->count - 1;
    for (size_t i = 0; i < query->count; i++) {
        parse_pair(query, args->operands.words[i + 1], i);
        ranges += query->conditions[i].op != TCB_EQUAL;
    }
    bool nearest = option_given(args, OPTION_NEAREST);
    if (nearest && ranges != 1)
        usage_error("--nearest needs one COL<=VALUE or COL>=VALUE, in quotes for the shell");
    if (!nearest && ranges)
        usage_error("<= and >= need --nearest; for all such rows, use cat --where");
    for (size_t i = 0; i < last; i++) {
        if (query->conditions[i].op == TCB_EQUAL)
            continue;
        tcb_condition condition = query->conditions[i];
        size_t number = query->numbers[i];
        query->conditions[i] = query->conditions[last];
        query->numbers[i] = query->numbers[last];
        query->conditions[last] = condition;
        query->numbers[last] = number;
    }
}

/* Whether the index is on just the query's columns. Fills in its key. The nearest key's column must
 * be the last, so that its values are in order where the others are equal. */
static bool key_for_index(const search *query, const tcb_index *index, tcb_key *key)
{
    tcb_index_info info = tcb_index_describe(index);
    size_t last = query->count - 1;
    uint32_t used = 0;
    if (info.column_count != query->count ||
        (query->conditions[last].op != TCB_EQUAL && info.columns[last] != query->columns[last]))
        return false;
    for (size_t part = 0; part < query->count; part++) {
        size_t i = 0;
        while (i < query->count && (query->columns[i] != info.columns[part] || used >> i & 1))
            i++;
        if (i == query->count)
            return false;
        used |= UINT32_C(1) << i;
        key[part] = query->conditions[i].value;
    }
    return true;
}

/* TCB_END if the part stores no such index. For one lookup, a filter is quicker than building it.
 */
static tcb_status find_index(search *query, const tcb_table *part, const tcb_index **index,
                             tcb_key *key)
{
    for (size_t i = 0;; i++) {
        tcb_status status = tcb_stored_index(part, i, index, &query->error);
        if (status != TCB_OK || key_for_index(query, *index, key))
            return status;
    }
}

/* What a pass does in a part that has an index, and in one that has none. Printing reports its own
 * failure. */
typedef struct search_steps {
    bool (*with_index)(search *query, const tcb_index *index, tcb_key *key);
    bool (*with_bitmap)(search *query, tcb_range rows);
} search_steps;

static bool went_well(search *query, tcb_status status)
{
    return succeeded(status, query->source->label, &query->error);
}

static bool search_part(search *query, const tcb_table *part, const search_steps *steps)
{
    for (size_t i = 0; i < query->count; i++)
        query->columns[i] = tcb_column_at(part, query->numbers[i]);
    printer_use_part(query->printer, part);
    const tcb_index *index;
    tcb_key key[TCB_MAX_KEY_COLUMNS];
    tcb_status status = find_index(query, part, &index, key);
    if (status != TCB_END)
        return went_well(query, status) && steps->with_index(query, index, key);
    for (size_t first = 0, count = tcb_row_count(part); first < count; first += FILTERED_ROWS) {
        tcb_range rows = {first, smaller(count - first, FILTERED_ROWS)};
        status = tcb_filter_all(query->columns, query->conditions, query->count, rows.first,
                                rows.count, query->bitmap, &query->error);
        if (!went_well(query, status) ||
            (tcb_bitmap_count(query->bitmap, rows.count) && !steps->with_bitmap(query, rows)))
            return false;
    }
    return true;
}

static bool search_parts(search *query, const search_steps *steps)
{
    const tcb_dataset *dataset = query->source->dataset;
    query->matched = false;
    for (size_t i = 0; i < tcb_dataset_part_count(dataset); i++) {
        tcb_status status = tcb_dataset_may_match(dataset, i, query->numbers, query->conditions,
                                                  query->count, &query->error);
        if (!went_well(query, status) ||
            (status == TCB_OK && !search_part(query, tcb_dataset_part(dataset, i), steps)))
            return false;
    }
    return query->matched || FAIL(query->source->label, "no row matches");
}

static bool print_indexed_rows(search *query, const tcb_index *index, tcb_key *key)
{
    tcb_matches matches;
    if (!went_well(query, tcb_index_find(index, key, query->count, &matches, &query->error)))
        return false;
    for (size_t first = 0; first < matches.count; first += BATCH_ROWS) {
        uint32_t rows[BATCH_ROWS];
        size_t count = smaller(matches.count - first, BATCH_ROWS);
        if (!went_well(query, tcb_matches_read(&matches, first, count, rows, &query->error)) ||
            !print_listed(query->printer, rows, count))
            return false;
        query->matched = true;
    }
    return true;
}

static bool print_filtered_rows(search *query, tcb_range range)
{
    query->matched = true;
    for (size_t done = 0; done < range.count; done += BATCH_ROWS) {
        uint32_t rows[BATCH_ROWS];
        size_t count = tcb_bitmap_list(query->bitmap + done / 8, range.first + done,
                                       smaller(range.count - done, BATCH_ROWS), rows);
        if (!print_listed(query->printer, rows, count))
            return false;
    }
    return true;
}

/* Narrows the last condition to the keys from the one given to `key`, so that any key which meets
 * the condition later is at least as near. */
static void narrow_to(search *query, tcb_key key)
{
    tcb_condition *range = &query->conditions[query->count - 1];
    if (query->below && range->op != TCB_BETWEEN)
        range->high = range->value;
    range->op = TCB_BETWEEN;
    *(query->below ? &range->value : &range->high) = key;
}

static bool narrow_by_index(search *query, const tcb_index *index, tcb_key *low)
{
    size_t last = query->count - 1;
    const tcb_condition *range = &query->conditions[last];
    tcb_key high[TCB_MAX_KEY_COLUMNS];
    memcpy(high, low, query->count * sizeof *high);
    if (range->op == TCB_BETWEEN)
        high[last] = range->high;
    tcb_matches matches;
    tcb_status status =
        tcb_index_range(index, low, last + (range->op != TCB_LESS_OR_EQUAL), high,
                        last + (range->op != TCB_GREATER_OR_EQUAL), &matches, &query->error);
    uint32_t row;
    tcb_key key = {.as = tcb_element_ctype(tcb_column_type(query->columns[last]).element)};
    if (status == TCB_OK)
        status = tcb_matches_read(&matches, query->below ? matches.count - 1 : 0, 1, &row,
                                  &query->error);
    if (status == TCB_OK)
        status = tcb_get(query->columns[last], key.as, row, &key.value, &query->error);
    if (status == TCB_OK)
        narrow_to(query, key);
    query->matched |= status == TCB_OK;
    return went_well(query, status);
}

static bool narrow_by_stats(search *query, tcb_range rows)
{
    const tcb_column *column = query->columns[query->count - 1];
    tcb_stats stats;
    if (!went_well(query, tcb_range_stats(column, rows.first, rows.count, query->bitmap, &stats,
                                          &query->error)))
        return false;
    tcb_ctype as = tcb_element_ctype(tcb_column_type(column).element);
    if (stats.has_bounds)
        narrow_to(query, (tcb_key){as, query->below ? stats.max : stats.min});
    query->matched |= stats.has_bounds;
    return true;
}

/* Turns the last condition into an equality with the nearest key. NaN is near to nothing. */
static bool find_nearest_key(search *query)
{
    tcb_condition *range = &query->conditions[query->count - 1];
    tcb_key given = range->value;
    query->below = range->op == TCB_LESS_OR_EQUAL;
    if (given.as == TCB_AS_F32 || given.as == TCB_AS_F64) {
        if (given.as == TCB_AS_F32 ? isnan(given.value.f32) : isnan(given.value.f64))
            usage_error("no key is nearest to NaN");
        narrow_to(query, tcb_key_real(query->below ? -INFINITY : INFINITY));
    }
    if (!search_parts(query, &(search_steps){narrow_by_index, narrow_by_stats}))
        return false;
    *range = (tcb_condition){TCB_EQUAL, .value = query->below ? range->value : range->high};
    return true;
}

static bool search_table(const table_source *source, const arguments *args)
{
    size_t count = args->operands.count - 1;
    search query = {.source = source,
                    .count = count,
                    .numbers = allocate(count, sizeof(size_t)),
                    .columns = allocate(count, sizeof(tcb_column *)),
                    .conditions = allocate(count, sizeof(tcb_condition)),
                    .texts = allocate(count, sizeof(char *)),
                    .bitmap = allocate(FILTERED_ROWS / 8, 1)};
    parse_pairs(&query, args);
    query.printer = printer_open(source, args);
    bool ok = (!option_given(args, OPTION_NEAREST) || find_nearest_key(&query)) &&
              search_parts(&query, &(search_steps){print_indexed_rows, print_filtered_rows});
    printer_close(query.printer, ok);
    for (size_t i = 0; i < count; i++)
        free(query.texts[i]);
    free((void *)query.texts);
    free((void *)query.columns);
    free(query.numbers);
    free(query.conditions);
    free(query.bitmap);
    return ok;
}

bool run_get(const arguments *args)
{
    return with_source(args, search_table);
}
