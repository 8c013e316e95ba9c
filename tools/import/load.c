/* Turns each column's items into values of the type that was chosen, and appends them to a writer.
 */
#include <math.h>
#include <stdlib.h>
#include <tcbmap/threads.h>

#include "import/memory.h"
#include "import/table.h"
#include "text/parse.h"
#include "text/value_text.h"

enum {
    BATCH_SIZE = 4096,
    CELLS_WORTH_THREADS = 1 << 14 /* fewer are loaded sooner than a thread starts */
};

/* Values on their way to the writer: the rows of a scalar column, or the elements of arrays. Each
 * thread has one. */
typedef struct batch {
    staged_table *table;
    staged_column *const *order; /* the largest first, so that the threads end together */
    tcb_writer *writer;
    size_t index; /* of the column */
    tcb_type type;
    tcb_ctype ctype;
    size_t value_size;
    bool is_month_first;

    size_t count, capacity;
    char *values;
    uint8_t *presence;
    char *texts, *texts_end; /* respelt strings; the others point into the items */
    const char *pool;        /* the texts of the next vector */

    json_tree array; /* the last one that was written as text */
    size_t array_count;
    int32_t offsets[BATCH_SIZE + 1];
    uint8_t array_presence[BATCH_SIZE / 8];
} batch;

/* Makes room for `count` values in a batch that has none. */
static void reserve_values(batch *out, size_t count)
{
    if (count <= out->capacity)
        return;
    const tcb_allocator *allocator = out->table->options->allocator;
    release_buffer(allocator, out->values, out->capacity * sizeof(tcb_value));
    out->capacity = count;
    out->values = allocate_buffer(allocator, count * sizeof(tcb_value));
    out->presence = memset(reallocate(out->presence, count / 8 + 1, 1), 0xFF, count / 8 + 1);
    out->texts_end = out->texts = reallocate(out->texts, count + 1, VALUE_TEXT_SIZE);
}

static inline void clear_bits(uint8_t *bitmap, size_t first, size_t count)
{
    size_t end = first + count, last = (end - 1) / 8;
    uint8_t below = (uint8_t)((1U << first % 8) - 1), above = (uint8_t)(0xFEU << (end - 1) % 8);
    if (first / 8 == last) {
        bitmap[last] &= below | above;
        return;
    }
    bitmap[first / 8] &= below;
    memset(bitmap + first / 8 + 1, 0, last - first / 8 - 1);
    bitmap[last] &= above;
}

static tcb_status flush(batch *out, tcb_error *error)
{
    const tcb_type type = out->type;
    tcb_status status = TCB_OK;
    if (out->array_count)
        status =
            tcb_append_arrays(out->writer, out->index, out->ctype, out->offsets, out->array_count,
                              type.nullable ? out->array_presence : NULL, out->values,
                              type.element_nullable ? out->presence : NULL, error);
    else if (out->count)
        status = tcb_append(out->writer, out->index, out->ctype, out->values, out->count,
                            type.nullable ? out->presence : NULL, error);
    memset(out->presence, 0xFF, out->count / 8 + 1);
    memset(out->array_presence, 0xFF, tcb_bitmap_size(out->array_count));
    out->count = out->array_count = 0;
    out->texts_end = out->texts;
    return status;
}

/* The text was classified as this type, so it parses. */
static tcb_value value_of_text(const batch *out, tcb_string text, decimal_marks marks)
{
    tcb_value value = {.string = text};
    char ungrouped[UNGROUPED_SIZE];
    scanned_number number;
    if (is_number_type(out->type) && scan_number_with(text, marks, ungrouped, &number))
        convert_number(&number, out->type, &value);
    else if (out->ctype != TCB_AS_STRING)
        parse_value(text, out->type, &value, NULL);
    return value;
}

TCB_INLINE double double_of(item head)
{
    if (head.style == 0)
        return (double)head.number;
    double magnitude = scaled_to_double((uint64_t)llabs(head.number), exponent_in(head.style));
    return copysign(magnitude, (double)head.number);
}

/* Stores the value of an item that is not absent. Callers give a constant `ctype` where they can.
 */
