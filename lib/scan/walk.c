#include "scan/walk.h"

#include "scan/bits.h"

enum {
    /* Picking a row costs as much as scanning about this many numbers, or strings. */
    NUMBERS_PER_PICK = 64,
    TEXTS_PER_PICK = 3,
    /* Among absent rows, shorter runs are quicker to expand than to take one by one. */
    SHORTEST_PARTIAL_RUN = 16
};

tcb_status tcb_walk_open(tcb_walk *walk, const tcb_column *column, tcb_error *error)
{
    TCB_TRY(tcb_column_values(column, column->ctype, &walk->values, error));
    walk->presence = tcb_column_presence(column);
    walk->is_unsigned = tcb_column_type(column).logical == TCB_UINT64;
    walk->codes = walk->sequences = false;
    return TCB_OK;
}

void tcb_walk_start(tcb_walk *walk, size_t first, size_t end, const uint8_t *selection)
{
    walk->selection = selection;
    walk->origin = first - first % 8;
    walk->at = walk->stretch_end = first;
    walk->end = end;
}

/* The wanted rows of the span from `first`, which may lie a few rows before the walk's start. */
static const uint8_t *wanted_rows(tcb_walk *walk, size_t first)
{
    const tcb_span *span = &walk->span;
    if (!walk->selection && first == walk->at)
        return span->bits;
    size_t size = tcb_bitmap_size(span->count);
    if (walk->selection)
        memcpy(walk->bits, walk->selection + (first - walk->origin) / 8, size);
    else
        memset(walk->bits, UINT8_MAX, size);
    if (span->bits)
        tcb_kernels()->combine_bits(walk->bits, span->bits, size, TCB_AND);
    walk->bits[0] &= (uint8_t)(UINT8_MAX << (walk->at - first));
    return walk->bits;
}

/* Moves to the next stretch of rows, which is left empty if none of them is wanted. */
static tcb_status next_stretch(tcb_walk *walk, tcb_error *error)
{
    size_t first = walk->at - walk->at % 8, end = walk->end;
    if (walk->selection || first != walk->at)
        end = TCB_MIN(end, first + TCB_SPAN_BITS);
    const tcb_span *span = &walk->span;
    TCB_TRY(tcb_bitmap_span(walk->presence, first, end, TCB_SPAN_BITS, &walk->span, error));
    size_t wanted = 0;
    if (span->bits || span->present) {
        walk->wanted = wanted_rows(walk, first);
        wanted = walk->wanted ? tcb_kernels()->count_bits(walk->wanted, span->count) : span->count;
    }
    if (wanted == span->count)
        walk->wanted = NULL;
    size_t per_pick = tcb_is_text(walk->values->ctype) ? TEXTS_PER_PICK : NUMBERS_PER_PICK;
    walk->sparse = wanted < span->count / per_pick;
    walk->stretch_end = first + span->count;
    walk->at = wanted ? first : walk->stretch_end;
    return TCB_OK;
}

static void set_batch(const tcb_walk *walk, tcb_piece *piece, const void *values, size_t count)
{
    piece->batch = piece->codes
                       ? tcb_batch_of(TCB_AS_I32, false, values, count)
                       : tcb_batch_of(walk->values->ctype, walk->is_unsigned, values, count);
}

/* Each of these cuts a piece from the start of the rows in `piece`, or gives TCB_ABSENT. */

static tcb_status cut_picked(tcb_walk *walk, tcb_piece *piece, tcb_error *error)
{
    if (!walk->sparse)
        return TCB_ABSENT;
    uint32_t *end = walk->rows;
    size_t at = 0;
    for (; at < piece->count && end - walk->rows <= TCB_MOST_PICKED - 64; at += 64)
        end = tcb_list_word(tcb_bitmap_word(piece->wanted, at, piece->count, 0),
                            (uint32_t)(piece->first + at), end);
    size_t picked = (size_t)(end - walk->rows);
    piece->form = TCB_PIECE_PICKED;
    piece->count = TCB_MIN(piece->count, at);
    piece->codes = false;
    set_batch(walk, piece, &walk->tile, picked);
    return tcb_values_gather(walk->values, walk->rows, picked, &walk->tile, error);
}

