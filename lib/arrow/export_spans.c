/* Long arrays of numbers from scattered rows, such as embeddings. Each array is a few cache misses
 * in a row, so the next ones are fetched while one is copied. */
#include "arrow/export.h"

enum { SPANS_AHEAD = 4 };

/* The elements of one row. A pointer is NULL unless the file has those bytes as they are. */
typedef struct located_span {
    const tcb_column *elements;
    tcb_range range;
    const uint8_t *values;
    const uint8_t *presence; /* from the byte that has the first element's bit */
} located_span;

static tcb_status locate_span(const tcb_export_column *column, const tcb_export_items *rows,
                              size_t row, tcb_range range, located_span *span, tcb_error *error)
{
    *span = (located_span){.range = range};
    if (range.first == TCB_EXPORT_MISS || !range.count)
        return TCB_OK;
    span->elements = tcb_column_elements(tcb_export_column_of(rows, row));
    TCB_TRY(tcb_borrow_values(span->elements, range.first, range.count, &span->values, error));
    if (span->values)
        tcb_export_prefetch(span->values, range.count * column->layer.width);
    if (!column->type.element_nullable)
        return TCB_OK;
    size_t before = range.first % 8;
    TCB_TRY(tcb_borrow_presence(span->elements, range.first - before, range.count + before,
                                &span->presence, error));
    /* Counting loads a whole vector, however few the bits. */
    if (span->presence)
        tcb_export_prefetch(span->presence, TCB_EXPORT_LINE_BYTES);
    return TCB_OK;
}

/* Producers call all elements nullable, and few are ever absent. */
static bool may_have_absent_elements(const located_span *span)
{
    size_t bits = span->range.first % 8 + span->range.count;
    return !span->presence || tcb_bitmap_count(span->presence, bits) < bits;
}

/* Clears the bits of a span's absent elements, from bit `at` of a bitmap that is made on demand. */
static tcb_status mark_absent_elements(tcb_export_slice *slice, const located_span *span, size_t at,
                                       struct ArrowArray *array, uint8_t **validity,
                                       tcb_error *error)
{
    uint32_t absent[TCB_EXPORT_STEP];
    tcb_range range = span->range;
    for (size_t done = 0, found; done < range.count; done += TCB_EXPORT_STEP) {
        TCB_TRY(tcb_list_absent(span->elements, range.first + done,
                                TCB_MIN(range.count - done, TCB_EXPORT_STEP), absent, &found,
                                error));
        if (found && !*validity) {
            size_t size = tcb_bitmap_size((size_t)array->length);
            TCB_TRY(
                tcb_export_buffer(slice, array, TCB_ARROW_VALIDITY, size, (void *)validity, error));
            memset(*validity, UINT8_MAX, size);
        }
        for (size_t i = 0; i < found; i++) {
            size_t bit = at + absent[i] - range.first;
            (*validity)[bit / 8] &= (uint8_t) ~(1U << bit % 8);
        }
    }
    return TCB_OK;
}

static tcb_status copy_span(const tcb_export_column *column, const located_span *span, uint8_t *out,
                            tcb_error *error)
{
    size_t size = span->range.count * column->layer.width;
    if (span->values)
        memcpy(out, span->values, size);
    else if (!span->elements)
        memset(out, 0, size);
    else
        return tcb_read(span->elements, tcb_element_ctype(column->type.element), span->range.first,
                        span->range.count, out, NULL, error);
    return TCB_OK;
}

tcb_status tcb_export_long_arrays(tcb_export_slice *slice, const tcb_export_column *column,
                                  const tcb_export_items *rows, const tcb_range *spans,
                                  size_t total, struct ArrowArray *array, tcb_error *error)
{
    uint8_t *values;
    uint8_t *validity = NULL;
    size_t width = column->layer.width;
    TCB_TRY(tcb_export_start_array(slice->owner, total, 2, 0, array, error));
    TCB_TRY(tcb_export_buffer(slice, array, TCB_ARROW_VALUES, tcb_size_mul(total, width), &values,
                              error));
    located_span ahead[SPANS_AHEAD];
    size_t count = rows->selection.count;
    for (size_t i = 0, located = 0, at = 0; i < count; at += spans[i++].count) {
        for (; located < TCB_MIN(i + SPANS_AHEAD, count); located++)
            TCB_TRY(locate_span(column, rows, located, spans[located],
                                &ahead[located % SPANS_AHEAD], error));
        const located_span *span = &ahead[i % SPANS_AHEAD];
        TCB_TRY(copy_span(column, span, values + at * width, error));
        if (column->type.element_nullable && span->elements && may_have_absent_elements(span))
            TCB_TRY(mark_absent_elements(slice, span, at, array, &validity, error));
    }
    tcb_export_finish_validity(validity, array);
    return TCB_OK;
}