TCB_INLINE void put_value(batch *out, tcb_ctype ctype, void *slot, item head, const uint8_t *extra)
{
    if (head.kind == ITEM_TEXT && ctype == TCB_AS_STRING) {
        *(tcb_string *)slot = (tcb_string){(const char *)extra, (size_t)head.number};
    } else if (head.kind == ITEM_TEXT) {
        tcb_string text = {(const char *)extra, (size_t)head.number};
        tcb_value value = value_of_text(out, text, out->table->marks);
        memcpy(slot, &value, out->value_size);
    } else if (ctype == TCB_AS_STRING) {
        char *start = out->texts_end;
        out->texts_end = respell(start, head, extra);
        *(tcb_string *)slot = text_between(start, out->texts_end);
    } else if (head.kind == ITEM_VALUE || head.kind == ITEM_UUID ||
               (head.kind == ITEM_TWO_DATES && out->is_month_first)) {
        memcpy(slot, extra, out->value_size);
    } else if (ctype == TCB_AS_F64) {
        *(double *)slot = double_of(head);
    } else if (ctype == TCB_AS_BOOL) {
        *(bool *)slot = head.number;
    } else if (ctype == TCB_AS_I32) {
        *(int32_t *)slot = (int32_t)head.number;
    } else {
        *(int64_t *)slot = head.number;
    }
}

TCB_INLINE void take_vector_as(batch *out, item_vector vector, item_kind kind, tcb_ctype ctype,
                               size_t size)
{
    char *slot = out->values + out->count * size;
    vector.kind = kind;
    for (size_t i = 0; i < vector.count; i++, slot += size) {
        item head = vector_item(&vector, i);
        if (head.style == STYLE_ABSENT)
            clear_bits(out->presence, out->count + i, 1);
        else
            put_value(out, ctype, slot, head, vector.styles);
    }
}

/* A repeated text keeps its address, by which the writer knows it. */
static void take_text_vector(batch *out, item_vector vector)
{
    tcb_string *slots = (tcb_string *)(void *)out->values + out->count, last = {out->pool, 0};
    for (size_t i = 0; i < vector.count; i++) {
        item head = vector_item(&vector, i);
        if (head.style == STYLE_ABSENT)
            clear_bits(out->presence, out->count + i, 1);
        last.data += head.style ? 0 : last.size;
        last.size = head.style ? last.size : (size_t)head.number;
        slots[i] = last;
    }
}

static void take_vector(batch *out, item_vector vector)
{
    if (vector.kind == ITEM_TEXT)
        take_text_vector(out, vector);
    else if (out->ctype == TCB_AS_I32)
        take_vector_as(out, vector, ITEM_NUMBER, TCB_AS_I32, sizeof(int32_t));
    else if (out->ctype == TCB_AS_I64)
        take_vector_as(out, vector, ITEM_NUMBER, TCB_AS_I64, sizeof(int64_t));
    else if (out->ctype == TCB_AS_F64)
        take_vector_as(out, vector, ITEM_NUMBER, TCB_AS_F64, sizeof(double));
    else
        take_vector_as(out, vector, vector.kind, out->ctype, out->value_size);
}

/* Takes items until the piece ends, or the next would give the batch more than `most` values. */
static const uint8_t *take_values(batch *out, const uint8_t *at, const uint8_t *end, size_t most)
{
    while (out->count < most && at < end) {
        const uint8_t *extra = at;
        item head = take_item(&extra);
        size_t count = head.kind == ITEM_ABSENT || head.kind == ITEM_VECTOR
                           ? (size_t)head.number
                           : head.kind != ITEM_TEXT_POOL;
        if (count > most - out->count)
            break;
        if (head.kind == ITEM_ABSENT)
            clear_bits(out->presence, out->count, count);
        else if (head.kind == ITEM_VECTOR)
            take_vector(out, open_vector(head, extra));
        else if (head.kind == ITEM_TEXT_POOL)
            out->pool = (const char *)extra;
        else
            put_value(out, out->ctype, out->values + out->count * out->value_size, head, extra);
        out->count += count;
        at = extra + item_extra_size(head);
    }
    return at;
}

static tcb_status load_scalars(void *context, const uint8_t *at, const uint8_t *end,
                               tcb_error *error)
{
    batch *out = context;
    tcb_status status = TCB_OK;
    while (at < end && status == TCB_OK) {
        at = take_values(out, at, end, BATCH_SIZE);
        /* Only a run of absent rows that is longer than a batch leaves one empty. */
        status = out->count ? flush(out, error)
                            : tcb_append_absent(out->writer, out->index,
                                                (size_t)take_item(&at).number, error);
    }
    return status;
}

/* The text was profiled as an array, so it parses, and its elements hold no others. */
static void take_array_text(batch *out)
{
    const json_node *array = out->array.nodes;
    for (const json_node *node = array + 1; node < node_after(array); node++, out->count++) {
        if (node->kind == NODE_NULL) {
            clear_bits(out->presence, out->count, 1);
        } else {
            tcb_value value = value_of_text(out, node->text, MARKS_POINT_ASSUMED);
            memcpy(out->values + out->count * out->value_size, &value, out->value_size);
        }
    }
}

