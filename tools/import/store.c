#include "import/store.h"

#include "import/memory.h"

/* Pieces grow to this size, and spilled ones are joined into extents of it, read one by one. */
enum { USUAL_PIECE_SIZE = 1 << 18 };

typedef struct piece {
    struct piece *next;
    size_t size, capacity;
    uint8_t bytes[];
} piece;

enum { PIECE_OVERHEAD = sizeof(piece) + ITEM_ROOM };

typedef struct extent {
    uint64_t offset;
    size_t size;
} extent;

/* A piece has room for later rows too, unless too few of them would fit. */
static void add_piece(item_store *store, piece_list *list, size_t size)
{
    size_t capacity = size > USUAL_PIECE_SIZE / 4
                          ? size
                          : TCB_MIN(2 * (list->last ? list->last->capacity + size : size),
                                    USUAL_PIECE_SIZE - PIECE_OVERHEAD);
    piece *added = allocate_buffer(store->allocator, PIECE_OVERHEAD + capacity);
    *added = (piece){NULL, 0, capacity};
    store->held += PIECE_OVERHEAD + capacity;
    *(list->last ? &list->last->next : &list->first) = added;
    list->last = added;
}

static void drop_first_piece(item_store *store, piece_list *list)
{
    piece *first = list->first;
    list->first = first->next;
    if (!list->first)
        list->last = NULL;
    store->held -= PIECE_OVERHEAD + first->capacity;
    release_buffer(store->allocator, first, PIECE_OVERHEAD + first->capacity);
}

uint8_t *store_add(item_store *store, piece_list *list, size_t size)
{
    if (!list->last || list->last->capacity - list->last->size < size)
        add_piece(store, list, size);
    list->size += size;
    list->last->size += size;
    return list->last->bytes + list->last->size - size;
}

tcb_status store_write(item_store *store, piece_list *list, const uint8_t *bytes, size_t size,
                       tcb_error *error)
{
    uint64_t offset;
    tcb_status status = tcb_spill_file_append(&store->file, bytes, size, &offset, error);
    size_t count = list->extent_count;
    if ((count & (count - 1)) == 0)
        list->extents = reallocate(list->extents, 2 * count + 1, sizeof(extent));
    extent *last = &list->extents[count - (count > 0)];
    if (count && last->offset + last->size == offset && last->size + size <= USUAL_PIECE_SIZE) {
        last->size += size;
    } else {
        list->extents[list->extent_count++] = (extent){offset, size};
    }
    return status;
}

tcb_status store_spill(item_store *store, piece_list *list, tcb_error *error)
{
    tcb_status status = TCB_OK;
    for (; list->first && status == TCB_OK; drop_first_piece(store, list))
        status = store_write(store, list, list->first->bytes, list->first->size, error);
    return status;
}

static tcb_status walk_extents(const item_store *store, const piece_list *list,
                               piece_visitor *visit, void *context, tcb_error *error)
{
    tcb_status status = TCB_OK;
    item_buffer room = {0};
    for (size_t i = 0; i < list->extent_count && status == TCB_OK; i++) {
        extent place = list->extents[i];
        items_reserve(&room, place.size);
        status = tcb_spill_file_read(&store->file, place.offset, room.start, place.size, error);
        if (status == TCB_OK)
            status = visit(context, room.start, room.start + place.size, error);
    }
    free(room.start);
    return status;
}

tcb_status store_walk(const item_store *store, const piece_list *list, piece_visitor *visit,
                      void *context, tcb_error *error)
{
    tcb_status status = walk_extents(store, list, visit, context, error);
    for (const piece *at = list->first; at && status == TCB_OK; at = at->next)
        status = visit(context, at->bytes, at->bytes + at->size, error);
    return status;
}

tcb_status store_drain(item_store *store, piece_list *list, piece_visitor *visit, void *context,
                       tcb_error *error)
{
    tcb_status status = walk_extents(store, list, visit, context, error);
    for (; list->first && status == TCB_OK; drop_first_piece(store, list))
        status = visit(context, list->first->bytes, list->first->bytes + list->first->size, error);
    return status;
}

void store_free_list(item_store *store, piece_list *list)
{
    while (list->first)
        drop_first_piece(store, list);
    free(list->extents);
}
