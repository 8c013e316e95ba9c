/* Sort keys: bytes that compare as a row's key does. No key is a prefix of another, so what follows
 * one does not change their order. */
#include "writer/row_buffer.h"
#include "writer/sort.h"

/* After an index's key: its row, big-endian, then unless it is numeric its ordinal and hash. */
static size_t trailer_size(const tcb_key_type *type)
{
    return (tcb_key_is_numeric(type) ? 1 : 3) * sizeof(uint64_t);
}

tcb_key_type tcb_key_type_of(const tcb_rowset *rows, const tcb_key_columns *key)
{
    tcb_key_type type = {0};
    for (size_t i = 0; i < key->count; i++) {
        const tcb_field *field = &rows->columns[key->columns[i]].field;
        tcb_key_type_add(&type, field->tag, field->type);
    }
    return type;
}

typedef struct sort_key_maker {
    tcb_key_type type;
    bool for_index;
    tcb_rows_reader readers[TCB_MAX_KEY_COLUMNS];
    tcb_row_buffer buffers[TCB_MAX_KEY_COLUMNS];
    tcb_buffer bytes; /* of the keys of one step */
} sort_key_maker;

static uint8_t *put_big_endian(uint8_t *out, uint64_t word)
{
    tcb_store_u64(out, tcb_reverse_bytes(word));
    return out + sizeof word;
}

/* A NUL becomes 00 FF, so that the terminator 00 00 sorts below any continuation. */
static uint8_t *put_escaped_string(uint8_t *out, tcb_string string)
{
    for (size_t i = 0; i < string.size; i++) {
        *out++ = (uint8_t)string.data[i];
        if (!string.data[i])
            *out++ = UINT8_MAX;
    }
    *out++ = 0;
    *out++ = 0;
    return out;
}

static tcb_status add_key_part(sort_key_maker *maker, size_t part, const void *value,
                               tcb_error *error)
{
    const tcb_key_part_type *type = &maker->type.parts[part];
    bool is_string = value && type->ctype == TCB_AS_STRING;
    uint64_t text = is_string ? ((const tcb_string *)value)->size : 0;
    TCB_TRY(tcb_buffer_reserve(&maker->bytes, 2 * text + 1 + sizeof(tcb_uuid), error));
    uint8_t *out = maker->bytes.data + maker->bytes.size;
    if (!maker->for_index && maker->buffers[part].type.nullable)
        *out++ = !value;
    if (is_string)
        out = put_escaped_string(out, *(const tcb_string *)value);
    else if (value && type->ctype == TCB_AS_UUID)
        out = (uint8_t *)memcpy(out, tcb_uuid_swap(*(const tcb_uuid *)value).bytes,
                                sizeof(tcb_uuid)) +
              sizeof(tcb_uuid);
    else if (value)
        out = put_big_endian(out, tcb_key_part_ordinal(type, value));
    maker->bytes.size = (size_t)(out - maker->bytes.data);
    return TCB_OK;
}

/* TCB_ABSENT for a row that an index leaves out. */
static tcb_status add_sort_key(sort_key_maker *maker, size_t index, uint64_t row, tcb_error *error)
{
    const tcb_key_type *type = &maker->type;
    const void *values[TCB_MAX_KEY_COLUMNS] = {NULL};
    for (size_t part = 0; part < type->count; part++) {
        values[part] = tcb_row_buffer_value(&maker->buffers[part], index);
        if (!values[part] && maker->for_index)
            return TCB_ABSENT;
    }
    for (size_t part = 0; part < type->count; part++)
        TCB_TRY(add_key_part(maker, part, values[part], error));
    if (!maker->for_index)
        return TCB_OK;
    uint64_t trailer[3] = {tcb_reverse_bytes(row)};
    for (size_t part = 0; !tcb_key_is_numeric(type) && part < type->count; part++) {
        if (!part)
            trailer[1] = tcb_key_part_ordinal(type->parts, values[0]);
        trailer[2] = tcb_key_part_hash(&type->parts[part], values[part], trailer[2]);
    }
    return tcb_buffer_append(&maker->bytes, trailer, trailer_size(type), error);
}