static tcb_status load_array(batch *out, const uint8_t **at, const uint8_t *end, tcb_error *error)
{
    item head = take_item(at);
    size_t length = (size_t)head.number;
    bool is_absent = head.kind == ITEM_ABSENT;
    if (head.kind == ITEM_TEXT) {
        parse_json_array(&out->array, (tcb_string){(const char *)*at, length});
        *at += length;
        length = out->array.nodes->length;
    }
    size_t rows = is_absent ? length : 1, elements = is_absent ? 0 : length;
    if (out->array_count + rows > BATCH_SIZE || out->count + elements > out->capacity) {
        tcb_status status = flush(out, error);
        if (status != TCB_OK || rows > BATCH_SIZE)
            return status != TCB_OK ? status
                                    : tcb_append_absent(out->writer, out->index, rows, error);
        reserve_values(out, elements);
    }
    if (is_absent)
        clear_bits(out->array_presence, out->array_count, rows);
    else if (head.kind == ITEM_TEXT)
        take_array_text(out);
    else
        *at = take_values(out, *at, end, out->count + elements);
    while (rows--)
        out->offsets[++out->array_count] = (int32_t)out->count;
    /* Strings that had escapes are in the tree, which the next array overwrites. */
    bool is_fleeting = head.kind == ITEM_TEXT && out->array.decoded_end != out->array.decoded;
    return is_fleeting ? flush(out, error) : TCB_OK;
}

static tcb_status load_arrays(void *context, const uint8_t *at, const uint8_t *end,
                              tcb_error *error)
{
    tcb_status status = TCB_OK;
    while (at < end && status == TCB_OK)
        status = load_array(context, &at, end, error);
    return status == TCB_OK ? flush(context, error) : status;
}

static tcb_status load_column(void *context, size_t index, uint32_t thread, tcb_error *error)
{
    batch *out = (batch *)context + thread;
    staged_table *table = out->table;
    staged_column *column = out->order[index];
    out->index = column->position;
    out->type = column->field.type;
    out->ctype = tcb_element_ctype(out->type.element);
    out->value_size = tcb_ctype_size(out->ctype);
    out->is_month_first = column->date_order == ORDER_MONTH_FIRST;
    reserve_values(out, BATCH_SIZE);
    memset(out->array_presence, 0xFF, sizeof out->array_presence);
    tcb_status status = store_drain(&table->store, &column->pieces,
                                    out->type.array ? load_arrays : load_scalars, out, error);
    if (status != TCB_OK || column->rows == table->rows)
        return status;
    return tcb_append_absent(out->writer, out->index, table->rows - column->rows, error);
}

static int compare_sizes(const void *a, const void *b)
{
    const staged_column *first = *(staged_column *const *)a, *second = *(staged_column *const *)b;
    return (first->pieces.size < second->pieces.size) - (first->pieces.size > second->pieces.size);
}

tcb_status import_write(staged_table *table, tcb_writer *writer, tcb_error *error)
{
    tcb_status status = TCB_OK;
    for (size_t i = 0; i < table->column_count && status == TCB_OK; i++)
        status = tcb_writer_add_column(writer, &table->fields[i], error);
    bool is_large = (uint64_t)table->rows * table->column_count >= CELLS_WORTH_THREADS;
    uint32_t threads = is_large ? import_thread_count(table->options, 1 << 20) : 1;
    staged_column **order = allocate(table->column_count, sizeof(staged_column *));
    for (size_t i = 0; i < table->column_count; i++)
        order[i] = table->columns[i];
    qsort((void *)order, table->column_count, sizeof(staged_column *), compare_sizes);
    batch *batches = allocate(threads, sizeof *batches);
    for (size_t i = 0; i < threads; i++) {
        batches[i].table = table;
        batches[i].order = order;
        batches[i].writer = writer;
    }
    if (status == TCB_OK)
        status = tcb_parallel_for(table->column_count, threads, load_column, batches, error);
    for (size_t i = 0; i < threads; i++) {
        free_json_tree(&batches[i].array);
        release_buffer(table->options->allocator, batches[i].values,
                       batches[i].capacity * sizeof(tcb_value));
        free(batches[i].presence);
        free(batches[i].texts);
    }
    free(batches);
    free((void *)order);
    tcb_spill_file_close(&table->store.file);
    return status;
}
