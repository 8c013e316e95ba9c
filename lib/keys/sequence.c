/* Seeing from a column's runs that its keys are an arithmetic sequence. */
#include "keys/index.h"
#include "tcbmap.h"

/* A sequence in more runs than this is found faster by the builder, which reads in bulk. */
enum { SEQUENCE_MOST_RUNS = 64 };

/* Rows of one stretch whose ordinals are first, first + step, first + 2 * step... */
typedef struct key_sequence {
    tcb_range rows;
    uint64_t first;
    int64_t step;
} key_sequence;

static bool extend_key_sequence(key_sequence *sequence, const tcb_run *run,
                                const tcb_key_part_type *type)
{
    uint64_t first = tcb_key_part_ordinal(type, &run->value);
    size_t count = sequence->rows.count;
    if (!count) {
        *sequence = (key_sequence){run->rows, first, run->step};
        return true;
    }
    /* Only an int column has steps, which keeps all of this far from overflowing. */
    if (count == 1)
        sequence->step = type->ctype == TCB_AS_I32 ? (int64_t)(first - sequence->first) : 0;
    sequence->rows.count += run->rows.count;
    return run->rows.first == sequence->rows.first + count &&
           first == sequence->first + (uint64_t)sequence->step * count &&
           (run->rows.count == 1 || run->step == sequence->step);
}

/* TCB_END if the runs end without a break in the sequence. */
static tcb_status follow_key_sequence(tcb_cursor *cursor, const tcb_key_part_type *type,
                                      key_sequence *sequence, tcb_error *error)
{
    for (int runs = 0; runs < SEQUENCE_MOST_RUNS; runs++) {
        tcb_run run;
        tcb_status status = tcb_cursor_next_run(cursor, &run, error);
        if (status != TCB_OK)
            return status;
        if (run.present &&
            !(tcb_ordinal_is_exact(type->ctype) && extend_key_sequence(sequence, &run, type)))
            break;
    }
    return TCB_OK;
}

tcb_status tcb_index_open_sequence(tcb_index *index, tcb_error *error)
{
    if (index->head.parts > 1)
        return TCB_END;
    tcb_cursor *cursor;
    key_sequence sequence = {0};
    TCB_TRY(tcb_cursor_open(index->columns[0], index->type.parts[0].ctype, &cursor, error));
    tcb_status status = follow_key_sequence(cursor, &index->type.parts[0], &sequence, error);
    tcb_cursor_close(cursor);
    if (status != TCB_END)
        return status == TCB_OK ? TCB_END : status;

    tcb_key_head *head = &index->head;
    head->version = TCB_KEY_INDEX_VERSION;
    head->map = TCB_MAP_ARITHMETIC;
    head->count = (uint32_t)sequence.rows.count;
    head->stride = (uint64_t)(sequence.step < 0 ? -sequence.step : sequence.step);
    head->distinct = head->stride ? head->count : head->count != 0;
    uint32_t least = sequence.step < 0 ? head->count - 1 : 0;
    head->order = least ? TCB_ORDER_DESCENDING : TCB_ORDER_ASCENDING;
    head->first_row = (uint32_t)sequence.rows.first + least;
    head->base = sequence.first - head->stride * least;
    return TCB_OK;
}
