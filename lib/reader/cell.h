/* The short path to one addressable value, which cells and gathers share. */
#ifndef TCB_READER_CELL_H
#define TCB_READER_CELL_H

#include "decode/convert.h"
#include "reader/column.h"

/* The last row goes the long way, which also checks the block's end. */
TCB_INLINE bool tcb_is_addressable(const tcb_values *values, size_t row)
{
    return values->addressable && row < values->count && row + 1 != values->count;
}

/* `as` is the element's own C type, and `size` its size. */
TCB_INLINE tcb_status tcb_addressed_cell(const tcb_values *values, tcb_bitmap *presence,
                                         tcb_ctype as, size_t size, size_t row, void *value,
                                         tcb_error *error)
{
    TCB_TRY(tcb_values_get(values, row, size, value, error));
    tcb_status status = tcb_bitmap_test(presence, row, error);
    if (status == TCB_ABSENT)
        memcpy(value, tcb_empty_value(as), size);
    return status;
}

#endif
