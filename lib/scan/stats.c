/* Walking a column for its statistics, by runs where it has long ones and by tiles elsewhere. */
#include <inttypes.h>

#include "column/column.h"
#include "scan/aggregate.h"

#define SMALLEST_EXPANSION_LIMIT (UINT64_C(1) << 28)
enum {
    EXPANSION_LIMIT_PER_BYTE = 4096,
    /* Shorter runs are quicker to expand than to take one by one. */
    SHORTEST_WHOLE_RUN = 256
};

typedef struct stats_walk {
    tcb_values *values;
    tcb_bitmap *presence;
    tcb_ctype ctype;
    tcb_position position;
    uint64_t expanded;
    tcb_stats *stats;
} stats_walk;

static tcb_status charge_expansion(stats_walk *walk, size_t count, tcb_error *error)
{
    uint64_t limit = TCB_MAX(SMALLEST_EXPANSION_LIMIT,
                             (uint64_t)walk->values->block->size * EXPANSION_LIMIT_PER_BYTE);
    walk->expanded += count;
    if (walk->expanded <= limit)
        return TCB_OK;
    return TCB_FAIL(error, TCB_ERR_LIMIT,
                    "statistics would pass the expansion limit of %" PRIu64
                    " values (2^28, or %d per stored byte)",
                    limit, EXPANSION_LIMIT_PER_BYTE);
}

/* Takes a long stored run if one starts here, else gives TCB_ABSENT. */
static tcb_status walk_run(stats_walk *walk, size_t end, tcb_error *error)
{
    size_t first = (size_t)walk->position.item;
    tcb_position after = walk->position;
    tcb_value_run run;
    tcb_status status = tcb_values_next_run(walk->values, &after, end - first, &run, error);
    if (status != TCB_OK || run.count < SHORTEST_WHOLE_RUN)
        return status < 0 ? status : TCB_ABSENT;

    size_t present = run.count;
    if (run.step) {
        /* Values that differ can only be summed at once while all are present, or none. */
        tcb_span span;
        TCB_TRY(tcb_bitmap_span(walk->presence, first, first + run.count, SHORTEST_WHOLE_RUN, &span,
                                error));
        if (span.bits)
            return TCB_ABSENT;
        after = walk->position;
        TCB_TRY(tcb_values_next_run(walk->values, &after, span.count, &run, error));
        present = span.present ? run.count : 0;
        TCB_TRY(charge_expansion(walk, SHORTEST_WHOLE_RUN, error));
    } else {
        TCB_TRY(tcb_bitmap_count_ones(walk->presence, first, first + run.count, &present, error));
    }
    walk->position = after;
    walk->stats->present += present;
    walk->stats->absent += run.count - present;
    run.count = present;
    if (present)
        tcb_tally_run(walk->stats, walk->ctype, &run);
    return TCB_OK;
}

static tcb_status tally_decoded(stats_walk *walk, const tcb_span *span, tcb_error *error)
{
    TCB_LINE_ALIGNED union {
        tcb_value wide[TCB_TILE / 4];
        int32_t narrow[TCB_TILE];
    } tile;
    size_t tile_count = TCB_MIN(sizeof tile / walk->values->size, TCB_TILE);
    for (size_t done = 0, step; done < span->count; done += step) {
        step = TCB_MIN(span->count - done, tile_count);
        TCB_TRY(tcb_values_next(walk->values, &walk->position, step, &tile, error));
        if (span->bits || span->present)
            tcb_tally_values(walk->stats, walk->ctype, &tile,
                             span->bits ? span->bits + done / 8 : NULL, step);
    }
    return TCB_OK;
}

/* Packed integers are summed where they lie, without being stored first. */
static tcb_status tally_span(stats_walk *walk, const tcb_span *span, tcb_error *error)
{
    tcb_values *values = walk->values;
    size_t first = (size_t)walk->position.item;
    if (values->form != TCB_FORM_PACKED || values->packed.bytes.encoding != TCB_RAW ||
        walk->ctype != TCB_AS_I32 || first % 8 || !(span->bits || span->present))
        return tally_decoded(walk, span, error);
    tcb_summary32 summary = {INT32_MAX, INT32_MIN, 0};
    TCB_TRY(tcb_packed_summarize(&values->packed, first, span->count, span->bits, &summary, error));
    tcb_tally_summary(walk->stats, &summary);
    walk->position.item += span->count;
    return TCB_OK;
}

