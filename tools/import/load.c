/* Turns each column's items into values of the type that was chosen, and appends them to a writer.
 */
#include <math.h>
#include <stdlib.h>
#include <tcbmap/threads.h>

#include "import/table.h"
#include "text/parse.h"
#include "text/value_text.h"

enum {
    BATCH_SIZE = 4096,
    CELLS_WORTH_THREADS = 1 << 16 /* fewer are loaded sooner than a thread starts */
};

/* Values on their way to the writer: the rows of a scalar column, or the elements of arrays. Each
 * thread has one. */
typedef struct batch {
    const staged_table *table;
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
    tcb_value last;          /* for an ITEM_REPEAT that opens the batch */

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
    out->capacity = count;
    free(out->values);
    out->values = allocate(count, sizeof(tcb_value));
    out->presence = memset(reallocate(out->presence, count / 8 + 1, 1), 0xFF, count / 8 + 1);
    out->texts_end = out->texts = reallocate(out->texts, count + 1, VALUE_TEXT_SIZE);
}

static void clear_bits(uint8_t *bitmap, size_t first, size_t count)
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

static tcb_status append_absent(batch *out, size_t rows, tcb_error *error)
{
    tcb_status status = TCB_OK;
    for (size_t count; rows && status == TCB_OK; rows -= count) {
        count = smaller(rows, BATCH_SIZE);
        clear_bits(out->type.array ? out->array_presence : out->presence, 0, count);
        memset(out->offsets, 0, sizeof out->offsets);
        *(out->type.array ? &out->array_count : &out->count) = count;
        status = flush(out, error);
    }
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

TCB_INLINE double double_of(int64_t digits, const uint8_t *extra)
{
    double magnitude = scaled_to_double((uint64_t)llabs(digits), -(int64_t)decimal_places(extra));
    return copysign(magnitude, (double)digits);
}

static tcb_value value_of_item(batch *out, item head, const uint8_t *extra)
{
    tcb_value value = {.i64 = head.number};
    if (head.kind == ITEM_TEXT)
        return value_of_text(out, (tcb_string){(const char *)extra, (size_t)head.number},
                             out->table->marks);
    if (out->ctype == TCB_AS_STRING) {
        char *start = out->texts_end;
        out->texts_end = respell(start, head, extra);
        value.string = text_between(start, out->texts_end);
    } else if (head.kind == ITEM_VALUE || head.kind == ITEM_UUID ||
               (head.kind == ITEM_TWO_DATES && out->is_month_first)) {
        memcpy(&value, extra, out->value_size);
    } else if (out->ctype == TCB_AS_BOOL) {
        value.boolean = head.number & 1;
    }
    return value;
}

/* Takes items until the batch has `end` values or the piece ends, and stops before a run of absent
 * values that would not fit. It is inlined for each C type, so that a value costs few branches. */
TCB_INLINE const uint8_t *take_values_as(batch *out, const uint8_t *at, const uint8_t *piece_end,
                                         size_t end, tcb_ctype ctype, size_t size)
{
    char *const values = out->values;
    const char *last = (const char *)&out->last;
    size_t count = out->count;
    while (count < end && at < piece_end) {
        const uint8_t *start = at;
        item head = take_item(&at);
        char *slot = values + count * size;
        if (head.kind == ITEM_INTEGER && ctype == TCB_AS_I32) {
            tcb_store_u32(slot, (uint32_t)head.number);
        } else if ((head.kind == ITEM_INTEGER || head.kind == ITEM_DATETIME) &&
                   ctype == TCB_AS_I64) {
            tcb_store_u64(slot, (uint64_t)head.number);
            at += head.kind == ITEM_DATETIME;
        } else if (head.kind == ITEM_DECIMAL && ctype == TCB_AS_F64) {
            *(double *)(void *)slot = double_of(head.number, at++);
        } else if (head.kind == ITEM_INTEGER && ctype == TCB_AS_F64) {
            *(double *)(void *)slot = (double)head.number;
        } else if (head.kind == ITEM_TEXT && ctype == TCB_AS_STRING) {
            *(tcb_string *)(void *)slot = (tcb_string){(const char *)at, (size_t)head.number};
            at += head.number;
        } else if (head.kind == ITEM_REPEAT) {
            memmove(slot, last, size);
        } else if (head.kind == ITEM_ABSENT) {
            if ((size_t)head.number > end - count) {
                at = start;
                break;
            }
            clear_bits(out->presence, count, (size_t)head.number);
            count += (size_t)head.number;
            continue;
        } else {
            tcb_value value = value_of_item(out, head, at);
            memcpy(slot, &value, size);
            at += item_extra_size(head);
        }
        last = slot;
        count++;
    }
    memmove(&out->last, last, size);
    out->count = count;
    return at;
}

static const uint8_t *take_values(batch *out, const uint8_t *at, const uint8_t *piece_end,
                                  size_t end)
{
    switch (out->ctype) {
    case TCB_AS_BOOL: return take_values_as(out, at, piece_end, end, TCB_AS_BOOL, sizeof(bool));
    case TCB_AS_I32: return take_values_as(out, at, piece_end, end, TCB_AS_I32, sizeof(int32_t));
    case TCB_AS_I64: return take_values_as(out, at, piece_end, end, TCB_AS_I64, sizeof(int64_t));
    case TCB_AS_F64: return take_values_as(out, at, piece_end, end, TCB_AS_F64, sizeof(double));
    case TCB_AS_STRING:
        return take_values_as(out, at, piece_end, end, TCB_AS_STRING, sizeof(tcb_string));
    case TCB_AS_F32:
    case TCB_AS_UUID: break;
    }
    return take_values_as(out, at, piece_end, end, out->ctype, out->value_size);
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
                            : append_absent(out, (size_t)take_item(&at).number, error);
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
            return status != TCB_OK ? status : append_absent(out, rows, error);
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
    const staged_table *table = out->table;
    const staged_column *column = table->columns[index];
    out->index = index;
    out->type = column->field.type;
    out->ctype = tcb_element_ctype(out->type.element);
    out->value_size = tcb_ctype_size(out->ctype);
    out->is_month_first = column->date_order == ORDER_MONTH_FIRST;
    reserve_values(out, BATCH_SIZE);
    memset(out->array_presence, 0xFF, sizeof out->array_presence);
    tcb_status status = store_walk(&table->store, &column->pieces,
                                   out->type.array ? load_arrays : load_scalars, out, error);
    if (status != TCB_OK || column->rows == table->rows)
        return status;
    return append_absent(out, table->rows - column->rows, error);
}

tcb_status import_write(staged_table *table, tcb_writer *writer, tcb_error *error)
{
    tcb_status status = TCB_OK;
    for (size_t i = 0; i < table->column_count && status == TCB_OK; i++)
        status = tcb_writer_add_column(writer, &table->fields[i], error);
    bool is_large = (uint64_t)table->rows * table->column_count >= CELLS_WORTH_THREADS;
    uint32_t threads = is_large ? import_thread_count(table->options, 1 << 20) : 1;
    batch *batches = allocate(threads, sizeof *batches);
    for (size_t i = 0; i < threads; i++) {
        batches[i].table = table;
        batches[i].writer = writer;
    }
    if (status == TCB_OK)
        status = tcb_parallel_for(table->column_count, 1, load_column, batches, error);
    for (size_t i = 0; i < threads; i++) {
        free_json_tree(&batches[i].array);
        free(batches[i].values);
        free(batches[i].presence);
        free(batches[i].texts);
    }
    free(batches);
    store_free(&table->store);
    return status;
}
