#include "codec/seek.h"

/* Smaller reads leave the bookmark alone, so threads that read cells share nothing. */
enum { SMALLEST_BOOKMARKED_READ = 64 };

_Static_assert(TCB_POINT_ITEM == 16 && TCB_POINT_LEFT == 20, "points are stored in this form");

tcb_status tcb_seek_open(tcb_seek *seek, tcb_parser *parser, tcb_stream_role role,
                         tcb_point_size point_size, uint32_t interval, uint64_t capacity,
                         tcb_error *error)
{
    *seek = (tcb_seek){.start.offset = (uint32_t)parser->in.at,
                       .interval = interval,
                       .point_size = (uint8_t)point_size,
                       .bookmark.item = UINT64_MAX};
    const tcb_shortcuts *stored = &parser->stored;
    if (stored->home) {
        seek->home = stored->home;
        seek->points = stored->home->data + stored->bounds[role];
        atomic_init(&seek->known, (stored->bounds[role + 1] - stored->bounds[role]) / point_size);
    } else if (capacity) {
        /* All at once, so that later reads never allocate. Untouched pages cost nothing. */
        TCB_TRY(tcb_arena_allocate(parser->arena, capacity * point_size, &seek->room, error));
        seek->points = seek->room;
        seek->capacity = (uint32_t)capacity;
    }
    atomic_init(&seek->complete, !seek->capacity);
    return TCB_OK;
}

void tcb_seek_add(tcb_seek *seek, const tcb_position *position)
{
    uint32_t known = atomic_load_explicit(&seek->known, memory_order_relaxed);
    if (known >= seek->capacity)
        return;
    uint8_t *point = seek->room + (size_t)known * seek->point_size;
    tcb_store_u32(point, position->offset);
    if (seek->point_size >= TCB_POINT_VALUE)
        tcb_store_u32(point + TCB_POINT_OFFSET, (uint32_t)position->value);
    if (seek->point_size >= TCB_POINT_ITEM)
        tcb_store_u64(point + TCB_POINT_VALUE, position->item);
    if (seek->point_size >= TCB_POINT_LEFT)
        tcb_store_u32(point + TCB_POINT_ITEM, position->left);
    atomic_store_explicit(&seek->known, known + 1, memory_order_release);
}

static uint64_t key_of_point(const tcb_seek *seek, tcb_seek_key key, uint32_t index)
{
    const uint8_t *point = seek->points + (size_t)(index - 1) * seek->point_size;
    return key == TCB_BY_ITEM ? tcb_load_u64(point + TCB_POINT_VALUE)
                              : tcb_load_u32(point + TCB_POINT_OFFSET);
}

/* The probes are not checksummed. A damaged one can only steer the search to an earlier point,
 * which is slower but as good, or to itself, which is checked. */
tcb_status tcb_seek_search(const tcb_seek *seek, tcb_seek_key key, uint64_t wanted,
                           tcb_position *position, tcb_error *error)
{
    uint32_t low = 0;
    for (uint32_t span = tcb_seek_known(seek) + 1; span > 1; span -= span / 2)
        low += key_of_point(seek, key, low + span / 2) <= wanted ? span / 2 : 0;
    TCB_TRY(tcb_seek_point(seek, low, position, error));
    if ((key == TCB_BY_ITEM ? position->item : (uint32_t)position->value) > wanted)
        *position = seek->start;
    return TCB_OK;
}

/* Whether a point after `last`, the last known one, might still be at or before `item`. */
static bool falls_short(const tcb_seek *seek, const tcb_position *last, uint64_t item)
{
    return last->item + seek->interval <= item;
}

static tcb_status add_points_up_to(tcb_seek *seek, uint64_t item, tcb_hop *hop, void *stream,
                                   tcb_error *error)
{
    tcb_position last;
    TCB_TRY(tcb_seek_point(seek, tcb_seek_known(seek), &last, error));
    while (falls_short(seek, &last, item)) {
        tcb_status status =
            tcb_seek_known(seek) < seek->capacity ? hop(stream, &last, error) : TCB_END;
        TCB_TRY(status);
        if (status == TCB_END) {
            atomic_store_explicit(&seek->complete, true, memory_order_release);
            break;
        }
        tcb_seek_add(seek, &last);
    }
    return TCB_OK;
}

tcb_status tcb_seek_find(tcb_seek *seek, uint64_t item, tcb_hop *hop, void *stream,
                         tcb_position *position, tcb_error *error)
{
    if (!item)
        return tcb_seek_point(seek, 0, position, error);
    if (!atomic_load_explicit(&seek->complete, memory_order_acquire)) {
        TCB_TRY(tcb_seek_point(seek, tcb_seek_known(seek), position, error));
        if (TCB_UNLIKELY(falls_short(seek, position, item))) {
            tcb_lock_acquire(&seek->lock);
            tcb_status status = add_points_up_to(seek, item, hop, stream, error);
            tcb_lock_release(&seek->lock);
            TCB_TRY(status);
        }
    }
    if (!seek->interval)
        return tcb_seek_search(seek, TCB_BY_ITEM, item, position, error);
    uint64_t index = item >> tcb_lowest_bit(seek->interval);
    uint32_t known = tcb_seek_known(seek);
    return tcb_seek_point(seek, (uint32_t)TCB_MIN(index, known), position, error);
}

static bool claim_bookmark(tcb_seek *seek, size_t count)
{
    return count >= SMALLEST_BOOKMARKED_READ &&
           !atomic_exchange_explicit(&seek->bookmark_is_busy, true, memory_order_acquire);
}

bool tcb_seek_resume(tcb_seek *seek, uint64_t item, size_t count, tcb_position *position)
{
    if (!claim_bookmark(seek, count))
        return false;
    *position = seek->bookmark;
    atomic_store_explicit(&seek->bookmark_is_busy, false, memory_order_release);
    return position->item == item;
}

void tcb_seek_bookmark(tcb_seek *seek, size_t count, const tcb_position *position)
{
    if (!claim_bookmark(seek, count))
        return;
    seek->bookmark = *position;
    atomic_store_explicit(&seek->bookmark_is_busy, false, memory_order_release);
}
