/* The rows of array columns. */
#include "tcbmap/array.h"

#include "column/column.h"
#include "column/selection.h"

static tcb_status plan_of_array(const tcb_column *column, tcb_plan **plan, tcb_error *error)
{
    if (!column->type.array && column->type.element != TCB_UNKNOWN)
        return TCB_FAIL(error, TCB_ERR_TYPE, "%s cannot be read as an array",
                        tcb_type_name(column->type).text);
    return tcb_column_plan(column, plan, error);
}

static tcb_status read_offsets(const tcb_column *column, size_t first, size_t count,
                               int32_t *offsets, uint8_t *presence, tcb_error *error)
{
    tcb_plan *plan;
    TCB_TRY(plan_of_array(column, &plan, error));
    TCB_TRY(tcb_check_range(column, first, count, plan->rows, error));
    if (presence)
        TCB_TRY(tcb_bitmap_read(&plan->row_bitmap, first, count, presence, error));
    TCB_TRY(tcb_arrays_offsets(&plan->array->rows, first, count, offsets, error));
    /* If the last rows have no elements, no read of elements would come to the block's end. */
    return first + count == plan->rows ? tcb_plan_reach_end(plan, error) : TCB_OK;
}

tcb_status tcb_read_offsets(const tcb_column *column, size_t first, size_t count, int32_t *offsets,
                            uint8_t *presence, tcb_error *error)
{
    return tcb_blame(column, read_offsets(column, first, count, offsets, presence, error), error);
}

tcb_status tcb_get_array(const tcb_column *column, size_t row, tcb_range *elements,
                         tcb_error *error)
{
    int32_t offsets[2];
    uint8_t present;
    TCB_TRY(tcb_read_offsets(column, row, 1, offsets, &present, error));
    *elements = (tcb_range){(size_t)offsets[0], present ? (size_t)(offsets[1] - offsets[0]) : 0};
    return present ? TCB_OK : TCB_ABSENT;
}

tcb_status tcb_gather_arrays(const tcb_column *column, const uint32_t *rows, size_t count,
                             tcb_range *elements, uint8_t *presence, tcb_error *error)
{
    tcb_plan *plan;
    TCB_TRY(tcb_blame(column, plan_of_array(column, &plan, error), error));
    if (presence)
        tcb_fill_present(presence, count);
    for (size_t i = 0; i < count; i++) {
        tcb_status status = tcb_get_array(column, rows[i], &elements[i], error);
        TCB_TRY(status);
        if (status == TCB_ABSENT && presence)
            presence[i / 8] &= (uint8_t) ~(1U << i % 8);
    }
    return TCB_OK;
}

tcb_status tcb_read_selection_arrays(const tcb_column *column, tcb_selection selection,
                                     tcb_range *elements, uint8_t *presence, tcb_error *error)
{
    if (selection.rows)
        return tcb_gather_arrays(column, selection.rows, selection.count, elements, presence,
                                 error);
    if (presence)
        TCB_TRY(tcb_read_presence(column, selection.first, selection.count, presence, error));
    for (size_t i = 0; i < selection.count; i++)
        TCB_TRY(tcb_get_array(column, selection.first + i, &elements[i], error));
    return TCB_OK;
}
