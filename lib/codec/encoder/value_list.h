/* A column's values as they are kept until the table is finished. */
#ifndef TCB_CODEC_ENCODER_VALUE_LIST_H
#define TCB_CODEC_ENCODER_VALUE_LIST_H

#include "codec/encoder/items.h"
#include "codec/encoder/pool.h"

/* An item is the value itself, except that a bool is an int32 and a string is its int32 number in
 * the pool. Absent values are empty. */
typedef struct tcb_value_list {
    tcb_element element;
    tcb_items items;
    tcb_pool strings;
} tcb_value_list;

tcb_value_list tcb_value_list_start(tcb_element element, tcb_heap *heap);

/* Appends `count` values of the element's own C type, from index `first` of both `source` and
 * `presence`, which may be NULL. A failure may leave some appended. */
TCB_MUST_CHECK tcb_status tcb_value_list_append(tcb_value_list *values, const void *source,
                                                const uint8_t *presence, size_t first, size_t count,
                                                tcb_error *error);

/* Fills `out` with the element's own C type. */
void tcb_value_list_read(const tcb_value_list *values, size_t first, size_t count, void *out);

void tcb_value_list_release(tcb_value_list *values);

#endif
