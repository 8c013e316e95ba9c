/* Plays each column's tape into a writer, as values of the type that was settled on. */
#include <math.h>
#include <stdlib.h>

#include "import/infer.h"
#include "text/parse.h"
#include "text/value_text.h"

enum { BATCH_SIZE = 4096 };

/* Values on their way to the writer: the rows of a scalar column, or the elements of arrays. */
typedef struct batch {
    draft_column *column;
    tcb_ctype ctype;
    size_t value_size;

    size_t count, capacity;
    char *values;
    uint8_t *presence;
    char *texts, *texts_end; /* respelt strings; the others point into the tape */

    json_tree array; /* the last one that was written as text */
    size_t array_count;
    int32_t offsets[BATCH_SIZE + 1];
    uint8_t array_presence[BATCH_SIZE / 8];
} batch;

/* Empties the batch, and makes room for `count` values. */
static void start_batch(batch *out, size_t count)
{
    if (count > out->capacity) {
        out->capacity = count;
        out->values = reallocate(out->values, count, sizeof(tcb_value));
        out->presence = reallocate(out->presence, count / 8 + 1, 1);
        out->texts = reallocate(out->texts, count, VALUE_TEXT_SIZE);
    }
    memset(out->presence, 0xFF, count / 8 + 1);
    memset(out->array_presence, 0xFF, sizeof out->array_presence);
    out->count = out->array_count = 0;
    out->texts_end = out->texts;
}

static void clear_bit(uint8_t *bitmap, size_t index)
{
    bitmap[index / 8] &= (uint8_t) ~(1U << index % 8);
}

static void put_absent(batch *out, size_t index)
{
    void *slot = out->values + index * out->value_size;
    clear_bit(out->presence, index);
    if (out->ctype == TCB_AS_STRING)
        *(tcb_string *)slot = (tcb_string){"", 0};
    else
        memset(slot, 0, out->value_size);
}

/* The text was classified as this type, so it parses. */
static void put_text(const batch *out, void *slot, tcb_string text)
{
    tcb_type type = out->column->field.type;
    tcb_value value = {0};
    scanned_number number;
    if (type.element == TCB_DOUBLE && scan_number(text, &number))
        value.f64 = number_to_double(&number);
    else
        parse_value(text, type, &value, NULL);
    memcpy(slot, &value, out->value_size);
}

static double double_of(item head, const uint8_t *extra)
{
    if (head.kind == ITEM_INTEGER)
        return (double)head.number;
    double magnitude =
        scaled_to_double((uint64_t)llabs(head.number), -(int64_t)(extra[0] & (DECIMAL_COMMA - 1)));
    return copysign(magnitude, (double)head.number);
}

static void put_item(batch *out, void *slot, item head, const uint8_t *extra)
{
    if (head.kind == ITEM_TEXT) {
        put_text(out, slot, (tcb_string){(const char *)extra, (size_t)head.number});
    } else if (out->ctype == TCB_AS_STRING) {
        char *start = out->texts_end;
        out->texts_end = respell(start, head, extra);
        *(tcb_string *)slot = text_between(start, out->texts_end);
    } else if (head.kind == ITEM_VALUE || head.kind == ITEM_UUID ||
               (head.kind == ITEM_TWO_DATES && out->column->date_order == ORDER_MONTH_FIRST)) {
        memcpy(slot, extra, out->value_size);
    } else if (out->ctype == TCB_AS_F64) {
        *(double *)slot = double_of(head, extra);
    } else if (out->ctype == TCB_AS_BOOL) {
        *(bool *)slot = head.number & 1;
    } else {
        *(int64_t *)slot = head.number;
    }
}

/* Returns the index after the part of the absent run that lies before `end`. */
static size_t put_absent_run(batch *out, size_t index, size_t end)
{
    for (; out->column->absent_left && index < end; out->column->absent_left--)
        put_absent(out, index++);
    return index;
}

static void take_values(batch *out, size_t count)
{
    draft_column *column = out->column;
    const tcb_ctype ctype = out->ctype;
    void *values = out->values;
    tape_reader reader = column->reader;
    size_t end = out->count + count;
    for (size_t i = put_absent_run(out, out->count, end); i < end;) {
        item head = tape_take(&column->values, &reader);
        if (head.kind == ITEM_INTEGER && ctype == TCB_AS_I32) {
            ((int32_t *)values)[i++] = (int32_t)head.number;
        } else if (head.kind == ITEM_TEXT && ctype == TCB_AS_STRING) {
            size_t size = (size_t)head.number;
            ((tcb_string *)values)[i++] = (tcb_string){tape_take_extra(&reader, size), size};
        } else if (head.kind == ITEM_DECIMAL && ctype == TCB_AS_F64) {
            ((double *)values)[i++] = double_of(head, tape_take_extra(&reader, 1));
        } else if (head.kind == ITEM_ABSENT) {
            column->absent_left = (size_t)head.number;
            i = put_absent_run(out, i, end);
        } else {
            put_item(out, out->values + i++ * out->value_size, head,
                     tape_take_extra(&reader, item_extra_size(head)));
        }
    }
    column->reader = reader;
    out->count = end;
}