static tcb_status cut_runs(tcb_walk *walk, tcb_piece *piece, tcb_error *error)
{
    if (!tcb_values_have_runs(walk->values))
        return TCB_ABSENT;
    tcb_runs *runs = &walk->tile.runs;
    size_t first = piece->first, end = first + piece->count;
    tcb_status status = tcb_values_runs(walk->values, first, end, piece->codes, runs, error);
    if (status != TCB_OK)
        return status;
    size_t count = runs->count;
    if (walk->values->ctype == TCB_AS_I32 && (!walk->sequences || piece->wanted) &&
        !tcb_kernels()->all_below(runs->steps, count, 1))
        for (count = 0; !runs->steps[count];)
            count++;
    size_t stop = count ? runs->ends[count - 1] : first;
    if (stop < end)
        stop -= stop % 8;
    if (stop <= first ||
        (piece->wanted && walk->sequences && (stop - first) / SHORTEST_PARTIAL_RUN < count))
        return TCB_ABSENT;
    while (count > 1 && runs->ends[count - 2] >= stop)
        count--;
    runs->ends[count - 1] = (uint32_t)stop;
    runs->count = count;
    piece->form = TCB_PIECE_RUNS;
    piece->count = stop - first;
    set_batch(walk, piece, runs->values, count);
    return TCB_OK;
}

/* Whether base + field is a value of the type for every field, and so rises with the field. */
static bool fields_cannot_wrap(tcb_ctype ctype, uint64_t base, unsigned width)
{
    uint64_t least = 0, most = UINT64_MAX;
    if (ctype != TCB_AS_I64) {
        least = tcb_integer_ordinal(ctype == TCB_AS_BOOL ? 0 : INT32_MIN);
        most = tcb_integer_ordinal(ctype == TCB_AS_BOOL ? 1 : INT32_MAX);
    }
    return base >= least && base <= most && tcb_low_bits(width) <= most - base;
}

static tcb_status cut_in_place(tcb_walk *walk, tcb_piece *piece, tcb_error *error)
{
    tcb_values *values = walk->values;
    if (tcb_values_have_dictionary(values) || values->ctype == TCB_AS_STRING)
        return TCB_ABSENT;
    size_t count = TCB_MIN(piece->count, TCB_MOST_NUMBERS);
    tcb_fields fields;
    tcb_status status = tcb_is_real(values->ctype) || values->ctype == TCB_AS_UUID
                            ? TCB_ABSENT
                            : tcb_values_fields(values, piece->first, count, &fields, error);
    if (status == TCB_OK) {
        uint64_t base =
            walk->is_unsigned ? (uint64_t)fields.base : tcb_integer_ordinal(fields.base);
        if (fields.counters || !fields_cannot_wrap(values->ctype, base, fields.width))
            return TCB_ABSENT;
        piece->batch = (tcb_batch){
            values->ctype, {fields.bytes, fields.size, count, fields.width, TCB_UNSIGNED}, base};
    } else if (status == TCB_ABSENT && values->ctype != TCB_AS_BOOL) {
        const uint8_t *bytes = NULL;
        status = tcb_values_lend(values, piece->first, count, &bytes, error);
        set_batch(walk, piece, bytes, count);
    }
    piece->in_place = status == TCB_OK;
    if (piece->in_place)
        piece->count = count;
    return status;
}

static tcb_status cut_decoded(tcb_walk *walk, tcb_piece *piece, tcb_error *error)
{
    size_t size = piece->codes ? sizeof(int32_t) : walk->values->size;
    piece->count = TCB_MIN(piece->count, TCB_WALK_TILE_SIZE / size);
    set_batch(walk, piece, &walk->tile, piece->count);
    if (piece->codes)
        return tcb_values_codes(walk->values, piece->first, piece->count, walk->tile.codes, error);
    return tcb_values_read(walk->values, piece->first, piece->count, &walk->tile, error);
}

tcb_status tcb_walk_next(tcb_walk *walk, tcb_piece *piece, tcb_error *error)
{
    while (walk->at == walk->stretch_end) {
        if (walk->at == walk->end)
            return TCB_END;
        TCB_TRY(next_stretch(walk, error));
    }
    *piece = (tcb_piece){.form = TCB_PIECE_ROWS,
                         .first = walk->at,
                         .count = walk->stretch_end - walk->at,
                         .wanted = walk->wanted,
                         .codes = walk->codes,
                         .runs = &walk->tile.runs,
                         .rows = walk->rows};
    tcb_status status = cut_picked(walk, piece, error);
    if (status == TCB_ABSENT)
        status = cut_runs(walk, piece, error);
    if (status == TCB_ABSENT)
        status = cut_in_place(walk, piece, error);
    if (status == TCB_ABSENT)
        status = cut_decoded(walk, piece, error);
    walk->at += piece->count;
    if (walk->wanted)
        walk->wanted += piece->count / 8;
    return status;
}
