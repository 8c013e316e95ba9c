/* The statistics of a column's rows, or of the elements of an array column's rows. */
#include <inttypes.h>

#include "scan/aggregate.h"
#include "scan/bits.h"
#include "tcbmap/array.h"

#define SMALLEST_EXPANSION_LIMIT (UINT64_C(1) << 28)
enum {
    EXPANSION_LIMIT_PER_BYTE = 4096,
    /* What starting on a range of elements counts as, in values. */
    EXPANSION_PER_RANGE = 256,
    /* A dictionary is compared in place of the rows if it is this many times shorter, and small. */
    ROWS_PER_ENTRY = 4,
    MOST_FLAGGED_ENTRIES = 1 << 14
};

typedef struct stats_scan {
    tcb_walk walk;
    tcb_type type;
    uint64_t expanded;
    uint8_t used[MOST_FLAGGED_ENTRIES]; /* if the walk gives codes, a flag for each entry */
    tcb_stats *stats;
} stats_scan;

static tcb_status open_stats_scan(stats_scan *scan, const tcb_column *column, tcb_stats *stats,
                                  tcb_error *error)
{
    TCB_TRY(tcb_walk_open(&scan->walk, column, error));
    scan->walk.sequences = true;
    scan->type = tcb_column_type(column);
    scan->expanded = 0;
    scan->stats = stats;
    return TCB_OK;
}

static tcb_status charge_expansion(stats_scan *scan, size_t count, tcb_error *error)
{
    uint64_t limit = TCB_MAX(SMALLEST_EXPANSION_LIMIT,
                             (uint64_t)scan->walk.values->block->size * EXPANSION_LIMIT_PER_BYTE);
    scan->expanded += count;
    if (scan->expanded <= limit)
        return TCB_OK;
    return TCB_FAIL(error, TCB_ERR_LIMIT,
                    "statistics would pass the expansion limit of %" PRIu64
                    " values (2^28, or %d per stored byte)",
                    limit, EXPANSION_LIMIT_PER_BYTE);
}

/* `selection` is aligned, or NULL. */
static tcb_status add_items(stats_scan *scan, size_t first, size_t end, const uint8_t *selection,
                            tcb_error *error)
{
    size_t present_before = scan->stats->present;
    tcb_walk_start(&scan->walk, first, end, selection);
    tcb_piece piece;
    tcb_status status;
    while ((status = tcb_walk_next(&scan->walk, &piece, error)) == TCB_OK) {
        size_t before_first = piece.form == TCB_PIECE_ROWS && piece.first < first ? first % 8 : 0;
        TCB_TRY(charge_expansion(scan, piece.batch.numbers.count - before_first, error));
        tcb_stats part = piece.codes ? (tcb_stats){.present = tcb_mark_used(&piece, scan->used)}
                                     : tcb_aggregate(&piece, scan->walk.is_unsigned);
        tcb_stats_add(scan->type, scan->stats, &part);
    }
    TCB_TRY(status);
    size_t items =
        selection ? tcb_count_bits(selection, first % 8, end - first / 8 * 8) : end - first;
    scan->stats->absent += items - (scan->stats->present - present_before);
    return TCB_OK;
}

static tcb_status add_used_entries(stats_scan *scan, tcb_error *error)
{
    tcb_walk *walk = &scan->walk;
    size_t entries = tcb_values_entry_count(walk->values);
    for (size_t done = 0, step; done < entries; done += step) {
        step = TCB_MIN(entries - done, TCB_COUNT_OF(walk->tile.values));
        TCB_TRY(tcb_values_entries(walk->values, done, step, &walk->tile, error));
        tcb_batch flags = tcb_batch_of(TCB_AS_BOOL, false, scan->used + done, step);
        tcb_kernels()->match(&flags.numbers, (tcb_interval){1, 0}, walk->bits);
        tcb_batch strings = tcb_batch_of(TCB_AS_STRING, false, &walk->tile, step);
        tcb_stats part = {0};
        part.has_bounds = tcb_text_extremes(&strings, walk->bits, &part.min, &part.max);
        tcb_stats_add(scan->type, scan->stats, &part);
    }
    return TCB_OK;
}