static tcb_status write_scalars(batch *out, size_t rows, tcb_writer *writer, size_t index,
                                tcb_error *error)
{
    draft_column *column = out->column;
    tcb_status status = TCB_OK;
    for (; rows && status == TCB_OK; rows -= out->count) {
        start_batch(out, BATCH_SIZE);
        take_values(out, rows < BATCH_SIZE ? rows : BATCH_SIZE);
        status = tcb_append(writer, index, out->ctype, out->values, out->count,
                            column->field.type.nullable ? out->presence : NULL, error);
        tape_free_before(&column->values, &column->reader);
    }
    return status;
}

static tcb_status flush_arrays(batch *out, tcb_writer *writer, size_t index, tcb_error *error)
{
    draft_column *column = out->column;
    tcb_type type = column->field.type;
    tcb_status status = tcb_append_arrays(writer, index, out->ctype, out->offsets, out->array_count,
                                          type.nullable ? out->array_presence : NULL, out->values,
                                          type.element_nullable ? out->presence : NULL, error);
    tape_free_before(&column->values, &column->reader);
    start_batch(out, BATCH_SIZE);
    return status;
}

/* The text was surveyed as an array, so it parses. Its strings die with the tree, so each array of
 * them goes to the writer alone. */
static tcb_status write_array_text(batch *out, tcb_string text, tcb_writer *writer, size_t index,
                                   tcb_error *error)
{
    parse_json_array(&out->array, text);
    const json_node *array = out->array.nodes;
    start_batch(out, array->length);
    for (const json_node *node = array + 1; node < node_after(array); node++, out->count++) {
        if (node->kind == NODE_NULL)
            put_absent(out, out->count);
        else
            put_text(out, out->values + out->count * out->value_size, node->text);
    }
    out->offsets[++out->array_count] = (int32_t)out->count;
    return flush_arrays(out, writer, index, error);
}

static tcb_status write_array(batch *out, tcb_writer *writer, size_t index, tcb_error *error)
{
    draft_column *column = out->column;
    item head = {ITEM_ABSENT, (int64_t)column->absent_left};
    if (head.number == 0)
        head = tape_take(&column->values, &column->reader);
    size_t count = (size_t)head.number;
    if (out->array_count == BATCH_SIZE || head.kind == ITEM_TEXT ||
        (head.kind == ITEM_ARRAY && out->count + count > BATCH_SIZE)) {
        tcb_status status = flush_arrays(out, writer, index, error);
        if (status != TCB_OK)
            return status;
    }
    if (head.kind == ITEM_TEXT)
        return write_array_text(out, (tcb_string){tape_take_extra(&column->reader, count), count},
                                writer, index, error);
    if (head.kind == ITEM_ABSENT) {
        column->absent_left = count - 1;
        clear_bit(out->array_presence, out->array_count);
    } else {
        if (count > BATCH_SIZE)
            start_batch(out, count);
        take_values(out, count);
    }
    out->offsets[++out->array_count] = (int32_t)out->count;
    return TCB_OK;
}

static tcb_status write_arrays(batch *out, size_t rows, tcb_writer *writer, size_t index,
                               tcb_error *error)
{
    tcb_status status = TCB_OK;
    start_batch(out, BATCH_SIZE);
    for (size_t i = 0; i < rows && status == TCB_OK; i++)
        status = write_array(out, writer, index, error);
    return status == TCB_OK ? flush_arrays(out, writer, index, error) : status;
}

tcb_status import_write(draft *table, size_t rows, tcb_writer *writer, tcb_error *error)
{
    batch *out = allocate(1, sizeof *out);
    tcb_status status = TCB_OK;
    for (size_t i = 0; i < table->column_count && status == TCB_OK; i++) {
        draft_column *column = out->column = table->columns[i];
        out->ctype = tcb_element_ctype(column->field.type.element);
        out->value_size = tcb_ctype_size(out->ctype);
        status = tcb_writer_add_column(writer, &column->field, error);
        if (status == TCB_OK)
            status = column->field.type.array ? write_arrays(out, rows, writer, i, error)
                                              : write_scalars(out, rows, writer, i, error);
        column->rows -= rows;
        if (column->rows == 0) {
            tape_free(&column->values);
            column->reader = (tape_reader){0};
        }
    }
    free_json_tree(&out->array);
    free(out->values);
    free(out->presence);
    free(out->texts);
    free(out);
    return status;
}
