#include "scan/contains.h"

#include "scan/match.h"
#include "tcbmap/array.h"

/* Elements are tested a window at a time, and rows then look for a hit in their part of it. */
typedef struct element_window {
    tcb_matcher matcher;
    size_t first, end;
    uint8_t hits[TCB_SPAN_BITS / 8];
} element_window;

/* TCB_OK if an element of [first, end) is a hit, else TCB_ABSENT. Those up to `ahead` come next. */
static tcb_status find_element(element_window *window, size_t first, size_t end, size_t ahead,
                               tcb_error *error)
{
    /* Offsets in a mapping may change under the scan, and must not lead it astray. */
    ahead = TCB_MIN(ahead, window->matcher.walk.values->count);
    end = TCB_MIN(end, ahead);
    while (first < end) {
        if (first < window->first || first >= window->end) {
            window->first = first - first % 8;
            window->end = TCB_MIN(ahead, window->first + TCB_SPAN_BITS);
            tcb_fill_present(window->hits, window->end - window->first);
            TCB_TRY(tcb_keep_matches(&window->matcher, window->first, window->end, window->hits,
                                     error));
        }
        size_t stop = TCB_MIN(end, window->end) - window->first;
        if (tcb_find_bit(window->hits, first - window->first, stop, true) < stop)
            return TCB_OK;
        first = window->first + stop;
    }
    return TCB_ABSENT;
}

static tcb_status keep_in_tile(element_window *window, const tcb_column *array, size_t first,
                               size_t count, uint8_t *bits, tcb_error *error)
{
    int32_t offsets[TCB_TILE + 1];
    TCB_TRY(tcb_combine_presence(array, TCB_AND, first, count, bits, error));
    TCB_TRY(tcb_read_offsets(array, first, count, offsets, NULL, error));
    /* Each stretch of selected rows has its elements tested together. */
    for (size_t row = tcb_find_bit(bits, 0, count, true), end; row < count;
         row = tcb_find_bit(bits, end, count, true)) {
        for (end = tcb_find_bit(bits, row, count, false); row < end; row++) {
            size_t ahead = (size_t)offsets[TCB_MIN(end + 64, count)];
            tcb_status status =
                find_element(window, (size_t)offsets[row], (size_t)offsets[row + 1], ahead, error);
            TCB_TRY(status);
            bits[row / 8] ^= (uint8_t)((status == TCB_ABSENT) << row % 8);
        }
    }
    return TCB_OK;
}

tcb_status tcb_keep_containing(const tcb_column *array, const tcb_predicate *predicate,
                               tcb_row_bits rows, tcb_arena *arena, tcb_error *error)
{
    size_t selected = tcb_count_bits(rows.bits, 0, rows.end - rows.first);
    if (!selected)
        return TCB_OK;
    element_window window;
    window.first = window.end = 0;
    TCB_TRY(tcb_matcher_open(&window.matcher, tcb_column_elements(array), predicate, selected,
                             arena, error));
    for (size_t first = rows.first, count; first < rows.end; first += count) {
        uint8_t *bits = rows.bits + (first - rows.first) / 8;
        count = TCB_MIN(rows.end - first, TCB_TILE);
        if (tcb_find_bit(bits, 0, count, true) < count)
            TCB_TRY(keep_in_tile(&window, array, first, count, bits, error));
    }
    return TCB_OK;
}