static tcb_status scalar_stats(const tcb_column *column, size_t first, size_t count,
                               const uint8_t *bitmap, tcb_stats *stats, tcb_arena *arena,
                               tcb_error *error)
{
    stats_scan scan;
    TCB_TRY(open_stats_scan(&scan, column, stats, error));
    uint8_t *aligned = NULL;
    if (bitmap && first % 8)
        TCB_TRY(tcb_align_bits(arena, bitmap, first, count, &aligned, error));
    /* Where strings repeat, each entry that is used is compared once. */
    tcb_values *values = scan.walk.values;
    size_t rows = bitmap ? tcb_bitmap_count(bitmap, count) : count;
    size_t most_entries = TCB_MIN(rows / ROWS_PER_ENTRY, MOST_FLAGGED_ENTRIES);
    scan.walk.codes = values->ctype == TCB_AS_STRING && tcb_values_have_dictionary(values) &&
                      tcb_values_entry_count(values) <= most_entries;
    if (scan.walk.codes)
        memset(scan.used, 0, tcb_values_entry_count(values));
    TCB_TRY(add_items(&scan, first, first + count, aligned ? aligned : bitmap, error));
    return scan.walk.codes ? add_used_entries(&scan, error) : TCB_OK;
}

/* Of the next `count` rows, at most a tile, those that are present and selected. */
static tcb_status read_wanted_rows(const tcb_column *column, size_t first, size_t count,
                                   const uint8_t *selection, uint8_t *wanted, tcb_error *error)
{
    TCB_TRY(tcb_read_presence(column, first, count, wanted, error));
    if (selection)
        tcb_kernels()->combine_bits(wanted, selection, tcb_bitmap_size(count), TCB_AND);
    return TCB_OK;
}

static tcb_status array_stats(const tcb_column *column, size_t first, size_t count,
                              const uint8_t *bitmap, tcb_stats *stats, tcb_error *error)
{
    if (!bitmap)
        TCB_TRY(tcb_count_present(column, first, count, &stats->present, error));
    for (size_t done = 0, step; bitmap && done < count; done += step) {
        uint8_t wanted[TCB_TILE / 8];
        step = TCB_MIN(count - done, TCB_TILE);
        TCB_TRY(read_wanted_rows(column, first + done, step, bitmap + done / 8, wanted, error));
        stats->present += tcb_bitmap_count(wanted, step);
    }
    stats->absent = (bitmap ? tcb_bitmap_count(bitmap, count) : count) - stats->present;
    return TCB_OK;
}

tcb_status tcb_range_stats(const tcb_column *column, size_t first, size_t count,
                           const uint8_t *bitmap, tcb_stats *stats, tcb_error *error)
{
    *stats = (tcb_stats){0};
    size_t length;
    TCB_TRY(tcb_column_length(column, &length, error));
    tcb_arena arena = {.heap = &column->table->heap};
    tcb_status status = tcb_check_range(column, first, count, length, error);
    if (status == TCB_OK)
        status = tcb_column_type(column).array
                     ? array_stats(column, first, count, bitmap, stats, error)
                     : scalar_stats(column, first, count, bitmap, stats, &arena, error);
    tcb_arena_release(&arena);
    return tcb_column_finish(column, status, error);
}

/* The elements of neighbouring wanted rows are walked as one range. */
typedef struct element_scan {
    stats_scan scan;
    const tcb_column *array;
    size_t first, end; /* the range so far */
} element_scan;