static tcb_status add_sort_keys(sort_key_maker *maker, uint64_t first, size_t count,
                                tcb_column_rows *out, tcb_error *error)
{
    for (size_t part = 0; part < maker->type.count; part++) {
        tcb_row_buffer_clear(&maker->buffers[part]);
        TCB_TRY(tcb_row_buffer_load(&maker->buffers[part], &maker->readers[part], count, error));
    }
    tcb_string keys[TCB_FRAME_VALUES];
    size_t made = 0;
    maker->bytes.size = 0;
    for (size_t i = 0; i < count; i++) {
        size_t start = maker->bytes.size;
        tcb_status status = add_sort_key(maker, i, first + i, error);
        TCB_TRY(status);
        if (status == TCB_OK)
            keys[made++].size = maker->bytes.size - start;
    }
    const char *next = (const char *)maker->bytes.data;
    for (size_t i = 0; i < made; next += keys[i++].size)
        keys[i].data = next;
    out->count += made;
    return tcb_list_append(&out->values, keys, NULL, 0, made, error);
}

tcb_status tcb_make_sort_keys(const tcb_rowset *rows, const tcb_key_columns *key, bool for_index,
                              tcb_column_rows *out, tcb_error *error)
{
    tcb_spill *spill = out->values.frames.spill;
    sort_key_maker maker = {tcb_key_type_of(rows, key), for_index, .bytes.heap = &spill->scratch};
    uint64_t row_size = 0;
    for (size_t part = 0; part < key->count; part++) {
        const tcb_column_rows *column = &rows->columns[key->columns[part]].rows;
        row_size += tcb_row_buffer_row_size(column);
        maker.readers[part] = tcb_rows_read(column);
        maker.buffers[part] = tcb_row_buffer_start(column->type, spill);
    }
    /* A whole frame of long strings could pass the memory limit. */
    enum { STEP_BYTES = 1 << 20 };
    uint64_t step = TCB_MIN(STEP_BYTES / (row_size + 1) + 1, TCB_FRAME_VALUES);
    tcb_status status = TCB_OK;
    for (uint64_t first = 0; first < rows->rows && status == TCB_OK; first += step)
        status =
            add_sort_keys(&maker, first, (size_t)TCB_MIN(rows->rows - first, step), out, error);
    for (size_t part = 0; part < key->count; part++) {
        tcb_rows_reader_release(&maker.readers[part]);
        tcb_row_buffer_release(&maker.buffers[part]);
    }
    tcb_buffer_release(&maker.bytes);
    return status == TCB_OK ? tcb_column_rows_flush(out, error) : status;
}

typedef struct sort_key_reader {
    size_t trailer_size;
    tcb_key_visitor *visitor;
    void *context;
    tcb_buffer last; /* the key that ended the frame before */
} sort_key_reader;

static tcb_status read_sort_key_frame(void *context, const tcb_frame *frame, tcb_error *error)
{
    sort_key_reader *reader = context;
    const tcb_string *keys = frame->values;
    tcb_string before = {(const char *)reader->last.data, reader->last.size};
    for (size_t i = 0; i < frame->count; i++) {
        tcb_string key = {keys[i].data, keys[i].size - reader->trailer_size};
        uint64_t trailer[3] = {0, tcb_bytes_ordinal(key.data, key.size), 0};
        memcpy(trailer, key.data + key.size, reader->trailer_size);
        bool leads = key.size != before.size || memcmp(key.data, before.data, key.size) != 0;
        tcb_sorted_key sorted = {tcb_reverse_bytes(trailer[0]), leads, trailer[1], trailer[2]};
        TCB_TRY(reader->visitor(reader->context, &sorted, error));
        before = key;
    }
    reader->last.size = 0;
    return tcb_buffer_append(&reader->last, before.data, before.size, error);
}

tcb_status tcb_read_sort_keys(const tcb_list *sorted, const tcb_key_type *type,
                              tcb_key_visitor *visitor, void *context, tcb_error *error)
{
    sort_key_reader reader = {trailer_size(type), visitor, context,
                              .last.heap = &sorted->frames.spill->scratch};
    tcb_status status = tcb_list_visit(sorted, read_sort_key_frame, &reader, error);
    tcb_buffer_release(&reader.last);
    return status;
}
