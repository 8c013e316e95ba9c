#include "visit.h"

enum { BATCH = 2048, LANES = 16 };

/* Each thread has its own, as an application would. */
static __thread struct {
    _Alignas(64) tcb_value values[BATCH];
    uint8_t presence[BATCH / 8];
    int32_t offsets[BATCH + 1];
    tcb_range ranges[BATCH];
} batch;

/* The fixed inner loop is one that compilers vectorise at -O2. */
static uint32_t add_words(const uint8_t *bytes, size_t count)
{
    uint32_t lanes[LANES] = {0};
    uint32_t word;
    size_t at = 0;
    for (; at + LANES <= count; at += LANES) {
#pragma GCC unroll 16
        for (size_t i = 0; i < LANES; i++) {
            memcpy(&word, bytes + (at + i) * sizeof word, sizeof word);
            lanes[i] += word;
        }
    }
    uint32_t total = 0;
    for (; at < count; at++) {
        memcpy(&word, bytes + at * sizeof word, sizeof word);
        total += word;
    }
    for (size_t i = 0; count >= LANES && i < LANES; i++)
        total += lanes[i];
    return total;
}

/* Two totals, so that the loop does not wait on one chain of additions. */
static uint32_t add_sizes(const tcb_string *strings, size_t count)
{
    size_t even = count % 2 ? strings[count - 1].size : 0;
    size_t odd = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i + 1 < count; i += 2) {
        even += strings[i].size;
        odd += strings[i + 1].size;
    }
    return (uint32_t)(even + odd);
}

uint32_t digest_values(tcb_ctype as, const void *values, size_t count)
{
    size_t total = 0;
    switch (as) {
    case TCB_AS_BOOL:
#pragma GCC unroll 8
        for (size_t i = 0; i < count; i++)
            total += ((const uint8_t *)values)[i];
        return (uint32_t)total;
    case TCB_AS_STRING: return add_sizes(values, count);
    case TCB_AS_I32:
    case TCB_AS_F32: return add_words(values, count);
    default: return add_words(values, count * (as == TCB_AS_UUID ? 4 : 2));
    }
}

static uint32_t visit_scalars(const tcb_column *column, tcb_range rows)
{
    tcb_ctype as = own_ctype(column);
    uint8_t *presence = tcb_column_type(column).nullable ? batch.presence : NULL;
    uint32_t total = 0;
    for (size_t done = 0; done < rows.count; done += BATCH) {
        size_t count = least(rows.count - done, BATCH);
        must(tcb_read(column, as, rows.first + done, count, batch.values, presence, &failure));
        total += digest_values(as, batch.values, count);
    }
    return total;
}

static uint32_t visit_array(const tcb_column *elements, tcb_range range)
{
    return (uint32_t)range.count + visit_scalars(elements, range);
}

uint32_t visit_cell(const tcb_column *column, size_t row)
{
    const tcb_column *elements = tcb_column_elements(column);
    if (elements) {
        tcb_range range;
        must(tcb_get_array(column, row, &range, &failure));
        return visit_array(elements, range);
    }
    tcb_ctype as = own_ctype(column);
    tcb_value value;
    must(tcb_get(column, as, row, &value, &failure));
    return digest_values(as, &value, 1);
}

uint32_t visit_gather(const tcb_column *column, const uint32_t *rows, size_t count)
{
    const tcb_column *elements = tcb_column_elements(column);
    tcb_ctype as = own_ctype(column);
    uint32_t total = 0;
    for (size_t done = 0; done < count; done += BATCH) {
        size_t step = least(count - done, BATCH);
        if (!elements) {
            must(tcb_gather(column, as, rows + done, step, batch.values, batch.presence, &failure));
            total += digest_values(as, batch.values, step);
            continue;
        }
        must(tcb_gather_arrays(column, rows + done, step, batch.ranges, batch.presence, &failure));
        for (size_t i = 0; i < step; i++)
            total += visit_array(elements, batch.ranges[i]);
    }
    return total;
}

uint32_t visit_batches(const tcb_column *column, tcb_range rows)
{
    const tcb_column *elements = tcb_column_elements(column);
    if (!elements)
        return visit_scalars(column, rows);
    uint32_t total = 0;
    for (size_t done = 0; done < rows.count; done += BATCH) {
        size_t count = least(rows.count - done, BATCH);
        const int32_t *offsets = batch.offsets;
        must(tcb_read_offsets(column, rows.first + done, count, batch.offsets, batch.presence,
                              &failure));
        total += visit_array(
            elements, (tcb_range){(size_t)offsets[0], (size_t)(offsets[count] - offsets[0])});
    }
    return total;
}