static tcb_status add_elements(element_scan *elements, int32_t start, int32_t end, tcb_error *error)
{
    /* Offsets in a mapping may change under the scan, and must not lead it astray. */
    if (start < 0 || end <= start || (uint32_t)end > elements->scan.walk.values->count)
        return TCB_OK;
    if ((size_t)start != elements->end) {
        TCB_TRY(charge_expansion(&elements->scan, EXPANSION_PER_RANGE, error));
        TCB_TRY(add_items(&elements->scan, elements->first, elements->end, NULL, error));
        elements->first = (size_t)start;
    }
    elements->end = (size_t)end;
    return TCB_OK;
}

static tcb_status add_whole_rows(element_scan *elements, size_t first, size_t end, tcb_error *error)
{
    int32_t offsets[2];
    TCB_TRY(tcb_read_offsets(elements->array, first, 0, &offsets[0], NULL, error));
    TCB_TRY(tcb_read_offsets(elements->array, end, 0, &offsets[1], NULL, error));
    return add_elements(elements, offsets[0], offsets[1], error);
}

static tcb_status add_tile_of_rows(element_scan *elements, size_t first, size_t count,
                                   const uint8_t *selection, tcb_error *error)
{
    uint8_t wanted[TCB_TILE / 8];
    int32_t offsets[TCB_TILE + 1];
    TCB_TRY(charge_expansion(&elements->scan, count, error));
    TCB_TRY(read_wanted_rows(elements->array, first, count, selection, wanted, error));
    if (!tcb_bitmap_count(wanted, count))
        return TCB_OK;
    TCB_TRY(tcb_read_offsets(elements->array, first, count, offsets, NULL, error));
    for (size_t i = 0; i < count; i++)
        if (tcb_bit(wanted, i))
            TCB_TRY(add_elements(elements, offsets[i], offsets[i + 1], error));
    return TCB_OK;
}

/* An absent row may have elements stored, and those do not count. */
static tcb_status element_stats(const tcb_column *array, size_t first, size_t count,
                                const uint8_t *bitmap, tcb_stats *stats, tcb_error *error)
{
    element_scan elements;
    elements.array = array;
    elements.first = elements.end = 0;
    tcb_bitmap *presence;
    size_t rows;
    TCB_TRY(tcb_column_bitmap(array, &presence, &rows, error));
    TCB_TRY(tcb_check_range(array, first, count, rows, error));
    TCB_TRY(open_stats_scan(&elements.scan, tcb_column_elements(array), stats, error));
    for (size_t at = first, end = first + count, step; at < end; at += step) {
        tcb_span span;
        TCB_TRY(tcb_bitmap_span(presence, at, end, TCB_TILE, &span, error));
        step = bitmap || span.bits ? TCB_MIN(end - at, TCB_TILE) : span.count;
        if (bitmap || span.bits)
            TCB_TRY(add_tile_of_rows(&elements, at, step, bitmap ? bitmap + (at - first) / 8 : NULL,
                                     error));
        else if (span.present)
            TCB_TRY(add_whole_rows(&elements, at, at + step, error));
    }
    return add_items(&elements.scan, elements.first, elements.end, NULL, error);
}

tcb_status tcb_element_stats(const tcb_column *column, size_t first, size_t count,
                             const uint8_t *bitmap, tcb_stats *stats, tcb_error *error)
{
    *stats = (tcb_stats){0};
    TCB_TRY(tcb_column_require(column, error));
    tcb_status status = tcb_column_elements(column)
                            ? element_stats(column, first, count, bitmap, stats, error)
                            : TCB_FAIL(error, TCB_ERR_TYPE, "the column is not an array");
    return tcb_column_finish(column, status, error);
}

tcb_status tcb_column_stats(const tcb_column *column, tcb_stats *stats, tcb_error *error)
{
    *stats = (tcb_stats){0};
    TCB_TRY(tcb_column_require(column, error));
    size_t rows = tcb_row_count(column->table);
    return column->owner == column ? tcb_range_stats(column, 0, rows, NULL, stats, error)
                                   : tcb_element_stats(column->owner, 0, rows, NULL, stats, error);
}
