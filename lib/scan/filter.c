/* Filters. Every one comes down to clearing bits of an aligned bitmap, by the cheapest means first:
 * the stored bounds, then a stored index, and then the values of the rows that are left. */
#include "scan/contains.h"
#include "scan/indexed.h"
#include "scan/match.h"
#include "scan/zones.h"
#include "tcbmap/array.h"

typedef struct column_filter {
    const tcb_column *column;
    tcb_predicate predicate;
    uint8_t *verdicts; /* a tcb_verdict for each zone of the rows */
} column_filter;

/* The part of `rows` that is in the zone of row `first`. */
static tcb_row_bits zone_from(tcb_row_bits rows, size_t first)
{
    size_t end = TCB_MIN(rows.end, (first / TCB_ZONE_ROWS + 1) * TCB_ZONE_ROWS);
    return (tcb_row_bits){rows.bits + (first - rows.first) / 8, first, end};
}

static bool has_rows(tcb_row_bits rows)
{
    size_t count = rows.end - rows.first;
    return tcb_kernels()->find_bit(rows.bits, count, true) < count;
}

static tcb_status judge_zones(column_filter *filter, tcb_row_bits rows, tcb_arena *arena,
                              tcb_error *error)
{
    tcb_zones zones;
    TCB_TRY(tcb_zones_open(&zones, filter->column, error));
    size_t most_zones = (rows.end - rows.first) / TCB_ZONE_ROWS + 2;
    TCB_TRY(tcb_arena_allocate_zeroed(arena, most_zones, &filter->verdicts, error));
    uint8_t *verdict = filter->verdicts;
    for (size_t first = rows.first; first < rows.end; verdict++) {
        tcb_row_bits zone = zone_from(rows, first);
        first = zone.end;
        if (!has_rows(zone))
            continue;
        tcb_bounds bounds;
        TCB_TRY(tcb_zone_bounds(&zones, zone.first / TCB_ZONE_ROWS, &bounds, error));
        *verdict = (uint8_t)tcb_judge_bounds(&filter->predicate, &bounds);
        if (*verdict == TCB_HOLDS_OF_NONE)
            memset(zone.bits, 0, tcb_bitmap_size(zone.end - zone.first));
    }
    return TCB_OK;
}

/* How many of the rows left the bounds do not decide. */
static size_t count_undecided(const column_filter *filter, tcb_row_bits rows)
{
    size_t count = 0;
    const uint8_t *verdict = filter->verdicts;
    for (size_t first = rows.first; first < rows.end; verdict++) {
        tcb_row_bits zone = zone_from(rows, first);
        first = zone.end;
        if (*verdict == TCB_HOLDS_OF_SOME)
            count += tcb_kernels()->count_bits(zone.bits, zone.end - zone.first);
    }
    return count;
}

static tcb_status test_zones(const column_filter *filter, tcb_row_bits rows, tcb_arena *arena,
                             tcb_error *error)
{
    const tcb_column *column = filter->column;
    const tcb_predicate *predicate = &filter->predicate;
    if (tcb_column_elements(column))
        return tcb_keep_containing(column, predicate, rows, arena, error);
    TCB_TRY(tcb_keep_indexed(column, predicate, count_undecided(filter, rows), rows, arena, error));
    tcb_matcher matcher;
    size_t undecided = count_undecided(filter, rows);
    if (undecided)
        TCB_TRY(tcb_matcher_open(&matcher, column, predicate, undecided, arena, error));
    const uint8_t *verdict = filter->verdicts;
    for (size_t first = rows.first; first < rows.end; verdict++) {
        tcb_row_bits zone = zone_from(rows, first);
        first = zone.end;
        if (*verdict == TCB_HOLDS_OF_NONE || !has_rows(zone))
            continue;
        if (*verdict == TCB_HOLDS_OF_SOME)
            TCB_TRY(tcb_keep_matches(&matcher, zone.first, zone.end, zone.bits, error));
        else if (tcb_column_type(column).nullable)
            TCB_TRY(tcb_combine_presence(column, TCB_AND, zone.first, zone.end - zone.first,
                                         zone.bits, error));
    }
    return TCB_OK;
}

/* Numbers go first: they cost least, and leave fewer rows for the others. */
static int filter_round(const column_filter *filter)
{
    return tcb_column_elements(filter->column) ? 2 : tcb_is_text(filter->predicate.ctype);
}

