/* The walk under statistics and filters. It gives the wanted rows of a scalar column piece by
 * piece, each in the cheapest form that the codec offers, and does not read the others.
 *
 * A row is wanted if it is present and, where there is a selection, selected. */
#ifndef TCB_SCAN_WALK_H
#define TCB_SCAN_WALK_H

#include "column/column.h"
#include "kernels/numbers.h"
#include "tcbmap/column.h"

/* How the values of a piece belong to its rows. */
typedef enum tcb_piece_form {
    TCB_PIECE_ROWS,  /* value i is that of row first + i */
    TCB_PIECE_RUNS,  /* value i starts run i of `runs` */
    TCB_PIECE_PICKED /* value i is that of rows[i], and those are the wanted rows */
} tcb_piece_form;

typedef struct tcb_piece {
    tcb_piece_form form;
    size_t first; /* a multiple of 8, as `count` is unless the walk ends here */
    size_t count;
    const uint8_t *wanted; /* a bit for each row, or NULL if all are */
    tcb_batch batch;
    bool codes;    /* the batch holds a dictionary's codes */
    bool in_place; /* the batch lies in the block, and not in the walk's tile */
    const tcb_runs *runs;
    const uint32_t *rows;
} tcb_piece;

enum { TCB_WALK_TILE_SIZE = 16384, TCB_MOST_PICKED = 512 };

typedef struct tcb_walk {
    tcb_values *values;
    tcb_bitmap *presence;
    bool is_unsigned;
    /* What the caller can take. Without `sequences`, every run's step is 0. */
    bool codes, sequences;

    const uint8_t *selection;
    size_t origin; /* the row of the selection's bit 0 */
    size_t at, end;

    /* The stretch that pieces are being cut from. */
    size_t stretch_end;
    const uint8_t *wanted; /* from row `at` */
    bool sparse;

    tcb_span span;
    uint8_t bits[TCB_SPAN_BITS / 8];
    uint32_t rows[TCB_MOST_PICKED];
    TCB_LINE_ALIGNED union {
        tcb_value values[TCB_WALK_TILE_SIZE / sizeof(tcb_value)];
        int32_t codes[TCB_WALK_TILE_SIZE / sizeof(int32_t)];
        tcb_runs runs;
    } tile;
} tcb_walk;

TCB_MUST_CHECK tcb_status tcb_walk_open(tcb_walk *walk, const tcb_column *column, tcb_error *error);

/* Starts on rows [first, end), which exist. `selection` may be NULL; its bit 0 is `first` rounded
 * down to a multiple of 8. The caller may change the bits of the rows that it has been given. */
void tcb_walk_start(tcb_walk *walk, size_t first, size_t end, const uint8_t *selection);

/* TCB_END after the last piece. A piece is valid until the next call. */
TCB_MUST_CHECK tcb_status tcb_walk_next(tcb_walk *walk, tcb_piece *piece, tcb_error *error);

#endif
