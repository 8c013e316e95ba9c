/* Checking everything. Each block is opened afresh and dropped again, so a thread needs memory for
 * only one column at a time. */
#include <inttypes.h>

#include "column/column.h"
#include "keys/index.h"
#include "scan/zones.h"
#include "tcbmap/constraints.h"
#include "tcbmap/threads.h"

static tcb_status open_checked_block(const tcb_table *table, const tcb_slot *slot, tcb_arena *arena,
                                     tcb_block *block, tcb_error *error)
{
    TCB_TRY(tcb_table_block(table, slot, arena, block, error));
    /* Verifying is what a caller who skips checksums on reads has to fall back on. */
    if (table->extended && !table->check_sums)
        TCB_TRY(tcb_table_use_sums(table, slot, arena, block, error));
    return tcb_block_check(block, 0, block->size, error);
}

static tcb_status verify_column_in(const tcb_column *column, bool unknown_passes, tcb_arena *arena,
                                   tcb_error *error)
{
    const tcb_descriptor *descriptor = &column->slot->descriptor;
    tcb_block block;
    tcb_parser parser;
    TCB_TRY(open_checked_block(column->table, column->slot, arena, &block, error));
    if (unknown_passes && !tcb_decoder_supports(descriptor, column->table->header.version))
        return TCB_OK;
    TCB_TRY(tcb_column_parser(column, arena, &parser, error));
    TCB_TRY(tcb_check_shortcuts(&parser.stored, error));
    bool as_bytes = column->type.logical == TCB_BYTES && !column->type.array;
    return tcb_verify_block(&block, descriptor, as_bytes, &parser, error);
}

static tcb_status verify_column(const tcb_column *column, bool unknown_passes, tcb_error *error)
{
    tcb_arena arena = {.heap = &column->table->heap};
    tcb_status status = verify_column_in(column, unknown_passes, &arena, error);
    tcb_arena_release(&arena);
    if (status == TCB_OK)
        status = tcb_verify_bounds(column, error);
    return tcb_column_finish(column, status, error);
}

static tcb_status verify_extension(const tcb_table *table, const tcb_slot *slot, tcb_error *error)
{
    tcb_arena arena = {.heap = &tcb_table_mutable(table)->heap};
    tcb_block block;
    tcb_status status = open_checked_block(table, slot, &arena, &block, error);
    tcb_arena_release(&arena);
    if (status == TCB_OK && slot->descriptor.tag == TCB_TAG_CONSTRAINTS) {
        const tcb_constraint *constraints;
        size_t count;
        status = tcb_table_constraints(table, &constraints, &count, error);
    }
    if (status < 0)
        tcb_error_prefix(error, "extension 0x%" PRIx32, (uint32_t)slot->descriptor.tag);
    return status;
}

typedef struct verification {
    const tcb_table *table;
    bool unknown_passes;
    tcb_error key_fault; /* with the status TCB_OK for none */
} verification;

/* Task 0 is the key indexes, which take longest and so start first. Their fault is kept back, since
 * that of a column would be its cause. Each other task is a slot. */
static tcb_status run_verify_task(void *context, size_t index, uint32_t worker, tcb_error *error)
{
    (void)worker;
    verification *job = context;
    if (!index) {
        job->key_fault.status = tcb_verify_key_indexes(job->table, &job->key_fault);
        return TCB_OK;
    }
    const tcb_slot *slot = &job->table->slots[index - 1];
    return tcb_is_extension(&slot->descriptor)
               ? verify_extension(job->table, slot, error)
               : verify_column(slot->column, job->unknown_passes, error);
}

static tcb_status verify_table(const tcb_table *table, bool unknown_passes, tcb_error *error)
{
    /* Starting a thread costs more than verifying a table smaller than this. */
    enum { SMALLEST_SHARED_TABLE = 256 << 10 };
    uint32_t threads = table->source.size < SMALLEST_SHARED_TABLE ? 1 : table->threads;
    verification job = {.table = table, .unknown_passes = unknown_passes};
    tcb_status status = tcb_parallel_for((size_t)table->header.descriptors + 1, threads,
                                         run_verify_task, &job, error);
    if (status == TCB_OK && job.key_fault.status < 0) {
        status = job.key_fault.status;
        if (error)
            *error = job.key_fault;
    }
    return tcb_guard_check(table->guard, status, error);
}

tcb_status tcb_column_verify(const tcb_column *column, tcb_error *error)
{
    TCB_TRY(tcb_column_require(column, error));
    return verify_column(column->owner, false, error);
}

tcb_status tcb_verify(const tcb_table *table, tcb_error *error)
{
    return verify_table(table, false, error);
}

tcb_status tcb_verify_known(const tcb_table *table, tcb_error *error)
{
    return verify_table(table, true, error);
}
