/* Filling structs: one, a range, or those of listed rows. */
#include "record/fill.h"

#include "column/cell.h"

/* Fills member `*next`, and perhaps some after it, and moves `*next` past them. */
static tcb_status fill_members(const tcb_binding *binding, size_t *next, const tcb_fill_job *job,
                               tcb_error *error)
{
    const tcb_bound_member *bound = &binding->members[*next];
    if (bound->column && bound->member.shape == TCB_SHAPE_SCALAR)
        return tcb_fill_scalars(binding, next, job, error);
    ++*next;
    if (bound->column)
        return tcb_fill_arrays(bound, job, error);
    for (size_t i = 0; i < job->rows.count; i++)
        tcb_clear_member(bound, job->records + i * job->stride);
    return TCB_OK;
}

static tcb_status fill_records(const tcb_binding *binding, tcb_selection rows, uint8_t *records,
                               tcb_error *error)
{
    size_t stride = binding->struct_size;
    /* Structs are prefetched whole, which pays only if most of their cache lines are written. */
    bool dense = stride / 32 <= binding->count;
    for (size_t done = 0; done < rows.count; done += TCB_FILL_BATCH) {
        tcb_fill_job job = {
            tcb_subselection(rows, done, TCB_FILL_BATCH), records + done * stride, stride,
            dense && (rows.count - done) / TCB_FILL_BATCH >= 2 ? TCB_FILL_BATCH * stride : 0};
        for (size_t next = 0; next < binding->count;)
            TCB_TRY(fill_members(binding, &next, &job, error));
    }
    return TCB_OK;
}

/* The reads check too, but a binding may have no column at all. */
TCB_INLINE tcb_status check_fill_rows(const tcb_binding *binding, size_t first, size_t count,
                                      tcb_error *error)
{
    if (TCB_LIKELY(tcb_within(first, count, binding->rows)))
        return TCB_OK;
    return TCB_FAIL(error, TCB_ERR_RANGE, "row %zu is out of range: the table has %zu rows",
                    TCB_MAX(first, binding->rows), binding->rows);
}

tcb_status tcb_fill(const tcb_binding *binding, size_t row, void *record, tcb_error *error)
{
    TCB_TRY(check_fill_rows(binding, row, 1, error));
    const tcb_fill_job job = {.rows = {NULL, row, 1}, .records = record};
    if (TCB_UNLIKELY((uintptr_t)record & (binding->alignment - 1)))
        return fill_records(binding, job.rows, record, error);
    /* The members' cache misses overlap even if a branch between two of them is mispredicted. */
    size_t count = binding->count;
    for (const tcb_bound_member *bound = binding->members; bound < binding->members + count;
         bound++) {
        if (!bound->is_cell)
            continue;
        tcb_cell_prefetch(bound->column, row);
        tcb_cell_prefetch_text(bound->column, row);
    }
    for (size_t i = 0; i < count; i++) {
        const tcb_bound_member *bound = &binding->members[i];
        const tcb_member *member = &bound->member;
        if (TCB_UNLIKELY(!bound->is_cell)) {
            size_t next = i;
            TCB_TRY(fill_members(binding, &next, &job, error));
            i = next - 1;
            continue;
        }
        uint8_t *value = job.records + member->value.offset;
        tcb_status status = tcb_get_cell(bound->column, member->as, row, value, error);
        TCB_TRY(status);
        if (member->presence.size)
            job.records[member->presence.offset] = status == TCB_OK;
    }
    return tcb_guard_check(binding->table->guard, TCB_OK, error);
}

tcb_status tcb_fill_range(const tcb_binding *binding, size_t first, size_t count, void *records,
                          tcb_error *error)
{
    TCB_TRY(check_fill_rows(binding, first, count, error));
    return fill_records(binding, (tcb_selection){NULL, first, count}, records, error);
}

tcb_status tcb_fill_rows(const tcb_binding *binding, const uint32_t *rows, size_t count,
                         void *records, tcb_error *error)
{
    if (!tcb_kernels()->all_below((const int32_t *)rows, count, (uint32_t)binding->rows))
        for (size_t i = 0; i < count; i++)
            TCB_TRY(check_fill_rows(binding, rows[i], 1, error));
    return fill_records(binding, (tcb_selection){rows, 0, count}, records, error);
}
