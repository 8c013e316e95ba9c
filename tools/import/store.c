#include "import/store.h"

#include <stdlib.h>

/* Slabs start small, for small inputs, and grow to a huge page. Spilled pieces are joined into
 * extents, read one by one. */
enum { FIRST_SLAB_SIZE = 1 << 16, LARGEST_SLAB_SIZE = 2 << 20, EXTENT_SIZE = 1 << 18 };

typedef struct slab {
    struct slab *next;
    size_t size;
    uint8_t bytes[];
} slab;

enum { SLAB_OVERHEAD = sizeof(slab) + ITEM_ROOM };

typedef struct piece {
    struct piece *next;
    size_t size;
    uint8_t bytes[];
} piece;

typedef struct extent {
    uint64_t offset;
    size_t size;
} extent;

static slab *add_slab(const item_store *store, size_t room)
{
    const tcb_allocator *memory = store->allocator;
    size_t size = (size_t)TCB_MIN(FIRST_SLAB_SIZE + store->held, LARGEST_SLAB_SIZE);
    if (store->limit && store->limit < 2 * size)
        size = FIRST_SLAB_SIZE;
    size = TCB_MAX(size, SLAB_OVERHEAD + room);
    slab *added = or_exit(memory ? memory->allocate(memory->context, size) : malloc(size));
    *added = (slab){NULL, size - SLAB_OVERHEAD};
    return added;
}

/* Returns the next. */
static slab *free_slab(const item_store *store, slab *old)
{
    slab *next = old->next;
    if (store->allocator)
        store->allocator->release(store->allocator->context, old, SLAB_OVERHEAD + old->size);
    else
        free(old);
    return next;
}

/* Moves on to a slab with that much room. Those that a spill has emptied come first. */
static void next_slab(item_store *store, size_t room)
{
    slab **link = store->current ? &store->current->next : &store->slabs;
    while (*link && (*link)->size < room)
        *link = free_slab(store, *link);
    if (!*link)
        *link = add_slab(store, room);
    store->current = *link;
    store->used = 0;
}

uint8_t *store_add(item_store *store, piece_list *list, size_t size)
{
    size_t room = sizeof(piece) * (2 + size / sizeof(piece));
    if (!store->current || store->current->size - store->used < room) {
        store->held += store->current ? store->current->size - store->used : 0;
        next_slab(store, room);
    }
    piece *added = (piece *)(void *)(store->current->bytes + store->used);
    store->used += room;
    store->held += room;
    *added = (piece){NULL, size};
    *(list->last ? &list->last->next : &list->first) = added;
    list->last = added;
    return added->bytes;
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
    if (count && last->offset + last->size == offset && last->size + size <= EXTENT_SIZE) {
        last->size += size;
    } else {
        list->extents[list->extent_count++] = (extent){offset, size};
    }
    return status;
}

tcb_status store_spill(item_store *store, piece_list *list, tcb_error *error)
{
    uint8_t joined[1 << 15]; /* small pieces share a system call */
    size_t size = 0;
    tcb_status status = TCB_OK;
    for (const piece *at = list->first; at && status == TCB_OK; at = at->next) {
        if (at->size > sizeof joined) {
            status = store_write(store, list, at->bytes, at->size, error);
            continue;
        }
        memcpy(joined + size, at->bytes, at->size);
        size += at->size;
        if (!at->next || at->next->size > sizeof joined - size) {
            status = store_write(store, list, joined, size, error);
            size = 0;
        }
    }
    list->first = list->last = NULL;
    return status;
}

void store_reuse(item_store *store)
{
    store->current = NULL;
    store->held = 0;
}

tcb_status store_walk(const item_store *store, const piece_list *list, piece_visitor *visit,
                      void *context, tcb_error *error)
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
    for (const piece *at = list->first; at && status == TCB_OK; at = at->next)
        status = visit(context, at->bytes, at->bytes + at->size, error);
    return status;
}

void store_free(item_store *store)
{
    while (store->slabs)
        store->slabs = free_slab(store, store->slabs);
    tcb_spill_file_close(&store->file);
    *store = (item_store){0};
}

void piece_list_free(piece_list *list)
{
    free(list->extents);
}