static tcb_status walk_tiles(stats_walk *walk, size_t end, tcb_error *error)
{
    size_t first = (size_t)walk->position.item;
    /* Among runs, come back soon to look for a long one. */
    size_t most = tcb_values_have_runs(walk->values) ? TCB_TILE : TCB_SPAN_BITS;
    tcb_span span;
    TCB_TRY(tcb_bitmap_span(walk->presence, first, TCB_MIN(end, first + most), most, &span, error));
    TCB_TRY(charge_expansion(walk, span.count, error));
    TCB_TRY(tally_span(walk, &span, error));
    size_t present = span.bits      ? tcb_kernels()->count_bits(span.bits, span.count)
                     : span.present ? span.count
                                    : 0;
    walk->stats->present += present;
    walk->stats->absent += span.count - present;
    return TCB_OK;
}

static tcb_status walk_range(stats_walk *walk, size_t first, size_t end, tcb_error *error)
{
    TCB_TRY(tcb_values_begin(walk->values, first, 0, &walk->position, error));
    while (walk->position.item < end) {
        tcb_status status = walk_run(walk, end, error);
        TCB_TRY(status == TCB_ABSENT ? walk_tiles(walk, end, error) : status);
    }
    return tcb_values_end(walk->values, 0, &walk->position, error);
}

/* Walks the elements from `*from` up to those of these absent rows, and moves `*from` past them. */
static tcb_status leave_out(stats_walk *walk, int32_t start, int32_t end, size_t *from,
                            tcb_error *error)
{
    if (end <= start || (size_t)start < *from)
        return TCB_OK;
    TCB_TRY(charge_expansion(walk, SHORTEST_WHOLE_RUN, error));
    TCB_TRY(walk_range(walk, *from, (size_t)start, error));
    *from = (size_t)end;
    return TCB_OK;
}

static tcb_status leave_out_absent_rows(stats_walk *walk, tcb_arrays *arrays, size_t first,
                                        const tcb_span *span, size_t *from, tcb_error *error)
{
    int32_t offsets[TCB_TILE + 1];
    if (!span->bits) {
        TCB_TRY(tcb_arrays_offsets(arrays, first, 0, &offsets[0], error));
        TCB_TRY(tcb_arrays_offsets(arrays, first + span->count, 0, &offsets[1], error));
        return leave_out(walk, offsets[0], offsets[1], from, error);
    }
    TCB_TRY(charge_expansion(walk, span->count, error));
    TCB_TRY(tcb_arrays_offsets(arrays, first, span->count, offsets, error));
    for (size_t i = 0; i < span->count; i++)
        if (!tcb_bit(span->bits, i))
            TCB_TRY(leave_out(walk, offsets[i], offsets[i + 1], from, error));
    return TCB_OK;
}

/* An absent row may have elements stored, and those do not count. */
static tcb_status walk_elements(stats_walk *walk, tcb_plan *plan, tcb_error *error)
{
    size_t from = 0;
    tcb_span span;
    for (size_t row = 0; row < plan->rows; row += span.count) {
        TCB_TRY(tcb_bitmap_span(&plan->row_bitmap, row, plan->rows, TCB_TILE, &span, error));
        if (span.bits || !span.present)
            TCB_TRY(leave_out_absent_rows(walk, &plan->array->rows, row, &span, &from, error));
    }
    return walk_range(walk, from, walk->values->count, error);
}

static tcb_status compute_stats(const tcb_column *column, tcb_stats *stats, tcb_error *error)
{
    tcb_plan *plan;
    TCB_TRY(tcb_column_plan(column, &plan, error));
    if (column->type.array) {
        TCB_TRY(tcb_bitmap_count_ones(&plan->row_bitmap, 0, plan->rows, &stats->present, error));
        stats->absent = plan->rows - stats->present;
        return TCB_OK;
    }
    stats_walk walk = {.values = &plan->values,
                       .presence = tcb_column_presence(column),
                       .ctype = column->ctype,
                       .stats = stats};
    TCB_TRY(plan->type.array ? walk_elements(&walk, plan, error)
                             : walk_range(&walk, 0, plan->rows, error));
    tcb_tally_finish(stats, column->ctype);
    return TCB_OK;
}

tcb_status tcb_column_stats(const tcb_column *column, tcb_stats *stats, tcb_error *error)
{
    *stats = (tcb_stats){0};
    return tcb_blame(column, compute_stats(column, stats, error), error);
}
