/* Seek points: saved positions from which a sequential stream can be decoded.
 *
 * Point 0 is the stream's start. The others are added as reads reach them, or read
 * from SEEK, in the same form. Stored ones are untrusted, so a decoder
 * must be safe from any position.
 */
#ifndef TCB_CODEC_SEEK_H
#define TCB_CODEC_SEEK_H

#include "codec/parser.h"
#include "os/lock.h"

/* Where a walk stands. A seek point holds the first members only, and the others are then 0. */
typedef struct tcb_position {
    uint32_t offset; /* of the next byte in the block */
    int32_t value;   /* the value before, where differences are added up */
    uint64_t item;   /* the next item */
    uint32_t left;   /* the items left in the current run */
    int32_t step;    /* what that run repeats */
} tcb_position;

typedef enum tcb_point_size {
    TCB_POINT_OFFSET = offsetof(tcb_position, value),
    TCB_POINT_VALUE = offsetof(tcb_position, item),
    TCB_POINT_ITEM = offsetof(tcb_position, left),
    TCB_POINT_LEFT = offsetof(tcb_position, step)
} tcb_point_size;

typedef struct tcb_seek {
    tcb_position start;
    const uint8_t *points; /* from point 1 */
    uint8_t *room;         /* the same, if they are not stored */
    tcb_block *home;       /* the SEEK extension, if they are */
    uint32_t capacity;
    uint32_t interval; /* items between points, or 0 if each point holds its item */
    _Atomic uint32_t known;
    atomic_bool complete;
    uint8_t point_size;
    tcb_lock lock; /* for adding points */

    /* Where the last range read ended, so that a scan in batches needs no points at all. The
     * flag does not hold up forks as a lock would: a child that finds it set uses the points. */
    atomic_bool bookmark_is_busy;
    tcb_position bookmark;
} tcb_seek;

/* Starts at the parser's position, with room for `capacity` points unless they are stored. */
TCB_MUST_CHECK tcb_status tcb_seek_open(tcb_seek *seek, tcb_parser *parser, tcb_stream_role role,
                                        tcb_point_size point_size, uint32_t interval,
                                        uint64_t capacity, tcb_error *error);

TCB_INLINE uint32_t tcb_seek_known(const tcb_seek *seek)
{
    return atomic_load_explicit(&seek->known, memory_order_acquire);
}

/* For an `index` of at most tcb_seek_known(). */
TCB_INLINE tcb_status tcb_seek_point(const tcb_seek *seek, uint32_t index, tcb_position *position,
                                     tcb_error *error)
{
    if (!index) {
        *position = seek->start;
        return TCB_OK;
    }
    size_t size = seek->point_size;
    const uint8_t *point = seek->points + (index - 1) * size;
    *position = (tcb_position){
        .offset = tcb_load_u32(point),
        .value = size >= TCB_POINT_VALUE ? (int32_t)tcb_load_u32(point + TCB_POINT_OFFSET) : 0,
        .item = size >= TCB_POINT_ITEM ? tcb_load_u64(point + TCB_POINT_VALUE)
                                       : (uint64_t)index * seek->interval,
        .left = size >= TCB_POINT_LEFT ? tcb_load_u32(point + TCB_POINT_ITEM) : 0};
    if (!seek->home)
        return TCB_OK;
    size_t at = (size_t)(point - seek->home->data);
    return tcb_block_check(seek->home, at, at + size, error);
}

/* Adds the next point, if there is room. The caller holds the lock or has not shared the stream. */
void tcb_seek_add(tcb_seek *seek, const tcb_position *position);

typedef enum tcb_seek_key { TCB_BY_ITEM, TCB_BY_VALUE } tcb_seek_key;

/* The last known point whose item, or value, is at most `wanted`. */
TCB_MUST_CHECK tcb_status tcb_seek_search(const tcb_seek *seek, tcb_seek_key key, uint64_t wanted,
                                          tcb_position *position, tcb_error *error);

/* Moves from one point to the next, or gives TCB_END if the stream ends first. */
typedef tcb_status tcb_hop(void *stream, tcb_position *position, tcb_error *error);

/* The last point at or before `item`, after adding those that are missing up to there. */
TCB_MUST_CHECK tcb_status tcb_seek_find(tcb_seek *seek, uint64_t item, tcb_hop *hop, void *stream,
                                        tcb_position *position, tcb_error *error);

/* Before and after a read of `count` items. Neither waits: a thread that finds the bookmark busy or
 * elsewhere uses the points. */
bool tcb_seek_resume(tcb_seek *seek, uint64_t item, size_t count, tcb_position *position);
void tcb_seek_bookmark(tcb_seek *seek, size_t count, const tcb_position *position);

#endif
