/* Where columns keep the items of finished chunks: in memory, and past a limit in a temporary file.
 * A piece is the items of some whole rows of one column. */
#ifndef TOOLS_IMPORT_STORE_H
#define TOOLS_IMPORT_STORE_H

#include "import/items.h"
#include "os/spill_file.h"

/* All zero is an empty store. */
typedef struct item_store {
    const tcb_allocator *allocator; /* or NULL for malloc */
    _Atomic size_t held;            /* bytes of pieces in memory */
    uint64_t limit;                 /* for those, which the caller keeps by spilling; 0 for none */
    tcb_spill_file file;
} item_store;

/* One column's pieces in order: those in the file, and then those in memory. */
typedef struct piece_list {
    struct extent *extents;
    size_t extent_count;
    struct piece *first, *last;
    uint64_t size; /* of all that store_add() gave */
} piece_list;

/* Adds the bytes of some whole rows in memory, and returns them for the caller to fill. */
uint8_t *store_add(item_store *store, piece_list *list, size_t size);

/* Moves a list's pieces to the file. */
tcb_status store_spill(item_store *store, piece_list *list, tcb_error *error);

/* Adds a piece to a list that has none in memory, straight to the file. */
tcb_status store_write(item_store *store, piece_list *list, const uint8_t *bytes, size_t size,
                       tcb_error *error);

/* Calls `visit` on each piece until it gives anything but TCB_OK, and returns that. The items are
 * valid for that call. Any number of threads may walk at once. */
typedef tcb_status piece_visitor(void *context, const uint8_t *at, const uint8_t *end,
                                 tcb_error *error);
tcb_status store_walk(const item_store *store, const piece_list *list, piece_visitor *visit,
                      void *context, tcb_error *error);

/* The same, but each piece in memory is freed after its visit, so that `visit` can use its room.
 * Threads may drain different lists at once. */
tcb_status store_drain(item_store *store, piece_list *list, piece_visitor *visit, void *context,
                       tcb_error *error);

void store_free_list(item_store *store, piece_list *list);

#endif
