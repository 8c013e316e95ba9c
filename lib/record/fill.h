/* What filling scalars and filling arrays share: a batch of one column is decoded at a time, and
 * spread over the structs. */
#ifndef TCB_RECORD_FILL_H
#define TCB_RECORD_FILL_H

#include "column/selection.h"
#include "record/record.h"

/* Rows. A batch short enough to keep the structs in the first cache loses more by its short reads.
 */
enum { TCB_FILL_BATCH = 1024 };

/* A batch of rows, and the structs to fill. */
typedef struct tcb_fill_job {
    tcb_selection rows;
    uint8_t *records;
    size_t stride;
    size_t ahead; /* how far to prefetch, from the batch's structs to the next's; or 0 */
} tcb_fill_job;

/* Fills as many members from `*next` on as are scalars with a column and fit one buffer, and moves
 * `*next` past them. */
TCB_MUST_CHECK tcb_status tcb_fill_scalars(const tcb_binding *binding, size_t *next,
                                           const tcb_fill_job *job, tcb_error *error);
TCB_MUST_CHECK tcb_status tcb_fill_arrays(const tcb_bound_member *bound, const tcb_fill_job *job,
                                          tcb_error *error);

TCB_INLINE void tcb_spread_width(uint8_t *to, size_t stride, const uint8_t *from, size_t count,
                                 size_t width)
{
    TCB_UNROLL_BY(4)
    for (size_t i = 0; i < count; i++)
        memcpy(to + i * stride, from + i * width, width);
}

/* A constant width turns each copy into a move, and the structs may still be packed. */
TCB_INLINE void tcb_spread_values(uint8_t *to, size_t stride, const void *from, size_t count,
                                  size_t width)
{
    if (width == 1)
        tcb_spread_width(to, stride, from, count, 1);
    else if (width == 4)
        tcb_spread_width(to, stride, from, count, 4);
    else if (width == 8)
        tcb_spread_width(to, stride, from, count, 8);
    else
        tcb_spread_width(to, stride, from, count, 16);
}

static inline void tcb_spread_flags(uint8_t *to, size_t stride, const uint8_t *bitmap, size_t first,
                                    size_t count)
{
    size_t i = 0;
    for (; first % 8 == 0 && i + 8 <= count; i += 8) {
        unsigned byte = bitmap[(first + i) / 8];
        TCB_UNROLL
        for (unsigned bit = 0; bit < 8; bit++)
            to[(i + bit) * stride] = byte >> bit & 1;
    }
    for (; i < count; i++)
        to[i * stride] = tcb_bit(bitmap, first + i);
}

/* Makes a member of one struct absent. */
static inline void tcb_clear_member(const tcb_bound_member *bound, uint8_t *record)
{
    static const tcb_string empty = {"", 0};
    const tcb_member *member = &bound->member;
    memset(record + member->value.offset, 0, member->value.size);
    if (member->as == TCB_AS_STRING && member->shape != TCB_SHAPE_RANGE)
        for (size_t at = 0; at < member->value.size; at += sizeof empty)
            memcpy(record + member->value.offset + at, &empty, sizeof empty);
    if (member->presence.size)
        record[member->presence.offset] = false;
    if (member->length.size)
        memset(record + member->length.offset, 0, member->length.size);
    if (member->element_presence.size)
        memset(record + member->element_presence.offset, 0, member->element_presence.size);
}

#endif