static tcb_status apply_filters(column_filter *filters, size_t count, tcb_row_bits rows,
                                tcb_arena *arena, tcb_error *error)
{
    for (column_filter *filter = filters; filter < filters + count; filter++)
        TCB_TRY(tcb_column_finish(filter->column, judge_zones(filter, rows, arena, error), error));
    for (int round = 0; round < 3; round++) {
        for (column_filter *filter = filters; filter < filters + count; filter++) {
            if (filter_round(filter) != round)
                continue;
            tcb_arena before = *arena;
            tcb_status status = test_zones(filter, rows, arena, error);
            tcb_arena_rewind(arena, before);
            TCB_TRY(tcb_column_finish(filter->column, status, error));
        }
    }
    return TCB_OK;
}

/* The arguments of a call. */
typedef struct filter_request {
    const tcb_column *const *columns;
    const tcb_condition *conditions;
    size_t condition_count;
    tcb_bit_op op;
    size_t first, count;
    uint8_t *bitmap;
} filter_request;

static tcb_status compile_filter(const filter_request *request, size_t index, tcb_arena *arena,
                                 column_filter *filter, tcb_error *error)
{
    const tcb_column *column = filter->column = request->columns[index];
    size_t length = tcb_row_count(column->table);
    if (column->owner != column)
        TCB_TRY(tcb_column_length(column, &length, error));
    TCB_TRY(tcb_check_range(column, request->first, request->count, length, error));
    return tcb_compile_condition(tcb_column_type(column), &request->conditions[index], arena,
                                 &filter->predicate, error);
}

/* Sets `*count` to how many filters are left once those that can be are joined. */
static tcb_status compile_filters(const filter_request *request, tcb_arena *arena,
                                  column_filter *filters, size_t *count, tcb_error *error)
{
    *count = 0;
    for (size_t i = 0; i < request->condition_count; i++) {
        column_filter *added = &filters[*count];
        tcb_status status = compile_filter(request, i, arena, added, error);
        TCB_TRY(tcb_column_finish(added->column, status, error));
        bool joined = false;
        for (column_filter *other = filters; other < added && !joined; other++)
            joined = other->column == added->column && !tcb_column_elements(added->column) &&
                     tcb_join_predicates(&other->predicate, &added->predicate);
        *count += !joined;
    }
    return TCB_OK;
}

static tcb_status run_filters(const filter_request *request, tcb_arena *arena, tcb_error *error)
{
    column_filter *filters;
    size_t filter_count, first = request->first, count = request->count;
    TCB_TRY(tcb_arena_allocate(arena, tcb_size_mul(request->condition_count, sizeof *filters),
                               &filters, error));
    TCB_TRY(compile_filters(request, arena, filters, &filter_count, error));
    if (!count)
        return TCB_OK;
    uint8_t *bitmap = request->bitmap;
    tcb_row_bits rows = {bitmap, first - first % 8, first + count};
    tcb_clear_padding(bitmap, count);
    if (request->op == TCB_AND && first % 8 == 0)
        return apply_filters(filters, filter_count, rows, arena, error);

    /* The rows to test are those that the result can change: the 0s for an OR, and else the 1s. */
    TCB_TRY(tcb_align_bits(arena, bitmap, first, count, &rows.bits, error));
    if (request->op == TCB_OR) {
        tcb_invert_bits(rows.bits, rows.end - rows.first);
        rows.bits[0] &= (uint8_t)(UINT8_MAX << first % 8);
    }
    TCB_TRY(apply_filters(filters, filter_count, rows, arena, error));
    tcb_unalign_bits(rows.bits, first, count);
    tcb_kernels()->combine_bits(bitmap, rows.bits, tcb_bitmap_size(count), request->op);
    return TCB_OK;
}

static tcb_status filter_rows(const filter_request *request, tcb_error *error)
{
    for (size_t i = 0; i < request->condition_count; i++)
        TCB_TRY(tcb_column_require(request->columns[i], error));
    const tcb_column *column = request->columns[0];
    tcb_arena arena = {.heap = &column->table->heap};
    tcb_status status = run_filters(request, &arena, error);
    tcb_arena_release(&arena);
    return tcb_column_finish(column, status, error);
}

tcb_status tcb_filter(const tcb_column *column, const tcb_condition *condition, tcb_bit_op op,
                      size_t first, size_t count, uint8_t *bitmap, tcb_error *error)
{
    if ((unsigned)op > TCB_AND_NOT)
        return TCB_FAIL(error, TCB_ERR_ARGUMENT, "%d is not a tcb_bit_op", (int)op);
    return filter_rows(&(filter_request){&column, condition, 1, op, first, count, bitmap}, error);
}

tcb_status tcb_filter_all(const tcb_column *const *columns, const tcb_condition *conditions,
                          size_t condition_count, size_t first, size_t count, uint8_t *bitmap,
                          tcb_error *error)
{
    tcb_fill_present(bitmap, count);
    filter_request request = {columns, conditions, condition_count, TCB_AND, first, count, bitmap};
    return condition_count ? filter_rows(&request, error) : TCB_OK;
}