uint32_t visit_view(const tcb_column *column)
{
    const tcb_column *elements = tcb_column_elements(column);
    tcb_view view;
    uint32_t total = 0;
    if (elements) {
        must(tcb_column_view(column, TCB_AS_I32, &view, &failure));
        total = (uint32_t)((const int32_t *)view.values)[tcb_row_count(tcb_column_table(column))];
    }
    must(tcb_column_view(elements ? elements : column, own_ctype(column), &view, &failure));
    return total + digest_values(view.ctype, view.bytes, view.count);
}

uint32_t visit_table(const tcb_table *table)
{
    uint32_t total = 0;
    for (size_t i = 0; i < tcb_column_count(table); i++)
        total += visit_batches(tcb_column_at(table, i), (tcb_range){0, tcb_row_count(table)});
    return total;
}

uint32_t visit_middle_row(const tcb_table *table)
{
    size_t rows = tcb_row_count(table);
    uint32_t total = 0;
    for (size_t i = 0, count = rows ? tcb_column_count(table) : 0; i < count; i++)
        total += visit_cell(tcb_column_at(table, i), rows / 2);
    return total;
}

uint32_t parsed_cell(const parsed_column *column, size_t row)
{
    tcb_ctype as = tcb_element_ctype(column->type.element);
    if (!column->type.array)
        return digest_values(as, parsed_value(&column->rows, row), 1);
    const tcb_range *range = parsed_value(&column->rows, row);
    return (uint32_t)range->count +
           digest_values(as, parsed_value(&column->elements, range->first), range->count);
}

uint32_t parsed_all(const parsed_table *table, const void *unused)
{
    (void)unused;
    uint32_t total = 0;
    for (size_t row = 0; row < table->row_count; row++)
        for (size_t i = 0; i < table->column_count; i++)
            total += parsed_cell(&table->columns[i], row);
    return total;
}

static parsed_table parse(const char *path)
{
    parsed_table table;
    bool valid = full_parse_file(path, SIZE_MAX, &table) == PARSE_OK;
    for (size_t i = 0; i < table.column_count; i++)
        valid = valid && table.columns[i].valid;
    if (!valid)
        die("%s: the full parse cannot read every column", path);
    return table;
}

uint64_t time_full_parse(const char *path, double *seconds,
                         uint32_t (*answer)(const parsed_table *, const void *context),
                         const void *context)
{
    double start = now();
    parsed_table table = parse(path);
    double parsed = now();
    uint32_t digest = answer(&table, context);
    double answered = now();
    parsed_table_free(&table);
    *seconds += parsed - start + now() - answered;
    return digest;
}

bool same_value(tcb_ctype as, const void *ours, const void *theirs)
{
    if (as != TCB_AS_STRING)
        return memcmp(ours, theirs, tcb_ctype_size(as)) == 0;
    const tcb_string *a = ours;
    const tcb_string *b = theirs;
    return a->size == b->size && memcmp(a->data, b->data, a->size) == 0;
}

static void check_items(const tcb_column *column, const parsed_items *items)
{
    tcb_ctype as = own_ctype(column);
    size_t width = tcb_ctype_size(as);
    for (size_t item = 0; item < items->count; item++) {
        size_t at = item % BATCH;
        if (at == 0)
            must(tcb_read(column, as, item, least(items->count - item, BATCH), batch.values,
                          batch.presence, &failure));
        if (tcb_bit(batch.presence, at) != parsed_present(items, item) ||
            !same_value(as, (uint8_t *)batch.values + at * width, parsed_value(items, item)))
            die("%s differs from the full parse at item %zu", tcb_column_name(column), item);
    }
}

void check_against_full_parse(const char *path)
{
    parsed_table theirs = parse(path);
    tcb_table *ours = open_table(path);
    for (size_t i = 0; i < theirs.column_count; i++) {
        const tcb_column *column = tcb_column_at(ours, i);
        if (theirs.columns[i].type.array)
            check_items(tcb_column_elements(column), &theirs.columns[i].elements);
        else
            check_items(column, &theirs.columns[i].rows);
    }
    tcb_close(ours);
    parsed_table_free(&theirs);
}
