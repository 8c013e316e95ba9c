/* An Arrow consumer that shares no code with the exporter. */
#include "arrow/fixture.h"

typedef struct field {
    const struct ArrowSchema *schema;
    const struct ArrowArray *array;
} field;

static bool has_format(field from, const char *format)
{
    return strcmp(from.schema->format, format) == 0;
}

static field child_of(field parent, size_t index)
{
    return (field){parent.schema->children[index], parent.array->children[index]};
}

static void require_well_formed(field from)
{
    const struct ArrowArray *array = from.array;
    require(array->release && from.schema->release && array->offset == 0);
    require(array->n_children == from.schema->n_children);
    require(!array->dictionary == !from.schema->dictionary);
    int64_t nulls = 0;
    for (size_t i = 0; i < (size_t)array->length; i++)
        nulls += !tcb_bit(array->buffers[0], i);
    require(nulls == array->null_count);
    require(!nulls || from.schema->flags & ARROW_FLAG_NULLABLE);
    for (int64_t i = 1; i < array->n_buffers; i++)
        require(array->buffers[i]);
    if (has_format(from, "u") || has_format(from, "+l"))
        require(*(const int32_t *)array->buffers[1] == 0);
}

static tcb_string string_at(field from, size_t index)
{
    const int32_t *words = from.array->buffers[1];
    if (from.array->dictionary) {
        require(words[index] >= 0 && words[index] < from.array->dictionary->length);
        index = (size_t)words[index];
        from = (field){from.schema->dictionary, from.array->dictionary};
        words = from.array->buffers[1];
    }
    if (has_format(from, "u"))
        return (tcb_string){(const char *)from.array->buffers[2] + words[index],
                            (size_t)(words[index + 1] - words[index])};
    require(has_format(from, "vu"));
    const int32_t *view = words + 4 * index;
    tcb_string string = {(const char *)&view[1], (size_t)view[0]};
    for (size_t i = string.size; i < 12; i++)
        require(string.data[i] == 0);
    if (string.size <= 12)
        return string;
    const int64_t *sizes = from.array->buffers[from.array->n_buffers - 1];
    require(view[2] < from.array->n_buffers - 3 && view[3] + view[0] <= sizes[view[2]]);
    string.data = (const char *)from.array->buffers[2 + view[2]] + view[3];
    require(memcmp(string.data, &view[1], 4) == 0);
    return string;
}

static void require_same_scalar(field from, size_t index, const tcb_column *column, size_t row)
{
    require(index < (size_t)from.array->length);
    tcb_ctype as = tcb_element_ctype(tcb_column_type(column).element);
    tcb_value value;
    tcb_status status = tcb_get(column, as, row, &value, &test_error);
    require(status == (tcb_bit(from.array->buffers[0], index) ? TCB_OK : TCB_ABSENT));
    if (status == TCB_ABSENT)
        return;
    const uint8_t *values = from.array->buffers[1];
    if (as == TCB_AS_STRING) {
        tcb_string string = string_at(from, index);
        require(string.size == value.string.size);
        require(memcmp(string.data, value.string.data, string.size) == 0);
    } else if (as == TCB_AS_BOOL) {
        require(tcb_bit(values, index) == value.boolean);
    } else {
        if (as == TCB_AS_UUID)
            value.uuid = tcb_uuid_swap(value.uuid);
        if (from.schema->format[0] == 't')
            value.i64 = (value.i64 - (has_format(from, "tDu") ? 0 : TCB_UNIX_EPOCH_TICKS)) / 10;
        size_t size = tcb_ctype_size(as);
        require((uintptr_t)values % size == 0);
        require(memcmp(values + index * size, &value, size) == 0);
    }
}

static void require_same_list(field from, size_t index, const tcb_column *column, size_t row)
{
    tcb_range elements;
    tcb_status status = tcb_get_array(column, row, &elements, &test_error);
    require(status == (tcb_bit(from.array->buffers[0], index) ? TCB_OK : TCB_ABSENT));
    size_t length = tcb_column_type(column).fixed_length;
    size_t first = index * length;
    if (length) {
        require((size_t)from.array->children[0]->length == length * (size_t)from.array->length);
    } else {
        const int32_t *offsets = from.array->buffers[1];
        first = (size_t)offsets[index];
        require((size_t)offsets[index + 1] == first + elements.count);
    }
    for (size_t i = 0; i < elements.count; i++)
        require_same_scalar(child_of(from, 0), first + i, tcb_column_elements(column),
                            elements.first + i);
}

static void require_same_column(field from, const tcb_column *column,
                                const tcb_arrow_options *options, size_t done)
{
    bool is_list = tcb_column_type(column).array;
    require(strcmp(from.schema->name, tcb_column_name(column)) == 0);
    require_well_formed(from);
    if (is_list)
        require_well_formed(child_of(from, 0));
    for (size_t i = 0; i < (size_t)from.array->length; i++) {
        size_t row = options->row_list ? options->row_list[done + i]
                                       : (options->rows ? options->rows->first : 0) + done + i;
        if (row == TCB_NO_ROW32)
            require(!tcb_bit(from.array->buffers[0], i));
        else
            (is_list ? require_same_list : require_same_scalar)(from, i, column, row);
    }
}

size_t require_stream_equals(struct ArrowArrayStream *stream, const tcb_table *table,
                             const tcb_arrow_options *options)
{
    size_t columns = options->columns ? options->column_count : tcb_column_count(table);
    struct ArrowSchema schema;
    require(stream->get_schema(stream, &schema) == 0 && (size_t)schema.n_children == columns);
    size_t done = 0;
    size_t batches = 0;
    for (struct ArrowArray batch;; batches++) {
        if (stream->get_next(stream, &batch) != 0)
            ck_abort_msg("%s", stream->get_last_error(stream));
        if (!batch.release)
            break;
        field root = {&schema, &batch};
        require_well_formed(root);
        require(!options->batch_rows || (size_t)batch.length <= options->batch_rows);
        for (size_t i = 0; i < columns; i++) {
            require(batch.children[i]->length == batch.length);
            require_same_column(child_of(root, i),
                                options->columns ? options->columns[i] : tcb_column_at(table, i),
                                options, done);
        }
        done += (size_t)batch.length;
        batch.release(&batch);
        require(!batch.release);
    }
    size_t in_range = options->rows ? options->rows->count : tcb_row_count(table);
    require(done == (options->row_list ? options->row_list_count : in_range));
    stream->release(stream);
    schema.release(&schema);
    return batches;
}
