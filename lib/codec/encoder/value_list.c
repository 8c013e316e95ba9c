#include "codec/encoder/value_list.h"

#include "codec/packed/encode.h"
#include "kernels/kernels.h"

static size_t own_size(tcb_element element)
{
    return tcb_ctype_size(tcb_element_ctype(element));
}

static bool is_kept_as_given(tcb_element element)
{
    return element != TCB_BOOL && element != TCB_STRING;
}

tcb_value_list tcb_value_list_start(tcb_element element, tcb_heap *heap)
{
    size_t width = is_kept_as_given(element) ? own_size(element) : sizeof(int32_t);
    return (tcb_value_list){element, tcb_items_start(width, heap), tcb_pool_start(heap)};
}

/* A string is checked only the first time that it is seen. */
static tcb_status number_strings(tcb_value_list *values, const tcb_string *strings, size_t count,
                                 int32_t *numbers, tcb_error *error)
{
    tcb_pool *pool = &values->strings;
    size_t known = pool->count;
    TCB_TRY(tcb_pool_add(pool, strings, count, numbers, error));
    for (size_t i = 0; known < pool->count; i++) {
        if ((size_t)numbers[i] != known)
            continue;
        tcb_string fresh = tcb_pool_entries(pool)[known++];
        if (!tcb_kernels()->is_utf8((const uint8_t *)fresh.data, fresh.size))
            return TCB_FAIL(error, TCB_ERR_ARGUMENT, "string %zu is not UTF-8",
                            values->items.count + i);
    }
    return TCB_OK;
}

static tcb_status append_value_batch(tcb_value_list *values, const void *batch, size_t count,
                                     tcb_error *error)
{
    if (is_kept_as_given(values->element))
        return tcb_items_append(&values->items, batch, count, error);
    int32_t numbers[TCB_ENCODE_BATCH];
    if (values->element == TCB_STRING)
        TCB_TRY(number_strings(values, batch, count, numbers, error));
    else
        for (size_t i = 0; i < count; i++)
            numbers[i] = ((const uint8_t *)batch)[i] != 0;
    return tcb_items_append(&values->items, numbers, count, error);
}

tcb_status tcb_value_list_append(tcb_value_list *values, const void *source,
                                 const uint8_t *presence, size_t first, size_t count,
                                 tcb_error *error)
{
    static const tcb_value empty = {.uuid = {{0}}};
    tcb_value cleared[TCB_ENCODE_BATCH];
    uint8_t bits[TCB_ENCODE_BATCH / 8 + TCB_ENCODE_SLACK];
    size_t size = own_size(values->element);
    for (size_t end = first + count; first < end; first += count) {
        count = TCB_MIN(end - first, TCB_ENCODE_BATCH);
        const void *batch = (const uint8_t *)source + first * size;
        if (presence) {
            batch = memcpy(cleared, batch, count * size);
            tcb_copy_bits_to(bits, 0, presence, first, count);
            tcb_kernels()->clear_absent(cleared, size, bits, count, &empty);
        }
        TCB_TRY(append_value_batch(values, batch, count, error));
    }
    return TCB_OK;
}

void tcb_value_list_read(const tcb_value_list *values, size_t first, size_t count, void *out)
{
    if (is_kept_as_given(values->element)) {
        tcb_items_read(&values->items, first, count, out);
        return;
    }
    int32_t numbers[TCB_ENCODE_BATCH];
    for (size_t done = 0; done < count; done += TCB_ENCODE_BATCH) {
        size_t step = TCB_MIN(count - done, TCB_ENCODE_BATCH);
        tcb_items_read(&values->items, first + done, step, numbers);
        if (values->element == TCB_STRING)
            tcb_kernels()->gather(tcb_pool_entries(&values->strings), sizeof(tcb_string), numbers,
                                  (tcb_string *)out + done, step);
        else
            tcb_kernels()->narrow_bytes(numbers, (uint8_t *)out + done, step);
    }
}

void tcb_value_list_release(tcb_value_list *values)
{
    tcb_items_release(&values->items);
    tcb_pool_release(&values->strings);
}
